"""What `fit` and `evaluate` say of a tree's quality, on tables that once flattered it."""

import datetime as dt
import json
import re
import shlex

import numpy as np
import polars as pl
import pytest

import gainwood as gw
from gainwood.cli import run
from gainwood.words.values import LINE_WIDTH, display_width


@pytest.fixture
def gainwood(capsys, tmp_path, monkeypatch):
    """Run a command line in a scratch folder; keywords are tables to write there first."""
    monkeypatch.chdir(tmp_path)

    def command(line, status=0, **tables):
        for name, table in tables.items():
            pl.DataFrame(table).write_csv(f"{name}.csv")
        actual = run(shlex.split(line))
        printed = capsys.readouterr()
        assert actual == status, printed.err
        if "--json" in line:
            return json.loads(printed.out)
        return printed.err if status else printed.out

    return command


def unwrapped(text):
    return " ".join(text.split())


def score(result, name):
    return next(score for score in result["quality"]["scores"] if score["name"] == name)


def customers(seed=0, n_rows=400):
    rng = np.random.default_rng(seed)
    income, late = rng.integers(1_000, 5_000, n_rows), rng.random(n_rows) < 0.3
    return pl.DataFrame(
        {
            "month": rng.integers(1, 11, n_rows),
            "shop": rng.integers(0, 8, n_rows),
            "income": income,
            "late": late,
            "left": (rng.random(n_rows) < 0.05 + 0.6 * (income < 2_000) + 0.3 * late) * 1,
        }
    )


@pytest.mark.parametrize("algorithm", ["auto", "id3"])
def test_repeated_rows_of_noise_score_about_one_half(gainwood, algorithm):
    rng = np.random.default_rng(0)
    table = pl.DataFrame(rng.integers(0, 100, (60, 3))).with_columns(y=rng.random(60) < 0.5)
    result = gainwood(f"fit d.csv -a {algorithm} --json", d=pl.concat([table] * 4))
    accuracy = score(result, "accuracy")["tree"]
    assert accuracy["low"] < 0.5 < accuracy["high"] < 0.85
    assert result["quality"]["verdict"] != "better"
    assert "180 rows are copies" in gainwood(f"fit d.csv -a {algorithm} -o m.json")
    assert "180 rows are copies" in gainwood("evaluate m.json d.csv")


def test_repeated_customers_are_not_learnt_by_heart(gainwood):
    rng = np.random.default_rng(0)
    who = np.arange(150).repeat(6)
    table = {
        "customer_id": who + 10_000,
        "age": rng.integers(18, 70, 150)[who],
        "income": rng.integers(20, 120, 150)[who] * 1_000,
        "spend": rng.exponential(80, 900).round(2),
        "churn": (rng.random(150) < 0.3)[who],
    }
    result = gainwood("fit d.csv --json", d=table)
    assert result["importances"]["customer_id"] == 0
    assert result["quality"]["division"]["group"] == "customer_id"
    assert result["quality"]["verdict"] != "better"
    assert score(result, "accuracy")["tree"]["low"] < score(result, "accuracy")["baseline"]


def test_the_estimate_of_a_wide_table_is_of_the_saved_tree():
    rng = np.random.default_rng(0)
    X = rng.random((4_000, 520), np.float32)
    y = (X[:, 0] > 0.5) != (rng.random(4_000) < 0.3)
    model = gw.TreeClassifier().fit(X[:2_000], y[:2_000])
    claimed = model.assess(X[:2_000], y[:2_000]).score("accuracy").tree
    assert claimed.low <= model.score(X[2_000:], y[2_000:]) <= claimed.high


def test_a_date_that_only_one_class_has_is_named_as_a_leak(gainwood):
    table = customers()
    closed = [
        dt.date(2031, 1, 1) + dt.timedelta(row) if left and row % 10 else None
        for row, left in enumerate(table["left"])
    ]
    printed = gainwood("fit d.csv -t left", d=table.with_columns(closed=pl.Series(closed)))
    assert re.search(r"“closed” looks like a leak .* filled in for \d\d", unwrapped(printed))


