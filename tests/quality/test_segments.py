"""Segments against counting by hand, and shift against tables whose change is known."""

import dask.dataframe as dd
import numpy as np
import polars as pl
import pytest

import gainwood as gw

LEARNERS = {
    "default": gw.TreeClassifier(max_leaves=6, search="greedy"),
    "id3": gw.ID3Classifier(max_depth=2),
    "c45": gw.C45Classifier(max_depth=3),
    "cart": gw.CARTClassifier(max_depth=2),
}


def borrowers(seed=0, n_rows=2_000, lift=0.0):
    rng = np.random.default_rng(seed)
    income, plan = rng.lognormal(8, 0.4, n_rows).round(), rng.choice(["a", "b", "c"], n_rows)
    debt = rng.random(n_rows) / 2 + (income < 2_500) / 8
    chance = 0.03 + 0.55 * (income < 2_500) + 0.35 * (debt > 0.35) + lift * (income >= 2_500)
    X = pl.DataFrame({"income": income, "debt": debt, "plan": plan})
    return X, pl.Series("outcome", np.where(rng.random(n_rows) < chance, "bad", "good"))


@pytest.fixture(scope="module")
def model():
    return gw.CARTClassifier(max_depth=2).fit(*borrowers())


@pytest.mark.parametrize("learner", LEARNERS)
def test_segments_are_the_leaves_by_rate_with_the_figures_of_their_rows(learner):
    fitted = LEARNERS[learner].fit(*borrowers())
    X, y = borrowers(1)
    weights = np.random.default_rng(0).exponential(size=len(y))
    segments = fitted.segments(X, y, weights)
    leaf, is_bad = fitted.apply(X), y.to_numpy() == "bad"
    rates = [segment.training.rate.value for segment in segments]
    assert (segments.positive, len(segments)) == ("bad", fitted.get_n_leaves())
    assert rates == sorted(rates, reverse=True)
    so_far = np.zeros(len(y), bool)
    for segment in segments:
        here, new = leaf == segment.node, segment.new
        so_far |= here
        rate = np.average(is_bad[here], weights=weights[here])
        assert (new.rows, new.rate.value, new.lift) == pytest.approx(
            (weights[here].sum(), rate, rate / np.average(is_bad, weights=weights))
        )
        assert new.cumulative_share == pytest.approx(np.average(so_far, weights=weights))
        assert new.capture == pytest.approx(np.average(so_far, weights=weights * is_bad))
    before, after = (segments.to_frame()[name].to_numpy() for name in ("share", "new_share"))
    assert segments.shift.psi == pytest.approx(((after - before) * np.log(after / before)).sum())


@pytest.mark.parametrize("learner", LEARNERS)
def test_the_training_rows_give_the_training_figures_also_with_gaps(learner):
    X, y = borrowers()
    X = X.with_columns(pl.when(pl.int_range(pl.len()) % 7 > 0).then(pl.col("income")))
    segments = LEARNERS[learner].fit(X, y).segments(X, y)
    for segment in segments:
        assert segment.new.rows == pytest.approx(segment.training.rows, rel=1e-4)
        assert segment.new.rate.value == pytest.approx(segment.training.rate.value, abs=1e-4)
    assert segments.shift.psi == pytest.approx(0, abs=1e-6)


def test_a_regression_is_listed_by_mean_and_has_no_lift_where_amounts_cancel():
    X, _ = borrowers()
    y = X["income"] * X["debt"]
    fitted = gw.CARTRegressor(max_depth=2).fit(X, y)
    first, *_, last = fitted.segments()
    top = y.filter(fitted.apply(X) == first.node)
    assert first.training.rate.value == pytest.approx(top.mean())
    assert first.training.rate.high - top.mean() == pytest.approx(
        1.96 * top.std() / len(top) ** 0.5, rel=0.02
    )
    assert (first.training.capture, last.training.capture) == pytest.approx(
        (top.sum() / y.sum(), 1)
    )
    assert all(segment.rate_has_shifted for segment in fitted.segments(X, 2 * y))
    centred = gw.CARTRegressor(max_depth=2).fit(X, y - y.mean()).segments()
    assert centred[0].training.lift is None
    assert "lift" not in str(centred)


