"""`gainwood exercise`, and `gainwood check` on a whole class."""

import csv
import json
import math
import random
import re
import shutil
from collections import Counter

import pytest

from gainwood.cli import run


def read(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def write(path, lines):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(lines[0]))
        writer.writeheader()
        writer.writerows(lines)


def solve(table, line, short=lambda x: x, log=math.log2, is_weighted=True):
    """A line's answer, worked as a student does; `short` is applied to each step."""
    tests = [] if line["node"] == "root" else line["node"].split(" and ")
    rows = [
        x for x in table if all(f"{k} = {x[k]}" in tests for k in x if f"{k} =" in line["node"])
    ]

    def entropy(rows):
        shares = [n / len(rows) for n in Counter(row["hike"] for row in rows).values()]
        return short(sum(-share * log(share) for share in shares))

    def remainder(column):
        groups = [[row for row in rows if row[column] == v] for v in {row[column] for row in rows}]
        weights = [len(group) / len(rows) if is_weighted else 1 / len(groups) for group in groups]
        return short(sum(w * entropy(group) for w, group in zip(weights, groups, strict=True)))

    column = line["column"]
    if line["quantity"] == "best column":
        return min(list(rows[0])[:-1], key=remainder)
    if line["quantity"] == "entropy":
        return entropy([row for row in rows if not column or row[column] == line["branch"]])
    return (
        short(entropy(rows) - remainder(column))
        if line["quantity"] == "gain"
        else remainder(column)
    )


HABITS = [
    lambda x: round(x, 2),
    lambda x: round(x, 3),
    lambda x: math.floor(x * 100 + 1e-9) / 100,
    lambda x: math.floor(x * 1000 + 1e-9) / 1000,
    lambda x: x,
]
SLIPS = {
    "base e": lambda table, line: solve(table, line, log=math.log),
    "base 10": lambda table, line: solve(table, line, log=math.log10),
    "without weights": lambda table, line: solve(table, line, is_weighted=False),
    "minus sign": lambda table, line: -solve(table, line),
}


@pytest.fixture(scope="module")
def homework(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class") / "homework"
    assert run(["exercise", str(folder), "--students", "30", "--seed", "7"]) == 0
    return folder


def test_thirty_sheets_with_planted_slips_are_marked_in_one_command(homework, tmp_path):
    chance, planted = random.Random(0), {}
    for at, path in enumerate(sorted((homework / "worksheets").iterdir())):
        table, lines = read(homework / "tables" / path.name), read(path)
        for line in lines:
            answer = solve(table, line, HABITS[at % len(HABITS)])
            line["answer"] = answer if isinstance(answer, str) else f"{answer:.6g}"
        slips = planted[path.stem] = {}
        numeric = [n for n, line in enumerate(lines) if line["quantity"] != "best column"]
        while len(slips) < at % 4:
            n, name = chance.choice(numeric), chance.choice(list(SLIPS))
            value = SLIPS[name](table, lines[n])
            if abs(value - solve(table, lines[n])) > 0.02:
                lines[n]["answer"], slips[n + 2] = f"{value:.4f}", name
        write(tmp_path / f"upload_{at}77_{path.name}", lines)
    assert run(["check", str(homework), str(tmp_path), "-o", str(tmp_path / "marks.csv")]) == 0
    marks = read(tmp_path / "marks.csv")
    assert [row["student"] for row in marks] == list(planted)
    for row in marks:
        found = {int(re.match(r"Line (\d+)", x)[1]): x for x in row["slips"].split(" | ") if x}
        slips = planted[row["student"]]
        assert found.keys() == slips.keys()
        assert all(name in found[line] for line, name in slips.items())
        assert int(row["right"]) == int(row["total"]) - len(slips)


def test_tables_differ_have_no_ties_and_come_again_from_the_seed(homework, tmp_path):
    tables = [path.read_text() for path in sorted((homework / "tables").iterdir())]
    assert len({frozenset(table.splitlines()) for table in tables}) == 30
    assert not any("It ties" in path.read_text() for path in (homework / "solutions").iterdir())
    assert run(["exercise", str(tmp_path / "again"), "--seed", "7"]) == 0
    assert (tmp_path / "again/tables/student-01.csv").read_text() == tables[0]
    assert run(["exercise", str(tmp_path / "again")]) == 2


@pytest.mark.parametrize(
    "options",
    [["--lang", "ru", "--sheets", "xlsx"], ["--lang", "zh", "-a", "c45", "--ties"], ["-a", "cart"]],
)
def test_the_solutions_get_full_marks(tmp_path, capsys, options):
    (tmp_path / "names.txt").write_text("Ann\nAnn Lee\n李雷\n", "utf-8")
    folder = tmp_path / "homework"
    assert run(["exercise", str(folder), "--names", str(tmp_path / "names.txt"), *options]) == 0
    shutil.copytree(folder / "solutions", tmp_path / "in", ignore=shutil.ignore_patterns("*.html"))
    assert run(["check", str(folder), str(tmp_path / "in"), "--json"]) == 0
    students = json.loads(capsys.readouterr().out)["students"]
    assert [each["student"] for each in students] == ["Ann", "Ann Lee", "李雷"]
    assert all(each["right"] == each["total"] > 20 for each in students)


def test_missing_damaged_and_stray_sheets_each_get_a_row(homework, tmp_path, capsys):
    write(tmp_path / "student-01.csv", read(homework / "solutions/student-01.csv")[:3] * 2)
    (tmp_path / "student-02.xlsx").write_bytes(b"PK\x03\x04 cut short")
    (tmp_path / "=sheet.csv").write_text("quantity,answer\nentropy,1\n")
    assert run(["check", str(homework), str(tmp_path)]) == 0
    first, second, third, *_, stray = csv.DictReader(capsys.readouterr().out.splitlines())
    assert (first["right"], int(first["blank"])) == ("3", int(first["total"]) - 3)
    assert (second["percent"], third["percent"]) == ("", "0.0")
    assert "could not be read" in second["note"]
    assert stray["student"] == "'=sheet"
    assert run(["check", str(homework), str(tmp_path), "-o", str(tmp_path / "student-01.csv")]) == 2
    table = homework / "tables" / "student-01.csv"
    assert run(["check", str(homework), str(tmp_path), "-o", str(table)]) == 2


def test_a_class_on_one_table_is_marked_out_of_one_total(tmp_path, capsys):
    header, lines = "node,quantity,column,branch,answer\n", "0,H,,,0.94\n0,gain,windy,,0.5\n"
    for name, text in {"a": lines, "b": lines, "c": "0,H,,,0.94\n1,H,,,0\n"}.items():
        (tmp_path / f"{name}.csv").write_text(header + text)
    assert run(["check", "example:weather", str(tmp_path)]) == 0
    rows = csv.DictReader(capsys.readouterr().out.splitlines())
    assert [(row["right"], row["total"]) for row in rows] == [("1", "2")] * 3


@pytest.mark.parametrize("names", ["../up", "Ann\nann"])
def test_names_that_cannot_name_files_are_refused(tmp_path, names):
    (tmp_path / "names.txt").write_text(names)
    assert run(["exercise", str(tmp_path / "out"), "--names", str(tmp_path / "names.txt")]) == 2
    assert [path.name for path in tmp_path.iterdir()] == ["names.txt"]
