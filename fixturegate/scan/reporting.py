"""Turning leaks into findings, which say where a value is and never what it is."""

from __future__ import annotations

import shlex
from bisect import bisect_right

from ..core import rules
from ..core.findings import Finding, fingerprint
from ..core.json_values import format_pointer
from ..project.document import Document
from ..project.recognise import FileKind
from ..project.settings import Settings
from ..syntax.positions import Positions
from .fingerprints import not_allowed
from .hits import UNDECODABLE, WARNINGS, Leak

# Each recorder has its own way to keep a value out of its files.
_FILTERS = {
    "vcrpy": "vcrpy's `filter_headers`, `filter_query_parameters`, `filter_post_data_parameters`,"
    " `before_record_request` or `before_record_response`",
    "ruby-vcr": "VCR's `filter_sensitive_data` or `before_record`",
    "go-vcr": "a go-vcr `BeforeSaveHook`",
    "har": "the recorder's hook (Polly's is `beforePersist`)",
    "nock": "`nock.back`'s `afterRecord`",
}
_FILTERS["langchain-vcr"] = _FILTERS["vcrpy"]

_FEW = 100


def findings_for(document: Document, leaks: list[Leak], settings: Settings) -> list[Finding]:
    """Return a finding for each leak that is not allowed, but one for each group that warns."""
    path, container = document.path, document.recording.container if document.recording else ""
    marked = not_allowed(path, leaks, settings)
    rows = [
        (leak, _message(leak), _remedy_for(leak, path, document.kind, container), mark)
        for leak, mark in marked
        if not leak.is_public
    ]
    public = [leak for leak, _ in marked if leak.is_public]
    if logins := [leak for leak in public if leak.rule == rules.PII_HOME_FOLDER]:
        remedy = "Record from a folder outside your home, or replace the path."
        rows.append((logins[0], _message(logins[0]), remedy, fingerprint(path, "home folder")))
    if others := [leak for leak in public if leak.rule != rules.PII_HOME_FOLDER]:
        more = f", and {len(others) - 1} more," if others[1:] else ""
        message = f"{_message(others[0])}{more} came from the model or a public source"
        remedy = _remedy_for(others[0], path, document.kind, container)
        remedy = f"If it is a private person's: {remedy[0].lower()}{remedy[1:]}"
        rows.append((others[0], message, remedy, fingerprint(path, "public")))
    if headers := sorted((leak for leak in leaks if leak.rule in WARNINGS), reverse=True):
        what = " and ".join(dict.fromkeys(map(_title_of, headers)))
        remedy = f"It opens nothing. To leave it out, use {_filter_of(container)}."
        rows.append((headers[0], f"the headers hold {what}", remedy, fingerprint(path, "warning")))
    lines = Positions(document.text, [])
    offsets = _offsets(document, [row[0] for row in rows])
    return [
        Finding(
            path,
            *lines.at_offset(offset),
            leak.rule,
            "warning" if leak.is_warning else "error",
            message,
            f"{remedy} If it is harmless: `{_allow_command(leak, mark)}`",
            mark,
        )
        for (leak, message, remedy, mark), offset in zip(rows, offsets, strict=True)
    ]


def _message(leak: Leak) -> str:
    where = f" in `{format_pointer(leak.pointer)}`" if leak.pointer else ""
    if leak.rule == UNDECODABLE:
        return f"the data{where} cannot be searched for secrets: {leak.value}"
    return f"{_title_of(leak)}{where}"


def _offsets(document: Document, leaks: list[Leak]) -> list[int]:
    """Return where each value is written in the file, or else where what holds it starts."""
    text = document.text
    needles = [leak.value.partition("\n")[0] for leak in leaks]
    if len(leaks) <= _FEW and all(len(needle) >= 20 for needle in needles):
        # Indexing the file costs far more than a few searches.
        offsets = [text.find(needle) for needle in needles]
        if -1 not in offsets:
            return offsets
    starts = [leak.offset or document.positions.offset(leak.pointer) for leak in leaks]
    bounds = [*sorted(set(starts)), len(text) + 1]
    ends = [
        bounds[bisect_right(bounds, start)] if leak.pointer else len(text)
        for leak, start in zip(leaks, starts, strict=True)
    ]
    return [
        leak.offset or max(start, text.find(needle, start, end))
        for leak, needle, start, end in zip(leaks, needles, starts, ends, strict=True)
    ]


def _title_of(leak: Leak) -> str:
    if leak.title:
        return f"a secret (Kingfisher's rule: {leak.title})"
    title = leak.rule.title
    return f"{'an' if title.startswith((*'aeioAEIO', 'NV', 'npm', 'xAI', 'HCP')) else 'a'} {title}"


def _filter_of(container: str) -> str:
    return _FILTERS.get(container, "a filter in the code that records it")


def _remedy_for(leak: Leak, path: str, kind: FileKind, container: str) -> str:
    """Say what to do about a leak. `container` is the recorder's name, if the file has one."""
    if leak.rule == UNDECODABLE:
        return "Restore it, or record it again with compression off."
    if container == "fixturegate":
        kind, container = "conversation", ""  # Our own file is mended as its conversation is.
    is_recorded = bool(container) or kind == "recording"
    again = f"record again, removing it with {_filter_of(container)}"
    if leak.rule.is_secret:
        rotate = "If it is real, change it" if leak.is_warning else "Rotate it"
        return f"{rotate}, then {again if is_recorded else 'replace it with a placeholder'}."
    if is_recorded:
        return f"Use made-up data, or {again}."
    return f"Run `fixturegate redact {shlex.quote(path)}`."


def _allow_command(leak: Leak, fingerprint: str) -> str:
    force = " --force" if leak.title else ""  # Kingfisher may be on only in the bot.
    return f'fixturegate allow {fingerprint}{force} --reason "…"'
