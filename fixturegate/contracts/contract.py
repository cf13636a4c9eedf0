"""A valid contract, and the scorers that it asks for."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Final, Literal, NamedTuple

from ..core.json_values import Json, JsonObject, Pointer

WHOLE_ORACLE = "oracle"
"""The scorer that stands for every oracle entry that no other listed scorer reads."""

# A team may invent other types of scorer, so these are constants and not a closed type.
DETERMINISTIC: Final = "deterministic"
LLM_JUDGE: Final = "llm_judge"
JUDGE_TYPES = (LLM_JUDGE, "human")
BUDGETS = ("max_latency_ms", "max_cost_usd")
MIN_WEIGHTED: Final = "min_weighted_score"
RUNS: Final = "runs"
MIN_PASS_RATE: Final = "min_pass_rate"

Tier = Literal[1, 2, 3]
"""Scorers run in tiers, the cheapest first. Judges are in tier 3."""
TIERS: tuple[Tier, ...] = (1, 2, 3)

BuiltInName = Literal[
    "must_include",
    "must_not_include",
    "must_cite",
    "citation_present",
    "json_schema",
    "exact_match",
    "tool_call_accuracy",
    "tool_call_f1",
    "must_call",
    "must_not_call",
    "must_precede",
]
Entry = Literal[
    "must_include",
    "must_not_include",
    "must_cite",
    "evidence_ids",
    "json_schema",
    "exact",
    "tool_calls",
    "must_call",
    "must_not_call",
    "must_precede",
]
"""A field that a built-in scorer reads. All but `evidence_ids` are in the oracle."""


class BuiltIn(NamedTuple):
    """A scorer that comes with fixturegate."""

    name: BuiltInName
    tier: Tier
    entry: Entry
    by_default: bool = True
    """Whether it runs without being listed, when no listed scorer reads its entry."""

    @property
    def reads(self) -> tuple[str, ...]:
        """The path of its entry within a contract."""
        return (self.entry,) if self.entry == "evidence_ids" else ("oracle", self.entry)


BUILT_INS: dict[str, BuiltIn] = {
    built_in.name: built_in
    for built_in in (
        BuiltIn("must_include", 1, "must_include"),
        BuiltIn("must_not_include", 1, "must_not_include"),
        BuiltIn("must_cite", 1, "must_cite"),
        BuiltIn("citation_present", 1, "evidence_ids", by_default=False),
        BuiltIn("json_schema", 1, "json_schema"),
        BuiltIn("exact_match", 2, "exact"),
        BuiltIn("tool_call_accuracy", 2, "tool_calls"),
        BuiltIn("tool_call_f1", 2, "tool_calls", by_default=False),
        BuiltIn("must_call", 2, "must_call"),
        BuiltIn("must_not_call", 2, "must_not_call"),
        BuiltIn("must_precede", 2, "must_precede"),
    )
}


class Scorer(NamedTuple):
    """One scorer of a contract, with the threshold that its score must reach."""

    name: str
    threshold: float
    tier: Tier
    built_in: bool
    pointer: Pointer
    """Where it is listed in `scorers`. If it is not listed, the oracle entry that it reads."""
    type: str = DETERMINISTIC
    rubric: str = ""
    prompt_version: str = ""
    golden_set: str = ""


class CallPattern(NamedTuple):
    """A call as an oracle describes it."""

    tool: str
    args: JsonObject | None = None
    """None accepts any arguments."""
    bounds: JsonObject | None = None


def expected_calls(entries: list[Json]) -> list[CallPattern]:
    """Read an oracle's list of calls, in which a bare tool name accepts any arguments."""
    return [CallPattern(one) if isinstance(one, str) else CallPattern(**one) for one in entries]


