"""A tree of files together with the settings that apply to it."""

from __future__ import annotations

from collections.abc import Collection
from functools import cached_property
from typing import TYPE_CHECKING

from .document import Document, syntax_of
from .errors import InputError
from .settings import Settings, load_settings
from .trees import Tree

if TYPE_CHECKING:
    from .scan import Masker


class Project:
    def __init__(self, tree: Tree, settings: Settings | None = None):
        self.tree = tree
        self.settings = load_settings(tree) if settings is None else settings
        self.named: Collection[str] = ()
        """Files that someone asked for by name, which are read whatever their extension."""

    @cached_property
    def masker(self) -> Masker:
        from .scan import Masker

        return Masker(self.settings)

    def may_be_ours(self, path: str) -> bool:
        """Going by the path alone."""
        return (
            syntax_of(path) != "text"
            or path in self.named
            or self.settings.forced_kind(path) is not None
        )

    def document(self, path: str) -> Document | None:
        """Read and parse afresh; None when there is no such file."""
        data: bytes | InputError | None
        try:
            data = self.tree.read(path)
        except InputError as error:
            data = error
        if data is None:
            return None
        return Document(path, data, self.settings.forced_kind(path), is_named=path in self.named)
