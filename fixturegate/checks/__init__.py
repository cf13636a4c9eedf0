"""Every check, one module for each family of rules."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from ..document import Document
from ..findings import Finding
from ..project import Project
from ..recognise import in_fixture_folder
from . import conversation, formatting, leaks, readable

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
) -> Checked:
    """Check the files. A deleted path counts, as a contract may still point at it."""
    findings: list[Finding] = []
    contracts: list[Document] = []
    linkable: list[str] = []
    count = 0
    for path in paths:
        if not (project.may_be_ours(path) or in_fixture_folder(path)):
            continue
        document = project.document(path)
        if document is None:
            linkable.append(path)
            continue
        if document.kind != "other" and not project.settings.excludes(path):
            count += 1
            if fix:
                document = fix(document)
            findings += _structure_findings(document, parts)
            if document.kind != "contract":
                linkable.append(path)
            elif not document.error:
                contracts.append(document)
        if "secrets" in parts:
            findings += leaks.check(document, project)
    if "contract" in parts and (contracts or linkable):
        from . import contract

        findings += contract.check(project, contracts, linkable)
    return Checked(publishable(findings, project), count)


def _structure_findings(document: Document, parts: Collection[str]) -> list[Finding]:
    findings = readable.check(document)
    if document.error or document.kind == "recording" or "format" not in parts:
        return findings
    findings += formatting.check(document)
    if document.kind == "conversation":
        findings += conversation.check(document)
    return findings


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
