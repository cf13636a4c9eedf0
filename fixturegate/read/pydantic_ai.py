"""pydantic-ai's requests and responses, rewritten as messages of Chat Completions."""

from __future__ import annotations

from ..core.json_values import JsonObject
from ..syntax.json_text import as_text
from .shapes import ShapeError, required_objects, required_text

_SPOKEN = {"system-prompt": "system", "user-prompt": "user", "retry-feedback": "user"}
_CALLS = ("tool-call", "builtin-tool-call")
_RESULTS = ("tool-return", "builtin-tool-return", "retry-prompt")


def is_message(message: JsonObject) -> bool:
    return message.get("kind") in ("request", "response") and "parts" in message


def chat_messages(message: JsonObject) -> list[JsonObject]:
    """Return a message for each part. Raises `ShapeError` for a reply's part of an unknown kind."""
    is_reply = message["kind"] == "response"
    found = (_message(part, is_reply=is_reply) for part in required_objects(message, "parts"))
    return [one for one in found if one]


def _message(part: JsonObject, *, is_reply: bool) -> JsonObject | None:
    kind, content = required_text(part, "part_kind"), part.get("content", "")
    if kind == "text":
        return {"role": "assistant", "content": content}
    if kind in _CALLS:
        call = {"name": part.get("tool_name"), "args": part.get("args")}
        return {"role": "assistant", "tool_calls": [call | {"id": part.get("tool_call_id")}]}
    if kind in _RESULTS and part.get("tool_name"):
        ids = {"name": part["tool_name"], "tool_call_id": part.get("tool_call_id")}
        return {"role": "tool", "content": as_text(content), **ids}
    if kind in _SPOKEN or kind in _RESULTS:
        return {"role": _SPOKEN.get(kind, "user"), "content": as_text(content)}
    if kind == "compaction":
        return {"role": "assistant", "content": [{"type": kind}]}
    if is_reply and kind not in ("thinking", "file"):
        raise ShapeError("a reply has a part of a kind that is not read")
    # The other parts of a request say how the agent is set up.
    return None
