"""The plain way: the best gain at each node, then pruning judged from the tree's own counts."""

import math
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np

from gainwood.criteria import CRITERIA
from gainwood.engine.dataset import usable_columns
from gainwood.engine.fixed_point import Scales, scales_over
from gainwood.engine.grower import Progress
from gainwood.engine.plan import Plan
from gainwood.learn.costs import expected_costs, regrets
from gainwood.learn.default.chance import SIGNIFICANT_NATS, log_splits
from gainwood.learn.default.counting import counted_on
from gainwood.learn.default.loss import Loss
from gainwood.learn.default.pruning import Prunings, left_children, savings_of, unprofitable
from gainwood.learn.default.sample import Sample
from gainwood.learn.default.size import SizePrice
from gainwood.learn.finishing import drop_fruitless, raw_values
from gainwood.learn.rows import Rows, class_totals
from gainwood.learn.shrinkage import smoothed_probabilities
from gainwood.runtime.memory import Floats
from gainwood.settings import Settings
from gainwood.table.distinct import count_distinct
from gainwood.table.encoded import Training
from gainwood.table.schema import Schema
from gainwood.tree.reshape import cut_off
from gainwood.tree.tree import Nodes, Outcome, Test

AnyRows = TypeVar("AnyRows", bound=Rows)

_MOST_LEVELS = 100
"""Deeper than this, growth is peeling off a few rows at a time, at a cost quadratic in the rows."""
_NATS_ONCE_SIGNIFICANT, _LEAST_NATS = 1.8, 0.5
_NATS_PER_ERROR = 2.0
_FEWEST_FOR_A_VARIANCE = 3
_LEAST_STAKE = 1e-6
"""A class whose mistakes are free still takes part, so that each of its rows reaches a leaf."""


def grow_greedily(
    rows: Rows, settings: Settings, sample: Sample | None, progress: Progress | None
) -> Nodes:
    """Grow a tree. Given the rows' `sample`, keep only the splits that beat chance."""
    plan = greedy_plan(settings, sample)
    nodes = weigh_classes(rows, settings).binned(plan).grow(plan, progress)
    if settings.has_costs:
        nodes = counted_on(rows, nodes, settings.leaf_rows)
    if sample is None:
        return drop_fruitless(nodes, not rows.schema.classes)
    return _beyond_chance(nodes, sample) if len(nodes) > 1 else nodes


def cut_to_size(nodes: Nodes, settings: Settings, schema: Schema) -> Nodes:
    """Keep the splits that pay the price of size, and no more leaves than the settings allow."""
    if settings.prune:
        root_loss, savings = _savings(nodes, settings, schema)
        price = SizePrice.of(settings, len(schema.classes))
        bar = price.least_saving(left_children(nodes), savings, root_loss)
        nodes = cut_off(nodes, unprofitable(nodes, savings, bar), Outcome.PRUNED)
    if nodes.n_leaves <= (settings.max_leaves or len(nodes)):
        return nodes
    prunings = Prunings(nodes, _savings(nodes, settings, schema)[1], settings.max_leaves)
    return prunings.tree(int(prunings.saved.argmax()))


def greedy_plan(settings: Settings, sample: Sample | None) -> Plan:
    """How the tree is grown, given the table's sample if it is to be pruned."""
    plan = Plan.of(settings)
    if settings.has_costs and plan.leaf_rows <= 1:
        plan = replace(plan, leaf_rows=0)  # A row of a light class is still a row.
    if sample is None:
        return plan
    depth = _MOST_LEVELS if plan.max_depth is None else plan.max_depth
    return replace(plan, correction=plan.correction * sample.rows_per_observation, max_depth=depth)


def weigh_classes(rows: AnyRows, settings: Settings) -> AnyRows:
    """The rows as greedy growth sees them: each weighted by what mistakes on its class cost."""
    if not settings.has_costs:
        return rows
    scales = scales_over(rows.combine, len(rows.schema.classes))
    counts = class_totals(rows, scales)
    costs = regrets(settings, rows.schema.classes, counts)
    assert costs is not None
    stakes = np.maximum(costs.mean(axis=1) / (costs.mean(axis=1).max() or 1), _LEAST_STAKE)
    return rows.reweighed(partial(_weighed, scales, stakes / np.average(stakes, weights=counts)))


def _weighed(scales: Scales, stakes: Floats, part: Training) -> Floats:
    return scales.fixed_weights(part) / scales.unit * stakes[part.target.astype(np.intp)]


