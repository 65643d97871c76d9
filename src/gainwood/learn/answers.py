"""What a tree's nodes answer once their counts have changed, or a constraint has a say."""

from dataclasses import replace

import numpy as np

from gainwood.learn.default.answers import smoothed_probabilities
from gainwood.learn.default.costs import cost_matrix
from gainwood.learn.finishing import finish, raw_values
from gainwood.runtime.memory import Floats
from gainwood.settings import Settings
from gainwood.table.schema import Schema
from gainwood.tree.tree import Nodes, Tree, decide


def values_from_counts(schema: Schema, settings: Settings, nodes: Nodes) -> Floats:
    """Each node's value as the learner gives it. One without rows has its parent's."""
    if settings.algorithm != "auto" or not settings.prune or not schema.classes:
        return raw_values(nodes, settings.task == "regression").copy()
    source = np.arange(len(nodes))
    for level in nodes.levels[1:]:
        source[level] = np.where(nodes.weight[level], source[level], source[nodes.parent[level]])
    return smoothed_probabilities(replace(nodes, counts=nodes.counts[source]))[source]


def with_values(schema: Schema, settings: Settings, nodes: Nodes, value: Floats) -> Tree:
    """Make the model, in which each node predicts the class that costs least under its value."""
    costs = cost_matrix(settings, schema.classes, nodes.counts[0])
    return finish(schema, settings, nodes, value, decide(value, costs))
