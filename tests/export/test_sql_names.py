"""Names as a database stores them when its table was created without quotes."""

import pytest

import gainwood as gw
from gainwood.cli import run
from gainwood.errors import InputError
from gainwood.export.sql import to_sql
from gainwood.table.schema import Column
from support import shapes


def stump(name, **options):
    return shapes.stump(Column(name, "number"), 0.5, **options)


@pytest.mark.parametrize(
    ("name", "stored"),
    [
        ("Income", "INCOME"),
        ("order", "ORDER"),
        ("_a$1", "_A$1"),
        ("net pay", "net pay"),
        ("é", "é"),
    ],
)
def test_snowflake_gets_ordinary_names_in_capitals(name, stored):
    assert f'WHEN "{stored}" <=' in to_sql(stump(name), "snowflake", fold_names=True)
    assert f'WHEN "{name}" <=' in to_sql(stump(name), "snowflake")


@pytest.mark.parametrize("written", ["Income", "ÉtÉ_A", '"Net Pay"'])
def test_postgres_finds_the_column_that_was_created(written, open_database):
    sql = to_sql(stump(written.strip('"')), "postgres", output="leaf", fold_names=True)
    rows = open_database("postgres").run(f"SELECT {sql} FROM (VALUES (0), (1)) AS t({written})")
    assert rows == [(1,), (2,)]


def test_names_that_fold_to_one_are_refused_or_numbered():
    columns = [Column("age", "number"), Column("Age", "number")]
    tree = shapes.build(shapes.cut(0, 0.5, [1, 0], [0, 1]), columns)
    with pytest.raises(InputError, match="same column"):
        to_sql(tree, "snowflake", fold_names=True)
    tree = stump("x", classes=("A", "a"))
    sql = to_sql(tree, "snowflake", output="probabilities", fold_names=True)
    assert sql.endswith('AS "PROBABILITY_OF_CLASS_1"')


def test_the_command_folds_names(tmp_path, capsys):
    gw.ID3Classifier().fit({"Income": [1, 2]}, ["no", "yes"]).save(tmp_path / "m.json")
    assert run(["export", str(tmp_path / "m.json"), "--dialect", "snowflake", "--fold-names"]) == 0
    assert '"INCOME"' in capsys.readouterr().out
