"""Contracts as test cases: the work behind `contract_plugin`."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import pytest

from ..authoring.redacting import TreeWithNewFiles
from ..checks.usable_contracts import LoadedContracts, documents_at, load_contracts
from ..contracts.answer import Answer
from ..contracts.contract import RUNS, Contract, Tier
from ..contracts.discovery import possible_contracts
from ..contracts.judging.panel import Panel
from ..contracts.live_answer import live_answer
from ..contracts.prohibitions import as_the_answer_spells
from ..contracts.scoring import Judge, Outcome, Scorecard, score
from ..core.errors import FixturegateError, UsageError
from ..core.safe_text import visible_lines
from ..git.trees import WorkingTree
from ..project.document import Document
from ..report.findings import refusal
from ..scan.masker import ScannedProject
from ..syntax.json_text import dumps, loads
from .contract_plugin import METERING, UNCHECKED
from .contract_runs import TALLY, Missed, RepeatedRuns, Tally
from .contract_scores import SCORES, Scores
from .fixture import Fixture
from .metering import Meter

_LOADED = pytest.StashKey[dict[tuple[str, ...], tuple[ScannedProject, LoadedContracts]]]()
_PANEL = pytest.StashKey[Panel]()
_REPEATED_RUNS = "fixturegate-runs"


class _Selected(NamedTuple):
    """One parameter of a test: a contract, or the message that says why it was refused."""

    project: ScannedProject
    contract: Contract | None
    refusal: str = ""


class ContractCase(Contract):
    """A contract that can score a live answer."""

    def __init__(
        self,
        contract: Contract,
        project: ScannedProject,
        request: pytest.FixtureRequest,
        judges: Mapping[str, Judge],
    ):
        # The data is copied, so that an agent that appends to its input affects no other test.
        super().__init__(loads(dumps(contract.data).decode()), contract.path)
        self._project = project
        self._request = request
        panel = request.config.stash.setdefault(_PANEL, Panel())
        self._judges = panel.judges_for(self, project, judges, _origin_of_judges(request.node))
        self._tiers: Tier = request.config.option.contract_tier
        self._tally = request.node.stash.get(TALLY, None)
        self._meter = Meter(project.settings.prices, self.budgets)
        request.node.stash[METERING] = self._meter.running()

    def check(
        self,
        answer: object,
        *,
        calls: Iterable[object] | None = None,
        latency_ms: float | None = None,
        cost_usd: float | None = None,
        citations: Iterable[str] | None = None,
        without: Collection[str] = (),
    ) -> Scorecard:
        """Fail the test unless everything ran and passed. `without` names what need not run."""
        # pytest prints the arguments of each frame, and the answer may hold a secret.
        __tracebackhide__ = True
        try:
            given = live_answer(
                answer, calls=calls, latency_ms=latency_ms, cost_usd=cost_usd, citations=citations
            )
        except UsageError as error:
            raise UsageError(self._printable(str(error))) from None
        no_rate = self._why_no_rate(answer, without)
        loaded = answer if isinstance(answer, Fixture) else None
        with self._meter.checking(given, loaded) as given:
            contract = as_the_answer_spells(self, given, self._project, is_live=True)
            card = score(contract, given, self._judges, self._tiers)
        self._request.node.stash[UNCHECKED] = False
        if no_rate:
            card.outcomes.append(Outcome(RUNS, 1, "not run", no_rate, (RUNS,)))
            if self._tally:
                self._tally.is_waived = True
        self._note_scores(card, given)
        self._require(card, without)
        return card

    def _why_no_rate(self, answer: object, without: Collection[str]) -> str:
        """Return why this test is not repeated although its contract asks for that, or ""."""
        if self.runs == 1:
            return ""
        if RUNS in without:
            return "it was not asked for"
        if self._tally is None:
            return "another plugin runs this test, and only once"
        if isinstance(answer, Fixture) or self._tally.uses_scenario or self._meter.saw_playback:
            return "a recorded answer is the same each time, so it has no pass rate"
        return ""

    def _note_scores(self, card: Scorecard, answer: Answer) -> None:
        scores = self._request.node.stash[SCORES]
        scored = [(one.name, one.score) for one in card.outcomes if not one.is_budget]
        measured = [("latency_ms", answer.latency_ms), ("cost_usd", answer.cost_usd)]
        for name, value in (*scored, *measured):
            if value is not None:
                scores.values.setdefault(self._printable(name), []).append(float(value))
        if not card.having("failed"):
            scores.not_run |= {self._printable(one.name): None for one in card.having("not run")}

    def _require(self, card: Scorecard, without: Collection[str]) -> None:
        """Fail the test, or this run of it, unless all that must run has passed."""
        if failed := card.having("failed"):
            # A judge that gave no score has not shown that the answer fell short.
            is_scored = all(one.score is not None for one in failed)
            if is_scored and self._tally and not self._tally.is_waived:
                raise Missed(self._printable(str(card)), pytrace=False)
            pytest.fail(self._printable(str(card)), pytrace=False)
        not_run = card.having("not run")
        if required := [
            one.name for one in not_run if one.tier <= self._tiers and one.name not in without
        ]:
            remedy = (
                "What was not run has not passed. Supply what it lacks (a function of yours goes "
                f"in the `contract_judges` fixture), or pass without={required!r}."
            )
            pytest.fail(self._printable(f"{card}\n{remedy}"), pytrace=False)

    def _printable(self, text: str) -> str:
        return _printable(self._project, self.path, text)


@cache
def _learn_once(project: ScannedProject, path: str) -> None:
    if document := project.document(path):
        project.masker.learn(document)


def _printable(project: ScannedProject, contract_path: str, text: str) -> str:
    _learn_once(project, contract_path)
    return visible_lines(project.masker.mask(text))


def _origin_of_judges(item: pytest.Function) -> str:
    """Return all that can decide what `contract_judges` gives a test: its place and parameters."""
    others = {name: value for name, value in item.callspec.params.items() if name != "contract"}
    return f"{item.nodeid.partition('[')[0].rpartition('::')[0]} {others}"


def _selected_for(item: pytest.Item) -> _Selected | None:
    selected = item.callspec.params.get("contract") if hasattr(item, "callspec") else None
    return selected if isinstance(selected, _Selected) else None


def _tally_for(item: pytest.Item) -> Tally | None:
    selected = _selected_for(item)
    if selected and (contract := selected.contract) and contract.runs > 1:
        return Tally(contract, _printable(selected.project, contract.path, contract.title))
    return None


def _documents(
    project: ScannedProject, tree: WorkingTree, places: Sequence[str]
) -> Iterable[Document]:
    if not places:
        return possible_contracts(project)
    paths = []
    for place in places:
        if not os.path.exists(place):
            raise FixturegateError(f"{place}: no such file or folder")
        path = tree.relative(place)
        paths += tree.walk(path) if os.path.isdir(place) else [path]
    return documents_at(project, dict.fromkeys(paths))


def _load(
    config: pytest.Config, arguments: Sequence[str]
) -> tuple[ScannedProject, LoadedContracts]:
    places = tuple(str(config.rootpath / argument) for argument in arguments)
    loaded = config.stash.setdefault(_LOADED, {})
    if places not in loaded:
        tree = TreeWithNewFiles(str(config.rootpath))
        project = ScannedProject(tree)
        documents = _documents(project, tree, places)
        # A new recording is how a contract and its conversation come to agree again.
        with_links = not config.getoption("record_scenario", None)
        loaded[places] = project, load_contracts(project, documents, with_links=with_links)
    return loaded[places]


def _is_among(value: str, wanted: str | Collection[str] | None) -> bool:
    return not wanted or value in ([wanted] if isinstance(wanted, str) else wanted)


def _matches(
    contract: Contract,
    interface: str | Collection[str] | None,
    label: str | Collection[str] | None,
) -> bool:
    return _is_among(contract.interface, interface) and _is_among(contract.label, label)


def parametrise(metafunc: pytest.Metafunc, marker: pytest.Mark) -> None:
    """Make one test for each contract that the marker selects."""
    if marker.kwargs.keys() - {"interface", "label"}:
        pytest.fail("the `contracts` marker takes paths, `interface` and `label`", pytrace=False)
    try:
        project, (contracts, refused) = _load(metafunc.config, marker.args)
    except FixturegateError as error:
        pytest.fail(str(error), pytrace=False)
    cases = [
        pytest.param(_Selected(project, contract), id=project.masker.mask(contract.id))
        for contract in contracts
        if _matches(contract, marker.kwargs.get("interface"), marker.kwargs.get("label"))
    ]
    # A broken contract may be one of those selected, so it fails rather than drop out.
    cases += [
        pytest.param(
            _Selected(project, None, refusal(path, project.masker.publish(findings))), id=path
        )
        for path, findings in refused.items()
    ]
    if not cases:
        pytest.fail(f"{metafunc.definition.name}: its marker selects no contract", pytrace=False)
    plugins = metafunc.config.pluginmanager
    if any(contract.runs > 1 for contract in contracts) and not plugins.has_plugin(_REPEATED_RUNS):
        plugins.register(RepeatedRuns(_tally_for), _REPEATED_RUNS)
    metafunc.parametrize("contract", cases, indirect=True)


def deselect(config: pytest.Config, items: list[pytest.Item]) -> None:
    """Drop the tests that `--contract-interface` and `--contract-label` do not select."""
    interfaces, labels = config.option.contract_interface, config.option.contract_label
    wanted = {}
    for item in items:
        if (selected := _selected_for(item)) and selected.contract:
            wanted[item] = _matches(selected.contract, interfaces, labels)
    if not any(wanted.values()):
        raise pytest.UsageError("--contract-interface and --contract-label select no contract")
    config.hook.pytest_deselected(items=[item for item, keep in wanted.items() if not keep])
    items[:] = [item for item in items if wanted.get(item, True)]


def case_for(request: pytest.FixtureRequest, judges: Mapping[str, Judge]) -> ContractCase:
    selected = getattr(request, "param", None)
    if not isinstance(selected, _Selected):
        pytest.fail("a test that takes `contract` needs @pytest.mark.contracts", pytrace=False)
    if selected.contract is None:
        pytest.fail(selected.refusal, pytrace=False)
    request.node.stash[UNCHECKED] = True
    if TALLY not in request.node.stash:
        request.node.stash[SCORES] = Scores()
    return ContractCase(selected.contract, selected.project, request, judges)
