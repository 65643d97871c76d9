"""How each column enters an ONNX model, which has no null and no dates."""

from collections.abc import Container, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gainwood.runtime.memory import LARGEST_KEY, MISSING, UNSEEN
from gainwood.table.encode import encode_for
from gainwood.table.schema import Column
from gainwood.table.values import LARGEST_WHOLE_FLOAT
from gainwood.tree.tree import Tree

_MISSING_TEXTS = ("", "None", "nan", "<NA>")
"""The empty text, and what onnxruntime makes of missing values in an object array."""
_UNITS = {
    "integer": "",
    "date": "Days since 1970-01-01. ",
    "datetime": "Microseconds since 1970-01-01. ",
    "time": "Microseconds since midnight. ",
    "duration": "Microseconds. ",
}


def input_columns(tree: Tree) -> list[int]:
    """The columns that the tree tests. A lone leaf takes the first, to learn the number of rows."""
    return tree.tested_columns or [0]


def input_type(column: Column) -> type[np.generic]:
    if column.kind != "category":
        return np.float64 if column.kind == "number" else np.int64
    categories = column.categories
    if categories and not any(isinstance(category, str) for category in categories):
        sizes = [abs(category) for category in categories if isinstance(category, int)]
        if max(sizes, default=0) < LARGEST_WHOLE_FLOAT:
            return np.float64
        if len(sizes) == len(categories) and max(sizes) <= LARGEST_KEY:
            return np.int64
    return np.object_


def input_categories(column: Column) -> NDArray[Any]:
    """The column's categories as the model takes them."""
    dtype = input_type(column)
    values: Iterable[Any] = (
        map(str, column.categories) if dtype is np.object_ else column.categories
    )
    return np.array(list(values), dtype)


def missing_texts(column: Column) -> list[str]:
    """The texts that mean a missing value in this column: never one of its categories."""
    known = set(column.categories)
    return [text for text in _MISSING_TEXTS if text not in known] or [
        unused_name("<missing>", known)
    ]


def describe_input(column: Column) -> str:
    dtype = input_type(column)
    if dtype is np.object_:
        return f"A missing value is {' or '.join(map(repr, missing_texts(column)))}."
    if dtype is np.float64:
        return "A missing value is NaN."
    return f"{_UNITS.get(column.kind, '')}A missing value is -2**63."


def unused_name(name: str, taken: Container[object]) -> str:
    while name in taken:
        name += "_"
    return name


def onnx_inputs(tree: Tree, X: Any) -> dict[str, NDArray[Any]]:
    """A table as one vector for each input of the tree's ONNX model, by name."""
    table = encode_for(tree.schema, X, only=input_columns(tree))
    inputs = {}
    for column, cells in zip(tree.schema.columns, table.columns, strict=True):
        if cells is None:
            continue
        if column.kind == "category":
            keys = cells.keys()
            # Counted from the end, UNSEEN is the last choice, and MISSING the one before it.
            choices = np.append(input_categories(column), _missing_and_unseen(column))
            inputs[column.name] = choices[np.where(keys == MISSING, UNSEEN - 1, keys)]
        else:
            inputs[column.name] = np.ascontiguousarray(cells.values, input_type(column))
    return inputs


def _missing_and_unseen(column: Column) -> NDArray[Any]:
    dtype, known = input_type(column), set(column.categories)
    if dtype is np.object_:
        return np.array([missing_texts(column)[0], unused_name("<unseen>", known)], dtype)
    unseen = next(number for number in range(len(known) + 1) if number not in known)
    return np.array([np.nan if dtype is np.float64 else MISSING, unseen], dtype)
