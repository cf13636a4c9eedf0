"""Telling a clock that ran on from times that moved back, or changed their order, unit or zone."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ..core.json_values import Json, Pointer
from . import times

# Times that are closer than this may have been taken by two threads, in either order.
_RACE_SECONDS = 45


class TimePlace(NamedTuple):
    ref: str
    path: Pointer
    nth: int = 0
    """It counts the times with this path in one string."""

    @property
    def series(self) -> Hashable:
        """This is the same for the times under one key in the items of a list."""
        return self.ref, *(step for step in self.path if isinstance(step, str))


Moments = Mapping[TimePlace, Json]


class _Pair(NamedTuple):
    places: tuple[TimePlace, TimePlace]
    seconds: tuple[float, float]
    stand_ins: tuple[bool, bool]


def _groups(pairs: Iterable[_Pair], key: Callable[[_Pair], Hashable]) -> Iterable[list[_Pair]]:
    groups: defaultdict[Hashable, list[_Pair]] = defaultdict(list)
    for pair in pairs:
        groups[key(pair)].append(pair)
    return groups.values()


def _overtaken(pairs: Sequence[_Pair], gap: float, *, or_tied: bool = False) -> Iterator[_Pair]:
    """Yield times that are more than `gap` apart on one side, and reversed on the other."""
    for side, other in ((0, 1), (1, 0)):
        rising = sorted(pairs, key=lambda pair: pair.seconds[side])
        passed, latest = 0, None
        for pair in rising:
            while rising[passed].seconds[side] < pair.seconds[side] - gap:
                if latest is None or rising[passed].seconds[other] > latest.seconds[other]:
                    latest = rising[passed]
                passed += 1
            if latest is not None:
                lead = latest.seconds[other] - pair.seconds[other]
                if lead > 0 or (or_tied and lead == 0):
                    yield from (latest, pair)


def _constants(moments: Moments) -> set[str]:
    """Return the values that a recorder froze. New Year's Day is one only if all times are so."""
    values = set(map(str, moments.values()))
    frozen = set(filter(times.is_frozen, values))
    epoch = {value for value in frozen if value[0] == "0" or times.is_stand_in(value)}
    return frozen if frozen == values and len(frozen - epoch) < 3 else epoch


def changed_times(
    old: Moments, new: Moments, places: Iterable[tuple[TimePlace, TimePlace]]
) -> set[tuple[TimePlace, TimePlace]]:
    """Return those of the paired places whose times the passing of time does not explain."""
    old_constants, new_constants = _constants(old), _constants(new)
    changed, pairs = set(), []
    for both in places:
        before, after = old[both[0]], new[both[1]]
        was_frozen, is_frozen = str(before) in old_constants, str(after) in new_constants
        was, now = times.instant_of(before), times.instant_of(after)
        if was_frozen and is_frozen and was and now and 2000 < now.moment.year < was.moment.year:
            changed.add(both)
        if was_frozen or is_frozen:
            continue
        if was and now and times.is_cut_to_its_day(before) and was.moment <= now.moment:
            continue  # Its zone and notation were not kept.
        stand_ins = times.is_stand_in(before), times.is_stand_in(after)
        if (
            not was
            or not now
            or (not any(stand_ins) and (was.form != now.form or now.seconds < was.seconds))
        ):
            changed.add(both)
        else:
            pairs.append(_Pair(both, (was.seconds, now.seconds), stand_ins))
    real = [pair for pair in pairs if not any(pair.stand_ins)]
    reordered = set(_overtaken(real, _RACE_SECONDS))
    for result in _groups(real, lambda pair: pair.places[1].ref):
        reordered.update(_overtaken(result, _RACE_SECONDS, or_tied=True))
    for series in _groups(pairs, lambda pair: (pair.places[1].series, pair.stand_ins)):
        reordered.update(_overtaken(series, 0))
    return changed | {pair.places for pair in reordered}


def ranks(moments: Moments) -> dict[TimePlace, int]:
    """Return each time's place in its series, from 1. A time that stands alone has none."""
    constants = _constants(moments)
    all_series: defaultdict[Hashable, dict[TimePlace, float]] = defaultdict(dict)
    for place, value in moments.items():
        if str(value) not in constants and (instant := times.instant_of(value)):
            all_series[place.series][place] = instant.seconds
    ranked = {}
    for series in all_series.values():
        if len(places := list(series)) > 1:
            # Times tie in one run and not in the next, so a tie follows the series' direction.
            if series[places[0]] > series[places[-1]]:
                places.reverse()
            places.sort(key=series.__getitem__)
            ranked.update({place: rank for rank, place in enumerate(places, start=1)})
    return ranked
