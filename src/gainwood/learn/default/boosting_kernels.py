"""The kernels that grow boosted trees and add up their answers. boosting.py has the method."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gainwood.engine.categories import sort_slots
from gainwood.learn.default.chance import SIGNIFICANT_NATS
from gainwood.runtime.jit import EntryPoint, by_reference, inline_kernel, kernel
from gainwood.runtime.memory import Floats, Ints, add_pair, address_of, unsigned, wide
from gainwood.runtime.records import Record, Records

IDENTITY, LOGIT, LOG = range(3)
Codes = NDArray[np.uint16]

_LEARNING_RATE, MOST_ROUNDS, MAX_DEPTH, COLUMN_SHARE = 0.15, 200, 6, 0.3
MOST_NODES, MOST_SIDES = 20_000, 4_000_000
_NATS_AT_ROOT, _NATS_BELOW_ROOT = 0.5, 2.0
_ROUNDING = 1e-9
"""A difference of two sums that is under this share of them is no more than their rounding."""
_COLUMNS_AT_ONCE = 16


class Node(Record):
    column: int
    first_child: int
    """0 at a leaf."""
    first_side: int
    """Where the branch of each of the column's codes is listed."""
    step: float
    gradient: float
    hessian: float
    depth: int
    start: int
    end: int
    histogram: int
    next: int
    """The node to grow after this one, or -1."""


class CodedColumn(Record):
    n_codes: int
    is_unordered: int
    log_splits: float
    is_significant: int


class DrawnColumn(Record):
    """A column that the current tree may test."""

    position: int
    first_slot: int
    """Where its codes begin in a histogram."""


class Round(Record):
    """What a tree's nodes share."""

    dispersion: float
    """The variance of a sum of gradients, for each unit of their hessians."""
    tail: float
    """A typical size of the largest gradients."""
    gradient: float
    hessian: float
    first_column: int
    n_columns: int
    n_slots: int
    left_gradient: float
    left_hessian: float
    """Of the best split so far."""
    n_significant: int
    n_nodes: int
    n_sides: int
    cells: int


@by_reference
class Problem(NamedTuple):
    codes: Codes
    """(columns, rows); 0 is a missing value."""
    columns: Records
    column_order: Ints
    target: Floats
    weights: Floats
    shares: Floats
    """The share of each row's weight that one of its observations has."""
    link: int
    ridge: float
    log_targets: float
    """The logarithm of how many targets are boosted, each of which is another chance."""
    most_cells: int


@by_reference
class Trees(NamedTuple):
    nodes: Records
    sides: NDArray[np.uint8]
    roots: Ints


@by_reference
class Scratch(NamedTuple):
    round: Records
    drawn: Records
    rows: Ints
    spare: Ints
    gradients: Floats
    """(rows, 2): each row's gradient and hessian."""
    histograms: Floats
    """(MAX_DEPTH, slots, 2): their sums by code, for each node that waits to be grown."""
    order: Ints
    rates: Floats


@EntryPoint
def fit_trees(problem: Problem, trees: Trees, scratch: Scratch, fitted: Floats, own: Floats) -> int:
    """Add trees to `fitted`, and each row's influence on its score to `own`. Gives their number.

    With a logarithm in the link, `fitted` holds the scores' exponentials: a step then needs one
    for each leaf, not for each row.
    """
    now, n_columns = scratch.round[0], len(problem.columns)
    n_trees = idle_columns = 0
    for _ in range(MOST_ROUNDS):
        if idle_columns == 0:
            _differentiate(problem, scratch, fitted)
        share = max(min(n_columns, 2), int(COLUMN_SHARE * n_columns + 0.5))
        _draw_columns(share if now.n_significant else n_columns, problem, scratch)
        root = now.n_nodes
        _grow(problem, trees, scratch)
        if now.n_nodes == root + 1:
            now.n_nodes, idle_columns = root, idle_columns + now.n_columns
            if idle_columns >= 2 * n_columns or now.n_significant == 0:
                break
            continue
        trees.roots[n_trees], n_trees, idle_columns = root, n_trees + 1, 0
        for at in range(root, now.n_nodes):
            if trees.nodes[at].first_child == 0:
                _take_step(trees.nodes[at], problem, scratch, fitted, own)
        if now.cells > problem.most_cells or now.n_nodes + (2 << MAX_DEPTH) > MOST_NODES:
            break
    return n_trees


