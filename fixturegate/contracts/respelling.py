"""Find a forbidden text in an answer, when only one of the two has pseudonyms."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property

from ..core.json_values import Json
from ..core.rules import PII_NAME
from ..scan.detectors.name_lists import given_names, ordinary_words
from ..scan.hits import Leak
from ..scan.masker import ScannedProject, Sensitive
from ..scan.pseudonym_formats import pseudonym
from ..scan.pseudonym_patterns import PSEUDONYM, stands_for
from ..scan.pseudonyms import pseudonyms_in

_WORD = r"[^\W_]+(?:['’](?!s\b)[^\W_]+)*"


class Respeller:
    """Finds an answer's spelling of a forbidden text: with real values, or with pseudonyms."""

    def __init__(self, oracle: Json, answer: Json, project: ScannedProject, is_live: bool):
        self._oracle, self._answer = oracle, answer
        self._project = project
        self._is_live = is_live

    def phrase(self, phrase: str, texts: list[str]) -> str:
        """Return the spelling that occurs within one of the texts, or else the phrase itself."""
        spellings = self._spellings(phrase, texts)
        return next((one for one in spellings if any(one in text for text in texts)), phrase)

    def value(self, value: Json, texts: list[str]) -> Json:
        """Return the spelling that is the whole of one of the texts, or else the value itself."""
        spellings = self._spellings(value, texts) if isinstance(value, str) else ()
        return next((one for one in spellings if one in texts), value)

    @cached_property
    def _originals(self) -> dict[str, str]:
        # A scorer's reason quotes what it found, so the masker must know these values.
        masker = self._project.masker
        masker.remember(Sensitive(masker.scanner.leaks_in_value(self._answer), ()))
        pairs = pseudonyms_in(self._answer, self._project.settings)
        return {replacement: original for original, replacement in pairs.items()}

    @cached_property
    def _pseudonyms(self) -> dict[str, str]:
        return pseudonyms_in(self._oracle, self._project.settings)

    def _spellings(self, phrase: str, texts: list[str]) -> Iterator[str]:
        yield phrase
        forbidden = {found.lastgroup for found in PSEUDONYM.finditer(phrase)}
        written = [found for text in texts for found in PSEUDONYM.finditer(text)]
        if forbidden:
            yield _replaced(phrase, self._originals)
        if written:
            yield _replaced(phrase, self._pseudonyms)
        # With no label beside it, the scan may not know a number or an address for personal.
        yield from (found[0] for found in written if _surely_stands_for(found, phrase))
        if "name" in forbidden or any(found.lastgroup == "name" for found in written):
            yield from self._with_other_names(phrase, texts)

    def _with_other_names(self, phrase: str, texts: list[str]) -> Iterator[str]:
        """Yield each run of words that is the phrase but for pseudonyms, on either side."""
        wanted = re.findall(_WORD, phrase)
        for text in texts if wanted else ():
            words = list(re.finditer(_WORD, text))
            for start in range(len(words) - len(wanted) + 1):
                run = words[start : start + len(wanted)]
                pairs = zip(wanted, (word[0] for word in run), strict=True)
                if self._name_the_same([(a, b) for a, b in pairs if a.lower() != b.lower()]):
                    said = text[run[0].start() : run[-1].end()]
                    if not PSEUDONYM.search(said):
                        self._project.masker.remember(Sensitive([Leak(PII_NAME, said, ())], ()))
                    yield from (said, text) if len(run) == len(words) else (said,)

    def _name_the_same(self, pairs: list[tuple[str, str]]) -> bool:
        """Tell whether, of each forbidden word and the word said, one is the other's pseudonym."""
        if not pairs or not all(_hides(a, b) or _hides(b, a) for a, b in pairs):
            return False
        if len(pairs) > 1:
            return True
        # One word in 256 has any given pseudonym, so a lone one must at least look like a name.
        [(wanted, said)] = pairs
        if _hides(said, wanted):
            return wanted[0].isupper() or _is_given_name(wanted)
        return _is_given_name(said) or (self._is_live and said[0].isupper())


def _hides(written: str, name: str) -> bool:
    return written[:4].lower() == "anon" and pseudonym(PII_NAME, name).lower() == written.lower()


def _is_given_name(word: str) -> bool:
    return word.lower() in given_names() and word.lower() not in ordinary_words()


def _surely_stands_for(found: re.Match[str], phrase: str) -> bool:
    """Tell whether a pseudonym is the phrase's. A local number or a bare birthday fits too many."""
    is_long = len(re.findall(r"\w", phrase)) > 7 and phrase.isascii()
    is_whole = found.lastgroup in ("number", "address", "ip") or (
        found.lastgroup == "date" and re.search(r"\d{4}", phrase) is not None
    )
    return is_long and is_whole and stands_for(found, phrase)


def _replaced(text: str, replacements: dict[str, str]) -> str:
    for old in sorted(replacements, key=len, reverse=True):
        text = text.replace(old, replacements[old])
    return text
