import json

import pytest
import yaml

from fixturegate.checks.runner import run_checks
from fixturegate.contracts import schema_validator
from fixturegate.git.trees import WorkingTree
from fixturegate.scan.masker import ScannedProject
from fixturegate.syntax import yaml_text
from tests.contracts.builders import contract, examples, findings, judge, scorer, write_contract
from tests.support import ROOT


@pytest.fixture
def lint(tmp_path):
    """The findings for one contract, by rule."""

    def run(value, path="c.json", settings="", files=None):
        given = {path: json.dumps(value), ".fixturegate.toml": settings, **(files or {})}
        for name, text in given.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        project = ScannedProject(WorkingTree(str(tmp_path)))
        return run_checks(project, [path], ["contract"]).findings

    return run


def only(found):
    [finding] = found
    return finding.rule.name.removeprefix("contract/"), finding.severity, finding.message


@pytest.mark.parametrize(
    ("fields", "severities"),
    [
        ({"runs": 5, "min_pass_rate": 0.8}, []),
        ({"runs": 100, "min_pass_rate": 0.07}, []),
        ({"runs": 3, "min_pass_rate": 0.8}, ["warning"]),
        ({"min_pass_rate": 0.8}, ["warning"]),
        *(({"runs": runs}, ["error"]) for runs in (0, 101, 2.5, "5")),
        *(({"runs": 5, "min_pass_rate": rate}, ["error"]) for rate in (0, 80)),
        ({"runs": 5, "pass_rate": 0.8}, ["error"]),
    ],
)
def test_runs_and_their_pass_rate(lint, fields, severities):
    assert [finding.severity for finding in lint(contract(**fields))] == severities


def test_a_contract_with_every_field_is_accepted(lint):
    whole = contract(
        version=2,
        description="Broken goods are refunded.",
        label="release",
        owner="returns",
        evidence_ids=["policy-1"],
        oracle={"must_include": ["refunded"], "rubric": "Kind?", "reference": "Refunded."},
        scorers=[scorer("citation_present"), judge(prompt_version="3", golden_set="kind.jsonl")],
        review_every_days=90,
        last_reviewed="2026-11-03",
        retire_when="we stop selling mugs",
        metadata={"ticket": 7},
    )
    assert lint(whole, files={"kind.jsonl": "\n".join(map(json.dumps, examples()))}) == []


@pytest.mark.parametrize("field", list(contract()))
def test_each_required_field(lint, field):
    value = {name: inner for name, inner in contract().items() if name != field}
    assert only(lint(value)) == ("missing-field", "error", f"`{field}` is missing")


