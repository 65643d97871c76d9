"""No command fills a file with another format than its name promises."""

import pytest

import gainwood as gw
from gainwood.cli import run

COMMANDS = [
    "fit {data}",
    "explain {data}",
    "report {data}",
    "predict {model} {data}",
    "export {model} -f text",
]


@pytest.mark.parametrize("name", ["x.docx", "x.PPTX", "x.jpg", "x.pdf"])
@pytest.mark.parametrize("command", COMMANDS)
def test_a_name_of_another_format_is_refused(command, name, examples, tmp_path, capsys):
    data, model = examples / "weather.csv", tmp_path / "model.json"
    table = gw.read_table(data)
    gw.ID3Classifier().fit(table.drop("play"), table["play"]).save(model)
    arguments = [word.format(data=data, model=model) for word in command.split()]
    assert run([*arguments, "-o", str(tmp_path / name)]) != 0
    assert f"Cannot write {tmp_path / name}" in capsys.readouterr().err
    assert not (tmp_path / name).exists()
