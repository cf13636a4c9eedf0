import subprocess
import sys

from fixturegate import testing


def test_every_public_name_can_be_imported_without_pytest():
    code = (
        "import sys; sys.modules['pytest'] = sys.modules['_pytest'] = None\n"
        "from fixturegate.testing import *\n"
        "print(*dir())"
    )
    names = subprocess.check_output([sys.executable, "-c", code], text=True, timeout=60).split()
    assert {"load", "record", "replay", "Scenarios", *testing.__all__} <= set(names)


def test_pytest_rewrites_the_users_asserts_and_not_ours(repo):
    # pytest does this itself for a wheel, but not for an editable installation like this one.
    repo.write("conftest.py", "import pytest\npytest.register_assert_rewrite('fixturegate')\n")
    repo.write(
        "test_user.py",
        "from fixturegate.testing import replaying\n"
        "def test_loaders():\n"
        "    assert type(__loader__).__name__ == 'AssertionRewritingHook'\n"
        "    assert type(replaying.__loader__).__name__ == 'SourceFileLoader'\n",
    )
    done = repo.run(sys.executable, "-m", "pytest", "-q", "test_user.py", timeout=120)
    assert "1 passed" in done.stdout
