import os
import sys
from pathlib import Path

import pytest
from hypothesis import Phase, settings

from tests.support import Repo

settings.register_profile(
    "seeded",
    phases=[Phase.explicit, Phase.generate, Phase.shrink],
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
)
settings.load_profile("seeded")

pytest_plugins = ["pytester"]


@pytest.fixture(autouse=True, scope="session")
def isolated_environment(tmp_path_factory):
    """Our commands on the PATH, and nothing of the developer's git or CI configuration."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("GIT_", "GITHUB_", "PRE_COMMIT", "FIXTUREGATE_JUDGE_")):
                patch.delenv(name)
        patch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
        # Not the null device: `git config --global` renames a new file over this path.
        patch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path_factory.mktemp("git") / "config"))
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        for role in ("AUTHOR", "COMMITTER"):
            patch.setenv(f"GIT_{role}_NAME", "test")
            patch.setenv(f"GIT_{role}_EMAIL", "test@example.com")
        yield


@pytest.fixture
def repo(tmp_path):
    return Repo.create(tmp_path / "repo")


def pytest_make_parametrize_id(val, argname):
    """gzip stamps its bytes with the time, and parallel workers must agree on the tests' names."""
    return argname if isinstance(val, bytes) else None


@pytest.fixture
def world(tmp_path, request):
    """A repository on the GitHub stand-in. Its parameter is an Enterprise server's path prefix."""
    # Not at the top, since the tests of the exports run where PyGithub is not installed.
    from tests.bot.world import World

    world = World(tmp_path, getattr(request, "param", ""))
    yield world
    world.github.close()
    assert world.github.violations == []


@pytest.fixture
def provider(monkeypatch):
    """A model on loopback."""
    from tests.testing.provider import Provider

    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with Provider() as server:
        yield server
        server.shutdown()


@pytest.fixture
def judge_model(monkeypatch):
    """The ready judge's endpoint, on loopback."""
    from tests.contracts.judging.model import JudgeModel

    monkeypatch.setenv("no_proxy", "*")
    with JudgeModel() as server:
        monkeypatch.setenv("FIXTUREGATE_JUDGE_URL", server.url)
        monkeypatch.setenv("FIXTUREGATE_JUDGE_MODEL", "judge-1")
        yield server
        server.closing.set()
        server.shutdown()
