"""The default tree as scikit-learn estimators."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal

from gainwood.estimators.base import Classifier, Regressor
from gainwood.estimators.parameters import Seed
from gainwood.settings import Label


class TreeClassifier(Classifier):
    """The default learner: the most accurate small tree that gainwood can find.

    Each test is one column against a threshold or a group of values, with a learnt side for gaps.
    Columns that look like identifiers are left out.

    Parameters
    ----------
    %(search)s
    costs : dict, optional
        ``{(actual, predicted): cost}``, keyed by label; other mistakes cost 1. `predict` gives the
        class of least expected cost.
    class_weight : dict or "balanced", optional
        ``{label: weight}``; other classes weigh 1. "balanced" gives each class the same total.
    %(min_samples_leaf)s
    %(positive)s
    %(shared)s

    %(attributes)s
    classes_ : ndarray
    """

    def __init__(
        self,
        *,
        prune: bool = True,
        search: Literal["auto", "greedy"] = "auto",
        max_leaves: int | None = None,
        random_state: Seed = 0,
        costs: Mapping[tuple[Any, Any], float] | None = None,
        class_weight: Mapping[Any, float] | Literal["balanced"] | None = None,
        min_samples_leaf: float = 1,
        positive: Label | None = None,
        max_depth: int | None = None,
        categorical: Iterable[str | int] | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.prune = prune
        self.search = search
        self.max_leaves = max_leaves
        self.random_state = random_state
        self.costs = costs
        self.class_weight = class_weight
        self.min_samples_leaf = min_samples_leaf
        self.positive = positive
        self.max_depth = max_depth
        self.categorical = categorical
        self.n_jobs = n_jobs


class TreeRegressor(Regressor):
    """A small tree that predicts a number, with the tests of `TreeClassifier`, by squared error.

    Parameters
    ----------
    %(search)s
    %(min_samples_leaf)s
    %(shared)s

    %(attributes)s
    """

    def __init__(
        self,
        *,
        prune: bool = True,
        search: Literal["auto", "greedy"] = "auto",
        max_leaves: int | None = None,
        random_state: Seed = 0,
        min_samples_leaf: float = 1,
        max_depth: int | None = None,
        categorical: Iterable[str | int] | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.prune = prune
        self.search = search
        self.max_leaves = max_leaves
        self.random_state = random_state
        self.min_samples_leaf = min_samples_leaf
        self.max_depth = max_depth
        self.categorical = categorical
        self.n_jobs = n_jobs
