"""C4.5 release 8 (Quinlan, 1993 and 1996), as Weka's J48 behaves."""

from functools import partial

import numpy as np

from gainwood.engine.grower import Progress
from gainwood.engine.plan import Plan
from gainwood.learn.c45.pruning import Pruner
from gainwood.learn.c45.tidying import collapse, lower_thresholds, threshold_columns, values_below
from gainwood.learn.finishing import finish
from gainwood.learn.rows import Rows
from gainwood.settings import Settings
from gainwood.tree.tree import Tree


def learn(rows: Rows, settings: Settings, progress: Progress | None) -> Tree:
    """Grow by gain ratio, collapse, move thresholds onto the table's values, and prune."""
    plan, schema = Plan.of(settings), rows.schema
    binned = rows.binned(plan)
    nodes = collapse(binned.grow(plan, progress))
    below = partial(values_below, threshold_columns(nodes), nodes.cut)
    nodes = lower_thresholds(nodes, rows.combine(below, np.maximum.reduce), schema)
    if settings.prune and len(nodes) > 1:
        nodes = binned.prune(nodes, Pruner.of(schema, settings.confidence, binned.scales.unit))
    return finish(schema, settings, nodes)
