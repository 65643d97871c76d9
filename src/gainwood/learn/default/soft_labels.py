"""The real rows and synthetic ones, each with the ensemble's answer as its *soft label*."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gainwood.criteria import CRITERIA
from gainwood.engine.dataset import Dataset, prepare
from gainwood.engine.plan import Plan
from gainwood.learn.costs import expected_costs, regrets
from gainwood.learn.default.counting import sums_through, without_small_branches
from gainwood.learn.default.ensemble import Ensemble
from gainwood.learn.default.loss import Loss
from gainwood.learn.default.sample import Sample
from gainwood.learn.default.synthetic import with_synthetic_rows
from gainwood.learn.shrinkage import shrunk_means, smoothed_probabilities
from gainwood.runtime.memory import Floats, Ints
from gainwood.runtime.threads import weighted_sum
from gainwood.settings import Settings
from gainwood.table.encoded import Training
from gainwood.tree.predict import route
from gainwood.tree.tree import Nodes, decide

_ROWS, _ROWS_FOR_A_FOREST, _MOST_A_REAL_ROW, _MOST_CELLS = 6_000, 12_000, 100, 800_000
_NATS_PER_ERROR = 5.0
"""What a wrong label adds to the log loss, times the square of the share that can be predicted."""
_WEIGHT_STEPS = 256
"""Whole weights let the engine look its logarithms up."""
_NEGLIGIBLE_PROBABILITY = 0.02
_LEAST_RATE = 1e-3
"""As a share of the whole table's."""
_FEWEST_FOR_A_MEAN, _FEWEST_TO_MIX = 3, 20
_LEAF_IN_NOISE, _LEAF_SHARE_IN_NOISE = 10, 1 / 300
"""In pure noise a leaf needs so many observations or, if that is fewer, this share of all."""
_LEAST_NATS, _NATS_OF_MEMORISED_NOISE = 0.1, 1.5
"""Where a forest dominates, its answers repeat the real labels' noise, which a split could fit."""
_RARITY_POWER = 0.75
"""Log loss cares little how the rows of low risk rank, so the rarer of two classes weighs more."""
_PRIOR_ROWS, _LEAST_PRIOR_ROWS = 30.0, 3.0
"""How many rows the ensemble's opinion of a leaf is worth, in pure noise and without noise."""


class Counted(NamedTuple):
    """A tree with the sample's counts, and what the soft labels say of each node."""

    nodes: Nodes
    weight: Floats
    means: Floats


