"""Rows held in several pieces, and the requests that the grower asks of them.

A shard is one thread's range of rows, or one partition of a Dask table. Each request is put to
every shard, and `merge` adds the answers up.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from gainwood.engine import steps
from gainwood.engine.state import Binned, Node, Params, histogram_size, new_work
from gainwood.engine.subtree import NOTHING, RawNodes, grow_subtree, one_step
from gainwood.runtime.memory import Ints
from gainwood.runtime.threads import row_ranges, thread_map

_CELLS_WORTH_A_LEVEL = 4_000_000
"""With so many for each thread, halving the subtrees again evens their work out by more than the
further level of shared steps costs."""


class Shard:
    """Some rows, and which of them each open node holds."""

    def __init__(self, binned: Binned, params: Params, entries: Ints) -> None:
        self.binned, self.params = binned, params
        self.entries_of = {0: entries}
        self.work = new_work(binned, params, len(entries) // params.stride)

    def step(
        self, step: int, entries: Ints, node: RawNodes | None = None, histogram: Ints = NOTHING
    ) -> RawNodes:
        """Take a step for a node that holds just these entries, and give that node."""
        node = RawNodes.blank(self.params.width) if node is None else node
        record = node.first
        record.start, record.end = 0, len(entries) // self.params.stride
        one_step(step, self.binned, self.params, self.work, node, entries, histogram)
        return node

    def add_up(self, parts: Sequence[Ints]) -> RawNodes:
        """A node for each part, with its totals and, as `end`, its number of entries."""
        nodes = RawNodes.blank(self.params.width, len(parts))
        for at, entries in enumerate(parts):
            self.step(steps.ADD_UP, entries, nodes.part(at, at + 1))
        return nodes


class Request(Protocol):
    def answer(self, shard: Shard) -> Any: ...

    def merge(self, answers: Sequence[Any]) -> Any: ...


def _merge_totals(answers: Sequence[RawNodes]) -> RawNodes:
    merged = answers[0].copy()
    records, totals, _ = merged
    for other in answers[1:]:
        totals += other.totals
        for name, merge in (
            ("end", np.add),
            ("least_target", np.minimum),
            ("most_target", np.maximum),
        ):
            merge(records[name], other.records[name], out=records[name])
    return merged


@dataclass(frozen=True)
class AddUp:
    """A node with its totals."""

    node: int

    def answer(self, shard: Shard) -> RawNodes:
        return shard.add_up([shard.entries_of[self.node]])

    def merge(self, answers: Sequence[RawNodes]) -> RawNodes:
        return _merge_totals(answers)


@dataclass(frozen=True)
class Count:
    """A node's full histogram."""

    node: int

    def answer(self, shard: Shard) -> Ints:
        entries = shard.entries_of[self.node]
        histogram = np.zeros(histogram_size(shard.binned, shard.params), np.int64)
        shard.step(steps.COUNT, entries, None, histogram)
        return histogram

    def merge(self, answers: Sequence[Ints]) -> Ints:
        return sum(answers[1:], answers[0])


@dataclass(frozen=True)
class Gather:
    """The keys and the entries of a node's rows whose codes in a column are in [low, high]."""

    node: int
    column: int
    low: int
    high: int

    def answer(self, shard: Shard) -> tuple[Ints, Ints]:
        entries, work = shard.entries_of[self.node], shard.work
        search = work.search[0]
        search.run_column, search.run_low, search.run_high = self.column, self.low, self.high
        shard.step(steps.GATHER, entries)
        n_found = search.n_gathered
        found = entries.reshape(-1, shard.params.stride).take(work.places[:n_found], axis=0)
        return work.keys[:n_found].copy(), found.reshape(-1)

    def merge(self, answers: Sequence[tuple[Ints, Ints]]) -> tuple[Ints, Ints]:
        keys, entries = zip(*answers, strict=True)
        return np.concatenate(keys), np.concatenate(entries)


