"""Each database reads texts, numbers and times as the tree means them."""

import datetime as dt
import sqlite3

import duckdb
import numpy as np
import polars as pl
import pytest

from gainwood.export.dialects import DIALECTS
from gainwood.export.sql import to_sql
from gainwood.export.sql_values import Speller
from gainwood.table.schema import Column
from gainwood.table.values import MICROSECONDS_A_DAY
from support import awkward, exports, shapes

NUMBER = Column("x", "number")


def test_every_awkward_text_is_matched_and_returned_exactly(database):
    texts = sorted(awkward.TEXTS)
    leaves = np.eye(len(texts)).tolist()
    root = shapes.groups(0, {at: at for at in range(len(texts))}, *leaves)
    tree = shapes.build(root, [Column("x", "category", tuple(texts))], texts)
    database.load(pl.DataFrame({"x": texts}))
    for mode in database.modes:
        database.run(mode)
        assert [row[0] for row in database.select(to_sql(tree, database.dialect))] == texts


def test_groups_of_texts_are_matched_in_every_mode(database):
    texts = sorted(awkward.TEXTS)
    database.load(pl.DataFrame({"x": texts}))
    root = shapes.groups(0, {at: at % 2 for at in range(len(texts))}, [1, 0], [0, 1])
    tree = shapes.build(root, [Column("x", "category", tuple(texts))])
    sql = to_sql(tree, database.dialect, output="leaf")
    for mode in database.modes:
        database.run(mode)
        assert database.select(sql) == [(1 + at % 2,) for at in range(len(texts))]


def test_postgres_matches_the_padding_that_its_char_columns_are_read_with(open_database):
    database = open_database("postgres")
    cells = "(VALUES ('a'::CHAR(3)), ('bc'::CHAR(3)), (NULL)) AS cells(x)"
    categories = [row[0] for row in database.run(f"SELECT x FROM {cells}")[:2]]
    sql = to_sql(shapes.one_branch_each(categories), "postgres", output="leaf")
    assert categories == ["a  ", "bc "]
    assert database.run(f"SELECT {sql} FROM {cells}") == [(1,), (2,), (0,)]


def test_numbers_are_read_back_to_the_last_bit(database):
    rng = np.random.default_rng(0)
    numbers = [
        *(rng.random(150) * 10.0 ** rng.integers(-320, 308, 150)).tolist(),
        *(-rng.random(50)).tolist(),
        *(0.0, 5e-324, 1.7976931348623157e308, 0.1, 1e22, 1e23, 2.0**53),
    ]
    speller = Speller(DIALECTS[database.dialect])
    assert list(database.run(f"SELECT {', '.join(map(speller.double, numbers))}")[0]) == numbers


def test_sqlite_is_not_given_the_short_decimals_that_it_misreads():
    speller, connection = Speller(DIALECTS["sqlite"]), sqlite3.connect(":memory:")
    for numbers in (np.random.default_rng(0).random((20, 1000)) * 100).round(6).tolist():
        read = connection.execute(f"SELECT {', '.join(map(speller.threshold, numbers))}").fetchone()
        assert list(read) == numbers


@pytest.mark.parametrize("threshold", [0.1, 0.7, 2.5, 16777217.0, 1234567.125])
def test_a_float32_column_is_compared_as_float64(threshold, database):
    near = np.float32(threshold)
    frame = pl.DataFrame({"x": np.array([np.nextafter(near, -near), near, near * 1.0000001], "f4")})
    tree = shapes.stump(NUMBER, threshold)
    exports.check_sql(tree, frame, exports.from_tree(tree, frame), database)


def test_sqlite_compares_instants_in_any_zone_to_the_microsecond():
    tree = shapes.stump(Column("x", "datetime", utc=True), 59_999_900)
    sql = f"SELECT {to_sql(tree, 'sqlite', output='leaf')} FROM (SELECT ? AS x)"
    leaves = {
        "1970-01-01T00:00:59.9999Z": 1,
        "1970-01-01 02:00:59.999900999+02:00": 1,
        "1969-12-31 23:00:59.999901-01:00": 2,
        "1970-01-01 02:00:59+02:00": 1,
        "1970-01-01 00:01:00": 2,
    }
    connection = sqlite3.connect(":memory:")
    assert {text: connection.execute(sql, [text]).fetchone()[0] for text in leaves} == leaves


