"""Monotonic constraints: the answer never moves against a column's direction, for any two rows.

The splitter takes no cut that runs against a direction. That alone is not enough, since the tests
below a cut can carry a leaf on its low side past one on its high side. So the last step of a fit
pools the answers of such leaves.
"""

from collections.abc import Mapping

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
from gainwood.runtime.memory import Floats, Ints
from gainwood.settings import Settings
from gainwood.table.encode import column_position
from gainwood.table.schema import Schema
from gainwood.tree.reshape import cut_off, level_order
from gainwood.tree.tree import Nodes, Outcome, Test, Tree
from gainwood.words.conditions import describe
from gainwood.words.nodes import show_event
from gainwood.words.paths import Paths
from gainwood.words.values import show_estimate, show_rate

_SAME_RATE = 1e-9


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
        if column.kind == "category" and not column.ordered:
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


def pooled(schema: Schema, settings: Settings, nodes: Nodes, value: Floats) -> Floats:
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
    value = pooled(schema, settings, nodes, tree.value)
    is_level, least = _level_subtrees(nodes, value[:, -1])
    is_idle = is_level & ~_level_subtrees(nodes, tree.value[:, -1])[0]
    if not is_idle.any():
        return with_values(schema, settings, nodes, value)
    value = as_values(np.where(is_idle, least, value[:, -1]), schema)
    kept = level_order(nodes.first_child, nodes.n_children * ~is_idle)
    nodes = cut_off(nodes, is_idle, Outcome.POOLED)
    # The new leaves also take the rows that stopped at their tests.
    return with_values(schema, settings, nodes, pooled(schema, settings, nodes, value[kept]))


def refuse_reversals(tree: Tree, before: Tree | None = None, node: int | None = None) -> None:
    """Refuse a test whose own branches run against its column's direction.

    Only `node` is looked at, if given. `before` has the same tests; what it had is let pass.
    """
    directions = Plan.of(tree.settings).directions(tree.schema)
    let_pass = set() if before is None else {at for at, _, _ in reversals(before.nodes, directions)}
    for at, low, high in reversals(tree.nodes, directions):
        if at in let_pass or node not in (None, at):
            continue
        column, branches = tree.schema.columns[tree.nodes.column[at]], Paths(tree).branches(at)
        subject = tree.schema.target if tree.is_regression else f"The rate of {show_event(tree)}"
        low_side, high_side = (
            f"{_shown(tree, child)} where {describe(branches[child - tree.nodes.first_child[at]])}"
            for child in (low, high)
        )
        verb = "fall" if dict(tree.settings.monotonic)[column.name] > 0 else "rise"
        remedy = "Choose another cut" if before is None else f"Edit the tree and prune node {at}"
        raise InputError(
            f"{subject} must not {verb} with {column.name!r}, but at node {at} it is {low_side} "
            f"and {high_side}. {remedy}, or fit without this constraint."
        )


def reversals(nodes: Nodes, directions: Mapping[int, int]) -> list[tuple[int, int, int]]:
    """(node, child of lower values, child of higher values) wherever their rows are reversed."""
    is_regression = nodes.counts.shape[1] == 1
    rates = nodes.mean if is_regression else nodes.frequencies[:, -1]
    slack = _SAME_RATE * (nodes.deviation[0] if is_regression else 1)
    found = []
    for node in np.flatnonzero(np.isin(nodes.column, list(directions))).tolist():
        children = [at for at in _value_children(nodes, node).tolist() if nodes.weight[at]]
        steps = directions[int(nodes.column[node])] * np.diff(rates[children])
        found += [(node, children[at], children[at + 1]) for at in np.flatnonzero(steps < -slack)]
    return found


def _value_children(nodes: Nodes, node: int) -> Ints:
    """The children that take values, lowest first."""
    branches = nodes.listed_branch[nodes.listed(node)]
    n_branches = {Test.THRESHOLD: 2, Test.PRESENCE: 1}.get(Test(nodes.test[node]))
    return np.arange(n_branches or branches.max() + 1) + int(nodes.first_child[node])


def _level_subtrees(nodes: Nodes, answers: Floats) -> tuple[NDArray[np.bool_], Floats]:
    """Whether all the leaves below each node have one answer, and the least of their answers."""
    least, most = (np.where(nodes.is_leaf, answers, end) for end in (np.inf, -np.inf))
    for level in nodes.levels[:0:-1]:
        np.minimum.at(least, nodes.parent[level], least[level])
        np.maximum.at(most, nodes.parent[level], most[level])
    return least == most, least


def _shown(tree: Tree, node: int) -> str:
    if tree.is_regression:
        return show_estimate(float(tree.nodes.mean[node]))
    return show_rate(float(tree.nodes.frequencies[node, tree.positive]))
