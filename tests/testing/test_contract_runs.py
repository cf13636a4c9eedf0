"""Several runs and a pass rate, the scores that are shown, and the judge within a scenario."""

import json
from xml.etree import ElementTree

import pytest
import re2  # noqa: F401  (pytester unloads what a run imported, and re2 loads only once.)

from tests.contracts.builders import contract, examples, judge, scorer
from tests.contracts.judging.model import completion
from tests.support import conversation, says, user
from tests.testing.provider import chat

RATE = {"runs": 5, "min_pass_rate": 0.8}
JUDGED = {"oracle": {"rubric": "It apologises."}, "scorers": [judge(golden_set="set.json")]}
HEAD = """
import pytest
def log(event):
    with open("log", "a") as file:
        file.write(event)
def check(contract, answer, **more):
    contract.check(answer, latency_ms=20, cost_usd=0.01, **more)
@pytest.mark.contracts("terms.json")
"""
TEST = """{kind}def test_it(contract, agent, tmp_path, capsys):
    assert not list(tmp_path.iterdir()) and not agent.pop("used", None)
    (tmp_path / "used").touch()
    agent["used"] = True
    log("r")
    check(contract, agent["answer"]())
@pytest.fixture(scope="module")
def answers():
    log("<")
    yield [{answers}]
    log(">")
@pytest.fixture
def agent(answers):
    yield {{"answer": answers.pop(0)}}
    log(".")
def test_next():
    log("n")
"""
ANSWERS = {
    "+": "lambda: 'refunded'",
    "-": "lambda: 'no'",
    "!": "lambda: 1 / 0",
    "f": "lambda: pytest.fail('my own check')",
    "s": "pytest.skip",
}


def scripted(runs, kind=""):
    return TEST.format(answers=", ".join(ANSWERS[one] for one in runs), kind=kind)


