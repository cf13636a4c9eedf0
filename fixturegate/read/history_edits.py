"""How the history in a request differs from the request before it and its reply.

Each difference is a `HistoryEdit`. It names parts by their kind rather than by their content or
turn number, so that it stays the same when they are reworded or moved.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

from ..core.conversation import ROLES, HistoryEdit, Role
from .parts import Part

Subject = Role | Literal["call", "result"]

NOT_SENT_BACK = ("note", "stop", "error")
"""The kinds of part that come with a reply, but that no client repeats in its next request."""
_SUBJECTS: tuple[Subject, ...] = (*ROLES, "call", "result")
_MAX_ALIGNED = 40_000
"""Past this product of lengths, an edited stretch is given whole: aligning is quadratic."""


class Label(NamedTuple):
    """What an edit calls a part: `user text`, `call get_weather` or `result`."""

    subject: Subject
    detail: str = ""
    """The tool of a call, or the kind of content that a role sent."""

    def __str__(self) -> str:
        return f"{self.subject} {self.detail}" if self.detail else self.subject


def write_labels(labels: Iterable[Label]) -> str:
    """Return the text under which a conversation stores the labels."""
    return ", ".join(map(str, labels))


def read_labels(text: str) -> list[Label]:
    """Undo `write_labels`, leaving out any words that are not a label."""
    written = (words.partition(" ") for words in text.split(", "))
    return [Label(s, detail) for first, _, detail in written for s in _SUBJECTS if s == first]


def _label(part: Part) -> Label:
    if part.kind == "call":
        return Label("call", part.value["tool"])
    if part.kind == "result":
        return Label("result")
    kind = part.value.get("type") if part.kind == "block" and type(part.value) is dict else None
    return Label(part.role, str(kind or part.kind))


class SentBack(NamedTuple):
    """What became of a reply in the next request."""

    edits: list[HistoryEdit]
    ids: dict[int, str]
    """The id that the client gave each call, by the call's index in the reply."""
    new: list[Part]
    """What the client added: results, and the next question."""


def _is_trimmed(old: Part, new: Part) -> bool:
    return old.key[:2] == new.key[:2] and type(old.value) is str and old.value.strip() == new.value


def _edit(old: list[Part], new: list[Part]) -> HistoryEdit:
    labels = write_labels(map(_label, old))
    content = [{str(_label(part)): part.value} for part in new]
    if not old:
        return {"added": content}
    if not new:
        return {"left_out": labels}
    if len(old) == len(new) == 1 and _is_trimmed(old[0], new[0]):
        return {"trimmed": labels}
    return {"replaced": labels, "with": content}


def shared_start(old: list[Part], new: list[Part]) -> int:
    """Return how many parts at the start of both lists say the same."""
    if old == new[: len(old)]:  # This is the usual case, and quick where the parts are shared.
        return len(old)
    pairs = enumerate(zip(old, new, strict=False))
    differing = (n for n, (left, right) in pairs if left is not right and left.key != right.key)
    return next(differing, min(len(old), len(new)))


def earlier_edits(old: list[Part], new: list[Part]) -> list[HistoryEdit]:
    """Return the edits that turn an earlier request into the start of a later one."""
    start = shared_start(old, new)
    if start == len(old) == len(new):
        return []
    end = shared_start(old[start:][::-1], new[start:][::-1])
    left, right = old[start : len(old) - end], new[start : len(new) - end]
    if not 1 < len(left) * len(right) <= _MAX_ALIGNED:
        return [_edit(left, right) | {"parts_back": len(old) - start}]
    matcher = SequenceMatcher(None, [p.key for p in left], [p.key for p in right], autojunk=False)
    return [
        _edit(left[i1:i2], right[j1:j2]) | {"parts_back": len(old) - start - i1}
        for change, i1, i2, j1, j2 in matcher.get_opcodes()
        if change != "equal"
    ]


def compare_sent_back(reply: list[Part], tail: list[Part]) -> SentBack:
    """Compare a reply with its copy at the start of `tail`, the rest of the next request."""
    if shared_start(reply, tail) == len(reply) and not _by_assistant(tail, len(reply)):
        ids = {n: tail[n].id for n, part in enumerate(reply) if part.kind == "call"}
        return SentBack([], ids, tail[len(reply) :])
    copied = _places_of_copy(reply, tail)
    pairs = _pair(reply, {n: tail[n] for n in copied})
    edits = _changed_parts(reply, {index: tail[place] for index, place in pairs.items()})
    calls = {n: pairs[n] for n, part in enumerate(reply) if part.kind == "call" and n in pairs}
    if (order := list(calls.values())) != sorted(order):
        edits.append({"calls_reordered": [sorted(order).index(place) + 1 for place in order]})
    if copied and copied[-1] >= len(copied):
        edits.append({"calls_separated": True})
    taken = set(pairs.values())
    made = {part.key for part in reply}
    # A call that the model did not make is the client's own turn, and may have a result.
    added = [
        n for n in copied if n not in taken and (tail[n].kind != "call" or tail[n].key in made)
    ]
    if added:
        edits.append(_edit([], [tail[n] for n in added]))
    taken.update(added)
    ids = {index: tail[place].id for index, place in calls.items()}
    return SentBack(edits, ids, [part for n, part in enumerate(tail) if n not in taken])


def _changed_parts(reply: list[Part], copies: dict[int, Part]) -> list[HistoryEdit]:
    """Return an edit for each part whose copy, found by the part's index, differs or is missing."""
    edits = []
    seen: dict[Label, int] = {}
    for index, part in enumerate(reply):
        seen[_label(part)] = nth = seen.get(_label(part), 0) + 1
        where: HistoryEdit = {"nth": nth} if nth > 1 else {}
        if index not in copies and part.kind not in NOT_SENT_BACK:
            edits.append(_edit([part], []) | where)
        elif index in copies and copies[index].key != part.key:
            edits.append(_edit([part], [copies[index]]) | where)
    return edits


def _by_assistant(parts: list[Part], index: int) -> bool:
    return index < len(parts) and parts[index].role == "assistant"


def _places_of_copy(reply: list[Part], tail: list[Part]) -> list[int]:
    """Return the indexes at the start of `tail` at which the assistant speaks.

    They may have gaps, since some clients put each result straight after its call.
    """
    calls = sum(part.kind == "call" for part in reply)
    made = {part.key for part in reply}
    places: list[int] = []
    for index, part in enumerate(tail):
        if part.role == "assistant" or part.key in made:
            if index > len(places) and part.key not in made:
                break
            places.append(index)
            calls -= part.kind == "call"
        elif part.role != "tools" or calls <= 0:
            break
    return places


def _pair(reply: list[Part], copies: dict[int, Part]) -> dict[int, int]:
    """Pair parts that are the same, then those with the same id, then those of the same kind."""
    pairs: dict[int, int] = {}
    for likeness in (
        lambda part: (part.key, part.id),
        lambda part: part.key,
        lambda part: (part.kind, part.id) if part.id else None,
        _label,
    ):
        places: dict[object, deque[int]] = {}
        for place, part in copies.items():
            places.setdefault(likeness(part), deque()).append(place)
        places.pop(None, None)
        for index, part in enumerate(reply):
            if index not in pairs and (alike := places.get(likeness(part))):
                pairs[index] = alike.popleft()
                del copies[pairs[index]]
        if not copies:
            break
    return pairs
