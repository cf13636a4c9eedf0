"""One request and its response, decoded, whichever recorder stored them."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from ..core.json_values import Json, JsonObject, Pointer

TOOL_REQUESTS = "fixturegate"
"""The recorder's name for our own file of the requests that tools made."""


class Stream(NamedTuple):
    """A streamed body: the payload of each event, parsed where it is JSON."""

    events: list[Json]
    has_done_event: bool | None = None
    """Whether server-sent events end with `[DONE]`. It is None in any other framing."""


class Message(NamedTuple):
    """An HTTP request or response."""

    headers: dict[str, list[str]]
    """Names are in lower case."""
    body: Json | Stream | str | bytes
    """With every encoding undone. `bytes` only for what is not text, such as an image."""
    pointer: Pointer
    """Where the body stands in the document."""
    problem: str = ""
    """Why the body could not be decoded; `body` is then as the recorder stored it."""


class Exchange(NamedTuple):
    method: str
    url: str
    status: int
    """0 when no response was recorded."""
    request: Message
    response: Message
    pointer: Pointer


class FetchedCall(NamedTuple):
    """A reply that was fetched by its id or in a batch, as the call that it would be by itself."""

    exchange: Exchange
    params: JsonObject
    """What was fetched beside the reply, and is not in its request."""


class Dump(NamedTuple):
    """A conversation that was saved as a list of messages, without its HTTP."""

    messages: list[Json]
    fields: JsonObject
    """What stands beside the messages: the model, tools, and anything else that matters."""
    pointer: Pointer


class Skipped(NamedTuple):
    """An entry of a file that could not be read, and why."""

    cause: str
    entry: Json
    pointer: Pointer
    exchange: Exchange | None = None
    """The entry as an exchange, if it was decoded and only has no place in a conversation."""


@lru_cache(256)
def bare_url(url: str) -> str:
    """Return a URL without the query, the fragment and a final slash."""
    return url.partition("?")[0].partition("#")[0].rstrip("/")


def first_object(body: Json) -> JsonObject:
    """Return the body or its first event, which tells one provider from another, or else {}."""
    events = body.events if isinstance(body, Stream) else body if type(body) is list else [body]
    return events[0] if events and type(events[0]) is dict else {}


def without_bodies(
    value: Json,
    messages: list[Message],
    on_the_way: Callable[[JsonObject, Pointer], None] | None = None,
    at: Pointer = (),
) -> Json:
    """Return a parsed file without these messages' stored bodies.

    Only what leads to a body is copied. `on_the_way` may change each object that was.
    """
    below: dict[str | int, list[Message]] = {}
    for message in messages:
        if len(message.pointer) > len(at):
            below.setdefault(message.pointer[len(at)], []).append(message)
        elif value is message.body or is_encoded(value):
            return None
        else:
            body = message.body
            value = _only_wrappers(value, body.events if isinstance(body, Stream) else body)
    if not below or not isinstance(value, dict | list):
        return value
    copy: Json = value.copy()
    if on_the_way and isinstance(copy, dict):
        on_the_way(copy, at)
    for step, inner in below.items():
        if step in (value if isinstance(value, dict) else range(len(value))):
            copy[step] = without_bodies(copy[step], inner, on_the_way, (*at, step))
    return copy


def _only_wrappers(stored: Json, body: Json) -> Json:
    """Return what a recorder put around a parsed body, or around each of its chunks."""
    if stored is body:
        return None
    if type(stored) is dict:
        return {key: None if inner is body else inner for key, inner in stored.items()}
    if type(stored) is list and type(body) is list and len(stored) == len(body):
        return list(map(_only_wrappers, stored, body))
    return stored


def is_encoded(stored: Json) -> bool:
    """Whether a body is stored as text or bytes, whole or in pieces, rather than parsed."""
    pieces = stored if isinstance(stored, list) else [stored]
    return all(isinstance(piece, str | bytes) for piece in pieces)
