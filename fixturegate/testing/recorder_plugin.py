"""The pytest plugin for recording. Every pytest run loads it, so its work is imported late."""

from __future__ import annotations

from typing import NoReturn

import pytest

from .. import testing
from .plain_imports import import_plainly

import_plainly()

_RERECORDING = "fixturegate-rerecording"
_SCENARIOS: pytest.StashKey[testing.Scenarios] = pytest.StashKey()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("fixturegate").addoption(
        "--record-scenario",
        action="append",
        default=[],
        metavar="NAME",
        help="record this one scenario from the real provider; all others are replayed",
    )


def pytest_configure(config: pytest.Config) -> None:
    if not (names := config.option.record_scenario):
        return
    if len(names) > 1:
        raise pytest.UsageError("--record-scenario takes one scenario, so that its diff is read")
    if config.getoption("dist", "no") != "no":
        raise pytest.UsageError("--record-scenario needs one process; add -n0")
    from .rerecording import Rerecording

    config.pluginmanager.register(Rerecording(config, names[0]), _RERECORDING)


@pytest.fixture(scope="session")
def scenario(pytestconfig: pytest.Config) -> testing.Scenarios:
    """`with scenario(path):` replays a conversation, or records it under --record-scenario."""
    pytestconfig.stash[_SCENARIOS] = testing.Scenarios(
        pytestconfig.rootpath, pytestconfig.pluginmanager.get_plugin(_RERECORDING), _fail
    )
    return pytestconfig.stash[_SCENARIOS]


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    # The fixture lasts for the session, so that a fixture of any scope can use it.
    if _SCENARIOS in item.config.stash:
        item.config.stash[_SCENARIOS].start_test()


def _fail(message: str) -> NoReturn:
    pytest.fail(message, pytrace=False)
