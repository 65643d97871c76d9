"""The slow, obvious split search that the engine is checked against."""

import itertools
import math

import numpy as np

OF_SHARES = {
    "entropy": lambda p: -(p * np.log2(np.where(p > 0, p, 1))).sum(axis=-1),
    "gini": lambda p: 1 - (p**2).sum(axis=-1),
    "error": lambda p: 1 - p.max(axis=-1),
}


def impurity(y, w, criterion):
    """Weight times impurity."""
    return float(_running_impurity(y, w, criterion)[-1]) if len(y) else 0.0


def gain_of(branches, y, w, criterion):
    """The gain for each unit of weight of sending rows to `branches`."""
    parts = sum(impurity(y[branches == b], w[branches == b], criterion) for b in set(branches))
    return (impurity(y, w, criterion) - parts) / w.sum()


def _running_impurity(y, w, criterion):
    """The weighted impurity of each prefix of the rows."""
    weight = np.cumsum(w)
    if criterion == "squared_error":
        centred = y - y.mean()
        return np.cumsum(w * centred**2) - np.cumsum(w * centred) ** 2 / weight
    if criterion == "poisson":
        sums, own = np.cumsum(w * y), np.cumsum(w * y * np.log(np.where(y > 0, y, 1)))
        return np.where(sums > 0, own - sums * np.log(np.where(sums > 0, sums / weight, 1)), np.inf)
    counts = np.cumsum(w[:, None] * (y[:, None] == np.unique(y)), axis=0)
    return weight * OF_SHARES[criterion](counts / weight[:, None])


def best_cut(x, y, w, *, criterion="entropy", least=1, gaps="side"):
    """The best gain over every threshold, with gaps on either side or on their own."""
    missing, least = np.isnan(x), least - 1e-9
    whole, best = impurity(y, w, criterion), -math.inf
    aside = impurity(y[missing], w[missing], criterion)
    if missing.any() and min(w[missing].sum(), w[~missing].sum()) >= least:
        best = whole - aside - impurity(y[~missing], w[~missing], criterion)
    if gaps == "own":
        if least > 1 and 0 < w[missing].sum() < least:
            return best
        arrangements = [(x[~missing], y[~missing], w[~missing], aside)]
    else:
        arrangements = [(np.where(missing, end, x), y, w, 0) for end in (-np.inf, np.inf)]
    for values, labels, weights, rest in arrangements:
        order = np.argsort(values)
        values, labels, weights = values[order], labels[order], weights[order]
        if len(values) < 2:
            continue
        left = _running_impurity(labels, weights, criterion)[:-1]
        right = _running_impurity(labels[::-1], weights[::-1], criterion)[-2::-1]
        on_left = np.cumsum(weights)[:-1]
        allowed = (values[:-1] < values[1:]) & (
            np.minimum(on_left, weights.sum() - on_left) >= least
        )
        if allowed.any():
            best = max(best, whole - rest - (left + right)[allowed].min())
    return best / w.sum()


def best_grouping(codes, y, w, criterion="entropy"):
    """The best gain over every way to put the categories into two groups."""
    first, *others = np.unique(codes)
    groups = (
        (first, *chosen)
        for size in range(len(others))
        for chosen in itertools.combinations(others, size)
    )
    gains = (gain_of(np.isin(codes, group), y, w, criterion) for group in groups)
    return max(gains, default=-math.inf)
