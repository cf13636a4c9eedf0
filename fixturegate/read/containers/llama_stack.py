"""llama-stack's recordings: one request a file, and the SDK's objects in place of a body."""

from __future__ import annotations

from collections.abc import Iterator

from ...model import Json, JsonObject, Pointer
from ..bodies import decode
from ..exchange import Exchange, Skipped, Stream
from .entries import each, first, status_of

_OWN_KEYS = ("test_id", "headers", "provider_metadata")


def name_of(value: Json) -> str | None:
    entry = first(value)
    request, response = entry.get("request"), entry.get("response")
    if type(request) is not dict or type(response) is not dict:
        return None
    if "is_streaming" in response:
        return "llama-stack"
    return "request-response" if "url" in request and "body" in response else None


def read_traffic(value: Json) -> Iterator[Exchange | Skipped]:
    return each(value, (), _entry)


def _entry(entry: JsonObject, at: Pointer) -> Exchange:
    request, response = entry["request"], entry["response"]
    key = next((key for key in ("body", "payload") if key in request), None)
    # A recorded tool call, such as a web search, has its arguments where a body would be.
    sent = request[key] if key else {k: v for k, v in request.items() if k not in _OWN_KEYS}
    body = _data(response.get("body"))
    if type(body) is list:
        body = [_data(item) for item in body]
        if response.get("is_streaming"):
            is_text = body and all(type(item) is str for item in body)
            body = "\n".join(body) if is_text else Stream(body)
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
        decode(response.get("headers"), body, (*at, "response", "body")),
        at,
    )


def _data(item: Json) -> Json:
    return item["__data__"] if type(item) is dict and "__data__" in item else item
