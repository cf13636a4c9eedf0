"""What the place of a member or an item says that it is, as a kind of label."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..model import Json, JsonObject
from .labels import cookie_kind, kind_of, words_of

_NAME_KEYS = ("name", "Name", "key", "Key", "header", "field", "label")
_VALUE_KEYS = ("value", "Value", "values")
_HEADER_KINDS = ("authorization", "cookie", "credential", "organisation")
_PERSONAL_SIBLING = r"e ?mail(?: address)?|ssn|dob|date of birth|birth ?date"
# The members that carry a labelled object's own value.
_PARTS = {
    "name": "first|last|given|family|middle|full|text|formatted",
    "address": r"line ?\d?|lines|formatted|text|full",
    "phone": "number|e164|home|work",
    "national-id": "number",
}


def member_kinds(value: JsonObject, key: str, kind: str) -> Iterator[tuple[str, str]]:
    """For each member of an object that stands under `key`, whose label has this kind."""
    label = next((value[name] for name in _NAME_KEYS if type(value.get(name)) is str), "")
    for name, member in value.items():
        if type(name) is not str:
            yield name, ""
        elif name in _VALUE_KEYS:
            yield name, (cookie_kind(label) if kind == "cookie" else "") or kind_of(label) or kind
        elif kind == "cookie":
            yield name, cookie_kind(name)
        elif words_of(name) == "name":
            yield name, _kind_of_bare_name(value, member, kind)
        elif kind in _PARTS and re.fullmatch(_PARTS[kind], words_of(name)):
            yield name, kind
        elif words_of(name) == "token" and re.search("(?i)pag|cursor|next|logprob", key):
            yield name, ""
        else:
            yield name, kind_of(name)


def _kind_of_bare_name(owner: JsonObject, name: Json, kind: str) -> str:
    if isinstance(name, dict | list):
        return "name" if kind in ("person", "owner") or "given" in str(name) else ""
    if kind == "person" and "email" in owner:
        return "name"
    siblings = (words_of(key) for key in owner if type(key) is str)
    is_somebody = any(re.fullmatch(_PERSONAL_SIBLING, words) for words in siblings)
    return "person" if kind in ("person", "owner", "address") or is_somebody else ""


def item_kinds(items: list[Json], key: str, kind: str) -> list[str]:
    """Items share their list's label, except in a pair or a flat list of headers."""
    kinds = [kind] * len(items)
    if len(items) == 2 or "header" in key.lower():
        for index in range(0, len(items) - 1, 2):
            if type(items[index]) is str and kind_of(items[index]) in _HEADER_KINDS:
                kinds[index + 1] = kind_of(items[index])
    return kinds
