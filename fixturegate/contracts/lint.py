"""What is wrong with one contract, going by its own text and the settings."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from datetime import date

from ..core import rules
from ..core.errors import note_caught
from ..core.findings import Finding
from ..core.json_values import Json, JsonObject, Pointer, format_pointer
from ..project.document import Document
from ..schemas import Violation, schema, violations
from . import oracle_lint
from .contract import (
    BUDGETS,
    BUILT_INS,
    DETERMINISTIC,
    JUDGE_TYPES,
    MIN_PASS_RATE,
    MIN_WEIGHTED,
    RUNS,
    WHOLE_ORACLE,
    Contract,
    calls_named,
)
from .discovery import scorer_entries
from .suggestions import meant_by, misspelling_of

_SCHEMA_RULES = {
    "missing": rules.CONTRACT_MISSING_FIELD,
    "unknown": rules.CONTRACT_UNKNOWN_FIELD,
    "invalid": rules.CONTRACT_INVALID_FIELD,
}
_MODEL_NAME = (
    r"(?:^|[/_-]|[^/]\.)(?:(?:chat)?gpt(?:[-_]?[0-9]|[-_]oss|(?=/))|o[134][-_](?:mini|pro)"
    r"|(?:claude|gemini|gemma|llama|mi[sx]tral|qwen|deepseek|grok)(?![a-z])"
    r"|(?:sonnet|opus|haiku|phi)[-_]?[0-9][-_.][0-9]|(?:sonnet|opus)[-_]?[0-9]/)"
)


def faults(value: Json) -> list[Violation]:
    """Return the reasons why a parsed file cannot be used as a `Contract`."""
    return violations("contract", value) or [
        Violation(at, "invalid", f"`{format_pointer(at)}` must be a finite number", "")
        for at, number in _limits(value)
        if not -1e300 < number < 1e300
    ]


def _limits(value: JsonObject) -> Iterator[tuple[Pointer, float]]:
    """Yield each budget, threshold, weight and bound, with its place in the contract."""
    for name in BUDGETS:
        yield ("budgets", name), value["budgets"][name]
    for index, scorer in enumerate(value["scorers"]):
        yield ("scorers", index, "threshold"), scorer["threshold"]
        yield ("scorers", index, "weight"), scorer.get("weight", 0)
    yield from (((name,), value.get(name, 0)) for name in (MIN_WEIGHTED, MIN_PASS_RATE))
    for at, call in calls_named(value["oracle"]):
        for name, limits in (call.bounds or {}).items():
            yield from (((*at, "bounds", name, key), limit) for key, limit in limits.items())


def lint(document: Document, own_fields: Collection[str]) -> tuple[Contract | None, list[Finding]]:
    """Return the contract, or None if it cannot be scored, and what is wrong with it.

    `own_fields` are the extra fields that the team has declared.
    """
    value = document.value
    broken = faults(value)
    findings = [
        document.finding(_SCHEMA_RULES[v.kind], v.message, v.expected or "Correct it.", v.pointer)
        for v in broken
    ]
    if not isinstance(value, dict):
        return None, findings
    faulty = {violation.pointer for violation in broken}
    findings += _unknown_fields(document, own_fields)
    findings += _lifecycle_findings(document, faulty)
    findings += _model_name_findings(document)
    if not any(pointer[0] == "oracle" for pointer in faulty):
        findings += oracle_lint.check(document)
    if broken:
        return None, findings
    contract = Contract(value, document.path)
    findings += _scorer_findings(document, contract)
    findings += _weight_findings(document, contract)
    findings += _rate_findings(document, contract)
    entries = schema("contract")["properties"]["oracle"]["properties"]
    unknown = contract.oracle.keys() - entries - set(own_fields)
    misspelt = [name for name in unknown if not name.startswith("x-") and meant_by(name, entries)]
    findings += oracle_lint.check_coverage(document, contract, misspelt)
    return contract, findings


def _unknown_fields(document: Document, own_fields: Collection[str]) -> Iterator[Finding]:
    value, top = document.value, schema("contract")["properties"]
    places: list[tuple[Pointer, Json, JsonObject]] = [((), value, top)]
    for part in ("oracle", "budgets", "provenance"):
        places.append(((part,), value.get(part), top[part]["properties"]))
    scorers = list(scorer_entries(value))
    places += [(at, entry, top["scorers"]["items"]["properties"]) for at, entry in scorers]
    for at, holder, known in places:
        for name in holder if isinstance(holder, dict) else ():
            if name in known or name in own_fields or name.startswith("x-"):
                continue
            pointer = (*at, name)
            message = f"`{format_pointer(pointer)}` is not a known field"
            in_oracle = at == ("oracle",)
            free = known if in_oracle else known.keys() - holder.keys()
            if meant := meant_by(name, free):
                remedy = "Correct it. A field of your own may start with `x-`."
                message += f"; did you mean `{meant}`?"
                # Under another name, a demand of the oracle would go unenforced.
                is_error = in_oracle or misspelling_of(name, free)
                yield document.finding(
                    rules.CONTRACT_UNKNOWN_FIELD,
                    message,
                    remedy,
                    pointer,
                    "error" if is_error else "warning",
                )
            elif at != ("provenance",) and not (
                in_oracle and any(entry.get("name") == name for _, entry in scorers)
            ):
                remedy = f"The fields here are {', '.join(known)}. Start your own with `x-`."
                message += ", so nothing built in enforces it"
                yield document.finding(
                    rules.CONTRACT_UNKNOWN_FIELD, message, remedy, pointer, "warning"
                )


def _lifecycle_findings(document: Document, faulty: set[Pointer]) -> Iterator[Finding]:
    value = document.value
    if "last_reviewed" in value and ("last_reviewed",) not in faulty:
        try:
            date.fromisoformat(value["last_reviewed"])
        except ValueError as error:
            note_caught(error)
            yield document.finding(
                rules.CONTRACT_INVALID_FIELD,
                "`last_reviewed` is not a day of the calendar",
                "Write it as YYYY-MM-DD.",
                ("last_reviewed",),
            )
    provenance = value.get("provenance")
    if (
        isinstance(provenance, dict)
        and "promoted_from" in provenance
        and "retire_when" not in value
    ):
        yield document.finding(
            rules.CONTRACT_MISSING_FIELD,
            "`retire_when` is missing, which a promoted contract needs",
            schema("contract")["properties"]["retire_when"]["description"],
        )


def _model_name_findings(document: Document) -> Iterator[Finding]:
    # The folders above a file outside the project were not named by the team.
    path = document.path.rpartition("/")[2] if document.path.startswith("/") else document.path
    if re.search(_MODEL_NAME, path.lower()):
        yield document.finding(
            rules.CONTRACT_NAMED_BY_MODEL,
            "the file is organised by a model's name, which the next model change makes wrong",
            "Name folders and files after the interface under test.",
            severity="warning",
        )


def _weight_findings(document: Document, contract: Contract) -> Iterator[Finding]:
    weighted = [at for at, entry in scorer_entries(contract.data) if "weight" in entry]
    if MIN_WEIGHTED in contract.data and not contract.weights:
        message = f"`{MIN_WEIGHTED}` cannot fail, since no scorer has a weight above 0"
        remedy = "Give a `weight` to each scorer that should count."
        yield document.finding(rules.CONTRACT_SCORER, message, remedy, (MIN_WEIGHTED,))
    elif weighted and not contract.weights:
        message = f"a weight has no effect without `{MIN_WEIGHTED}`"
        at = (*weighted[0], "weight")
        yield document.finding(rules.CONTRACT_SCORER, message, "Add that field.", at, "warning")


def _rate_findings(document: Document, contract: Contract) -> Iterator[Finding]:
    if contract.min_pass_rate < 1 and contract.passes_needed == contract.runs:
        message = f"`{MIN_PASS_RATE}` lets no run fail, out of {contract.runs}"
        remedy = f"Raise `{RUNS}`, or remove the rate."
        yield document.finding(rules.CONTRACT_SCORER, message, remedy, (MIN_PASS_RATE,), "warning")


def _scorer_findings(document: Document, contract: Contract) -> Iterator[Finding]:
    seen = set()
    for at, entry in scorer_entries(contract.data):
        name, kind = entry["name"], entry["type"]
        built_in = name in BUILT_INS or name == WHOLE_ORACLE
        if name in seen:
            message = f"the scorer `{name}` is listed twice"
            yield document.finding(rules.CONTRACT_SCORER, message, "Keep one.", at)
        seen.add(name)
        types = (DETERMINISTIC, *JUDGE_TYPES)
        if kind not in types and (meant := misspelling_of(kind, types)):
            message = f"`{kind}` is not a type of scorer; did you mean `{meant}`?"
            yield document.finding(rules.CONTRACT_SCORER, message, "Correct it.", (*at, "type"))
        if entry["threshold"] == 0 and at[1] not in contract.weights:
            message = f"the scorer `{name}` has a threshold of 0, so it cannot fail"
            remedy = "Raise the threshold."
            yield document.finding(
                rules.CONTRACT_SCORER, message, remedy, (*at, "threshold"), "warning"
            )
        if kind in JUDGE_TYPES:
            continue
        if not built_in and (meant := meant_by(name, BUILT_INS)):
            message = f"`{name}` is not a built-in scorer; did you mean `{meant}`?"
            remedy = "Until then it runs only if your tests register it."
            yield document.finding(rules.CONTRACT_SCORER, message, remedy, (*at, "name"), "warning")
        elif name in BUILT_INS and not contract.states(reads := BUILT_INS[name].reads):
            message = f"the scorer `{name}` has nothing to score without `{format_pointer(reads)}`"
            remedy = "Add that entry, or remove the scorer. Until then it is not run."
            yield document.finding(rules.CONTRACT_SCORER, message, remedy, at, "warning")
