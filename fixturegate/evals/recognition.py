"""Tells eval files from other data, above all from the test vectors of ordinary programs."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Literal

from ..core.json_values import Json, JsonObject
from .names import (
    ANSWERS,
    CASE_LISTS,
    EXPECTATIONS,
    INPUTS,
    QUESTIONS,
    has_key,
    is_named,
    question_in,
    values_named,
)

FormatName = Literal[
    "adk",
    "adk-criteria",
    "agentv",
    "case-list",
    "deepeval",
    "dotnet-skills",
    "evalview",
    "grader",
    "openai-evals",
    "promptfoo",
    "promptfoo-tests",
    "pydantic-evals",
    "skills",
    "waza",
    "waza-task",
]

_SAMPLE = 20
_DEEPEST_LIST = 3
_EVAL_PLACE = (
    r"(?i)(?<![a-z])(?:eval(?:s|sets?|uations?)?|goldens|gold(?:en)?[-_]?(?:data)?set|llm|rag"
    r"|promptfoo\w*|agenteval|deepeval)(?![a-z])"
)
_TRANSLATIONS = (
    r"(?i)(?:^|/)_?(?:locales?|i18n|l10n|lang|languages|translations?|messages)/"
    r"|(?:^|[/.])[a-z]{2}(?:[-_][a-z]{2,4})?\.\w+$"
)
_OTHER_DOCUMENTS = frozenset({"openapi", "swagger", "asyncapi", "jobs", "properties", "$defs"})
"""API descriptions, workflows and schemas may speak of prompts, but test nothing."""
_ADK_METRIC = (
    r"tool_trajectory_avg_score|response_(?:match|evaluation)_score|final_response_match_v\d"
    r"|(?:rubric_based_\w+|hallucinations|safety|multi_turn_\w+)_v\d"
)
_PROMPTFOO_ASSERTION = (
    r"(?:not_)?(?:llm_rubric|g_eval|factuality|model_graded_\w+|answer_relevance|is_refusal"
    r"|context_(?:recall|relevance|faithfulness)|icontains\w*|contains_(?:json|any|all)|is_json"
    r"|similar|assert_set|is_valid_openai_\w+)"
)
_MODEL_EXPECTATION = (
    r"(?:expect(?:ed)?|required|forbidden|reject|must_use)_(?:tool|skill|agent|trajectory)\w*"
    r"|should_(?:not_)?(?:trigger|refuse)\w*|must_(?:not_)?(?:call|mention)|(?:llm_)?rubrics?"
    r"|ground_?truths?|(?:ideal|reference|gold|golden)_(?:answer|response)s?|judge_\w+|llm_judge"
)
_MODEL_SETTING = r"system_prompt|judges?(?:_\w+)?|skill(?:s|_name)?|llm|agent(?:_name)?|evaluator"
_MODEL_NAME = r"(?i)gpt|claude|gemini|llama|mistral|qwen|sonnet|opus|haiku"
_OUTCOME = r"passed|pass|success|is_correct|scores?|prediction|actual(?:_\w+)?|span_id|trace_id"
_GRADERS = r"judges|graders|evaluators|scorers|thresholds|rubrics?|criteria|assertions"
_QUERY_LANGUAGE = (
    r"(?is)\s*(?:select|insert|update|delete|create|with)\b.*\b(?:from|into|set|table)\b"
)
_ASKS = (
    r"(?i)\?|？|^(?:how|what|why|when|where|wh[oi]\w*|can|could|please|i|my|tell|help|explain)\b"
)


def is_eval_place(path: str) -> bool:
    """Tell whether a folder or the file is named for evals."""
    return re.search(_EVAL_PLACE, path) is not None


def may_hold_evals(path: str) -> bool:
    """Tell whether a path is worth a closer look that would be too slow for every file."""
    return re.search(r"(?i)eval|promptfoo|test|case|golden", path) is not None


def may_be_test_table(path: str) -> bool:
    """Tell whether a path may be that of promptfoo's tests in CSV."""
    return path[-4:].lower() == ".csv" and may_hold_evals(path)


def is_test_table(path: str, text: str) -> bool:
    return may_be_test_table(path) and "__expected" in text[:10_000].partition("\n")[0]


