"""The one type of tree that every learner makes and every output reads."""

from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from enum import IntEnum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gainwood.criteria import CRITERIA
from gainwood.criteria.base import Criterion
from gainwood.runtime.memory import Floats, Ints, key_floats
from gainwood.settings import Label, Settings
from gainwood.table.schema import Column, Schema, Threshold

NO_BRANCH = -1


class Test(IntEnum):
    """What a node asks about its column."""

    LEAF = 0
    THRESHOLD = 1
    """Branch 0 takes values up to and including the cut, branch 1 the rest."""
    CATEGORIES = 2
    """Each listed category has a branch; several may share one."""
    PRESENCE = 3
    """Branch 0 takes any value of an ordered column, branch 1 the missing values."""


class Outcome(IntEnum):
    """Why a node is what it is."""

    SPLIT = 0
    RAISED = 1
    """An inner node whose own test pruning replaced by that of its largest branch."""
    PURE = 2
    MAX_DEPTH = 3
    TOO_FEW_ROWS = 4
    NO_SPLIT = 5
    """No column divides the rows into branches that are large enough."""
    NO_GAIN = 6
    COLLAPSED = 7
    """Its subtree was removed because it did no better on the training rows."""
    PRUNED = 8
    """Its subtree was removed because it was not expected to pay on new rows."""
    NO_ROWS = 9
    """A leaf for a category that no training row brought to its parent, whose answer it gives."""
    POOLED = 10
    """Its subtree was removed because monotonic constraints gave all its leaves one answer."""
    BY_HAND = 11
    """A person chose its test, or pruned it."""
    UNGROWN = 12
    """A leaf on a branch of a person's test."""
    REGROWN = 13
    """A person had the learner make this subtree, apart from the rest of the tree."""
    RECOUNTED = 14
    """The learner decided it on other rows than those that it now counts."""


EDITS = (Outcome.BY_HAND, Outcome.UNGROWN, Outcome.REGROWN, Outcome.RECOUNTED)


class Rival(NamedTuple):
    """How a column's best split of a node fared in the default search."""

    column: int
    gain: float
    """The criterion's gain on the ensemble's answers, less any correction."""
    saving: float | None
    """The share of the tree's loss as one leaf that the split saves, with the best subtrees that
    were found for it and after paying for their leaves. None if it was not tried so."""


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """A contiguous view that cannot be written to. Kernels check no index that they read."""
    view = np.ascontiguousarray(array).view()
    view.setflags(write=False)
    return view


