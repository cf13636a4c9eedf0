"""Keep pytest from rewriting the `assert` statements in our own modules.

pytest does that to the whole package of a plugin, and ignores the bytecode that pip compiled. In a
fresh environment, as in CI, that would add a second to every run that uses one of our fixtures.
"""

from __future__ import annotations

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType


class _PlainFinder:
    """Finds our modules as Python itself does, before pytest's own finder is asked."""

    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        return PathFinder.find_spec(name, path, target) if name.startswith("fixturegate.") else None


_FINDER = _PlainFinder()


def import_plainly() -> None:
    if _FINDER not in sys.meta_path:
        sys.meta_path.insert(0, _FINDER)
