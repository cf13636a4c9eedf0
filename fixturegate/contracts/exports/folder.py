"""Make an export, and write it without harm to other files in its folder."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterator
from typing import Literal

from ...core.errors import FixturegateError, note_caught
from ...core.writing import write_atomically
from ..contract import BUDGETS, LLM_JUDGE, RUNS, Contract
from ..scoring import entries_for_judges
from . import Export, Gap, datasets, json_file, promptfoo, ragas

Target = Literal["promptfoo", "braintrust", "langsmith", "ragas"]
TARGETS: dict[Target, Callable[[list[Contract]], Export]] = {
    "promptfoo": promptfoo.export,
    "braintrust": datasets.braintrust,
    "langsmith": datasets.langsmith,
    "ragas": ragas.export,
}
REPORT = "fixturegate-export.json"


def make_export(target: Target, contracts: list[Contract]) -> Export:
    export = TARGETS[target](contracts)
    common = [gap for contract in contracts for gap in _gaps_in_every_target(contract)]
    return export._replace(gaps=list(dict.fromkeys(export.gaps + common)))


def _gaps_in_every_target(contract: Contract) -> Iterator[Gap]:
    """Yield a gap for each oracle entry and budget that the team invented, and for runs."""
    if contract.runs > 1:
        yield Gap(contract.id, RUNS, "left out, with the pass rate: each answer is scored alone")
    judged = any(scorer.type == LLM_JUDGE for scorer in contract.scorers)
    for name in entries_for_judges(contract):
        if not (judged and name in ("rubric", "reference")):
            yield Gap(contract.id, f"oracle.{name}", "only a scorer of your own can read it")
    for name in contract.budgets:
        if name not in BUDGETS:
            yield Gap(contract.id, f"budgets.{name}", "not enforced")


def write_export(export: Export, target: Target, folder: str) -> list[str]:
    """Replace what an earlier export wrote, and nothing else. Returns the names written."""
    earlier = _earlier_files(folder)
    present = {name for name in export.files if os.path.lexists(os.path.join(folder, name))}
    if foreign := present - earlier - set(export.starters):
        name = os.path.join(folder, min(foreign))
        raise FixturegateError(f"{name} is not from an earlier export; choose another --out")
    generated = [name for name in export.files if name not in export.starters]
    report = {
        "target": target,
        "files": generated,
        "usage": export.usage,
        "not_expressed": [gap._asdict() for gap in export.gaps],
    }
    files = {REPORT: json_file(report), **export.files}
    written = [name for name in files if name not in export.starters or name not in present]
    for name in written:
        write_atomically(os.path.join(folder, name), files[name])
    # Samples left from contracts that are gone would still be run.
    for name in earlier.intersection(ragas.FILES, os.listdir(folder)) - set(generated):
        os.unlink(os.path.join(folder, name))
    return written


def _earlier_files(folder: str) -> set[str]:
    """Return the names of the files that the last export to this folder generated."""
    path = os.path.join(folder, REPORT)
    if not os.path.exists(path):
        return set()
    try:
        with open(path, "rb") as file:
            report = json.load(file)
    except (OSError, ValueError) as error:
        note_caught(error)
        report = None
    names = report.get("files") if isinstance(report, dict) else None
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise FixturegateError(f"{path} cannot be read; choose another --out")
    return set(names)
