"""What the estimators share: fitting, and scikit-learn's protocol."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import DataConversionWarning, NotFittedError

import gainwood
from gainwood.errors import IdentifierWarning, InputError, OutlierWarning
from gainwood.estimators.parameters import check_labels_named, settings_of
from gainwood.model import ClassifierMethods, Fitted, TreeMethods
from gainwood.settings import Algorithm, Label, Settings, Task
from gainwood.table.containers import first_few, is_dask_frame, open_table
from gainwood.table.encode import encode_training
from gainwood.table.identifiers import is_identifier_name
from gainwood.table.ordering import with_orders
from gainwood.table.outliers import describe_mistyped
from gainwood.table.schema import Schema
from gainwood.table.series import is_a
from gainwood.table.target import encode_classes, read_target, read_weights, refuse_continuous
from gainwood.tree import model_file
from gainwood.tree.membership import rows_through
from gainwood.tree.predict import predict_classes
from gainwood.tree.tree import Tree

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

    from gainwood.learn.rows import Rows

_DOCS = {
    "min_samples_leaf": """min_samples_leaf : int or float, default=1
        The least weight of a leaf, in rows. A value below 1 is a share of all rows.""",
    "ccp_alpha": """ccp_alpha : float, default=0
        Prune to the subtree with the least mean impurity plus this much for each leaf.""",
    "positive": """positive : label, optional
        Of two classes, the one whose rate is shown and scored; by default the rarer.""",
    "monotonic": """monotonic : dict, optional
        ``{column: 1 or -1}``. As the column rises and all else stays, the number or the positive
        class's probability never falls (1), or never rises (-1).""",
    "shared": """max_depth : int, optional
        The most tests on any path. By default there is no limit.
    categorical : list of str or int, optional
        Names or positions of columns to treat as categories, on top of text, boolean and category
        columns.
    ordered : dict or list, optional
        ``{column: categories from the lowest}``, or a list of columns to put in natural order.
        Tests then take ranges of the categories. Columns of an ordered type need not be named.
    n_jobs : int, optional
        Threads to use; by default, every core that this process may use. It never changes the tree.
    """.rstrip(),
    "search": """prune : bool, default=True
        Choose the tree's size. False keeps every split.
    search : {"auto", "greedy"}, default="auto"
        "auto" spends a bounded amount of work on a better tree; "greedy" takes the best gain at
        each node.
    max_leaves : int, optional
        Find the best tree of at most this many leaves.
    random_state : int, RandomState or None, default=0
        Seeds the search, so that the same call gives the same tree.""",
    "attributes": """Attributes
    ----------
    tree_ : Tree
        The schema, settings and nodes.
    feature_importances_ : ndarray of shape (n_features_in_,)
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        Only if the table had column names.""",
}
# scikit-learn's checks look for these words.
_COLUMN_VECTOR = "A column-vector y was passed when a 1d array was expected. Use y.ravel()."
_DATE = re.compile(r"(\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3(\d\d){1,2})([ T]\d.*)?")
_NUMBER = re.compile(r"[-+$€£]?(0|[1-9][\d,]*)(\.\d+)?%?")
# So few values can each be learnt as a category, and so many are enough to judge a column by.
_FEW_TEXTS, _TEXTS_SAMPLED = 20, 200


class _NotFitted:
    """Stands in for the fitted state, so that no method needs a check of its own."""

    def __get__(self, estimator: Any, owner: type) -> Any:
        if estimator is None:
            return self
        raise NotFittedError(f"This {owner.__name__} is not fitted yet. Call fit(X, y) first.")


