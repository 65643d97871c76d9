"""Scores and intervals, against hand arithmetic, scikit-learn and numerical derivatives."""

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

import gainwood as gw
from gainwood.quality import wording
from gainwood.quality.intervals import Statistic, bounded_loss_interval, student, wilson
from gainwood.quality.predictions import Outcomes, Predictions
from gainwood.quality.ranking import RankedRows
from gainwood.quality.scoring import ClassScorer, NumberScorer


def predictions(actual, values, weights=None, units=None):
    values = np.array(values, float)
    weights = np.ones(len(actual)) if weights is None else weights
    n_labels = values.shape[1] if values.ndim == 2 else 0
    return Predictions.of_values(values, Outcomes(np.array(actual), weights, n_labels, units))


def two_classes(chances):
    return np.column_stack([1 - np.array(chances), chances])


def labelled(actual, predicted, costs=None):
    scorer = ClassScorer([predictions(actual, two_classes(predicted))], 1, "ab", 1, costs)
    return scorer.quality("accuracy" if costs is None else "cost")


def tied_rows(seed, n_rows=300):
    rng = np.random.default_rng(seed)
    chances = rng.choice([0, 0.1, 0.2, 0.35, 0.8, 1], n_rows)
    return (rng.random(n_rows) < 0.1 + 0.7 * chances) * 1, chances, rng.exponential(size=n_rows)


def test_wilson_interval_of_81_in_263():
    estimate = wilson(81 / 263, 263)
    assert (estimate.low, estimate.high) == pytest.approx((0.2553, 0.3662), abs=5e-5)
    assert labelled([0] * 263, [0] * 81 + [1] * 182).score().tree.low == pytest.approx(estimate.low)


@pytest.mark.parametrize("degrees", [4, 10, 100])
def test_students_t(degrees):
    assert student(degrees) == pytest.approx(stats.t.ppf(0.975, degrees), rel=0.02)


def test_no_mistake_in_few_rows_claims_no_certainty():
    assert bounded_loss_interval(Statistic(0, 0, 10), worst=5).high > 1
    flawless = labelled([0, 1] * 5, [0, 1] * 5)
    assert flawless.score("accuracy").tree.low < 0.75
    assert flawless.score("auc").tree.low < 0.8


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("positive", [0, 1])
@pytest.mark.parametrize("seed", range(3))
def test_scores_of_two_classes_match_scikit_learn(seed, positive, is_weighted):
    actual, chances, weights = tied_rows(seed)
    weights = weights if is_weighted else np.ones(len(actual))
    values = two_classes(chances)
    scorer = ClassScorer([predictions(actual, values, weights)], 1, "ab", positive)
    quality = scorer.quality("auc")
    ranked = {
        "y_true": actual == positive,
        "y_score": values[:, positive],
        "sample_weight": weights,
    }
    alarms, found, _ = metrics.roc_curve(**ranked, drop_intermediate=False)
    assert {score.name: score.tree.value for score in quality.scores} == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(actual, chances > 0.5, sample_weight=weights),
            "auc": metrics.roc_auc_score(**ranked),
            "average_precision": metrics.average_precision_score(**ranked),
            "ks": np.abs(found - alarms).max(),
            "log_loss": metrics.log_loss(actual, values, sample_weight=weights),
        }
    )
    assert [point.true_positive_rate for point in quality.ranking] == pytest.approx(found)
    assert [point.false_positive_rate for point in quality.ranking] == pytest.approx(alarms)
    rate = np.average(actual == positive, weights=weights)
    assert quality.score("average_precision").baseline == pytest.approx(rate)
    assert quality.score("log_loss").baseline == pytest.approx(stats.entropy([rate, 1 - rate]))
    for each in quality.calibration:
        here = np.isclose(values[:, positive], each.predicted)
        observed = np.average(actual[here] == positive, weights=weights[here])
        assert (each.observed.value, each.rows) == pytest.approx((observed, weights[here].sum()))


def test_scores_of_three_classes_match_scikit_learn():
    rng = np.random.default_rng(1)
    actual, weights = rng.integers(0, 3, 200), rng.random(200)
    values = rng.dirichlet([1, 1, 1], 7)[rng.integers(0, 7, 200)]
    quality = ClassScorer([predictions(actual, values, weights)], 1, "abc").quality("auc")
    labels = values.argmax(axis=1)
    precision, recall, _, _ = metrics.precision_recall_fscore_support(
        actual, labels, sample_weight=weights
    )
    confusion = metrics.confusion_matrix(actual, labels, sample_weight=weights)
    np.testing.assert_allclose(quality.confusion, confusion)
    assert [score.precision for score in quality.classes] == pytest.approx(precision)
    assert [score.recall for score in quality.classes] == pytest.approx(recall)
    assert {score.name: score.tree.value for score in quality.scores} == pytest.approx(
        {
            "accuracy": confusion.trace() / weights.sum(),
            "auc": metrics.roc_auc_score(actual, values, multi_class="ovr", sample_weight=weights),
            "log_loss": metrics.log_loss(actual, values, sample_weight=weights),
        }
    )


