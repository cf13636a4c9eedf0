"""Messages and responses that a program holds, in any mix of formats, read as one conversation."""

from __future__ import annotations

import re
from typing import NamedTuple

from ..core.conversation import Conversation
from ..core.json_values import Json, JsonObject
from . import parts, pydantic_ai
from .dumps import read_message
from .fields import as_list
from .parts import Part
from .providers import PROVIDERS
from .shapes import ShapeError, expect_object, object_at
from .traces.messages import unusual_stop
from .turns import TurnBuilder

_HARMLESS_BLOCKS = ("refusal", "redacted_thinking", "reasoning", "mcp_list_tools", "compaction")
_MARKS_OF_A_REPLY = {"role": ("assistant", "model"), "type": ("ai",), "kind": ("response",)}
_UNFINISHED = ("incomplete", "in_progress", "suspended", "interrupted")
_MAY_HIDE_A_CALL = r"(?i)(?:tool|function)_?(?:call|use|invocation)s?$|^(?:calls|actions)$"


class Messages(NamedTuple):
    conversation: Conversation
    is_whole: bool
    """Whether they show the run from its start, and so every call that was made."""


def read_live_messages(items: list[Json]) -> Messages:
    """Read every item, or raise `ShapeError` with the number of the first that cannot be read."""
    builder, found = TurnBuilder(), list[Part]()
    for number, item in enumerate(items, start=1):
        try:
            read = _checked(_read(item))
        except ShapeError as error:
            raise ShapeError(f"item {number} is not read: {error}") from None
        # The items of one reply in the Responses API are no messages, and stay in one turn.
        if is_message(item):
            builder.add(found)
            found = []
        found += read
    builder.add(found)
    turns = builder.finished()
    opening = next((turn["from"] for turn in turns if turn["from"] != "system"), None)
    # A result without its call shows that the history was trimmed.
    is_cut = any(map(_is_summary, items)) or any(
        isinstance(block, dict) and block.get("type") in ("result", "compaction")
        for turn in turns
        for block in turn.get("blocks", ())
    )
    return Messages({"meta": {}, "turns": turns}, opening == "user" and not is_cut)


def is_message(value: Json) -> bool:
    """Tell whether a value is one message, or one response of a model."""
    if not isinstance(value, dict):
        return False
    is_langchain = "content" in value and value.get("type") in ("ai", "AIMessageChunk")
    is_response = any(provider.is_response(value) for provider in PROVIDERS)
    return "role" in value or is_langchain or is_response or pydantic_ai.is_message(value)


def _is_summary(item: Json) -> bool:
    marks = item.get("additional_kwargs") if isinstance(item, dict) else None
    return isinstance(marks, dict) and marks.get("lc_source") == "summarization"


def _read(item: Json) -> list[Part]:
    match item:
        case [str(role), str(content)]:
            item = {"role": role, "content": content}
        case {"type": "AIMessageChunk", "chunk_position": "last"}:
            item = {**item, "type": "ai"}
    message = expect_object(item, "it")
    if provider := next((one for one in PROVIDERS if one.is_response(message)), None):
        # Google's SDK runs tools itself, and keeps those turns beside the last reply.
        earlier = as_list(message.get("automatic_function_calling_history"))
        reply = provider.read_response(message).parts
        return [part for one in earlier for part in _read(one)] + _spoken(reply)
    plain = pydantic_ai.chat_messages(message) if pydantic_ai.is_message(message) else [message]
    found = parts.merged([part for one in plain for part in read_message(one)[1]])
    if any(message.get(key) in names for key, names in _MARKS_OF_A_REPLY.items()):
        return _spoken(found + parts.stop(unusual_stop(message) or _unfinished(message)))
    return found


def _unfinished(message: JsonObject) -> str:
    status = object_at(message, "response_metadata").get("status")
    states = (message.get("state"), message.get("status"), status)
    return next((str(state) for state in states if state in _UNFINISHED), "")


def _spoken(reply: list[Part]) -> list[Part]:
    """Return a reply's parts. An empty reply gets one, so that an earlier one is not the last."""
    return reply or parts.stop("empty")


def _checked(found: list[Part]) -> list[Part]:
    """Raise `ShapeError` for what the readers keep as it is, if it may hold words or calls."""
    for part in found:
        if part.kind == "reference":
            raise ShapeError("it is no message, or only refers to one")
        if part.kind != "block":
            continue
        fields = part.value if isinstance(part.value, dict) else {}
        if fields.get("type") == "options":
            if part.role == "user" and "role" in fields:
                raise ShapeError("its role is not one that we know")
            if part.role != "tools" and any(re.search(_MAY_HIDE_A_CALL, key) for key in fields):
                raise ShapeError("it has calls in a format that we do not know")
        elif part.role == "assistant" and fields.get("type") not in _HARMLESS_BLOCKS:
            raise ShapeError("it has content of a kind that we do not know")
    return found
