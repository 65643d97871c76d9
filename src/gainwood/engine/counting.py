"""Each node's statistics on any table, whether or not the tree was grown on it.

The sums are the grower's own, in fixed point, so they do not depend on how the rows are parted.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from gainwood.engine.fixed_point import Scales, scales_over
from gainwood.runtime.memory import MISSING, Floats, Ints
from gainwood.table.encoded import Combine, Training
from gainwood.tree.membership import keys_at, rows_through
from gainwood.tree.predict import route
from gainwood.tree.tree import Nodes

_SAME_SHARE = 1e-9
# Far above the rounding of fixed-point weights, and far below the effect of one row.
_SAME_COUNTS = 1e-7


class _Sums(NamedTuple):
    """Over the rows that reach each node."""

    totals: Ints
    least: Floats
    most: Floats
    """The ends of a regression's target."""
    shared: Ints
    """The weight that the node divides among its branches."""

    @classmethod
    def merged(cls, parts: Sequence["_Sums"]) -> "_Sums":
        merges = np.add, np.minimum, np.maximum, np.add
        by_field = zip(merges, zip(*parts, strict=True), strict=True)
        return cls(*(merge.reduce(values) for merge, values in by_field))


def recount(nodes: Nodes, training: Training, divides_rows: bool = False) -> Nodes:
    """The same tests with a table's counts, means and standard deviations; see `recount_over`."""
    n_classes = len(training.schema.classes)
    return recount_over(nodes, training.combine, n_classes, divides_rows)


def recount_over(
    nodes: Nodes,
    combine: Combine,
    n_classes: int,
    divides_rows: bool = False,
    scales: Scales | None = None,
) -> Nodes:
    """The same tests with the statistics of a table in any number of parts.

    With `divides_rows`, a row whose tested value is missing is shared among the branches as this
    table's other rows are. A node that no row reaches has counts of 0 and its parent's mean.
    """
    scales = scales or scales_over(combine, n_classes, divides_rows)
    parent = np.maximum(nodes.parent, 0)
    if not divides_rows:
        sums = combine(partial(_sums_of_whole_rows, nodes, scales), _Sums.merged)
    else:
        # Each pass settles the shares of at least one more level, and counts that are right, all.
        shares = nodes.share
        for _ in range(len(nodes.levels) + 1):
            sums = combine(partial(_sums_of_divided_rows, nodes, scales, shares), _Sums.merged)
            own = (sums.totals.sum(axis=1) - shares * sums.shared[parent]).clip(0)
            known = np.bincount(parent[1:], own[1:], len(nodes))[parent]
            # Rounding leaves up to half a unit for each row, which must not pass for a known row.
            is_known = known > _SAME_SHARE * sums.shared[parent]
            found = np.divide(own, known, out=shares.copy(), where=is_known)
            if (np.abs(found - shares) <= _SAME_SHARE)[1:][sums.shared[parent[1:]] > 0].all():
                break
            shares = found
    is_pure = sums.least == sums.most
    counts, mean, deviation = scales.summarise(sums.totals, is_pure)
    if not n_classes:
        mean = np.where(is_pure, sums.least, mean)
        for level in nodes.levels[1:]:
            mean[level] = np.where(counts[level, 0] > 0, mean[level], mean[parent[level]])
    return replace(nodes, counts=counts, mean=mean, deviation=deviation)


def has_same_counts(found: Nodes, known: Nodes, n_rows: int) -> bool:
    """Whether a recount on so many rows gave every node what it had, but for rounding."""
    a_row, deviation = known.weight[0] / n_rows, known.deviation[0]
    is_same = np.allclose(found.counts, known.counts, _SAME_COUNTS, _SAME_COUNTS * a_row)
    return is_same and np.allclose(found.mean, known.mean, _SAME_COUNTS, _SAME_COUNTS * deviation)


def _no_sums(n_nodes: int, width: int) -> _Sums:
    ends = np.full(n_nodes, np.inf), np.full(n_nodes, -np.inf)
    return _Sums(np.zeros((n_nodes, width), np.int64), *ends, np.zeros(n_nodes, np.int64))


def _sums_of_whole_rows(nodes: Nodes, scales: Scales, part: Training) -> _Sums:
    ends, sums = route(nodes, part.schema, part.table), _no_sums(len(nodes), scales.width)
    weights, totals = scales.fixed_weights(part), sums.totals.reshape(-1)
    merges: list[tuple[np.ufunc, Ints | Floats]] = [(np.add, sums.totals)]
    if scales.n_classes:
        totals[:] = np.bincount(ends * scales.width + part.target, weights, len(totals))
    else:
        for at, moment in enumerate(scales.moments(part.target, weights)):
            np.add.at(totals, ends * scales.width + at, moment)
        merges += [(np.minimum, sums.least), (np.maximum, sums.most)]
        for merge, extremes in merges[1:]:
            merge.at(extremes, ends, part.target)
    for level in nodes.levels[:0:-1]:
        for merge, sums_so_far in merges:
            merge.at(sums_so_far, nodes.parent[level], sums_so_far[level])
    return sums


def _sums_of_divided_rows(nodes: Nodes, scales: Scales, shares: Floats, part: Training) -> _Sums:
    """Only trees of classes divide rows."""
    whole, sums = scales.fixed_weights(part), _no_sums(len(nodes), scales.width)
    for node, rows, fractions in rows_through(nodes, part.table, shares):
        weights = whole[rows] if fractions is None else np.rint(whole[rows] * fractions)
        sums.totals[node] = np.bincount(part.target[rows].astype(np.intp), weights, scales.width)
        if nodes.n_children[node]:
            sums.shared[node] = weights @ (keys_at(part, int(nodes.column[node]), rows) == MISSING)
    return sums
