"""The report's tree, panel and rules as a reader uses them."""

import re

import numpy as np
import pytest

from gainwood.draw.captions import captions
from gainwood.draw.palette import Palette
from gainwood.draw.scene import arrange
from gainwood.quality import evaluate
from gainwood.report import page as report_page
from gainwood.report import to_html
from gainwood.settings import Settings
from gainwood.words.values import printable, show_value
from support import browser, pictured
from support.fitting import fit_tree
from support.pictured import AWKWARD_TEXTS, LEARNERS


def visible(page):
    cards = page.locator("[data-node]:not(.gone)")
    return sorted(cards.evaluate_all("(all) => all.map((each) => Number(each.dataset.node))"))


def view_box(page):
    return [float(each) for each in page.get_attribute("#tree", "viewBox").split()]


def numbers_in(path):
    return [float(number) for number in re.split("[MLC ,]", path) if number]


def test_folding_and_stepping_through_the_growth(show, examples):
    page = show(to_html(*pictured.weather(examples)))
    assert visible(page) == list(range(8))
    page.click("[data-node='2'] .toggle")
    assert visible(page) == [0, 1, 2, 3, 6, 7]
    page.click("[data-node='2'] .toggle")
    assert visible(page) == list(range(8))
    page.fill("#step", "0")
    assert visible(page) == [0]
    assert "0 of 3 splits, 1 of 5 leaves" in page.inner_text("#growth-state")
    page.click("#step-on")
    assert visible(page) == [0, 1, 2, 3]
    assert "3 of 5 leaves. On the training rows: AUC 0.778, accuracy 71.4%" in page.inner_text(
        "#growth-state"
    )


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_node_shows_its_arithmetic_rivals_and_threshold(show, learner):
    tree, X, y = pictured.noisy(120, learner, max_depth=2)
    page = show(to_html(tree, X, y))
    page.click("#unfold")
    node = int(np.flatnonzero(tree.nodes.test == 1)[-1])
    page.click(f"[data-node='{node}'] .box")
    assert page.inner_text("#node h3").startswith(f"Node {node} tests")
    assert page.locator("#node math").count() > 3
    assert page.locator("#node tbody tr").count() > 1
    assert page.text_content("#node text.threshold") == show_value(tree.threshold(node))
    assert page.locator("#curve polyline").count() >= 2
    assert page.locator("#importance dt").count() == len(tree.tested_columns)


@pytest.mark.parametrize("n_rows", [40, 400])
def test_the_browser_lays_the_tree_out_as_the_library_does(show, n_rows):
    tree = pictured.noisy(n_rows)[0]
    page = show(to_html(tree))
    page.click("#unfold")
    scene = arrange(tree, captions(tree), Palette(tree), "auto")
    assert scene.downward == (n_rows == 40)
    places = page.locator("[data-node]").evaluate_all(
        "(all) => all.map((each) => each.getAttribute('transform').slice(10, -1).split(' '))"
    )
    expected = [scene.corner(figure) for figure in scene.figures.values()]
    np.testing.assert_allclose(np.array(places, dtype=float), expected, atol=0.01)
    for parent in list(scene.figures.values())[:10]:
        for child in parent.caption.children:
            drawn = page.get_attribute(f"[data-edge='{child}']", "d")
            wanted = scene.edge(parent, scene.figures[child])
            assert numbers_in(drawn) == pytest.approx(numbers_in(wanted), abs=0.06)


def test_panning_and_zooming(show, examples):
    page = show(to_html(pictured.weather(examples)[0]))
    fitted = view_box(page)
    page.click("#zoom-in")
    zoomed = view_box(page)
    assert zoomed[2] < fitted[2]
    page.hover("#tree", position={"x": 20, "y": 20})
    page.mouse.down()
    page.hover("#tree", position={"x": 120, "y": 20})
    page.mouse.up()
    assert view_box(page)[0] < zoomed[0]
    page.click("#fit")
    assert view_box(page) == fitted


def test_sorting_the_rules_and_going_to_one(show):
    page = show(to_html(pictured.noisy(150, max_depth=3)[0]))

    def shares():
        cells = page.locator("#rules td.rows > span").all_inner_texts()
        return [float(text.rstrip("%")) for text in cells]

    unsorted = shares()
    page.click("#rules th >> text=Rows")
    assert shares() == sorted(unsorted, reverse=True) != unsorted
    page.keyboard.press("Enter")
    assert shares() == sorted(unsorted)
    link = page.locator("#rules a").first
    link.click()
    assert page.inner_text("#node h3").startswith(f"Node {link.inner_text()} answers")


