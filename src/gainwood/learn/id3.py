"""ID3 (Quinlan, 1986): the best gain at each node, a branch for each value, no pruning."""

from gainwood.engine.grower import Progress
from gainwood.engine.plan import Plan
from gainwood.errors import InputError
from gainwood.learn.finishing import drop_fruitless, finish
from gainwood.learn.rows import Rows
from gainwood.limits import MAX_EMPTY_BRANCHES
from gainwood.settings import Settings
from gainwood.tree.empty_branches import count_with_empty_branches, with_empty_branches
from gainwood.tree.tree import Tree


def learn(rows: Rows, settings: Settings, progress: Progress | None) -> Tree:
    """Grow the textbook tree."""
    plan = Plan.of(settings)
    nodes = drop_fruitless(rows.binned(plan).grow(plan, progress), regression=False)
    if settings.empty_branches:
        n_empty = count_with_empty_branches(nodes, rows.schema) - len(nodes)
        if n_empty > MAX_EMPTY_BRANCHES:
            raise InputError(
                f"The tree would have {n_empty:,} branches that no row takes; the limit is "
                f"{MAX_EMPTY_BRANCHES:,}. Leave them out: it predicts the same."
            )
        nodes = with_empty_branches(nodes, rows.schema)
    return finish(rows.schema, settings, nodes)
