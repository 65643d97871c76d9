"""Files as they really come, through `fit`, `predict` and `evaluate`."""

import csv
import io
import json
from datetime import date
from pathlib import Path

import dask.dataframe as dd
import pandas as pd
import polars as pl
import pytest

import gainwood as gw
from gainwood.errors import IdentifierWarning
from gainwood.files import chunks
from gainwood.table.schema import CellFormat


def table(cells, separator=";"):
    """The first half of the cells is 'low', the rest 'high'."""
    rows = (
        f"{x}{separator}{'low' if 2 * at < len(cells) else 'high'}" for at, x in enumerate(cells)
    )
    return "\n".join([f"x{separator}y", *rows, ""])


def fitted(gainwood, text, options="-a c45"):
    gainwood(f"fit train.csv -o m.json --no-quality {options}", train=text)
    return gw.load("m.json").tree_


def answers(printed):
    return [row["prediction"] for row in csv.DictReader(io.StringIO(printed.out))]


AMOUNTS = table([f"{n}.000,50" for n in range(10, 30)])
WEIGHTS = table([f"{n} kg" for n in range(5, 25)])
SHARES = table([f"{n}%" for n in range(30, 50)])
PLAIN = table([f"{n}.5" for n in range(10, 30)], ",")
DAYS = table([f"{day:02}/{month:02}/2031" for month in (1, 2, 3, 4) for day in (5, 9, 15, 25)])
BIRTHS = table([f"22-Nov-{year}" for year in range(50, 90)])


@pytest.mark.parametrize(
    ("training", "new", "expected"),
    [
        (AMOUNTS, "x\n25.000\n", ["high"]),
        (AMOUNTS, "x,z\n25.000,a\n12.000,b\n", ["high", "low"]),
        (AMOUNTS, "x\n25.000,5\n25,000\n", ["high", "low"]),
        (AMOUNTS, "x\n25000.5\n", ["high"]),
        (
            table([f"{n}000;0,5" for n in range(10, 30)]).replace("x", "x;z"),
            "x\n25.000\n",
            ["high"],
        ),
        (PLAIN, "x;z\n25,5;a\n12,25;b\n", ["high", "low"]),
        (PLAIN, "x\n$25\n$12\n", ["high", "low"]),
        (WEIGHTS, "x\n20 kg\n7\n20kg\n", ["high", "low", "high"]),
        (SHARES, "x\n45%\n0\n", ["high", "low"]),
        (DAYS, "x\n01/04/2031\n04/01/2031\n2031-04-01\n", ["high", "low", "high"]),
        (BIRTHS, "x\n01-Jan-45\n01-Jan-20\n", ["low", "high"]),
        (table([f"{year}-06-01" for year in range(1935, 1975)]), "x\n1 Jan 40\n", ["low"]),
        (table([f"{n}K" for n in range(60, 260, 10)]), "x\n95000\n1.2M\n", ["low", "high"]),
    ],
    ids=range(13),
)
def test_new_cells_are_read_as_the_training_cells_were(gainwood, training, new, expected):
    fitted(gainwood, training)
    assert answers(gainwood("predict m.json new.csv", new=new)) == expected


@pytest.mark.parametrize(
    ("training", "new", "words"),
    [
        (WEIGHTS, "x\n20 g\n", ["line 2", "'g'", "'kg'"]),
        (WEIGHTS, "x\n20 kg\n20 kg\n20g\n", ["line 4", "'g'", "'kg'"]),
        (table([f"${n}" for n in range(20)]), "x\n€5\n", ["'€'", "'$'"]),
        (SHARES, "x\n45\n", ["no unit", "'%'"]),
        (PLAIN, "x\n25%\n", ["no unit", "'%'"]),
        (AMOUNTS, "x\n25.000\n12.5\n", ["'25.000'", "decimal comma", "--decimal"]),
        (AMOUNTS, "x,z\n25.000,0.5\n", ["'25.000'", "--decimal"]),
        (AMOUNTS, "x;z\n25.000,5;a\n12,5;a\n12.5;b\n", ["line 4", "decimal comma"]),
        (PLAIN, "x;z\n25.000;0,5\n", ["'25.000'", "decimal point"]),
        (DAYS, "x\n01/04/2031\n04/25/2031\n", ["line 3", "day-first", "--dates"]),
    ],
    ids=range(10),
)
def test_a_cell_that_contradicts_the_training_file_is_refused(gainwood, training, new, words):
    fitted(gainwood, training)
    error = " ".join(gainwood("predict m.json new.csv", 2, new=new).err.split())
    assert all(word in error for word in words), error


