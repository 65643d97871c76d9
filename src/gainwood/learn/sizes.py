"""A fit together with the best trees of other sizes, to show what readability costs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from gainwood.engine.grower import Progress
from gainwood.learn import checked_for, learn_tree
from gainwood.learn.default import DefaultSearch
from gainwood.learn.monotonic import enforced
from gainwood.learn.rows import RowsInMemory
from gainwood.runtime.memory import Floats
from gainwood.settings import Settings
from gainwood.table.encoded import Encoded, Training
from gainwood.tree.tree import Tree


@dataclass(frozen=True)
class SizedTrees:
    """What one table and one choice of settings give. Only the default learner has sizes."""

    tree: Tree
    """The ordinary fit."""
    by_size: dict[int, Tree]
    """The best tree of at most so many leaves."""
    ensemble: Callable[[Encoded], Floats] | None
    """Gives (rows, classes) probabilities, or (rows, 1) predictions for regression."""


def learn_sizes(
    training: Training,
    settings: Settings,
    sizes: Sequence[int],
    n_threads: int = 1,
    progress: Progress | None = None,
) -> SizedTrees:
    """Learn a tree as `learn_tree` does, and from the same search one of each of the `sizes`."""
    if settings.algorithm != "auto":
        return SizedTrees(learn_tree(training, settings, n_threads, progress), {}, None)
    rows = RowsInMemory(training, n_threads)
    search = DefaultSearch(rows, checked_for(rows, settings), progress)
    by_size = {size: enforced(search.tree(size)) for size in sizes}
    return SizedTrees(enforced(search.tree()), by_size, search.ensemble)
