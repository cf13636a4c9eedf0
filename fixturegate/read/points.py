"""Which earlier reply a request continues, among several conversations, retries and branches."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from .history import NOT_SENT_BACK, shared_start
from .parts import Part
from .wire import Step

_CANDIDATES = 4
"""How many earlier replies that look alike are weighed, which keeps the work linear."""


class Point:
    """A conversation just after one reply."""

    def __init__(self, thread: list[Point], step: Step, sent: list[Part], parent: Point | None):
        self.thread = thread
        """Every point of the conversation so far, shared between them."""
        self.number = len(thread)
        self.step = step
        self.reply = step.reply.parts if step.reply else []
        self.calls: dict[int, int] = {}
        """The number of each call, by its index in the reply."""
        self._sent = sent
        self._parent = parent

    @property
    def sent(self) -> list[Part]:
        """The history that the model saw, with what the provider kept of it."""
        pieces, point = [self._sent[len(self.step.prompt.system) :]], self._parent
        if point is None:
            return self._sent
        while point:
            said = [part for part in point.reply if part.kind not in NOT_SENT_BACK]
            pieces += [said, point._sent[len(point.step.prompt.system) :]]
            point = point._parent
        return self.step.prompt.system + [part for piece in reversed(pieces) for part in piece]

    @property
    def replies_since(self) -> int:
        return len(self.thread) - 1 - self.number

    def is_repeated_by(self, parent: Point, sent: list[Part]) -> bool:
        """For requests that follow a reply by its id."""
        return self._parent is parent and _mark(self._sent) == _mark(sent)

    @property
    def failed(self) -> bool:
        return any(part.kind in ("error", "stop") for part in self.reply)


class Points:
    def __init__(self) -> None:
        # By a call's id, by the key of a part of the reply, and by the mark of the request.
        self._points: dict[object, list[Point]] = {}

    def add(self, point: Point, sent: list[Part]) -> None:
        marks: set[object] = {_mark(sent)}
        for part in point.reply:
            marks.update(_marks_of(part))
        for mark in marks:
            self._points.setdefault(mark, []).append(point)

    def continued_by(self, sent: list[Part]) -> tuple[Point | None, int]:
        """The reply that a request continues, and where in the request its echo would start."""
        point, start = self._echoed(sent) if self._points else (None, 0)
        if point is None:
            same = self._points.get(_mark(sent))
            if same and same[-1].failed and not same[-1].replies_since:
                return same[-1], len(sent)
            return None, 0
        latest = point.thread[-1]
        if latest is not point and len(before := latest.sent) > start:
            # A retry, or a request that leaves out the last reply and perhaps its question.
            shared = shared_start(before, sent)
            if shared == len(before) or any(p.role != "assistant" for p in sent[start:shared]):
                return latest, shared
        return point, start

    def _echoed(self, sent: list[Part]) -> tuple[Point | None, int]:
        """Go back through what the assistant said until it is a reply that was recorded."""
        tried = 0
        for number, (start, end) in enumerate(_assistant_runs(sent)):
            marks = [mark for part in reversed(sent[start:end]) for mark in _marks_of(part)]
            if number == 0:
                marks.insert(0, _mark(sent[:start]))
            found = {p: None for mark in marks for p in self._points.get(mark, [])[-_CANDIDATES:]}
            fits = {
                p: fit for p in list(found)[: 4 * _CANDIDATES] if (fit := _fit(p, sent, start, end))
            }
            if fits:
                point = max(reversed(fits), key=fits.__getitem__)
                return point, fits[point].start
            tried += bool(found)
            if tried == _CANDIDATES:
                break
        return None, 0


def _assistant_runs(sent: list[Part]) -> Iterator[tuple[int, int]]:
    """The start and end of each stretch in which the assistant speaks, the last first."""
    end = len(sent)
    for index in range(len(sent) - 1, -2, -1):
        if index < 0 or sent[index].role != "assistant":
            if index + 1 < end:
                yield index + 1, end
            end = index


def _mark(sent: list[Part]) -> int:
    return hash(tuple([part.key for part in sent]))


def _marks_of(part: Part) -> list[object]:
    if part.kind == "call" and part.id:
        return [part.id, part.key]
    return [part.key] if part.kind in ("call", "text", "thinking", "media") else []


class _Fit(NamedTuple):
    """How well a stretch of a request fits as the echo of a reply, the strongest sign first."""

    is_exact: bool
    same_id: bool
    is_latest: bool
    extends_request: bool
    start: int


def _fit(point: Point, sent: list[Part], start: int, end: int) -> _Fit | None:
    before, run = point.sent, sent[start:end]
    said = {(part.key, part.id) for part in point.reply}
    same_id = any(part.id and (part.key, part.id) in said for part in run)
    same_content = not {key for key, _ in said}.isdisjoint([part.key for part in run])
    shared = shared_start(before, sent)
    if extends := start <= shared == len(before) < end:
        start = shared
    else:
        start = _first_call(point.reply, sent, start, end)
        # Stock phrases and short ids recur by chance, so something else must be shared too.
        asked = {part.key for part in before if part.role != "system"}
        if not same_id and asked.isdisjoint([part.key for part in sent[:start]]):
            return None
    if not same_content and point.replies_since:
        return None
    return _Fit(extends and same_content, same_id, not point.replies_since, extends, start)


def _first_call(reply: list[Part], sent: list[Part], start: int, end: int) -> int:
    """Go back past results, for clients that send parallel calls one at a time."""
    missing = sum(part.kind == "call" for part in reply)
    missing -= sum(part.kind == "call" for part in sent[start:end])
    made = {part.key for part in reply}
    for index in range(start - 1, -1, -1):
        part = sent[index]
        if part.role == "tools" and missing > 0:
            continue
        if part.key not in made:
            break
        start = index
        missing -= part.kind == "call"
    return start
