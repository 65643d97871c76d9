"""Growing a tree in which a split is judged by the subtrees that greedy growth puts under it.

This is the rollout method of Bertsekas, Tsitsiklis and Wu (1997).
"""

import heapq
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from gainwood.criteria.base import NO_GAIN
from gainwood.engine.assembly import assemble, join_subtrees
from gainwood.engine.dataset import Dataset
from gainwood.engine.grower import ask_together, search_node
from gainwood.engine.plan import Plan
from gainwood.engine.shards import Divide, OpenNode, ThreadShards
from gainwood.engine.subtree import RawNodes, grow_subtree
from gainwood.learn.default.pruning import LEAF, profits, savings_of
from gainwood.runtime.memory import Floats, Ints
from gainwood.tree.reshape import level_order
from gainwood.tree.tree import Nodes, Rival

_RECORDED = 8
"""So many columns' figures are kept for each node, for explanations."""
_MOST_SPLITS = 256
_CELLS_A_TRIAL = 20_000
"""What a trial costs besides the cells that it visits."""


class Effort(NamedTuple):
    """How many columns a node tries, until so many cells have been visited. Then the best gain."""

    n_tried: int
    cells: int


GREEDY = Effort(1, 0)


class _Trial(NamedTuple):
    """One way to split a node, with each branch's entries."""

    record: RawNodes
    entries: list[Ints]
    saving: float
    """Of the split and the best pruning of its subtrees, less the price of their splits."""
    branch_savings: list[float]


@dataclass
class LookAhead:
    """Chooses splits for what they save when each leaf costs `price`."""

    dataset: Dataset
    plan: Plan
    """How to grow a subtree that is tried."""
    losses: Callable[[Ints], Floats]
    """The loss of nodes that have these totals, against the answer of the first."""
    price: float
    effort: Effort

    def __post_init__(self) -> None:
        self._params, self._cells_left = self.dataset.params(self.plan), self.effort.cells

    def grow(self, entries: Ints, rest: Plan, root_loss: float) -> Nodes:
        """Search the nodes with the most to gain first, and grow the `rest` greedily.

        Each node's rivals are recorded, with savings as shares of `root_loss`.
        """
        dataset = self.dataset
        searching = dataset.params(rest)._replace(every_column=True, min_decrease=-np.inf)
        self._shards = ThreadShards(dataset.binned, searching, entries, 1)
        records = [self._shards.shards[0].add_up([entries])]
        rivals: dict[int, tuple[Rival, ...]] = {}
        waiting, subtrees = [(-np.inf, 0, entries)], {}
        while waiting:
            priority, node, entries = heapq.heappop(waiting)
            depth, trial = int(records[node].first.depth), None
            if priority < 0 and depth < searching.max_depth and len(rivals) < _MOST_SPLITS:
                trial, rivals[node] = self._best_split(records[node], entries, root_loss)
            if trial is None:
                rivals.pop(node, None)
                subtrees[node] = grow_subtree(dataset.binned, dataset.params(rest), entries, depth)
                continue
            records[node] = trial.record
            trial.record.first.first_child = len(records)
            children = self._shards.shards[0].add_up(trial.entries)
            children.records["depth"] = depth + 1
            for at, part in enumerate(trial.entries):
                heapq.heappush(waiting, (-trial.branch_savings[at], len(records), part))
                records.append(children.part(at, at + 1))
        raw = join_subtrees(RawNodes.in_order(records), subtrees)
        nodes = assemble(raw, dataset.scales, dataset.training.schema, dataset.columns)
        order = level_order(raw.records["first_child"], raw.records["n_children"]).tolist()
        return replace(nodes, rivals=np.fromiter(map(rivals.get, order), object, len(order)))

    def _best_split(
        self, record: RawNodes, entries: Ints, root_loss: float
    ) -> tuple[_Trial | None, tuple[Rival, ...]]:
        """Of the best splits of a few columns, the one that saves most, if any pays."""
        shards, dataset = self._shards, self.dataset
        shards.shards[0].entries_of = {0: entries}
        (searched,) = ask_together(shards, [search_node(shards, OpenNode(0, record, None))], 1)
        splits, weight = searched.work.splits, searched.work.search[0].weight
        gains = (splits["gain"] - splits["penalty"]) / weight * self.plan.gain_unit(dataset.scales)
        ranked = np.argsort(-gains, kind="stable")[:_RECORDED]
        ranked = ranked[gains[ranked] > NO_GAIN].tolist()
        trials = []
        for column in ranked[: self.effort.n_tried if self._cells_left > 0 else 1]:
            split, branch_of = searched.split_by(column, dataset.binned, shards.params)
            node, parts = Divide(0, split, branch_of).parts(shards.shards[0], entries.copy())
            split.first.low, split.first.high = node.low, node.high
            trials.append(self._completed(split, parts[:2]))
        best = None
        for trial in trials:
            if trial.saving > (best.saving if best else 0) + 1e-9 * self.price:
                best = trial
        tried = [trial.saving / root_loss for trial in trials if len(trials) > 1]
        savings = [*tried, *[None] * (len(ranked) - len(tried))]
        columns = dataset.columns[ranked].tolist()
        return best, tuple(map(Rival, columns, gains[ranked].tolist(), savings))

    def _completed(self, split: RawNodes, parts: list[Ints]) -> _Trial:
        binned, depth = self.dataset.binned, int(split.first.depth) + 1
        subtrees = [grow_subtree(binned, self._params, part, depth) for part in parts]
        raw = RawNodes.joined([split, *subtrees])
        records, roots = raw.records, np.array([1, 1 + len(subtrees[0].records)])
        is_split = records["n_children"] > 0
        n_visits = int((records["end"] - records["start"]) @ is_split)
        self._cells_left -= _CELLS_A_TRIAL + n_visits * binned.codes.shape[1]
        offsets = np.where(np.arange(len(records)) < roots[1], 1, roots[1])
        left, losses = (
            np.where(is_split, records["first_child"] + offsets, LEAF),
            self.losses(raw.totals),
        )
        left[0] = LEAF
        below = profits(left, savings_of(left, losses), self.price)[roots]
        saving = losses[0] - losses[roots].sum() - self.price + below.sum()
        return _Trial(split, parts, float(saving), below.tolist())
