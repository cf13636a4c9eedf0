"""`check` finds a contract that is not about its conversation's tools or input."""

import pytest

from fixturegate.checks.runner import run_checks
from fixturegate.git.trees import WorkingTree
from fixturegate.scan.masker import ScannedProject
from fixturegate.syntax.canonical import canonical_bytes
from tests.contracts.builders import contract
from tests.support import conversation

ASKED = contract()["input"]
NUMBER = {"type": "integer"}


def tool(name, **properties):
    return {"name": name, "parameters": {"type": "object", "properties": properties}}


TOOLS = [
    tool("get_order", order_id={"type": "string"}),
    tool("refund", amount_cents=NUMBER, order_id={"type": "string"}, force={"type": "boolean"}),
    tool("search_v2", price={"type": "object"}, page={"properties": {"size": NUMBER}}),
    tool("shop__lock_account"),
]


@pytest.fixture
def severities(tmp_path):
    def run(tools=TOOLS, **fields):
        talk = conversation() | ({"tools": tools} if tools else {})
        (tmp_path / "talk.json").write_bytes(canonical_bytes(talk, "conversation"))
        value = contract(**{"conversation": "talk.json", **fields})
        (tmp_path / "c.json").write_bytes(canonical_bytes(value, "contract"))
        project = ScannedProject(WorkingTree(str(tmp_path)))
        found = run_checks(project, ["c.json"], ["contract"]).findings
        assert {one.rule.name for one in found} <= {
            "contract/never-matches",
            "contract/other-input",
        }
        return " ".join(one.severity for one in found)

    return run


@pytest.mark.parametrize(
    ("call", "with_definitions", "without"),
    [
        ("refnud", "error", "error"),
        ("refunds", "error", "error"),
        ("getOrder", "error", "error"),
        ("lock_account", "error", ""),
        ("set_order", "warning", "warning"),
        ("issue_refund", "warning", "warning"),
        ("search_v1", "warning", ""),
        ("delete_order", "", ""),
        ("search_v2", "", ""),
        ({"tool": "refund", "args": {"force": True}}, "", ""),
        ({"tool": "refund", "args": {"order_id": "7731", "amount_cents": 5.0}}, "", ""),
        ({"tool": "get_order", "args": {"order_id": 7731}}, "error", "error"),
        ({"tool": "refund", "args": {"amount_cents": "5000"}}, "error", "error"),
        ({"tool": "refund", "args": {"colour": "red"}}, "error", ""),
        ({"tool": "refund", "args": {"amount": 1}}, "error", "warning"),
        ({"tool": "refund", "bounds": {"amount_cent": {"gt": 1}}}, "error", "error"),
        ({"tool": "refund", "bounds": {"amount_cents": {"gt": 5000}}}, "", ""),
        ({"tool": "search_v2", "bounds": {"page.size": {"gt": 50}}}, "", ""),
        ({"tool": "search_v2", "bounds": {"page.length": {"gt": 50}}}, "error", ""),
        ({"tool": "search_v2", "bounds": {"price.anything": {"gt": 50}}}, "", ""),
        ({"tool": "refund", "args": {"amount_cents": {"gt": 1000}}}, "error", "error"),
        ({"tool": "refund", "args": {"amount_cents": {"$gte": 1000}}}, "error", "error"),
        ({"tool": "refund", "args": {"amount_cents": "> 1000"}}, "error", "error"),
        ({"tool": "search_v2", "args": {"page": {"size": {"max": 9}}}}, "error", "warning"),
        ({"tool": "search_v2", "args": {"price": {"gt": 1000}}}, "", "error"),
    ],
)
def test_a_call_that_nothing_could_match(severities, call, with_definitions, without):
    ordered = {"must_precede": [{"first": "get_order", "then": call}]}
    for oracle in ({"must_not_call": [call]}, ordered):
        assert severities(oracle=oracle) == with_definitions
        assert severities(None, oracle=oracle) == without


def test_a_comparison_is_found_without_a_conversation(severities):
    call = {"tool": "refund", "args": {"amount_cents": {"gt": 1000}}}
    assert severities(conversation=None, oracle={"must_not_call": [call]}) == "error"
    assert severities(conversation=None, oracle={"must_call": [call]}) == "warning"


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("my mug, from order 7731", ""),
        ([{"role": "system", "content": "Be kind."}, {"role": "user", "content": ASKED}], ""),
        ({"question": ASKED, "locale": "en"}, ""),
        (ASKED.replace("7731", "9000"), "warning"),
        ({"ticket": "T-12"}, "warning"),
        ("Where is my order?", "error"),
        ([{"role": "user", "content": [{"type": "text", "text": "Close my account."}]}], "error"),
        ({"messages": [{"role": "user", "content": "Close my account."}]}, "error"),
    ],
)
def test_the_input_must_be_the_conversations(severities, given, expected):
    assert severities(input=given) == expected
    assert severities(input=given, conversation_number=1) == expected
