"""The work of `redact`: rewriting a conversation or contract with pseudonyms."""

from __future__ import annotations

import json
from collections.abc import Collection, Sequence
from typing import NamedTuple

from ..checks.formatting import duplicate_keys, rewritten
from ..contracts.discovery import contracts_linking_to, linked_path
from ..core import rules
from ..core.errors import FixturegateError
from ..git.trees import WorkingTree
from ..project import Project
from ..project.document import Document
from ..scan.fingerprints import not_allowed
from ..scan.hits import ADDRESS_PART, Leak
from ..scan.masker import ScannedProject
from ..scan.pseudonyms import Pseudonymiser
from ..syntax import json_text
from .yaml_editing import edited_yaml


class Redacted(NamedTuple):
    data: bytes
    values: int
    """How many different personal values the file had."""


def redacted(
    document: Document, project: ScannedProject, linked: Sequence[Document] = ()
) -> Redacted:
    """Return the file's new bytes, in which only allowed personal values stay.

    `linked` are a conversation and its contracts, which must agree: a value is replaced in all of
    them or in none. Raises `FixturegateError` for a file that cannot be rewritten safely.
    """
    if not linked:
        _refuse_unless_ours(document)
    found = {one: _personal_leaks(one, project) for one in (document, *linked)}
    kept = {value for one, leaks in found.items() for value in _kept(one, leaks, project)}
    replaced = [leak for leaks in found.values() for leak in leaks if leak.value not in kept]
    for one in linked:
        if one.recording:
            said = json_text.dumps(one.recording.conversations).decode().lower()
            kept |= {leak.value for leak in replaced if leak.value.lower() in said}
    replaced = [leak for leak in replaced if leak.value not in kept]
    if all(leak.rule == ADDRESS_PART for leak in replaced):
        return Redacted(document.data, 0)
    pseudonymiser = Pseudonymiser(document.value, project.settings, kept)
    pseudonymiser.learn(replaced)
    new = pseudonymiser.rewritten()
    own = [leak for leak in found[document] if leak.value not in kept and leak.rule != ADDRESS_PART]
    if not own and json_text.same(new, document.value):
        return Redacted(document.data, 0)
    _refuse_unless_ours(document)
    if document.syntax == "yaml":
        text = edited_yaml(document.text, document.value, new, pseudonymiser.text)
        data = text.encode(json.detect_encoding(document.data))
    elif document.is_tool_requests:
        data = json_text.dumps(new, indent=True) + b"\n"
    else:
        data = rewritten(document, new)
    return Redacted(data, len(own) or len(pseudonymiser.pairs))


def _personal_leaks(document: Document, project: ScannedProject) -> list[Leak]:
    leaks = project.masker.scanner.leaks(document)
    return [one for one in leaks if not one.rule.is_secret and one.rule != rules.PII_HOME_FOLDER]


def _kept(document: Document, leaks: list[Leak], project: ScannedProject) -> set[str]:
    """Return the values that stay in a file: those allowed, or all if it is never rewritten."""
    values = {leak.value for leak in leaks if leak.rule != ADDRESS_PART}
    if _is_another_recorders(document):
        return values
    return values - {leak.value for leak, _ in not_allowed(document.path, leaks, project.settings)}


def linked_files(document: Document, project: ScannedProject) -> list[Document]:
    """Return a conversation and all its contracts, given one of them, or [] if it stands alone."""
    link = linked_path(document.path, document.value) if document.kind == "contract" else None
    target = project.document(link) if link and not link.startswith("../") else document
    if document.kind not in ("conversation", "contract") or target is None or target.error:
        return []
    others = [target, *contract_files(project, [target.path])]
    others = [one for one in others if one.path != document.path and one.kind != "other"]
    return [document, *others] if others else []


class TreeWithNewFiles(WorkingTree):
    """The working tree with its untracked files, so that a contract counts before `git add`."""

    def paths(self) -> Sequence[str]:
        return [*super().paths(), *(self.untracked() if self.is_checkout else ())]


def with_new_files(project: Project) -> Project:
    """Return the project with its untracked files too, if it is a checkout."""
    if isinstance(project.tree, WorkingTree) and project.tree.is_checkout:
        return Project(TreeWithNewFiles(project.tree.top), project.settings)
    return project


def contract_files(project: Project, paths: Collection[str]) -> list[Document]:
    """Return each whole file with a contract that points at one of these paths."""
    project = with_new_files(project)
    files = dict.fromkeys(one.path for one in contracts_linking_to(project, paths))
    return list(filter(None, map(project.document, files)))


def _is_another_recorders(document: Document) -> bool:
    return document.kind == "recording" and not document.is_tool_requests


def _refuse_unless_ours(document: Document) -> None:
    if _is_another_recorders(document):
        raise FixturegateError(
            "a recording is never rewritten, since replay depends on its bytes; filter the values "
            "in its recorder, or make a conversation of it with `fixturegate import`"
        )
    if document.kind in ("eval", "other"):
        raise FixturegateError("it is neither a conversation nor a contract")
    if document.syntax == "jsonl" or document.path.lower().endswith(".gz"):
        raise FixturegateError("only plain JSON and YAML files are rewritten")
    if duplicates := duplicate_keys(document):
        line = duplicates[0].line
        raise FixturegateError(f"a key stands twice (line {line}), so a value would be lost")
