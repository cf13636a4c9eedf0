"""JSON of any shape: its type names, pointers into it, and copying it with changes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

Json = Any
"""Data whose shape is not ours to know: arguments, outputs and raw bodies."""
JsonObject = dict[str, Any]
Pointer = tuple[str | int, ...]
"""The keys and indexes that lead from the top of a document to one value."""


def format_pointer(pointer: Pointer) -> str:
    """Spell a pointer as people do: `items[0].sku`."""
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in pointer)
    return "".join(steps).removeprefix(".")


@lru_cache(4096)
def plain_key(key: str) -> str:
    """Return one spelling for `created_at`, `createdAt` and `Created-At`."""
    return key.lower().replace("_", "").replace("-", "")


def map_json(
    value: Json,
    leaf: Callable[[Json], Json] | None = None,
    *,
    key: Callable[[str], str] | None = None,
    keep: Callable[[str, Json], bool] | None = None,
    verbatim: Callable[[str], bool] | None = None,
) -> Json:
    """Return a deep copy, with `leaf` applied to every scalar and `key` to every key.

    `keep` is shown each member once its value has been mapped, and may drop it. The value under
    a key for which `verbatim` is true is taken over as it is.
    """

    def copy(item: Json) -> Json:
        if isinstance(item, dict):
            members = {}
            for name, inner in item.items():
                mapped = inner if verbatim and verbatim(name) else copy(inner)
                if keep is None or keep(name, mapped):
                    members[key(name) if key else name] = mapped
            return members
        if isinstance(item, list | tuple):
            return [copy(inner) for inner in item]
        return leaf(item) if leaf else item

    return copy(value)


def texts_in(value: Json) -> Iterator[str]:
    """Yield each key, string and integer in a value as text."""
    if type(value) is dict:
        for key, inner in value.items():
            yield key
            yield from texts_in(inner)
    elif type(value) is list:
        for item in value:
            yield from texts_in(item)
    elif type(value) is str or type(value) is int:
        yield str(value)