@dataclass(frozen=True)
class _ReadOnlyArrays:
    def __post_init__(self) -> None:
        self.__setstate__(vars(self))

    def __getstate__(self) -> dict[str, Any]:
        """Only the fields are pickled: cached properties are cheaper to make again."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            vars(self)[name] = read_only(value) if isinstance(value, np.ndarray) else value


@dataclass(frozen=True)
class Nodes(_ReadOnlyArrays):
    """The shape and counts of a tree, one array entry a node.

    Nodes are numbered level by level from the root, 0. A node's children are consecutive, in the
    order of its branches, so `n_children` alone gives the shape and a cycle cannot be expressed.
    """

    n_children: Ints
    test: Ints
    column: Ints
    """-1 at a leaf."""
    cut: Ints
    """The threshold as a key (see runtime.memory); 0 for other tests."""
    missing_branch: Ints
    """The branch that takes missing values, perhaps one of their own (the last), or NO_BRANCH."""
    n_listed: Ints
    """How many entries of the two `listed_` arrays are this node's, in node order."""
    listed_category: Ints
    """Positions in the column's categories, ascending within a node."""
    listed_branch: Ints
    counts: Floats
    """(nodes, classes): the weight of real training rows. Regression has one column."""
    mean: Floats
    """The mean target, for regression; 0 otherwise."""
    deviation: Floats
    """The target's standard deviation, for regression; 0 otherwise."""
    outcome: Ints
    removed_leaves: Ints
    """How many leaves the subtree had that pruning removed here; 0 if none."""
    removed_column: Ints
    """The column that the removed subtree tested first; -1 if none."""
    rivals: NDArray[np.object_] = field(default_factory=lambda: np.empty(0, object))
    """A tuple of `Rival` for each test that the default search compared with others; else None."""

    def __post_init__(self) -> None:
        if len(self.rivals) == 0:
            vars(self)["rivals"] = np.empty(len(self), object)
        super().__post_init__()

    def __len__(self) -> int:
        return len(self.n_children)

    @cached_property
    def first_child(self) -> Ints:
        return read_only(np.cumsum(self.n_children) - self.n_children + 1)

    @cached_property
    def first_listed(self) -> Ints:
        return read_only(np.cumsum(self.n_listed) - self.n_listed)

    @cached_property
    def parent(self) -> Ints:
        """Each node's parent; -1 for the root."""
        return read_only(np.append(-1, np.repeat(np.arange(len(self)), self.n_children)))

    @cached_property
    def levels(self) -> list[slice]:
        """The nodes at each depth, from the root down."""
        levels, start, end = [], 0, 1
        while start < end:
            levels.append(slice(start, end))
            start, end = end, int(self.first_child[end - 1] + self.n_children[end - 1])
        return levels

    @cached_property
    def depth(self) -> Ints:
        sizes = [level.stop - level.start for level in self.levels]
        return read_only(np.repeat(np.arange(len(sizes)), sizes))

    @cached_property
    def weight(self) -> Floats:
        """The weight of the training rows at each node."""
        return read_only(self.counts.sum(axis=1))

    @cached_property
    def frequencies(self) -> Floats:
        """Each class's share of each node's rows. A node with no rows has its parent's."""
        shares = self.counts / np.where(self.weight > 0, self.weight, 1)[:, None]
        for node in np.flatnonzero(self.weight[1:] == 0) + 1:
            shares[node] = shares[self.parent[node]]
        return read_only(shares)

    @cached_property
    def share(self) -> Floats:
        """Each node's part of the weight that its parent passes on; 1 for the root.

        After a recount, some rows may stop at the parent, or all: its branches then share alike.
        """
        parent = np.maximum(self.parent, 0)
        above, passed = self.weight[parent], np.bincount(parent[1:], self.weight[1:], len(self))
        above[1:] = np.where(np.isclose(passed[parent], above, 1e-7, 0), above, passed[parent])[1:]
        alike = 1 / np.maximum(self.n_children[parent], 1)
        return read_only(np.divide(self.weight, above, out=alike, where=above > 0))

    @property
    def is_leaf(self) -> NDArray[np.bool_]:
        is_leaf: NDArray[np.bool_] = self.n_children == 0
        return is_leaf

    @property
    def is_pure(self) -> NDArray[np.bool_]:
        """Whether no two of a node's rows differ in class, or in number."""
        return (np.count_nonzero(self.counts, axis=1) <= 1) & (self.deviation == 0)

    @property
    def n_leaves(self) -> int:
        return int(self.is_leaf.sum())

    def children(self, node: int) -> range:
        """A node's children, in the order of its branches."""
        first = int(self.first_child[node])
        return range(first, first + int(self.n_children[node]))

    def listed(self, node: int) -> slice:
        """A node's part of `listed_category` and `listed_branch`."""
        first = int(self.first_listed[node])
        return slice(first, first + int(self.n_listed[node]))

    def preorder(self, max_depth: int | None = None) -> Iterator[int]:
        """Every node down to `max_depth`, each before its children: the order of reading."""
        waiting = [0]
        while waiting:
            node = waiting.pop()
            yield node
            if max_depth is None or self.depth[node] < max_depth:
                waiting.extend(reversed(self.children(node)))

    def path(self, node: int) -> list[int]:
        """The nodes from the root to `node`, both included."""
        path = [node]
        while path[-1]:
            path.append(int(self.parent[path[-1]]))
        return path[::-1]

    def sum_over_leaves(self, values: NDArray[Any]) -> NDArray[Any]:
        """For each node, the sum of `values` over the leaves at or below it."""
        sums = values.copy()
        sums[~self.is_leaf] = 0
        for level in self.levels[:0:-1]:
            np.add.at(sums, self.parent[level], sums[level])
        return sums


