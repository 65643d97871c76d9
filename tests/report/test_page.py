import json
import re

import msgspec
import numpy as np
import polars as pl
import pytest

from gainwood.errors import InputError
from gainwood.model import Model
from gainwood.quality import assess, evaluate, segments
from gainwood.quality.wording import show_score
from gainwood.report import to_html
from gainwood.settings import Settings
from gainwood.words.catalogue import FOLDER, messages
from gainwood.words.languages import LANGUAGES
from gainwood.words.values import show_rate, show_share
from support import english, pictured
from support.fitting import fit_tree
from support.pictured import LEARNERS, unpacked


@pytest.mark.parametrize("learner", LEARNERS)
def test_no_training_row_is_in_the_page(learner):
    n_rows = 60
    X = pl.DataFrame(
        {
            "group": ["a", "b"] * (n_rows // 2),
            "patient": [f"Secret{at % 3}{at:02}" for at in range(n_rows)],
            "ward": [f"Hidden{at // 2 % 3}" for at in range(n_rows)],
        }
    )
    tree = fit_tree(X, np.arange(n_rows) % 2, LEARNERS[learner])
    page = to_html(tree, X, np.arange(n_rows) % 2)
    assert tree.tested_columns == [0]
    assert "Secret" not in page + json.dumps(unpacked(page))


def test_the_page_does_not_grow_with_the_rows():
    small, large = (to_html(*pictured.noisy(n_rows, max_depth=2)) for n_rows in (300, 3000))
    assert len(large) < 1.1 * len(small)


def test_the_same_call_gives_the_same_page():
    assert to_html(*pictured.noisy(40)) == to_html(*pictured.noisy(40))


def test_training_scores_are_never_passed_off_as_quality(examples):
    tree, X, y = pictured.weather(examples)
    assert "not measured because there are too few rows" in to_html(tree, X, y)
    assert "not measured because the report was made without the table" in to_html(tree)
    assert unpacked(to_html(tree))["arithmetic"] == {}


@pytest.mark.parametrize("learner", LEARNERS)
def test_the_rivals_at_small_nodes_give_no_row_away(learner):
    rng = np.random.default_rng(0)
    x = np.arange(120) // 2
    X = pl.DataFrame({"x": x, "name": [f"Secret{at}" for at in rng.integers(0, 60, 120)]})
    y = rng.integers(0, 2, 120)
    # A tree that tests the names holds them itself, so they are put beside one that does not.
    tree = fit_tree(X.with_columns(name=pl.lit("Secret0")), y, LEARNERS[learner])
    page = to_html(tree, X, y, with_quality=False)
    assert "<td>name</td>" in unpacked(page)["arithmetic"]["0"]
    assert "Secret" not in page + json.dumps(unpacked(page))


def test_the_training_accuracy_of_c45_with_gaps_is_predicts_or_is_called_rough():
    tree, X, y = pictured.noisy(200, "c45")
    accuracy = show_share(np.mean(Model(tree).predict(X) == y.to_numpy()))
    assert f"This tree</dt><dd><b>{accuracy}</b>" in to_html(tree, X, y, with_quality=False)
    page = to_html(tree)
    assert "This tree</dt><dd><b>about " in page
    assert f"<b>{accuracy}</b>" not in page
    assert unpacked(page)["growth"]["isRough"]


@pytest.mark.parametrize(
    ("learner", "settings", "measure"),
    [
        ("regression", {}, ["RMSE"]),
        ("default", {"costs": (("high", "low", 5),)}, ["Cost per row"]),
        ("id3", {}, []),
    ],
)
def test_a_score_that_should_be_low_says_so(learner, settings, measure):
    page = to_html(*pictured.noisy(100, learner, max_depth=2, **settings))
    assert re.findall(r">([\w ]+): lower is better", page) == measure


def text_of(page, element=None):
    """What the page says, or one of its sections."""
    if element:
        page = re.search(f'(?s)<section class="card" id="{element}">.*?</section>', page)[0]
    return " ".join(english.visible_text(page).split())


def test_it_opens_with_the_rate_the_highest_segments_and_the_scores():
    tree, X, y = pictured.noisy(200, "default", max_depth=2)
    page, listed, quality = to_html(tree, X, y), segments(tree), assess(tree, X, y)
    assert f"score is {listed.positive} in {show_rate(listed.training_rate)}" in text_of(page)
    rates = re.findall(rf"([\d.]+%) {listed.positive}", text_of(page, "says"))
    assert rates == [show_rate(segment.training.rate.value) for segment in listed]
    scores = text_of(page, "quality")
    assert "AUC: higher is better" in scores
    assert "5-fold cross-validation on 200 rows" in scores
    for score in quality.scores:
        value, low, high = (show_score(score.name, v) for v in msgspec.structs.astuple(score.tree))
        assert f"{value} {low} – {high} {show_score(score.name, score.baseline)}" in scores


def test_it_draws_the_curves_the_sizes_and_the_splits_that_recur():
    _, X, y = pictured.noisy(300)
    tree = fit_tree(X, y, Settings())
    page = to_html(tree, X, y)
    for chart in ("gains", "roc", "calibration"):
        assert "this tree" in text_of(page, chart)
    assert text_of(page, "curve").startswith("AUC against size this tree other sizes")
    quality = assess(tree, X, y)
    assert f"≤ 8 {quality.sizes[1].score.value:.3f}" in text_of(page, "curve")
    assert f"ensemble {quality.ensemble.value:.3f}" in text_of(page, "curve")
    assert re.search(r"\d of 5", text_of(page, "recurrence"))


def test_another_tables_figures_stand_beside_the_training_ones():
    tree, X, y = pictured.noisy(400, "default", max_depth=2)
    later = X.with_columns(pl.col("size") + 3)
    page, listed = to_html(tree, later, y), segments(tree, later, y)
    assert "not the one that the tree was fitted on" in text_of(page)
    assert show_score("auc", evaluate(tree, later, y).score().tree.value) in text_of(
        page, "quality"
    )
    own, new = (
        show_score("auc", evaluate(tree, rows, y).score("auc").tree.value) for rows in (X, later)
    )
    assert f"AUC {own} {new}" in text_of(page, "quality")
    assert f"Population stability index {listed.shift.psi:.3f}" in text_of(page, "shift")
    assert "The column “size” has shifted" in text_of(page, "shift")
    old, new = listed[0].training, listed[0].new
    assert f"{show_share(old.share)} {old.rows:g}" in text_of(page, "rules")
    assert f"{show_share(new.share)} {new.rows:g}" in text_of(page, "rules")
    assert unpacked(page)["arithmetic"] == {}


@pytest.mark.parametrize("learner", LEARNERS)
def test_the_training_table_is_known_in_any_order_but_not_with_other_answers(learner):
    tree, X, y = pictured.noisy(60, learner)
    assert unpacked(to_html(tree, X[::-1], y[::-1], with_quality=False))["arithmetic"]
    assert "not the one that the tree was fitted on" in to_html(tree, X, y[::-1])


def test_what_cannot_be_reported_is_refused(examples):
    tree, X, y = pictured.weather(examples)
    with pytest.raises(InputError, match="both X and y"):
        to_html(tree, X)
    with pytest.raises(InputError, match="fitted on"):
        to_html(tree, X[:9], y[:9], test=(X, y))


@pytest.mark.parametrize("lang", ["ru", "zh"])
@pytest.mark.parametrize(
    ("n_classes", "settings"),
    [
        (2, {"max_leaves": 6}),
        (3, {"algorithm": "c45"}),
        (0, {"task": "regression", "max_depth": 2}),
    ],
)
def test_no_english_is_left(lang, n_classes, settings):
    X, y = english.table(lang, n_classes, 120)
    tree = fit_tree(X, y, Settings(**settings))
    shifted = X.with_columns(pl.nth(0, 1) + 30)
    for page in (to_html(tree, X, y, lang=lang), to_html(tree, shifted, y, lang=lang)):
        data = unpacked(page)
        script = json.loads(re.search('id="messages">(.*?)</script>', page)[1])
        texts = [
            english.visible_text(page + "".join(data["arithmetic"].values())),
            *(re.sub(r"\{\w+\}", "", message) for message in script.values()),
            *(each["caption"] for each in data["histograms"].values()),
            *(each["contents"] for each in data["beside"].values()),
            *data["model"]["conditions"],
            *data["model"]["contents"],
        ]
        assert english.english_words(" ".join(texts), ["Ctrl", "Enter"]) == []
        assert f'<html lang="{lang}">' in page


@pytest.mark.parametrize("lang", LANGUAGES)
def test_messages_that_go_into_html_hold_no_markup(lang):
    for path in (FOLDER / lang).glob("*.toml"):
        if path.stem in ("report", "app", "common"):
            assert not re.search(r'[<&]|\\"', json.dumps(messages(lang, path.stem)))
