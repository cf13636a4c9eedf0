"""Where something may stand: one pass of RE2 says which matchers a text needs, usually none.

A matcher looks only where its trigger fires, so skipping a text with no trigger loses nothing.
Counted repeats are kept short, since each multiplies the states of the automaton.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

import re2

from .issuers import ISSUERS, MARKED
from .vocabulary import LABELS, OWNER, SUFFIX, spelt

if TYPE_CHECKING:
    from .finder import Extra

DISTINCT_PREFIX = 5
"""A prefix this long counts even when it is joined to the word before it."""
PREFIXES = sorted({p for entry in ISSUERS for p in entry[2].split()}, key=lambda p: (-len(p), p))

SIMPLE_ESCAPES = {'"': '"', "n": "\n", "t": "\t", "r": "\r", "'": "'"}

_WIDE = r"?\x80-\xff"  # A character beyond ASCII, in either of the encodings used below.
_CLOSE = r"""[\]*"'`]*"""
_ASSIGN = rf"{_CLOSE}\s*[:=>]"
_GAP = "[ _.-]*"
# Four characters of base64 that stand for three of printable ASCII.
_TEXT_PAIR = "[CDI-Za-f][AC-HQS-Xgi-nwyz0-3]"
_TEXT_THIRD = "[ABEFIJMNQRUVYZcdghklopstwx014589]"
_TEXT_GROUP = f"{_TEXT_PAIR}{_TEXT_THIRD}[A-Za-z0-9+/_-]"


def _prefixes(distinct: bool) -> str:
    chosen = (p for p in sorted(PREFIXES) if (len(p) >= DISTINCT_PREFIX) == distinct)
    return "|".join(chosen).replace(".", r"\.").replace("$", r"\$")


def _label() -> str:
    words = "|".join(LABELS.values()).replace(r"\b", "")
    label = spelt(f"(?i:(?:{words}){SUFFIX}_)", _GAP) + r"\d?"
    return (
        label + rf"""(?:{_ASSIGN}|["']\s*[,}}\]]| +(?:is|was)\b|[ #]+(?:[A-Z][a-z]+ )?[\w(+-]*\d)"""
    )


