"""Replace what a function does, wherever a framework has put a reference to it."""

from __future__ import annotations

import contextlib
import inspect
import sys
import typing
from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import Enum
from types import FunctionType
from typing import Any

from ..core.conversation import Call
from ..core.errors import note_caught
from ..core.json_values import Json
from ..read.python_objects import as_json
from ..syntax.json_text import as_text, dumps
from .reprs import data_in

_HOLDERS = ("func", "coroutine", "function", "__func__", "__wrapped__")
"""The attributes in which a framework's tool, a method or a decorator keeps its function."""
_NOTHING = ("None", "null", "")
# The new code must have the same free variables as the code that it replaces.
_TEMPLATE = """
def outer({free}):
    {kind} stub(*_stub_args, _stub_answer, **_stub_kwargs):
        [{free}] if _stub_answer is None else None
        return _stub_answer(*_stub_args, **_stub_kwargs)
    return stub
"""


def function_in(holder: object) -> FunctionType:
    """Return the plain function inside a tool or its decorators. Raises `TypeError` if none is."""
    inner = (getattr(holder, name, None) for name in _HOLDERS)
    if found := next(filter(callable, inner), None):
        return function_in(found)
    is_generator = inspect.isgeneratorfunction(holder) or inspect.isasyncgenfunction(holder)
    if not isinstance(holder, FunctionType) or is_generator:
        raise TypeError("`stub` takes a function that returns its result, or a tool made of one")
    return holder


@contextlib.contextmanager
def answering(function: FunctionType, answer: Callable[..., object]) -> Iterator[None]:
    """Have `answer` take the function's calls within the block.

    The function's code is swapped, since a framework keeps the function itself and so would not
    notice another under its name.
    """
    code, defaults, own = function.__code__, function.__kwdefaults__, vars(function).copy()
    kind = "async def" if inspect.iscoroutinefunction(function) else "def"
    names: dict[str, Any] = {}
    exec(_TEMPLATE.format(kind=kind, free=", ".join(code.co_freevars)), names)
    # An agent that is built inside the block makes the tool's schema from the signature.
    vars(function)["__signature__"] = inspect.signature(function)
    function.__code__ = names["outer"](*code.co_freevars).__code__
    function.__kwdefaults__ = {"_stub_answer": answer}
    try:
        yield
    finally:
        function.__code__, function.__kwdefaults__, function.__dict__ = code, defaults, own


def closest(calls: Sequence[Call], args: Sequence[object], kwargs: Mapping[str, object]) -> int:
    """Return the index of the first call that best fits these arguments, whatever their names."""
    given = {_spelt(value) for value in (*args, *kwargs.values())}
    missing = [sum(_spelt(value) not in given for value in c["args"].values()) for c in calls]
    return missing.index(min(missing))


def _spelt(value: object) -> str:
    """Return one text for an argument and for what a framework makes of it, such as a `UUID`."""
    value = value.value if isinstance(value, Enum) else value
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    is_data = isinstance(value, list | dict) or hasattr(value, "model_dump")
    return dumps(as_json(value, whole=True), sort=True).decode() if is_data else str(value)


def as_returned(function: FunctionType, output: Json) -> object:
    """Return a recorded output as the type that the function says it returns.

    Raises `ValueError` if it cannot be one.
    """
    # Every SDK and framework has loaded pydantic, which knows dataclasses and typed dicts too.
    pydantic = sys.modules.get("pydantic")
    try:
        wanted = typing.get_type_hints(function).get("return", Any)
        adapter = pydantic.TypeAdapter(wanted) if pydantic else None
    except (NameError, TypeError, RuntimeError) as error:
        note_caught(error)  # The annotation names a type that cannot be looked up, or built.
        return data_in(output)
    if wanted is str:
        return as_text(output)
    if adapter is None:
        return data_in(output)
    with contextlib.suppress(ValueError):
        return adapter.validate_python(None if output in _NOTHING else data_in(output))
    return adapter.validate_python(as_text(output))
