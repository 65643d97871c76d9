"""The numbers behind each node, from the functions that grew the tree. Information is in bits."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cached_property, partial
from itertools import compress
from typing import NamedTuple

import numpy as np

from gainwood.criteria.base import TIE_BITS
from gainwood.engine.candidates import ColumnSplit, SplitFinder
from gainwood.engine.plan import Plan
from gainwood.errors import InputError
from gainwood.explain.splits import Branches, WorkedSplit, most_telling
from gainwood.explain.working import Working
from gainwood.learn.c45.tidying import lower_thresholds
from gainwood.learn.default.greedy import greedy_plan, weigh_classes
from gainwood.learn.default.sample import draw_sample
from gainwood.learn.rows import RowsInMemory
from gainwood.runtime.memory import MISSING, Floats, Ints
from gainwood.table.encoded import Training
from gainwood.tree.conditions import Condition, branch_conditions
from gainwood.tree.membership import keys_at, rows_by_node, weights_at
from gainwood.tree.routing import find_branches, tests_of
from gainwood.tree.tree import Nodes, Outcome, Test, Tree

# Far above the engine's rounding of weights, and far below the effect of one row.
_SAME_COUNTS = 1e-5
_SAME_SCORES = 1e-6
# The slack in counts grows with a node only so far, or a large one could hide a row.
_MOST_SLACK_ROWS = 1e3


def work_out(
    tree: Tree,
    training: Training,
    nodes: Collection[int] | None = None,
    most: int | None = None,
    minor_share: float = 0.0,
) -> Iterator[Working]:
    """Search each of `nodes` (default: all) again on the tree's training table, parents first.

    `most` is how many of a node's `most_telling` splits will be looked into; it only saves time.
    A node with less than `minor_share` of the rows is minor.
    """
    unit = float(tree.nodes.weight[0] / weights_at(training, np.arange(len(training.target))).sum())
    search = _NodeSearch(tree, training, most, minor_share)
    is_pure = tree.nodes.is_pure
    is_unsearched = tree.nodes.is_leaf & (is_pure | (tree.nodes.outcome == Outcome.MAX_DEPTH))
    for node, rows, fractions in rows_by_node(tree, training, nodes):
        _check_same_rows(tree, training, node, rows, unit * weights_at(training, rows, fractions))
        if is_unsearched[node]:
            impurity = 0.0 if is_pure[node] else _impurity(tree, training, node, rows, fractions)
            yield Working(
                node, rows, fractions, tree.nodes.counts[node], impurity, is_searched=False
            )
        else:
            yield search.at(node, rows, fractions)


def _impurity(
    tree: Tree, training: Training, node: int, rows: Ints, fractions: Floats | None
) -> float:
    if not tree.is_regression:
        return float(tree.criterion.impurity(tree.nodes.counts[node]))
    if _is_variance(tree):
        return float(tree.nodes.deviation[node] ** 2)
    return tree.criterion.impurity_of_rows(
        training.target[rows], weights_at(training, rows, fractions)
    )


def _is_variance(tree: Tree) -> bool:
    """Whether a node's own figures give its impurity in regression; any other needs its rows."""
    return tree.criterion.name == "squared_error"


def _check_same_rows(
    tree: Tree, training: Training, node: int, rows: Ints, weights: Floats
) -> None:
    nodes, target = tree.nodes, training.target[rows]
    counts, mean = nodes.counts[node], nodes.mean[node]
    if tree.is_regression:
        found, slack = np.array([weights.sum()]), _SAME_COUNTS * (abs(mean) + nodes.deviation[0])
        is_same = not weights.any() or abs(np.average(target, weights=weights) - mean) <= slack
    else:
        found, is_same = np.bincount(target.astype(np.intp), weights, len(counts)), True
    is_same = is_same and (np.abs(found - counts) <= _SAME_COUNTS * (1 + counts)).all()
    if is_same and training.weights is None:
        is_same = abs(len(training.target) / nodes.weight[0] - 1) <= _SAME_COUNTS
    if not is_same:
        raise InputError(
            f"The rows that reach node {node} are not those that the model was fitted on. Pass the "
            "same table, target and weights as in fitting."
        )


class _Place(NamedTuple):
    """A node's rows, as `rows_by_node` gives them, and their impurity."""

    rows: Ints
    fractions: Floats | None
    impurity: float


