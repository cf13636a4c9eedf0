"""Times and durations in a tool's result that only say when, and how fast, the tool ran."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property

from ..bookkeeping import DURATION_KEYS, MOMENT_KEYS, plain_key
from ..model import Json, Turn

_MOMENT = re.compile(
    r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?(?:Z|UTC|[+-]\d\d(?::?\d\d)?))?)?"
    r"|\w{3}, \d\d? \w{3} \d{4} \d\d:\d\d:\d\d (?:GMT|UTC|[+-]\d{4})"
    r"|\d{10,19}(?:\.\d+)?"
)
_DURATION = re.compile(r"\d+(?:\.\d+)?(?:e-\d+)? ?(?:[nuµm]?s|sec|seconds)?")
_QUOTABLE = re.compile(
    r"\d{4}-\d\d-\d\d|\d\d?:\d\d|(?<![\w.-])\d++(?:\.\d++)?+(?=[nuµm]?s\b|(?![\w-]))"
)
_FROZEN = re.compile(r"0(?:\.0+)? ?[a-zµ]*|\d{4}-01-01(?:[T ]00:00[0:.]*(?:Z|\+00:00)?)?")


def is_time_key(key: str) -> bool:
    return plain_key(key) in MOMENT_KEYS or plain_key(key) in DURATION_KEYS


def is_bookkeeping_time(key: str, value: Json) -> bool:
    plain = plain_key(key)
    form = _MOMENT if plain in MOMENT_KEYS else _DURATION if plain in DURATION_KEYS else None
    return form is not None and (form.fullmatch(str(value)) is not None or is_frozen(value))


def frozen(key: str, value: Json) -> Json:
    """A constant of the same type."""
    if not isinstance(value, str):
        return 0
    if plain_key(key) in DURATION_KEYS or "-" not in value:
        return "0"
    return "1970-01-01" if len(value) == 10 else "1970-01-01T00:00:00Z"


def is_frozen(value: Json) -> bool:
    """Whether a recorder evidently put a constant here."""
    return _FROZEN.fullmatch(str(value)) is not None


class Quotations:
    """The numbers, dates and times that the assistant told the user."""

    def __init__(self, turns: Sequence[Turn]):
        self._turns = turns

    @cached_property
    def _last_turn(self) -> dict[str, int]:
        return {
            quoted.lstrip("0"): index
            for index, turn in enumerate(self._turns)
            if turn.get("from") == "assistant"
            for quoted in _QUOTABLE.findall(str(turn.get("text", "")))
        }

    def repeat(self, value: Json, after_turn: int) -> bool:
        """Whether a later turn has the value, or its date or time of day."""
        parts = _QUOTABLE.findall(str(value))
        telling = [part for part in parts if ":" in part or "-" in part][:2] or parts
        return not is_frozen(value) and any(
            self._last_turn.get(part.lstrip("0"), -1) > after_turn for part in telling
        )
