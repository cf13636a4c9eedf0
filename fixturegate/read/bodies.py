"""From a body as a recorder stored it to JSON, a stream, text or bytes."""

from __future__ import annotations

from collections.abc import Callable

from ..errors import InputError
from ..model import Json, Pointer
from ..syntax import json_text
from .exchange import Message, Stream
from .streams import is_aws_stream, is_sse, read_aws_stream, read_ndjson, read_sse

Headers = dict[str, list[str]]

_MAGIC = {b"\x1f\x8b\x08": "gzip", b"\x28\xb5\x2f": "zstd"}
_MAX_CODINGS = 3


def decode(
    headers: Json, stored: Json, pointer: Pointer, unwrap: Callable[[Json], Json] | None = None
) -> Message:
    """`unwrap` undoes the recorder's own encoding, such as base64, or raises `ValueError`."""
    named = read_headers(headers)
    try:
        body = unwrap(stored) if unwrap else stored
    except (ValueError, TypeError):
        return Message(named, stored, pointer, "its base64 or hex is damaged")
    try:
        if isinstance(body, bytes):
            body = _from_bytes(_decompressed(body, named))
        if isinstance(body, str):
            body = _from_text(body, "".join(named.get("content-type", ())))
    except InputError as error:
        return Message(named, stored, pointer, error.message)
    return Message(named, "" if body is None else body, pointer)


def read_headers(stored: Json) -> Headers:
    """From a mapping, pairs, HAR's `name` and `value` objects, or Node's flat list."""
    pairs: Json = ()
    if hasattr(stored, "items"):
        pairs = stored.items()
    elif isinstance(stored, list | tuple):
        if all(isinstance(item, dict) for item in stored):
            pairs = ((item.get("name"), item.get("value")) for item in stored)
        elif all(isinstance(item, list | tuple) and len(item) == 2 for item in stored):
            pairs = stored
        else:
            pairs = zip(stored[::2], stored[1::2], strict=False)
    headers: Headers = {}
    for name, given in pairs:
        values = headers.setdefault((name if type(name) is str else _text(name)).lower(), [])
        for value in given if type(given) is list else (given,):
            values.append(value if type(value) is str else _text(value))
    return headers


def _text(value: Json) -> str:
    return value.decode("latin-1") if isinstance(value, bytes) else str(value)


def _decompressed(data: bytes, headers: Headers) -> bytes:
    # Recorders drop the header and keep the coding, or the reverse, so the bytes decide.
    declared = ",".join(headers.get("content-encoding", ())).lower().replace(" ", "").split(",")
    unmarked = [coding for coding in declared if coding in ("br", "deflate")]
    for _ in range(_MAX_CODINGS):
        coding = _MAGIC.get(data[:3]) or (unmarked.pop() if unmarked and data else None)
        if coding is None:
            break
        from ..syntax.compression import decompress

        try:
            data = decompress(data, coding)
        except InputError as error:
            if error.rule != "input/encoding" or isinstance(_from_bytes(data), bytes):
                raise
    return data


def _from_bytes(data: bytes) -> Stream | str | bytes:
    if is_aws_stream(data):
        return read_aws_stream(data)
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data


def _from_text(text: str, content_type: str) -> Json:
    start = text[:200].lstrip("\ufeff \t\r\n")
    if start.startswith(("{", "[")):
        text = text.removeprefix("\ufeff")
        try:
            return json_text.loads(text)
        except InputError:
            if stream := read_ndjson(text):
                return stream
            if "json" in content_type:
                raise
    elif is_sse(start, content_type):
        return read_sse(text.removeprefix("\ufeff"))
    elif start.startswith("\0") and is_aws_stream(data := text.encode(errors="replace")):
        return read_aws_stream(data)
    return text
