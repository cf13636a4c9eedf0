"""One spelling for a tool that each framework defines in its own way from the same function."""

from __future__ import annotations

from ..contracts.output_tools import definitions_in
from ..core.conversation import Conversation
from ..core.json_values import Json, JsonObject, plain_key
from ..read.fields import as_list, rest

_DEFINITIONS = "#/$defs/"
_INNER_SCHEMAS = ("items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf")
_MOST_INLINED = 200
"""Definitions that refer to each other could otherwise grow without bound."""


def strict_tools(conversation: Conversation) -> set[str]:
    """Return the names of the tools that are offered with `strict`."""
    return {tool["name"] for tool in definitions_in(conversation) if tool.get("strict")}


def plain_tool(tool: JsonObject, *, is_strict_once: bool) -> JsonObject:
    """Return a tool without `strict`, and without what a framework adds to its schema unasked.

    `is_strict_once` means that only one of the two compared sides is strict. That side must list
    every parameter as required, so one with a default or a null counts as optional on both.
    """
    plain = rest(tool, ("strict",))
    if isinstance(schema := tool.get("parameters"), dict):
        speller = _Speller(schema.get("$defs"), is_strict_once)
        plain["parameters"] = speller.plain(rest(schema, ("$defs",)), f"{tool.get('name')}_args")
        if speller.has_references:
            plain["parameters"]["$defs"] = speller.plain_members(schema.get("$defs"))
    return plain


class _Speller:
    def __init__(self, definitions: Json, is_strict_once: bool):
        self._definitions = definitions if isinstance(definitions, dict) else {}
        self._is_strict_once = is_strict_once
        self._open: list[str] = []
        self._inlined = 0
        self.has_references = False
        """Whether a `$ref` was left in, as that of a recursive type is."""

    def plain(self, schema: Json, name: str) -> Json:
        """Return the schema of what is called `name`. A title that only repeats that is dropped."""
        if isinstance(schema, list):
            return [self.plain(one, name) for one in schema]
        if not isinstance(schema, dict):
            return schema
        if "$ref" in schema:
            return self._inline(schema, name)
        plain = schema | {
            key: self.plain(schema[key], name) for key in _INNER_SCHEMAS if key in schema
        }
        if plain_key(str(plain.get("title")).replace(" ", "")) in map(
            plain_key, (name, *self._open[-1:])
        ):
            del plain["title"]
        if plain.get("additionalProperties") is False:
            del plain["additionalProperties"]
        if self._is_strict_once and plain.get("default", "") is None:
            del plain["default"]
        if isinstance(members := plain.get("properties"), dict):
            plain["properties"] = self.plain_members(members)
            required = as_list(plain.pop("required", None))
            if names := [one for one in required if not self._is_optional(members.get(str(one)))]:
                plain["required"] = names
        return plain

    def plain_members(self, members: Json) -> Json:
        if not isinstance(members, dict):
            return members
        return {name: self.plain(inner, name) for name, inner in members.items()}

    def _inline(self, schema: JsonObject, name: str) -> Json:
        target = str(schema["$ref"]).removeprefix(_DEFINITIONS)
        definition = self._definitions.get(target)
        if (
            not isinstance(definition, dict)
            or target in self._open
            or self._inlined > _MOST_INLINED
        ):
            self.has_references = True
            return schema
        self._inlined += 1
        self._open.append(target)
        plain = self.plain(definition | {k: v for k, v in schema.items() if k != "$ref"}, name)
        self._open.pop()
        return plain

    def _is_optional(self, member: Json) -> bool:
        if not self._is_strict_once or not isinstance(member, dict):
            return False
        is_nullable = {"type": "null"} in as_list(member.get("anyOf"))
        return "default" in member or is_nullable or "null" in as_list(member.get("type"))
