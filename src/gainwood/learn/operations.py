"""Operations on the nodes of any tree, given its training rows: search, split, grow and prune.

Each takes `Nodes` and gives new ones, with the rows' counts; `answers.py` makes a model of
those. The tree's categories must be at the positions that the table's schema has for them.
`tree/reshape.py` has the operations that need no rows, and `engine/counting.py` counts any table.
"""

from collections import Counter
from collections.abc import Container, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, pairwise
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from gainwood.engine.candidates import ColumnSplit, SplitFinder, SplitSearch
from gainwood.engine.counting import recount_over
from gainwood.engine.fixed_point import Scales, scales_of
from gainwood.engine.plan import Plan
from gainwood.engine.state import FRACTIONAL
from gainwood.errors import InputError
from gainwood.learn import learn_tree
from gainwood.learn.c45.tidying import lower_thresholds, threshold_columns, values_below
from gainwood.learn.given_splits import given_stumps
from gainwood.learn.monotonic.reversals import reversals
from gainwood.runtime.memory import Floats, Ints
from gainwood.settings import Settings
from gainwood.table.encoded import Training
from gainwood.tree.importance import gains_of
from gainwood.tree.levels import with_levels_listed
from gainwood.tree.membership import rows_through, weights_at
from gainwood.tree.reshape import cut_off, graft, subtree_at, without_idle_tests
from gainwood.tree.tree import Nodes, Outcome, Test, Tree

# A search holds its node's entries, which for a million rows are tens of megabytes.
_NODES_REMEMBERED = 6


@dataclass
class _AtNode:
    """The rows at one node, and their search once it has been asked for."""

    rows: Ints
    fractions: Floats | None
    search: SplitSearch | None = None


class NodeOperations:
    """One table and one learner's settings. The table is binned once, when first searched."""

    def __init__(self, training: Training, settings: Settings, n_threads: int = 1) -> None:
        self.training, self.settings, self.n_threads = training, settings, n_threads
        self.plan = Plan.of(settings)
        self._divides_rows = self.plan.missing == FRACTIONAL
        self._recent: dict[Hashable, _AtNode] = {}

    def candidates(self, nodes: Nodes, node: int) -> SplitSearch:
        """The best split of a node's rows by each column that the learner would look at."""
        at_node = self._at(nodes, node)
        at_node.search = at_node.search or self._finder.search(at_node.rows, at_node.fractions)
        return at_node.search

    def stump_of(self, candidate: ColumnSplit) -> Nodes:
        """A candidate as a tree of one test, with the threshold that the learner would keep."""
        nodes = subtree_at(candidate.stump.nodes, candidate.stump.node)
        if self.settings.algorithm != "c45":
            return nodes
        values = values_below(threshold_columns(nodes), nodes.cut, self.training)
        return lower_thresholds(nodes, values, self.training.schema)

    def split(
        self,
        nodes: Nodes,
        node: int,
        column: int,
        at: Any = None,
        groups: Sequence[Iterable[Any]] | None = None,
    ) -> Nodes:
        """Replace a node's subtree by one test of a column, with a leaf for each branch.

        The test is a threshold `at` a value, or `groups` of categories, of which those left out
        form one more group. With neither it is the column's best. Missing values go where the
        learner would send them.
        """
        return graft(nodes, {node: self._split(nodes, node, column, at, groups)})

    def move(
        self, nodes: Nodes, node: int, at: Any = None, groups: Sequence[Iterable[Any]] | None = None
    ) -> Nodes:
        """Split a node anew on its own column, and hang its old subtrees on the new branches."""
        old, column = subtree_at(nodes, node), int(nodes.column[node])
        top = self._split(nodes, node, column, at, groups)
        # Their groups were made of the categories that used to arrive.
        is_regrouped = (old.column == column) & (old.test == Test.CATEGORIES) & (old.depth > 0)
        if not self.training.schema.columns[column].ordered:
            old = cut_off(old, is_regrouped, Outcome.UNGROWN)
        kept = {
            1 + new: subtree_at(old, 1 + was) for was, new in _matched_branches(old, top).items()
        }
        moved = graft(top, kept)
        part = self._part(nodes, node, set(moved.column.tolist()))
        counted = self._counted(moved, part)
        counted = as_recounted(counted, (counted.counts != moved.counts).any(axis=1))
        if (shorter := without_idle_tests(counted)) is not counted:
            counted = self._counted(shorter, part)  # Rows that stopped at those tests now go on.
        return graft(nodes, {node: counted})

    def grow(self, nodes: Nodes, node: int) -> Nodes:
        """Replace a node's subtree by what the learner makes of its rows, pruning included."""
        return graft(nodes, {node: self.learn_at(nodes, node).nodes})

    def learn_at(self, nodes: Nodes, node: int) -> Tree:
        """The learner's tree of a node's rows.

        Limits on depth and on leaves still hold for the whole tree, if it was within them.
        """
        settings, part = self.settings, self._part(nodes, node)
        depth, leaves = settings.max_depth, settings.max_leaves
        leaves_elsewhere = nodes.n_leaves - subtree_at(nodes, node).n_leaves
        own = msgspec.structs.replace(
            settings,
            max_depth=None if depth is None else max(0, depth - int(nodes.depth[node])),
            max_leaves=None if leaves is None else max(1, leaves - leaves_elsewhere),
            ccp_alpha=float(settings.ccp_alpha * nodes.weight[0] / nodes.weight[node]),
        )
        if node and settings.class_weight == "balanced":  # Over the whole table, not these rows.
            counts = nodes.counts[0][nodes.counts[0] > 0]
            labels = compress(part.schema.classes, nodes.counts[0])
            weights = zip(labels, (counts.mean() / counts).tolist(), strict=True)
            own = msgspec.structs.replace(own, class_weight=tuple(weights))
        tree = learn_tree(part, own, self.n_threads)
        if not node:
            return tree
        outcome = np.append(Outcome.REGROWN, tree.nodes.outcome[1:])
        return replace(tree, nodes=replace(self._counted(tree.nodes, part), outcome=outcome))

    @staticmethod
    def prune(nodes: Nodes, node: int) -> Nodes:
        """Turn a node into a leaf."""
        return cut_off(nodes, np.arange(len(nodes)) == node, Outcome.BY_HAND)

    @cached_property
    def _finder(self) -> SplitFinder:
        return SplitFinder(self.training, self.plan, self.n_threads)

    @cached_property
    def _scales(self) -> Scales:
        return scales_of(self.training, self._divides_rows)

    def _at(self, nodes: Nodes, node: int) -> _AtNode:
        """Remembered by the tests on the way to the node, since each change renumbers the nodes."""
        key = _way_to(nodes, node)
        if (at_node := self._recent.pop(key, None)) is None:
            shares = nodes.share if self._divides_rows else None
            ((_, rows, fractions),) = rows_through(nodes, self.training.table, shares, [node])
            at_node = _AtNode(rows, fractions)
        self._recent[key] = at_node
        if len(self._recent) > _NODES_REMEMBERED:
            del self._recent[next(iter(self._recent))]
        return at_node

    def _best_of(self, nodes: Nodes, node: int, column: int) -> ColumnSplit | None:
        """One column's best split, which needs no search of the others."""
        at_node = self._at(nodes, node)
        if at_node.search and (known := at_node.search.candidates[column]):
            return known
        finder = SplitFinder(self.training, replace(self.plan, only_column=column), self.n_threads)
        return finder.search(at_node.rows, at_node.fractions).candidates[column]

    def _split(self, nodes: Nodes, node: int, column: int, at: Any, groups: Any) -> Nodes:
        """The tree of one test that `split` grafts on."""
        described, part = self.training.schema.columns[column], self._part(nodes, node, {column})
        if at is None and groups is None:
            best = self._best_of(nodes, node, column)
            if best is None:
                is_constrained = column in self.plan.directions(self.training.schema)
                raise InputError(
                    f"{described.name!r} offers no split of the rows at node {node}"
                    f"{' that keeps to its monotonic direction' * is_constrained}. Choose "
                    "another column."
                )
            choices = [self.stump_of(best)]
        else:
            cells = part.table.columns[column]
            assert cells is not None
            stumps = given_stumps(described, column, cells.keys(), at, groups, self.plan.missing)
            choices = [with_levels_listed(each, part.schema) for each in stumps]
        counted = [self._counted(choice, part) for choice in choices]
        criterion = self.plan.criterion_for(len(part.schema.classes))
        directions = self.plan.directions(part.schema)
        chosen = max(
            counted,
            key=lambda each: (not reversals(each, directions), gains_of(each, criterion)[0]),
        )
        outcome = np.where(chosen.is_pure, Outcome.PURE, Outcome.UNGROWN)
        outcome[0] = Outcome.BY_HAND
        return replace(chosen, outcome=outcome)

    def _part(self, nodes: Nodes, node: int, columns: Container[int] | None = None) -> Training:
        """The rows at a node, with only these columns."""
        at_node, part = self._at(nodes, node), self.training
        rows, fractions = at_node.rows, at_node.fractions
        if columns is not None:
            cells = (x if at in columns else None for at, x in enumerate(part.table.columns))
            part = replace(part, table=replace(part.table, columns=tuple(cells)))
        if len(rows) < part.table.n_rows:
            part = part.take(rows)
        if fractions is None:
            return part
        return replace(part, weights=weights_at(self.training, rows, fractions))

    def _counted(self, nodes: Nodes, part: Training) -> Nodes:
        """With a part's counts, in which a row weighs what it does in the whole table."""
        scales = self._scales
        return recount_over(nodes, part.combine, scales.n_classes, self._divides_rows, scales)


