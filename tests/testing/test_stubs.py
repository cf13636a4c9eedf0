"""`session.stub`. `.ci/frameworks` tries it inside the frameworks."""

import dataclasses
import functools
import inspect

import pytest

from fixturegate.testing import FAKE_SECRET, Diverged, Fixture, replay
from tests.testing.agents import Chat

AGENT = Chat("http://127.0.0.1:9", system="", tools=[])


def fixture(*outputs):
    refs = [f"c{number}" for number in range(1, len(outputs) + 1)]
    turns = [
        {"from": "user", "text": "Hi"},
        {
            "from": "assistant",
            "calls": [{"ref": r, "tool": "find", "args": {"q": r}} for r in refs],
        },
        {
            "from": "tools",
            "results": [{"ref": r, "output": o} for r, o in zip(refs, outputs, strict=True)],
        },
        {"from": "assistant", "text": "Hello"},
    ]
    return Fixture({"meta": {"provider": "chat-completions", "model": "small-1"}, "turns": turns})


def given_to(function, recorded, **options):
    """Return what the stubbed function gives an agent's tool."""
    got = []
    with replay(recorded, ignore=["results"]) as session:
        session.stub(function, **options)
        AGENT(lambda _, args: got.append(function(args["q"])), "Hi")
    return got


def test_the_function_is_as_before_after_the_block_and_its_decorators_still_run():
    word = "real"

    def inner(q, *, loud=False):
        return word

    @functools.wraps(inner)
    def find(q):
        assert str(inspect.signature(inner)) == "(q, *, loud=False)"
        return inner(q).upper()

    assert given_to(find, fixture("one", "two"), tool="find") == ["ONE", "TWO"]
    assert (find("c1"), vars(inner)) == ("REAL", {})


def test_each_call_gets_its_own_result_in_any_order_and_again():
    class Shop:
        def find(self, words): ...

    shop, got = Shop(), []
    with replay(fixture("one", "two"), ignore=["results"]) as session:
        session.stub(shop.find)
        AGENT(lambda *_: got.extend(map(shop.find, ["c2", "c2", "c1"])), "Hi")
    assert got == ["two", "two", "one"] * 2


@dataclasses.dataclass
class Found:
    note: str


@pytest.mark.parametrize(
    ("kind", "output", "returned"),
    [
        (str, {"a": 1}, '{"a":1}'),
        (str, "{'a': 1}", "{'a': 1}"),
        (str | None, "[(1, 2)]", "[(1, 2)]"),
        (dict, "{'a': None}", {"a": None}),
        (list[Found], "[Found(note='a')]", [Found("a")]),
        (int, "7", 7),
        (bool, "True", True),
        (dict | None, "None", None),
        ("Unknown", "{'a': 1}", {"a": 1}),
    ],
)
def test_the_result_has_the_type_that_the_function_returns(kind, output, returned):
    def find(q) -> kind: ...

    assert given_to(find, fixture(output)) == [returned]


def test_a_result_of_another_type_fails_unless_the_variant_asks_for_it():
    def find(q) -> Found: ...

    for recorded in (fixture("A summary"), fixture("A summary").with_secret("c1")):
        with pytest.raises(Diverged, match="is not what `find` returns"):
            given_to(find, recorded)
    assert given_to(find, fixture({"note": "a"}).with_truncated("c1", 3)) == ['{"n']


@pytest.mark.parametrize("secret", [FAKE_SECRET, "it's \\ \""])
def test_a_secret_goes_into_a_reprs_text_and_not_into_its_time(secret):
    def find(q): ...

    leaky = fixture("{'at': '2026-01-01T00:00:00Z', 'note': 'a'}").with_secret("c1", secret)
    assert given_to(find, leaky) == [{"at": "2026-01-01T00:00:00Z", "note": f"a {secret}"}]


def test_a_variant_raises_the_exception_that_it_was_given():
    def find(q): ...

    outage = fixture("one").with_error("c1", TimeoutError("slow"))
    with pytest.raises(TimeoutError, match="slow"):
        given_to(find, outage)
    assert given_to(find, outage.with_output("c1", "two")) == ["two"]


def test_what_cannot_be_stubbed_is_refused():
    def look(q): ...

    with pytest.raises(LookupError, match="never calls `look`"):
        given_to(look, fixture("one"))
    with pytest.raises(TypeError, match="takes a function"):
        given_to(len, fixture("one"))
    with pytest.raises(Diverged, match="waiting for none"), replay(fixture("one")) as session:
        session.stub(look, "find")
        look("c1")
