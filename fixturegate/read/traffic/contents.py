"""A body as data that a person can read: forms by field, media by digest, vectors set aside."""

from __future__ import annotations

import hashlib
import re
import struct
from binascii import a2b_base64
from collections.abc import Iterable, Sequence
from contextlib import suppress
from urllib.parse import parse_qsl

from ...core.errors import InputError
from ...core.json_values import Json, JsonObject, Pointer, plain_key
from ...syntax import json_text
from ..exchange import Message, Stream
from ..framing import read_ndjson

_SHORTEST_MEDIA = 400
_LONG_LIST = 32
_LARGEST_COMPONENT = 1e6
_DATA_URL = r"data:([\w.+/-]*)(?:;[\w=.-]+)*;base64,"
_URL_SAFE = str.maketrans("-_", "+/")
_VECTOR_HOLDER = r"embedding|vector"
_VECTOR_KEY = r"\w*(?:embedding|vector)s?|values?|data|dense|float\d*|u?int8|u?binary|base64|"


def described(value: Json) -> Json:
    """Return a scalar as it is, but bytes by size and digest, since no mask reaches into them."""
    if type(value) is bytes:
        return f"({len(value):,} bytes, digest {hashlib.sha256(value).hexdigest()[:16]})"
    return value


class Contents:
    """Reads the bodies of one exchange, and collects their vectors."""

    def __init__(self, *, returns_vectors: bool):
        self.vectors: dict[Pointer, Sequence[float]] = {}
        self._returns_vectors = returns_vectors

    def read(self, body: Json, side: str) -> Json:
        return self._value(body, (side,), may_parse=True)

    def _value(self, value: Json, at: Pointer, *, may_parse: bool) -> Json:
        if isinstance(value, dict):
            return {k: self._value(v, (*at, k), may_parse=may_parse) for k, v in value.items()}
        may_be_vector = isinstance(value, list | str) and self._is_place_of_vector(at)
        if may_be_vector and (vector := _vector(value)):
            self.vectors[at] = vector
            return f"(vector of {len(vector):,})"
        if isinstance(value, list):
            if len(value) > _LONG_LIST and _are_numbers(value):
                # As words, a list of token ids makes one change instead of hundreds.
                return json_text.dumps(value).decode().replace(",", ", ")
            return [self._value(v, (*at, n), may_parse=may_parse) for n, v in enumerate(value)]
        if type(value) is not str:
            return described(value)
        # Parsing only once keeps the depth within what can be written again.
        if may_parse and (data := _data_in(value)):
            return self._value(data, at, may_parse=False)
        return _without_media(value)

    def _is_place_of_vector(self, at: Pointer) -> bool:
        """Only a name proves a vector. Between two series of prices, a cosine hides a change."""
        keys = [plain_key(step) for step in at[1:] if isinstance(step, str)]
        if self._returns_vectors and at[0] == "response":
            return re.fullmatch(_VECTOR_KEY, "".join(keys[-1:])) is not None
        is_named = re.search(_VECTOR_HOLDER, " ".join(keys[-2:]))
        return bool(is_named and re.fullmatch(_VECTOR_KEY, keys[-1]))


def _are_numbers(items: list[Json]) -> bool:
    return all(kind is int or issubclass(kind, float) for kind in set(map(type, items)))


def _vector(value: str | list[Json]) -> Sequence[float]:
    """Return the numbers of a list, or of 32-bit floats in base64. Other values give none."""
    numbers: Sequence[float] = ()
    if isinstance(value, list):
        numbers = value if _are_numbers(value) else ()
    elif (data := _from_base64(value)) and len(data) >= 32 and len(data) % 4 == 0:
        numbers = struct.unpack(f"<{len(data) // 4}f", data)
    # Bytes of another kind, read as floats, hold huge values or NaN.
    is_sound = len(numbers) > 2 and all(abs(number) < _LARGEST_COMPONENT for number in numbers)
    return numbers if is_sound else ()


def _from_base64(text: str) -> bytes:
    try:
        return a2b_base64(text.translate(_URL_SAFE) + "=" * (-len(text) % 4), strict_mode=True)
    except ValueError:
        return b""


def _without_media(text: str) -> Json:
    if (header := re.match(_DATA_URL, text)) and (data := _from_base64(text[header.end() :])):
        return f"{header[1]} {described(data)}"
    # Words on lines of their own are valid base64 too.
    may_be_media = len(text) >= _SHORTEST_MEDIA and re.match(r"\S{60}", text)
    if may_be_media and (data := _from_base64(text.replace("\n", ""))):
        return described(data)
    return described(text.encode(errors="surrogatepass")) if "\0" in text else text


def _data_in(text: str) -> Json:
    """Return the JSON or the JSON lines that a text holds, or None."""
    if not text.startswith(("{", "[")):
        return None
    with suppress(InputError):
        return json_text.loads(text)
    stream = read_ndjson(text)
    return stream.events if stream else None


def body_of(message: Message) -> Json:
    """Return a body with a stream as the list of its events, and a form as its fields."""
    body = message.body
    if isinstance(body, Stream):
        return body.events
    if isinstance(body, str | bytes) and (parts := _multipart(body)):
        return by_name(parts)
    is_form = "urlencoded" in "".join(message.headers.get("content-type", ()))
    if is_form and type(body) is str:
        with suppress(ValueError):
            fields = parse_qsl(body, keep_blank_values=True, strict_parsing=True, errors="strict")
            return by_name(fields) or body
    return body


def by_name(fields: Iterable[tuple[str, Json]]) -> JsonObject:
    """Return a form's fields as an object, with a list for a name that is repeated."""
    named: dict[str, list[Json]] = {}
    for name, value in fields:
        named.setdefault(name, []).append(value)
    return {name: values if len(values) > 1 else values[0] for name, values in named.items()}


def _multipart(body: str | bytes) -> list[tuple[str, Json]]:
    """Return each part with its name, or nothing unless the whole body is well-formed multipart.

    The first line gives the boundary, since teams scrub the header that names it.
    """
    if body[:2] not in ("--", b"--"):
        return []
    data = body if isinstance(body, bytes) else body.encode(errors="surrogatepass")
    if not (first := re.match(rb"(--[^\r\n]{1,200})(\r?\n)", data)):
        return []
    boundary, newline = first.groups()
    *pieces, end = data[len(boundary) :].split(newline + boundary)
    parts = [piece.partition(newline * 2) for piece in pieces]
    if end.strip() != b"--" or not all(gap for _, gap, _ in parts):
        return []
    return [_part(head.decode(errors="replace"), content) for head, _, content in parts]


def _part(head: str, data: bytes) -> tuple[str, Json]:
    def found(pattern: str) -> str:
        match = re.search(pattern, head, re.IGNORECASE)
        return match[1].strip('"') if match else ""

    content: Json = data
    with suppress(UnicodeDecodeError):
        content = data.decode()
    name, filename = (found(rf'\b{key}\*?=("[^"]*"|[^;\s]*)') for key in ("name", "filename"))
    if filename:
        content = {"name": filename, "type": found(r"content-type: *([^\r\n]*)"), "data": content}
    return name or "part", content
