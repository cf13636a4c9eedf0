"""What a reply responds to: the question, and what the tools returned."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import pairwise

from .prose import Prose

_RECORD_CHARACTERS = 1500
"""A longer result is a document to pick from, not a record to pass on."""
_OPEN_ENDED = (
    r"(?i)\b(?:tell|write|compose|give|make|create|generate|invent|suggest)\b[^.?!\n]{0,60}\b"
    r"(?:joke|poem|haiku|limerick|story|stories|tale|song|riddle|slogan|pun|fun fact)s?\b"
    r"|\A(?:hi|hello|hey)(?:\W+(?:there|world))?\W*\Z"
)
_ASKS_FOR_CODE = r"(?i)\b(?:write|fix|sql|command|function|script|regex)\b"
_shared_prose = lru_cache(256)(Prose)
"""A suite asks the same questions of many models."""


class Occasion:
    """A question with the values in its tools' results, each read only when it is needed."""

    def __init__(self, question: str = "", results: Sequence[str] = ()):
        # A long question is mostly a document, with the request before or after it.
        self._question = question if len(question) < 600 else f"{question[:300]}\n{question[-300:]}"
        self._results = results

    @cached_property
    def asked(self) -> Prose:
        return _shared_prose(self._question)

    @cached_property
    def returned(self) -> Prose:
        records = (text for text in dict.fromkeys(self._results) if len(text) < _RECORD_CHARACTERS)
        return _shared_prose("\n".join(records)[: 4 * _RECORD_CHARACTERS])

    @cached_property
    def options(self) -> set[str]:
        """The terms that the question offers as a choice, as in "tea, coffee or milk"."""
        found: set[str] = set()
        for right, left in pairwise(t for t in reversed(self.asked.terms) if t.has_content):
            between = self.asked.text[left.end : right.start]
            is_listed = "," in between and right.key in found
            if is_listed or re.search(r"\b(?:or|vs|oder|ou)\b", between):
                found |= {left.key, right.key}
        return found

    @property
    def is_open_ended(self) -> bool:
        """Whether any reply will do, as for a greeting, a joke or a poem."""
        return not self._results and bool(re.search(_OPEN_ENDED, self._question))

    @property
    def asks_for_code(self) -> bool:
        return bool(re.search(_ASKS_FOR_CODE, self._question))
