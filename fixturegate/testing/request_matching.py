"""Match a tool's request with a recorded one, whose placeholders stand for this run's values."""

from __future__ import annotations

import re
import time
from collections.abc import Mapping
from itertools import zip_longest
from urllib.parse import urlencode

from ..authoring.tool_requests.credentials import REDACTED
from ..authoring.tool_requests.run_values import NOW, is_time_near
from ..core.json_values import Json, JsonObject
from ..diff import minted_ids, times
from ..diff.overrides import Overrides
from ..syntax.json_text import same

_HOLE = rf"({REDACTED}|(?<![A-Za-z0-9])(?:{minted_ids.STAND_IN})(?![A-Za-z0-9]))"


class Filling:
    """Fills the placeholders of one recorded request from a live one.

    `ids` has this run's id for each stand-in that is settled, and `known` all the recorded text.
    """

    def __init__(self, ids: Mapping[str, str], known: str):
        self.ids = dict(ids)
        self._known = known

    def filled(self, recorded: Json, live: Json) -> Json:
        if isinstance(recorded, dict) and isinstance(live, dict):
            keys = {key: self.ids.get(key, key) for key in recorded}
            return {new: self.filled(recorded[old], live.get(new)) for old, new in keys.items()}
        if isinstance(recorded, list) and isinstance(live, list):
            return [self.filled(*pair) for pair in zip_longest(recorded, live[: len(recorded)])]
        if type(recorded) not in (str, int) or not isinstance(live, str | int | float):
            return recorded
        if recorded == NOW:
            # A time that the recording handed to the code was recent when it was recorded.
            was_given = times.is_bookkeeping_time("timestamp", live) and str(live) in self._known
            return live if was_given or is_time_near(live, time.time()) else recorded
        may_fit = type(recorded) is type(live) or recorded == REDACTED
        return live if may_fit and self._fits(str(recorded), str(live)) else recorded

    def _fits(self, recorded: str, live: str) -> bool:
        first, *rest = re.split(_HOLE, recorded)
        if not rest or not live.startswith(first):
            return False
        position = len(first)
        for number, (hole, after) in enumerate(zip(rest[::2], rest[1::2], strict=True), start=1):
            if number == len(rest) // 2:
                end = len(live) - len(after) if live.endswith(after) else -1
            else:
                end = live.find(after, position + _shortest(hole))
            if end < position or not self._accepts(hole, live[position:end]):
                return False
            position = end + len(after)
        return True

    def _accepts(self, hole: str, text: str) -> bool:
        if hole == REDACTED:
            return True
        if hole in self.ids:
            return text == self.ids[hole]
        is_new = text not in self.ids.values() and text not in self._known
        if text == hole or (is_new and minted_ids.fills_in(text)):
            self.ids[hole] = text
            return True
        return False


def _shortest(hole: str) -> int:
    """Return the least length of what fills a hole. A UUID has dashes, which may also follow it."""
    return len(hole) if "-" in hole else 0


def is_same_request(old: JsonObject, new: JsonObject, overrides: Overrides, name: str) -> bool:
    """Tell whether two requests differ at most in `volatile` values. `name` is the operation's."""
    if same(old, new) or not overrides.has_volatile:
        return same(old, new)

    def blanked(request: JsonObject) -> Json:
        # The settings name the parts of a request as they do in a review.
        body, query = request.get("body", ""), urlencode(request.get("query", {}), safe="<>/:@ ")
        fields = body if isinstance(body, dict) else {"(body)": body}
        url = f"{request['url']}?{query}".removesuffix("?")
        return [request["method"], overrides.blank(fields | {"(url)": url}, ("args",), name)]

    return same(blanked(old), blanked(new))
