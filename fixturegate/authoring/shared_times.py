"""Bookkeeping times of one part's results that another part repeats, as when a judge sees them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ..core.bookkeeping import time_kind
from ..core.conversation import Conversation
from ..core.json_values import Json, map_json
from ..diff import echoes, times
from ..diff.normalising import Normalised
from ..diff.overrides import Overrides

_TIME = (
    r"(?P<moment>\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?:Z|[+-]\d\d:?\d\d)?"
    r"|(?:datetime\.)?datetime\(\d{4},(?:[^()]|\((?:[^()]|\([^()]{0,99}\)){0,99}\)){0,200}\))"
    r"""|\b(?P<key>\w++)\\?["']?(?:: ?|=)\\?["']?"""
    r"(?P<number>\d++(?:\.\d++)?(?:e-\d+)?(?: ?[nuµm]?s\b)?)(?![:-])"
)


def _times_in(text: str) -> Iterator[tuple[int, int, str]]:
    """Yield where each time stands. A number needs a key that says so, which is given too."""
    for found in re.finditer(_TIME, text):
        if found["moment"] or time_kind(found["key"]):
            yield *found.span("moment" if found["moment"] else "number"), found["key"] or ""


def constants_of(
    part: Conversation, stable: Conversation, overrides: Overrides
) -> dict[tuple[str, str], str]:
    """Return the constant that `stable` has for each time of the part, by its key and its text."""
    raw, frozen = (Normalised(one, overrides, keep_times=True) for one in (part, stable))
    constants = {
        (key, str(value)): str(times.frozen(key, value))
        for key, values in raw.noise.items()
        if time_kind(key) == "duration"
        for value in values
    }
    for place, value in raw.moments.items():
        if times.is_stand_in(constant := frozen.moments.get(place)) or constant in (0, "0"):
            for key in ("", str(place.path[-1])):
                constants.setdefault((key, str(value)), str(constant))
    return constants


def with_constants(part: Conversation, constants: dict[tuple[str, str], str]) -> Conversation:
    """Return the part with these constants in what the code and the model said."""

    def replace(value: Json) -> Json:
        if not isinstance(value, str):
            return value
        found = ((a, b, constants.get((key, value[a:b]))) for a, b, key in _times_in(value))
        return echoes.with_spans_replaced(value, [(a, b, new) for a, b, new in found if new])

    turns = [one if one["from"] == "tools" else map_json(one, replace) for one in part["turns"]]
    return {**part, "turns": turns}


def with_recorded_constants(live: Conversation, recorded: Sequence[Json]) -> Conversation:
    """Return a live conversation with each time constant that is so in the recorded turns."""
    turns = list(live["turns"])
    for number, (now, was) in enumerate(zip(turns, recorded, strict=False)):
        if now["from"] != "tools" and "text" in now and "text" in was:
            pairs = zip(_times_in(now["text"]), _times_in(was["text"]), strict=False)
            edits = [
                (start, end, constant)
                for (start, end, _), (a, b, _) in pairs
                if (constant := was["text"][a:b]) == "0" or times.is_stand_in(constant)
            ]
            turns[number] = {**now, "text": echoes.with_spans_replaced(now["text"], edits)}
    return {**live, "turns": turns}
