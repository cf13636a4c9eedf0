"""Findings as text and as JSON."""

from __future__ import annotations

from collections.abc import Sequence

from ..findings import Finding
from ..syntax.json_text import dumps
from .safe_text import counted, paint, visible


def as_json(findings: Sequence[Finding], fixed: Sequence[str]) -> str:
    report = {"findings": [finding._asdict() for finding in findings], "fixed": list(fixed)}
    return dumps(report, indent=True).decode() + "\n"


def finding_lines(finding: Finding, *, colour: bool = False) -> list[str]:
    is_error = finding.severity == "error"
    place = paint(visible(f"{finding.path}:{finding.line}:{finding.column}"), "bold", colour)
    rule = paint(finding.rule, "red" if is_error else "yellow", colour)
    message = visible(finding.message) + ("" if is_error else " (warning)")
    return [f"{place}: {rule}: {message}", f"  {visible(finding.remedy)}"]


def as_text(
    findings: Sequence[Finding], fixed: Sequence[str], files: int, *, colour: bool = False
) -> str:
    lines = [f"{visible(path)}: fixed; review it and stage it again" for path in fixed]
    lines += [line for finding in findings for line in finding_lines(finding, colour=colour)]
    errors = sum(finding.severity == "error" for finding in findings)
    counts = [counted(errors, "error")] if errors else []
    if len(findings) > errors:
        counts.append(counted(len(findings) - errors, "warning"))
    if fixed:
        counts.append(f"{len(fixed):,} fixed")
    lines.append(f"{counted(files, 'fixture')} checked: {', '.join(counts) or 'no problems'}")
    return "\n".join(lines) + "\n"
