"""Improving a greedy tree: a split is judged by the subtrees that greedy growth puts under it.

This is the rollout method of Bertsekas, Tsitsiklis and Wu (1997). The subtree that a node already
has is the rollout of its best gain, so only its rivals need to be grown.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from gainwood.criteria.base import NO_GAIN
from gainwood.engine.assembly import assemble, join_subtrees
from gainwood.engine.dataset import Dataset
from gainwood.engine.plan import Plan
from gainwood.engine.state import histogram_size
from gainwood.engine.subtree import RawNodes, Searched, grow_by_column, search_at_once
from gainwood.learn.default.pruning import LEAF, profits, savings_of
from gainwood.runtime.memory import Floats, Ints
from gainwood.runtime.threads import thread_map
from gainwood.tree.reshape import level_order
from gainwood.tree.tree import Nodes, Rival

_RECORDED = 8
"""So many columns' figures are kept for each node, for explanations."""
_MOST_SPLITS = 256
_NODES_AT_ONCE, _HISTOGRAM_WORDS_AT_ONCE = 16, 2**20
_CELLS_A_ROLLOUT = 20_000
"""What a rollout costs besides the cells that it visits."""
_CELLS_WORTH_A_THREAD = 20_000


class Effort(NamedTuple):
    """How many columns a node tries, until so many cells have been visited. Then the best gain."""

    n_tried: int
    cells: int


GREEDY = Effort(1, 0)


class Grown(NamedTuple):
    """A subtree, and its entries in the order that gives each node a run of them."""

    raw: RawNodes
    entries: Ints


class _Node(NamedTuple):
    """A node of a rollout."""

    rollout: Grown
    savings: Floats
    """Of each of its splits with the best pruning below it, less the price of their leaves."""
    at: int = 0
    offset: int = 0
    """Where the rollout's nodes begin among all that were taken into the tree."""

    @property
    def saving(self) -> float:
        return float(self.savings[self.at])

    @property
    def record(self) -> RawNodes:
        return self.rollout.raw.part(self.at, self.at + 1)

    def children(self) -> list["_Node"]:
        record = self.record.first
        return [self._replace(at=record.first_child + at) for at in range(record.n_children)]


class _Candidates(NamedTuple):
    """A searched node's columns that offer a split, the best gain first."""

    searched: Searched
    columns: list[int]
    gains: list[float]
    n_grown: int
    """1 if the node is split already, by the first column; else 0."""


