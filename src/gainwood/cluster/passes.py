"""One pass over the partitions as Dask tasks.

A task never changes its inputs, so Dask can run it again when a worker is lost. Functions get
their other arguments through `functools.partial`, which Dask does not look into.
"""

import os
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

import dask
from dask.base import get_scheduler
from dask.delayed import Delayed

from gainwood.cluster.stored import Stored
from gainwood.table.encoded import Merge

T = TypeVar("T")
PerPartition = Sequence[Delayed]
"""A value for each partition."""

_ANSWERS_MERGED_AT_ONCE = 8


def task(function: Callable[..., Any], *inputs: Delayed) -> Delayed:
    """A call, named after its function on Dask's dashboard."""
    name = getattr(getattr(function, "func", function), "__name__", "task")
    key = f"gainwood-{name.strip('_').replace('_', '-')}-{os.urandom(16).hex()}"
    call: Delayed = dask.delayed(function, name=name, traverse=False)(*inputs, dask_key_name=key)
    return call


def compute(tasks: Sequence[Delayed]) -> list[Any]:
    return list(dask.compute(*tasks, optimize_graph=False, traverse=False))


def keep(function: Callable[..., Stored], *arguments: PerPartition) -> PerPartition:
    """Apply a function to each partition's values; the results stay where they were made."""
    tasks = [task(function, *inputs) for inputs in zip(*arguments, strict=True)]
    return list(dask.persist(*tasks, optimize_graph=False, traverse=False))


def each(function: Callable[..., T], *arguments: PerPartition) -> list[T]:
    """Apply a function to each partition's values, and fetch the results."""
    return compute([task(function, *inputs) for inputs in zip(*arguments, strict=True)])


def combine(function: Callable[..., T], merge: Merge, *arguments: PerPartition) -> T:
    """Apply a function to each partition's values, and merge the results on their way here."""
    tasks = [task(function, *inputs) for inputs in zip(*arguments, strict=True)]
    step, merging = _ANSWERS_MERGED_AT_ONCE, partial(_merge, merge)
    while len(tasks) > step:
        tasks = [task(merging, *tasks[at : at + step]) for at in range(0, len(tasks), step)]
    return merge(compute(tasks))


def add_up(function: Callable[..., Any], *arguments: PerPartition) -> Any:
    """The sum of a function of each partition's values."""
    return combine(function, sum, *arguments)


def facts_of(stored: Stored) -> Any:
    return stored.facts


def client() -> Any:
    """The `distributed.Client` that tasks go to, or None if they stay on this machine."""
    owner = getattr(get_scheduler(), "__self__", None)
    return owner if hasattr(owner, "nthreads") else None


def tasks_at_once() -> int:
    """How many tasks the scheduler in use can run side by side."""
    if (cluster := client()) is not None:
        return max(1, sum(cluster.nthreads().values()))
    return int(dask.config.get("num_workers", None) or dask.system.CPU_COUNT)


def _merge(merge: Merge, *answers: T) -> T:
    return merge(answers)
