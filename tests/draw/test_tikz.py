import pytest

from gainwood.draw.tikz import to_tikz
from gainwood.errors import InputError
from gainwood.explain import explain
from gainwood.settings import Settings
from gainwood.words.languages import LANGUAGES
from support import pictured
from support.fitting import fit_tree
from support.programs import compile_latex


def test_a_wide_tikz_tree_stays_within_what_tex_can_measure(tmp_path):
    X, y = {"town": [f"a town with a long name {at}" for at in range(150)] * 3}, list("abc") * 150
    picture = to_tikz(fit_tree(X, y, Settings(algorithm="id3")))
    opening = r"\documentclass{article}\usepackage{tikz}\begin{document}"
    source = opening + rf"\resizebox{{\linewidth}}{{!}}{{{picture}}}\end{{document}}"
    assert "town" in compile_latex(source, tmp_path)


def test_a_tree_too_large_for_tikz_is_refused_but_can_be_explained():
    X, y = {"x": list(range(2001))}, [at % 2 for at in range(2001)]
    tree = fit_tree(X, y, Settings(algorithm="id3"))
    with pytest.raises(InputError, match="too large for TikZ"):
        to_tikz(tree)
    assert r"\end{tikzpicture}" in explain(tree, X, y).to_latex()
    assert "Node 4000" in str(explain(tree, X, y, node=4000))


@pytest.mark.parametrize("lang", LANGUAGES)
def test_a_count_stays_on_the_line_of_its_class(lang):
    y = ["Adelie"] * 152 + ["Gentoo"] * 124 + ["Chinstrap"] * 68
    picture = to_tikz(fit_tree({"x": y}, y, Settings(algorithm="id3")), max_depth=0, lang=lang)
    assert r"\\Adelie: 152\\Chinstrap: 68\\Gentoo: 124\\" in picture


def test_small_wide_and_deep_trees_fit_a_beamer_frame(examples, tmp_path):
    trees = [pictured.weather(examples)[0], pictured.noisy(200, "default", max_depth=4)[0]]
    trees.append(pictured.noisy(100)[0])
    pictures = [to_tikz(tree, direction=way) for tree in trees for way in ("auto", "down")]
    frames = "".join(rf"\begin{{frame}}{{A title}}{picture}\end{{frame}}" for picture in pictures)
    opening = r"\documentclass{beamer}\usepackage{tikz}\begin{document}"
    compile_latex(opening + frames + r"\end{document}", tmp_path, "pdflatex")
    assert "Overfull" not in (tmp_path / "page.log").read_text("utf-8", "replace")
    # Only the wide tree gives up its boxes for indented lines.
    assert ["|-" in picture for picture in pictures[:4]] == [False, False, True, False]


@pytest.mark.parametrize("direction", ["down", "right"])
def test_awkward_labels_beside_rates_stay_text(direction, tmp_path):
    first, second = r"\input{x}%", "[a_b]$&#"
    settings = Settings(search="greedy", prune=False, costs=((first, second, 2),))
    tree = fit_tree({"*x": [first, first, second]}, [first, first, second], settings)
    opening = r"\documentclass{article}\usepackage{tikz}\begin{document}"
    picture = to_tikz(tree, direction=direction)
    text = compile_latex(opening + picture + r"\end{document}", tmp_path)
    assert first in text
    assert f"100% {second}" in text
