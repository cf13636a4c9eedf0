"""Messages as the answer to a contract. `.ci/frameworks` tries the frameworks' own objects."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fixturegate.contracts.live_answer import live_answer
from fixturegate.core.errors import UsageError
from fixturegate.testing import Fixture
from tests.support import conversation

ASKED = {"role": "user", "content": "Refund it."}
CALL = {"role": "assistant", "tool_calls": [{"id": "a", "name": "refund", "args": {}}]}
RESULT = {"role": "tool", "tool_call_id": "a", "content": "ok"}
SAID = {"role": "assistant", "content": "Refunded."}


def test_a_loaded_conversation_is_its_data():
    assert live_answer(Fixture(conversation())) == live_answer(conversation())


@pytest.mark.parametrize(
    "wrap",
    [
        list,
        tuple,
        lambda m: {"messages": m, "text": "Hi", "turns": 2},
        lambda m: {"answer": m},
        lambda m: {"output": m},
    ],
)
def test_messages_give_the_answer_and_every_call(wrap):
    answer = live_answer(wrap([("user", "Hi"), CALL, RESULT, SAID]), cost_usd=1)
    assert (answer.text, answer.calls, answer.cost_usd) == ("Refunded.", [("refund", {})], 1)
    assert answer.has_all_calls


def test_only_the_last_of_two_replies_is_the_answer():
    answer = live_answer([ASKED, SAID, SAID | {"content": "Or not."}])
    assert (answer.text, answer.earlier) == ("Or not.", ["Refunded."])


@pytest.mark.parametrize(
    "part",
    [
        SAID | {"tool_calls": []},
        [CALL, RESULT, SAID],
        [ASKED, RESULT, SAID],
        [
            {
                "type": "human",
                "content": "So far",
                "additional_kwargs": {"lc_source": "summarization"},
            },
            SAID,
        ],
    ],
)
def test_a_part_of_a_run_does_not_show_every_call(part):
    assert not live_answer(part).has_all_calls
    assert live_answer(part, calls=[]).has_all_calls


@pytest.mark.parametrize(
    "messages",
    [
        [],
        [ASKED],
        [ASKED, SAID, ASKED],
        [ASKED, CALL, RESULT],
        [ASKED, SAID, SAID | {"content": ""}],
    ],
)
def test_messages_that_end_without_a_reply_are_no_answer(messages):
    assert live_answer(messages).failure


@pytest.mark.parametrize(
    "odd",
    [
        "Refunded.",
        {"id": "a"},
        {"type": "action", "name": "refund"},
        {"role": "bot", "content": "Refunded."},
        SAID | {"toolCalls": [{"name": "refund"}]},
        SAID | {"content": [{"type": "invoke", "name": "refund"}]},
        {"kind": "response", "parts": [{"part_kind": "new-call"}]},
        {"object": "chat.completion.chunk", "choices": [{"delta": {"content": "a"}}]},
    ],
)
def test_a_list_that_is_only_partly_read_is_an_error(odd):
    with pytest.raises(UsageError, match="item 2 is not read"):
        live_answer([ASKED, odd, SAID])


def test_an_object_that_contains_itself_is_an_error():
    messages = [ASKED]
    messages.append(messages)
    with pytest.raises(UsageError, match="contains itself"):
        live_answer(messages)


WORDS = st.sampled_from(
    """role content type kind parts part_kind response request assistant user tool ai text choices
    tool_calls tool-call messages output status response_metadata message""".split()  # noqa: SIM905
)
SHAPES = st.recursive(
    WORDS | st.none() | st.integers(0, 1),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=4),
)


@given(st.sampled_from([ASKED, CALL, RESULT, SAID]), st.dictionaries(WORDS, SHAPES, max_size=3))
def test_any_other_shape_is_read_or_refused(message, changes):
    try:
        assert isinstance(live_answer([ASKED, message | changes]).text, str)
    except UsageError as error:
        assert "is not read" in str(error)
