"""HTTP Archives, as browsers, proxies, Playwright and Polly write them."""

from __future__ import annotations

from collections.abc import Iterator

from ...model import Json, JsonObject, Pointer
from ..bodies import decode
from ..exchange import Exchange, Message, Skipped
from .entries import each, first, from_base64, status_of


def name_of(value: Json) -> str | None:
    log = value.get("log") if type(value) is dict else None
    if type(log) is not dict or type(log.get("entries")) is not list:
        return None
    return "har" if "creator" in log or "request" in first(log["entries"]) else None


def read_traffic(value: JsonObject) -> Iterator[Exchange | Skipped]:
    return each(value["log"]["entries"], ("log", "entries"), _entry)


def _entry(entry: JsonObject, at: Pointer) -> Exchange:
    request, response = entry["request"], entry["response"]
    return Exchange(
        request["method"].upper(),
        str(request["url"]),
        status_of(response["status"]),
        _message(request, "postData", (*at, "request")),
        _message(response, "content", (*at, "response")),
        at,
    )


def _message(side: JsonObject, key: str, at: Pointer) -> Message:
    content, headers = side.get(key) or {}, side.get("headers")
    if "text" not in content:
        # A form, or the name of the file in which Playwright put the body.
        return decode(headers, content.get("params") or content.get("_file"), (*at, key))
    unwrap = None
    if content.get("encoding") == "base64":
        unwrap = _from_base64
    elif content.get("_isBinary"):
        unwrap = _from_hex
    return decode(headers, content["text"], (*at, key, "text"), unwrap)


def _chunks(text: Json) -> list[str]:
    """Polly writes a body that came in chunks as a JSON list of them."""
    return str.translate(text, dict.fromkeys(b'[]" ')).split(",")


def _from_base64(text: Json) -> bytes:
    return b"".join(map(from_base64, _chunks(text)))


def _from_hex(text: Json) -> bytes:
    return bytes.fromhex("".join(_chunks(text)))
