"""How the contracts that point at a changed conversation score it, before and after."""

from __future__ import annotations

import contextlib
import posixpath
from collections import defaultdict
from collections.abc import Sequence

from ..contracts.contract import Contract
from ..contracts.discovery import contract_documents, linked_path
from ..contracts.enforcement import BrokenLink, open_link, scorecards
from ..contracts.lint import faults
from ..contracts.scoring import Outcome
from ..core.parallel import spread
from ..diff.file_diff import ContractScores, FileDiff, Score
from ..scan.masker import ScannedProject


def _outcomes(project: ScannedProject, contract: Contract, path: str) -> dict[str, Outcome]:
    """Return each scorer's worst outcome. A broken link gives none; `check` reports that."""
    with contextlib.suppress(BrokenLink):
        cards = scorecards(project, contract, open_link(project, path))
        outcomes = (outcome for card in cards for outcome in card.outcomes)
        return {one.name: one for one in sorted(outcomes, key=lambda one: -(one.score or 0))}
    return {}


def _scores(
    old: ScannedProject, new: ScannedProject, contract: Contract, diff: FileDiff
) -> ContractScores:
    before = _outcomes(old, contract, diff.old_path or diff.path)
    after = _outcomes(new, contract, diff.path)
    scores = [
        Score(
            name, before[name].score if name in before else None, now.score, now.status == "failed"
        )
        for name, now in after.items()
        if now.status != "not run"
    ]
    not_run = [name for name, now in after.items() if now.status == "not run"]
    return ContractScores(contract.id, contract.owner, scores, not_run)


def with_contract_scores(
    old: ScannedProject, new: ScannedProject, files: Sequence[FileDiff]
) -> list[FileDiff]:
    """Add to each changed conversation or recording the scores of the contracts that link it.

    The masker learns the contracts of every file that is shown, scored or not.
    """
    talks = [diff for diff in files if diff.kind in ("conversation", "recording")]
    changed = {diff.path for diff in talks if diff.is_compared}
    shown = changed | {diff.path for diff in files if diff.excerpt or diff.changes}
    linking: dict[str | None, list[Contract]] = defaultdict(list)
    if shown:
        names = set(map(posixpath.basename, shown))
        for document in contract_documents(new, names, skip={diff.path for diff in talks}):
            link = linked_path(document.path, document.value)
            if link in shown:
                new.masker.learn(document)
            if link in changed and not faults(document.value):
                linking[link].append(Contract(document.value))

    def scores(diff: FileDiff) -> list[ContractScores]:
        return [_scores(old, new, one, diff) for one in linking[diff.path]]

    linked = [diff for diff in files if diff.path in linking]
    by_path = dict(zip((diff.path for diff in linked), spread(scores, linked), strict=True))
    return [
        diff._replace(contracts=by_path[diff.path]) if diff.path in by_path else diff
        for diff in files
    ]
