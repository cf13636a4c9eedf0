"""Leaks as findings, which say where a value is and never what it is."""

from __future__ import annotations

import hashlib
import shlex
from bisect import bisect_right
from collections import defaultdict

from ..document import Document
from ..findings import Finding, fingerprint
from ..model import format_pointer
from ..syntax.positions import Positions
from .hits import UNDECODABLE, WARNINGS, Leak, is_secret
from .wording import filter_of, remedy_for, title_of

# A fingerprint is public, so it keeps too few bits of a guessable value to single it out.
_BITS = {"pii/birth-date": 8, "pii/name": 12, "secret/password": 12, "secret/url-password": 12}
_PERSONAL_BITS, _SECRET_BITS = 16, 64
_FEW = 100


def fingerprints(path: str, leaks: list[Leak]) -> list[str]:
    """One for each leak. Values whose few bits are the same are numbered, so all are different."""
    alike: dict[tuple[str, int], list[str]] = defaultdict(list)
    keys = []
    for leak in leaks:
        identity = f"{leak.value}{leak.pointer}" if leak.rule == UNDECODABLE else leak.value
        digest = hashlib.sha256(identity.encode(errors="backslashreplace")).hexdigest()
        is_random = is_secret(leak.rule) and len(leak.value) >= 20
        bits = _BITS.get(leak.rule, _SECRET_BITS if is_random else _PERSONAL_BITS)
        key = leak.rule, int(digest[:16], 16) >> (64 - bits)
        alike[key].append(digest)
        keys.append((key, digest))
    return [
        fingerprint(path, key[0], str(key[1]), str(sorted(alike[key]).index(digest)))
        for key, digest in keys
    ]


def findings_for(document: Document, leaks: list[Leak]) -> list[Finding]:
    errors = [leak for leak in leaks if leak.rule not in WARNINGS]
    warnings = [leak for leak in leaks if leak.rule in WARNINGS]
    lines = Positions(document.text, [])
    container = document.recording.container if document.recording else None
    if container is None and document.kind == "recording":
        container = ""
    redact = f"fixturegate redact {shlex.quote(document.path)}"
    findings = []
    places = zip(_offsets(document, errors), fingerprints(document.path, errors), strict=True)
    for leak, (offset, mark) in zip(errors, places, strict=True):
        remedy = remedy_for(leak, container, redact)
        force = " --force" if leak.title else ""  # Kingfisher may be on only in the bot.
        remedy += f' If it is harmless: `fixturegate allow {mark}{force} --reason "…"`'
        place = lines.at_offset(offset)
        findings.append(
            Finding(document.path, *place, leak.rule, "error", _message(leak), remedy, mark)
        )
    if warnings:
        first = min(warnings, key=lambda leak: WARNINGS.index(leak.rule))
        mark = fingerprint(document.path, first.rule)
        what = " and ".join(sorted({title_of(leak) for leak in warnings}, reverse=True))
        remedy = f"It opens nothing. To leave it out, use {filter_of(container or '')}."
        remedy += f' To keep it: `fixturegate allow {mark} --reason "…"`'
        place = lines.at_offset(_offsets(document, [first])[0])
        message = f"the headers hold {what}"
        findings.append(
            Finding(document.path, *place, first.rule, "warning", message, remedy, mark)
        )
    return findings


def _message(leak: Leak) -> str:
    where = f" in `{format_pointer(leak.pointer)}`" if leak.pointer else ""
    if leak.rule == UNDECODABLE:
        return f"the data{where} cannot be searched for secrets: {leak.value}"
    return f"{title_of(leak)}{where}"


def _offsets(document: Document, leaks: list[Leak]) -> list[int]:
    """Where each value is spelt out, or else where the value that holds it starts."""
    text = document.text
    if len(leaks) <= _FEW or not any(leak.pointer for leak in leaks):
        # Indexing the file costs far more than a few searches.
        unique = [
            leak.offset
            or (text.find(leak.value) if len(leak.value) >= 20 or not leak.pointer else -1)
            for leak in leaks
        ]
        if all(offset >= 0 or not leak.pointer for offset, leak in zip(unique, leaks, strict=True)):
            return [max(offset, 0) for offset in unique]
    starts = [leak.offset or document.positions.offset(leak.pointer) for leak in leaks]
    bounds = [*sorted(set(starts)), len(text)]
    return [
        max(
            start,
            text.find(
                leak.value.partition("\n")[0],
                start,
                bounds[min(bisect_right(bounds, start), len(bounds) - 1)],
            ),
        )
        for leak, start in zip(leaks, starts, strict=True)
    ]
