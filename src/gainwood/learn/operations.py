"""Operations on the nodes of any tree, given its training rows: search, split, grow and prune.

Each takes `Nodes` and gives new ones, with the rows' counts; `finishing.finish` makes a model of
those. The tree's categories must be at the positions that the table's schema has for them.
`tree/reshape.py` has the operations that need no rows, and `engine/counting.py` counts any table.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import msgspec
import numpy as np

from gainwood.engine.candidates import SplitFinder, SplitSearch
from gainwood.engine.counting import recount_over
from gainwood.engine.fixed_point import Scales, scales_of
from gainwood.engine.plan import Plan
from gainwood.engine.state import BEST_SIDE, FRACTIONAL, OWN_BRANCH
from gainwood.errors import InputError
from gainwood.learn import learn_tree
from gainwood.runtime.memory import LARGEST_KEY, MISSING, Floats, Ints, float_key
from gainwood.settings import Settings
from gainwood.table import values as cell
from gainwood.table.encoded import Training
from gainwood.table.schema import Column
from gainwood.tree.importance import gains_of
from gainwood.tree.membership import keys_at, rows_through, weights_at
from gainwood.tree.reshape import cut_off, graft, stump, subtree_at
from gainwood.tree.tree import NO_BRANCH, Nodes, Outcome, Test


class NodeOperations:
    """One table and one learner's settings. The table is binned once, when first searched."""

    def __init__(self, training: Training, settings: Settings, n_threads: int = 1) -> None:
        self.training, self.settings, self.n_threads = training, settings, n_threads
        # Whoever names a column may split on it, even if it looks like an identifier.
        self.plan = replace(Plan.of(settings), skips_identifiers=False)
        self._divides_rows = self.plan.missing == FRACTIONAL

    def rows_at(self, nodes: Nodes, node: int) -> tuple[Ints, Floats | None]:
        """The rows that reach a node, and the part of each that does; None if all are whole."""
        shares = nodes.share if self._divides_rows else None
        ((_, rows, fractions),) = rows_through(nodes, self.training.table, shares, [node])
        return rows, fractions

    def candidates(self, nodes: Nodes, node: int) -> SplitSearch:
        """Each column's best split of a node's rows."""
        return self._finder.search(*self.rows_at(nodes, node))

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
        rows, fractions = self.rows_at(nodes, node)
        described, part = self.training.schema.columns[column], self._part(rows, fractions)
        if at is None and groups is None:
            best = self._finder.search(rows, fractions).candidates[column]
            if best is None:
                raise InputError(
                    f"{described.name!r} offers no split of the rows at node {node}. Choose "
                    "another column."
                )
            choices = [subtree_at(best.stump.nodes, best.stump.node)]
        else:
            keys = keys_at(self.training, column, rows)
            choices = self._stumps(described, column, keys, at, groups)
        counted = [self._counted(choice, part) for choice in choices]
        criterion = self.plan.criterion_for(len(part.schema.classes))
        chosen = max(counted, key=lambda choice: gains_of(choice, criterion)[0])
        is_pure = (
            (chosen.counts > 0).sum(axis=1) == 1 if part.schema.classes else chosen.spread == 0
        )
        outcome = np.where(is_pure, Outcome.PURE, Outcome.PRUNED)
        outcome[0] = Outcome.SPLIT
        return graft(nodes, {node: replace(chosen, outcome=outcome)})

    def grow(self, nodes: Nodes, node: int) -> Nodes:
        """Replace a node's subtree by what the learner makes of its rows, pruning included.

        Limits on depth and on leaves still hold for the whole tree, if it was within them.
        """
        settings, part = self.settings, self._part(*self.rows_at(nodes, node))
        depth, leaves = settings.max_depth, settings.max_leaves
        leaves_elsewhere = nodes.n_leaves - subtree_at(nodes, node).n_leaves
        own = msgspec.structs.replace(
            settings,
            max_depth=None if depth is None else max(0, depth - int(nodes.depth[node])),
            max_leaves=None if leaves is None else max(1, leaves - leaves_elsewhere),
            ccp_alpha=float(settings.ccp_alpha * nodes.weight[0] / nodes.weight[node]),
        )
        return graft(
            nodes, {node: self._counted(learn_tree(part, own, self.n_threads).nodes, part)}
        )

    @staticmethod
    def prune(nodes: Nodes, node: int) -> Nodes:
        """Turn a node into a leaf."""
        return cut_off(nodes, np.arange(len(nodes)) == node, Outcome.PRUNED)

    @cached_property
    def _finder(self) -> SplitFinder:
        return SplitFinder(self.training, self.plan, self.n_threads)

    @cached_property
    def _scales(self) -> Scales:
        return scales_of(self.training, self._divides_rows)

    def _part(self, rows: Ints, fractions: Floats | None) -> Training:
        part = (
            self.training if len(rows) == self.training.table.n_rows else self.training.take(rows)
        )
        if fractions is None:
            return part
        return replace(part, weights=weights_at(self.training, rows, fractions))

    def _counted(self, nodes: Nodes, part: Training) -> Nodes:
        """With a part's counts, in which a row weighs what it does in the whole table."""
        scales = self._scales
        return recount_over(
            nodes, lambda ask, merge: ask(part), scales.n_classes, self._divides_rows, scales
        )

    def _stumps(
        self, column: Column, position: int, keys: Ints, at: Any, groups: Any
    ) -> list[Nodes]:
        """A given test, with each place for missing values that the learner allows."""
        is_category = column.kind == "category"
        if (at is not None, groups is not None) != (not is_category, is_category):
            holds, give = (
                ("categories", "groups") if is_category else ("ordered values", "a threshold")
            )
            raise InputError(f"{column.name!r} holds {holds}. To split it, give {give}.")
        test, cut, branch_of, known = Test.CATEGORIES, 0, {}, keys[keys != MISSING]
        if is_category:
            branch_of = _branches_of(column, groups, np.unique(known).tolist())
            sizes = np.bincount(np.fromiter(branch_of.values(), int), minlength=max(2, len(groups)))
        else:
            test, cut = Test.THRESHOLD, _key_of(column, at)
            sizes = np.bincount(known > cut, minlength=2)
        if not sizes.all():
            raise InputError(
                f"That split of {column.name!r} leaves a branch without rows. Choose one that "
                "divides the node's values."
            )
        n_branches = len(sizes)
        by_rule = {BEST_SIDE: range(n_branches), OWN_BRANCH: [n_branches], FRACTIONAL: [NO_BRANCH]}
        places = by_rule[self.plan.missing] if (keys == MISSING).any() else [NO_BRANCH]
        return [
            stump(test, position, max(n_branches, place + 1), cut, branch_of, place)
            for place in places
        ]


def _key_of(column: Column, threshold: Any) -> int:
    value = cell.plain(threshold, column.name)
    number = math.nan if value is None else cell.comparable(value, column)
    if not math.isfinite(number):
        raise InputError(f"The threshold for {column.name!r} must be finite, not {threshold!r}.")
    if column.kind == "number":
        return float_key(float(number))
    return min(max(math.floor(number), MISSING + 1), LARGEST_KEY)


def _branches_of(
    column: Column, groups: Sequence[Iterable[Any]], present: list[int]
) -> dict[int, int]:
    """The branch of each category that is present at the node, by its position in the column."""
    positions, named = {value: at for at, value in enumerate(column.categories)}, {}
    for branch, group in enumerate(groups):
        for given in [group] if isinstance(group, str) else group:
            value = cell.plain(given, column.name)
            position = None if value is None else positions.get(cell.as_category(value))
            if position is None or position in named:
                fault = "is not a category of" if position is None else "is in two groups of"
                raise InputError(f"{given!r} {fault} {column.name!r}. Correct the groups.")
            named[position] = branch
    return {position: named.get(position, len(groups)) for position in present}
