"""The pseudonym of each personal value: a reserved or impossible value, laid out like it.

A pseudonym is made from a few bits of the value's digest and from nothing else. So it is the same
in every file and run, and very many values have it. `pseudonym_patterns` recognises what is
written here: change the two together.
"""

from __future__ import annotations

import datetime
import hashlib
import re
from collections.abc import Callable

from ..core import rules
from ..core.rules import Rule
from .detectors.checked_numbers import standard
from .detectors.contacts import country_and_number
from .detectors.dates import readings
from .detectors.person_names import LETTERS, PARTICLES
from .hits import ADDRESS_PART
from .placeholders import digits_of, format_mask
from .spelling import folded
from .street_parts import parts_of

CONSONANTS, VOWELS = "bdkm", "aeio"
FIRST_SERIAL = 20_000
"""Version 0.1.0 counted pseudonyms from 1, so these numbers start where it never came."""
_NAME_WORD = rf"{LETTERS}(?:['’](?!s\b){LETTERS})*\.?"
_TITLES = ("mr.", "mrs.", "ms.", "dr.", "prof.", "jr.", "sr.")
_EXTENSION = r" ?(?:x|ext\.?) ?\d{1,5}$"
_LOCAL_DIGITS = 7
_DATE_LAYOUTS = (
    (r"\d{4}(\D?)\d\d?\1\d\d?", "%Y{0}%m{0}%d"),
    (r"\d{4}()\W?[年년].*", "%Y-%m-%d"),
    (r"\d\d?(\D)\d\d?\D\d{2,4}", "%d{0}%m{0}%Y"),
    (r"\d\d?(?:[a-z]{2})?\.?([ -]).*", "%d{0}%B{0}%Y"),
    (r".*()", "%B %d, %Y"),
)


def _bits(count: int, *identity: object) -> int:
    digest = hashlib.sha256(" ".join(map(str, identity)).encode(errors="backslashreplace")).digest()
    return int.from_bytes(digest[:4]) >> (32 - count)


def _symbols(value: str) -> str:
    return re.sub(r"[\W_]", "", folded(value))


def _syllables(identity: str) -> str:
    """Spell eight bits. A word has no more, since a list of names would otherwise undo it."""
    number = _bits(8, "word", identity)
    alphabets = enumerate((CONSONANTS, VOWELS) * 2)
    return "".join(letters[number >> 2 * place & 3] for place, letters in alphabets)


def _name(text: str, whole: str) -> str:
    def replaced(match: re.Match[str]) -> str:
        word = match[0].rstrip(".")
        if match[0].lower() in _TITLES or (word in PARTICLES and word != text):
            return match[0]
        if len(word) == 1 and word.isascii():
            return ("X" if word.isupper() else "x") + match[0][1:]
        # `O'Neill` is `Neill`, and `Müller` is `Mueller` and `Muller`.
        new = "Anon" + _syllables(re.sub("^[odl]['’]|(?<=[aou])e|['’]", "", folded(word)))
        new = new.upper() if word.isupper() else new.lower() if word.islower() else new
        return new + match[0][len(word) :]

    return re.sub(_NAME_WORD, replaced, text)


def _email(text: str, whole: str) -> str:
    local = f"person.{_bits(16, 'email', whole.lower()):04x}"
    return local if text == whole.partition("@")[0] else f"{local}@example.com"


def _serial(number: int, length: int, zeros: int = 4) -> str:
    """Write a number in `length` digits, of which at least the first `zeros` are 0."""
    unit = 10 ** (min(max(length - zeros, 1), 5) - 1)
    return str(2 * unit + number % (8 * unit)).zfill(length)


def _laid_out(symbols: str, layout: str) -> str:
    """Put the last of `symbols` in place of the layout's letters and digits."""
    size = sum(map(str.isalnum, layout))
    remaining = iter(symbols.zfill(size)[-size:])
    return "".join(next(remaining) if mark.isalnum() else mark for mark in layout)


