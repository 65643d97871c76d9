"""What monotonic constraints cost in AUC, where the data follow them.

    python benchmarks/monotonic.py ../shared/business

The real tables have directions that their subject dictates, and are scored on their stored folds.
The made-up ones are monotonic by construction, and are scored on 20,000 further rows.
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.metrics import roc_auc_score

import gainwood as gw

DIRECTIONS = {
    "telco-churn": {"tenure": -1, "senior_citizen": 1, "paperless_billing": 1},
    "lending-club": {"int_rate": 1, "inq_last_6mths": 1, "inq_last_12m": 1},
    "mortgage": {"pirat": 1, "lvrat": 1, "chist": 1, "mhist": 1, "phist": 1, "insurance": 1},
    "attrition": {
        "MonthlyIncome": -1,
        "DistanceFromHome": 1,
        "TotalWorkingYears": -1,
        "OverTime": 1,
    },
    "charity": {"resplast": 1, "weekslast": -1, "propresp": 1},
}
SCORES = {
    "additive": lambda x: x[0] + 0.8 * x[1] - 0.6 * x[2] + 0.8 * x[3] ** 2 - 2.5,
    "interacting": lambda x: (x[0] > 0) * (1 + np.exp(x[1] / 2)) - x[2] * (x[3] > 0) - 2.5,
}
LEARNERS = {
    "default": gw.TreeClassifier(),
    "CART": gw.CARTClassifier(min_samples_leaf=0.02),
}


def stored_folds(folder, name):
    table = pl.read_csv(folder / f"{name}.csv.gz", infer_schema_length=None)
    folds = np.loadtxt(folder / f"{name}.folds.txt", dtype=int)
    for fold in range(5):
        parts = table.filter(folds != fold), table.filter(folds == fold)
        yield [(part[:, :-1], part.to_series(-1).to_numpy()) for part in parts]


def made_up(score, n_rows):
    for seed in range(5):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(n_rows + 20_000, 8))
        y = score(X.T) + rng.logistic(size=len(X)) > 0
        yield [(X[:n_rows], y[:n_rows]), (X[n_rows:], y[n_rows:])]


def auc(learner, monotonic, training, test):
    model = learner.set_params(monotonic=monotonic).fit(*training)
    return roc_auc_score(test[1], model.predict_proba(test[0])[:, 1])


def main(folder):
    cases = {name: (stored_folds(folder, name), ways) for name, ways in DIRECTIONS.items()}
    for name, score in SCORES.items():
        for n_rows in (2_000, 10_000):
            cases[f"{name}, {n_rows:,} rows"] = made_up(score, n_rows), {0: 1, 1: 1, 2: -1}
    six_columns = made_up(lambda x: 0.6 * x[:6].sum(axis=0) - 1, 5_000)
    cases["six linear columns, 5,000 rows"] = six_columns, dict.fromkeys(range(6), 1)
    print("| Table |", " | ".join(f"{name} | change" for name in LEARNERS), "|")
    for name, (splits, ways) in cases.items():
        each = [
            [
                [auc(learner, given, *split) for given in (None, ways)]
                for learner in LEARNERS.values()
            ]
            for split in splits
        ]
        cells = (f"{free:.3f} | {held - free:+.4f}" for free, held in np.mean(each, axis=0))
        print(f"| {name} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
