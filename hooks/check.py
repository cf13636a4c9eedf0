"""`fixturegate check`."""

from __future__ import annotations

import argparse

from fixturegate.checks import PARTS, publishable, run_checks
from fixturegate.errors import UsageError
from fixturegate.findings import Finding, has_errors
from fixturegate.report import findings as report

from . import terminal
from .progress import tracked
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
    terminal.add_colour_option(parser)


def _staged_noise(workspace: Workspace, paths: list[str]) -> list[Finding]:
    from fixturegate.checks import noise
    from fixturegate.git import Repository

    with Repository(workspace.tree.top) as repository:
        return publishable(noise.check(repository, workspace.settings, set(paths)), workspace)


def run(options: argparse.Namespace) -> int:
    workspace = Workspace()
    parts = options.only or [*PARTS, "noise"]
    if not options.staged:
        if options.only and "noise" in parts:
            raise UsageError("--only noise needs --staged")
        paths = workspace.paths(options.paths)
    elif workspace.tree.is_checkout:
        # pre-commit never passes a deleted file, yet a contract may point at it.
        paths = workspace.paths(options.paths) if options.paths else workspace.tree.staged("AMT")
        paths += workspace.tree.staged("D")
    else:
        raise UsageError("--staged needs a git checkout")
    findings, kinds, fixed = run_checks(
        workspace,
        paths,
        parts,
        write=workspace.write if options.fix else None,
        earlier=workspace.committed_document,
        progress=lambda items: tracked(items, "checking"),
    )
    if options.staged and kinds and "noise" in parts:
        findings = sorted(findings + _staged_noise(workspace, paths))
    if fixed:
        fixed = workspace.masker.mask([workspace.shown(path) for path in fixed])
    terminal.emit(_report(options, workspace, findings, fixed, len(kinds)))
    return 1 if fixed or has_errors(findings) else 0


def _report(
    options: argparse.Namespace,
    workspace: Workspace,
    findings: list[Finding],
    fixed: list[str],
    count: int,
) -> str:
    if options.format == "github":
        from fixturegate.report.annotations import annotation

        return "".join(f"{annotation(finding)}\n" for finding in findings)
    if options.format == "sarif":
        from fixturegate.report import sarif

        return sarif.render(findings)
    findings = [finding._replace(path=workspace.shown(finding.path)) for finding in findings]
    if options.format == "json":
        return report.as_json(findings, fixed)
    return report.as_text(findings, fixed, count, colour=terminal.wants_colour(options.color))