def test_sqlite_drops_the_nanoseconds_of_a_time():
    sql = to_sql(shapes.stump(Column("x", "time"), 1_000_000), "sqlite", output="leaf")
    cells = (
        "SELECT '00:00:01' AS x UNION SELECT '00:00:01.000000999' UNION SELECT '00:00:01.000001'"
    )
    found = sqlite3.connect(":memory:").execute(f"SELECT {sql} FROM ({cells}) ORDER BY x")
    assert found.fetchall() == [(1,), (1,), (2,)]


@pytest.mark.parametrize(
    ("column", "dtype"),
    [
        (Column("x", "datetime"), pl.Datetime("ns")),
        (Column("x", "datetime", utc=True), pl.Datetime("ns", "UTC")),
        (Column("x", "time"), pl.Time),
    ],
)
def test_duckdb_drops_nanoseconds_as_predict_does(column, dtype):
    tree = shapes.stump(column, 1_000_000)
    frame = pl.DataFrame({"x": [10**9, 10**9 + 999, 10**9 + 1000]}).cast(dtype)
    found = duckdb.from_arrow(frame.to_arrow()).select(to_sql(tree, output="leaf")).fetchall()
    assert [row[0] for row in found] == exports.from_tree(tree, frame).nodes == [1, 1, 2]


@pytest.mark.parametrize(
    "categories", [("No", "Yes"), ("1.50", "2.25"), ("04/25/2031", "04/26/2031"), ("1e3", "2e3")]
)
def test_duckdb_matches_categories_that_its_csv_reader_gives_a_type(categories, tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text("\n".join(["x", *categories]))
    sql = to_sql(shapes.one_branch_each(categories), output="leaf")
    try:
        found = duckdb.read_csv(str(path), header=True).select(sql).fetchall()
    except duckdb.ConversionException:
        assert "/" in categories[0]  # An error is fair for a date in its own spelling.
    else:
        assert found == [(1,), (2,)]


def test_sql_server_tells_padded_text_apart():
    sql = to_sql(shapes.one_branch_each(("a", "a ")), "SQL Server")
    assert "([x] + N'|') COLLATE Latin1_General_BIN2 = N'a |'" in sql


def test_sql_server_is_left_to_ignore_the_padding_of_its_char_columns():
    sql = to_sql(shapes.one_branch_each(("a", "bc")), "SQL Server")
    assert "([x] + N'') COLLATE Latin1_General_BIN2 = N'a' THEN" in sql


@pytest.mark.parametrize(
    ("dialect", "column", "threshold", "test"),
    [
        ("bigquery", Column("x", "duration"), -1_500_000, "`x` <= INTERVAL '-1.500000' SECOND"),
        ("bigquery", NUMBER, 0.1234567895, "`x` <= CAST(0.1234567895 AS FLOAT64)"),
        ("snowflake", Column("x", "time"), 10**6, "\"x\" < '00:00:01.000001'::TIME"),
        ("tsql", Column("x", "time"), 10**6, "[x] < CAST('00:00:01.000001' AS TIME)"),
        ("tsql", Column("x", "time"), MICROSECONDS_A_DAY - 1, "[x] <= CAST('23:59:59.999999'"),
        ("tsql", Column("x", "datetime"), 3000, "CONVERT(VARCHAR(27), [x], 121) AS DATETIME2) <"),
    ],
)
def test_thresholds_for_the_databases_that_are_not_run(dialect, column, threshold, test):
    assert test in to_sql(shapes.stump(column, threshold), dialect, output="leaf")


@pytest.mark.parametrize("duration", [dt.timedelta(microseconds=-1), dt.timedelta(73_000, 0, 1)])
def test_durations_are_compared_to_the_microsecond(duration, database):
    tree = shapes.stump(Column("x", "duration"), duration // dt.timedelta.resolution)
    frame = pl.DataFrame({"x": [duration, duration + dt.timedelta.resolution]})
    exports.check_sql(tree, frame, exports.from_tree(tree, frame), database)
