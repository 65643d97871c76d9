"""The tables that ship in the package, and the notebook."""

import ast
import json
from typing import get_args, get_type_hints

import pytest

import gainwood as gw
from gainwood.cli import run


def test_every_example_loads_by_name_and_as_a_file(examples):
    names = get_args(get_type_hints(gw.example)["name"])
    assert list(names) == sorted(path.stem for path in examples.glob("*.csv"))
    for name in names:
        X, y = gw.example(name)
        assert X.with_columns(y).equals(gw.read_table(examples / f"{name}.csv"))
        assert X.with_columns(y).equals(gw.read_table(f"example:{name}"))


def test_commands_read_an_example_from_any_folder(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert run(["fit", "example:weather", "-a", "id3", "-o", "model.json"]) == 0
    assert run(["predict", "model.json", "example:weather", "-o", "answers.csv"]) == 0
    assert gw.read_table("answers.csv").height == 14
    assert run(["evaluate", "model.json", "example:weather"]) == 0
    assert run(["rank", "example:../reading"]) == 2
    assert "Choose from liangshan, loans, " in capsys.readouterr().err


def test_a_real_file_comes_before_an_example(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "example:weather").write_text("a,b\nx,y\n")
    assert gw.read_table("example:weather").columns == ["a", "b"]
    with pytest.raises(gw.InputError, match="no example 'iris'"):
        gw.example("iris")


def test_the_notebook_installs_gainwood_and_runs(examples):
    notebook = json.loads((examples / "tutorial.ipynb").read_text("utf-8"))
    install, *cells = notebook["cells"]
    assert install["source"][0].startswith('%pip install --quiet "git+')
    names, shown = {}, None
    for cell in (cell for cell in cells if cell["cell_type"] == "code"):
        module = ast.parse("".join(cell["source"]))
        last = module.body.pop() if isinstance(module.body[-1], ast.Expr) else None
        exec(compile(module, cell["id"], "exec"), names)
        shown = last and eval(compile(ast.Expression(last.value), cell["id"], "eval"), names)
    assert "outlook wins with the largest gain, 0.247" in shown._repr_html_()
