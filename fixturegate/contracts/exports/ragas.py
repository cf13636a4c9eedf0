"""Ragas samples: a file for each kind of metric, since one dataset cannot mix them."""

from __future__ import annotations

from collections.abc import Iterator

from ...core.json_values import JsonObject, format_pointer
from ...syntax.json_text import as_text
from ..contract import BUILT_INS, LLM_JUDGE, MIN_WEIGHTED, Contract, Entry, Scorer, expected_calls
from . import Export, Gap, json_lines

FILES = ("phrases.jsonl", "exact.jsonl", "tool_calls.jsonl", "judged.jsonl")
_PHRASE_ENTRIES: tuple[Entry, ...] = ("must_include", "must_cite", "evidence_ids")
_USAGE = (
    "Load each file with `EvaluationDataset.from_jsonl`. Ragas gives scores, with no tiers or "
    "thresholds: read each line's `contract`, `metric` and `threshold` yourself."
)
Sample = tuple[str, JsonObject]
"""The name of the file that a sample goes in, and the sample's fields."""


def export(contracts: list[Contract]) -> Export:
    rows: dict[str, list[JsonObject]] = {name: [] for name in FILES}
    gaps = []
    for contract in contracts:
        gaps.append(Gap(contract.id, "budgets", "left out: Ragas has no latency or cost limit"))
        if contract.weights:
            gaps.append(Gap(contract.id, MIN_WEIGHTED, "left out: Ragas scores each sample alone"))
        for scorer in contract.scorers:
            for made in _samples(contract, scorer):
                if isinstance(made, Gap):
                    gaps.append(made)
                else:
                    name, fields = made
                    labels = {"scorer": scorer.name, "threshold": scorer.threshold}
                    rows[name].append({"contract": contract.id, **labels, **fields})
    return Export({name: json_lines(found) for name, found in rows.items() if found}, gaps, _USAGE)


def _samples(contract: Contract, scorer: Scorer) -> Iterator[Sample | Gap]:
    asked = {"user_input": as_text(contract.input)}
    if not scorer.built_in:
        yield from _judged(contract, scorer)
        return
    built_in = BUILT_INS[scorer.name]
    entry, field = built_in.entry, format_pointer(built_in.reads)
    if not contract.states(built_in.reads):
        yield Gap(contract.id, f"scorers.{scorer.name}", f"left out: there is no `{field}`")
    elif entry in _PHRASE_ENTRIES:
        yield Gap(contract.id, field, "compared as plain substrings, in which case counts")
        for phrase in contract.evidence_ids if entry == "evidence_ids" else contract.oracle[entry]:
            yield "phrases.jsonl", {"metric": "StringPresence", **asked, "reference": phrase}
    elif entry == "exact" and isinstance(exact := contract.oracle[entry], str):
        yield "exact.jsonl", {"metric": "ExactMatch", **asked, "reference": exact.strip()}
    elif entry == "tool_calls":
        yield from _tool_calls(contract, scorer)
    else:
        yield Gap(contract.id, field, "left out: Ragas has no metric for it")


def _tool_calls(contract: Contract, scorer: Scorer) -> Iterator[Sample | Gap]:
    calls = expected_calls(contract.oracle["tool_calls"])
    is_f1 = BUILT_INS[scorer.name].name == "tool_call_f1"
    if any(call.args is None for call in calls):
        yield Gap(contract.id, "oracle.tool_calls", "left out: Ragas needs every call's `args`")
    elif is_f1 and not calls:
        yield Gap(contract.id, "oracle.tool_calls", "left out: Ragas's F1 of no calls is always 0")
    else:
        fields = {
            "metric": "ToolCallF1" if is_f1 else "ToolCallAccuracy",
            "strict_order": contract.oracle.get("call_order") != "any",
            "user_input": [{"type": "human", "content": as_text(contract.input)}],
            "reference_tool_calls": [{"name": call.tool, "args": call.args} for call in calls],
        }
        yield "tool_calls.jsonl", fields


def _judged(contract: Contract, scorer: Scorer) -> Iterator[Sample | Gap]:
    field = f"scorers.{scorer.name}"
    if scorer.type != LLM_JUDGE:
        yield Gap(contract.id, field, "left out: it is a function of your own")
        return
    yield Gap(contract.id, field, "choose a Ragas metric and a model for it")
    if scorer.golden_set:
        yield Gap(contract.id, f"{field}.golden_set", "left out: the metric is not tried on it")
    fields = {
        "user_input": as_text(contract.input),
        "reference": contract.oracle.get("reference"),
        "reference_context_ids": contract.evidence_ids,
        "rubrics": {scorer.name: scorer.rubric} if scorer.rubric else None,
    }
    yield "judged.jsonl", {name: value for name, value in fields.items() if value}
