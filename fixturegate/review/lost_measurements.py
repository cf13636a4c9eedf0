"""Changes to a scenario's measurements that ease a budget, though no contract is touched."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from ..contracts.usage_records import Spent, UsageRecord, linked_budgets, usage_record
from ..diff.file_diff import FileDiff, change_of, digest_of
from ..diff.kinds import Kind
from ..project import Project
from ..project.scenario_files import USAGE_SUFFIX, first_part


def measurement_changes(
    old: Project, new: Project, files: Sequence[FileDiff], changed: Collection[str]
) -> list[FileDiff]:
    """Return a diff for each usage record that was lost, or that stopped failing a budget.

    Any other change to a record needs no verdict: `check` fails one that is over budget.
    """
    talks = [diff for diff in files if diff.kind == "conversation"]
    origins = {
        first_part(path): first_part(path) for path in changed if path.endswith(USAGE_SUFFIX)
    }
    origins |= {first_part(diff.path): first_part(diff.old_path or diff.path) for diff in talks}
    earlier = {path: usage_record(old, origin) for path, origin in origins.items()}
    measured = {path: record for path, record in earlier.items() if record.state == "current"}
    altered = {first_part(diff.path) for diff in talks if diff.is_reviewed}
    diffs = (
        _eased(measured[path], usage_record(new, path), budgets, is_altered=path in altered)
        for path, budgets in linked_budgets(new, measured).items()
        if new.tree.content_id(path)
    )
    return [diff for diff in diffs if diff]


def _eased(
    was: UsageRecord, now: UsageRecord, budgets: Sequence[Spent], *, is_altered: bool
) -> FileDiff | None:
    mended = {name for one in budgets for name in was.spent.over(one) - now.spent.over(one)}
    digest = digest_of(now.path, now.state, [*was.spent], sorted(mended))
    diff = FileDiff(now.path, "other", "removed", digest=digest)
    if now.state == "absent":
        return diff._replace(reason="deleted, so its budgets go unchecked")
    if not mended or now.state == "damaged":
        return None
    if now.state == "stale":
        return diff._replace(reason="out of date, so a budget that failed goes unchecked")
    figures = [
        (name, getattr(was.spent, name), getattr(now.spent, name)) for name in sorted(mended)
    ]
    if any(isinstance(after, str) for _, _, after in figures):
        return diff._replace(reason="without a cost, so a budget that failed goes unchecked")
    if is_altered:
        return None
    changes = [change_of(Kind.COST, *figure) for figure in figures]
    return diff.with_fields(changes)._replace(digest=digest_of(digest, [*now.spent]))
