"""Comparing many files, with one set of masks for all of them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..parallel import Progress, spread
from ..project import Project
from ..scan import Masker
from ..trees import PathPair
from .files import FileComparison
from .model import FileDiff
from .sides import Side, pair_up

Sides = tuple[Side | None, Side | None]


def _side(project: Project, path: str) -> Side | None:
    document = project.document(path) if path and project.may_be_ours(path) else None
    return Side(project, document) if document else None


class _Batch(NamedTuple):
    old: Project
    new: Project
    renames: Mapping[str, str]

    def sides(self, job: PathPair | Sides) -> Sides:
        if isinstance(job, PathPair):
            return _side(self.old, job.old), _side(self.new, job.new)
        return job

    def compare(self, job: PathPair | Sides, masker: Masker) -> tuple[FileDiff | None, bool]:
        """The diff, if either side is ours, and whether the files hold anything to mask."""
        before, after = self.sides(job)
        if not any(side.is_ours for side in (before, after) if side):
            return None, False
        comparison = FileComparison(before, after, masker, self.renames)
        return comparison.diff(), masker.masks_given > 0 or comparison.has_leaks()


def _lone_sides(project: Project, paths: Sequence[str]) -> list[Side]:
    sides = (_side(project, path) for path in paths)
    return [side for side in sides if side and side.is_ours]


def compare_files(
    old: Project, new: Project, pairs: Sequence[PathPair], progress: Progress = iter
) -> list[FileDiff]:
    """Each pair that is ours on either side, by path. The masks are those of `new`."""
    changed = [pair for pair in pairs if pair.old and pair.new]
    removed = _lone_sides(old, [pair.old for pair in pairs if not pair.new])
    jobs: list[PathPair | Sides] = [
        pair for pair in pairs if pair.new and (pair.old or not removed)
    ]
    renames = dict(changed)
    if removed:
        paired = pair_up(removed, _lone_sides(new, [pair.new for pair in pairs if not pair.old]))
        renames.update((a.document.path, b.document.path) for a, b in paired if a and b)
        jobs += paired
    batch = _Batch(old, new, renames)
    if len(jobs) == 1:
        diffs = [batch.compare(jobs[0], new.masker)[0]]
    else:
        # Workers cannot agree on masks, so theirs are thrown away.
        drafts = spread(lambda job: batch.compare(job, Masker(new.settings)), jobs, progress)
        diffs = _with_shared_masks(batch, jobs, drafts)
    return sorted(filter(None, diffs), key=lambda diff: diff.path)


def _with_shared_masks(
    batch: _Batch, jobs: Sequence[PathPair | Sides], drafts: Sequence[tuple[FileDiff | None, bool]]
) -> list[FileDiff | None]:
    """Redo the files that hold something to mask, and those that echo what another holds."""
    masker = batch.new.masker
    private = [job for job, (_, is_private) in zip(jobs, drafts, strict=True) if is_private]
    if not private:
        return [diff for diff, _ in drafts]
    for job in private:
        for side in filter(None, batch.sides(job)):
            masker.learn(side.document)
    return [
        batch.compare(job, masker)[0] if is_private or masker.mask(diff) != diff else diff
        for job, (diff, is_private) in zip(jobs, drafts, strict=True)
    ]
