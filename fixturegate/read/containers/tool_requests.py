"""Our own file of the requests that tools made, which stands beside a conversation."""

from __future__ import annotations

from collections.abc import Iterator
from urllib.parse import quote, urlencode

from ...core.json_values import Json, JsonObject, Pointer
from ..bodies import decode, from_base64
from ..exchange import TOOL_REQUESTS, Exchange, Skipped
from ..shapes import expect_object, object_at, required, required_object, required_text
from .entries import each, status_of
from .interface import TrafficContainer
from .wrappers import first_body

_BODIES = {"json": None, "text": None, "base64": from_base64}


def name_of(value: Json) -> str | None:
    is_ours = type(value) is dict and value.get("recorded_with") == TOOL_REQUESTS
    return TOOL_REQUESTS if is_ours and type(value.get("exchanges")) is list else None


def read(value: JsonObject) -> Iterator[Exchange | Skipped]:
    return each(value["exchanges"], ("exchanges",), exchange_in)


def exchange_in(given: Json, at: Pointer = ()) -> Exchange:
    """Read one entry of the file. Raises `ShapeError`."""
    entry = expect_object(given, "an entry")
    request, response = required_object(entry, "request"), required_object(entry, "response")
    url = quote(required_text(request, "url"), safe="/:@!$&'()*+,;=[]", errors="replace")
    query = urlencode(object_at(request, "query"), errors="replace")
    return Exchange(
        required_text(request, "method"),
        f"{url}?{query}".removesuffix("?"),
        status_of(required(response, "status")),
        decode(None, request.get("body"), (*at, "request", "body")),
        first_body(response, _BODIES, object_at(response, "headers"), (*at, "response")),
        at,
    )


_KNOWN = {
    "": "recorded_with results_digest",
    "exchanges": "tools",
    "exchanges.request": "method url query",
    "exchanges.response": "status reason headers layout",
}

CONTAINER = TrafficContainer(name_of, read, _KNOWN)
