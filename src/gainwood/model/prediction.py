"""A fitted model's predictions."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gainwood.errors import InputError
from gainwood.model.fitted import HasTree
from gainwood.runtime.memory import Floats, Ints
from gainwood.settings import Label
from gainwood.table.containers import Container, find_columns, is_dask_frame, open_table
from gainwood.table.encode import encode_for
from gainwood.table.encoded import Encoded
from gainwood.tree import predict


class PredictionMethods(HasTree):
    """Answers for rows."""

    def predict(self, X: Any) -> NDArray[Any]:
        """Predict a label, or in regression a number, for each row.

        Parameters
        ----------
        X : table
            Where both tables have names, columns are matched by name, and only those that the
            tree tests are needed. Otherwise all are, in their order.

        Returns
        -------
        ndarray of shape (n_rows,)
            For a Dask DataFrame, a lazy Dask Series with the same index.
        """
        if is_dask_frame(X):
            return self._for_each_partition(X, "predict")
        fitted, table = self._fitted, open_table(X)
        tree = fitted.tree
        if tree.is_regression:
            return self._values(table)[:, 0]
        if table.n_rows == 1:
            label = fitted.walker.predict(self._checked(table))
            return np.array([label], dtype=fitted.labels.dtype)
        return predict.predict_labels(tree, self._encode(table), fitted.labels, self._n_threads())

    def predict_one(self, row: Any) -> Label:
        """Predict for one row, in a few microseconds.

        Parameters
        ----------
        row : dict, sequence, pandas Series or table of one row
            A value for each tested column by name, or for every column in order; None if missing.

        Returns
        -------
        str, int, bool or float
            What `predict` gives for the row.
        """
        return self._fitted.walker.predict(row)

    def apply(self, X: Any) -> Ints:
        """Give the id of the node where each row ends.

        That is a leaf, unless a missing value or an unseen category stops or divides the row
        further up. Nodes are numbered level by level from the root, 0.

        Parameters
        ----------
        X : table
            As for `predict`.

        Returns
        -------
        ndarray of shape (n_rows,)
        """
        if is_dask_frame(X):
            return self._for_each_partition(X, "apply")
        return predict.apply(self.tree_, self._encode(open_table(X)), self._n_threads())

    def _values(self, table: Container) -> Floats:
        if table.n_rows == 1:
            return self._fitted.walker.values(self._checked(table))[None]
        return predict.predict_values(self.tree_, self._encode(table), self._n_threads())

    def _checked(self, table: Container) -> Container:
        """Where columns go by position, complain as scikit-learn does, naming this class."""
        tree, reader = self.tree_, type(self).__name__
        if table.n_columns != len(tree.schema.columns):
            find_columns(tree.schema, table, tree.tested_columns, reader)
        elif tree.schema.named and table.names is None:
            message = (
                f"X does not have valid feature names, but {reader} was fitted with feature names. "
                "Its columns are taken in the order of the training table's."
            )
            warnings.warn(message, UserWarning, stacklevel=4)
        return table

    def _for_each_partition(self, X: Any, method: str) -> Any:
        from gainwood.cluster.frames import predict_frame

        # The workers get no estimator, which would need scikit-learn, and use one thread each.
        model = ProbabilityMethods()
        model._fitted, model.n_jobs = self._fitted, 1
        return predict_frame(getattr(model, method), X, self.tree_, self._fitted.labels)

    def _encode(self, table: Container) -> Encoded:
        tree = self.tree_
        return encode_for(
            tree.schema, self._checked(table), tree.tested_columns, n_threads=self._n_threads()
        )


class ProbabilityMethods(PredictionMethods):
    """The further methods of a tree that predicts classes."""

    @property
    def classes_(self) -> NDArray[Any]:
        """The labels, sorted."""
        return self._fitted.labels

    def predict_proba(self, X: Any) -> Floats:
        """Give each row's probability of each class.

        Parameters
        ----------
        X : table
            As for `predict`.

        Returns
        -------
        ndarray of shape (n_rows, n_classes)
            The columns follow `classes_`.
        """
        if self.tree_.is_regression:
            raise InputError("A regression tree has no classes to give probabilities of.")
        if is_dask_frame(X):
            return self._for_each_partition(X, "predict_proba")
        return self._values(open_table(X))
