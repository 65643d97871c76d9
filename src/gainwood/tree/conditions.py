"""The one description of what a branch asks. Text, rules, pictures and exports print these."""

from dataclasses import dataclass, replace

from gainwood.table.schema import Category, Column, Threshold
from gainwood.tree.tree import Test, Tree


@dataclass(frozen=True)
class Condition:
    """The cells of one column that take a branch, or a run of branches.

    A missing value passes if `missing`. A value passes if `present`, and it is one of `categories`
    or, in an ordered column, `above < value <= at_most`; None leaves that side open.
    """

    column: Column
    missing: bool = False
    present: bool = True
    categories: tuple[Category, ...] | None = None
    above: Threshold | None = None
    at_most: Threshold | None = None

    def and_below(self, deeper: "Condition") -> "Condition":
        """Merge with a test of the same column further down the same path.

        The deeper test saw only rows that passed this one, so its bounds are the tighter. Its set
        may not be: a test of ordered categories lists them all.
        """
        categories = deeper.categories
        if categories is not None and self.categories is not None:
            passed = set(self.categories)
            categories = tuple(category for category in categories if category in passed)
        return replace(
            deeper,
            categories=categories,
            missing=self.missing and deeper.missing,
            present=self.present and deeper.present,
            above=self.above if deeper.above is None else deeper.above,
            at_most=self.at_most if deeper.at_most is None else deeper.at_most,
        )


def branch_conditions(tree: Tree, node: int) -> list[Condition]:
    """The condition of each of a node's branches, in the order of its children."""
    nodes = tree.nodes
    test = int(nodes.test[node])
    if test == Test.LEAF:
        return []
    column = tree.schema.columns[nodes.column[node]]
    if test == Test.THRESHOLD:
        threshold = tree.threshold(node)
        conditions = [Condition(column, at_most=threshold), Condition(column, above=threshold)]
    elif test == Test.PRESENCE:
        conditions = [Condition(column)]
    else:
        groups: dict[int, list[Category]] = {}
        listed = nodes.listed(node)
        for code, branch in zip(
            nodes.listed_category[listed].tolist(),
            nodes.listed_branch[listed].tolist(),
            strict=True,
        ):
            groups.setdefault(branch, []).append(column.categories[code])
        conditions = [Condition(column, categories=tuple(groups[at])) for at in sorted(groups)]
    missing_branch = int(nodes.missing_branch[node])
    if missing_branch == len(conditions):
        conditions.append(Condition(column, missing=True, present=False))
    elif missing_branch >= 0:
        conditions[missing_branch] = replace(conditions[missing_branch], missing=True)
    return conditions
