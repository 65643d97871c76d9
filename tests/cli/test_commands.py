"""fit, predict, evaluate and rank, run as a user would type them."""

import csv
import io
import json
import re
from pathlib import Path

import polars as pl
import pytest

from gainwood.files.reading import read_table
from gainwood.tree import model_file

SKY = "sky,play\n" + "sun,yes\n" * 4 + "fog,no\n" * 2


def column(text, name="prediction"):
    return [row[name] for row in csv.DictReader(io.StringIO(text))]


def loans(n_rows=60):
    rows = (
        f"{i},{'abc'[i % 3]},{'bad' if i % 3 == 0 and i % 4 else 'good'}" for i in range(n_rows)
    )
    return "amount,branch,risk\n" + "\n".join(rows)


def test_fit_prints_the_tree_and_says_how_it_read_the_table(gainwood, examples):
    printed = gainwood(f"fit {examples / 'weather.csv'} --algorithm id3")
    assert "5 leaves" in printed.out
    assert "outlook = overcast" in printed.out
    assert "Read 14 rows" in printed.err
    assert "The target is the last column, 'play'" in printed.err


def test_fit_reports_gaps_identifiers_and_quality(gainwood):
    rows = "".join(f"t{i},{'NA' if i == 7 else i % 2},{'ab'[i % 2]}\n" for i in range(60))
    printed = gainwood("fit d.csv", d="ticket,n,y\n" + rows)
    assert "read 'NA' as missing (1 cell)" in printed.err
    assert "left out as identifiers: ticket" in printed.err
    assert "with missing values: n (1)" in printed.err
    assert "5-fold cross-validation on 60 rows" in printed.out
    assert "precision" in printed.out
    assert "Quality" not in gainwood("fit d.csv --no-quality").out
    assert "'ticket', which looks like an identifier" in gainwood("fit d.csv -a id3").err


def test_fit_as_json(gainwood):
    result = json.loads(gainwood("fit d.csv --json --cost bad:good=5", d=loans()).out)
    assert (result["target"], result["classes"], result["rows"]) == ("risk", ["bad", "good"], 60)
    assert [score["name"] for score in result["quality"]["scores"][:2]] == ["cost", "accuracy"]
    assert result["importances"]["branch"] > 0.5


def test_options_reach_the_settings(gainwood):
    gainwood(
        "fit d.csv -o m.json --no-quality --max-depth 3 --max-leaves 4 --min-samples-leaf 2 "
        "--search greedy --no-prune --seed 7 --cost '1:0=2.5' --class-weight 1=3 --categorical n",
        d="n,y\n" + "1,0\n2,1\n" * 5,
    )
    settings = model_file.load("m.json").settings
    assert (settings.max_depth, settings.max_leaves, settings.min_samples_leaf) == (3, 4, 2)
    assert (settings.search, settings.prune, settings.random_state) == ("greedy", False, 7)
    assert (settings.costs, settings.class_weight) == (((1, 0, 2.5),), ((1, 3.0),))
    assert settings.categorical == ("n",)


def test_many_distinct_numbers_mean_regression_unless_overridden(gainwood):
    rows = "x,price\n" + "".join(f"{i},{100 * (i >= 15) + i / 10}\n" for i in range(30))
    printed = gainwood("fit d.csv -o m.json", d=rows)
    assert "regression" in printed.err
    assert "RMSE" in printed.out
    assert float(column(gainwood("predict m.json n.csv", n="x\n29\n").out)[0]) > 100
    assert "R²" in gainwood("evaluate m.json d.csv").out
    assert "30 classes" in gainwood("fit d.csv --task classification --no-quality").out
    assert "no probabilities" in gainwood("predict m.json d.csv --proba", 2).err


def test_weights_count_as_rows(gainwood):
    gainwood("fit d.csv --weight n -a id3 -o m.json", d="k,y,n\na,no,3\na,yes,1\nb,yes,2\n")
    assert model_file.load("m.json").nodes.counts[0].tolist() == [3, 3]
    result = json.loads(gainwood("evaluate m.json d.csv --weight n --json").out)
    assert result["quality"]["confusion"] == [[3, 0], [1, 2]]