def _n_synthetic(sample: Sample, n_columns: int, has_forest: bool) -> int:
    """None for a table that has rows enough; a forest is the sign of a tree that needs many."""
    n_observations = sample.weights.sum()
    if len(sample.weights) < _FEWEST_TO_MIX:
        return 0
    if has_forest:
        wanted = max(_ROWS_FOR_A_FOREST, 3 * min(len(sample.weights), n_observations))
    else:
        wanted = _ROWS if 2 * n_observations < _ROWS else 0
    n_rows = min(wanted, _MOST_A_REAL_ROW * n_observations, _MOST_CELLS // n_columns)
    return int(n_rows - n_observations)


class SoftLabels:
    """The real rows come first. All the weights add up to the sample's, and losses are in nats."""

    def __init__(self, sample: Sample, ensemble: Ensemble, settings: Settings) -> None:
        self.sample, self.settings = sample, settings
        real, self._targets = ensemble.dataset, ensemble.targets
        self.schema, n_real = real.training.schema, len(sample.weights)
        n_observations, rng = sample.weights.sum(), np.random.default_rng(settings.random_state)
        self.has_forest = ensemble.forest is not None
        n_synthetic = _n_synthetic(sample, len(real.columns), self.has_forest)
        self.table, origins = with_synthetic_rows(real, sample.weights, n_synthetic, rng)
        self._training = Training(self.schema, self.table, real.training.target[origins], None)
        self.weights = np.append(sample.weights, np.ones(len(origins) - n_real))
        self.weights *= n_observations / self.weights.sum()

        mean = sample.mean(self._targets)
        self._noise = sample.mean_square(self._targets - ensemble.left_out)
        self._explained = 1 - sample.unexplained(self._targets, ensemble.left_out)
        self.trust = self._explained**2
        """What a real label is worth beside a soft one: 0 in pure noise, and 1 without any."""
        self.labels = ensemble.predict(self.table, n_real)
        # A row that was observed many times, with little noise, knows better than the ensemble.
        repeats = self.trust * (sample.observations - 1).clip(0)
        own = repeats / (repeats + _PRIOR_ROWS)
        self.labels[:n_real] += own[:, None] * (self._targets - self.labels[:n_real])

        # What each row adds to a node: its weight and soft label, and a real row its own target.
        self._soft_sums = np.vstack([self.weights, self.labels.T * self.weights]).T
        y = self._targets.T
        moments = y if self.schema.classes else np.vstack([np.ones(n_real), y, y * y])
        self._real_sums = (moments * sample.weights).T

        left_out = 0.999 * ensemble.left_out + 0.001 * mean
        self.loss = self._loss(mean, left_out)
        one_leaf = np.average(self.labels, axis=0, weights=self.weights)
        avoidable = self.loss.of_rows(self.labels, one_leaf)
        avoidable -= self.loss.of_rows(self.labels, self.labels)
        unavoidable = weighted_sum(self.loss.of_rows(self._targets, left_out), sample.weights)
        self.avoidable_loss = float(weighted_sum(avoidable, self.weights))
        self.root_loss = float(unavoidable + self.avoidable_loss)

        # Among many classes, rows that agree seldom do so by chance.
        dominance = max(2 * ensemble.forest_share - 1, 0)
        memorised = dominance * (1 - self._explained) / max(len(mean) - 1, 1)
        self.least_saving = _LEAST_NATS + _NATS_OF_MEMORISED_NOISE * memorised
        """What a split must save, however large the tree may be."""
        in_noise = min(_LEAF_IN_NOISE, n_observations * _LEAF_SHARE_IN_NOISE)
        self.least_weight = max(
            settings.leaf_rows / sample.rows_per_weight * (settings.leaf_rows > 1),
            float(in_noise) * (1 - self._explained) ** 2,
        )
        if not self.schema.classes:
            of_one_row = np.median(sample.weights / sample.observations)
            self.least_weight = max(self.least_weight, _FEWEST_FOR_A_MEAN * float(of_one_row))

    def _loss(self, mean: Floats, left_out: Floats) -> Loss:
        criterion = CRITERIA[self.settings.criterion_name]
        if self.schema.classes:
            costs = regrets(self.settings, self.schema.classes, mean)
            if self.settings.objective == "accuracy":
                return Loss(criterion, 0, _NATS_PER_ERROR, costs)
            per_error = _NATS_PER_ERROR * (1 if self.settings.costs else self.trust)
            emphasis = np.maximum(mean, 1e-9) ** (-_RARITY_POWER * (len(mean) == 2))
            return Loss(
                criterion, 1 / criterion.unit, per_error, costs, emphasis / (emphasis @ mean)
            )
        residual, total = (
            np.average(
                Loss(criterion, 1).of_rows(self._targets, guess), weights=self.sample.weights
            )
            for guess in (left_out, mean)
        )
        return Loss(criterion, 0.5 / max(residual, 1e-4 * total))

    def entries(self, plan: Plan) -> tuple[Dataset, Ints]:
        """The labels as the engine takes them: a row has an entry for each class that it may be.

        Where only the label counts, it has one, weighted by how much worse the next best would be.
        """
        dataset, rows = prepare(self._training), np.arange(self.table.n_rows)
        labels, weights = self.labels, self.weights
        target: NDArray[Any]
        if not self.schema.classes:
            target = labels[:, 0]
            if np.ptp(weights) == 0:
                return dataset.relabelled(plan, rows, target, None, 1 / weights[0])
        elif self.loss.emphasis is not None:
            rows, target = np.nonzero(labels >= _NEGLIGIBLE_PROBABILITY * labels.mean(axis=0))
            weights = weights[rows] * labels[rows, target] * self.loss.emphasis[target]
        else:
            paid = np.partition(expected_costs(labels, self.loss.costs), 1, axis=1)
            target, weights = decide(labels, self.loss.costs), weights * (paid[:, 1] - paid[:, 0])
        steps = _WEIGHT_STEPS / float(np.quantile(self.weights, 0.1))
        return dataset.relabelled(
            plan, rows, target, np.maximum(np.rint(weights * steps), 1), steps
        )

    def losses_of_totals(self, dataset: Dataset, totals: Ints) -> Floats:
        """`Loss.of_nodes` for the engine's sums of `entries`."""
        counts, mean, _ = dataset.scales.summarise(totals, np.zeros(len(totals), bool))
        counts = counts if self.loss.emphasis is None else counts / self.loss.emphasis
        weight = counts.sum(axis=1)
        means = counts / weight[:, None] if self.schema.classes else mean[:, None]
        loss = self.loss if self.loss.nats_per_unit else replace(self.loss, costs=None)
        return loss.of_nodes(weight, means, means)

    def count(self, nodes: Nodes) -> Counted:
        """Count a tree, and drop its branches that have too few real rows."""
        counted = self.count_as_it_is(nodes)
        while (smaller := without_small_branches(counted.nodes, self.least_weight)) is not None:
            counted = self.count_as_it_is(smaller)
        return counted

    def count_as_it_is(self, nodes: Nodes) -> Counted:
        ends = route(nodes, self.schema, self.table)
        weight, sums = np.split(sums_through(nodes, ends, self._soft_sums), [1], axis=1)
        real = sums_through(nodes, ends[: len(self._targets)], self._real_sums)
        if self.schema.classes:
            nodes = replace(nodes, counts=real)
        else:
            mean, square = (real[:, 1:] / np.maximum(real[:, :1], 1e-300)).T
            deviations = np.sqrt(np.maximum(square - mean**2, 0))
            nodes = replace(nodes, counts=real[:, :1], mean=mean, deviation=deviations)
        return Counted(nodes, weight[:, 0], sums / np.maximum(weight, 1e-300))

    def answers(self, nodes: Nodes, means: Floats, in_users_units: bool = False) -> Floats:
        """Each node's rates or mean, shrunk toward its mean soft label."""
        sample = self.sample
        observation = sample.rows_per_observation if in_users_units else 1
        if self.schema.classes:
            n_rows = _LEAST_PRIOR_ROWS + _PRIOR_ROWS * (1 - self._explained) ** 2
            return smoothed_probabilities(nodes, means, n_rows * observation)
        centre, scale = (sample.target_centre, sample.target_scale) if in_users_units else (0, 1)
        deviation = scale * np.sqrt(self._noise / _PRIOR_ROWS)
        answers = shrunk_means(nodes, centre + scale * means[:, 0], deviation, observation)
        if self.loss.criterion.variance_power:  # A rate of 0 would call the event impossible.
            least = np.maximum(scale * means, _LEAST_RATE * answers[0])
            answers = np.where(answers > 0, answers, least)
        return answers

    def amounts(self) -> Floats:
        """What each row has of the units of `Loss.prices`, by real labels as far as trusted."""
        real = self.trust * self.sample.weights
        weights = (1 - self.trust) * self.weights
        amounts = weights[:, None] * self.labels
        amounts[: len(real)] += real[:, None] * self._targets
        weights[: len(real)] += real
        return amounts if self.schema.classes else np.c_[amounts, weights - amounts[:, 0]]
