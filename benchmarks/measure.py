"""Running and timing whole processes, and the programs that are timed."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from typing import NamedTuple

from tests.support import ROOT

CACHE = ROOT / ".ci" / "cache" / "benchmarks"
PEERS = ["check-jsonschema==0.40.0", "deepdiff==9.3.0", "detect-secrets==1.5.0"]
BIOME = "@biomejs/biome@2.6.12"

# A child starts with its parent's peak memory, so a small process stands between.
_TIMER = """
import os, subprocess, sys, time
start = time.perf_counter()
with open(sys.argv[1], "wb") as output:
    child = subprocess.Popen(sys.argv[2:], stdout=output, stderr=output)
_, status, usage = os.wait4(child.pid, 0)
print(time.perf_counter() - start, usage.ru_maxrss, os.waitstatus_to_exitcode(status))
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self):
        return f"{self.seconds * 1000:,.0f} ms, {self.megabytes:,.0f} MB"


def once(command, folder, accepted=(0,), env=None):
    with tempfile.NamedTemporaryFile() as output:
        timer = [sys.executable, "-S", "-c", _TIMER, output.name, *map(str, command)]
        seconds, peak, status = subprocess.check_output(timer, cwd=folder, env=env).split()
        if int(status) not in accepted:
            # A run that failed may have skipped its work.
            sys.exit(f"{command[:3]} exited {int(status)}:\n{output.read()[-800:].decode()}")
    return Cost(float(seconds), int(peak) / (2**20 if sys.platform == "darwin" else 2**10))


def median(costs):
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def cost(command, folder, runs=3, **options):
    return median(once(command, folder, **options) for _ in range(runs))


def race(ours, theirs, folder, runs=5, accepted=(0,)):
    """Our cost and that of the other commands together, from alternating runs."""
    pairs = []
    for _ in range(runs):
        others = [once(command, folder, accepted) for command in theirs]
        total = Cost(sum(c.seconds for c in others), max(c.megabytes for c in others))
        pairs.append((once(ours, folder, accepted), total))
    return tuple(map(median, zip(*pairs, strict=True)))


def _environment(name, *requirements):
    scripts = CACHE / name / "bin"
    if not scripts.exists():
        subprocess.run([sys.executable, "-m", "venv", scripts.parent], check=True)
    subprocess.run([scripts / "pip", "install", "--quiet", *requirements], check=True)
    return scripts


def install_ours():
    """From a wheel, as users have it. Puts the commands first on the PATH."""
    shutil.rmtree(ROOT / "build", ignore_errors=True)
    scripts = _environment("ours", f"{ROOT}[bot,record]", "pre-commit", "pytest")
    os.environ["PATH"] = f"{scripts}{os.pathsep}{os.environ['PATH']}"


def install_peers():
    """The folder of the Python peers' commands, and Biome's native binary."""
    if not (CACHE / "node_modules").exists():
        subprocess.run(["npm", "install", "--silent", "--prefix", CACHE, BIOME], check=True)
    return _environment("peers", *PEERS), min(CACHE.glob("node_modules/@biomejs/cli-*/biome"))
