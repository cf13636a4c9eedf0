"""Lists of messages, alone or under a key, one conversation to a file or to a line."""

from __future__ import annotations

from collections.abc import Iterator

from ...model import Json, Pointer
from ..exchange import Dump, Skipped
from .entries import each

_KEYS = ("messages", "contents", "conversation", "conversations", "history", "input", "query")
_ANSWERS = ("response", "output")
_CONTENT = frozenset({"content", "parts", "tool_calls", "function_call", "value", "data", "kwargs"})
_BY_MODEL = ("assistant", "model", "ai", "gpt", "AIMessage", "AIMessageChunk")
_RECORDS_TRIED = 20


def name_of(value: Json) -> str | None:
    records = value[:_RECORDS_TRIED] if type(value) is list else [value]
    found = _is_conversation(value) or any(_is_conversation(_split(r)[0]) for r in records)
    return "messages" if found else None


def _speaker(message: Json) -> Json:
    if type(message) is not dict:
        return None
    if "lc" in message and type(message.get("id")) is list:
        return message["id"] and message["id"][-1]
    return message.get("role") or message.get("from") or message.get("type")


def _is_conversation(messages: Json) -> bool:
    """A list in which the model never speaks is a prompt, not a recording."""
    if type(messages) is not list or not all(map(_speaker, messages)):
        return False
    return any(
        (_speaker(message) in _BY_MODEL and not _CONTENT.isdisjoint(message))
        or (_speaker(message) == "function_call" and "call_id" in message)
        for message in messages
    )


def _split(record: Json) -> tuple[Json, dict[str, Json]]:
    """A record's messages, and its other fields."""
    if type(record) is not dict:
        return record, {}
    key = next((key for key in _KEYS if _starts_with_message(record.get(key))), None)
    keys = [key, *(key for key in _ANSWERS if _starts_with_message(record.get(key)))]
    messages = [message for key in keys if key for message in record[key]]
    return messages, {key: value for key, value in record.items() if key not in keys}


def _starts_with_message(value: Json) -> bool:
    return type(value) is list and bool(value) and bool(_speaker(value[0]))


def read_dumps(value: Json) -> Iterator[Dump | Skipped]:
    if _is_conversation(value):
        return iter([Dump(value, {}, ())])
    return each(value, (), _record)


def _record(record: Json, at: Pointer) -> Dump:
    return Dump(*_split(record), at)
