"""Bringing the rows of small nodes together, each node's in one task, for the code in memory."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar

import numpy as np
from dask.delayed import Delayed

from gainwood.cluster import passes
from gainwood.cluster.dataset import CODES_BY_COLUMN
from gainwood.cluster.passes import PerPartition
from gainwood.cluster.stored import Arrays, Stored
from gainwood.cluster.table import TARGET, WEIGHTS, concatenated
from gainwood.engine.state import ROW_MASK
from gainwood.runtime.memory import Ints

T = TypeVar("T")
Job = Callable[[Arrays, Ints], T]
"""Work on one node, given some rows' arrays and the node's entries among them."""

_ENTRIES, _JOB = "entries", "job"
_BATCHES_FOR_EACH_THREAD = 4


def hand_over(
    pieces: PerPartition,
    holdings: PerPartition,
    stride: int,
    jobs: Mapping[int, tuple[int, Job[T]]],
    most_rows: int,
) -> Iterator[tuple[int, T]]:
    """Run each node's (number of entries, job), and give the nodes with their results.

    `holdings` has each piece's entries by node. Small nodes share a task, up to `most_rows`.
    """
    if not jobs:
        return
    nodes, work = list(jobs), [job for _, job in jobs.values()]
    grouped = passes.keep(partial(_group_by_node, nodes, stride), pieces, holdings)
    batches = _batches([size for size, _ in jobs.values()], most_rows)
    # A few at a time, or the rows waiting for their turn could fill the memory.
    at_once = _BATCHES_FOR_EACH_THREAD * passes.tasks_at_once()
    for first in range(0, len(batches), at_once):
        wave = batches[first : first + at_once]
        tasks = [_task_for(batch, {at: work[at] for at in batch}, grouped) for batch in wave]
        for batch, results in zip(wave, passes.compute(tasks), strict=True):
            yield from zip((nodes[at] for at in batch), results, strict=True)


def _task_for(batch: range, jobs: Mapping[int, Job[Any]], grouped: PerPartition) -> Delayed:
    if passes.client() is None:  # Nothing has to travel, so a task for each piece is saved.
        return passes.task(partial(_cut_out_and_run, batch, jobs), *grouped)
    parts = [passes.task(partial(_cut_out, batch), piece) for piece in grouped]
    return passes.task(partial(_run_jobs, jobs), *parts)


def _cut_out_and_run(batch: range, jobs: Mapping[int, Job[Any]], *grouped: Stored) -> list[Any]:
    return _run_jobs(jobs, *(_cut_out(batch, piece) for piece in grouped))


def _batches(sizes: Sequence[int], most_rows: int) -> list[range]:
    batches, start, rows = [], 0, 0
    for at, size in enumerate(sizes):
        if rows and rows + size > most_rows:
            batches.append(range(start, at))
            start, rows = at, 0
        rows += size
    return [*batches, range(start, len(sizes))]


def _group_by_node(nodes: Sequence[int], stride: int, piece: Stored, holding: Stored) -> Stored:
    """A piece's rows in the order of their nodes, so that each task reads one stretch of it."""
    held = holding.open()
    by_node = [held.get(node, np.empty(0, np.int64)).reshape(-1, stride) for node in nodes]
    entries, sizes = np.concatenate(by_node), list(map(len, by_node))
    rows, arrays = entries[:, 0] & ROW_MASK, piece.open()
    grouped = {
        name: array.take(rows, axis=0, mode="clip")
        for name, array in arrays.items()
        if name not in (TARGET, WEIGHTS, CODES_BY_COLUMN)
    }
    grouped[_ENTRIES], grouped[_JOB] = entries, np.arange(len(nodes), dtype="i4").repeat(sizes)
    return Stored(grouped, np.cumsum([0, *sizes]))


def _cut_out(batch: range, grouped: Stored) -> Arrays:
    start, end = grouped.facts[[batch.start, batch.stop]]
    return {name: array[start:end].copy() for name, array in grouped.open().items()}


def _run_jobs(jobs: Mapping[int, Job[Any]], *parts: Arrays) -> list[Any]:
    arrays = concatenated(parts)
    entries, job_of = arrays.pop(_ENTRIES), arrays.pop(_JOB)
    entries[:, 0] = entries[:, 0] & ~ROW_MASK | np.arange(len(entries))
    order = np.argsort(job_of, kind="stable")
    by_job = np.split(entries[order], np.searchsorted(job_of[order], list(jobs)[1:]))
    return [job(arrays, own.reshape(-1)) for job, own in zip(jobs.values(), by_job, strict=True)]