class _NodeSearch:
    """Searches the columns again, at any node of one tree."""

    def __init__(
        self, tree: Tree, training: Training, most: int | None, minor_share: float
    ) -> None:
        self.tree, self.training, self.most = tree, training, most
        self.minor_weight = minor_share * tree.nodes.weight[0]
        settings = tree.settings
        self.plan = Plan.of(settings)
        if settings.algorithm == "auto":
            sample = draw_sample(RowsInMemory(training), settings) if settings.prune else None
            self.plan = greedy_plan(settings, sample)
        self.finder = SplitFinder(training, self.plan)
        self.sorted_keys: dict[int, Ints] = {}

    @cached_property
    def weighed_finder(self) -> SplitFinder | None:
        """The finder of the rows as costs and class weights make the greedy search see them."""
        settings = self.tree.settings
        if not settings.has_costs or (settings.prune and settings.search == "auto"):
            return None
        return SplitFinder(weigh_classes(RowsInMemory(self.training), settings).training, self.plan)

    def at(self, node: int, rows: Ints, fractions: Floats | None) -> Working:
        tree, search = self.tree, self.finder.search(rows, fractions)
        counts, column = search.counts, int(tree.nodes.column[node])
        impurity = _impurity(tree, self.training, node, rows, fractions)
        place = _Place(rows, fractions, impurity)
        splits = {each.column: self._rival(each, place) for each in search.candidates if each}
        winner = search.winner if self.weighed_finder is None else None
        is_minor = bool(tree.nodes.weight[node] < self.minor_weight)
        if not is_minor:
            named = [splits[at] for at in (column, winner) if at is not None and at in splits]
            wanted = set(most_telling([*splits.values()], *named)[: self.most])
            search.trials.stumps(at for at, split in splits.items() if split in wanted)

        taken = None
        if tree.nodes.n_children[node]:
            taken = self._own_split(node, counts, place)
            are_alike = partial(_score_alike, impurity=impurity) if is_minor else _divide_alike
            if column in splits and are_alike(taken, splits[column]):
                taken = splits[column] = replace(
                    splits[column],
                    make_branches=taken.make_branches,
                    make_conditions=taken.make_conditions,
                )
        working = Working(
            node,
            rows,
            fractions,
            counts,
            impurity,
            splits=[*splits.values()],
            winner=None if winner is None else splits[winner],
            taken=taken,
            average_gain=search.average_gain,
            tie=TIE_BITS * impurity if tree.is_regression else TIE_BITS,
            is_minor=is_minor,
        )
        return self._with_weighed_winner(working)

    def _with_weighed_winner(self, working: Working) -> Working:
        if self.weighed_finder is None or working.taken is None:
            return working
        search = self.weighed_finder.search(working.rows)
        best = None if search.winner is None else search.candidates[search.winner]
        if best is None:
            return working
        winner = self._rival(best, _Place(working.rows, None, working.impurity))
        scale = search.counts / np.where(working.counts > 0, working.counts, 1)
        is_taken = best.column == self.tree.nodes.column[working.node]
        is_taken = is_taken and _divide_alike(working.taken, winner, scale)
        return replace(working, weighed_winner=winner, is_weighed_winner=is_taken)

    def _missing_shares(self, column: int, rows: Ints, fractions: Floats | None) -> Floats | float:
        """For each class, the part of its weight at a node that is divided among the branches."""
        if not self.tree.divides_rows:
            return 0.0
        training, n_classes = self.training, len(self.training.schema.classes)
        weights = weights_at(training, rows, fractions)
        target = training.target[rows].astype(np.intp)
        is_missing = keys_at(training, column, rows) == MISSING
        totals = np.bincount(target, weights, n_classes)
        return np.bincount(target, weights * is_missing, n_classes) / np.where(totals, totals, 1)

    def _rival(self, candidate: ColumnSplit, place: _Place) -> WorkedSplit:
        return WorkedSplit(
            self.training.schema.columns[candidate.column],
            candidate.gain,
            partial(self._rival_branches, candidate, place),
            partial(self._conditions, candidate),
            candidate.correction,
            candidate.n_splits,
            candidate.gain_ratio,
            candidate.counts_toward_average,
        )

    def _rival_branches(self, candidate: ColumnSplit, place: _Place) -> Branches:
        nodes, node, children, missing = candidate.stump
        return self._branches(nodes, node, children, nodes.counts[children], missing, place)

    def _own_split(self, node: int, counts: Floats, place: _Place) -> WorkedSplit:
        """The split that the tree took, scored from its children's counts."""
        tree, column = self.tree, int(self.tree.nodes.column[node])
        children = slice(tree.nodes.children(node).start, tree.nodes.children(node).stop)
        missing = counts * self._missing_shares(column, place.rows, place.fractions)
        table = tree.nodes.counts[children] - np.outer(tree.share[children], missing)
        if missing.any():
            table[table < _SAME_COUNTS * counts] = 0
        # A branch that no row takes adds nothing to the arithmetic.
        has_rows = tree.nodes.weight[children] > 0
        taken = np.arange(children.start, children.stop)[has_rows]
        branches = self._branches(tree.nodes, node, taken, table[has_rows], missing, place)
        sizes = branches.counts.sum(axis=1)
        fall = branches.known_impurity - np.average(branches.impurities, weights=sizes)
        return WorkedSplit(
            tree.schema.columns[column],
            max(0.0, float(fall * sizes.sum() / counts.sum())),
            lambda: branches,
            lambda: list(compress(branch_conditions(tree, node), has_rows)),
        )

    def _branches(
        self,
        nodes: Nodes,
        node: int,
        children: slice | Ints,
        counts: Floats,
        missing: Floats,
        place: _Place,
    ) -> Branches:
        criterion, training = self.tree.criterion, self.training
        if not self.tree.is_regression:
            known = (
                float(criterion.impurity(counts.sum(axis=0))) if missing.any() else place.impurity
            )
            return Branches(
                counts, None, missing if missing.any() else None, criterion.impurity(counts), known
            )
        impurities = nodes.deviation[children] ** 2
        if not _is_variance(self.tree):
            rows, taken = place.rows, np.empty_like(place.rows)
            keys = keys_at(training, int(nodes.column[node]), rows)
            find_branches.sized(len(rows) // 4)(tests_of(nodes), node, keys, taken)
            impurities = np.array(
                [
                    criterion.impurity_of_rows(training.target[own], weights_at(training, own))
                    for own in (rows[taken == branch] for branch in np.unique(taken[taken >= 0]))
                ]
            )
        return Branches(counts, nodes.mean[children], None, impurities, place.impurity)

    def _conditions(self, candidate: ColumnSplit) -> list[Condition]:
        (nodes, node, *_), schema, column = candidate.stump, self.training.schema, candidate.column
        if self.tree.settings.algorithm == "c45" and nodes.test[node] == int(Test.THRESHOLD):
            # As C4.5 would have it in the tree: on the greatest value of the table up to the cut.
            if column not in self.sorted_keys:
                every_row = np.arange(self.training.table.n_rows)
                self.sorted_keys[column] = np.sort(keys_at(self.training, column, every_row))
            keys, values = self.sorted_keys[column], np.full(len(nodes), MISSING)
            values[node] = keys[np.searchsorted(keys, nodes.cut[node], side="right") - 1]
            nodes = lower_thresholds(nodes, values, schema)
        return branch_conditions(replace(self.tree, schema=schema, nodes=nodes), node)


def _score_alike(own: WorkedSplit, rival: WorkedSplit, impurity: float) -> bool:
    """Whether the tree's split scores what a rival does, which shows without its branches."""
    if abs(own.gain - rival.gain) > _SAME_SCORES * impurity:
        return False
    if not rival.engine_ratio:
        return True
    return abs(rival.engine_ratio * own.split_information - rival.corrected_gain) <= _SAME_SCORES


def _divide_alike(own: WorkedSplit, rival: WorkedSplit, scale: Floats | float = 1.0) -> bool:
    """Whether the tree's split parts the rows as a rival of the same column does.

    Its threshold may be another between the same rows, its two groups may be in the other order,
    and they may list categories that no row here has. `scale` is what a row of each class weighs
    in the rival.
    """
    if own.counts.shape != rival.counts.shape:
        return False
    slack = _SAME_COUNTS * min(own.sizes.sum(), _MOST_SLACK_ROWS)
    is_category = own.column.kind == "category"
    for step in (1, -1) if is_category else (1,):
        if np.abs(own.counts * scale - rival.counts[::step]).max() <= slack:
            if not is_category:
                return True
            pairs = zip(own.conditions, rival.conditions[::step], strict=True)
            if all(set(a.categories or ()) >= set(b.categories or ()) for a, b in pairs):
                return True
    return False
