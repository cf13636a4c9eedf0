"""`fixturegate export`."""

from __future__ import annotations

import argparse
from collections import defaultdict

from fixturegate.checks import leaks
from fixturegate.checks.runner import findings_to_report
from fixturegate.checks.usable_contracts import documents_at, load_contracts
from fixturegate.contracts.exports import Gap
from fixturegate.contracts.exports.folder import REPORT, TARGETS, make_export, write_export
from fixturegate.contracts.scorer_result import listed
from fixturegate.core.errors import FixturegateError
from fixturegate.core.safe_text import counted
from fixturegate.report.findings import refusal

from .. import terminal
from ..workspace import Workspace


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="default: every tracked contract")
    parser.add_argument("--to", required=True, choices=list(TARGETS))
    parser.add_argument("--out", required=True, metavar="DIR")


def run(options: argparse.Namespace) -> int:
    workspace = Workspace()
    documents = [
        document
        for document in documents_at(workspace, workspace.paths(options.paths))
        if document.kind == "contract" and not workspace.settings.excludes(document.path)
    ]
    contracts, refused = load_contracts(workspace, documents, with_links=True)
    leaked = [finding for document in documents for finding in leaks.check(document, workspace)]
    for finding in findings_to_report(leaked, workspace):
        if finding.severity == "error" or finding.rule.is_secret:
            refused.setdefault(finding.path, []).append(finding)
    for path, findings in refused.items():
        shown = [
            finding._replace(path=workspace.path_from_here(finding.path)) for finding in findings
        ]
        terminal.say(refusal(workspace.path_from_here(path), workspace.masker.publish(shown)))
    if refused:
        raise FixturegateError(f"nothing was exported: errors in {counted(len(refused), 'file')}")
    if not contracts:
        raise FixturegateError("nothing was exported: there is no contract among those files")
    export = make_export(options.to, contracts)
    written = write_export(export, options.to, options.out)
    lines = [
        f"{counted(len(contracts), 'contract')} exported to {options.out}: {', '.join(written)}",
        export.usage,
        *_gap_lines(export.gaps, options.to),
    ]
    terminal.say(workspace.masker.mask("\n".join(lines)))
    return 0


def _gap_lines(gaps: list[Gap], target: str) -> list[str]:
    alike = defaultdict(list)
    for gap in gaps:
        alike[f"{gap.field}: {gap.reason}"].append(gap.contract)
    lines = [f"  {what} ({listed(contracts, limit=3)})" for what, contracts in alike.items()]
    return ["", f"Not expressed in {target}; {REPORT} lists it all:", *lines] if lines else []
