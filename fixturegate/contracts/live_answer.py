"""Convert what a user's system returned, in any of the usual shapes, to an `Answer`."""

from __future__ import annotations

import json
from collections.abc import Mapping
from decimal import Decimal
from numbers import Real
from typing import Any, cast

from ..core.conversation import Call, Conversation, Turn, is_conversation
from ..core.errors import InputError, UsageError
from ..syntax import json_text
from .answer import Answer, ToolCall, answer_in
from .live_runs import answer_of_run

_TEXT_FIELDS = ("answer", "text", "output")
_CALL_FIELDS = ("calls", "tool_calls")
_UNKNOWN_SHAPE = (
    "a `{}` is no answer that we know. An answer must be text, a conversation, a mapping with"
    " `answer`, a model's reply, a list of messages or the result of an agent's run"
)


def live_answer(output: object, **given: Any) -> Answer:
    """Read text, a conversation, a mapping or what a framework returned. Raises `UsageError`.

    `calls`, `latency_ms`, `cost_usd` and `citations` may be keywords or keys of the mapping. A
    keyword wins.
    """
    fields: dict[str, Any] = dict(output) if isinstance(output, Mapping) else {"answer": output}
    said: object
    if isinstance(fields.get("turns"), list):
        said = answer_in(cast(Conversation, fields))
    elif not _names_its_answer(fields) and (said := answer_of_run(output)):
        fields = {}  # A message's or a state's own keys are not our keywords.
    else:
        said = next((fields[name] for name in _TEXT_FIELDS if name in fields), output)
        said = _answer_in_object(said) or said
    fields.update((name, value) for name, value in given.items() if value is not None)
    if not isinstance(said, Answer | str | None):
        raise UsageError(_UNKNOWN_SHAPE.format(type(said).__name__))
    answer = said if isinstance(said, Answer) else Answer(said or "")
    for name in _CALL_FIELDS:
        if name in fields:
            calls = [_tool_call(call) for call in fields[name] or ()]
            answer = answer._replace(calls=calls, call_turns=(), has_all_calls=True)
            if not isinstance(said, Answer):
                answer = _with_output(answer, calls)
            break
    citations = fields.get("citations") or ()
    return answer._replace(
        latency_ms=_figure(fields, "latency_ms"),
        cost_usd=_figure(fields, "cost_usd"),
        citations=[citations] if isinstance(citations, str) else list(citations),
    )


def _figure(fields: Mapping[str, Any], name: str) -> Any:
    if not isinstance(figure := fields.get(name), Real | Decimal | None):
        raise UsageError(f"`{name}` must be a number, not a `{type(figure).__name__}`")
    return figure


def _names_its_answer(fields: Mapping[str, Any]) -> bool:
    return "answer" in fields or isinstance(fields.get("output"), str)


def _answer_in_object(given: object) -> Answer | None:
    """Read our own `Fixture`, or what an SDK or a framework returned."""
    if hasattr(given, "turns") and is_conversation(stored := getattr(given, "conversation", None)):
        return answer_in(stored)
    return answer_of_run(given)


def _with_output(answer: Answer, calls: list[ToolCall]) -> Answer:
    """Take the answer from a last call to an output tool, unless it was given as text."""
    # A framework may have turned the arguments into Python's own types, such as `Decimal`.
    plain = json.loads(json.dumps(calls, default=str))
    made: list[Call] = [{"ref": "", "tool": tool, "args": args} for tool, args in plain]
    turns: list[Turn] = [{"from": "assistant", "calls": [call]} for call in made]
    if answer.text:
        turns.append({"from": "assistant", "text": answer.text})
    return answer_in({"meta": {}, "turns": turns})._replace(calls=calls, call_turns=())


def _field(holder: object, *names: str) -> Any:
    """Return the first of these keys or attributes that is not None."""
    values = (
        holder.get(name) if isinstance(holder, Mapping) else getattr(holder, name, None)
        for name in names
    )
    return next((value for value in values if value is not None), None)


def _tool_call(call: Any) -> ToolCall:
    """Read a `(tool, args)` pair, or a call of ours, OpenAI, Anthropic, Gemini or LangChain."""
    if isinstance(call, tuple) and len(call) == 2:
        tool, args = call
    else:
        call = _field(call, "function") or call
        tool, args = _field(call, "tool", "name"), _field(call, "args", "arguments", "input")
    if not isinstance(tool, str):
        raise UsageError("a call must be a (tool, args) pair, or have `tool` and `args`")
    if isinstance(args, str):
        try:
            args = json_text.loads(args)
        except InputError:
            args = None
    return ToolCall(tool, dict(args) if isinstance(args, Mapping) else {})
