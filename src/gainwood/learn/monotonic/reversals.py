"""Tests whose own branches run against a constraint, as an edit or a recount can make them."""

from collections.abc import Mapping

import numpy as np

from gainwood.engine.plan import Plan
from gainwood.errors import InputError
from gainwood.runtime.memory import Ints
from gainwood.tree.tree import Nodes, Test, Tree
from gainwood.words.conditions import describe
from gainwood.words.nodes import show_event
from gainwood.words.paths import Paths
from gainwood.words.values import show_estimate, show_rate

_SAME_RATE = 1e-9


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


def _shown(tree: Tree, node: int) -> str:
    if tree.is_regression:
        return show_estimate(float(tree.nodes.mean[node]))
    return show_rate(float(tree.nodes.frequencies[node, tree.positive]))
