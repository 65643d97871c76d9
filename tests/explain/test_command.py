"""`gainwood explain`."""

import polars as pl
import pytest

from gainwood.cli import run


@pytest.mark.parametrize(
    ("name", "start"),
    [("a.txt", "How ID3"), ("a.md", "# How"), ("a.tex", "% !TEX"), ("a.html", "<!doctype")],
)
def test_the_format_follows_the_name_of_the_output(examples, tmp_path, name, start):
    assert run(["explain", str(examples / "liangshan.csv"), "-o", str(tmp_path / name)]) == 0
    assert (tmp_path / name).read_text("utf-8").startswith(start)


def test_explain_takes_its_options(examples, capsys):
    options = ["--node", "0", "--base", "10", "--digits", "2", "--lang", "ru", "--rows"]
    assert run(["explain", str(examples / "liangshan.csv"), *options]) == 0
    text = capsys.readouterr().out
    assert "H = -2/10·log10(2/10) - 8/10·log10(8/10) = 0,22\n" in text
    assert "Узел 0" in text
    assert "Узел 1" not in text


def test_a_number_to_predict_gets_the_regression_tree(tmp_path, capsys):
    pl.DataFrame({"x": range(30), "y": [at**1.5 for at in range(30)]}).write_csv(tmp_path / "t.csv")
    assert run(["explain", str(tmp_path / "t.csv"), "--depth", "0"]) == 0
    assert "variance = " in capsys.readouterr().out
