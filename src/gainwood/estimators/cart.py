"""CART as scikit-learn estimators."""

from collections.abc import Iterable
from typing import Any, Literal

from msgspec.structs import replace
from sklearn.utils import Bunch

from gainwood.estimators.base import Classifier, Estimator, Regressor
from gainwood.estimators.parameters import Directions, Orders
from gainwood.settings import Label


class _Cart(Estimator):
    _algorithm = "cart"

    def cost_complexity_pruning_path(self, X: Any, y: Any, sample_weight: Any = None) -> Bunch:
        """Grow a whole tree, and give the values of `ccp_alpha` at which it loses a subtree.

        The estimator itself is left as it is.

        Parameters
        ----------
        X : table
        y : column
        sample_weight : column of numbers, optional
            All as for `fit`.

        Returns
        -------
        Bunch
            `ccp_alphas`, ascending from 0; and for the tree that each leaves, the mean impurity of
            its leaves in `impurities` and their number in `n_leaves`.
        """
        from gainwood.learn import cart, learn_from

        with self._opened(X, y, sample_weight) as (rows, settings):
            tree = learn_from(rows, replace(settings, ccp_alpha=0.0))
            path = cart.pruning_path(tree, cart.root_impurity(tree, rows))
        return Bunch(ccp_alphas=path.alphas, impurities=path.risks, n_leaves=path.n_leaves)


class CARTClassifier(Classifier, _Cart):
    """Breiman's CART: two-way splits by the Gini index, and cost-complexity pruning.

    Each test is one column against a threshold or a group of values, with a learnt side for missing
    values. Columns that look like identifiers are left out.

    Parameters
    ----------
    criterion : {"gini", "entropy", "error"}, default="gini"
        The impurity that splits reduce. "error" is the share of rows outside the commonest class.
    %(ccp_alpha)s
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
        criterion: Literal["gini", "entropy", "error"] = "gini",
        ccp_alpha: float = 0.0,
        min_samples_leaf: float = 1,
        positive: Label | None = None,
        max_depth: int | None = None,
        categorical: Iterable[str | int] | None = None,
        ordered: Orders = None,
        monotonic: Directions = None,
        n_jobs: int | None = None,
    ) -> None:
        self.criterion = criterion
        self.ccp_alpha = ccp_alpha
        self.min_samples_leaf = min_samples_leaf
        self.positive = positive
        self.max_depth = max_depth
        self.categorical = categorical
        self.ordered = ordered
        self.monotonic = monotonic
        self.n_jobs = n_jobs


class CARTRegressor(Regressor, _Cart):
    """Breiman's CART for a number, with the tests and the pruning of `CARTClassifier`.

    Parameters
    ----------
    criterion : {"squared_error", "poisson"}, default="squared_error"
        "poisson" is for counts and rates. It needs a target of 0 or more, and makes no leaf of
        zeros alone.
    %(ccp_alpha)s
    %(min_samples_leaf)s
    %(monotonic)s
    %(shared)s

    %(attributes)s
    """

    def __init__(
        self,
        *,
        criterion: Literal["squared_error", "poisson"] = "squared_error",
        ccp_alpha: float = 0.0,
        min_samples_leaf: float = 1,
        max_depth: int | None = None,
        categorical: Iterable[str | int] | None = None,
        ordered: Orders = None,
        monotonic: Directions = None,
        n_jobs: int | None = None,
    ) -> None:
        self.criterion = criterion
        self.ccp_alpha = ccp_alpha
        self.min_samples_leaf = min_samples_leaf
        self.max_depth = max_depth
        self.categorical = categorical
        self.ordered = ordered
        self.monotonic = monotonic
        self.n_jobs = n_jobs