def eval_format(path: str, value: Json, is_cassette: Callable[[], bool]) -> FormatName | None:
    """Return the format of a parsed file, or None unless it evidently tests a model."""
    is_placed = is_eval_place(path)
    if isinstance(value, dict):
        name = _suite_format(path.rpartition("/")[2].lower(), value, is_placed)
    else:
        name = _list_format(_objects(value))
    if name or (isinstance(value, dict) and _OTHER_DOCUMENTS & value.keys()) or is_cassette():
        return name
    return "case-list" if _has_own_cases(path, value, is_placed) else None


def _objects(value: Json) -> list[JsonObject]:
    """Return the objects among the first entries of a list."""
    return [one for one in value[:_SAMPLE] if type(one) is dict] if type(value) is list else []


def _any_has(value: Json, *keys: str) -> bool:
    return any(all(key in one for key in keys) for one in _objects(value))


def _suite_format(file_name: str, top: JsonObject, is_placed: bool) -> FormatName | None:
    keys = top.keys()
    if keys & {"eval_cases", "evalCases"} and keys & {"eval_set_id", "evalSetId"}:
        return "adk"
    if has_key(top.get("criteria"), _ADK_METRIC):
        return "adk-criteria"
    if isinstance(top.get("evals"), list) and (
        "skill_name" in top or (_any_has(top["evals"], "prompt") and file_name == "evals.json")
    ):
        return "skills"
    if re.search(r"(?:^|\.)eval\.ya?ml$", file_name) and _any_has(
        top.get("tests") or top.get("evalcases"), "id"
    ):
        return "agentv"
    if _is_promptfoo_config(file_name, top):
        return "promptfoo"
    if _is_promptfoo_test(top):
        return "promptfoo-tests"
    if "skill" in top and "tasks" in top and keys & {"metrics", "graders", "config", "executor"}:
        return "waza"
    if has_key(top.get("inputs"), "prompt|prompt_file") and "id" in top:
        return "waza-task" if is_placed or keys & {"expected", "graders"} else None
    if has_key(top.get("input"), "query") and {"expected", "thresholds"} <= keys:
        return "evalview"
    if _any_has(top.get("cases"), "inputs") and (
        "evaluators" in top or _any_has(top["cases"], "evaluators")
    ):
        return "pydantic-evals"
    if file_name.startswith("eval.") and _any_has(top.get("scenarios"), "name", "prompt"):
        return "dotnet-skills"
    return None


def _is_promptfoo_config(file_name: str, top: JsonObject) -> bool:
    subjects = top.keys() & {"prompts", "providers", "targets"}
    if "promptfoo" in file_name and (subjects or "tests" in top):
        return True
    tests = top.get("tests")
    has_tests = (
        bool(top.keys() & {"defaultTest", "redteam"})
        or _any_has(tests, "vars")
        or _any_has(top.get("scenarios"), "config", "tests")
        or (tests is not None and "file://" in str(tests)[:200])
    )
    return (bool(subjects) and has_tests) or any(map(_is_promptfoo_test, _objects(tests)))


def _is_promptfoo_test(test: JsonObject) -> bool:
    checks = [one for one in _objects(test.get("assert")) if "type" in one or "$ref" in one]
    return bool(checks) and ("vars" in test or any(map(_is_promptfoo_assertion, checks)))


def _is_promptfoo_assertion(check: JsonObject) -> bool:
    return isinstance(kind := check.get("type"), str) and is_named(kind, _PROMPTFOO_ASSERTION)


def _list_format(entries: list[JsonObject]) -> FormatName | None:
    for entry in entries:
        if _any_has(entry.get("data", [entry]), "query", "expected_tool_use"):
            return "adk"
        if _is_promptfoo_test(entry) or (_is_promptfoo_assertion(entry) and "value" in entry):
            return "promptfoo-tests"
        if "answer" in entry and "judge_should" in entry:
            return "case-list"  # It is a judge's golden set, whatever its inputs look like.
        if "input" in entry and "ideal" in entry:
            return "openai-evals"
        if {"scenario", "expected_outcome", "user_description"} <= entry.keys() or (
            {"input", "expected_output"} <= entry.keys()
            and entry.keys() & {"retrieval_context", "source_file", "tools_called", "actual_output"}
        ):
            return "deepeval"
    return None


