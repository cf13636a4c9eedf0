"""Read what an SDK or an agent framework returned as an `Answer`, going by its shape alone."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..core.conversation import Turn
from ..core.errors import UsageError
from ..core.json_values import Json
from ..read.live_messages import is_message, read_live_messages
from ..read.python_objects import as_json
from ..read.shapes import ShapeError
from ..syntax.json_text import as_text
from .answer import Answer, answer_in
from .equality import spelt_values

_ORDINARY_STOPS = (None, "stop_sequence", "end_of_turn", "tool_use")
# LangGraph and LangChain end a run at its limit with these, as if the model had said them.
_LIMIT_NOTICES = ("Sorry, need more steps to process this request.", "Model call limits exceeded")
_UNFINISHED = "the run did not finish"


class _Run(NamedTuple):
    """The messages of a run, and what its framework says of it."""

    messages: Any
    output: object = None
    """What the framework gave its caller, which a validator or a tool may have made."""
    is_finished: bool | None = None
    """None for bare messages, which may be one step of a run."""


def answer_of_run(given: object) -> Answer | None:
    """Return the answer in a reply, a list of messages or a run's result, or else None.

    Raises `UsageError` if only a part of it can be read.
    """
    try:
        if (run := _run_in(given)) is None:
            return None
        conversation, is_whole = read_live_messages(as_json(run.messages))
        output = as_json(run.output, whole=True)
    except ShapeError as error:
        raise UsageError(f"the answer's messages cannot be scored, as {error}") from None
    except RecursionError:
        raise UsageError("the answer cannot be scored, as it contains itself") from None
    answer = answer_in(conversation)._replace(has_all_calls=is_whole)
    turns = conversation["turns"]
    if failure := _failure(run, turns, answer):
        return answer._replace(failure=failure)
    if answer.values is None and _is_waiting(turns[-1:]):
        # The words before a call are not the final answer.
        return answer._replace(text="", earlier=[*answer.earlier, answer.text])
    is_models_own = answer.values is not None or turns[-1]["from"] == "assistant"
    return answer if output is None else _with_output(answer, output, is_models_own=is_models_own)


def _run_in(given: Any) -> _Run | None:
    is_complete = getattr(given, "is_complete", True) and not any(
        getattr(given, name, None) for name in ("interruptions", "interrupts", "next")
    )
    if hasattr(given, "to_input_list"):
        output = getattr(given, "final_output", None)
        return _Run(_items_of(given), output, is_complete and output is not None)
    if hasattr(given, "all_messages"):
        return _Run(given.all_messages(), getattr(given, "output", None), is_complete)
    if hasattr(given, "interrupts"):
        # LangGraph wraps a state in a `GraphOutput` or a `StateSnapshot`.
        given = getattr(given, "value", None) or getattr(given, "values", None)
    state = given if isinstance(given, Mapping) else getattr(given, "__dict__", {})
    if isinstance(state.get("messages"), list | tuple):
        is_complete = is_complete and not state.get("__interrupt__")
        return _Run(state["messages"], state.get("structured_response"), is_complete)
    if isinstance(given, list | tuple):
        return _Run(given)
    return _Run([given]) if is_message(as_json(given)) else None


def _items_of(result: Any) -> list[Json]:
    """Return the items of an Agents SDK run, with the calls that a handoff's filter took out."""
    items: list[Json] = as_json(result.to_input_list())
    place = len(items)
    for response in reversed(getattr(result, "raw_responses", ())):
        ids = [item.get("call_id") for item in items]
        made = [item for item in as_json(response.output) if "call_id" in item]
        shown = [ids.index(call["call_id"]) for call in made if call["call_id"] in ids]
        lost = [call for call in made if call["call_id"] not in ids]
        # They go before whatever the next response said, so the run still ends as it did.
        start = min(shown) if shown else max(min(place, len(items) - 1), 0)
        results = [{"type": "function_call_output", "call_id": call["call_id"]} for call in lost]
        items[start:start] = lost if shown else lost + results
        place = start if made else place
    return items


def _last_reply(turns: list[Turn]) -> list[Turn]:
    """Return the assistant's last turns, and the results that follow them."""
    start = len(turns)
    for role in ("tools", "assistant"):
        while start and turns[start - 1]["from"] == role:
            start -= 1
    return turns[start:]


def _is_waiting(turns: list[Turn]) -> bool:
    """Tell whether the last reply made a call that has no result."""
    last = _last_reply(turns)
    answered = {result["ref"] for turn in last for result in turn.get("results", ())}
    made = (call for turn in last for call in turn.get("calls", ()) if not call.get("server"))
    return any(call["ref"] not in answered for call in made)


def _failure(run: _Run, turns: list[Turn], answer: Answer) -> str:
    """Say why there is no answer, or return "" if there is one."""
    last = _last_reply(turns)
    for turn in [turn for turn in last if turn["from"] == "assistant"][-1:]:
        blocks = (block for block in turn.get("blocks", ()) if isinstance(block, dict))
        if turn.get("stop") == "refusal" or any(one.get("type") == "refusal" for one in blocks):
            return "the model refused"
        if "error" in turn:
            return "the last reply is an error"
        if turn.get("stop") not in _ORDINARY_STOPS:
            return f"the last reply ended as `{turn['stop']}`"
    if run.is_finished is False or not last or answer.text.startswith(_LIMIT_NOTICES):
        return _UNFINISHED
    if answer.values is not None:
        return ""
    if run.is_finished and _is_waiting(turns):
        return _UNFINISHED
    if last[-1]["from"] == "tools":
        return _UNFINISHED if run.output is None else ""
    if _is_waiting(turns[-1:]):
        return ""  # A test of which tool is chosen may stop here.
    return "" if answer.text.strip() else "the last reply is empty"


def _with_output(answer: Answer, output: Json, *, is_models_own: bool) -> Answer:
    """Add what the framework returned. Of a structure, the model's own JSON stays the text."""
    earlier = [*answer.earlier, answer.wording]
    if isinstance(output, str):
        is_same = output == answer.text
        return answer if is_same else answer._replace(text=output, values=None, earlier=earlier)
    text = answer.text if is_models_own else as_text(output)
    earlier = earlier if answer.values is not None or not is_models_own else earlier[:-1]
    return answer._replace(text=text, values="\n".join(spelt_values(output)), earlier=earlier)
