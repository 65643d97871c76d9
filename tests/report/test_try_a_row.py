"""The report's form: a typed row is read, routed and answered as `predict` does it."""

import dataclasses
import datetime as dt
import re

import numpy as np
import pytest

from gainwood.cli import run
from gainwood.errors import InputError
from gainwood.files.options import ReadOptions
from gainwood.files.reading import match_cells, read_cells
from gainwood.model import Model
from gainwood.report import page as report_page
from gainwood.report import to_html
from gainwood.settings import Settings
from gainwood.table.encode import encode_for
from gainwood.tree import model_file
from gainwood.tree.predict import apply, predict_classes
from gainwood.words.nodes import show_answer
from gainwood.words.values import show_share, show_value
from support import pictured, trees
from support.fitting import fit_tree
from support.pictured import LEARNERS

FILL_IN = """(rows) => rows.map((row) => {
  const form = document.querySelector("#cells");
  for (const field of form.querySelectorAll("[data-column]")) {
    const text = row[field.dataset.column];
    const option = [...(field.options ?? [])].find((each) => each.textContent === text);
    field.value = text === null ? "" : field.options ? (option?.value ?? "-1") : text;
  }
  form.dispatchEvent(new Event("input"));
  const marked = [...document.querySelectorAll("[data-node].marked:not(.gone)")];
  return [
    [...document.querySelectorAll("[data-end]")].map((each) => Number(each.dataset.end)),
    document.querySelector("output").textContent,
    marked.map((each) => Number(each.dataset.node)),
  ];
})"""


def as_typed(cell):
    return str(cell) if isinstance(cell, dt.timedelta) else show_value(cell)


def check_paths(page, tree, X):
    """Fill in each row of a dict of columns, and compare with the library's prediction."""
    rows = [
        [None if cell is None else as_typed(cell) for cell in row]
        for row in zip(*X.values(), strict=True)
    ]
    table = encode_for(tree.schema, X)
    ends = apply(tree, table).tolist()
    if tree.is_regression:
        answers = [show_answer(tree, end) for end in ends]
    else:
        answers = [show_value(tree.schema.classes[at]) for at in predict_classes(tree, table)]
    page.click("#row-tab")
    results = page.evaluate(FILL_IN, rows)
    for end, (shown, _, _) in zip(ends, results, strict=True):
        # C4.5's `apply` gives the node at which a row divides; the page lists where its parts end.
        assert shown == [end] or (
            tree.divides_rows and all(end in tree.nodes.path(n) for n in shown)
        )
    assert [answer for _, answer, _ in results] == answers
    return [(tree.nodes.path(end), shown[2]) for end, shown in zip(ends, results, strict=True)]


@pytest.mark.parametrize(
    "kind",
    [{"algorithm": "auto"}, {"algorithm": "id3"}, {"algorithm": "c45"}, {"task": "regression"}],
)
def test_the_path_of_any_row_is_predicts(show, kind):
    rng = np.random.default_rng(len(str(kind)))
    tree = trees.random_tree(rng, trees.random_columns(rng, 80), **kind)
    X = trees.random_columns(rng, 60, unseen=True)
    for path, marked in check_paths(show(to_html(tree)), tree, X):
        assert marked[: len(path)] == path if tree.divides_rows else marked == path


@pytest.mark.parametrize(
    "values",
    [
        [2**53, 2**53 + 1, 2**63 - 1],
        [1.0000000000000002, 1.0000000000000004, 1e22],
        [dt.date(1, 1, 1), dt.date(1969, 12, 31), dt.date(1970, 1, 1)],
        [dt.datetime(1969, 12, 31, 23, 59, 59, at) for at in (0, 1, 999_999)],
        [
            dt.datetime(2031, 5, 4, 10, tzinfo=dt.timezone(dt.timedelta(minutes=minutes)))
            for minutes in (330, 0, -210)
        ],
        [dt.timedelta(days=-2, seconds=1), dt.timedelta(microseconds=-1), dt.timedelta(days=1)],
        [dt.time(0), dt.time(0, 0, 0, 1), dt.time.max],
    ],
)
def test_neighbouring_values_of_each_kind_part_ways(show, values):
    tree = fit_tree({"x": values}, ["a", "b", "c"], LEARNERS["id3"])
    paths = check_paths(show(to_html(tree)), tree, {"x": [*values, None]})
    assert len({path[-1] for path, _ in paths}) == 4


def test_a_row_goes_on_below_the_nodes_that_are_drawn(show, monkeypatch):
    monkeypatch.setattr(report_page, "MOST_NODES", 7)
    tree, X, y = pictured.noisy(100, "default")
    page = show(to_html(tree, X, y, with_quality=False))
    assert page.locator("[data-node]").count() == 7
    paths = check_paths(page, tree, X.head(30).fill_nan(None).to_dict(as_series=False))
    assert any(len(path) > len(marked) for path, marked in paths)


def test_filling_in_a_row_by_hand(show, examples):
    page = show(to_html(pictured.weather(examples)[0]))
    page.click("text=Try a row")
    assert "outlook is missing" in page.inner_text("#path")
    page.get_by_label("outlook").select_option("sunny")
    page.get_by_label("humidity").select_option("high")
    assert page.inner_text("#answer h3") == "play = no"
    assert page.locator("#path li").all_inner_texts() == ["outlook = sunny", "humidity = high"]
    page.click("text=Clear")
    page.wait_for_selector("#answer >> text=yes: 64.3%")


