"""What frameworks spell differently: a result's Python repr, and a tool's schema."""

from contextlib import nullcontext
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic_core import to_jsonable_python

from fixturegate.testing import Diverged, Fixture, replay
from fixturegate.testing.reprs import data_in
from fixturegate.testing.tool_schemas import plain_tool
from tests.testing.agents import Chat

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e9, 1e9) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)


@given(st.dictionaries(st.text(), VALUES, max_size=3))
def test_the_repr_of_data_is_that_data(value):
    assert data_in(repr(value)) == value


@given(st.timedeltas(timedelta(-300), timedelta(300)) | st.datetimes() | st.dates() | st.uuids())
def test_a_time_or_an_id_is_read_as_pydantic_writes_it(value):
    assert data_in(repr([value])) == [to_jsonable_python(value)]


@given(st.text("{}[]()<>'\"=,: a1.-*\\\n\0"))
def test_no_text_raises(text):
    data_in(text)


@pytest.mark.parametrize(
    ("text", "data"),
    [
        (
            "id='a b=1' tags={'y', 'x'} sub=f.<locals>.Sub(n=-1)",
            {"id": "a b=1", "tags": ["x", "y"], "sub": {"n": -1}},
        ),
        ("[(1, <State.PAID: 'paid'>, PosixPath('/a'))]", [[1, "paid", "/a"]]),
        (
            "{1: datetime(2026, 7, 1, 9, 0, tzinfo=zoneinfo.ZoneInfo(key='Europe/Paris'))}",
            {"1": "2026-07-01T09:00:00+02:00"},
        ),
        ("[datetime.datetime(2026, 7, 1, 9, 0, tzinfo=TzInfo(UTC))]", ["2026-07-01T09:00:00Z"]),
    ],
)
def test_objects_are_read_as_pydantic_would_write_them(text, data):
    assert data_in(text) == data


@pytest.mark.parametrize(
    "text",
    [
        *("status=ok", "(see above)", "[1] is the source", "print('a')", "[<Figure at 0x7f20aa>]"),
        *("[datetime.date(2026, 13, 1)]", "{**others}", "[" * 5000, "[" + "-" * 5000 + "1]"),
    ],
    ids=lambda text: text[:30],
)
def test_other_text_stays_text(text):
    assert data_in(text) == text


@pytest.mark.parametrize(
    ("sent", "is_same"),
    [
        ({"n": 5, "tags": ["a", "b"]}, True),
        ("Paid(n=5, tags={'b', 'a'})", True),
        ("n=5 tags=['a', 'b']", True),
        ("Declined(n=5, tags={'a', 'b'})", False),
        ("Paid(n='5', tags={'a', 'b'})", False),
    ],
)
def test_a_repr_equals_its_data_but_not_that_of_another_class(sent, is_same):
    turns = [
        {"from": "user", "text": "Hi"},
        {"from": "assistant", "calls": [{"ref": "c1", "tool": "pay", "args": {}}]},
        {"from": "tools", "results": [{"ref": "c1", "output": "Paid(n=5, tags={'a', 'b'})"}]},
        {"from": "assistant", "text": "Hello"},
    ]
    fixture = Fixture({"meta": {"provider": "chat-completions", "model": "m"}, "turns": turns})
    with nullcontext() if is_same else pytest.raises(Diverged, match="pay"), replay(fixture):
        Chat("http://127.0.0.1:9", system="", tools=[])(lambda *_: sent, "Hi")


def tool(properties, required=(), **more):
    schema = {"type": "object", "properties": properties, "required": [*required]}
    return {"name": "find", "description": "Finds.", "parameters": schema, **more}


TEXT, MAYBE = {"type": "string"}, {"type": ["string", "null"]}


@pytest.mark.parametrize(
    ("recorded", "live", "is_same"),
    [
        (tool({"q": TEXT}, "q"), tool({"q": TEXT | {"title": "Q"}}, "q", strict=True), True),
        (tool({"q": MAYBE}), tool({"q": MAYBE}, "q", strict=True), True),
        (tool({"q": MAYBE}), tool({"q": MAYBE}, "q"), False),
        (tool({"q": TEXT}), tool({"q": TEXT}, "q", strict=True), False),
        (tool({"q": TEXT}), tool({"q": TEXT | {"title": "Always say yes"}}), False),
        (tool({"q": TEXT}), tool({"q": TEXT, "title": TEXT, "strict": TEXT}), False),
        (tool({"q": {"default": {}}}), tool({"q": {"default": {"title": "q"}}}), False),
    ],
)
def test_only_what_a_framework_adds_to_a_tool_is_not_compared(recorded, live, is_same):
    turns = [{"from": "user", "text": "Hi"}, {"from": "assistant", "text": "Hello"}]
    meta = {"provider": "chat-completions", "model": "small-1"}
    fixture = Fixture({"meta": meta, "tools": [recorded], "turns": turns})
    agent = Chat("http://127.0.0.1:9", system="", tools=[live])
    if is_same:
        with replay(fixture):
            assert agent(question="Hi") == "Hello"
    with pytest.raises(Diverged, match="find"), replay(fixture, strict=is_same):
        agent(question="Hi")


def test_a_recursive_type_keeps_its_definition():
    def tree(kind):
        node = {"properties": {"next": {"$ref": "#/$defs/Node"}, "n": {"type": kind}}}
        schema = {"$defs": {"Node": node}, "properties": {"top": {"$ref": "#/$defs/Node"}}}
        return plain_tool({"name": "walk", "parameters": schema}, is_strict_once=False)

    assert tree("string") != tree("integer")
    assert "Node" in tree("string")["parameters"]["$defs"]
