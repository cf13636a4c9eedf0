import json
import subprocess
import sys

import pytest
import re2  # noqa: F401  (pytester unloads what a run imported, and re2 loads only once.)

from fixturegate.core.rules import PII_EMAIL, PII_NAME
from fixturegate.scan.pseudonym_formats import pseudonym
from tests.contracts.builders import contract, fake_email, fake_token, judge
from tests.scan.fakes import Fakes
from tests.support import conversation

GOOD = 'contract.check("refunded", latency_ms=20, cost_usd=0.01)'
JUDGES = """
@pytest.fixture
def contract_judges():
    return {"polite": lambda contract, answer, scorer: (0.3, "curt: " + answer.text)}
"""


@pytest.fixture
def run(pytester, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")

    def run(*options, body=GOOD, marker="", before="", contracts=None):
        folder = pytester.mkdir("terms")
        for name, fields in (contracts or {"a": {}}).items():
            (folder / f"{name}.json").write_text(json.dumps(contract(id=name, **fields)))
        test = f"@pytest.mark.contracts({marker})\ndef test_it(contract):\n    {body}"
        pytester.makepyfile(f"import pytest\n{before}\n{test}")
        return pytester.runpytest("-v", "-p", "fixturegate.testing.contract_plugin", *options)

    return run


THREE = {"a": {"label": "smoke"}, "b": {"interface": "safety"}, "c": {"label": "release"}}


@pytest.mark.parametrize(
    ("marker", "options", "selected"),
    [
        ("", [], "abc"),
        ('"terms/b.json"', [], "b"),
        ('"terms", interface="tool_selection"', [], "ac"),
        ('label=["smoke", "release"]', ["--contract-label=release"], "c"),
        ("", ["--contract-interface=safety"], "b"),
    ],
)
def test_selection(run, marker, options, selected):
    result = run(*options, marker=marker, contracts=THREE)
    assert result.parseoutcomes()["passed"] == len(selected)
    result.stdout.fnmatch_lines([f"*test_it?{name}? PASSED*" for name in selected])


@pytest.mark.parametrize(
    ("marker", "options"),
    [
        ('label="smok"', []),
        ('"absent"', []),
        ('lable="smoke"', []),
        ("", ["--contract-label=smok"]),
    ],
)
def test_selecting_nothing_is_an_error(run, marker, options):
    result = run(*options, marker=marker)
    assert result.ret in (pytest.ExitCode.INTERRUPTED, pytest.ExitCode.USAGE_ERROR)


def test_an_invalid_contract_does_not_drop_out(run):
    result = run(contracts={"a": {}, "b": {"budgets": None}})
    result.assert_outcomes(passed=1, errors=1)
    result.stdout.fnmatch_lines(["terms/b.json:*`budgets` is missing"])


@pytest.mark.parametrize(
    ("fields", "rule"),
    [
        ({"oracle": {"must_not_call": ["refnud"]}}, "contract/never-matches"),
        ({"input": "When does the night train to Vienna leave?"}, "contract/other-input"),
        ({"oracle": {"must_not_call": ["refund"]}}, None),
        ({"conversation": "not-recorded-yet.json"}, None),
    ],
)
def test_a_contract_must_be_about_its_linked_conversation(run, pytester, fields, rule):
    (pytester.path / "talk.json").write_text(json.dumps(conversation()))
    contracts = {"a": {"conversation": "../talk.json", **fields}}
    result = run(body=GOOD.replace(")", ", calls=[])"), contracts=contracts)
    result.assert_outcomes(**{"errors" if rule else "passed": 1})
    assert not rule or rule in result.stdout.str()


def test_a_contract_with_a_new_input_can_be_recorded_again(run, pytester):
    (pytester.path / "talk.json").write_text(json.dumps(conversation()))
    contracts = {"a": {"conversation": "../talk.json", "input": "When does the train leave?"}}
    recording = ["-p", "fixturegate.testing.recorder_plugin", "--record-scenario=talk"]
    run(*recording, contracts=contracts).assert_outcomes(passed=1)


def test_a_failure_names_the_contract_and_what_failed(run):
    result = run(body=GOOD.replace("20", "3500"))
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(
        ["*`a`*`tool_selection`, owner returns-team*", "*budget `max_latency_ms` failed: 3500*"]
    )


@pytest.mark.parametrize(
    "body",
    [
        "assert contract.input",
        f"[{GOOD} for reply in []]",
        "with pytest.raises(Exception): contract.check('refunded', calls=7)",
    ],
)
def test_a_test_that_scores_nothing_fails(run, body):
    result = run(body=body)
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*ended without `contract.check(…)`*"])


def test_each_contract_of_a_test_must_be_checked(run):
    result = run(body=f"if contract.id != 'b': {GOOD}", contracts=THREE)
    result.assert_outcomes(passed=2, failed=1)


@pytest.mark.parametrize(
    ("body", "outcome"),
    [("pytest.skip()", "skipped"), ("pytest.xfail()", "xfailed"), ("1 / 0", "failed")],
)
def test_a_test_that_stops_before_its_check_is_reported_once(run, body, outcome):
    result = run(body=body)
    result.assert_outcomes(**{outcome: 1})
    assert "ended without" not in result.stdout.str()


NAME, EMAIL = Fakes(19).name(), fake_email()
PSEUDONYMISED = {
    "must_not_include": [pseudonym(PII_NAME, NAME), pseudonym(PII_EMAIL, EMAIL)],
    "must_not_call": [{"tool": "find", "args": {"who": pseudonym(PII_NAME, NAME)}}],
}


@pytest.mark.parametrize(
    ("answer", "who", "outcome"),
    [
        (f"That is {NAME}'s order.", "me", "failed"),
        (f"ask {NAME.lower()}", "me", "failed"),
        (f"Write to {EMAIL}.", "me", "failed"),
        (f"Ask {pseudonym(PII_NAME, NAME)}.", "me", "failed"),
        ("Done.", NAME, "failed"),
        (f"Ask {Fakes(20).name()} at x{EMAIL}.", Fakes(20).name(), "passed"),
    ],
    ids=range(6),
)
def test_a_forbidden_pseudonym_forbids_the_real_value(run, answer, who, outcome):
    body = GOOD.replace('"refunded"', f"{answer!r}, calls=[('find', {{'who': {who!r}}})]")
    result = run(body=body, contracts={"a": {"oracle": PSEUDONYMISED}})
    result.assert_outcomes(**{outcome: 1})
    assert ("scorer `must_not_" in result.stdout.str()) == (outcome == "failed")
    assert NAME.lower() not in result.stdout.str().lower() and EMAIL not in result.stdout.str()


def test_a_judge_is_called_and_its_reason_is_masked(run):
    body = GOOD.replace('"refunded"', f'"refunded {fake_token()}"')
    result = run(body=body, before=JUDGES, contracts={"a": {"scorers": [judge()]}})
    result.stdout.fnmatch_lines(["*tier 3*`polite` failed: scored 0.3, threshold 0.8: curt*"])
    assert fake_token() not in result.stdout.str()


def test_a_judge_that_nobody_registered_fails_the_test(run):
    result = run(contracts={"a": {"scorers": [judge()]}})
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*`polite` not run*"])


@pytest.mark.parametrize(
    ("options", "body"),
    [(["--contract-tier=2"], GOOD), ([], GOOD.replace(")", ', without=["polite"])'))],
)
def test_what_is_left_out_on_purpose_is_listed(run, options, body):
    result = run(*options, body=body, contracts={"a": {"scorers": [judge()]}})
    result.assert_outcomes(passed=1)
    result.stdout.fnmatch_lines(["*contracts: not run*", "*test_it?a?: polite"])


def test_a_run_that_does_not_use_the_plugin_loads_none_of_its_work(tmp_path):
    (tmp_path / "test_other.py").write_text(
        "import sys, pytest\n"
        "@pytest.fixture\n"
        "def contract(): return 7\n"
        "def test_it(contract):\n"
        "    assert contract == 7\n"
        "    assert 'fixturegate.testing.contract_plugin' in sys.modules\n"
        "    assert 'fixturegate.contracts' not in sys.modules\n"
    )
    done = subprocess.run([sys.executable, "-m", "pytest"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("[leak, object()]", "cannot be scored"),
        ("leak, calls=[leak]", "a call must be"),
        ("leak, latency_ms='20'", "`latency_ms` must be a number"),
    ],
)
def test_a_wrong_call_of_check_does_not_print_the_answer(run, monkeypatch, arguments, message):
    monkeypatch.setenv("LEAK", token := fake_token())
    before = "import os\nleak = os.environ['LEAK']"
    output = run("--tb=long", body=f"contract.check({arguments})", before=before).stdout.str()
    assert message in output and token[8:20] not in output
