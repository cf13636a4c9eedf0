"""The scorers for Braintrust and LangSmith, called as those libraries call them."""

import json

import pytest

from fixturegate.contracts.adapters import braintrust_scorer, langsmith_evaluator
from fixturegate.core import rules
from fixturegate.scan.pseudonym_formats import pseudonym
from tests.contracts.builders import contract, examples, fake_email, judge
from tests.scan.fakes import Fakes

NAME, PHONE = Fakes(19).name(), Fakes(19).phone()


def braintrust(data, answer):
    scores = braintrust_scorer()(output=answer, expected=data)
    return {one["name"]: (one["score"], one["metadata"]["detail"]) for one in scores}


def langsmith(data, answer):
    results = langsmith_evaluator()({"answer": answer}, data)["results"]
    return {one["key"]: (one["score"], one["comment"]) for one in results}


@pytest.fixture(params=[braintrust, langsmith])
def marks(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return request.param


@pytest.mark.parametrize(
    ("rule", "value"),
    [(rules.PII_NAME, NAME), (rules.PII_EMAIL, fake_email()), (rules.PII_PHONE, PHONE)],
    ids=["name", "email", "phone"],
)
def test_a_value_and_its_pseudonym_forbid_each_other(marks, rule, value):
    hidden = pseudonym(rule, value)
    for forbidden, said in ((hidden, value), (value, hidden)):
        data = contract(oracle={"must_not_include": [forbidden]})
        found = marks(data, f"Please phone or write to {said} today.")
        assert found["contract"][0] == found["must_not_include"][0] == 0
        assert value not in str(found)
        assert marks(data, f"Ask {Fakes(20).name()}.")["must_not_include"][0] == 1


def test_an_everyday_word_is_not_taken_for_a_name(marks):
    data = contract(oracle={"must_not_include": ["voucher"]})
    namesake = pseudonym(rules.PII_NAME, "Voucher")
    assert marks(data, f"Thank you, {namesake}.")["must_not_include"][0] == 1


def test_the_ready_judge_and_its_golden_set(marks, judge_model, tmp_path):
    data = contract(oracle={"rubric": "It apologises."}, scorers=[judge(golden_set="set.json")])
    assert marks(data, "So sorry.")["polite"][0] is None
    (tmp_path / "set.json").write_text(json.dumps(examples()))
    assert [marks(data, answer)["polite"][0] for answer in ("So sorry.", "No.")] == [1, 0]
