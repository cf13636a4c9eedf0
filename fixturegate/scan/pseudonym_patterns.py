"""Recognising pseudonyms in a text, and telling whether one can stand for a given value.

Version 0.1.0 numbered the pseudonyms of each file from 1. Such a *numbered* pseudonym says nothing
about its value.
"""

from __future__ import annotations

import re

from ..core import rules
from ..core.rules import Rule
from .detectors.dates import DATE, DAY_AND_MONTH, readings
from .hits import ADDRESS_PART
from .placeholders import MASK, digits_of
from .pseudonym_formats import CONSONANTS, FIRST_SERIAL, VOWELS, pseudonym

_SYLLABLES = f"(?:[{CONSONANTS}][{VOWELS}]){{2}}"
_NUMBERED_NAME = "anon(?:a|el|ia|o|ie|us|ette|an)+|example(?:son|ton|ford|by|wood|field|man|ley)+"
_KINDS = {
    "email": r"person(?:\d+@example\.com|\.[0-9a-f]{4}(?:@example\.com)?)",
    "address": r"\d+ Example Street(?:, Exampleton, (?:XX )?00000)?"
    rf"|(?:\d{{3}} )?Example{_SYLLABLES} Street(?:, Unit \d+)?(?:, Exampleton, \d+)?",
    "numbered_name": f"(?i:{_NUMBERED_NAME})",
    "initial": r"X(?=\.? (?:X\.? )?(?:Anon|Example))",
    "pattern": MASK,
    "ip": r"2001:db8::(?:1:)?\w+|(?:203\.0\.113|198\.51\.100|192\.0\.2|198\.19\.\d+)\.\d+",
    "date": r"(?:\d\d\W(?:[A-Z][a-z]+|\d\d)\W|[A-Z][a-z]+ \d\d, )190[0-2]"
    r"|190[0-2], \d\d?, \d\d?|190[0-2](?:\W?[01]\d){2}(?:(?=T\d)|(?!\w))",
    "number": r"(?:[A-Z]{0,2}\d|X(?=[X -]{0,6}0))(?:[ ().\-/]{0,2}[\dX]){6,}",
    "part": r"0(?:00)?[1-9]\d",
    "digits": r"\d{4}",
}
PSEUDONYM = re.compile(
    rf"(?P<name>(?i:anon{_SYLLABLES}))|(?<![A-WYZa-wyz0-9])"
    rf"(?:{'|'.join(f'(?P<{kind}>{shape})' for kind, shape in _KINDS.items())})"
    r"(?:(?![A-Za-z0-9])|(?=T\d))"
)
"""The group that matches names the kind. A `number`, `part` or `digits` may be any other too."""

_NUMBERED = {
    "email": r"person\d",
    "address": r"\d+ Example Street",
    "numbered_name": "",
    "ip": r"(?!198\.19\.|2001:db8::1:)",
    "date": ".*1900",
}
_RULES = {
    "name": (rules.PII_NAME,),
    "email": (rules.PII_EMAIL,),
    "address": (rules.PII_ADDRESS,),
    "ip": (rules.PII_IP_ADDRESS,),
    "part": (ADDRESS_PART,),
}


def is_numbered(found: re.Match[str]) -> bool:
    """Whether a match of `PSEUDONYM` has the form of a numbered one."""
    digits = digits_of(found[0])
    if found.lastgroup == "pattern":
        return int(found[0][:-1].rpartition("#")[2]) < FIRST_SERIAL
    if found.lastgroup == "number":
        serial = re.search(r"000+([1-9]\d*)$", digits)
        # A card's number ends in a check digit.
        is_low = serial and len(serial[1]) <= (3 if len(digits) >= 13 else 2)
        return bool(is_low or re.fullmatch(r"1?20[23]55501\d\d", digits))
    return re.match(_NUMBERED.get(found.lastgroup or "", "(?!)"), found[0]) is not None


def stands_for(found: re.Match[str], text: str) -> bool:
    """Whether `redact` would write this match of `PSEUDONYM` in place of the text."""
    kind, written = found.lastgroup or "", found[0]
    if kind == "number":
        return _stands_for_number(written, text)
    if kind == "date":
        return _stands_for_date(written, text)
    if kind == "initial":
        return len(text) == 1 and text.isupper()
    if kind == "email" and "@" not in written:
        # Half an address cannot be checked without its domain.
        return re.fullmatch(r"[\w.+'-]+", text) is not None and not PSEUDONYM.fullmatch(text)
    own = [Rule(f"pii/{written[1:].partition('#')[0]}")] if kind == "pattern" else []
    return any(pseudonym(rule, text) == written for rule in _RULES.get(kind, own))


def _stands_for_number(written: str, text: str) -> bool:
    digits = digits_of(text)
    if re.sub(r"[^\W_]", "0", text) != re.sub(r"[^\W_]", "0", written) or len(digits) < 4:
        return False
    if re.fullmatch(r"555\W?01\d\d", written):
        return True  # A local number cannot be checked without its area code.
    meanings = [(rules.PII_NATIONAL_ID, text)]
    if re.match("[A-Za-z]{2}[0-9]{2}", text) and text.isascii():
        meanings.append((rules.PII_IBAN, text))
    elif len(digits) >= 7:
        # The plus sign or the leading zero of a phone number is not a part of the match.
        meanings += [(rules.PII_PHONE, f"{lead}{text}") for lead in ("", "+", "0")]
        meanings.append((rules.PII_CARD, text))
    spellings = (pseudonym(rule, whole) for rule, whole in meanings)
    return any(spelling.endswith(written[1:]) for spelling in spellings)


def _stands_for_date(written: str, text: str) -> bool:
    if not re.fullmatch(DATE, text):
        # A birthday cannot be checked without its year.
        return re.fullmatch(DAY_AND_MONTH, text) is not None
    wholes = [text, *(f"19{day.year:02}-{day.month}-{day.day}" for day in readings(text))]
    return any(pseudonym(rules.PII_BIRTH_DATE, text, whole) == written for whole in wholes)
