"""`gainwood check`, run as a student runs it."""

import csv
import json
import math
from collections import Counter

import polars as pl
import pytest

from gainwood.cli import run

HEADER = "node,quantity,column,branch,answer\n"


@pytest.fixture
def check(examples, tmp_path, capsys):
    def check(lines, *options, header=HEADER, table=None):
        (tmp_path / "answers.csv").write_text(header + lines + "\n", "utf-8")
        data = examples / "weather.csv"
        if table:
            data = tmp_path / "table.csv"
            data.write_text(table, "utf-8")
        status = run(["check", str(data), str(tmp_path / "answers.csv"), *options])
        printed = capsys.readouterr()
        return status, printed.out or printed.err

    return check


def entropy(rows):
    shares = [n / len(rows) for n in Counter(row["play"] for row in rows).values()]
    return -sum(share * math.log2(share) for share in shares)


def by_hand(rows, line):
    if line["node"] != "root":
        column, value = line["node"].split(" = ")
        rows = [row for row in rows if row[column] == value]

    def remainder(column):
        groups = [[row for row in rows if row[column] == v] for v in {row[column] for row in rows}]
        return sum(len(group) / len(rows) * entropy(group) for group in groups)

    column = line["column"]
    if line["quantity"] == "best column":
        return min(list(rows[0])[:-1], key=remainder)
    if line["quantity"] == "entropy":
        value = entropy([row for row in rows if not column or row[column] == line["branch"]])
    else:
        value = (
            entropy(rows) - remainder(column) if line["quantity"] == "gain" else remainder(column)
        )
    return f"{abs(value):.3f}"


@pytest.mark.parametrize("name", ["sheet.csv", "sheet.xlsx"])
def test_a_worksheet_filled_in_by_hand_is_right(examples, tmp_path, capsys, name):
    data, sheet = examples / "weather.csv", tmp_path / name
    assert run(["check", str(data), str(sheet), "--blank"]) == 0
    is_workbook = name.endswith("xlsx")
    frame = pl.read_excel(sheet) if is_workbook else pl.read_csv(sheet, infer_schema=False)
    rows = list(csv.DictReader(data.read_text().splitlines()))
    answers = pl.Series("answer", [by_hand(rows, line) for line in frame.to_dicts()])
    frame = frame.with_columns(answers)
    frame.write_excel(sheet) if is_workbook else frame.write_csv(sheet)
    assert run(["check", str(data), str(sheet)]) == 0
    assert "Right: 49 of 49." in capsys.readouterr().out


@pytest.mark.parametrize(
    "line",
    [
        "root,entropy,,,0.94",
        "root,entropy,,,0.941",
        "0,gain,outlook,,0.24",
        "0,gain,humidity,,0.151",
        "0,remainder,windy,,0.892 bits",
        "0,entropy,windy,,H = 0.89",
        "0,entropy,,,0,94",
        "0,entropy,0.94",
        "0,entropy,,,47/50",
        "0,entropy,,,≈０.９４ 比特",
        "корень,прирост,windy,,0.05 бита",
        "root,entropy,outlook,outlook = sunny,0.97",
        "0,H,,,.940286",
        "0,Information_Gain,Outlook,,0.25",
        "0,gain,outlook,,0.246",  # as Quinlan has it, from 0.940 - 0.694
        "0,entropy,outlook,overcast,-0",
        "0,gain ratio,outlook,,0.156",
        "outlook=sunny,best column,,,humidity",
        '3,entropy,,,"0,971"',
    ],
)
def test_right_answers(check, line):
    status, text = check(line)
    assert (status, text.splitlines()[-1]) == (0, "Right: 1 of 1.")


@pytest.mark.parametrize(
    ("line", "remark"),
    [
        ("0,entropy,,,-0.940", "minus sign"),
        ("0,entropy,,,0.652", "base e; use base 2"),
        ("0,entropy,,,0.283", "base 10; use base 2"),
        ("0,entropy,,,-0.283", "base 10, and a minus sign"),
        ("0,remainder,outlook,,0.647", "averaged without weights"),
        ("0,gain,outlook,,0.293", "averaged without weights"),
        ("0,remainder,outlook,,1.942", "added up without weights"),
        ("0,gain,outlook,,0.694", "That is the remainder"),
        ("0,gain ratio,outlook,,6.39", "upside down"),
        ("0,entropy,,,0.93", "last digit"),
        ("0,entropy,,,0.9", "at least this many decimals: 2"),
        ("0,gain,windy,,0.0", "it is 0.05."),
        ("0,entropy,humidity,high,1.0", "it is 0.99."),
        ("3,entropy,,,1", "it is 0.97."),
        ("0,best column,,,windy", "it is outlook."),
    ],
)
def test_slips_are_recognised(check, line, remark):
    status, text = check(line)
    assert status == 1
    assert remark in text


