import json
import threading
from datetime import date

import httpx2
import openai
import pytest

from fixturegate.core.errors import FixturegateError, UsageError
from fixturegate.testing import FAKE_SECRET, load, record, replay
from tests.testing.agents import AGENTS, EMAIL, MODES, Chat, Desk, Messages


def recorded(path, agent, *arguments):
    with record(path, note="a ticket is opened and closed") as recorder:
        agent(*arguments)
    return recorder


@pytest.mark.parametrize("mode", MODES, ids=str)
@pytest.mark.parametrize("agent", AGENTS)
def test_two_recordings_through_a_real_sdk_are_the_same_bytes(provider, tmp_path, agent, mode):
    paths = [tmp_path / folder / "ticket.json" for folder in "ab"]
    for path in paths:
        recorded(path, agent(provider.url, **mode))
    assert len(provider.paths) == 6
    assert paths[0].read_bytes() == paths[1].read_bytes()
    fixture = load(paths[0])
    roles = ["system", "user", "assistant", "tools", "assistant", "tools", "assistant"]
    assert [turn["from"] for turn in fixture.turns] == roles
    opened, closed = fixture.calls
    assert opened["args"] == {"email": "person.bea2@example.com", "reason": "damaged"}
    assert closed["args"]["ticket_id"] in json.dumps(fixture.output("open_ticket"))
    assert closed["args"]["ticket_id"] in fixture.turns[-1]["text"]
    assert EMAIL not in paths[0].read_text("utf-8")


@pytest.fixture
def old(provider, repo):
    """A recording from long ago, with a field of the team's own and CRLF."""
    path = repo.path / "ticket.json"
    recorded(path, Chat(provider.url))
    value = json.loads(path.read_bytes())
    value["meta"] |= {"recorded": "2020-01-01", "team": "desk", "note": "the note in the file"}
    path.write_bytes(repo.write("ticket.json", value).read_bytes().replace(b"\n", b"\r\n"))
    return path


def test_the_same_behaviour_leaves_the_file_as_it_is(provider, repo, old):
    before = old.read_bytes()
    assert "the same behaviour" in recorded(old, Chat(provider.url)).report
    assert old.read_bytes() == before
    assert repo.rules("ticket.json") == []


def test_changed_behaviour_is_written_with_its_diff_and_a_new_date(provider, old):
    provider.reason = "late"
    report = recorded(old, Chat(provider.url)).report
    assert '"damaged"' in report and '"late"' in report
    assert "Check that `meta.note` still holds: the note in the file" in report
    meta = load(old).meta
    assert (meta["recorded"], meta["team"]) == (date.today().isoformat(), "desk")
    assert old.read_bytes().endswith(b"}\r\n")


def test_a_failed_run_leaves_the_old_file(provider, old):
    before, provider.reason = old.read_bytes(), "late"
    with pytest.raises(ZeroDivisionError), record(old):
        Chat(provider.url)()
        raise ZeroDivisionError
    assert old.read_bytes() == before


def test_a_secret_is_refused_and_not_printed(provider, old):
    before, desk = old.read_bytes(), Desk()
    with pytest.raises(FixturegateError, match="secret/github") as refusal:
        recorded(old, Chat(provider.url), lambda *call: desk(*call) | {"token": FAKE_SECRET})
    assert FAKE_SECRET[4:] not in str(refusal.value)
    assert old.read_bytes() == before


def test_a_run_without_a_conversation_or_with_unread_traffic_writes_nothing(provider, old):
    before = old.read_bytes()
    with pytest.raises(FixturegateError, match="no conversation"):
        recorded(old, lambda: None)
    provider.failures = [(200, {"choices": 7})]
    with pytest.raises(FixturegateError, match="cannot be read"), record(old):
        httpx2.post(f"{provider.url}/chat/completions", json={"model": "m", "messages": []})
        Chat(provider.url)()
    assert old.read_bytes() == before


def test_what_would_stop_the_write_is_found_before_any_request(provider, repo):
    with pytest.raises(UsageError, match="needs `note`"), record(repo.path / "new.json"):
        Chat(provider.url)()
    with pytest.raises(FixturegateError, match="in the way"):
        recorded(repo.write("package.json", {"name": "shop"}), Chat(provider.url))
    assert provider.paths == []


@pytest.mark.parametrize("agent", [Chat, Messages])
def test_a_retried_error_is_recorded_and_replayed(provider, tmp_path, agent):
    path = tmp_path / "busy.json"
    provider.failures = [(429, {"error": {"type": "rate_limit_error", "message": "Slow down."}})]
    recorded(path, Chat(provider.url))
    assert load(path).turns[2]["error"]["http_status"] == 429
    with replay(path) as session:
        assert "is done" in agent(provider.url)()
    assert len(session.requests) == 4


def test_a_final_error_is_replayed_as_the_sdks_own_exception(provider, tmp_path):
    path = tmp_path / "refused.json"
    provider.failures = [(400, {"error": {"message": "Too long.", "code": "context_length"}})]
    with record(path, note="refused"), pytest.raises(openai.BadRequestError):
        Chat(provider.url)()
    with replay(path), pytest.raises(openai.BadRequestError, match="Too long") as raised:
        Chat(provider.url)()
    assert raised.value.code == "context_length"


def test_a_tools_own_traffic_is_no_part_of_the_conversation(provider, tmp_path):
    desk = Desk()

    def tools(*call):
        httpx2.get(f"{provider.url}/stock")
        return desk(*call)

    recorded(tmp_path / "a/ticket.json", Chat(provider.url), tools)
    recorded(tmp_path / "b/ticket.json", Chat(provider.url))
    assert (tmp_path / "a/ticket.json").read_bytes() == (tmp_path / "b/ticket.json").read_bytes()


def test_several_conversations_are_parts_whatever_order_they_come_in(provider, tmp_path):
    path = tmp_path / "ticket.json"
    first, second = (lambda: Chat(provider.url)()), (lambda: Messages(provider.url, system="Hi")())

    def in_threads(*agents):
        for agent in agents:
            thread = threading.Thread(target=agent)
            thread.start()
            thread.join()

    recorded(path, in_threads, first, second)
    assert load(tmp_path / "ticket.part2.json").meta["provider"] == "anthropic-messages"
    assert "the same behaviour" in recorded(path, in_threads, second, first).report
    with replay(path) as session:
        second(), first()
    assert len(session.requests) == 6
    assert "ticket.part2.json: removed" in recorded(path, first).report
    assert {file.name for file in tmp_path.iterdir()} == {"ticket.json", "ticket.usage.json"}
