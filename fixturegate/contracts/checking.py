"""Run every `contract` rule on a set of contracts: lint, the team's rules and scoring."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial

from ..core import rules
from ..core.findings import Finding
from ..project.document import Document
from ..scan.masker import ScannedProject
from .call_lint import literal_findings
from .contract import Contract
from .discovery import linked_path
from .enforcement import BrokenLink, Enforcer, open_link
from .golden_sets import golden_set_findings
from .lint import lint
from .offered_tools import OfferedTools
from .team_rules import TeamRules
from .usage_records import damage_findings


def check_contracts(
    project: ScannedProject, due: list[Document], known: list[Document], records: list[Document]
) -> list[Finding]:
    """Lint and score the `due` contracts, and check these usage records.

    The contracts' ids must be unique among the `known` ones.
    """
    contracts, findings = lint_contracts(project, due, known)
    findings += [finding for record in records for finding in damage_findings(record)]
    enforcer = Enforcer(project)
    for document in sorted(due, key=lambda one: linked_path(one.path, one.value) or ""):
        findings += enforcer.check(document, contracts.get(document))
    return findings


def lint_contracts(
    project: ScannedProject, due: list[Document], known: list[Document]
) -> tuple[dict[Document, Contract], list[Finding]]:
    """Return the `due` contracts that can be scored, and all their lint findings."""
    team_rules = TeamRules(project)
    contracts = {}
    findings = list(_duplicate_ids(due, known))
    for document in due:
        contract, found = lint(document, team_rules.own_fields)
        findings += [*found, *team_rules.check(document)]
        if contract:
            contracts[document] = contract
            findings += golden_set_findings(project, document)
            findings += literal_findings(document, contract, partial(_tools, project, document))
    return contracts, findings + team_rules.problems


def _tools(project: ScannedProject, document: Document) -> OfferedTools:
    """Return the tools of a contract's linked file. `Enforcer` reports a broken link."""
    try:
        linked = open_link(project, linked_path(document.path, document.value))
    except BrokenLink:
        return OfferedTools()
    return OfferedTools(linked.conversations)


def _with_ids(documents: Iterable[Document]) -> Iterator[tuple[str, Document]]:
    for document in documents:
        if isinstance(document.value, dict) and isinstance(name := document.value.get("id"), str):
            yield name, document


def _duplicate_ids(due: list[Document], known: list[Document]) -> Iterator[Finding]:
    holders = defaultdict(list)
    for name, document in _with_ids(known):
        holders[name].append(document)
    for name, document in _with_ids(due):
        if other := next((one.path for one in holders[name] if one is not document), None):
            other = "another contract in this file" if other == document.path else other
            yield document.finding(
                rules.CONTRACT_DUPLICATE_ID,
                f"the id `{name}` is also that of {other}",
                "Give one of them another id.",
                ("id",),
                identity=name,
            )
