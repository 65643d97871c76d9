"""Running each export of a tree on a table, and comparing it with the tree's own answers."""

from typing import NamedTuple

import numpy as np
import pytest

from gainwood.errors import InputError
from gainwood.export.python import to_python
from gainwood.export.sql import to_sql
from gainwood.table.encode import encode_for
from gainwood.tree import predict


class Answers(NamedTuple):
    predictions: list
    probabilities: object
    """None in regression."""
    nodes: list


def assert_same(found, expected):
    assert list(found.nodes) == list(expected.nodes)
    assert list(found.predictions) == list(expected.predictions)
    if expected.probabilities is not None:
        # Only the order in which C4.5's parts are added up may differ.
        np.testing.assert_allclose(found.probabilities, expected.probabilities, rtol=1e-12, atol=0)


def from_tree(tree, frame):
    table = encode_for(tree.schema, frame)
    values, nodes = predict.predict_values(tree, table), predict.apply(tree, table).tolist()
    if tree.is_regression:
        return Answers(values[:, 0].tolist(), None, nodes)
    labels = [tree.schema.classes[at] for at in predict.predict_classes(tree, table)]
    return Answers(labels, values, nodes)


def from_sql(tree, frame, database):
    expressions = [
        to_sql(tree, database.dialect, output=output)
        for output in ("label", "leaf", "probabilities")[: 2 if tree.is_regression else 3]
    ]
    database.load(frame)
    rows = database.select(", ".join(expressions))
    probabilities = None if tree.is_regression else np.array([row[2:] for row in rows], float)
    return Answers([row[0] for row in rows], probabilities, [row[1] for row in rows])


def check_sql(tree, frame, expected, database):
    """The database gives the expected answers, or cannot take a tested column and says so."""
    columns = [tree.schema.columns[at] for at in tree.tested_columns]
    if any(cannot_take(database.dialect, column) for column in columns):
        with pytest.raises(InputError, match=r"no type for|cannot be named"):
            to_sql(tree, database.dialect)
    else:
        assert_same(from_sql(tree, frame, database), expected)


def cannot_take(dialect, column):
    if dialect == "spark":
        return column.kind == "time" or "${" in column.name
    return column.kind == "duration" and dialect in ("sqlite", "mysql")


def python_module(tree):
    module = {}
    exec(compile(to_python(tree), "exported", "exec"), module)
    return module


def from_python(tree, rows):
    module = python_module(tree)
    probabilities = None if tree.is_regression else list(map(module["predict_proba"], rows))
    return Answers(
        list(map(module["predict"], rows)), probabilities, list(map(module["apply"], rows))
    )


def onnx_session(tree):
    import onnx
    import onnxruntime

    from gainwood.export.onnx import to_onnx

    model = to_onnx(tree)
    onnx.checker.check_model(model, full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model.SerializeToString(), options)


def from_onnx(tree, frame):
    from gainwood.export.onnx_inputs import onnx_inputs

    predictions, *probabilities, nodes = onnx_session(tree).run(None, onnx_inputs(tree, frame))
    return Answers(predictions.tolist(), next(iter(probabilities), None), nodes.tolist())
