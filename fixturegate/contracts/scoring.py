"""Run a contract's budgets and scorers in tiers."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from operator import mul
from typing import Literal, NamedTuple

from ..core.errors import UsageError
from ..core.json_values import Pointer, format_pointer
from . import call_scorers, text_scorers
from .answer import Answer
from .contract import BUDGETS, BUILT_INS, MIN_WEIGHTED, TIERS, BuiltInName, Contract, Scorer, Tier
from .scorer_result import NotRun, ScorerFailed, ScorerResult

Status = Literal["passed", "failed", "not run"]
Judge = Callable[[Contract, Answer, Scorer], float | tuple[float, str]]
"""A user's scorer. It returns a score from 0 to 1, alone or with its reason."""

_BuiltInScorer = Callable[[Contract, Answer], ScorerResult]

_ROUNDING = 1e-9
_TEXT_SCORERS: dict[BuiltInName, _BuiltInScorer] = {
    "must_include": text_scorers.must_include,
    "must_not_include": text_scorers.must_not_include,
    "must_cite": text_scorers.must_cite,
    "citation_present": text_scorers.citation_present,
    "json_schema": text_scorers.json_schema,
    "exact_match": text_scorers.exact_match,
}
_CALL_SCORERS: dict[BuiltInName, _BuiltInScorer] = {
    "tool_call_accuracy": call_scorers.tool_call_accuracy,
    "tool_call_f1": call_scorers.tool_call_f1,
    "must_call": call_scorers.must_call,
    "must_not_call": call_scorers.must_not_call,
    "must_precede": call_scorers.must_precede,
}


class Outcome(NamedTuple):
    """How one scorer or budget turned out."""

    name: str
    """The name of the scorer or budget."""
    tier: Tier
    status: Status
    detail: str
    pointer: Pointer
    score: float | None = None

    @property
    def is_budget(self) -> bool:
        return self.pointer[0] == "budgets"

    def __str__(self) -> str:
        return (
            f"{'budget' if self.is_budget else 'scorer'} `{self.name}` {self.status}: {self.detail}"
        )


class Scorecard(NamedTuple):
    """The outcomes of all of a contract's budgets and scorers for one answer."""

    contract: Contract
    outcomes: list[Outcome]

    def having(self, status: Status) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.status == status]

    @property
    def passed(self) -> bool:
        """Whether everything was run and nothing failed."""
        return all(outcome.status == "passed" for outcome in self.outcomes)

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        lines = (f"  tier {outcome.tier}  {outcome}" for outcome in self.outcomes)
        return "\n".join([f"contract {self.contract.title}", *lines])


def score(
    contract: Contract, answer: Answer, judges: Mapping[str, Judge] | None = None, tiers: Tier = 3
) -> Scorecard:
    """Score an answer, up to and including tier `tiers`. A failure stops the later tiers."""
    outcomes = list(_budget_outcomes(contract, answer))
    scorers = contract.scorers
    for tier in TIERS:
        failed = [outcome.tier for outcome in outcomes if outcome.status == "failed"]
        for scorer in (scorer for scorer in scorers if scorer.tier == tier):
            if failed and failed[0] < tier:
                outcomes.append(_not_run(scorer, f"tier {failed[0]} failed"))
            elif tier > tiers:
                outcomes.append(_not_run(scorer, f"tier {tier} was not asked for"))
            else:
                outcomes.append(_run(scorer, contract, answer, judges or {}))
    if all(scorer.built_in for scorer in scorers):
        outcomes += [
            Outcome(name, 3, "not run", "no scorer reads this oracle entry", ("oracle", name))
            for name in entries_for_judges(contract)
        ]
    if contract.weights:
        outcomes.append(_weighted_outcome(contract, outcomes))
    return Scorecard(contract, outcomes)


