"""Read a judge's `golden_set`, and report one that is missing or cannot test a judge."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from ..core import rules
from ..core.errors import FixturegateError, InputError
from ..core.findings import Finding
from ..core.json_values import Json, JsonObject, format_pointer
from ..git.trees import Tree
from ..project import Project
from ..project.document import Document
from ..schemas import violations
from ..syntax.extensions import syntax_of
from .answer import Answer, ToolCall
from .discovery import golden_paths, scorer_entries

_EXTENSIONS = (".json", ".jsonl", ".ndjson", ".yaml", ".yml", ".csv", ".tsv", ".txt", ".parquet")
_LABEL = "judge_should"
"""The field by which a set in our format is told from one that a team's own code reads."""


class UnusableGoldenSet(FixturegateError):
    """A set cannot test a judge. The message starts with its path."""

    def __init__(self, problem: str, remedy: str):
        super().__init__(problem)
        self.remedy = remedy


class Example(NamedTuple):
    input: Json
    answer: Answer
    reference: str
    should_pass: bool


class GoldenSet(NamedTuple):
    path: str
    examples: list[Example]


def read_golden_set(project: Project, contract_path: str, name: str) -> GoldenSet | None:
    """Return the set, or None if it is no file in our format. Raises `UnusableGoldenSet`."""
    paths = [] if "://" in name else golden_paths(contract_path, name)
    inside = (path for path in paths if not path.startswith("../") and syntax_of(path) != "text")
    document = next(filter(None, map(project.document, inside)), None)
    if document is None:
        return None
    path, value = document.path, document.value
    both = f"Give it examples with `{_LABEL}: pass` and with `{_LABEL}: fail`."
    is_read = not document.error or document.error.rule == rules.INPUT_SYNTAX
    if (is_read and not document.text.strip()) or value in ([], {}):
        raise UnusableGoldenSet(f"{path} has no examples", both)
    if _LABEL not in document.text:
        return None
    if document.error:
        problem = f"{path} cannot be read, at line {document.error.line}: {document.error.message}"
        raise UnusableGoldenSet(problem, document.error.remedy)
    if broken := violations("golden_set", value):
        raise UnusableGoldenSet(f"{path} is not valid: {broken[0].message}", broken[0].expected)
    if len(labels := {entry[_LABEL] for entry in value}) == 1:
        problem = f"{path} has only examples that should {labels.pop()}, so it cannot test a judge"
        raise UnusableGoldenSet(problem, both)
    return GoldenSet(path, list(map(_example, value)))


def _example(entry: JsonObject) -> Example:
    calls = [ToolCall(call["tool"], call.get("args", {})) for call in entry.get("calls", ())]
    answer = Answer(entry["answer"], calls if "calls" in entry else None)
    return Example(entry["input"], answer, entry.get("reference", ""), entry[_LABEL] == "pass")


def _is_file(tree: Tree, path: str) -> bool:
    try:
        return tree.read(path) is not None
    except InputError:
        return True  # It is there, but too large or not readable.


def _exists(tree: Tree, name: str, paths: list[str]) -> bool:
    """Tell whether one of the paths is a file or folder, or a file has this name and a suffix."""
    folders = tuple(f"{path}/" for path in paths)
    return any(_is_file(tree, path) for path in paths) or any(
        path.startswith(folders) or posixpath.splitext(posixpath.basename(path))[0] == name
        for path in tree.paths()
    )


def golden_set_findings(project: Project, document: Document) -> Iterator[Finding]:
    """Report a missing or unusable file. A bare name may be that of a set kept elsewhere."""
    for at, entry in scorer_entries(document.value):
        name, place = entry.get("golden_set"), (*at, "golden_set")
        if not name or "://" in name:
            continue
        if _exists(project.tree, name, golden_paths(document.path, name)):
            try:
                read_golden_set(project, document.path, name)
            except UnusableGoldenSet as error:
                message = f"the golden set {error}"
                yield document.finding(rules.CONTRACT_LINK, message, error.remedy, place)
            continue
        is_path = name.lower().endswith(_EXTENSIONS) or name.startswith(("./", "../"))
        yield document.finding(
            rules.CONTRACT_LINK,
            f"`{format_pointer(place)}` names `{name}`, which is not in the repository",
            "Give its path, relative to this contract, or its URL if it is kept elsewhere.",
            place,
            "error" if is_path else "warning",
        )
