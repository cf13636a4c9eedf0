"""A recording that was read from a file, with every field of that file accounted for."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from typing import TypeVar

from ..core.json_values import Json, Pointer
from .containers.interface import EVERY_FIELD, Container, DumpContainer
from .exchange import Dump, Exchange, Skipped
from .fields import is_empty
from .recording import Recording

Entry = TypeVar("Entry", Exchange | Skipped, Dump | Skipped)


class RecordedFile(Recording):
    """The `parts` of a parsed file, read by one container. A part is the file or one document."""

    def __init__(self, name: str, container: Container, value: Json, parts: Mapping[Pointer, Json]):
        self._value, self._parts = value, parts
        self._known = container.known
        if isinstance(container, DumpContainer):
            dumps = (_moved(e, at) for at, part in parts.items() for e in container.read(part))
            super().__init__(name, dumps=dumps)
        else:
            traffic = (_moved(e, at) for at, part in parts.items() for e in container.read(part))
            super().__init__(name, traffic=traffic)

    @cached_property
    def other_fields(self) -> dict[Pointer, Json]:
        """The values that the container neither reads nor knows to be noise, by their place."""
        taken = {entry.pointer for entry in self._entries if isinstance(entry, Skipped)}
        taken.update(side.pointer for e in self.exchanges for side in (e.request, e.response))
        fields = _Accounts(tuple(self._known.items()), taken)
        if () in self._parts:
            return dict(fields.left_over(self._value, "", ()))
        found: dict[Pointer, Json] = {}
        for number, document in enumerate(self._value):
            at = (number,)
            found.update(
                fields.left_over(document, "", at) if at in self._parts else [(at, document)]
            )
        return found

    @property
    def is_all_traffic(self) -> bool:
        return super().is_all_traffic and not self.other_fields


def _moved(entry: Entry, start: Pointer) -> Entry:
    """Return an entry of one document with pointers that start at the top of the file."""
    if not start:
        return entry
    if isinstance(entry, Exchange):
        request, response = (
            side._replace(pointer=start + side.pointer) for side in (entry.request, entry.response)
        )
        return entry._replace(request=request, response=response, pointer=start + entry.pointer)
    return entry._replace(pointer=start + entry.pointer)


@cache
def _known_places(known: tuple[tuple[str, str], ...]) -> tuple[dict[str, set[str]], set[str]]:
    """Return the known names at each place, and all the places on the way to those."""
    paths = (place.split(".") for place, _ in known)
    above = {".".join(steps[:length]) for steps in paths for length in range(len(steps) + 1)}
    return {place: set(names.split()) for place, names in known}, above


class _Accounts:
    """The fields that a container names as `known`, and the places that it has `taken` whole."""

    def __init__(self, known: tuple[tuple[str, str], ...], taken: set[Pointer]):
        self._taken = taken
        self._known, self._above_known = _known_places(known)
        self._above_taken = {at[:length] for at in taken for length in range(len(at))}

    def left_over(self, value: Json, place: str, at: Pointer) -> Iterator[tuple[Pointer, Json]]:
        if at in self._taken or is_empty(value):
            return
        has_accounts = place in self._above_known or at in self._above_taken
        if has_accounts and type(value) is list:
            for number, item in enumerate(value):
                yield from self.left_over(item, place, (*at, number))
        elif has_accounts and type(value) is dict:
            names = self._known.get(place, ())
            for key, inner in value.items():
                below = f"{place}.{key}" if place else key
                if key not in names and (EVERY_FIELD not in names or below in self._above_known):
                    yield from self.left_over(inner, below, (*at, key))
        else:
            yield at, value
