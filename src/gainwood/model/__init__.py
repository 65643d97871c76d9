"""Everything that a fitted tree can do, without scikit-learn.

Each module holds the methods of one job, and imports what does the work on first use.
"""

from typing import Any

from numpy.typing import NDArray

from gainwood.model.editing import EditMethods
from gainwood.model.exports import ExportMethods
from gainwood.model.fitted import Fitted
from gainwood.model.pictures import PictureMethods
from gainwood.model.prediction import PredictionMethods, ProbabilityMethods
from gainwood.model.quality import QualityMethods
from gainwood.model.report import ReportMethods
from gainwood.model.words import WordMethods
from gainwood.tree.tree import Tree


class TreeMethods(
    PredictionMethods,
    QualityMethods,
    WordMethods,
    PictureMethods,
    ReportMethods,
    ExportMethods,
    EditMethods,
):
    """The methods that `Model` and the estimators share."""


class ClassifierMethods(ProbabilityMethods, TreeMethods):
    """The methods of a tree that predicts classes."""


class Model(ClassifierMethods):
    """A fitted tree of any kind, for callers that do not want scikit-learn imported."""

    def __init__(
        self, tree: Tree, n_jobs: int | None = None, labels: NDArray[Any] | None = None
    ) -> None:
        self._fitted = Fitted(tree, labels)
        self.n_jobs = n_jobs

    def _repr_html_(self) -> str:
        return self._picture()
