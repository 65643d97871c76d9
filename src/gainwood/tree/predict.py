"""What a tree says about every row of an encoded table."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gainwood.runtime.memory import Floats, Ints, describe
from gainwood.runtime.threads import row_ranges, thread_map
from gainwood.table.encoded import Encoded
from gainwood.table.schema import Schema
from gainwood.tree.batch import build_machine, route_batch
from gainwood.tree.routing import blend_rows, route_rows, tests_of
from gainwood.tree.tree import Nodes, Tree, decide

# A part's node ids stay in the cache until its answers are written, and Ctrl-C is heard between.
_ROWS_A_PART = 2**15
_FEWEST_ROWS_FOR_BATCHES = 4096


def route(nodes: Nodes, schema: Schema, table: Encoded, n_threads: int = 1) -> Ints:
    """The node where each row ends, or first finds no branch."""
    find_ends = _router(nodes, schema, table)
    ends = np.empty(table.n_rows, dtype=np.int64)
    _in_parts(lambda start, end: find_ends(start, ends[start:end]), table, n_threads)
    return ends


def apply(tree: Tree, table: Encoded, n_threads: int = 1) -> Ints:
    """The node where each row ends, or first divides."""
    return route(tree.nodes, tree.schema, table, n_threads)


def predict_values(tree: Tree, table: Encoded, n_threads: int = 1) -> Floats:
    """(rows, classes) probabilities, or (rows, 1) predictions for regression."""
    return _answers(tree, table, n_threads, tree.value, lambda blends: blends)


def predict_classes(tree: Tree, table: Encoded, n_threads: int = 1) -> Ints:
    """Each row's class, as a position in the schema's classes."""
    return _answers(tree, table, n_threads, tree.decision, decide)


def predict_labels(
    tree: Tree, table: Encoded, labels: NDArray[Any], n_threads: int = 1
) -> NDArray[Any]:
    """Each row's class, as an element of `labels`."""
    by_node = labels[tree.decision]
    return _answers(tree, table, n_threads, by_node, lambda blends: labels[decide(blends)])


def _answers(
    tree: Tree,
    table: Encoded,
    n_threads: int,
    by_node: NDArray[Any],
    of_blends: Callable[[Floats], NDArray[Any]],
) -> NDArray[Any]:
    find_ends = _router(tree.nodes, tree.schema, table)
    answers = np.empty((table.n_rows, *by_node.shape[1:]), dtype=by_node.dtype)

    def answer(start: int, end: int) -> None:
        ends = np.empty(end - start, dtype=np.int64)
        find_ends(start, ends)
        by_node.take(ends, axis=0, out=answers[start:end], mode="clip")  # "clip" is unbuffered.
        if tree.divides_rows:
            rows = start + np.flatnonzero(tree.nodes.n_children[ends])
            if len(rows):
                answers[rows] = of_blends(_blend(tree, table, rows))

    _in_parts(answer, table, n_threads)
    return answers


def _blend(tree: Tree, table: Encoded, rows: Ints) -> Floats:
    n_nodes = len(tree.nodes)
    blends = np.zeros((len(rows), tree.value.shape[1]))
    stack = np.empty(n_nodes, dtype=np.int64), np.empty(n_nodes)
    sources = describe(table.columns)
    blend_rows.sized(len(rows) * n_nodes // 4)(
        tests_of(tree.nodes), tree.share, tree.value, sources, rows, *stack, blends
    )
    return blends


def _router(nodes: Nodes, schema: Schema, table: Encoded) -> Callable[[int, Ints], None]:
    """A function that fills in the end nodes of consecutive rows, given the first."""
    if len(nodes) == 1:
        return lambda start, ends: ends.fill(0)
    if table.n_rows >= _FEWEST_ROWS_FOR_BATCHES and (built := build_machine(nodes, schema, table)):
        return lambda start, ends: route_batch(built[0], start, ends)
    tests, sources = tests_of(nodes), describe(table.columns)
    follow = route_rows.sized(table.n_rows * len(nodes.levels) // 2)
    return lambda start, ends: follow(tests, sources, start, ends)


def _in_parts(work: Callable[[int, int], None], table: Encoded, n_threads: int) -> None:
    parts = row_ranges(table.n_rows, -(-table.n_rows // _ROWS_A_PART))
    thread_map(lambda part: work(*part), parts, n_threads)
