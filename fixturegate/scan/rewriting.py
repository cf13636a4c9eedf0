"""Copying data with its secret and personal values replaced. Masks and pseudonyms both do it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence

from ..model import Json
from .echoes import Echoes
from .finder import Extra, Finder
from .hits import UNDECODABLE, Hit, Leak
from .placeholders import MASK

# Fields of our own records that hold our own words and digests, never a fixture's.
_OWN_FIELDS = frozenset(
    {"rule", "severity", "fingerprint", "status", "kind", "kinds", "action", "sign", "question"}
    | {"key", "digest"}
)


class Rewriter:
    """`replacement` gives the new spelling for a hit and its old one."""

    def __init__(
        self,
        patterns: Sequence[Extra],
        replacement: Callable[[Hit, str], str],
        applies: Callable[[str], bool] = lambda rule: True,
    ):
        self._patterns = patterns
        self._replacement = replacement
        self._applies = applies
        self._echoes = Echoes()
        self._finder = Finder([*patterns, self._echoes])

    def learn(self, leaks: Iterable[Leak]) -> None:
        wanted = (leak for leak in leaks if leak.rule != UNDECODABLE and self._applies(leak.rule))
        if sum(self._echoes.add(leak.rule, leak.value) for leak in wanted):
            self._finder = Finder([*self._patterns, self._echoes])

    def learn_from(self, data: Json) -> None:
        """Learn what only structure shows, such as a name under a key that says so."""
        if isinstance(data, tuple) or (
            isinstance(data, list) and data and isinstance(data[0], tuple)
        ):
            for item in data:
                self.learn_from(item)
        elif isinstance(data, dict | list) or (isinstance(data, str) and "{" in data):
            self.learn(Finder(self._patterns).in_value(data))

    def value(self, data: Json, key: str = "") -> Json:
        if isinstance(data, str):
            return self.text(data, key)
        if isinstance(data, dict):
            return {self.value(name): self.value(inner, str(name)) for name, inner in data.items()}
        if isinstance(data, list):
            return [self.value(item, key) for item in data]
        if isinstance(data, tuple):
            return self._record(data)
        if type(data) is int and abs(data) >= 10_000:
            digits = self.text(str(data), key)
            return int(digits) if re.fullmatch(r"-?[1-9]\d*", digits) else digits
        return data

    def _record(self, record: Json) -> Json:
        if not hasattr(record, "_fields"):
            return tuple(self.value(item) for item in record)
        return record._make(
            item if _is_own(name, item) else self.value(item)
            for name, item in zip(record._fields, record, strict=True)
        )

    def text(self, text: str, key: str = "") -> str:
        hits = [hit for hit in self._finder.under_key(text, key) if self._applies(hit.rule)]
        if not hits:
            return text
        masks = {place for match in re.finditer(MASK, text) for place in range(*match.span())}
        pieces, reach = [], 0
        for hit in hits:
            is_in_mask = (
                hit.start in masks
                and hit.end - 1 in masks
                and "›" not in text[hit.start : hit.end - 1]
            )
            if hit.end > reach and not is_in_mask:
                pieces += [
                    text[reach : hit.start],
                    self._replacement(hit, text[hit.start : hit.end]),
                ]
                reach = hit.end
        return "".join(pieces) + text[reach:]


def _is_own(field: str, item: Json) -> bool:
    if type(item) is int:
        return field in ("line", "column", "turn", "conversation", "files")
    return field in _OWN_FIELDS and re.fullmatch(r"[a-z0-9/_ ,'()\[\]+!-]*", str(item)) is not None
