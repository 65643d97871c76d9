"""The form of the SQL, and the names of its inputs and outputs."""

import math
import sqlite3
from contextlib import closing

import numpy as np
import polars as pl
import pytest
import sqlglot
from sqlglot import exp

from gainwood.errors import InputError
from gainwood.export.dialects import DIALECTS, find_dialect
from gainwood.export.sql import to_sql
from gainwood.export.sql_values import Speller
from gainwood.model import Model
from gainwood.settings import Settings
from gainwood.table.encode import encode_training
from gainwood.table.schema import Column
from support import awkward, exports, shapes
from support.fitting import fit_tree

NUMBER = Column("x", "number")


def test_a_small_tree_reads_as_its_branches_do():
    humid = shapes.cut(1, 77.5, [0, 2], [3, 0])
    windy = shapes.groups(2, {0: 0, 1: 1}, [0, 3], [2, 0], gaps=1)
    columns = [
        Column("outlook", "category", ("fog", "rain", "sun")),
        Column("humidity", "number"),
        Column("windy", "category", (False, True)),
    ]
    tree = shapes.build(shapes.groups(0, {0: 0, 1: 0, 2: 1}, windy, humid), columns)
    outlook, wind = "NULLIF(`outlook`, '') COLLATE BINARY", "NULLIF(`windy`, '')"
    is_windy = f"({wind} + 0 = 1 OR {wind} LIKE 'true')"
    assert to_sql(tree, "sqlite").splitlines() == [
        "CASE",
        f"  WHEN {outlook} IN ('fog', 'rain') THEN CASE",
        f"    WHEN {is_windy} = 0 THEN 'yes'",
        f"    WHEN {is_windy} = 1 OR {wind} IS NULL THEN 'no'",
        "    ELSE 'yes'",
        "  END",
        f"  WHEN {outlook} = 'sun' THEN CASE",
        "    WHEN NULLIF(`humidity`, '') + 0 <= 77.5 THEN 'yes'",
        "    ELSE 'no'",
        "  END",
        "  ELSE 'no'",
        "END",
    ]


def test_c45_answers_a_gap_with_the_blend_and_not_the_larger_branch(database):
    tree = shapes.build(shapes.cut(0, 1.0, [9, 3], [0, 8]), [NUMBER], algorithm="c45")
    found = exports.from_sql(tree, pl.DataFrame({"x": [1.0, 2.0, None]}), database)
    assert found.predictions == ["no", "yes", "yes"]
    assert found.probabilities[2] == pytest.approx([9 / 20, 11 / 20])


@pytest.mark.parametrize("classes", [("🌲", "🌳"), ("a" * 300, "a" * 301), ("A", "a"), ("a", "a ")])
def test_the_probabilities_of_any_labels_can_be_saved_as_a_table(classes, database):
    tree = shapes.stump(NUMBER, 0.5, classes=classes)
    database.load(pl.DataFrame({"x": [0.0]}))
    query = f"SELECT {to_sql(tree, database.dialect, output='probabilities')} FROM cases"
    kind = "VIEW" if database.dialect == "spark" else "TABLE"
    database.run(f"CREATE TEMPORARY {kind} scores AS {query}")
    rows = database.run("SELECT * FROM scores")
    database.run(f"DROP {kind} scores")
    assert rows == [(0.75, 0.25)]


@pytest.mark.parametrize(
    ("dialect", "classes", "is_named"),
    [
        ("postgres", ("A", "a"), True),
        ("duckdb", ("A", "a"), False),
        ("bigquery", ("<=50K", "très bien"), True),
        ("bigquery", ("low", "high (urgent)"), False),
        ("snowflake", ("a", "b" * 243), True),
        ("snowflake", ("a", "b" * 244), False),
        ("tsql", ("a", "b" * 117), False),
        ("spark", ("a", "${x}"), False),
    ],
)
def test_probabilities_are_numbered_where_labels_make_no_names(dialect, classes, is_named):
    sql = to_sql(shapes.stump(NUMBER, 0.5, classes=classes), dialect, output="probabilities")
    ends = classes if is_named else ("of_class_0", "of_class_1")
    names = sqlglot.parse_one(f"SELECT {sql}", dialect).named_selects
    assert names == [f"probability_{end}" for end in ends]


