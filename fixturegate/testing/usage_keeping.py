"""Decide whether a recording writes its scenario's usage record."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence

from ..authoring.redacting import with_new_files
from ..authoring.tool_requests.selection import Captured
from ..contracts.usage_records import (
    Spent,
    linked_budgets,
    record_bytes,
    stored_parts,
    usage_record,
)
from ..core.errors import FixturegateError
from ..scan.masker import ScannedProject
from .metering import CHECKS
from .spending import measure


class UsageKeeper:
    """The usage record of a scenario that is about to be recorded."""

    def __init__(self, project: ScannedProject, path: str):
        self._project, self._path = project, path
        self._since = time.monotonic()
        record = usage_record(project, path)
        if record.state == "absent" and record.document:
            raise FixturegateError(
                f"{record.path} is in the way, and is not a usage record;"
                " move it, or choose another name"
            )

    def files(
        self, traffic: Sequence[Captured], changes: Mapping[str, bytes | None]
    ) -> dict[str, bytes]:
        """Return the record by its path, unless the old one will do once `changes` are written."""
        project, checks = self._project, [one for one in CHECKS if one.started >= self._since]
        own = (
            one for one in traffic if not any(c.started <= one.started <= c.ended for c in checks)
        )
        if (measured := measure(own, project.settings.prices)) is None:
            return {}
        parts = stored_parts(project, self._path, changes)
        old, (latency_ms, cost) = usage_record(project, self._path, parts), measured.spent
        new = Spent(latency_ms, project.masker.mask(cost) if isinstance(cost, str) else cost)
        if old.state == "current":
            if isinstance(new.cost_usd, str):
                # The same conversation costs what it did, though this run could not tell.
                new = new._replace(cost_usd=old.spent.cost_usd)
            linked = linked_budgets(with_new_files(project), [self._path]).get(self._path, [])
            budgets = [*linked, *(check.budgets for check in checks)]
            is_crossed = any(old.spent.over(one) != new.over(one) for one in budgets)
            gains_cost = isinstance(old.spent.cost_usd, str) and not isinstance(cost, str)
            if not is_crossed and not gains_cost:
                return {}
        return {old.path: record_bytes(new, measured.tokens, parts)}
