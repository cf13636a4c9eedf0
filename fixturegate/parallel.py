"""Work on many files, spread over the cores once it turns out to be long."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from time import perf_counter
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")
Progress = Callable[[Sequence[Any]], Iterable[Any]]
"""Gives the items back one by one, and may show how far the work has come."""

SAMPLE_SECONDS = 0.015
WORTHWHILE_SECONDS = 0.25
_SAMPLE_ITEMS = 3
_MOST_WORKERS = 8
_BATCHES_PER_WORKER = 16

_task: Callable[[int], Any]


def spread(work: Callable[[T], R], items: Sequence[T], progress: Progress = iter) -> list[R]:
    """The results in order. `work` may run in a forked process, so only its result comes back."""
    return [result for _, result in zip(progress(items), _results(work, items), strict=True)]


def _results(work: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
    start = 0.0
    for done, item in enumerate(items):
        if done == 1:
            start = perf_counter()  # The first item also paid for imports.
        elif done > _SAMPLE_ITEMS and (spent := perf_counter() - start) > SAMPLE_SECONDS:
            ahead = spent / (done - 1) * (len(items) - done)
            if ahead > WORTHWHILE_SECONDS:
                rest, workers = items[done:], _workers()
                yield from _in_processes(work, rest, workers) if workers > 1 else map(work, rest)
                return
        yield work(item)


def _workers() -> int:
    """Forking is safe only without other threads, native ones included, as Linux can tell."""
    try:
        is_alone = len(os.listdir("/proc/self/task")) == 1
    except OSError:
        return 1
    return min(len(os.sched_getaffinity(0)), _MOST_WORKERS) if is_alone else 1


def _adopt(task: Callable[[int], Any]) -> None:
    import signal

    global _task
    _task = task
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent answers for all.


def _run(index: int) -> Any:
    return _task(index)


def _in_processes(work: Callable[[T], R], items: Sequence[T], workers: int) -> Iterator[R]:
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    try:
        pool = ProcessPoolExecutor(
            workers, get_context("fork"), _adopt, (lambda n: work(items[n]),)
        )
    except (OSError, NotImplementedError):  # Some sandboxes have no semaphores.
        yield from map(work, items)
        return
    try:
        batch = len(items) // (workers * _BATCHES_PER_WORKER) + 1
        yield from pool.map(_run, range(len(items)), chunksize=batch)
    finally:
        pool.shutdown(cancel_futures=True)
