"""Match the pseudonyms in a fixture with the personal values that the code under test sends."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from functools import cached_property

from ..authoring.tool_requests.credentials import REDACTED
from ..core.json_values import Json, map_json
from ..diff.minted_ids import STAND_IN
from ..project.settings import Settings
from ..scan.detectors.dates import DATE
from ..scan.placeholders import digits_of
from ..scan.pseudonym_patterns import PSEUDONYM, is_numbered, stands_for
from ..scan.pseudonyms import pseudonyms_in
from ..syntax.json_text import dumps

_CHANGEABLE = re.compile(
    rf"(?<![A-Za-z0-9])(?P<id>{STAND_IN})(?![A-Za-z0-9])|(?P<key>{REDACTED})|{PSEUDONYM.pattern}"
)
_LONGEST_ORIGINAL, _LONGEST_KEY = 200, 8000
_NAME = r"[^\W\d_][\w\u0300-\u036f]*(?:['’-][^\W\d_]+)*"
_UNMISTAKABLE_NUMBER = r"555\W?01\d\d$"


class PseudonymMap:
    """The original value of each pseudonym, learned from what a request has in its place."""

    def __init__(self, settings: Settings, recorded: Json):
        self._settings = settings
        self._originals: dict[str, str] = {}
        numbers = PSEUDONYM.finditer(dumps(recorded).decode().replace("\\n", " "))
        self._short_pseudonyms = {
            ending
            for found in numbers
            if found.lastgroup in ("number", "date") and not is_numbered(found)
            for ending in _endings(found)
        }
        """The last digits of a number and a year of birth, which cannot be checked alone."""

    def matched(self, recorded: Json, live: Json) -> Json:
        """Return the recorded data with the originals that live data of the same shape has."""
        return self._matched(recorded, live, _PersonalValues(live, self._settings))

    def _matched(self, old: Json, new: Json, personal: _PersonalValues) -> Json:
        if isinstance(old, dict) and isinstance(new, dict):
            return {
                self.restored(key): self._matched(inner, new.get(self.restored(key)), personal)
                for key, inner in old.items()
            }
        if isinstance(old, list) and isinstance(new, list):
            pairs = zip(old, [*new, *[None] * len(old)], strict=False)
            return [self._matched(*pair, personal) for pair in pairs]
        if type(old) in (str, int) and type(new) in (str, int) and old != new:
            # An integer's pseudonym is a string if it has a leading zero.
            is_comparable = type(old) is type(new) or str(old).startswith("0")
            if is_comparable and (text := self._matched_text(str(old), str(new), personal)) != str(
                old
            ):
                return new if text == str(new) else text if type(old) is str else old
        return old if old == new else self.restored(old)

    def _matched_text(self, old: str, new: str, personal: _PersonalValues) -> str:
        """Walk both texts together, and stop where they differ in more than a pseudonym."""
        found = list(_CHANGEABLE.finditer(old))
        pieces, position, end = [], 0, 0
        for pseudonym, following in zip(found, [*found[1:], None], strict=False):
            literal = old[end : pseudonym.start()]
            if not new.startswith(literal, position):
                break
            position += len(literal)
            after = old[pseudonym.end() : following.start() if following else len(old)]
            longest = _LONGEST_KEY if pseudonym.lastgroup == "key" else _LONGEST_ORIGINAL
            options = _options(
                new, position, longest, after[:40], is_last=not following and len(after) <= 40
            )
            text = next((one for one in options if self._accepts(pseudonym, one, personal)), None)
            if text is None:
                break
            is_kept = pseudonym.lastgroup in ("id", "key")  # The caller matches those itself.
            if text != pseudonym[0] and not is_kept:
                self._bind(pseudonym[0], text)
            pieces += [literal, pseudonym[0] if is_kept else text]
            position, end = position + len(text), pseudonym.end()
        return "".join(pieces) + str(self.restored(old[end:]))

    def _accepts(self, pseudonym: re.Match[str], text: str, personal: _PersonalValues) -> bool:
        """Tell whether the text can be the pseudonym's original, and is not a real difference."""
        if text == pseudonym[0] or pseudonym.lastgroup == "key":
            return True
        if pseudonym.lastgroup == "id":
            return re.fullmatch(r"[\w-]+", text) is not None
        if stands_for(pseudonym, text):
            return True
        if pseudonym.lastgroup == "email" and stands_for(pseudonym, _as_address(text)):
            return True
        # What cannot be checked must at least have the same original throughout.
        if pseudonym[0] in self._originals:
            return self._originals[pseudonym[0]] == text
        if text in self._originals.values():
            return False
        if pseudonym.lastgroup == "digits":
            return pseudonym[0] in self._short_pseudonyms and bool(re.fullmatch(r"\d{4}", text))
        return is_numbered(pseudonym) and _may_be_numbered(pseudonym, text, personal)

    def _bind(self, pseudonym: str, original: str) -> None:
        self._originals.setdefault(pseudonym, original)
        # A model echoes a name in any case, and the first half of an email on its own.
        for change in (str.lower, str.upper, str.title, lambda text: text.partition("@")[0]):
            self._originals.setdefault(change(pseudonym), change(original))

    def restored(self, value: Json) -> Json:
        """Return the value with each known pseudonym replaced by its original."""
        return map_json(value, self._restored_scalar) if self._originals else value

    def _restored_scalar(self, value: Json) -> Json:
        if type(value) is int and (original := self._originals.get(str(value), "")).isdigit():
            return int(original)
        if isinstance(value, str):
            return re.sub(rf"{PSEUDONYM.pattern}|\bperson\d+\b", self._original_of, value)
        return value

    def _original_of(self, found: re.Match[str]) -> str:
        return found[0] if found.lastgroup == "initial" else self._originals.get(found[0], found[0])


