"""Each format is valid, and users' text stays text in it."""

import re
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

import gainwood as gw
from gainwood.draw.tex import escape
from gainwood.explain import explain
from gainwood.settings import Settings
from gainwood.words.catalogue import messages
from gainwood.words.values import show_value
from support.fitting import fit_tree
from support.programs import compile_latex

NAMES = ["</script>", "a_b%$&", 'R&D <"x">', "net\nweight", "возраст", "晴れ"]
VALUES = [
    *("O'Hara", '6" pipe', r"C:\new", "\x1b[31mred", "**b** `c` | ~~d~~", "[a](b) ![c](d)"),
    *(r"\input{x} ^^41 #1", "[1]--x", "1. one", "- two", "{{x}} {y}", "<b>&amp;"),
]


def awkward(**options):
    X = {
        name: [VALUES[(row * (at + 1)) % 12] for row in range(24)] for at, name in enumerate(NAMES)
    }
    y = [VALUES[row % 12 // 5 + 3] for row in range(24)]
    return explain(fit_tree(X, y, Settings(algorithm="id3")), X, y, rows=True, **options)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def assert_shows_everything(text):
    for value in NAMES + VALUES:
        assert show_value(value) in text


def test_text_holds_no_control_characters():
    text = awkward().to_text()
    assert_shows_everything(text)
    assert not re.search(r"[\x00-\x09\x0b-\x1f]", text)


def test_html_holds_only_its_own_elements():
    page = Page(awkward().to_html())
    assert_shows_everything(page.text)
    assert {"math", "mfrac", "table"} <= page.tags
    assert not {"script", "b", "link", "img"} & page.tags


def test_markdown_renders_to_the_same_text():
    renderer = MarkdownIt().enable(["table", "strikethrough"])
    page = Page(renderer.render(awkward().to_markdown()))
    assert_shows_everything(page.text)
    assert not {"script", "b", "a", "img", "s", "ol", "em"} & page.tags


def test_latex_sets_awkward_text_as_it_stands(tmp_path):
    text = "".join(compile_latex(awkward().to_latex(), tmp_path).split())
    for value in NAMES + VALUES:
        assert "".join(show_value(value).split()) in text


@pytest.mark.parametrize(
    ("lang", "engine", "word"),
    [
        ("en", "xelatex", "gain ratio"),
        ("en", "pdflatex", "0.2467"),
        ("ru", "xelatex", "прирост"),
        ("zh", "xelatex", "增益率"),
    ],
)
def test_latex_compiles_in_each_language(examples, tmp_path, lang, engine, word):
    table = gw.read_table(examples / "weather.csv")
    X, y = table.drop("play"), table["play"]
    source = explain(fit_tree(X, y, Settings(algorithm="c45")), X, y, lang=lang).to_latex()
    assert r"\begin{tikzpicture}" in source
    assert word in compile_latex(source, tmp_path, engine)


@pytest.mark.parametrize("area", ["common", "conditions", "explain", "pictures", "tree"])
def test_no_english_message_needs_xelatex(area):
    assert max(map(ord, escape(str(messages("en", area))))) <= 0xFF
