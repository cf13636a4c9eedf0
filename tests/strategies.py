"""Generated JSON and conversations."""

from hypothesis import strategies as st

from tests.support import calls, conversation, results, says, user

WORDS = ["order", "refund", "mug", "late", "Köln", "7731", "the", "is", "14.99", "\n", "please"]

prose = st.lists(st.sampled_from(WORDS), min_size=1, max_size=8).map(" ".join)
keys = st.sampled_from(["amount", "city", "items", "state", "unit"])
values = st.recursive(
    st.none() | st.booleans() | st.integers(-5, 5000) | prose,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=6,
)
objects = st.dictionaries(keys, values, max_size=3)


@st.composite
def conversations(draw):
    turns, made = [], 0
    for _ in range(draw(st.integers(1, 3))):
        turns.append(user(draw(prose)))
        for _ in range(draw(st.integers(1, 2))):
            refs = [f"c{made + n + 1}" for n in range(draw(st.integers(1, 3)))]
            made += len(refs)
            tools = st.sampled_from(["get_order", "refund", "search"])
            turns.append(calls(*((ref, draw(tools), draw(objects)) for ref in refs)))
            turns.append(results(*((ref, draw(objects)) for ref in refs)))
        turns.append(says(draw(prose)))
    return conversation(turns=turns)


def places(value):
    """Every (holder, key) in a value."""
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


@st.composite
def damaged(draw, value):
    """The value with a few parts deleted, replaced or added, in place."""
    fields = st.sampled_from(["request", "calls", "results", "tools", "params", "media", "error"])
    for _ in range(draw(st.integers(1, 3))):
        holder, key = draw(st.sampled_from(list(places(value))))
        action = draw(st.sampled_from(["delete", "replace", "add"]))
        if action == "delete":
            del holder[key]
        else:
            holder[draw(fields) if action == "add" and type(holder) is dict else key] = draw(values)
        if not value:
            break
    return value
