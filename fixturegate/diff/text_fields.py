"""The keys and values of data that stands inside a string, as JSON or as a Python repr."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..core.json_values import Pointer

_STRING = r""""(?:[^"\\\n]++|\\.)*+"|'(?:[^'\\\n]++|\\.)*+'"""
_BRACKETED = r"\((?:[^()]|\((?:[^()]|\([^()]{0,99}\)){0,99}\)){0,200}\)"
_TOKEN = (
    r"""(?P<quote>["'])(?P<key>[^"'\\\n]{1,80})(?P=quote)\s*(?::|=>)"""
    r"|(?P<name>[A-Za-z_][\w-]*+(?: (?:ID|[Ii]d))?)(?:=(?!=)|: )"
    rf"|(?P<time>(?:datetime\.)?(?:datetime|date|timedelta){_BRACKETED})"
    r"""|(?:UUID|ObjectId|ULID|Timestamp|Decimal|\w*Path)\(['"](?P<wrapped>[^'"\n]*+)['"][^()]{0,80}\)"""
    rf"|(?<!\w)(?P<string>{_STRING})"
    r"|(?P<open>[\w.]{0,99}+[({\[])|(?P<close>[)}\]])"
    r"|(?P<bare>[\w+-](?:[\w+=-]|[.:](?=\w))*+)"
)
# This is how pydantic prints a model: its fields with no brackets around them.
# Only the start of a text is tried, which one long value may fill.
_BARE_RECORD = r"""\w+=(?:\S[^\n]* \w+=[^\n]*|['"\[{][^\n]{150,})"""
_DEEPEST = 32


class Field(NamedTuple):
    path: Pointer
    """The keys that lead to it. A value with no key has its number in the text instead."""
    start: int
    text: str
    is_string: bool
    is_in_record: bool
    """Whether it has a quoted key or stands in brackets, unlike `took: 3` in prose."""


def _unescaped(text: str) -> str:
    """Undo the escaping of quotes and line breaks, with every other character left in its place."""
    return re.sub(r"""\\(["'])([^\\]*)\\\1""", r" \1\2\1 ", text).replace("\\n", "  ")


def fields_in(text: str, outer: Pointer = (), offset: int = 0) -> Iterator[Field]:
    """Yield each value in a text, in order. A string that holds data yields that data's values."""
    holders: list[Pointer] = []
    key: Pointer = ()
    is_quoted, is_record = False, re.fullmatch(_BARE_RECORD, text[:200]) is not None
    number = 0
    for token in re.finditer(_TOKEN, text):
        kind, holder = str(token.lastgroup), holders[-1] if holders else outer
        if kind in ("key", "name"):
            key, is_quoted = (token[kind],), kind == "key"
            continue
        is_in_record = is_quoted or is_record or bool(holders)
        if kind == "open":
            # In prose, the word before a colon only introduces the data.
            holders.append((*holder, *key)[:_DEEPEST] if is_in_record else holder)
        elif kind == "close":
            del holders[-1:]
        elif key or holders:
            start, value = offset + token.start(kind), token[kind]
            if kind == "string":
                start, value = start + 1, value[1:-1]
            path = (*holder, *(key or (number,)))
            number += 1
            if kind == "string" and value.startswith(("{", "[")) and len(path) < _DEEPEST:
                yield from fields_in(_unescaped(value), path, start)
            else:
                yield Field(path, start, value, kind in ("string", "wrapped"), is_in_record)
        key, is_quoted = (), False
