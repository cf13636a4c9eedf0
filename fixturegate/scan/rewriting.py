"""Copying data with its secret and personal values replaced. Masks and pseudonyms both do it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from ..core import rules
from ..core.json_values import Json
from ..core.rules import Rule
from . import triggers
from .echoes import Echoes
from .finder import Finder, is_clean
from .hits import UNDECODABLE, ExtraSearch, Hit, Leak
from .placeholders import MASK

# These fields of our own records hold our words, numbers and digests, never a fixture's.
_OWN_WORDS = frozenset(
    {"severity", "fingerprint", "status", "kind", "action", "key", "digest", "commit"}
)
_OWN_NUMBERS = frozenset(
    {"line", "column", "turn", "last_turn", "conversation", "number", "file_numbers", "files"}
    | {"lone_conversations", "old_input", "new_input", "old_output", "new_output"}
)
# Under any other key, a small number is an amount and no echo.
_SHORT_NUMBER_KEY = "(?i)last|ending|zip|post|plz|flat|apartment|house|birth"


class Rewriter:
    """`replacement` is given a hit and its spelling, and returns another."""

    def __init__(
        self,
        patterns: Sequence[ExtraSearch],
        replacement: Callable[[Hit, str], str],
        applies: Callable[[Rule], bool] = lambda rule: True,
    ):
        self._patterns = patterns
        self._replacement = replacement
        self._is_chosen = applies
        self._echoes = Echoes()
        self._sought = [*patterns, self._echoes]
        self._is_clean: dict[int, tuple[bool, Json]] = {}
        """What is known of the pieces of the data at hand, by their ids, since asking is slow."""
        self.public: set[str] = set()
        """Values that stay as they are, unless they are also learned."""

    def _applies(self, rule: Rule) -> bool:
        # A path is of no use with a mask or a pseudonym in it.
        return rule != rules.PII_HOME_FOLDER and self._is_chosen(rule)

    def learn(self, leaks: Iterable[Leak]) -> None:
        known = len(self._echoes)
        for leak in leaks:
            if leak.rule != UNDECODABLE and self._applies(leak.rule):
                self._echoes.add(leak.rule, leak.value)
        if len(self._echoes) > known:
            self._is_clean.clear()  # What was clean may hold an echo of a new value.

    def searched_and_rewritten(self, data: Json) -> Json:
        """Learn the values in the data itself, and then replace those and the ones known before."""
        try:
            if all(map(self._has_nothing_to_replace, _parts(data))):
                return data
            self._learn_from(data)
            return self.rewritten(data)
        finally:
            self._is_clean.clear()

    def _learn_from(self, data: Json) -> None:
        """Learn what only structure shows, such as a name under a key that says so."""
        if _has_records(data) or isinstance(data, tuple):
            for item in data:
                if isinstance(item, tuple) and self._has_nothing_to_replace(item):
                    continue
                self._learn_from(item)
        elif isinstance(data, dict | list) or (isinstance(data, str) and "{" in data):
            leaks = Finder(self._patterns).in_value(data)
            self.learn(leak for leak in leaks if leak.value not in self.public)

    def _has_nothing_to_replace(self, data: Json) -> bool:
        """Tell quickly that the data is clean. False only means that it must be searched."""
        if id(data) not in self._is_clean:
            # The data is kept too, so that nothing else can get its id.
            self._is_clean[id(data)] = is_clean(data, self._sought), data
        return self._is_clean[id(data)][0]

    def rewritten(self, data: Json) -> Json:
        """Replace the values that are known, and those that a pattern finds."""
        finder = Finder(self._sought)
        # Asking whether a whole review is clean would take long, so its pieces are asked.
        if isinstance(data, tuple):
            return self._record(data, finder)
        return self._value(data, "", finder)

    def _value(self, data: Json, key: str, finder: Finder) -> Json:
        if isinstance(data, str):
            return self._without_stream(self._text(data, key, finder))
        if isinstance(data, dict):
            return {
                self._value(name, "", finder): self._value(inner, str(name), finder)
                for name, inner in data.items()
            }
        if isinstance(data, list):
            return [self._value(item, key, finder) for item in data]
        if isinstance(data, tuple):
            # In a review of many files, few hold anything to mask.
            return data if self._has_nothing_to_replace(data) else self._record(data, finder)
        if type(data) is int and (abs(data) >= 10_000 or re.search(_SHORT_NUMBER_KEY, key)):
            digits = self._text(str(data), key, finder)
            return int(digits) if re.fullmatch(r"-?[1-9]\d*", digits) else digits
        if isinstance(data, bytes):
            return self._text(data.decode("latin-1"), key, finder).encode("latin-1", "replace")
        return data

    def _without_stream(self, text: str) -> str:
        """A quoted stream that spells a value in pieces can only be replaced as a whole."""
        if "{" in text and triggers.is_stream(text):
            for leak in Finder(self._patterns).in_value(text):
                if self._applies(leak.rule) and leak.value not in text:
                    return self._replacement(Hit(0, len(text), leak.rule, leak.value, True), text)
        return text

    def _record(self, record: Json, finder: Finder) -> Json:
        if not hasattr(record, "_fields"):
            return tuple(self._value(item, "", finder) for item in record)
        return record._make(
            item if _is_own(name, item) else self._value(item, "", finder)
            for name, item in zip(record._fields, record, strict=True)
        )

    def _text(self, text: str, key: str, finder: Finder) -> str:
        hits = finder.under_key(text, key)
        if not hits and key and len(text) <= 5:
            # So short an echo may need a cue, and the key can be that.
            cued = (hit.moved(-len(key) - 1) for hit in self._echoes.hits(f"{key} {text}"))
            hits = [hit for hit in cued if hit.start >= 0]
        if not hits:
            return text
        masked = {place for match in re.finditer(MASK, text) for place in range(*match.span())}
        pieces, reach = [], 0
        for hit in hits:
            is_mask = masked and masked.issuperset(range(hit.start, hit.end))
            is_public = hit.value in self.public and not any(self._echoes.hits(hit.value))
            if hit.end > reach and self._applies(hit.rule) and not (is_mask or is_public):
                pieces.append(text[reach : hit.start])
                pieces.append(self._replacement(hit, text[hit.start : hit.end]))
                reach = hit.end
        return "".join(pieces) + text[reach:]


def _has_records(data: Json) -> bool:
    return isinstance(data, list) and bool(data) and isinstance(data[0], tuple)


def _parts(data: Json) -> Iterator[Json]:
    """Yield the pieces that are ruled out one by one, such as the files of a review."""
    for field in data if isinstance(data, tuple) else [data]:
        yield from field if _has_records(field) else [field]


def _is_own(field: str, item: Json) -> bool:
    if isinstance(item, str):
        return field in _OWN_WORDS and re.fullmatch(r"[a-z0-9_-]*", item) is not None
    numbers = item if isinstance(item, list) else [item]
    is_numeric = field in _OWN_NUMBERS and all(type(number) is int for number in numbers)
    return is_numeric or isinstance(item, Rule)
