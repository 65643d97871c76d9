"""The plain way: the best gain at each node, then pruning judged from the tree's own counts."""

from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np

from gainwood.engine.fixed_point import Scales, scales_over
from gainwood.engine.grower import Progress
from gainwood.engine.plan import Plan
from gainwood.learn.default.costs import class_importance, cost_matrix
from gainwood.learn.default.counting import class_counts
from gainwood.learn.default.pruning import Prunings, left_children, too_small, unprofitable
from gainwood.learn.default.savings import Savings, costs_saved, price_in_errors, squares_saved
from gainwood.learn.default.size import least_saving, size_price
from gainwood.learn.finishing import drop_fruitless
from gainwood.learn.rows import Rows
from gainwood.runtime.memory import Floats
from gainwood.settings import Settings
from gainwood.table.encoded import Training
from gainwood.table.schema import Schema
from gainwood.tree.predict import route
from gainwood.tree.reshape import cut_off
from gainwood.tree.tree import Nodes, Outcome

AnyRows = TypeVar("AnyRows", bound=Rows)

_PART_OF_SIZE_PRICE = 0.5
"""Unlike a forest's lessons, these savings have already paid for their chance part."""


def search_greedily(rows: Rows, settings: Settings, progress: Progress | None) -> Nodes:
    """Grow and prune a tree. Its counts are those of the real rows, whatever the costs."""
    weighed = weigh_classes(rows, settings)
    binned = weighed.binned(Plan.of(settings))
    scales = binned.scales if weighed is rows else _scales(rows)
    nodes = binned.grow(greedy_plan(settings, scales), progress)
    del binned
    if weighed is not rows:
        ticks = rows.combine(partial(_node_ticks, scales, nodes), sum)
        nodes = replace(nodes, counts=ticks / scales.unit)
        nodes = cut_off(nodes, too_small(nodes, settings.leaf_rows), Outcome.TOO_FEW_ROWS)
    return _pruned(nodes, settings, rows.schema, scales.observation)


def greedy_plan(settings: Settings, scales: Scales) -> Plan:
    """How to grow the tree, on a table whose real rows have this scales."""
    plan = Plan.of(settings)
    if settings.prune:
        plan = replace(plan, correction=plan.correction * scales.observation)
    if settings.prune and settings.task == "classification" and not settings.has_costs:
        # No subtree of a node with fewer errors than one split's price can survive.
        price = price_in_errors(scales.rows / scales.observation)
        return replace(plan, tolerated_error=price * scales.observation)
    if settings.has_costs and plan.leaf_rows <= 1:
        return replace(plan, leaf_rows=0)  # A row of a light class is still a row.
    return plan


def weigh_classes(rows: AnyRows, settings: Settings) -> AnyRows:
    """The rows as greedy growth sees them: each weighted by what mistakes on its class cost."""
    if not settings.has_costs:
        return rows
    scales = _scales(rows)
    counts = rows.combine(partial(_class_ticks, scales), sum) / scales.unit
    costs = cost_matrix(settings, rows.schema.classes, counts)
    assert costs is not None
    return rows.reweighed(partial(_weights_by_class, scales, class_importance(costs, counts)))


def _scales(rows: Rows) -> Scales:
    return scales_over(rows.combine, len(rows.schema.classes))


def _class_ticks(scales: Scales, part: Training) -> Floats:
    return np.bincount(part.target, scales.fixed_weights(part), scales.n_classes).astype(np.float64)


def _weights_by_class(scales: Scales, importance: Floats, part: Training) -> Floats:
    return (
        scales.fixed_weights(part)
        / scales.unit
        * importance[part.target.astype(np.int32, copy=False)]
    )


def _node_ticks(scales: Scales, nodes: Nodes, part: Training) -> Floats:
    return class_counts(
        nodes, route(nodes, part.schema, part.table), part, scales.fixed_weights(part)
    )


def _pruned(nodes: Nodes, settings: Settings, schema: Schema, observation: float) -> Nodes:
    """Cut a grown tree back as the settings ask. It needs no rows."""
    regression, limit = settings.task == "regression", settings.max_leaves or len(nodes)
    if not settings.prune:
        nodes = drop_fruitless(nodes, regression)
    if len(nodes) == 1 or (not settings.prune and nodes.n_leaves <= limit):
        return nodes
    costs = cost_matrix(settings, schema.classes, nodes.counts[0])

    def savings(nodes: Nodes) -> Savings:
        evidence = nodes if observation == 1 else replace(nodes, counts=nodes.counts / observation)
        if regression:
            return squares_saved(evidence, settings.prune)
        return costs_saved(evidence, costs, settings.prune)

    if settings.prune:
        root_loss, saved = savings(nodes)
        price = _PART_OF_SIZE_PRICE * size_price(settings, nodes.weight[0] / observation)
        bar = least_saving(left_children(nodes), saved, root_loss, price)
        nodes = cut_off(nodes, unprofitable(nodes, saved, bar), Outcome.PRUNED)
    if nodes.n_leaves <= limit:
        return nodes
    prunings = Prunings(nodes, savings(nodes).of_splits, limit)
    return prunings.tree(int(prunings.saved.argmax()))
