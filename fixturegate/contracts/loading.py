"""Contracts for the commands and the plugin that use them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from ..checks import publishable, readable
from ..checks.formatting import duplicate_keys
from ..document import Document
from ..findings import Finding
from ..project import Project
from .contract import Contract
from .repository import lint_contracts


class Loaded(NamedTuple):
    contracts: list[Contract]
    refused: dict[str, list[Finding]]
    """The errors of each file that cannot be used, masked. Empty if the settings allow them."""


def load(project: Project, documents: Iterable[Document]) -> Loaded:
    """The contracts among the documents. One that has an error is refused, never passed over."""
    ours = [
        document
        for document in documents
        if document.kind == "contract" and not project.settings.excludes(document.path)
    ]
    parsed = [document for document in ours if not document.error]
    sound, findings = lint_contracts(project, parsed, parsed)
    for document in ours:
        findings += readable.check(document) or duplicate_keys(document)
    refused: dict[str, list[Finding]] = {one.path: [] for one in ours if one.path not in sound}
    errors = [finding for finding in findings if finding.severity == "error"]
    for finding in publishable(errors, project):
        refused.setdefault(finding.path, []).append(finding)
    return Loaded([contract for path, contract in sound.items() if path not in refused], refused)


def documents_at(project: Project, paths: Iterable[str]) -> Iterable[Document]:
    return filter(None, map(project.document, filter(project.may_be_ours, paths)))


def refusal(path: str, findings: list[Finding]) -> str:
    from ..report.findings import finding_lines

    lines = [line for finding in findings for line in finding_lines(finding)]
    return "\n".join(lines) or f"{path}: not a valid contract"
