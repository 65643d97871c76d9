"""The tables that the speed benchmarks use. All but the public ones are made from a seed."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

SHARED = Path(os.environ.get("GAINWOOD_SHARED", Path(__file__).parents[2] / "shared"))
MILLION = 1_000_000
LEAF_ROWS = 20


@dataclass
class Workload:
    X: object
    y: np.ndarray
    X_test: object
    y_test: np.ndarray
    depth: int = 8
    weights: np.ndarray | None = None
    regression: bool = False
    are_codes: bool = False
    """X is an array whose numbers stand for categories."""
    directions: list[int] | None = None
    """Each column's monotone constraint."""

    @property
    def n_classes(self):
        return 0 if self.regression else int(self.y.max()) + 1


def signal(X, rng, noise=0.5):
    """A smooth function of the first eight columns, with interactions, plus noise."""
    a, b, c, d, e, f, g, h = X[:, :8].T.astype(np.float64)
    clean = a + 0.8 * b * c + np.sin(2 * d) + 0.5 * np.abs(e) - 0.4 * f + 0.3 * g * (h > 0)
    return clean + noise * rng.standard_normal(len(X))


def classes_of(score, n_classes):
    return np.searchsorted(np.quantile(score, np.arange(1, n_classes) / n_classes), score)


def split(X, y, n_rows, **options):
    if isinstance(X, pd.DataFrame):
        return Workload(X.iloc[:n_rows].copy(), y[:n_rows], X.iloc[n_rows:], y[n_rows:], **options)
    return Workload(X[:n_rows], y[:n_rows], X[n_rows:], y[n_rows:], **options)


def _numbers(n_rows, n_columns=20):
    rng = np.random.default_rng(n_rows + n_columns)
    n_test = min(max(n_rows // 10, 5000), 100_000)
    return rng.standard_normal((n_rows + n_test, n_columns), dtype=np.float32), rng


def numeric(n_rows=MILLION, n_columns=20, n_classes=2, flipped=0.0, weighted=False, depth=8):
    X, rng = _numbers(n_rows, n_columns)
    y = signal(X, rng)
    if n_classes:
        y = classes_of(y, n_classes)
    if flipped:
        y = np.where(rng.random(len(y)) < flipped, 1 - y, y)
    weights = rng.uniform(0.5, 1.6, n_rows) if weighted else None
    return split(X, y, n_rows, depth=depth, weights=weights, regression=not n_classes)


def _categories(values, n_values, rng):
    """Bands of a normal column under shuffled names, so that their order says nothing."""
    codes = rng.permutation(n_values)[classes_of(values, n_values)]
    return pd.Categorical.from_codes(codes, [f"v{code:05}" for code in range(n_values)])


def framed(n_values, gaps=0.0, depth=8):
    """A DataFrame; `n_values[i]` makes column i that many categories, or numbers if 0."""
    X, rng = _numbers(MILLION)
    y = classes_of(signal(X, rng), 2)
    frame = pd.DataFrame(
        {
            f"c{at}": _categories(X[:, at], count, rng) if count else X[:, at]
            for at, count in enumerate(n_values)
        }
    )
    if gaps:
        frame = frame.mask(rng.random(frame.shape) < gaps)
    return split(frame, y, MILLION, depth=depth)


def real(name):
    """A table of the reference data, its categories as pandas text."""
    frame = pd.read_parquet(SHARED / "data" / "large" / f"{name}.parquet")
    frame = frame.sample(frac=1, random_state=0).reset_index(drop=True)
    X = frame.iloc[:, :-1]
    X = X.astype(dict.fromkeys(X.select_dtypes(exclude="number").columns, "str"))
    return split(X, pd.factorize(frame.iloc[:, -1], sort=True)[0], len(X) * 9 // 10)


def category_codes(n_values, n_rows=100_000, dtype=np.int64):
    """An array of 20 columns, each of the codes of `n_values` categories."""
    X, rng = _numbers(n_rows)
    codes = np.stack([_categories(column, n_values, rng).codes for column in X.T], axis=1)
    return split(codes.astype(dtype), classes_of(signal(X, rng), 2), n_rows, are_codes=True)


def business():
    """(name, table) for each of the business tables, whole, with pandas categories."""
    for name, entry in json.loads((SHARED / "business" / "index.json").read_text()).items():
        X = pd.read_csv(SHARED / "business" / f"{name}.csv.gz")
        y, regression = X.pop(entry["target"]), entry["task"] == "regression"
        X = X.astype(dict.fromkeys(X.select_dtypes(exclude="number").columns, "category"))
        X.columns = [f"c{at}" for at in range(X.shape[1])]  # LightGBM refuses some names.
        y = y.to_numpy(float) if regression else pd.factorize(y, sort=True)[0]
        yield name, Workload(X, y, X, y, regression=regression)


WORKLOADS: dict[str, Callable[[], Workload]] = {
    "numeric": numeric,
    "two-valued categories": lambda: framed([2] * 20),
    "12-valued categories": lambda: framed([12] * 20),
    "mixed with gaps": lambda: framed([0, 12] * 10, gaps=0.1),
    "depth 20": lambda: numeric(depth=20),
    "26 classes": lambda: numeric(n_classes=26),
    "40% of labels flipped": lambda: numeric(flipped=0.4),
    "regression": lambda: numeric(n_classes=0),
    "weights": lambda: numeric(weighted=True),
    "monotone constraints": lambda: replace(numeric(), directions=[1, 0, 0, 0, 0, -1] + [0] * 14),
    "20,000 × 1,000": lambda: numeric(20_000, 1000),
    "10,000 categories": lambda: framed([10_000] + [0] * 19),
    "flights": lambda: real("flights"),
    "fars": lambda: real("fars"),
    "1,000 rows": lambda: numeric(1000),
}