def test_a_column_twelve_times_larger_is_named_as_shifted(gainwood):
    later = customers(1).with_columns(pl.col("income") * 12)
    fitted = gainwood("fit d.csv -o m.json --test later.csv", d=customers(), later=later)
    for printed in (fitted, gainwood("evaluate m.json later.csv")):
        assert "The column “income” has shifted" in printed
    result = gainwood("evaluate m.json later.csv --json")
    assert [shift["column"] for shift in result["shift"]["columns"]] == ["income"]
    assert sum(segment["new_rows"] for segment in result["segments"]) == 400
    assert "has shifted" not in gainwood("evaluate m.json same.csv", same=customers(1))


def test_a_test_file_gives_the_scores_of_evaluate(gainwood):
    tables = {"d": customers(), "later": customers(1)}
    fitted = gainwood("fit d.csv -o m.json --test later.csv --group shop --json", **tables)
    evaluated = gainwood("evaluate m.json later.csv --group shop --json")
    assert fitted["quality"]["scores"] == evaluated["quality"]["scores"]
    for one, other in zip(fitted["segments"], evaluated["segments"], strict=True):
        assert (one["rate"], one["new_low"]) == (other["rate"], other["new_low"])
    assert fitted["quality"]["division"]["seen_rows"] == 400


def test_groups_and_times_are_not_tested_and_agree_with_python(gainwood):
    table = customers()
    result = gainwood("fit d.csv --group shop --time month --json", d=table)
    assert [column["name"] for column in result["columns"]] == ["income", "late"]
    X, y = table.select("income", "late"), table["left"]
    quality = gw.TreeClassifier().fit(X, y).assess(X, y, groups=table["shop"], time=table["month"])
    assert (quality.method, quality.division.scored_from) == ("later rows", "9")
    assert score(result, "auc")["tree"]["low"] == pytest.approx(quality.score().tree.low)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("d.csv --group nobody", "no column 'nobody', which --group names"),
        ("d.csv --time left -t left", "both --target and --time"),
        ("d.csv --time month --test d.csv", "Give one of them"),
        ("d.csv --test absent.csv", "absent.csv"),
        ("d.csv --test short.csv", "short.csv has no column 'late'"),
        ("d.csv --test short.csv -o short.csv", "also an input"),
        ("'d*.csv' --group shop", "give that as --test"),
    ],
)
def test_options_that_cannot_work_are_refused(gainwood, options, message):
    assert message in gainwood(f"fit {options}", 2, d=customers(), short=customers().drop("late"))


@pytest.mark.parametrize("lang", ["ru", "zh"])
@pytest.mark.parametrize("options", ["", "-t 2", "-t 1 --task classification -a c45"])
def test_no_english_is_left_and_lines_fit(gainwood, lang, options):
    def numbered(table):
        table = table.with_columns(pl.col("late") * 1)
        return table.rename(lambda name: str(table.columns.index(name)))

    later = customers(1).with_columns(pl.col("income", "month") * 12)
    fit = f"fit d.csv --lang {lang} --max-depth 2 {options}"
    printed = gainwood(f"{fit} --test e.csv", d=numbered(customers()), e=numbered(later))
    printed += gainwood(f"{fit} --group 0 --time 0")
    assert set(re.findall("[A-Za-z]{2,}", printed)) <= {"AUC", "KS", "RMSE", "MAE", "json"}
    quality = printed[printed.rindex("Качество" if lang == "ru" else "质量") :]
    assert max(map(display_width, quality.splitlines())) <= LINE_WIDTH


def test_survey_weights_do_not_narrow_a_segments_interval(gainwood):
    table = customers().drop("month", "shop")
    plain = gainwood("fit d.csv -a cart --max-depth 1 --json", d=table)
    weighted = gainwood(
        "fit d.csv -a cart --max-depth 1 --json -t left --weight w", d=table.with_columns(w=900.5)
    )
    assert weighted["segments"][0]["low"] == pytest.approx(plain["segments"][0]["low"], abs=0.01)
