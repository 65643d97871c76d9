"""`gainwood edit`, `--ordered` and `--monotonic`."""

import json
from pathlib import Path

import pytest

import gainwood as gw
from gainwood.cli import run


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def gainwood(capsys):
    def command(*arguments, status=0):
        assert run(list(arguments)) == status
        printed = capsys.readouterr()
        return printed.out + printed.err

    return command


def write(name, *lines):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("\n".join(lines) + "\n", encoding="utf-8")


@pytest.mark.parametrize(
    "options", [[], ["-a", "cart"], *(["-a", x, "--ordered", "score_band"] for x in ("id3", "c45"))]
)
@pytest.mark.parametrize("data", ["parts/bands.csv", "parts"])
def test_bands_that_training_never_saw_are_placed(gainwood, options, data):
    lows = [600, 620, 640, 660, 680, 700, 720, 760] * 4
    rows = [f"{low}-{low + 19},{'yes' if low >= 700 else 'no'}" for low in lows]
    write("parts/bands.csv", "score_band,approved", *rows)
    write("new.csv", "score_band", "740-759", "780-799", "580-599")
    assert "score_band ≥ 700-719" in gainwood("fit", data, *options, "-o", "model.json")
    answers = gainwood("predict", "model.json", "new.csv").splitlines()[1:]
    assert answers == ["740-759,yes", "780-799,yes", "580-599,no"]


@pytest.mark.parametrize("data", ["parts/codes.csv", "parts"])
def test_numbers_can_be_given_another_order(gainwood, data):
    write("parts/codes.csv", "code,y", *["9,a", "1,a", "2,b", "3,b"] * 10)
    assert "code ≤ 1" in gainwood("fit", data, "--ordered", "code=9,1,2,3,4", "-o", "model.json")
    assert list(gw.load("model.json").predict({"code": [9, 4]})) == ["a", "b"]


def test_monotonic(gainwood):
    text = gainwood("fit", "example:loans", "--monotonic", "income=down", "--no-quality")
    assert "outcome = default never rises with income" in text
    assert "COLUMN=up" in gainwood("fit", "example:loans", "--monotonic", "income", status=2)
    refused = gainwood("fit", "example:loans", "--monotonic", "income=up", "-a", "c45", status=2)
    assert "no monotonic constraints" in refused


def test_steps_are_taken_in_order_with_values_as_the_table_writes_them(gainwood):
    rows = [
        f"{n}.000,50 €;{'abc'[n % 3]};{n % 2 == 0};{n % 28 + 1}.02.2031;{n > 20}"
        for n in range(1, 41)
    ]
    write("t.csv", "net pay;kind;even;day;y", *rows)
    gainwood("fit", "t.csv", "-a", "cart", "--no-quality", "-o", "model.json")
    steps = ["split 0 'net pay' at 10.000", "split 2 kind groups a,c", "prune 2", "undo"]
    steps += [
        "split 1 even groups true",
        "split 5 day at 20.02.2031",
        "move 0 at 12.000",
        "candidates 2",
    ]
    text = gainwood("edit", "model.json", "t.csv", *steps, "-o", "new.json")
    for line in ("net pay ≤ 12,000", "kind in {a, c}", "even = true", "day ≤ 2031-02-20", "Node 2"):
        assert line in text
    assert gw.load("new.json").get_n_leaves() == 5
    assert gw.load("new.json").apply(gw.read_table("t.csv")[:2]).tolist() == [4, 3]


def test_other_rows_need_recount(gainwood):
    gainwood("fit", "example:weather", "-a", "id3", "-o", "model.json")
    gw.read_table("example:weather")[:9].write_csv("part.csv")
    assert "--recount" in gainwood("edit", "model.json", "part.csv", "-o", "new.json", status=2)
    assert not Path("new.json").exists()
    printed = gainwood("edit", "model.json", "part.csv", "--recount", "--json", "-o", "new.json")
    rules = json.JSONDecoder().raw_decode(printed)[0]["rules"]
    assert [rule["rows"] for rule in rules] == [2, 2, 1, 3, 1]
    assert "edited or recounted" in gainwood("report", "new.json", "part.csv")


@pytest.mark.parametrize(
    ("step", "message"),
    [("cut 0", "cannot be read"), ("prune x", "cannot be read"), ("prune 99", "no node 99")],
)
def test_a_wrong_step_is_named(gainwood, step, message):
    gainwood("fit", "example:weather", "-a", "id3", "-o", "model.json")
    text = gainwood("edit", "model.json", "example:weather", step, status=2)
    assert message in text
    assert step in text
