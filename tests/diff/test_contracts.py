import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fixturegate.contracts.contract import Contract
from fixturegate.contracts.live_answer import live_answer
from fixturegate.contracts.scoring import score
from fixturegate.diff.contracts import compare_contracts
from tests.contracts.builders import contract, judge, scorer

A, AB = {"must_include": ["a"]}, {"must_include": ["a", "b"]}
CALLS = {"tool_calls": [{"tool": "a", "args": {"n": 1}}]}


def budgets(cost):
    return {"max_latency_ms": 3000, "max_cost_usd": cost}


def changes(before, after):
    return [(str(c.kind), c.path) for c in compare_contracts(contract(**before), contract(**after))]


@pytest.mark.parametrize(
    ("loose", "strict", "path"),
    [
        ({"scorers": [judge(threshold=0.5)]}, {"scorers": [judge()]}, "scorers.polite.threshold"),
        ({"budgets": budgets(1)}, {"budgets": budgets(0.5)}, "budgets.max_cost_usd"),
        ({}, {"scorers": [scorer("oracle"), judge()]}, "scorers.polite"),
        ({"oracle": A}, {"oracle": AB}, "oracle.must_include"),
        ({"oracle": A}, {"oracle": {**A, "must_not_call": ["b"]}}, "oracle.must_not_call"),
        ({"oracle": A}, {"oracle": {**A, "tool_calls": []}}, "oracle.tool_calls"),
        ({"oracle": {**CALLS, "call_order": "any"}}, {"oracle": CALLS}, "oracle.call_order"),
        ({}, {"conversation": "a.json"}, "conversation"),
        ({}, {"evidence_ids": ["a"]}, "evidence_ids"),
        ({}, {"runs": 5}, "runs"),
        ({"runs": 3}, {"runs": 5}, "runs"),
        ({"runs": 5, "min_pass_rate": 0.8}, {"runs": 10, "min_pass_rate": 0.8}, "runs"),
        ({"runs": 5, "min_pass_rate": 0.8}, {"runs": 5}, "min_pass_rate"),
        ({"runs": 5, "min_pass_rate": 0.6}, {"runs": 5, "min_pass_rate": 0.8}, "min_pass_rate"),
        ({"review_every_days": 90}, {"review_every_days": 30}, "review_every_days"),
    ],
)
def test_tightening_and_its_reverse(loose, strict, path):
    assert changes(loose, strict) == [("tightened", path)]
    assert changes(strict, loose) == [("weakened", path)]


@pytest.mark.parametrize(
    ("before", "after", "path"),
    [
        ({"conversation": "a.json"}, {"conversation": "b.json"}, "conversation"),
        ({}, {"conversation_number": 2}, "conversation_number"),
        ({"oracle": {"exact": 1}}, {"oracle": {"exact": True}}, "oracle.exact"),
        (
            {"oracle": CALLS},
            {"oracle": {"tool_calls": [{"tool": "a", "args": {"n": 2}}]}},
            "oracle.tool_calls[0].args.n",
        ),
        ({}, {"scorers": [judge("oracle", 1)]}, "scorers.oracle.type"),
        ({}, {"scorers": [scorer("oracle"), scorer("must_include", 0.5)]}, "scorers.must_include"),
        (
            {"oracle": CALLS},
            {"oracle": CALLS, "scorers": [scorer("oracle"), scorer("tool_call_f1")]},
            "scorers.tool_call_f1",
        ),
        (
            {"oracle": A, "scorers": [scorer("oracle", 0.5)]},
            {"oracle": AB, "scorers": [scorer("oracle", 0.5)]},
            "oracle.must_include",
        ),
        ({"owner": "a"}, {}, "owner"),
        ({}, {"scorers": [scorer("oracle", 7)]}, "scorers.oracle.threshold"),
        ({}, {"budgets": "none"}, "budgets"),
    ],
)
def test_in_doubt_it_is_weakened(before, after, path):
    assert changes(before, after) == [("weakened", path)]


def test_a_replaced_entry_is_not_half_a_tightening():
    replaced = changes({"oracle": A}, {"oracle": {"must_include": ["b"]}})
    assert replaced == [("weakened", "oracle.must_include")] * 2


@pytest.mark.parametrize("field", ["id", "interface", "task", "input", "owner", "version", "x-a"])
def test_rewriting(field):
    assert changes({field: "a"}, {field: "b"}) == [("rewritten", field)]


def test_spelling_and_order_mean_nothing():
    before = {"oracle": AB, "scorers": [scorer("oracle", 1), judge()], "conversation": "a.json"}
    after = {
        "$schema": "contract.schema.json",
        "oracle": {"must_include": ["b", "a"], "call_order": "strict"},
        "scorers": [judge(), scorer("oracle", 1.0)],
        "conversation": "./a.json",
    }
    assert changes(before, after) == []


@pytest.mark.parametrize("broken", [None, [], {}, {"scorers": [1, 1], "oracle": []}])
def test_a_contract_that_became_invalid(broken):
    assert "weakened" in {str(change.kind) for change in compare_contracts(contract(), broken)}
    assert compare_contracts(broken, contract())


LETTERS = st.lists(st.sampled_from("abc"), max_size=3)
THRESHOLDS = st.sampled_from([0.3, 0.5, 1])
NAMES = ["oracle", "must_include", "must_call", "tool_call_f1", "tool_call_accuracy", "own"]
EDITS = st.one_of(
    st.tuples(st.sampled_from(["must_include", "must_not_include"]), LETTERS),
    st.tuples(st.sampled_from(["must_call", "must_not_call", "tool_calls"]), LETTERS),
    st.tuples(st.just("call_order"), st.sampled_from(["any", "strict"])),
    st.tuples(st.sampled_from(NAMES), THRESHOLDS),
    st.tuples(st.sampled_from(NAMES).map("weigh {}".format), st.sampled_from([2, 9])),
)
ANSWERS = [
    live_answer(letters, calls=[(letter, {}) for letter in letters])
    for letters in ("", "a", "b", "c", "aa", "ab", "ba", "ac", "bc", "abc", "cba")
]