def test_the_first_wrong_answer_is_named_and_later_ones_traced_to_it(check):
    lines = "0,entropy,,,0.94\n0,remainder,outlook,,0.5\n0,gain,outlook,,0.44\n0,gain,windy,,"
    _, text = check(lines)
    assert "line 3: the remainder of outlook at the root" in text
    assert "line 4" not in text
    assert "Right: 1 of 4. Left blank: 1." in text
    assert "follows from the earlier answers" in check(lines, "--all")[1]
    marks = json.loads(check(lines, "--json")[1])["answers"]
    assert [mark["is_right"] for mark in marks] == [True, False, False]


def test_answers_in_another_base_and_from_a_european_spreadsheet(check):
    assert check("0;entropy;;;0,652", "--base", "e", header=HEADER.replace(",", ";"))[0] == 0


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("9,entropy,,,1", "no node '9'"),
        ("0,gini,,,1", "quantity cannot be 'gini'"),
        ("0,gain,wind,,1", "humidity, windy."),
        ("0,gain,,,1", "column cannot be '(empty)'"),
        ("0,entropy,outlook,foggy,1", "rain, sunny."),
        ("0,entropy,,,nan", "not a number"),
        ("0,entropy,,,1/0", "not a number"),
        ("0,entropy,,,0.94 or 0.5", "not a number"),
        ('0,entropy,,,"a half', "not a number"),
    ],
)
def test_a_line_that_cannot_be_understood_is_wrong_and_stops_nothing(check, line, message):
    status, text = check(f"0,gain,outlook,,0.5\n{line}\n0,gain,windy,,0.048")
    assert status == 1
    assert message in text
    assert "Right: 1 of 3." in text


def test_a_sheet_with_no_answers_is_an_error(check):
    status, text = check("0,entropy,,,")
    assert status == 2
    assert "no answers yet" in text


def test_a_repeated_line_counts_once_and_a_hedge_is_wrong(check):
    assert "Right: 1 of 1." in check("0,entropy,,,0.94\nroot,H,,,0.940\n0,entropy,,,")[1]
    assert "Right: 0 of 1." in check("0,entropy,,,0.94\n0,entropy,,,0.5\n0,H,,,0.94")[1]


def test_the_stated_precision_decides(check):
    assert check("0,entropy,,,0.9", "--digits", "1")[0] == 0
    assert check("0,entropy,,,0.942", "--digits", "3")[0] == 1
    assert check("0,gain,humidity,,0.151", "--digits", "3")[0] == 0


def test_one_guess_everywhere_scores_only_where_it_is_the_value(check, examples, capsys):
    run(["check", str(examples / "weather.csv"), "-", "--blank"])
    lines = capsys.readouterr().out.splitlines()[1:]
    rows = list(csv.DictReader((examples / "weather.csv").read_text().splitlines()))
    right = [by_hand(rows, line) for line in csv.DictReader([HEADER, *lines])]
    for guess in ("0.0", "1.0", "0.5"):
        text = check("\n".join(line + guess for line in lines))[1]
        assert f"Right: {right.count(guess + '00')} of 49." in text


def test_deleted_lines_count_against_the_worksheet_that_is_named(check):
    assert "Right: 1 of 20. Left blank: 19." in check("0,entropy,,,0.94", "--depth", "0")[1]


def test_a_blank_worksheet_never_replaces_answers(check, tmp_path):
    assert check("0,entropy,,,0.94", "--blank")[0] == 2
    assert "0.94" in (tmp_path / "answers.csv").read_text()


def test_names_are_no_formulas_in_a_worksheet_and_are_found_again(tmp_path, capsys):
    data, sheet = tmp_path / "data.csv", tmp_path / "sheet.csv"
    data.write_text("=1+1,y\n@a,n\n@a,n\n-b,y\n-b,y\n")
    assert run(["check", str(data), str(sheet), "--blank"]) == 0
    lines = list(csv.reader(sheet.read_text().splitlines()))
    assert not any(cell.startswith(tuple("=@-+")) for line in lines for cell in line)
    for line, answer in zip(lines[1:], ["1", "0", "0", "0", "1", "'=1+1"], strict=True):
        line[-1] = answer
    sheet.write_text("\n".join(map(",".join, lines)))
    assert run(["check", str(data), str(sheet)]) == 0
    assert "Right: 6 of 6." in capsys.readouterr().out