class Estimator(TreeMethods, BaseEstimator):
    """A learner whose parameters are named as in `Settings`."""

    _algorithm: ClassVar[Algorithm] = "auto"
    _task: ClassVar[Task] = "classification"
    _fitted = _NotFitted()

    def __init_subclass__(cls, **requests: Any) -> None:
        super().__init_subclass__(**requests)
        if cls.__module__.startswith("gainwood.") and cls.__name__ in gainwood.__all__:
            cls.__doc__ = cls.__doc__ and cls.__doc__ % _DOCS
            # Pickles and skops' lists of trusted types name the class, so its name must not move.
            cls.__module__ = "gainwood"

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn a tree from a table, as it is.

        Parameters
        ----------
        X : table
            A pandas, polars or Arrow table, a 2-D array, a dict of columns, or a list of rows or
            of dicts. It may hold text, categories, booleans, numbers, dates, times and missing
            values.
            With a Dask DataFrame, `y` and `sample_weight` are Dask Series or names of its columns.
        y : column
            Each row's label or, for regression, number.
        sample_weight : column of numbers, optional
            Frequencies: a row of weight 3 counts as three rows, and one of weight 0 is dropped.

        Returns
        -------
        self
        """
        from gainwood.learn import learn_from

        with self._opened(X, y, sample_weight) as (rows, settings):
            if getattr(y, "ndim", 1) == 2 and not is_a(y, "pandas", "DataFrame"):
                warnings.warn(_COLUMN_VECTOR, DataConversionWarning, stacklevel=2)
            _warn_of_order(X, y=y, sample_weight=sample_weight)
            if not rows.schema.classes and not is_dask_frame(X):
                _warn_of_outliers(rows, sample_weight)
            self._adopt(learn_from(rows, settings), y)
            _warn_of_text(self.tree_, rows.schema)
        _warn_of_identifiers(self.tree_)
        _warn_of_direction(self.tree_, getattr(self, "positive", None))
        return self

    def decision_path(self, X: Any) -> "csr_matrix":
        """Give the nodes that each row passes through.

        Parameters
        ----------
        X : table
            As for `predict`, but in memory.

        Returns
        -------
        sparse matrix of shape (n_rows, n_nodes)
            1 where a row reaches a node, or in C4.5 where a part of it does. Nodes are numbered
            as for `apply`.
        """
        from scipy.sparse import csc_matrix

        if is_dask_frame(X):
            raise InputError("decision_path needs a table in memory. Call compute(), or use apply.")
        tree, table = self.tree_, self._encode(open_table(X))
        rows_of = {at: rows for at, rows, _ in rows_through(tree.nodes, table, tree.missing_shares)}
        by_node = [rows_of[node] for node in range(len(tree.nodes))]
        rows, starts = np.concatenate(by_node), np.cumsum([0, *map(len, by_node)])
        shape = table.n_rows, len(by_node)
        return csc_matrix((np.ones(len(rows), np.int64), rows, starts), shape).tocsr()

    @contextmanager
    def _opened(self, X: Any, y: Any, weights: Any) -> Iterator[tuple["Rows", Settings]]:
        """The checked rows and settings of a fit."""
        settings = settings_of(vars(self), self._algorithm, self._task)
        with _encoded(X, y, weights, settings, self._n_threads()) as rows:
            refuse_continuous(rows.schema)
            check_labels_named(settings, rows.schema.classes)
            yield rows, settings

    def _adopt(self, tree: Tree, y: Any = None) -> None:
        fitted, dtype = Fitted(tree), getattr(y, "dtype", None)
        if isinstance(dtype, np.dtype) and dtype.kind in "iuf":
            fitted.labels = np.array(tree.schema.classes, dtype=dtype)
        self._fitted = fitted
        self.n_features_in_ = len(tree.schema.columns)
        self.__dict__.pop("feature_names_in_", None)
        if tree.schema.named:
            self.feature_names_in_ = np.array(tree.schema.names, dtype=object)

    def __getstate__(self) -> dict[str, Any]:
        """The attributes, with the tree as its model file: plain text that later releases read."""
        state = dict(super().__getstate__())
        # skops writes keys as JSON text: it fails on a pair of labels, and reads False as True.
        if keyed := [name for name, value in state.items() if type(value) is dict]:
            state["_dicts"] = {name: list(state.pop(name).items()) for name in keyed}
        if fitted := state.pop("_fitted", None):
            state["_labels"] = fitted.labels
            try:
                state["_model"] = model_file.to_json(fitted.tree).decode()
            except InputError:  # No file can hold it, but joblib must still be able to send it.
                state["_model"] = fitted.tree
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = dict(state)
        if "_fitted" in state:
            raise InputError(
                "This pickle holds no model file, so only the gainwood that made it can open it. "
                "Call save() there, and gainwood.load() here."
            )
        state |= {name: dict(items) for name, items in state.pop("_dicts", {}).items()}
        if (model := state.pop("_model", None)) is not None:
            if isinstance(model, str):
                model = model_file.from_json(model.encode(), "The pickled model")
            state["_fitted"] = Fitted(model, state.pop("_labels"))
        super().__setstate__(state)

    def __sklearn_is_fitted__(self) -> bool:
        return "_fitted" in vars(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.categorical = tags.input_tags.string = True
        return tags

    @property
    def _repr_html_(self) -> Any:
        return self._picture if self.__sklearn_is_fitted__() else super()._repr_html_

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> Any:
        if self.__sklearn_is_fitted__():
            return {"text/plain": repr(self), "text/html": self._picture()}
        return super()._repr_mimebundle_(include=include, exclude=exclude)


class Classifier(ClassifierMethods, ClassifierMixin, Estimator):
    """An estimator that predicts classes."""

    def predict_log_proba(self, X: Any) -> NDArray[np.float64]:
        """Give the natural logarithm of `predict_proba`.

        Parameters
        ----------
        X : table
            As for `predict`.

        Returns
        -------
        ndarray of shape (n_rows, n_classes)
        """
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Give the accuracy: the share of rows whose label `predict` gets right.

        Parameters
        ----------
        X : table
            As for `predict`.
        y : column
            The right labels. One that training never saw counts as a mistake.
        sample_weight : column of numbers, optional

        Returns
        -------
        float
        """
        if is_dask_frame(X):
            return super().score(X, y, sample_weight)
        # scikit-learn sorts the labels several times; on text that takes far longer than the tree.
        table = self._encode(open_table(X))
        predicted = predict_classes(self.tree_, table, self._n_threads())
        actual = _class_positions(y, table.n_rows, self.tree_.schema.classes)
        weights = read_weights(sample_weight, table.n_rows)
        return float(np.average(predicted == actual, weights=weights))


