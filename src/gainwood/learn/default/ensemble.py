"""The teacher: boosted trees and a random forest, stacked by their answers on rows left out.

Boosting is the better on noisy tables, and the forest where the target is an intricate but
nearly exact function of the columns.
"""

from dataclasses import dataclass, replace

import msgspec
import numpy as np

from gainwood.criteria import CRITERIA
from gainwood.engine.dataset import Dataset, prepare
from gainwood.learn.default.boosting import IDENTITY, LOG, LOGIT, Boosted, Coder, Codes, boost
from gainwood.learn.default.forest import Forest, has_many_categories
from gainwood.learn.default.sample import Sample
from gainwood.runtime.memory import Floats
from gainwood.runtime.threads import thread_map
from gainwood.settings import Settings
from gainwood.table.encoded import Encoded
from gainwood.table.outliers import winsorise

_FEWEST_TREES, _FIRST_TREES, _MOST_TREES = 4, 8, 96
_FIRST_CELLS, _FOREST_CELLS = 200_000, 12_000_000
_LEAST_SHARE, _LEAST_DEVIATIONS = 0.15, 2.0
"""A forest is given up unless its first trees earn this much of the stack, this surely."""
_CLEAR_DEVIATIONS = 4.0
"""So sure a forest is believed about a table in which boosting found nothing, such as XOR."""
_FREE_PARAMETERS = 6
"""Boosting's answers for rows left out err on the safe side, so a forest that only does the same
seems to gain about so many times the variance of the noise."""
_MEMORABLE_CATEGORIES = 20
"""A column of so many, such as names, could be memorised even by a forest."""
_SMALL_TABLE_ROWS, _SMALL_TABLE_SHARE = 1000, 0.25
"""So few rows cannot show what a forest adds to several columns' signal, so it is given more."""


@dataclass(frozen=True)
class Ensemble:
    """Its answers are (rows, classes) probabilities, or (rows, 1) numbers."""

    dataset: Dataset
    """The sample, with just the columns that have shown a use."""
    targets: Floats
    """The sample's own targets: a 1 for each row's class, or its winsorised number."""
    left_out: Floats
    """The ensemble's answer for each row of the sample, had it not seen that row."""
    coder: Coder
    boosted: list[Boosted]
    forest: Forest | None
    forest_share: float

    def predict(self, table: Encoded) -> Floats:
        answers = np.zeros((table.n_rows, self.targets.shape[1]))
        if self.forest_share < 1:
            codes = self.coder.codes(table)
            each = [model.predict(codes) for model in self.boosted]
            answers += (1 - self.forest_share) * _together(each, self.targets.shape[1])
        if self.forest is not None:
            answers += self.forest_share * self.forest.predict(table)
        return answers