def _weighted_outcome(contract: Contract, outcomes: list[Outcome]) -> Outcome:
    """Weigh the scores. With some not run, it fails only if full marks for those would not do."""
    weights, minimum, at = contract.weights, contract.data[MIN_WEIGHTED], (MIN_WEIGHTED,)
    unlisted = [one for one in outcomes if one.pointer[0] == "oracle" and one.name in BUILT_INS]
    groups = []
    for index in weights:
        own = [one for one in outcomes if one.pointer == ("scorers", index)]
        groups.append(own or unlisted)  # Only the scorer `oracle` has no outcome of its own.
    # `oracle` counts as its lowest score, so that one more entry can never raise it.
    scores = [min((o.score for o in group if o.score is not None), default=1) for group in groups]
    best = sum(map(mul, scores, weights.values())) / sum(weights.values())
    tier = max((one.tier for group in groups for one in group), default=TIERS[0])
    is_whole = all(group and all(one.score is not None for one in group) for group in groups)
    detail = f"scored {'' if is_whole else 'at most '}{best:.4g}, threshold {minimum:g}"
    if not reaches(best, minimum):
        return Outcome(MIN_WEIGHTED, tier, "failed", detail, at, best)
    if is_whole:
        return Outcome(MIN_WEIGHTED, tier, "passed", detail, at, best)
    return Outcome(MIN_WEIGHTED, tier, "not run", "a scorer with a weight was not run", at)


def entries_for_judges(contract: Contract) -> list[str]:
    """Return the names of the oracle entries that no built-in scorer reads."""
    read = {one.entry for one in BUILT_INS.values() if one.entry != "evidence_ids"}
    return [name for name in contract.oracle if name not in read and name != "call_order"]


def _budget_outcomes(contract: Contract, answer: Answer) -> Iterator[Outcome]:
    for name, spent in zip(BUDGETS, (answer.latency_ms, answer.cost_usd), strict=True):
        limit, at = contract.budgets[name], ("budgets", name)
        if spent is None:
            field = name.removeprefix("max_")
            why = answer.unmeasured.get(field, f"no `{field}` was given")
            yield Outcome(name, 1, "not run", why, at)
        elif 0 <= spent <= limit:
            yield Outcome(name, 1, "passed", f"{spent:.10g} is within {limit}", at, 1)
        else:
            yield Outcome(name, 1, "failed", f"{spent:.10g} is not within {limit}", at, 0)


def _not_run(scorer: Scorer, why: str) -> Outcome:
    return Outcome(scorer.name, scorer.tier, "not run", why, scorer.pointer)


def _run(
    scorer: Scorer, contract: Contract, answer: Answer, judges: Mapping[str, Judge]
) -> Outcome:
    name = scorer.name
    if answer.failure:
        detail = f"there is no answer, as {answer.failure}"
        return Outcome(name, scorer.tier, "failed", detail, scorer.pointer, 0)
    if not scorer.built_in:
        if name not in judges:
            return _not_run(scorer, "no function is registered for it")
        try:
            result = judged(name, judges[name](contract, answer, scorer))
        except NotRun as error:
            return _not_run(scorer, str(error))
        except ScorerFailed as error:
            return Outcome(name, scorer.tier, "failed", str(error), scorer.pointer)
    elif not contract.states((built_in := BUILT_INS[name]).reads):
        return _not_run(scorer, f"the contract has no `{format_pointer(built_in.reads)}`")
    elif built_in.name in _TEXT_SCORERS:
        result = _TEXT_SCORERS[built_in.name](contract, answer)
    elif answer.calls is None:
        return _not_run(scorer, "no `calls` were given")
    else:
        result = _CALL_SCORERS[built_in.name](contract, answer)
        # Only a call that is shown proves anything, since others may have come before it.
        is_met = reaches(result.score, scorer.threshold)
        if not answer.has_all_calls and name != ("must_call" if is_met else "must_not_call"):
            return _not_run(scorer, "earlier calls are not shown; pass all messages, or `calls`")
    detail = f"scored {result.score:.4g}, threshold {scorer.threshold:g}"
    detail += f": {result.reason}" if result.reason else ""
    status: Status = "passed" if reaches(result.score, scorer.threshold) else "failed"
    return Outcome(name, scorer.tier, status, detail, scorer.pointer, result.score)


def reaches(number: float, threshold: float) -> bool:
    return number >= threshold - _ROUNDING


def judged(name: str, returned: float | tuple[float, str]) -> ScorerResult:
    """Check what a user's scorer returned. Raises `UsageError`."""
    number, reason = returned if isinstance(returned, tuple) else (returned, "")
    if not hasattr(number, "__float__") or not 0 <= number <= 1:
        raise UsageError(f"the scorer `{name}` must return a number from 0 to 1")
    return ScorerResult(float(number), reason)
