"""A review as the pages of a terminal interface: rows of escaped text, in colour."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from ..review.assessment import Assessment
from ..review.patterns import Topic
from ..review.records import Decision
from . import findings
from .blocks import Block, Diff, FileTable, Heading, Paragraph
from .file_views import FileView
from .notices import NOTICES
from .outline import Budget, Outline, rest_summary
from .passages import decision_lines
from .phrases import as_markdown
from .summaries import quoted
from .text import block_lines
from .titles import decision_title

_FEW_FILES = 3
_REASON_CHARACTERS = 2000


class Pages:
    """Lays out each page of one assessment. Diffs fill `columns`; prose is left unwrapped."""

    def __init__(self, assessment: Assessment):
        self._assessment = assessment
        self._review = assessment.review
        # With no commit to restore from, it offers no command for the noise: a key drops that.
        self._outline = Outline(self._review._replace(commit=""))

    def title(self, decision: Decision) -> str:
        return as_markdown(decision_title(self._review, decision))

    def file_name(self, number: int) -> str:
        return as_markdown(self._outline.views.all[number].name)

    def file_summary(self, number: int) -> str:
        return as_markdown(self._outline.views.all[number].summary)

    def decision(self, decision: Decision, columns: int, *, in_full: bool) -> list[str]:
        """Return what a comment shows open of a decision or, `in_full`, each file's whole diff."""
        views = [self._outline.views.all[number] for number in decision.file_numbers]
        blocks: list[Block] = [Diff(decision_lines(decision))]
        if in_full or len(views) <= _FEW_FILES:
            blocks += (block for view in views for block in _file_blocks(view, in_full))
        elif decision.topic is Topic.REST:
            blocks += [rest_summary(views), Paragraph([""]), *_rows(views)]
        else:
            blocks += _rows(views)
        return _printed(blocks, columns)

    def file(self, number: int, columns: int) -> list[str]:
        return _printed(_file_blocks(self._outline.views.all[number], in_full=True), columns)

    def summary(self, verdicts: Mapping[str, str], columns: int) -> list[str]:
        """Return each decision with the words given for its key, and all that needs no verdict."""
        assessment = self._assessment
        rows = [
            f"{number:2}. {self.title(decision)}: {verdicts[decision.key]}"
            for number, decision in enumerate(self._review.decisions, 1)
        ]
        listing = findings.listing(assessment.masker.publish(assessment.findings), colour=True)
        notices = Paragraph([NOTICES[notice] for notice in assessment.notices])
        parts = (
            rows,
            listing.split("\n") if listing else [],
            _printed([notices, *self._outline.without_decisions(Budget(0))], columns),
        )
        return [row for part in parts if part for row in ("", *part)][1:]


def _rows(views: Sequence[FileView]) -> list[Block]:
    """Put the question beside the change, since a test's name often fills a row by itself."""
    changes = (
        [view.summary, [", asked ", view.question] if view.question else ""] for view in views
    )
    return [FileTable([(one, "", view.name) for one, view in zip(changes, views, strict=True)])]


def _file_blocks(view: FileView, in_full: bool) -> list[Block]:
    # A page has no top that states the changes that files share, so each file shows its own.
    lines = view.all_lines if in_full else view.telling_lines or view.all_lines
    summary = view.summary
    if view.diff.status == "unreadable":  # The reason is all that there is to go by.
        summary = ["unreadable: ", quoted(view.diff.reason, _REASON_CHARACTERS)]
    return [Heading(3, view.name), Paragraph([summary, *view.remarks]), Diff(lines)]


def _printed(blocks: Iterable[Block], columns: int) -> list[str]:
    rows = list(block_lines(blocks, colour=True, unfold=True, columns=columns))
    return rows[1:] if rows[:1] == [""] else rows