@pytest.mark.parametrize(
    ("values", "wrong"),
    [
        ([1.0, 2.0], ["1,2,5", "0x10", "1e", "nine"]),
        ([dt.date(2031, 1, 1), dt.date(2031, 6, 1)], ["2031-02-30", "4 Smarch 2031", "2031-13-01"]),
    ],
)
def test_a_field_that_cannot_be_read_gives_no_answer(show, values, wrong):
    page = show(to_html(fit_tree({"x": values}, ["a", "b"], LEARNERS["id3"])))
    page.click("#row-tab")
    for text in wrong:
        page.fill("#cell-0", text)
        assert page.inner_text("#answer").startswith("x must be a")


SPELLINGS = {
    "comma": (["6.968,53", "12,5"], ["6.968", "6,968", "1.234.567", "6.96", "(5,5)", "$3", "NA"]),
    "point": (['"6,968.53"', "12.5"], ["6.968", "6,968", "12,34,567", "6,96", "5-", "1e3", "10²"]),
    "whole": (["7000", "12"], ["6.968", "6,5", "6.5", "7 000", "−4", "１２"]),
    "percent": (["80%", "7%"], ["39%", "39", "0", "43.5 %", "7%", "$7"]),
    "currency": (['"$5,707"', "$12.50"], ["$3,707", "3707", "$3K", "-$5", "€3,707", "3,707%"]),
    "unit": (["70 kg", "7.5 kg"], ["20 kg", "20kg", "20", "20 g", "1.5K"]),
    "dotted": (
        ["17.05.2026", "01.02.2024"],
        ["17.05.2025", "2025-05-17", "3 Mar 2025", "31.02.2025"],
    ),
    "us": (
        ["12/25/2026", "01/02/2024"],
        ["03/04/2025", "25/12/2025", "May 3, 2025", "2025年5月3日"],
    ),
    "years": (["25/12/89", "13/02/50"], ["01/01/62", "01/01/75", "1962-01-01", "01/01/1962"]),
    "stamps": (["2026-01-02 10:30", "2024-01-02 09:00"], ["2025-03-04 5:06 pm", "2025-03-04"]),
    "times": (["18:30", "07:15"], ["5:06 pm", "12:00 am", "13:00:01", "25:00"]),
}


@pytest.mark.parametrize(("cells", "typed"), SPELLINGS.values(), ids=SPELLINGS)
def test_a_field_is_read_and_echoed_as_predict_reads_the_cell(show, tmp_path, cells, typed):
    table, options = tmp_path / "table.csv", ReadOptions(separator=";")
    table.write_text("x;y\n" + f"{cells[0]};high\n{cells[1]};low\n" * 3, "utf-8")
    saved = tmp_path / "model.json"
    assert run(["fit", str(table), "-a", "id3", "-o", str(saved)]) == 0
    tree = model_file.load(saved)
    page = show(to_html(tree))
    page.click("#row-tab")
    for text in typed:
        table.write_text(f"x;other\n{text};a\n", "utf-8")
        page.fill("#cell-0", text)
        try:
            frame = match_cells(read_cells(table, options), options, tree.schema.columns).frame
        except InputError:
            assert page.get_attribute("#cell-0", "aria-invalid") == "true", text
            continue
        value = frame.item()
        if tree.schema.columns[0].kind == "datetime" and type(value) is dt.date:
            value = dt.datetime.combine(value, dt.time())
        assert page.inner_text(".echo") == ("" if value is None else f"Read as {show_value(value)}")
        assert page.inner_text("output") == Model(tree).predict(frame)[0], text


def test_a_probability_that_is_not_the_leafs_share_is_explained(show):
    X = {"x": ["a"] * 25 + ["b"] * 75}
    y = ["yes"] * 24 + ["no"] * 71 + ["yes"] * 5
    tree = fit_tree(X, y, Settings())
    page = show(to_html(tree))
    page.click("#row-tab")
    page.select_option("#cell-0", "a")
    probability = show_share(Model(tree).predict_proba({"x": ["a"]})[0, 1])
    answer = page.inner_text("#answer")
    assert f"yes: {probability}" in answer
    explained = f"24 of 25 rows here (96%) were yes. The estimate for a new row is {probability}"
    assert (explained in answer) == (probability != "96%")


def test_a_row_that_c45_divides_has_the_steps_and_shares_of_its_reason(show, examples):
    tree = pictured.weather(examples, "c45")[0]
    page = show(to_html(tree))
    page.click("#row-tab")
    page.get_by_label("humidity").select_option("high")
    page.get_by_label("windy").select_option("true")
    reason = Model(tree).why(
        {"outlook": None, "temperature": None, "humidity": "high", "windy": True}
    )
    parts = page.locator("#path .part")
    shares = [text.split()[0] for text in parts.locator("b").all_inner_texts()]
    assert shares == re.findall(r"([\d.]+%) goes where", reason) == ["35.7%", "35.7%", "28.6%"]
    assert [part.locator("li").all_inner_texts() for part in parts.all()] == [
        ["outlook = rain", "windy = true"],
        ["outlook = sunny", "humidity = high"],
        ["outlook = overcast"],
    ]


def test_a_prediction_that_is_not_the_leafs_mean_is_explained(show):
    X, y = {"x": ["a"] * 20 + ["b"] * 20}, [8, 12] * 10 + [18, 22] * 10
    tree = fit_tree(X, y, Settings(algorithm="cart", task="regression"))
    page = show(to_html(dataclasses.replace(tree, value=np.array([[14.0], [11.0], [19.0]]))))
    page.click("#row-tab")
    page.select_option("#cell-0", "a")
    assert page.inner_text("output") == "11"
    assert "the mean here was 10." in page.inner_text("#answer")
    assert page.locator("#rules .then").all_inner_texts() == ["19", "11"]
    assert "predicts 14" in page.text_content("[data-node='0'] .box")
