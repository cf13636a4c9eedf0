"""Measure what a contract's test spends on models between one `check` and the next."""

from __future__ import annotations

import contextlib
import math
import time
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from ..authoring.tool_requests.selection import Captured
from ..contracts.answer import Answer
from ..contracts.usage_records import Spent, limits_of, usage_record
from ..core.json_values import Json
from ..project import Project
from ..project.settings import PriceEntry
from .fixture import Fixture, load_scenario, tree_holding
from .spending import measure, total, uses_model
from .watching import Watched, watching


class Check(NamedTuple):
    """One `contract.check`. A model that is called while it lasts is a judge."""

    started: float
    ended: float
    budgets: Spent


CHECKS: list[Check] = []
"""Every check so far, for a recording that one of them falls within or follows."""
_running: list[Meter] = []


class Meter:
    """The model calls of one test's body: live, from a cassette, replayed or being recorded."""

    scenario_uses = 0
    """It grows whenever a scenario is replayed or recorded, in a fixture too."""
    last_replayed = -math.inf
    """When a replay last answered, be it in a test's body or in a fixture."""

    def __init__(self, prices: Sequence[PriceEntry], budgets: Json):
        self._prices, self._budgets = prices, limits_of(budgets)
        self._since = time.monotonic()
        self._watched: list[Watched] = []
        self._replayed: dict[object, Sequence[Fixture]] = {}
        self._recordings: list[list[Captured]] = []
        self._is_recording = False

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        _running.append(self)
        try:
            with watching(self._notice):
                yield
        finally:
            _running.remove(self)

    def _notice(self, watched: Watched) -> None:
        # A test's own patch of the same method may put ours back after the test has ended.
        if self in _running and not self._is_recording:
            self._watched.append(watched)

    @property
    def saw_playback(self) -> bool:
        """Whether a cassette or a mock has answered for a model since the last check."""
        played = (one.captured() for one in self._watched if one.is_played_back)
        return any(uses_model(one.exchange) for one in played)

    @contextlib.contextmanager
    def checking(self, answer: Answer, loaded: Fixture | None) -> Iterator[Answer]:
        """Give the answer with what was spent since the last check. The block is not measured.

        `loaded` is the conversation that the answer was read from, if any.
        """
        started, given = time.monotonic(), answer
        if self.last_replayed >= self._since:
            # A caller that timed the replay, or priced its zero tokens, has measured nothing.
            is_timed = 0 <= (answer.latency_ms or 0) <= (started - self._since) * 1000
            latency_ms = None if is_timed else answer.latency_ms
            answer = answer._replace(latency_ms=latency_ms, cost_usd=answer.cost_usd or None)
        try:
            is_given = None not in (answer.latency_ms, answer.cost_usd)
            yield answer if is_given else _in_place_of(given, self._spent(loaded)).added_to(answer)
        finally:
            self._since, self._watched, self._replayed = time.monotonic(), [], {}
            CHECKS.append(Check(started, self._since, self._budgets))

    def _spent(self, loaded: Fixture | None) -> Spent:
        parts = [_recorded(fixtures) for fixtures in self._replayed.values()]
        traffic = [one.captured() for one in self._watched]
        traffic += [one for one in chain(*self._recordings) if one.started >= self._since]
        if measured := measure(traffic, self._prices):
            parts.append(measured.spent)
        if self.saw_playback:
            parts.append(Spent("a reply came from a cassette or a mock, which takes no time", 0))
        if not parts and loaded:
            return _recorded(load_scenario(loaded.os_path) if loaded.os_path else [loaded])
        if not parts:
            return Spent.unknown("none was given, and the test's body was not seen to call a model")
        return Spent(*map(total, zip(*parts, strict=True)))


def _in_place_of(given: Answer, spent: Spent) -> Spent:
    """Return the figures. Where one is unknown, say that the caller's own was set aside."""

    def figure(name: str, value: float | str) -> float | str:
        if isinstance(value, str) and (own := getattr(given, name)) is not None:
            return f"`{name}={own:g}` may be the replay's own figure, so it is set aside: {value}"
        return value

    return Spent(*map(figure, Spent._fields, spent))


def _recorded(fixtures: Sequence[Fixture]) -> Spent:
    """Return what a replayed scenario used when it was recorded."""
    os_path = fixtures[0].os_path
    if not all(fixture.os_path for fixture in fixtures):
        return Spent.unknown("a replay measures nothing, and a variant was never recorded")
    tree = tree_holding(os_path)
    parts = [fixture.conversation for fixture in fixtures]
    record = usage_record(Project(tree), tree.relative(os_path), parts)
    if record.state == "current":
        return record.spent
    reason = record.spent.latency_ms
    return Spent.unknown(f"a replay measures nothing, and {reason}; record the scenario again")


def note_replayed(session: object, fixtures: Sequence[Fixture]) -> None:
    """Say that a replay is answering the request in flight, so that its record counts instead."""
    Meter.scenario_uses += 1
    Meter.last_replayed = time.monotonic()
    for meter in _running:
        meter._watched = [one for one in meter._watched if one.status]
        meter._replayed[session] = fixtures


@contextlib.contextmanager
def recording_into(captured: list[Captured]) -> Iterator[None]:
    """Have the block measured from what the recorder captures, so that the two agree."""
    Meter.scenario_uses += 1
    meters = list(_running)
    for meter in meters:
        meter._recordings.append(captured)
        meter._is_recording = True
    try:
        yield
    finally:
        for meter in meters:
            meter._is_recording = False
