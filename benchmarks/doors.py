"""Every command through every door, on a small and a large input. These have no target."""

import contextlib
import os
import time

import yaml

from tests.cassettes import cassette
from tests.scan.fakes import Fakes
from tests.support import ROOT, Repo, contract, conversation, user
from tests.terminal import Terminal

from . import workloads
from .measure import cost, once

SIZES = {"small": (1, 6), "large": (1000, 5000)}
"""Files in the repository, and rounds in one long conversation."""

_LOAD = "from fixturegate.testing import load; load('long.json').with_error('c1', 'down')"
_CONTRACT_TEST = """
import pytest

@pytest.mark.contracts("fixtures")
def test_contract(contract):
    calls = [(tool, {}) for tool in contract.oracle["must_call"]]
    contract.check("Booked.", calls=calls, latency_ms=1, cost_usd=0)
"""


def _repository(folder, files, rounds):
    """With a staged edit to every conversation."""
    repo = Repo.create(folder)
    for edit in (False, True):
        repo.commit()
        for number in range(files):
            name, turns = f"j{number}", workloads.turns(number, 6)
            turns = workloads.edited(turns, 6) if edit else turns
            repo.write(f"fixtures/{name}.json", conversation(name, turns, note=f"edit {edit}"))
            oracle = {"must_call": [turns[1]["calls"][0]["tool"]]}
            asked = turns[0]["text"]
            linked = contract(id=name, conversation=f"{name}.json", input=asked, oracle=oracle)
            repo.write(f"fixtures/{name}.contract.yaml", yaml.dump(linked))
    repo.git("add", "-A")
    repo.write("long.json", conversation("long", workloads.turns(0, rounds)))
    repo.write("long.yaml", cassette(workloads.turns(0, round(rounds**0.5))))
    hook = {
        **yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())[0],
        "language": "system",
    }
    repo.write("hooks.yaml", yaml.dump({"repos": [{"repo": "local", "hooks": [hook]}]}))
    repo.write("test_contracts.py", _CONTRACT_TEST)
    repo.write("test_user.py", (ROOT / "benchmarks" / "users_tests.py").read_text())
    return repo


def _commands(out):
    new = ["--scenario", "new", "--note", "n", "--force", "--out", out]
    without_us = ["-p", "no:fixturegate-contracts", "-p", "no:fixturegate-recorder"]
    pytest = ["pytest", "-q", "-p", "no:cacheprovider"]
    return {
        "check": ["fixturegate", "check"],
        "pre-commit run": ["pre-commit", "run", "--config", "hooks.yaml"],
        "diff --staged": ["fixturegate", "diff", "--staged"],
        "diff --format html": ["fixturegate", "diff", "--staged", "--format", "html"],
        "show, a cassette": ["fixturegate", "show", "long.yaml"],
        "import": ["fixturegate", "import", "long.yaml", *new],
        "redact": ["fixturegate", "redact", "long.json"],
        "log": ["fixturegate", "log", "fixtures/j0.json"],
        "audit": ["fixturegate", "audit"],
        "export": ["fixturegate", "export", "--to", "promptfoo", "--out", out, "fixtures"],
        "Python API, load and vary": ["python", "-c", _LOAD],
        "pytest, an agent, without our plugins": [*pytest, *without_us, "test_user.py::test_live"],
        "pytest, the same with them": [*pytest, "test_user.py::test_live"],
        "pytest, recording it": [*pytest, "test_user.py::test_scenario", "--record-scenario=chat"],
        "pytest, replaying it": [*pytest, "test_user.py::test_scenario"],
        "pytest, every contract": [*pytest, "test_contracts.py"],
    }


def _first_screen(repo):
    start = time.perf_counter()
    with Terminal(repo.path, "HEAD~1") as terminal:
        terminal.sees("Improvement")
        return f"{(time.perf_counter() - start) * 1000:,.0f} ms"


def _on_a_branch(repo):
    """Time the commands that need the edit committed, and those that can be run only once."""
    repo.git("commit", "-qm", "edit")
    yield "promote", once(["fixturegate", "promote", "long.yaml", "--note", "n"], repo.path)
    yield "gate", cost(["fixturegate", "gate", "HEAD~1...HEAD"], repo.path, accepted=(1,))
    yield "review, to its first screen", _first_screen(repo)
    init = [
        "fixturegate",
        "init",
        "--no-workflows",
        "--repo",
        "https://git.example/f",
        "--rev",
        "1",
    ]
    yield "init", cost(init, repo.path)
    repo.write("fixtures/leak.json", conversation("leak", [user(f"I am {Fakes(1).email()}.")]))
    repo.git("add", "fixtures/leak.json")
    yield "allow --all", once(["fixturegate", "allow", "--all", "--reason", "r"], repo.path)


def _diff_driver(folder, files):
    repo = workloads.rerecorded(folder, files)
    init = ["fixturegate", "init", "--no-workflows", "--diff-driver"]
    once([*init, "--repo", "https://git.example/f", "--rev", "1"], repo.path)
    return cost(["git", "diff", "HEAD~1", "HEAD"], repo.path)


def _bot(folder, files):
    from tests.bot.world import World

    world = World(folder)
    with contextlib.closing(world.github):
        takes = [
            {f"c/{n}.yaml": cassette(workloads.turns(n, 2), model=model) for n in range(files)}
            for model in ("small-1", "small-2")
        ]
        world.commit("main", takes[0])
        world.open(takes[1])
        variables = world.environment("pull_request", {"pull_request": {"number": 1}})
        return cost(["fixturegate-bot"], folder, env=os.environ | variables)


def doors(folder, options):
    for size, (files, rounds) in SIZES.items():
        repo = _repository(folder / size, files, rounds)
        env = os.environ | {"REQUESTS": str(round(rounds**0.5))}
        for name, command in _commands(folder / f"{size}-out").items():
            accepted = (0,) if command[0] == "pytest" else (0, 1)
            yield f"{name}, {size}", str(cost(command, repo.path, accepted=accepted, env=env)), True
        for name, result in _on_a_branch(repo):
            yield f"{name}, {size}", str(result), True
        driver = _diff_driver(folder / f"{size}-driver", min(files, 20))
        yield f"git diff with the driver, {size}", str(driver), True
        (folder / f"{size}-bot").mkdir()
        yield f"the bot, {size}", str(_bot(folder / f"{size}-bot", files)), True