def calls_named(oracle: JsonObject) -> Iterator[tuple[Pointer, CallPattern]]:
    """Yield each call that an oracle describes, with its place in the contract."""
    for name in ("tool_calls", "must_call", "must_not_call"):
        for index, call in enumerate(expected_calls(oracle.get(name, []))):
            yield ("oracle", name, index), call
    for index, pair in enumerate(oracle.get("must_precede", ())):
        for side, call in zip(pair, expected_calls(list(pair.values())), strict=True):
            yield ("oracle", "must_precede", index, side), call


class Contract:
    """A contract that has met the schema. `data` holds the whole file."""

    def __init__(self, data: JsonObject, path: str = ""):
        self.data = data
        self.path = path
        self.id: str = data["id"]
        self.interface: str = data["interface"]
        self.task: str = data["task"]
        self.input: Json = data["input"]
        self.oracle: JsonObject = data["oracle"]
        self.budgets: JsonObject = data["budgets"]
        self.evidence_ids: list[str] = data.get("evidence_ids", [])
        self.label: str = data.get("label", "")
        self.owner: str = data.get("owner") or data["provenance"]["reviewed_by"]
        self.runs = int(data.get(RUNS, 1))
        self.min_pass_rate: float = data.get(MIN_PASS_RATE, 1)

    def __repr__(self) -> str:
        return f"<Contract {self.id}>"

    @property
    def title(self) -> str:
        version = f"version {self.data['version']}" if "version" in self.data else "no version"
        return f"`{self.id}` ({version}, interface `{self.interface}`, owner {self.owner})"

    @property
    def summary(self) -> dict[str, str]:
        """The fields by which another tool can filter and group contracts."""
        fields = {name: self.data.get(name) for name in ("interface", "task", "version", "label")}
        named = {"contract": self.id, **fields, "owner": self.owner}
        return {name: str(value) for name, value in named.items() if value is not None}

    @property
    def weights(self) -> dict[int, float]:
        """Each weight that counts towards `min_weighted_score`, by its index in `scorers`."""
        entries = enumerate(self.data["scorers"] if MIN_WEIGHTED in self.data else ())
        return {index: entry["weight"] for index, entry in entries if entry.get("weight")}

    @property
    def passes_needed(self) -> int:
        """How many of its runs must pass."""
        return max(math.ceil(round(self.runs * self.min_pass_rate, 9)), 1)

    def states(self, entry: tuple[str, ...]) -> bool:
        """Tell whether the contract has this entry, and the entry demands something."""
        holder = self.oracle if entry[0] == "oracle" else self.data
        name = entry[-1]
        return name in holder and (name in ("exact", "tool_calls") or holder[name] != [])

    @property
    def scorers(self) -> list[Scorer]:
        """The scorers to run, cheapest first.

        These are the listed scorers, and a built-in one for each oracle entry that none of them
        reads.
        """
        scorers = []
        default_threshold = 1.0
        for index, entry in enumerate(self.data["scorers"]):
            name, threshold, at = entry["name"], entry["threshold"], ("scorers", index)
            judged = entry["type"] in JUDGE_TYPES
            if name == WHOLE_ORACLE and not judged:
                default_threshold = threshold
            elif name in BUILT_INS and not judged:
                scorers.append(Scorer(name, threshold, BUILT_INS[name].tier, True, at))
            else:
                tier: Tier = 2 if entry["type"] == DETERMINISTIC else 3
                rubric = entry.get("rubric") or self.oracle.get("rubric", "")
                version, golden = str(entry.get("prompt_version", "")), entry.get("golden_set", "")
                scorers.append(
                    Scorer(name, threshold, tier, False, at, entry["type"], rubric, version, golden)
                )
        read = {BUILT_INS[scorer.name].reads for scorer in scorers if scorer.built_in}
        scorers += [
            Scorer(one.name, default_threshold, one.tier, True, one.reads)
            for one in BUILT_INS.values()
            if one.by_default and one.reads not in read and self.states(one.reads)
        ]
        return sorted(scorers, key=lambda scorer: scorer.tier)
