"""The values that a tool makes anew for each request: its idempotency key and the time."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from ...core.json_values import Json, JsonObject, map_json, plain_key
from ...diff import echoes, minted_ids, times
from ...syntax.json_text import dumps

NOW = "(the time of the run)"

_OWN_KEY = (
    r"\w*idempoten\w*|nonce|client(?:request)?token|clientmutationid|dedup\w*(?:id|key)"
    r"|(?:client)?(?:request|req|trace|span|correlation)id"
)
_NEAR = 120
"""A time within this many seconds of a request was read from the clock."""


def is_time_near(value: Json, clock: float) -> bool:
    """Tell whether a value is this moment, in any notation that has a time of day."""
    if not times.is_bookkeeping_time("timestamp", value):
        return False
    if (instant := times.instant_of(value)) is None or instant.form.startswith("day"):
        return False
    # A time without a zone may be in UTC or local.
    offset = datetime.fromtimestamp(clock, UTC).astimezone().utcoffset()
    shifts = (0, offset.total_seconds() if offset else 0)
    return any(abs(instant.seconds - shift - clock) <= _NEAR for shift in shifts)


def without_clock(request: JsonObject, clock: float) -> JsonObject:
    """Return a request's entry with `NOW` for each value that is the time at which it was sent."""
    marked: JsonObject = map_json(request, lambda one: NOW if is_time_near(one, clock) else one)
    return marked


def _own_ids(value: Json, name: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for key, inner in value.items():
            is_rpc_id = key == "id" and "jsonrpc" in value
            yield from _own_ids(inner, "request_id" if is_rpc_id else key)
    elif isinstance(value, list):
        for item in value:
            yield from _own_ids(item, name)
    elif isinstance(value, str) and re.fullmatch(_OWN_KEY, plain_key(name)):
        drawn = filter(minted_ids.looks_random, minted_ids.drawn_parts(value))
        yield from (part for part in drawn if not minted_ids.is_stand_in(part))


def with_own_ids_replaced(entries: Sequence[JsonObject], said: Json) -> list[JsonObject]:
    """Put a stand-in for each idempotency key and the like, and for its echoes.

    An id that is in `said`, or in an earlier response, is not the request's own.
    """
    find = echoes.finder(one for entry in entries for one in _own_ids(entry["request"]))
    given = set(find(said))
    origins: dict[str, tuple[str, bytes]] = {}
    for entry in entries:
        request = entry["request"]
        if own := [one for one in _own_ids(request) if one not in given]:
            place = re.sub(r"[^/]*\d[^/]*", "", request["url"])
            content = dumps(echoes.replacer(dict.fromkeys(own, ""))(request))
            origins |= dict.fromkeys(own, (place, content))
        given.update(own, find(entry["response"]))
    stand_ins: dict[str, str] = {}
    taken: Counter[str] = Counter()
    # Requests may come in any order, so their ids are numbered by what the requests say.
    for text, (place, _) in sorted(origins.items(), key=lambda item: item[1]):
        taken[place] += 1
        minted = minted_ids.Minted(text, "bookkeeping", "", True)
        stand_ins[text] = minted_ids.stand_in(minted, f"{place} {taken[place]}")
    return list(map(echoes.replacer(stand_ins), entries))
