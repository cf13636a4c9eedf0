"""`fixturegate diff-driver`: git's external diff. Other files get git's own diff, masked."""

from __future__ import annotations

import argparse
import os
import posixpath
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from fixturegate.contracts.discovery import learn_linking_contracts
from fixturegate.core.errors import FixturegateError, UsageError
from fixturegate.diff.batch import compare_files
from fixturegate.diff.file_diff import FileDiff
from fixturegate.git.process import run_git, start_git
from fixturegate.git.trees import PathPair, WorkingTree
from fixturegate.project.body_files import FILES, MAPPINGS, folder_beside
from fixturegate.project.document import Document
from fixturegate.project.settings import Settings, load_settings
from fixturegate.report.text import render_file
from fixturegate.scan.hits import NEVER_PUBLISHED, UNDECODABLE, WARNINGS, Leak
from fixturegate.scan.masker import Masked, Masker, ScannedProject, Sensitive

from .. import terminal

_ABSENT, _SYMLINK = ".", "120000"
_COPY = "\ncopy from "
_RELATIONS = {"\nrename from ": "renamed from", _COPY: "copied from"}
_UNRELATED = "compared with"
"""Two paths that were given to `git diff --no-index`."""


class _Version(NamedTuple):
    """One side, as git hands it over."""

    path: str
    file: str
    mode: str

    @property
    def name(self) -> str:
        return "" if self.mode == _ABSENT else self.path


class _OneFile(WorkingTree):
    def __init__(self, version: _Version):
        super().__init__()
        self._version = version

    def paths(self) -> Sequence[str]:
        return [self._version.path]

    def os_path(self, path: str) -> str:
        return self._version.file if path == self._version.name else ""


class _Mentioning(WorkingTree):
    """The files that mention a name. Git runs the driver for each file, so it cannot read all."""

    def __init__(self, name: str):
        super().__init__()
        self._name = name

    def paths(self) -> Sequence[str]:
        search = ["grep", "-lzF", "--full-name", "-e", self._name, "--", ":/"]
        found, _ = start_git(search, ".", None, piped=True).communicate()
        return os.fsdecode(found).split("\0")[:-1]


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("arguments", nargs="+", metavar="ARGUMENT", help="as git passes them")


def _git_diff(*arguments: str, environment: dict[str, str] | None = None) -> None:
    command = ["--no-pager", "diff", "--no-ext-diff", "--no-relative", *arguments]
    if start_git(command, ".", environment, piped=False).wait() > 1:
        raise FixturegateError("git diff failed")


def _settings() -> Settings | None:
    try:
        return load_settings(WorkingTree())
    except UsageError:
        return None


def _projects(old: _Version, new: _Version, settings: Settings) -> list[ScannedProject]:
    """Return a project for each side. Their masker knows the contracts of the file."""
    linking = ScannedProject(_Mentioning(posixpath.basename(new.path)), settings)
    learn_linking_contracts(linking, new.path)
    return [ScannedProject(_OneFile(version), settings, linking.masker) for version in (old, new)]


def _compare(old: _Version, new: _Version) -> Masked[FileDiff] | None:
    """Return the diff by turns, or None unless every side that exists is a recording."""
    # Git hands over one file, and WireMock may keep the reply in another.
    if _SYMLINK in (old.mode, new.mode) or folder_beside(new.path, MAPPINGS, FILES):
        return None
    if (settings := _settings()) is None:
        return None
    before, after = _projects(old, new, settings)
    diff = next(iter(compare_files(before, after, [PathPair(old.name, new.name)])), None)
    if diff is None:
        return None
    # An ADK eval set is recorded too, and as hard to read by lines.
    document = (
        (after.document(new.name) or before.document(old.name)) if diff.kind == "eval" else None
    )
    if diff.kind != "recording" and not (document and document.eval_format == "adk"):
        return None
    return (
        None
        if old.name and new.name and diff.status in ("added", "removed")
        else after.masker.publish(diff)
    )


