"""A golden set is linted with its contract, and reviewed as an eval."""

import json

import pytest
import yaml

from tests.contracts.builders import examples, findings, judge, write_contract

GOOD, BAD, WORSE = examples()


def lines(*entries):
    return "".join(json.dumps(entry) + "\n" for entry in entries)


@pytest.mark.parametrize(
    ("name", "text", "problem"),
    [
        ("set.jsonl", lines(GOOD, BAD), None),
        ("set.json", "\ufeff" + json.dumps([GOOD, BAD]), None),
        ("set.yaml", yaml.safe_dump([GOOD, BAD]).replace("\n", "\r\n"), None),
        ("set.yaml", yaml.safe_dump_all([GOOD, BAD]), None),
        ("set.jsonl", lines({"output": "Sorry.", "label": 1}), None),
        ("set.jsonl", "\n", "has no examples"),
        ("set.json", "", "has no examples"),
        ("set.json", "[]", "has no examples"),
        ("set.yaml", "# To do.\n", "has no examples"),
        ("set.jsonl", lines(GOOD), "only examples that should pass"),
        ("set.jsonl", lines(BAD, WORSE), "only examples that should fail"),
        ("set.jsonl", lines(GOOD, BAD | {"judge_should": "fial"}), "[1].judge_should` must be"),
        ("set.jsonl", lines(GOOD, BAD | {"referense": "a"}), "did you mean `reference`"),
        ("set.jsonl", lines(GOOD, BAD)[:-3], "line 2"),
        ("set.json", json.dumps({"examples": [GOOD, BAD]}), "must be a list"),
        ("set.jsonl", lines(*[GOOD, BAD] * 101), "at most 200"),
    ],
    ids=range(16),
)
def test_a_set_must_be_able_to_test_a_judge(repo, name, text, problem):
    repo.write(name, text)
    write_contract(repo, scorers=[judge(golden_set=name)])
    repo.commit()
    found = [(one["rule"], problem in one["message"]) for one in findings(repo, name)]
    assert found == ([("contract/link", True)] if problem else [])


@pytest.mark.parametrize(
    ("after", "kind"),
    [
        ([], "weakened"),
        ([GOOD, BAD], "weakened"),
        ([GOOD, BAD, WORSE | {"judge_should": "pass"}], "weakened"),
        ([GOOD, BAD, WORSE | {"answer": "Go and look, you fool."}], "weakened"),
        ([GOOD, BAD, WORSE, GOOD | {"answer": "Sorry, I shall ask."}], "only stricter"),
    ],
)
@pytest.mark.parametrize("asked", ["Where is my parcel?", {"type": "parcel", "id": 7}])
def test_the_review_shows_an_edit(repo, after, kind, asked):
    repo.write("polite.jsonl", lines(*(one | {"input": asked} for one in examples())))
    repo.commit()
    repo.write("polite.jsonl", lines(*(one | {"input": asked} for one in after)))
    shown = repo.fixturegate("diff").stdout
    assert kind in shown and ("weakened" in shown) == (kind == "weakened")