def fit_ensemble(sample: Sample, settings: Settings, n_threads: int) -> Ensemble | None:
    """Fit the sample, or give None if nothing in it is more than chance."""
    dataset = prepare(sample.training)
    if len(dataset.columns) == 0 or np.ptp(sample.training.target) == 0:
        return None
    coder = Coder(dataset)
    codes = coder.codes(sample.training.table)
    if sample.training.schema.classes:
        targets, boosted = _boost_classes(sample, coder, codes, n_threads)
    else:
        link = LOG if CRITERIA[settings.criterion_name].variance_power else IDENTITY
        targets, boosted = _boost_number(sample, coder, codes, link)
    left_out = _together([model.left_out for model in boosted], targets.shape[1])
    is_significant = np.any([model.is_significant for model in boosted], axis=0)
    significant = set(dataset.columns[is_significant].tolist())
    tested = {int(dataset.columns[at]) for model in boosted for at in model.tested_columns}
    is_memorable = has_many_categories(dataset, _MEMORABLE_CATEGORIES)
    dataset = _only(dataset, significant | set(dataset.columns[~is_memorable].tolist()))
    if len(dataset.columns) == 0:
        return None
    forest = Forest(dataset, sample, targets, settings.random_state)
    n_cells = dataset.binned.codes.size
    forest.grow_to(min(max(_FIRST_CELLS // n_cells, _FEWEST_TREES), _FIRST_TREES), n_threads)
    share, deviations = _stack(targets, left_out, forest, sample)
    if not significant and deviations < _CLEAR_DEVIATIONS:
        return None
    has_earned_a_place = share >= _LEAST_SHARE and deviations >= _LEAST_DEVIATIONS
    if not has_earned_a_place:
        # Beside one significant column, another that boosting tried is most likely noise.
        dataset = _only(dataset, tested if len(significant) > 1 else significant)
    is_small = len(targets) < _SMALL_TABLE_ROWS and targets.shape[1] > 1
    bonus = _SMALL_TABLE_SHARE * (is_small and len(significant) > 2)
    if not (has_earned_a_place or bonus):
        return Ensemble(dataset, targets, left_out, coder, boosted, None, 0)
    forest.grow_to(min(max(_FOREST_CELLS // n_cells, _FIRST_TREES), _MOST_TREES), n_threads)
    share = min(1, _stack(targets, left_out, forest, sample)[0] + bonus)
    left_out = left_out + share * forest.is_scored[:, None] * (forest.out_of_bag - left_out)
    return Ensemble(dataset, targets, left_out, coder, boosted, forest, share)


def _boost_classes(
    sample: Sample, coder: Coder, codes: Codes, n_threads: int
) -> tuple[Floats, list[Boosted]]:
    """Each class against the rest; of two, only the second."""
    n_classes = len(sample.training.schema.classes)
    targets = np.eye(n_classes)[sample.training.target.astype(np.intp)]
    wanted = list(targets.T[1:] if n_classes == 2 else targets.T)

    def fit(target: Floats) -> Boosted:
        return boost(coder, codes, target, sample.weights, sample.observations, LOGIT, len(wanted))

    return targets, thread_map(fit, wanted, n_threads)


def _boost_number(
    sample: Sample, coder: Coder, codes: Codes, link: int
) -> tuple[Floats, list[Boosted]]:
    """Winsorise about the median and fit, and then again about that fit if it changes much."""
    given = sample.training.target.astype(np.float64)
    target = winsorise(given, np.full(len(given), np.median(given)), sample.weights)
    model = boost(coder, codes, target, sample.weights, sample.observations, link)
    limited = winsorise(given, model.left_out, sample.weights)
    if ((limited - target) ** 2).sum() > 0.02 * ((target - model.left_out) ** 2).sum():
        model = boost(coder, codes, limited, sample.weights, sample.observations, link)
    return limited[:, None], [model]


def _together(each: list[Floats], width: int) -> Floats:
    """The boosted models' answers side by side, with probabilities that add up to 1."""
    answers = np.stack([1 - each[0], *each] if width == 2 else each, axis=1)
    return answers / answers.sum(axis=1, keepdims=True) if width > 2 else answers


def _only(dataset: Dataset, columns: set[int]) -> Dataset:
    """The table with its other columns marked as identifiers, which the engine leaves out."""
    schema, left_out = dataset.training.schema, set(dataset.columns.tolist()) - columns
    if not left_out:
        return dataset
    marked = tuple(
        msgspec.structs.replace(column, identifier=True) if at in left_out else column
        for at, column in enumerate(schema.columns)
    )
    schema = msgspec.structs.replace(schema, columns=marked)
    return prepare(replace(dataset.training, schema=schema))


def _stack(targets: Floats, boosted: Floats, forest: Forest, sample: Sample) -> tuple[float, float]:
    """The forest's share that least squares gives, and how many standard errors it is above 0."""
    change, weights = forest.out_of_bag - boosted, sample.weights * forest.is_scored
    agreement = (change * (targets - boosted)).sum(axis=1)
    total, variance = weights @ agreement, weights**2 / sample.observations @ agreement**2
    share = total / (weights @ (change * change).sum(axis=1) or 1)
    noise = np.average(((targets - boosted) ** 2).sum(axis=1), weights=sample.weights)
    deviations = (total - _FREE_PARAMETERS * noise) / np.sqrt(variance or 1)
    return float(np.clip(share, 0, 1)), float(deviations)
