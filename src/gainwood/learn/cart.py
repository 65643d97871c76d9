"""CART (Breiman et al., 1984): two-way splits, then minimal cost-complexity pruning.

A tree's *risk* is the mean impurity of its leaves. Pruning at `alpha` keeps the subtree with the
least risk plus `alpha` for each leaf.
"""

import heapq
from functools import partial
from typing import NamedTuple

import numpy as np

from gainwood.criteria import CRITERIA
from gainwood.engine.grower import Progress
from gainwood.engine.plan import Plan
from gainwood.learn.finishing import drop_fruitless, finish
from gainwood.learn.rows import Rows
from gainwood.runtime.memory import Floats, Ints
from gainwood.settings import Settings
from gainwood.table.encoded import Training
from gainwood.tree.importance import risk_reductions
from gainwood.tree.reshape import cut_off
from gainwood.tree.tree import Nodes, Outcome, Tree

_SAME_ALPHA = 1e-9
"""Alphas this close, as a ratio, are equal, so that one from the path prunes its own step."""


class PruningPath(NamedTuple):
    """Weakest-link pruning: the whole tree, and then the tree after each step."""

    alphas: Floats
    nodes: Ints
    """The node that each step turns into a leaf; -1 for the whole tree."""
    n_leaves: Ints
    risks: Floats


def learn(rows: Rows, settings: Settings, progress: Progress | None) -> Tree:
    """Grow by the criterion, and prune at `ccp_alpha`."""
    plan = Plan.of(settings)
    nodes = drop_fruitless(rows.binned(plan).grow(plan, progress), settings.task == "regression")
    if settings.ccp_alpha:
        reductions = risk_reductions(nodes, CRITERIA[settings.criterion_name])
        nodes = prune(nodes, reductions, settings.ccp_alpha)
    return finish(rows.schema, settings, nodes)


def prune(nodes: Nodes, reductions: Floats, alpha: float) -> Nodes:
    """The smallest subtree of least cost-complexity, given the risk that each test removes."""
    net_reduction = reductions - alpha * (1 + _SAME_ALPHA) * np.maximum(nodes.n_children - 1, 0)
    for level in nodes.levels[:0:-1]:
        np.add.at(net_reduction, nodes.parent[level], net_reduction[level].clip(0))
    return cut_off(nodes, net_reduction <= 0, Outcome.PRUNED)


def pruning_path(tree: Tree, root_impurity: float) -> PruningPath:
    """The order in which a tree's nodes become leaves as alpha grows."""
    nodes, reductions = tree.nodes, risk_reductions(tree.nodes, tree.criterion).tolist()
    # For each node, a heap of the steps at and below it: (-alpha, node, risk added, leaves lost).
    steps_of: dict[int, list[tuple[float, int, float, int]]] = {}
    for node in np.flatnonzero(nodes.n_children)[::-1].tolist():
        *smaller, steps = sorted((steps_of.pop(at, []) for at in nodes.children(node)), key=len)
        for step in (step for others in smaller for step in others):
            heapq.heappush(steps, step)
        risk, n_lost = reductions[node], int(nodes.n_children[node]) - 1
        # A step below that would come no sooner than this node's own is a part of that one.
        while steps and -steps[0][0] * (1 + _SAME_ALPHA) >= risk / n_lost:
            _, _, more_risk, more_lost = heapq.heappop(steps)
            risk, n_lost = risk + more_risk, n_lost + more_lost
        heapq.heappush(steps, (-risk / n_lost, node, risk, n_lost))
        steps_of[node] = steps
    path = [(-0.0, -1, 0.0, 0), *sorted(steps_of.get(0, []), reverse=True)]
    alphas, cut, added, lost = map(np.array, zip(*path, strict=True))
    risks = (root_impurity - (added.sum() - added.cumsum())).clip(0)
    return PruningPath(-alphas, cut, nodes.n_leaves - lost.cumsum(), risks)


def root_impurity(tree: Tree, rows: Rows) -> float:
    """The impurity of the rows that a tree was fitted on. A node's sums do not give a deviance."""
    if not tree.is_regression:
        return float(tree.criterion.impurity(tree.nodes.counts[0]))
    loss, weight = rows.combine(partial(_loss, tree.criterion.name, tree.nodes.mean[:1]), sum)
    return float(loss / weight)


def _loss(criterion: str, answer: Floats, part: Training) -> Floats:
    weights = np.ones(len(part.target)) if part.weights is None else part.weights
    losses = CRITERIA[criterion].divergence(part.target[:, None].astype(np.float64), answer)
    return np.array([weights @ losses, weights.sum()])
