import ast
import datetime as dt
import math
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from gainwood.errors import InputError
from gainwood.export.python import to_python
from gainwood.table.schema import Column
from gainwood.tree.single_row import Walker
from support import awkward, exports, shapes

GAPS = [None, math.nan, np.float32("nan"), pd.NA, pd.NaT, np.datetime64("NaT"), np.ma.masked]
SECOND = dt.datetime(1970, 1, 1, 0, 0, 1)
DATE = shapes.stump(Column("x", "date"), 0)
DATETIME = shapes.stump(Column("x", "datetime"), 10**6)
INSTANT = shapes.stump(Column("x", "datetime", utc=True), 10**6)
TIME = shapes.stump(Column("x", "time"), 10**6)


def test_a_small_tree_reads_as_its_branches_do():
    root = shapes.groups(0, {0: 0, 1: 0, 2: 1}, [0, 4], shapes.cut(1, 77.5, [0, 1], [3, 0], gaps=0))
    columns = [Column("sky", "category", ("fog", "rain", "sun")), Column("% wet", "number")]
    expected = """
def answer(row):
    sky = _text(row["sky"])
    wet = _number(row["% wet"])

    if sky in {"fog", "rain"}:
        return Answer("yes", (0.0, 1.0), node=1)
    if sky == "sun":
        if wet is None or wet <= 77.5:
            return Answer("yes", (0.0, 1.0), node=3)
        return Answer("no", (1.0, 0.0), node=4)
    return Answer("yes", (0.375, 0.625), node=0)
"""
    assert expected in to_python(shapes.build(root, columns))


@pytest.mark.parametrize(
    ("tree", "cells"),
    [
        (
            shapes.stump(Column("x", "number"), 0.1),
            [0.1, np.float32(0.1), Decimal("0.1"), True, np.int8(0), math.inf],
        ),
        (shapes.stump(Column("x", "integer"), 2**53), [2**53, np.int64(2**53 + 1), 2.0**53, 2**70]),
        (shapes.stump(Column("x", "integer"), 2**53), [Decimal(2**53), Decimal(2**53 + 1)]),
        (shapes.one_branch_each((2**53, 2**53 + 1)), [Decimal(2**53), Decimal(2**53 + 1)]),
        (
            DATE,
            [SECOND, SECOND.date(), np.datetime64("1970-01-02"), pd.Timestamp(10**9)],
        ),
        (
            DATETIME,
            [SECOND.date(), pd.Timestamp(10**9 + 999), np.datetime64(10**9 + 1000, "ns")],
        ),
        (
            INSTANT,
            [pd.Timestamp(10**9 + more, tz="Asia/Tokyo") for more in (999, 1000)],
        ),
        (
            TIME,
            [dt.time(0, 0, s, tzinfo=dt.UTC) for s in (1, 2)],
        ),
        (
            shapes.stump(Column("x", "duration"), -1),
            [pd.Timedelta(-1), np.timedelta64(-1, "ns"), np.timedelta64(1, "D")],
        ),
        (shapes.one_branch_each((0.1, 2, math.inf)), [0.1, np.float32(0.1), 2.0, math.inf]),
        (shapes.one_branch_each((False, True)), [np.True_, 0, 1.0, 2]),
        (shapes.one_branch_each((1, "two")), [1.0, np.str_("two"), b"two", "1"]),
        (
            shapes.one_branch_each(
                ("1970-01-01", "1970-01-01 00:00:01", "1970-01-01 00:00:01+00:00")
            ),
            [SECOND.date(), pd.Timestamp(0), SECOND, pd.Timestamp(10**9, tz="Asia/Tokyo")],
        ),
    ],
)
def test_cells_of_any_library_are_read_as_predict_one_reads_them(tree, cells):
    rows = [{"x": cell} for cell in [*cells, *GAPS]]
    assert exports.from_python(tree, rows).nodes == list(map(Walker(tree).apply, rows))


@pytest.mark.parametrize(
    ("tree", "at_most", "above"),
    [
        (DATE, ["1970-01-01", "1970-01-01T23:59:59"], ["1970-01-02", "19700102"]),
        (
            DATETIME,
            ["1970-01-01", "1970-01-01 00:00:01", "1970-01-01T00:00:01.000000999"],
            ["1970-01-01T00:00:01.000001"],
        ),
        (
            INSTANT,
            ["1970-01-01T00:00:01Z", "1970-01-01T09:00:01+09:00"],
            ["1970-01-01T00:00:01.001Z", "1969-12-31T23:00:02-01:00"],
        ),
        (TIME, ["00:00", "00:00:01", "00:00:01Z"], ["00:00:01.5", "00:00:02+09:00"]),
    ],
)
def test_iso_text_is_read_as_predict_and_predict_one_read_it(tree, at_most, above):
    texts, nodes = [*at_most, *above], [1] * len(at_most) + [2] * len(above)
    rows = [{"x": text} for text in texts]
    assert exports.from_python(tree, rows).nodes == nodes
    assert list(map(Walker(tree).apply, rows)) == nodes
    assert exports.from_tree(tree, pd.DataFrame(rows)).nodes == nodes


@pytest.mark.parametrize(
    ("tree", "cell"),
    [
        (shapes.stump(Column("x", "number"), 0.1), "3"),
        (shapes.one_branch_each(("007", "7")), 7),
        (shapes.one_branch_each((7, 8)), "7"),
        (DATE, "01/02/1970"),
        (DATE, "1970-01-01T00:00:00Z"),
        (DATETIME, ""),
        (DATETIME, SECOND.replace(tzinfo=dt.UTC)),
        (INSTANT, "1970-01-01T00:00:01"),
        (TIME, "noon"),
        (shapes.stump(Column("x", "duration"), 0), "PT1S"),
    ],
)
def test_a_cell_of_the_wrong_type_is_an_error_and_not_an_unseen_value(tree, cell):
    with pytest.raises(TypeError, match="Expected"):
        exports.python_module(tree)["predict"]({"x": cell})
    with pytest.raises(InputError, match="'x'"):
        Walker(tree).apply({"x": cell})


def test_any_name_gets_a_variable_of_its_own_and_stays_text():
    names = [*awkward.NAMES, "", "_", "None", "Answer", "a b", "a_b", '"""', "__debug__", "²", "๛"]
    root = [1, 0]
    for at in range(len(names)):
        root = shapes.cut(at, 0.5, root, [0, 1])
    tree = shapes.build(root, [Column(name, "number") for name in names])
    rows = [{other: float(other == name) for other in names} for name in names]
    assert exports.from_python(tree, rows).nodes == list(map(Walker(tree).apply, rows))


def test_the_module_needs_only_the_standard_library_of_python_3_9():
    source = to_python(shapes.one_branch_each(("a", "b"), algorithm="c45"))
    statements = ast.parse(source, feature_version=(3, 9)).body
    imports = [ast.unparse(s) for s in statements if isinstance(s, ast.Import | ast.ImportFrom)]
    assert imports == ["import datetime", "import numbers", "from collections import namedtuple"]


def test_a_table_without_names_gives_a_module_that_takes_lists():
    module = exports.python_module(shapes.stump(Column("x0", "number"), 0.5, named=False))
    assert [module["predict"](row) for row in ([0.5], np.array([0.6]))] == ["no", "yes"]