@inline_kernel
def _differentiate(problem: Problem, scratch: Scratch, fitted: Floats) -> None:
    gradients = hessians = squares = cubes = 0.0
    for row in range(len(fitted)):
        mean = variance = fitted[row]
        if problem.link == LOGIT:
            mean /= 1 + mean
            variance = mean * (1 - mean)
        elif problem.link == IDENTITY:
            variance = 1.0
        weight, residual = problem.weights[row], problem.target[row] - mean
        scratch.gradients[row, 0], scratch.gradients[row, 1] = weight * residual, weight * variance
        single = abs(weight * problem.shares[row] * residual)
        gradients, hessians = gradients + weight * residual, hessians + weight * variance
        squares += weight * abs(residual) * single
        cubes += weight * abs(residual) * single * single
    now = scratch.round[0]
    now.gradient, now.hessian = gradients, hessians
    now.dispersion, now.tail = squares / hessians + 1e-12, cubes / (squares + 1e-300)


@inline_kernel
def _draw_columns(n_wanted: int, problem: Problem, scratch: Scratch) -> None:
    now, order = scratch.round[0], problem.column_order
    now.first_column, now.n_columns, now.n_slots = now.first_column + now.n_columns, n_wanted, 0
    for at in range(n_wanted):
        drawn = scratch.drawn[at]
        drawn.position, drawn.first_slot = order[(now.first_column + at) % len(order)], now.n_slots
        now.n_slots += problem.columns[drawn.position].n_codes


@inline_kernel
def _take_step(leaf: Node, problem: Problem, scratch: Scratch, fitted: Floats, own: Floats) -> None:
    rate = _LEARNING_RATE / (leaf.hessian + problem.ridge)
    step = rate * leaf.gradient
    leaf.step = step if problem.link == IDENTITY else min(max(step, -1.0), 1.0)
    factor, term = (1.0, step) if problem.link == IDENTITY else (math.exp(leaf.step), 0.0)
    for at in range(leaf.start, leaf.end):
        row = unsigned(scratch.rows[unsigned(at)])
        fitted[row] = fitted[row] * factor + term
        own[row] += rate * scratch.gradients[row, 0] * problem.shares[row]


@inline_kernel
def _grow(problem: Problem, trees: Trees, scratch: Scratch) -> None:
    """Add one tree's nodes. Only the smaller of two children is counted, and it is grown first."""
    now, rows = scratch.round[0], scratch.rows
    for row in range(len(rows)):
        rows[row] = row
    at = now.n_nodes
    root = _new_node(trees, now, 0, 0, len(rows))
    root.gradient, root.hessian, root.histogram, root.next = now.gradient, now.hessian, 0, -1
    _count(root, problem, scratch)
    while at >= 0:
        node = trees.nodes[at]
        may_split = node.depth < MAX_DEPTH and now.n_sides < MOST_SIDES
        if not (may_split and _choose_split(node, problem, trees, scratch)):
            at = node.next
            continue
        _divide(node, problem, trees, scratch)
        left = trees.nodes[node.first_child]
        is_right_smaller = wide(2 * left.end > node.start + node.end)
        at, after = node.first_child + is_right_smaller, node.first_child + 1 - is_right_smaller
        small, large = trees.nodes[at], trees.nodes[after]
        small.next, large.next = after, node.next
        small.histogram, large.histogram = node.histogram + 1, node.histogram
        if small.depth < MAX_DEPTH:
            _count(small, problem, scratch)
            _subtract(scratch.histograms, large.histogram, small.histogram, now.n_slots)


@inline_kernel
def _new_node(trees: Trees, now: Round, depth: int, start: int, end: int) -> Node:
    node = trees.nodes[now.n_nodes]
    node.depth, node.start, node.end = depth, start, end
    node.first_child = node.column = node.first_side = 0
    now.n_nodes += 1
    return node


@inline_kernel
def _divide(node: Node, problem: Problem, trees: Trees, scratch: Scratch) -> None:
    """Give a node that has its split two children, with their rows and sums."""
    now, rows, spare = scratch.round[0], scratch.rows, scratch.spare
    codes, sides = problem.codes[node.column], trees.sides[node.first_side :]
    middle, n_right = node.start, 0
    for place in range(node.start, node.end):
        row = rows[unsigned(middle)] = spare[unsigned(n_right)] = rows[unsigned(place)]
        side = wide(sides[codes[unsigned(row)]])
        middle, n_right = middle + 1 - side, n_right + side
    for place in range(n_right):
        rows[unsigned(middle + place)] = spare[place]
    node.first_child = now.n_nodes
    now.n_sides += problem.columns[node.column].n_codes
    left = _new_node(trees, now, node.depth + 1, node.start, middle)
    right = _new_node(trees, now, node.depth + 1, middle, node.end)
    left.gradient, left.hessian = now.left_gradient, now.left_hessian
    right.gradient, right.hessian = node.gradient - left.gradient, node.hessian - left.hessian


