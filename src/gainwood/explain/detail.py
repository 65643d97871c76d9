"""Which nodes an explanation covers, and how much it shows at each."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from numbers import Integral

import numpy as np

from gainwood.errors import InputError
from gainwood.tree.tree import Tree
from gainwood.words.extent import count_down_to

# By default a tree of up to so many nodes is explained whole, and a larger one by its first few.
_MOST_NODES, _FIRST_NODES = 31, 15
# More worked splits than this in all are more than anyone reads.
_MOST_WORKED_SPLITS = 60
_MANY_INNER_NODES = 100


@dataclass(frozen=True)
class Detail:
    """How much to show at each node; None is no limit.

    `is_discreet` keeps back the values of a rival split that would point at single rows.
    At a node with less than `minor_share` of the rows, rivals are given by their scores alone.
    """

    worked_splits: int | None = None
    listed_splits: int | None = None
    terms: int | None = None
    rows: int | None = None
    is_discreet: bool = False
    minor_share: float = 0.0
    candidates: int | None = None
    pruning_steps: int | None = None


_BRIEF = Detail(
    worked_splits=1,
    listed_splits=5,
    terms=8,
    rows=10,
    is_discreet=True,
    candidates=10,
    pruning_steps=10,
)
_BRIEFEST = replace(_BRIEF, minor_share=0.05)
_ABRIDGED = Detail(
    worked_splits=2, listed_splits=8, terms=20, rows=50, candidates=50, pruning_steps=10
)
_AMPLE = Detail(
    worked_splits=_MOST_WORKED_SPLITS,
    listed_splits=1000,
    terms=50,
    rows=50,
    candidates=200,
    pruning_steps=20,
)


def choose_nodes(
    tree: Tree, node: int | Iterable[int] | None, depth: int | None, *, full: bool = False
) -> list[int]:
    """The given nodes, or those down to `depth`, or else all, or the first of many."""
    n_nodes = len(tree.nodes)
    if node is not None and depth is not None:
        raise InputError("Give a node or a depth, not both.")
    if depth is not None:
        return list(range(count_down_to(tree, depth, "depth")))
    if node is None:
        return list(range(n_nodes if full or n_nodes <= _MOST_NODES else _FIRST_NODES))
    nodes = list(node) if isinstance(node, Iterable) and not isinstance(node, str) else [node]
    for each in nodes:
        if not isinstance(each, Integral) or not 0 <= int(each) < n_nodes:
            raise InputError(f"There is no node {each!r}: this tree's are 0 to {n_nodes - 1}.")
    return list(dict.fromkeys(map(int, nodes)))


def choose_detail(tree: Tree, nodes: list[int], *, full: bool, brief: bool) -> Detail:
    """As much as is asked for, or as can be read of so many nodes."""
    if full:
        return Detail()
    n_inner = np.count_nonzero(tree.nodes.n_children[nodes])
    if brief:
        return _BRIEF if n_inner <= _MANY_INNER_NODES else _BRIEFEST
    is_short = len(nodes) == 1 or n_inner * len(tree.schema.columns) <= _MOST_WORKED_SPLITS
    return _AMPLE if is_short else _ABRIDGED