@dataclass
class LookAhead:
    """Chooses splits for what they save when each leaf costs `price`."""

    dataset: Dataset
    plan: Plan
    """How to grow a rollout."""
    losses: Callable[[Ints], Floats]
    """The loss of nodes that have these totals, against the answer of the first."""
    price: float
    effort: Effort
    n_threads: int

    def __post_init__(self) -> None:
        self._params, self._cells_left = self.dataset.params(self.plan), self.effort.cells
        self._searching = self._params._replace(min_decrease=-math.inf, min_gain=math.inf)
        self._gain_unit = self.plan.gain_unit(self.dataset.scales)

    def improved(self, greedy: Grown, root_loss: float) -> Nodes:
        """Search a few nodes at a time, those with the most to gain first.

        Each node's rivals are recorded, with savings as shares of `root_loss`.
        """
        dataset, root = self.dataset, greedy.raw.part(0, 1)
        n_at_once = _HISTOGRAM_WORDS_AT_ONCE // histogram_size(dataset.binned, self._params)
        n_at_once = min(max(n_at_once, 1), _NODES_AT_ONCE)
        waiting, n_nodes = self._priced(root, [greedy]), len(greedy.raw.records)
        taken: dict[int, RawNodes] = {}
        rivals: dict[int, tuple[Rival, ...]] = {}
        while waiting and len(rivals) < _MOST_SPLITS:
            waiting.sort(key=lambda node: -node.saving)
            batch, waiting = waiting[:n_at_once], waiting[n_at_once:]
            for node, (candidates, tried) in zip(batch, self._tried(root, batch), strict=True):
                number, best = node.offset + node.at, node
                for rival in tried:
                    best = rival if rival.saving > best.saving + 1e-9 * self.price else best
                if best.saving <= 0:
                    continue
                if best is not node:
                    best, taken[number] = best._replace(offset=n_nodes), best.rollout.raw
                    n_nodes += len(best.savings)
                savings = [each.saving / root_loss for each in tried if len(tried) > 1]
                columns = dataset.columns[candidates.columns].tolist()
                rivals[number] = tuple(
                    map(Rival, columns, candidates.gains, [*savings, *[None] * _RECORDED])
                )
                waiting += [child for child in best.children() if child.saving > 0]
        raw = join_subtrees(greedy.raw, taken)
        nodes = assemble(raw, dataset.scales, dataset.training.schema, dataset.columns)
        order = level_order(raw.records["first_child"], raw.records["n_children"]).tolist()
        return replace(nodes, rivals=np.fromiter(map(rivals.get, order), object, len(order)))

    def _tried(self, root: RawNodes, batch: list[_Node]) -> list[tuple[_Candidates, list[_Node]]]:
        """Each node's candidates, and a rollout for as many of them as the effort allows."""
        binned, parts = self.dataset.binned, [self._entries(node) for node in batch]
        sizes = [len(part) // self._params.stride for part in parts]
        is_large = sum(sizes) * binned.codes.shape[1] > _CELLS_WORTH_A_THREAD * len(batch)
        n_threads = self.n_threads if is_large else 1
        found = thread_map(self._candidates, batch, n_threads)
        jobs: list[tuple[int, int]] = []
        for at, candidates in enumerate(found):
            n_tried = self.effort.n_tried if self._cells_left > 0 else 1
            columns = candidates.columns[candidates.n_grown : n_tried]
            # A rollout takes its rows down about half as many levels as their number has bits.
            cells = sizes[at] * binned.codes.shape[1] * sizes[at].bit_length() // 2
            self._cells_left -= len(columns) * (_CELLS_A_ROLLOUT + cells)
            jobs += [(at, column) for column in columns]

        def roll_out(job: tuple[int, int]) -> Grown:
            entries, searched = parts[job[0]].copy(), found[job[0]].searched
            return Grown(grow_by_column(binned, self._params, entries, searched, job[1]), entries)

        tried = [[node] * each.n_grown for node, each in zip(batch, found, strict=True)]
        rollouts = self._priced(root, thread_map(roll_out, jobs, n_threads))
        for (at, _), rollout in zip(jobs, rollouts, strict=True):
            tried[at].append(rollout)
        return list(zip(found, tried, strict=True))

    def _entries(self, node: _Node) -> Ints:
        record, stride = node.record.first, self._params.stride
        return node.rollout.entries[record.start * stride : record.end * stride]

    def _candidates(self, node: _Node) -> _Candidates:
        record = node.record.first
        searched = search_at_once(
            self.dataset.binned, self._searching, self._entries(node), int(record.depth)
        )
        splits, weight = searched.work.splits, searched.work.search[0].weight
        if not weight:
            return _Candidates(searched, [], [], 0)
        gains = (splits["gain"] - splits["penalty"]) / weight * self._gain_unit
        own = [int(record.column)] if record.n_children else []
        ranked = np.argsort(-gains, kind="stable")[:_RECORDED].tolist()
        columns = [*own, *(at for at in ranked if gains[at] > NO_GAIN and at not in own)]
        return _Candidates(searched, columns[:_RECORDED], gains[columns].tolist(), len(own))

    def _priced(self, root: RawNodes, rollouts: Sequence[Grown]) -> list[_Node]:
        """The rollouts' roots. They are priced as one array, which is far quicker than apart."""
        if not rollouts:
            return []
        raws = [root, *(each.raw for each in rollouts)]
        records, totals, _ = RawNodes.joined(raws)
        sizes = np.array([len(raw.records) for raw in raws])
        starts = sizes.cumsum() - sizes
        left = np.where(records["n_children"], records["first_child"] + starts.repeat(sizes), LEAF)
        left[0] = LEAF
        own = savings_of(left, self.losses(totals))
        below = profits(left, own, self.price)
        savings = np.where(left == LEAF, 0, own - self.price + below[left] + below[left + 1])
        return list(map(_Node, rollouts, np.split(savings, starts[1:])[1:]))