@pytest.mark.parametrize(
    ("fields", "rule", "words"),
    [
        ({"budgets": {"max_cost_usd": 1}}, "missing-field", "`budgets.max_latency_ms`"),
        ({"provenance": {"source": "x"}}, "missing-field", "`provenance.reviewed_by`"),
        ({"provenance": {"reviewed_by": " "}}, "invalid-field", "must not be empty"),
        ({"scorers": [{"name": "a", "type": "b"}]}, "missing-field", "`scorers[0].threshold`"),
        ({"scorers": []}, "invalid-field", "must not be empty"),
        ({"scorers": [scorer("oracle", 80)]}, "invalid-field", "at most 1"),
        ({"scorers": [scorer("oracle", True)]}, "invalid-field", "a number"),
        ({"scorers": [scorer("oracle", float("nan"))]}, "invalid-field", "finite"),
        ({"budgets": {"max_latency_ms": 0, "max_cost_usd": 0}}, "invalid-field", "more than 0"),
        ({"budgets": {"max_latency_ms": 1, "max_cost_usd": -1}}, "invalid-field", "at least 0"),
        ({"budgets": {"max_latency_ms": 1e999, "max_cost_usd": 1}}, "invalid-field", "finite"),
        ({"label": "smok"}, "invalid-field", "did you mean `smoke`?"),
        ({"last_reviewed": "2026-02-30"}, "invalid-field", "calendar"),
        ({"oracle": {"must_include": "refunded"}}, "invalid-field", "a list"),
        ({"oracle": {"json_schema": {"type": "text"}}}, "invalid-field", "at `type`"),
        ({"oracle": {"json_schema": {"pattern": "("}}}, "invalid-field", "at `pattern`"),
        ({"conversaton": "a.json"}, "unknown-field", "did you mean `conversation`?"),
        ({"evidenceIds": ["a"]}, "unknown-field", "did you mean `evidence_ids`?"),
        ({"oracle": {"tool_calls": [{"tool": "a", "arg": {}}]}}, "unknown-field", "`args`?"),
        ({"oracle": {"must_includes": ["a"]}}, "unknown-field", "`must_include`?"),
        ({"oracle": {"required_calls": ["a"]}}, "unknown-field", "`must_call`?"),
        (
            {"oracle": {"forbidden_tools": ["a"]}, "scorers": [judge()]},
            "unknown-field",
            "`must_not_call`?",
        ),
        ({"oracle": {}}, "empty-oracle", "demands nothing"),
        ({"oracle": {"must_include": [], "call_order": "any"}}, "empty-oracle", "nothing"),
        ({"oracle": {"json_schema": {}}}, "empty-oracle", "nothing"),
        ({"oracle": {"rubric": "Kind?"}}, "unchecked-oracle", "`oracle.rubric`"),
        ({"oracle": {"x-tone": "kind"}}, "unchecked-oracle", "`oracle.x-tone`"),
        ({"scorers": [scorer("oracle"), scorer("oracle", 0.5)]}, "scorer", "twice"),
        ({"scorers": [scorer("oracle", kind="determinstic")]}, "scorer", "`deterministic`?"),
    ],
)
def test_errors(lint, fields, rule, words):
    found, severity, message = only(lint(contract(**fields)))
    assert (found, severity) == (rule, "error")
    assert words in message


@pytest.mark.parametrize(
    "oracle",
    [
        {"must_include": ["a full Refund"], "must_not_include": ["refund"]},
        {"must_cite": ["policy-1"], "must_not_include": ["policy"]},
        {"exact": "yes", "must_include": ["no"]},
        {"exact": {"a": "voucher"}, "must_not_include": ["voucher"]},
        {"exact": {"a": 1}, "json_schema": {"required": ["b"]}},
        {"exact": "prose", "json_schema": {"type": "object"}},
        {"must_call": [{"tool": "a", "args": {"n": 1}}], "must_not_call": ["a"]},
        {"tool_calls": ["a"], "must_not_call": ["a"]},
        {"tool_calls": [], "must_call": ["a"]},
        {
            "tool_calls": [{"tool": "a", "args": {"n": 1}}],
            "must_call": [{"tool": "a", "args": {"n": 2}}],
        },
    ],
)
def test_an_oracle_that_nothing_could_meet(lint, oracle):
    assert only(lint(contract(oracle=oracle)))[0] == "contradiction"


@pytest.mark.parametrize(
    "oracle",
    [
        {"must_include": ["refund"], "must_not_include": ["unconditional refund"]},
        {"must_call": ["a"], "must_not_call": [{"tool": "a", "args": {"force": True}}]},
        {"tool_calls": ["a"], "must_call": [{"tool": "a", "args": {"n": 2}}]},
        {"tool_calls": []},
        {"exact": None},
    ],
)
def test_an_oracle_that_only_looks_wrong(lint, oracle):
    assert lint(contract(oracle=oracle)) == []


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"ticket": 7}, "`ticket` is not a known field"),
        ({"retirement_condition": "never"}, "`retire_when`?"),
        ({"scorers": [scorer("json_shape")]}, "`json_schema`?"),
        ({"scorers": [scorer("oracle", 0)]}, "cannot fail"),
        ({"scorers": [scorer("tool_call_acuracy")]}, "`tool_call_accuracy`?"),
        ({"scorers": [scorer("citation_present")]}, "without `evidence_ids`"),
        ({"oracle": {"tone": "kind"}, "scorers": [judge()]}, "`oracle.tone`"),
    ],
)
def test_warnings(lint, fields, words):
    _, severity, message = only(lint(contract(**fields)))
    assert severity == "warning"
    assert words in message


