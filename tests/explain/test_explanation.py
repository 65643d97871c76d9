import re
from pathlib import Path

import pytest

from gainwood.errors import InputError
from gainwood.explain import explain
from gainwood.settings import Settings
from support.explained import (
    LEARNERS,
    WEAK,
    example,
    explained,
    words,
)
from support.fitting import fit_tree

SNAPSHOTS = Path(__file__).parent / "snapshots"


@pytest.mark.parametrize("name", ["liangshan", "weather"])
def test_the_examples_match_their_snapshots(examples, name):
    explanation = explained(*example(examples, name), LEARNERS["id3"])
    assert explanation.to_text() == (SNAPSHOTS / f"{name}.txt").read_text("utf-8")


def test_markdown_matches_its_snapshot(examples):
    explanation = explained(*example(examples, "liangshan"), LEARNERS["id3"])
    assert explanation.to_markdown() == (SNAPSHOTS / "liangshan.md").read_text("utf-8")


def test_rows_keep_their_numbers_when_some_weigh_nothing():
    X, y = {"x": ["a", "a", None, "b"]}, list("nnyy")
    text = str(explained(X, y, LEARNERS["id3"], [1, 0, 2, 1], node=0, rows=True))
    rows = [line.split() for line in text.splitlines() if re.match(r" +\d+ ", line)]
    assert rows == [["1", "a", "n", "1"], ["3", "y", "2"], ["4", "b", "y", "1"]]


def test_a_large_tree_is_abridged_unless_more_is_asked_for():
    X, y = {"x": list(range(60))}, [at % 2 for at in range(60)]
    tree = fit_tree(X, y, Settings(algorithm="id3"))
    assert "abridged to 15 of the tree's 119 nodes" in str(explain(tree, X, y))
    for options, nodes in [
        ({"full": True}, list(range(119))),
        ({"depth": 1}, [0, 1, 2]),
        ({"node": 100}, [100]),
        ({"node": [5, 2], "brief": True}, [5, 2]),
    ]:
        assert list(explain(tree, X, y, **options).html_by_node()) == nodes


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"node": 3}, "no node 3"),
        ({"node": "root"}, "no node 'root'"),
        ({"node": 0, "depth": 1}, "not both"),
        ({"depth": -1}, "0 or more"),
        ({"base": 1}, "above 1"),
        ({"digits": 0}, "from 1 to 15"),
        ({"lang": "fr"}, "en, ru, zh"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        explained(*WEAK, LEARNERS["id3"], **options)


@pytest.mark.parametrize(
    ("lang", "path"),
    [
        ("en", "kind = b and (x > 2.5 or missing)"),
        ("ru", "kind = b и (x > 2,5 или пропуск)"),
        ("zh", "kind = b 且 (x > 2.5 或缺失)"),
    ],
)
def test_a_heading_brackets_a_condition_that_has_an_or(lang, path):
    X = {"kind": list("aaaaabbbbb") * 4, "x": [1, 2, 3, 4, None] * 8}
    assert path in words(X, list("mmmmmnnyyy") * 4, LEARNERS["greedy"], lang=lang)
