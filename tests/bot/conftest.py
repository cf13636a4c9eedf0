import pytest

from tests.bot.world import World


@pytest.fixture
def world(tmp_path, request):
    """Parametrise it with the API's path prefix to get an Enterprise server."""
    world = World(tmp_path, getattr(request, "param", ""))
    yield world
    world.github.close()
    assert world.github.violations == []