TRIGGERS = {
    "issuer": rf"(?:{_prefixes(True)}|(?:\b|_)(?:{_prefixes(False)}))[\w+/=.-]{{3}}",
    "marked": "|".join(entry[2] for entry in MARKED),
    "private-key": "PRIVATE KEY|PuTTY-User-Key",
    "jwt": r"eyJ[\w-]*\.",
    "url": r"://[^\s/@]*(?::[^\s/]*|\w{8})@|[?&]key=|(?:-u|--user) \S+:",
    "scheme": r"(?i:bearer|basic) +[\w.~+/-]{8}",
    "label": _label(),
    "owner": rf"(?i:(?:{OWNER})s?{_GAP}(?:info|details|data|record)?)\d?(?:{_ASSIGN}|\()",
    "name": rf"(?i:(?:\b|display_?)name){_CLOSE}\s*[:=>]+\s*[\"']? *[A-Z{_WIDE}{{\[]|[Mm]y (?:full )?name is ",
    "email": rf"[\w+'{_WIDE}-]@[\w{_WIDE}-]+\.",
    "phone": r"\+ ?\(?[1-9](?:[ ().-]{0,2}\d){6}|\d{3}(?:\) ?|[ .-])\d{3}[ .-]\d{4}",
    "card": r"(?:^|[^\d.]|\D\.)[2-6]\d{3}(?:\d{9}|[ .-]\d{4,6}[ .-]\d{4})",
    "iban": r"\b(?:[A-Z]{2}\d\d(?:[ -]?[A-Z0-9]){5}|[a-z]{2}\d\d ?[a-z0-9]{4} ?\d{4})",
    "national-id": (
        r"\b(?:\d{3}[ -]\d\d[ -]\d{4}|\d{3}\.\d{3}\.\d{3}-|\d{6}[-+A]\d{3}|\d{8}-?[A-Z]\b|756\.\d{4}"
        r"|[A-Z]{1,6} ?\d\d ?(?:\d\d ?\d\d|[A-Z]\d\d)|[A-Z]{5}\d{4}|\d{4} \d{4} \d{4}|\d{8}-\d{4}"
        r"|[12] \d\d \d\d \d[\dAB] |\d{6}(?:19|20)\d\d[01]|\d\d\.\d\d\.\d\d-\d{3})"
    ),
    "ip": r"\d\.\d{1,3}\.\d{1,3}\.\d|\b[23][0-9a-fA-F]{3}:[0-9a-fA-F]{1,4}:",
    "postcode": (
        rf"\b[A-Z]{{2,3}},? +\d{{4}}|, [A-Z][a-z]+(?: [A-Z][a-z]+)?,? \d{{5}}|\b[A-Z]{{1,2}}\d[A-Z\d]? \d[A-Z][A-Z\d]\b"
        rf"|[,\n] *\d{{3}} ?\d\d? [A-Z{_WIDE}]"
    ),
    "residence": r"(?i:(?:liv(?:e|es|ing)|resides?) at|(?:ship|deliver|send|mail)\w* (?:\w+ )?to) \d",
    "base64": (
        rf"(?:{_TEXT_GROUP}){{5}}|(?:^|[^\w+/-])(?:(?:{_TEXT_GROUP}){{2}}"
        rf"(?:{_TEXT_GROUP}|{_TEXT_PAIR}{_TEXT_THIRD}?=)|H4sI|KLUv[/_]|e[AFJN][\w+/-]{{14}})"
    ),
    "hex": r"(?i:(?:[2-7][0-9a-f]){9}|1f8b08)",
    "escape": (
        r"\\[ux][0-9A-Fa-f]{2}|\\[\r\n/_@.*-]|%[0-9A-Fa-f]{2}|&(?:#x?[0-9A-Fa-f]+|[a-z]+);|=(?:3D|40|20|\r?\n)"
        r"|\xc2[\xa0\xad]|\xe2\x80[\x89\x8b-\x8d\x90\x91\xaf]"
    ),
    "form": r"\w=[\w%.,~=()@:-]+\+",
    "stream": r"""data: ?\{|(?i:delta|chunk|candidates|"done)[a-z_]*["']?\s*:""",
}
_NAMES = list(TRIGGERS)


def _options() -> Any:
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    options.never_capture = True
    options.log_errors = False
    options.max_mem = 64 * 2**20
    return options


@cache
def _all_triggers() -> Any:
    together = re2.Set.SearchSet(_options())
    for pattern in TRIGGERS.values():
        together.Add(pattern.encode())
    together.Compile()
    return together


@cache
def compiled(pattern: str) -> Any:
    """An RE2 pattern for bytes."""
    return re2.compile(pattern.encode("latin-1"), _options())


def fired(text: str) -> list[str]:
    """The triggers that fire in a text, in the order of `TRIGGERS`."""
    found = _all_triggers().Match(text.encode(errors="replace"))
    return [_NAMES[index] for index in sorted(found)] if found else []


def may_leak(json: bytes, extras: Sequence[Extra] = (), *, in_stream: bool = False) -> bool:
    """False only if nothing would be found in the value that this JSON spells.

    Once a stream has been joined, the signs of a stream are no reason to look again.
    """
    if b"\\" in json:
        if any(extra.may_match(json) for extra in extras):
            return True
        while b"\\\\" in json:
            json = json.replace(b"\\\\", b"\\")
        for escape, plain in SIMPLE_ESCAPES.items():
            if b"\\" in json:
                json = json.replace(b"\\" + escape.encode(), plain.encode())
    found = _all_triggers().Match(json)
    if found and not (in_stream and found == [_NAMES.index("stream")]):
        return True
    return any(extra.may_match(json) for extra in extras)


def places(trigger: str, text: str) -> Iterator[tuple[int, int]]:
    """Each span of a text at which a trigger fires."""
    # One byte a character, so that the offsets are those of the text.
    for match in compiled(TRIGGERS[trigger]).finditer(text.encode("latin-1", "replace")):
        yield match.span()
