"""In a seeded simulation, the 95% intervals cover the saved tree's true scores."""

from collections import Counter

import numpy as np
import pytest

from gainwood.quality import assess, assessment, evaluate
from gainwood.quality.evaluation import read_rows, score_rows
from gainwood.settings import Settings
from support.fitting import fit_tree

N_TABLES = 50
LEARNERS = {
    "default": Settings(),
    "greedy": Settings(search="greedy"),
    "c45": Settings(algorithm="c45"),
    "regression": Settings(task="regression", search="greedy"),
}


def draw(rng, n_subjects, task, kind="plain"):
    """Subjects whose outcome follows two columns of three. A group's rows share most of theirs."""
    rows_each = np.ones(n_subjects, int) if kind == "plain" else rng.integers(1, 7, n_subjects)
    who = np.arange(n_subjects).repeat(rows_each)
    a, b, c = rng.random((3, n_subjects))[:, who]
    noise = rng.logistic(size=n_subjects)[who]
    if kind == "groups":
        c, noise = rng.random(len(who)), noise + rng.normal(size=len(who)) / 4
    outcome = 2.5 * (a > 0.6) + 2 * b - 3 + noise
    X = {"a": a, "b": b, "c": c} | ({"who": who + 500} if kind == "groups" else {})
    return X, outcome if task == "regression" else outcome > 0


def coverage(settings, kind, measure, n_subjects=200, n_tables=N_TABLES):
    rng = np.random.default_rng(0)
    population, covered = draw(rng, 10_000, settings.task, kind), Counter()
    for _ in range(n_tables):
        X, y = draw(rng, n_subjects, settings.task, kind)
        tree = fit_tree(X, y, settings, n_jobs=1)
        rows = read_rows(tree.schema, tree.tested_columns, *population, None)
        truth = score_rows(tree, tree.schema, rows, 1)
        for score in measure(tree, X, y, rng).scores:
            true_value = truth.score(score.name).tree.value
            covered[score.name] += score.tree.low - 1e-9 <= true_value <= score.tree.high + 1e-9
    return {name: count / n_tables for name, count in covered.items()}


@pytest.mark.parametrize(
    ("learner", "kind"),
    [("default", "plain"), ("c45", "copies"), ("greedy", "groups"), ("regression", "groups")],
)
def test_an_estimate_covers_the_truth(learner, kind, monkeypatch):
    monkeypatch.setattr(assessment, "SIZES", ())
    shares = coverage(LEARNERS[learner], kind, lambda tree, X, y, _: assess(tree, X, y, n_jobs=1))
    assert min(shares.values()) >= 0.9, shares


@pytest.mark.parametrize("kind", ["copies", "groups"])
def test_a_score_on_given_rows_covers_the_truth(kind):
    def on_new_rows(tree, X, y, rng):
        return evaluate(tree, *draw(rng, 200, "classification", kind), n_jobs=1)

    shares = coverage(LEARNERS["greedy"], kind, on_new_rows)
    assert min(shares.values()) >= 0.9, shares
