"""The state of a fitted model, on which every group of its methods builds."""

import os
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gainwood.runtime.memory import Floats
from gainwood.runtime.threads import thread_count
from gainwood.settings import Label
from gainwood.tree.importance import column_importances
from gainwood.tree.single_row import Walker
from gainwood.tree.tree import Tree

# NumPy pads every string of an array to the longest.
_LONGEST_PADDED_LABEL = 24


class Fitted:
    """A tree and what is derived from it for speed. Only the tree and its labels are pickled."""

    def __init__(self, tree: Tree, labels: NDArray[Any] | None = None) -> None:
        self.tree = tree
        self.labels = _label_array(tree.schema.classes) if labels is None else labels

    def __reduce__(self) -> tuple[Any, ...]:
        return Fitted, (self.tree, self.labels)

    @cached_property
    def walker(self) -> Walker:
        return Walker(self.tree)


class HasTree:
    """A fitted tree, its size and its file."""

    _fitted: Fitted
    n_jobs: int | None

    @property
    def tree_(self) -> Tree:
        """The fitted tree as data: its schema, settings and nodes."""
        return self._fitted.tree

    @property
    def feature_importances_(self) -> Floats:
        """Each column's share of the entropy, or squared error, that the tree's tests remove."""
        return column_importances(self.tree_)

    def get_n_leaves(self) -> int:
        """Count the leaves.

        Returns
        -------
        int
        """
        return self.tree_.nodes.n_leaves

    def get_depth(self) -> int:
        """Count the tests on the longest path.

        Returns
        -------
        int
            0 for a single leaf.
        """
        return len(self.tree_.nodes.levels) - 1

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model as JSON, for `gainwood.load` and the command line.

        Parameters
        ----------
        path : str or path
            A file that is there already is replaced only once the new one is whole.
        """
        from gainwood.tree.model_file import save

        save(self.tree_, path)

    def _n_threads(self) -> int:
        return thread_count(self.n_jobs)


def _label_array(classes: tuple[Label, ...]) -> NDArray[Any]:
    """Labels in NumPy's own type for them, where that keeps them as they are."""
    labels = np.array(classes)
    is_short = labels.dtype.kind != "U" or labels.itemsize <= 4 * _LONGEST_PADDED_LABEL
    is_kept = [(type(x), x) for x in labels.tolist()] == [(type(x), x) for x in classes]
    return labels if is_short and is_kept else np.array(classes, dtype=object)
