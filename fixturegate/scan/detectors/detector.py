"""What a detector is made of: a quick trigger, and a function that looks closely where it fires."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

import re2

from ...core.rules import Rule
from ..hits import Hit

Places = Iterable[tuple[int, int]]
"""The start and end of each match of a trigger in a text."""

NON_ASCII = r"?\x80-\xff"
"""For a trigger's character class: any other character reaches it as `?` or as such bytes."""


class Trigger(NamedTuple):
    """A rough pattern that matches wherever a closer look could find something."""

    pattern: str
    """An RE2 pattern. Keep counted repeats short, since each multiplies the automaton's states."""
    is_word_list: bool = False
    """Whether the pattern is mostly literal words. Such triggers are compiled apart."""

    def places(self, text: str) -> Iterator[tuple[int, int]]:
        """Yield the start and end of each match."""
        # With one byte for each character, the offsets are those of the text.
        for match in byte_pattern(self.pattern).finditer(text.encode("latin-1", "replace")):
            yield match.span()


class Detector(NamedTuple):
    """One way of finding secret or personal values in decoded text."""

    find: Callable[[str, Places], Iterable[Hit]]
    """Is given a text and the places where the trigger fires in it, and yields the real values."""
    trigger: Trigger
    rules: tuple[Rule, ...]
    """Every rule that `find` can report. A rule's title is what messages call the value."""

    def hits(self, text: str) -> Iterable[Hit]:
        return self.find(text, self.trigger.places(text))


@cache
def ascii_pattern(source: str) -> re.Pattern[str]:
    """Compile a Python pattern in which `\\w` and `\\d` match only ASCII."""
    return re.compile(source, re.ASCII)


@cache
def byte_pattern(source: str) -> Any:
    """Compile an RE2 pattern that searches bytes."""
    return re2.compile(source.encode("latin-1"), _options())


def in_alphabetical_order(choices: str) -> str:
    """Sort a pattern's alternatives, after spelling out those that start with a choice themselves.

    RE2 merges the common start of neighbours only, and its first search is then a third quicker.
    """
    pieces = re.findall(r"(?:\\.|[^|()]|\((?:\\.|[^()]|\([^()]*\))*\))+", choices)
    assert "|".join(pieces) == choices, "groups may be nested only two deep"
    spelt = set()
    for choice in pieces:
        opening = re.fullmatch(r"\(\?:([^()]*)\)(?![?*+{])(.*)", choice)
        spelt |= {start + opening[2] for start in opening[1].split("|")} if opening else {choice}
    return "|".join(sorted(spelt))


def pattern_set(sources: Iterable[str]) -> Any:
    """Compile an RE2 set, whose `Match(bytes)` returns the indexes that match, or None."""
    together = re2.Set.SearchSet(_options())
    for source in sources:
        together.Add(source.encode())
    together.Compile()
    return together


def _options() -> Any:
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    options.never_capture = True
    options.log_errors = False
    options.max_mem = 64 * 2**20
    return options
