"""A tool's own HTTP is recorded beside the conversation, and is not sent again in replay."""

import base64
import json
import secrets
import time
import urllib.request
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from http.client import HTTPConnection

import httpx2
import pytest
import requests

from fixturegate.core.errors import FixturegateError
from fixturegate.testing import FAKE_SECRET, Diverged, load, record, replay
from tests.testing.agents import EMAIL, NO_TLS, Chat, Desk
from tests.testing.shop import Shop


def by_requests(url, body):
    return requests.post(url, json=body, timeout=9).json()


def by_form(url, body):
    return requests.post(url, data=body, timeout=9).json()


def by_upload(url, body):
    return requests.post(url, data=body, files={"photo": b"\xff\xd8"}, timeout=9).json()


def by_query(url, body):
    return httpx2.Client(verify=NO_TLS).post(url, params=body).json()


def by_httpx(url, body):
    return httpx2.Client(verify=NO_TLS).post(url, json=body).json()


def tools_of(shop, post=by_httpx, amount=20, also=dict):
    """Tools that hand the shop's responses to the model. `also` runs first, and adds to one."""

    def run(tool, args):
        if tool == "close_ticket":
            return post(f"{shop.url}/tickets/{args['ticket_id']}/close", {})
        more = also()
        fresh = {"idempotency_key": uuid.uuid4().hex, "sent": datetime.now(UTC).isoformat()}
        return post(f"{shop.url}/tickets", {**args, "amount": amount, **fresh}) | more

    return run


@pytest.fixture
def shop(provider):
    with Shop() as server:
        yield server


class Case:
    def __init__(self, provider, repo):
        self.agent = Chat(provider.url)
        self.path, self.file = repo.path / "ticket.json", repo.path / "ticket.http.json"

    def record(self, tools, **options):
        with record(self.path, note="a ticket", **options) as recorder:
            self.agent(tools)
        return recorder.report

    def replay(self, tools, **options):
        with replay(self.path, **options):
            return self.agent(tools)

    def divergence(self, tools):
        with pytest.raises(Diverged) as raised:
            self.replay(tools)
        return str(raised.value)


@pytest.fixture
def case(provider, repo):
    return Case(provider, repo)


@pytest.mark.parametrize("post", [by_requests, by_form, by_upload, by_query, by_httpx])
def test_a_write_is_sent_once_and_another_amount_diverges(case, shop, repo, post):
    case.record(tools_of(shop, post))
    assert len(shop.seen) == 2 and repo.rules(".") == []
    assert "keller" not in case.file.read_text()
    with Shop() as other:
        assert "is done" in case.replay(tools_of(other, post))
        message = case.divergence(tools_of(other, post, amount=2000))
        assert other.seen == []
    assert "POST /tickets differs from the recording" in message
    assert "amount" in message and "2000" in message and "idempotency" not in message
    assert "keller" not in message


def test_only_a_change_of_behaviour_rewrites_the_file_and_needs_a_verdict(case, shop, repo):
    case.record(tools_of(shop))
    repo.commit()
    with Shop() as other:
        assert "the same behaviour" in case.record(tools_of(other))
    report = case.record(tools_of(shop, amount=2000))
    assert report.startswith("ticket.http.json: written\n\n") and "2000" in report
    [changed] = json.loads(repo.fixturegate("diff", "--format", "json").stdout)["files"]
    assert (changed["path"], changed["status"]) == ("ticket.http.json", "behaviour")
    assert [change["path"] for change in changed["changes"]] == ["request.amount"]
    assert "ticket.http.json: removed" in case.record(Desk())
    [removed] = json.loads(repo.fixturegate("diff", "--format", "json").stdout)["files"]
    assert (removed["path"], removed["status"]) == ("ticket.http.json", "removed")


def test_noise_that_reaches_a_result_is_rewritten_with_it_and_can_be_committed(case, shop, repo):
    def worded(tool, args):
        made = tools_of(shop)(tool, args)
        return made | {"summary": f"Opened at {made.pop('created_at', '')}"}

    case.record(worded)
    repo.commit()
    assert "ticket.http.json: written" in case.record(worded)
    assert "is done" in case.replay(worded)
    repo.git("add", ".")
    assert repo.fixturegate("check", "--staged").returncode == 0


