"""Whether a recording's test is gone. In doubt it is not, since an orphan gets deleted."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from enum import Enum, auto
from functools import cache

from ...git.trees import Tree
from ...project.document import Document
from .origins import Origin, home_of, is_test_source
from .sources import Source, read_source

Prefetch = Callable[[Iterable[str]], None]
"""This is told the ids of the files that are about to be read."""


class _Fate(Enum):
    DEFINED = auto()
    UNKNOWN = auto()
    GONE = auto()
    MODULE_GONE = auto()


def is_cassette(document: Document) -> bool:
    """Tell whether a file is a recording, or a cassette of traffic that goes to no model."""
    if document.is_tool_requests:
        return False  # It belongs to a conversation, and is not named after a test.
    value = document.value
    return document.kind == "recording" or (isinstance(value, dict) and "interactions" in value)


def starts_go_name(test: str, name: str) -> bool:
    """Tell whether a name is this test's, or a subtest's with `_` in place of the slash."""
    return f"{name}_".startswith(f"{test}_")


class Tests:
    """The source files of a tree's tests, each read once and only when it is needed."""

    def __init__(self, tree: Tree, paths: Collection[str], prefetch: Prefetch | None = None):
        self._tree = tree
        self._prefetch = prefetch
        self._paths = [path for path in paths if path.endswith((".py", ".go"))]
        self._tests = list(filter(is_test_source, self._paths))
        self._folders = {posixpath.dirname(path) for path in paths}
        self._read = cache(lambda path: read_source(tree, path))
        self._places = cache(self._find_places)

    def orphans(self, origins: Mapping[str, Origin]) -> list[str]:
        """Return the recordings whose test is gone, given all the recordings in their folders."""
        tests = set(origins.values())
        if self._prefetch:
            paths = {path for test in tests for part in self.places(test) for path in part}
            self._prefetch(map(self._tree.content_id, paths))
        folders: dict[tuple[str, str], dict[Origin, _Fate]] = defaultdict(dict)
        for test in tests:
            folders[test.folder, test.suffix][test] = self._fate(test)
        gone = {test for fates in folders.values() for test in _proven_gone(fates)}
        return sorted(path for path, test in origins.items() if test in gone)

    def places(self, test: Origin) -> tuple[list[str], list[str]]:
        """Return the files that could define the test, and those that could name its recording."""
        return self._places(test._replace(function="", owner=""))

    def _find_places(self, test: Origin) -> tuple[list[str], list[str]]:
        def has_own_recordings(path: str) -> bool:
            folder = posixpath.join(posixpath.dirname(path), test.folder.removeprefix(test.home))
            return folder != test.folder and folder + test.module[:-3] in self._folders

        near = [
            path
            for path in self._tests
            if path.endswith(test.suffix)
            and (
                path.startswith(test.scope)
                or test.home.startswith(path.removesuffix("conftest.py"))
            )
        ]
        if not test.module:
            return near, near
        # A project may move the folder of cassettes, so any file of that name could be the one.
        named = (
            path
            for path in self._paths
            if f"/{path}".endswith(f"/{test.module}") or test.module.endswith(f"/{path}")
        )
        return [path for path in named if not has_own_recordings(path)], near

    def _fate(self, test: Origin) -> _Fate:
        own, near = ([self._read(path) for path in part] for part in self.places(test))
        if None in own or None in near:
            return _Fate.UNKNOWN
        fate = _fate_in(test, list(filter(None, own)), list(filter(None, near)))
        if fate is not _Fate.GONE or own or not test.module:
            return fate
        # The folder may be named after a package or a function, or be given in a setting.
        name = posixpath.basename(test.module)[:-3].lower()
        is_package = any(f"/{name}/" in f"/{path}" and not home_of(path) for path in self._tests)
        is_named = any(one and (name in one.mentioned or name in one.defined) for one in near)
        return _Fate.UNKNOWN if is_package or is_named else _Fate.MODULE_GONE


def _fate_in(test: Origin, own: Sequence[Source], near: Sequence[Source]) -> _Fate:
    function, owner = test.function.lower(), test.owner.lower()
    names = {function, owner} - {""}
    if any(names <= source.defined for source in own):
        return _Fate.DEFINED
    defined = {name for source in own for name in source.defined if name.startswith("test")}
    if test.suffix == ".go" and any(starts_go_name(name, function) for name in defined):
        return _Fate.DEFINED
    everywhere = (*own, *near)
    may_be_used = (
        any(function in one.mentioned or one.may_build(function) for one in everywhere)
        or any(owner in one.heirs or (one.makes_tests and test.suffix == ".py") for one in own)
        # Something other than a class may stand before the dot, such as the module's name.
        or (function in defined and not test.owner.startswith("Test"))
        or any(owner in one.mentioned and owner not in one.defined for one in own)
        or (
            any(name in function and name != function for name in defined)
            and any(one.has_own_naming for one in everywhere)
        )
    )
    return _Fate.UNKNOWN if may_be_used else _Fate.GONE


def _convention_holds(fates: Mapping[Origin, _Fate]) -> bool:
    """Tell whether, beside any one test that is gone, at least half of the others are defined."""
    defined = sum(fate is _Fate.DEFINED for fate in fates.values())
    gone = sum(fate is _Fate.GONE for fate in fates.values())
    gone += len({test.module for test, fate in fates.items() if fate is _Fate.MODULE_GONE})
    return defined >= max(gone - 1, 1)


def _proven_gone(fates: Mapping[Origin, _Fate]) -> list[Origin]:
    """Return the tests that are gone from one folder, where its other recordings bear that out."""
    if not _convention_holds(fates):
        return []
    modules: dict[str, dict[Origin, _Fate]] = defaultdict(dict)
    for test, fate in fates.items():
        modules[test.module][test] = fate
    # One module may name its cassettes in a way of its own.
    return [
        test
        for own in modules.values()
        for test, fate in own.items()
        if fate is _Fate.MODULE_GONE
        or (fate is _Fate.GONE and ((test.module and len(own) == 1) or _convention_holds(own)))
    ]