@dataclass(frozen=True)
class Tree(_ReadOnlyArrays):
    """A fitted model: nodes, what each answers, and the schema that gives them meaning.

    A row goes down until it reaches a leaf or a node with no branch for it (a category not listed
    there, or a missing value with NO_BRANCH), and gets that node's answer. C4.5 alone treats a
    missing value otherwise: the row's `value` is then the sum, in branch order, of each child's
    `share` times the value that the row gets from that child.
    """

    schema: Schema
    settings: Settings
    nodes: Nodes
    value: Floats
    """(nodes, classes) probabilities, or (nodes, 1) predictions for regression."""
    decision: Ints
    """The class that each node predicts: the least expected cost under `value`. 0 in regression."""

    @property
    def is_regression(self) -> bool:
        return self.settings.task == "regression"

    @property
    def is_edited(self) -> bool:
        """Whether it is other than what its learner makes of the rows that it counts."""
        return bool(np.isin(self.nodes.outcome, EDITS).any())

    @property
    def criterion(self) -> Criterion:
        return CRITERIA[self.settings.criterion_name]

    @property
    def divides_rows(self) -> bool:
        return self.settings.divides_rows

    @cached_property
    def positive(self) -> int | None:
        """With two classes, the position of the one whose rate is shown and scored; else None.

        It is `settings.positive` or else the rarer in training, and of two as common the later.
        """
        classes = self.schema.classes
        if len(classes) != 2:
            return None
        if self.settings.positive in classes:
            return classes.index(self.settings.positive)
        first, second = self.nodes.counts[0]
        return int(second <= first)

    @property
    def share(self) -> Floats:
        return self.nodes.share

    @cached_property
    def leaf_predictions(self) -> list[float]:
        """The distinct numbers that a regression tree's leaves predict, ascending."""
        return sorted(set(self.value[self.nodes.is_leaf, 0].tolist()))

    @property
    def missing_shares(self) -> Floats | None:
        """Each node's part of a row that lacks its parent's value; None if rows stay whole."""
        return self.nodes.share if self.divides_rows else None

    @cached_property
    def tested_columns(self) -> list[int]:
        """The positions of the columns that some node tests, ascending."""
        return sorted(set(self.nodes.column.tolist()) - {-1})

    def threshold(self, node: int) -> Threshold:
        """The cut of a THRESHOLD node, as a finite value of its column's kind."""
        return threshold_of(self.schema.columns[self.nodes.column[node]], self.nodes.cut[node])

    @cached_property
    def answers(self) -> list[Label]:
        """Each node's `answer`."""
        if self.is_regression:
            return list(self.value[:, 0].tolist())
        return [self.schema.classes[at] for at in self.decision.tolist()]

    def answer(self, node: int) -> Label:
        """The label, or the number, that a row which ends at `node` is given."""
        return self.answers[node]


def threshold_of(column: Column, cut: int) -> Threshold:
    """The value, of an ordered column's kind, that has this key."""
    if column.kind == "number":
        return float(key_floats(np.array([cut]))[0])
    return column.value_of(int(cut))


CLASS_TIE = 1e-9
"""Probabilities this close are equal, so that rounding in a blend cannot pick the class."""


def decide(probabilities: Floats, costs: Floats | None = None) -> Ints:
    """For each row, the first class within CLASS_TIE of the best.

    The best is the most probable or, given `costs[actual, predicted]`, the cheapest on average.
    """
    merit = probabilities if costs is None else -(probabilities @ (costs / (costs.max() or 1)))
    decision: Ints = (merit >= merit.max(axis=1, keepdims=True) - CLASS_TIE).argmax(axis=1)
    return decision
