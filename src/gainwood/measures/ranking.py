"""Every column's measures at once, as ID3 finds them at the root."""

import dataclasses
from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from msgspec.structs import replace

from gainwood.criteria import CRITERIA
from gainwood.criteria.base import TIE_BITS
from gainwood.criteria.entropy import entropy_bits
from gainwood.measures.columns import bits_in_unit
from gainwood.measures.results import ColumnScore, Ranking
from gainwood.runtime.memory import Cells, Floats
from gainwood.runtime.threads import thread_count, thread_map
from gainwood.settings import Settings, check_settings, column_list
from gainwood.table.containers import is_dask_frame
from gainwood.table.encode import encode_training
from gainwood.table.encoded import Encoded, Training
from gainwood.table.schema import Schema, Threshold
from gainwood.table.target import refuse_continuous
from gainwood.words.languages import Language, check_language

if TYPE_CHECKING:
    from gainwood.cluster.table import PartitionedTable
    from gainwood.engine.candidates import SplitSearch

# As ID3 judges a root, but no branch is too light to count.
_RANKING_SETTINGS = Settings(algorithm="id3", min_samples_leaf=1e-12)

_Split = tuple[Floats, Threshold | None]
"""A branch-by-class table, and the threshold that gave it."""
_ROWS_A_PART = 2**16  # Few enough for the work on them to stay in the cache.


def rank_columns(
    X: Any,
    y: Any,
    base: float = 2,
    *,
    sample_weight: Any = None,
    categorical: Iterable[str | int] | str | None = None,
    n_jobs: int | None = None,
    lang: Language = "en",
) -> Ranking:
    """Measure how much each column of a table tells of the labels.

    Categories get a branch each; numbers, dates and times are cut at their best threshold; missing
    values get a branch of their own. These are the numbers by which ID3 chooses its root.

    Parameters
    ----------
    X : table
        Any table that an estimator's `fit` takes.
    y : column
        The labels.
    base : float, default=2
        As in `self_information`.
    sample_weight : column of numbers, optional
        How many times each row counts.
    categorical : list of str or int, optional
        Names or positions of further columns to treat as categories.
    n_jobs : int, optional
        Threads to use; by default, every core that this process may use.
    lang : {"en", "ru", "zh"}, default="en"
        The language in which the result is printed.

    Returns
    -------
    Ranking
        A `ColumnScore` for each column, highest information gain first; ties keep table order.
    """
    bits_in_unit(base)
    check_language(lang)
    marked = column_list(categorical)
    settings = Settings(algorithm="id3", categorical=marked)
    check_settings(settings)
    n_threads = thread_count(n_jobs)
    if is_dask_frame(X):
        ranking = _rank_dask_frame(X, y, sample_weight, settings, base, n_threads)
    else:
        training = encode_training(X, y, sample_weight, categorical=marked, n_threads=n_threads)
        refuse_continuous(training.schema)
        ranking = rank_training(training, base, n_threads)
    return dataclasses.replace(ranking, lang=lang)


def _rank_dask_frame(
    X: Any, y: Any, weights: Any, settings: Settings, base: float, n_threads: int
) -> Ranking:
    from gainwood.cluster.frames import opened_frame

    with opened_frame(X, y, weights, settings, n_threads) as table:
        refuse_continuous(table.schema)
        return rank_partitioned(table, base)


def rank_training(training: Training, base: float = 2, n_threads: int = 1) -> Ranking:
    """Rank the columns of an encoded table that has classes."""
    schema, table = training.schema, training.table
    # A branch for each category needs no search, and so not the engine's passes over the rows.
    tables = thread_map(partial(_category_counts, training), table.columns, n_threads)
    splits: list[_Split | None] = [None if x is None else (x, None) for x in tables]
    if searched := [at for at, counts in enumerate(tables) if counts is None]:
        from gainwood.engine.candidates import candidate_splits

        rest = Training(
            replace(schema, columns=tuple(schema.columns[at] for at in searched)),
            Encoded(table.n_rows, tuple(table.columns[at] for at in searched)),
            training.target,
            training.weights,
        )
        search = candidate_splits(rest, _RANKING_SETTINGS, n_threads=n_threads)
        for at, split in zip(searched, _splits_of(search), strict=True):
            splits[at] = split
    return _ranking(schema, np.bincount(training.target, training.weights), splits, base)


def rank_partitioned(table: "PartitionedTable", base: float = 2) -> Ranking:
    """Rank the columns of a partitioned table that has classes."""
    from gainwood.cluster.learning import root_candidates

    root = root_candidates(table, _RANKING_SETTINGS)
    return _ranking(table.schema, root.counts, _splits_of(root), base)


def _splits_of(search: "SplitSearch") -> list[_Split | None]:
    return [None if x is None else (x.counts, x.threshold) for x in search.candidates]


def _category_counts(training: Training, cells: Cells | None) -> Floats | None:
    """A category column's branch-by-class table; None for other columns and for huge tables."""
    n_classes, weights = len(training.schema.classes), training.weights
    if cells is None or cells.recode is None or len(cells.recode) * n_classes > _ROWS_A_PART:
        return None
    by_code = np.zeros(len(cells.recode) * n_classes)
    for start in range(0, len(cells.values), _ROWS_A_PART):
        part = slice(start, start + _ROWS_A_PART)
        pairs = (cells.values[part].astype(np.int32) + 1) * n_classes + training.target[part]
        by_code += np.bincount(pairs, None if weights is None else weights[part], len(by_code))
    counts = np.zeros((len(cells.recode), n_classes))
    np.add.at(counts, np.maximum(cells.recode, -1) + 1, by_code.reshape(counts.shape))
    return counts.compress(counts.any(axis=1), axis=0)


def _ranking(schema: Schema, totals: Any, splits: list[_Split | None], base: float) -> Ranking:
    unit, before = bits_in_unit(base), float(entropy_bits(totals))
    scores, gini = [], CRITERIA["gini"]
    for column, split in zip(schema.columns, splits, strict=True):
        counts, threshold = split or (totals[None], None)
        remainder = CRITERIA["entropy"].remainder(counts)
        information = float(entropy_bits(counts.sum(axis=1)))
        gain = before - remainder if information and before - remainder > TIE_BITS else 0.0
        scores.append(
            ColumnScore(
                column=column.name,
                information_gain=gain / unit,
                gain_ratio=gain and min(gain / information, 1.0),
                conditional_entropy=remainder / unit,
                split_information=information / unit,
                gini=gini.remainder(counts),
                branches=len(counts),
                threshold=threshold,
                identifier=column.identifier,
            )
        )
    scores.sort(key=lambda score: -round(score.information_gain * unit / TIE_BITS))
    return Ranking(schema.target, before / unit, base, tuple(scores), float(gini.impurity(totals)))
