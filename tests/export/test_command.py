import sys
from typing import get_args

import pytest

import gainwood as gw
from gainwood.cli import run
from gainwood.cli.export import Format

MARKS = {
    "text": b"outlook",
    "rules": b"1. if outlook",
    "svg": b"<svg",
    "png": b"\x89PNG",
    "pdf": b"%PDF",
    "html": b"<html",
    "dot": b"digraph",
    "mermaid": b"flowchart",
    "tikz": b"tikzpicture",
    "sql": b"CASE",
    "python": b"def predict(row):",
    "onnx": b"LabelEncoder",
}


@pytest.fixture(scope="module")
def model(examples, tmp_path_factory):
    path = tmp_path_factory.mktemp("export") / "model.json"
    table = gw.read_table(examples / "weather.csv")
    gw.ID3Classifier().fit(table[:, :-1], table[:, -1]).save(path)
    return str(path)


@pytest.mark.parametrize("form", get_args(Format))
def test_every_format_is_written_to_a_file(form, model, tmp_path):
    assert run(["export", model, "--format", form, "-o", str(tmp_path / "out")]) == 0
    assert MARKS[form] in (tmp_path / "out").read_bytes()


def test_the_files_name_suggests_the_format(model, tmp_path):
    assert run(["export", model, "-o", str(tmp_path / "tree.PY")]) == 0
    assert (tmp_path / "tree.PY").read_text(encoding="utf-8") == gw.load(model).to_python()


def test_text_goes_to_standard_output_with_its_options(model, capsys):
    assert run(["export", model, "--max-depth", "1"]) == 0
    assert capsys.readouterr().out.strip() == gw.load(model).to_text(max_depth=1).strip()
    assert run(["export", model, "--dialect", "postgres", "--select", "leaf"]) == 0
    assert capsys.readouterr().out == gw.load(model).to_sql("postgres", output="leaf") + "\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--format", "sql", "--max-depth", "1"], "--max-depth does not apply to sql"),
        (["--format", "svg", "--dialect", "mysql"], "--dialect does not apply to svg"),
        (["--format", "sql", "--dialect", "oracle"], "no SQL dialect 'oracle'"),
        (["-o", "tree.what"], "suggests no format"),
    ],
)
def test_a_mistake_gets_one_message_and_no_file(
    arguments, message, model, capsys, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    assert run(["export", model, *arguments]) == 2
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_the_model_is_not_overwritten(model, capsys):
    assert run(["export", model, "--format", "sql", "-o", model]) == 2
    assert "also an input" in capsys.readouterr().err


def test_onnx_without_its_package_says_what_to_install(model, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnx", None)
    monkeypatch.delitem(sys.modules, "gainwood.export.onnx", raising=False)
    assert run(["export", model, "--format", "onnx"]) == 2
    assert "pip install onnx" in capsys.readouterr().err
