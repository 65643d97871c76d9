"""How other rows differ from a tree's training rows, judged from its counts alone.

A difference is a shift only if it is both material and beyond chance, so that neither a small
table nor a huge one raises false alarms.
"""

from collections.abc import Iterator
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from gainwood.quality.node_statistics import NodeStatistics
from gainwood.quality.results import ColumnShift, Shift
from gainwood.runtime.memory import Floats
from gainwood.tree.conditions import branch_conditions
from gainwood.tree.tree import Tree
from gainwood.words.catalogue import say
from gainwood.words.conditions import describe
from gainwood.words.languages import Language
from gainwood.words.values import show_value

# The conventional bands of the population stability index.
_MODERATE_PSI, _LARGE_PSI = 0.1, 0.25
_FALSE_ALARMS = 0.01
"""The chance that any one of a family of comparisons is taken for a shift where there is none."""
_LEAST_ODDS_RATIO, _LEAST_SHARE_CHANGE, _LEAST_DEVIATIONS = 1.5, 0.01, 0.25
_MOST_VALUES = 5

Flags = NDArray[np.bool_]


def find_shift(tree: Tree, old: NodeStatistics, new: NodeStatistics, lang: Language) -> Shift:
    """Give the population stability index, and the tested columns that have moved."""
    is_used = (old.weight > 0) | (new.weight > 0)
    n_old, n_new = old.n_units, new.n_units
    # An empty segment counts as half a row, or as the other table's share if that is less.
    before = np.where(old.share > 0, old.share, np.minimum(0.5 / n_old, new.share))[is_used]
    after = np.where(new.share > 0, new.share, np.minimum(0.5 / n_new, old.share))[is_used]
    psi = float((after - before) @ np.log(after / before))
    # Under chance, PSI / (1/n + 1/m) is chi-squared; this is Wilson and Hilferty's quantile.
    degrees = max(len(before) - 1, 1)
    cube_root = 1 - 2 / (9 * degrees) + _critical(1) * (2 / (9 * degrees)) ** 0.5
    is_stable = psi < max(_MODERATE_PSI, degrees * cube_root**3 * (1 / n_old + 1 / n_new))
    columns: dict[str, ColumnShift] = {}
    for shift in _shifted_tests(tree, old, new, lang):
        columns.setdefault(shift.column, shift)
    return Shift(
        psi,
        "stable" if is_stable else "moderate" if psi < _LARGE_PSI else "large",
        [*columns.values()],
    )


def shifted_shares(old: NodeStatistics, new: NodeStatistics) -> Flags:
    """Tell which nodes hold another share of the rows than they did."""
    totals = old.n_units, new.n_units
    differs = _differ(old.share, new.share, *totals, int(np.count_nonzero(old.weight)))
    return differs & (np.abs(new.share - old.share) >= _LEAST_SHARE_CHANGE)


def shifted_rates(tree: Tree, old: NodeStatistics, new: NodeStatistics) -> Flags:
    """Tell which leaves have another rate, or mean, than they did."""
    has_both = (old.weight > 0) & (new.weight > 0)
    n_old, n_new = (np.where(has_both, each.observations, 1) for each in (old, new))
    n_tests = int(has_both.sum())
    if not tree.is_regression:
        return has_both & _differ(old.rate, new.rate, n_old, n_new, n_tests)
    change, variance = np.abs(new.rate - old.rate), old.steadied_variance
    error = np.sqrt(variance / n_old + np.maximum(variance, new.variance) / n_new)
    least = np.maximum(_critical(n_tests) * error, _LEAST_DEVIATIONS * np.sqrt(variance))
    return has_both & (change > least + 1e-9 * np.abs(old.rate))


def _shifted_tests(
    tree: Tree, old: NodeStatistics, new: NodeStatistics, lang: Language
) -> Iterator[ColumnShift]:
    """Compare the shares of each test's branches, and of the rows that find none, top down."""
    nodes = tree.nodes
    reached = new.weight.copy()
    for level in nodes.levels[:0:-1]:
        np.add.at(reached, nodes.parent[level], reached[level])
    is_below_shift = np.zeros(len(nodes), bool)
    for node in np.flatnonzero(~nodes.is_leaf & (reached > 0)).tolist():
        children = list(nodes.children(node))
        before = np.append(tree.share[children], 0)
        after = np.append(reached[children], new.weight[node]) / reached[node]
        expected = before
        if is_below_shift[node]:
            # Rows that a shift above brought in, or took away, may have gone any one way.
            growth = (reached[node] / reached[0]) / (nodes.weight[node] / nodes.weight[0])
            expected = after.clip(*_possible_shares(before, growth))
        rows = nodes.weight[node] * old.share_worth, reached[node] * new.share_worth
        change = np.abs(after - expected)
        moved = _differ(expected, after, *rows, len(nodes)) & (change >= _LEAST_SHARE_CHANGE)
        is_below_shift[children] = is_below_shift[node] or moved.any()
        if moved.any():
            branch = int(np.where(moved, after - before + 2, 0).argmax())
            name = tree.schema.columns[nodes.column[node]].name
            if branch < len(children):
                condition = branch_conditions(tree, node)[branch]
                words = describe(condition, lang=lang, most_values=_MOST_VALUES)
            else:
                words = say(lang, "quality.shift.no_branch", column=show_value(name))
            yield ColumnShift(name, node, words, float(before[branch]), float(after[branch]))


def _possible_shares(shares: Floats, growth: float) -> tuple[Floats, Floats]:
    """The least and most of each share once rows have been only added, or only removed."""
    if_none_changed, if_all_changed = shares / growth, (shares + growth - 1) / growth
    return np.minimum(if_none_changed, if_all_changed), np.maximum(if_none_changed, if_all_changed)


def _differ(
    one: Floats, other: Floats, n_one: Floats | float, n_other: Floats | float, n_tests: int
) -> Flags:
    """Compare pairs of shares by their odds ratio, and by the G-test at Bonferroni's level."""
    one, other = one.clip(1e-12, 1 - 1e-12), other.clip(1e-12, 1 - 1e-12)
    pooled = (one * n_one + other * n_other) / (n_one + n_other)

    def divergence(share: Floats) -> Floats:
        return share * np.log(share / pooled) + (1 - share) * np.log((1 - share) / (1 - pooled))

    g = 2 * (n_one * divergence(one) + n_other * divergence(other))
    log_odds_ratio = np.log(one * (1 - other) / (other * (1 - one)))
    return (g > _critical(n_tests) ** 2) & (np.abs(log_odds_ratio) >= np.log(_LEAST_ODDS_RATIO))


def _critical(n_tests: int) -> float:
    return -NormalDist().inv_cdf(_FALSE_ALARMS / (2 * max(n_tests, 1)))
