"""Naming the fields that churned in a recording whose conversations are the same."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import lru_cache

from ..bookkeeping import plain_key
from ..document import Document
from ..model import Json, Pointer
from ..read.exchange import Message, Stream

Fields = defaultdict[str, set[object]]

CHUNKING = "stream chunking"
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
    return CHUNKING if streamed and re.fullmatch(_STREAMED_TEXT, spellings[0]) else key


def _collect(fields: Fields, value: Json, parent: str, key: str, streamed: bool) -> None:
    if type(value) is dict:
        for name, inner in value.items():
            if type(inner) is dict or type(inner) is list:
                _collect(fields, inner, key, name, streamed)
            else:
                fields[_name(key, name, streamed)].add(inner)
    elif type(value) is list:
        for item in value:
            _collect(fields, item, parent, key, streamed)
    else:
        fields[_name(parent, key, streamed)].add(value)


def _collect_message(fields: Fields, message: Message) -> None:
    if isinstance(message.body, Stream):
        fields[CHUNKING].add(len(message.body.events))
        _collect(fields, message.body.events, "", "body", True)
    else:
        _collect(fields, message.body, "", "body", False)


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


def _fields(document: Document) -> Fields:
    fields: Fields = defaultdict(set)
    exchanges = document.recording.exchanges if document.recording else []
    messages = [message for e in exchanges for message in (e.request, e.response)]
    for message in messages:
        _collect_message(fields, message)
    stored = _without(document.value, [message.pointer for message in messages])
    _collect(fields, stored, "", "the recorder's fields", False)
    return fields


def _is_placeholder(value: object) -> bool:
    return not value or (isinstance(value, str) and _PLACEHOLDER.search(value) is not None)


def churned_fields(before: Document, after: Document) -> set[str]:
    """The fields with new values. Fields that were dropped or scrubbed are not among them."""
    old, new = _fields(before), _fields(after)
    return {
        name for name, values in new.items() if not all(map(_is_placeholder, values - old[name]))
    }
