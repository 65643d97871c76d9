"""A tree as an ONNX model that takes the original columns.

ONNX's own tree operators compare floats only, have two branches a node, and cannot divide a row.
So the model holds the nodes as tables, and a loop moves all rows down one level at a time.
"""

from typing import Any, NamedTuple

import numpy as np

from gainwood import limits
from gainwood.errors import InputError
from gainwood.export.onnx_inputs import (
    describe_input,
    input_categories,
    input_columns,
    input_type,
    missing_texts,
    unused_name,
)
from gainwood.runtime.memory import LARGEST_KEY, MISSING, key_floats
from gainwood.table.schema import Column
from gainwood.tree.tree import CLASS_TIE, NO_BRANCH, Test, Tree

try:
    from onnx import ModelProto, helper

    from gainwood.export.onnx_graph import Graph, Value, declare
except ModuleNotFoundError as error:
    raise InputError("ONNX export needs the onnx package. Run: pip install onnx") from error

# The oldest versions that can add up scattered values and look up float64 keys.
_OPSETS = {"": 18, "ai.onnx.ml": 4}
_IR_VERSION = 9
_MISSING_CODE, _UNSEEN_CODE = -1, 0


def to_onnx(tree: Tree) -> ModelProto:
    """An ONNX model that gives the tree's answers. `ExportMethods.to_onnx` has the details."""
    if tree.value.nbytes > limits.MAX_ONNX_ANSWER_BYTES:
        raise InputError(
            f"A tree of {len(tree.nodes):,} nodes is too large for an ONNX file. Fit a smaller "
            "one, with max_depth or max_leaves."
        )
    columns = [tree.schema.columns[at] for at in input_columns(tree)]
    names = {column.name for column in columns}
    if "" in names:
        raise InputError("An ONNX input needs a name. Name the column '' and fit again.")
    prefix = "_"
    while any(name.startswith(prefix) for name in names):
        prefix += "_"
    graph = Graph(prefix)
    outputs = []
    try:
        for name, (value, dtype) in _answers(graph, tree, columns).items():
            shape = ["rows", len(tree.schema.classes)] if name == "probabilities" else ["rows"]
            output = graph("Identity", value, name=unused_name(name, names))
            outputs.append(declare(output, dtype, shape))
        inputs = [declare(c.name, input_type(c), ["rows"], describe_input(c)) for c in columns]
    except UnicodeError as error:
        raise InputError(
            f"ONNX holds only valid Unicode ({error}). Clean the text and fit again."
        ) from error
    return helper.make_model(
        graph.finish(inputs, outputs),
        producer_name="gainwood",
        ir_version=_IR_VERSION,
        opset_imports=[helper.make_opsetid(*opset) for opset in _OPSETS.items()],
    )


def _answers(graph: Graph, tree: Tree, columns: list[Column]) -> dict[str, tuple[Value, Any]]:
    shape = graph("Shape", columns[0].name)
    node = graph.fill(shape, 0)
    blend = None
    if len(tree.nodes) > 1:
        router = _Router(graph, tree, columns, shape)
        blend = router.blend(node) if tree.divides_rows else None
        node = router.to_the_end(node)
    if tree.is_regression:
        prediction = graph("Gather", tree.value[:, 0], node)
        return {"prediction": (prediction, np.float64), "node": (node, np.int64)}
    if blend is None:
        probabilities = graph("Gather", tree.value, node)
        decision = graph("Gather", tree.decision.astype(np.int64), node)
    else:
        probabilities = blend
        bar = graph("Sub", graph("ReduceMax", blend, [1]), CLASS_TIE)
        near_the_top = graph.cast(graph("GreaterOrEqual", blend, bar), np.int32)
        decision = graph("ArgMax", near_the_top, axis=1, keepdims=0)
    labels = _labels(tree)
    return {
        "prediction": (graph("Gather", labels, decision), labels.dtype),
        "probabilities": (probabilities, np.float64),
        "node": (node, np.int64),
    }


def _labels(tree: Tree) -> np.ndarray[Any, Any]:
    classes = tree.schema.classes
    if all(isinstance(label, str) for label in classes):
        return np.array(classes, object)
    labels = np.array(classes)
    if labels.dtype.kind not in "biuf" or tuple(labels.tolist()) != classes:
        raise InputError("No ONNX type holds all of the labels. Turn them into text and fit again.")
    return labels


class _Cells(NamedTuple):
    """Cells of any kind in one form, so that a single gather serves every node."""

    number: Value
    """The value in a number column and 0 in others; NaN for a missing value in any."""
    whole: Value
    """An integer, a time, or a category's position counted from 1; 0 in a number column."""


def _read(graph: Graph, column: Column, shape: Value) -> _Cells:
    if column.kind == "number":
        return _Cells(column.name, graph.fill(shape, 0))
    whole, dtype = column.name, input_type(column)
    if column.kind == "category":
        keys = input_categories(column)
        codes = np.arange(1, len(keys) + 1)
        if dtype is np.object_:
            texts = missing_texts(column)
            keys = np.append(keys, np.array(texts, object))
            codes = np.append(codes, [_MISSING_CODE] * len(texts))
        whole = graph.look_up(column.name, keys, codes, _UNSEEN_CODE)
    if dtype is np.object_:
        is_missing = graph("Equal", whole, _MISSING_CODE)
    elif dtype is np.float64:
        is_missing = graph("IsNaN", column.name)
    else:
        is_missing = graph("Equal", column.name, MISSING)
    return _Cells(graph("Where", is_missing, np.nan, 0.0), whole)


