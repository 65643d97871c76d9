"""A tree's leaves in the order of their rates, on its training rows and on others."""

import dataclasses
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from gainwood.errors import InputError
from gainwood.quality.evaluation import GivenRows, read_rows, units_of
from gainwood.quality.folds import sample_rows
from gainwood.quality.intervals import Estimate, student, wilson
from gainwood.quality.node_statistics import NodeStatistics, rated_labels
from gainwood.quality.results import Segment, SegmentFigures, Segments
from gainwood.quality.shift import find_shift, shifted_rates, shifted_shares
from gainwood.quality.units import RowKeys, find_units
from gainwood.runtime.memory import Ints
from gainwood.runtime.threads import thread_count
from gainwood.table.encoded import Training
from gainwood.tree.tree import Tree
from gainwood.words.conditions import describe_all
from gainwood.words.languages import Language, check_language
from gainwood.words.paths import Paths

_MOST_VALUES = 6


def segments(
    tree: Tree,
    X: Any = None,
    y: Any = None,
    weights: Any = None,
    *,
    groups: Any = None,
    lang: Language = "en",
    n_jobs: int | None = None,
    worth: float | None = None,
) -> Segments:
    """List a tree's leaves by rate; given other rows, with their figures and what has shifted.

    Without `y`, the other rows have shares but no rates. `worth` is the number of independent rows
    for each unit of training weight, if the training table is at hand to tell it.
    """
    check_language(lang)
    if X is None and not (y is None and weights is None and groups is None):
        raise InputError("Give the table X too, or no rows at all for the training figures.")
    if X is None:
        old = NodeStatistics.of_training(tree, worth)
        return _listed(tree, old, _order(tree, old, tree.nodes.is_leaf), lang)
    units = None if y is None else units_of(tree, X, y, weights, groups)[0]
    rows = read_rows(tree.schema, tree.tested_columns, X, y, weights, units)
    is_weighted, has_rates = weights is not None, y is not None
    return compare(tree, rows, is_weighted, has_rates, lang, thread_count(n_jobs), worth)


def compare(
    tree: Tree,
    rows: GivenRows,
    is_weighted: bool,
    has_rates: bool,
    lang: Language,
    n_threads: int,
    worth: float | None = None,
) -> Segments:
    """Do as `segments` does, for other rows that are already encoded."""
    old = NodeStatistics.of_training(tree, worth)
    new = NodeStatistics.of_rows(tree, rows, n_threads)
    order = _order(tree, old, tree.nodes.is_leaf | (new.weight > 0))
    listed = _listed(tree, old, order, lang)
    if tree.schema.weighted == is_weighted:
        # Training rows that were weighted or grouped as these are have no more claim to precision.
        old = dataclasses.replace(old, worth=worth or new.worth, share_worth=new.share_worth)
    shares, rates = shifted_shares(old, new), shifted_rates(tree, old, new) & has_rates
    return replace(
        listed,
        segments=[
            replace(
                segment,
                new=figures,
                share_has_shifted=bool(shares[segment.node]),
                rate_has_shifted=bool(rates[segment.node]),
            )
            for segment, figures in zip(listed, _figures(tree, new, order, has_rates), strict=True)
        ],
        new_rate=_overall(tree, new) if has_rates else None,
        shift=find_shift(tree, old, new, lang),
    )


def worth_of_weight(tree: Tree, training: Training, groups: RowKeys | None = None) -> float:
    """Give the number of independent rows for each unit of the training table's weight."""
    sample, rows = sample_rows(training, np.random.default_rng(0), tree.settings.copies)
    units = find_units(sample, groups and groups.take(rows), tree.settings.copies, rows)[0]
    return NodeStatistics.of_rows(tree, GivenRows.of_training(sample, units), 1).worth


def _order(tree: Tree, training: NodeStatistics, is_listed: NDArray[np.bool_]) -> Ints:
    """By class if there are several, then from the highest rate down, then the largest first."""
    nodes = np.flatnonzero(is_listed)
    keys = -tree.nodes.weight[nodes], -training.rate[nodes], rated_labels(tree)[nodes]
    return nodes[np.lexsort(keys)]


def _listed(tree: Tree, training: NodeStatistics, order: Ints, lang: Language) -> Segments:
    paths, classes, labels = Paths(tree), tree.schema.classes, rated_labels(tree)
    listed = []
    for node, figures in zip(order.tolist(), _figures(tree, training, order), strict=True):
        conditions: dict[int, Any] = dict(paths[node])
        if tree.nodes.n_children[node] and (left_over := paths.left_over(node)):
            conditions[int(tree.nodes.column[node])] = left_over
        phrases = brief = describe_all(conditions.values(), lang=lang)
        if any(len(each.categories or ()) > _MOST_VALUES for each in conditions.values()):
            brief = describe_all(conditions.values(), lang=lang, most_values=_MOST_VALUES)
        label = classes[labels[node]] if classes else None
        listed.append(
            Segment(node, phrases, tree.answer(node), label, figures, brief_conditions=brief)
        )
    return Segments(
        target=tree.schema.target,
        positive=None if tree.positive is None else classes[tree.positive],
        training_rate=_overall(tree, training),
        segments=listed,
        lang=lang,
    )


def _overall(tree: Tree, counted: NodeStatistics) -> float | None:
    return float(counted.overall[0]) if tree.is_regression or tree.positive is not None else None


def _figures(
    tree: Tree, counted: NodeStatistics, order: Ints, has_rates: bool = True
) -> Iterator[SegmentFigures]:
    labels = rated_labels(tree)
    # A part of a sum, or a multiple of a mean, says nothing where amounts cancel out.
    has_lift = has_rates and bool((counted.rate[counted.weight > 0] >= 0).all())
    label, reached, captured = -1, 0.0, 0.0
    for node in order.tolist():
        if labels[node] != label:
            label, reached, captured = labels[node], 0.0, 0.0
        weight, share = float(counted.weight[node]), float(counted.share[node])
        overall = float(counted.overall[node]) if has_lift else 0.0
        lift = float(counted.rate[node]) / overall if overall else 0.0
        reached, captured = min(reached + share, 1.0), min(captured + share * lift, 1.0)
        yield SegmentFigures(
            rows=weight,
            share=share,
            rate=_rate(tree, counted, node) if weight and has_rates else None,
            lift=lift if weight and overall else None,
            cumulative_share=reached,
            capture=captured if overall else None,
        )


def _rate(tree: Tree, counted: NodeStatistics, node: int) -> Estimate:
    rate, rows = float(counted.rate[node]), float(counted.observations[node])
    if not tree.is_regression:
        return wilson(rate, rows)
    reach = student(rows - 1) * math.sqrt(counted.steadied_variance[node] / max(rows, 1))
    return Estimate(rate, rate - reach, rate + reach)