class _PersonalValues:
    """The personal values in the live requests. They are searched for on first use."""

    def __init__(self, live: Json, settings: Settings):
        self._live, self._settings = live, settings

    @cached_property
    def values(self) -> Collection[str]:
        return pseudonyms_in(self._live, self._settings).keys()


def _as_address(text: str) -> str:
    """Return the email address that a text such as `ann (at) example (dot) com` spells."""
    return re.sub(r"(?i)\W+dot\W+", ".", re.sub(r"(?i)\W+at\W+", "@", text, count=1))


def _endings(found: re.Match[str]) -> list[str]:
    if found.lastgroup == "date":
        return re.findall("190[12]", found[0])
    digits = digits_of(found[0])
    return [digits[-4:]] if re.search(r"000[2-9]\d{2,5}$|55501\d\d$", digits) else []


def _options(text: str, start: int, longest: int, after: str, *, is_last: bool) -> Iterator[str]:
    """Yield each piece of the text that begins at `start` and that `after` follows."""
    for end in range(start + 1, min(len(text), start + longest) + 1):
        if text[end : end + 41] == after if is_last else text.startswith(after, end):
            yield text[start:end]


def _may_be_numbered(pseudonym: re.Match[str], text: str, personal: _PersonalValues) -> bool:
    """Tell whether a text is of the kind that a numbered pseudonym replaced."""
    kind = pseudonym.lastgroup
    if kind != "number" and (other := PSEUDONYM.fullmatch(text)) and other.lastgroup == kind:
        return False  # Another pseudonym is another person.
    if kind == "numbered_name":
        return re.fullmatch(_NAME, text) is not None
    if kind == "date":
        return re.fullmatch(DATE, text) is not None
    if kind != "number":
        return kind == "address" or (text in personal.values and ("@" in text) == (kind == "email"))
    if re.sub(r"\w", "0", text) != re.sub(r"\w", "0", pseudonym[0]):
        return False
    # Any amount has this form, so something must say that it is personal.
    return re.search(_UNMISTAKABLE_NUMBER, pseudonym[0]) is not None or any(
        text in value or (len(value) > 6 and value in text) for value in personal.values
    )
