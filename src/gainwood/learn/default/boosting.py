"""Gradient boosting (Friedman, 2001) on binned columns, until no split beats chance.

It needs no validation rows and draws nothing at random. A split is judged by Bernstein's bound on
the chance of its sum of residuals, which stays honest for rare classes and heavy tails. Nothing
is fitted until some column is significant among all the splits that were tried; the more columns
prove so, the less the others are doubted (Abramovich et al., 2006).
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gainwood.engine.dataset import Dataset
from gainwood.engine.state import ORDERED
from gainwood.learn.default.boosting_kernels import (
    COLUMN_SHARE,
    IDENTITY,
    LOG,
    LOGIT,
    MAX_DEPTH,
    MOST_NODES,
    MOST_ROUNDS,
    MOST_SIDES,
    CodedColumn,
    Codes,
    DrawnColumn,
    Node,
    Problem,
    Round,
    Scratch,
    Trees,
    add_trees,
    fit_trees,
)
from gainwood.learn.default.chance import log_splits
from gainwood.runtime.memory import Floats, Ints
from gainwood.table.encoded import Encoded

_MOST_CELLS = 150_000_000
_RIDGE_ROWS = 4.0
_LEAST_MEAN = 1e-12
_MOST_BINS = 64
_LARGEST_CODE = 2**16 - 1


@dataclass(frozen=True)
class Boosted:
    """The model of one target."""

    link: int
    start: float
    trees: Trees
    is_significant: NDArray[np.bool_]
    """For each binned column, whether it gained more than chance would have it."""
    left_out: Floats
    """Each training row's answer, less what the row itself added to it."""

    @property
    def tested_columns(self) -> Ints:
        return self.trees.nodes["column"][self.trees.nodes["first_child"] > 0]

    def predict(self, codes: Codes) -> Floats:
        """The expected target of the rows that have these `Coder.codes`."""
        scores = np.full(codes.shape[1], self.start)
        if len(self.trees.roots):
            add_trees.sized(len(scores) * len(self.trees.roots))(self.trees, codes, scores)
        return _inverse_link(scores, self.link)


class Coder:
    """The engine's bins, made coarser, and a code for every category."""

    def __init__(self, dataset: Dataset) -> None:
        self._positions, binned = dataset.columns.tolist(), dataset.binned
        described = binned.columns[:-1]
        self.columns = CodedColumn.zeros(len(described))
        self.columns["is_unordered"] = is_unordered = described["kind"] != ORDERED
        self.columns["log_splits"] = log_splits(described["n_distinct"], is_unordered)
        self._edges: list[Ints | None] = []
        for column, edges, last in zip(
            self.columns, binned.edges, described["last_code"].tolist(), strict=True
        ):
            kept = edges[: last : -(-last // _MOST_BINS) or 1]
            self._edges.append(None if column.is_unordered else kept)
            column.n_codes = 1 + (min(last, _LARGEST_CODE) if column.is_unordered else len(kept))

    def codes(self, table: Encoded) -> Codes:
        codes = np.empty((len(self._edges), table.n_rows), np.uint16)
        for row, position, edges in zip(codes, self._positions, self._edges, strict=True):
            cells = table.columns[position]
            assert cells is not None
            keys = cells.keys()
            row[:] = (
                (keys + 1).clip(0, _LARGEST_CODE) if edges is None else edges.searchsorted(keys)
            )
        return codes


def boost(
    coder: Coder,
    codes: Codes,
    target: Floats,
    weights: Floats,
    observations: Floats,
    link: int,
    n_targets: int = 1,
) -> Boosted:
    """Fit one target. `n_targets` such fits share the work that is allowed."""
    (n_columns, n_rows), columns = codes.shape, coder.columns.copy()
    mean = float(np.average(target, weights=weights))
    start, ridge = mean, _RIDGE_ROWS
    if link != IDENTITY:
        mean = max(mean, _LEAST_MEAN)  # A fold may lack a class.
        start = math.log(mean / (1 - mean + _LEAST_MEAN) if link == LOGIT else mean)
        ridge *= 0.25 if link == LOGIT else mean
    # Every column comes up once in each cycle, in changing company. The order is a fixed design.
    cycles = np.arange(n_columns)[None].repeat(1 + round(MOST_ROUNDS * COLUMN_SHARE), axis=0)
    problem = Problem(
        codes=codes,
        columns=columns,
        column_order=np.random.default_rng(0).permuted(cycles, axis=1).ravel(),
        target=np.ascontiguousarray(target),
        weights=weights,
        shares=1 / observations,
        link=link,
        ridge=ridge,
        log_targets=math.log(n_targets),
        most_cells=_MOST_CELLS // n_targets,
    )
    most_codes = int(columns["n_codes"].max())
    trees = Trees(
        np.empty(MOST_NODES, Node.DTYPE),
        np.empty(MOST_SIDES + most_codes, np.uint8),
        np.empty(MOST_ROUNDS, np.int64),
    )
    scratch = Scratch(
        Round.zeros(1),
        DrawnColumn.zeros(n_columns),
        np.empty(n_rows, np.int64),
        np.empty(n_rows, np.int64),
        np.empty((n_rows, 2)),
        np.empty((MAX_DEPTH, 2 * columns["n_codes"].sum(), 2)),
        np.empty(most_codes, np.int64),
        np.empty(most_codes),
    )
    fitted, own = np.full(n_rows, start if link == IDENTITY else math.exp(start)), np.zeros(n_rows)
    n_trees = fit_trees.sized(20 * codes.size)(problem, trees, scratch, fitted, own)
    scores = fitted if link == IDENTITY else np.log(fitted)
    used = scratch.round[0]
    trees = Trees(
        trees.nodes[: used.n_nodes].copy(),
        trees.sides[: used.n_sides].copy(),
        trees.roots[:n_trees],
    )
    is_significant = columns["is_significant"] > 0
    return Boosted(link, start, trees, is_significant, _inverse_link(scores - own, link))


def _inverse_link(scores: Floats, link: int) -> Floats:
    if link == IDENTITY:
        return scores
    return np.exp(scores) if link == LOG else 1 / (1 + np.exp(-scores))
