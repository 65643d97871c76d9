from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest

from gainwood.criteria import CRITERIA
from gainwood.draw import captions
from gainwood.draw.svg import to_notebook, to_svg
from gainwood.errors import InputError
from gainwood.settings import Settings
from gainwood.tree.single_row import Walker
from gainwood.words.catalogue import messages
from gainwood.words.values import printable
from support import browser, pictured, tables
from support.fitting import fit_tree
from support.pictured import AWKWARD_TEXTS, LEARNERS

SVG = "{http://www.w3.org/2000/svg}"


def cards(picture):
    groups = ElementTree.fromstring(picture).iterfind(".//*[@data-node]")
    return {int(group.get("data-node")): group for group in groups}


def texts(element):
    return [text.text for text in element.iter(SVG + "text")]


def marked(picture):
    return {node for node, card in cards(picture).items() if card.get("class") == "marked"}


def test_weather_shows_the_textbooks_numbers(examples):
    drawn = cards(to_svg(pictured.weather(examples)[0]))
    root = ["outlook", "5", "9", "14 rows, else yes", "entropy 0.940, gain 0.247"]
    assert texts(drawn[0]) == root
    assert texts(drawn[1]) == ["overcast", "yes", "4", "4 rows", "entropy 0"]
    assert texts(drawn[3])[-1] == "entropy 0.971, gain 0.971"
    assert len(drawn) == 8


def test_every_criterion_has_its_wording():
    assert messages("en", "pictures")["criterion"].keys() == CRITERIA.keys()


def test_the_picture_in_the_readme_is_current(examples):
    kept = (examples.parent / "docs" / "images" / "tree.svg").read_text("utf-8")
    assert kept.strip() == to_svg(pictured.weather(examples)[0]).strip()


def test_edges_are_as_wide_as_their_rows(examples):
    edges = ElementTree.fromstring(to_svg(pictured.weather(examples)[0])).iter(SVG + "path")
    widths = {int(edge.get("data-edge")): float(edge.get("stroke-width")) for edge in edges}
    assert [widths[node] / widths[2] for node in (1, 3, 5)] == pytest.approx([0.8, 1, 0.4], 0.02)


def test_regression_shows_means_spreads_and_shares():
    tree = fit_tree({"x": [1, 1, 5, 5]}, [0.0, 2.0, 10.0, 12.0], LEARNERS["regression"])
    drawn = cards(to_svg(tree))
    assert texts(drawn[0]) == ["x", "4 rows, mean 6", "100% of all rows"]
    assert texts(drawn[2]) == ["5", "11", "2 rows, sd 1", "50% of all rows"]


@pytest.mark.parametrize("learner", LEARNERS)
def test_one_leaf_is_a_picture(learner):
    tree = fit_tree({"x": [1, 2]}, [3, 3], LEARNERS[learner])
    assert texts(cards(to_svg(tree))[0])[0] == "3"


def test_a_depth_limit_counts_what_it_leaves_out(examples):
    tree = pictured.weather(examples)[0]
    assert texts(cards(to_svg(tree, max_depth=0))[0])[-1] == "5 leaves not shown"
    drawn = cards(to_svg(tree, max_depth=1))
    assert sorted(drawn) == [0, 1, 2, 3]
    assert texts(drawn[3])[-1] == "2 leaves not shown"


def test_a_node_limit_keeps_the_nodes_with_most_rows():
    tree = pictured.noisy(400, "default")[0]
    drawn = cards(to_svg(tree, max_nodes=15))
    inner = [node for node in drawn if tree.nodes.n_children[node]]
    opened = [node for node in inner if tree.nodes.first_child[node] in drawn]
    closed = [node for node in inner if node not in opened]
    assert len(drawn) == 15
    assert tree.nodes.weight[opened].min() >= tree.nodes.weight[closed].max()
    assert len(cards(to_notebook(tree))) == 63


@pytest.mark.parametrize(("n_values", "n_drawn"), [(100, 101), (300, 1)])
def test_a_notebook_opens_a_wide_root_but_not_a_vast_one(n_values, n_drawn):
    towns = [f"town {at}" for at in range(n_values)] * 4
    tree = fit_tree({"town": towns}, np.arange(len(towns)) % 2, LEARNERS["id3"])
    assert len(cards(to_notebook(tree))) == n_drawn


@pytest.mark.parametrize("learner", ["default", "id3", "regression"])
def test_the_marked_path_is_the_one_that_prediction_takes(learner):
    tree, X, _ = pictured.noisy(60, learner)
    for row in [*X.head(5).to_dicts(), {"size": None, "age": None, "town": "Rome"}]:
        assert marked(to_svg(tree, highlight=row)) == set(tree.nodes.path(Walker(tree).apply(row)))


