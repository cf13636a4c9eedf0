"""Cards, IBANs and national ids, confirmed by their check digits."""

from __future__ import annotations

import re
from collections.abc import Iterator
from importlib import import_module
from typing import Any

from ...core import rules
from ..hits import Hit
from ..placeholders import digits_of, is_filler_number
from .detector import Detector, Places, Trigger
from .nearby_text import follows, inside_blob, is_reference_number, stands_alone

_CARD = r"\d{13,19}+|\d{4}([ .-])(?:\d{4}\1\d{4}\1\d(?:\d{3}(\1\d{3}\b)?)?|\d{6}\1\d{4,5})"
_NETWORKS = r"(?:4\d|5[1-5]|2[2-7]|35|6[0245])\d{14}|3[47]\d{13}"
# Many other numbers would pass for Maestro, Diners or a rare length, so these need more proof.
_RARE_NETWORKS = r"4\d{12}|[4-6]\d{15}(?:\d{3})?|3[0689]\d{12}"
# Payment providers publish these for tests. Those that are mostly one digit need no listing.
_TEST_CARDS = (
    "378282246310005 371449635398431 378734493671000 30569309025904 38520000023237 "
    "6011000990139424 3566002020360505 4012888888881881 5200828282828210 4000056655665556 "
    "4532015112830366 5425233430109903 2223003122003222 3056930009020004 3530111333300000"
)
_SAMPLE_IBANS = (
    "DE89370400440532013000 GB82WEST12345698765432 GB29NWBK60161331926819 GB33BUKB20201555555555 "
    "FR1420041010050500013M02606 NL91ABNA0417164300 BE68539007547034 ES9121000418450200051332 "
    "CH9300762011623852957 AT611904300234573201 IT60X0542811101000000123456"
)
_SAMPLE_IDS = ("078051120", "219099999", "987654321", "111223333")

# These layouts are distinctive enough without a label. Each has its module of `stdnum`.
_NATIONAL_ID_LAYOUTS = (
    (r"\d{3}-\d\d-\d{4}", "us.ssn"),
    (r"9\d\d-\d\d-\d{4}", "us.itin"),
    (r"\d{3}\.\d{3}\.\d{3}-\d\d", "br.cpf"),
    (r"\d{8}-?[A-Z]", "es.dni"),
    (r"[XYZ]\d{7}[A-Z]", "es.nie"),
    (r"[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z]", "it.codicefiscale"),
    (r"[12] \d\d \d\d \d[\dAB] \d{3} \d{3} \d\d", "fr.nir"),
    (r"(?:19\d|20[01]|\d)\d{5}[-+]\d{4}", "se.personnummer"),
    (r"\d{6}[-+A]\d{3}[\dA-Y]", "fi.hetu"),
    (r"\d\d\.\d\d\.\d\d-\d{3}\.\d\d", "be.nn"),
    (r"756\.\d{4}\.\d{4}\.\d\d", "ch.ssn"),
    (r"\d{6}(?:19|20)\d{9}[\dX]", "cn.ric"),
    (r"\d{6}-[1-4]\d{6}", "kr.rrn"),
    (r"[2-9]\d{3} \d{4} \d{4}(?! \d)", "in_.aadhaar"),
    (r"[A-Z]{3}P[A-Z]\d{4}[A-Z]", "in_.pan"),
    (r"[A-Z]{4}\d{6}[HM][A-Z]{5}[A-Z\d]\d", "mx.curp"),
    (r"[A-CEGHJ-PR-TW-Z][A-CEGHJ-NPR-TW-Z] ?\d\d ?\d\d ?\d\d ?[A-D]", ""),  # British: no checksum.
)


def standard(name: str) -> Any:
    """Return a module of `stdnum`, which takes 12 ms to load and so is not imported sooner."""
    return import_module(f"stdnum.{name}")


def _is_valid(module: str, number: str, **options: bool) -> bool:
    return bool(standard(module).is_valid(number, **options))


def cards(text: str, places: Places) -> Iterator[Hit]:
    for place, end in places:
        match = re.compile(_CARD).search(text, place, end + 16)
        if match is None:
            continue
        start = match.start()
        # Three more digits may be the end of a long number, or the security code.
        for stop in (match.end(), match.start(2)) if match[2] else (match.end(),):
            if _is_card(text, start, stop):
                yield Hit(start, stop, rules.PII_CARD, text[start:stop])
                break


