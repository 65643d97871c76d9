"""ID3 and C4.5 as scikit-learn estimators."""

from collections.abc import Iterable

from gainwood.estimators.base import Classifier
from gainwood.estimators.parameters import Orders
from gainwood.settings import Label


class ID3Classifier(Classifier):
    """Quinlan's ID3, as in the textbook: the largest information gain, and no pruning.

    A category column gives a branch for each value, a number its best threshold, and missing values
    get a branch of their own.

    Parameters
    ----------
    min_gain : float, optional
        Stop where no column gains more than this many bits; 0 stops as Weka's Id3 does. By default
        splits that gain nothing are tried too, and kept if they gain further down, as for XOR.
    divide_missing : bool, default=False
        Treat missing values as C4.5 does, in fitting and in predicting: a gain is that on the known
        rows times their share, and a row with a missing value is divided among the branches.
    empty_branches : bool, default=False
        Give a leaf also to each category that no training row brings to a node, as textbooks draw
        it. That leaf has its parent's answer, so no prediction changes.
    %(min_samples_leaf)s
    %(positive)s
    %(shared)s

    %(attributes)s
    classes_ : ndarray

    Examples
    --------
    >>> model = ID3Classifier().fit({"sky": ["sun", "fog"]}, ["walk", "stay"])
    >>> model.predict_one({"sky": "fog"})
    'stay'
    """

    _algorithm = "id3"

    def __init__(
        self,
        *,
        min_gain: float | None = None,
        divide_missing: bool = False,
        empty_branches: bool = False,
        min_samples_leaf: float = 1,
        positive: Label | None = None,
        max_depth: int | None = None,
        categorical: Iterable[str | int] | None = None,
        ordered: Orders = None,
        n_jobs: int | None = None,
    ) -> None:
        self.min_gain = min_gain
        self.divide_missing = divide_missing
        self.empty_branches = empty_branches
        self.min_samples_leaf = min_samples_leaf
        self.positive = positive
        self.max_depth = max_depth
        self.categorical = categorical
        self.ordered = ordered
        self.n_jobs = n_jobs


class C45Classifier(Classifier):
    """Quinlan's C4.5, release 8, as Weka's J48 behaves.

    It chooses by gain ratio, divides a row with a missing value among the branches, and prunes by
    estimated errors.

    Parameters
    ----------
    prune : bool, default=True
        Replace subtrees that are not expected to pay by a leaf or by their largest branch.
    confidence : float, default=0.25
        Above 0 and at most 0.5. Smaller values prune more.
    min_samples_leaf : int or float, default=2
        The least weight, in rows, of two of a test's branches. A value below 1 is a share of all
        rows.
    %(positive)s
    %(shared)s

    %(attributes)s
    classes_ : ndarray
    """

    _algorithm = "c45"

    def __init__(
        self,
        *,
        prune: bool = True,
        confidence: float = 0.25,
        min_samples_leaf: float = 2,
        positive: Label | None = None,
        max_depth: int | None = None,
        categorical: Iterable[str | int] | None = None,
        ordered: Orders = None,
        n_jobs: int | None = None,
    ) -> None:
        self.prune = prune
        self.confidence = confidence
        self.min_samples_leaf = min_samples_leaf
        self.positive = positive
        self.max_depth = max_depth
        self.categorical = categorical
        self.ordered = ordered
        self.n_jobs = n_jobs
