"""Naming the fields that churned in a recording whose conversations are the same."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from ..core.json_values import Json, plain_key
from ..project.document import Document
from ..read.exchange import Stream, without_bodies

Leaves = defaultdict[tuple[str, str], set[object]]

_NONE: frozenset[object] = frozenset()
_CHUNKING = "stream chunking"
_CIPHERTEXT = "thoughtsignature|encrypted(?:content|index)"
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


class _Differences:
    """The values that differ between two versions, by their last two keys."""

    def __init__(self) -> None:
        self.old: Leaves = defaultdict(set)
        self.new: Leaves = defaultdict(set)

    def add(self, old: Json, new: Json, parent: str, key: str) -> None:
        if type(old) is dict and type(new) is dict:
            for name in old.keys() | new.keys():
                if (was := old.get(name)) != (now := new.get(name)):
                    self.add(was, now, key, name)
        elif type(old) is list and type(new) is list and len(old) == len(new):
            for was, now in zip(old, new, strict=True):
                if was != now:
                    self.add(was, now, parent, key)
        elif type(old) is str is type(new):
            self.old[parent, key].add(old)
            self.new[parent, key].add(new)
        else:
            _collect(self.old, old, parent, key)
            _collect(self.new, new, parent, key)


def _only_in(own: Leaves, others: Leaves) -> Iterator[tuple[str, str, set[object]]]:
    for (parent, key), values in own.items():
        if only := values - others.get((parent, key), _NONE):
            yield parent, key, only


def _parts(document: Document) -> tuple[Json, list[Json]]:
    """Return everything but the streams, and then the streams, with every encoding undone."""
    exchanges = document.recording.exchanges if document.recording else []
    messages = [message for e in exchanges for message in (e.request, e.response)]
    whole = {
        "headers": [message.headers for message in messages],
        "body": [message.body for message in messages if not isinstance(message.body, Stream)],
        "the recorder's fields": without_bodies(document.value, messages),
    }
    return whole, [message.body.events for message in messages if isinstance(message.body, Stream)]


def _is_placeholder(value: object) -> bool:
    return not value or (isinstance(value, str) and _PLACEHOLDER.search(value) is not None)


def _comments(text: str) -> set[str]:
    return set(re.findall("#.*", text)) if "#" in text else set()


class Churn:
    def __init__(self, before: Document, after: Document):
        self._texts = before.text, after.text
        (old_whole, old_streams), (new_whole, new_streams) = _parts(before), _parts(after)
        self._whole, self._streamed = _Differences(), _Differences()
        self._whole.add(old_whole, new_whole, "", "")
        self._streamed.add(old_streams, new_streams, "", "body")
        self._streamed.add([*map(len, old_streams)], [*map(len, new_streams)], "", "delta")

    def fields(self) -> set[str]:
        """Name the fields that have new values. One that was dropped or scrubbed has none."""
        names = set()
        for found in (self._whole, self._streamed):
            for parent, key, values in _only_in(found.new, found.old):
                name = _name(parent, key, found is self._streamed)
                if name not in names and not all(map(_is_placeholder, values)):
                    names.add(name)
        return names

    def dropped(self) -> list[Json]:
        """Return the values that only the old version has, each under its last two keys.

        A provider's ciphertext is left out, since it shows nothing and is slow to search.
        """
        values = [
            {parent: {key: list(only)}}
            for found in (self._whole, self._streamed)
            for parent, key, only in _only_in(found.old, found.new)
            if not re.fullmatch(_CIPHERTEXT, plain_key(key))
        ]
        return [*values, *(_comments(self._texts[0]) - _comments(self._texts[1]))]