def test_c45_marks_every_branch_at_a_gap(examples):
    row = {"outlook": None, "temperature": "hot", "humidity": "high", "windy": True}
    picture = to_svg(pictured.weather(examples, "c45")[0], highlight=row)
    assert marked(picture) == {0, 1, 2, 3, 5, 6}
    assert "The marked row gets the answer no." in picture


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("name", AWKWARD_TEXTS[::5])
def test_awkward_text_stays_text(learner, name):
    root = ElementTree.fromstring(to_svg(pictured.awkward(learner, name)[0]))
    tags = {element.tag.removeprefix(SVG) for element in root.iter()}
    assert tags == {"svg", "title", "g", "rect", "text", "path"}
    written = "".join(texts(root)).replace(" ", "")
    for text in AWKWARD_TEXTS:
        assert printable(text).replace(" ", "") in written


def test_a_tree_of_two_thousand_levels_is_drawn():
    tree = fit_tree({"x": np.arange(2001)}, np.arange(2001) % 2, LEARNERS["id3"])
    assert to_svg(tree, direction="down").count("data-node") == 4001


def test_too_many_nodes_are_refused_with_a_remedy(examples, monkeypatch):
    tree = pictured.weather(examples)[0]
    monkeypatch.setattr(captions, "MAX_PICTURE_NODES", 5)
    with pytest.raises(InputError, match=r"8 nodes.*max_depth"):
        to_svg(tree)
    assert len(cards(to_svg(tree, max_depth=1))) == 4


@pytest.mark.parametrize(
    "option", [{"max_depth": -1}, {"max_depth": 1.5}, {"max_nodes": 0}, {"direction": "up"}]
)
def test_a_bad_option_is_named(examples, option):
    with pytest.raises(InputError, match=next(iter(option))):
        to_svg(pictured.weather(examples)[0], **option)


class TestInABrowser:
    @pytest.fixture(scope="class")
    @staticmethod
    def faults():
        with browser.chromium() as chromium:
            page = chromium.new_page()

            def measure(picture):
                page.set_content(picture)
                return browser.text_faults(page)

            yield measure

    def test_the_measure_finds_faults(self, faults, examples):
        picture = to_svg(pictured.weather(examples)[0]).replace('font-size="11"', 'font-size="19"')
        assert {fault.split(":")[0] for fault in faults(picture)} >= {"clipped", "overlap"}

    @pytest.mark.parametrize("direction", ["down", "right"])
    def test_no_label_overlaps_or_is_clipped_in_any_script(self, faults, direction):
        values = [
            "Щёлочно-железистая МИНЕРАЛЬНАЯ вода",
            "北京市海淀区中关村大街，二十七号院" * 2,
            "W" * 300,
            "mmm@@@%%%",
            "서울특별시 강남구",
            "Ωμέγα œuf 🙂🙂",
            *AWKWARD_TEXTS,
        ]
        for name in values[:3]:
            X, y = pl.DataFrame({name: values * 2}), pl.Series(name, values * 2)
            for learner in ("id3", "default"):
                tree = fit_tree(X, y, LEARNERS[learner])
                assert faults(to_svg(tree, direction=direction, highlight=X.row(1))) == []

    @pytest.mark.parametrize("lang", ["en", "ru", "zh"])
    def test_nor_where_long_labels_have_rates_and_costs(self, faults, lang):
        _, X, y = pictured.noisy(100)
        high, low = "W" * 60, "Щёлочно-железистая 北京市海淀区 <b>"
        settings = Settings(search="greedy", prune=False, max_depth=3, costs=((high, low, 3),))
        tree = fit_tree(X, y.replace({"high": high, "low": low}), settings, [1.5] * 100)
        for direction in ("down", "right"):
            assert faults(to_svg(tree, direction=direction, lang=lang)) == []

    def test_nor_in_three_hundred_leaves(self, faults):
        tree = pictured.noisy(1200)[0]
        assert tree.nodes.n_leaves >= 300
        assert faults(to_svg(tree)) == []

    @pytest.mark.parametrize(
        ("name", "settings"),
        [
            ("credit-g", Settings(search="greedy")),
            ("soybean", Settings(algorithm="c45")),
            ("auto-mpg", Settings(task="regression", search="greedy", max_depth=5)),
        ],
    )
    def test_nor_on_real_tables(self, faults, shared, name, settings):
        tree = fit_tree(*tables.load(shared, name), settings)
        assert faults(to_svg(tree)) == []
        assert faults(to_svg(tree, max_depth=2, direction="right")) == []
