"""No English words or figures are left in the Russian and Chinese outputs for teaching."""

import re

import numpy as np
import pytest

import gainwood as gw
from gainwood.cli import run

# Formulas, the learners' names, and what must be typed as it stands.
NOT_WORDS = re.compile(
    r"ID3|CART|log|ln\b|gainwood explain|--\w+|min_gain|\w+/|\w+\.(txt|csv|html)"
)
WORDS = {"ru": "цвет вес класс цена ж з к да нет", "zh": "色泽 密度 类别 价格 青 乌 白 是 否"}
OPTIONS = [
    "-a id3 --divide-missing --empty-branches --candidates all --rows --max-depth 3",
    "-a id3 --min-gain 0.2 --base e --validation t.csv",
    "-a c45 --base 10",
    "-a cart --ccp-alpha 0.01 --candidates all --depth 1",
    "-a cart --criterion error",
    "-a auto --class-weight balanced --search greedy",
    "-a auto --max-leaves 3",
]


def english_in(text):
    return re.findall("[A-Za-z]{2,}", NOT_WORDS.sub("", text))


@pytest.fixture(params=WORDS)
def lang(request, tmp_path, monkeypatch):
    """The language, in a folder with two tables that have no English in them."""
    colour, size, label, price, *colours, yes, no = WORDS[request.param].split()
    rng = np.random.default_rng(0)
    cells = [(rng.choice([*colours, ""]), at % 9, rng.random()) for at in range(70)]
    rows = [
        f"{x},{n},{yes if (x == colours[0]) + n / 9 + 1.5 * r > 1.4 else no}" for x, n, r in cells
    ]
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.csv").write_text("\n".join([f"{colour},{size},{label}", *rows]), "utf-8")
    rows = [f"{x},{n},{n + r:.2f}" for x, n, r in cells]
    (tmp_path / "r.csv").write_text("\n".join([f"{colour},{size},{price}", *rows]), "utf-8")
    return request.param


@pytest.fixture
def printed(lang, capsys):
    def printed(command, status=0):
        assert run([*command.split(), "--lang", lang]) == status
        out, err = capsys.readouterr()
        return out + re.sub("Compiling code.*", "", err)  # It depends on the cache.

    return printed


@pytest.mark.parametrize("options", OPTIONS)
def test_explanations(printed, options):
    assert english_in(printed(f"explain t.csv {options}")) == []


@pytest.mark.parametrize("criterion", ["squared_error", "poisson"])
def test_explanations_of_regression(printed, criterion):
    options = f"-a cart --criterion {criterion} --max-depth 2 --candidates all --validation r.csv"
    assert english_in(printed(f"explain r.csv {options}")) == []


def test_ranking_worksheets_and_marks(printed, tmp_path):
    text = printed("rank t.csv") + printed("check t.csv a.csv --blank -a c45")
    header, *lines = (tmp_path / "a.csv").read_text("utf-8").splitlines()
    answers = ["0.5", "-0.9", "?", "1", ""] * len(lines)
    lines = [line + answer for line, answer in zip(lines, answers, strict=False)]
    (tmp_path / "a.csv").write_text("\n".join([header, *lines, "99,,,,1", "0,?,,,1"]), "utf-8")
    text += printed("check t.csv a.csv -a c45 --all", 1) + printed("check t.csv a.csv -a c45 -o -")
    assert english_in(text + "\n".join([header, *lines])) == []


def test_exercises(printed, tmp_path):
    text = printed("exercise 1 --students 2 --ties -f text") + printed("check 1 1/solutions")
    files = [path for path in (tmp_path / "1").rglob("*.*") if path.suffix != ".json"]
    assert len(files) == 9
    assert english_in(text + "".join(path.read_text("utf-8") for path in files)) == []


def test_russian_has_a_decimal_comma_in_settings_bases_cells_and_thresholds():
    X, y = {"v": [0.25, 1.5, 2.5, 3.5, 4.5, 5.5]}, list("abbaab")
    models = gw.ID3Classifier(min_gain=0.75), gw.C45Classifier(min_samples_leaf=3.5)
    texts = [str(x.fit(X, y).explain(X, y, base=2.5, rows=True, lang="ru")) for x in models]
    regression = gw.CARTRegressor(max_depth=1).fit(X, X["v"])
    texts.append(str(regression.explain(X, X["v"], rows=True, lang="ru")))
    texts.append(str(gw.rank_columns(X, y, base=2.5, lang="ru")))
    assert re.findall(r"(?<!C)\d\.\d", "".join(texts)) == []
    assert "min_gain = 0,5674" in " ".join(texts[0].split())
    assert "по порогу 0,875" in texts[3]
    assert r"\log_{2{,}5}" in models[0].explain(X, y, base=2.5, lang="ru").to_markdown()
