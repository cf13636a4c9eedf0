"""Contracts' scores in pytest's summary and in JUnit XML. Every pytest run loads this module."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from typing import Any

import pytest

SCORES = pytest.StashKey["Scores"]()

_NOT_RUN = "not run"
_MOST_LINES = 10


class Scores:
    """What a test's checks have found. The names are already safe to print."""

    def __init__(self) -> None:
        self.values: dict[str, list[float]] = {}
        self.not_run: dict[str, None] = {}

    def means(self) -> dict[str, float]:
        return {name: _mean(values) for name, values in self.values.items()}


class ScoreReporter:
    """Puts a test's scores on its report, where xdist's main process finds them too."""

    def __init__(self, config: pytest.Config):
        self._config = config

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, None]:
        report = (yield).get_result()
        if SCORES in item.stash:
            report.contract_scores = item.stash[SCORES].means()
            report.contract_not_run = list(item.stash[SCORES].not_run)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when != "teardown" or not hasattr(report, "contract_scores"):
            return
        properties = [(name, _spelt(value)) for name, value in _scores(report).items()]
        properties += [(_NOT_RUN, ", ".join(_not_run(report)))] if _not_run(report) else []
        # `record_testsuite_property` does the same, but loses what xdist's workers give it.
        for plugin in self._config.pluginmanager.get_plugins():
            if type(plugin).__name__ != "LogXML":
                continue
            for name, value in properties:
                if plugin.family == "xunit2":  # Its schema allows a test case no properties.
                    plugin.add_global_property(f"{report.nodeid} contract {name}", value)
                else:
                    report.user_properties.append((f"contract {name}", value))

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        passed = sorted(terminalreporter.stats.get("passed", ()), key=lambda one: one.nodeid)
        is_verbose = self._config.getoption("verbose", 0) > 0
        if scored := [report for report in passed if _scores(report)]:
            terminalreporter.section("contracts: scores")
            in_full = is_verbose or len(scored) <= _MOST_LINES
            terminalreporter.line("\n".join(_each_test(scored) if in_full else _by_name(scored)))
        if partial := [report for report in passed if _not_run(report)]:
            terminalreporter.section("contracts: not run", yellow=True)
            lines = [f"{report.nodeid}: {', '.join(_not_run(report))}" for report in partial]
            if not is_verbose and len(lines) > _MOST_LINES:
                names = dict.fromkeys(name for report in partial for name in _not_run(report))
                lines = [f"{len(lines)} tests left out some of these: {', '.join(names)}"]
            terminalreporter.line("\n".join(lines))


def _scores(report: pytest.TestReport) -> dict[str, float]:
    return getattr(report, "contract_scores", {})


def _not_run(report: pytest.TestReport) -> list[str]:
    return getattr(report, "contract_not_run", [])


def _mean(values: list[float]) -> float:
    return sum(values) / len(values)


def _spelt(value: float) -> str:
    return f"{value:.0f}" if value >= 1000 else f"{value:.4g}"


def _each_test(reports: list[pytest.TestReport]) -> Iterator[str]:
    for report in reports:
        scores = (f"{name} {_spelt(value)}" for name, value in _scores(report).items())
        yield f"{report.nodeid}: {', '.join(scores)}"


def _by_name(reports: list[pytest.TestReport]) -> Iterator[str]:
    """Yield a table with a row for each of the commonest scorers and measurements."""
    named: dict[str, list[float]] = {}
    for report in reports:
        for name, value in _scores(report).items():
            named.setdefault(name, []).append(value)
    shown = sorted(named, key=lambda name: -len(named[name]))[: 2 * _MOST_LINES]
    rows = [["", "tests", "lowest", "mean", "highest"]]
    for name in shown:
        values = named[name]
        rows.append([name, *map(_spelt, (len(values), min(values), _mean(values), max(values)))])
    width = max(map(len, shown))
    yield from (name.ljust(width) + "".join(c.rjust(10) for c in cells) for name, *cells in rows)
    more = f"{len(named) - len(shown)} more scorers are left out. " * (len(named) > len(shown))
    yield f"{more}-v lists each test."
