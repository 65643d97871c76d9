"""The learners as scikit-learn estimators."""

from gainwood.estimators.cart import CARTClassifier, CARTRegressor
from gainwood.estimators.default import TreeClassifier, TreeRegressor
from gainwood.estimators.loading import load
from gainwood.estimators.quinlan import C45Classifier, ID3Classifier

__all__ = [
    "C45Classifier",
    "CARTClassifier",
    "CARTRegressor",
    "ID3Classifier",
    "TreeClassifier",
    "TreeRegressor",
    "load",
]
