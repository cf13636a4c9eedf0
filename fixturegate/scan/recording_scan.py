"""Searching a recording, whose HTTP bodies are searched decoded instead of as they are stored."""

from __future__ import annotations

import contextlib
import hashlib
import re
from collections.abc import Sequence
from functools import reduce
from itertools import filterfalse
from operator import getitem
from typing import TYPE_CHECKING

from ..core.errors import InputError
from ..core.json_values import Json, JsonObject, Pointer, texts_in
from ..project.document import Document
from ..read.exchange import Message, Stream, is_encoded, without_bodies
from ..read.parts import file_content
from ..syntax import json_text
from .detectors.labels import kind_of, without_edge_cookies
from .document_scan import DocumentScan
from .dropped_text import json_keeps_all, stream_keeps_all
from .encoded_blobs import content_of
from .finder import Found
from .hits import UNDECODABLE, ExtraSearch, Leak

if TYPE_CHECKING:
    from ..read.recording import Recording

_MEDIA = rb'(?:"type":"(image/(?!svg)|audio|video)[^"]*",)?"sha256":"(\w*)"'
"""A media part in a conversation's JSON. The first group is set for a picture or a sound."""


class RecordingScan(DocumentScan):
    """Collects the leaks of one recording: all of them, or only those that need a mask."""

    def __init__(
        self,
        recording: Recording,
        patterns: Sequence[ExtraSearch],
        kingfisher: bool,
        found: Found | None = None,
    ):
        super().__init__(patterns, kingfisher, found)
        self._recording = recording
        self._messages = [side for e in recording.exchanges for side in (e.request, e.response)]

    def for_masking(self) -> None:
        """Search only what a report could show or echo, which is quicker than `document`.

        A model call's bodies repeat the conversation, so the conversation is searched instead,
        with the files of which it has only a digest.
        """
        unread = {part.pointer for part in self._recording.unread}
        model_calls = {exchange.pointer for exchange in self._recording.model_calls}
        files = self._files()
        for content in filter(None, files.values()):
            self.value(content)
        # A file may stand deeper than a body's own strings, such as in JSON within a string.
        has_lost_file = None in files.values()
        plain: list[str] = []
        for exchange in self._recording.exchanges:
            plain.append(exchange.url)
            for message in (exchange.request, exchange.response):
                for name in filter(kind_of, message.headers):
                    for value in map(without_edge_cookies, message.headers[name]):
                        self._leaks += self._finder.in_value(value, (), name, kind_of(name))
            for name in filterfalse(kind_of, sent := exchange.request.headers):
                plain += sent[name]
            if has_lost_file or exchange.pointer in unread or exchange.pointer not in model_calls:
                self._body(exchange.request)
                self._body(_without_vectors(exchange.response))
        other_fields = [call.reply_fields.texts for call in self._recording.call_records]
        self.value([*dict.fromkeys(plain), *self._recording.conversations, *other_fields])

    def _files(self) -> dict[str, bytes | None]:
        """Return the conversations' files by digest, but for pictures and sounds."""
        said = json_text.dumps(self._recording.conversations)
        media = re.findall(_MEDIA, said) if b'"sha256":' in said else []
        files: dict[str, bytes | None] = {one.decode(): None for skip, one in media if not skip}
        bodies = (message.body for message in self._messages if files)
        for text in dict.fromkeys(text for body in bodies for text in texts_in(body)):
            content = file_content(text)
            if (digest := hashlib.sha256(content).hexdigest()) in files:
                files[digest] = content
        return files

    def _parsed_value(self, document: Document) -> None:
        for message in self._messages:
            self._body(message)
        self.value(without_bodies(document.value, self._messages, self._take_labelled_headers))

    def _parsing_kept_all(self, document: Document) -> bool:
        return super()._parsing_kept_all(document) and all(
            _decoding_kept_all(message, document.value) for message in self._messages
        )

    def _body(self, message: Message) -> None:
        if isinstance(message.body, Stream):
            self._searched.append(message.body.events)
            self._leaks += self._finder.in_stream(message.body.events, message.pointer)
        else:
            self.value(message.body, message.pointer)
        if cause := _why_unreadable(message):
            self._leaks.append(Leak(UNDECODABLE, cause, message.pointer))

    def _take_labelled_headers(self, holder: JsonObject, pointer: Pointer) -> None:
        """Search these headers and remove them, so that usually no trigger fires in the rest."""
        if isinstance(headers := holder.get("headers"), dict):
            holder["headers"] = headers.copy()
            for name in filter(kind_of, headers):
                stored = holder["headers"].pop(name)
                self._searched.append({name: stored})
                at = (*pointer, "headers", name)
                self._leaks += self._finder.in_value(stored, at, name, kind_of(name))


def _decoding_kept_all(message: Message, file: Json) -> bool:
    """Whether a message's body holds all that the parsed file has in its place."""
    body = message.body
    if isinstance(body, str | bytes):
        return True
    try:
        stored = reduce(getitem, message.pointer, file)
        stored = content_of(stored).text if isinstance(stored, bytes) else stored
    except (LookupError, TypeError, InputError):
        return False
    if not isinstance(stored, str):
        return stored is body or not is_encoded(stored)
    if isinstance(body, Stream):
        return stream_keeps_all(stored, body.events)
    return json_keeps_all(stored, body)


def _why_unreadable(message: Message) -> str:
    """Return why a body could not be searched, or an empty string if it was.

    A body that is text has been searched, even if it is not valid JSON.
    """
    body = message.body
    if isinstance(body, bytes):
        content_type = "".join(message.headers.get("content-type", ()))
        is_text = (
            re.search("json|text/|xml|urlencoded", content_type) and "openxml" not in content_type
        )
        with contextlib.suppress(InputError):
            if not (message.problem or is_text) or content_of(body).form != "binary":
                return ""
        return message.problem or "it is declared as text, but is neither text nor compressed"
    if isinstance(body, str) and body.startswith("\x1f"):
        return "it is gzip that was stored as text, which damaged it"
    return "" if isinstance(body, str) and body.lstrip().startswith(("{", "[")) else message.problem


def _without_vectors(message: Message) -> Message:
    """Return the message without its embeddings, which are long and hold only numbers."""
    body: Json = message.body
    match body:
        case {"data": [{"object": "embedding"}, *_] as items}:
            kept = [{**item, "embedding": None} if type(item) is dict else item for item in items]
            return message._replace(body={**body, "data": kept})
    return message
