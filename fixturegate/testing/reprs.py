"""Read a tool's result that was sent as Python prints it, as the Agents SDK and LangChain do."""

from __future__ import annotations

import ast
import re
import warnings
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from ..core.errors import note_caught
from ..core.json_values import Json, map_json
from ..syntax.json_text import dumps

_STRING = r""""(?:[^"\\\n]++|\\.)*+"|'(?:[^'\\\n]++|\\.)*+'"""
# Python's syntax lacks an enum's `<State.PAID: 'paid'>`, a local class's name, and the spaces that
# pydantic puts between a model's fields.
_NOT_PYTHON = re.compile(
    rf"{_STRING}|<[\w.|]+: (?P<member>{_STRING}|-?\d+)>|(?P<local>\.<locals>)"
    r"|(?<!,)(?P<gap> )(?=\w+=)"
)
_START = re.compile(r"[{\[(]|[\w.<>]+\(|(?P<field>\w+=)")
# Of a tool that returns nothing, pydantic-ai sends no text at all.
_PYTHON_WORDS = {"True": "true", "False": "false", "None": "null", "": "null"}
_LONGEST = 1_000_000
_TEXT_TYPES = r"UUID|Decimal|ObjectId|ULID|\w*Path|\w*Url"
_TIME_TYPES = {"datetime": datetime, "date": date, "time": time}
_TIMESTAMP = re.compile(r"(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d(?:\.\d+)?)(Z|[+-]\d\d:\d\d)?")


def data_in(output: Json) -> Json:
    """Return the data that a repr spells, as pydantic writes it in JSON, or else the output itself.

    The text is parsed, and never run.
    """
    if not isinstance(output, str) or len(output) > _LONGEST or not (start := _START.match(output)):
        return output
    source = _NOT_PYTHON.sub(_as_python, output)
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(f"Model({source})" if start["field"] else source, mode="eval")
        return _data(tree.body)
    except (SyntaxError, ValueError, TypeError, LookupError, ArithmeticError, OSError) as error:
        note_caught(error)
    except (RecursionError, MemoryError) as error:
        note_caught(error)  # The parser raises these for deep nesting.
    return output


def comparable(first: Json, second: Json) -> tuple[Json, Json]:
    """Return two outputs in the form that a value, its JSON and its repr have in common.

    Reprs of different classes stay as they are, since `Paid(n=5)` does not say `Declined(n=5)`.
    """
    if any(a != b for a, b in zip(_classes_in(first), _classes_in(second), strict=False)):
        return first, second
    return _common_form(first), _common_form(second)


def _classes_in(output: Json) -> list[str]:
    found = re.findall(rf"{_STRING}|\b(\w++)\((?=\w+=)", output) if isinstance(output, str) else ()
    return [name for name in found if name not in ("", "timedelta", "ZoneInfo")]


def _common_form(output: Json) -> Json:
    if isinstance(output, str) and output in _PYTHON_WORDS:
        return _PYTHON_WORDS[output]
    return map_json(data_in(output), _one_notation)


def _one_notation(value: Json) -> Json:
    """Return a timestamp with `T` and `Z`, however it was written. Return any other value as is."""
    if isinstance(value, str) and (found := _TIMESTAMP.fullmatch(value)):
        return f"{found[1]}T{found[2]}{(found[3] or '').replace('+00:00', 'Z')}"
    return value


def _as_python(found: re.Match[str]) -> str:
    return found["member"] or (", " if found["gap"] else "" if found["local"] else found[0])


def _data(node: ast.expr | None) -> Json:
    match node:
        case ast.Dict(keys, values):
            return {_key(key): _data(value) for key, value in zip(keys, values, strict=True)}
        case ast.List(items) | ast.Tuple(items):
            return [_data(item) for item in items]
        case ast.Set(items):
            return sorted(map(_data, items), key=dumps)  # A set's order changes from run to run.
        case ast.Constant(str() | int() | float() | None as value):
            return value
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)):
            return -number
        case ast.Name("inf" | "nan" as word):
            return float(word)
        case ast.Call():
            return _object(node)
    raise ValueError("it is not the repr of data")


def _key(node: ast.expr | None) -> str:
    key = _data(node)
    return key if isinstance(key, str) else dumps(key).decode()


def _object(call: ast.Call) -> Json:
    name = _name(call.func)
    fields = {str(one.arg): one.value for one in call.keywords}
    if name in _TIME_TYPES:
        zone = {"tzinfo": _zone(fields["tzinfo"])} if "tzinfo" in fields else {}
        fold = {"fold": _data(fields["fold"])} if "fold" in fields else {}
        return _one_notation(_TIME_TYPES[name](*map(_data, call.args), **zone, **fold).isoformat())
    if name == "timedelta":
        return _iso_duration(_duration(call))
    if re.fullmatch(_TEXT_TYPES, name):
        (text,) = map(_data, call.args)
        return text
    if name == "set" and not call.args:
        return []
    if call.args or not fields:
        raise ValueError("it has no fields")
    return {field: _data(value) for field, value in fields.items()}


def _duration(call: ast.Call) -> timedelta:
    lengths = {str(one.arg): _data(one.value) for one in call.keywords}
    return timedelta(*map(_data, call.args), **lengths)


def _iso_duration(length: timedelta) -> str:
    sign, length = "-" * (length.days < 0), abs(length)
    hours, rest = divmod(length.seconds, 3600)
    seconds = f"{rest % 60}.{length.microseconds:06}".rstrip("0").rstrip(".")
    amounts = zip(map(str, (hours, rest // 60, seconds)), "HMS", strict=True)
    clock = "".join(amount + unit for amount, unit in amounts if amount != "0")
    days = f"{length.days}D" if length.days else ""
    return f"{sign}P{days}T{clock}".removesuffix("T") if length else "PT0S"


def _name(node: ast.expr) -> str:
    return ast.unparse(node).rpartition(".")[2]


def _zone(node: ast.expr) -> tzinfo:
    match node:
        case ast.Attribute(attr="utc") | ast.Call(args=[ast.Name("UTC")]):
            return UTC
        case ast.Call(args=[ast.Call() as offset, *_]):
            return timezone(_duration(offset))
        case ast.Call(args=[seconds]):
            return timezone(timedelta(seconds=_data(seconds)))
        case ast.Call(keywords=[ast.keyword("key", ast.Constant(str(key)))]):
            return ZoneInfo(key)
    raise ValueError("its time zone is of an unknown kind")