@dataclass(frozen=True)
class Divide:
    """Send a node's rows to its children, reordering its entries in place.

    The answer is the keys on either side of the cut, and a node for each child and then for the
    missing values that no branch takes. Those stay with the parent until `ShareMissing`.
    """

    node: int
    raw: RawNodes
    branch_of: Ints
    """For a category test, each slot's branch."""
    is_trial: bool = False
    """Only report: the node keeps its rows."""

    def parts(self, shard: Shard, entries: Ints) -> tuple[Node, list[Ints]]:
        """The divided node, and the entries of each branch and then those of none."""
        first = shard.binned.columns[self.raw.first.column].first_group
        shard.work.branch_of[first : first + len(self.branch_of)] = self.branch_of
        node = shard.step(steps.DIVIDE, entries, self.raw.copy()).first
        return node, np.split(entries, shard.work.sizes[: node.n_children] * shard.params.stride)

    def answer(self, shard: Shard) -> tuple[int, int, RawNodes]:
        entries = shard.entries_of[self.node]
        node, parts = self.parts(shard, entries.copy() if self.is_trial else entries)
        if not self.is_trial:
            shard.entries_of.update(enumerate(parts[:-1], start=int(node.first_child)))
            shard.entries_of[self.node] = parts[-1]
        return node.low, node.high, shard.add_up(parts)

    def merge(self, answers: Sequence[tuple[int, int, RawNodes]]) -> tuple[int, int, RawNodes]:
        lows, highs, parts = zip(*answers, strict=True)
        return max(lows), min(highs), _merge_totals(parts)


@dataclass(frozen=True)
class ShareMissing:
    """Give each child its share of the entries that took no branch; the answer is the children."""

    node: int
    first_child: int
    shares: tuple[float, ...]

    def answer(self, shard: Shard) -> RawNodes:
        shared, parts = shard.entries_of.pop(self.node), []
        for child, share in enumerate(self.shares, start=self.first_child):
            own = shard.entries_of[child]
            room, raw = (
                np.concatenate([own, shared, own, shared]),
                RawNodes.blank(shard.params.width),
            )
            node, shard.work.rates[0] = raw.first, share
            node.end, node.shared_start, node.top = len(own) // 2, len(own) // 2, len(room) // 4
            one_step(steps.SHARE_MISSING, shard.binned, shard.params, shard.work, raw, room)
            parts.append(room[2 * node.start : 2 * node.end].copy())
            shard.entries_of[child] = parts[-1]
        return shard.add_up(parts)

    def merge(self, answers: Sequence[RawNodes]) -> RawNodes:
        return _merge_totals(answers)


class OpenNode(NamedTuple):
    """A node that is still to be grown."""

    number: int
    raw: RawNodes
    histogram: Ints | None


class Shards(Protocol):
    """All the shards of a table."""

    binned: Binned
    """It describes the columns; its codes may be empty."""
    params: Params
    most_entries_alone: int
    """A node of up to this many entries is finished by one thread."""

    def ask(self, requests: Sequence[Request]) -> list[Any]:
        """Put the requests to every shard, in order, and give the merged answers."""

    def finish(self, nodes: Sequence[OpenNode], on_done: Callable[[int], None]) -> list[RawNodes]:
        """Grow each node's subtree, reporting weight that has reached its leaves."""


class ThreadShards:
    """A table in memory, a shard for each thread."""

    def __init__(self, binned: Binned, params: Params, entries: Ints, n_threads: int) -> None:
        self.binned, self.params, self.n_threads = binned, params, n_threads
        n_entries = len(entries) // params.stride
        is_large = n_entries * binned.codes.shape[1] >= _CELLS_WORTH_A_LEVEL * n_threads
        self.most_entries_alone = n_entries // (n_threads * (2 if is_large else 1))
        self.shards = [
            Shard(self.binned, params, entries[start * params.stride : end * params.stride])
            for start, end in row_ranges(n_entries, n_threads)
        ]

    def ask(self, requests: Sequence[Request]) -> list[Any]:
        def answer_all(shard: Shard) -> list[Any]:
            return [request.answer(shard) for request in requests]

        by_request = zip(*thread_map(answer_all, self.shards, self.n_threads), strict=True)
        return [q.merge(answers) for q, answers in zip(requests, by_request, strict=True)]

    def finish(self, nodes: Sequence[OpenNode], on_done: Callable[[int], None]) -> list[RawNodes]:
        parts = [shard.entries_of for shard in self.shards]
        self.shards = []  # Frees their scratch space.

        def grow(node: OpenNode) -> RawNodes:
            entries = np.concatenate([part.pop(node.number) for part in parts])
            depth = int(node.raw.first.depth)
            return grow_subtree(self.binned, self.params, entries, depth, node.histogram, on_done)

        return thread_map(grow, nodes, self.n_threads)
