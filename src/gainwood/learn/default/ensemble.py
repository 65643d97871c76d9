"""The teacher: boosted trees and a random forest, stacked by their answers on rows left out.

Boosting is the better on noisy tables, and the forest where the target is an intricate but
nearly exact function of the columns.
"""

from dataclasses import dataclass, replace

import msgspec
import numpy as np

from gainwood.criteria import CRITERIA
from gainwood.engine.dataset import Dataset, prepare
from gainwood.learn.default.boosting import Boosted, Coder, boost
from gainwood.learn.default.boosting_kernels import IDENTITY, LOG, LOGIT, Codes
from gainwood.learn.default.forest import Forest, has_many_categories
from gainwood.learn.default.sample import Sample
from gainwood.runtime.memory import Floats
from gainwood.runtime.threads import thread_map, weighted_sum
from gainwood.settings import Settings
from gainwood.table.encoded import Encoded
from gainwood.table.outliers import winsorise

_FEWEST_TREES, _FIRST_TREES, _MOST_TREES = 4, 8, 96
_TREES_OF_A_MINOR_FOREST, _MINOR_SHARE = 32, 0.5
"""Under this share of the stack, so few trees add no more noise than the most do with all of it."""
_FIRST_CELLS, _FOREST_CELLS = 200_000, 12_000_000
_NODES_IN_NOISE, _LARGEST_UNSPLIT = 128, 16
"""So few trees learn little from small nodes of noisy rows. In pure noise the first trees stop at
this part of the table, or at so many rows if those are fewer."""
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
    """Its answers are (rows, classes) probabilities, or (rows, 1) numbers.

    They are stored a class at a time, since NumPy is slow to sum short rows.
    """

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

    def predict(self, table: Encoded, n_fitted: int = 0) -> Floats:
        """`n_fitted` is the size of the sample, if the table begins with its rows.

        Boosting answers those without their own pull, or a tree would single out chance events.
        """
        answers = np.zeros((table.n_rows, self.targets.shape[1]), order="F")
        if self.forest_share < 1:
            codes = self.coder.codes(table.take(slice(n_fitted, None)))
            each = [np.append(x.left_out[:n_fitted], x.predict(codes)) for x in self.boosted]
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
    forest = Forest(dataset, sample, targets, settings.random_state, n_threads)
    n_cells = dataset.binned.codes.size
    unexplained = sample.unexplained(targets, left_out)
    split_rows = min(unexplained * sample.weights.sum() / _NODES_IN_NOISE, _LARGEST_UNSPLIT)
    forest.grow_to(min(max(_FIRST_CELLS // n_cells, _FEWEST_TREES), _FIRST_TREES), split_rows)
    share, deviations = _stack(targets, left_out, forest, sample)
    if not significant and deviations < _CLEAR_DEVIATIONS:
        return None
    has_earned_a_place = share >= _LEAST_SHARE and deviations >= _LEAST_DEVIATIONS
    if not has_earned_a_place:
        # Beside one significant column, another that boosting tried is most likely noise.
        dataset = _only(dataset, tested if len(significant) > 1 else significant)
    if len(dataset.columns) == 0:
        return None
    is_small = len(targets) < _SMALL_TABLE_ROWS and targets.shape[1] > 1
    bonus = _SMALL_TABLE_SHARE * (is_small and len(significant) > 2)
    if not (has_earned_a_place or bonus):
        return Ensemble(dataset, targets, left_out, coder, boosted, None, 0)
    for n_trees in (_TREES_OF_A_MINOR_FOREST, _MOST_TREES):
        forest.grow_to(min(max(_FOREST_CELLS // n_cells, _FIRST_TREES), n_trees))
        share = min(1, _stack(targets, left_out, forest, sample)[0] + bonus)
        if share < _MINOR_SHARE:
            break
    left_out = left_out + share * forest.is_scored[:, None] * (forest.out_of_bag - left_out)
    return Ensemble(dataset, targets, left_out, coder, boosted, forest, share)


def _boost_classes(
    sample: Sample, coder: Coder, codes: Codes, n_threads: int
) -> tuple[Floats, list[Boosted]]:
    """Each class against the rest; of two, only the second."""
    n_classes = len(sample.training.schema.classes)
    targets = np.eye(n_classes).take(sample.training.target.astype(np.intp), axis=1).T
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
    answers = np.stack([1 - each[0], *each] if width == 2 else each).T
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
    total = weighted_sum(agreement, weights)
    variance = weighted_sum(agreement**2, weights**2 / sample.observations)
    share = total / (weighted_sum(change * change, weights).sum() or 1)
    noise = sample.mean_square(targets - boosted)
    deviations = (total - _FREE_PARAMETERS * noise) / np.sqrt(variance or 1)
    return float(np.clip(share, 0, 1)), float(deviations)