def test_an_option_overrules_the_model(gainwood):
    fitted(gainwood, AMOUNTS)
    assert answers(gainwood("predict m.json new.csv --decimal point", new="x\n25.000\n")) == ["low"]
    fitted(gainwood, DAYS)
    line = "predict m.json new.csv --dates month-first"
    assert answers(gainwood(line, new="x\n04/01/2031\n")) == ["high"]


def test_a_workbooks_stored_numbers_contradict_nothing(gainwood):
    for training, cells in ((AMOUNTS, [25000.5, 1.234]), (SHARES, [0.45, 0.31])):
        fitted(gainwood, training)
        pl.DataFrame({"x": cells, "z": "a"}).write_excel("new.xlsx")
        assert answers(gainwood("predict m.json new.xlsx")) == ["high", "low"]


def test_a_workbooks_text_is_read_as_the_training_cells_were(gainwood):
    fitted(gainwood, AMOUNTS)
    pl.DataFrame({"x": ["25.000", "12.000"], "z": "a"}).write_excel("new.xlsx")
    assert answers(gainwood("predict m.json new.xlsx")) == ["high", "low"]


def test_evaluate_reads_the_target_as_it_was_written(gainwood):
    rows = "".join(f"{kind};{amount}\n" for kind, amount in [("a", "25.000,0"), ("b", "2,5")] * 9)
    fitted(gainwood, "kind;amount\n" + rows, "--task regression")
    printed = gainwood("predict m.json new.csv", new="kind,amount\na,25.000\na,25.000\n")
    error = abs(float(answers(printed)[0]) - 25_000)
    scores = json.loads(gainwood("evaluate m.json new.csv --json").out)["quality"]["scores"]
    assert {x["name"]: x["tree"]["value"] for x in scores}["rmse"] == pytest.approx(error, abs=1e-6)


def test_two_digit_years_keep_their_order_and_their_century(gainwood):
    printed = gainwood("fit train.csv -a c45 -o m.json --no-quality", train=BIRTHS)
    tree = gw.load("m.json").tree_
    assert (tree.nodes.n_leaves, tree.threshold(0)) == (2, date(1969, 11, 22))
    first = tree.schema.columns[0].cell_format.first_year
    assert f"{first} to {first + 99}" in " ".join(printed.err.split())
    assert fitted(gainwood, BIRTHS, "-a c45 --first-year 1800").threshold(0).year == 1869
    every = table([f"22-Nov-{year:02}" for year in range(100)])
    assert "--first-year" in gainwood("fit train.csv", 2, train=every).err


def test_later_chunks_are_read_as_the_first(gainwood, monkeypatch):
    monkeypatch.setattr(chunks, "BYTES_A_CHUNK", 100)
    Path("parts").mkdir()
    Path("parts/1.csv").write_text(table(["10,5", *(f"{n}.000" for n in range(11, 50))]))
    gainwood("fit parts -a c45 -o m.json --no-quality")
    tree = gw.load("m.json").tree_
    assert (tree.threshold(0), tree.schema.columns[0].cell_format) == (29_000, CellFormat("comma"))


def counted_rows(name, start=1):
    feel = ["firm"] * 6 + ["soft"] * 7 + ["firm"]
    return {name: range(start, start + 14), "feel": feel, "ripe": ["yes"] * 7 + ["no"] * 7}


