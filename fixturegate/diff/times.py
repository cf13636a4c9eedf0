"""Times and durations in a tool's result that only say when, and how fast, the tool ran."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from email.utils import parsedate_to_datetime
from functools import cached_property
from typing import NamedTuple

from ..core.bookkeeping import time_kind
from ..core.conversation import Turn
from ..core.json_values import Json
from ..syntax.json_text import dumps

_ZONE = r"(?: ?(?:Z|[+-]\d\d(?::?\d\d)?))?(?: [A-Z]{3,4})?"
_REPR = (
    r"((?:datetime\.)?date(?:time)?)\((\d{4}(?:, \d{1,6}){2,6})(?:, fold=1)?(?:, tzinfo=(.*))?\)"
)
_FORMS = {
    "moment": rf"\d{{4}}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?{_ZONE})?"
    rf"|\d{{8}}T\d{{6}}Z?|\d{{10,19}}(?:\.\d+)?"
    rf"|\w{{3}},? (?:\d\d? \w{{3}} \d{{4}}|\w{{3}} +\d\d?) \d\d:\d\d:\d\d{_ZONE}(?: \d{{4}})?"
    rf"|{_REPR}",
    "duration": r"(?:\d+:\d\d:)?\d+(?:\.\d+)?(?:e-\d+)? ?(?:[nuµm]?s|sec|seconds)?"
    r"|(?:datetime\.)?timedelta\(.*\)|PT(?=\d)(?:\d+H)?(?:\d+M)?(?:\d+(?:\.\d+)?S)?",
}
_FROZEN = (
    r"0(?:\.0+)? ?[a-zµ]*|\d{4}-01-01(?:[T ]00:00[0:.]*(?:Z|\+00:00)?)?"
    r"|[a-z.]+\((?:0|\d{4}, 1, 1(?:, 0, 0)?(?:, tzinfo=.*)?)\)"
)
_MIDNIGHTS = ("T00:00:00Z", ", 0, 0, tzinfo=datetime.timezone.utc)")
_EPOCH = datetime(1970, 1, 1)
# A small number would be taken for a count, so numbered stand-ins start here.
_FIRST_NUMBER = 10**9
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = f"({'|'.join(_MONTHS)})[a-zä]*\\.?"
_TIME_IN_PROSE = (
    rf"\b{_MONTH} (\d\d?)(?!\d)|\b(\d\d?)(?:st|nd|rd|th|\.)? (?:of )?{_MONTH}"
    r"|\b\d{4}[-/](\d\d?)[-/](\d\d?)|\b(\d\d?)[/.](\d\d?)[/.]\d\d"
    r"|(?<![\d:])(\d\d?)(?::(\d\d)|(?= ?[ap]\.?m\b))"
    r"|(?<![\w.-])(\d[\d,]*+(?:\.\d++)?+)(?=[nuµm]?s\b|(?![\w-]))"
)


def is_bookkeeping_time(key: str, value: Json) -> bool:
    kind = time_kind(key)
    if not kind or isinstance(value, dict | list):
        return False
    return re.fullmatch(_FORMS[kind], str(value)) is not None or is_frozen(value)


def frozen(key: str, value: Json, rank: int = 0) -> Json:
    """Return a constant of the same type to stand for a time. `rank` is its place in a series."""
    number = _FIRST_NUMBER + rank if rank else 0
    if not isinstance(value, str):
        return number
    maker = value.partition("(")[0] if value.endswith(")") else ""
    if time_kind(key) == "duration" or value.replace(".", "").isdigit():
        return f"{maker}(0)" if maker else str(number)
    is_day = len(value) == 10 or maker.endswith("date")
    moment = _EPOCH + (timedelta(days=rank) if is_day else timedelta(seconds=rank))
    if maker:
        return maker + "(" + repr(moment.date() if is_day else moment).partition("(")[2]
    return moment.date().isoformat() if is_day else f"{moment.isoformat()}Z"


def is_frozen(value: Json) -> bool:
    """Tell whether a recorder evidently put a constant here."""
    return re.fullmatch(_FROZEN, str(value)) is not None


def is_cut_to_its_day(value: Json) -> bool:
    """Tell whether this is how a file keeps a time of which only the day was repeated."""
    return str(value).endswith(_MIDNIGHTS)


def is_stand_in(value: Json) -> bool:
    """Tell whether this is one of the times that `frozen` makes."""
    return re.match(r"(?:[a-z.]+\()?1970[-,]|10000\d{5}$", str(value)) is not None


class Instant(NamedTuple):
    moment: datetime
    """As it is written, with no zone. A number is read as UTC."""
    form: str
    """Its notation, unit and zone, which two times must share to be compared."""
    offset: timedelta = timedelta()

    @property
    def seconds(self) -> float:
        return (self.moment - _EPOCH - self.offset).total_seconds()


def instant_of(value: Json) -> Instant | None:
    """Read a value for which `is_bookkeeping_time` holds. Returns None for an impossible date."""
    text = str(value)
    with contextlib.suppress(ValueError, OverflowError):
        if number := re.fullmatch(r"(\d{10})(\d*)(?:\.(\d+))?", text):
            seconds = float(f"{number[1]}.{number[2]}{number[3] or ''}")
            return Instant(_EPOCH + timedelta(seconds=seconds), f"{len(number[2])} more digits")
        if call := re.fullmatch(_REPR, text):
            numbers: list[Json] = [*map(int, call[2].split(","))]
            return Instant(datetime(*numbers), f"{call[1]} {call[3]}")
        if text[0].isdigit():
            written, name = re.findall(r"(.*?)( [A-Z]{3,4})?$", text)[0]
            moment = datetime.fromisoformat(re.sub(r" (?=[Z+-])", "", written))
            notation = "day" if len(text) == 10 else f"ISO{name}"
        else:
            moment, notation = (
                parsedate_to_datetime(text),
                f"words {re.findall('[A-Z]{3,4}', text)}",
            )
        offset = moment.utcoffset()
        return Instant(moment.replace(tzinfo=None), f"{notation} {offset}", offset or timedelta())
    return None


def _times_in(text: str) -> Iterator[tuple[str, float, float]]:
    """Yield the days, times of day and numbers in prose, however a model words them."""
    for found in re.findall(_TIME_IN_PROSE, text.lower(), re.ASCII):
        name, day, day_first, name_last, month, iso_day, left, right, hour, minute, number = found
        if name or name_last:
            yield "day", _MONTHS.index(name or name_last) + 1, int(day or day_first)
        elif month or left:
            yield "day", int(month or left), int(iso_day or right)
            yield "day", int(month or right), int(iso_day or left)
        elif hour:
            yield "clock", int(hour) % 12, int(minute or -1)
        else:
            yield "number", round(float(number.replace(",", "")[:30]), 0), 0


class Repeats:
    """Knows which times the assistant went on to say, or to pass to another tool."""

    def __init__(self, turns: Sequence[Turn]):
        self._turns = turns

    @cached_property
    def _last_turn(self) -> dict[object, int]:
        last: dict[object, int] = {}
        for index, turn in enumerate(self._turns):
            if turn.get("from") == "assistant":
                passed = dumps([call.get("args") for call in turn.get("calls", ())]).decode()
                whole_values = re.findall(r'[^",{}\[\]]{10,}', passed.replace('":', '"'))
                last.update(
                    dict.fromkeys([*_times_in(str(turn.get("text"))), *whole_values], index)
                )
        return last

    def kept(self, key: str, value: Json, turn: int) -> Json:
        """Return as much of a time as is repeated after that turn: all of it, its day, or None."""

        def is_repeated(*signs: object) -> bool:
            return any(self._last_turn.get(sign, -1) > turn for sign in signs)

        text = str(value)
        if not text.strip("0. nuµms") or is_stand_in(value):
            return None
        number = re.fullmatch(r"(\d+(?:\.\d+)?)\D*", text)
        amount = round(float(number[1][:30]), 0) if number else 0
        # A single digit turns up in too many replies to mean anything.
        if is_repeated(text) or (amount > 9 and is_repeated(("number", amount, 0))):
            return value
        if time_kind(key) == "duration":
            minutes, seconds = divmod(round(amount / 1000), 60)
            return value if minutes and is_repeated(("clock", minutes % 12, seconds)) else None
        if (instant := instant_of(value)) is None:
            return None
        moment = instant.moment
        hour = moment.hour % 12
        if len(text) > 10 and is_repeated(("clock", hour, moment.minute), ("clock", hour, -1)):
            return value
        if not is_repeated(("day", moment.month, moment.day), ("number", moment.year, 0)):
            return None
        if (maker := text.partition("(")[0]).endswith("datetime"):
            return f"{maker}({moment.year}, {moment.month}, {moment.day}{_MIDNIGHTS[1]}"
        return value if len(text) <= 10 or "-" not in text[:5] else text[:10] + _MIDNIGHTS[0]
