"""What a scorer returns."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple


class ScorerResult(NamedTuple):
    score: float
    reason: str = ""
    """Why the score is below 1. A built-in scorer quotes the contract, but never the answer."""


class NotRun(Exception):
    """A judge lacks something that it needs. The message says what."""


class ScorerFailed(Exception):
    """A judge gave no score that can be trusted. The message says why."""


def share_met(total: int, faults: Sequence[str], problem: str) -> ScorerResult:
    """Score the share of `total` demands that were met. `faults` names the others."""
    return ScorerResult(1 - len(faults) / total, f"{problem} {listed(faults)}" if faults else "")


def listed(names: Sequence[str], limit: int = 8) -> str:
    """Join names for a message, each in backticks, and count those past the limit."""
    more = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(f"`{name}`" for name in names[:limit]) + more
