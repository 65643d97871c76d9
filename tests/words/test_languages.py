"""Russian and Chinese outputs hold no English."""

import re

import polars as pl
import pytest

import gainwood as gw
from gainwood.cli import run
from gainwood.errors import InputError
from gainwood.words.why import why_rows
from support.english import english_words, table, visible_text

GREEDY = {"search": "greedy", "prune": False, "max_depth": 4}
CASES = {
    "rates": (lambda labels: gw.TreeClassifier(**GREEDY), 2),
    "costs": (lambda labels: gw.TreeClassifier(costs={tuple(labels): 5}, **GREEDY), 2),
    "balanced": (lambda labels: gw.TreeClassifier(class_weight="balanced", **GREEDY), 2),
    "class weights": (lambda labels: gw.TreeClassifier(class_weight={labels[0]: 4}, **GREEDY), 3),
    "id3": (lambda labels: gw.ID3Classifier(max_depth=4), 2),
    "c45": (lambda labels: gw.C45Classifier(max_depth=4), 3),
    "cart": (lambda labels: gw.CARTClassifier(max_depth=3), 2),
    "cart regression": (lambda labels: gw.CARTRegressor(max_depth=3), 0),
    "regression": (lambda labels: gw.TreeRegressor(**GREEDY), 0),
    "one leaf": (lambda labels: gw.TreeClassifier(max_depth=0, search="greedy"), 2),
}


def outputs(model, X, lang):
    size, _, town, *_ = X.columns
    strange = X.with_columns(pl.lit("？").alias(town), pl.lit(None, pl.Float64).alias(size))
    blank = dict.fromkeys(X.columns)
    yield from why_rows(model.tree_, pl.concat([X.head(40), strange.head(20)]), lang)
    yield model.why(blank, lang=lang)
    yield str(rules := model.rules(lang=lang))
    yield from (record["conditions"] for record in rules.records(fallbacks=True))
    for depth in (None, 1):
        yield model.to_text(depth, lang=lang)
        yield visible_text(model.to_svg(max_depth=depth, highlight=blank, lang=lang))
        labels = re.findall('label="([^"]*)"', model.to_dot(max_depth=depth, lang=lang))
        yield " ".join(labels).replace("\\n", " ")
        yield from map(
            visible_text, re.findall('"([^"]*)"', model.to_mermaid(max_depth=depth, lang=lang))
        )
        for direction in ("down", "right"):
            tikz = model.to_tikz(max_depth=depth, lang=lang, direction=direction)
            texts = " ".join(re.findall(r"\) \{(.*)\};", tikz))
            yield re.sub(r"\\[a-z]+(=?[\d.]+pt)?|black!\d+", " ", texts)


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize(("lang", "weighted"), [("ru", False), ("zh", True)])
def test_no_english_is_left(case, lang, weighted):
    make, n_classes = CASES[case]
    X, y = table(lang, n_classes, n_rows=120)
    model = make(y.unique().sort().to_list()).fit(X, y, [1, 2.5] * 60 if weighted else None)
    assert english_words(" ".join(outputs(model, X, lang))) == []


def test_the_check_finds_english():
    X, y = table("ru", n_rows=60)
    found = english_words(" ".join(outputs(gw.ID3Classifier().fit(X, y), X, "en")))
    assert {"because", "support", "entropy", "Decision"} <= set(found)


def test_export_and_predict_take_a_language(tmp_path, capsys):
    X, y = table("ru", n_rows=60)
    X = X.drop("срок").fill_nan(None)
    model, rows = tmp_path / "model.json", tmp_path / "rows.csv"
    gw.C45Classifier().fit(X, y).save(model)
    X.write_csv(rows)
    for arguments in (
        ["export", model],
        ["export", model, "-f", "rules"],
        ["predict", model, rows, "--why"],
    ):
        assert run([*map(str, arguments), "--lang", "ru"]) == 0
        assert english_words(capsys.readouterr().out, allowed=["prediction", "why"]) == []


def test_an_unknown_language_is_refused_by_every_output():
    model = gw.ID3Classifier().fit({"x": [1, 2]}, ["a", "b"])
    for output in (model.to_text, model.rules, model.to_svg, model.to_dot, model.to_tikz):
        with pytest.raises(InputError, match="no language 'de'"):
            output(lang="de")
