"""One tree from each library. `fit(workload)` converts the input as that library needs, trains,
and returns a function that predicts from the same kind of input."""

import logging
import warnings

import numpy as np
import pandas as pd
from workloads import LEAF_ROWS

import gainwood as gw

THREADS = 2
warnings.simplefilter("ignore")


def _limits(load):
    return {"max_depth": load.depth, "min_samples_leaf": LEAF_ROWS}


def gainwood(load):
    kind = gw.TreeRegressor if load.regression else gw.TreeClassifier
    model = kind(search="greedy", prune=False, n_jobs=THREADS, **_limits(load))
    if load.are_codes:
        model.set_params(categorical=list(range(load.X.shape[1])))
    if load.directions:
        if "monotonic" not in model.get_params():
            return None
        directions = {at: way for at, way in enumerate(load.directions) if way}
        model.set_params(monotonic=directions, positive=1)
    return model.fit(load.X, load.y, sample_weight=load.weights).predict


def id3(load):
    return gw.ID3Classifier(n_jobs=THREADS, **_limits(load)).fit(load.X, load.y).predict


def cart(load):
    if not hasattr(gw, "CARTClassifier"):
        return None
    return gw.CARTClassifier(n_jobs=THREADS, **_limits(load)).fit(load.X, load.y).predict


def _categorised(X):
    """The table with its text as categories, and a function that does the same to new rows."""
    text = [] if isinstance(X, np.ndarray) else list(X.select_dtypes("str").columns)
    if not text:
        return X, lambda new: new
    X = X.astype(dict.fromkeys(text, "category"))
    dtypes = {name: X[name].dtype for name in text}
    return X, lambda new: new.astype(dtypes)


def _as_numbers(X, gap=None):
    """Categories as their codes, the cheapest input for a library that takes only numbers."""
    if isinstance(X, np.ndarray):
        return X
    numbers = np.empty(X.shape, np.float32, order="F")
    for at, (_, column) in enumerate(X.items()):
        is_category = isinstance(column.dtype, pd.CategoricalDtype)
        numbers[:, at] = column.cat.codes if is_category else column
        if gap is not None and not is_category:
            np.copyto(numbers[:, at], gap, where=np.isnan(numbers[:, at]))
    return numbers


def _fit_on_numbers(model, load, gap=None):
    X, convert = _categorised(load.X)
    model.fit(_as_numbers(X, gap), load.y, sample_weight=load.weights)
    return lambda new: model.predict(_as_numbers(convert(new), gap))


def scikit_learn(load):
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    options = _limits(load) | {"monotonic_cst": load.directions}
    if load.regression:
        return _fit_on_numbers(DecisionTreeRegressor(**options), load)
    return _fit_on_numbers(DecisionTreeClassifier(criterion="entropy", **options), load)


def onedal(load):
    from sklearnex.ensemble import RandomForestClassifier, RandomForestRegressor

    if load.directions:
        return None
    logging.getLogger("sklearnex").setLevel(logging.ERROR)
    kind = RandomForestRegressor if load.regression else RandomForestClassifier
    model = kind(
        n_estimators=1, bootstrap=False, max_features=None, n_jobs=THREADS, **_limits(load)
    )
    # With a gap in the table it would hand the work to scikit-learn.
    return _fit_on_numbers(model, load, gap=-1e9)


def lightgbm(load):
    import lightgbm as lgb

    if load.n_classes > 2:
        return None  # It grows a tree for each class.
    X, convert = _categorised(load.X)
    parameters = {
        "objective": "l2",
        "learning_rate": 1,
        "max_depth": load.depth,
        "num_leaves": min(2**load.depth, len(load.y) // LEAF_ROWS),
        "min_data_in_leaf": LEAF_ROWS,
        "num_threads": THREADS,
        "verbose": -1,
    }
    if load.directions:
        parameters["monotone_constraints"] = load.directions
    categories = list(range(X.shape[1])) if load.are_codes else "auto"
    table = lgb.Dataset(X, load.y, weight=load.weights, categorical_feature=categories)
    model = lgb.train(parameters, table, 1)
    return lambda new: _decided(model.predict(convert(new), num_threads=THREADS), load)


def xgboost(load):
    import xgboost as xgb

    X, convert = _categorised(load.X)
    parameters = {
        "eta": 1,
        "lambda": 0,
        "max_depth": load.depth,
        "min_child_weight": LEAF_ROWS,
        "nthread": THREADS,
    }
    if load.directions:
        parameters["monotone_constraints"] = tuple(load.directions)
    y = load.y
    if load.n_classes > 2:
        X, y = _as_numbers(X), np.eye(load.n_classes, dtype=np.float32)[y]
        parameters["multi_strategy"] = "multi_output_tree"
    table = xgb.QuantileDMatrix(X, y, weight=load.weights, enable_categorical=True, nthread=THREADS)
    model = xgb.train(parameters, table, 1)
    if load.n_classes > 2:
        return lambda new: model.inplace_predict(_as_numbers(convert(new))).argmax(axis=1)
    return lambda new: _decided(model.inplace_predict(convert(new)), load)


def ydf(load):
    import ydf

    if load.directions:
        return None

    def columns(X):
        if isinstance(X, np.ndarray):
            return {f"c{at}": column for at, column in enumerate(X.T)}
        return {
            name: column.to_numpy(np.float32)
            if pd.api.types.is_numeric_dtype(column)
            else column.to_numpy(object, na_value="").astype("S")
            for name, column in X.items()
        }

    table = columns(load.X) | {"y": load.y}
    if load.weights is not None:
        table["w"] = load.weights
    model = ydf.CartLearner(
        label="y",
        task=ydf.Task.REGRESSION if load.regression else ydf.Task.CLASSIFICATION,
        weights=None if load.weights is None else "w",
        max_depth=load.depth + 1,
        min_examples=LEAF_ROWS,
        validation_ratio=0.0,
        num_threads=THREADS,
    ).train(table, verbose=0)
    if load.regression:
        return lambda new: model.predict(columns(new))
    labels = np.array(model.label_classes()).astype(int)

    def predict(new):
        chances = model.predict(columns(new))
        return labels[chances.argmax(axis=1) if chances.ndim == 2 else (chances > 0.5).astype(int)]

    return predict


def _decided(scores, load):
    return scores if load.regression else scores > 0.5


PEERS = {
    "LightGBM": lightgbm,
    "oneDAL": onedal,
    "XGBoost": xgboost,
    "YDF": ydf,
    "scikit-learn": scikit_learn,
}
