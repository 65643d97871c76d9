"""What a tree's nodes answer, given their counts, the class weights and the costs."""

from dataclasses import replace

import numpy as np

from gainwood.learn.costs import class_weights, stated_costs
from gainwood.learn.finishing import finish, raw_values
from gainwood.learn.shrinkage import smoothed_probabilities
from gainwood.runtime.memory import Floats
from gainwood.settings import Settings
from gainwood.table.schema import Schema
from gainwood.tree.tree import Nodes, Tree, decide


def values_from_counts(schema: Schema, settings: Settings, nodes: Nodes) -> Floats:
    """Each node's value as the learner gives it. One without rows has its parent's."""
    if settings.algorithm != "auto" or not settings.prune or not schema.classes:
        value = raw_values(nodes, settings.task == "regression").copy()
        return class_weighted(schema, settings, nodes, value)
    source = np.arange(len(nodes))
    for level in nodes.levels[1:]:
        source[level] = np.where(nodes.weight[level], source[level], source[nodes.parent[level]])
    value = smoothed_probabilities(replace(nodes, counts=nodes.counts[source]))[source]
    return class_weighted(schema, settings, nodes, value)


def class_weighted(schema: Schema, settings: Settings, nodes: Nodes, value: Floats) -> Floats:
    """The probabilities that the rows would give if they were weighted by `class_weight`."""
    if settings.class_weight is None:
        return value
    weighted = value * class_weights(settings, schema.classes, nodes.counts[0])
    total = weighted.sum(axis=1, keepdims=True)
    return np.divide(weighted, total, out=value.copy(), where=total > 0)


def with_values(schema: Schema, settings: Settings, nodes: Nodes, value: Floats) -> Tree:
    """Make the model, in which each node predicts the class that costs least under its value."""
    costs = stated_costs(settings, schema.classes) if settings.costs else None
    return finish(schema, settings, nodes, value, decide(value, costs))
