"""Pruning and counting a linked tree on rows that are in memory."""

from dataclasses import dataclass

import numpy as np

from gainwood.engine.dataset import Dataset
from gainwood.learn.c45 import kernels
from gainwood.learn.c45.error_based import Pruning
from gainwood.learn.c45.estimates import Pessimism
from gainwood.learn.c45.kernels import Status, Workspace
from gainwood.learn.c45.linked_tree import BranchCounts, link, unlink
from gainwood.runtime.memory import Floats, Ints, describe
from gainwood.runtime.records import Records
from gainwood.table.encoded import Encoded
from gainwood.table.schema import Schema
from gainwood.tree.reshape import cut_off
from gainwood.tree.tree import Nodes, Outcome

_ROOM_FOR_SHARED_ROWS = 4


@dataclass(frozen=True)
class Pruner:
    """Sends rows through linked trees that have more than a root.

    Entries are (row | class << CLASS_SHIFT, weight) pairs, end to end.
    """

    pessimism: Pessimism
    n_classes: int
    most_categories: int

    @classmethod
    def of(cls, schema: Schema, confidence: float, unit: float) -> "Pruner":
        most_categories = max(len(column.categories) for column in schema.columns)
        return cls(Pessimism.of(confidence, unit), len(schema.classes), max(most_categories, 2))

    def prune_dataset(self, nodes: Nodes, dataset: Dataset) -> Nodes:
        """Prune a tree that was grown from all of a dataset."""
        table = dataset.training.table
        entries = weighted_entries(dataset.entries(), dataset.scales.stride)
        linked, _ = self.prune(link(nodes), table, entries)
        if linked[0].n_children == 0:
            return as_one_leaf(nodes)
        counts = BranchCounts.merged([self.count(linked, table, entries)])
        return unlink(linked, counts, self.pessimism.unit)

    def prune(self, linked: Records, table: Encoded, entries: Ints) -> tuple[Records, float]:
        """The pruned tree, and the errors now expected of it."""
        pruning, _ = self._run(kernels.PRUNE, linked, table, entries, None)
        return pruning.linked, float(pruning.notes[0].errors)

    def count(
        self, linked: Records, table: Encoded, entries: Ints, shares: Floats | None = None
    ) -> BranchCounts:
        """Where the rows go. A partition needs each node's `shares` of missing values."""
        purpose = kernels.COUNT if shares is None else kernels.COUNT_PART
        _, work = self._run(purpose, linked, table, entries, shares)
        return work.branches.take(np.arange(work.status[0].n_branches))

    def divide(self, stump: Records, table: Encoded, entries: Ints) -> dict[int, Ints]:
        """The entries that have each key of a stump's test."""
        _, work = self._run(kernels.COUNT, stump, table, entries, None)
        used = slice(work.status[0].n_branches)
        parts = np.split(work.entries, 2 * work.branch_ends[used])
        return dict(zip(work.branches.key[used].tolist(), parts[:-1], strict=True))

    def _run(
        self, purpose: int, linked: Records, table: Encoded, entries: Ints, shares: Floats | None
    ) -> tuple[Pruning, Workspace]:
        n_entries, n_slots = len(entries) // 2, self.most_categories + 2
        room, n_branches = _ROOM_FOR_SHARED_ROWS * len(entries), 2 * len(linked) + n_slots
        run = kernels.send_rows.sized(n_entries * len(linked).bit_length() * 2)
        while True:
            pruning = Pruning.of(linked, self.n_classes, self.pessimism)
            pruning.notes["share"] = 0 if shares is None else shares
            node, key, child, branch_ends = np.empty((4, n_branches), np.int64)
            weights = np.empty((n_branches, self.n_classes), np.int64)
            work = Workspace(
                sources=describe(table.columns),
                entries=np.empty(room, np.int64),
                branches=BranchCounts(node, key, child, weights),
                branch_ends=branch_ends,
                status=Status.zeros(1),
                table=np.zeros((n_slots, self.n_classes), np.int64),
                ends=np.zeros(n_slots, np.int64),
                present=np.empty(n_slots, np.int64),
                slots=np.empty(n_entries, np.int64),
                spare=np.empty(len(entries), np.int64),
            )
            work.entries[: len(entries)] = entries
            run(pruning, work, purpose, n_entries)
            if work.status[0].trouble == kernels.FINE:
                return pruning, work
            if work.status[0].trouble == kernels.NEEDS_BRANCHES:
                n_branches *= 4
            else:
                room *= 4


def weighted_entries(entries: Ints, stride: int) -> Ints:
    """The engine's entries in the form that pruning takes."""
    return entries if stride == 2 else np.stack([entries, np.ones_like(entries)], axis=1).ravel()


def as_one_leaf(nodes: Nodes) -> Nodes:
    """What is left of a tree whose root was pruned."""
    return cut_off(nodes, np.arange(len(nodes)) == 0, Outcome.PRUNED)
