"""`fixturegate check`."""

from __future__ import annotations

import argparse

from fixturegate.checks import PARTS, Checked, publishable, run_checks
from fixturegate.errors import UsageError
from fixturegate.findings import has_errors
from fixturegate.project import Project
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


def _paths(workspace: Workspace, options: argparse.Namespace) -> list[str]:
    if not options.staged:
        return workspace.paths(options.paths)
    if not workspace.tree.is_checkout:
        raise UsageError("--staged needs a git checkout")
    named = workspace.paths(options.paths) if options.paths else workspace.tree.staged("AMT")
    # pre-commit never passes a deleted file, yet a contract may point at it.
    return named + workspace.tree.staged("D")


def _with_index(
    workspace: Workspace, checked: Checked, paths: list[str], options: argparse.Namespace
) -> Checked:
    from fixturegate.checks import noise
    from fixturegate.git import Repository

    with Repository(workspace.tree.top) as repository:
        if not (options.paths or checked.fixed) and repository.changed_paths():
            # Nothing has put the unstaged edits aside, and they are not what will be committed.
            index = Project(repository.index(), workspace.settings)
            earlier = workspace.committed_document
            checked = run_checks(index, paths, options.only or PARTS, earlier=earlier)
        if "noise" not in (options.only or ["noise"]):
            return checked
        bugs = publishable(
            noise.check(repository, workspace.settings, {*paths} - {*checked.fixed}), workspace
        )
    return checked._replace(findings=sorted(checked.findings + bugs))


def run(options: argparse.Namespace) -> int:
    if "noise" in (options.only or ()) and not options.staged:
        raise UsageError("--only noise needs --staged")
    workspace = Workspace()
    paths = _paths(workspace, options)
    checked = run_checks(
        workspace,
        paths,
        options.only or PARTS,
        write=workspace.write if options.fix else None,
        earlier=workspace.committed_document,
        progress=lambda items: tracked(items, "checking"),
        size=workspace.tree.size,
    )
    if options.staged and (checked.kinds or (paths and not options.paths)):
        checked = _with_index(workspace, checked, paths, options)
    terminal.emit(_report(options, workspace, checked))
    return 1 if checked.fixed or has_errors(checked.findings) else 0


def _report(options: argparse.Namespace, workspace: Workspace, checked: Checked) -> str:
    findings, kinds, fixed = checked
    if options.format == "github":
        from fixturegate.report.annotations import annotation

        return "".join(f"{annotation(finding)}\n" for finding in findings)
    if options.format == "sarif":
        from fixturegate.report import sarif

        return sarif.render(findings)
    findings = [finding._replace(path=workspace.shown(finding.path)) for finding in findings]
    if fixed:
        fixed = workspace.masker.mask([workspace.shown(path) for path in fixed])
    if options.format == "json":
        return report.as_json(findings, fixed)
    return report.as_text(findings, fixed, len(kinds), colour=terminal.wants_colour(options.color))
