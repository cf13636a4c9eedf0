"""A conversation that one framework recorded, replayed in that framework and in the others."""

import asyncio
import dataclasses
import enum
import uuid
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from typing import Literal

import agents
import pydantic
import pytest
from agents.extensions.handoff_filters import remove_all_tools

from fixturegate.testing import Diverged, record, replay
from tests.end_to_end.external.frameworks import runners
from tests.end_to_end.external.frameworks.runners import agents_sdk, langgraph, pydantic_chat
from tests.end_to_end.external.frameworks.servers import calls, says

SAME_API = [
    [runners.agents_sdk_chat, pydantic_chat, langgraph],
    [agents_sdk, runners.pydantic_responses, runners.langgraph_responses],
]
ORDER = ("get_order", {"order_id": "7731"})


def recorded(model, run, tools, *replies):
    model.replies = [*replies, says("Done.")]
    with record("one.json", note="a refund") as recorder:
        run(tools)
    return recorder.report


def get_order(order_id: str):
    """Look up an order."""
    return {"id": order_id, "paid": True, "voucher": None}


def ping():
    """Tell whether the shop is up."""
    return True


def wait():
    """Wait a moment."""


@pytest.mark.parametrize("recorder", runners.ALL)
def test_a_conversation_replays_in_every_framework(model, recorder):
    tools = [get_order, ping, wait]
    recorded(model, recorder, tools, calls(ORDER, ("ping", {})), calls(("wait", {})))
    for run in {recorder, *runners.FIVE}:
        # For Claude, pydantic-ai adds a paragraph of its own to the system prompt.
        ignore = ["system"] if (run is not recorder is runners.pydantic_anthropic) else []
        with replay("one.json", ignore=ignore) as session:
            run(tools)
        assert len(session.requests) == 3
    assert len(model.received) == 3


class Line(pydantic.BaseModel):
    sku: str
    title: str
    count: int = 1


def search(
    words: str,
    lines: list[Line],
    first: Line,
    limit: int = 5,
    since: str | None = None,
    order: Literal["new", "old"] = "new",
):
    """Search the orders."""


@pytest.mark.parametrize("runs", SAME_API)
def test_optional_and_nested_parameters_are_the_same_tool_in_each(model, runs):
    for recorder in runs:
        recorded(model, recorder, [search, get_order])
        for run in runs:
            with replay("one.json"):
                run([search, get_order])


def changed_tools():
    def renamed(order_id: str):
        """Look up an order."""

    def described(order_id: str):
        """Look up any order."""

    def retyped(order_id: int):
        """Look up an order."""

    def optional(order_id: str = "1"):
        """Look up an order."""

    def nullable(order_id: str | None = None):
        """Look up an order."""

    def extended(order_id: str, title: str = ""):
        """Look up an order."""

    others = [described, retyped, optional, nullable, extended]
    for tool in others:
        tool.__name__ = "get_order"
    return [renamed, *others]


@pytest.mark.parametrize("recorder", SAME_API[0])
def test_a_real_change_to_a_tool_diverges(model, recorder):
    recorded(model, recorder, [get_order])
    for run in SAME_API[0]:
        for tool in changed_tools():
            with pytest.raises(Diverged, match="request 1 differs"), replay("one.json"):
                run([tool])


def test_recording_in_another_framework_shows_that_strict_changed(model):
    recorded(model, langgraph, [get_order])
    assert "strict" in recorded(model, runners.agents_sdk_chat, [get_order])


class State(enum.Enum):
    OPEN = "open"


@dataclasses.dataclass
class Ticket:
    ticket_id: uuid.UUID
    created_at: datetime
    amount: Decimal
    state: State
    due: date
    seen: list[datetime]
    note: str


TicketModel = pydantic.create_model("TicketModel", **Ticket.__annotations__)
Report = pydantic.create_model("Report", text=str, **Ticket.__annotations__)
SHAPES = {
    "dict": dict,
    "dataclass": Ticket,
    "model": TicketModel,
    "parsed model": lambda **f: TicketModel.model_validate_json(TicketModel(**f).model_dump_json()),
    "list of models": lambda **fields: [TicketModel(**fields)],
    "strings": lambda **fields: TicketModel(**fields).model_dump(mode="json"),
    "local time": lambda **fields: {**fields, "created_at": datetime.now()},
    "duration": lambda **fields: {**fields, "elapsed": datetime.now(UTC) - fields["created_at"]},
    "long model": lambda **fields: Report(text="A long story. " * 30, **fields),
    "epoch": lambda **fields: {**fields, "created_at": datetime.now().timestamp()},
}


