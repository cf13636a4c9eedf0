"""The objects of SDKs and frameworks as JSON, going by their fields. No library is imported."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Mapping
from enum import Enum

from ..core.json_values import Json

_BESIDE_THE_MESSAGE = ("artifact", "metadata", "sdk_http_response", "parsed", "parsed_output")
"""These fields hold the application's own objects, which may refer to each other."""


def as_json(value: object, *, whole: bool = False) -> Json:
    """Return a copy as JSON. A value of an unknown type, such as a `Decimal`, becomes its text.

    Unless `whole` is set, an object loses its null fields and those that no model is shown.
    """
    if isinstance(value, Enum):
        return as_json(value.value, whole=whole)
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Mapping):
        return {str(key): as_json(inner, whole=whole) for key, inner in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [as_json(inner, whole=whole) for inner in value]
    if (fields := _fields_of(value)) is None:
        return value.isoformat() if hasattr(value, "isoformat") else str(value)
    return {
        name: as_json(inner, whole=whole)
        for name, inner in fields
        if whole or (inner is not None and name not in _BESIDE_THE_MESSAGE)
    }


def _fields_of(value: object) -> Iterable[tuple[str, object]] | None:
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return ((one.name, getattr(value, one.name, None)) for one in dataclasses.fields(value))
    if hasattr(value, "model_dump") and not isinstance(value, type):
        return (vars(value) | (getattr(value, "model_extra", None) or {})).items()
    return None
