"""`gainwood report`."""

import polars as pl
import pytest

from gainwood.cli import run
from support.pictured import unpacked


def test_the_command_writes_the_page(examples, tmp_path, capsys):
    output = tmp_path / "report.html"
    assert run(["report", str(examples / "weather.csv"), "-a", "id3", "-o", str(output)]) == 0
    assert capsys.readouterr().out == ""
    assert "0.2467" in unpacked(output.read_text("utf-8"))["arithmetic"]["0"]


def test_the_command_prints_to_a_pipe_but_not_to_a_terminal(examples, capsys, monkeypatch):
    assert run(["report", str(examples / "weather.csv")]) == 0
    assert capsys.readouterr().out.startswith("<!doctype html>")
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    assert run(["report", str(examples / "weather.csv")]) == 2
    assert "-o report.html" in capsys.readouterr().err


def test_the_command_does_not_overwrite_its_table(examples, tmp_path):
    table = tmp_path / "weather.csv"
    table.write_bytes((examples / "weather.csv").read_bytes())
    assert run(["report", str(table), "-o", str(table)]) == 2
    assert table.read_bytes() == (examples / "weather.csv").read_bytes()


@pytest.fixture
def months(examples, tmp_path):
    """Loans with a branch and a month: the earlier ones, and the later with larger incomes."""
    loans = pl.read_csv(examples / "loans.csv").with_row_index("at")
    loans = loans.select(
        (pl.col("at") % 40).alias("branch"), (pl.col("at") // 40).alias("month"), pl.exclude("at")
    )
    loans[:300].write_csv(tmp_path / "early.csv")
    loans[300:].write_csv(tmp_path / "late.csv")
    return tmp_path / "early.csv", tmp_path / "late.csv"


def test_rows_are_kept_from_the_tree_by_group_time_or_file(report, months):
    early, late = months
    fit = early, "-a", "c45", "--ignore", "loan_id"
    assert "“branch”" in report(*fit, "--group", "branch")
    assert "with “month” from 6 on" in report(*fit, "--time", "month")
    page = report(*fit, "--test", late, "--group", "branch")
    assert "Test rows: Rate of" in page
    assert "belong to a training group" in page


def test_a_saved_model_is_reported_on_its_own_table_or_a_new_one(report, months, tmp_path, capsys):
    (early, late), model = months, tmp_path / "model.json"
    assert run(["fit", str(early), "-a", "c45", "--ignore", "loan_id", "-o", str(model)]) == 0
    assert unpacked(report(model, early))["arithmetic"]
    assert "Population stability index" in report(model, late)
    assert "Новые данные" in report(model, late, "--lang", "ru")
    assert run(["report", str(model), str(late), "--max-depth", "2"]) == 2
    assert "not fitted again" in capsys.readouterr().err