def _phone(text: str, whole: str) -> str:
    if extension := re.search(_EXTENSION, text):
        return _phone(text[: extension.start()], whole) + extension[0]
    whole = re.sub(_EXTENSION, "", whole)
    country, national = country_and_number(whole)
    number, digits = _bits(16, "phone", national), digits_of(text)
    is_american = country in ("", "1") and re.fullmatch(r"[2-9]\d{9}", national)
    if is_american and not digits_of(whole).startswith("0"):
        return _laid_out(f"1{300 + number // 100}55501{number % 100:02}", text)
    if len(digits) < _LOCAL_DIGITS:
        return _laid_out(digits_of(_phone(whole, whole)), text)
    code = country_and_number(text)[0] if text.lstrip("(").startswith("+") else ""
    serial = _serial(number, len(national)).zfill(len(digits) - len(code))
    # A number that began with another digit than 0 may be a JSON number, and must stay one.
    return _laid_out(serial if digits[0] == "0" else f"{code}1{serial[1:]}", text)


def _card(text: str, whole: str) -> str:
    digits = digits_of(whole)
    body = "4" + _serial(_bits(16, "card", digits), len(digits) - 2)
    return _laid_out(body + str(standard("luhn").calc_check_digit(body)), text)


def _iban(text: str, whole: str) -> str:
    old = _symbols(whole).upper()
    serial = iter(_serial(_bits(16, "iban", old), len(digits_of(old[4:]))))
    account = "".join(next(serial) if symbol.isdigit() else "X" for symbol in old[4:])
    check_digits = standard("iban").calc_check_digits(f"{old[:2]}00{account}")
    return _laid_out(f"{old[:2]}{check_digits}{account}", text)


def _national_id(text: str, whole: str) -> str:
    old = _symbols(whole)
    digits = _serial(_bits(16, "id", old), len(digits_of(old)), 4 if old.isdigit() else 2)
    serial = iter(f"1{digits[1:]}" if text.isdigit() and len(text) == len(old) else digits)
    return _laid_out("".join(next(serial) if mark in "0123456789" else "X" for mark in old), text)


def _ip_address(text: str, whole: str) -> str:
    number = _bits(16, "ip", text.lower())
    return f"2001:db8::1:{number:x}" if ":" in text else f"198.19.{number >> 8}.{number & 255}"


def _address_part(text: str, whole: str = "") -> str:
    symbols = _symbols(text)
    return str(10 + _bits(16, "part", symbols) % 90).zfill(3 if len(symbols) <= 4 else 5)


def _address(text: str, whole: str) -> str:
    written, parts = parts_of(text), parts_of(whole)
    house = f"{100 + _bits(8, 'house', parts.house, *parts.street)} " if written.house else ""
    unit = f", Unit {_address_part(written.unit)}" if written.unit else ""
    town = f", Exampleton, {_address_part(written.postcode)}" if written.postcode else ""
    return f"{house}Example{_syllables(' '.join(parts.street))} Street{unit}{town}"


def _birth_date(text: str, whole: str) -> str:
    meant = readings(text)
    days = sorted(readings(whole), key=lambda day: day not in meant)
    # A day up to the 12th reads as a date whichever of day and month comes first.
    year, rest = divmod(_bits(8, "date", *(days[0] if days else [whole])), 144)
    date = datetime.date(1901 + year, rest // 12 + 1, rest % 12 + 1)
    if len(text) == 4:
        return str(date.year)
    if re.match(r"\d{4}, ", text):
        return f"{date.year}, {date.month}, {date.day}"
    match, layout = next((m, f) for shape, f in _DATE_LAYOUTS if (m := re.fullmatch(shape, text)))
    if layout.startswith("%d{0}%m") and days and int(text.split(match[1])[0]) != days[0].day:
        layout = "%m{0}%d{0}%Y"
    return date.strftime(layout.format(match[1]))


_WRITERS: dict[Rule, Callable[[str, str], str]] = {
    rules.PII_NAME: _name,
    rules.PII_EMAIL: _email,
    rules.PII_PHONE: _phone,
    rules.PII_CARD: _card,
    rules.PII_IBAN: _iban,
    rules.PII_NATIONAL_ID: _national_id,
    rules.PII_IP_ADDRESS: _ip_address,
    rules.PII_ADDRESS: _address,
    ADDRESS_PART: _address_part,
    rules.PII_BIRTH_DATE: _birth_date,
}


def pseudonym(rule: Rule, text: str, whole: str = "") -> str:
    """Return the pseudonym for a value, or for a text that is an echo of the value `whole`."""
    if rule in _WRITERS:
        return _WRITERS[rule](text, whole or text)
    return format_mask(rule.short_name, FIRST_SERIAL + _bits(16, rule.name, _symbols(text)))
