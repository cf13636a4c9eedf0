"""The files of docs/frameworks.md, run through pytest as a user would."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.contracts.builders import contract
from tests.end_to_end.external.frameworks.servers import Model, Shop, calls, says
from tests.support import ROOT

PAGE = (ROOT / "docs/frameworks.md").read_text(encoding="utf-8")
FILES = re.findall(r"(?ms)^```\w+\n(# (\S+)\n.*?)^```", PAGE)
AGENTS = dict(
    zip(
        re.findall(r"(?m)^### (.*)", PAGE),
        [text for text, name in FILES if name == "agent.py"],
        strict=True,
    )
)
REPLIES = [
    calls(("get_order", {"order_id": "7731"})),
    calls(("refund", {"order_id": "7731", "cents": 1499})),
    says("Sorry. It is refunded, as <uuid>."),
]
# The page's tests again, for an agent with a fault in it.
FAULTS = """
import pytest
import shop
import test_agent as page


def test_leak(scenario, monkeypatch):
    monkeypatch.setattr(shop, "without_keys", lambda order: order)
    page.test_a_key_in_an_order_never_reaches_the_model(scenario)


@pytest.mark.contracts("fixtures")
def test_double_refund(scenario, contract, monkeypatch):
    post = shop.post_refund
    monkeypatch.setattr(shop, "post_refund", lambda *args: post(*args) and post(*args))
    page.test_refund(scenario, contract)
"""


# A live test of the same agent, with a judge and a pass rate.
LIVE = """
import pytest
from agent import support_agent


@pytest.mark.contracts("live.yaml")
def test_live(contract):
    contract.check(support_agent(contract.input))
"""
JUDGED = {
    "id": "polite",
    "oracle": {"must_not_call": ["refund"], "rubric": "It apologises."},
    "scorers": [{"name": "polite", "type": "llm_judge", "threshold": 0.8}],
    "budgets": {"max_latency_ms": 60000, "max_cost_usd": 0.03},
    "runs": 2,
    "min_pass_rate": 0.5,
}


def run(*command, **variables):
    environment = os.environ | {"COLUMNS": "300"} | variables
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)
    return done.returncode, done.stdout + done.stderr


def test_the_page_has_five_agents():
    assert len(AGENTS) == 5


@pytest.mark.parametrize("framework", AGENTS)
def test_an_agent_is_recorded_replayed_varied_and_scored(model, framework):
    Path("fixtures").mkdir()
    for text, name in [*FILES, (AGENTS[framework], "agent.py")]:
        Path(name).write_text(text, encoding="utf-8")
    shutil.copy(Path(__file__).with_name("shop.py"), ".")
    pytest_ = (sys.executable, "-m", "pytest", "-q", "-rA", "--tb=short")

    Path("test_live.py").write_text(LIVE)
    Path("live.yaml").write_text(json.dumps(contract(**JUDGED)))
    with Model() as provider, Model() as judge, Shop() as shop:
        provider.replies = [*REPLIES, says("Sorry."), says("No.")]
        judge.replies = [says(json.dumps({"reason": "So it is.", "score": s})) for s in (1, 0)]
        addresses = provider.environment | {"SHOP_URL": shop.url}
        judging = {"FIXTUREGATE_JUDGE_URL": f"{judge.url}/v1", "FIXTUREGATE_JUDGE_MODEL": "small"}
        status, output = run(*pytest_, "--record-scenario", "refund", **addresses, **judging)
        assert (status, "4 passed" in output) == (0, True), output
        assert re.search(r"polite 0.5, latency_ms \S+, cost_usd 0.00\d+, pass_rate 0.5", output), (
            output
        )
        assert len(provider.received) == 5
        assert [sent.method for sent in shop.received] == ["GET", "POST"]
    Path("test_live.py").unlink()

    assert run("git", "add", "fixtures") == (0, "")
    status, output = run("fixturegate", "check")
    assert (status, "contract/" in output) == (0, False), output

    # The provider is gone, and a shop that is up would take a second refund.
    Path("test_faults.py").write_text(FAULTS)
    with Shop() as shop:
        _, output = run(*pytest_, **addresses | {"SHOP_URL": shop.url})
    assert shop.received == []
    assert "2 failed, 3 passed" in output, output
    assert re.search(r"FAILED test_faults.py::test_leak - assert not True", output), output
    assert re.search(r"FAILED test_faults.py::test_double_refund.*Diverged.*refunds", output), (
        output
    )