def _has_own_cases(path: str, value: Json, is_placed: bool) -> bool:
    """Tell whether a file in no known format holds cases for a model, or the graders of some."""
    top = value if isinstance(value, dict) else {}
    names_model = has_key(top, _MODEL_SETTING) or any(
        re.search(_MODEL_NAME, str(model)[:200]) for model in values_named(top, "models?")
    )
    if _is_grading_setup(top, is_placed, names_model):
        return True
    # Translations are objects of phrases under names such as `question` and `expectedAnswer`.
    lists_only = re.search(_TRANSLATIONS, path) is not None
    return any(
        2 * sum(_tests_a_model(case, is_placed, names_model) for case in cases) >= len(cases)
        for cases in _possible_lists(value, _DEEPEST_LIST, lists_only)
        if cases
    )


def _is_grading_setup(top: JsonObject, is_placed: bool, names_model: bool) -> bool:
    """Tell whether a file sets the graders or thresholds of cases that may stand elsewhere."""
    if has_key(top, f"{_OUTCOME}|results?|summary|timestamp"):
        return False
    if {"testData", "evaluators"} <= top.keys() or (is_placed and top.get("kind") == "Eval"):
        return True
    if names_model and list in map(type, values_named(top, r"should_(?:not_)?trigger\w*")):
        return True
    graders = values_named(top, _GRADERS)
    grades = any(_objects(one) or _has_number(one) for one in graders) or _any_has(
        top.get("metrics"), "threshold"
    )
    return is_placed and grades and (names_model or has_key(top, "datasets?|judges|graders"))


def _has_number(value: Json) -> bool:
    if isinstance(value, dict):
        return any(map(_has_number, value.values()))
    return isinstance(value, int | float)


def _possible_lists(value: Json, depth: int, lists_only: bool) -> Iterator[list[JsonObject]]:
    """Yield samples of whatever may be cases: a list, an object of objects, or a lone object."""
    if isinstance(value, list):
        yield (inner := _objects(value))
        inner = inner[:3]
    # An object with `results` is the report of a run, which may repeat the run's cases.
    elif isinstance(value, dict) and not isinstance(value.get("results"), dict | list):
        if depth == _DEEPEST_LIST and not lists_only:
            yield [value]
        members = [one for one in islice(value.values(), 5 * _SAMPLE) if type(one) in (dict, list)]
        yield [] if lists_only else _objects(members)
        inner = members[:_SAMPLE] + values_named(value, CASE_LISTS) * (len(members) > _SAMPLE)
    else:
        return
    for one in inner if depth else ():
        yield from _possible_lists(one, depth - 1, lists_only)


def _tests_a_model(case: JsonObject, is_placed: bool, names_model: bool) -> bool:
    """A case needs an input in words, an expectation, and one more sign of a model."""
    if len(case) > 50 or not has_key(case, INPUTS) or has_key(case, _OUTCOME):
        return False
    # A field that has a `type` is being described, and a `request` with fields is HTTP.
    inputs = _objects(values_named(case, INPUTS))
    if any(has_key(one, r"type|shape|\$ref|method|url") for one in inputs):
        return False
    turns = [
        turn for one in values_named(case, "turns|conversation|steps") for turn in _objects(one)
    ]
    holders = [case, *turns, *_objects(values_named(case, "expect(?:ed|ations?)?"))]
    question = question_in(case)[:500]
    if any(has_key(one, _MODEL_EXPECTATION) for one in holders):
        return bool(question)
    is_stated = any(has_key(one, f"(?!required$)(?:{EXPECTATIONS})") for one in holders)
    if not (is_stated or (is_placed and has_key(case, ANSWERS))) or not _is_prose(question):
        return False
    if is_placed or names_model or has_key(case, _MODEL_SETTING):
        return True
    if has_key(case, "query|instruction|user"):
        return re.search(_ASKS, question) is not None
    return has_key(case, QUESTIONS) or any(
        one.get("role") == "user"
        for messages in values_named(case, "(?:input_)?messages|input")
        for one in _objects(messages)
    )


def _is_prose(text: str) -> bool:
    """Tell sentences from code, expressions and queries."""
    words = text.split()
    plain = sum(re.fullmatch(r"\W?[^\W\d_][\w'’-]*[^\w(]*", word) is not None for word in words)
    is_unspaced = re.search(r"[\u0e00-\u0e7f\u3040-\u9fff]{4}", text) is not None
    is_wordy = plain >= 2 and plain >= 0.6 * len(words)
    return (is_wordy or is_unspaced) and not re.match(_QUERY_LANGUAGE, text)
