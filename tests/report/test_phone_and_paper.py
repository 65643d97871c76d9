"""The report on a narrow screen, and printed."""

import re
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest

from gainwood.explain import explain
from gainwood.report import to_html
from support import needs, pictured
from support.fitting import fit_tree
from support.pictured import LEARNERS

RIGHT_EDGES = "(all) => all.map((each) => each.getBoundingClientRect().right)"
# The text of each line of an equation, by where its terms stand.
LINES = """(step) => {
  const lines = [];
  let right = Infinity;
  for (const term of step.querySelectorAll("math")) {
    const box = term.getBoundingClientRect();
    if (box.left < right - 1) lines.push("");
    lines[lines.length - 1] += term.textContent;
    right = box.right;
  }
  return lines;
}"""


def long_classes():
    names = [f"Injured_with_a_severity_of_grade_number_{at}" for at in range(8)]
    x = np.arange(400) % 8
    X, y = {"x": x, "noise": np.random.default_rng(0).normal(size=400)}, [names[at] for at in x]
    return fit_tree(X, y, LEARNERS["c45"]), X, y


def printed_pages(page, **paper):
    """For each page, its width and height and each word with its box, in points."""
    command = [needs.program("pdftotext"), "-bbox", "-", "-"]
    pdf = page.pdf(format="A4", **paper)
    words = subprocess.run(command, input=pdf, capture_output=True, check=True).stdout
    return [
        (sheet.attrib, [(word.text, {k: float(v) for k, v in word.items()}) for word in sheet])
        for sheet in ElementTree.fromstring(words).iterfind(".//{*}page")
    ]


@pytest.mark.parametrize("table", [long_classes, lambda: pictured.noisy(200, max_depth=3)])
def test_rates_and_recall_are_in_view_on_a_phone(show, table):
    page = show(to_html(*table()), width=390)
    edges = page.locator(":is(#rules, #classes, #scores) td").evaluate_all(RIGHT_EDGES)
    assert 300 < max(edges) <= 380
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_an_equation_breaks_only_where_it_stays_true(chromium):
    page = chromium.new_page(viewport={"width": 390, "height": 800})
    page.set_content(explain(*long_classes(), node=0).to_html())
    broken = page.locator(".step").evaluate_all(f"(all) => all.map({LINES})")
    page.close()
    continued = [line for lines in broken for line in lines[1:] if not line.startswith("=")]
    assert continued
    assert [line for line in continued if "=" in line] == []


@pytest.mark.parametrize("landscape", [False, True])
def test_a_printed_tree_is_whole_and_legible_with_no_card_cut(show, landscape):
    tree, X, y = pictured.noisy(300, max_depth=4)
    page = show(to_html(tree, X, y, with_quality=False))
    page.fill("#step", "1")
    pages = printed_pages(page, landscape=landscape)
    words = [word for _, words in pages for word, _ in words]
    n_parts = int(words[words.index("Part") + 3].rstrip("."))
    # The root of each further part is printed twice.
    assert len(re.findall(r"entropy \d", " ".join(words))) == len(tree.nodes) + n_parts - 1
    assert words.count("and") >= tree.nodes.n_leaves
    assert "Unfold" not in words
    assert min(box["yMax"] - box["yMin"] for _, words in pages for _, box in words) >= 6
    page.emulate_media(media="print")
    heights = page.locator(f"#paper .{'landscape' if landscape else 'portrait'} svg").evaluate_all(
        "(all) => all.map((each) => each.viewBox.baseVal.height * 0.8 * 0.75)"
    )
    assert max(heights) < float(pages[0][0]["height"]) - 150
    assert page.locator("[data-node]:not(.gone)").count() == 1 + tree.nodes.n_children[0]


def test_a_wide_fan_goes_on_in_further_parts(show):
    towns = [f"town{at:02}" for at in range(40)]
    page = show(to_html(fit_tree({"town": towns * 2}, [0, 1] * 40, LEARNERS["id3"])))
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator("#paper .portrait svg").count() > 1
    texts = page.locator("#paper .portrait svg text").all_text_contents()
    assert [text for text in texts if text in towns] == towns


def test_a_printed_matrix_keeps_all_its_columns(show):
    page = show(to_html(*long_classes()))
    page.set_viewport_size({"width": 680, "height": 1000})
    page.emulate_media(media="print")
    edges = page.locator("#confusion td").evaluate_all(RIGHT_EDGES)
    assert len(edges) == 64
    assert max(edges) <= 680
