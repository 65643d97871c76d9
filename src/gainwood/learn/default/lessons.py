"""Many more rows than the table has, each with the forest's opinion of it.

A greedy tree runs short of rows a few levels down, and noisy labels mislead it. The forest's
answers on made-up rows cure both, and leave a search nothing to overfit but the forest.
"""

from dataclasses import dataclass, replace

import numpy as np

from gainwood.engine import state as s
from gainwood.engine.dataset import Dataset, prepare
from gainwood.engine.fixed_point import target_scales
from gainwood.engine.state import Binned
from gainwood.learn.default.answers import smoothed_probabilities
from gainwood.learn.default.costs import expected_costs
from gainwood.learn.default.counting import RealRows, sums_at, sums_through
from gainwood.learn.default.forest import grow_forest
from gainwood.learn.default.pruning import left_children, savings_of
from gainwood.runtime.memory import Cells, Floats, Ints
from gainwood.table.encoded import Encoded, Training
from gainwood.tree.predict import route
from gainwood.tree.tree import Nodes, decide

_PARTNERS_TRIED = 16
_FAR = 128
"""The distance between two categories, or numbers half a column's codes apart."""
_WEIGHT_STEPS = 8
"""Whole weights let the engine look its logarithms up."""


@dataclass(frozen=True)
class Lessons:
    """The real rows and made-up ones, as the forest would have them answered.

    Losses are means over these rows: expected cost, or squared error in the scaled target.
    """

    dataset: Dataset
    """Each row's best answer, weighted by how much worse the next best would be."""
    amounts: Floats
    """Each row's share of the loss of every answer; in regression, of 1, y and y squared."""
    costs: Floats | None
    target_scales: tuple[float, float]
    floor: float
    """The loss that the forest itself has on rows that it did not see."""
    error_per_loss: float
    """Turns a loss into the engine's weight of errors, or squared error, on `dataset`."""

    def losses(self, nodes: Nodes) -> tuple[float, Floats]:
        """The root's loss as a leaf and each split's saving. Nodes answer by their real rows."""
        training = self.dataset.training
        ended = sums_at(route(nodes, training.schema, training.table), len(nodes), self.amounts)
        both = np.stack([sums_through(nodes, ended), ended])
        if training.schema.classes:
            decision = decide(smoothed_probabilities(nodes), self.costs)
            as_leaf, of_stopped = both[:, np.arange(len(nodes)), decision]
        else:
            mean = (nodes.mean - self.target_scales[0]) / self.target_scales[1]
            as_leaf, of_stopped = both[..., 2] - 2 * mean * both[..., 1] + mean**2 * both[..., 0]
        savings = savings_of(left_children(nodes), as_leaf) - of_stopped
        return self.floor + as_leaf[0], savings


def write_lessons(
    real: RealRows,
    costs: Floats | None,
    n_trees: int,
    n_made_up: int,
    rng: np.random.Generator,
    n_threads: int,
) -> Lessons:
    """Grow a forest, make rows up, and have it answer them."""
    training, schema = real.training, real.training.schema
    centre, scale = 0.0, 1.0
    if not schema.classes:
        centre, scale = target_scales(training.target.min(), training.target.max())
        training = replace(training, target=(training.target - centre) / scale)
    dataset = prepare(training)
    forest = grow_forest(dataset, n_trees, rng, n_threads)
    table, origins = _with_made_up_rows(dataset, n_made_up, rng)
    opinions, weights = forest.predict(table, n_threads), real.weights[origins]
    if schema.classes:
        regrets = expected_costs(opinions, costs)
        regrets -= regrets.min(axis=1, keepdims=True)
        margins = np.partition(regrets, 1, axis=1)[:, 1] * weights
        steps = np.maximum(np.rint(margins / (margins.mean() or 1) * _WEIGHT_STEPS), 1)
        taught = Training(schema, table, decide(opinions, costs).astype(np.int32), steps)
        prices = expected_costs(np.eye(len(schema.classes)), costs)
        own_losses = prices[training.target.astype(np.int32), decide(forest.out_of_bag, costs)]
        amounts, error_per_loss = regrets, _WEIGHT_STEPS * weights.sum() / (margins.mean() or 1)
    else:
        given = None if training.weights is None else weights
        taught = Training(schema, table, opinions[:, 0], given)
        own_losses = (training.target - forest.out_of_bag[:, 0]) ** 2
        amounts, error_per_loss = opinions ** np.arange(3), weights.sum()
    amounts = np.asfortranarray(amounts * (weights / weights.sum())[:, None])
    floor = float(np.average(own_losses, weights=real.weights))
    return Lessons(
        prepare(taught, n_threads=n_threads),
        amounts,
        costs,
        (centre, scale),
        floor,
        float(error_per_loss),
    )


def _with_made_up_rows(
    dataset: Dataset, n_made_up: int, rng: np.random.Generator
) -> tuple[Encoded, Ints]:
    """The table and, below it, rows that take each cell from a real row or from one near it.

    Also gives the real row that each row started from.
    """
    table = dataset.training.table
    starts = np.resize(rng.permutation(table.n_rows), n_made_up)
    partners = _near_rows(dataset.binned, starts, rng)
    own = np.arange(table.n_rows)

    def mixed(cells: Cells) -> Cells:
        sources = np.where(rng.random(n_made_up) < 0.5, starts, partners)
        return Cells(cells.values[np.append(own, sources)], cells.recode)

    columns = tuple(cells and mixed(cells) for cells in table.columns)
    return Encoded(table.n_rows + n_made_up, columns), np.append(own, starts)


def _near_rows(binned: Binned, rows: Ints, rng: np.random.Generator) -> Ints:
    """For each row the nearest of a few others, so that their mixture is a likely row."""
    codes, facts = binned.codes.astype(np.int16), binned.columns[:-1]
    step = np.where(facts["kind"] == s.ORDERED, 2 * _FAR // np.maximum(facts["last_code"], 2), _FAR)
    own, step = codes[rows], step.astype(np.int16)
    tried = (rows + rng.integers(1, len(codes), (_PARTNERS_TRIED, len(rows)))) % len(codes)
    distances = [
        np.minimum(np.abs(codes.take(others, axis=0) - own) * step, _FAR).sum(axis=1)
        for others in tried
    ]
    nearest: Ints = tried[np.argmin(distances, axis=0), np.arange(len(rows))]
    return nearest
