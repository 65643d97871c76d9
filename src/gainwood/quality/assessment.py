"""Estimating a tree's quality from further fits of its learner, with a bounded amount of work."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace

from gainwood.engine.grower import Progress
from gainwood.errors import InputError
from gainwood.learn.sizes import SizedTrees, learn_sizes
from gainwood.quality.evaluation import (
    GivenRows,
    aim_of,
    costs_of,
    read_rows,
    refuse_dask,
    score_rows,
    scorer,
    units_of,
)
from gainwood.quality.folds import divide_rows, sample_rows
from gainwood.quality.intervals import Estimate
from gainwood.quality.leaks import find_leaks
from gainwood.quality.predictions import Predictions
from gainwood.quality.recurrence import split_recurrence
from gainwood.quality.results import Quality, SizeScore
from gainwood.quality.units import RowKeys, count_seen_rows, read_keys
from gainwood.runtime.memory import Ints
from gainwood.runtime.threads import thread_count, thread_map
from gainwood.table.encode import encode_training_for
from gainwood.table.encoded import Training
from gainwood.tree.tree import Tree

SIZES = (4, 8, 16, 32)
# The folds' trees are not the saved one. Nadeau and Bengio (2003) allow for the training rows'
# part in the variance with this factor, 1 + folds × scored rows / training rows, at five folds.
_INFLATION = 2.25

FoldListener = Callable[[Tree, Training], None]


def assess(
    tree: Tree,
    X: Any,
    y: Any,
    weights: Any = None,
    *,
    groups: Any = None,
    time: Any = None,
    test: Sequence[Any] | None = None,
    n_jobs: int | None = None,
    on_fold: FoldListener | None = None,
) -> Quality | None:
    """Estimate how a tree will do on new rows, from the table that it was fitted on.

    `QualityMethods.assess` describes the arguments. `on_fold` is given each fold's tree and the
    rows that were kept from it.

    Returns
    -------
    Quality or None
        None if the table has too few rows for an estimate to mean anything, or if the tree was
        edited and there is no `test`.
    """
    refuse_dask(X)
    # By the model's columns: a further one in X, even the target, must not be learnt from.
    training = encode_training_for(tree.schema, X, y, weights)
    keys, n_threads = read_keys(X, groups, "groups", weights), thread_count(n_jobs)
    if test is None:
        times = read_keys(X, time, "time", weights)
        return assess_training(tree, training, n_threads, None, on_fold, groups=keys, times=times)
    if not isinstance(test, tuple | list) or len(test) not in (2, 3):
        raise InputError("`test` must be (X, y) or (X, y, sample_weight).")
    if time is not None:
        raise InputError("`test` and `time` both choose the rows to score. Give one of them.")
    if groups is not None and not isinstance(groups, str):
        raise InputError("With `test`, `groups` must name a column that both tables have.")
    return assess_on_test(tree, training, test, n_threads, groups=keys, test_groups=groups)


def assess_training(
    tree: Tree,
    training: Training,
    n_threads: int = 1,
    progress: Progress | None = None,
    on_fold: FoldListener | None = None,
    *,
    groups: RowKeys | None = None,
    times: RowKeys | None = None,
) -> Quality | None:
    """Do as `assess` does, for a table that is already encoded."""
    if tree.is_edited:  # The folds' trees would be the learner's own.
        return None
    settings = tree.settings
    folds = divide_rows(training, settings.random_state, groups, times, copies=settings.copies)
    if folds is None:
        return None
    training, splits = folds.training, folds.splits
    fits = _fit_each(tree, training, [fitted for fitted, _ in splits], n_threads, progress)
    scored = [GivenRows.of_training(training, folds.units, held_out) for _, held_out in splits]
    predictions = [
        Predictions.of_tree(fit.tree, rows.table, rows.outcomes, n_threads)
        for fit, rows in zip(fits, scored, strict=True)
    ]
    if on_fold:
        for fit, (_, held_out) in zip(fits, splits, strict=True):
            on_fold(fit.tree, training.take(held_out))
    quality = scorer(tree, predictions, training.schema.classes, _INFLATION).quality(aim_of(tree))
    whole, trials = GivenRows.of_training(training, folds.units), [fit.tree for fit in fits]
    return replace(
        _with_sizes(quality, tree, fits, scored, _INFLATION),
        method=folds.method,
        folds=len(splits) if len(splits) > 1 else 0,
        division=folds.division,
        training_rows=None if folds.method == "cross-validation" else len(splits[0][0]),
        splits=split_recurrence(tree, trials, training) if len(splits) > 1 else [],
        leaks=find_leaks(tree, quality, training.schema, whole.table, whole.outcomes),
    )


def assess_on_test(
    tree: Tree,
    training: Training,
    test: Sequence[Any],
    n_threads: int = 1,
    progress: Progress | None = None,
    *,
    groups: RowKeys | None = None,
    test_groups: Any = None,
) -> Quality:
    """Score the tree itself, and trees of other sizes, on a second table: X, y and any weights."""
    X, y, weights = (*test, None)[:3]
    schema = training.schema
    units, division = units_of(tree, X, y, weights, test_groups)
    rows = read_rows(schema, range(len(schema.columns)), X, y, weights, units)
    quality = score_rows(tree, schema, rows, n_threads)
    new_groups = read_keys(X, test_groups, "groups", weights)
    seen_rows = count_seen_rows(training, rows.table, groups, new_groups)
    if tree.settings.algorithm == "auto":
        rng = np.random.default_rng(tree.settings.random_state)
        sample = sample_rows(training, rng, tree.settings.copies)[0]
        fit = learn_sizes(sample, tree.settings, SIZES, n_threads, progress)
        quality = _with_sizes(quality, tree, [fit], [rows], 1.0)
    return replace(quality, division=replace(division, seen_rows=seen_rows))


def _fit_each(
    tree: Tree, training: Training, parts: list[Ints], n_threads: int, progress: Progress | None
) -> list[SizedTrees]:
    """Run the tree's learner on each part of the rows, side by side."""
    done = [0.0] * len(parts)

    def fit(at: int) -> SizedTrees:
        def report(share: float) -> None:
            done[at] = share
            if progress:
                progress(sum(done) / len(parts))

        threads_each = max(1, n_threads // len(parts))
        return learn_sizes(training.take(parts[at]), tree.settings, SIZES, threads_each, report)

    return thread_map(fit, range(len(parts)), n_threads)


def _with_sizes(
    quality: Quality, tree: Tree, fits: list[SizedTrees], scored: list[GivenRows], inflation: float
) -> Quality:
    """Add the deciding score of the trees of other sizes, and of the ensemble."""
    labels, pairs = scored[0].labels, list(zip(fits, scored, strict=True))

    def estimate(predictions: list[Predictions]) -> Estimate:
        score = scorer(tree, predictions, labels, inflation).score(quality.aim)
        assert score is not None  # The same rows gave the tree this score.
        return score.tree

    sizes = [
        SizeScore(
            size,
            float(np.mean([fit.by_size[size].nodes.n_leaves for fit in fits])),
            estimate([Predictions.of_tree(f.by_size[size], r.table, r.outcomes) for f, r in pairs]),
        )
        for size in SIZES
        if all(size in fit.by_size for fit in fits)
    ]
    costs = costs_of(tree, labels)
    ensembles = [
        Predictions.of_values(fit.ensemble(rows.table), rows.outcomes, costs)
        for fit, rows in pairs
        if fit.ensemble
    ]
    ensemble = estimate(ensembles) if len(ensembles) == len(fits) else None
    return replace(quality, leaves=tree.nodes.n_leaves, sizes=sizes, ensemble=ensemble)
