"""Labelled values in text: prose, headers, queries, source code, reprs, XML, broken JSON."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...core import rules
from ..hits import Hit
from . import label_words, labels
from .addresses import address_at
from .credentials import looks_random
from .dates import DATE
from .detector import NON_ASCII, Detector, Places, Trigger, in_alphabetical_order
from .labels import HEADER_KINDS, LabelKind, kind_of, labelled_hits
from .nearby_text import follows
from .person_names import name_at
from .tables import TextTables

# In a repr, a value stands inside its type.
_WRAPPER = r"(?:SecretStr|PhoneNumber|(?:\w+\.)?(?:Timestamp|[Dd]ate(?:[Tt]ime)?))\(|<Date: "
# This is what may stand between a label and its value. A `loose` link is a space, `is` or `was`.
_LINK = (
    r"""[\]*"'`]*+(?:[\s,]{1,64}+["']? *value["']?\s*+[:=]|\s*+(?::=|=>|[:=])|>"""
    r"""|(?<=["'])\s*+,|(?<=")[ \r]*+\n[ \r]*+\n"""
    r"""|(?P<loose> ++(?:is|was)\b:?|(?=[ #])(?!#\d+›)))[ #]?#?[\s*]{0,64}+"""
    rf"""(?:- |\[\s*+|{_WRAPPER})?(?:[bru]?(?P<quote>["'`]))?"""
)
_UNQUOTED = {
    labels.AUTHORIZATION: r"""(?:(?:AWS4-[\w-]+|[A-Za-z-]{1,20}) +)?[^\s"'`<>,;&\\)\]}]++""",
    labels.COOKIE: r"""[^\n"'`]++""",
    labels.PASSWORD: r"""[^\s"'`<>;&\\]{1,128}+""",
    labels.BIRTH_DATE: DATE,
    labels.PHONE: r"\+?(?:[ ()./-]{0,3}\d){7,16}+",
    labels.NATIONAL_ID: r"[A-Z\d]++(?:[ ./+-](?:[A-Z]*+\d[A-Z\d]*+|[A-Z]\b(?! [a-z])))*+",
}
_LONGEST = 4096
# A semicolon or an ampersand ends a password only in a field, that is, after an equals sign.
_PASSWORD_IN_PROSE = r"""[^\s"'`<>\\]{1,128}+"""
_EAST_ASIAN_ADDRESS = r"[\u3003-\ud7a3][\u3003-\ud7a3\uff0d-\uff19\d -]{4,60}[\u3003-\ud7a3\d]"
_UNQUOTED_TOKEN = r"(?:Bearer )?[\w.~+/:|%!*$#@^-]*[\w+/~-]={0,2}+(?![\w(\[=])"
_REST_OF_LINE = r"""[^\n"<>|;{}]{8,120}?(?=\.? *(?:[\n"<>|;}]|\Z)|(?<=\w{4})\. )"""


def labelled_values(text: str, places: Places) -> Iterator[Hit]:
    cookies_end = 0
    tables = TextTables(text)
    for start, _ in places:
        if text[start : start + 6].lower() == "cookie":
            # A cookie header runs to the end of its line, so one look at a line is enough.
            if start < cookies_end:
                continue
            cookies_end = start + len(re.split(r"""[\n"']""", text[start : start + 512])[0])
        if not _is_in_report_address(text, start):
            yield from _after_label(text, start)
        yield from tables.hits_below(start)


def _is_in_report_address(text: str, start: int) -> bool:
    """Whether this is in the URL to which a site has every visitor's browser send reports."""
    before = text[max(0, start - 300) : start]
    return "report-uri" in before and re.search(r"report-uri +[^\s;]*\Z", before) is not None


def names_after_roles(text: str, places: Places) -> Iterator[Hit]:
    """Yield the name after a role, as in `customer: …`."""
    for start, _ in places:
        yield from _after_label(text, start)


def _after_label(text: str, start: int) -> Iterator[Hit]:
    """Yield the hits in the value after the label that `start` points into.

    The label may end at any of the next few words, so each is tried.
    """
    first = start - len(re.split(r"[^\w .\[-]", text[max(0, start - 32) : start])[-1])
    ends = [word.end() for word in re.compile(r"\w+").finditer(text, start, start + 64)][:5]
    for end in ends:
        link = re.compile(_LINK).match(text, end)
        if link and (kind := kind_of(text[first:end])):
            if "," in link[0] and "value" not in link[0] and not _is_header_pair(text, kind, link):
                return
            if hits := [*_value_hits(text, kind, link)]:
                yield from hits
                return
        if text[end : end + 1] not in " .'-[":
            return


def _is_header_pair(text: str, kind: LabelKind, link: re.Match[str]) -> bool:
    """Whether this is a pair like `("api-key", "…")`, not two neighbours in a list of words."""
    opens_pair = follows(text, link.start(), r"""[(\[]\s*b?["'] *[\w-]+|["'] *\w+-[\w-]+""")
    return kind in HEADER_KINDS and bool(link["quote"]) and opens_pair


def _value_hits(text: str, kind: LabelKind, link: re.Match[str]) -> Iterator[Hit]:
    start, is_loose = link.end(), link["loose"] is not None
    if is_loose and kind in (labels.PERSON, labels.STREET):
        return
    if quote := link["quote"]:
        value = text[start : start + _LONGEST].partition(quote)[0]
        value = value if kind in (labels.ADDRESS, labels.STREET) else value.partition("\n")[0]
    elif link[0].startswith(">"):
        value = text[start : start + _LONGEST].partition("<")[0]
    else:
        value = _unquoted_value(text, kind, start, is_loose, link[0])
    for hit in labelled_hits(kind, value):
        yield hit.moved(start)


def _unquoted_value(text: str, kind: LabelKind, start: int, is_loose: bool, link: str) -> str:
    """Return the value at `start` that has no quotes to end it, or an empty string.

    In prose and code, more proof is needed than for a quoted value.
    """
    if kind in (labels.NAME, labels.PERSON):
        return "" if link.strip(" *") == "=" != link else name_at(text, start)
    if kind in (labels.ADDRESS, labels.STREET):
        is_wide = text[start : start + 1] >= "\u3003"
        if is_wide and (address := re.compile(_EAST_ASIAN_ADDRESS).match(text, start)):
            return address[0]
        line = None if is_loose else re.compile(_REST_OF_LINE).match(text, start)
        return address_at(text, start) or (
            line[0]
            if line and re.search(r"\d.*,.*\d|^\d+ [A-Z].*(?:,| [A-Z]{2,3} \d{4})", line[0])
            else ""
        )
    in_prose = kind is labels.PASSWORD and "=" not in link
    shape = _PASSWORD_IN_PROSE if in_prose else _UNQUOTED.get(kind, _UNQUOTED_TOKEN)
    match = re.compile(shape).match(text, start, start + _LONGEST)
    value = match[0] if match else ""
    if kind is labels.PASSWORD:
        value = value.rstrip(".,:;)]}")
        is_next_variable = "\n" in link and re.match(r"[A-Z_]+=", value)
        is_code = is_next_variable or re.match(r"[)}\]]*[\w.]*[(\[]|:\w+(?::|$)", value)
        is_word = re.fullmatch(r"[^\W\d]++(?:[-./'’][^\W\d]++)*+[!?:*]*", value)
        is_setting = link == "=" and "_" not in value and "." not in value
        is_count = is_loose and not link.strip() and not re.search("[A-Za-z]", value)
        if is_code or is_count or (is_word and not is_setting and not looks_random(value, 12)):
            return ""
    return value


_GAP = "[ _.-]*"
_ASSIGN = r"""[\]*"'`]*\s*[:=>]"""
NAME_FOLLOWS = rf"""{_ASSIGN}+[\s*]*["'`]?\s*[A-Z{NON_ASCII}{{\[]"""


def _label_trigger() -> str:
    words = in_alphabetical_order("|".join(labels.WORDS.values()).replace(r"\b", ""))
    links = (
        _ASSIGN,
        r"""["']\s*[,}\]]|"[ \r]*\n[ \r]*\n|["']?\s+value[:=]""",  # Pairs and multipart forms.
        r" +(?:is|was)\b|[ #]+(?:[A-Z][a-z]+ )?[\w(+-]*\d",
    )
    label = label_words.with_gaps(f"(?i:(?:{words}){label_words.SUFFIX}_)", _GAP)
    names = label_words.with_gaps(f"(?i:{label_words.PERSON}|{label_words.ANY_NAME})", _GAP)
    # A column's heading ends in one of these, in a text or in a JSON list.
    heading = r"""[*`"]* *(?:[|\t]|</t[hd]>)|\r?\n|[,;](?:\b|")|"\s*[,\]]\s*["\[\],]"""
    labelled = rf"{label}\d?(?:{'|'.join(links)}|{heading})"
    return rf"{labelled}|{names}(?:{heading})|[A-Z]_KEY{_ASSIGN}|\)\s*(?:VALUES|values)"


# `json_labels` reports the same rules, and it too runs only where these triggers fire.
LABELLED_VALUES = Detector(
    labelled_values,
    Trigger(_label_trigger(), is_word_list=True),
    (
        rules.SECRET_AUTHORIZATION,
        rules.SECRET_CREDENTIAL,
        rules.SECRET_EDGE_COOKIE,
        rules.SECRET_ORGANISATION_ID,
        rules.SECRET_PASSWORD,
        rules.SECRET_SESSION_COOKIE,
        rules.PII_ADDRESS,
        rules.PII_BIRTH_DATE,
        rules.PII_NAME,
        rules.PII_NATIONAL_ID,
        rules.PII_PHONE,
    ),
)
NAMES_AFTER_ROLES = Detector(
    names_after_roles,
    Trigger(
        rf"(?i:{label_words.with_gaps(label_words.PERSON_RECORD, _GAP)})\d?"
        rf'(?:",\s*"value)?{NAME_FOLLOWS}',
        is_word_list=True,
    ),
    LABELLED_VALUES.rules,
)
