"""Each case runs in its own process, since pytest's has threads and so never forks."""

import os
import subprocess
import sys
import textwrap

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="workers are for Linux")

_PRELUDE = """
import os, signal, time
from fixturegate.core import parallel
from fixturegate.core.errors import FixturegateError, describe_crash
parallel.SAMPLE_SECONDS = parallel.WORTHWHILE_SECONDS = 0
os.sched_getaffinity = lambda _: {0, 1, 2}
parent = os.getpid()

def slowly(number):
    time.sleep(0.002)
    return number
"""


def run(script, folder):
    command = [sys.executable, "-c", _PRELUDE + textwrap.dedent(script)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=60)
    assert done.stderr == ""
    return done.stdout.splitlines()


def test_each_item_is_done_once_and_comes_back_in_order(tmp_path):
    script = """
        def work(number):
            open(str(slowly(number)), "x").close()
            return number, os.getpid(), "x" * 1000
        def progress(items):
            yield from items
            print("the bar is gone")
        results = parallel.spread(work, range(300), progress, size=lambda n: n % 7 * 10_000)
        workers = {process for _, process, _ in results}
        print([n for n, _, _ in results] == [*range(300)], len(workers))
    """
    assert run(script, tmp_path) == ["the bar is gone", "True 3"]
    assert len(os.listdir(tmp_path)) == 300


def test_what_a_worker_raises_is_raised_at_its_own_place(tmp_path):
    script = """
        def work(number):
            if os.getpid() != parent:
                open(str(number), "w").close()
            return 1 // (not os.path.exists(str(slowly(number))))
        try:
            parallel.spread(work, range(200))
        except ZeroDivisionError as error:
            print(describe_crash(error))
    """
    [message] = run(script, tmp_path)
    assert message.rpartition(" > ")[2].startswith("<string>:")


def test_a_killed_worker_fails_the_run(tmp_path):
    script = """
        def work(number):
            if os.getpid() != parent:
                os.kill(os.getpid(), signal.SIGKILL)
            return slowly(number)
        try:
            parallel.spread(work, range(200))
        except FixturegateError as error:
            print(error)
    """
    assert run(script, tmp_path) == ["a worker process died; memory may have run out"]


def test_an_interrupt_stops_the_workers_and_leaves_none_behind(tmp_path):
    script = """
        def work(number):
            open(str(slowly(number)), "x").close()
            if number == 50:
                os.kill(parent, signal.SIGINT)
            return "x" * 100_000
        signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            parallel.spread(work, range(2000))
        except KeyboardInterrupt:
            print(repr(open(f"/proc/self/task/{parent}/children").read()))
    """
    assert run(script, tmp_path) == ["''"]
    assert len(os.listdir(tmp_path)) < 1000


@pytest.mark.parametrize("spare", [0, 1])
def test_with_too_few_processes_to_spare_the_work_is_still_done(tmp_path, spare):
    script = f"""
        forks = [os.fork] * {spare}
        def fork():
            if not forks:
                raise BlockingIOError
            return forks.pop()()
        os.fork = fork
        print(parallel.spread(slowly, range(50)) == [*range(50)])
        print(repr(open(f"/proc/self/task/{{parent}}/children").read()))
    """
    assert run(script, tmp_path) == ["True", "''"]


def test_a_second_job_gets_workers_too(tmp_path):
    script = """
        for _ in range(2):
            print(len(set(parallel.spread(lambda _: slowly(os.getpid()), range(50)))) > 1)
    """
    assert run(script, tmp_path) == ["True", "True"]


def test_work_that_has_started_a_thread_is_not_forked(tmp_path):
    script = """
        import threading
        def work(number):
            if number == 2:
                threading.Thread(target=time.sleep, args=(60,), daemon=True).start()
            return slowly(os.getpid())
        print(set(parallel.spread(work, range(50))) == {parent})
    """
    assert run(script, tmp_path) == ["True"]


def test_workers_stop_when_their_parent_is_killed(tmp_path):
    script = """
        def work(number):
            open(str(slowly(number)), "x").close()
            if number == 50:
                os.kill(parent, signal.SIGKILL)
        parallel.spread(work, range(2000))
    """
    assert run(script, tmp_path) == []  # It returns once the last worker has let go of the output.
    assert 20 < len(os.listdir(tmp_path)) < 1000
