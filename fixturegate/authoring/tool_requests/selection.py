"""Which exchanges of a recording are tools' own, and which tools made them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple
from urllib.parse import urlsplit

from ...read import endpoints
from ...read.exchange import Exchange
from ...read.recording import Recording
from ...read.written_calls import CallViews


class Captured(NamedTuple):
    """An exchange, with what is known of how it happened. A cassette gives only its order."""

    exchange: Exchange
    started: float
    ended: float
    """When the response's last byte had arrived. Both times are from `time.monotonic`."""
    clock: float = 0
    """When the request was sent, as `time.time` gives it."""
    body: bytes | None = None
    """The response's body as it arrived."""
    reason: str = ""
    is_served_here: bool = False
    """Whether a server in this process answered, and a model was asked meanwhile."""


class ToolTraffic(NamedTuple):
    exchanges: list[tuple[Captured, list[str]]]
    """Each with the names of the tools that the model was waiting for at the time."""
    tests_own: list[Exchange]
    """The requests by which the test drives an agent that it serves itself."""


class _Wait(NamedTuple):
    """The time from a reply that calls tools to the conversation's next request."""

    start: float
    end: float
    tools: list[str]


def _waits(recording: Recording, captured: Sequence[Captured]) -> list[_Wait]:
    by_pointer = {one.exchange.pointer: one for one in captured}
    views = CallViews(recording.conversations)
    replies: dict[int, list[tuple[int, Captured]]] = {}
    for record in recording.call_records:
        if seen := by_pointer.get(record.exchange.pointer):
            place, turn = views.place_of(record.conversation, record.turn)
            replies.setdefault(place, []).append((turn, seen))
    waits = []
    for place, own in replies.items():
        for (turn, seen), following in zip_longest(own, own[1:]):
            turns = views.conversations[place]["turns"][turn - 1 : following and following[0] - 1]
            calls = [call for one in turns for call in one.get("calls", ())]
            if tools := [call["tool"] for call in calls if not call.get("server")]:
                end = following[1].started if following else math.inf
                waits.append(_Wait(seen.ended, end, tools))
    return waits


def tool_traffic(recording: Recording, captured: Sequence[Captured]) -> ToolTraffic:
    """Sort the exchanges that hold no turns. Telemetry is left out, and so is a lone sign-in."""
    left = {one.pointer for one in recording.unread} - {
        one.pointer for one in recording.unread_model_calls
    }
    others = [
        one
        for one in sorted(captured, key=lambda one: one.ended)
        if one.exchange.pointer in left or endpoints.signs_in(one.exchange.url)
    ]
    waits = _waits(recording, captured) if others else []
    calls = {record.exchange.pointer for record in recording.call_records}

    def waits_around(one: Captured) -> list[_Wait]:
        return [wait for wait in waits if wait.start <= one.started and one.ended <= wait.end]

    def causes_a_call(one: Captured) -> bool:
        inner = (call for call in captured if call.exchange.pointer in calls)
        return any(one.started <= call.started and call.ended <= one.ended for call in inner)

    # A slow tool may overlap another agent's call, so what lies within a wait is always a tool's.
    outside = [one for one in others if all(w.end == math.inf for w in waits_around(one))]
    driving = [one for one in outside if one.is_served_here and causes_a_call(one)]

    def is_tests_own(one: Captured) -> bool:
        same_server = [other for other in driving if _server(other) == _server(one)]
        # The tool of a conversation's last call runs while the test waits for its answer.
        is_inner = any(other.started < one.started and one.ended < other.ended for other in driving)
        return bool(same_server) and (causes_a_call(one) or not (is_inner and waits_around(one)))

    own = {one.exchange.pointer: one.exchange for one in outside if is_tests_own(one)}
    others = [one for one in others if one.exchange.pointer not in own]
    if all(endpoints.signs_in(one.exchange.url) for one in others):
        others = []
    tools = [sorted({tool for wait in waits_around(one) for tool in wait.tools}) for one in others]
    return ToolTraffic(list(zip(others, tools, strict=True)), list(own.values()))


def traffic_in(recording: Recording | None) -> ToolTraffic | None:
    """Return the tools' exchanges in another recorder's file, or None if it has no HTTP."""
    if recording is None or not recording.exchanges:
        return None
    captured = [Captured(one, place, place) for place, one in enumerate(recording.exchanges)]
    return tool_traffic(recording, captured)


def _server(one: Captured) -> str:
    return urlsplit(one.exchange.url).netloc
