"""How well a repository's contracts cover its interfaces, and which need attention."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from datetime import date
from typing import NamedTuple

from ..contracts.contract import Contract
from ..contracts.discovery import contract_documents, linked_path
from ..core.errors import note_caught
from ..project.scenario_files import first_part
from ..scan.masker import ScannedProject
from ..schemas import schema
from . import eval_rules, readable
from .orphans.finding import orphans_among
from .runner import findings_to_report
from .usable_contracts import documents_at, load_contracts

MIN_CONTRACTS = 5
"""An interface with fewer contracts than this has thin coverage."""

NO_LABEL = "unlabelled"
LABELS = (*schema("contract")["properties"]["label"]["enum"], NO_LABEL)


class Coverage(NamedTuple):
    """How many contracts one interface has, in all and under each label."""

    interface: str
    labels: dict[str, int]
    total: int
    thin: bool


class ListedFile(NamedTuple):
    """A file that needs attention, with the reason if its heading does not give it."""

    path: str
    detail: str = ""


class EvalFile(NamedTuple):
    path: str
    format: str
    cases: int


class Audit(NamedTuple):
    interfaces: list[Coverage]
    overdue: list[ListedFile]
    unowned: list[ListedFile]
    without_contract: list[ListedFile]
    invalid: list[ListedFile]
    doubtful_evals: list[ListedFile]
    orphans: list[str]
    """The cassettes whose test is gone."""
    evals: list[EvalFile]
    """Every eval file. This is the one list that needs no attention."""

    @property
    def is_clean(self) -> bool:
        return not (any(row.thin for row in self.interfaces) or any(self[1:-1]))


def audit(
    project: ScannedProject,
    paths: Collection[str],
    files: Collection[str],
    today: date,
    shown: Callable[[str], str],
) -> Audit:
    """Audit the `paths` among all the project's `files`, and mask the result.

    `shown` turns a path into the one to print.
    """
    documents, conversations, evals = [], [], []
    for document in documents_at(project, paths):
        if document.kind == "contract":
            project.masker.learn(document)
            documents.append(document)
        elif document.kind == "eval" and not project.settings.excludes(document.path):
            evals.append(document)
        elif document.kind != "other" and not project.settings.excludes(document.path):
            conversations += [] if document.is_tool_requests else [document.path]
    contracts, refused = load_contracts(project, documents)
    linked = {
        linked_path(one.path, one.value) for one in (*documents, *contract_documents(project))
    }
    covered = {first_part(path) for path in linked if path}
    doubts = [
        finding
        for document in evals
        for finding in readable.check(document) or eval_rules.check(document, project)
    ]
    report = Audit(
        _coverage(contracts, project.settings.interfaces),
        [
            ListedFile(shown(one.path), late)
            for one in contracts
            if (late := _overdue_reason(one, today))
        ],
        [
            ListedFile(shown(contract.path), f"reviewed by {contract.owner}")
            for contract in contracts
            if "owner" not in contract.data
        ],
        [ListedFile(shown(path)) for path in conversations if first_part(path) not in covered],
        [
            ListedFile(shown(path), found[0].message if found else "")
            for path, found in refused.items()
        ],
        [ListedFile(shown(one.path), one.message) for one in findings_to_report(doubts, project)],
        [shown(path) for path in orphans_among(project, paths, files) if path not in linked],
        [
            EvalFile(shown(one.path), suite.format_name, len(suite.cases))
            for one in evals
            if not one.error and (suite := eval_rules.suite_of(one))
        ],
    )
    return project.masker.mask(report)


def _coverage(contracts: list[Contract], expected: Iterable[str]) -> list[Coverage]:
    counts: dict[str, Counter[str]] = {interface: Counter() for interface in expected}
    for contract in contracts:
        counts.setdefault(contract.interface, Counter())[contract.label or NO_LABEL] += 1
    return [
        Coverage(
            name, {label: row[label] for label in LABELS}, row.total(), row.total() < MIN_CONTRACTS
        )
        for name, row in sorted(counts.items())
    ]


def _overdue_reason(contract: Contract, today: date) -> str:
    """Say why the contract's review is overdue, or return "" if it is not."""
    cadence, last = contract.data.get("review_every_days"), contract.data.get("last_reviewed")
    if cadence is None:
        return ""
    if last is None:
        return f"never reviewed; ask {contract.owner}"
    try:
        late = (today - date.fromisoformat(last)).days - int(cadence)
    except ValueError as error:
        note_caught(error)
        return f"`last_reviewed` is not a date; ask {contract.owner}"
    return f"last reviewed {last}, {late:,} d overdue; ask {contract.owner}" if late > 0 else ""
