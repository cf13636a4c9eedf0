import time

import httpx2
import requests

from fixturegate.testing.interception import capturing


def test_each_exchange_has_its_own_times_though_one_causes_another(provider):
    def app(request):
        return httpx2.Response(200, json=requests.get(f"{provider.url}/inner", timeout=9).json())

    before = time.monotonic()
    with capturing() as captured:
        httpx2.Client(transport=httpx2.MockTransport(app)).get("http://app/outer")
    inner, outer = captured
    assert (inner.exchange.url, outer.exchange.url) == (f"{provider.url}/inner", "http://app/outer")
    assert before <= outer.started <= inner.started < inner.ended <= outer.ended <= time.monotonic()
