"""Runs batches of numbered tasks in forked processes, with `concurrent.futures`."""

from __future__ import annotations

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import as_completed
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from typing import Any, TypeVar

from .errors import FixturegateError, note_caught

R = TypeVar("R")

_task: Callable[[int], Any]
"""Each worker inherits its task through the fork, so a task need not be picklable."""


def run_batches(
    task: Callable[[int], R],
    batches: Sequence[Sequence[int]],
    workers: int,
    on_done: Callable[[int], object],
) -> dict[int, R]:
    """Return the results by task number, and tell `on_done` the size of each finished batch.

    A task that raised has no result, and none has if the system cannot start the workers.
    """
    earlier_children = set(multiprocessing.active_children())
    try:
        pool = ProcessPoolExecutor(
            workers, multiprocessing.get_context("fork"), _start_worker, (task,)
        )
        futures = {pool.submit(_run_batch, batches[0]): batches[0]}  # This forks every worker.
    except (OSError, NotImplementedError) as error:  # There is no process or semaphore to spare.
        note_caught(error)
        for worker in set(multiprocessing.active_children()) - earlier_children:
            worker.kill()
            worker.join()
        return {}
    results: dict[int, R] = {}
    try:
        futures |= {pool.submit(_run_batch, batch): batch for batch in batches[1:]}
        for future in as_completed(futures):
            results |= future.result()
            on_done(len(futures[future]))
    except BrokenProcessPool:
        raise FixturegateError("a worker process died; memory may have run out") from None
    finally:
        pool.shutdown(cancel_futures=True)
    return results


def _start_worker(task: Callable[[int], Any]) -> None:
    global _task
    _task = task
    gc.freeze()  # Collecting what was inherited would copy its pages.
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # On an interrupt, the parent stops the pool.
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """Without this, a worker whose parent was killed would wait for work for ever."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run_batch(batch: Sequence[int]) -> dict[int, Any]:
    results = {}
    for number in batch:
        try:
            results[number] = _task(number)
        except Exception as error:
            note_caught(error)
        # Cycles would keep each file's data alive, and fresh memory is slower than this search.
        gc.collect(0)
    return results
