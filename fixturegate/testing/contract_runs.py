"""Run a test as often as its contract asks, and report one result: the pass rate's."""

from __future__ import annotations

from collections.abc import Callable, Generator

import pytest
from _pytest.runner import call_and_report

from ..contracts.contract import MIN_PASS_RATE, Contract
from .contract_scores import SCORES, Scores
from .metering import Meter

TALLY = pytest.StashKey["Tally"]()

_MISSES_SHOWN = 3


class Missed(pytest.fail.Exception):  # type: ignore[misc,name-defined]
    """One run's answer was scored, and fell short. A pass rate excuses no other failure."""


class Tally:
    """The runs of one test so far. `title` names the contract, and is safe to print."""

    def __init__(self, contract: Contract, title: str):
        self._contract, self._title = contract, title
        self.made = 0
        self.misses: dict[int, str] = {}
        self.is_waived = False
        """Whether this run showed that no rate is to be measured, as under a replay."""
        self.goes_on = False
        self._earlier_uses = Meter.scenario_uses

    @property
    def uses_scenario(self) -> bool:
        """Whether the test, or a fixture of it, has replayed or recorded a scenario."""
        return Meter.scenario_uses > self._earlier_uses

    def count_run(self, item: pytest.Item) -> None:
        """Count a run that ended in a pass or a miss. The last one fails if too few passed."""
        contract, self.made = self._contract, self.made + 1
        self.goes_on = self.made < contract.runs and not self.is_waived
        if self.goes_on or (self.is_waived and not self.misses):
            return
        passed = self.made - len(self.misses)
        item.stash[SCORES].values.update(pass_rate=[passed / self.made], runs=[self.made])
        if passed < contract.passes_needed:
            misses = list(self.misses.items())[:_MISSES_SHOWN]
            lines = [
                f"contract {self._title}: {passed} of {self.made} runs passed, and"
                f" `{MIN_PASS_RATE}` {contract.min_pass_rate:g} needs {contract.passes_needed}",
                *(f"run {number}:\n{outcomes}" for number, outcomes in misses),
            ]
            pytest.fail("\n".join(lines), pytrace=False)


def repeat(item: pytest.Item, nextitem: pytest.Item | None, tally: Tally) -> None:
    """Do what pytest does with a test, but with fresh function fixtures for each run."""
    assert isinstance(item, pytest.Function)
    item.stash[TALLY], item.stash[SCORES] = tally, Scores()
    item.ihook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
    earlier: list[pytest.TestReport] = []
    while True:
        tally.goes_on = False
        item._initrequest()
        reports = [call_and_report(item, "setup", log=False)]
        if reports[0].passed:
            reports.append(call_and_report(item, "call", log=False))
        if not tally.goes_on:
            break
        # With its parent as the next item, only the test's own fixtures are torn down.
        earlier += [*reports, call_and_report(item, "teardown", log=False, nextitem=item.parent)]
    reports[-1].duration += sum(report.duration for report in earlier)
    for report in reports:
        item.ihook.pytest_runtest_logreport(report=report)
    is_last = item.session.shouldfail or item.session.shouldstop
    teardown = call_and_report(item, "teardown", log=False, nextitem=None if is_last else nextitem)
    broken = (report for report in earlier if report.when == "teardown" and report.failed)
    item.ihook.pytest_runtest_logreport(report=next(broken, teardown))
    item.funcargs.clear()
    item.ihook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)


class RepeatedRuns:
    """The hooks for contracts with `runs`. `tally_for` returns None for any other test."""

    def __init__(self, tally_for: Callable[[pytest.Item], Tally | None]):
        self._tally_for = tally_for

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(
        self, item: pytest.Item, nextitem: pytest.Item | None
    ) -> bool | None:
        if item.config.getoption("setuponly", False) or not (tally := self._tally_for(item)):
            return None
        repeat(item, nextitem, tally)
        return True

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, object, object]:
        if (tally := item.stash.get(TALLY, None)) is None:
            return (yield)
        try:
            yield
        except Missed as miss:
            tally.misses[tally.made + 1] = str(miss).partition("\n")[2]
        except pytest.skip.Exception:
            if not tally.misses:
                raise
            # A skip must not hide the runs that have failed.
            tally.misses[tally.made + 1], tally.is_waived = "  it was skipped", True
        except BaseException:
            item.add_report_section("call", "runs", f"Run {tally.made + 1} ended the test.")
            raise
        tally.count_run(item)
        return []
