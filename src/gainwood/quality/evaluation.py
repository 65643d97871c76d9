"""Scoring a fitted tree on given rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from gainwood.errors import InputError
from gainwood.learn.costs import cost_matrix
from gainwood.quality.leaks import find_leaks
from gainwood.quality.predictions import Outcomes, Predictions
from gainwood.quality.results import Division, Quality, ScoreName
from gainwood.quality.scoring import ClassScorer, NumberScorer, Scorer
from gainwood.quality.units import find_units, read_keys
from gainwood.runtime.memory import Floats, Ints
from gainwood.runtime.threads import thread_count
from gainwood.settings import Label
from gainwood.table.containers import is_dask_frame
from gainwood.table.encode import encode_for, encode_training
from gainwood.table.encoded import Encoded, Training
from gainwood.table.schema import Schema
from gainwood.table.target import encode_classes, encode_numbers, read_target, read_weights
from gainwood.tree.tree import Tree


@dataclass(frozen=True)
class GivenRows:
    """A table under a model's schema, without its rows of weight 0.

    `labels` are the model's classes and then any others that the target has.
    """

    table: Encoded
    outcomes: Outcomes
    labels: list[Label]

    @classmethod
    def of_training(cls, training: Training, units: Ints | None, rows: Ints | None = None) -> Self:
        """Take a training table, or some of its rows."""
        if rows is not None:
            training, units = training.take(rows), None if units is None else units[rows]
        weights = np.ones(training.table.n_rows) if training.weights is None else training.weights
        labels = list(training.schema.classes)
        return cls(training.table, Outcomes(training.target, weights, len(labels), units), labels)


def evaluate(
    tree: Tree,
    X: Any,
    y: Any,
    weights: Any = None,
    *,
    groups: Any = None,
    n_jobs: int | None = None,
) -> Quality:
    """Score a tree, as it is, on the given rows. A label that it has not met counts as a miss."""
    units, division = units_of(tree, X, y, weights, groups)
    rows = read_rows(tree.schema, tree.tested_columns, X, y, weights, units)
    return replace(score_rows(tree, tree.schema, rows, thread_count(n_jobs)), division=division)


def score_rows(tree: Tree, schema: Schema, rows: GivenRows, n_threads: int) -> Quality:
    """Do as `evaluate` does, for rows that are already encoded by `schema`."""
    predictions = Predictions.of_tree(tree, rows.table, rows.outcomes, n_threads)
    quality = scorer(tree, [predictions], rows.labels).quality(aim_of(tree))
    leaks = find_leaks(tree, quality, schema, rows.table, rows.outcomes)
    return replace(quality, leaves=tree.nodes.n_leaves, leaks=leaks)


def scorer(
    tree: Tree, folds: Sequence[Predictions], labels: Sequence[Label], inflation: float = 1.0
) -> Scorer:
    """Score predictions under this tree's positive class and costs."""
    if tree.is_regression:
        return NumberScorer(folds, inflation)
    return ClassScorer(folds, inflation, labels, tree.positive, costs_of(tree, labels))


def costs_of(tree: Tree, labels: Sequence[Label]) -> Floats | None:
    """Give `costs[actual, predicted]` if the tree has costs or class weights."""
    counts = tree.nodes.counts[0]
    return cost_matrix(
        tree.settings, labels, np.pad(counts, (0, max(len(labels) - len(counts), 0)))
    )


def aim_of(tree: Tree) -> ScoreName:
    """Name the score by which to judge a tree: the one nearest to what its learner sought."""
    settings = tree.settings
    if tree.is_regression:
        return "rmse"
    if settings.has_costs:
        return "cost"
    aims_at_rates = settings.algorithm == "auto" and settings.objective == "probability"
    return "auc" if aims_at_rates else "accuracy"


def read_rows(
    schema: Schema, columns: Sequence[int], X: Any, y: Any, weights: Any, units: Ints | None = None
) -> GivenRows:
    """Encode these columns of a table and, unless `y` is None, its outcomes."""
    refuse_dask(X)
    table = encode_for(schema, X, only=columns)
    n_rows = table.n_rows
    if not n_rows:
        raise InputError("The table has no rows. Give it at least one.")
    given = read_weights(weights, n_rows)
    counted = np.arange(n_rows) if given is None else np.flatnonzero(given)
    labels = list(schema.classes)
    actual: NDArray[Any] = np.zeros(len(counted), np.int64)
    if y is not None:
        name, raw = read_target(y, n_rows, exact=bool(labels))
        if labels:
            met, positions = encode_classes(raw.take(counted), name)
            labels = list(dict.fromkeys([*labels, *met]))
            _check_label_types(labels, len(schema.classes))
            position = {label: at for at, label in enumerate(labels)}
            actual = np.array([position[label] for label in met])[positions]
        else:
            actual = encode_numbers(raw.take(counted), name)
    outcomes = Outcomes(
        actual, np.ones(n_rows) if given is None else given[counted], len(labels), units
    )
    return GivenRows(table if len(counted) == n_rows else table.take(counted), outcomes, labels)


def units_of(tree: Tree, X: Any, y: Any, weights: Any, groups: Any) -> tuple[Ints | None, Division]:
    """Find the copies and groups of a table to be scored, from all its columns."""
    refuse_dask(X)
    if y is None:
        raise InputError("Scoring needs the right answers, but y is None.")
    keys = read_keys(X, groups, "groups", weights)
    try:
        training = encode_training(X, y, weights, task=tree.settings.task)
    except InputError:
        if keys is not None:
            raise
        # A column that the tree does not test may hold anything. Other faults surface in scoring.
        return None, Division()
    return find_units(training, keys, tree.settings.copies)


def refuse_dask(X: Any) -> None:
    """Refuse a table in partitions, whose rows cannot be ranked against each other in place."""
    if is_dask_frame(X):
        raise InputError(
            "Scores and segments need rows in memory, not a Dask DataFrame. Give a sample of it, "
            "such as frame.sample(frac=0.01).compute()."
        )


def _check_label_types(labels: list[Label], n_known: int) -> None:
    """Refuse "1" for the class 1, which would count every right answer as a miss."""
    known = {str(label): label for label in labels[:n_known]}
    for label in labels[n_known:]:
        if str(label) in known:
            raise InputError(
                f"The target has {label!r} where the model has {known[str(label)]!r}. Convert it "
                "to the type that the model was fitted on."
            )