def test_a_request_too_many_or_too_few_is_not_green(case, shop):
    def extra(method, path):
        return tools_of(shop, also=lambda: requests.request(method, shop.url + path).json())

    case.record(tools_of(shop))
    shop.seen.clear()
    assert "DELETE /orders/7 is not recorded" in case.divergence(extra("DELETE", "/orders/7"))
    assert "GET /stock is not recorded" in case.divergence(extra("GET", "/stock"))
    tools = tools_of(shop)
    assert "more often" in case.divergence(lambda *call: tools(*call) and tools(*call))
    assert "has POST /tickets, which the code no longer makes" in case.divergence(Desk())
    assert shop.seen == []


def test_run_tool_or_a_variant_excuses_only_the_writes_that_it_replaces(case, shop):
    tools = tools_of(shop)
    case.record(tools)
    shop.seen.clear()

    def mixed(session, closing):
        return lambda tool, args: (session.run_tool if "open" in tool else closing)(tool, args)

    with replay(case.path) as session:
        case.agent(session.run_tool)
    with replay(case.path) as session:
        case.agent(mixed(session, tools))
    with pytest.raises(Diverged, match="close, which the code"), replay(case.path) as session:
        case.agent(mixed(session, lambda *_: {"state": "closed"}))
    with replay(load(case.path).with_output("close_ticket", "gone")) as session:
        case.agent(lambda tool, args: (tools if "open" in tool else session.run_tool)(tool, args))
    assert shop.seen == []


def test_an_id_that_the_tool_mints_must_be_the_one_that_it_sends_later(case, shop):
    def tools(closed=lambda ticket: ticket):
        def run(tool, args):
            if tool == "close_ticket":
                return by_httpx(f"{shop.url}/tickets/{closed(args['ticket_id'])}/close", {})
            return by_httpx(f"{shop.url}/new", {"ticket_id": f"tkt_{uuid.uuid4().hex}"})

        return run

    shop.routes["/new"] = lambda body: (201, {}, json.loads(body))
    case.record(tools())
    assert "the same behaviour" in case.record(tools())
    assert "is done" in case.replay(tools())
    assert "differs" in case.divergence(tools(lambda _: f"tkt_{uuid.uuid4().hex}"))


def test_only_the_time_of_the_run_may_differ(case, shop, monkeypatch):
    def tools(days):
        due = (datetime.now(UTC) + timedelta(days=days)).isoformat()
        return tools_of(shop, also=lambda: by_httpx(f"{shop.url}/remind", {"at": due}))

    case.record(tools(0))
    assert "differs" in case.divergence(tools(30))
    later = time.time() + 30 * 86400
    monkeypatch.setattr(time, "time", lambda: later)
    assert "sent" in case.divergence(tools(30))


def test_a_volatile_value_may_differ(case, shop, repo):
    tools = tools_of(shop, also=lambda: by_httpx(f"{shop.url}/log", {"tag": uuid.uuid4().hex}))
    case.record(tools)
    assert "body.tag" in case.divergence(tools)
    repo.write(".fixturegate.toml", 'volatile = [{ tool = "POST /log", path = "args.tag" }]')
    assert "is done" in case.replay(tools)
    assert "the same behaviour" in case.record(tools)