def test_a_teams_own_fields_need_no_warning(lint):
    own = {"x-ticket": 7, "provenance": {"reviewed_by": "a", "reviewed_at": "noon"}}
    assert lint(contract(oracle={"tone": "kind"}, scorers=[scorer("tone")], **own)) == []


@pytest.mark.parametrize(
    ("path", "warned"),
    [
        ("evals/gpt-5.6_cases.json", True),
        ("evals/Claude/refund.json", True),
        ("evals/llama3/refund.json", True),
        ("evals/o3-mini/refund.json", True),
        ("evals/sonnet-4-6/refund.json", True),
        ("evals/poetry/haiku_1.json", False),
        ("evals/llamaindex/egypt-2.json", False),
        (".claude/evals/refund.json", False),
    ],
)
def test_files_named_after_a_model(lint, path, warned):
    assert [finding.rule.name for finding in lint(contract(), path)] == [
        "contract/named-by-model"
    ] * warned


def test_the_teams_interfaces(lint):
    settings = 'interfaces = ["tool_selection"]'
    assert lint(contract(), settings=settings) == []
    assert (
        "`tool_selection`?"
        in only(lint(contract(interface="tool-selection"), settings=settings))[2]
    )


def test_required_lifecycle_fields(lint):
    settings = 'required_contract_fields = ["owner", "golden_set", "provenance.source", "ticket"]'
    found = lint(contract(scorers=[scorer("oracle"), judge()], ticket=7), settings=settings)
    missing = {finding.message.split("`")[1] for finding in found}
    assert missing == {"owner", "scorers[1].golden_set", "provenance.source"}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("ids.txt", "\ufeffpolicy-1\r\npolicy-2\r\n"),
        ("ids.json", '["policy-1"]'),
        ("ids.json", '{"policy-1": {"title": "Returns"}}'),
        ("ids.json", '{"policy-1": ["gone"]}'),
        ("ids.json", '{"meta": {"v": 1}, "documents": [{"id": "policy-1"}]}'),
        ("ids.jsonl", '{"id": "policy-1"}\n'),
        ("ids.yaml", "ids:\n- policy-1\n"),
    ],
)
def test_the_evidence_index(lint, name, text):
    value = contract(evidence_ids=["policy-1", "gone"])
    found = lint(value, settings=f'evidence_index = "./{name}"', files={name: text})
    assert only(found) == ("unknown-evidence", "error", f"the evidence `gone` is not in ./{name}")


@pytest.mark.parametrize("setting", ["evidence_index", "contract_schema"])
@pytest.mark.parametrize("path", ["absent.json", "../outside.json", "broken.json"])
def test_a_file_that_the_settings_name_must_be_there(lint, setting, path):
    found = lint(contract(), settings=f'{setting} = "{path}"', files={"broken.json": "{"})
    assert only(found)[:2] == ("settings", "error")


def under_team_schema(lint, schema, **fields):
    files = {"team.json": json.dumps(schema)}
    return lint(contract(**fields), settings='contract_schema = "team.json"', files=files)


@pytest.mark.parametrize(
    ("name", "severities"),
    [
        ("kind.jsonl", []),
        ("sets/tone.csv", []),
        ("../sets", []),
        ("tone", []),
        ("https://example.com/kind.jsonl", []),
        ("knid.jsonl", ["error"]),
        ("./absent", ["error"]),
        ("team/hosted-set", ["warning"]),
    ],
)
def test_a_golden_set_must_exist(lint, name, severities):
    files = {"terms/kind.jsonl": '{"own": "format"}', "sets/tone.csv": ""}
    found = lint(contract(scorers=[judge(golden_set=name)]), "terms/c.json", files=files)
    assert [finding.severity for finding in found] == severities


@pytest.mark.parametrize(
    ("limits", "rule"),
    [
        ({}, "invalid-field"),
        ({"gt": "1000"}, "invalid-field"),
        ({"gt": float("nan")}, "invalid-field"),
        ({"above": 1}, "unknown-field"),
        ({"gt": 9, "lt": 1}, "contradiction"),
        ({"gt": 1, "lte": 1}, "contradiction"),
    ],
)
def test_bounds_that_cannot_work(lint, limits, rule):
    call = {"tool": "a", "bounds": {"n": limits}}
    for oracle in ({"must_not_call": [call]}, {"must_precede": [{"first": "b", "then": call}]}):
        assert only(lint(contract(oracle=oracle)))[:2] == (rule, "error")


