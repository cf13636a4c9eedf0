"""The installed `fixturegate-bot`, from a pull request's first push to its last."""

import re
import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.bot.world import REFUND, refund
from tests.support import ROOT


def test_a_pull_request_from_noise_to_changed_behaviour(world):
    def state(event="pull_request"):
        run = world.run(event, installed=True)
        assert [comment.id for comment in world.github.comments] == [1]
        assert run.posted[-1].commit == pull.head
        return run.state

    noisy = refund()
    noisy["turns"][2]["results"][0]["output"]["latency_ms"] = 12
    world.commit("main", {REFUND: noisy})
    noisy["turns"][2]["results"][0]["output"]["latency_ms"] = 97
    pull = world.open({REFUND: noisy})
    assert state() == "failure"
    assert "Recorder bug" in world.comment().body

    world.push({REFUND: refund(999)})
    assert state() == "pending"
    assert "999" in world.comment().body

    world.tick("Regression")
    assert state("issue_comment") == "failure"

    world.untick("Regression")
    world.tick("Improvement")
    assert state("issue_comment") == "success"

    world.push({"README.md": "unrelated\n"})
    assert state() == "success"

    world.push({REFUND: refund(5)})
    assert state() == "pending"
    assert "[x]" not in world.comment().body


@pytest.mark.parametrize("world", ["/api/v3"], indirect=True)
def test_an_enterprise_server(world):
    world.commit("main", {".fixturegate.toml": "author_may_review = false\n"})
    world.approved()
    assert world.github.requests("graphql")
    assert world.github.statuses[-1].target_url == f"{world.github.url}/acme/shop/actions/runs/7"


@pytest.mark.parametrize("name", ["fixturegate.yml", "fixturegate-forks.yml"])
def test_the_docs_show_the_workflows_that_we_ship(name):
    workflow = (ROOT / "fixturegate/workflows" / name).read_text(encoding="utf-8")
    assert workflow in (ROOT / "docs/gate.md").read_text(encoding="utf-8")


def test_the_action_pins_every_dependency():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = project["optional-dependencies"]
    pins = dict(re.findall(r"(?m)^(\S+)==(\S+)", (ROOT / "bot/requirements.txt").read_text()))
    for needed in map(Requirement, project["dependencies"] + extras["bot"] + extras["kingfisher"]):
        assert pins[canonicalize_name(needed.name)] in needed.specifier
