"""Run the checks on a list of files, fix what can be fixed, and gather the findings."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Literal, NamedTuple, get_args

from ..core import rules
from ..core.errors import FixturegateError
from ..core.findings import Finding
from ..core.parallel import Progress, spread
from ..project import Project
from ..project.document import Document
from ..project.recognise import FileKind, in_fixture_folder
from ..project.scenario_files import USAGE_SUFFIX, is_usage_record
from ..scan.masker import ScannedProject
from . import (
    affected_contracts,
    conversation_rules,
    failed_recordings,
    formatting,
    leaks,
    near_copies,
    readable,
)
from .fixing import fixed_bytes

Part = Literal["format", "secrets", "contract"]
"""A group of checks that `check --only` can select."""
PARTS: tuple[Part, ...] = get_args(Part)

_OWN_FORMATS = ("conversation", "contract")

FileWriter = Callable[[Document, bytes], None]
EarlierVersion = Callable[[str], Document | None]


class Checked(NamedTuple):
    findings: list[Finding]
    """The findings that the settings do not allow, sorted but not yet masked."""
    kinds: dict[str, FileKind]
    """The kind of each file that is a fixture or a usage record."""
    fixed: list[str]


class _FileResult(NamedTuple):
    findings: Sequence[Finding] = ()
    kind: FileKind | None = None
    was_fixed: bool = False
    contract: Document | None = None
    end_hashes: Sequence[int] = ()
    """For a valid conversation, the hashes by which its near-copies are found."""
    is_gone: bool = False


class _FileChecker(NamedTuple):
    """Runs the checks that need only one file, so that files can be checked in parallel."""

    project: ScannedProject
    parts: Collection[Part]
    write: FileWriter | None
    earlier: EarlierVersion

    def runs(self, part: Part) -> bool:
        return part in self.parts

    def check(self, path: str) -> _FileResult:
        document = self.project.document(path)
        if document is None:
            return _FileResult(is_gone=True)
        if self.project.settings.excludes(path) or not self._is_ours(document):
            is_record = is_usage_record(path, document.value)
            return _FileResult(self._leaks(document), "usage record" if is_record else None)
        last = self.earlier(path) if document.why_not_parsed else None
        findings = readable.check(document, was_parsed=bool(last and last.recording))
        was_fixed = False
        if self.runs("format") and not document.error and document.kind in _OWN_FORMATS:
            findings = _structure_findings(document)
            if findings and self.write:
                fixed = self._fix(document, findings, self.write)
                if was_fixed := fixed is not document:
                    document, findings = fixed, _structure_findings(fixed)
        if self.runs("format") and document.kind == "recording":
            findings += failed_recordings.check(document)
        if self.runs("contract") and document.kind == "eval" and not document.error:
            from . import eval_rules  # It loads the formats, which most commits do not need.

            findings += eval_rules.check(document, self.project)
        is_valid = self.runs("format") and all(f.rule.family is rules.FORMAT for f in findings)
        return _FileResult(
            findings + self._leaks(document),
            document.kind,
            was_fixed,
            document if document.kind == "contract" and not document.error else None,
            near_copies.end_hashes(document.data)
            if is_valid and document.kind == "conversation"
            else (),
        )

    def _leaks(self, document: Document) -> list[Finding]:
        return leaks.check(document, self.project) if self.runs("secrets") else []

    def _is_ours(self, document: Document) -> bool:
        """Tell whether the file is a fixture, or was one before it stopped parsing."""
        if document.kind != "other" or not document.error or document.syntax == "text":
            return document.kind != "other"
        last = self.earlier(document.path)
        return last is not None and last.kind != "other"

    def _fix(self, document: Document, findings: list[Finding], write: FileWriter) -> Document:
        """Fix the file and return it as it now is. A failed write is added to `findings`."""
        allowed = {finding.rule for finding in findings if self.project.settings.allows(finding)}
        data = fixed_bytes(document, allowed)
        if data == document.data:
            return document
        try:
            write(document, data)
        except FixturegateError as error:
            remedy = "The file was left alone. Remove the cause, and run `--fix` again."
            findings.append(document.finding(rules.FORMAT_NOT_WRITTEN, str(error), remedy))
            return document
        return Document(document.path, data, document.forced_kind)


def _structure_findings(document: Document) -> list[Finding]:
    faults = conversation_rules.check(document) if document.kind == "conversation" else []
    return formatting.check(document) + faults


def is_checked(project: Project, path: str) -> bool:
    """Tell quickly whether any check would open the file."""
    named = (project.settings.evidence_index, project.settings.contract_schema)
    return project.may_be_ours(path) or path in named or in_fixture_folder(path)


def run_checks(
    project: ScannedProject,
    paths: Iterable[str],
    parts: Collection[Part] = PARTS,
    *,
    write: FileWriter | None = None,
    earlier: EarlierVersion = lambda path: None,
    may_be_linked: Callable[[Sequence[str]], bool] = lambda paths: True,
    progress: Progress = iter,
    size: Callable[[str], int] = lambda path: 0,
) -> Checked:
    """Check the files. A deleted path counts, as a contract may still point at it.

    With `write`, files are fixed first. `earlier` gives a file's last version, to tell whether
    one that no longer parses was ours. If none of the files is a fixture, `may_be_linked` says
    whether to look for contracts that point at them. `size` lets large files start first.
    """
    settings = project.settings
    chosen = [path for path in dict.fromkeys(paths) if is_checked(project, path)]
    checker = _FileChecker(project, parts, write, earlier)
    results = dict(zip(chosen, spread(checker.check, chosen, progress, size), strict=True))
    findings = [finding for result in results.values() for finding in result.findings]
    findings += near_copies.check(
        project, {p: r.end_hashes for p, r in results.items() if r.end_hashes}
    )
    named = (settings.evidence_index, settings.contract_schema)
    linkable = [
        path
        for path, result in results.items()
        if result.kind or result.is_gone or project.is_data_file(path) or path in named
    ]
    if (
        checker.runs("contract")
        and linkable
        and (
            any(results[path].kind or path in named or settings.excludes(path) for path in linkable)
            or any(path.endswith(USAGE_SUFFIX) for path in linkable)
            or may_be_linked(linkable)
        )
    ):
        contracts = [result.contract for result in results.values() if result.contract]
        findings += affected_contracts.check(project, contracts, linkable)
    return Checked(
        findings_to_report(findings, project),
        {path: result.kind for path, result in results.items() if result.kind},
        [path for path, result in results.items() if result.was_fixed],
    )


def findings_to_report(findings: list[Finding], project: ScannedProject) -> list[Finding]:
    """Drop what the settings allow, sort the rest, and teach the masker the files they quote."""
    kept = sorted({finding for finding in findings if not project.settings.allows(finding)})
    # Any message may name a key, so even a check that did not scan needs the file's values.
    for path in dict.fromkeys(finding.path for finding in kept if _may_quote(finding)):
        if document := project.document(path):
            project.masker.learn(document)
    return kept


def _may_quote(finding: Finding) -> bool:
    """Tell whether the message may hold text from the file, and so needs masking.

    Findings about layout, failures and headers never do, and they are common.
    """
    is_warning = finding.rule.is_secret and finding.severity == "warning"
    in_our_words = (rules.FORMAT_CANONICAL, rules.CONVERSATION_ENDS_IN_FAILURE)
    return finding.rule not in in_our_words and not is_warning
