"""The last steps that the learners share."""

import msgspec
import numpy as np

from gainwood.criteria.base import TIE_BITS
from gainwood.runtime.memory import Floats, Ints
from gainwood.settings import Settings
from gainwood.table.schema import Schema
from gainwood.tree.levels import with_levels_listed
from gainwood.tree.reshape import cut_off
from gainwood.tree.tree import Nodes, Outcome, Tree, decide


def drop_fruitless(nodes: Nodes, regression: bool) -> Nodes:
    """Remove the subtrees, tried in the hope of a gain further down, that gained nothing."""
    weight = nodes.weight
    if regression:
        summary, tolerance = nodes.mean[:, None], 1e-12 * nodes.deviation[0]
    else:
        summary, tolerance = nodes.counts / weight[:, None], TIE_BITS
    differs = np.abs(summary[1:] - summary[nodes.parent[1:]]).max(axis=1) > tolerance
    gains = np.zeros(len(nodes), bool)
    gains[nodes.parent[1:][differs]] = True
    if (gains | nodes.is_leaf).all():
        return nodes
    for level in nodes.levels[:0:-1]:
        gains[nodes.parent[level][gains[level]]] = True
    return cut_off(nodes, ~gains, Outcome.NO_GAIN)


def raw_values(nodes: Nodes, regression: bool) -> Floats:
    """Each node's class frequencies, or its mean."""
    return nodes.mean[:, None].copy() if regression else nodes.frequencies


def finish(
    schema: Schema,
    settings: Settings,
    nodes: Nodes,
    value: Floats | None = None,
    decision: Ints | None = None,
) -> Tree:
    """Make the model. By default each node answers with its raw frequencies."""
    if value is None:
        value = raw_values(nodes, settings.task == "regression")
    # The values of a column that no node tests are of no use, and may be people's names.
    tested = set(np.unique(nodes.column).tolist())
    columns = tuple(
        msgspec.structs.replace(column, categories=(), two_values=None)
        if at not in tested and (column.categories or column.two_values) and not column.ordered
        else column
        for at, column in enumerate(schema.columns)
    )
    schema = msgspec.structs.replace(schema, columns=columns)
    nodes = with_levels_listed(nodes, schema)
    return Tree(schema, settings, nodes, value, decide(value) if decision is None else decision)
