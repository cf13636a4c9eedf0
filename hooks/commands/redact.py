"""`fixturegate redact`."""

from __future__ import annotations

import argparse

from fixturegate.authoring.redacting import linked_files, redacted
from fixturegate.checks.runner import run_checks
from fixturegate.contracts.usage_records import carried_over
from fixturegate.core import rules
from fixturegate.core.errors import FixturegateError
from fixturegate.core.safe_text import counted
from fixturegate.core.writing import write_atomically
from fixturegate.report.findings import listing

from .. import terminal
from ..workspace import Workspace


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="+", metavar="PATH", help="a conversation or contract, or a folder of them"
    )


def run(options: argparse.Namespace) -> int:
    workspace = Workspace()
    named = {workspace.tree.relative(argument) for argument in options.paths}
    done: list[str] = []
    failed = False
    for path in workspace.paths(options.paths):
        if path in done or (path not in named and not _is_rewritable(workspace, path)):
            continue
        try:
            done += _redact(workspace, workspace.path_from_here(path))
        except FixturegateError as error:
            terminal.complain(workspace.masker.mask(str(error)))
            failed = True
    # Secrets must be rotated, not disguised, so they are still there.
    findings = run_checks(workspace, done, ["secrets"]).findings
    remaining = [finding for finding in findings if finding.severity == "error"]
    for finding in remaining:
        if finding.rule.family is rules.PII:
            finding = finding._replace(
                remedy="It cannot be rewritten here, or a linked file keeps it; edit it by hand."
            )
        finding = finding._replace(path=workspace.path_from_here(finding.path))
        terminal.say(listing(workspace.masker.publish([finding])))
    return 1 if failed or remaining else 0


def _is_rewritable(workspace: Workspace, path: str) -> bool:
    if not workspace.is_data_file(path) or workspace.settings.excludes(path):
        return False
    document = workspace.document(path)
    if document is None:
        return False
    return document.kind in ("conversation", "contract") or document.is_tool_requests


def _redact(workspace: Workspace, os_path: str) -> list[str]:
    """Rewrite a file and those linked to it, or none of them. Return the paths that were read."""
    named = workspace.readable_document(os_path)
    linked = linked_files(named, workspace)
    results = {}
    for document in [one for one in linked if one.kind != "recording"] or [named]:
        try:
            results[document] = redacted(document, workspace, linked)
        except FixturegateError as error:
            cause = f"in {workspace.path_from_here(document.path)}, " * (document is not named)
            raise FixturegateError(f"{os_path} was not changed: {cause}{error}") from None
    records: dict[str, bytes] = {}
    for document in (one for one in results if one.kind == "conversation"):
        records |= carried_over(workspace, document.path, {document.path: results[document].data})
    for document, (data, values) in results.items():
        path = workspace.path_from_here(document.path)
        if data != document.data:
            write_atomically(path, data, was=document.data)
            outcome = f"{counted(values, 'personal value')} replaced"
            terminal.say(workspace.masker.mask(f"{path}: {outcome}"))
        elif document is named:
            outcome = "unchanged" if values else "no personal data to replace"
            terminal.say(workspace.masker.mask(f"{path}: {outcome}"))
    for record, data in records.items():
        write_atomically(workspace.path_from_here(record), data)
        terminal.say(workspace.masker.mask(f"{workspace.path_from_here(record)}: kept in step"))
    return [document.path for document in results]
