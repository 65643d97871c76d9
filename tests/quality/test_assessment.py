"""Quality is measured on rows that the scored trees have not seen, with bounded work."""

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

from gainwood.errors import InputError
from gainwood.quality import assess, evaluate
from gainwood.quality.folds import divide_rows
from gainwood.settings import Settings
from gainwood.table.encode import encode_training
from gainwood.tree.predict import predict_values
from support.fitting import fit_tree

GREEDY = Settings(search="greedy")


def noise(n_rows=200):
    generator = np.random.default_rng(0)
    X = pl.DataFrame({"u": generator.random(n_rows), "v": generator.random(n_rows)})
    return X, pl.Series("y", generator.choice(["no", "yes"], n_rows))


def test_a_tree_that_memorised_noise_is_not_flattered():
    X, y = noise()
    tree = fit_tree(X, y, Settings(algorithm="id3"))
    assert evaluate(tree, X, y).scores[0].tree.value == 1
    quality = assess(tree, X, y)
    assert (quality.method, quality.folds, quality.rows) == ("cross-validation", 5, 200)
    assert quality.scores[0].tree.low < 0.5 < quality.scores[0].tree.high
    assert quality.verdict != "better"
    assert quality == assess(tree, X, y)


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_a_copy_of_the_target_is_called_a_leak(task):
    X, y = noise()
    y = y if task == "classification" else X["u"].alias("y").shuffle(0)
    X = X.with_columns(outcome=y)
    tree = fit_tree(X, y, Settings(task=task, search="greedy"))
    assert [leak.column for leak in assess(tree, X, y).leaks] == ["outcome"]


def test_folds_part_the_rows_and_keep_the_mix_of_classes():
    X, _ = noise(100)
    training = encode_training(X, np.arange(100) < 10)
    splits = divide_rows(training, seed=0).splits
    assert sorted(np.concatenate([held_out for _, held_out in splits])) == list(range(100))
    for fitted, held_out in splits:
        assert sorted([*fitted, *held_out]) == list(range(100))
        assert training.target[held_out].sum() == 2


def test_a_large_table_gets_one_bounded_hold_out():
    X, y = noise(300_000)
    folds = []
    tree = fit_tree(X, y, Settings(search="greedy", max_depth=1))
    quality = assess(tree, X, y, on_fold=lambda trial, unseen: folds.append(trial))
    assert (quality.method, quality.training_rows, quality.rows) == ("hold-out", 100_000, 25_000)
    assert [trial.nodes.weight[0] for trial in folds] == [100_000]


def test_too_few_rows_give_no_estimate():
    X, y = noise(19)
    assert assess(fit_tree(X, y, GREEDY), X, y) is None


def test_a_class_of_one_row_is_missed_not_fatal():
    X, y = noise(40)
    y = y.scatter(0, "rare")
    assert assess(fit_tree(X, y, GREEDY), X, y).classes[1].recall == 0


def test_evaluate_counts_an_unknown_label_as_a_miss_and_refuses_a_gap():
    X = pl.DataFrame({"k": ["a", "a", "b", "b"]})
    tree = fit_tree(X, ["no", "no", "yes", "yes"], Settings(algorithm="id3"))
    quality = evaluate(tree, X, ["no", "maybe", "yes", "no"], [1, 2, 1, 0])
    assert [score.label for score in quality.classes] == ["no", "yes", "maybe"]
    assert quality.confusion == [[1, 0, 0], [0, 1, 0], [2, 0, 0]]
    with pytest.raises(InputError, match="missing"):
        evaluate(tree, X, ["no", None, "yes", "yes"])


def test_columns_that_the_model_never_had_do_not_flatter_it():
    rng = np.random.default_rng(0)
    X, y = {"x": rng.random(60)}, rng.integers(0, 2, 60)
    tree = fit_tree(X, y, Settings(algorithm="id3", max_depth=2))
    assert assess(tree, {"answer": y, **X}, y) == assess(tree, X, y)


def test_labels_of_another_type_are_refused_rather_than_counted_as_misses():
    X = {"x": [1, 2]}
    tree = fit_tree(X, [0, 1], Settings(algorithm="id3"))
    with pytest.raises(InputError, match="has '0' where the model has 0"):
        evaluate(tree, X, ["0", "1"])


def test_the_verdict_follows_what_the_tree_aims_at():
    rng = np.random.default_rng(0)
    X = {"late": rng.random(1_000) < 0.2, "u": rng.random(1_000)}
    y = rng.random(1_000) < np.where(X["late"], 0.3, 0.01)
    verdicts = {
        name: (quality.aim, quality.verdict)
        for name, settings in {
            "default": Settings(prune=False, max_depth=1),
            "textbook": Settings(algorithm="id3", max_depth=1),
            "costs": Settings(costs=((True, False, 10),), max_depth=1),
        }.items()
        for quality in [assess(fit_tree(X, y, settings), X, y)]
    }
    assert verdicts == {
        "default": ("auc", "better"),
        "textbook": ("accuracy", "no better"),
        "costs": ("cost", "better"),
    }


def test_the_estimate_is_the_mean_of_scikit_learns_scores_on_the_folds():
    X, y = noise()
    y = pl.Series(np.where(X["u"] > 0.6, "yes", y))
    X = X.with_columns(pl.when(pl.col("v") > 0.1).then("u"))
    tree, folds = fit_tree(X, y, Settings(algorithm="c45", positive="yes")), []
    quality = assess(tree, X, y, on_fold=lambda *fold: folds.append(fold))
    aucs = [roc_auc_score(rows.target, predict_values(t, rows.table)[:, 1]) for t, rows in folds]
    assert quality.score("auc").tree.value == pytest.approx(np.mean(aucs))
    assert assess(tree, X, y, n_jobs=3) == quality


def test_larger_trees_score_better_until_the_truth_fits():
    X, _ = noise(800)
    y = (X["u"] * 12).floor() + X["v"] / 10
    quality = assess(fit_tree(X, y, Settings(task="regression", search="greedy")), X, y)
    assert [size.max_leaves for size in quality.sizes] == [4, 8, 16, 32]
    assert all(size.leaves <= size.max_leaves for size in quality.sizes)
    at_4, at_8, at_16, _ = (size.score.value for size in quality.sizes)
    assert at_4 > at_8 > 2 * at_16


def test_a_true_split_recurs_in_every_fold_and_splits_of_noise_do_not():
    rng = np.random.default_rng(0)
    X = rng.random((300, 12))
    y = (X[:, 0] > 0.5) != (rng.random(300) < 0.15)
    first, *others = assess(fit_tree(X, y, Settings(algorithm="id3", max_depth=3)), X, y).splits
    assert (first.node, first.column, first.folds) == (0, "x0", 5)
    assert np.mean([split.folds for split in others]) < 3.5


def test_a_column_that_is_split_at_two_nodes_is_named_once():
    rng = np.random.default_rng(0)
    a, b = rng.choice(["p", "q"], (2, 600))
    X, y = {"a": a, "b": b}, 4.0 * (a == "p") + (b == "p") + rng.normal(0, 0.1, 600)
    tree = fit_tree(X, y, Settings(algorithm="cart", task="regression"))
    assert "a (5), b (5 and 5)." in " ".join(str(assess(tree, X, y)).split())
