"""Small random tables whose tree takes two splits to grow by hand."""

import random
from collections.abc import Iterator
from itertools import product

import polars as pl

from gainwood.errors import InputError
from gainwood.explain.arithmetic import work_out
from gainwood.explain.working import Working
from gainwood.learn import learn_tree
from gainwood.settings import Settings
from gainwood.table.encode import encode_training
from gainwood.table.encoded import Training
from gainwood.tree.tree import Tree
from gainwood.words.catalogue import messages

# A smaller lead could vanish, or change sides, in a student's rounding to two decimals.
_LEAST_LEAD = 0.03
_N_SPLITS = 2
_MOST_TRIES = 3000


def exercise_tables(
    seed: str, n_rows: int, n_columns: int, settings: Settings, lang: str, *, has_tie: bool
) -> Iterator[pl.DataFrame]:
    """Tables for one seed, of which the first will nearly always do.

    The tree of each has two splits and pure leaves. At each split the best column has a clear
    lead or, with `has_tie`, it ties exactly at one of them.
    """
    words = messages(lang, "exercise")
    columns = [text.split(", ") for text in words["column"].values()][:n_columns]
    target, *labels = words["target"].split(", ")
    names, sizes = [name for name, *_ in columns], [len(column) - 1 for column in columns]
    chance = random.Random(seed)
    for _ in range(_MOST_TRIES):
        rows, classes = _planted(chance, sizes, n_rows)
        if any(
            len(set(cells)) < size
            for cells, size in zip(zip(*rows, strict=True), sizes, strict=True)
        ):
            continue
        cells = [
            [*(column[1 + at] for column, at in zip(columns, row, strict=True)), labels[label]]
            for row, label in zip(rows, classes, strict=True)
        ]
        table = pl.DataFrame(cells, schema=[*names, target], orient="row")
        if _suits(*solve(table, settings), has_tie):
            yield table
    raise InputError(
        f"No more tables of {n_rows} rows and {n_columns} columns could be found. Give "
        f"{'fewer --rows' if has_tie else 'more --rows'}, or more --columns."
    )


def solve(table: pl.DataFrame, settings: Settings) -> tuple[Tree, Training]:
    """The tree of a table whose last column is the target."""
    training = encode_training(table[:, :-1], table.to_series(-1))
    return learn_tree(training, settings), training


def _planted(
    chance: random.Random, sizes: list[int], n_rows: int
) -> tuple[list[tuple[int, ...]], list[int]]:
    """Rows, which differ as far as they can, and the classes that a random tree gives them.

    Only `random()` is used, whose sequence Python keeps the same from one version to the next.
    """

    def shuffled(count: int) -> list[int]:
        return sorted(range(count), key=lambda _: chance.random())

    def mixed_classes(count: int) -> list[int]:
        first = chance.random() < 0.5
        return [(at + first) % 2 for at in shuffled(count)]

    possible = list(product(*map(range, sizes)))
    possible *= -(-n_rows // len(possible))
    rows = [possible[at] for at in shuffled(len(possible))[:n_rows]]
    root, below, *_ = shuffled(len(sizes))
    divided, *others = shuffled(sizes[root])
    settled = dict(zip(others, mixed_classes(len(others)), strict=True))
    deeper = mixed_classes(sizes[below])
    return rows, [
        deeper[row[below]] if row[root] == divided else settled[row[root]] for row in rows
    ]


def _suits(tree: Tree, training: Training, has_tie: bool) -> bool:
    nodes = tree.nodes
    inner = (~nodes.is_leaf).nonzero()[0].tolist()
    if len(inner) != _N_SPLITS or nodes.counts[nodes.is_leaf].min(axis=1).any():
        return False
    leads = [(lead, each.tie) for each in work_out(tree, training, inner) for lead in _leads(each)]
    n_ties = sum(abs(lead) <= tie for lead, tie in leads)
    return n_ties == has_tie and sum(lead < _LEAST_LEAD for lead, _ in leads) == n_ties


def _leads(working: Working) -> Iterator[float]:
    """How far the winner is ahead of each other column."""
    winner = working.winner
    assert winner is not None
    return (winner.merit - split.merit for split in working.splits if split is not winner)