class Regressor(RegressorMixin, Estimator):
    """An estimator that predicts a number."""

    _task = "regression"


@contextmanager
def _encoded(X: Any, y: Any, weights: Any, settings: Settings, n_threads: int) -> Iterator["Rows"]:
    """The encoded rows, which for a Dask DataFrame last until the block ends."""
    if is_dask_frame(X):
        from gainwood.cluster.frames import opened_frame
        from gainwood.cluster.learning import rows_of

        with opened_frame(X, y, weights, settings, n_threads) as table:
            yield rows_of(table, n_threads)
        return
    from gainwood.learn.rows import RowsInMemory

    training = encode_training(
        X, y, weights, categorical=settings.categorical, task=settings.task, n_threads=n_threads
    )
    yield RowsInMemory(with_orders(training, settings, X), n_threads)


def _class_positions(y: Any, n_rows: int, classes: tuple[Label, ...]) -> NDArray[np.int32]:
    """Each label's position among a model's classes, or -1."""
    if not n_rows:
        raise InputError("The table has no rows to score. Give it at least one.")
    name, raw = read_target(y, n_rows, exact=True)
    labels, positions = encode_classes(raw, name)
    if {isinstance(x, str) for x in labels}.isdisjoint(isinstance(x, str) for x in classes):
        raise InputError(
            f"{name!r} holds labels such as {labels[0]!r}, but the model's classes are "
            f"{first_few(classes)}. Write them as they were in training."
        )
    known = {label: at for at, label in enumerate(classes)}
    return np.array([known.get(label, -1) for label in labels], np.int32).take(positions)


