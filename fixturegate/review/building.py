"""From the changed paths of two trees to a review."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ..core.parallel import Progress
from ..diff.batch import compare_files
from ..diff.file_diff import FileDiff
from ..diff.recorder_bugs import noise_finding
from ..git.trees import PathPair, Tree
from ..project import Project
from ..project.settings import Settings
from ..scan.masker import Masked, Masker, ScannedProject
from .contract_scores import with_contract_scores
from .decisions import decide
from .links import with_link_changes
from .lost_measurements import measurement_changes
from .patterns import Topic
from .records import Decision, Review
from .settings_change import SETTINGS_FILES, settings_decision, with_selection_of


def review_changes(
    before: Tree,
    after: Tree,
    pairs: Iterable[PathPair],
    settings: Settings,
    progress: Progress = iter,
    *,
    masker: Masker | None = None,
    urgent: Sequence[Decision] = (),
    orphans: Sequence[str] = (),
) -> Masked[Review]:
    """Compare the pairs, group them into decisions after the `urgent` ones, and mask it all.

    Changed settings never exempt a file from this review: it is then shown as removed.
    """
    pairs, masker = list(pairs), masker or Masker(settings)
    changed = {path for pair in pairs for path in pair if path}
    edits_settings = before is not after and not changed.isdisjoint(SETTINGS_FILES)
    old, new = (
        ScannedProject(
            tree, with_selection_of(tree, settings) if edits_settings else settings, masker
        )
        for tree in (before, after)
    )
    if before is after:
        old.named = new.named = changed
    elif edits_settings:
        pairs += _deselected(old, new, changed)
    files = with_contract_scores(old, new, compare_files(old, new, pairs, progress))
    if before is not after:
        files += measurement_changes(old, new, files, changed)
        files = with_link_changes(files, old, new, pairs)
    decisions = list(urgent)
    if before is not after and (decision := settings_decision(before, after, changed, settings)):
        decisions.append(decision)
    bugs = [noise_finding(diff, settings) for diff in files if diff.status == "noise"]
    noise_fails = any(bug.severity == "error" and not settings.allows(bug) for bug in bugs)
    free = [Topic.ADDITIONS] if settings.rest_needs_verdict else [Topic.ADDITIONS, Topic.REST]
    groups = decide(files)
    decisions += [group for group in groups if group.topic not in free]
    unasked = [group for group in groups if group.topic in free]
    altered = changed - {diff.path for diff in files if not diff.is_reviewed}
    links = sorted({link for diff in files for link in diff.links} & altered)
    _learn_link_targets(new, files)
    return masker.publish(
        Review(files, decisions, before.revision, noise_fails, unasked, links, orphans)
    )


def _learn_link_targets(project: ScannedProject, files: Iterable[FileDiff]) -> None:
    """Teach the masker the files that the shown contracts point at, which may label their values.

    Scoring has taught it the reverse: the contracts that point at the shown files.
    """
    for link in {link for diff in files if diff.excerpt or diff.changes for link in diff.links}:
        if not link.startswith("../") and (document := project.document(link)):
            project.masker.learn(document)


def _deselected(old: Project, new: Project, changed: set[str]) -> list[PathPair]:
    """Return the untouched files that the new settings exclude, or take for another kind."""
    return [
        PathPair(path, path)
        for path in old.tree.paths()
        if path not in changed
        and old.may_be_ours(path)
        and not old.settings.excludes(path)
        and (
            new.settings.excludes(path)
            or old.settings.forced_kind(path) != new.settings.forced_kind(path)
        )
    ]
