"""A tree as nested lists of "if ... then ... otherwise", the form that SQL and Python share."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gainwood.runtime.memory import Ints
from gainwood.tree.conditions import Condition, branch_conditions
from gainwood.tree.tree import NO_BRANCH, Nodes, Tree

_LEVELS_IN_TREE_ORDER = 8
"""A subtree that ends within this many levels of nesting keeps the order of its branches."""


class ArmKind(Enum):
    """What becomes of the rows that take an arm."""

    DESCEND = auto()
    STOP = auto()
    DIVIDE = auto()


class Arm(NamedTuple):
    """One way out of a node. Every cell takes exactly one of a node's arms."""

    condition: Condition
    kind: ArmKind
    node: int
    """Where the rows go on from, stop or divide."""
    unlisted: bool = False
    """The arm takes the values that are not among the condition's categories."""
    meets_missing: bool = True
    """False where earlier tests have already taken every missing value in the column elsewhere."""


class Step(NamedTuple):
    """One entry of a list: rows that pass all of `tests` take `arm`. With none, the list ends.

    After an arm that descends come the steps of its own list, one level deeper.
    """

    level: int
    tests: tuple[Arm, ...]
    arm: Arm


def node_arms(tree: Tree, node: int, ends: NDArray[np.bool_], *, divide: bool) -> list[Arm]:
    """Missing values that have no branch, then the branches, then categories that have none.

    Rows stop at the children marked in `ends`. With `divide`, missing values follow C4.5's rule.
    """
    nodes = tree.nodes
    conditions = branch_conditions(tree, node)
    column = conditions[0].column
    arms = [
        Arm(condition, ArmKind.STOP if ends[child] else ArmKind.DESCEND, child)
        for child, condition in zip(nodes.children(node), conditions, strict=True)
    ]
    missing_stays = int(nodes.missing_branch[node]) == NO_BRANCH
    has_categories = column.kind == "category"
    if has_categories:
        listed = tuple(value for condition in conditions for value in condition.categories or ())
        others = Condition(column, missing=missing_stays and not divide, categories=listed)
        arms.append(Arm(others, ArmKind.STOP, node, unlisted=True))
    if missing_stays and (divide or not has_categories):
        missing = Condition(column, missing=True, present=False)
        arms.append(Arm(missing, ArmKind.DIVIDE if divide else ArmKind.STOP, node))
    return sorted(arms, key=lambda arm: arm.condition.present)


def note_missing(arms: list[Arm], meets_missing: bool = True) -> list[Arm]:
    """Tell each arm whether a missing value can still reach it, in this order."""
    noted = []
    for arm in arms:
        noted.append(arm if meets_missing else arm._replace(meets_missing=False))
        meets_missing = meets_missing and not arm.condition.missing
    return noted


def subtree_max(nodes: Nodes, values: NDArray[Any]) -> NDArray[Any]:
    """For each node, the largest of `values` at or below it."""
    largest = values.copy()
    for level in nodes.levels[:0:-1]:
        np.maximum.at(largest, nodes.parent[level], largest[level])
    return largest


def _heights(nodes: Nodes) -> Ints:
    """For each node, the most tests that a row can meet from there on."""
    height: Ints = subtree_max(nodes, nodes.depth) - nodes.depth
    return height


class Outline:
    """Lays a tree out with little nesting, since parsers allow from 10 to 100 levels.

    The last arm of a node needs no list of its own: its tests carry on in the same list. A deep
    subtree puts its largest branch last, so nesting stays near the logarithm of the leaves. Past
    `most_levels`, a list is merged into the one above, with its arm's test repeated on each entry.

    Parameters
    ----------
    divide
        Give missing values that C4.5 divides an arm of their own.
    answer
        What an arm that does not descend will print. Missing values that get the same as a list's
        last arm are then left to it.
    """

    def __init__(
        self,
        tree: Tree,
        *,
        divide: bool = False,
        most_levels: float = math.inf,
        ends: NDArray[np.bool_] | None = None,
        answer: Callable[[Arm], str] | None = None,
    ) -> None:
        self._tree, self._divide, self._most_levels = tree, divide, most_levels
        self._ends = tree.nodes.is_leaf if ends is None else ends
        self._answer = answer
        self._heights = _heights(tree.nodes).tolist()
        self._leaves = tree.nodes.sum_over_leaves(np.ones(len(tree.nodes), np.int64)).tolist()

    def __iter__(self) -> Iterator[Step]:
        """The steps in reading order. The root must not be an end."""
        # Each entry also has the columns that cannot hold a missing value after its arm.
        waiting = self._entries(0, 0, (), frozenset())
        while waiting:
            step, filled = waiting.pop()
            level, tests, arm = step
            if arm.kind is not ArmKind.DESCEND:
                yield step
            elif tests and level + 1 < self._most_levels:
                yield step
                waiting += self._entries(arm.node, level + 1, (), filled)
            else:
                waiting += self._entries(arm.node, level, tests, filled)

    def _entries(
        self, node: int, level: int, guards: tuple[Arm, ...], filled: frozenset[int]
    ) -> list[tuple[Step, frozenset[int]]]:
        """A node's steps, last first."""
        column = int(self._tree.nodes.column[node])
        meets_missing = column not in filled
        last, *tested = reversed(
            note_missing(self._ordered(node, level, meets_missing), meets_missing)
        )
        steps = [Step(level, guards, last), *(Step(level, (*guards, arm), arm) for arm in tested)]
        without_missing = filled | {column} if meets_missing else filled
        return [(step, filled if step.arm.condition.missing else without_missing) for step in steps]

    def _ordered(self, node: int, level: int, meets_missing: bool) -> list[Arm]:
        arms = node_arms(self._tree, node, self._ends, divide=self._divide)
        # A list needs a test and a last arm, so only a third arm can be done without.
        if not meets_missing and len(arms) > 2:
            arms = [arm for arm in arms if arm.condition.present]
        if level + self._heights[node] > _LEVELS_IN_TREE_ORDER:
            sizes = [self._leaves[arm.node] * (arm.kind is ArmKind.DESCEND) for arm in arms]
            arms.append(arms.pop(max(range(len(arms)), key=lambda at: (sizes[at], at))))
        first, last = arms[0], arms[-1]
        if (
            self._answer
            and len(arms) > 2
            and not first.condition.present
            and ArmKind.DESCEND not in (first.kind, last.kind)
            and self._answer(first) == self._answer(last)
        ):
            return [*arms[1:-1], last._replace(condition=replace(last.condition, missing=True))]
        return arms
