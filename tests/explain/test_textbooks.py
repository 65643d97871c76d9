"""The commands of docs/textbooks.md give the figures that the books print."""

import re
import shlex
from pathlib import Path

import pytest

from gainwood.cli import run

PAGE = (Path(__file__).parents[2] / "docs" / "textbooks.md").read_text("utf-8")
COMMANDS = re.findall(r"^\$ gainwood (.*)$", PAGE, re.MULTILINE)
NUMBER = r"\d+(?:\.\d+)?"


def as_printed(figure):
    """Books cut digits off and subtract rounded figures, which moves a third decimal by one."""
    return pytest.approx(figure, abs=0.001)


@pytest.fixture
def output(shared, monkeypatch, capsys):
    monkeypatch.chdir(shared / "textbooks")

    def output(*parts):
        (command,) = (each for each in COMMANDS if all(part in each for part in parts))
        assert run(shlex.split(command)) == 0
        return capsys.readouterr().out

    return output


def worked(text, quantity):
    """From each column to the value of one of its equations, where that first stands."""
    found = {}
    for column, lines in re.findall(r"^Split on (.*)\n((?:  .*\n)+)", text, re.MULTILINE):
        equation = re.search(rf"^  {quantity} = .*?({NUMBER})\n(?!   )", lines, re.M | re.S)
        found.setdefault(column, float(equation[1]))
    return found


def entropy(text):
    return float(re.search(rf"^H = .* = ({NUMBER})$", text, re.MULTILINE)[1])


def candidates(text, column):
    """Each row's split, remainder, gain and note, and whether it is marked as the best."""
    table = re.search(
        rf"ngs of {column}: \d+\n\n((?:.+\n)+)|lds of {column}: \d+\n\n((?:.+\n)+)", text
    )
    rows = [(re.split(r"  +", x[2:]), x[0] == ">") for x in (table[1] or table[2]).splitlines()[2:]]
    return [(x[0], float(x[3]), float(x[4]), "".join(x[5:]), is_best) for x, is_best in rows]


def test_mitchells_tennis(output):
    text = output("tennis")
    assert entropy(text) == as_printed(0.940)
    gains = {"Outlook": 0.246, "Humidity": 0.151, "Wind": 0.048, "Temperature": 0.029}
    assert worked(text, "gain") == as_printed(gains)
    sunny = text.partition(": Outlook = Sunny\n")[2]
    gains = {"Humidity": 0.970, "Temperature": 0.570, "Wind": 0.019}
    assert worked(sunny, "gain") == pytest.approx(gains, abs=0.00101)


def test_mitchells_thresholds(output):
    rows = candidates(output("mitchell-temperature"), "Temperature")
    assert [split for split, _, _, note, _ in rows if note] == ["≤ 54", "≤ 85"]


def test_the_restaurant(output):
    text = output("restaurant")
    assert (worked(text, "gain")["Pat"], worked(text, "gain")["Type"]) == (as_printed(0.541), 0)
    assert list(dict.fromkeys(re.findall(r"── (\w+) =", text))) == ["Pat", "Hun", "Type", "Fri"]
    assert re.search(r"Type = French\n-+\n\nLeaf: WillWait = No. No training row takes", text)


def test_hans_gain_ratio(output):
    text = output("han", "c45")
    found = [worked(text, name)["income"] for name in ("gain", "split information", "gain ratio")]
    assert found == as_printed([0.029, 1.557, 0.019])


def test_hans_gini(output):
    text = output("han", "cart")
    assert {row[0]: row[1] for row in candidates(text, "income")} == as_printed(
        {"high | low, medium": 0.443, "low | high, medium": 0.450, "medium | high, low": 0.458}
    )
    assert worked(text, "remainder") == as_printed(
        {"age": 0.357, "income": 0.443, "student": 0.367, "credit_rating": 0.429}
    )
    assert "age wins" in text


def test_tans_gini(output):
    text = output("tan-loans")
    rows = candidates(text, "Annual Income")
    printed = [0.400, 0.375, 0.343, 0.417, 0.400, 0.300, 0.343, 0.375, 0.400]
    assert [row[1] for row in rows] == as_printed(printed)
    assert [re.sub(r"\D", "", row[0]) for row in rows if row[4]] == ["97500"]
    assert "divides nothing, and leaves 0.4200." in text


def test_zhous_gains(output):
    text = output("explain zhou-2.0.csv")
    assert entropy(text) == as_printed(0.998)
    assert worked(text, "gain") == as_printed(
        {"色泽": 0.109, "根蒂": 0.143, "敲声": 0.141, "纹理": 0.381, "脐部": 0.289, "触感": 0.006}
    )
    lines = output("rank zhou").splitlines()[3:]
    information = {line.split()[0]: float(line.split()[4]) for line in lines}
    assert [information["触感"], information["色泽"]] == as_printed([0.874, 1.580])


def test_zhous_pruning(output):
    tree, growing, afterwards = output("validation").split("Pruning on the validation table")
    assert "脐部 wins" in tree
    assert "It ties with 色泽" in tree
    assert "(leaves: 3), which scores 5/7 = 71.4%." in growing
    assert "The whole tree scores 3/7 = 42.9%." in " ".join(afterwards.split())
    cuts = re.findall(r"(\w+) +\d/7 = \S+ +\d/7 = (\S+) +pruned", afterwards)
    assert cuts == [("纹理", "57.1%"), ("色泽", "71.4%")]


def test_zhous_gaps(output):
    text = output("gaps")
    gains = worked(text, "gain")
    del gains["敲声"]
    assert gains == as_printed(
        {"色泽": 0.252, "根蒂": 0.171, "纹理": 0.424, "脐部": 0.289, "触感": 0.006}
    )
    assert "gain on the rows with a value = 0.9852 - 0.6793 = 0.3060" in text
    assert "gain = 14/17·0.3060 = 0.2520" in text
    assert "纹理 wins" in text
    assert "Rows: 7.9333" in text  # 7 rows, and 7/15 of each of the two with a gap


@pytest.mark.parametrize(
    ("column", "cut", "gain"), [("密度", 0.381, 0.262), ("含糖率", 0.126, 0.349)]
)
def test_zhous_thresholds(output, column, cut, gain):
    rows = candidates(output("zhou-3.0"), column)
    assert len(rows) == 16
    assert [[float(row[0][2:]), row[2]] for row in rows if row[4]] == [as_printed([cut, gain])]


def test_the_liangshan_remainder_and_mitchells_figures_pass_the_check(tmp_path):
    sheets = {
        "liangshan": "0,remainder,Buddhist,0.2754\n0,gain,Buddhist,0.4465",
        "weather": "0,gain,outlook,0.246\n0,gain,humidity,.151\n3,gain,windy,.019",
    }
    for name, lines in sheets.items():
        (tmp_path / "a.csv").write_text(f"node,quantity,column,answer\n{lines}\n")
        for digits in "23":
            assert (
                run(["check", f"example:{name}", str(tmp_path / "a.csv"), "--digits", digits]) == 0
            )
