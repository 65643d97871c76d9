"""A model file as a fitted estimator."""

import os

from gainwood.estimators.cart import CARTClassifier, CARTRegressor
from gainwood.estimators.default import TreeClassifier, TreeRegressor
from gainwood.estimators.parameters import parameters_of
from gainwood.estimators.quinlan import C45Classifier, ID3Classifier
from gainwood.tree import model_file

AnyEstimator = (
    ID3Classifier | C45Classifier | CARTClassifier | CARTRegressor | TreeClassifier | TreeRegressor
)


def load(path: str | os.PathLike[str]) -> AnyEstimator:
    """Read a model file, written by `save` or by `gainwood fit -o`. No code in it is run.

    Parameters
    ----------
    path : str or path

    Returns
    -------
    estimator
        Of the class that made the model, fitted, and with the parameters that it was fitted with.

    Raises
    ------
    InputError
        If the file is damaged, too large, or of a format version that this release cannot read.
    """
    tree = model_file.load(path)
    kinds: dict[str, type[AnyEstimator]] = {
        "id3": ID3Classifier,
        "c45": C45Classifier,
        "cart": CARTRegressor if tree.is_regression else CARTClassifier,
        "auto": TreeRegressor if tree.is_regression else TreeClassifier,
    }
    estimator = kinds[tree.settings.algorithm]()
    parameters = parameters_of(tree.settings) | {"criterion": tree.criterion.name}
    for name in parameters.keys() & vars(estimator).keys():
        if parameters[name] != getattr(estimator, name):
            setattr(estimator, name, parameters[name])
    estimator._adopt(tree)
    return estimator