def test_rows_that_differ_only_in_case_get_blends_of_their_own(database):
    by_text = shapes.groups(1, {0: 0, 1: 1, 2: 2}, *(5 * np.eye(4)[:3]).tolist())
    columns = [NUMBER, Column("tree", "category", ("Oak", "oak", "oak "))]
    tree = shapes.build(shapes.cut(0, 0.5, by_text, [0, 0, 0, 1]), columns, range(4), "c45")
    frame = pl.DataFrame({"x": [math.nan] * 6, "tree": ["Oak", "oak", "oak "] * 2})
    assert exports.from_sql(tree, frame, database).predictions == [0, 1, 2] * 2


def test_an_absent_column_is_an_error_in_sqlite_and_not_a_text():
    with pytest.raises(sqlite3.OperationalError, match="no such column: x"):
        sqlite3.connect(":memory:").execute(f"SELECT {to_sql(shapes.stump(NUMBER, 1.5), 'sqlite')}")


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("algorithm", ["auto", "c45"])
def test_every_dialect_parses_and_names_the_tested_columns(dialect, algorithm):
    speller = Speller(DIALECTS[dialect])
    for seed in range(5):
        case = awkward.Case(seed)
        X = case.X.select(pl.exclude(pl.Duration, pl.Time))
        names = {n: n if speller.can_name(n) else f"x {at}" for at, n in enumerate(X.columns)}
        X, marked = X.rename(names), [names[name] for name in case.categorical]
        tree = shapes.at_random(encode_training(X, case.y, categorical=marked), seed, algorithm, 2)
        tested = {tree.schema.names[at] for at in tree.tested_columns}
        for output in ("label", "probabilities", "leaf"):
            (query,) = sqlglot.parse(f"SELECT {to_sql(tree, dialect, output=output)}", dialect)
            assert {each.name for each in query.find_all(exp.Column) if each.this.quoted} == tested


def test_wrong_arguments_are_answered_with_the_choices():
    tree = shapes.stump(NUMBER, 0.5)
    with pytest.raises(InputError, match=r"no SQL dialect 'oracle'.*duckdb, sqlite"):
        to_sql(tree, "oracle")
    with pytest.raises(InputError, match="'label', 'probabilities' or 'leaf'"):
        to_sql(tree, output="class")
    assert find_dialect("MariaDB") is find_dialect("mysql")


@pytest.mark.parametrize("algorithm", ["auto", "c45"])
def test_sqlite_answers_a_table_of_text_as_it_does_the_typed_one(algorithm):
    rng = np.random.default_rng(0)
    cells = {
        "amount": rng.lognormal(2, 2, 300).round(2),
        "plan": rng.choice(["a", "b", "c"], 300),
        "auto": rng.random(300) < 0.5,
        "since": np.datetime64("2020-01-01") + rng.integers(900, size=300),
    }
    X = pl.DataFrame(
        [
            pl.Series(name, x).scatter(np.unique(rng.integers(300, size=30)), None)
            for name, x in cells.items()
        ]
    )
    y = (cells["amount"] > 9) ^ (rng.random(300) < 0.2)
    tree = fit_tree(X, y * 1, Settings(algorithm=algorithm, prune=False))
    rows = [["" if cell is None else str(cell) for cell in row] for row in X.rows()]
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute("CREATE TABLE t (amount TEXT, plan TEXT, auto TEXT, since TEXT)")
        connection.executemany("INSERT INTO t VALUES (?, ?, ?, ?)", rows)
        found = connection.execute(f"SELECT {to_sql(tree, 'sqlite')} FROM t").fetchall()
    assert tree.tested_columns == [0, 1, 2, 3]
    assert [label for (label,) in found] == Model(tree).predict(X).tolist()