@pytest.fixture
def run(pytester, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    (pytester.path / "set.json").write_text(json.dumps(examples()))

    def run(test, *options, count=1, is_apart=False, **fields):
        terms = [contract(id=f"c{number}", **fields) for number in range(count)]
        (pytester.path / "terms.json").write_text(json.dumps(terms))
        pytester.makepyfile(test_a=HEAD + test)
        plugins = [f"-pfixturegate.testing.{name}_plugin" for name in ("contract", "recorder")]
        if is_apart:
            return pytester.runpytest_subprocess(*plugins, *options, timeout=120)
        return pytester.runpytest(*plugins, *options)

    return run


@pytest.fixture
def log(pytester):
    return (pytester.path / "log").read_text


@pytest.mark.parametrize(
    ("runs", "passes", "shown"),
    [
        ("+++++", True, "must_include 1, *pass_rate 1, runs 5"),
        ("-++++", True, "must_include 0.8, *pass_rate 0.8, runs 5"),
        ("++++-", True, "pass_rate 0.8"),
        ("+-+-+", False, "3 of 5 runs passed, and `min_pass_rate` 0.8 needs 4"),
        ("++!", False, "ZeroDivisionError"),
        ("++++f", False, "my own check"),
        ("-s", False, "0 of 2 runs passed"),
    ],
)
def test_the_pass_rate_decides_once(run, log, runs, passes, shown):
    result = run(scripted(runs), **RATE)
    result.assert_outcomes(passed=1 + passes, failed=1 - passes)
    result.stdout.fnmatch_lines([f"*{shown}*"])
    assert log() == f"<{'r.' * len(runs)}n>"


def test_without_a_rate_every_run_must_pass(run):
    result = run(scripted("++-"), runs=3)
    result.stdout.fnmatch_lines(["*2 of 3 runs passed*", "run 3:", "*`must_include` failed*"])


@pytest.mark.parametrize(("runs", "outcomes"), [("-++++", {"passed": 2}), ("--+++", {"failed": 1})])
def test_stopping_at_the_first_failure(run, log, runs, outcomes):
    run(scripted(runs), "-x", **RATE).assert_outcomes(**outcomes)
    assert log().count("r") == 5 and log().endswith(">")


@pytest.mark.parametrize(
    ("mark", "runs", "outcome"),
    [
        ("xfail(strict=True)", "+--++", "xfailed"),
        ("xfail(strict=True)", "+-+++", "failed"),
        ("skip", "", "skipped"),
    ],
)
def test_marks_apply_to_the_whole(run, mark, runs, outcome):
    result = run(f"@pytest.mark.{mark}\n{scripted(runs)}", **RATE)
    result.assert_outcomes(passed=1, **{outcome: 1})


@pytest.mark.parametrize("place", ["    yield {", '    log(".")'])
def test_a_fixture_that_breaks_in_one_run_is_an_error(run, place):
    test = scripted("+++++").replace(place, f"    assert len(answers) != 3\n{place}")
    assert run(test, **RATE).parseoutcomes()["errors"] == 1


def test_an_async_test(run, log):
    test = f"@pytest.mark.anyio\n{scripted('+-+++', 'async ')}"
    run(test, "-panyio.pytest_plugin", "-kasyncio", **RATE).assert_outcomes(passed=1)
    assert log().count("r") == 5


def test_each_run_must_be_checked(run):
    test = scripted("+++++").replace(
        "    check(", "    if open('log').read().count('r') != 2: check("
    )
    run(test, **RATE).stdout.fnmatch_lines(["*ended without `contract.check*", "Run 2 ended*"])


@pytest.mark.parametrize(("runs", "passed"), [("+", 2), ("-", 1)])
def test_the_runs_can_be_left_out(run, log, runs, passed):
    result = run(scripted(runs).replace("())\n@", "(), without=['runs'])\n@"), **RATE)
    result.assert_outcomes(passed=passed, failed=2 - passed)
    assert "pass_rate" not in result.stdout.str() and log().count("r") == 1
    assert ("test_it[c0]: runs" in result.stdout.str()) == (passed == 2)


APOLOGY = "def test_it(contract): check(contract, 'So sorry.')"


def test_a_golden_set_is_run_once_for_all_contracts_and_runs(run, judge_model):
    run(APOLOGY, count=2, runs=2, **JUDGED).assert_outcomes(passed=2)
    assert len(judge_model.requests) == 3 + 2 * 2


def test_each_of_the_teams_judges_is_tried(run):
    judges = """
@pytest.fixture(params=["sorry", ""])
def contract_judges(request):
    return {"polite": lambda contract, answer, scorer: request.param in answer.text}
"""
    run(APOLOGY + judges, count=2, **JUDGED).assert_outcomes(passed=2, failed=2)


def test_a_rate_does_not_excuse_a_judge_that_gave_no_score(run, judge_model):
    judge_model.replies = [completion("")]
    run(APOLOGY, **JUDGED | RATE | {"scorers": [judge()]}).assert_outcomes(failed=1)
    assert len(judge_model.requests) == 1


def properties(holder):
    return {one.get("name"): one.get("value") for one in holder.findall("properties/property")}


def test_scores_reach_the_summary_and_junit_from_xdists_workers(run, pytester):
    test = "def test_it(contract): check(contract, contract.id, without=['polite'])"
    oracle = {"must_include": ["c", "c1"], "rubric": "It is kind."}
    fields = {"oracle": oracle, "scorers": [scorer("oracle", 0.5), judge()], "runs": 2}
    options = ["-pxdist.plugin", "-n2", "--junitxml=out.xml"]
    result = run(test, *options, count=12, is_apart=True, **fields)
    result.assert_outcomes(passed=12)
    table = ["*contracts: scores*", "*lowest*", "must_include * 12 * 0.5 * 0.625 * 1"]
    result.stdout.fnmatch_lines([*table, "12 tests left out some of these: polite"])
    assert "test_it" not in result.stdout.str()
    suite = ElementTree.parse(pytester.path / "out.xml").find("testsuite")
    expected = {"must_include": "0.5", "latency_ms": "20", "pass_rate": "1", "not run": "polite"}
    for name, value in expected.items():
        assert properties(suite)[f"test_a.py::test_it[c2] contract {name}"] == value
    assert len(suite.findall("testcase")) == 12 and not suite.findall("testcase/properties")


def test_in_the_older_junit_family_a_test_case_has_its_scores(run, pytester):
    run(scripted("-"), "--junitxml=out.xml", "-ojunit_family=xunit1")
    case = ElementTree.parse(pytester.path / "out.xml").find("testsuite/testcase")
    assert properties(case)["contract must_include"] == "0"


SCENARIO = """def test_it(contract, scenario):
    log("r")
    with scenario("talk.json", note="an apology"):
        client = openai.OpenAI(base_url="{url}/v1", api_key="none")
        asked = [{{"role": "user", "content": contract.input}}]
        reply = client.chat.completions.create(model="small-1", messages=asked)
    {indent}contract.check(reply.choices[0].message.content, without=WITHOUT)
import openai
WITHOUT = ["max_cost_usd", "max_latency_ms", {without}]
"""


@pytest.mark.parametrize("indent", ["", "    "], ids=["after", "inside"])
def test_the_judge_is_live_in_a_scenario_and_a_replay_gives_no_rate(
    run, log, pytester, provider, judge_model, indent
):
    def attempt(without, *options):
        test = SCENARIO.format(url=provider.url, indent=indent, without=without)
        return run(test, *options, is_apart=True, **JUDGED, **RATE)

    provider.failures = [(200, chat("So sorry.", None, False))]
    attempt("'runs'", "--record-scenario=talk").assert_outcomes(passed=1)
    assert "judge-1" not in "".join(path.read_text() for path in pytester.path.glob("talk*"))
    result = attempt("")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*`polite` passed*", "*`runs` not run*", "*without=?'runs'?*"])
    assert (log(), len(provider.paths), len(judge_model.requests)) == ("rr", 1, 2 * 4)


STORED = {
    "loaded": "def test_it(contract): check(contract, load('talk.json'))",
    "in a fixture": """def test_it(contract, reply): check(contract, reply)
@pytest.fixture
def reply():
    with replay("talk.json"):
        return ask(httpx2.Client())
""",
    "mocked": """def test_it(contract):
    body = {"model": "m", "choices": [{"message": {"role": "assistant", "content": "refunded"}}]}
    mock = httpx2.MockTransport(lambda _: httpx2.Response(200, json=body))
    check(contract, ask(httpx2.Client(transport=mock)))
""",
}
ASKING = """
import httpx2
from fixturegate.testing import load, replay
def ask(client):
    body = {"model": "m", "messages": [{"role": "user", "content": "Refund me."}]}
    reply = client.post("http://127.0.0.1/v1/chat/completions", json=body)
    return reply.json()["choices"][0]["message"]["content"]
"""


@pytest.mark.parametrize("how", STORED)
def test_no_stored_answer_gives_a_rate(run, pytester, how):
    talk = conversation("talk", [user("Refund me."), says("refunded")])
    (pytester.path / "talk.json").write_text(json.dumps(talk))
    result = run(STORED[how] + ASKING, is_apart=True, **RATE)
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*`must_include` passed*", "*`runs` not run: a recorded answer*"])