def as_recounted(nodes: Nodes, has_changed: NDArray[np.bool_]) -> Nodes:
    """Where a node's rows have changed, only a person's own reasons for it still hold."""
    is_stale = has_changed & ~np.isin(nodes.outcome, (Outcome.BY_HAND, Outcome.UNGROWN))
    rivals = nodes.rivals.copy()
    rivals[is_stale] = None
    return replace(
        nodes, outcome=np.where(is_stale, Outcome.RECOUNTED, nodes.outcome), rivals=rivals
    )


def _way_to(nodes: Nodes, node: int) -> Hashable:
    """The tests above a node, and the branch taken at each."""
    return tuple(
        (
            child - int(nodes.first_child[at]),
            *(int(x[at]) for x in (nodes.test, nodes.column, nodes.cut, nodes.missing_branch)),
            *(x[nodes.listed(at)].tobytes() for x in (nodes.listed_category, nodes.listed_branch)),
        )
        for at, child in pairwise(nodes.path(node))
    )


def _matched_branches(old: Nodes, new: Nodes) -> dict[int, int]:
    """For branches of one root, the branch of the other that takes most of the same values."""
    if old.test[0] != new.test[0]:
        return {}
    if old.test[0] != Test.CATEGORIES:
        return {branch: branch for branch in range(min(old.n_children[0], new.n_children[0]))}
    was, now = (
        dict(zip(x.listed_category[x.listed(0)].tolist(), x.listed_branch.tolist(), strict=False))
        for x in (old, new)
    )
    matched: dict[int, int] = {}
    for (before, after), _ in Counter((was[x], now[x]) for x in was if x in now).most_common():
        if before not in matched and after not in matched.values():
            matched[before] = after
    return matched
