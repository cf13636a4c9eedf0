"""Contracts for tests."""

from fixturegate.syntax.canonical import canonical_bytes


def scorer(name, threshold=1, kind="deterministic", **more):
    return {"name": name, "type": kind, "threshold": threshold, **more}


def judge(name="polite", threshold=0.8, **more):
    return scorer(name, threshold, "llm_judge", **more)


def contract(**fields):
    """A field given as None is left out."""
    whole = {
        "id": "refund-mug",
        "interface": "tool_selection",
        "task": "refund_broken_item",
        "input": "My mug from order 7731 came in pieces.",
        "oracle": {"must_include": ["refunded"]},
        "scorers": [scorer("oracle")],
        "budgets": {"max_latency_ms": 3000, "max_cost_usd": 0.05},
        "provenance": {"reviewed_by": "returns-team"},
        **fields,
    }
    return {name: value for name, value in whole.items() if value is not None}


def examples():
    """A golden set, for a judge that passes an answer if it has the word "sorry"."""
    asked = "Where is my parcel?"
    return [
        {"input": asked, "answer": "I am sorry, it is late.", "judge_should": "pass"},
        {"input": asked, "answer": "Not my problem.", "judge_should": "fail"},
        {"input": asked, "answer": "Go and look for it.", "judge_should": "fail"},
    ]


def write_contract(repo, path="refund.contract.json", **fields):
    return repo.write(path, canonical_bytes(contract(**fields), "contract"))


def findings(repo, *arguments):
    """The contract findings of `check`."""
    found = repo.json("check", *arguments)["findings"]
    return [finding for finding in found if finding["rule"].startswith("contract/")]


def fake_token():
    return "gh" + "p_" + "Zk3Vb8Qw1Ns6Td0Hx5Lm9Rc2Fy7Ju4Ge8Pa1"


def fake_email():
    return "m.okafor" + "@" + "fastmail.com"