def _masked(old: _Version, new: _Version, scratch: str) -> list[_Version] | None:
    """Return both sides, as masked copies if need be, or None if masks cannot hide everything."""
    versions = [old, new]
    projects = _projects(old, new, _settings() or Settings())
    documents = {
        side: document
        for side, version in enumerate(versions)
        if version.mode != _SYMLINK and (document := projects[side].document(version.path))
    }
    masker = projects[0].masker
    is_fixture = any(one.kind != "other" for one in documents.values())
    leaks = [leak for one in documents.values() for leak in _to_hide(one, masker)]
    if not is_fixture and not any(
        one.rule.is_secret or one.rule in NEVER_PUBLISHED for one in leaks
    ):
        return versions
    masker.remember(Sensitive(leaks, ()))
    for document in documents.values():
        masker.learn(document)
    for side, document in documents.items():
        text = masker.mask(document.text)
        copy = Document(document.path, text.encode(errors="replace"), document.forced_kind)
        # A value may be folded over lines, compressed or split over chunks, where no mask reaches.
        if leaks and (_to_hide(copy, masker) or bool(copy.error) > bool(document.error)):
            return None
        if text != document.text:
            versions[side] = versions[side]._replace(file=f"{scratch}/{side}")
            Path(versions[side].file).write_bytes(copy.data)
    return versions


def _to_hide(document: Document, masker: Masker) -> list[Leak]:
    leaks = masker.scanner.leaks(document)
    return [
        leak for leak in leaks if not leak.is_public and leak.rule not in (*WARNINGS, UNDECODABLE)
    ]


def _remarks(diff: FileDiff, old: _Version, new: _Version, relation: str) -> list[str]:
    remarks = [f"{relation} {diff.old_path}"] if diff.old_path else []
    if old.name and new.name and old.mode != new.mode:
        remarks.append(f"mode {old.mode} → {new.mode}")
    if diff.reason and diff.status != "removed":
        remarks.append(diff.reason)
    if diff.noise:
        remarks.append(f"{'also ' * (diff.status != 'noise')}churned: {', '.join(diff.noise)}")
    if diff.status == "unreadable" or diff.noise or not diff.excerpt:
        remarks.append("for every line, add --no-ext-diff")
    return remarks


def _print_turns(diff: Masked[FileDiff], remarks: list[str]) -> None:
    is_terminal = str(sys.stdout.isatty()).lower()
    colour = run_git("config", "--get-colorbool", "color.diff", is_terminal) == "true"
    terminal.emit(render_file(diff, colour, remarks) + "\n")


def _print_lines(old: _Version, new: _Version, *, is_copy: bool) -> None:
    """Put both sides in a scratch index, so that git itself prints the patch, headers and all."""
    with tempfile.TemporaryDirectory() as scratch:
        environment = {"GIT_OBJECT_DIRECTORY": scratch, "GIT_INDEX_FILE": f"{scratch}/index"}

        def git(*arguments: str) -> str:
            settings = ("-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false")
            return run_git(*settings, *arguments, environment=environment)

        def tree_of(*versions: _Version) -> str:
            git("read-tree", "--empty")
            for version in versions:
                if version.name:
                    filters = (
                        "--no-filters" if version.mode == _SYMLINK else f"--path={version.path}"
                    )
                    blob = git("hash-object", "-w", filters, "--", version.file)
                    git("update-index", "--add", "--cacheinfo", version.mode, blob, version.path)
            return git("write-tree")

        trees = tree_of(old), tree_of(old, new) if is_copy else tree_of(new)
        _git_diff("-C1%", "--find-copies-harder", *trees, "--", environment=environment)


def run(options: argparse.Namespace) -> int:
    if len(options.arguments) == 1:
        terminal.say(f"* Unmerged path {options.arguments[0]}")
        return 0
    if len(options.arguments) not in (7, 8, 9):
        raise UsageError("only git runs this; set it up with `fixturegate init --diff-driver`")
    path, old_file, _, old_mode, new_file, _, new_mode, *renamed = options.arguments
    old = _Version(path, old_file, old_mode)
    new = _Version(renamed[0] if renamed else path, new_file, new_mode)
    header = "".join(renamed[1:])
    relation = next((words for mark, words in _RELATIONS.items() if mark in header), _UNRELATED)
    if diff := _compare(old, new):
        _print_turns(diff, _remarks(diff.value, old, new, relation))
        return 0
    with tempfile.TemporaryDirectory() as scratch:
        sides = _masked(old, new, scratch)
        if sides is None:
            reason = "it holds a secret or personal value that cannot be masked"
            terminal.say(f"{new.path}: changed; {reason}; for every line, add --no-ext-diff")
        elif renamed and relation == _UNRELATED:
            _git_diff("--no-index", "--", *(side.file for side in sides))
        else:
            _print_lines(*sides, is_copy=_COPY in header)
    return 0
