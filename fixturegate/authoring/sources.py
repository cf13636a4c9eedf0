"""Find the conversations in a file or in captured traffic, and say what is left out."""

from __future__ import annotations

from email.utils import parsedate_to_datetime
from typing import NamedTuple

from ..core.conversation import Conversation
from ..core.errors import FixturegateError, note_caught
from ..project.document import Document
from ..read.recording import Recording


class Source(NamedTuple):
    """The conversations found in a file or in captured traffic, and what was left out."""

    conversations: list[Conversation]
    unread: list[str]
    """Why model traffic is missing from the conversations, which are then not the whole story."""
    other: list[str]
    """Traffic that was left out as it holds no turns, such as a tool's own requests."""
    recorded: str
    """The day of the recording as YYYY-MM-DD, or "" if the source does not say."""
    recording: Recording | None = None


def source_of(document: Document) -> Source:
    """Return the conversations in a parsed file. Raises `FixturegateError` if it has none."""
    if conversation := document.conversation:
        meta = conversation.get("meta", {})
        recorded = str(meta.get("recorded", ""))[:10]
        meta = {"provider": "unknown", "model": "unknown", **meta}
        return Source([{**conversation, "meta": meta}], [], [], recorded)
    if document.kind == "conversation":
        raise FixturegateError("its turns are not well formed; `fixturegate check` says where")
    if document.recording is None:
        raise FixturegateError("it is not a recording in a format that we read")
    return source_of_traffic(document.recording)


def source_of_traffic(recording: Recording) -> Source:
    unread = [part.cause for part in recording.unread_model_calls]
    places = {part.pointer for part in recording.unread_model_calls}
    other = [part.cause for part in recording.unread if part.pointer not in places]
    if not recording.conversations:
        causes = "".join(f"\n  {cause}" for cause in dict.fromkeys(unread + other))
        raise FixturegateError(f"it holds no conversation with a model{':' * bool(causes)}{causes}")
    return Source(recording.conversations, unread, other, _day_of(recording), recording)


def _day_of(recording: Recording) -> str:
    for exchange in recording.exchanges:
        for stamp in exchange.response.headers.get("date", ()):
            try:
                return parsedate_to_datetime(stamp).date().isoformat()
            except ValueError as error:
                note_caught(error)
    return ""
