"""`fixturegate check`."""

from __future__ import annotations

import argparse

from fixturegate.checks import PARTS, run_checks
from fixturegate.document import Document
from fixturegate.errors import FixturegateError
from fixturegate.findings import Finding, has_errors

from . import terminal
from .workspace import Workspace


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="default: every tracked file")
    parser.add_argument(
        "--fix", action="store_true", help="format, renumber refs and strip bookkeeping fields"
    )
    parser.add_argument(
        "--staged", action="store_true", help="also refuse staged changes that are only noise"
    )
    parser.add_argument(
        "--only", action="append", choices=[*PARTS, "noise"], help="run this part; may be repeated"
    )
    parser.add_argument("--format", choices=["text", "json", "sarif", "github"], default="text")
    parser.add_argument("--color", choices=["auto", "always", "never"], default="auto")


class _Fixer:
    def __init__(self, workspace: Workspace):
        self._workspace = workspace
        self.fixed: list[str] = []
        self.failures: list[Finding] = []

    def __call__(self, document: Document) -> Document:
        from fixturegate.checks.fixing import fixed_bytes
        from fixturegate.writing import write_atomically

        data = fixed_bytes(document)
        if data == document.data:
            return document
        try:
            write_atomically(self._workspace.shown(document.path), data)
        except FixturegateError as error:
            remedy = "Make it writable, or fix the file that the link points at."
            self.failures.append(document.finding("format/not-written", str(error), remedy))
            return document
        self.fixed.append(document.path)
        return Document(document.path, data, document.forced_kind)


def run(options: argparse.Namespace) -> int:
    workspace = Workspace()
    paths = workspace.paths(options.paths)
    parts = options.only or PARTS
    fixer = _Fixer(workspace)
    findings, count = run_checks(workspace, paths, parts, fixer if options.fix else None)
    findings = [finding._replace(path=workspace.shown(finding.path)) for finding in findings]
    from fixturegate.report import findings as report

    if options.format == "json":
        terminal.emit(report.as_json(findings, fixer.fixed))
    else:
        colour = terminal.wants_colour(options.color)
        terminal.emit(report.as_text(findings, fixer.fixed, count, colour=colour))
    return 1 if fixer.fixed or has_errors(findings) else 0
