"""A node's real rates or mean, shrunk toward a prior where its rows are few."""

import numpy as np

from gainwood.runtime.memory import Floats
from gainwood.tree.tree import Nodes

_ROWS_FROM_PARENT = 4.0
# Without a share of the root, the odds of a class would shrink at every level that lacks it.
_ROOT_SHARE = 0.2
_PARENT_SHARE = 0.05
"""Of an ensemble's prior, which may give a class no chance at all."""
_LEAST_PRIOR_SHARE = 0.03
"""Of a node's own rows, so that a large leaf without an event does not all but rule it out."""
_MOST_OF_LEAD = 0.9
"""Of the commonest class's lead over another, the most that borrowed rows may undo."""
_CLEAR_DEVIATIONS = 2.0


def smoothed_probabilities(
    nodes: Nodes, prior: Floats | None = None, prior_rows: float = _ROWS_FROM_PARENT
) -> Floats:
    """Each node's frequencies after it borrows some rows' worth of a prior, or of its parent's.

    It never borrows so much that its commonest class is no longer the most probable.
    """
    counts, weight = nodes.counts, nodes.weight
    probabilities: Floats = counts / weight[:, None]
    if counts.shape[1] == 1:
        return probabilities
    top = counts.argmax(axis=1, keepdims=True)
    leads = np.take_along_axis(counts, top, axis=1) - counts
    for level in nodes.levels[1:]:
        lent = (1 - _ROOT_SHARE) * probabilities[nodes.parent[level]]
        lent += _ROOT_SHARE * probabilities[0]
        if prior is not None:
            lent = _PARENT_SHARE * lent + (1 - _PARENT_SHARE) * prior[level]
        against = lent - np.take_along_axis(lent, top[level], axis=1)
        narrows_lead = (against > 0) & (leads[level] > 0)
        most = np.divide(leads[level], against, out=np.full(lent.shape, np.inf), where=narrows_lead)
        wanted = prior_rows + (prior is not None) * _LEAST_PRIOR_SHARE * weight[level, None]
        borrowed = np.minimum(_MOST_OF_LEAD * most.min(axis=1, keepdims=True), wanted)
        probabilities[level] = (counts[level] + borrowed * lent) / (weight[level, None] + borrowed)
    return probabilities


def shrunk_means(nodes: Nodes, prior: Floats, prior_deviation: float, observation: float) -> Floats:
    """Each node's mean, moved toward the prior as far as its own variance leaves it in doubt.

    This is empirical Bayes. One wild row so hardly moves a leaf, while a leaf whose rows clearly
    differ from the prior keeps their mean. `observation` is the weight of one independent row.
    """
    unit, difference = nodes.deviation[0] or 1, nodes.mean - prior
    mean_variance = (nodes.deviation / unit) ** 2 / np.maximum(nodes.weight / observation - 1, 1)
    excess = np.maximum((difference / unit) ** 2 - _CLEAR_DEVIATIONS**2 * mean_variance, 0)
    total = mean_variance + (prior_deviation / unit) ** 2 + excess
    shrinkage = np.divide(mean_variance, total, out=np.zeros(len(nodes)), where=mean_variance > 0)
    return (nodes.mean - shrinkage * difference)[:, None]
