"""What conversations show of their tools: the definitions that were sent, and the calls made."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator

from ..core.conversation import Conversation
from ..core.json_values import Json, JsonObject
from .answer import answer_in
from .bounds import values_at
from .output_tools import definitions_in

_OPEN_KEYWORDS = ("additionalProperties", "patternProperties", "anyOf", "oneOf", "allOf", "$ref")
_NUMBERS = {int, float}


class OfferedTools:
    """The tools of some conversations. One that defines no tool still shows those it calls."""

    def __init__(self, conversations: Iterable[Conversation] = ()):
        self._schemas: dict[str, list[Json]] = defaultdict(list)
        self._given: dict[str, list[JsonObject]] = defaultdict(list)
        for conversation in conversations:
            for tool in definitions_in(conversation):
                self._schemas[tool["name"]].append(tool.get("parameters"))
            for call in answer_in(conversation).calls or ():
                self._given[call.tool].append(call.args or {})
        self.names = sorted({*self._schemas, *self._given})

    def _schemas_at(self, tool: str, path: list[str]) -> list[Json]:
        """Return each definition's schema for this place, or None where it has none."""
        schemas = self._schemas[tool]
        for step in path:
            schemas = [_properties(_item_schema(one)).get(step) for one in schemas]
        return schemas

    def arguments(self, tool: str, path: list[str]) -> tuple[list[str], bool]:
        """Return the names known within this place, and whether there can be no others."""
        schemas = [_item_schema(one) for one in self._schemas_at(tool, path)]
        given = [one for one in values_at(self._given[tool], path) if isinstance(one, dict)]
        names = {name for one in (*map(_properties, schemas), *given) for name in one}
        return sorted(names), bool(schemas) and all(_is_closed(one, path) for one in schemas)

    def takes(self, tool: str, path: list[str], json_type: str) -> bool | None:
        """Tell whether an `object` or a `string` belongs at this place, or None if nothing says."""
        kind = dict if json_type == "object" else str
        given = list(values_at(self._given[tool], path))
        types = {name for one in self._schemas_at(tool, path) for name in _types(one)}
        if json_type in types or any(isinstance(one, kind) for one in given):
            return True
        return False if types else None

    def is_mistyped(self, tool: str, name: str, value: Json) -> bool:
        """Tell whether an argument is a number where the tool takes text, or the reverse."""
        path, numbers = [name], {"integer", "number"}
        types = {one for schema in self._schemas_at(tool, path) for one in _types(schema)}
        given = {type(one) for one in values_at(self._given[tool], path)}
        has_text, has_number = (
            "string" in types or str in given,
            types & numbers or given & _NUMBERS,
        )
        if isinstance(value, str):
            return bool(has_number) and not has_text
        return type(value) in _NUMBERS and has_text and not has_number


def _item_schema(schema: Json) -> Json:
    return schema.get("items", schema) if isinstance(schema, dict) else schema


def _properties(schema: Json) -> JsonObject:
    found = schema.get("properties") if isinstance(schema, dict) else None
    return found if isinstance(found, dict) else {}


def _is_closed(schema: Json, path: list[str]) -> bool:
    """Tell whether a schema lists all its fields. An inner object that lists none takes any."""
    return (
        isinstance(schema, dict)
        and (bool(_properties(schema)) or ("properties" in schema and not path))
        and all(schema.get(keyword, False) is False for keyword in _OPEN_KEYWORDS)
    )


def _types(schema: Json) -> Iterator[str]:
    for option in (schema, *values_at(schema, ["anyOf"]), *values_at(schema, ["oneOf"])):
        if isinstance(option, dict) and "$ref" in option:
            yield "object"
        yield from (str(name).lower() for name in values_at(option, ["type"]))