def desk(shape, **changes):
    opened = []

    def open_ticket():
        """Open a ticket."""
        opened.append(uuid.uuid4())
        fields = {
            "ticket_id": opened[-1],
            "created_at": datetime.now(UTC),
            "amount": Decimal("14.90"),
            "state": State.OPEN,
            "due": date(2031, 5, 4),
            "seen": [datetime(2026, 3, 1, 9, 30, tzinfo=timezone(timedelta(hours=-5)))],
            "note": "it's in pieces, size=2",
        }
        return shape(**fields | changes)

    def close_ticket(ticket: str):
        """Close a ticket."""
        return {"is_mine": ticket == str(opened[-1])}

    return [open_ticket, close_ticket]


TICKET = [calls(("open_ticket", {})), calls(("close_ticket", {"ticket": "<uuid>"}))]


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
@pytest.mark.parametrize("recorder", [agents_sdk, pydantic_chat])
def test_a_result_with_a_new_time_and_id_replays_however_it_is_sent(model, recorder, shape):
    recorded(model, recorder, desk(shape), *TICKET)
    assert "the same behaviour" in recorded(model, recorder, desk(shape), *TICKET)
    for run in runners.FIVE:
        with replay("one.json") as session:
            run(desk(shape))
        assert "true" in session.requests[-1].text.rpartition("is_mine")[2][:12].lower()
    for change in ({"amount": Decimal("15.90")}, {"due": date(2031, 5, 5)}):
        with pytest.raises(Diverged, match="request 2 differs"), replay("one.json"):
            agents_sdk(desk(shape, **change))


@pytest.mark.parametrize("zone", [None, UTC, timezone(timedelta(hours=11))])
@pytest.mark.parametrize("recorder", [agents_sdk, pydantic_chat])
def test_a_reply_that_names_the_day_keeps_only_the_day(model, recorder, zone):
    def run_at(minute):
        tools = desk(dict, created_at=datetime(2026, 3, 4, 9, minute, tzinfo=zone))
        return recorded(model, recorder, tools, TICKET[0], TICKET[1] | says("Opened on 4 March."))

    run_at(1)
    assert "the same behaviour" in run_at(2)
    with replay("one.json"):
        pydantic_chat(desk(dict, created_at=datetime(2026, 3, 4, 10, tzinfo=zone)))
    with pytest.raises(Diverged, match="created_at"), replay("one.json"):
        agents_sdk(desk(dict, created_at=datetime(2026, 3, 5, 9, tzinfo=zone)))


@pytest.mark.parametrize("shape", ["dict", "dataclass", "model", "strings"])
def test_a_volatile_path_reaches_into_a_repr(model, tmp_path, shape):
    def tools():
        return desk(SHAPES[shape], seen=[datetime.now(UTC)])

    recorded(model, agents_sdk, tools(), *TICKET)
    with pytest.raises(Diverged, match="seen"), replay("one.json"):
        agents_sdk(tools())
    settings = '[tool.fixturegate]\nvolatile = [{path = "output.seen"}]\n'
    (tmp_path / "pyproject.toml").write_text(settings)
    assert "the same behaviour" in recorded(model, agents_sdk, tools(), *TICKET)
    (tmp_path / "one.json").unlink()
    recorded(model, agents_sdk, tools(), *TICKET)
    for run in (agents_sdk, pydantic_chat):
        with replay("one.json"):
            run(tools())


def handed_off(tools, **config):
    first = runners.sdk_agent(tools, handoffs=[runners.sdk_agent(tools, "returns")])
    options = agents.RunConfig(**config)
    return asyncio.run(agents.Runner.run(first, runners.QUESTION, run_config=options))


@pytest.mark.parametrize(
    "config",
    [{}, {"nest_handoff_history": True}, {"handoff_input_filter": remove_all_tools}],
    ids=["all", "nested", "filtered"],
)
def test_a_handoff_replays_whatever_it_passes_on(model, config):
    def run(tools):
        return handed_off(tools, **config)

    replies = [TICKET[0], calls(("transfer_to_returns", {})), calls(ORDER)]
    tools = [*desk(Ticket), get_order]
    recorded(model, run, tools, *replies)
    assert "the same behaviour" in recorded(model, run, tools, *replies)
    with replay("one.json"):
        assert run(tools).final_output == "Done."
