"""The search itself: undo each encoding, then run the detectors, on a text or a JSON value."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable, Sequence, Set

from ..core import rules
from ..core.errors import InputError, note_caught
from ..core.json_values import Json, JsonObject, Pointer
from ..core.limits import MAX_BYTES
from ..syntax import json_text
from . import stream_joining, triggers
from .detectors import DETECTORS
from .detectors.detector import Trigger
from .detectors.json_labels import item_kinds, member_kinds
from .detectors.labels import LabelKind, labelled_hits
from .detectors.tables import leaks_in_cells, leaks_in_table
from .dropped_text import json_keeps_all
from .encoded_blobs import Blob, base64_blobs, content_of, hex_blobs, plain_text
from .escapes import Unescaped, without_simple_escapes
from .hits import UNDECODABLE, ExtraSearch, Hit, Leak, without_overlaps

_STREAM_SIGNS = frozenset({triggers.STREAM})
"""Once a stream has been joined, the signs of a stream are no reason to look again."""
_DEPEND_ON_KEY = (rules.PII_CARD, rules.PII_PHONE, rules.PII_NATIONAL_ID, rules.PII_IP_ADDRESS)
_HOLDS_NOTHING = (float, bool, type(None))
_COMMAND_KEYS = ("command", "cmd", "argv", "args")
MAX_LAYERS = 8
_BATCH = 64
_FEW = 6
_SMALL = 32 * 1024

Found = dict[str | tuple[int, int], list[Hit]]
"""The hits in each text that has been searched. Bytes are known by their hash and their size."""


def is_clean(
    value: Json,
    extras: Sequence[ExtraSearch],
    ignored: Set[Trigger] = frozenset(),
    limit: float = math.inf,
) -> bool:
    """Whether a value certainly holds nothing to find. One over `limit` bytes gives False."""
    try:
        json = json_text.dumps(value)
    except TypeError as error:  # Data to be masked may hold more than JSON.
        note_caught(error)
        return False
    has_bytes = b'{"hex":' in json
    return not (len(json) > limit or has_bytes or triggers.may_leak(json, extras, ignored))


def _without_spans(leaks: Iterable[Leak]) -> list[Hit]:
    return [Hit(0, 0, leak.rule, leak.value) for leak in leaks]


class Finder:
    """One search. It keeps every text that it decodes, and searches a repeated one only once."""

    def __init__(self, extras: Sequence[ExtraSearch] = (), found: Found | None = None):
        """A text that is in `found` already is not searched, and so is missing from `decoded`."""
        self._extras = extras
        self._found: Found = {} if found is None else found
        self._layer = 0
        self._bytes_left = 4 * MAX_BYTES
        self.decoded: list[str] = []

    def in_text(self, text: str) -> list[Hit]:
        """Return the hits in a text, in order, however they are encoded."""
        hits = self._found.get(text)
        if hits is None:
            hits = self._search(text)
            hits = self._found[text] = hits and without_overlaps(hits)
        return hits

    def _search(self, text: str) -> list[Hit]:
        undecoded = (
            [hit for extra in self._extras for hit in extra.hits(text)] if "\\" in text else []
        )
        return undecoded + self._search_plain(without_simple_escapes(text))

    def _search_plain(self, text: str) -> list[Hit]:
        fired = triggers.fired(text)
        if not fired:
            return self._match(text, fired) if self._extras else []
        if triggers.ESCAPE in fired:
            plain = Unescaped(text)
            if plain.text != text:
                hits = plain.in_original(self._in_decoded(plain.text)) + self._in_forms(text, fired)
                # Decoding can also break a value: `%26` in a password ends its field, and the
                # `=40` of `token=40…` only looks like an escape.
                if plain.is_quoted_printable or "%" in text or "&" in text:
                    undecoded = self._match(text, fired)
                    hits += [
                        hit for hit in undecoded if plain.is_quoted_printable or hit.rule.is_secret
                    ]
                return hits
        hits = self._match(text, fired) + self._in_forms(text, fired)
        if triggers.BASE64 in fired or triggers.HEX in fired:
            blobs = [*base64_blobs(text)] if triggers.BASE64 in fired else []
            blobs += hex_blobs(text) if triggers.HEX in fired else []
            hits += [hit for blob in self._suspect_blobs(blobs) for hit in self._in_blob(blob)]
        return hits

    def _match(self, text: str, fired: list[Trigger]) -> list[Hit]:
        hits = [hit for extra in self._extras for hit in extra.hits(text)]
        for detector in DETECTORS:
            if detector.trigger in fired:
                hits += detector.hits(text)
        return hits

    def _in_decoded(self, text: str, search: Callable[[str], list[Hit]] | None = None) -> list[Hit]:
        """Search a text that has just been decoded, unless it is under too many layers."""
        if self._layer >= MAX_LAYERS:
            return [
                Hit(0, len(text), UNDECODABLE, f"it is encoded more than {MAX_LAYERS} times over")
            ]
        self.decoded.append(text)
        self._layer += 1
        try:
            return (search or self.in_text)(text)
        finally:
            self._layer -= 1

    def _in_forms(self, text: str, fired: list[Trigger]) -> list[Hit]:
        """Search the fields of a form or a query, where a plus sign is a space."""
        if triggers.FORM not in fired:
            return []
        hits = []
        for field in re.finditer(r"""(?<![\w%.\[\]-])[\w%.\[\]-]++=[^\s&"']++""", text):
            if "+" in field[0]:
                found = self._in_decoded(field[0].replace("+", " "))
                hits += [hit.moved(field.start()) for hit in found]
        return hits

    def _suspect_blobs(self, blobs: list[Blob]) -> list[Blob]:
        """Return the blobs that need a search of their own.

        A tokenizer's vocabulary has thousands, so those of plain text are ruled out in batches.
        """
        if len(blobs) <= _BATCH:
            return blobs
        texts = [plain_text(blob.data) for blob in blobs]
        self.decoded += filter(None, texts)
        suspects = set(self.suspects(texts))
        return [blob for n, blob in enumerate(blobs) if n in suspects or texts[n] is None]

    def _in_blob(self, blob: Blob) -> list[Hit]:
        found = self._in_bytes(blob.data)
        return [Hit(blob.start, blob.end, hit.rule, hit.value, in_blob=True) for hit in found]

    def _in_bytes(self, data: bytes) -> list[Hit]:
        # A file's own text has each blob of its parsed value again.
        key = hash(data), len(data)
        if key not in self._found:
            self._found[key] = self._search_bytes(data)
        return self._found[key]

    def _search_bytes(self, data: bytes) -> list[Hit]:
        if self._bytes_left < 0:
            return [Hit(0, 0, UNDECODABLE, "the file's compressed parts expand too far")]
        try:
            content = content_of(data)
        except InputError as error:
            self._bytes_left -= MAX_BYTES
            return [Hit(0, 0, UNDECODABLE, error.message)]
        self._bytes_left -= content.size
        hits = self._in_decoded(content.text, self._in_string)
        return [hit for hit in hits if content.form != "media" or hit.rule.is_secret]

    def _in_string(self, text: str, key: str = "") -> list[Hit]:
        """Search a string as JSON or as a stream if it is one, since structure shows more."""
        if "{" not in text and "[" not in text:
            return self.under_key(text, key)
        if text.lstrip().startswith(("{", "[")):
            try:
                value = json_text.loads(text)
                hits = _without_spans(self.in_value(value))
                return hits if json_keeps_all(text, value) else hits + self.in_text(text)
            except InputError:
                pass  # It only looks like JSON, so it is searched as text.
            except RecursionError as error:
                note_caught(error)
        if triggers.is_stream(text) and len(events := stream_joining.events_in(text)) > 1:
            return _without_spans(self.in_stream(events, (), self.in_text(text)))
        return self.under_key(text, key)

    def under_key(self, text: str, key: str) -> list[Hit]:
        """Return the hits in a text that is the value of `key`.

        The key is what tells an order number from a card, or a version from an IP address.
        """
        hits = self.in_text(text)
        if key and not hits and re.fullmatch(r"[3-6][\d -]{12,18}", text):
            cards = [hit for hit in self.in_text(f"{key}: {text}") if hit.rule == rules.PII_CARD]
            return [Hit(0, len(text), hit.rule, text) for hit in cards if hit.value == text]
        if not hits or not key or hits[0].start or hits[0].rule not in _DEPEND_ON_KEY:
            return hits
        in_context = self.in_text(f"{key}: {text[: hits[0].end + 2]}")
        return hits if any(hit.value == hits[0].value for hit in in_context) else hits[1:]

    def in_stream(
        self, events: list[Json], pointer: Pointer, more: Sequence[Hit] = ()
    ) -> list[Leak]:
        """Return the leaks in a stream's events, both one by one and with their texts joined.

        A hit in one event is dropped if it is only a piece of something in the joined text. `more`
        are hits in the stream's raw text, which are treated in the same way.
        """
        texts, whole = self._in_joined(events, pointer)
        parts = [Leak(hit.rule, hit.value, pointer) for hit in more]
        for index in self.suspects(events, _STREAM_SIGNS):
            if not self._is_clean(events[index], _STREAM_SIGNS):
                parts += self.in_value(events[index], (*pointer, index))
        joined, found = "\0".join(texts), "\0".join(leak.value for leak in whole)
        return whole + [
            leak
            for leak in dict.fromkeys(parts)
            if leak.value not in (found if leak.rule.is_secret else joined)
        ]

    def _in_joined(self, events: list[Json], pointer: Pointer) -> tuple[list[str], list[Leak]]:
        """Return the texts that the events add up to, and the leaks in those texts."""
        texts = stream_joining.joined_texts(events)
        self.decoded += texts
        return texts, [Leak(h.rule, h.value, pointer) for t in texts for h in self._in_string(t)]

    def in_value(
        self, value: Json, pointer: Pointer = (), key: str = "", kind: LabelKind | None = None
    ) -> list[Leak]:
        """Return the leaks in a value, at any depth. `kind` is what its label says that it is."""
        if isinstance(value, dict):
            is_clean = not kind and self._is_clean(value)
            return [] if is_clean else self._in_object(value, pointer, key, kind)
        if isinstance(value, list):
            return self._in_list(value, pointer, key, kind)
        if isinstance(value, bytes) and kind:
            value = value.decode("latin-1")
        if isinstance(value, bytes):
            hits = self._in_bytes(value)
        elif isinstance(value, str) or type(value) is int:
            text = str(value)
            hits = self._in_string(text, key)
            if kind:
                found = {hit.value for hit in hits}
                hits = hits + [hit for hit in labelled_hits(kind, text) if hit.value not in found]
        else:
            return []
        return [Leak(hit.rule, hit.value, pointer) for hit in hits] if hits else []

    def _is_clean(self, value: Json, ignored: Set[Trigger] = frozenset()) -> bool:
        # For a container of a few large values, asking at each level would only read them again.
        has_few = isinstance(value, dict | list) and len(value) <= _FEW
        return is_clean(value, self._extras, ignored, _SMALL if has_few else math.inf)

    def suspects(self, items: list[Json], ignored: Set[Trigger] = frozenset()) -> list[int]:
        """Return the indexes of all the items in each batch where a trigger fires."""
        return [
            index
            for start in range(0, len(items), _BATCH)
            if not self._is_clean(batch := items[start : start + _BATCH], ignored)
            for index in range(start, start + len(batch))
        ]

    def _in_list(
        self, items: list[Json], pointer: Pointer, key: str, kind: LabelKind | None
    ) -> list[Leak]:
        indexes = range(len(items)) if kind else self.suspects(items)
        if not indexes:
            return []
        kinds = item_kinds(items, key, kind)
        leaks = [
            leak for n in indexes for leak in self.in_value(items[n], (*pointer, n), key, kinds[n])
        ]
        if type(items[0]) is list:
            leaks += leaks_in_cells(items[0], items, pointer, first=1)
        elif key in _COMMAND_KEYS and all(type(item) is str for item in items):
            command = self.in_text(" ".join(items))
            leaks += [Leak(hit.rule, hit.value, pointer) for hit in command if hit.rule.is_secret]
        # Chunks may be a document's passages instead, so what each holds alone still counts.
        return (
            leaks + self._in_joined(items, pointer)[1]
            if stream_joining.is_chunk_list(key, items)
            else leaks
        )

    def _in_object(
        self, value: JsonObject, pointer: Pointer, key: str, kind: LabelKind | None
    ) -> list[Leak]:
        if not all(type(name) is str for name in value):
            value = {str(name): inner for name, inner in value.items()}
        kinds = member_kinds(value, key, kind)
        leaks = []
        for name, inner in value.items():
            if hits := self.in_text(name):
                leaks += [Leak(hit.rule, hit.value, (*pointer, name)) for hit in hits]
            if not isinstance(inner, _HOLDS_NOTHING):
                leaks += self.in_value(inner, (*pointer, name), name, kinds.get(name))
        return leaks + leaks_in_table(value, pointer)
