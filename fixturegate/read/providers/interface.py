"""What a provider is, and what its readers return."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import NamedTuple

from ...core.json_values import Json, JsonObject
from ..exchange import Exchange
from ..field_table import FieldTable
from ..parts import Part


class Prompt(NamedTuple):
    """What one request sent."""

    model: Json
    system: list[Part]
    messages: list[Json]
    """The raw messages. Each goes through `read_message` once, however often it is repeated."""
    tools: list[JsonObject]
    params: JsonObject
    follows: str = ""
    """The id under which the provider keeps the history so far."""
    keeps_setup: bool = False
    """Whether the provider keeps the system prompt and the tools under that id too."""


class Reply(NamedTuple):
    """What one response said."""

    parts: list[Part]
    handles: tuple[Json, ...] = ()
    """The ids by which a later request may follow this reply."""
    items: Mapping[str, list[Part]] = MappingProxyType({})
    """Pieces of the reply that a later request may refer to by id."""
    issued: tuple[Json, ...] = ()
    """The ids of things that the provider made, such as a container."""


def _never(*_: object) -> bool:
    return False


class Provider(NamedTuple):
    """One API's format: how to read it, and the signs by which it is recognised.

    The readers raise `ShapeError` for data of another shape. The signs are shown anything, and
    never raise. A `response` is a whole body, or the first event of a stream.
    """

    name: str

    read_request: Callable[[JsonObject], Prompt]
    read_message: Callable[[Json], list[Part]]
    read_response: Callable[[JsonObject], Reply]
    read_stream: Callable[[list[JsonObject]], Reply]

    recognises: Callable[[JsonObject, JsonObject], bool]
    """Whether a model call with this request and response is worth trying in this format."""
    is_response: Callable[[JsonObject], bool]
    """Whether a response alone proves a model call. Teams scrub URLs and requests."""
    starts_stream: Callable[[JsonObject], bool] = _never
    """Whether a saved list that starts with this is one stream, rather than several responses."""

    fields: FieldTable = FieldTable()
    """The fields of a reply that are read or are bookkeeping. All others are compared."""

    url_ending: str = ""
    """A pattern for how its URLs end. A model call to such a URL is tried in this format first."""
    url_proof: str = ""
    """A pattern for the URLs that are model calls whatever their bodies. Case is ignored."""
    url_hint: str = ""
    """A pattern to seek in a file that does not parse, where `url_ending` would not do."""

    owns_message: Callable[[JsonObject], bool] = _never
    """Whether a saved message is in this format, going by its own keys."""
    owns_block: Callable[[JsonObject, JsonObject], bool] = _never
    """Whether a saved message is in this format, given one block of its content and itself."""
    read_saved_tool: Callable[[JsonObject], list[JsonObject] | None] = lambda tool: None
    """Reads a tool that was saved beside messages, or returns None for another format's."""

    polled_object: str = ""
    """The `object` of a reply that can be made in the background and fetched until it is ready."""
    session_of: Callable[[Exchange], tuple[str, str]] | None = None
    """Gives the id of the session that holds the history, and the URL without that id."""


class ModelCall(NamedTuple):
    """One call of a model. A message dump is one call with no reply."""

    provider: str
    prompt: Prompt
    sent: list[Part]
    """The messages of the prompt, after its system parts."""
    reply: Reply | None = None
