"""Every check, one module for each family of rules."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from ..document import Document
from ..findings import Finding
from ..project import Project
from ..recognise import in_fixture_folder
from . import contract, conversation, formatting, leaks, readable
from .near_copies import NearCopies

PARTS = ("format", "secrets", "contract")


class Checked(NamedTuple):
    findings: list[Finding]
    """Sorted, masked, and without those that the settings allow."""
    files: int
    """How many files were ours."""


def run_checks(
    project: Project,
    paths: Iterable[str],
    parts: Collection[str] = PARTS,
    fix: Callable[[Document], Document] | None = None,
    earlier: Callable[[str], Document | None] = lambda path: None,
) -> Checked:
    """Check the files. A deleted path counts, as a contract may still point at it.

    `earlier` gives a file's last version, to tell whether one that no longer parses was ours.
    """
    settings = project.settings
    findings: list[Finding] = []
    contracts: list[Document] = []
    linkable: list[str] = []
    near_copies = NearCopies()
    count = 0
    for path in paths:
        if project.may_be_ours(path) or path in (settings.evidence_index, settings.contract_schema):
            linkable.append(path)
        elif not in_fixture_folder(path):
            continue
        document = project.document(path)
        if document is None:
            continue
        if not settings.excludes(path) and _is_ours(document, earlier):
            count += 1
            document = fix(document) if fix else document
            findings += readable.check(document)
            if "format" in parts and not document.error:
                findings += _structure_findings(document, near_copies)
            if document.kind == "contract" and not document.error:
                contracts.append(document)
        if "secrets" in parts:
            findings += leaks.check(document, project)
    findings += near_copies.findings(project)
    if "contract" in parts and linkable:
        findings += contract.check(project, contracts, linkable)
    return Checked(publishable(findings, project), count)


def _is_ours(document: Document, earlier: Callable[[str], Document | None]) -> bool:
    if document.kind != "other" or not document.error or document.syntax == "text":
        return document.kind != "other"
    last = earlier(document.path)
    return last is not None and last.kind != "other"


def _structure_findings(document: Document, near_copies: NearCopies) -> list[Finding]:
    if document.kind == "recording":
        return []
    faults = conversation.check(document) if document.kind == "conversation" else None
    if faults == []:
        near_copies.add(document)
    return formatting.check(document) + (faults or [])


def publishable(findings: list[Finding], project: Project) -> list[Finding]:
    """Drop what the settings allow, then sort and mask."""
    kept = sorted({finding for finding in findings if not project.settings.allows(finding)})
    if kept:
        # Any message may name a key, so even a check that did not scan needs the file's values.
        for path in dict.fromkeys(finding.path for finding in kept):
            if document := project.document(path):
                project.masker.learn(document)
        return project.masker.mask(kept)
    return kept