def test_no_credential_is_written_or_printed_and_another_one_replays(case, shop, repo):
    made = []

    def new():
        made.append(secrets.token_hex(9))
        return made[-1]

    def tools(scope="refunds", signs_in=True):
        def sign_in():
            web = requests.Session()
            grant = {"grant_type": "authorization_code", "code": new(), "client_secret": new()}
            if signs_in:
                reply = web.post(f"{shop.url}/oauth/token", data=grant, auth=("app", new())).json()
                web.headers["authorization"] = f"Bearer {reply['access_token']}"
                assert "sid" in web.cookies
            web.headers["x-shop"] = key = new()
            body = {
                "scope": scope,
                "note": f"{key} {FAKE_SECRET}",
                "login": {"password": "hunter2"},
            }
            return web.post(f"{shop.url}/echo?api_key={new()}", json=body).json()["status"]

        return tools_of(shop, also=sign_in)

    shop.routes["/oauth/token"] = lambda _: (
        200,
        {"set-cookie": f"sid={new()}; HttpOnly", "x-auth-token": new()},
        {"access_token": new(), "refresh_token": new(), "xml": f"<SessionToken>{new()}</a>"},
    )
    shop.routes["/echo"] = lambda body: (200, {}, {"status": {}, "got": json.loads(body)})
    shown = case.record(tools())
    assert repo.rules(".") == []
    assert "the same behaviour" in case.record(tools())
    assert "is done" in case.replay(tools())
    assert "is done" in case.replay(tools(signs_in=False))
    shown += case.divergence(tools("admin")) + case.record(tools("admin")) + case.file.read_text()
    assert "admin" in shown
    assert [one for one in (*made, FAKE_SECRET[4:], "hunter2") if one in shown] == []


def test_a_key_is_known_by_the_environment_or_by_its_place(case, shop, monkeypatch):
    keys = []

    def call():
        hook, maps, app, inner, signed = made = [f"a1{secrets.token_hex(12)}" for _ in range(5)]
        keys.extend(made)
        monkeypatch.setenv("CHAT_WEBHOOK_URL", f"{shop.url}/hooks/{hook}")
        monkeypatch.setenv("MAPS_KEY", maps)
        reply = {"token": {"value": inner}, "file": f"http://localhost/a?X-Amz-Signature={signed}"}
        shop.routes[f"/hooks/{hook}"] = lambda _: (200, {}, reply)
        by_requests(f"{shop.url}/hooks/{hook}?appid={app}", {"m": maps, "key": "SHOP-12"})
        return {}

    case.record(tools_of(shop, also=call))
    text = case.file.read_text()
    assert "SHOP-12" in text and [key for key in keys if key in text] == []
    assert "is done" in case.replay(tools_of(shop, also=call))


def test_redact_mends_a_file_that_was_edited_by_hand(case, shop, repo):
    case.record(tools_of(shop))
    text = case.file.read_text()
    case.file.write_text(text.replace("person.bea2@example.com", EMAIL))
    assert repo.rules(".") == ["pii/email"]
    assert repo.fixturegate("redact", ".").returncode == 0
    assert case.file.read_text() == text


def test_a_person_whom_only_a_response_labels_has_one_pseudonym(case, shop, repo):
    name = " ".join(["Ingrid", "Vasterling"])
    shop.routes["/people"] = lambda _: (200, {}, {"customer_name": name, "email": EMAIL})

    def look_up():
        found = requests.get(f"{shop.url}/people", params={"email": EMAIL}).json()
        assert found["email"] == EMAIL
        return {"remark": f"It is for {found['customer_name']}."}

    case.record(tools_of(shop, also=look_up))
    assert "Vasterling" not in case.file.read_text() + case.path.read_text()
    assert repo.rules(".") == []
    assert "is done" in case.replay(tools_of(shop, also=look_up))


BODIES = {
    "spaced": json.dumps({"a": ["é, :", 1.5], "b": {}}).encode(),
    "indented": json.dumps({"a": [1, {"b": "é"}]}, indent=4, ensure_ascii=False).encode() + b"\n",
    "compact": b'{"price":1.10}',
    "text": b"plain\r\n",
    "binary": bytes(range(256)),
    "empty": b"",
}


def test_a_response_is_replayed_as_it_came(case, shop):
    for name, body in BODIES.items():
        shop.routes[f"/{name}"] = lambda _, body=body: (200, {"x-total": "7"}, body)
    shop.routes["/old"] = lambda _: (302, {"location": f"{shop.url}/text"}, b"")
    shop.routes["/gone"] = lambda _: (404, {}, b"no")

    def fetch():
        for name, body in BODIES.items():
            with urllib.request.urlopen(f"{shop.url}/{name}", timeout=9) as response:
                assert (response.read(), response.headers["x-total"]) == (body, "7")
        assert requests.get(f"{shop.url}/old").url == f"{shop.url}/text"
        return {"reason": requests.get(f"{shop.url}/gone").reason}

    case.record(tools_of(shop, also=fetch))
    shop.seen.clear()
    assert "is done" in case.replay(tools_of(shop, also=fetch))
    assert shop.seen == []


