"""The provider-neutral pieces that messages are broken into, and that turns are built from.

A function that makes a part returns a list, which is empty when there is nothing to say.
"""

from __future__ import annotations

import hashlib
import re
from binascii import a2b_base64
from collections.abc import Container
from typing import Literal, NamedTuple

from ..core.conversation import CallContent, ResultContent, Role
from ..core.errors import InputError
from ..core.json_values import Json, JsonObject
from ..syntax import json_text
from .fields import content_only, is_empty, rest, without_ids
from .shapes import expect_text

PartKind = Literal[
    "text",
    "thinking",
    "media",
    "call",
    "result",
    "data",
    "block",
    "note",
    "reference",
    "stop",
    "error",
]
Key = tuple[str, str, str | bytes]

_TOOL_USE_ENDS = frozenset({"tool_calls", "tool_call", "tool_use", "function_call"})
_ORDINARY_ENDS = _TOOL_USE_ENDS.union(
    ("stop", "end_turn", "complete", "completed", "finish", "finished", "eos", "eos_token"),
    ("endoftext", "finish_reason_unspecified"),
)
_NEUTRAL_ENDS = {
    **dict.fromkeys(("max_tokens", "max_output_tokens", "model_length"), "length"),
    **dict.fromkeys(("safety", "content_filtered", "error_toxic"), "content_filter"),
}
_HANDOFF_SUMMARY = "For context, here is the conversation so far"
"""The Agents SDK may hand the history on as text that starts so, with the provider's ids in it."""
_URL_SAFE = str.maketrans("-_", "+/")


class Part(NamedTuple):
    """One piece of a message, such as a stretch of text or a tool call."""

    role: Role
    """Whose message holds it: a result from a tool that the provider ran is the assistant's."""
    kind: PartKind
    value: Json
    key: Key
    """It is equal for parts that say the same, whatever their ids."""
    id: str = ""
    """The id of a call, or of the call that a result answers."""
    name: str = ""
    """The tool that a result says it is from."""


def _part(role: Role, kind: PartKind, value: Json, id: Json = "", name: Json = "") -> list[Part]:
    content = value if type(value) is str else json_text.identity(value)
    tool = expect_text(name, "the name of a result's tool")
    return [Part(role, kind, value, (role, kind, content), str(id or ""), tool)]


def text(role: Role, value: Json) -> list[Part]:
    if type(value) is str and value.startswith(_HANDOFF_SUMMARY):
        value = re.sub(
            r'("(?:call_id|id|response_id|encrypted_content)": ")[^"]*', r"\1<id>", value
        )
    return _part(role, "text", value) if expect_text(value, "what was said") else []


def thinking(value: Json) -> list[Part]:
    return _part("assistant", "thinking", value) if expect_text(value, "the thinking") else []


def media(
    role: Role, kind: Json, data: Json = None, url: Json = None, more: JsonObject | None = None
) -> list[Part]:
    """Make a part for an image, a sound or a file.

    `data` is base64 or bytes. `url` may also be a `data:` URL, or the id of an uploaded file.
    """
    if isinstance(given := data or url, str) and given.startswith("data:"):
        kind, data, url = given.partition(",")[0][5:].removesuffix(";base64") or kind, given, None
    digest = hashlib.sha256(content).hexdigest() if (content := file_content(data)) else None
    value = {"type": kind, "sha256": digest, "url": url}
    return _part(role, "media", rest(value, ()) | content_only(more or {}))


def file_content(data: Json) -> bytes:
    """Return the bytes for which a media part has a digest. `data` may be a `data:` URL."""
    if isinstance(data, str) and data.startswith("data:"):
        data = data.partition(",")[2]
    if not data or isinstance(data, bytes):
        return data or b""
    if not isinstance(data, str):
        return json_text.identity(data)
    try:
        standard = data.translate(_URL_SAFE) if "-" in data or "_" in data else data
        return a2b_base64(standard + "=" * (-len(data) % 4), strict_mode=True)
    except ValueError:
        return json_text.dumps(data)


def parsed(value: Json) -> Json:
    """Parse a string that holds a JSON object or array. Return any other value as it is."""
    if type(value) is str and value.lstrip().startswith(("{", "[")):
        try:
            return json_text.loads(value)
        except InputError:
            pass
    return value


def call(tool: Json, arguments: Json, id: Json = "", *, server: bool = False) -> list[Part]:
    args = {} if arguments is None or arguments == "" else parsed(arguments)
    if not expect_text(tool, "a tool's name").strip():
        return block("assistant", {"type": "call", "args": args}) if args else []
    value: CallContent = {"tool": tool, "args": args}
    if type(args) is not dict:
        raw = arguments if type(arguments) is str else json_text.dumps(arguments).decode()
        value |= {"args": {}, "raw_args": raw}
    if server:
        value["server"] = True
    return _part("assistant", "call", value, id)