def test_several_classes_are_listed_class_by_class():
    X = {"k": list("aaabbbcccddd")}
    segments = gw.ID3Classifier().fit(X, list("xxxxxyyyzzzz")).segments()
    assert [(each.label, each.conditions) for each in segments] == [
        ("x", ["k = a"]),
        ("x", ["k = b"]),
        ("y", ["k = c"]),
        ("z", ["k = d"]),
    ]
    assert segments.to_frame()["capture"].to_list() == pytest.approx([0.6, 1, 2 / 3, 0.75])


@pytest.mark.parametrize("n_rows", [30, 300, 20_000])
def test_rows_from_the_same_source_raise_no_alarm(model, n_rows):
    for seed in range(1, 6):
        segments = model.segments(*borrowers(seed, n_rows))
        assert (segments.shift.level, segments.shift.columns) == ("stable", [])
        assert not any(each.share_has_shifted for each in segments)


@pytest.mark.parametrize("columns", [["income"], ["debt"], ["income", "debt"]])
def test_only_the_columns_that_grew_twelvefold_are_named(model, columns):
    X, y = borrowers(1, 500)
    segments = model.segments(X.with_columns(pl.col(columns) * 12), y)
    assert [shift.column for shift in segments.shift.columns] == columns
    assert segments.shift.level == "large"
    assert f"The column “{columns[0]}” has shifted" in str(segments)


def test_a_new_rate_is_named_though_the_population_is_stable(model):
    segments = model.segments(*borrowers(1, lift=0.3))
    assert segments.shift.level == "stable"
    shifted = [each.conditions[0] for each in segments if each.rate_has_shifted]
    assert [condition[:8] for condition in shifted] == ["income >"] * 2


def test_rows_with_no_branch_form_a_segment_and_need_no_outcomes():
    X = {"k": ["a", "b"] * 50}
    fitted = gw.ID3Classifier().fit(X, [0, 1] * 50)
    segments = fitted.segments({"k": ["a", "b", "c", None] * 25})
    (stopped,) = (segment for segment in segments if segment.node == 0)
    assert (stopped.training.rows, stopped.new.share, stopped.new.rate) == (0, 0.5, None)
    assert segments.shift.columns[0].condition == "k is missing or new"
    assert "k is missing or has a value other than {a, b}" in str(segments)


def test_a_long_list_keeps_both_ends():
    text = (
        gw.ID3Classifier()
        .fit({"k": list("abcdefghijkl") * 2}, [1] + [0] * 23)
        .segments()
        .to_text(4)
    )
    assert "8 more segments" in text
    assert text.count("k = ") == 4


def test_dask_is_refused_with_a_remedy(model):
    X, y = borrowers()
    frame = dd.from_pandas(X.to_pandas(), npartitions=2)
    for method in (model.segments, model.evaluate, model.assess):
        with pytest.raises(gw.InputError, match="sample"):
            method(frame, y)


def test_groups_widen_a_rates_interval_only_as_far_as_their_rows_are_alike(model):
    X, y = borrowers(1, 400)

    def width(rows, **options):
        rate = model.segments(X[rows], y[rows], **options)[0].new.rate
        return rate.high - rate.low

    once, thrice = np.arange(400), np.arange(400).repeat(3)
    assert width(thrice) == pytest.approx(width(once))
    assert width(once, groups=once % 40) == pytest.approx(width(once), rel=0.2)


def test_a_long_list_gives_its_lines_to_the_segments_that_new_rows_reach():
    fitted = gw.ID3Classifier().fit({"k": list("abcdefghijkl") * 2}, [1] + [0] * 23)
    later = fitted.segments({"k": list("fg") * 5})
    text = later.to_text(4)
    assert "k = f" in text and "k = g" in text and "k = a" not in text.split("Population")[0]
    assert "10 segments that none of these rows reach" in text
    assert "k = a" in str(later)


def test_long_groups_are_shortened_between_values_and_whole_in_the_records():
    towns = [f"a town of number {at}" for at in range(100)]
    fitted = gw.CARTClassifier().fit({"town": towns * 9}, [0, 1] * 450)
    segments = fitted.segments({"town": [*towns, "new"]})
    text = " ".join(str(segments).split())
    assert text.count(", … 44 more}") == 2 and text.count(", … 94 more}") == 1
    assert max(map(len, str(segments).splitlines())) <= 100
    assert segments.records()[0]["conditions"].count("number") == 50