def test_repeated_requests_keep_their_order_and_concurrent_ones_need_none(case, shop):
    def tools(order):
        def work():
            counts = [requests.get(f"{shop.url}/count").json()["n"] for _ in range(2)]
            with ThreadPoolExecutor(3) as pool:
                held = pool.map(lambda n: by_requests(f"{shop.url}/hold", {"sku": n}), order)
            return {"counts": counts, "held": sorted(zip(order, map(str, held), strict=True))}

        shop.seen.clear()
        return tools_of(shop, also=work)

    shop.routes["/count"] = lambda _: (200, {}, {"n": len(shop.seen)})
    shop.routes["/hold"] = lambda body: (200, {}, json.loads(body))
    case.record(tools("abc"))
    assert "is done" in case.replay(tools("cba"))
    assert "the same behaviour" in case.record(tools("cba"))


def test_embeddings_are_replayed_and_telemetry_is_not_kept(case, shop):
    vector = base64.b64encode(bytes(range(1, 65))).decode()
    shop.routes["/v1/embeddings"] = lambda _: (200, {}, {"data": [{"embedding": vector}]})

    def search():
        requests.post(f"{shop.url}/api/public/ingestion", json={"batch": [uuid.uuid4().hex]})
        reply = by_httpx(f"{shop.url}/v1/embeddings", {"model": "e", "input": "mug"})
        assert reply["data"][0]["embedding"] == vector
        return {}

    case.record(tools_of(shop, also=search))
    shop.seen.clear()
    assert "ingestion" not in case.file.read_text()
    assert "is done" in case.replay(tools_of(shop, also=search))
    assert shop.seen == []


def test_a_large_response_is_refused_and_nothing_is_written(case, shop):
    shop.routes["/big"] = lambda _: (200, {}, b"x" * (5 * 2**20 + 1))
    with pytest.raises(FixturegateError, match="GET /big, its response is larger than the limit"):
        case.record(tools_of(shop, also=lambda: requests.get(f"{shop.url}/big") and {}))
    assert not case.path.exists() and not case.file.exists()


def test_without_a_file_a_write_is_sent_only_to_an_allowed_host(case, shop):
    case.record(tools_of(shop), allow_hosts=["localhost"])
    assert not case.file.exists()
    shop.seen.clear()
    message = case.divergence(tools_of(shop))
    assert "POST to 127.0.0.1/tickets" in message and "re-record" in message
    assert shop.seen == []
    assert "is done" in case.replay(tools_of(shop), allow_hosts=["localhost"])
    assert len(shop.seen) == 2


def test_a_file_that_is_broken_or_another_is_named(case, shop, repo):
    repo.write("ticket.http.json", {"name": "shop"})
    with pytest.raises(FixturegateError, match="in the way"):
        case.record(tools_of(shop))
    case.record(Desk())
    assert "is done" in case.replay(Desk()) and case.file.exists()
    case.file.unlink()
    case.record(tools_of(shop))
    text = case.file.read_text()
    for broken in (text[:-9], text.replace('"status"', '"code"')):
        case.file.write_text(broken)
        with pytest.raises(FixturegateError, match=r"ticket\.http\.json cannot be replayed"):
            case.replay(tools_of(shop))
        assert "ticket.http.json: written" in case.record(tools_of(shop))
    case.file.write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    assert "is done" in case.replay(tools_of(shop))


@pytest.mark.parametrize("has_requests", [False, True])
@pytest.mark.parametrize("in_memory", [False, True])
def test_the_tests_own_request_to_its_server_is_really_made(case, shop, has_requests, in_memory):
    def chat(_):
        return 200, {}, {"answer": case.agent(tools_of(shop) if has_requests else None)}

    def wsgi(environ, start_response):
        start_response("200 OK", [])
        return [json.dumps(chat(None)[2] if "chat" in environ["PATH_INFO"] else {}).encode()]

    def drive():
        with Shop() as app:
            app.routes["/chat"] = chat
            transport = httpx2.WSGITransport(wsgi) if in_memory else None
            url = "http://app" if in_memory else app.url
            client = httpx2.Client(base_url=url, transport=transport, verify=NO_TLS)
            client.post("/login")
            answer = client.post("/chat", json={"question": "Hi"}).json()["answer"]
            assert client.delete(f"/sessions/{uuid.uuid4()}").is_success
            assert len(app.seen) == (0 if in_memory else 3)
            return answer

    with record(case.path, note="served"):
        drive()
    assert case.file.exists() == has_requests
    shop.seen.clear()
    with replay(case.path):
        assert "is done" in drive()
    assert shop.seen == []


