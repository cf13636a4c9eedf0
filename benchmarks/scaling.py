"""Ten times the input may cost at most twelve times the time and memory."""

import yaml

from tests.cassettes import cassette_data
from tests.support import Repo, calls, conversation, results, says, user

from . import workloads
from .measure import cost

LIMIT = 12


def _pair(folder, before, after):
    Repo(folder).write("a/big.json", conversation("big", before))
    Repo(folder).write("b/big.json", conversation("big", after))
    return ["diff", "a/big.json", "b/big.json"]


def _alike(rounds, skip=None):
    made = []
    for number in range(1, rounds + 1):
        made += [calls((f"c{number}", "poll", {})), results((f"c{number}", "waiting"))]
        made += [says("Still waiting.")] * (skip is None or number % skip > 0)
    return made


def _streamed(folder, size):
    for side in (0, 1):
        text = " ".join(turn.get("text", "") for turn in workloads.turns(side, size // 20))
        data = cassette_data([user("Tell me everything."), says(text)], side, stream=True)
        Repo(folder).write(f"{side}.yaml", yaml.dump(data, Dumper=yaml.CSafeDumper))
    return ["diff", "0.yaml", "1.yaml"]


def _cassettes(folder, size):
    workloads.rerecorded(folder, size // 4)
    return ["diff", "--format", "markdown", "HEAD~1...HEAD"]


def _one(command):
    return lambda folder, size: [*command, *workloads.write_conversations(folder, 1, size)]


CASES = {
    "check: turns": _one(["check"]),
    "check: files": lambda f, n: ["check", *workloads.write_conversations(f, n // 2, 6)],
    "check: stream chunks": lambda f, n: ["check", *_streamed(f, n)[1:]],
    "show: turns": _one(["show"]),
    "diff: every id differs": lambda f, n: _pair(
        f, workloads.turns(0, n), workloads.turns(0, n, 1)
    ),
    "diff: every turn differs": lambda f, n: _pair(f, workloads.turns(0, n), workloads.turns(1, n)),
    "diff: all turns alike": lambda f, n: _pair(f, _alike(n), _alike(n, skip=7)),
    "diff: stream chunks": _streamed,
    "diff: files": _cassettes,
}


def scaling(folder, options):
    for number, (name, make) in enumerate(CASES.items()):
        small, large = (
            cost(["fixturegate", *make(place := folder / f"{number}-{size}", size)], place)
            for size in (800, 8000)
        )
        time, memory = large.seconds / small.seconds, large.megabytes / small.megabytes
        result = f"{time:.1f}x the time, {memory:.1f}x the memory: {small}, then {large}"
        yield f"10x, {name}", result, max(time, memory) <= LIMIT
