"""A variant reaches an agent whose framework runs the tools."""

import dataclasses
import functools
from datetime import UTC, datetime
from decimal import Decimal

import agents
import pydantic
import pydantic_ai
import pytest
from langchain.agents.middleware import ToolErrorMiddleware, ToolRetryMiddleware
from langchain_core.tools import tool as langchain_tool

from fixturegate.testing import FAKE_SECRET, Diverged, ToolError, load, record, replay
from tests.end_to_end.external.frameworks import runners
from tests.end_to_end.external.frameworks.servers import calls, says


@dataclasses.dataclass
class Order:
    id: str
    note: str
    total: Decimal
    created_at: datetime


OrderModel = pydantic.create_model("OrderModel", **Order.__annotations__)
FIRST, SECOND = (("get_order", {"order_id": one}) for one in ("1", "2"))


def fields(order_id):
    return {"id": order_id, "note": "mug", "total": Decimal(9), "created_at": datetime.now(UTC)}


def get_order(order_id: str):
    """Look up an order."""
    return fields(order_id)


def recorded(model, run, tools, *made):
    model.replies = [calls(*made or [FIRST]), says("Done.")]
    with record("one.json", note="an order"):
        run(tools)
    return load("one.json")


def leaks(session):
    return any(FAKE_SECRET in request.text for request in session.requests)


@pytest.mark.parametrize("kind", [dict, Order, OrderModel])
@pytest.mark.parametrize("run", runners.FIVE)
def test_a_secret_reaches_the_model_unless_the_tool_removes_it(model, run, kind):
    def fetch(number: str) -> kind:
        return kind(**fields(number))

    def get_order(order_id: str):
        """Look up an order."""
        order = fetch(order_id)
        if is_careful:
            members = order if kind is dict else vars(order)
            members["note"] = members["note"].split()[0]
        return order

    is_careful = True
    leaky = recorded(model, run, [get_order]).with_secret("get_order")
    for is_careful in (True, False):
        with replay(leaky) as session:
            session.stub(fetch, "get_order")
            run([get_order])
        assert len(session.requests) == 2
        assert leaks(session) is not is_careful
    assert fetch("3") != fetch("4")


def awaited(function):
    async def get_order(order_id: str):
        """Look up an order."""
        return function(order_id)

    return get_order


@pytest.mark.parametrize(
    ("run", "made"),
    [
        (runners.agents_sdk, lambda: agents.function_tool(get_order)),
        (runners.agents_sdk_streamed, lambda: agents.function_tool(awaited(get_order))),
        (runners.pydantic_chat, lambda: pydantic_ai.Tool(get_order)),
        (runners.pydantic_streamed, lambda: awaited(get_order)),
        (runners.langgraph, lambda: langchain_tool(get_order)),
        (runners.langgraph_streamed, lambda: langchain_tool(awaited(get_order))),
    ],
)
def test_a_frameworks_own_tool_is_stubbed_and_parallel_calls_keep_their_results(model, run, made):
    tool = made()
    varied = recorded(model, run, [tool], FIRST, SECOND).with_output("c2", {"id": "other"})
    with replay(varied) as session:
        session.stub(tool)
        run([tool])
    assert "other" in session.requests[-1].text
    with pytest.raises(Diverged, match="never reached the code"), replay(varied):
        run([tool])


def test_a_tool_that_crashes_on_the_variant_has_not_kept_the_secret(model):
    leaky = recorded(model, runners.agents_sdk, [get_order]).with_secret("get_order")

    @functools.wraps(get_order)
    def crashing(order_id):
        return session.run_tool("get_order")["note"]

    with pytest.raises(Diverged, match="raised on the variant"), replay(leaky) as session:
        runners.agents_sdk([crashing])


def told(error, *_):
    return f"Failed: {error}"


HANDLED = [
    (runners.agents_sdk, {}, "down", "An error occurred"),
    (runners.pydantic_chat, {}, pydantic_ai.ToolFailed("down"), "down"),
    (runners.pydantic_anthropic, {}, pydantic_ai.ModelRetry("down"), "down"),
    (runners.langgraph, {"middleware": [ToolErrorMiddleware(told)]}, "down", "Failed: down"),
    (
        runners.langgraph_anthropic,
        {"middleware": [ToolErrorMiddleware(told)]},
        OSError("down"),
        "Failed: down",
    ),
    (
        runners.langgraph,
        {"middleware": [ToolRetryMiddleware(initial_delay=0)]},
        OSError("down"),
        "3 attempts",
    ),
]


@pytest.mark.parametrize(("run", "options", "error", "sent"), HANDLED)
def test_a_failure_that_is_handled_reaches_the_model(model, run, options, error, sent):
    outage = recorded(model, run, [get_order]).with_error("get_order", error)
    with replay(outage) as session:
        session.stub(get_order)
        run([get_order], **options)
    assert sent in session.requests[1].text


@pytest.mark.parametrize("run", [runners.pydantic_chat, runners.langgraph])
def test_a_failure_that_is_not_handled_ends_the_run_as_a_real_one_would(model, run):
    outage = recorded(model, run, [get_order]).with_error("get_order")
    with pytest.raises(ToolError, match="give `with_error` one"), replay(outage) as session:
        session.stub(get_order)
        run([get_order])
