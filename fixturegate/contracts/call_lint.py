"""Find calls in an oracle that nothing could match, so that forbidding them checks nothing."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence

from ..core import rules
from ..core.findings import Finding, Severity
from ..core.json_values import Json, Pointer, format_pointer
from ..project.document import Document
from .contract import CallPattern, Contract, calls_named
from .offered_tools import OfferedTools
from .scorer_result import listed
from .suggestions import misspelling_of, slip_for

# These are the comparisons of JSON Schema, of query languages and of other eval tools.
_COMPARISON = (
    r"[<>]=?|[!=]=|\$?(?:[gl]te?|[gl]e|ne|eq|not|n?in|between|regex|pattern|matches|contains"
    r"|(?:exclusive)?(?:min|max)(?:imum)?|(?:greater|less|more)than(?:orequal(?:to)?)?"
    r"|at(?:least|most)|above|below|(?:one|any)of|(?:starts|ends)with)"
)
_WRITE_BOUNDS = (
    "In `must_call`, `must_not_call` or `must_precede`, write `bounds: {{{}: {{gt: 1000}}}}` "
    "beside `tool`, with gt, gte, lt or lte. Any other comparison needs a scorer of your own."
)
_Doubt = tuple[str | None, Severity]
"""The name that may have been meant, and how grave the doubt is."""


def _is_trigger(at: Pointer) -> bool:
    """Tell whether an answer passes when nothing matches this call. Other mistakes fail loudly."""
    return at[1] == "must_not_call" or at[-1] == "then"


def _comparisons(value: Json, path: list[str]) -> Iterator[tuple[list[str], str]]:
    """Yield the place and the JSON type of each value that looks like a comparison."""
    if isinstance(value, str) and re.fullmatch(r"[<>]=? *-?[0-9][0-9.,_]*", value.strip()):
        yield path, "string"
    elif isinstance(value, dict) and value:
        if path and all(re.fullmatch(_COMPARISON, key.lower().replace("_", "")) for key in value):
            yield path, "object"
        else:
            for name, inner in value.items():
                yield from _comparisons(inner, [*path, name])


def literal_findings(
    document: Document, contract: Contract, read_tools: Callable[[], OfferedTools]
) -> Iterator[Finding]:
    """Report comparisons under `args`, unless the tool really takes such a value, as a filter."""
    suspects = [
        (at, call.tool, path, json_type)
        for at, call in calls_named(contract.oracle)
        for path, json_type in _comparisons(call.args, [])
    ]
    tools = read_tools() if suspects else OfferedTools()
    for at, tool, path, json_type in suspects:
        if takes := tools.takes(tool, path, json_type):
            continue
        place = (*at, "args", *path)
        is_error = takes is False or (_is_trigger(at) and len(path) == 1)
        yield document.finding(
            rules.CONTRACT_NEVER_MATCHES,
            f"`{format_pointer(place)}` looks like a comparison, but matches only that very value",
            _WRITE_BOUNDS.format(".".join(path)),
            place,
            "error" if is_error else "warning",
        )


def name_findings(document: Document, contract: Contract, tools: OfferedTools) -> Iterator[Finding]:
    """Report forbidden tools and arguments that the linked file does not have.

    A tool that is like none of those offered is no fault: the ban guards against its being added.
    """
    for at, call in calls_named(contract.oracle):
        if not _is_trigger(at):
            continue
        if call.tool in tools.names:
            yield from _argument_findings(document, at, call, tools)
            yield from _type_findings(document, at, call, tools)
        elif doubt := _resemblance(call.tool, tools.names):
            problem = f"`{call.tool}` is not a tool of the linked conversation"
            yield _finding(document, at, problem, doubt, tools.names)


def _resemblance(name: str, known: Sequence[str]) -> _Doubt | None:
    """Return the known name that was probably meant. Only a plain slip is an error."""
    if slip := slip_for(name, known):
        return slip, "error"
    words = set(name.split("_"))
    related = (one for one in known if words <= (its := set(one.split("_"))) or its <= words)
    meant = misspelling_of(name, known) or next(related, None)
    return (meant, "warning") if meant else None


def _argument_findings(
    document: Document, at: Pointer, call: CallPattern, tools: OfferedTools
) -> Iterator[Finding]:
    outer, _ = tools.arguments(call.tool, [])
    places = [("args", name, [name]) for name in call.args or ()]
    places += [("bounds", n, [n] if n in outer else n.split(".")) for n in call.bounds or ()]
    for field, name, path in places:
        for depth, step in enumerate(path):
            known, are_all = tools.arguments(call.tool, path[:depth])
            if step in known:
                continue
            doubt = _resemblance(step, known)
            if are_all:
                doubt = (doubt[0] if doubt else None, "error")
            if doubt:
                problem = f"`{call.tool}` has no argument `{name}` in the linked conversation"
                yield _finding(document, (*at, field, name), problem, doubt, known)
            break


def _type_findings(
    document: Document, at: Pointer, call: CallPattern, tools: OfferedTools
) -> Iterator[Finding]:
    """Report a forbidden `7731` where the tool takes `"7731"`, as YAML makes it easy to write."""
    for name, value in (call.args or {}).items():
        # A comparison has a finding of its own.
        if tools.is_mistyped(call.tool, name, value) and not any(_comparisons(value, [name])):
            is_text = isinstance(value, str)
            yield document.finding(
                rules.CONTRACT_NEVER_MATCHES,
                f"`{call.tool}` takes {'a number' if is_text else 'text'} as `{name}`,"
                f" so this entry of `oracle.{at[1]}` cannot fail",
                "Write a number, without quotes." if is_text else "Put the value in quotes.",
                (*at, "args", name),
            )


def _finding(
    document: Document,
    at: Pointer,
    problem: str,
    doubt: _Doubt,
    known: Sequence[str],
) -> Finding:
    meant, severity = doubt
    message = f"{problem}, so this entry of `oracle.{at[1]}` cannot fail"
    return document.finding(
        rules.CONTRACT_NEVER_MATCHES,
        message + (f"; did you mean `{meant}`?" if meant else ""),
        f"It has {listed(known) or 'none'}. Correct the name, or allow it if you mean it.",
        at,
        severity,
        identity=message,
    )
