"""Gradient boosting (Friedman, 2001) on binned columns, until no split beats chance.

It needs no validation rows and draws nothing at random. A split is judged by Bernstein's bound on
the chance of its sum of residuals, which stays honest for rare classes and heavy tails. Nothing
is fitted until some column is significant among all the splits that were tried; the more columns
prove so, the less the others are doubted (Abramovich et al., 2006).
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gainwood.engine.categories import sort_slots
from gainwood.engine.dataset import Dataset
from gainwood.engine.state import ORDERED
from gainwood.learn.default.chance import SIGNIFICANT_NATS, log_splits
from gainwood.runtime.jit import EntryPoint, inline_kernel, kernel
from gainwood.runtime.memory import Floats, Ints, unsigned, wide
from gainwood.runtime.records import Record, Records
from gainwood.table.encoded import Encoded

IDENTITY, LOGIT, LOG = range(3)
Codes = NDArray[np.uint16]

_LEARNING_RATE, _MOST_ROUNDS, _MAX_DEPTH, _COLUMN_SHARE = 0.15, 200, 6, 0.3
_MOST_CELLS = 150_000_000
_MOST_NODES, _MOST_SIDES = 20_000, 4_000_000
_NATS_AT_ROOT, _NATS_BELOW_ROOT = 0.5, 2.0
_RIDGE_ROWS = 4.0
_LEAST_MEAN = 1e-12
_MOST_BINS = 64
_LARGEST_CODE = 2**16 - 1


class _Node(Record):
    column: int
    first_child: int
    """0 at a leaf."""
    first_side: int
    """Where the branch of each of the column's codes is listed."""
    step: float
    depth: int
    start: int
    end: int


class _Column(Record):
    n_codes: int
    is_unordered: int
    log_splits: float
    is_significant: int


class _Round(Record):
    """What a tree's nodes share."""

    dispersion: float
    """The variance of a sum of gradients, for each unit of their hessians."""
    tail: float
    """A typical size of the largest gradients."""
    first_column: int
    n_columns: int
    n_significant: int
    n_nodes: int
    n_sides: int
    cells: int


class _Problem(NamedTuple):
    codes: Codes
    """(columns, rows); 0 is a missing value."""
    columns: Records
    column_order: Ints
    target: Floats
    weights: Floats
    units: Floats
    """The weight of one of each row's observations."""
    link: int
    ridge: float
    log_targets: float
    """The logarithm of how many targets are boosted, each of which is another chance."""
    most_cells: int


class _Trees(NamedTuple):
    nodes: Records
    sides: NDArray[np.uint8]
    roots: Ints


class _Scratch(NamedTuple):
    round: Records
    rows: Ints
    spare: Ints
    gradients: Floats
    """(rows, 2): each row's gradient and hessian."""
    histogram: Floats
    order: Ints
    rates: Floats


@dataclass(frozen=True)
class Boosted:
    """The model of one target."""

    link: int
    start: float
    trees: _Trees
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
            _add_trees.sized(len(scores) * len(self.trees.roots))(self.trees, codes, scores)
        return _inverse_link(scores, self.link)


