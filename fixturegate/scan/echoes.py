"""Known values, found again wherever they are repeated: whole, in part or laid out differently."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

import re2

from .hits import Hit, is_secret
from .placeholders import digits_of
from .surroundings import inside_blob

_NUMBERS = ("pii/phone", "pii/card", "pii/iban", "pii/national-id")
_LONG = 16
"""A value this long is itself even when it is joined to a word."""


def _spellings(rule: str, value: str) -> Iterator[str]:
    """RE2 patterns for a value and for those of its parts that give it away."""
    literal = re2.escape
    if rule == "pii/name":
        from .names import name_words

        words = name_words(value)
        if len(words) > 1:
            yield f"(?i:{'[ ._+-]?'.join(map(literal, words))})"
        yield from (literal(form) for word in words for form in (word, word.title(), word.upper()))
    elif rule == "pii/email":
        yield f"(?i:{literal(value)})"
        if re.fullmatch(r"(?=.{8}).*[\d._].*", local := value.rpartition("@")[0]):
            yield f"(?i:{literal(local)})"
    elif rule in _NUMBERS and len(digits := digits_of(value)) >= 7:
        symbols = [symbol for symbol in value if symbol.isalnum()]
        for part in (symbols, digits[-10:]) if rule == "pii/phone" else (symbols,):
            yield r"[ ().-]{0,2}".join(part)
    elif rule == "pii/address":
        from .addresses import STREET

        if street := re.search(STREET, value):
            yield f"(?i:{literal(street[0].strip())})"
    elif is_secret(rule):
        yield from (literal(line) for line in value.split() if len(line) >= _LONG)
    yield literal(value)


class Echoes:
    """Learning and searching may alternate, so patterns are compiled in batches of doubling size."""

    def __init__(self) -> None:
        self._known: set[str] = set()
        self._waiting: list[tuple[str, str]] = []
        self._batches: list[_Batch] = []

    def add(self, rule: str, value: str) -> None:
        if value not in self._known:
            self._known.add(value)
            self._waiting += [(rule, pattern) for pattern in _spellings(rule, _valid(value))]

    def _compiled(self) -> list[_Batch]:
        if self._waiting:
            while self._batches and len(self._batches[-1].entries) <= len(self._waiting):
                self._waiting = self._batches.pop().entries + self._waiting
            self._batches.append(_Batch(self._waiting))
            self._waiting = []
        return self._batches

    def hits(self, text: str) -> Iterator[Hit]:
        for batch in self._compiled():
            yield from batch.hits(text)

    def may_match(self, json: bytes) -> bool:
        return any(batch.anywhere.search(json) for batch in self._compiled())


class _Batch:
    def __init__(self, entries: list[tuple[str, str]]):
        self.entries = entries
        options = re2.Options()
        options.longest_match = True
        options.max_mem = 2**31
        self._rules = {pattern: rule for rule, pattern in reversed(entries)}
        self.anywhere: Any = re2.compile("|".join(self._rules), options)
        self._which: Any = re2.Set.FullMatchSet(options)
        self._order = list(self._rules.values())
        for pattern in self._rules:
            self._which.Add(pattern)
        self._which.Compile()

    def hits(self, text: str) -> Iterator[Hit]:
        valid = _valid(text)
        if not self.anywhere.search(valid.encode()):
            return
        for match in self.anywhere.finditer(valid):
            start, end = match.span()
            if end - start >= _LONG or not (
                _joins(text, start) or _joins(text, end) or inside_blob(text, start)
            ):
                rule = self._order[max(self._which.Match(match[0]))]
                yield Hit(start, end, rule, text[start:end])


def _valid(text: str) -> str:
    """RE2 refuses lone surrogates."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def _joins(text: str, position: int) -> bool:
    """Whether a word runs on across this position, in a script that separates its words."""
    pair = text[max(0, position - 1) : position + 1]
    return len(pair) == 2 and pair.isalnum() and max(pair) < "\u0e00"
