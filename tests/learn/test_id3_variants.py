"""ID3 with rows divided at gaps, and with the branches that no row takes."""

import numpy as np
import pytest

import gainwood as gw
from gainwood.cli import run

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.mark.parametrize("divide_missing", [False, True])
def test_empty_branches_change_no_prediction(divide_missing):
    rng = np.random.default_rng(0)
    X, others = ({name: rng.choice([*"pqrst", None], 60) for name in "abc"} for _ in range(2))
    y = rng.integers(0, 2, 60)
    plain = gw.ID3Classifier(divide_missing=divide_missing).fit(X, y)
    drawn = gw.ID3Classifier(divide_missing=divide_missing, empty_branches=True).fit(X, y)
    assert (drawn.tree_.nodes.weight == 0).any()
    assert drawn.predict_proba(others) == pytest.approx(plain.predict_proba(others))


def test_a_gap_is_divided_in_fitting_and_in_predicting():
    model = gw.ID3Classifier(divide_missing=True).fit({"x": [*"aaab", None]}, list("nnnyy"))
    assert model.tree_.nodes.counts.tolist() == [[3, 2], [3, 0.75], [0, 1.25]]
    assert model.predict_proba({"x": [None]})[0] == pytest.approx([0.6, 0.4])


def test_every_output_takes_a_leaf_with_no_rows(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.csv").write_text("a,b,y\n" + "p,u,n\np,v,y\nq,u,y\nq,v,y\nq,w,y\nq,u,y\n" * 5)
    options = ["-a", "id3", "--empty-branches", "--prefer", "a"]
    commands = [["fit", "t.csv", "-o", "m.json", *options], ["evaluate", "m.json", "t.csv"]]
    commands += [[name, "t.csv", *options] for name in ("explain", "report")]
    commands += [["export", "m.json", "-f", form] for form in ("rules", "svg", "dot", "tikz")]
    for command in commands:
        assert run(command) == 0
        printed = capsys.readouterr().out
        assert "nan" not in printed.replace("%", " ").split()
        assert command[0] != "fit" or "b = w → n  (0 rows)" in printed


def test_the_variants_are_id3s_and_a_preferred_column_wins_a_tie(tmp_path, capsys):
    assert run(["fit", "example:weather", "-a", "cart", "--empty-branches"]) == 2
    assert run(["fit", "example:weather", "--prefer", "play"]) == 2
    (tmp_path / "t.csv").write_text("a,b,y\np,u,n\nq,v,y\n")
    assert run(["fit", str(tmp_path / "t.csv"), "-a", "id3", "--prefer", "b"]) == 0
    assert "b = u → n" in capsys.readouterr().out