class Coder:
    """The engine's bins, made coarser, and a code for every category."""

    def __init__(self, dataset: Dataset) -> None:
        self._positions, binned = dataset.columns.tolist(), dataset.binned
        described = binned.columns[:-1]
        self.columns = _Column.zeros(len(described))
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
    cycles = np.arange(n_columns)[None].repeat(1 + round(_MOST_ROUNDS * _COLUMN_SHARE), axis=0)
    problem = _Problem(
        codes=codes,
        columns=columns,
        column_order=np.random.default_rng(0).permuted(cycles, axis=1).ravel(),
        target=np.ascontiguousarray(target),
        weights=weights,
        units=weights / observations,
        link=link,
        ridge=ridge,
        log_targets=math.log(n_targets),
        most_cells=_MOST_CELLS // n_targets,
    )
    most_codes = int(columns["n_codes"].max())
    trees = _Trees(
        np.empty(_MOST_NODES, _Node.DTYPE),
        np.empty(_MOST_SIDES + most_codes, np.uint8),
        np.empty(_MOST_ROUNDS, np.int64),
    )
    scratch = _Scratch(
        _Round.zeros(1),
        np.empty(n_rows, np.int64),
        np.empty(n_rows, np.int64),
        np.empty((n_rows, 2)),
        np.empty((most_codes, 2)),
        np.empty(most_codes, np.int64),
        np.empty(most_codes),
    )
    scores, own = np.full(n_rows, start), np.zeros(n_rows)
    n_trees = _fit.sized(20 * codes.size)(problem, trees, scratch, scores, own)
    used = scratch.round[0]
    trees = _Trees(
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


@EntryPoint
def _fit(problem: _Problem, trees: _Trees, scratch: _Scratch, scores: Floats, own: Floats) -> int:
    """Add trees to `scores`, and each row's influence on itself to `own`. Gives their number."""
    now, n_columns = scratch.round[0], len(problem.columns)
    n_trees = idle_columns = 0
    for _ in range(_MOST_ROUNDS):
        if idle_columns == 0:
            _differentiate(problem, scratch, scores)
        share = max(min(n_columns, 2), int(_COLUMN_SHARE * n_columns + 0.5))
        now.n_columns = share if now.n_significant else n_columns
        root = now.n_nodes
        _grow(problem, trees, scratch)
        now.first_column += now.n_columns
        if now.n_nodes == root + 1:
            now.n_nodes, idle_columns = root, idle_columns + now.n_columns
            if idle_columns >= 2 * n_columns or now.n_significant == 0:
                break
            continue
        trees.roots[n_trees], n_trees, idle_columns = root, n_trees + 1, 0
        for at in range(root, now.n_nodes):
            if trees.nodes[at].first_child == 0:
                _take_step(trees.nodes[at], problem, scratch, scores, own)
        if now.cells > problem.most_cells or now.n_nodes + 2 ** (_MAX_DEPTH + 1) > _MOST_NODES:
            break
    return n_trees


@inline_kernel
def _differentiate(problem: _Problem, scratch: _Scratch, scores: Floats) -> None:
    hessians = squares = cubes = 0.0
    for row in range(len(scores)):
        mean, variance = scores[row], 1.0
        if problem.link == LOGIT:
            mean = 1 / (1 + math.exp(-mean))
            variance = mean * (1 - mean)
        elif problem.link == LOG:
            mean = variance = math.exp(mean)
        weight, residual = problem.weights[row], problem.target[row] - mean
        scratch.gradients[row, 0], scratch.gradients[row, 1] = weight * residual, weight * variance
        single = abs(problem.units[row] * residual)
        hessians += weight * variance
        squares += weight * abs(residual) * single
        cubes += weight * abs(residual) * single * single
    scratch.round[0].dispersion = squares / hessians + 1e-12
    scratch.round[0].tail = cubes / (squares + 1e-300)


@inline_kernel
def _take_step(
    leaf: _Node, problem: _Problem, scratch: _Scratch, scores: Floats, own: Floats
) -> None:
    gradient, hessian = _totals(leaf, scratch)
    rate = _LEARNING_RATE / (hessian + problem.ridge)
    leaf.step = (
        rate * gradient if problem.link == IDENTITY else min(max(rate * gradient, -1.0), 1.0)
    )
    for at in range(leaf.start, leaf.end):
        row = unsigned(scratch.rows[unsigned(at)])
        scores[row] += leaf.step
        own[row] += rate * scratch.gradients[row, 0] * problem.units[row] / problem.weights[row]


@kernel
def _totals(node: _Node, scratch: _Scratch) -> tuple[float, float]:
    gradient = hessian = 0.0
    for at in range(node.start, node.end):
        row = unsigned(scratch.rows[unsigned(at)])
        gradient, hessian = (
            gradient + scratch.gradients[row, 0],
            hessian + scratch.gradients[row, 1],
        )
    return gradient, hessian


@inline_kernel
def _grow(problem: _Problem, trees: _Trees, scratch: _Scratch) -> None:
    """Add one tree's nodes, level by level."""
    now, rows = scratch.round[0], scratch.rows
    for row in range(len(rows)):
        rows[row] = row
    at = now.n_nodes
    _add_node(trees, now, 0, 0, len(rows))
    while at < now.n_nodes:
        node, at = trees.nodes[at], at + 1
        may_split = node.depth < _MAX_DEPTH and now.n_sides < _MOST_SIDES
        if not (may_split and _choose_split(node, problem, trees, scratch)):
            continue
        codes, sides = problem.codes[node.column], trees.sides[node.first_side :]
        middle, n_right = node.start, 0
        for place in range(node.start, node.end):
            row = rows[unsigned(middle)] = scratch.spare[unsigned(n_right)] = rows[unsigned(place)]
            side = wide(sides[codes[unsigned(row)]])
            middle, n_right = middle + 1 - side, n_right + side
        for place in range(n_right):
            rows[unsigned(middle + place)] = scratch.spare[place]
        node.first_child = now.n_nodes
        now.n_sides += problem.columns[node.column].n_codes
        _add_node(trees, now, node.depth + 1, node.start, middle)
        _add_node(trees, now, node.depth + 1, middle, node.end)


@inline_kernel
def _add_node(trees: _Trees, now: _Round, depth: int, start: int, end: int) -> None:
    node = trees.nodes[now.n_nodes]
    node.depth, node.start, node.end, node.first_child = depth, start, end, 0
    now.n_nodes += 1


@inline_kernel
def _choose_split(node: _Node, problem: _Problem, trees: _Trees, scratch: _Scratch) -> bool:
    """Give the node the split that most exceeds its bar, if any does."""
    now, n_columns = scratch.round[0], len(problem.columns)
    gradient, hessian = _totals(node, scratch)
    best, node.first_side = 0.0, now.n_sides
    for turn in range(now.first_column, now.first_column + now.n_columns):
        position = problem.column_order[turn % len(problem.column_order)]
        column = problem.columns[position]
        _count(node, problem.codes[position], column.n_codes, scratch)
        gain, evidence, first, last = _best_cut(column, gradient, hessian, problem.ridge, scratch)
        doubt = math.log(n_columns / (now.n_significant + 1))
        # Each level doubles the nodes, and each node is another chance.
        tried = column.log_splits + doubt + problem.log_targets + node.depth + (node.depth > 0)
        if evidence > SIGNIFICANT_NATS + tried and not column.is_significant:
            column.is_significant, now.n_significant = 1, now.n_significant + 1
        gain -= column.log_splits * (1 if column.is_unordered else 0.5)
        gain -= _NATS_BELOW_ROOT if node.depth else _NATS_AT_ROOT
        gain -= 0 if column.is_significant else 0.5 * max(doubt, 0.0)
        if gain > best:
            best, node.column = gain, position
            for at in range(column.n_codes):
                trees.sides[node.first_side + scratch.order[at]] = not first <= at <= last
    return best > 0 and now.n_significant > 0


@inline_kernel
def _count(node: _Node, codes: Codes, n_codes: int, scratch: _Scratch) -> None:
    histogram, gradients = scratch.histogram, scratch.gradients
    for code in range(n_codes):
        histogram[code, 0] = histogram[code, 1] = 0.0
    for at in range(node.start, node.end):
        row = unsigned(scratch.rows[unsigned(at)])
        histogram[codes[row], 0] += gradients[row, 0]
        histogram[codes[row], 1] += gradients[row, 1]
    scratch.round[0].cells += node.end - node.start + 4 * n_codes


@inline_kernel
def _best_cut(
    column: _Column, gradient: float, hessian: float, ridge: float, scratch: _Scratch
) -> tuple[float, float, int, int]:
    """The gain in nats, the same by Bennett's bound, which is sharper for a few extreme rows, and
    the first and last place in `scratch.order` that go left."""
    histogram, order, now = scratch.histogram, scratch.order, scratch.round[0]
    mean = gradient / (hessian + 1e-300)
    for code in range(column.n_codes):
        order[code] = code
    if column.is_unordered:
        for code in range(column.n_codes):
            excess = histogram[code, 0] - mean * histogram[code, 1]
            scratch.rates[code] = excess / (histogram[code, 1] + ridge)
        sort_slots(order[: column.n_codes], scratch.rates)
    best, skewness, best_first, best_last = 0.0, 0.0, 0, 0
    # Missing values, code 0 of an ordered column, are tried on either side.
    for first in range(1 if column.is_unordered or histogram[0, 1] == 0 else 2):
        excess = left = 0.0
        for last in range(first, column.n_codes - 1 + first):
            code = unsigned(order[last])
            excess += histogram[code, 0] - mean * histogram[code, 1]
            left += histogram[code, 1]
            variance = left * (hessian - left) * now.dispersion
            skew = abs(excess) * now.tail * abs(hessian - 2 * left) / 3
            signal, noise = excess * excess * hessian, 2 * (variance + skew)
            if signal > best * noise and min(left, hessian - left) > 1e-9 * hessian:
                best, best_first, best_last = signal / noise, first, last
                skewness = 3 * skew / variance + 1e-3
    bennett = (1 + skewness) * math.log(1 + skewness) - skewness
    ratio = bennett * 2 * (1 + skewness / 3) / (skewness * skewness + 1e-300)
    return best, best * ratio, best_first, best_last


@EntryPoint
def _add_trees(trees: _Trees, codes: Codes, scores: Floats) -> None:
    for root in trees.roots:
        for row in range(len(scores)):
            at = root
            while trees.nodes[unsigned(at)].first_child:
                node = trees.nodes[unsigned(at)]
                code = wide(codes[unsigned(node.column), row])
                at = node.first_child + wide(trees.sides[unsigned(node.first_side + code)])
            scores[row] += trees.nodes[unsigned(at)].step
