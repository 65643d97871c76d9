"""Monotonic constraints: the answer never moves against a column's direction, for any two rows.

The splitter takes no cut that runs against a direction. That alone is not enough, since the tests
below a cut can carry a leaf on its low side past one on its high side. So the last step of a fit
pools the answers of such leaves.
"""

from dataclasses import replace

import msgspec
import numpy as np
from numpy.typing import NDArray

from gainwood.engine.fixed_point import scales_over
from gainwood.engine.plan import Plan
from gainwood.errors import InputError
from gainwood.learn.answers import with_values
from gainwood.learn.monotonic.comparisons import compared_ends
from gainwood.learn.monotonic.isotonic import isotonic
from gainwood.learn.rows import Rows, class_totals
from gainwood.runtime.memory import Floats
from gainwood.settings import Settings
from gainwood.table.encode import column_position
from gainwood.table.schema import Schema
from gainwood.tree.reshape import with_leaves_at
from gainwood.tree.tree import Nodes, Outcome, Tree


def settled(rows: Rows, settings: Settings) -> Settings:
    """Check the constraints, and name their columns and their class for every later fit."""
    schema = rows.schema
    if len(schema.classes) > 2:
        raise InputError(
            f"`monotonic` needs two classes or a number to predict, but {schema.target!r} has "
            f"{len(schema.classes):,} classes. Leave it out."
        )
    named: dict[str, int] = {}
    for given, direction in settings.monotonic:
        column = schema.columns[column_position(given, schema.names, "monotonic")]
        if not column.has_order:
            raise InputError(
                f"`monotonic` names {column.name!r}, whose categories have no order. Give them one "
                "with `ordered`."
            )
        if named.setdefault(column.name, direction) != direction:
            raise InputError(f"`monotonic` gives {column.name!r} two directions. Give it one.")
    positive = settings.positive
    if positive is None and len(schema.classes) == 2:  # In a fold, the other may be the rarer.
        first, second = class_totals(rows, scales_over(rows.combine, 2))
        positive = schema.classes[int(second <= first)]
    return msgspec.structs.replace(settings, monotonic=tuple(named.items()), positive=positive)


def with_pooled_values(schema: Schema, settings: Settings, nodes: Nodes, value: Floats) -> Tree:
    """Make the model, with values as near to these as the constraints allow."""
    return with_values(schema, settings, nodes, _pooled(schema, settings, nodes, value))


def _pooled(schema: Schema, settings: Settings, nodes: Nodes, value: Floats) -> Floats:
    """The nodes' values, moved as little as the constraints allow."""
    directions = Plan.of(settings).directions(schema)
    if not directions.keys() & set(nodes.column.tolist()):
        return value
    pairs = compared_ends(nodes, schema, directions)
    return as_values(isotonic(value[:, -1], nodes.weight * nodes.is_leaf, pairs), schema)


def as_values(answers: Floats, schema: Schema) -> Floats:
    """Nodes' values, from their numbers or their probabilities of the second class."""
    return np.stack([1 - answers, answers], axis=1) if schema.classes else answers[:, None]


def enforced(tree: Tree) -> Tree:
    """A learnt tree with its answers pooled, and without the tests that this has made idle."""
    schema, settings, nodes = tree.schema, tree.settings, tree.nodes
    if not settings.monotonic:
        return tree
    value = _pooled(schema, settings, nodes, tree.value)
    is_level, least = _level_subtrees(nodes, value[:, -1])
    is_idle = is_level & ~_level_subtrees(nodes, tree.value[:, -1])[0]
    if not is_idle.any():
        return with_values(schema, settings, nodes, value)
    value = as_values(np.where(is_idle, least, value[:, -1]), schema)
    cut = with_leaves_at(replace(tree, value=value), is_idle, Outcome.POOLED)
    # The new leaves also take the rows that stopped at their tests.
    return with_pooled_values(schema, settings, cut.nodes, cut.value)


def _level_subtrees(nodes: Nodes, answers: Floats) -> tuple[NDArray[np.bool_], Floats]:
    """Whether all the leaves below each node have one answer, and the least of their answers."""
    least, most = (np.where(nodes.is_leaf, answers, end) for end in (np.inf, -np.inf))
    for level in nodes.levels[:0:-1]:
        np.minimum.at(least, nodes.parent[level], least[level])
        np.maximum.at(most, nodes.parent[level], most[level])
    return least == most, least
