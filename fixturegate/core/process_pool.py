"""Runs batches of numbered tasks in forked processes, with `concurrent.futures`."""

from __future__ import annotations

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Sequence
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from contextlib import ExitStack
from typing import Any, TypeVar

from .errors import FixturegateError, note_caught

R = TypeVar("R")

_work: Callable[[], Any]
"""Each worker inherits its work through the fork, so a task need not be picklable."""


def run_batches(
    task: Callable[[int], R],
    batches: Sequence[Sequence[int]],
    workers: int,
    on_started: Callable[[int], object],
) -> dict[int, R]:
    """Return the results by task number, and tell `on_started` how many more tasks have begun.

    This process is one of the `workers`, so its caches are warm for what it does afterwards. There
    may be at most 256 batches. A task that raised has no result, and none has if the system cannot
    start the other workers.
    """
    # A pipe hands each byte to only one reader, and has no lock that a killed worker could keep.
    reader, writer = os.pipe()
    os.write(writer, bytes(range(len(batches))))
    os.close(writer)

    def work(report: Callable[[int], object] = lambda count: None) -> dict[int, R]:
        results: dict[int, R] = {}
        reported = 0
        while ticket := os.read(reader, 1):
            report(sum(map(len, batches[reported : ticket[0]])))
            reported = ticket[0]
            results |= _run_batch(task, batches[ticket[0]])
        return results

    earlier_children = set(multiprocessing.active_children())
    gc.freeze()  # Collecting the objects that the workers inherit would copy their pages.
    with ExitStack() as stack:
        stack.callback(gc.unfreeze)
        stack.callback(os.close, reader)
        try:
            context = multiprocessing.get_context("fork")
            pool = ProcessPoolExecutor(workers - 1, context, _start_worker, (work,))
            futures = [pool.submit(_run_inherited_work)]  # This forks every worker.
        except (OSError, NotImplementedError) as error:  # No process or semaphore is to spare.
            note_caught(error)
            for worker in set(multiprocessing.active_children()) - earlier_children:
                worker.kill()
                worker.join()
            return {}
        stack.callback(pool.shutdown)
        stack.callback(os.read, reader, len(batches))  # After an interrupt, no batch is left.
        try:
            futures += [pool.submit(_run_inherited_work) for _ in range(workers - 2)]
            results = work(on_started)
            for future in futures:
                results |= future.result()
        except BrokenProcessPool:
            raise FixturegateError("a worker process died; memory may have run out") from None
    return results


def _start_worker(work: Callable[[], Any]) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # On an interrupt, the parent stops the pool.
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """Without this, a worker whose parent was killed would wait for work for ever."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run_inherited_work() -> Any:
    return _work()


def _run_batch(task: Callable[[int], R], batch: Sequence[int]) -> dict[int, R]:
    results = {}
    for number in batch:
        try:
            results[number] = task(number)
        except Exception as error:
            note_caught(error)
        # Cycles would keep each file's data alive, and fresh memory is slower than this search.
        gc.collect(0)
    return results