def test_classes_sort_as_numbers_and_sorting_goes_back_to_the_top(show):
    x = np.arange(60)
    page = show(to_html(fit_tree({"x": x}, x % 5 - 2, LEARNERS["id3"])))
    scrolled = page.locator("#rules .scroll")
    assert scrolled.evaluate("(box) => (box.scrollTop = 500, box.scrollTop)") == 500
    page.click("#rules th >> text=Then")
    answers = page.locator("#rules td.then").all_inner_texts()
    assert list(dict.fromkeys(answers)) == ["-2", "-1", "0", "1", "2"]
    assert scrolled.evaluate("(box) => box.scrollTop") == 0


def test_every_rule_opens_its_node_and_totals_are_the_whole_trees(show, monkeypatch):
    monkeypatch.setattr(report_page, "MOST_NODES", 9)
    tree = pictured.noisy(100, "default")[0]
    page, n_leaves = show(to_html(tree)), tree.nodes.n_leaves
    page.click("#unfold")
    assert f"4 of {n_leaves - 1} splits, 5 of {n_leaves} leaves" in page.inner_text("#growth-state")
    opened = page.locator("#rules tbody tr").evaluate_all(
        """(rows) => rows.map((row) => {
          row.querySelector("a").click();
          return [row.cells[0].textContent, document.querySelector("#node h3").textContent];
        })"""
    )
    assert len(opened) == n_leaves
    assert all(title.startswith(f"Node {node} answers") for node, title in opened)
    assert page.locator("[data-node][tabindex='0']:not(.gone)").count() == 1


def test_all_of_a_long_test_can_be_read(show):
    towns = [f"Town number {at:03}" for at in range(140)]
    X = {"town": [*towns, None] * 20}
    tree = fit_tree(X, [*[0, 1] * 70, 1] * 20, Settings(algorithm="cart", categorical=("town",)))
    page = show(to_html(tree))
    node = 1 + int(tree.nodes.missing_branch[0])
    page.click(f"[data-node='{node}'] .box")
    for place in ("#node .steps", f"[data-node='{node}'] title", f"tr:has([data-show='{node}'])"):
        text = page.text_content(place)
        assert all(town in text for town in towns[1::2])
        assert "or missing" in text


def test_the_focused_node_of_a_deep_tree_stays_in_the_window(show):
    x = np.arange(24)
    tree = fit_tree({"x": x}, x % 2, LEARNERS["id3"])
    page = show(to_html(tree), height=600)
    page.focus("[data-node='0']")
    page.evaluate("scrollBy(0, document.activeElement.getBoundingClientRect().bottom - 590)")
    for _ in range(12):
        page.keyboard.press("ArrowDown")
        page.keyboard.press("ArrowRight")
        card, canvas = (
            page.locator(":focus .frame").bounding_box(),
            page.locator("#tree").bounding_box(),
        )
        assert max(canvas["y"], 0) <= card["y"]
        assert card["y"] + card["height"] <= min(canvas["y"] + canvas["height"], 600)
    assert page.get_attribute(":focus", "aria-level") == "13"


def test_trying_a_row_leaves_the_tree_as_it_was(show):
    page = show(to_html(pictured.noisy(300, "default")[0]))
    page.fill("#step", "30")
    page.click("#zoom-in")
    before = visible(page), view_box(page), page.inner_text("#growth-state")
    page.click("#row-tab")
    page.get_by_label("age").fill("70")
    assert visible(page) != before[0]
    assert page.locator("[data-node][tabindex='0']:not(.gone)").count() == 1
    page.click("#node-tab")
    assert (visible(page), view_box(page), page.inner_text("#growth-state")) == before
    assert page.locator("[data-node][tabindex='0']:not(.gone)").count() == 1


def test_a_step_goes_on_from_what_was_folded_by_hand(show, examples):
    page = show(to_html(*pictured.weather(examples)))
    page.click("[data-node='2'] .toggle")
    assert "2 of 3 splits, 4 of 5 leaves" in page.inner_text("#growth-state")
    assert "accuracy 85.7%" in page.inner_text("#growth-state")
    page.click("#step-back")
    assert visible(page) == [0, 1, 2, 3]
    assert "1 of 3 splits, 3 of 5 leaves" in page.inner_text("#growth-state")