@pytest.mark.parametrize(
    ("line", "remark"),
    [
        ("0,variance,,,7.583", "not by one less"),
        ("0,variance,x,b,2.00", "not by one less"),
        ("0,variance,,,2.385", "standard deviation"),
    ],
)
def test_slips_in_a_variance_are_recognised(check, line, remark):
    options = ["--task", "regression", "--no-prune"]
    status, text = check(line, *options, table="x,y\na,0\na,1\nb,4\nb,6\n")
    assert status == 1
    assert remark in text


@pytest.mark.parametrize(
    ("column", "options", "status", "remark"),
    [
        ("size", ["-a", "c45", "--no-prune"], 0, "Right: 1 of 1."),
        ("wide", ["-a", "c45", "--no-prune"], 1, "it is size.\n  That column has the largest gain"),
        ("noise", ["-a", "c45"], 1, "it is size.\n\n"),
        # Pruning raises the test of `wide` to the root.
        ("size", ["-a", "c45"], 0, "size wins at this node alone"),
        ("wide", ["-a", "c45"], 0, "the tree tests wide"),
        ("twin", [], 0, "It ties with wide"),
    ],
)
def test_the_best_column_is_the_arithmetics_or_the_trees(check, column, options, status, remark):
    rows = zip("aabbccdd", "SSSSSLLL", "pqpqpqpq", "aabbccdd", "nnnnyyyy", strict=True)
    table = "wide,size,noise,twin,y\n" + "".join(",".join(row) + "\n" for row in rows) * 4
    ignored = [] if column == "twin" else ["--ignore", "twin"]
    found, text = check(f"0,best column,,,{column}", *options, *ignored, table=table)
    assert found == status
    assert remark in text


def test_a_path_with_an_or_is_found_in_brackets(check):
    rows = zip("aaaaabbbbb", ["1", "2", "3", "4", ""] * 2, "mmmmmnnyyy", strict=True)
    table = "kind,x,y\n" + "".join(",".join(row) + "\n" for row in rows) * 4
    line = "kind = b and (x > 2.5 or missing),entropy,,,0"
    assert check(line, "-a", "auto", "--no-prune", table=table)[0] == 0


# `left` and `right` tie at the root, and the tree takes `left`.
TIED = "left,right,y\n" + "a,u,n\na,v,n\nb,u,n\nb,v,y\n" * 2


@pytest.mark.parametrize("node", ["right = v", "2"])
def test_the_other_side_of_a_tie_is_followed(check, node):
    lines = f"0,best column,,,right\n{node},entropy,,,1\n{node},gain,left,,1\n{node},best,,,left"
    status, text = check(lines, table=TIED)
    assert (status, text.splitlines()[-1]) == (0, "Right: 4 of 4.")
    assert "Right: 4 of 16. Left blank: 12." in check(lines, "--depth", "1", table=TIED)[1]


def test_naming_the_other_side_does_not_spoil_the_printed_lines(check):
    lines = "0,best column,,,right\nleft = b,gain,right,,1"
    assert check(lines, table=TIED)[0] == 0


def test_a_wrong_column_is_marked_once_and_the_work_below_it_on_its_own_terms(check):
    lines = "0,best column,,,windy\nwindy = true,entropy,,,1\nwindy = true,gain,outlook,,0.67"
    assert "Right: 2 of 3." in check(lines)[1]


def test_gini_is_marked(check):
    lines = "0,Gini,,,0.459\n0,gini index,humidity,,0.367\n0,gain,humidity,,0.09"
    assert check(lines, "-a", "cart")[0] == 0
    assert "Subtract that from 1." in check("0,gini,,,0.54", "-a", "cart")[1]


def test_only_blank_lines_are_blank_in_a_students_own_tree(check):
    assert check("0,best,,,right\n2,entropy,,,1", table=TIED)[1].endswith("Right: 2 of 2.\n")
    lines = "right = v,entropy,,,1\nright = v,gain,left,,\nleft = b,gain,right,,"
    assert "Right: 1 of 2. Left blank: 1." in check(lines, table=TIED)[1]


def test_a_threshold_may_be_written_with_or_without_its_commas(check):
    lines = 'x > 25000,H,,,0\n"x ≤ 25,000",H,,,0'
    assert check(lines, table="x,y\n10000,n\n20000,n\n30000,y\n")[0] == 0
