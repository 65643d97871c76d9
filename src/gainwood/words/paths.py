"""The ways through a tree: what a row must meet to reach a node."""

from dataclasses import dataclass

from gainwood.table.schema import Category, Column
from gainwood.tree.conditions import Condition, branch_conditions
from gainwood.tree.tree import NO_BRANCH, Test, Tree


@dataclass(frozen=True)
class Unlisted:
    """The cells of a column that are none of `categories`; an empty one passes if `missing`."""

    column: Column
    categories: tuple[Category, ...]
    missing: bool


class Paths:
    """``paths[node]`` has one merged condition a column, by the column's position in the schema.

    Only the nodes that are asked about are worked out.
    """

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._known: dict[int, dict[int, Condition]] = {0: {}}
        self._branches: dict[int, list[Condition]] = {}

    def __getitem__(self, node: int) -> dict[int, Condition]:
        nodes, known = self._tree.nodes, self._known
        ancestor, ancestors = node, []
        while ancestor not in known:
            ancestor = int(nodes.parent[ancestor])
            ancestors.append(ancestor)
        for ancestor in reversed(ancestors):
            above, column = known[ancestor], int(nodes.column[ancestor])
            conditions = self.branches(ancestor)
            for child, condition in zip(nodes.children(ancestor), conditions, strict=True):
                merged = above[column].and_below(condition) if column in above else condition
                known[child] = {**above, column: merged}
        return known[node]

    def branches(self, node: int) -> list[Condition]:
        """A node's `branch_conditions`, made once."""
        if node not in self._branches:
            self._branches[node] = branch_conditions(self._tree, node)
        return self._branches[node]

    def left_over(self, node: int) -> Condition | Unlisted | None:
        """The cells that can reach an inner node and have no branch there, if any can."""
        tree, at = self._tree, int(self._tree.nodes.column[node])
        column = tree.schema.columns[at]
        before = self[node].get(at) or Condition(column, missing=True)
        stops_missing = int(tree.nodes.missing_branch[node]) == NO_BRANCH and not tree.divides_rows
        missing = before.missing and stops_missing
        if int(tree.nodes.test[node]) == Test.CATEGORIES and before.present:
            branches = self.branches(node)
            listed = dict.fromkeys(value for each in branches for value in each.categories or ())
            if before.categories is None:
                return Unlisted(column, tuple(listed), missing)
            if others := tuple(value for value in before.categories if value not in listed):
                return Condition(column, missing=missing, categories=others)
        return Condition(column, missing=True, present=False) if missing else None