def built(edits):
    oracle = {name: value for name, value in edits if isinstance(value, list | str)}
    weights = {name.split()[1]: {"weight": value} for name, value in edits if " " in name}
    thresholds = {name: value for name, value in edits if value in (0.3, 0.5, 1)}
    thresholds = dict.fromkeys(weights, 0) | thresholds
    scorers = [scorer(name, value, **weights.get(name, {})) for name, value in thresholds.items()]
    minimum = 0.7 if weights else None
    return contract(oracle=oracle, scorers=[judge(), *scorers], min_weighted_score=minimum)


@settings(max_examples=400)
@given(st.lists(EDITS, max_size=5), st.lists(EDITS, min_size=1, max_size=2))
def test_unless_it_is_weakened_no_failing_answer_starts_to_pass(edits, more):
    for before, after in ((built(edits), built(edits + more)), (built(edits + more), built(edits))):
        if all(str(change.kind) != "weakened" for change in compare_contracts(before, after)):
            for answer in ANSWERS:
                if score(Contract(before), answer).having("failed"):
                    assert score(Contract(after), answer).having("failed")


def bounded(entry, *bounds):
    return {"oracle": {entry: [{"tool": "pay", "bounds": one} for one in bounds]}}


@pytest.mark.parametrize(
    ("wide", "narrow", "path"),
    [
        ({"n": {"gt": 1}}, {"n": {"gt": 2}}, "n.gt"),
        ({"n": {"lte": 2}}, {"n": {"lte": 1}}, "n.lte"),
        ({"n": {"gt": 1}}, {"n": {"gt": 1, "lt": 9}}, "n.lt"),
        ({"n": {"gt": 1}}, {"n": {"gt": 1}, "m": {"gt": 1}}, "m"),
    ],
)
def test_narrower_bounds_demand_more_but_forbid_less(wide, narrow, path):
    for entry, loose, strict in (("must_call", wide, narrow), ("must_not_call", narrow, wide)):
        loose, strict, at = bounded(entry, loose), bounded(entry, strict), f"oracle.{entry}.pay."
        assert changes(loose, strict) == [("tightened", at + path)]
        assert changes(strict, loose) == [("weakened", at + path)]


def test_an_order_added_removed_or_reversed():
    one, other = ({"first": first, "then": then} for first, then in ("ab", "ba"))
    ordered, reversed_ = ({"oracle": {**A, "must_precede": [pair]}} for pair in (one, other))
    assert changes({"oracle": A}, ordered) == [("tightened", "oracle.must_precede")]
    assert changes(ordered, {"oracle": A}) == [("weakened", "oracle.must_precede")]
    assert {kind for kind, _ in changes(ordered, reversed_)} == {"weakened"}


LIMITS = st.dictionaries(
    st.sampled_from(["gt", "gte", "lt", "lte"]), st.integers(1, 3), min_size=1, max_size=2
)
BOUNDS = st.lists(st.fixed_dictionaries({"n": LIMITS}), min_size=1, max_size=2)


@settings(max_examples=200)
@given(st.sampled_from(["must_call", "must_not_call"]), BOUNDS, BOUNDS)
def test_no_change_of_bounds_lets_a_failing_call_pass_unseen(entry, old, new):
    before, after = bounded(entry, *old), bounded(entry, *new)
    if all(kind != "weakened" for kind, _ in changes(before, after)):
        for amount in (0, 1, 1.5, 2, 2.5, 3, 4, "all", None, [0, 4]):
            answer = live_answer("", calls=[("pay", {"n": amount})])
            if score(Contract(contract(**before)), answer).having("failed"):
                assert score(Contract(contract(**after)), answer).having("failed")


def weighed(weight=1, minimum=0.8, more=()):
    scorers = [scorer("oracle", 0.5, weight=weight), *more]
    return {"scorers": scorers, "min_weighted_score": minimum}


@pytest.mark.parametrize(
    ("after", "kind", "path"),
    [
        (weighed(minimum=0.9), "tightened", "min_weighted_score"),
        (weighed(more=[judge()]), "tightened", "scorers.polite"),
        (weighed(minimum=0.7), "weakened", "min_weighted_score"),
        (weighed(minimum=None), "weakened", "min_weighted_score"),
        (weighed(weight=2), "weakened", "scorers.oracle.weight"),
        (weighed(more=[judge(weight=1)]), "weakened", "scorers.polite"),
        (weighed(more=[scorer("must_include", 0.5)]), "weakened", "scorers.must_include"),
    ],
)
def test_the_direction_of_weights(after, kind, path):
    assert changes(weighed(), after) == [(kind, path)]


def test_starting_to_weigh_weakens_nothing():
    found = changes({"scorers": [scorer("oracle", 0.5)]}, weighed())
    assert found == [("rewritten", "scorers.oracle.weight"), ("tightened", "min_weighted_score")]


@pytest.mark.parametrize("fewer", [{"runs": 3}, {}])
def test_more_runs_weaken_when_a_smaller_share_must_pass(fewer):
    few, many = {"min_pass_rate": 0.7, **fewer}, {"min_pass_rate": 0.7, "runs": 10}
    assert changes(few, many) == changes(many, few) == [("weakened", "runs")]
