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
    records = {
        path: (usage_record(old, origin), usage_record(new, path))
        for path, origin in origins.items()
    }
    at_risk = {
        p for p, (was, now) in records.items() if was.state == "current" or now.state == "stale"
    }
    altered = {first_part(diff.path) for diff in talks if diff.is_reviewed}
    diffs = (
        _eased(*records[path], budgets, is_altered=path in altered)
        for path, budgets in linked_budgets(new, at_risk).items()
        if new.tree.content_id(path)
    )
    return [diff for diff in diffs if diff]


def _eased(
    was: UsageRecord, now: UsageRecord, budgets: Sequence[Spent], *, is_altered: bool
) -> FileDiff | None:
    # A record that the change brings along already stale may hide a failure too.
    known = [was.spent] if now.as_written == was.as_written else [was.spent, now.as_written]
    mended = {
        name
        for limits in budgets
        for spent in known
        for name in spent.over(limits) - now.spent.over(limits)
    }
    digest = digest_of(now.path, now.state, [[*spent] for spent in known], sorted(mended))
    diff = FileDiff(now.path, "usage record", "removed", digest=digest)
    if now.state == "absent" and was.path != now.path:
        return diff._replace(reason="renamed without its usage record, so its budgets go unchecked")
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
    changes = [change_of(Kind.COST, *figure) for figure in figures]
    return None if is_altered else diff.with_fields(changes)