@kernel
def _count(node: Node, problem: Problem, scratch: Scratch) -> None:
    now, codes, histogram = scratch.round[0], problem.codes, scratch.histograms[node.histogram]
    for slot in range(now.n_slots):
        histogram[slot, 0] = histogram[slot, 1] = 0.0
    # A row's columns go together: in one column of few codes, each sum would wait for the last.
    for first in range(0, now.n_columns, _COLUMNS_AT_ONCE):
        drawn = scratch.drawn[first : min(first + _COLUMNS_AT_ONCE, now.n_columns)]
        for at in range(node.start, node.end):
            row = unsigned(scratch.rows[unsigned(at)])
            gradient, hessian = scratch.gradients[row, 0], scratch.gradients[row, 1]
            for turn in range(len(drawn)):
                code = wide(codes[unsigned(drawn[turn].position), row])
                add_pair(
                    address_of(histogram) + 16 * (drawn[turn].first_slot + code), gradient, hessian
                )


@inline_kernel
def _subtract(histograms: Floats, whole: int, part: int, n_slots: int) -> None:
    rest, taken = histograms[whole], histograms[part]
    for slot in range(n_slots):
        has_rows = rest[slot, 1] - taken[slot, 1] > _ROUNDING * taken[slot, 1]
        rest[slot, 0] = (rest[slot, 0] - taken[slot, 0]) * has_rows
        rest[slot, 1] = (rest[slot, 1] - taken[slot, 1]) * has_rows


@inline_kernel
def _choose_split(node: Node, problem: Problem, trees: Trees, scratch: Scratch) -> bool:
    """Give the node the split that most exceeds its bar, if any does."""
    now, n_columns, best = scratch.round[0], len(problem.columns), 0.0
    now.cells += now.n_columns * (node.end - node.start) + 4 * now.n_slots
    for turn in range(now.n_columns):
        position, first_slot = scratch.drawn[turn].position, scratch.drawn[turn].first_slot
        column, histogram = (
            problem.columns[position],
            scratch.histograms[node.histogram, first_slot:],
        )
        gain, evidence, first, last = _best_cut(node, column, histogram, problem.ridge, scratch)
        doubt = math.log(n_columns / (now.n_significant + 1))
        # Each level doubles the nodes, and each node is another chance.
        tried = column.log_splits + doubt + problem.log_targets + node.depth + (node.depth > 0)
        if evidence > SIGNIFICANT_NATS + tried and not column.is_significant:
            column.is_significant, now.n_significant = 1, now.n_significant + 1
        gain -= column.log_splits * (1 if column.is_unordered else 0.5)
        gain -= _NATS_BELOW_ROOT if node.depth else _NATS_AT_ROOT
        gain -= 0 if column.is_significant else 0.5 * max(doubt, 0.0)
        if gain > best:
            best, node.column, node.first_side = gain, position, now.n_sides
            now.left_gradient = now.left_hessian = 0.0
            for at in range(column.n_codes):
                code, is_left = scratch.order[at], first <= at <= last
                trees.sides[node.first_side + code] = not is_left
                now.left_gradient += is_left * histogram[code, 0]
                now.left_hessian += is_left * histogram[code, 1]
    return best > 0 and now.n_significant > 0


@inline_kernel
def _best_cut(
    node: Node, column: CodedColumn, histogram: Floats, ridge: float, scratch: Scratch
) -> tuple[float, float, int, int]:
    """The gain in nats, the same by Bennett's bound, which is sharper for a few extreme rows, and
    the first and last place in `scratch.order` that go left."""
    order, now, hessian = scratch.order, scratch.round[0], node.hessian
    mean, dispersion, tail = node.gradient / (hessian + 1e-300), now.dispersion, now.tail / 3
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
            variance = left * (hessian - left) * dispersion
            skew = abs(excess) * tail * abs(hessian - 2 * left)
            signal, noise = excess * excess * hessian, 2 * (variance + skew)
            if signal > best * noise and min(left, hessian - left) > _ROUNDING * hessian:
                best, best_first, best_last = signal / noise, first, last
                skewness = 3 * skew / variance + 1e-3
    bennett = (1 + skewness) * math.log(1 + skewness) - skewness
    ratio = bennett * 2 * (1 + skewness / 3) / (skewness * skewness + 1e-300)
    return best, best * ratio, best_first, best_last


@EntryPoint
def add_trees(trees: Trees, codes: Codes, scores: Floats) -> None:
    for root in trees.roots:
        for row in range(len(scores)):
            at = root
            while trees.nodes[unsigned(at)].first_child:
                node = trees.nodes[unsigned(at)]
                code = wide(codes[unsigned(node.column), row])
                at = node.first_child + wide(trees.sides[unsigned(node.first_side + code)])
            scores[row] += trees.nodes[unsigned(at)].step
