"""Contracts as test cases: the work behind `contract_plugin`."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

import pytest

from ..authoring.redacting import TreeWithNewFiles
from ..checks.usable_contracts import LoadedContracts, documents_at, load_contracts
from ..contracts.contract import Contract, Tier
from ..contracts.discovery import possible_contracts
from ..contracts.live_answer import live_answer
from ..contracts.prohibitions import as_the_answer_spells
from ..contracts.scoring import Judge, Scorecard, score
from ..core.errors import FixturegateError
from ..core.safe_text import visible_lines
from ..git.trees import WorkingTree
from ..project.document import Document
from ..report.findings import refusal
from ..scan.masker import ScannedProject
from ..syntax.json_text import dumps, loads
from .contract_plugin import METERING, NOT_RUN, UNCHECKED
from .metering import Meter

_LOADED = pytest.StashKey[dict[tuple[str, ...], tuple[ScannedProject, LoadedContracts]]]()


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
        self._judges = judges
        self._tiers: Tier = request.config.option.contract_tier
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
        given = live_answer(
            answer, calls=calls, latency_ms=latency_ms, cost_usd=cost_usd, citations=citations
        )
        with self._meter.checking(given) as given:
            contract = as_the_answer_spells(self, given, self._project, is_live=True)
            card = score(contract, given, self._judges, self._tiers)
        self._request.node.stash[UNCHECKED] = False
        not_run = card.having("not run")
        if card.having("failed"):
            pytest.fail(self._printable(str(card)), pytrace=False)
        if required := [
            one.name for one in not_run if one.tier <= self._tiers and one.name not in without
        ]:
            remedy = (
                "What was not run has not passed. Give the measurement, register the scorer "
                f"in the `contract_judges` fixture, or pass without={required!r}."
            )
            pytest.fail(self._printable(f"{card}\n{remedy}"), pytrace=False)
        if not_run:
            names = self._printable(", ".join(outcome.name for outcome in not_run))
            self._request.node.user_properties.append((NOT_RUN, names))
        return card

    def _printable(self, text: str) -> str:
        if document := self._project.document(self.path):
            self._project.masker.learn(document)
        return visible_lines(self._project.masker.mask(text))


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
    metafunc.parametrize("contract", cases, indirect=True)


def deselect(config: pytest.Config, items: list[pytest.Item]) -> None:
    """Drop the tests that `--contract-interface` and `--contract-label` do not select."""
    interfaces, labels = config.option.contract_interface, config.option.contract_label
    wanted = {}
    for item in items:
        selected = item.callspec.params.get("contract") if hasattr(item, "callspec") else None
        if isinstance(selected, _Selected) and selected.contract:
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
    return ContractCase(selected.contract, selected.project, request, judges)
