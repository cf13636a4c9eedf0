"""Naming the fields that churned in a recording whose conversations are the same."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from ..bookkeeping import plain_key
from ..document import Document
from ..model import Json, Pointer
from ..read.exchange import Stream

Leaves = defaultdict[tuple[str, str], set[object]]

_NONE: frozenset[object] = frozenset()
_CHUNKING = "stream chunking"
_GROUPS = (
    (
        "call ids",
        r"(?:tool)?(?:call|use)ids?|(?:toolcalls?|functioncall|functionresponse|content\w*) id",
    ),
    ("token counts", r"\w*(?:tokens|tokencount)|(?:usage\w*|\w*details|tokens|billedunits) \w+"),
    ("signatures", r"\w*signature|encrypted\w+"),
    ("headers", r"\w*(?:headers?|cookies)\w*(?: \w+)?"),
    ("response ids", r"(?:response|item|message|generation|request)?id"),
)
_STREAMED_TEXT = r"content|text|delta|arguments|partialjson|thinking|input|reasoning\w*|toolplan|p"
_PLACEHOLDER = re.compile(
    r"(?i)redact|scrub|filter|remov|censor|mask|dummy|fake|placeholder|x{4}|\*{3}|^<.*>$|^\W*$"
)


@lru_cache(4096)
def _name(parent: str, key: str, streamed: bool) -> str:
    spellings = plain_key(key), f"{plain_key(parent)} {plain_key(key)}"
    for name, pattern in _GROUPS:
        if any(re.fullmatch(pattern, spelling) for spelling in reversed(spellings)):
            return name
    return _CHUNKING if streamed and re.fullmatch(_STREAMED_TEXT, spellings[0]) else key


def _collect(leaves: Leaves, value: Json, parent: str, key: str) -> None:
    if type(value) is dict:
        for name, inner in value.items():
            if type(inner) is dict or type(inner) is list:
                _collect(leaves, inner, key, name)
            else:
                leaves[key, name].add(inner)
    elif type(value) is list:
        for item in value:
            _collect(leaves, item, parent, key)
    else:
        leaves[parent, key].add(value)


def _without(value: Json, pointers: list[Pointer]) -> Json:
    """A copy of the document without the stored bodies, which are compared decoded."""
    if () in pointers:
        return None
    below: dict[Json, list[Pointer]] = defaultdict(list)
    for pointer in pointers:
        below[pointer[0]].append(pointer[1:])
    copy = value.copy()
    for step, rest in below.items():
        if step in (value if type(value) is dict else range(len(value))):
            is_container = isinstance(value[step], dict | list)
            copy[step] = _without(value[step], rest) if is_container else None
    return copy


class _Values:
    """Every value of a recording by its last two keys, however it was encoded."""

    def __init__(self, document: Document):
        self.whole: Leaves = defaultdict(set)
        self.streamed: Leaves = defaultdict(set)
        exchanges = document.recording.exchanges if document.recording else []
        messages = [message for e in exchanges for message in (e.request, e.response)]
        for message in messages:
            for name, values in message.headers.items():
                self.whole["headers", name].update(values)
            if isinstance(message.body, Stream):
                self.streamed["", "delta"].add(len(message.body.events))
                _collect(self.streamed, message.body.events, "", "body")
            else:
                _collect(self.whole, message.body, "", "body")
        stored = _without(document.value, [message.pointer for message in messages])
        _collect(self.whole, stored, "", "the recorder's fields")

    def only_here(self, other: _Values) -> Iterator[tuple[str, str, bool, set[object]]]:
        sides = (False, self.whole, other.whole), (True, self.streamed, other.streamed)
        for streamed, own, others in sides:
            for keys, values in own.items():
                if only := values - others.get(keys, _NONE):
                    yield *keys, streamed, only


def _is_placeholder(value: object) -> bool:
    return not value or (isinstance(value, str) and _PLACEHOLDER.search(value) is not None)


def _comments(text: str) -> set[str]:
    return set(re.findall("#.*", text))


class Churn:
    def __init__(self, before: Document, after: Document):
        self._texts = before.text, after.text
        self._old, self._new = _Values(before), _Values(after)

    def fields(self) -> set[str]:
        """Those with new values. Fields that were dropped or scrubbed are not among them."""
        return {
            _name(parent, key, streamed)
            for parent, key, streamed, values in self._new.only_here(self._old)
            if not all(map(_is_placeholder, values))
        }

    def dropped(self) -> list[Json]:
        """What only the old version has, under its keys."""
        values = [
            {parent: {key: list(only)}} for parent, key, _, only in self._old.only_here(self._new)
        ]
        return [*values, *(_comments(self._texts[0]) - _comments(self._texts[1]))]
