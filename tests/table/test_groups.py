"""A repeated identifier is told from an honest category, whatever its name."""

import dask.dataframe as dd
import numpy as np
import polars as pl
import pytest

import gainwood as gw
from gainwood.table.encode import encode_training

SPELLINGS = {
    "serial": lambda who: who + 10_000,
    "text": lambda who: np.char.add("C", who.astype(str)),
    "scattered": lambda who: (who * 7_919_003) % 9_000_011 + 1_000_000,
}


def identifiers(X, y, **options):
    return [c.name for c in encode_training(X, y, **options).schema.columns if c.identifier]


def purchases(spell=SPELLINGS["serial"], name="who", n_customers=400, rows_each=6):
    """Each customer has one age, income and outcome; the outcome is noise."""
    rng = np.random.default_rng(0)
    who = np.arange(n_customers).repeat(rows_each)
    columns = {
        "age": rng.integers(18, 70, n_customers)[who],
        "income": rng.integers(20_000, 99_000, n_customers)[who],
        name: spell(who),
        "spend": rng.exponential(80, len(who)).round(2),
    }
    return pl.DataFrame(columns), (rng.random(n_customers) < 0.3)[who]


@pytest.mark.parametrize("name", ["customer_id", "Kunde"])
@pytest.mark.parametrize("spelling", ["serial", "text"])
def test_customers_are_recognised_and_their_income_is_not(spelling, name):
    assert identifiers(*purchases(SPELLINGS[spelling], name)) == [name]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_the_outcome_alone_gives_customers_away(spelling):
    X, y = purchases(SPELLINGS[spelling])
    assert identifiers(X.drop("age", "income"), y) == ["who"]
    amounts = np.random.default_rng(1).normal(size=400).repeat(6) + X["spend"].to_numpy() / 400
    assert identifiers(X.drop("age", "income"), amounts, task="regression") == ["who"]


def test_the_fixed_columns_alone_give_customers_away():
    X, _ = purchases()
    assert identifiers(X, np.random.default_rng(1).random(len(X)) < 0.5) == ["who"]


def test_a_large_table_is_judged_alike_in_any_order_and_in_partitions():
    X, y = purchases(n_customers=3_000, rows_each=5)
    order = np.random.default_rng(0).permutation(len(y))
    assert identifiers(X, y) == identifiers(X[order], y[order]) == ["who"]
    frame = dd.from_pandas(X.with_columns(y=y).to_pandas(), npartitions=3)
    columns = gw.TreeClassifier(max_depth=1).fit(frame, "y").tree_.schema.columns
    assert [column.name for column in columns if column.identifier] == ["who"]


@pytest.mark.parametrize("name", ["state", "product_id"])
@pytest.mark.parametrize(("n_values", "rows_each"), [(50, 40), (30, 100), (200, 50), (12, 6)])
@pytest.mark.parametrize("spelling", ["serial", "text"])
def test_a_category_with_many_rows_each_is_kept(spelling, n_values, rows_each, name):
    rng = np.random.default_rng(0)
    which = rng.integers(0, n_values, n_values * rows_each)
    price, rate = rng.random((2, n_values))
    X = {name: SPELLINGS[spelling](which), "price": price[which], "x": rng.random(len(which))}
    assert identifiers(X, rng.random(len(which)) < rate[which]) == []


def test_a_quantity_that_decides_the_outcome_is_kept():
    rng = np.random.default_rng(0)
    X = {"score": rng.integers(300, 850, 2_000), "x": rng.random(2_000)}
    assert identifiers(X, X["score"] > 600) == []
    assert identifiers(X, np.sin(X["score"] / 10), task="regression") == []


def test_copies_of_rows_make_no_number_an_identifier():
    rng = np.random.default_rng(0)
    X = {"a": rng.permutation(100).repeat(4), "b": rng.random(100).repeat(4)}
    assert identifiers(X, (rng.random(100) < 0.5).repeat(4)) == []


def test_naming_a_column_categorical_overrules_the_guess():
    assert identifiers(*purchases(SPELLINGS["text"]), categorical=["who"]) == []
