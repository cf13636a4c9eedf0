"""JSON that loses nothing: numbers keep their spelling and strings their lone surrogates."""

from __future__ import annotations

import json
import re

import orjson

from ..core import rules
from ..core.errors import InputError
from ..core.json_values import Json, map_json
from ..core.limits import MAX_DEPTH, MAX_JSON_VALUES, too_deep, too_many

_NEGATIVE_ZERO = re.compile(r"-0(?![.\deE])")
_CAUSES = (
    (r"(?:<{7}|={7}|>{7})", "a merge conflict marker", "Resolve the conflict."),
    (r"(?://|/\*|#)", "a comment, which JSON does not allow", "Remove the comment."),
    (r"['‘’“”]", "a quote that is not a plain double quote", 'Use ".'),
    (r"\Z", "the file ends too early", "Restore it or record it again."),
)


class SpeltFloat(float):
    """A number that orjson would write differently from the file, such as `1.10` or `1e5`."""

    __slots__ = ("spelling",)
    spelling: str


def _parse_float(spelling: str) -> float:
    number = float(spelling)
    if orjson.dumps(number) == spelling.encode():
        return number
    spelt = SpeltFloat(number)
    spelt.spelling = spelling
    return spelt


def _parse_int(spelling: str) -> float:
    return _parse_float(spelling) if spelling == "-0" else int(spelling)


_DECODER = json.JSONDecoder(parse_float=_parse_float, parse_constant=_parse_float)
_NEGATIVE_ZERO_DECODER = json.JSONDecoder(
    parse_float=_parse_float, parse_constant=_parse_float, parse_int=_parse_int
)


def _check_size(text: str) -> None:
    """Refuse too many values before parsing, as they take up to thirty times their text's size."""
    if len(text) > MAX_JSON_VALUES and sum(map(text.count, ",[{")) > MAX_JSON_VALUES:
        raise too_many("JSON values", MAX_JSON_VALUES)


def loads(text: str) -> Json:
    """Parse JSON, and Python's `NaN` and `Infinity`. Raises `InputError`."""
    _check_size(text)
    # A hook for integers is slow, and only `-0` needs one.
    decoder = _NEGATIVE_ZERO_DECODER if _NEGATIVE_ZERO.search(text) else _DECODER
    try:
        value = decoder.decode(text)
    except json.JSONDecodeError as error:
        raise _syntax_error(error) from None
    except RecursionError:
        raise too_deep() from None
    except ValueError:
        raise InputError(
            rules.INPUT_SYNTAX, "an integer has thousands of digits", "Store it as a string."
        ) from None
    _check_depth(value)
    return value


def loads_lines(text: str) -> list[Json]:
    """Parse JSON Lines, skipping blank lines. Raises `InputError`."""
    _check_size(text)
    values = []
    for number, line in enumerate(text.split("\n"), start=1):
        if line.strip():
            try:
                values.append(loads(line))
            except InputError as error:
                error.line = number
                raise
    return values


def has_object_lines(text: str) -> bool:
    """Tell whether a text starts with two lines that are objects, and so is not one JSON value."""
    end = text.find("\n", len(text) - len(text.lstrip()))
    first, following = text[: max(end, 0)].strip(), text[end : end + 100].lstrip()
    return first.startswith('{"') and first.endswith("}") and following.startswith("{")


def _check_depth(value: Json) -> None:
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        nested = [item for item in level if type(item) is dict or type(item) is list]
        if not nested:
            return
        level = [v for item in nested for v in (item.values() if type(item) is dict else item)]
    raise too_deep()


def _syntax_error(error: json.JSONDecodeError) -> InputError:
    rest = error.doc[error.pos : error.pos + 200].lstrip()
    before = error.doc[: error.pos].rstrip()
    cause = error.msg.removesuffix(" at").removesuffix(" starting")
    cause, remedy = cause[0].lower() + cause[1:], "Correct the syntax."
    position = error.pos
    if before.endswith(",") and rest.startswith(("]", "}")):
        cause, remedy, position = "a trailing comma", "Remove the comma.", len(before) - 1
    elif "trailing comma" in cause:
        cause, remedy = "a trailing comma", "Remove the comma."
    else:
        cause, remedy = next(
            ((what, how) for start, what, how in _CAUSES if re.match(start, rest)), (cause, remedy)
        )
    line, column = line_and_column(error.doc, position)
    return InputError(rules.INPUT_SYNTAX, f"not valid JSON: {cause}", remedy, line, column)


def line_and_column(text: str, offset: int) -> tuple[int, int]:
    """Return the line and the column of an offset, both counted from one."""
    return text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset)


def _encode_other(value: object) -> object:
    if isinstance(value, SpeltFloat):
        return orjson.Fragment(value.spelling)
    if isinstance(value, tuple):
        return list(value)
    if isinstance(value, bytes):
        return {"hex": value.hex()}
    raise TypeError(f"{type(value).__name__} is not JSON")


def dumps(value: Json, *, indent: bool = False, sort: bool = False) -> bytes:
    """Write UTF-8 JSON: compact, or indented by two with one value a line."""
    option = (orjson.OPT_INDENT_2 if indent else 0) | (orjson.OPT_SORT_KEYS if sort else 0)
    try:
        return orjson.dumps(value, default=_encode_other, option=option)
    except orjson.JSONEncodeError:
        return _dumps_unusual(value, option)


def _dumps_unusual(value: Json, option: int) -> bytes:
    """Write integers beyond 64 bits and lone surrogates, which orjson refuses."""
    # A noncharacter stands for a surrogate's `\u`. Doubling keeps any that the text has itself.
    stand_in = "\uffff"

    def writable(item: Json) -> Json:
        if isinstance(item, str):
            doubled = item.replace(stand_in, stand_in * 2)
            return re.sub(r"[\ud800-\udfff]", lambda m: f"{stand_in}{ord(m[0]):x}", doubled)
        return orjson.Fragment(str(item)) if type(item) is int else item

    prepared = map_json(value, writable, key=writable)
    text = orjson.dumps(prepared, default=_encode_other, option=option).decode()
    return re.sub(f"{stand_in}({stand_in})?", lambda m: m[1] or "\\u", text).encode()


def identity(value: Json) -> bytes:
    """Return bytes that are equal only for the same data, so `true`, `1` and `1.0` all differ."""
    # The bytes are copied, since thousands are kept and each result of orjson's holds 4 KB.
    return memoryview(dumps(value, sort=True)).tobytes()


def same(left: Json, right: Json) -> bool:
    """Return whether two values are the same data. Unlike `==`, this tells `true` from `1`."""
    return dumps(left, sort=True) == dumps(right, sort=True)


def as_text(value: Json) -> str:
    """Return a string as it is, and any other value as compact JSON."""
    return value if isinstance(value, str) else dumps(value).decode()