def test_missing_labels_are_refused_or_dropped_on_request(gainwood):
    text = "x,y\n1,yes\n2,no\n3,\n4,yes\n"
    assert "missing in 1 row (first at line 4)" in gainwood("fit d.csv", 2, d=text).err
    result = json.loads(gainwood("fit d.csv --drop-missing-target --json").out)
    assert (result["classes"], result["notes"]) == (["no", "yes"], ["Left out 1 row with no 'y'."])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fit absent.csv", "Cannot read absent.csv"),
        ("fit header.csv", "has no rows"),
        ("fit d.csv --target nope", "no column 'nope', which --target names"),
        ("fit d.csv --ignore sky", "at least one other"),
        ("fit d.csv --ignore play --target play", "--ignore cannot name it"),
        ("fit d.csv --task regression", "regression needs numbers"),
        ("fit d.csv --cost yes:maybe=2", "'no', 'yes'"),
        ("fit d.csv --class-weight yes=-1", "LABEL=WEIGHT"),
        ("fit d.csv -a c45 --max-leaves 3", "--max-leaves does not apply to c45"),
        ("fit d.csv -o d.csv", "also an input"),
        ("fit d.csv -o header.csv", "-o saves the model"),
        ("fit d.csv -o nowhere/m.json", "no folder nowhere"),
        ("predict m.json d.csv -o ./d.csv", "also an input"),
        ("predict m.json d.csv -o m.json", "also an input"),
        ("predict m.json header.csv", "no column 'sky', which the model needs"),
        ("predict d.csv d.csv", "d.csv"),
        ("predict absent.json d.csv", "absent.json"),
        ("evaluate m.json header.csv", "has no rows"),
    ],
)
def test_bad_input_gives_one_message_and_loses_nothing(gainwood, line, message):
    gainwood("fit d.csv -a id3 -o m.json", d=SKY, header="a,b\n")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    printed = gainwood(line, 2)
    assert printed.out == ""
    assert printed.err.count("\n") == 1
    assert message in printed.err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_predict_passes_cells_through_and_counts_unseen_categories(gainwood):
    gainwood("fit d.csv -a id3 -o m.json", d=SKY)
    printed = gainwood("predict m.json n.csv", n="id,SKY,cost\n007, Fog,1.50\n08,hail,NA\n9,,1e3\n")
    assert printed.out == "id,SKY,cost,prediction\n007, Fog,1.50,no\n08,hail,NA,yes\n9,,1e3,yes\n"
    assert "read ' Fog' as 'fog'" in printed.err
    assert "1 cell with a category not seen in training ('hail')" in printed.err


def test_predict_with_probabilities_and_reasons(gainwood):
    gainwood("fit d.csv -a id3 -o m.json", d=SKY)
    out = gainwood("predict m.json n.csv --proba --why", n="sky,prediction\nhail,old\n").out
    assert (column(out), column(out, "prediction_2")) == (["old"], ["yes"])
    assert float(column(out, "probability_yes")[0]) == pytest.approx(2 / 3)
    assert "hail" in column(out, "why")[0]


@pytest.mark.parametrize("extension", ["csv", "tsv", "xlsx", "parquet", "jsonl"])
def test_predict_writes_each_format(gainwood, extension):
    gainwood("fit d.csv -a id3 -o m.json", d=SKY)
    gainwood(f"predict m.json n.csv -o out.{extension}", n="id,sky,n\n007,sun,1.5\n=A1,fog,2\n")
    assert read_table(f"out.{extension}").rows() == [
        ("007", "sun", 1.5, "yes"),
        ("=A1", "fog", 2, "no"),
    ]


def test_a_tree_of_one_leaf_and_a_table_of_no_rows(gainwood):
    gainwood("fit d.csv -o m.json", d="k,y\n5,yes\n5,yes\n")
    assert column(gainwood("predict m.json d.csv --why --proba").out) == ["yes", "yes"]
    assert "100%" in gainwood("evaluate m.json d.csv").out
    gainwood("fit d.csv -a id3 -o m.json", d=SKY)
    assert gainwood("predict m.json n.csv", n="sky\n").out == "sky,prediction\n"


