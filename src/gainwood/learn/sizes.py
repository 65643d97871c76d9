"""A fit together with the best trees of other sizes, to show what readability costs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from gainwood.engine.grower import Progress
from gainwood.learn import learn_tree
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
    """Learn a tree as `learn_tree` does, and one for each of the `sizes`."""
    tree = learn_tree(training, settings, n_threads, progress)
    if settings.algorithm != "auto":
        return SizedTrees(tree, {}, None)
    by_size = {
        size: tree
        if tree.nodes.n_leaves <= size <= (settings.max_leaves or size)
        else learn_tree(training, replace(settings, max_leaves=size), n_threads)
        for size in sizes
    }
    return SizedTrees(tree, by_size, None)
