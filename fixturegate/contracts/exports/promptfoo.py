"""Export contracts as promptfoo tests that use only promptfoo's own assertions."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Literal, assert_never

from ...core.json_values import Json, JsonObject, format_pointer
from ...syntax.json_text import as_text
from ..contract import BUILT_INS, LLM_JUDGE, MIN_WEIGHTED, Contract, Entry, Scorer, expected_calls
from ..text_scorers import citation_pattern
from . import Export, Gap, json_file

_CONFIG = "promptfooconfig.yaml"
_STARTER = b"""\
# Replace the provider with your own. fixturegate rewrites tests.json, but not this file.
prompts:
  - "{{input}}"
providers:
  - echo
tests: file://tests.json
"""
_USAGE = (
    f"Set your provider in {_CONFIG} and run `promptfoo eval --no-cache`. "
    "promptfoo has no tiers: it runs a judge even when a cheaper assertion fails."
)
_TEMPLATE_MARK = re.compile(r"\{(?=[{%#])|(?<=#)\}")
_LOADED_PREFIXES = ("file:", "package:")
_NEWER_KEYWORDS = r'"(?:prefixItems|unevaluated\w+|dependent\w+|m..Contains|\$dynamicRef)":'
_ANY_OVERLAP = 0.001
"""An F1 against one name is above this exactly when that tool was called."""


def export(contracts: list[Contract]) -> Export:
    tests = [_Test(contract) for contract in contracts]
    files = {"tests.json": json_file([test.case for test in tests]), _CONFIG: _STARTER}
    return Export(files, [gap for test in tests for gap in test.gaps], _USAGE, (_CONFIG,))


def _escaped(text: str) -> str:
    """Escape text so that promptfoo takes it neither as a template nor as a file to load."""
    marked = _TEMPLATE_MARK.sub(lambda mark: f'{{{{"{mark[0]}"}}}}', text)
    return '{{""}}' + marked if text.lstrip().startswith(_LOADED_PREFIXES) else marked


def _variables(text: str) -> JsonObject:
    """Return the fields of a test that pass it this input unchanged."""
    options: JsonObject = {"disableVarExpansion": True}
    if _escaped(text) == text:
        return {"vars": {"input": text}, "options": options}
    # promptfoo evaluates a variable several times over, but only if it is a primitive string.
    source = json.dumps(text).replace("{", "\\u007b").replace("}", "\\u007d")
    options["transformVars"] = f"Object.assign({{}}, vars, {{input: new String({source})}})"
    return {"vars": {"input": "(set by transformVars)"}, "options": options}


class _Test:
    """One contract as a promptfoo test `case`, and the `gaps` that the case leaves."""

    def __init__(self, contract: Contract):
        self._contract = contract
        self.gaps: list[Gap] = []
        assertions = [
            {"type": "latency", "threshold": contract.budgets["max_latency_ms"]},
            {"type": "cost", "threshold": contract.budgets["max_cost_usd"]},
            *(
                {**assertion, "metric": _escaped(scorer.name)}
                for scorer in contract.scorers
                for assertion in self._assertions(scorer)
            ),
        ]
        if contract.weights:
            self._gap(MIN_WEIGHTED, "left out: in promptfoo it would overrule a failed assertion")
        self.case = {
            "description": _escaped(contract.id),
            **_variables(as_text(contract.input)),
            "assert": assertions,
            "metadata": {name: _escaped(value) for name, value in contract.summary.items()},
        }

    def _gap(self, field: str, reason: str) -> None:
        self.gaps.append(Gap(self._contract.id, field, reason))

    def _assertions(self, scorer: Scorer) -> Iterator[JsonObject]:
        if not scorer.built_in:
            yield from self._judge(scorer)
            return
        built_in = BUILT_INS[scorer.name]
        reads = built_in.reads
        if not self._contract.states(reads):
            self._gap(f"scorers.{scorer.name}", f"left out: there is no `{format_pointer(reads)}`")
        elif parts := list(self._built_in_assertions(scorer, built_in.entry)):
            if scorer.threshold == 1 or built_in.entry == "tool_calls":
                yield from parts
            else:
                yield {"type": "assert-set", "threshold": scorer.threshold, "assert": parts}

    def _built_in_assertions(self, scorer: Scorer, entry: Entry) -> Iterator[JsonObject]:
        contract = self._contract
        demand: Json = contract.evidence_ids if entry == "evidence_ids" else contract.oracle[entry]
        if entry in ("must_include", "must_not_include"):
            kind = "icontains" if entry == "must_include" else "not-icontains"
            yield from ({"type": kind, "value": _escaped(phrase)} for phrase in demand)
        elif entry in ("must_cite", "evidence_ids"):
            yield from (
                {"type": "regex", "value": _escaped(citation_pattern(one))} for one in demand
            )
        elif entry == "exact" and isinstance(demand, str):
            value = _escaped(demand.strip())
            yield {"type": "equals", "value": value, "transform": "String(output).trim()"}
        elif entry in ("exact", "json_schema"):
            yield self._is_json({"const": demand} if entry == "exact" else demand)
        elif entry == "tool_calls":
            yield from self._tool_calls(scorer)
        elif entry in ("must_call", "must_not_call"):
            yield from self._named_calls(entry)
        elif entry == "must_precede":
            self._gap(
                "oracle.must_precede", "left out: promptfoo cannot compare the order of calls"
            )
        else:
            assert_never(entry)

    def _is_json(self, schema: JsonObject) -> JsonObject:
        # The schema is given as text, or promptfoo would follow each `$ref` as it loads.
        text = as_text({key: value for key, value in schema.items() if key != "$schema"})
        if re.search(_NEWER_KEYWORDS, text):
            self._gap("oracle.json_schema", "promptfoo ignores keywords newer than draft-07")
        return {"type": "is-json", "value": _escaped(text)}

    def _tool_calls(self, scorer: Scorer) -> Iterator[JsonObject]:
        names = [
            _escaped(call.tool) for call in expected_calls(self._contract.oracle["tool_calls"])
        ]
        if not names:
            self._gap("oracle.tool_calls", "left out: promptfoo cannot demand that no call is made")
            return
        self._gap(
            "oracle.tool_calls", "only tool names are compared: not arguments, order or repeats"
        )
        threshold = scorer.threshold if BUILT_INS[scorer.name].name == "tool_call_f1" else 1
        yield {"type": "tool-call-f1", "value": names, "threshold": threshold}

    def _named_calls(self, entry: Literal["must_call", "must_not_call"]) -> Iterator[JsonObject]:
        kind = "tool-call-f1" if entry == "must_call" else "not-tool-call-f1"
        for index, call in enumerate(expected_calls(self._contract.oracle[entry])):
            if (call.args or call.bounds) and entry == "must_not_call":
                self._gap(
                    f"oracle.{entry}[{index}]", "left out: promptfoo cannot compare arguments"
                )
                continue
            if call.args or call.bounds:
                self._gap(f"oracle.{entry}[{index}]", "only the tool's name is compared")
            yield {"type": kind, "value": [_escaped(call.tool)], "threshold": _ANY_OVERLAP}

    def _judge(self, scorer: Scorer) -> Iterator[JsonObject]:
        contract, field = self._contract, f"scorers.{scorer.name}"
        if scorer.type != LLM_JUDGE:
            self._gap(field, "left out: it is a function of your own")
            return
        if scorer.golden_set:
            self._gap(f"{field}.golden_set", "left out: promptfoo's judge is not tried on it")
        if not scorer.rubric:
            self._gap(field, "it has no rubric, so promptfoo's judge is given only its name")
        lines = [scorer.rubric or f"The answer meets the criterion {scorer.name}."]
        lines.append(f"The input was: {as_text(contract.input)}")
        if "reference" in contract.oracle:
            lines.append(f"A good answer is: {contract.oracle['reference']}")
        yield {
            "type": "llm-rubric",
            "value": _escaped("\n".join(lines)),
            "threshold": scorer.threshold,
        }
