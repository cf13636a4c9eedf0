"""An exchange as an entry of the file, and the bytes of the response that an entry holds."""

from __future__ import annotations

import base64
import json
import re
from http import client

from ...core.errors import FixturegateError, InputError, note_caught
from ...core.json_values import Json, JsonObject, map_json
from ...read.bodies import Headers, decompressed
from ...read.exchange import Exchange, Stream
from ...read.routing import LOOPBACK, address_of
from ...read.traffic.contents import body_of, described
from ...syntax import json_text

MAX_BODY = 5 * 2**20

_TRANSPORT_HEADER = (
    r"content-(?:length|encoding|md5)|transfer-encoding|connection|keep-alive|date|server|via|vary"
    r"|age|alt-svc|nel|report-to|server-timing|strict-transport-security|content-security-policy.*"
    r"|access-control-.*|cf-.*|openai-(?:organization|project)|anthropic-organization-id"
)
_STRING_OR_SEPARATOR = r'"(?:[^"\\]++|\\.)*+"|([,:])'


def request_entry(exchange: Exchange) -> JsonObject:
    """Return a request as data, with a form by its fields and any upload by its digest.

    The headers are left out, since any of them may be a credential.
    """
    host, path, query = address_of(exchange)
    scheme = "http://" if host == LOOPBACK else "" if "://" in host or not host else "https://"
    entry: JsonObject = {"method": exchange.method, "url": f"{scheme}{host}{path}" or "/"}
    body = map_json(body_of(exchange.request), described)
    return entry | ({"query": query} if query else {}) | ({"body": body} if body != "" else {})


def response_entry(exchange: Exchange, sent: bytes | None, reason: str) -> JsonObject:
    """Return a response as data. `sent` is its body as it arrived, if that is known."""
    message = exchange.response
    entry: JsonObject = {"status": exchange.status}
    if reason and reason != client.responses.get(exchange.status):
        entry["reason"] = reason
    entry["headers"] = {
        name: values[0] if len(values) == 1 else values
        for name, values in sorted(message.headers.items())
        if not re.fullmatch(_TRANSPORT_HEADER, name)
    }
    if exchange.method == "HEAD" and "content-length" in message.headers:
        entry["headers"]["content-length"] = message.headers["content-length"][0]
    data = _written(message.body) if sent is None else sent
    if sent and "content-encoding" in message.headers:
        data = decompressed(sent, message.headers)
    return entry | _body_fields(data)


def _written(body: Json) -> bytes:
    """Return bytes for a body that is known only in its decoded form."""
    if isinstance(body, Stream):
        return b"".join(b"data: %b\n\n" % _written(event) for event in body.events)
    if isinstance(body, str):
        return body.encode(errors="replace")
    return body if isinstance(body, bytes) else json_text.dumps(body)


def _body_fields(data: bytes) -> JsonObject:
    if len(data) > MAX_BODY:
        raise FixturegateError(f"its response is larger than the limit of {MAX_BODY // 2**20} MiB")
    try:
        text = data.decode()
    except UnicodeDecodeError as error:
        note_caught(error)
        return {"base64": base64.b64encode(data).decode()}
    if text.lstrip().startswith(("{", "[")):
        try:
            value = json_text.loads(text)
        except InputError as error:
            note_caught(error)
        else:
            return {"json": value} | ({"layout": layout} if (layout := _layout_of(text)) else {})
    return {"text": text} if text else {}


def _layout_of(text: str) -> JsonObject:
    """Describe how JSON was written, since a tool may hand its text to the model as it is."""
    indent = re.match(r"[{\[]\n( +)", text)
    separator = next((one for one in re.finditer(_STRING_OR_SEPARATOR, text) if one[1]), None)
    layout = {
        "indent": len(indent[1]) if indent else 0,
        "spaces": not indent and separator and text.startswith(" ", separator.end()),
        "ascii": text.isascii() and "\\u" in text,
        "newline": text.endswith("\n"),
    }
    return {name: value for name, value in layout.items() if value}


def _laid_out(value: Json, layout: JsonObject) -> str:
    text = json_text.dumps(value, indent="indent" in layout).decode()
    if "indent" in layout:
        text = re.sub(r"(?m)^ +", lambda run: " " * (len(run[0]) // 2 * layout["indent"]), text)
    if layout.get("spaces"):
        text = re.sub(_STRING_OR_SEPARATOR, lambda one: one[0] + " " * bool(one[1]), text)
    if layout.get("ascii"):
        text = re.sub(r"[^\0-\x7f]+", lambda run: json.dumps(run[0])[1:-1], text)
    return text + "\n" * bool(layout.get("newline"))


def response_in(entry: JsonObject) -> tuple[int, Headers, bytes, str]:
    """Return the status, the headers, the body and the reason phrase of a response's entry."""
    if "json" in entry:
        body = _laid_out(entry["json"], entry.get("layout", {})).encode()
    elif "base64" in entry:
        body = base64.b64decode(entry["base64"])
    else:
        body = entry.get("text", "").encode()
    headers = {"content-length": [str(len(body))]} | {
        name: list(map(str, value)) if isinstance(value, list) else [str(value)]
        for name, value in entry.get("headers", {}).items()
    }
    status = int(entry["status"])
    return status, headers, body, entry.get("reason") or client.responses.get(status, "")