@pytest.mark.parametrize(
    "cells",
    [
        ["NA", "None", "nan", "EU"],
        ["007", "07", "7"],
        ["1", "two", "3", "four"],
        ["FALSE", "TRUE"],
        ["9007199254740992", "9007199254740993"],
        ["1.0000000000000002", "1.0000000000000004"],
        ["-inf", "1", "2", "inf"],
        ["2031-05-04 10:00:00", "2031-05-04 10:00:01", "NaT"],
        ["2031-05-04T10:00:00+02:00", "2031-05-04T09:00:00Z"],
        ["2031-05-04", "2031-05-05", ""],
        ["9:30", "9:31"],
        ["25:00:00", "26:00:00"],
        ["O'Hara", '"6"" pipe"', '"a,b"', "C:\\new", "晴れ"],
    ],
)
def test_distinct_cells_stay_distinct_from_file_to_prediction(gainwood, cells):
    labels = list("abcde"[: len(cells)])
    rows = "".join(f"{cell},{label}\n" for cell, label in zip(cells, labels, strict=True))
    gainwood("fit d.csv -a id3 -o m.json", d="^x.*$,*\n" + rows)
    assert column(gainwood("predict m.json d.csv --why").out) == labels
    assert re.search("Accuracy +100%", gainwood("evaluate m.json d.csv").out)


@pytest.mark.parametrize("labels", [("3", "7"), ("false", "true"), ("007", "7")])
def test_labels_keep_their_spelling(gainwood, labels):
    gainwood("fit d.csv -a id3 -o m.json", d="k,y\na,{}\nb,{}\n".format(*labels))
    assert tuple(column(gainwood("predict m.json d.csv").out)) == labels


@pytest.mark.parametrize("zone", [None, "Asia/Tokyo"])
def test_stored_times_taken_as_categories_are_recognised_again(gainwood, zone):
    moments = pl.Series([0, 86_400_000]).cast(pl.Datetime("ms", zone))
    pl.DataFrame({"at": moments, "y": ["a", "b"]}).write_parquet("d.parquet")
    gainwood("fit d.parquet -a id3 --categorical at -o m.json")
    assert column(gainwood("predict m.json d.parquet").out) == ["a", "b"]
    gainwood("fit d.parquet -a id3 --target at -o m.json")
    assert re.search("Accuracy +100%", gainwood("evaluate m.json d.parquet").out)


def test_markup_and_escapes_stay_text(gainwood):
    rows = "[bold]k[/],\x1b[2Jy\n" + "[red]a,\x1b]0;no\x07\n\x9b31mb,\u202eyes\n" * 15
    for line in ("fit d.csv -o m.json", "fit d.csv --json", "evaluate m.json d.csv", "rank d.csv"):
        printed = gainwood(line, d=rows)
        assert "[bold]k[/]" in printed.out
        assert not set("\x1b\x07\x9b\u202e") & set(printed.out + printed.err)


def test_rank_gives_the_worked_example(gainwood, examples):
    result = json.loads(gainwood(f"rank {examples / 'liangshan.csv'} --json").out)
    assert result["entropy"] == pytest.approx(0.721928, abs=1e-6)
    gains = [row["information_gain"] for row in result["columns"]]
    assert gains == pytest.approx([0.721928, 0.446439], abs=1e-6)
    assert "0.4464" in gainwood(f"rank {examples / 'liangshan.csv'}").out


def test_a_model_in_place_of_a_table_and_the_reverse_are_named_as_such(gainwood):
    gainwood("fit sky.csv -o model.json", sky=SKY)
    assert "model.json is a saved model" in gainwood("explain model.json", 2).err
    Path("packed.json").write_text(json.dumps(json.loads(Path("model.json").read_bytes())))
    assert "packed.json is a saved model" in gainwood("fit packed.json", 2).err
    assert "sky.csv is a table, but the model" in gainwood("predict sky.csv model.json", 2).err


def test_the_row_numbers_that_pandas_writes_are_not_learnt_from(gainwood):
    rows = "".join(f"{at},{at % 3},{'ab'[at > 5]}\n" for at in range(12))
    printed = gainwood("fit sorted.csv", sorted=",x,y\n" + rows)
    assert "left out as identifiers: index" in printed.err
    assert "index" not in printed.out


def test_the_list_of_commands_has_whole_sentences(gainwood):
    assert "...\n" not in gainwood("--help").out.partition("Commands:")[2]