class _Router:
    """The operators that take rows down a tree with at least one test."""

    def __init__(self, graph: Graph, tree: Tree, columns: list[Column], shape: Value) -> None:
        self._graph, self._tree, self._shape = graph, tree, shape
        cells = [_read(graph, column, shape) for column in columns]
        self._numbers = graph.join_equal([cell.number for cell in cells])
        self._has_wholes = any(column.kind != "number" for column in columns)
        if self._has_wholes:
            self._wholes = graph.join_equal([cell.whole for cell in cells])
        self._rows = graph("Range", 0, graph("Squeeze", shape), 1)
        slots = np.searchsorted(tree.tested_columns, tree.nodes.column).astype(np.int64)
        self._starts = graph("Mul", slots, shape)
        self._depth = len(tree.nodes.levels) - 1

    def to_the_end(self, roots: Value) -> Value:
        """The node at which each row stops, or first divides."""

        def step(graph: Graph, node: Value) -> list[Value]:
            return [self._one_level(graph, self._rows, node)[0]]

        return self._graph.repeat(self._depth, [(roots, np.int64)], step)[0]

    def blend(self, roots: Value) -> Value:
        """C4.5's probabilities: a missing value gives each branch a weighted part of its row."""
        graph, tree = self._graph, self._tree
        whole_rows = graph.fill(self._shape, 1.0)
        state = [(self._rows, np.int64), (roots, np.int64), (whole_rows, np.float64)]
        rows, node, weight = graph.repeat(self._depth, state, self._divide)
        parts = graph("Mul", graph("Gather", tree.value, node), graph("Unsqueeze", weight, [1]))
        places = graph("Expand", graph("Unsqueeze", rows, [1]), graph("Shape", parts))
        zeros = graph.fill(graph("Concat", self._shape, [tree.value.shape[1]], axis=0), 0.0)
        return graph("ScatterElements", zeros, places, parts, reduction="add")

    def _divide(self, graph: Graph, rows: Value, node: Value, weight: Value) -> list[Value]:
        nodes = self._tree.nodes
        onward, is_missing = self._one_level(graph, rows, node)
        can_divide = ~nodes.is_leaf & (nodes.missing_branch == NO_BRANCH)
        divides = graph("And", is_missing, graph("Gather", can_divide, node))
        copies = graph("Where", divides, graph("Gather", nodes.n_children, node), 1)
        first = graph("Where", divides, graph("Gather", nodes.first_child, node), onward)

        # numpy.repeat, from a running count of the places at which each part's copies start.
        starts = graph("CumSum", copies, 0, exclusive=1)
        total = graph("ReduceSum", copies)
        ones = graph.fill(graph("Shape", starts), 1)
        marks = graph("ScatterElements", graph.fill(total, 0), starts, ones)
        source = graph("Sub", graph("CumSum", marks, 0), 1)
        places = graph("Range", 0, graph("Squeeze", total), 1)

        node = graph("Add", graph("Gather", graph("Sub", first, starts), source), places)
        share = graph("Gather", self._tree.share, node)
        factor = graph("Where", graph("Gather", divides, source), share, 1.0)
        weight = graph("Mul", graph("Gather", weight, source), factor)
        return [graph("Gather", rows, source), node, weight]

    def _one_level(self, graph: Graph, rows: Value, node: Value) -> tuple[Value, Value]:
        """Each row's next node, its own if no branch takes it; and whether its value is missing."""
        tree, nodes = self._tree, self._tree.nodes

        def of_node(table: Any) -> Value:
            return graph("Gather", table, node)

        ids = np.arange(len(nodes))
        has_cut = nodes.test == Test.THRESHOLD
        is_number = np.array([column.kind == "number" for column in tree.schema.columns])
        of_number = is_number[nodes.column]

        place = graph("Add", of_node(self._starts), rows)
        number = graph("Gather", self._numbers, place)
        number_cuts = np.where(has_cut & of_number, key_floats(nodes.cut), np.inf)
        is_above = graph("Greater", number, of_node(number_cuts))
        if self._has_wholes:
            whole = graph("Gather", self._wholes, place)
            whole_cuts = np.where(has_cut & ~of_number, nodes.cut, LARGEST_KEY)
            is_above = graph("Or", is_above, graph("Greater", whole, of_node(whole_cuts)))
        first = np.where(has_cut | (nodes.test == Test.PRESENCE), nodes.first_child, ids)
        onward = graph("Add", of_node(first), graph.cast(is_above, np.int64))

        if len(nodes.listed_category):
            # One key for each pair of a node and a category that has a branch there.
            owner = np.repeat(ids, nodes.n_listed)
            codes = graph("Where", of_node(nodes.n_listed > 0), whole, _UNSEEN_CODE)
            key = graph("Add", graph("Mul", codes, len(nodes)), node)
            keys = (nodes.listed_category + 1) * len(nodes) + owner
            jumps = nodes.first_child[owner] + nodes.listed_branch - owner
            onward = graph("Add", onward, graph.look_up(key, keys, jumps, 0))

        is_missing = graph("IsNaN", number)
        takes_missing = nodes.missing_branch != NO_BRANCH
        on_missing = np.where(takes_missing, nodes.first_child + nodes.missing_branch, ids)
        return graph("Where", is_missing, of_node(on_missing), onward), is_missing
