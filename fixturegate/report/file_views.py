"""What is shown of each file in a review: its lines, its summary and the evidence beside them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby

from ..contracts.contract import BUDGETS
from ..diff.file_diff import ContractScores, FileDiff, Score
from .lines import Line, plain_line
from .naming import Names
from .overview import common_model_changes
from .passages import lines_of, request_lines
from .phrases import Code, Phrase, joined
from .plain_lines import height
from .summaries import asked, quoted, what_happened

_SHARED_CAUSES = 10
_SHORT_REWORDING = 2
_QUESTION_CHARACTERS = 60
_NOTE_CHARACTERS = 200

Cause = tuple[Line, ...]
"""The lines of one change on the team's side."""


def _score(score: Score) -> Phrase:
    if score.name in BUDGETS:  # A score of 1 would read as one dollar.
        return [Code(score.name, 40), " exceeded (fails)" if score.fails else " kept"]
    old, new = ("?" if value is None else f"{value:.2g}" for value in (score.before, score.after))
    words = f" {new}" if old == new else f" {old} → {new}"
    return [Code(score.name, 40), words, " (fails)" if score.fails else ""]


def _contract_line(contract: ContractScores) -> Phrase:
    not_run = joined(", ", (Code(name, 40) for name in contract.not_run))
    return [
        ["Contract ", Code(contract.id, 60), ", owned by ", Code(contract.owner, 60), ": "],
        joined(", ", map(_score, contract.scores)) or "nothing was scored",
        [". Not run: ", not_run] if not_run else "",
    ]


def _runs(lines: Sequence[Line]) -> Iterator[tuple[bool, Cause]]:
    """Yield `(True, lines)` for each change of the team's, and `(False, lines)` between them."""
    for cause, run in groupby(lines, key=lambda line: line.cause):
        yield bool(cause), tuple(line._replace(cause=0) if cause else line for line in run)


class FileView:
    """One file's parts. Each is worked out once, however often a comment is laid out."""

    def __init__(self, diff: FileDiff, names: Names, stated: set[Cause]):
        self.diff = diff
        self.name = names.short(diff)
        self._names = names
        self._stated = stated

    @cached_property
    def summary(self) -> Phrase:
        return what_happened(self.diff)

    @cached_property
    def asked(self) -> str:
        return asked(self.diff) if self.diff.is_reviewed else ""

    @cached_property
    def question(self) -> Phrase:
        return quoted(self.asked, _QUESTION_CHARACTERS) if self.asked else ""

    @cached_property
    def all_lines(self) -> list[Line]:
        return lines_of(self.diff.excerpt)

    @cached_property
    def lines(self) -> tuple[Line, ...]:
        """Its lines without the causes that the top of the review states for several files."""
        conversations: list[list[Line]] = [[]]
        for is_cause, run in _runs(self.all_lines):
            for line in () if is_cause and run in self._stated else run:
                conversations += [[]] if line.starts_conversation else []
                conversations[-1].append(line)
        if self.diff.is_compared:
            conversations = [one for one in conversations if any(own.sign != " " for own in one)]
        return tuple(line for conversation in conversations for line in conversation)

    @cached_property
    def telling_lines(self) -> tuple[Line, ...]:
        """Its lines with each long rewording put in a word, so that the real change stands out."""
        lines: list[Line] = []
        for (is_minor, label), group in groupby(
            self.lines, lambda line: (line.is_minor, line.label)
        ):
            run = list(group)
            is_long = is_minor and sum(map(height, run)) > _SHORT_REWORDING
            lines += [plain_line("!", "(in other words)", label)] if is_long else run
        return tuple(lines)

    @cached_property
    def remarks(self) -> list[Phrase]:
        diff = self.diff
        remarks: list[Phrase] = []
        if diff.old_path:
            still_there = ", which is still there" if diff.is_old_file_kept else ""
            remarks.append(["Before: ", self._names.path(diff.old_path), still_there])
        if diff.reason and diff.is_compared:
            remarks.append(["Not compared: ", Code(diff.reason, 300)])
        if diff.is_hand_edited:
            remarks.append("A reply was edited by hand: it changed under the same response id.")
        if diff.note:
            remarks.append(["Note: ", quoted(diff.note, _NOTE_CHARACTERS)])
        return [*remarks, *map(_contract_line, diff.contracts)]


class FileViews:
    """The views of a review's files, and the causes that several of them share."""

    def __init__(self, files: Sequence[FileDiff]):
        self.names = Names(files)
        stated = {tuple(request_lines(change)) for change, _ in common_model_changes(files)}
        self.all = [FileView(diff, self.names, stated) for diff in files]
        causes = Counter(
            lines
            for view in self.all
            if view.diff.is_compared and not view.diff.only_lost_exchanges
            for lines in dict.fromkeys(run for is_cause, run in _runs(view.all_lines) if is_cause)
            if lines not in stated
        )
        self.shared = [(lines, n) for lines, n in causes.most_common(_SHARED_CAUSES) if n > 1]
        """Each cause with its number of files."""
        stated.update(lines for lines, _ in self.shared)
