"""What `export` reports and refuses. `external/` runs its files through the real libraries."""

import json

import pytest

from tests.contracts.builders import examples, fake_token, judge, scorer, write_contract


def export(repo, target="ragas"):
    return repo.fixturegate("export", "--to", target, "--out", "out", "terms")


@pytest.mark.parametrize(
    ("target", "fields"),
    [
        ("promptfoo", {"oracle.tool_calls", "oracle.must_not_call[0]"}),
        ("braintrust", {"budgets"}),
        ("langsmith", {"budgets"}),
        (
            "ragas",
            {"budgets", "oracle.tool_calls", "oracle.must_not_call", "oracle.must_not_include"},
        ),
    ],
)
def test_what_a_target_cannot_express_is_reported(repo, target, fields):
    oracle = {
        "must_not_include": ["voucher"],
        "tool_calls": ["refund"],
        "must_not_call": [{"tool": "refund", "args": {"force": True}}],
        "tone": "kind",
    }
    write_contract(repo, "terms/a.json", oracle=oracle, scorers=[scorer("tone"), judge()])
    printed = export(repo, target).stdout
    report = json.loads((repo.path / "out/fixturegate-export.json").read_bytes())
    expected = fields | {"oracle.tone", "scorers.tone", "scorers.polite"}
    assert {gap["field"] for gap in report["not_expressed"]} == expected
    assert all(f"  {field}: " in printed for field in expected)


@pytest.mark.parametrize(
    ("fields", "rule"),
    [
        ({"budgets": None}, "contract/missing-field"),
        ({"id": "good"}, "contract/duplicate-id"),
        ({"input": f"My key is {fake_token()}"}, "secret/"),
    ],
)
def test_nothing_is_written_while_a_contract_has_an_error(repo, fields, rule):
    write_contract(repo, "terms/good.json", id="good")
    write_contract(repo, "terms/bad.json", **fields)
    done = export(repo)
    assert done.returncode == 1
    assert rule in done.stdout
    assert fake_token() not in done.stdout + done.stderr
    assert not (repo.path / "out").exists()


@pytest.mark.parametrize("target", ["promptfoo", "braintrust", "langsmith", "ragas"])
def test_runs_and_golden_sets_are_reported(repo, target):
    repo.write("sets/polite.json", json.dumps(examples()))
    write_contract(repo, "terms/a.json", runs=5, scorers=[judge(golden_set="../sets/polite.json")])
    printed = export(repo, target).stdout
    assert "  runs: left out" in printed and "  scorers.polite.golden_set: " in printed


def test_no_contract_is_an_error(repo):
    repo.write("terms/other.json", {"a": 1})
    assert export(repo).returncode == 1


def test_a_file_of_the_users_is_not_replaced(repo):
    write_contract(repo, "terms/a.json")
    mine = repo.write("out/dataset.jsonl", "mine")
    assert export(repo, "braintrust").returncode == 1
    assert mine.read_text() == "mine"


def test_a_second_export_replaces_the_first(repo):
    write_contract(repo, "terms/a.json")
    export(repo)
    write_contract(repo, "terms/a.json", oracle={"exact": "Yes"})
    assert export(repo).returncode == 0
    names = {path.name for path in (repo.path / "out").iterdir()}
    assert names == {"exact.jsonl", "fixturegate-export.json"}


def test_an_edited_promptfoo_configuration_is_kept(repo):
    write_contract(repo, "terms/a.json")
    export(repo, "promptfoo")
    mine = repo.write("out/promptfooconfig.yaml", "mine")
    assert export(repo, "promptfoo").returncode == 0
    assert mine.read_text() == "mine"


@pytest.mark.parametrize("target", ["promptfoo", "braintrust", "langsmith", "ragas"])
def test_an_export_is_not_mistaken_for_fixtures(repo, target):
    write_contract(repo, "terms/a.json", input=[{"role": "user", "content": "Hello"}])
    export(repo, target)
    # promptfoo's files are evals like any others, and have nothing to warn of.
    expected = "2 fixtures" if target == "promptfoo" else "0 fixtures"
    assert repo.fixturegate("check", "out").stdout.startswith(expected)
    assert repo.rules("out") == []


@pytest.mark.parametrize(
    ("target", "ban"), [("promptfoo", "oracle.must_not_call[0]"), ("ragas", "oracle.must_not_call")]
)
def test_bounds_order_and_weights_are_reported_as_left_out(repo, target, ban):
    oracle = {
        "must_not_call": [{"tool": "refund", "bounds": {"cents": {"gt": 1000}}}],
        "must_precede": [{"first": "get_order", "then": "refund"}],
    }
    scorers = [scorer("oracle", weight=1)]
    write_contract(repo, "terms/a.json", oracle=oracle, scorers=scorers, min_weighted_score=1)
    printed = export(repo, target).stdout
    for field in (ban, "oracle.must_precede", "min_weighted_score"):
        assert f"  {field}: left out" in printed
