"""Find a repository's contracts, and the conversation that a contract points at."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterable, Iterator

from ..core.errors import InputError
from ..core.findings import Finding, Severity
from ..core.json_values import Json, JsonObject, Pointer
from ..core.rules import Rule
from ..project import Project
from ..project.document import Document
from ..project.recognise import own_kind
from ..project.scenario_files import first_part
from ..scan.masker import ScannedProject

_MAX_NAMES_TO_SEARCH = 50
_NEVER_ESCAPED = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-")
_ESCAPES = (b"\\u", b"\\U", b"\\x", b"\\\n", b"\\\r")


def linked_path(contract_path: str, value: Json) -> str | None:
    """Return the path that a contract's `conversation` names, or None if it names none.

    `value` is the parsed contract. The path starts with `../` if it leaves the tree.
    """
    return _resolved(contract_path, value.get("conversation") if isinstance(value, dict) else None)


def golden_paths(contract_path: str, name: Json) -> list[str]:
    """Return where a `golden_set` may be: relative to the contract, or to the repository."""
    return [path for start in (contract_path, "") if (path := _resolved(start, name))]


def scorer_entries(value: JsonObject) -> Iterator[tuple[Pointer, JsonObject]]:
    """Yield each entry of `scorers` with its place. The contract need not be valid."""
    if isinstance(value.get("scorers"), list):
        for index, entry in enumerate(value["scorers"]):
            if isinstance(entry, dict):
                yield ("scorers", index), entry


def paths_needed(document: Document) -> set[str | None]:
    """Return the paths at which a contract may have its conversation and its golden sets."""
    entries = scorer_entries(document.value) if isinstance(document.value, dict) else ()
    names = (entry.get("golden_set") for _, entry in entries)
    golden = (path for name in names for path in golden_paths(document.path, name))
    return {linked_path(document.path, document.value), *golden}


def scenario_names(paths: Iterable[str]) -> set[str]:
    """Return what a contract must mention to point at one of these files or its other parts."""
    return {posixpath.basename(first_part(path)).removesuffix("json") for path in paths}


def _resolved(contract_path: str, link: Json) -> str | None:
    if not isinstance(link, str) or not link.strip() or not link.isprintable():
        return None
    link = link.replace("\\", "/")
    if link.startswith("/") or link[1:3] == ":/":
        return None
    return posixpath.normpath(posixpath.join(posixpath.dirname(contract_path), link))


class _Entry(Document):
    """One of the contracts in a file of several. Its findings point into that file."""

    def __init__(self, file: Document, index: int):
        vars(self).update(vars(file), value=file.value[index])
        self._file, self._index = file, index

    def finding(
        self,
        rule: Rule,
        message: str,
        remedy: str,
        at: Pointer | int = (),
        severity: Severity = "error",
        identity: str | None = None,
    ) -> Finding:
        name = self.value.get("id", self._index) if isinstance(self.value, dict) else self._index
        place = at if isinstance(at, int) else (self._index, *at)
        own = f"{name} {message if identity is None else identity}"
        return self._file.finding(rule, message, remedy, place, severity, own)


def contracts_in(document: Document) -> list[Document]:
    """Return a document for each contract in a JSON list, JSON Lines or YAML file of them."""
    if not isinstance(document.value, list) or not document.value:
        return [document]
    entries = enumerate(document.value)
    return [_Entry(document, index) for index, entry in entries if entry is not None]


def possible_contracts(
    project: Project, names: Collection[str] = (), skip: Collection[str] = ()
) -> Iterator[Document]:
    """Yield the tracked files that may be contracts, even broken ones, and parse no others.

    If `names` are given, such as ids and file names, a file that mentions none of them may be left
    out.
    """
    needles = _needles(names)
    for path in project.tree.paths():
        if path not in skip and project.is_data_file(path) and not project.settings.excludes(path):
            try:
                data = project.tree.read(path) or b""
            except InputError:
                continue
            # Without its zeros, UTF-16 can be searched for ASCII too.
            searched = data.replace(b"\0", b"") if b"\0" in data[:8] else data
            is_likely = b"scorers" in searched or b"oracle" in searched
            if is_likely and any(needle in searched for needle in needles):
                yield Document(path, data, project.settings.forced_kind(path))


def _needles(names: Collection[str]) -> list[bytes]:
    """Return byte strings of which a file must hold one if it mentions any of the names.

    JSON and YAML can spell a name with escapes, so the marks of an escape are among them.
    """
    is_plain = all(_NEVER_ESCAPED.issuperset(name) for name in names)
    if not names or len(names) > _MAX_NAMES_TO_SEARCH or not is_plain:
        return [b""]
    return [*(name.encode() for name in names), *_ESCAPES]


def contract_documents(
    project: Project, names: Collection[str] = (), skip: Collection[str] = ()
) -> Iterator[Document]:
    """Yield each contract in those of `possible_contracts` that parse and hold contracts."""
    for document in possible_contracts(project, names, skip):
        if not document.error and (document.forced_kind or own_kind(document.value)) == "contract":
            yield from contracts_in(document)


def contracts_linking_to(project: Project, paths: Collection[str]) -> list[Document]:
    """Return the contracts that point at one of these paths."""
    names = {posixpath.basename(path) for path in paths}
    found = contract_documents(project, names) if paths else ()
    return [one for one in found if linked_path(one.path, one.value) in paths]


def learn_linking_contracts(project: ScannedProject, path: str) -> None:
    """Teach the masker a file's contracts, which may label a value that the file holds bare."""
    for document in contracts_linking_to(project, [path]):
        project.masker.learn(document)