@pytest.mark.parametrize("measure", [RankedRows.auc, RankedRows.average_precision, RankedRows.ks])
def test_a_rows_influence_is_the_derivative_by_its_weight(measure):
    actual, chances, weights = tied_rows(0, 40)

    def score(weights):
        return measure(RankedRows(predictions(actual, two_classes(chances), weights), 1))

    nudged = [score(weights * (1 + 1e-7 * row)).value for row in np.eye(40)]
    derivatives = (np.array(nudged) - score(weights).value) / 1e-7
    np.testing.assert_allclose(score(weights).influence, derivatives, atol=1e-6)


def test_copies_do_not_narrow_an_interval():
    actual, chances, _ = tied_rows(0)
    units = np.arange(300).repeat(5)
    once, five_times = (
        ClassScorer([fold], 1, "ab", 1).quality("auc")
        for fold in (
            predictions(actual, two_classes(chances)),
            predictions(actual[units], two_classes(chances[units]), units=units),
        )
    )
    for one, other in zip(once.scores, five_times.scores, strict=True):
        assert (other.tree.low, other.tree.high) == pytest.approx(
            (one.tree.low, one.tree.high), rel=0.01
        )


def test_folds_of_one_leaf_each_have_an_auc_of_one_half():
    folds = [
        predictions([1] * n + [0] * (20 - n), two_classes([(25 - n) / 80] * 20))
        for n in range(3, 8)
    ]
    quality = ClassScorer(folds, 1, "ab", 1).quality("auc")
    assert (quality.score().tree.value, quality.verdict) == (pytest.approx(0.5), "no better")
    for point in quality.ranking:
        assert point.true_positive_rate == pytest.approx(point.share)


def test_rows_of_one_class_are_judged_by_accuracy():
    quality = ClassScorer([predictions([0] * 9, two_classes([0.2] * 9))], 1, "ab", 1).quality("auc")
    assert (quality.aim, [score.name for score in quality.scores]) == (
        "accuracy",
        ["accuracy", "log_loss"],
    )


@pytest.mark.parametrize("scale", [1, 1e120])
def test_regression_scores_match_scikit_learn(scale):
    rng = np.random.default_rng(2)
    actual, weights = rng.normal(size=200), rng.random(200)
    predicted = actual + rng.normal(size=200) / 2
    fold = predictions(actual * scale, predicted * scale, weights)
    quality = NumberScorer([fold], 1).quality("rmse")
    rmse, mae = quality.scores
    pair = {"y_true": actual, "y_pred": predicted, "sample_weight": weights}
    assert rmse.tree.value / scale == pytest.approx(metrics.root_mean_squared_error(**pair))
    assert mae.tree.value / scale == pytest.approx(metrics.mean_absolute_error(**pair))
    assert quality.r2 == pytest.approx(metrics.r2_score(**pair))
    assert rmse.tree.low < rmse.tree.value < rmse.tree.high < rmse.baseline
    best = min(np.average(abs(actual - answer), weights=weights) for answer in actual)
    assert mae.baseline / scale == pytest.approx(best)


def test_a_constant_target_has_no_r2():
    quality = NumberScorer([predictions([0.1] * 30, [0.1] * 30)], 1).quality("rmse")
    assert (quality.r2, quality.verdict) == (None, "no better")


def test_the_baseline_under_costs_is_the_cheapest_constant_answer():
    quality = labelled([0] * 30 + [1] * 70, [1] * 100, np.array([[0, 5], [1, 0.0]]))
    cost, accuracy = quality.scores[:2]
    assert (cost.tree.value, cost.baseline) == pytest.approx((1.5, 0.7))
    assert (cost.baseline_answer, accuracy.baseline, accuracy.baseline_answer) == ("a", 0.7, "b")
    assert quality.classes[0].precision is None
    assert wording.cautions(quality) == ["The tree does not beat always answering “a”."]


@pytest.mark.parametrize(("found", "verdict"), [(0, "no better"), (2, "unclear"), (20, "better")])
def test_the_verdict_needs_more_than_a_lucky_row(found, verdict):
    assert labelled([0] * 30 + [1] * 70, [0] * found + [1] * (100 - found)).verdict == verdict


def test_rows_of_one_class_are_blamed_and_not_the_tree():
    model = gw.CARTClassifier().fit({"x": [1, 2] * 9}, ["no", "yes"] * 9)
    text = str(model.evaluate({"x": [2] * 30}, ["yes"] * 30))
    assert "Every scored row is “yes”" in text and "does not beat" not in text


def test_a_poor_regression_still_gives_its_r2():
    model = gw.CARTRegressor().fit({"x": [1, 2] * 9}, [0.0, 1.0] * 9)
    assert "-3.000" in str(model.evaluate({"x": [1, 2] * 9}, [1.0, 0.0] * 9))


def test_an_unknown_score_is_refused_with_the_known_ones():
    table = {"x": [1, 2] * 9}, ["no", "yes"] * 9
    with pytest.raises(gw.InputError, match=r"no score 'roc_auc'.*'auc'"):
        gw.CARTClassifier().fit(*table).evaluate(*table).score("roc_auc")
