"""Searching one document: its parsed value, and the text that parsing dropped."""

from __future__ import annotations

from collections.abc import Sequence

from ..core import rules
from ..core.json_values import Json, Pointer
from ..project.document import Document
from ..syntax import json_text
from .dropped_text import json_keeps_all, yaml_keeps_all
from .finder import Finder, Found
from .hits import ExtraSearch, Leak, first_of_each
from .kingfisher import further_leaks
from .origins import with_origins

# A contract must say who is responsible for it, so a person is named here on purpose.
_OWNER_FIELDS = (("owner",), ("provenance", "reviewed_by"), ("provenance", "owner"))


def names_contract_owner(leak: Leak) -> bool:
    """Whether this is the name or address by which a contract names its owner or reviewer."""
    # In a file of several contracts, the pointer starts with the contract's index.
    pointer = leak.pointer[1:] if leak.pointer and type(leak.pointer[0]) is int else leak.pointer
    named = any(pointer[: len(place)] == place for place in _OWNER_FIELDS)
    return named and leak.rule in (rules.PII_EMAIL, rules.PII_NAME)


class DocumentScan:
    """Collects the leaks of one document or value. Call `value` or `document`, then `leaks`."""

    def __init__(
        self, patterns: Sequence[ExtraSearch], kingfisher: bool, found: Found | None = None
    ):
        # Kingfisher needs every decoded text, so nothing may be skipped for it.
        self._finder = Finder(patterns, None if kingfisher else found)
        self._kingfisher = kingfisher
        self._searched: list[Json] = []
        self._leaks: list[Leak] = []

    def value(self, value: Json, pointer: Pointer = ()) -> None:
        self._searched.append(value)
        self._leaks += self._finder.in_value(value, pointer)

    def document(self, document: Document, *, whole_text: bool) -> None:
        """Search a document. Without `whole_text`, the text that parsing dropped is skipped."""
        if document.error or document.syntax == "text":
            self.value(document.data)
            return
        self._parsed_value(document)
        if whole_text and not self._parsing_kept_all(document):
            self._dropped_text(document)
        if document.kind == "contract":
            self._leaks = [leak for leak in self._leaks if not names_contract_owner(leak)]

    def _parsed_value(self, document: Document) -> None:
        self.value(document.value)

    def _parsing_kept_all(self, document: Document) -> bool:
        if document.syntax == "yaml":
            return yaml_keeps_all(document.text, document.value)
        return document.syntax != "http" and json_keeps_all(document.text, document.value)

    def _dropped_text(self, document: Document) -> None:
        """Search comments, and values that a later duplicate key hides."""
        decoded = list(self._finder.decoded)
        known = {leak.value for leak in self._leaks}
        hits = [hit for hit in self._finder.in_text(document.text) if hit.value not in known]
        if hits:
            # A value that parsing kept has been checked already, whole and with its key.
            parsed = _without_layout("".join([*map(_as_text, self._searched), *decoded, *known]))
            self._leaks += [
                Leak(hit.rule, hit.value, (), hit.start)
                for hit in hits
                if _without_layout(hit.value) not in parsed
            ]

    def leaks_of(self, document: Document) -> list[Leak]:
        """Return one leak for each value of the document that was searched, with its origin."""
        return with_origins(document, list(first_of_each(self.leaks())))

    def leaks(self) -> list[Leak]:
        if not self._kingfisher:
            return self._leaks
        texts = [*map(_as_text, self._searched), *self._finder.decoded]
        return self._leaks + further_leaks(texts, self._leaks)


def _as_text(value: Json) -> str:
    if isinstance(value, str | bytes):
        return value if isinstance(value, str) else ""
    return json_text.dumps(value).decode().replace('\\"', '"').replace("\\n", "\n")


def _without_layout(text: str) -> bytes:
    """Drop white space, backslashes and quotes, in which a file differs from its values."""
    return text.encode(errors="replace").translate(None, b" \t\r\n\\'\"")
