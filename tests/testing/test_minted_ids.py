"""What a tool makes anew in each run must not keep an agent from replaying its own recording."""

import dataclasses
import json
import uuid
from datetime import UTC, datetime

import httpx2
import openai
import pytest

from fixturegate.testing import Diverged, record, replay
from tests.testing.agents import EMAIL, NO_TLS, Chat, Desk
from tests.testing.provider import chat


def ask(url, messages):
    client = openai.OpenAI(base_url=url, api_key="x", http_client=httpx2.Client(verify=NO_TLS))
    return client.chat.completions.create(model="m", messages=messages).choices[0].message


def judged(url, count, tools=None, shown=lambda answers: answers):
    """Run `count` agents, and return their answers and what a judge says of them."""
    answers = [Chat(url, system=f"You run desk {n}.")(tools) for n in range(count)]
    question = "Grade: " + " / ".join(shown(answers))
    return answers, ask(url, [{"role": "user", "content": question}]).content


@pytest.fixture
def url(provider):
    """A model that, as a judge, repeats what it was shown."""
    decide = provider.decide

    def with_judge(history):
        text = json.loads(history)["messages"][0]["content"]
        return (text, None) if text.startswith("Grade") else decide(history)

    provider.decide = with_judge
    return provider.url


@pytest.mark.parametrize("count", [1, 2])
def test_a_judge_is_shown_this_runs_ids(url, tmp_path, count):
    for folder in "ab":
        with record(tmp_path / folder / "ticket.json", note="judged"):
            judged(url, count)
    for file in {*(tmp_path / "a").iterdir()} - {tmp_path / "a/ticket.usage.json"}:
        assert file.read_bytes() == (tmp_path / "b" / file.name).read_bytes()
    for is_real in (True, False):
        with replay(tmp_path / "a/ticket.json") as session:
            answers, verdict = judged(url, count, None if is_real else session.run_tool)
        assert verdict == "Grade: " + " / ".join(answers)


@pytest.mark.parametrize(
    "shown",
    [
        lambda answers: answers[::-1],
        lambda answers: [answers[0], answers[0]],
        lambda answers: [answers[0], answers[1].replace(answers[1][11:43], uuid.uuid4().hex)],
    ],
)
def test_a_judge_that_is_shown_another_id_diverges(url, tmp_path, shown):
    with record(tmp_path / "ticket.json", note="judged"):
        judged(url, 2)
    with pytest.raises(Diverged, match="request 7"), replay(tmp_path / "ticket.json"):
        judged(url, 2, shown=shown)


@dataclasses.dataclass
class Ticket:
    ticket_id: str
    created_at: datetime
    state: str


def as_dict(state):
    return Desk()("open_ticket", {"email": EMAIL}) | {"state": state, "urgent": True}


def with_datetime(state):
    return as_dict(state) | {"created_at": datetime.now(UTC)}


def with_naive_datetime(state):
    return as_dict(state) | {"created_at": datetime.now()}


def as_dataclass(state):
    return Ticket(as_dict(state)["ticket_id"], datetime.now(UTC), state)


@pytest.mark.parametrize("tool", [as_dict, with_datetime, with_naive_datetime, as_dataclass])
def test_a_result_that_is_sent_as_a_python_repr(provider, tmp_path, tool):
    def agent(state):
        history = [{"role": "user", "content": "Open a ticket."}]
        reply = ask(provider.url, history)
        result = {"role": "tool", "tool_call_id": reply.tool_calls[0].id}
        ask(provider.url, [*history, reply, result | {"content": str(tool(state))}])

    replies = [(None, ("open_ticket", {})), ("Opened.", None)]
    provider.failures = [(200, chat(*reply, False)) for reply in replies]
    with record(tmp_path / "ticket.json", note="a repr"):
        agent("open")
    with replay(tmp_path / "ticket.json"):
        agent("open")
    with pytest.raises(Diverged, match="held"), replay(tmp_path / "ticket.json"):
        agent("held")


def test_an_id_that_the_code_had_before_a_tool_returned_it_is_kept(url, tmp_path):
    ticket = f"tkt_{uuid.uuid4().hex}"

    def run():
        ask(url, [{"role": "user", "content": f"Grade {ticket}"}])
        Chat(url)(lambda tool, _: {"ticket_id": ticket} if "open" in tool else "closed")

    with record(tmp_path / "ticket.json", note="a fixed id"):
        run()
    assert ticket in (tmp_path / "ticket.json").read_text()
    with replay(tmp_path / "ticket.json"):
        run()


def test_a_tool_that_mints_an_id_may_itself_ask_a_model_about_it(url, tmp_path):
    def tools(other=None):
        desk = Desk()

        def run(tool, args):
            made = desk(tool, args)
            if "open" in tool:
                question = f"Grade {made['ticket_id']}, made at {made['created_at']}"
                answer = ask(url, [{"role": "user", "content": question + (other or "")}]).content
                assert made["ticket_id"] in answer
            return made

        return run

    for _ in range(2):
        with record(tmp_path / "ticket.json", note="a tool asks") as recorder:
            Chat(url)(tools())
    assert "the same behaviour" in recorder.report
    with replay(tmp_path / "ticket.json"):
        assert "is done" in Chat(url)(tools())
    with pytest.raises(Diverged, match="again"), replay(tmp_path / "ticket.json"):
        Chat(url)(tools(" again"))


@pytest.mark.parametrize("spell", [json.dumps, str])
def test_a_judge_is_shown_a_results_times(url, tmp_path, spell):
    def run(tools, due="2031-05-04T10:00:00Z"):
        results = []

        def noted(*call):
            results.append(dict(sorted(tools(*call).items())))
            return results[-1]

        Chat(url)(noted)
        ask(url, [{"role": "user", "content": f"Grade {spell(results)}, due {due}"}])

    def timed():
        desk = Desk()
        return lambda *call: desk(*call) | {"latency_ms": uuid.uuid4().int % 10**6}

    for _ in range(2):
        with record(tmp_path / "ticket.json", note="judged") as recorder:
            run(timed())
    assert "the same behaviour" in recorder.report
    with replay(tmp_path / "ticket.json"):
        run(timed())
    with replay(tmp_path / "ticket.json") as session:
        run(session.run_tool)
    with pytest.raises(Diverged, match="2032"), replay(tmp_path / "ticket.json"):
        run(timed(), due="2032-05-04T10:00:00Z")


@pytest.mark.parametrize("dump", [json.dumps, str, lambda value: json.dumps(json.dumps(value))])
def test_a_judge_is_shown_a_stood_in_result_in_the_order_of_the_real_one(url, tmp_path, dump):
    def agent(run_tool):
        outputs = []

        def run(tool, args):
            outputs.append(run_tool(tool, args))
            return outputs[-1]

        return judged(url, 1, run, lambda _: [dump(outputs)])

    desk, more = Desk(), {"queue": [{"rank": 2, "desk": "it's {b}"}]}
    with record(tmp_path / "ticket.json", note="judged"):
        agent(lambda tool, args: desk(tool, args) | more)
    with replay(tmp_path / "ticket.json") as session:
        _, verdict = agent(session.run_tool)
    assert verdict.index("ticket_id") < verdict.index("created_at") < verdict.index("rank")
