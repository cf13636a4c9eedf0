"""A contract as parts, so that it is compared as any eval case is."""

from __future__ import annotations

from math import inf

from ..contracts.contract import (
    BUILT_INS,
    MIN_PASS_RATE,
    MIN_WEIGHTED,
    RUNS,
    WHOLE_ORACLE,
    Contract,
)
from ..contracts.discovery import linked_path
from ..contracts.lint import faults
from ..core.json_values import Json, JsonObject, Pointer
from ..evals.model import Part, Sense, Strictness
from ..evals.ranks import is_number
from .expectations import compare_parts
from .file_diff import Change
from .kinds import Kind
from .values import changes_by_path

_SETS = {
    ("evidence_ids",),
    *(("oracle", name) for name in ("must_include", "must_not_include", "must_cite")),
    *(("oracle", name) for name in ("must_call", "must_not_call", "must_precede")),
}
"""These lists are sets of demands: their order means nothing."""
_WHOLE_DEMANDS = {("conversation",), *(built_in.reads for built_in in BUILT_INS.values())}
_SAFEGUARDS = ("owner", "last_reviewed", "retire_when", "label", "prompt_version", "golden_set")
_DESCRIPTIVE = ("id", "version", "interface", "task", "description", "input", "provenance")


def compare_contracts(before: Json, after: Json) -> list[Change]:
    """Return the changes field by field: none only if the two mean the same."""
    if not isinstance(before, dict) or not isinstance(after, dict):
        return changes_by_path(Kind.WEAKENED, before, after)
    old, new = (None if faults(side) else Contract(side) for side in (before, after))
    reader = _Reader(old, new)
    changes = compare_parts(*(reader.part((), _comparable(side)) for side in (before, after)))
    if new:
        return changes
    # An invalid contract is not enforced, so nothing in it is known to be tighter.
    return [
        change._replace(kind=Kind.WEAKENED) if change.kind is Kind.TIGHTENED else change
        for change in changes
    ]


def _comparable(contract: JsonObject) -> JsonObject:
    """Return a copy with its scorers keyed by name, and without what makes no difference."""
    plain = {name: value for name, value in contract.items() if name != "$schema"}
    if link := linked_path("", contract):
        plain["conversation"] = link
    if isinstance(oracle := plain.get("oracle"), dict) and oracle.get("call_order") == "strict":
        plain["oracle"] = {name: value for name, value in oracle.items() if name != "call_order"}
    if isinstance(scorers := plain.get("scorers"), list):
        named = {
            entry["name"]: {field: value for field, value in entry.items() if field != "name"}
            for entry in scorers
            if isinstance(entry, dict) and isinstance(entry.get("name"), str)
        }
        if len(named) == len(scorers):
            plain["scorers"] = named
    return plain


def _strictness(at: Pointer, value: Json) -> Strictness | None:
    if not is_number(value):
        return None
    if at[0] == "scorers" and at[2:] == ("threshold",):
        return Strictness(value, None)
    if at in ((RUNS,), (MIN_PASS_RATE,)):
        return Strictness(value, 1)
    if at == (MIN_WEIGHTED,):
        return Strictness(value, -inf)
    if at[0] == "review_every_days" or (at[0] == "budgets" and str(at[-1])[:4] == "max_"):
        return Strictness(-value, -inf)
    return None


def _bounds(tool: str, bounds: JsonObject, is_ban: bool) -> Part:
    """Read a call's bounds. Narrower ones demand more of a required call, but forbid less."""
    sense, sign = (Sense.ALTERNATIVE, -1) if is_ban else (Sense.DEMAND, 1)

    def limit(comparison: str, number: float) -> Part:
        narrowness = number if comparison in ("gt", "gte") else -number
        strictness = Strictness(sign * narrowness, sign * -inf)
        return Part(comparison, number, sense, key=comparison, strictness=strictness)

    arguments = [
        Part(name, one, sense, key=name, layout="fields", parts=[limit(*x) for x in one.items()])
        for name, one in bounds.items()
    ]
    return Part(tool, bounds, sense, key="bounds", layout="fields", parts=arguments)


