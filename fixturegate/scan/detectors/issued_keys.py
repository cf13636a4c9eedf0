"""Keys and tokens that have the format of a known issuer."""

import re
from collections.abc import Iterator
from functools import cache

from ...core import rules
from ...core.rules import Rule
from ..hits import Hit
from ..placeholders import is_blanked, is_made_up, is_words
from .detector import Detector, Places, Trigger, ascii_pattern
from .issuers import INFIX_ISSUERS, ISSUERS
from .nearby_text import inside_blob

_PREFIXES = sorted(
    {prefix for issuer in ISSUERS for prefixes in issuer.formats for prefix in prefixes.split()},
    key=lambda prefix: (-len(prefix), prefix),
)
_DISTINCT_PREFIX = 5
"""A prefix this long counts even when it is joined to the word before it."""
_LONG_AND_PLAIN = r"\[A-Za-z0-9\]\{\d\d[^|]*"
"""A format that matches this one starts with ten or more letters and digits."""
_TYPED_BY_HAND = "TEST|FAKE|MOCK|DUMMY|test|fake|mock|dummy|your|YOUR"


@cache
def _formats_by_prefix() -> dict[str, list[tuple[Rule, str]]]:
    table: dict[str, list[tuple[Rule, str]]] = {prefix: [] for prefix in _PREFIXES}
    for issuer in ISSUERS:
        for prefixes, body in issuer.formats.items():
            for prefix in prefixes.split():
                table[prefix].append((issuer.rule, body))
    return table


def prefixed_keys(text: str, places: Places) -> Iterator[Hit]:
    reach = 0
    for start, _ in places:
        start += text[start] == "_"
        if start < reach:
            continue
        # No key is longer, and the bound keeps a run full of prefixes linear.
        limit = start + 4096
        for prefix in [prefix for prefix in _PREFIXES if text.startswith(prefix, start)]:
            if len(prefix) < _DISTINCT_PREFIX and inside_blob(text, start):
                continue
            if hit := _key_at(text, start, limit, prefix):
                reach = hit.end
                body = hit.value[len(prefix) :]
                is_typed = ascii_pattern(_TYPED_BY_HAND).match(body) or (
                    hit.rule == rules.SECRET_MODEL_PROVIDER and is_made_up(body)
                )
                is_cut_short = text.startswith(("...", "…", "***"), hit.end) and len(body) < 32
                if not (is_blanked(body) or is_words(body) or is_typed or is_cut_short):
                    yield hit
                break


def _key_at(text: str, start: int, limit: int, prefix: str) -> Hit | None:
    for rule, body in _formats_by_prefix()[prefix]:
        rest = ascii_pattern(f"(?:{body})(?![A-Za-z0-9])")
        if match := rest.match(text, start + len(prefix), limit):
            return Hit(start, match.end(), rule, text[start : match.end()])
    return None


def infixed_keys(text: str, places: Places) -> Iterator[Hit]:
    for start, end in places:
        for issuer in INFIX_ISSUERS:
            if ascii_pattern(issuer.infix).match(text, start):
                whole = ascii_pattern(f"{issuer.pattern}(?![A-Za-z0-9])")
                for match in whole.finditer(text, max(0, start - 64), end + 128):
                    if not is_blanked(match[0]) and not is_words(match[0]):
                        yield Hit(*match.span(), issuer.rule, match[0])


def _prefix_trigger() -> str:
    """Return a pattern for each prefix with the start of its key.

    Where only letters and digits may follow, more of them are asked for. Otherwise common names,
    such as that of the folder `vcr_cassettes`, would send every file to the slow search.
    """
    groups: dict[tuple[str, str], list[str]] = {}
    for prefix, formats in sorted(_formats_by_prefix().items()):
        is_plain = all(re.fullmatch(_LONG_AND_PLAIN, body) for _, body in formats)
        before = "" if len(prefix) >= _DISTINCT_PREFIX else r"(?:\b|_)"
        after = "[A-Za-z0-9]{10}" if is_plain else r"[\w+/=.-]{3}"
        groups.setdefault((before, after), []).append(re.escape(prefix))
    return "|".join(f"{a}(?:{'|'.join(prefixes)}){b}" for (a, b), prefixes in groups.items())


PREFIXED_KEYS = Detector(
    prefixed_keys,
    Trigger(_prefix_trigger(), is_word_list=True),
    tuple(issuer.rule for issuer in ISSUERS),
)
INFIXED_KEYS = Detector(
    infixed_keys,
    Trigger("|".join(issuer.infix for issuer in INFIX_ISSUERS)),
    tuple(issuer.rule for issuer in INFIX_ISSUERS),
)
