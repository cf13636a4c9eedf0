"""Scorers for the datasets that `fixturegate export` writes. Neither library is imported."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from ..core.json_values import JsonObject
from ..git.trees import WorkingTree
from ..project import Project
from ..scan.masker import ScannedProject
from .contract import Contract
from .judging.panel import Panel
from .live_answer import live_answer
from .prohibitions import as_the_answer_spells
from .scoring import Judge, Status, score

Judges = Mapping[str, Judge] | None
_MARKS: dict[Status, int | None] = {"passed": 1, "failed": 0, "not run": None}


class _Marker:
    """Scores outputs under the settings of the repository that holds the current folder."""

    def __init__(self, judges: Judges):
        self._project = Project(WorkingTree())
        self._judges = judges or {}
        self._panel = Panel()

    def marks(self, data: JsonObject, output: object) -> Iterator[tuple[str, int | None, str]]:
        """Yield `(name, mark, detail)` for the whole contract, then for each budget and scorer."""
        # Both libraries score in several threads, which must not share a masker.
        project = ScannedProject(self._project.tree, self._project.settings)
        answer = live_answer(output)
        contract = as_the_answer_spells(Contract(data), answer, project, is_live=True)
        card = score(contract, answer, self._panel.judges_for(contract, project, self._judges))
        whole = 0 if card.having("failed") else 1 if card.passed else None
        yield "contract", whole, contract.title
        for outcome in card.outcomes:
            yield outcome.name, _MARKS[outcome.status], project.masker.mask(str(outcome))


def braintrust_scorer(judges: Judges = None) -> Callable[..., list[JsonObject]]:
    """Return a function to list in the `scores` of `braintrust.Eval`."""
    marker = _Marker(judges)

    def contract(output: object, expected: JsonObject, **_: object) -> list[JsonObject]:
        return [
            {"name": name, "score": mark, "metadata": {"detail": detail}}
            for name, mark, detail in marker.marks(expected, output)
        ]

    return contract


def langsmith_evaluator(judges: Judges = None) -> Callable[[Any, Any], JsonObject]:
    """Return a function to list in the `evaluators` of `langsmith.evaluate`."""
    marker = _Marker(judges)

    def contract(outputs: JsonObject, reference_outputs: JsonObject) -> JsonObject:
        marks = marker.marks(reference_outputs, outputs)
        return {
            "results": [{"key": key, "score": mark, "comment": why} for key, mark, why in marks]
        }

    return contract
