"""Masks for secret and personal values, and the one way for data to reach a report."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Final, Generic, NamedTuple, TypeVar

from ..core import rules
from ..git.trees import Tree
from ..project import Project
from ..project.document import Document
from ..project.settings import Settings
from .placeholders import format_mask

if TYPE_CHECKING:
    from .hits import Hit, Leak
    from .rewriting import Rewriter
    from .scanner import Scanner

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)

_PERMIT = object()


class Masked(Generic[T_co]):
    """Data that `Masker.publish` has masked. Renderers accept nothing else."""

    def __init__(self, value: T_co, permit: object):
        if permit is not _PERMIT:
            raise TypeError("only Masker.publish makes masked data")
        self.value: Final = value


class Sensitive(NamedTuple):
    """The values in one file that a masker must know. Never print them."""

    leaks: Sequence[Leak]
    public: Sequence[str]
    """These stay unmasked: a contract's owners and reviewers, and what has a public origin."""


class Masker:
    """Gives each secret or personal value one mask, such as `‹email#1›`, for its whole life."""

    def __init__(self, settings: Settings):
        self._settings = settings
        self._masks: dict[str, str] = {}
        self._counts: dict[str, int] = {}

    @cached_property
    def scanner(self) -> Scanner:
        """The checks use this scanner too, so that no file is searched twice."""
        from .scanner import Scanner

        return Scanner(self._settings)

    @cached_property
    def _rewriter(self) -> Rewriter:
        from .rewriting import Rewriter

        return Rewriter(self.scanner.patterns, self._mask_for)

    def blank_copy(self) -> Masker:
        """Return a new masker that has learned nothing, but shares this one's scan cache."""
        masker = Masker(self._settings)
        masker.scanner = self.scanner
        return masker

    def learn(self, document: Document) -> Sensitive:
        """Remember a file's secret and personal values, to mask them wherever they are echoed."""
        public = []
        if document.kind == "contract" and not document.error:
            from .document_scan import names_contract_owner

            found = self.scanner.leaks_in_value(document.value)
            public = [leak.value for leak in found if names_contract_owner(leak)]
        leaks = self.scanner.leaks(document, whole_text=False)
        published = {leak.value for leak in leaks if leak.is_public}
        leaks = [leak for leak in leaks if not leak.is_public]
        if document.recording and (traffic := document.recording.traffic):
            # A form's fields and JSON inside a string are shown decoded, so they are searched so.
            found = self.scanner.leaks_in_value([one.decoded for one in traffic])
            leaks += [one for one in found if one.rule.is_secret or one.value not in published]
        public += published
        # An edge cookie comes with every response, and only ever stands under its own name.
        values = Sensitive([one for one in leaks if one.rule != rules.SECRET_EDGE_COOKIE], public)
        self.remember(values)
        return values

    def remember(self, values: Sensitive) -> None:
        """Learn what another masker has, such as one in a worker process."""
        if values.leaks or values.public:
            self._rewriter.public.update(values.public)
            self._rewriter.learn(values.leaks)

    def mask(self, data: T) -> T:
        """Return a string, JSON value or named tuple with such values masked, in a copy."""
        masked: T = self._rewriter.searched_and_rewritten(data)
        return masked

    def publish(self, data: T) -> Masked[T]:
        """Mask findings, a review or a transcript, so that a renderer accepts them."""
        return Masked(self.mask(data) if data else data, _PERMIT)

    def _mask_for(self, hit: Hit, spelling: str) -> str:
        name, value = ("encoded", spelling) if hit.in_blob else (hit.rule.short_name, hit.value)
        if value not in self._masks:
            self._counts[name] = self._counts.get(name, 0) + 1
            self._masks[value] = format_mask(name, self._counts[name])
        return self._masks[value]


class ScannedProject(Project):
    """A project with the masker that learns its secret and personal values."""

    def __init__(self, tree: Tree, settings: Settings | None = None, masker: Masker | None = None):
        super().__init__(tree, settings)
        self.masker = masker or Masker(self.settings)
