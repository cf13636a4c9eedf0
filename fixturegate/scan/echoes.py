"""Finding echoes: repeats of a known value, whole, in part or laid out differently.

A value is filed under its letters and digits alone, and a text is looked up word by word, so the
time does not grow with the number of values.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import product

from ..core import rules
from ..core.rules import Rule
from .detectors.dates import DATE, DAY_AND_MONTH, Day, readings
from .detectors.detector import Trigger
from .detectors.nearby_text import follows, inside_blob
from .echo_forms import LONG, NUMBERS, Form, forms_of
from .hits import Hit
from .spelling import decomposed, folded

_SPACED = r"[^\W_\u0e00-\U0010ffff]"
# In the scripts that have no spaces, each character is a word. A date ends before its time.
_WORD = rf"\d{{2,8}}(?=T\d\d)|{_SPACED}++(?:[\u0300-\u036f]++{_SPACED}*+)*+|[^\W_]"
_NUMBER_GAP = re.compile(r"[ ().-]{0,2}")
_ASCII = bytes(range(128))
_LOWER = bytes(range(256)).lower()
_NOT_IN_SEARCH_KEY = (
    bytes(byte for byte in range(256) if not bytes([byte]).isalnum()) + b"bfnrtBFNRT"
)
_DATE_SIGN = Trigger(
    r"\d[-/.]\d\d?[-/.]\d|\d{4}, \d\d?, \d|\b\d{8}\b|\d ?[?\xe5\xeb]"
    r"|\d(?:st|nd|rd|th|\.)?[ -]?(?:of |de )?"
    r"(?i:[adfgjlmnos][a-z?\x80-\xff]{2})|(?i:\b[adfjmnos][a-z]{2,8}\.?) \d"
)
_BIRTHDAY = "(?i)birth|born|b-?day|geburt|anniversaire|cumplea|many happy returns"
_FEW = 200
_HEAD = 8
_MAX_GAP = 24
_DISTINCT_NAME = 6
"""A name this long counts inside a login or a plural too."""


def _letters(text: str) -> str:
    return "".join(map(folded, re.findall(_WORD, text)))


def _decomposed(text: bytes) -> str:
    return decomposed(text.decode(errors="replace"))


def _search_key(text: bytes) -> bytes:
    """Reduce a text to its ASCII letters and digits, in lower case.

    The letters of escapes like `\\n` are dropped too, so a text and its JSON have the same key.
    """
    # Most characters beyond ASCII are dashes, quotes and signs, which hide no letter of it.
    if not text.isascii() and re.search("[a-z0-9]", _decomposed(text.translate(None, _ASCII))):
        text = _decomposed(text).encode()
    return text.translate(_LOWER, _NOT_IN_SEARCH_KEY)


class Echoes:
    """The values found so far, and the search for them in other texts."""

    def __init__(self) -> None:
        self._values: set[str] = set()
        self._by_letters: dict[str, dict[Form, list[str]]] = {}
        """Each form under its letters, with the values that have it."""
        self._longest: dict[str, int] = {}
        """Maps the first few letters of known forms to the length of the longest of them."""
        self._search_keys: set[bytes] = set()
        self._days: dict[Day, list[str]] = {}

    def __len__(self) -> int:
        return len(self._values)

    def add(self, rule: Rule, value: str) -> None:
        if (known := f"{rule.name} {value}") in self._values:
            return
        self._values.add(known)
        for form in forms_of(rule, value):
            letters = _letters(form.text)
            self._search_keys.add(_search_key(letters.encode()))
            self._by_letters.setdefault(letters, {}).setdefault(form, []).append(value)
            for size in range(1, min(len(letters), _HEAD) + 1):
                head = letters[:size]
                self._longest[head] = max(self._longest.get(head, 0), len(letters))
        for day in readings(value) if rule == rules.PII_BIRTH_DATE else ():
            for key in (day, day._replace(year=-1)):
                self._days.setdefault(key, []).append(value)

    def may_match(self, json: bytes) -> bool:
        if not self._values:
            return False
        if b"\\u" in json or self._may_occur(json):
            return True
        return bool(self._days) and any(
            self._dates(json.decode(errors="replace").replace("\\n", " "))
        )

    def hits(self, text: str) -> Iterator[Hit]:
        return (hit._replace(whole=values[0]) for hit, values in self._found(text))

    def values_in(self, text: str) -> set[str]:
        """Return each known value that the text may be an echo of."""
        return {value for _, values in self._found(text) for value in values}

    def _found(self, text: str) -> Iterator[tuple[Hit, list[str]]]:
        if not self._values:
            return
        if self._days:
            yield from self._dates(text)
        for form, values in self._by_letters.get("", {}).items():
            for match in re.finditer(re.escape(form.text), text):
                yield Hit(*match.span(), form.rule, form.text), values
        if not self._may_occur(text.encode(errors="replace")):
            return
        for word in re.finditer(_WORD, text):
            letters = folded(word[0])
            if letters[:_HEAD] in self._longest:
                yield from self._starting_at(text, word.start())
            if word[0][0] in "pP" and text[word.start() - 1 : word.start()] == "-":
                # A command's `-p` is joined to its password.
                yield from self._starting_at(text, word.start() + 1)
            if LONG < len(letters) <= 256:
                yield from self._within(text, word)
            if _DISTINCT_NAME <= len(letters) <= 40:
                yield from self._joined(text, word, letters)

    def _may_occur(self, text: bytes) -> bool:
        """Rule a text out by searching for each value, which is quick while there are few."""
        return len(self._search_keys) > _FEW or any(
            map(_search_key(text).__contains__, self._search_keys)
        )

    def _dates(self, text: str) -> Iterator[tuple[Hit, list[str]]]:
        """Yield each known date of birth in any layout, and without its year near a birthday."""
        for (place, end), layout in product(_DATE_SIGN.places(text), (DATE, DAY_AND_MONTH)):
            dates = re.compile(rf"(?<![^\W_])(?:{layout})(?<!\.)(?!\d)")
            for date in dates.finditer(text, max(0, place - 12), end + 32):
                near = text[max(0, date.start() - 60) : date.end() + 60]
                if date.start() >= end or not (layout is DATE or re.search(_BIRTHDAY, near)):
                    continue
                if values := [
                    value for day in readings(date[0]) for value in self._days.get(day, ())
                ]:
                    # A date that can be read in only one way settles how the others are meant.
                    values.sort(key=lambda value: len(readings(value)))
                    yield Hit(*date.span(), rules.PII_BIRTH_DATE, date[0]), values

    def _starting_at(self, text: str, start: int) -> Iterator[tuple[Hit, list[str]]]:
        letters, end, is_number = "", start, True
        for word in re.compile(_WORD).finditer(text, start):
            if word.start() - end > _MAX_GAP:
                return
            is_number = is_number and _NUMBER_GAP.fullmatch(text, end, word.start()) is not None
            letters, end = letters + folded(word[0]), word.end()
            if len(letters) > self._longest.get(letters[:_HEAD], 0):
                return
            for form, values in self._by_letters.get(letters, {}).items():
                if hit := _confirmed(text, start, end, form, is_number):
                    yield hit, values

    def _within(self, text: str, word: re.Match[str]) -> Iterator[tuple[Hit, list[str]]]:
        """Yield each long value that is joined to other letters in this word."""
        for start in range(word.start(), word.end() - _HEAD + 1):
            size = self._longest.get(text[start : start + _HEAD].lower(), 0)
            if size >= LONG:
                letters = _letters(text[start : start + 2 * size])[:size]
                for form, values in self._by_letters.get(letters, {}).items():
                    if text.startswith(form.text, start):
                        yield Hit(start, start + len(form.text), form.rule, form.text), values

    def _joined(
        self, text: str, word: re.Match[str], letters: str
    ) -> Iterator[tuple[Hit, list[str]]]:
        """Yield each name in a login or a plural, and last digits after a row of crosses."""
        spelt, spans = word[0], []
        if not (spelt.isalpha() and spelt[1:].islower()):
            pieces = re.finditer(r"[A-Z]?[a-zß-ÿ]{4,}|(?<=[xX]{2})\d{4}$", spelt)
            spans = [piece.span() for piece in pieces]
        elif len(letters) > _DISTINCT_NAME:
            spans = [(0, len(spelt) - 1)] * spelt.endswith("s") + [
                (1, len(spelt))
            ] * spelt.islower()
        for start, end in spans:
            for form, values in self._by_letters.get(folded(spelt[start:end]), {}).items():
                if form.match in ("word", "number") and not inside_blob(text, word.start() + start):
                    yield Hit(start, end, form.rule, spelt[start:end]).moved(word.start()), values


def _confirmed(text: str, start: int, end: int, form: Form, is_number: bool) -> Hit | None:
    """Return a hit if the letters from `start` to `end` really are the known form.

    The hit's span takes in any punctuation that the form has before and after them.
    """
    if end - start < LONG and inside_blob(text, start):
        return None
    if form.cue and not follows(text, start, f"(?i:{form.cue})"):
        return None
    if form.match == "number" and not _is_lone_number(text, start, end):
        return None
    first = start - next(re.finditer(_WORD, form.text)).start()
    if first >= 0 and text.startswith(form.text, first):
        return Hit(first, first + len(form.text), form.rule, form.text)
    is_split = form.match == "word" and re.search(r"[^\w'’\u0300-\u036f]|_", text[start:end])
    if form.match == "exact" or is_split or (form.rule in NUMBERS and not is_number):
        return None
    return Hit(start, end, form.rule, text[start:end])


def _is_lone_number(text: str, start: int, end: int) -> bool:
    """Whether these digits are no amount, and no piece of an id or of a longer number."""
    runs_on = re.compile(r"[-_/.:,]\d|[-_/]\w| ?[%€]").match(text, end)
    is_piece = follows(text, start, r"[$€£] ?|[^\WxX][-_/]|\d[.:,]")
    return bool(re.fullmatch(r"\d+(?: \d+)?", text[start:end])) and not runs_on and not is_piece
