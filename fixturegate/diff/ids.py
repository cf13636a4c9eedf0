"""Ids that a tool minted: which they are, and replacing them wherever they are echoed."""

from __future__ import annotations

import hashlib
import re
import string
from collections.abc import Callable, Mapping
from functools import lru_cache

from ..model import Json
from ..syntax.json_text import dumps

_UUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
_TOKEN = re.compile(r"[A-Za-z0-9_-]{8,}")
_PIECE = re.compile(rf"(?<![A-Za-z0-9])(?:{_UUID}|[A-Za-z0-9]{{8,}})(?![A-Za-z0-9])")
_WORD = re.compile(r"(?=[A-Z]?[a-z]*[aeiouy]|[AEIOU])[A-Z]?[a-z]{2,}")
_ID_KEY = re.compile(r"(?:^|_)(?:ids?|uuids?|guid|uid|ref|reference|token|cursor|nonce|handle)$")
# Values under these keys are made from content or name a product, however random they look.
_CONTENT_KEY = re.compile(
    r"(?:^|_)(?:hash|checksum|digest|sha\d*|md5|crc\d*|commit|revision|base64|b64|encoded|hex"
    r"|cipher(?:text)?|password|sku|asin|isbn|isin|vin|model|version|colou?r)(?:_|$)"
)
_ANSWER_KEYS = frozenset({"", "result", "output", "value", "data", "content", "text", "answer"})
_LONGEST = 64
_SEGMENT_BYTES = bytes(byte if bytes([byte]).isalnum() else 32 for byte in range(256))
_TOKEN_BYTES = bytes(byte if byte in b"_-" else _SEGMENT_BYTES[byte] for byte in range(256))


@lru_cache(4096)
def _words_of(key: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|[^A-Za-z0-9]+", "_", key).lower()


def _is_hex(text: str) -> bool:
    return not text.strip(string.hexdigits) and (text == text.lower() or text == text.upper())


def _looks_random(text: str, *, declared: bool) -> bool:
    """`declared` means that a key or a prefix calls it an id, so less evidence is needed."""
    if not (8 if declared else 12) <= len(text) <= _LONGEST or text.isdigit():
        return False
    if _is_hex(text):
        return not text.isalpha() and (declared or len(text) not in (40, 64))
    in_words = sum(map(len, _WORD.findall(text))) / len(text)
    if text.islower() or text.isupper():
        switches = len(re.findall(r"[A-Za-z](?=\d)|\d(?=[A-Za-z])", text))
        is_date = re.search(r"20\d\d[01]\d[0-3]\d", text)
        return switches >= 3 and not is_date and (declared or in_words < 0.6)
    return in_words < (0.8 if declared else 0.5)


def tokens(value: Json) -> list[bytes]:
    """The runs of letters, digits, `-` and `_` in a value, in order."""
    text = dumps(value)
    if b"\\" in text:
        # Escapes would glue their letters to what follows.
        text = re.sub(rb"\\(?:u....|.)", b" ", text)
    return text.translate(_TOKEN_BYTES).split()


def may_hold_id(token: str) -> bool:
    """False for words, dates and short numbers."""
    if len(token) < 8 or re.fullmatch(r"[A-Z]?[a-z_-]*|\d{,12}", token):
        return False
    return _PIECE.search(token) is not None or _is_url_safe_id(token)


def ids_in(value: str | int, key: str) -> list[str]:
    """The random-looking parts of one value in a tool's result, without prefixes like `ord_`."""
    text, words = str(value), _words_of(key)
    if len(text) < 8 or _CONTENT_KEY.search(words):
        return []
    named_id = _ID_KEY.search(words) is not None
    if text.isdigit():
        return [text] if named_id and len(text) >= 13 else []
    if named_id and _is_url_safe_id(text):
        return [text]
    found = []
    for match in _PIECE.finditer(text):
        piece, (start, end) = match[0], match.span()
        if piece.isalpha() and piece[1:].islower():
            continue
        lead = text[max(start - 4, 0) : start].lower()
        declared = named_id or re.search(r"(?:[a-z][_-]|\bid[:= ] ?)$", lead) is not None
        is_answer = piece == text and words in _ANSWER_KEYS
        is_base64 = lead.endswith("+") or text.startswith(("+", "="), end)
        if "-" in piece or (
            not is_answer and not is_base64 and _looks_random(piece, declared=declared)
        ):
            found.append(piece)
    return found


def _is_url_safe_id(text: str) -> bool:
    """An id whose alphabet has `-` and `_`, so that they do not set words apart."""
    parts = re.split("[_-]", text)
    return (
        len(parts) > 1
        and _TOKEN.fullmatch(text) is not None
        and not any(len(part) >= 8 and _is_hex(part) for part in parts)
        and not re.match("[A-Za-z][_-]", text)
        and not any(re.fullmatch(r"[A-Z]?[a-z]{2,}|[A-Z]{3,}|\d+", part) for part in parts)
        and _looks_random("".join(parts), declared=False)
    )


def pieces(value: Json) -> list[str]:
    """Everything in a value, in order, that could be an id or its echo."""
    found = []
    for token in [token.decode() for token in dict.fromkeys(tokens(value)) if len(token) >= 8]:
        found.append(token)
        if not token.isalnum():
            found += _PIECE.findall(token)
    return found


def _segments(text: str) -> list[bytes]:
    return text.encode(errors="replace").translate(_SEGMENT_BYTES).split()


def replacer(replacements: Mapping[str, str]) -> Callable[[Json], Json]:
    """A function that copies a value with these ids replaced, in keys and numbers too."""
    signs = {max(_segments(piece), key=len) for piece in replacements}

    def replace_piece(match: re.Match[str]) -> str:
        return replacements.get(match[0], match[0])

    def replace_token(match: re.Match[str]) -> str:
        token = match[0]
        if token in replacements or token.isalnum():
            return replacements.get(token, token)
        return _PIECE.sub(replace_piece, token)

    def replace(value: Json) -> Json:
        kind = type(value)
        if kind is str:
            is_free = len(value) < 8 or signs.isdisjoint(_segments(value))
            return value if is_free else _TOKEN.sub(replace_token, value)
        if kind is dict:
            return {replace(key): replace(inner) for key, inner in value.items()}
        if kind is list:
            return [replace(item) for item in value]
        if kind is int and (new := replacements.get(str(value))):
            return int(new) if new.isdigit() else new
        return value

    return replace if replacements else lambda value: value


def stand_in(original: str, origin: str) -> str:
    """An id that depends only on where the original was minted, and on its form."""
    digits = hashlib.sha256(origin.encode(errors="replace")).hexdigest()
    if re.fullmatch(_UUID, original):
        return f"00000000-0000-4000-8000-{digits[:12]}"
    if original.isdigit():
        return f"10000{int(digits, 16) % 10**10:010}"
    # Hex whatever the original was: its alphabet and length may differ from run to run.
    return f"0000a{digits[:11]}"


def is_stand_in(text: str) -> bool:
    return (
        re.fullmatch(r"(?:00000000-0000-4000-8000-|0000a)[0-9a-f]+|10000\d{10}", text) is not None
    )
