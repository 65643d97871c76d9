"""Changing a fitted model by hand, and refreshing it on other rows."""

from typing import TYPE_CHECKING, Any, Self

from gainwood.model.fitted import Fitted, HasTree
from gainwood.tree.tree import Tree

if TYPE_CHECKING:
    from gainwood.edit import Editor


class EditMethods(HasTree):
    """Both leave the model as it is. They need rows in memory, not a Dask DataFrame."""

    def edit(self, X: Any, y: Any, sample_weight: Any = None) -> "Editor[Self]":
        """Open the tree for splitting, pruning and growing by hand.

        Parameters
        ----------
        X, y, sample_weight
            What the model was fitted on. With other rows, the tree is first counted on those.

        Returns
        -------
        Editor
            Its `model()` gives the changed model.
        """
        from gainwood.edit import Editor, encode_rows

        training = encode_rows(self.tree_.schema, X, y, sample_weight)
        twin = self._with_tree(self.tree_)  # This model may be fitted again meanwhile.
        return Editor(self.tree_, training, twin._with_tree, self._n_threads())

    def recount(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Give a model with the same tests, and these rows' counts and answers.

        Parameters
        ----------
        X, y, sample_weight
            Any rows, such as this year's. A node that none reaches answers as its parent does.

        Returns
        -------
        model

        Raises
        ------
        InputError
            If a label is not one of the model's classes, or if on these rows a test runs against
            `monotonic`.
        """
        from gainwood.edit import recount

        return self._with_tree(recount(self.tree_, X, y, sample_weight))

    def _with_tree(self, tree: Tree) -> Self:
        model = object.__new__(type(self))  # `copy` would write and read an estimator's model file.
        vars(model).update(vars(self), _fitted=Fitted(tree, self._fitted.labels))
        return model
