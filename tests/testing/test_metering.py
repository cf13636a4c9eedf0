"""`contract.check` measures the test's own model calls."""

import json
import subprocess
import sys
import textwrap
import threading

import openai
import pytest

from fixturegate.contracts.answer import Answer
from fixturegate.testing import record
from fixturegate.testing.metering import Meter
from tests.contracts.builders import contract, judge, scorer
from tests.testing import billing
from tests.testing.agents import MODES, Chat
from tests.testing.billing import BILLS, CHAT_COST
from tests.testing.provider import Handler

ASKED = contract()["input"]
HEAD = """
import time, pytest, vcr
from fixturegate.testing import load, replay
from tests.testing.agents import Chat

def ask(question={asked!r}):
    return Chat({url!r})(question=question)

@pytest.fixture
def contract_judges():
    return dict(polite=lambda *_: len(ask("Is that polite?")) > 0)

@pytest.fixture
def seeded(contract):
    ask("Warm up.")

@pytest.fixture
def replayed(contract, scenario):
    with scenario("refund.json"):
        return ask()

@pytest.mark.contracts("c.json")
def test_it(contract, scenario{fixtures}):
"""


def measured(meter):
    with meter.checking(Answer(""), None) as answer:
        return answer


@pytest.mark.parametrize("mode", MODES, ids=str)
@pytest.mark.parametrize(("agent", "reply", "cost"), BILLS)
def test_live_calls_are_measured_in_every_api(provider, agent, reply, cost, mode):
    provider.failures, meter = [(200, reply(mode["streamed"]))], Meter((), {})
    with meter.running():
        assert agent(provider.url, **mode)() == billing.ANSWER
        first, second = measured(meter), measured(meter)
    assert first.cost_usd == pytest.approx(cost) and first.latency_ms is not None
    assert (second.cost_usd, second.latency_ms) == (None, None)


def test_a_live_stream_is_not_held_back(provider, monkeypatch):
    arrived, waits = threading.Event(), []

    def send(handler, status, events):
        handler.send_response(status)
        handler.send_header("content-type", "text/event-stream")
        handler.end_headers()
        for event in events:
            handler.wfile.write(f"data: {json.dumps(event)}\n\n".encode())
            waits.append(arrived.wait(20))

    monkeypatch.setattr(Handler, "send", send)
    provider.failures, meter = [(200, billing.chat(True))], Meter((), {})
    api = Chat(provider.url).client(openai.OpenAI, None).chat.completions
    with meter.running():
        for _ in api.create(model="gpt-4o", messages=[], stream=True):
            arrived.set()
        assert measured(meter).cost_usd == CHAT_COST
    assert waits[0]


