"""Running kernels on threads. No pool outlives a call, so forking and nesting are safe."""

import os
import threading
from collections.abc import Callable, Sequence
from numbers import Integral
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from gainwood.errors import InputError

T = TypeVar("T")
R = TypeVar("R")

_local = threading.local()


def thread_count(n_jobs: int | None) -> int:
    """The threads meant by `n_jobs`: None is every usable core, -1 too, -2 all but one."""
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise InputError(f"n_jobs must be a whole number but 0, or None, not {n_jobs!r}.")
    if n_jobs is not None and n_jobs > 0:
        return int(n_jobs)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, (cores or 1) + 1 + int(n_jobs or -1))


def thread_map(function: Callable[[T], R], items: Sequence[T], n_threads: int) -> list[R]:
    """`function` of each item, in order. The calling thread is one of the workers.

    After an error or Ctrl-C no further item starts, and a long item can call `stop_if_cancelled`.
    """
    if n_threads <= 1 or len(items) <= 1:
        return [function(item) for item in items]
    results: dict[int, R] = {}
    errors: list[BaseException] = []
    waiting = iter(range(len(items)))
    inherited = getattr(_local, "errors", ())

    def work() -> None:
        _local.errors = (*inherited, errors)
        try:
            for at in waiting:
                if errors:
                    return
                results[at] = function(items[at])
        except BaseException as error:
            errors.append(error)
        finally:
            _local.errors = inherited

    helpers = [threading.Thread(target=work) for _ in range(min(n_threads, len(items)) - 1)]
    try:
        for helper in helpers:
            helper.start()
        work()
        for helper in helpers:
            helper.join()
    except BaseException as error:
        errors.append(error)
    if errors:
        raise errors[0]
    return [results[at] for at in range(len(items))]


def stop_if_cancelled() -> None:
    """End this thread's item if the `thread_map` that runs it has failed or been interrupted."""
    if any(getattr(_local, "errors", ())):
        raise InterruptedError


def weighted_sum(values: NDArray[Any], weights: NDArray[Any]) -> Any:
    """`weights @ values` without BLAS, whose threads ignore `n_jobs` and go on spinning after."""
    return np.einsum("i,i...->...", weights, values)


def row_ranges(n_rows: int, n_parts: int) -> list[tuple[int, int]]:
    """Cut the rows into `n_parts` nearly equal (start, end) ranges."""
    return [(n_rows * part // n_parts, n_rows * (part + 1) // n_parts) for part in range(n_parts)]
