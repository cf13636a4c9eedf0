"""From a body as a recorder stored it to JSON, a stream, text or bytes."""

from __future__ import annotations

from binascii import a2b_base64
from collections.abc import Callable
from contextlib import suppress

from ..core import rules
from ..core.errors import InputError
from ..core.json_values import Json, Pointer
from ..syntax import json_text
from ..syntax.compression import coding_of, decompress
from .exchange import Message, Stream
from .framing import is_aws_stream, is_sse, read_aws_stream, read_ndjson, read_sse
from .shapes import ShapeError

Headers = dict[str, list[str]]
Unwrap = Callable[[Json], Json] | None

_MAX_CODINGS = 3
_IN_BASE64 = ("H4sI", "KLUv", "eyJ", "ewog", "W3s", "ZGF0YT", "ZXZlbnQ6")
"""How gzip, zstd, JSON and server-sent events begin once they are in base64."""
_AROUND_CHUNKS = dict.fromkeys(b'[]" \t\r\n')


def decode(headers: Json, stored: Json, pointer: Pointer = (), unwrap: Unwrap = None) -> Message:
    """Undo every encoding of a body. Bad data does not raise: it sets the message's `problem`.

    `unwrap` undoes the recorder's own encoding, such as base64, or raises `ShapeError`.
    """
    named = read_headers(headers)
    try:
        body = (unwrap or _from_undeclared_encoding)(stored)
    except ShapeError:
        return Message(named, stored, pointer, "its base64 or hex is damaged")
    try:
        if isinstance(body, bytes):
            body = _from_bytes(decompressed(body, named))
            if isinstance(body, bytes):
                body = _try_decompressing(body)
        if isinstance(body, str):
            body = _from_text(body, "".join(named.get("content-type", ())))
    except InputError as error:
        return Message(named, stored, pointer, error.message.replace("the file", "it"))
    return Message(named, "" if body is None else body, pointer)


def from_base64(stored: Json) -> bytes:
    chunks = _chunks(stored)
    try:
        return b"".join(a2b_base64(chunk, strict_mode=True) for chunk in chunks)
    except ValueError:
        raise ShapeError("the body is not base64") from None


def from_hex(stored: Json) -> bytes:
    chunks = _chunks(stored)
    try:
        return bytes.fromhex("".join(chunks))
    except ValueError:
        raise ShapeError("the body is not hex") from None


def _chunks(stored: Json) -> list[str]:
    """Return the chunks of an encoded body. Polly writes the list of them as JSON text."""
    pieces = stored if type(stored) is list else [stored]
    if any(type(piece) is not str for piece in pieces):
        raise ShapeError("an encoded body is not text")
    return ",".join(pieces).translate(_AROUND_CHUNKS).split(",")


def _from_undeclared_encoding(stored: Json) -> Json:
    """Undo base64 or hex if the body looks so. Few of the serialisers that use them say so."""
    start = stored[0] if type(stored) is list and stored else stored
    if type(start) is str and not start.startswith("{"):
        start = start[:20].removeprefix('["')
        with suppress(ShapeError):
            if start.startswith(_IN_BASE64):
                return from_base64(stored)
            if start.startswith("base64:") and type(stored) is str:
                return from_base64(stored.removeprefix("base64:"))
            if start.startswith("AA") and is_aws_stream(data := from_base64(stored)):
                return data
            if start.startswith("1f8b08"):
                return from_hex(stored)
    return stored


def read_headers(stored: Json) -> Headers:
    """Read headers from a mapping, pairs, HAR's `name` and `value` objects or Node's flat list."""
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


def decompressed(data: bytes, headers: Headers) -> bytes:
    """Undo a body's compression, if it has any. Raises `InputError`."""
    # Recorders drop the header and keep the coding, or the reverse, so the bytes decide.
    declared = ",".join(headers.get("content-encoding", ())).lower().replace(" ", "").split(",")
    unmarked = [coding for coding in declared if coding in ("br", "deflate")]
    for _ in range(_MAX_CODINGS):
        # Text can begin as deflate does, so that coding needs the header's word.
        if (coding := coding_of(data)) in ("", "deflate"):
            if not (unmarked and data):
                break
            coding = unmarked.pop()
        try:
            data = decompress(data, coding)
        except InputError as error:
            if error.rule != rules.INPUT_ENCODING or isinstance(_from_bytes(data), bytes):
                raise
    return data


def _try_decompressing(data: bytes) -> Json:
    """Try brotli and deflate, which have no signature, since teams scrub the header naming them."""
    for coding in ("br", "deflate"):
        with suppress(InputError):
            body = _from_bytes(decompress(data, coding))
            # Other bytes can decompress by chance, but not to an object or a stream.
            body = _from_text(body, "") if isinstance(body, str) else body
            if isinstance(body, dict | list | Stream):
                return body
    return data


def _from_bytes(data: bytes) -> Stream | str | bytes:
    if is_aws_stream(data):
        return read_aws_stream(data)
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data


def _from_text(text: str, content_type: str) -> Json:
    # Gateways keep a slow request alive with any amount of white space.
    start = text.lstrip("\ufeff \t\r\n")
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
