"""Work on many files, spread over the cores once it turns out to be long."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from time import perf_counter
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Executor

T = TypeVar("T")
R = TypeVar("R")
Progress = Callable[[Sequence[Any]], Iterable[Any]]
"""Gives the items back one by one, and may show how far the work has come."""

SAMPLE_SECONDS = 0.015
WORTHWHILE_SECONDS = 0.25
_SAMPLE_ITEMS = 3
_MOST_WORKERS = 8
_BATCHES_PER_WORKER = 16
_UPKEEP = 4096
"""What an item costs however small it is, in the bytes that would take as long."""

_task: Callable[[int], Any]


def spread(
    work: Callable[[T], R],
    items: Sequence[T],
    progress: Progress = iter,
    size: Callable[[T], int] = lambda item: 0,
) -> list[R]:
    """The results in order. `work` may run in a forked process, so only its result comes back."""
    numbered = _results(lambda n: work(items[n]), lambda n: size(items[n]), len(items))
    results = dict(result for _, result in zip(progress(items), numbered, strict=True))
    return [results[number] for number in range(len(items))]


def _results(
    task: Callable[[int], R], size: Callable[[int], int], count: int
) -> Iterator[tuple[int, R]]:
    start = 0.0
    for done in range(count):
        if done == 1:
            start = perf_counter()  # The first item also paid for imports.
        elif done > _SAMPLE_ITEMS and (spent := perf_counter() - start) > SAMPLE_SECONDS:
            ahead = spent / (done - 1) * (count - done)
            if ahead > WORTHWHILE_SECONDS:
                yield from _in_processes(task, {n: size(n) + _UPKEEP for n in range(done, count)})
                return
        yield done, task(done)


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


def _run(batch: list[int]) -> list[tuple[int, Any]]:
    return [(number, _task(number)) for number in batch]


def _batches(sizes: dict[int, int], count: int) -> list[list[int]]:
    """Of about equal size. The largest items come first, or one would be left to run alone."""
    share, filled = sum(sizes.values()) / count, 0
    batches: list[list[int]] = [[]]
    for number in sorted(sizes, key=sizes.__getitem__, reverse=True):
        if filled >= share:
            batches.append([])
            filled = 0
        batches[-1].append(number)
        filled += sizes[number]
    return batches


def _pool(task: Callable[[int], Any], workers: int) -> Executor | None:
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    try:
        return ProcessPoolExecutor(workers, get_context("fork"), _adopt, (task,))
    except (OSError, NotImplementedError):  # Some sandboxes have no semaphores.
        return None


def _in_processes(task: Callable[[int], R], sizes: dict[int, int]) -> Iterator[tuple[int, R]]:
    workers = _workers()
    if workers == 1 or (pool := _pool(task, workers)) is None:
        yield from ((number, task(number)) for number in sizes)
        return
    try:
        for results in pool.map(_run, _batches(sizes, workers * _BATCHES_PER_WORKER)):
            yield from results
    finally:
        pool.shutdown(cancel_futures=True)
