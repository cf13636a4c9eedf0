import os

import pytest

from tests.testing.provider import Provider


@pytest.fixture
def provider(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with Provider() as server:
        yield server
        server.shutdown()
