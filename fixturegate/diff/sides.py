"""One version of a changed file."""

from __future__ import annotations

import copy
import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, final

from ..core.conversation import Conversation
from ..core.json_values import Json
from ..project.document import Document
from ..read.traffic.records import Traffic
from ..read.written_calls import CallViews
from ..scan.fingerprints import not_allowed
from ..scan.masker import ScannedProject

if TYPE_CHECKING:
    from ..read.call_records import CallRecord

_PUBLIC_DOMAIN = (
    r"(?i)https://(?:[^/?#]*[.@])?((?!example\.)[\w-]+\.(?!local|internal|test|invalid|example)[a-z]+)"
    r"(?::\d+)?/"
)


@lru_cache(256)
def _public_domain(url: str) -> str:
    match = re.match(_PUBLIC_DOMAIN, url)
    return match[1].lower() if match else ""


@final
class Side:
    """One version of a file."""

    def __init__(self, project: ScannedProject, document: Document):
        self.project, self.document = project, document

    @property
    def is_ours(self) -> bool:
        path = self.document.path
        return self.document.kind != "other" and not self.project.settings.excludes(path)

    @cached_property
    def _views(self) -> CallViews:
        if conversation := self.document.conversation:
            return CallViews([conversation])
        return CallViews(self.document.recording.conversations if self.document.recording else [])

    @property
    def conversations(self) -> Sequence[Conversation]:
        """The conversations, in which a call that was written as text is a call."""
        return self._views.conversations

    @cached_property
    def call_records(self) -> Sequence[CallRecord]:
        """The model calls, each with its place in `conversations`."""
        stored = self.document.recording.call_records if self.document.recording else []
        records, views = list(map(copy.copy, stored)), self._views
        for record in records:
            record.conversation, record.turn = views.place_of(record.conversation, record.turn)
        return records

    @property
    def traffic(self) -> Sequence[Traffic]:
        return self.document.recording.traffic if self.document.recording else []

    @property
    def unread(self) -> dict[tuple[str, int], str]:
        """Why each part could not be decoded, keyed by its digest and its occurrence."""
        found: dict[tuple[str, int], str] = {}
        repeats: dict[str, int] = {}
        for part in self.document.recording.unread if self.document.recording else ():
            if part.is_traffic:
                continue
            digest = part.digest
            repeats[digest] = repeats.get(digest, 0) + 1
            found[digest, repeats[digest]] = part.cause
        return found

    @property
    def problem(self) -> str:
        """Why this side cannot be compared at all, if that is so."""
        document = self.document
        if error := document.error:
            return error.message + (f" (line {error.line})" if error.line > 1 else "")
        if document.kind == "conversation" and document.conversation is None:
            return "its turns are not well formed; `fixturegate check` says where"
        if document.has_unknown_format and document.is_binary:
            return "its format is not one that we read"
        return ""

    @property
    def domains(self) -> list[str]:
        """The domains that served the model. Decision keys that users stored depend on them."""
        calls = self.document.recording.model_calls if self.document.recording else []
        return sorted({_public_domain(one.url) for one in calls} - {""})

    @property
    def test(self) -> str:
        """The id of the test that made the recording, if the file gives it."""
        return self.document.test_id

    @property
    def notes(self) -> list[Json]:
        """A conversation file has one `meta.note`, and a recording none."""
        conversation = self.document.conversation
        return [conversation.get("meta", {}).get("note")] if conversation else []

    def leaks(self, path: str) -> set[str]:
        """Return the fingerprints that its secrets and personal values would have at this path."""
        document = self.document
        if path != document.path:
            document = Document(path, document.data, document.forced_kind)
        leaks = self.project.masker.scanner.leaks(document)
        return {mark for _, mark in not_allowed(path, leaks, self.project.settings)}

    @property
    def content_id(self) -> str:
        return self.project.tree.content_id(self.document.path)
