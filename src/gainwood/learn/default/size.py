"""What a tree's size costs.

A tree scores the logarithm of the loss that it saves, less that of the loss that it leaves, less a
price for its size. Where the signal is weak, more leaves must so add a share to what is explained,
and where it is strong, take a share off what is not.
"""

from dataclasses import dataclass

import numpy as np

from gainwood.learn.default.pruning import best_pruning_at
from gainwood.runtime.memory import Floats, Ints
from gainwood.settings import Settings

_PRICES = {"probability": (0.06, 0.1), "accuracy": (0.1, 0.07), "regression": (0.075, 0.09)}
"""Twice the leaves must add 0.7 times the first share to the loss saved, or take 0.7 times the
second off the loss left, or do some of each."""
_READABLE_LEAVES = 32
"""For each class: at this size the price has doubled, and it goes on rising."""
_PART_UNDER_A_LIMIT = 0.25
"""The part of the price that still applies when the user has set the size."""
_CHEAP_LEAVES = 4
"""Added to the size, since a tree of four leaves is no harder to read than one of two."""
_NEGLIGIBLE_LOSS = 0.01
"""As a share of one leaf's loss. Without it, ever smaller losses would buy ever more leaves."""


@dataclass(frozen=True)
class SizePrice:
    """The score is Σ log(loss) / price, less log(leaves), less `per_leaf` for each leaf."""

    of_saved: float
    of_left: float
    per_leaf: float

    @classmethod
    def of(cls, settings: Settings, n_classes: int) -> "SizePrice":
        of_saved, of_left = _PRICES[settings.objective if n_classes else "regression"]
        if settings.max_leaves is not None:
            return cls(of_saved * _PART_UNDER_A_LIMIT, of_left * _PART_UNDER_A_LIMIT, 0)
        return cls(of_saved, of_left, 1 / (_READABLE_LEAVES * max(n_classes, 1)))

    def scores(self, root_loss: float, saved: Floats) -> Floats:
        """The scores of trees of 0, 1, 2... splits that save so much. Higher is better."""
        root_loss = root_loss or 1.0  # Where no mistake costs anything, nothing is saved.
        n_leaves, left = 1 + np.arange(len(saved)), self._left(root_loss, saved)
        worth = np.log(np.maximum(saved / root_loss, 1e-12)) / self.of_saved
        worth -= np.log(left / root_loss) / self.of_left
        return worth - np.log(n_leaves + _CHEAP_LEAVES) - self.per_leaf * n_leaves

    def least_saving(self, left: Ints, savings: Floats, root_loss: float) -> float:
        """What a split must save to raise the score, at the largest size where every split does.

        Scoring every size takes time quadratic in the leaves. This follows the score's slope
        instead: pruning raises the bar, and a higher bar prunes more, until neither moves.
        """
        bar, last_size = 0.0, None
        while True:
            n_splits, saved = best_pruning_at(left, savings, bar)
            if n_splits in (last_size, 0):
                return bar
            bar, last_size = max(bar, self.of_one_more(root_loss, saved, n_splits)), n_splits

    def of_one_more(self, root_loss: float, saved: float, n_splits: int) -> float:
        """What another split must save, in a tree of so many splits that save so much."""
        left = float(self._left(root_loss or 1.0, saved))
        slope = 1 / (n_splits + 1 + _CHEAP_LEAVES) + self.per_leaf
        return slope * saved / (1 / self.of_saved + saved / (self.of_left * left))

    @staticmethod
    def _left(root_loss: float, saved: Floats | float) -> Floats:
        return np.maximum(root_loss - saved, 0) + _NEGLIGIBLE_LOSS * root_loss
