"""Load contracts for `audit`, `export` and the pytest plugin, and refuse those with errors."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from ..contracts.checking import lint_contracts
from ..contracts.contract import Contract
from ..contracts.discovery import contracts_in
from ..contracts.enforcement import Enforcer
from ..core import rules
from ..core.findings import Finding
from ..project.document import Document
from ..scan.masker import ScannedProject
from . import readable
from .formatting import duplicate_keys
from .runner import findings_to_report

_MISMATCHES = (rules.CONTRACT_NEVER_MATCHES, rules.CONTRACT_OTHER_INPUT)


class LoadedContracts(NamedTuple):
    contracts: list[Contract]
    refused: dict[str, list[Finding]]
    """The errors of each unusable file, by path. The list is empty if the settings allow them."""


def load_contracts(
    project: ScannedProject, documents: Iterable[Document], *, with_links: bool = False
) -> LoadedContracts:
    """Sort the contracts among the documents into the usable and the refused.

    `with_links` also refuses one that is about other tools or another input than its conversation.
    """
    ours = [
        document
        for document in documents
        if document.kind == "contract" and not project.settings.excludes(document.path)
    ]
    parsed = [entry for document in ours if not document.error for entry in contracts_in(document)]
    sound, findings = lint_contracts(project, parsed, parsed)
    if with_links:
        enforcer = Enforcer(project)
        linked = (one for entry in sound.items() for one in enforcer.check(*entry))
        findings += [finding for finding in linked if finding.rule in _MISMATCHES]
    for document in ours:
        findings += readable.check(document) or duplicate_keys(document)
    unusable = [one for one in ours if one.error] + [one for one in parsed if one not in sound]
    refused: dict[str, list[Finding]] = {one.path: [] for one in unusable}
    errors = [finding for finding in findings if finding.severity == "error"]
    for finding in findings_to_report(errors, project):
        refused.setdefault(finding.path, []).append(finding)
    return LoadedContracts(
        [contract for contract in sound.values() if contract.path not in refused], refused
    )


def documents_at(project: ScannedProject, paths: Iterable[str]) -> Iterable[Document]:
    """Yield the document at each path that exists and may be a fixture."""
    return filter(None, map(project.document, filter(project.may_be_ours, paths)))