@pytest.mark.parametrize(("name", "start"), [("S.No", 1), ("RID", 1), ("Tid", 0), ("Day", 101)])
def test_a_row_counter_is_known_by_its_values(gainwood, name, start):
    text = pl.DataFrame(counted_rows(name, start)).write_csv()
    assert 0 not in fitted(gainwood, text, "").tested_columns
    assert 0 not in fitted(gainwood, text.split("\n", 1)[1], "--header-line 0").tested_columns
    assert fitted(gainwood, text, f"--numeric {name}").tested_columns == [0]


def test_a_row_counter_in_python_and_in_partitions():
    frame = pd.DataFrame(counted_rows("S.No")).sample(frac=1, random_state=0)
    X, y = frame[["feel", "S.No"]], frame["ripe"]
    for arguments in ((X, y), (dd.from_pandas(frame, npartitions=3), "ripe")):
        with pytest.warns(IdentifierWarning, match="leaves out 'S.No'"):
            columns = gw.TreeClassifier().fit(*arguments).tree_.schema.columns
        assert [column.name for column in columns if column.identifier] == ["S.No"]


@pytest.mark.parametrize(
    "change",
    [
        lambda X: X.astype({"n": float}),
        lambda X: X[["n"]],
        lambda X: X.assign(n=X["n"] + 2000),
        lambda X: X.assign(n=X["n"] * 2),
        lambda X: X.assign(n=X["n"].replace(5, 6)),
    ],
    ids=["floats", "alone", "years", "holes", "repeats"],
)
def test_other_runs_of_numbers_are_measurements(change):
    frame = pd.DataFrame(counted_rows("n"))
    model = gw.C45Classifier().fit(change(frame[["n", "feel"]]), frame["ripe"])
    assert not model.tree_.schema.columns[0].identifier


def test_zero_padded_amounts_are_noted_and_can_be_numbers(gainwood):
    text = table([f"{n:05}" for n in range(20, 1200, 30)])
    assert "--numeric 'x'" in " ".join(gainwood("rank train.csv", train=text).err.split())
    assert fitted(gainwood, text, "-a c45 --numeric x").threshold(0) == 590
    assert answers(gainwood("predict m.json new.csv", new="x\n00700\n")) == ["high"]


SALES = pd.DataFrame({"region": ["north", "south"] * 10, "n": 5, "sold": ["yes", "no"] * 10})


@pytest.mark.parametrize("kind", ["parquet", "csv"])
def test_a_value_in_a_folders_name_is_a_column(gainwood, kind):
    for region, rows in SALES.groupby("region"):
        Path(f"sales/region={region}").mkdir(parents=True)
        write = getattr(rows.drop(columns="region"), f"to_{kind}")
        write(f"sales/region={region}/part.{kind}", index=False)
    gainwood("fit sales -a c45 -o m.json --no-quality")
    tree = gw.load("m.json").tree_
    assert (tree.schema.names, tree.tested_columns) == (("region", "n"), [0])
    assert answers(gainwood("predict m.json sales")) == ["yes"] * 10 + ["no"] * 10


def test_what_dask_writes_has_no_extra_column(gainwood):
    dd.from_pandas(SALES, npartitions=2).to_parquet("sales")
    gainwood("fit sales -a c45 -o m.json --no-quality")
    schema = gw.load("m.json").tree_.schema
    assert (schema.names, schema.target) == (("region", "n"), "sold")


def test_every_file_of_a_folder_is_read_or_named(gainwood):
    Path("sales").mkdir()
    SALES[:12].to_csv("sales/a.csv", index=False)
    SALES[12:].to_json("sales/b.jsonl", orient="records", lines=True)
    Path("sales/notes.txt").write_text("about")
    assert "notes.txt" in gainwood("fit sales -a c45 -o m.json --no-quality").err
    assert gw.load("m.json").tree_.nodes.weight[0] == 20
    assert "notes.txt" in gainwood("predict m.json sales").err


def test_oranges_class_is_the_target_and_its_weight_the_weight(gainwood):
    text = "walk\tsky\tn\nd\td\tc\nclass\t\tweight\n" + "yes\tsun\t2\nno\tfog\t3\n" * 3
    tree = fitted(gainwood, text)
    assert (tree.schema.target, tree.schema.names, tree.nodes.weight[0]) == ("walk", ("sky",), 15)
