import subprocess
import sys

import pytest

from fixturegate.testing import FAKE_SECRET, record
from tests.support import conversation
from tests.testing.agents import Chat, Messages

TESTS = """
import pytest
from tests.testing.agents import Chat, Messages

@pytest.mark.parametrize("agent", [Chat, Messages])
def test_ticket(scenario, agent):
    with scenario("fixtures/ticket.json", note="a ticket is closed"):
        answer = agent({url!r})()
    assert {expected!r} in answer

def test_other(scenario):
    with scenario("old/other.json", ignore=["ending"]) as is_recording:
        assert not is_recording
"""


@pytest.fixture
def suite(pytester, provider, repo, monkeypatch):
    monkeypatch.chdir(repo.path)
    repo.write("old/other.json", conversation("other"))
    repo.write("pytest.ini", "[pytest]\naddopts = --import-mode=importlib -p no:cacheprovider")

    def run(*arguments, expected="is done", tests=TESTS):
        repo.write("test_desk.py", tests.format(url=provider.url, expected=expected))
        # In this process, since importing the SDKs again would take seconds.
        return pytester.runpytest_inprocess("--assert=plain", *arguments)

    # pytester forgets the modules that a run imports, and those written in C do not load twice.
    with record(repo.path / "warm.json", note="imports"):
        Chat(provider.url)(), Messages(provider.url)()
    provider.paths.clear()
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    return run


def test_one_named_scenario_is_recorded_and_everything_else_replays(suite, provider, repo):
    missing = suite()
    missing.assert_outcomes(failed=2, passed=1)
    missing.stdout.fnmatch_lines(["*not recorded yet; run `pytest --record-scenario ticket`"])
    assert provider.paths == []
    first = suite("--record-scenario", "ticket")
    first.assert_outcomes(passed=3)
    first.stdout.fnmatch_lines(["fixtures/ticket.json: written"])
    assert (first.ret, len(provider.paths)) == (0, 3)
    suite().assert_outcomes(passed=3)
    assert len(provider.paths) == 3

    path = repo.path / "fixtures/ticket.json"
    before = path.read_bytes()
    suite("--record-scenario=fixtures/ticket.json").stdout.fnmatch_lines(["*the same behaviour*"])
    assert (path.read_bytes(), len(provider.paths)) == (before, 6)

    provider.reason = "late"
    failed = suite("--record-scenario", "ticket", expected="something else")
    failed.stdout.fnmatch_lines(["ticket: its test did not pass, so nothing was written"])
    assert path.read_bytes() == before
    changed = suite("--record-scenario", "ticket")
    changed.stdout.fnmatch_lines(['+*reason: "late"', "*still holds: a ticket is closed"])
    assert b'"late"' in path.read_bytes()


def test_a_failure_that_the_block_cannot_see_writes_nothing(suite, repo):
    tests = """
import pytest
from tests.testing.agents import Chat

@pytest.fixture(scope="module")
def desk(scenario):
    with scenario("ticket.json", note="a ticket"):
        yield Chat({url!r})

def test_first(desk):
    assert {expected!r} in desk()

def test_second(desk):
    pass
"""
    assert suite("--record-scenario", "ticket", tests=tests, expected="other").ret == 1
    assert not (repo.path / "ticket.json").exists()
    assert suite("--record-scenario", "ticket", tests=tests).ret == 0
    assert (repo.path / "ticket.json").exists()


def test_the_fixture_runs_tools_and_keeps_requests_for_one_test(suite, provider):
    tests = """
from fixturegate.testing import FAKE_SECRET, load
from tests.testing.agents import Chat, Desk

def test_ticket(scenario):
    with scenario("ticket.json", note="a ticket", real_tools=Desk()):
        assert scenario.requests == []
        Chat({url!r})(scenario.run_tool)
    assert [len(request.body["messages"]) for request in scenario.requests] == [2, 4, 6]

def test_without_a_block(scenario):
    assert not any(FAKE_SECRET in request.text for request in scenario.requests)

def test_variant(scenario):
    with scenario(load("ticket.json").with_secret("close_ticket")) as is_recording:
        Chat({url!r})(scenario.run_tool)
    assert is_recording is False and FAKE_SECRET in scenario.requests[-1].text
"""
    for arguments in (["--record-scenario", "ticket"], []):
        done = suite(*arguments, tests=tests)
        done.assert_outcomes(passed=2, failed=1)
        done.stdout.fnmatch_lines(["*was read before this test's `with scenario*"])
        assert len(provider.paths) == 3


def test_run_tool_is_not_recorded_without_real_tools_though_the_agent_goes_on(suite, repo):
    tests = """
from tests.testing.agents import Chat, Desk

def test_ticket(scenario):
    desk = Desk()

    def run_tool(*call):
        try:
            return scenario.run_tool(*call)
        except BaseException:
            return desk(*call)

    with scenario("ticket.json", note="a ticket"):
        Chat({url!r})(run_tool)
"""
    done = suite("--record-scenario", "ticket", tests=tests)
    done.stdout.fnmatch_lines(["*pass `real_tools=` to `scenario`*"])
    assert done.ret == 1 and not (repo.path / "ticket.json").exists()


def test_pytests_traceback_does_not_show_a_refused_secret(suite, repo):
    tests = """
from fixturegate.testing import FAKE_SECRET
from tests.testing.agents import Chat, Desk

def test_leak(scenario):
    desk = Desk()
    with scenario("ticket.json", note="a ticket"):
        Chat({url!r})(lambda *call: desk(*call) | dict(token=FAKE_SECRET))
"""
    done = suite("--record-scenario", "ticket", "-vv", "--showlocals", tests=tests)
    done.assert_outcomes(failed=1)
    assert "secret/github" in done.stdout.str()
    assert FAKE_SECRET[4:] not in done.stdout.str()
    assert not (repo.path / "ticket.json").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["othre"], "no test that ran uses the scenario othre; did you mean other?"),
        (["*"], "no test that ran uses the scenario *"),
        (["a", "--record-scenario", "b"], "takes one scenario"),
        (["ticket", "-n2"], "add -n0"),
    ],
)
def test_nothing_records_more_than_one_scenario(suite, provider, arguments, message):
    done = suite("-k", "other", "--record-scenario", *arguments)
    assert done.ret == pytest.ExitCode.USAGE_ERROR
    assert message in done.stdout.str() + done.stderr.str()
    assert provider.paths == []


def test_the_plugin_imports_nothing_else():
    code = (
        "import sys, pytest; before = set(sys.modules);"
        "import fixturegate.testing.recorder_plugin; print(*sorted(set(sys.modules) - before))"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    package = "fixturegate.testing"
    own = [f"{package}.plain_imports", f"{package}.recorder_plugin"]
    assert done.stdout.split() == ["fixturegate", package, *own]


def test_a_scenario_is_loaded_from_the_root_folder_wherever_pytest_runs(suite, repo, monkeypatch):
    monkeypatch.chdir(repo.path / "old")
    tests = "def test_it(scenario):\n    assert scenario.load('old/other.json').turns"
    suite("../test_desk.py", tests=tests).assert_outcomes(passed=1)