def _beyond_chance(nodes: Nodes, sample: Sample) -> Nodes:
    """Cut off the subtrees that gain no more than the best of so many splits of noise would.

    The more columns and splits prove significant, and the less impurity they leave, the less the
    others are doubted.
    """
    training = sample.training
    weight, n_columns = (
        nodes.weight / sample.rows_per_observation,
        len(usable_columns(training.schema)),
    )
    n_values = np.zeros(len(training.schema.columns))
    for at in np.unique(nodes.column[~nodes.is_leaf]).tolist():
        n_values[at] = count_distinct(training.table.columns[at].keys())
    is_unordered = nodes.test == Test.CATEGORIES
    n_values = np.where(is_unordered, nodes.n_listed, np.minimum(n_values[nodes.column], weight))
    tried, gains = (
        log_splits(n_values, is_unordered),
        _gains_in_nats(nodes, weight, training.schema),
    )
    # Each further class adds a degree of freedom to the chi-square (Laurent and Massart, 2000).
    further = np.maximum((nodes.counts > 0).sum(axis=1) - 2, 0)
    tried *= np.where(is_unordered, np.sqrt(1 + further), 1)

    def pruned(bar: Floats) -> Nodes:
        return cut_off(nodes, unprofitable(nodes, gains - bar), Outcome.PRUNED)

    def with_classes(bar: Floats) -> Floats:
        return bar + 0.7 * (further + np.sqrt(further * bar))

    strict = with_classes(SIGNIFICANT_NATS + tried + math.log(n_columns))
    proved = pruned(strict)
    if len(proved) == 1:
        return proved
    doubt = math.log(n_columns / (len(np.unique(proved.column)) - 1))
    lenient = with_classes(_NATS_ONCE_SIGNIFICANT + tried + doubt)
    lenient -= 0.7 * math.log(proved.n_leaves - 1)
    impurity = proved.deviation**2 + CRITERIA["entropy"].impurity(proved.counts)
    left = (proved.weight * impurity)[proved.is_leaf].sum() / (proved.weight[0] * impurity[0])
    return pruned(np.maximum(lenient + (strict - lenient) * left**2, _LEAST_NATS))


def _gains_in_nats(nodes: Nodes, weight: Floats, schema: Schema) -> Floats:
    """The log-likelihood that each split adds, where nodes have this weight in observations."""
    left = left_children(nodes)
    if schema.classes:
        return savings_of(left, weight * CRITERIA["entropy"].impurity(nodes.counts) * math.log(2))
    # Welch's t, so that one wild row, which raises its own branch's variance, is no evidence.
    sides, scale = np.stack([left, left + 1]), nodes.deviation.max() or 1
    variance, n_rows = (nodes.deviation[sides] / scale) ** 2, np.maximum(weight[sides], 1e-9)
    pooled = (variance * n_rows).sum(axis=0) / n_rows.sum(axis=0)
    doubt = (np.maximum(variance, pooled) / n_rows).sum(axis=0)
    t_squared = (np.diff(nodes.mean[sides], axis=0)[0] / scale) ** 2 / np.maximum(doubt, 1e-12)
    gains = np.maximum(weight - 2, 0) / 2 * np.log1p(t_squared / np.maximum(weight, 1))
    return np.where(n_rows.min(axis=0) >= _FEWEST_FOR_A_VARIANCE, gains, 0)


def _savings(nodes: Nodes, settings: Settings, schema: Schema) -> tuple[float, Floats]:
    """The loss of one leaf, and what each split takes off it."""
    criterion, means = CRITERIA[settings.criterion_name], raw_values(nodes, not schema.classes)
    if schema.classes:
        costs = regrets(settings, schema.classes, nodes.counts[0])
        loss = Loss(criterion, settings.objective != "accuracy", _NATS_PER_ERROR, costs)
        answers = smoothed_probabilities(nodes) if settings.prune else means
        root_loss = loss.nats_per_unit * criterion.impurity(means[0])
        root_loss += _NATS_PER_ERROR * expected_costs(means[:1], costs).min()
    else:
        scale = nodes.deviation[0] or 1
        loss, means = Loss(criterion, 1), means / scale
        answers, root_loss = means, (0.5 / (means[0, 0] or 1)) ** criterion.variance_power
    losses = loss.of_nodes(nodes.weight / nodes.weight[0], means, answers)
    return float(root_loss), savings_of(left_children(nodes), losses)
