"""The default tree as scikit-learn estimators."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal

from gainwood.estimators.base import Classifier, Regressor
from gainwood.estimators.parameters import Directions, Orders, Seed
from gainwood.settings import CopiesReading, Label, Objective


class TreeClassifier(Classifier):
    """The default learner: a small tree with good probabilities and accurate labels.

    Each test is one column against a threshold or a group of values, with a learnt side for missing
    values. Columns that look like identifiers are left out.

    Parameters
    ----------
    objective : {"probability", "accuracy"}, default="probability"
        "probability" keeps a split where the rates really differ, so the tree ranks rows by risk.
        "accuracy" keeps one only if it changes the predicted label.
    %(search)s
    copies : {"auto", "evidence", "once"}, default="auto"
        Whether equal rows, and whole-number weights, are each evidence or are one observation that
        matters more. "auto" takes them as evidence where chance could have repeated them.
    costs : dict, optional
        ``{(actual, predicted): cost}``, keyed by label; other mistakes cost 1. `predict` gives the
        class of least expected cost, and the probabilities stay true.
    class_weight : dict or "balanced", optional
        ``{label: weight}``; other classes weigh 1. "balanced" gives each class the same total.
        It weights `predict_proba`, as in scikit-learn; printed counts and rates stay real.
    %(min_samples_leaf)s
    %(positive)s
    %(monotonic)s
    %(shared)s

    %(attributes)s
    classes_ : ndarray
    """

    def __init__(
        self,
        *,
        objective: Objective = "probability",
        prune: bool = True,
        search: Literal["auto", "greedy"] = "auto",
        max_leaves: int | None = None,
        random_state: Seed = 0,
        copies: CopiesReading = "auto",
        costs: Mapping[tuple[Any, Any], float] | None = None,
        class_weight: Mapping[Any, float] | Literal["balanced"] | None = None,
        min_samples_leaf: float = 1,
        positive: Label | None = None,
        max_depth: int | None = None,
        categorical: Iterable[str | int] | None = None,
        ordered: Orders = None,
        monotonic: Directions = None,
        n_jobs: int | None = None,
    ) -> None:
        self.objective = objective
        self.prune = prune
        self.search = search
        self.max_leaves = max_leaves
        self.random_state = random_state
        self.copies = copies
        self.costs = costs
        self.class_weight = class_weight
        self.min_samples_leaf = min_samples_leaf
        self.positive = positive
        self.max_depth = max_depth
        self.categorical = categorical
        self.ordered = ordered
        self.monotonic = monotonic
        self.n_jobs = n_jobs


class TreeRegressor(Regressor):
    """A small tree that predicts a number, with the tests of `TreeClassifier`.

    Parameters
    ----------
    criterion : {"squared_error", "poisson"}, default="squared_error"
        "poisson" is for counts, and for rates with the exposure as `sample_weight`.
    %(search)s
    copies : {"auto", "evidence", "once"}, default="auto"
        Whether equal rows, and whole-number weights, are each evidence or are one observation that
        matters more. "auto" takes them as evidence where chance could have repeated them.
    %(min_samples_leaf)s
    %(monotonic)s
    %(shared)s

    %(attributes)s
    """

    def __init__(
        self,
        *,
        criterion: Literal["squared_error", "poisson"] = "squared_error",
        prune: bool = True,
        search: Literal["auto", "greedy"] = "auto",
        max_leaves: int | None = None,
        random_state: Seed = 0,
        copies: CopiesReading = "auto",
        min_samples_leaf: float = 1,
        max_depth: int | None = None,
        categorical: Iterable[str | int] | None = None,
        ordered: Orders = None,
        monotonic: Directions = None,
        n_jobs: int | None = None,
    ) -> None:
        self.criterion = criterion
        self.prune = prune
        self.search = search
        self.max_leaves = max_leaves
        self.random_state = random_state
        self.copies = copies
        self.min_samples_leaf = min_samples_leaf
        self.max_depth = max_depth
        self.categorical = categorical
        self.ordered = ordered
        self.monotonic = monotonic
        self.n_jobs = n_jobs