def result(
    output: Json, id: Json = "", name: Json = "", *, failed: Json = False, server: bool = False
) -> list[Part]:
    value: ResultContent = {"output": parsed(output)}
    if failed:
        value["is_error"] = True
    return _part("assistant" if server else "tools", "result", value, id, name)


def output_of(content: list[Part]) -> Json:
    """Return a tool's output, where it was given as a message's content."""
    values = [parsed(part.value) for part in content]
    if len(content) == 1 and content[0].kind in ("text", "data"):
        return values[0]
    return values or ""


def block(role: Role, value: Json) -> list[Part]:
    """Make a part for content of a kind that has no field of its own in a turn."""
    kept = content_only(value, by_team=role != "assistant")
    return [] if is_empty(kept) else _part(role, "block", kept)


def data(value: Json) -> list[Part]:
    """Make a part of a tool's own data, for `output_of`. Every key of it is kept."""
    return _part("tools", "data", value)


def options(role: Role, fields: JsonObject, known: Container[str]) -> list[Part]:
    """Make a part of the fields that are not among `known`, such as `cache_control`."""
    others = rest(fields, known)
    if others and (others := content_only(others)):
        return _part(role, "block", {"type": "options", **others})
    return []


def note(kind: str, value: Json) -> list[Part]:
    """Make a part for what comes with a reply and is not sent back, such as citations."""
    if is_empty(value) or is_empty(kept := content_only(value)):
        return []
    return _part("assistant", "note", {"type": kind, kind: kept})


def first_choice(replies: list[list[Part]]) -> list[Part]:
    """Return the first of several alternative replies, with each other one as a note on it."""
    found = list(replies[0]) if replies else []
    for other in replies[1:]:
        found += _part("assistant", "note", _listing("other_choice", other))
    return found


def disagreement(streamed: list[Part], final: list[Part]) -> list[Part]:
    """Make a note of what was streamed but is not in the final reply.

    Some streams end by repeating the whole reply, and a client may act on either.
    """

    def gist(part: Part) -> object:
        return "".join(part.value.split()) if type(part.value) is str else part.key

    said = {part.key for part in final}
    odd = [p for p in streamed if p.kind in ("text", "thinking", "call") and p.key not in said]
    gists = set(map(gist, final)) if odd else set()
    odd = [part for part in odd if gist(part) not in gists]
    return _part("assistant", "note", _listing("streamed_differently", odd)) if odd else []


def _listing(kind: str, content: list[Part]) -> JsonObject:
    return {"type": kind, "content": [{part.kind: part.value} for part in content]}


def stop(reason: Json) -> list[Part]:
    """Make a part for why a reply ended, unless it ended in the ordinary way."""
    word = expect_text(reason, "the reason for stopping").lower()
    if not word or word in _ORDINARY_ENDS:
        return []
    return _part("assistant", "stop", _NEUTRAL_ENDS.get(word, word))


def ending(reason: Json, reply: list[Part]) -> list[Part]:
    """Do as `stop` does, and also keep an ordinary reason that contradicts the reply's calls.

    This is for APIs that have a reason for tool use, since agent loops branch on it.
    """
    word = expect_text(reason, "the reason for stopping").lower()
    if word not in _ORDINARY_ENDS:
        return stop(word)
    has_calls = any(part.kind == "call" and "server" not in part.value for part in reply)
    if has_calls == (word in _TOOL_USE_ENDS):
        return []
    return _part("assistant", "stop", "end_of_turn" if has_calls else "tool_use")


def error(details: Json, status: int = 0) -> list[Part]:
    if type(details) is list and len(details) == 1:
        details = details[0]
    if type(details) is not dict:
        details = {"message": details}
    elif type(details.get("error")) is dict:
        details = rest(details, ("error", "type")) | details["error"]
    value = without_ids(content_only(rest(details, ("sequence_number",))))
    if status:
        value = {"http_status": status, **value}
    return _part("assistant", "error", value)


def reference(id: str) -> list[Part]:
    """Make a part that stands for an item of an earlier reply, which the provider has kept."""
    return _part("assistant", "reference", "an item that is not in this recording", id)


def merged(pieces: list[Part]) -> list[Part]:
    """Join the assistant's text, and its thinking, where only chunks or citations divide it."""
    if len(pieces) < 2:
        return pieces
    groups: list[list[Part]] = []
    growing: dict[str, list[Part]] = {}
    for part in pieces:
        if part.role == "assistant" and part.kind in ("text", "thinking"):
            if part.kind not in growing:
                groups.append(growing.setdefault(part.kind, []))
            growing[part.kind].append(part)
        else:
            groups.append([part])
            if part.kind not in ("note", "block"):
                growing = {}
    return [group[0] if len(group) == 1 else _joined(group) for group in groups]


def _joined(group: list[Part]) -> Part:
    return _part("assistant", group[0].kind, "".join(part.value for part in group))[0]
