"""ID3 (Quinlan, 1986): the best gain at each node, a branch for each value, no pruning."""

from gainwood.engine.grower import Progress
from gainwood.engine.plan import Plan
from gainwood.learn.finishing import drop_fruitless, finish
from gainwood.learn.rows import Rows
from gainwood.settings import Settings
from gainwood.tree.tree import Tree


def learn(rows: Rows, settings: Settings, progress: Progress | None) -> Tree:
    """Grow the textbook tree."""
    plan = Plan.of(settings)
    nodes = rows.binned(plan).grow(plan, progress)
    return finish(rows.schema, settings, drop_fruitless(nodes, regression=False))
