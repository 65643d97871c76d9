"""What a model answers for rows whose outcome is known, in the form that every score reads."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from gainwood.runtime.memory import Floats, Ints
from gainwood.table.encoded import Encoded
from gainwood.tree.predict import apply, predict_values
from gainwood.tree.tree import Tree, decide


def sums_by(groups: Ints, amounts: Floats, n_groups: int = 0) -> Floats:
    """Add up the amounts of each group, for at least `n_groups` of them."""
    return np.bincount(groups, amounts, n_groups).astype(np.float64, copy=False)


@dataclass(frozen=True)
class Outcomes:
    """The rows to be scored.

    Attributes
    ----------
    actual
        Numbers, or positions among `n_labels` labels, of which the model's classes are the first.
    weights
        Positive.
    units
        Rows with the same number are one observation. None if each row is its own.
    """

    actual: NDArray[Any]
    weights: Floats
    n_labels: int = 0
    units: Ints | None = None

    @cached_property
    def total(self) -> float:
        """The weight of all the rows."""
        return float(self.weights.sum())

    @cached_property
    def shares(self) -> Floats:
        """Each row's part of that."""
        return self.weights / self.total

    def by_unit(self, amounts: Floats) -> Floats:
        """Add up an amount of each row within each observation."""
        return amounts if self.units is None else sums_by(self.units, amounts)

    def n_observations(self, where: NDArray[np.bool_] | bool = True) -> float:
        """Give Kish's effective sample size: a heavy row, or a group, is still one observation."""
        shares = self.by_unit(self.shares * where)
        return float(shares.sum() ** 2 / (shares @ shares)) if shares.any() else 0.0


@dataclass(frozen=True)
class Predictions:
    """A model's answers, each kept once, since a tree gives few different ones.

    Attributes
    ----------
    answer
        For each row, its position in the next two.
    values
        (answers, labels) probabilities, or (answers, 1) numbers.
    decisions
        The label of each answer.
    """

    outcomes: Outcomes
    answer: Ints
    values: Floats
    decisions: Ints

    @classmethod
    def of_tree(cls, tree: Tree, table: Encoded, outcomes: Outcomes, n_threads: int = 1) -> Self:
        """Predict as `predict` and `predict_proba` do."""
        answer, values, decisions = apply(tree, table, n_threads), tree.value, tree.decision
        if tree.divides_rows and len(divided := np.flatnonzero(tree.nodes.n_children[answer])):
            blends = predict_values(tree, table.take(divided), n_threads)
            answer[divided] = len(values) + np.arange(len(divided))
            values, decisions = np.vstack([values, blends]), np.append(decisions, decide(blends))
        return cls(outcomes, answer, _widened(values, outcomes.n_labels), decisions)

    @classmethod
    def of_values(cls, values: Floats, outcomes: Outcomes, costs: Floats | None = None) -> Self:
        """Take each row's probabilities, or its number, as given."""
        values = _widened(values.reshape(len(outcomes.actual), -1), outcomes.n_labels)
        return cls(outcomes, np.arange(len(values)), values, decide(values, costs))

    @cached_property
    def shares(self) -> Floats:
        """(answers, labels): the share of all weight that has each answer and actual label."""
        outcomes = self.outcomes
        cells = self.answer * outcomes.n_labels + outcomes.actual
        return sums_by(cells, outcomes.shares, self.values.size).reshape(self.values.shape)

    @property
    def labels(self) -> Ints:
        """Each row's predicted label."""
        return self.decisions[self.answer]

    @property
    def numbers(self) -> Floats:
        """Each row's predicted number."""
        return self.values[self.answer, 0]


def _widened(values: Floats, n_labels: int) -> Floats:
    """Give the labels that the model has not met a probability of 0."""
    n_new = n_labels - values.shape[1]
    return np.pad(values, [(0, 0), (0, n_new)]) if n_new > 0 else values
