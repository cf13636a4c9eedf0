"""The pytest plugin for contracts. Every pytest run loads it, so its work is imported late."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from types import ModuleType
from typing import TYPE_CHECKING

import pytest

from .contract_scores import ScoreReporter
from .plain_imports import import_plainly

if TYPE_CHECKING:
    from ..contracts.scoring import Judge
    from .contract_cases import ContractCase

import_plainly()

UNCHECKED = pytest.StashKey[bool]()
"""Whether a test was given a contract, and has yet to score an answer with it."""
METERING = pytest.StashKey[AbstractContextManager[None]]()
"""The block within which a test's model calls are measured."""


def _cases() -> ModuleType:
    from . import contract_cases

    return contract_cases


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("fixturegate")
    for field in ("interface", "label"):
        group.addoption(
            f"--contract-{field}",
            action="append",
            default=[],
            metavar=field.upper(),
            help=f"test only the contracts with this {field}; may be repeated",
        )
    group.addoption(
        "--contract-tier",
        type=int,
        choices=(1, 2, 3),
        default=3,
        help="the dearest tier of scorers to run; 2 leaves out the judges",
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers",
        "contracts(*paths, interface=None, label=None): run the test once for each contract",
    )
    config.pluginmanager.register(ScoreReporter(config))


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if marker := metafunc.definition.get_closest_marker("contracts"):
        _cases().parametrise(metafunc, marker)


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    if config.option.contract_interface or config.option.contract_label:
        _cases().deselect(config, items)


@pytest.hookimpl(trylast=True)
def pytest_runtest_call(item: pytest.Item) -> None:
    # This runs after the test's body, and only if that neither failed nor skipped.
    if item.stash.get(UNCHECKED, False):
        pytest.fail(
            "the test ended without `contract.check(…)` scoring an answer, so its contract was not"
            " tested. Call it, or `pytest.skip()` a contract that does not apply.",
            pytrace=False,
        )


@pytest.hookimpl(hookwrapper=True, specname="pytest_runtest_call")
def pytest_runtest_call_metered(item: pytest.Item) -> Iterator[None]:
    with item.stash.get(METERING, nullcontext()):
        yield


@pytest.fixture
def contract_judges() -> dict[str, Judge]:
    """Return your scorers by name. Override this fixture to register them."""
    return {}


@pytest.fixture
def contract(request: pytest.FixtureRequest, contract_judges: dict[str, Judge]) -> ContractCase:
    """Give the test each contract that its `contracts` marker selects, one at a time."""
    case: ContractCase = _cases().case_for(request, contract_judges)
    return case
