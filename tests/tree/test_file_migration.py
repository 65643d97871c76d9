"""Models that commit ad29fb3 saved, on made-up rows, and the answers that they gave there."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import gainwood as gw
from gainwood.tree import model_file

FOLDER = Path(__file__).parent / "models" / "format-1"
ANSWERS = json.loads((FOLDER / "answers.json").read_bytes())


def holds(new, old):
    """Whether `new` has everything that `old` has; it may have more keys."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


@pytest.mark.parametrize("name", ANSWERS)
def test_a_model_of_format_1_gives_the_answers_that_it_gave(name):
    model = gw.load(FOLDER / f"{name}.json")
    rows = pl.read_csv(FOLDER / "rows.csv", try_parse_dates=True)
    for method, expected in ANSWERS[name].items():
        got = getattr(model, method)(rows)
        if got.dtype.kind == "f":
            np.testing.assert_allclose(got, expected, atol=1e-8)
        else:
            assert got.tolist() == expected


@pytest.mark.parametrize("name", ANSWERS)
def test_saving_it_again_writes_format_2_and_loses_nothing(name):
    old = json.loads((FOLDER / f"{name}.json").read_bytes())
    content = model_file.to_json(model_file.load(FOLDER / f"{name}.json"))
    new = json.loads(content)
    assert (old.pop("version"), new["version"]) == (1, 2)
    assert holds(new, old)
    assert model_file.to_json(model_file.from_json(content)) == content


def test_its_parameters_come_back():
    assert gw.load(FOLDER / "costs.json").costs == {("run", "stay"): 5}
    assert gw.load(FOLDER / "class-weight.json").class_weight == {"run": 3, "walk": 0.5}
    assert gw.load(FOLDER / "c45.json").confidence == 0.1