class _Reader:
    """Reads either version of a contract. A version is None if it is not valid."""

    def __init__(self, old: Contract | None, new: Contract | None):
        self._old, self._new = old, new

    def part(self, at: Pointer, value: Json) -> Part:
        name = str(at[-1]) if at else ""
        whole = Part(name, value, self._sense(at, value) if at else Sense.DEMAND, key=name)
        has_fields = at in ((), ("oracle",), ("budgets",), ("scorers",)) or at[:-1] == ("scorers",)
        if has_fields and isinstance(value, dict):
            fields = [self.part((*at, key), inner) for key, inner in value.items()]
            return whole._replace(layout="fields", parts=fields)
        if at in _SETS and isinstance(value, list):
            is_averaged = self._threshold(at) < 1
            return whole._replace(
                layout="entries",
                parts=[self._entry(at, entry, is_averaged) for entry in value],
                is_container=True,
                is_averaged=is_averaged,
            )
        if at == (RUNS,) and self._needs_smaller_share:
            return whole._replace(sense=Sense.OPTION)
        return whole._replace(strictness=_strictness(at, value))

    @property
    def _needs_smaller_share(self) -> bool:
        """Whether more runs ask for less: a rate of 0.7 needs 3 of 3, but only 7 of 10."""
        old, new = self._old, self._new
        if not old or not new or new.min_pass_rate < old.min_pass_rate:
            return False  # A lower rate is itself shown as the weakening.
        return new.passes_needed * old.runs < old.passes_needed * new.runs

    def _entry(self, at: Pointer, entry: Json, is_averaged: bool) -> Part:
        """Read one demand of a list. Where a share is enough, any edit of it may weaken."""
        whole = Part("", entry, Sense.DEMAND)
        is_valid = self._old and self._new
        if is_averaged or not is_valid or not isinstance(entry, dict) or "bounds" not in entry:
            return whole
        fields = [
            Part(name, value, Sense.OPTION, key=name)
            for name, value in entry.items()
            if name != "bounds"
        ]
        bounds = _bounds(entry["tool"], entry["bounds"], is_ban=at[-1] == "must_not_call")
        return whole._replace(key=entry["tool"], layout="fields", parts=[*fields, bounds])

    def _threshold(self, entry: Pointer) -> float:
        scorers = self._new.scorers if self._new else []
        readers = [s.threshold for s in scorers if s.built_in and BUILT_INS[s.name].reads == entry]
        return min(readers, default=1)

    def _sense(self, at: Pointer, value: Json) -> Sense:
        if at[0] in _DESCRIPTIVE or at[0] == "metadata":
            return Sense.INPUT if self._new else Sense.SAFEGUARD
        if at[-1] in _SAFEGUARDS and at[0] != "oracle" and len(at) != 2:
            return Sense.SAFEGUARD
        if at[:-1] == ("scorers",):
            name = str(at[1])
            is_extra = self._replaces_nothing(name) and not self._shifts_weights(name, value)
            return Sense.DEMAND if is_extra else Sense.OPTION
        if at[0] == "scorers" and at[2:] == ("weight",) and self._old and not self._old.weights:
            return Sense.INPUT  # No weighted score was demanded, so there is none to weaken.
        if at in ((RUNS,), (MIN_PASS_RATE,)):
            return Sense.DEMAND
        if at in _WHOLE_DEMANDS or at[0] in ("budgets", "review_every_days", MIN_WEIGHTED):
            return Sense.DEMAND
        if at in (("oracle", "rubric"), ("oracle", "reference")):
            return Sense.REFERENCE
        if at == ("oracle", "call_order") and value == "any":
            return Sense.ALTERNATIVE
        is_link = str(at[0]).startswith("conversation")
        return Sense.OPTION if at[0] in ("oracle", "scorers") or is_link else Sense.INPUT

    def _shifts_weights(self, name: str, scorer: Json) -> bool:
        """Tell whether a new scorer joins a weighted mean, or may take a score out of `oracle`."""
        if not self._old or not self._old.weights:
            return False
        weighted = {self._old.data["scorers"][index]["name"] for index in self._old.weights}
        has_weight = isinstance(scorer, dict) and bool(scorer.get("weight"))
        return has_weight or (name in BUILT_INS and WHOLE_ORACLE in weighted)

    def _replaces_nothing(self, name: str) -> bool:
        """A listed scorer takes the place of the one that ran unlisted, which may be stricter."""
        if not self._old or not self._new:
            return False
        now = {scorer.name: scorer.threshold for scorer in self._new.scorers if scorer.built_in}
        return all(
            now.get(scorer.name, -1) >= scorer.threshold
            for scorer in self._old.scorers
            if scorer.pointer[0] == "oracle"
            and (
                name == WHOLE_ORACLE
                or (name in BUILT_INS and BUILT_INS[name].reads == scorer.pointer)
            )
        )