@pytest.mark.parametrize(
    ("weight", "minimum", "expected"),
    [
        (2, 0.5, []),
        (2, None, ["warning", "warning"]),
        (0, 0.5, ["error", "warning"]),
        (-1, 0.5, ["error"]),
        (1e999, 0.5, ["error"]),
        (2, float("nan"), ["error"]),
    ],
)
def test_weights_and_their_minimum_need_each_other(lint, weight, minimum, expected):
    found = lint(contract(scorers=[scorer("oracle", 0, weight=weight)], min_weighted_score=minimum))
    assert sorted(finding.severity for finding in found) == expected


def test_a_call_cannot_precede_itself(lint):
    oracle = {"must_precede": [{"first": "a", "then": {"tool": "a"}}]}
    assert only(lint(contract(oracle=oracle)))[0] == "contradiction"


def test_the_teams_schema(lint):
    schema = {"required": ["ticket"], "properties": {"ticket": {"type": "integer"}}}
    assert under_team_schema(lint, schema, ticket=7) == []
    assert only(under_team_schema(lint, schema)) == ("team-schema", "error", "`ticket` is missing")


def test_a_bug_of_ours_is_not_blamed_on_the_teams_schema(lint, monkeypatch):
    monkeypatch.setattr(schema_validator, "explain", lambda schema, value: len(None))
    with pytest.raises(TypeError):
        under_team_schema(lint, {"required": ["ticket"]})


DRAFT_3 = "http://json-schema.org/draft-03/schema#"


@pytest.mark.parametrize(
    ("schema", "words"),
    [
        ([], "not a JSON Schema"),
        ({"required": "id"}, "not a valid JSON Schema"),
        ({"$ref": "http://127.0.0.1:9/schema.json"}, "none is fetched"),
        ({"$ref": "#"}, "loops"),
        ({"$ref": "#/title", "title": "a"}, "cannot be applied"),
        ({"$schema": DRAFT_3, "properties": {"ticket": {"required": True}}}, "cannot be applied"),
        ({"properties": {"task": {"pattern": "^(a+)+$"}}}, "takes more than"),
    ],
)
def test_a_team_schema_that_cannot_be_used(lint, monkeypatch, schema, words):
    monkeypatch.setattr(schema_validator, "MAX_SECONDS", 0.3)
    rule, severity, message = only(under_team_schema(lint, schema, task="a" * 60 + "!"))
    assert (rule, severity) == ("settings", "error")
    assert words in message


def test_an_id_must_be_unique_among_files_that_were_not_named(repo):
    repo.write("a/one.yaml", yaml.safe_dump(contract()))
    repo.commit()
    write_contract(repo, "b/two.json")
    [finding] = findings(repo, "b/two.json")
    assert (finding["rule"], finding["line"]) == ("contract/duplicate-id", 2)
    assert "a/one.yaml" in finding["message"]


def test_a_changed_evidence_index_is_checked_against_every_contract(repo):
    repo.write(".fixturegate.toml", 'evidence_index = "ids.txt"')
    write_contract(repo, evidence_ids=["policy-1"])
    repo.write("ids.txt", "policy-2\n")
    repo.commit()
    assert repo.rules("ids.txt") == ["contract/unknown-evidence"]


def test_yaml_findings_have_their_line(repo):
    text = yaml.safe_dump(contract(scorers=[scorer("oracle", 2)])) + "last_reviewed: 2026-11-03\n"
    repo.write("c.yaml", text)
    [finding] = findings(repo, "c.yaml")
    assert "threshold: 2" in text.split("\n")[finding["line"] - 1]


def test_the_contracts_in_the_docs_are_valid(lint):
    page = (ROOT / "docs/contracts.md").read_text(encoding="utf-8")
    value = yaml_text.loads(page.split("```yaml\n")[1].split("```")[0])
    del value["conversation"]
    assert lint(value) == []
