"""A review laid out as blocks, for the text and Markdown reports to print."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from ..core.safe_text import counted
from ..diff.file_diff import Status
from ..diff.kinds import Kind
from ..review.patterns import Level, Topic
from ..review.records import Decision, Review
from .advice import noise_advice, noise_title, warnings
from .blocks import Block, Boxes, Command, Diff, FileTable, Folded, Heading, Paragraph
from .file_tables import say_the_same, tables
from .file_views import FileView, FileViews
from .lines import Line, plain_line
from .overview import overview
from .passages import decision_lines
from .phrases import Phrase, joined
from .plain_lines import WIDTH, height, marked_text
from .summaries import minor_words
from .titles import decision_title, review_title

_OPEN_LINES = 200
"""About what a reviewer reads in five minutes."""
_FEW_FILES = 3
_OPENINGS = (
    *((diff_lines, 45) for diff_lines in (70, 45, 30, 15)),
    *((0, rows) for rows in (45, 36, 28, 21, 15, 10, 6, _FEW_FILES)),
)
"""The lines of diffs that stand open in a review and the rows of each table, the fullest first."""
_OPEN_SHARED_LINES = 12
_ONE_CAUSE = (Topic.SUBSTITUTION, Topic.REMOVED_EXCHANGES, Topic.RECORDED_FAILURE)
"""The files of these decisions differ little, so only a few of their rows stand open."""


class Budget(NamedTuple):
    """How much of a review is shown. None is everything."""

    minor_files: int | None = None
    """The diffs of the rest, and of added and removed files."""
    lines: int | None = None
    """The lines of each diff."""
    files: int | None = None
    """The diffs of each decision outside the rest."""
    has_summaries: bool = True
    """Whether a file's row says what changed, or is only its name."""
    rows: int | None = None
    """The files that each decision names."""

    def cut(self, lines: Sequence[Line]) -> list[Block]:
        """Return a diff of the lines that fit once they are wrapped, with a count of the others."""
        if not lines or self.lines == 0:
            return []
        if self.lines is None:
            return [Diff(lines)]
        room, heights = self.lines, [*map(height, lines)]
        for number, line in enumerate(lines):
            if heights[number] > room:
                start = plain_line(line.sign, marked_text(line)[: room * WIDTH] + "…", line.label)
                more = f"… about {counted(sum(heights[number:]) - room, 'more line')}"
                return [Diff([*lines[:number], *([start] if room else ()), plain_line(" ", more)])]
            room -= heights[number]
        return [Diff(lines)]


def _open_height(block: Block) -> int:
    """Return the lines of Markdown that a block takes while what is folded stays shut."""
    match block:
        case Paragraph(lines):
            return len(lines) + 1
        case FileTable(rows):
            return len(rows) + 3
        case Diff(lines):
            return sum(map(height, lines)) + 3
        case Boxes() | Command():
            return 5
    return 2


def rest_summary(views: Sequence[FileView]) -> Paragraph:
    counts = Counter(
        words for view in views for words in dict.fromkeys(map(minor_words, view.diff.changes))
    )
    differing = ", ".join(f"{words} ({n:,})" for words, n in counts.most_common())
    lines: list[Phrase] = [f"What differs: {differing}."]
    if edited := [view.name for view in views if view.diff.is_hand_edited]:
        more = len(edited) - _FEW_FILES
        names = joined(", ", edited[:_FEW_FILES])
        lines.append(["Edited by hand: ", names, f" and {more:,} more" if more > 0 else ""])
    return Paragraph(lines)


class Outline:
    """Lays out one review at any budget. With `kinds`, only files with one of them are shown.

    Unless it is `in_full`, a file with a real change does not spell out its long rewordings.
    """

    def __init__(self, review: Review, kinds: Collection[Kind] = (), *, in_full: bool = False):
        self.review = review
        self.views = FileViews(review.files)
        self.kinds = set(kinds)
        groups = (*review.decisions, *review.unasked)
        whole = (one for one in groups if in_full or one.topic is Topic.REST)
        self._in_full = {self.views.all[n] for one in whole for n in one.file_numbers}

    def lines_of(self, view: FileView) -> tuple[Line, ...]:
        return view.lines if view in self._in_full else view.telling_lines

    def blocks(self, budget: Budget, urgent: Sequence[Block] = ()) -> list[Block]:
        """Lay out the whole review. `urgent` blocks stand between the summary and the decisions."""
        return _Layout(self, budget, *self._opening).whole(urgent)

    def without_decisions(self, budget: Budget) -> list[Block]:
        """Lay out the top of the review, and the files that need no verdict."""
        return _Layout(self, budget, *_OPENINGS[0]).without_decisions()

    @cached_property
    def overview(self) -> Sequence[Phrase]:
        return overview(self.review, self.views.names.folder)

    @cached_property
    def _opening(self) -> tuple[int, int]:
        """The fullest opening at which the review stays short. What it leaves out is folded."""
        for opening in _OPENINGS:
            # One diff for each fold is enough to measure, since folds are shut.
            blocks = _Layout(self, Budget(minor_files=1, files=1), *opening).whole()
            if sum(map(_open_height, blocks)) <= _OPEN_LINES:
                break
        return opening


