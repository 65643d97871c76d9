"""The default tree. docs/default-tree.md describes the method."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

import msgspec

from gainwood.engine.grower import Progress
from gainwood.learn.answers import class_weighted, values_from_counts, with_values
from gainwood.learn.default.counting import counted_on
from gainwood.learn.default.greedy import cut_to_size, grow_greedily
from gainwood.learn.default.pruning import unanimous
from gainwood.learn.default.sample import draw_sample
from gainwood.learn.rows import Rows
from gainwood.runtime.memory import Floats
from gainwood.settings import Settings
from gainwood.table.encoded import Encoded
from gainwood.tree.reshape import stump, subtree_at, with_leaves_at
from gainwood.tree.tree import NO_BRANCH, Nodes, Test, Tree

if TYPE_CHECKING:
    from gainwood.learn.default.distillation import Distillation

_MOST_CLASSES = 64
"""An ensemble holds a probability of every class for every row, so more are searched greedily."""
_ONE_LEAF = subtree_at(stump(Test.THRESHOLD, 0, 2, 0, {}, NO_BRANCH), 1)


def learn(rows: Rows, settings: Settings, progress: Progress | None) -> Tree:
    """Learn the default tree."""
    return DefaultSearch(rows, settings, progress).tree()


class DefaultSearch:
    """The work on one table that trees of every size share."""

    def __init__(self, rows: Rows, settings: Settings, progress: Progress | None = None) -> None:
        self._rows, self._settings = rows, settings
        self._sample = sample = draw_sample(rows, settings) if settings.prune else None
        self._grown: Nodes | Distillation
        self.ensemble: Callable[[Encoded], Floats] | None = None
        """The teacher's answers for any rows, if there is a teacher."""
        if not sample or settings.search == "greedy" or len(rows.schema.classes) > _MOST_CLASSES:
            self._grown = grow_greedily(rows, settings, sample, progress)
            return
        # Only here, so that a greedy fit on the command line does not wait for them.
        from gainwood.learn.default import distillation
        from gainwood.learn.default.ensemble import fit_ensemble
        from gainwood.learn.default.soft_labels import SoftLabels

        report = progress or (lambda share: None)
        ensemble = fit_ensemble(sample, settings, rows.n_threads)
        report(0.5)
        if ensemble is None:
            self._grown = counted_on(rows, _ONE_LEAF, 0)
        else:
            soft = SoftLabels(sample, ensemble, settings)
            self._grown = distillation.Distillation(soft, rows.n_threads)
            centre, scale = sample.target_centre, sample.target_scale
            self.ensemble = lambda table: centre + scale * ensemble.predict(table)
        report(1.0)

    def tree(self, max_leaves: int | None = None) -> Tree:
        """The tree that the settings ask for, or the best of at most so many leaves."""
        schema, settings = self._rows.schema, self._settings
        settings = msgspec.structs.replace(settings, max_leaves=max_leaves or settings.max_leaves)
        if isinstance(self._grown, Nodes):
            nodes = cut_to_size(self._grown, settings, schema)
            value = values_from_counts(schema, settings, nodes)
        else:
            nodes, value = self._grown.tree(self._rows, settings)
            value = class_weighted(schema, settings, nodes, value)
        if sample := self._sample:
            # The model keeps no rows by which to tell later what its counts are worth.
            weight = sample.rows_per_observation
            weight = 1.0 if math.isclose(weight, 1) else weight
            schema = msgspec.structs.replace(
                schema, copies=sample.reading, observation_weight=weight
            )
        tree = with_values(schema, settings, nodes, value)
        if schema.classes and settings.prune and settings.objective == "accuracy":
            # A test whose leaves all give one label is of no use to that aim.
            cut = with_leaves_at(tree, unanimous(nodes, tree.decision))
            tree = with_values(schema, settings, cut.nodes, cut.value)
        return tree
