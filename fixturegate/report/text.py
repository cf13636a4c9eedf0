"""The review and transcripts for a terminal."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from ..diff.display import INDENT
from ..diff.model import FileDiff, Line, Review
from ..diff.titles import what_happened
from .outline import Block, Budget, Command, Diff, Folded, Heading, Paragraph, outline
from .safe_text import paint, visible

_STYLES = {"-": "red", "+": "green"}


def render_lines(lines: Iterable[Line], *, colour: bool = False) -> Iterator[str]:
    open_mark = ""
    for line in lines:
        text = visible(f"{line.sign} {line.text}")
        if colour and line.sign == "!":
            text, open_mark = _paint_words(text, open_mark)
        else:
            open_mark = ""
            text = paint(text, _STYLES[line.sign], colour) if line.sign in _STYLES else text
        yield text


def _paint_words(text: str, open_mark: str) -> tuple[str, str]:
    """Colour the marked words. A mark may be left open, for the next line to continue."""
    painted = []
    for piece in re.split(r"(\[-|-\]|\{\+|\+\})", text):
        if piece in ("[-", "{+"):
            open_mark = piece[1]
        painted.append(paint(piece, _STYLES[open_mark], True) if open_mark else piece)
        if piece in ("-]", "+}"):
            open_mark = ""
    return "".join(painted), open_mark


def _lines(blocks: Iterable[Block], colour: bool) -> Iterator[str]:
    for block in blocks:
        match block:
            case Heading(level, text):
                yield from [""] * (level > 2)
                yield paint(text, "bold", colour)
            case Paragraph(lines):
                yield from lines
            case Diff(lines):
                yield from render_lines(lines, colour=colour)
            case Command(text):
                yield paint(f"  {visible(text)}", "cyan", colour)
            case Folded(_, inner):
                yield from _lines(inner, colour)


def render(review: Review, *, colour: bool = False) -> str:
    return "\n".join(_lines(outline(review, Budget()), colour)) + "\n"


def render_file(diff: FileDiff, colour: bool = False) -> str:
    heading = paint(f"{visible(diff.path)}: {what_happened(diff)}", "bold", colour)
    return "\n".join([heading, *render_lines(diff.lines, colour=colour)]) + "\n"


def render_transcript(lines: Iterable[Line], unread: Iterable[str], *, colour: bool = False) -> str:
    shown = []
    for line in lines:
        text = visible(line.text)
        shown.append(paint(text[: len(INDENT)], "cyan", colour) + text[len(INDENT) :])
    shown += [visible(f"not read: {cause}") for cause in unread]
    return "".join(f"{line}\n" for line in shown)