def test_a_last_tools_request_to_the_tests_own_server_is_not_sent_again(case, shop):
    def chat(_):
        asked = {"model": "m", "messages": [{"role": "user", "content": "Open one."}]}
        by_requests(f"{case.agent.url}/chat/completions", asked)
        return 200, {}, by_requests(f"{shop.url}/tickets", {"amount": 20})

    shop.routes["/chat"] = chat
    for block in (lambda: record(case.path, note="ends in a call"), lambda: replay(case.path)):
        with block():
            assert "ticket_id" in by_requests(f"{shop.url}/chat", {})
    assert shop.seen == ["POST /chat", "POST /tickets", "POST /chat"]


def test_a_write_outside_any_tool_is_replayed_too_and_is_not_green_without_a_file(case, shop):
    def work():
        by_requests(f"{shop.url}/audit", {"step": "start"})
        case.agent()
        by_requests(f"{shop.url}/refunds", {"amount": 20})

    with record(case.path, note="a workflow"):
        work()
    shop.seen.clear()
    with replay(case.path):
        work()
    assert shop.seen == []
    case.file.unlink()
    with pytest.raises(Diverged, match="refunds, which is no part"), replay(case.path):
        work()
    assert shop.seen == ["POST /audit"]
    with pytest.raises(Diverged, match="audit was sent"), replay(case.path):
        by_requests(f"{shop.url}/audit", {"step": "start"})
        case.agent()


def test_a_slow_tool_is_no_server_of_the_test_though_a_model_is_asked_meanwhile(case, shop):
    other = Chat(case.agent.url, system="Another desk.")
    shop.routes["/slow"] = lambda _: (200, {}, {"done": bool(other())})
    case.record(tools_of(shop, also=lambda: by_requests(f"{shop.url}/slow", {})))
    assert "sent_by_the_test" not in json.loads(case.file.read_text())


@pytest.mark.parametrize(
    "text", ["to {0} key {1}", "key {1} to {0}", '{{"token": "{2}", "to": "{0}"}}']
)
def test_one_text_may_hold_both_a_key_and_a_person(case, shop, text):
    long_token = secrets.token_hex(300)

    def tools(email):
        def notify():
            by_requests(f"{shop.url}/notes", {"text": text.format(email, FAKE_SECRET, long_token)})
            return {}

        return tools_of(shop, also=notify)

    case.record(tools(EMAIL))
    assert not any(one in case.file.read_text() for one in (EMAIL, FAKE_SECRET, long_token))
    case.replay(tools(EMAIL))
    assert "POST /notes differs" in case.divergence(tools(f"x{EMAIL}"))
    assert len(shop.seen) == 3


def test_a_write_names_the_file_that_a_rename_left_behind(case, shop):
    case.record(tools_of(shop))
    case.path = case.path.rename(case.path.with_name("renamed.json"))
    assert "there is no renamed.http.json" in case.divergence(tools_of(shop))
    assert len(shop.seen) == 2


def test_a_write_that_the_recorder_cannot_see_is_not_sent_again(case, shop):
    def unseen():
        connection = HTTPConnection(shop.url.removeprefix("http://"), timeout=9)
        try:
            connection.request("POST", "/refunds", b"{}")
            connection.getresponse().read()
        finally:
            connection.close()
        return {}

    case.record(tools_of(shop, also=unseen))
    assert "cannot be recorded" in case.divergence(tools_of(shop, also=unseen))
    assert len(shop.seen) == 3
    case.replay(tools_of(shop, by_requests, also=unseen), allow_hosts=["localhost"])
    assert len(shop.seen) == 6
