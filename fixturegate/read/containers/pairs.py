"""A `request` and a `response`, or a list of such pairs: llama-stack, ExVCR, PHP-VCR and others.

llama-stack keeps the SDK's objects in place of a response's body.
"""

from __future__ import annotations

from collections.abc import Iterator

from ...model import Json, JsonObject, Pointer
from ..bodies import decode
from ..exchange import Exchange, Skipped, Stream
from .entries import each, first, status_of

_OWN_KEYS = ("test_id", "headers", "provider_metadata")


def name_of(value: Json) -> str | None:
    entry = first(_pairs(value)[0])
    request, response = entry.get("request"), entry.get("response")
    if type(request) is not dict or type(response) is not dict:
        return None
    if "is_streaming" in response:
        return "llama-stack"
    return (
        "request-response"
        if "url" in request and ("body" in response or "chunks" in response)
        else None
    )


def _pairs(value: Json) -> tuple[Json, Pointer]:
    is_wrapped = type(value) is dict and "recordings" in value
    return (value["recordings"], ("recordings",)) if is_wrapped else (value, ())


def read_traffic(value: Json) -> Iterator[Exchange | Skipped]:
    return each(*_pairs(value), _entry)


def _entry(entry: JsonObject, at: Pointer) -> Exchange:
    request, response = entry["request"], entry["response"]
    keys = [key for key in ("body", "payload", "request_body") if key in request]
    key = max(keys, key=lambda key: bool(request[key]), default=None)
    # A recorded tool call, such as a web search, has its arguments where a body would be.
    sent = request[key] if key else {k: v for k, v in request.items() if k not in _OWN_KEYS}
    place = "chunks" if response.get("chunks") else "body"
    body = _data(response.get(place))
    if type(body) is list:
        body = [_data(item) for item in body]
        if response.get("is_streaming") or place == "chunks":
            body = _stream(body)
    status = response.get("status") or response.get("status_code") or 200
    if response.get("is_exception"):
        failure = response.get("exception_data") or {}
        status = failure.get("status_code") or 0
        body = failure.get("body") or failure or response.get("exception_message")
    return Exchange(
        request.get("method", "POST").upper(),
        str(request.get("url", "")),
        status_of(status),
        decode(request.get("headers"), sent, (*at, "request", key) if key else (*at, "request")),
        decode(response.get("headers"), body, (*at, "response", place)),
        at,
    )


def _stream(chunks: list[Json]) -> Stream | str:
    """The SDK's objects, pieces of the body, or its lines."""
    if not chunks or any(type(chunk) is not str for chunk in chunks):
        return Stream(chunks)
    return ("" if any("\n" in chunk for chunk in chunks) else "\n\n").join(chunks)


def _data(item: Json) -> Json:
    return item["__data__"] if type(item) is dict and "__data__" in item else item
