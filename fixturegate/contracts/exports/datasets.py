"""Braintrust rows and LangSmith examples. Each holds its whole contract for `adapters` to score."""

from __future__ import annotations

import uuid
from collections.abc import Iterator

from ..contract import LLM_JUDGE, Contract
from . import Export, Gap, json_lines

_EXAMPLE_IDS = uuid.uuid5(uuid.NAMESPACE_URL, "urn:fixturegate:contract")
_USAGE = (
    "{0} has no place for thresholds, budgets or tiers. Score dataset.jsonl with "
    "`fixturegate.contracts.adapters.{1}()`, which enforces them."
)


def _gaps(contracts: list[Contract]) -> Iterator[Gap]:
    for contract in contracts:
        yield Gap(
            contract.id, "budgets", "run only if your task returns `latency_ms` and `cost_usd`"
        )
        for scorer in contract.scorers:
            if not scorer.built_in:
                reason = "runs only if you pass its function to the adapter"
                if scorer.type == LLM_JUDGE:
                    reason += ", or name an endpoint for the ready judge"
                yield Gap(contract.id, f"scorers.{scorer.name}", reason)
            if scorer.golden_set:
                reason = "run only if it is a path from the repository's root"
                yield Gap(contract.id, f"scorers.{scorer.name}.golden_set", reason)


def braintrust(contracts: list[Contract]) -> Export:
    rows = (
        {
            "id": contract.id,
            "input": contract.input,
            "expected": contract.data,
            "metadata": contract.summary,
            "tags": list(dict.fromkeys(filter(None, (contract.interface, contract.label)))),
        }
        for contract in contracts
    )
    usage = _USAGE.format("Braintrust", "braintrust_scorer")
    return Export({"dataset.jsonl": json_lines(rows)}, list(_gaps(contracts)), usage)


def langsmith(contracts: list[Contract]) -> Export:
    examples = (
        {
            "id": str(uuid.uuid5(_EXAMPLE_IDS, ascii(contract.id))),
            "inputs": {"input": contract.input},
            "outputs": contract.data,
            "metadata": contract.summary,
            **({"split": contract.label} if contract.label else {}),
        }
        for contract in contracts
    )
    usage = _USAGE.format("LangSmith", "langsmith_evaluator")
    return Export({"dataset.jsonl": json_lines(examples)}, list(_gaps(contracts)), usage)
