"""Dates as people write them: their layouts, and which day each can mean."""

from __future__ import annotations

import re
from typing import NamedTuple

from ..spelling import folded

_MONTH = r"[A-Za-zÀ-ÿ]{3,10}\.?"
DATE = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d\d){1,2}|(?:19|20)\d\d[01]\d[0-3]\d\b"
    rf"|\d\d?(?:st|nd|rd|th|\.)?[ -](?:of )?{_MONTH},?[ -]\d{{4}}"
    rf"|{_MONTH} \d\d?(?:st|nd|rd|th)?,? \d{{4}}|\d\d? de {_MONTH} de \d{{4}}"
    r"|\d{4} ?[年년] ?\d\d? ?[月월] ?\d\d?[日일]|[0-3]\d(?:[A-Z]{3}|[0-3]\d)(?:19|20)\d\d\b"
    r"|\d{4}, \d\d?, \d\d?\b"  # This is how a Python repr has it.
)
DAY_AND_MONTH = rf"\d\d?(?:st|nd|rd|th|\.)? (?:of |de )?{_MONTH}|{_MONTH} \d\d?(?:st|nd|rd|th)?"
# These are the months in English, German, Dutch, French, Spanish, Italian and Portuguese.
_MONTHS = (
    "jan|ene|gen fe[bv] mar|maa|mrt a[pvb]r ma[yig]|mei jun|juin|giu jul|juil|lug aug|aou|ago"
    " se[pt] o[ckt]t|out nov de[cz]|dic"
)


class Day(NamedTuple):
    year: int
    """Only the last two digits, since some layouts have no more; -1 if there is no year."""
    month: int
    day: int


def readings(date: str) -> list[Day]:
    """Return the days that a date can mean, the likeliest first."""
    digits = re.findall(r"\d+", date)
    if len(digits) == 1 and len(whole := digits[0]) == 8:
        is_year_first = re.fullmatch(r"(?:19|20)\d\d(?:0\d|1[0-2])[0-3]\d", whole)
        cuts = (4, 6) if is_year_first else (2, 4)
        digits = [whole[: cuts[0]], whole[cuts[0] : cuts[1]], whole[cuts[1] :]]
    numbers = [int(number) for number in digits]
    words = re.findall("[a-z]{3,}", folded(date))
    starts = _MONTHS.split()
    named = [n for word in words for n, start in enumerate(starts, 1) if re.match(start, word)]
    if named and len(numbers) in (1, 2):
        return [Day(numbers[1] % 100 if numbers[1:] else -1, named[0], numbers[0])]
    if len(numbers) != 3:
        return []
    first, second, third = numbers
    if len(digits[0]) == 4:
        return [Day(first % 100, second, third)]
    both = [Day(third % 100, second, first), Day(third % 100, first, second)]
    return [day for day in (both[::-1] if "/" in date else both) if day.month <= 12]