def _warn_of_order(X: Any, **columns: Any) -> None:
    """Rows are paired by position, which is a mistake if one of them was sorted or shuffled."""
    for name, column in columns.items():
        if not (is_a(X, "pandas", "DataFrame") and is_a(column, "pandas", "Series", "DataFrame")):
            continue
        own, rows = column.index, X.index
        if not own.equals(rows) and own.nlevels == rows.nlevels and own.isin(rows).all():
            message = (
                f"{name} has the index of X in another order, but rows are paired by position. "
                f"To pair them by index, pass {name}.loc[X.index]."
            )
            warnings.warn(message, UserWarning, stacklevel=3)


def _warn_of_outliers(rows: "Rows", sample_weight: Any) -> None:
    def locate(row: int) -> str:
        if sample_weight is not None and np.ndim(sample_weight):  # Rows of weight 0 are gone.
            row = int(np.flatnonzero(sample_weight)[row])
        return f"position {row}"

    target = rows.combine(lambda part: np.asarray(part.target, np.float64), np.concatenate)
    if message := describe_mistyped(rows.schema.target, target, locate):
        warnings.warn(message, OutlierWarning, stacklevel=3)


def _warn_of_direction(tree: Tree, positive: Label | None) -> None:
    """scikit-learn's constraints are on the class 1, and these are on the rarer."""
    classes = tree.schema.classes
    if tree.settings.monotonic and positive is None and classes == (0, 1) and tree.positive == 0:
        message = (
            f"`monotonic` constrains the rate of the rarer class, which here is {classes[0]!r}. "
            f"If you mean that of {classes[1]!r}, give positive={classes[1]!r}."
        )
        warnings.warn(message, UserWarning, stacklevel=3)


def _warn_of_text(tree: Tree, schema: Schema) -> None:
    """pandas leaves dates as text, and numbers too if one cell is a word. New values then stop."""
    settings, tested = tree.settings, set(tree.tested_columns)
    for at, column in enumerate(schema.columns):
        values = column.categories
        if len(values) <= _FEW_TEXTS or column.ordered:
            continue
        matters = at in tested or (column.identifier and not is_identifier_name(column.name))
        if not matters or not {at, column.name}.isdisjoint(settings.categorical):
            continue
        texts = [x for x in values[:: 1 + len(values) // _TEXTS_SAMPLED] if isinstance(x, str)]
        for kind, pattern in (("dates", _DATE), ("numbers", _NUMBER)):
            found = list(filter(pattern.fullmatch, texts))
            # Digits alone would have been read as numbers, so they were made text on purpose.
            if len(found) > 0.9 * len(texts) and not all(str(x).isdigit() for x in values):
                message = (
                    f"{column.name!r} holds {kind} as text, such as {found[0]!r}, so the tree "
                    "cannot use their order or place a new one. Convert the column, or read the "
                    "file with gainwood.read_table. If they are labels, name it in `categorical`."
                )
                warnings.warn(message, UserWarning, stacklevel=3)


def _warn_of_identifiers(tree: Tree) -> None:
    for column in tree.schema.columns if tree.settings.skips_identifiers else ():
        if column.identifier and column.kind != "category" and not is_identifier_name(column.name):
            message = (
                f"The tree leaves out {column.name!r}, whose numbers seem to count or name rows. "
                "If it is a measurement that takes each whole number once, pass it as floats. If "
                "it is a category, name it in `categorical`."
            )
            warnings.warn(message, IdentifierWarning, stacklevel=3)
    if tree.settings.algorithm != "id3":
        return
    for column in map(tree.schema.columns.__getitem__, tree.tested_columns):
        if column.identifier:
            message = (
                f"The tree tests {column.name!r}, which looks like an identifier, so it says "
                "nothing about new rows. Leave the column out, or use TreeClassifier."
            )
            warnings.warn(message, IdentifierWarning, stacklevel=3)