class _Layout:
    """One pass over a review. Each diff that it leaves open uses up some of its `room`."""

    def __init__(self, outline: Outline, budget: Budget, room: int, open_rows: int):
        self._review, self._views, self._kinds = outline.review, outline.views, outline.kinds
        self._outline, self._lines = outline, outline.lines_of
        self._budget, self._room, self._open_rows = budget, room, open_rows

    def whole(self, urgent: Sequence[Block] = ()) -> list[Block]:
        review = self._review
        blocks = [Heading(2, review_title(review)), *self._top(), *urgent]
        for decision in sorted((*review.decisions, *review.unasked), key=lambda one: one.topic):
            blocks += self._decision(decision)
        return blocks if self._kinds else [*blocks, *self._passing()]

    def without_decisions(self) -> list[Block]:
        unasked = (block for one in self._review.unasked for block in self._decision(one))
        return [*self._top(), *unasked, *self._passing()]

    def _top(self) -> Iterator[Block]:
        yield from (Paragraph([warning]) for warning in warnings(self._review))
        if self._review.files:
            yield Paragraph(self._outline.overview)
            yield from self._shared()

    def _shared(self) -> list[Block]:
        lines = [
            line
            for cause, count in self._views.shared
            for line in (plain_line(" ", f"in {counted(count, 'file')}:"), *cause)
        ]
        diff = self._budget.cut(lines)
        is_long = diff and sum(map(height, lines)) > _OPEN_SHARED_LINES
        return [Folded("Your changes that several files share", diff)] if is_long else diff

    def _decision(self, decision: Decision) -> Iterator[Block]:
        views = [self._views.all[number] for number in decision.file_numbers]
        if self._kinds:
            views = [view for view in views if self._kinds.intersection(view.diff.kinds)]
            if not views:
                return
        yield Heading(3, decision_title(self._review, decision))
        yield from self._budget.cut(decision_lines(decision))
        if decision.topic is Topic.REST:
            yield rest_summary(views)
            yield from self._folded_diffs("Diffs", views, self._budget.minor_files)
        elif decision.topic is Topic.ADDITIONS:
            yield from self._rows(views, self._open_rows)
        elif views:
            yield from self._files(views, decision.topic)
        if decision in self._review.decisions:
            yield Boxes(decision)

    def _files(self, views: Sequence[FileView], topic: Topic) -> Iterator[Block]:
        """Show a few short diffs in the open, and otherwise a row for each file."""
        is_whole = topic in (Topic.REMOVED_FILE, Topic.RECORDED_FAILURE)
        needed = sum(height(line) for view in views[:_FEW_FILES] for line in self._lines(view))
        fits = len(views) <= _FEW_FILES and needed <= self._room and self._budget.lines != 0
        if fits and not is_whole and topic is not Topic.SUBSTITUTION:
            self._room -= needed
            for view in views:
                # An eval's summary only quotes the lines that follow.
                summary = "" if view.diff.kind == "eval" else [": ", view.summary]
                yield Paragraph([[view.name, summary], *view.remarks])
                yield from self._budget.cut(self._lines(view))
            return
        yield from self._rows(views, _FEW_FILES if topic in _ONE_CAUSE else self._open_rows)
        if topic.level is Level.LIKELY_REGRESSION and not is_whole and topic not in _ONE_CAUSE:
            yield from self._example(views)
        limit = self._budget.minor_files if is_whole else self._budget.files
        yield from self._folded_diffs("Diffs", views, limit)

    def _example(self, views: Sequence[FileView]) -> Iterator[Block]:
        """Open one diff where all rows say the same, since words such as "cut off" show nothing."""
        lines = self._lines(views[0])
        needed = sum(map(height, lines))
        if say_the_same(views) and needed <= self._room and self._budget.lines != 0:
            self._room -= needed
            yield from (Paragraph([["For example, ", views[0].name]]), *self._budget.cut(lines))

    def _rows(self, views: Sequence[FileView], open_rows: int) -> Iterator[Block]:
        named = views[: self._budget.rows]
        if self._budget.has_summaries:
            yield from tables(named, open_rows)
        elif named:
            yield Folded("The files", [Paragraph([joined(", ", (view.name for view in named))])])
        if unnamed := len(views) - len(named):
            yield Paragraph([f"… and {counted(unnamed, 'file')} not named here."])

    def _folded_diffs(
        self, title: str, views: Sequence[FileView], limit: int | None
    ) -> list[Block]:
        """Fold each file's name and diff. Files that read the same share one diff."""
        alike: dict[tuple[tuple[Line, ...], str], list[FileView]] = {}
        for view in views[:limit]:
            alike.setdefault((self._lines(view), repr(view.remarks)), []).append(view)
        blocks: list[Block] = []
        for (lines, _), group in alike.items():
            names = joined(", ", (view.name for view in group))
            blocks += [Paragraph([names, *group[0].remarks]), *self._budget.cut(lines)]
        if blocks and (hidden := len(views) - len(views[:limit])):
            blocks.append(Paragraph([f"… and {counted(hidden, 'file')} not shown here."]))
        return [Folded(title, blocks)] if blocks else []

    def _having(self, status: Status) -> list[FileView]:
        views = (view for view in self._views.all if not view.diff.is_reviewed)
        return [view for view in views if view.diff.status == status]

    def _passing(self) -> Iterator[Block]:
        if noise := self._having("noise"):
            yield Heading(3, noise_title(len(noise)))
            yield from noise_advice(self._review, [view.name for view in noise])
        if added := self._having("added"):
            yield Heading(3, f"{counted(len(added), 'file')} added")
            yield from self._folded_diffs("What is new", added, self._budget.minor_files)
        if cosmetic := self._having("cosmetic"):
            yield Heading(3, f"{counted(len(cosmetic), 'file')} changed only cosmetically")
            reasons: dict[str, list[Phrase]] = {}
            for view in cosmetic:
                reasons.setdefault(view.diff.reason, []).append(view.name)
            yield Paragraph(
                [
                    [
                        joined(", ", names)
                        if len(names) <= _FEW_FILES
                        else counted(len(names), "file"),
                        f": {why}",
                    ]
                    for why, names in reasons.items()
                ]
            )
