import math

import numpy as np
import pandas as pd
import polars as pl
import pytest

from gainwood import limits
from gainwood.errors import InputError
from gainwood.export.onnx import to_onnx
from gainwood.table.schema import Column
from support import exports, shapes


def test_the_model_takes_columns_as_pandas_holds_them():
    root = shapes.groups(
        0, {0: 0, 1: 1}, [4, 0], shapes.cut(2, 1.5, [0, 1], [3, 0]), [0, 2], gaps=2
    )
    columns = [Column("tree", "category", ("elm", "oak")), *(Column(n, "number") for n in "ab")]
    tree = shapes.build(root, columns)
    session = exports.onnx_session(tree)
    assert [(each.name, each.type) for each in session.get_inputs()] == [
        ("tree", "tensor(string)"),
        ("b", "tensor(double)"),
    ]
    assert [each.name for each in session.get_outputs()] == ["prediction", "probabilities", "node"]
    for dtype in (object, "str", "string", "category"):
        trees = pd.Series(["elm", "oak", "oak", "ash", None], dtype=dtype)
        frame = pd.DataFrame({"tree": trees, "a": 0.0, "b": [1, 2, np.nan, 1, 1]})
        (nodes,) = session.run(["node"], {name: frame[name].to_numpy() for name in ("tree", "b")})
        assert nodes.tolist() == exports.from_tree(tree, frame).nodes == [1, 5, 2, 0, 3]


@pytest.mark.parametrize(
    ("categories", "cells"),
    [
        (("", "<NA>", "<missing>", "<unseen>", "None", "nan"), ["<missing>_", "<unseen>_"]),
        (("a", "b"), ["", "None", "nan"]),
        (("a", "a\0b"), ["a\0"]),
        ((0, 0.5, math.inf), [-0.0, 1, -math.inf]),
        ((2**53, 2**53 + 1), [0, 2**53 + 2]),
        ((1, 2**64 - 1), [2**64 - 2]),
        ((1, "two"), [2, "1"]),
    ],
)
def test_no_category_is_taken_for_a_gap_or_for_another(categories, cells):
    leaves = [[1, at] for at in range(len(categories) + 1)]
    root = shapes.groups(0, dict(enumerate(range(len(categories)))), *leaves, gaps=len(categories))
    tree = shapes.build(root, [Column("x", "category", categories)])
    frame = pd.DataFrame({"x": pd.Series([*categories, *cells, None], dtype=object)})
    exports.assert_same(exports.from_onnx(tree, frame), exports.from_tree(tree, frame))


def test_inputs_of_different_lengths_are_an_error_and_not_other_rows_cells():
    session = exports.onnx_session(shapes.full(2)[0])
    with pytest.raises(Exception, match="Concat"):
        session.run(None, {"x0": np.zeros(2), "x1": np.zeros(3)})


def test_an_output_gives_way_to_a_column_of_its_name():
    session = exports.onnx_session(shapes.stump(Column("node", "number"), 0.5))
    assert session.run(["node_"], {"node": np.array([0.0, 1.0])})[0].tolist() == [1, 2]


@pytest.mark.parametrize("algorithm", ["auto", "c45"])
@pytest.mark.parametrize("n_rows", [0, 1])
def test_a_batch_may_have_one_row_or_none(algorithm, n_rows):
    tree, frame = shapes.full(3, 3, algorithm)
    found = exports.from_onnx(tree, frame.head(n_rows))
    assert found.predictions == exports.from_tree(tree, frame).predictions[:n_rows]
    assert found.probabilities.shape == (n_rows, 3)


@pytest.mark.parametrize("classes", [(False, True), (1.0, 2.5), (-1, 2**53 + 1), ("", "晴れ")])
def test_labels_keep_their_type(classes):
    tree = shapes.stump(Column("x", "number"), 0.5, classes=classes)
    found = exports.from_onnx(tree, pl.DataFrame({"x": [0.0, 1.0]})).predictions
    assert [(type(label), label) for label in found] == [(type(label), label) for label in classes]


@pytest.mark.parametrize(
    ("tree", "message"),
    [
        (shapes.stump(Column("", "number"), 0.5), "needs a name"),
        (shapes.stump(Column("x", "number"), 0.5, classes=(1, "a")), "holds all of the labels"),
        (shapes.one_branch_each(("a", "\udc80")), "valid Unicode"),
    ],
)
def test_what_onnx_cannot_hold_is_refused(tree, message):
    with pytest.raises(InputError, match=message):
        to_onnx(tree)


def test_a_tree_too_large_for_one_file_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_ONNX_ANSWER_BYTES", 40)
    with pytest.raises(InputError, match="3 nodes is too large"):
        to_onnx(shapes.stump(Column("x", "number"), 0.5))
