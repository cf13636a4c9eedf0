"""Secrets that the branch committed and then removed. They stay readable in its history."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence

from fixturegate.checks import run_checks
from fixturegate.diff.model import Decision, Line
from fixturegate.findings import Finding, fingerprint
from fixturegate.project import Project
from fixturegate.report.safe_text import counted
from fixturegate.settings import Settings
from fixturegate.trees import Tree

from .clone import Clone, Span

Versions = dict[str, dict[str, str]]
"""Commit, then path, then blob."""


class _CommittedFiles:
    """The files that one commit wrote. Listing its whole tree would cost far more."""

    def __init__(self, clone: Clone, revision: str, blobs: dict[str, str]):
        self.revision = revision
        self._clone = clone
        self._blobs = blobs

    def paths(self) -> Sequence[str]:
        return list(self._blobs)

    def content_id(self, path: str) -> str:
        return self._blobs.get(path, "")

    def read(self, path: str) -> bytes | None:
        return self._clone.blob(self._blobs[path]) if path in self._blobs else None


def _written(clone: Clone, span: Span) -> Iterator[tuple[str, str, str]]:
    """Of a merge, `-c` lists only the files that differ from every parent."""
    options = ("--reverse", "--format=%H", "--raw", "-c", "-z", "--no-abbrev", "--no-renames")
    listing = clone.run("log", *options, "--no-show-signature", span.head, f"^{span.base}", "--")
    fields, commit = iter(listing.split("\0")), ""
    for field in map(str.strip, fields):
        if not field.startswith(":"):
            commit = field or commit
            continue
        columns, path = field.split(), next(fields)
        if columns[field.count(":")].startswith("100"):  # The new mode is a regular file's.
            yield commit, path, columns[-2]


def earlier_versions(clone: Clone, span: Span, is_scanned: Callable[[str], bool]) -> Versions:
    """What the branch's commits wrote that is in neither the head nor the start."""
    ends = clone.tree(span.start), clone.tree(span.head)
    versions: Versions = {}
    for commit, path, blob in _written(clone, span):
        if is_scanned(path) and all(blob != tree.content_id(path) for tree in ends):
            versions.setdefault(commit, {})[path] = blob
    return versions


def _secrets(tree: Tree, paths: Iterable[str], settings: Settings) -> list[Finding]:
    findings = run_checks(Project(tree, settings), paths, ("secrets",)).findings
    return [one for one in findings if one.rule.startswith("secret/") and one.severity == "error"]


def secret_decisions(
    clone: Clone, span: Span, versions: Versions, settings: Settings
) -> list[Decision]:
    # A secret's message holds its mask, which names the value in whichever file it stands.
    found: dict[str, tuple[str, Finding]] = {}
    for commit, blobs in versions.items():
        for finding in _secrets(_CommittedFiles(clone, commit, blobs), blobs, settings):
            found.setdefault(finding.message, (commit, finding))
    if found:
        # One that the head still holds is an error, and one that the start held is not new.
        paths = {path for blobs in versions.values() for path in blobs}
        paths.update(path for pair in span.pairs for path in pair if path)
        for end in (span.start, span.head):
            for finding in _secrets(clone.tree(end), paths, settings):
                found.pop(finding.message, None)
    if not found:
        return []
    lines = [
        Line("-", f"commit {commit[:7]}  {finding.path}:{finding.line}: {finding.message}")
        for commit, finding in found.values()
    ]
    advice = "Anyone who can read the repository can read that commit. Rotate the secret."
    title = f"{counted(len(found), 'secret')} in an earlier commit: rotate before merging"
    key = fingerprint("secret", *sorted(finding.fingerprint for _, finding in found.values()))
    return [Decision(key, "secret", title, (), [Line(" ", advice), *lines])]
