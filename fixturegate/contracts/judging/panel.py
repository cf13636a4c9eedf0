"""Choose the judge for each scorer, and hold it to its golden set."""

from __future__ import annotations

import threading
from collections.abc import Hashable, Mapping
from functools import partial

from ...core.safe_text import counted
from ...project import Project
from ...syntax.json_text import identity
from ..answer import Answer
from ..contract import LLM_JUDGE, Contract, Scorer
from ..golden_sets import Example, GoldenSet, UnusableGoldenSet, read_golden_set
from ..scorer_result import NotRun, ScorerFailed, ScorerResult, listed
from ..scoring import Judge, entries_for_judges, judged, reaches
from . import ready_judge
from .endpoint import named_endpoint

_MIDDLE = 0.5
"""A scorer that only counts towards a mean has no threshold, so its examples are split here."""
_EXAMPLES_SHOWN = 5


class Panel:
    """The judges of one session. It remembers how each scored each golden set."""

    def __init__(self) -> None:
        self._results: dict[Hashable, list[ScorerResult]] = {}
        self._lock = threading.Lock()

    def judges_for(
        self, contract: Contract, project: Project, own: Mapping[str, Judge], origin: str = ""
    ) -> dict[str, Judge]:
        """Return the judges by name. Functions with one name and `origin` count as the same."""
        scorers = [scorer for scorer in contract.scorers if not scorer.built_in]
        has_own = any(scorer.name in own for scorer in scorers)
        judges: dict[str, Judge] = {}
        for scorer in scorers:
            if scorer.name in own:
                judges[scorer.name] = partial(self._own, project, own[scorer.name], origin)
            elif scorer.type == LLM_JUDGE:
                judges[scorer.name] = partial(self._ready, project, has_own)
        return judges

    def _own(
        self,
        project: Project,
        judge: Judge,
        origin: str,
        contract: Contract,
        answer: Answer,
        scorer: Scorer,
    ) -> float | tuple[float, str]:
        if golden := _golden_set(project, contract, scorer):
            # A function of the team's may read any entry that no built-in scorer does.
            entries = {name: contract.oracle[name] for name in _other_entries(contract)}
            self._examine(judge, (origin, scorer.name, identity(entries)), golden, contract, scorer)
        return judge(contract, answer, scorer)

    def _ready(
        self, project: Project, has_own: bool, contract: Contract, answer: Answer, scorer: Scorer
    ) -> ScorerResult:
        judge = ready_judge.ReadyJudge(named_endpoint(), project.settings)
        if not has_own and (unread := _other_entries(contract)):
            raise NotRun(
                f"the ready judge reads only `rubric` and `reference`, not {listed(unread)}"
            )
        if golden := _golden_set(project, contract, scorer):
            self._examine(judge, judge.endpoint, golden, contract, scorer)
        elif scorer.golden_set:
            raise NotRun(
                f"the ready judge cannot be tried on `{scorer.golden_set}`, which is not a file of"
                " examples with `judge_should`"
            )
        return judge(contract, answer, scorer)

    def _examine(
        self, judge: Judge, who: Hashable, golden: GoldenSet, contract: Contract, scorer: Scorer
    ) -> None:
        """Raise `ScorerFailed` unless the judge passes and fails the examples that it should."""
        key = who, scorer.rubric, scorer.prompt_version, repr(golden.examples)
        with self._lock:
            # An error is not remembered, so the next test goes on from that example.
            results = self._results.setdefault(key, [])
            for example in golden.examples[len(results) :]:
                try:
                    results.append(_result_of(judge, example, contract, scorer))
                except (NotRun, ScorerFailed) as error:
                    place = f"example {len(results) + 1} of {golden.path}"
                    raise type(error)(f"on {place}, {error}") from None
        threshold = scorer.threshold or _MIDDLE
        wrong = [
            f"\n    example {number} should {'pass' if example.should_pass else 'fail'}, but scored"
            f" {result.score:.4g}{f': {result.reason}' if result.reason else ''}"
            for number, (example, result) in enumerate(
                zip(golden.examples, results, strict=True), 1
            )
            if reaches(result.score, threshold) != example.should_pass
        ]
        if wrong:
            raise ScorerFailed(
                f"at threshold {threshold:g}, the judge disagrees with {len(wrong)} of the"
                f" {counted(len(results), 'example')} in {golden.path}, so the answer was not"
                f" judged{''.join(wrong[:_EXAMPLES_SHOWN])}"
            )


def _other_entries(contract: Contract) -> list[str]:
    return [name for name in entries_for_judges(contract) if name not in ready_judge.ENTRIES]


def _golden_set(project: Project, contract: Contract, scorer: Scorer) -> GoldenSet | None:
    try:
        return read_golden_set(project, contract.path, scorer.golden_set)
    except UnusableGoldenSet as error:
        raise ScorerFailed(f"its golden set {error}") from None


def _result_of(judge: Judge, example: Example, contract: Contract, scorer: Scorer) -> ScorerResult:
    """Judge an example as if it were the contract's own input, reference and answer."""
    oracle = {name: entry for name, entry in contract.oracle.items() if name != "reference"}
    oracle |= {"reference": example.reference} if example.reference else {}
    posed = Contract(contract.data | {"input": example.input, "oracle": oracle}, contract.path)
    return judged(scorer.name, judge(posed, example.answer, scorer))
