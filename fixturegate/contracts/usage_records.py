"""The record of the time, tokens and money that a scenario used when it was recorded."""

from __future__ import annotations

import itertools
import json
import zlib
from collections.abc import Collection, Iterable, Mapping
from typing import Literal, NamedTuple

from ..core import rules
from ..core.findings import Finding
from ..core.json_values import Json, JsonObject
from ..project import Project
from ..project.document import Document
from ..project.scenario_files import USAGE_MARK, first_part, is_usage_record, part_path, usage_path
from ..syntax.json_text import dumps
from .answer import Answer
from .contract import BUDGETS
from .discovery import contract_documents, linked_path, scenario_names

_VERSION = 1
_SHAPE: dict[str, type | tuple[type, ...]] = {
    "latency_ms": (int, float),
    "cost_usd": (int, float, str),
    "tokens": (dict, type(None)),
    "conversation_checksum": str,
}


class Spent(NamedTuple):
    """What the budgets limit. Each field is a number, or else says why there is none."""

    latency_ms: float | str
    cost_usd: float | str

    @classmethod
    def unknown(cls, reason: str) -> Spent:
        return cls(reason, reason)

    def over(self, budgets: Spent) -> set[str]:
        """Return the names of the figures that are known to exceed these limits."""
        return {
            name
            for name, spent, limit in zip(self._fields, self, budgets, strict=True)
            if not isinstance(spent, str) and not isinstance(limit, str) and spent > limit
        }

    def added_to(self, answer: Answer) -> Answer:
        """Return the answer with these figures, or the reasons, where it has none of its own."""
        wanted = {k: v for k, v in self._asdict().items() if getattr(answer, k) is None}
        reasons = {name: value for name, value in wanted.items() if isinstance(value, str)}
        figures = {name: value for name, value in wanted.items() if name not in reasons}
        return answer._replace(**figures, unmeasured=reasons)


class UsageRecord(NamedTuple):
    """A scenario's record as it was found. Only a current one has figures."""

    path: str
    state: Literal["current", "stale", "damaged", "absent"]
    spent: Spent
    document: Document | None = None

    @property
    def as_written(self) -> Spent:
        """The figures in the file, even if they are stale."""
        if self.state != "stale" or self.document is None:
            return self.spent
        return _figures(self.document)


def _figures(document: Document) -> Spent:
    return Spent(*(document.value[name] for name in Spent._fields))


def _checksum(value: Json) -> str:
    # It only shows up accidents. hashlib would take 2 ms to load, and its digests look like keys.
    return f"{zlib.crc32(json.dumps(value, sort_keys=True).encode()):08x}"


def _conversation_checksum(parts: Iterable[Json]) -> str:
    """Return a checksum that ignores the layout, and all of `meta` but the model."""

    def gist(part: Json) -> Json:
        if not isinstance(part, dict) or not isinstance(meta := part.get("meta"), dict):
            return None
        return part | {"$schema": None, "meta": [meta.get("provider"), meta.get("model")]}

    return _checksum([gist(part) for part in parts])


def record_bytes(spent: Spent, tokens: JsonObject | None, parts: Iterable[Json]) -> bytes:
    """Return the file that says what the scenario with these conversations used."""
    # Some formatters would drop the `.0` of a whole number.
    figures = (int(one) if type(one) is float and one.is_integer() else one for one in spent)
    values = (*figures, tokens, _conversation_checksum(parts))
    fields = {USAGE_MARK: _VERSION, **dict(zip(_SHAPE, values, strict=True))}
    return dumps(fields | {"checksum": _checksum(fields)}, indent=True) + b"\n"


def _damage(document: Document) -> str:
    if document.error:
        return f"cannot be read: {document.error.message}"
    fields = dict(document.value)
    if fields[USAGE_MARK] != _VERSION:
        return "has a format that this version of fixturegate does not know"
    is_intact = fields.pop("checksum", None) == _checksum(fields)
    if is_intact and all(isinstance(fields.get(name, ()), kind) for name, kind in _SHAPE.items()):
        return ""
    return "was edited after it was measured"


def damage_findings(document: Document) -> list[Finding]:
    """Report a usage record that cannot be trusted. It may be one that does not parse."""
    if not (damage := _damage(document)):
        return []
    remedy = "Restore it, record the scenario again, or delete it."
    return [document.finding(rules.CONTRACT_USAGE_RECORD, f"this usage record {damage}", remedy)]


def stored_parts(
    project: Project, path: str, changes: Mapping[str, bytes | None] | None = None
) -> list[Json]:
    """Return a scenario's conversations, as they will be once these files are written."""

    def part(number: int) -> Document | None:
        name = part_path(first_part(path), number)
        if changes and name in changes:
            return Document(name, data) if (data := changes[name]) else None
        return project.document(name)

    found = itertools.takewhile(bool, map(part, itertools.count(1)))
    return [document.value for document in found if document]


def usage_record(project: Project, path: str, parts: list[Json] | None = None) -> UsageRecord:
    """Read the record of the scenario at `path`, whose conversations are `parts` if given."""
    name = usage_path(path)
    document = project.document(name)
    if document is None or not (document.error or is_usage_record(name, document.value)):
        return UsageRecord(name, "absent", Spent.unknown(f"there is no {name}"), document)
    if damage := _damage(document):
        return UsageRecord(name, "damaged", Spent.unknown(f"{name} {damage}"), document)
    parts = stored_parts(project, path) if parts is None else parts
    if document.value["conversation_checksum"] != _conversation_checksum(parts):
        reason = f"the conversation has changed since {name} was measured"
        return UsageRecord(name, "stale", Spent.unknown(reason), document)
    return UsageRecord(name, "current", _figures(document), document)


def carried_over(project: Project, path: str, changes: Mapping[str, bytes]) -> dict[str, bytes]:
    """Return the record, by its path, that stays current through changes that cost nothing."""
    record = usage_record(project, path)
    if record.state != "current" or record.document is None:
        return {}
    before, after = stored_parts(project, path), stored_parts(project, path, changes)
    data = record_bytes(record.spent, record.document.value["tokens"], after)
    return {} if before == after else {record.path: data}


def limits_of(budgets: Json) -> Spent:
    """Return the most that a contract's `budgets` allow. The contract need not be valid."""
    limits = (budgets.get(name) if isinstance(budgets, dict) else None for name in BUDGETS)
    return Spent(*(one if isinstance(one, int | float) else "no limit" for one in limits))


def linked_budgets(project: Project, paths: Collection[str]) -> dict[str, list[Spent]]:
    """Return the limits of the contracts that point at any part of each of these scenarios."""
    found: dict[str, list[Spent]] = {}
    for document in contract_documents(project, scenario_names(paths)) if paths else ():
        link = first_part(linked_path(document.path, document.value) or "")
        if link in paths:
            found.setdefault(link, []).append(limits_of(document.value.get("budgets")))
    return found