def _is_card(text: str, start: int, end: int) -> bool:
    digits = digits_of(text[start:end])
    is_usual = re.fullmatch(_NETWORKS, digits)
    if not (is_usual or re.fullmatch(_RARE_NETWORKS, digits)) or not stands_alone(text, start, end):
        return False
    is_patterned = len(set(digits[:-4])) <= 3 and bool(
        re.search(r"(\d\d)\1{3}|(\d{3})\2\2", digits)
    )
    if is_patterned or is_filler_number(digits) or digits in _TEST_CARDS.split():
        return False
    said_to_be_one = follows(text, start, r"(?i:card|\bpan\b|\bcc|visa|amex)[^,;\d]{0,24}")
    looks_like_one = is_usual or end - start > len(digits) > 13
    if not said_to_be_one and (is_reference_number(text, start) or not looks_like_one):
        return False
    return _is_valid("luhn", digits)


def ibans(text: str, places: Places) -> Iterator[Hit]:
    for start, _ in places:
        shape = re.compile(r"\w{15,34}+|\w{4}(?:[ -]\w{4}\b){2,7}(?:[ -]\w{1,3}\b)?", re.ASCII)
        match = shape.match(text, start)
        if match is None or inside_blob(text, start):
            continue
        # A short word may follow the last group.
        for group in reversed(list(re.finditer(r"\w+", match[0]))):
            value = match[0][: group.end()]
            compact = re.sub("[ -]", "", value).upper()
            is_long_enough = len(compact) >= 15 and len(digits_of(compact)) >= 9
            if is_long_enough and _is_valid("iban", compact, check_country=False):
                if compact not in _SAMPLE_IBANS and not is_filler_number(digits_of(compact[4:])):
                    yield Hit(start, start + len(value), rules.PII_IBAN, value)
                break


def national_ids(text: str, places: Places) -> Iterator[Hit]:
    for start, _ in places:
        if inside_blob(text, start):
            continue
        for shape, module in _NATIONAL_ID_LAYOUTS:
            match = re.compile(shape).match(text, start)
            if not match or is_sample_id(match[0]) or not stands_alone(text, *match.span()):
                continue
            continues_a_number = " " in match[0] and follows(text, start, r"\d ")
            if continues_a_number or is_reference_number(text, start):
                continue
            if not module or _is_valid(module, match[0]):
                yield Hit(*match.span(), rules.PII_NATIONAL_ID, match[0])
                break


def is_sample_id(value: str) -> bool:
    """Whether a national id is blanked out, a filler or a well-known sample."""
    digits = digits_of(value)
    is_blanked = value.startswith("XXX") or ("X" in value and digits.startswith("00"))
    is_filler = is_filler_number(digits) or digits.startswith("00000")
    return is_blanked or is_filler or digits in _SAMPLE_IDS


CARDS = Detector(
    cards,
    Trigger(
        r"(?:^|[^A-Za-z0-9.-]|(?:^|\D)\.|(?:^|[^0-9a-f]|[g-z][a-f])-)"
        r"[2-6]\d{3}(?:\d{9}|[ .-]\d{4,6}[ .-]\d{4})"
    ),
    (rules.PII_CARD,),
)
IBANS = Detector(
    ibans,
    Trigger(r"\b(?:[A-Z]{2}\d\d(?:[ -]?[A-Z0-9]){5}|[a-z]{2}\d\d(?: \w{4} \d{4}|\w{4}\d{8,22}\b))"),
    (rules.PII_IBAN,),
)
NATIONAL_IDS = Detector(
    national_ids,
    Trigger(
        r"\b(?:\d{3}-\d\d-\d{4}|\d{3}\.\d{3}\.\d{3}-|\d{6}[-+A]\d{3}|\d{8}-?[A-Z]\b|756\.\d{4}"
        r"|[A-Z]{1,6} ?\d\d ?(?:\d\d ?\d\d|[A-Z]\d\d)|[A-Z]{5}\d{4}|\d{4} \d{4} \d{4}"
        r"|(?:19|20)\d{6}[-+]\d{4}(?:[^\w-]|$)|[12] \d\d \d\d \d[\dAB] |\d{6}(?:19|20)\d\d[01]\d{6}"
        r"|\d\d\.\d\d\.\d\d-\d{3})"
    ),
    (rules.PII_NATIONAL_ID,),
)
