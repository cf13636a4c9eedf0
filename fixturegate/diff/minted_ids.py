"""The forms of ids: which part of one was drawn at random, and what stands in for it in a file."""

from __future__ import annotations

import hashlib
import re
from typing import Literal, NamedTuple

from ..core.json_values import Json, texts_in
from .spelling import is_hex, is_readable

UUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
STAND_IN = r"00000000-0000-4000-8000-[0-9a-f]{12}|0000a[0-9a-f]{11}|10000\d{10}"
"""The forms of the ids that `stand_in` makes."""
TOKEN = re.compile(r"[A-Za-z0-9_-]+")
SHORTEST = 6
"""A shorter id cannot be told from an amount or a word where it is echoed."""

_LONGEST = 128
_PIECE = re.compile(rf"(?<![A-Za-z0-9])(?:{UUID}|[A-Za-z0-9]{{{SHORTEST},}})(?![A-Za-z0-9])")
_PREFIX = re.compile(r"([a-z]+|[A-Z]+)[_-]")
# The lengths of a nanoid, and of 16, 24 and 32 bytes in Base64.
_URL_SAFE_LENGTHS = (21, 22, 32, 43)
_NO_ID = (
    r"(?i)error|fail(?:ed|ure)|unknown|reject|pending|invalid|denied|not.?found|missing|duplicate"
    r"|undefined|redacted|^(.)\1*$|^.?0+$|^[0-]+$"
)

Proof = Literal["created", "bookkeeping", "cursor", "temporary", "address", "stand-in"]


class Minted(NamedTuple):
    """A part of a result that is new in each run, with the rule that proves it."""

    text: str
    proof: Proof
    field: str
    is_random: bool
    """Whether it is evidently no name or constant. If not, the other side's id must be."""
    token: str = ""
    """The id with its prefix. For a temporary path, the part of its name that is not random."""
    is_number: bool = False
    place: str = ""
    """The call and the path, which are the same in every recording of the same behaviour."""


def is_stand_in(text: str) -> bool:
    return re.fullmatch(STAND_IN, text) is not None


def stand_ins_in(text: str) -> list[str]:
    return [piece for piece in _PIECE.findall(text) if is_stand_in(piece)] if "0000" in text else []


def is_placeholder(text: str) -> bool:
    """Tell whether the text says that there is no id, as `REJECTED` and a row of zeros do."""
    return re.search(_NO_ID, text) is not None


def may_be_random(text: str) -> bool:
    return len(text) >= SHORTEST and not is_readable(text) and not is_placeholder(text)


def looks_random(text: str) -> bool:
    """Tell whether a text looks drawn at random even where nothing proves it to be an id."""
    if text.isdigit():
        return len(text) >= 13
    has_runs = re.search(r"\d[A-Za-z]|[A-Za-z]\d|[a-z][A-Z]", text) is not None
    return len(text) >= 8 and has_runs and may_be_random(text)


def random_pieces(value: Json) -> set[str]:
    """Return the drawn part of everything in a value that looks like an id."""
    tokens = {token for text in texts_in(value) for token in TOKEN.findall(text)}
    return {p for token in filter(looks_random, tokens) for p in drawn_parts(token) if len(p) >= 8}


def _is_mixed_case(text: str) -> bool:
    return text not in (text.lower(), text.upper())


def _without_prefix(token: str) -> str:
    """Drop `ord_` or `i-`. A URL-safe id may start like that by chance, and then keeps it."""
    while prefix := _PREFIX.match(token):
        rest, letters = token[prefix.end() :], len(prefix[1])
        if is_hex(rest):
            shortest = SHORTEST
        elif not _is_mixed_case(rest):
            shortest = {1: 12, 2: 8}.get(letters, SHORTEST + (not rest.isalnum()))
        elif letters == 1 or (letters < 6 and len(token) in _URL_SAFE_LENGTHS):
            break
        else:
            shortest = 14 if letters == 2 else 8
        if len(rest) < shortest:
            break
        token = rest
    return token


def drawn_parts(value: str) -> list[str]:
    """Return the parts of an id that a generator may have drawn: `9f3a1c` of `ord_9f3a1c`."""
    if uuids := re.findall(UUID, value):
        return uuids[-1:]
    # A path or an ARN names the thing's owners first.
    token = re.split("[/:]", value)[-1] if re.match(r"[a-z]+[:/][^+=]*$", value) else value
    if not SHORTEST <= len(token) <= _LONGEST or not re.fullmatch(r"[\w+/=.-]+", token, re.ASCII):
        return []
    if "." in token:
        return [part for part in token.split(".") if may_be_random(part)]
    token = _without_prefix(token)
    if not _is_mixed_case(token):
        parts = [part for part in re.split("[_-]", token) if len(part) >= SHORTEST]
        if solid := [p for p in parts if is_hex(p) or (len(p) >= 10 and not is_readable(p))]:
            return solid
        if re.fullmatch(r"(?:[A-Za-z]+[_-])?[\d_-]+", token):
            return []  # A date, or a counter that is too short to follow.
    return [token]


def fills_in(text: str) -> bool:
    """Tell whether a text can be the id that a stand-in was put in for, with no prefix added."""
    has_prefix = _without_prefix(text) != text and (len(text) > 16 or not _is_mixed_case(text))
    return may_be_random(text) and bool(drawn_parts(text)) and not has_prefix


def _have_other_prefixes(old: str, new: str) -> bool:
    """Tell whether they start with different labels, such as `tkt_` or the `INV` of `INV2027`."""
    label = r"(?:[a-z]{3,}|[A-Z]{3,})[_-]|[A-Z]{2,}(?=\d{4})"
    first, second = re.match(label, old), re.match(label, new)
    return bool(first and second and first[0] != second[0]) and not is_hex(old + new)


def are_two_draws(old: str, new: str) -> bool:
    """Tell whether one generator could have made both ids."""
    if is_placeholder(old) or is_placeholder(new):
        return False
    if is_stand_in(old) or is_stand_in(new):
        return may_be_random(old) and may_be_random(new)
    # A generator that spells a number leaves out its leading zeros.
    if abs(len(old) - len(new)) > (2 if min(len(old), len(new)) >= 9 else 1):
        return False
    if bool(re.fullmatch(UUID, old)) != bool(re.fullmatch(UUID, new)):
        return False
    if len(old) >= 16 and is_hex(old) != is_hex(new):
        return False
    return not _have_other_prefixes(old, new)


def stand_in(minted: Minted, origin: str) -> str:
    """Return an id that depends only on where the original was minted, and on its form."""
    digits = hashlib.sha256(origin.encode(errors="replace")).hexdigest()
    if re.fullmatch(UUID, minted.text):
        return f"00000000-0000-4000-8000-{digits[:12]}"
    if minted.is_number or (minted.proof != "address" and re.fullmatch(r"\d{13,}", minted.text)):
        return f"10000{int(digits, 16) % 10**10:010}"
    # Hex whatever the original was: its alphabet and length may differ from run to run.
    return f"0000a{digits[:11]}"
