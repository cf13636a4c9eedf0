"""The judge for an `llm_judge` scorer that has no function of the team's."""

from __future__ import annotations

import json
from collections.abc import Callable

from ...core.json_values import Json, JsonObject, map_json
from ...core.safe_text import visible
from ...project.settings import Settings
from ...scan.hits import Hit
from ...scan.masker import Masker, Sensitive
from ...scan.placeholders import format_mask
from ...scan.rewriting import Rewriter
from ..answer import Answer
from ..contract import Contract, Scorer
from ..scorer_result import NotRun, ScorerFailed, ScorerResult
from .endpoint import Endpoint, without_key
from .prompts import messages_for
from .verdict import verdict_in

ENTRIES = ("rubric", "reference")
"""The oracle entries that the ready judge reads."""

_LARGEST_CASE = 200_000
_LONGEST_REASON = 500


class ReadyJudge:
    """Scores an answer by a rubric or a reference. Raises `NotRun` or `ScorerFailed`."""

    def __init__(self, endpoint: Endpoint, settings: Settings):
        self.endpoint = endpoint
        self._settings = settings

    def __call__(self, contract: Contract, answer: Answer, scorer: Scorer) -> ScorerResult:
        criteria = _given(rubric=scorer.rubric, reference=contract.oracle.get("reference"))
        if not criteria:
            raise NotRun("the ready judge needs a `rubric` or a `reference` to judge by")
        case = [criteria, _evidence(contract, answer)]
        if len(json.dumps(case, ensure_ascii=False)) > _LARGEST_CASE:
            raise ScorerFailed(f"the judge is given at most {_LARGEST_CASE:,} characters")
        masker = Masker(self._settings)
        leaks = masker.scanner.leaks_in_value(case)
        masker.remember(Sensitive(leaks, ()))
        secrets = Rewriter(masker.scanner.patterns, _secret_masks(), lambda rule: rule.is_secret)
        secrets.learn(leaks)
        criteria, evidence = secrets.rewritten(case)

        def printable(text: str) -> str:
            line = visible(" ".join(masker.mask(without_key(text)).split()))
            return line if len(line) <= _LONGEST_REASON else f"{line[:_LONGEST_REASON]}…"

        try:
            reply = self.endpoint.reply_to(messages_for(scorer.prompt_version, criteria, evidence))
            score, reason = verdict_in(reply, evidence)
        except ScorerFailed as error:
            raise ScorerFailed(printable(str(error))) from None
        return ScorerResult(score, printable(reason))


def _given(**fields: Json) -> JsonObject:
    return {name: value for name, value in fields.items() if value}


def _evidence(contract: Contract, answer: Answer) -> JsonObject:
    calls = [call._asdict() for call in answer.calls or ()]
    # An empty list tells the judge that no tool was called, so it is sent only if that is known.
    has_calls = calls or (answer.calls is not None and answer.has_all_calls)
    evidence = {
        "input": contract.input,
        **_given(earlier=[text for text in answer.earlier if text]),
        **({"calls": calls} if has_calls else {}),
        **_given(citations=list(answer.citations)),
        "answer": answer.text,
    }
    # A framework may have turned the arguments into Python's own types, such as `Decimal`.
    plain = json.loads(json.dumps(evidence, default=str))
    return dict(map_json(plain, lambda one: without_key(one) if isinstance(one, str) else one))


def _secret_masks() -> Callable[[Hit, str], str]:
    """Return a function that gives each secret a mask of its own."""
    numbers: dict[str, int] = {}
    return lambda hit, _: format_mask(
        hit.rule.short_name, numbers.setdefault(hit.value, len(numbers) + 1)
    )