@pytest.fixture
def run(pytester, provider, repo, monkeypatch):
    """Run a test with this body, under a cost budget of so many replies."""
    monkeypatch.chdir(repo.path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    repo.write("pytest.ini", "[pytest]\naddopts = --import-mode=importlib -p no:cacheprovider")
    # This also loads the modules written in C, which pytester could not load twice.
    provider.failures = [(200, billing.chat())]
    with record(repo.path / "refund.json", note="a refund"):
        Chat(provider.url)(question=ASKED)

    def run(body, *options, replies=1, latency_ms=10**9, fixtures="", output=200, **fields):
        budgets = {"max_latency_ms": latency_ms, "max_cost_usd": replies * CHAT_COST}
        repo.write("c.json", contract(budgets=budgets, **fields))
        head = HEAD.format(url=provider.url, asked=ASKED, fixtures=fixtures)
        repo.write("test_it.py", head + textwrap.indent(body, "    "))
        provider.failures = [(200, billing.chat(output=output)) for _ in range(6)]
        result = pytester.runpytest_inprocess("--assert=plain", *options)
        return "passed" if result.ret == 0 else result.stdout.str()

    return run


JUDGED = [scorer("oracle"), judge()]
REPLAYED = 'with scenario("refund.json"):\n    answer = ask()\n'


def test_a_live_test_is_held_to_its_budgets(run):
    assert run("contract.check(ask())") == "passed"
    assert "`max_cost_usd` failed: 0.008 is not within" in run("ask(); contract.check(ask())")
    slow = "ask(); time.sleep(0.05); contract.check(ask())"
    assert "`max_latency_ms` failed" in run(slow, replies=2, latency_ms=49)
    assert run("ask(); contract.check(ask(), cost_usd=0)") == "passed"
    assert "not seen to call a model" in run("contract.check('refunded')")


def test_fixtures_judges_and_earlier_checks_are_not_counted(run):
    twice = "contract.check(ask()); contract.check(ask())"
    assert run(twice, fixtures=", seeded", scorers=JUDGED) == "passed"


def test_a_cassette_gives_the_cost_but_no_latency(run):
    body = "with vcr.use_cassette('own.yaml'):\n    contract.check(ask()%s)"
    assert run(body % "") == "passed"
    assert "`max_latency_ms` not run: a reply came from a cassette" in run(body % "")
    without = body % ", without=['max_latency_ms']"
    assert run(without) == "passed"
    assert "`max_cost_usd` failed" in run(without, replies=0.5)


@pytest.mark.parametrize(
    "body",
    [
        REPLAYED + "contract.check(answer)",
        REPLAYED + "    contract.check(answer)",
        REPLAYED + "contract.check(answer, latency_ms=0.1, cost_usd=0)",
        "with replay(load('refund.json')):\n    contract.check(dict(answer=ask(), cost_usd=0.0))",
        "contract.check(load('refund.json'))",
    ],
)
def test_a_replay_is_measured_by_its_record_and_never_by_its_zeros(run, repo, body):
    assert run(body) == "passed"
    assert "`max_cost_usd` failed: 0.004 is not" in run(body, replies=0.5)
    (repo.path / "refund.usage.json").unlink()
    output = run(body)
    for budget in ("max_cost_usd", "max_latency_ms"):
        [line, *_] = (one for one in output.splitlines() if f"`{budget}` not run" in one)
        assert "a replay measures nothing, and there is no refund." in line
        assert ("is set aside" in line) == (f"{budget.removeprefix('max_')}=" in body)


def test_a_replay_of_an_edited_conversation_needs_figures_from_elsewhere(run, repo):
    file = repo.path / "refund.json"
    file.write_text(file.read_text().replace("The mug", "Your mug"))
    assert "the conversation has changed since" in run(REPLAYED + "contract.check(answer)")
    assert run(REPLAYED + "contract.check(answer, latency_ms=10**8, cost_usd=0.001)") == "passed"


def test_the_zeros_of_a_replay_in_a_fixture_are_no_measurement_either(run):
    output = run("contract.check(replayed, latency_ms=0.1, cost_usd=0)", fixtures=", replayed")
    assert "`max_latency_ms` not run" in output and "`max_cost_usd` not run" in output


def test_a_recording_leaves_the_judge_out_and_crosses_an_unlinked_budget(run, repo):
    body, options = REPLAYED + "    contract.check(answer)", ("--record-scenario", "refund")
    assert run(body, *options, scorers=JUDGED) == "passed"
    assert (repo.path / "refund.part2.json").exists()
    assert run(body, scorers=JUDGED) == "passed"
    assert "`max_cost_usd` failed" in run(body, scorers=JUDGED, replies=0.8)
    assert run(body, *options, scorers=JUDGED, replies=0.8, output=100) == "passed"
    assert run(body, scorers=JUDGED, replies=0.8) == "passed"


def test_contracts_are_tested_without_the_record_extra(repo):
    repo.write("c.json", contract())
    hidden = "import sys\nsys.modules.update(vcr=None, genai_prices=None, httpx=None, httpx2=None)"
    repo.write("conftest.py", hidden)
    body = "contract.check('refunded', latency_ms=1, cost_usd=0)"
    repo.write("test_it.py", f"import pytest\n@pytest.mark.contracts\ndef test(contract): {body}")
    subprocess.run([sys.executable, "-m", "pytest"], cwd=repo.path, check=True, timeout=120)
