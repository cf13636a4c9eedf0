"""Finding known ids in a value, and replacing them wherever they are echoed."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping

from ..core.json_values import Json, texts_in

_SEGMENT = re.compile(r"[A-Za-z0-9]+")
_SEGMENT_BYTES = bytes(byte if bytes([byte]).isalnum() else 32 for byte in range(256))


def _segments(text: str) -> list[bytes]:
    return text.encode(errors="replace").translate(_SEGMENT_BYTES).split()


class _Index:
    """Finds any number of ids in one pass over a text, by their first run of letters and digits."""

    def __init__(self, ids: Collection[str]):
        self._ids = ids
        self._signs = {max(_segments(one), key=len, default=b"") for one in ids}
        self._extents: defaultdict[str, set[tuple[int, int]]] = defaultdict(set)
        for one in ids:
            if first := _SEGMENT.search(one):
                self._extents[first[0]].add((len(one), first.start()))

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        """Yield where each id stands, unless it is only a part of a longer word or id."""
        if self._signs.isdisjoint(_segments(text)):
            return
        done = 0
        for segment in _SEGMENT.finditer(text):
            if segment[0] not in self._extents:
                continue
            for length, lead in sorted(self._extents[segment[0]], reverse=True):
                start = segment.start() - lead
                end = start + length
                is_whole = end <= len(text) and not _SEGMENT.fullmatch(text, end - 1, end + 1)
                if (
                    start >= done
                    and (is_whole or end == len(text))
                    and text[start:end] in self._ids
                ):
                    yield start, end
                    done = end
                    break


def finder(ids: Iterable[str]) -> Callable[[Json], list[str]]:
    """Return a function that lists each echo of these ids in a value, in order."""
    wanted = set(ids)
    index = _Index(wanted)

    def find(value: Json) -> list[str]:
        return [text[start:end] for text in texts_in(value) for start, end in index.spans(text)]

    return find if wanted else lambda value: []


def with_spans_replaced(text: str, edits: Iterable[tuple[int, int, str]]) -> str:
    """Return the text with each `(start, end, replacement)` applied. They must be in order."""
    parts, done = [], 0
    for start, end, replacement in edits:
        parts += [text[done:start], replacement]
        done = end
    return "".join([*parts, text[done:]])


def replacer(replacements: Mapping[str, str]) -> Callable[[Json], Json]:
    """Return a function that copies a value with these ids replaced, in keys and numbers too."""
    index = _Index(replacements)

    def replace(value: Json) -> Json:
        kind = type(value)
        if kind is str:
            edits = [(a, b, replacements[value[a:b]]) for a, b in index.spans(value)]
            return with_spans_replaced(value, edits) if edits else value
        if kind is dict:
            return {replace(key): replace(inner) for key, inner in value.items()}
        if kind is list:
            return [replace(item) for item in value]
        if kind is int and (new := replacements.get(str(value))):
            return int(new) if new.isdecimal() else new
        return value

    return replace if replacements else lambda value: value