def test_the_sliders_scores_are_those_of_the_library(show):
    tree, X, y = pictured.noisy(200, "default", max_depth=3)
    page, quality = show(to_html(tree)), evaluate(tree, X, y)
    page.click("#unfold")
    auc, accuracy = (quality.score(name).tree.value for name in ("auc", "accuracy"))
    assert f"AUC {auc:.3f}, accuracy {100 * accuracy:g}%" in page.inner_text("#growth-state")


def test_a_click_on_another_leaf_takes_the_mark_from_a_rows_path(show, examples):
    page = show(to_html(pictured.weather(examples)[0]))
    page.click("#row-tab")
    page.get_by_label("outlook").select_option("overcast")
    assert page.locator("[data-node].marked").count() == 2
    page.click("[data-node='7'] .box")
    assert page.locator(".marked, .marking").count() == 0
    assert page.get_attribute("[data-node][aria-selected='true']", "data-node") == "7"


def test_a_value_on_a_decimal_edge_is_in_the_bar_that_ends_there(show, report, examples):
    loans = examples / "loans.csv"
    page = show(report(loans, "-a", "c45", "--ignore", "loan_id", "--no-quality"))
    page.click("[data-node='1'] .box")
    assert (
        "Above 0.18, up to 0.23. Rows: 36" in page.locator("#node .bar title").all_text_contents()
    )


def test_no_bar_is_narrower_than_the_steps_of_its_values(show):
    x = np.repeat(np.arange(10, 26) / 10, 8)
    X, y = {"x": x}, x > 1.7
    page = show(to_html(fit_tree(X, y, LEARNERS["c45"]), X, y, with_quality=False))
    tips = page.locator("#node .bar title").all_text_contents()
    assert [tip.rpartition(" ")[2] for tip in tips] == ["8"] * 16


def test_large_amounts_have_whole_axis_labels(show):
    x = np.arange(200.0)
    X, y = {"x": x}, x * 500_000
    page = show(to_html(fit_tree(X, y, LEARNERS["regression"]), X, y, with_quality=False))
    chart = page.locator("#curve svg")
    assert "30,000,000" in chart.locator("text").all_text_contents()
    assert chart.evaluate(browser.TEXT_FAULTS) == []


def test_costs_are_stated_and_the_size_curve_is_of_cost(show):
    settings = {"costs": (("low", "high", 5),), "max_depth": 2}
    for with_quality in (True, False):
        page = show(to_html(*pictured.noisy(200, "default", **settings), with_quality=with_quality))
        assert "predicting high for low costs 5" in page.inner_text("header")
        assert page.inner_text("#curve h2") == "Cost per row against size"
        assert "cost per row" in page.inner_text("#growth-state")


def test_weighted_rows_are_counted_as_rows(show):
    tree, X, y = pictured.noisy(300, max_depth=1)
    weights = np.linspace(100.1, 344, 300)
    page = show(to_html(fit_tree(X, y, tree.settings, weights), X, y, weights, with_quality=False))
    assert "from 300 rows, weighted." in page.inner_text("header")


def test_the_keyboard_reaches_and_works_the_tree(show, examples):
    page = show(to_html(pictured.weather(examples)[0]))
    page.focus("#fit")
    for key in ("Tab", "ArrowDown", "ArrowRight"):
        page.keyboard.press(key)
    assert page.inner_text("#node h3") == "Node 2 tests windy"
    page.keyboard.press("Enter")
    assert visible(page) == [0, 1, 2, 3, 6, 7]
    before = view_box(page)
    page.keyboard.press("-")
    assert view_box(page)[2] > before[2]
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    assert page.is_visible("#cells")


@pytest.mark.parametrize("learner", LEARNERS)
def test_awkward_text_stays_text_and_fits_a_phone(show, learner):
    name = AWKWARD_TEXTS[0] + AWKWARD_TEXTS[1] + "\x1b[2J\n"
    page = show(to_html(*pictured.awkward(learner, name)), width=360)
    assert page.locator("script").count() == 3
    for tab in ("node", "row"):
        page.click(f"#{tab}-tab")
        assert printable(name) in page.inner_text(f"#{tab}")
        assert page.locator("img").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
    options = page.locator("option").all_text_contents()
    assert {printable(text) for text in AWKWARD_TEXTS} <= set(options)
    assert "\x1b" not in page.content()


@pytest.mark.parametrize("learner", ["c45", "regression"])
def test_a_tree_of_one_leaf(show, learner):
    X, y = {"x": list(range(30))}, [3] * 30
    page = show(to_html(fit_tree(X, y, LEARNERS[learner]), X, y))
    page.click("#row-tab")
    assert page.inner_text("output") == "3"
