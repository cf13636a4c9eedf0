"""A diff's lines as rows of two columns, before and after."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from rapidfuzz.distance import Postfix, Prefix

from ..diff.display import INDENT, WIDTH
from ..diff.model import Change, Line, Sign

_LABEL = re.compile(
    rf"turn \d[\d ]\d* .{{9}}  |turns \d+–\d+ +|[a-z_]+(?: \(turn \d+\))? {{2,}}"
    rf"| {{1,{len(INDENT) + 2}}}|[\w$-]+: |"
)
_MARKED = re.compile(r"\[-(.*?)-\]|\{\+(.*?)\+\}")
_MARK = re.compile(r"\[-|-\]|\{\+|\+\}")
_MARKED_WORDS = 24


class Piece(NamedTuple):
    text: str
    is_changed: bool = False


Cell = Sequence[Piece]


class Row(NamedTuple):
    """With the sign ` ` or `!` and no `after`, `before` spans both columns."""

    sign: Sign
    label: str
    before: Cell | None
    after: Cell | None


class _Entry(NamedTuple):
    sign: Sign
    label: str
    text: str


def _label(text: str) -> str:
    match = _LABEL.match(text)
    return match[0] if match else ""


def _field(text: str, fields: Collection[str]) -> str:
    name = text.partition(": ")[0]
    return name if name in fields else ""


def _unwrapped(lines: Sequence[Line], fields: Collection[str]) -> Iterator[_Entry]:
    """Undo `display.wrapped`, since a browser wraps to its own width."""
    at = 0
    while at < len(lines):
        sign, label = lines[at].sign, _label(lines[at].text)
        pieces = [lines[at].text[len(label) :]]
        at += 1
        while sign != " " and at < len(lines) and lines[at].sign == sign:
            indent, rest = lines[at].text[: len(label)], lines[at].text[len(label) :]
            last = pieces[-1]
            would_fit = len(last) + 1 + len(rest.partition(" ")[0]) + (" " in rest) <= WIDTH
            if indent.strip() or len(last) < WIDTH // 2 or would_fit or _field(rest, fields):
                break
            pieces += ["" if len(last) == WIDTH else " ", rest]
            at += 1
        yield _Entry(sign, " ".join(label.split()), "".join(pieces))


def _by_word(text: str) -> tuple[Cell, Cell]:
    before: list[Piece] = []
    after: list[Piece] = []
    parts = [*_MARKED.split(text), None, None]
    for kept, gone, come in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        before += [Piece(kept or ""), Piece(gone or "", True)]
        after += [Piece(kept or ""), Piece(come or "", True)]
    return before, after


def _by_ends(old: str, new: str) -> tuple[Cell, Cell]:
    """Mark what lies between the words that both start and end with, unless that is prose."""
    words = [re.findall(r"\w+|\W", text) for text in (old, new)]
    start = Prefix.similarity(*words)
    end = Postfix.similarity(*(one[start:] for one in words))
    is_short = max(map(len, words)) - start - end <= _MARKED_WORDS
    before, after = (
        [
            Piece("".join(one[:start])),
            Piece("".join(one[start : len(one) - end]), is_short),
            Piece("".join(one[len(one) - end :])),
        ]
        for one in words
    )
    return before, after


def _alone(entry: _Entry) -> Row:
    cell = [Piece(entry.text)]
    return Row(entry.sign, entry.label, *((None, cell) if entry.sign == "+" else (cell, None)))


def _paired(entries: Iterable[_Entry], fields: Collection[str]) -> Iterator[Row]:
    """A removal shares a row with the addition after it, if speaker and field are the same."""
    old: _Entry | None = None
    for entry in entries:
        place = entry.label, _field(entry.text, fields)
        if old and entry.sign == "+" and place == (old.label, _field(old.text, fields)):
            yield Row("-", entry.label, *_by_ends(old.text, entry.text))
        else:
            if old:
                yield _alone(old)
            if entry.sign == "+":
                yield _alone(entry)
        old = entry if entry.sign == "-" else None
    if old:
        yield _alone(old)


def single_rows(lines: Iterable[Line]) -> Iterator[Row]:
    """For a transcript, which has one side and the full width."""
    for line in lines:
        label = _label(line.text)
        yield _alone(_Entry(line.sign, " ".join(label.split()), line.text[len(label) :]))


def paired_rows(lines: Sequence[Line], changes: Sequence[Change]) -> Iterator[Row]:
    fields = {change.path for change in changes}
    # If the fixture's own text holds a mark, splitting at the marks would misplace words.
    can_split = bool(changes) and not any(
        isinstance(value, str) and _MARK.search(value)
        for change in changes
        for value in (change.path, change.before, change.after)
    )
    for is_whole, run in groupby(_unwrapped(lines, fields), key=lambda entry: entry.sign in "-+"):
        if is_whole:
            yield from _paired(run, fields)
            continue
        for entry in run:
            if entry.sign == "!" and can_split and _MARKED.search(entry.text):
                yield Row("!", entry.label, *_by_word(entry.text))
            else:
                yield _alone(entry)
