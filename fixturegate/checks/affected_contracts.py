"""Choose the contracts that a change affects, and have `contracts.checking` check them."""

from __future__ import annotations

from posixpath import normpath

from ..contracts.discovery import contract_documents, contracts_in, paths_needed, scenario_names
from ..core.findings import Finding
from ..project.document import Document
from ..project.scenario_files import USAGE_MARK, USAGE_SUFFIX, first_part, is_usage_record
from ..scan.masker import ScannedProject


def check(
    project: ScannedProject, contracts: list[Document], changed_paths: list[str]
) -> list[Finding]:
    """Check these contracts, and every other that depends on one of the changed paths.

    `contracts` must hold every contract among `changed_paths`. A contract depends on the files that
    it names, on the rest of their scenario, and on the team's schema and evidence index.
    """
    changed = set(changed_paths)
    contracts = [entry for document in contracts for entry in contracts_in(document)]
    shared = (project.settings.contract_schema, project.settings.evidence_index)
    all_are_due = any(normpath(path) in changed for path in shared if path)
    ids = [str(one.value.get("id")) for one in contracts if isinstance(one.value, dict)]
    names = () if all_are_due else {*ids, *scenario_names(changed)}
    others = list(contract_documents(project, names, skip=changed))
    scenarios = set(map(first_part, changed))
    due = contracts + [
        document
        for document in others
        if all_are_due
        or any(first_part(path or "") in scenarios for path in paths_needed(document))
    ]
    named = (project.document(path) for path in changed_paths if path.endswith(USAGE_SUFFIX))
    records = [one for one in named if one and _is_record(one, project)]
    if not due and not records:
        return []
    # Most commits touch no contract, and need not pay for loading the lint and the scorers.
    from ..contracts.checking import check_contracts

    return check_contracts(project, due, contracts + others, records)


def _is_record(document: Document, project: ScannedProject) -> bool:
    if project.settings.excludes(document.path):
        return False
    if document.error:
        return USAGE_MARK in document.text
    return is_usage_record(document.path, document.value)
