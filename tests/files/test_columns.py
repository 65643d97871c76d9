"""Typing: what a column's cells are taken to be, and when the reader asks instead."""

import csv
import io
import random
from datetime import UTC, date, datetime, time, timedelta

import pytest

from gainwood.errors import InputError
from gainwood.files import delimited, numbers
from gainwood.files.options import ReadOptions
from gainwood.files.reading import read_file


def table(cells, separator=",", beside="x", **options):
    text = io.StringIO()
    rows = [["v", "other"], *([cell, beside] for cell in cells)]
    csv.writer(text, delimiter=separator).writerows(rows)
    return read_file(io.BytesIO(text.getvalue().encode()), ReadOptions(**options))


def values(cells, **options):
    return table(cells, **options).frame["v"].to_list()


def assert_same(actual, expected):
    assert actual == expected
    assert list(map(type, actual)) == list(map(type, expected))


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1", "-2", "+3", ""], [1, -2, 3, None]),
        (["1.0", "2.0"], [1, 2]),
        (["9007199254740992", "9007199254740993"], [9007199254740992, 9007199254740993]),
        (["9007199254740993", "NaN"], [9007199254740993, None]),
        ([" 1", "2 ", " "], [1, 2, None]),
        (["1.0000000000000002", "5e-9"], [1.0000000000000002, 5e-9]),
        (["-inf", "1", "Infinity"], [float("-inf"), 1.0, float("inf")]),
        (["1,234.5", "12"], [1234.5, 12.0]),
        (["1.234,5", "12"], [1234.5, 12.0]),
        (["1\u00a0234,5", "1'000"], [1234.5, 1000.0]),
        (["12,34,567", "5"], [1234567, 5]),
        (["52,000", "950"], [52000, 950]),
        (["7%", "12.5 %", "0"], [0.07, 0.125, 0.0]),
        (["$1,200.50", "-$3", "($4)"], [1200.5, -3.0, -4.0]),
        (["12,5 €", "3 €"], [12.5, 3.0]),
        (["36 months", "60 months"], [36, 60]),
        (["125K", "1.2M", "950"], [125_000, 1_200_000, 950]),
        (["$1.5B", "$300M"], [1_500_000_000, 300_000_000]),
        (["20kg", "3 kg"], [20, 3]),
        (["98/01/15", "99/02/20"], [date(1998, 1, 15), date(1999, 2, 20)]),
        (["15-01-89", "20-02-77"], [date(1989, 1, 15), date(1977, 2, 20)]),
        (["1 Jan 35", "1 Jan 65", "1 Jan 95"], [date(year, 1, 1) for year in (1935, 1965, 1995)]),
        (["36 m²", "60 m²"], [36, 60]),
        (["\u22125", "7-", "(8)", "１２"], [-5, -7, -8, 12]),
        (["1", "NA", "N/A", "NaN", "null", "?", "-", "#N/A", "#DIV/0!"], [1] + [None] * 8),
        (["TRUE", "false", "NA"], [True, False, None]),
        (["2031-05-04", "2031/5/6", "?"], [date(2031, 5, 4), date(2031, 5, 6), None]),
        (["31/01/2031", "01/02/2031"], [date(2031, 1, 31), date(2031, 2, 1)]),
        (["１／３１／２０３１", "１／２／２０３１"], [date(2031, 1, 31), date(2031, 1, 2)]),
        (["1/31/31", "1/2/99"], [date(2031, 1, 31), date(1999, 1, 2)]),
        (["01.02.2031", "2031年2月3日"], [date(2031, 2, 1), date(2031, 2, 3)]),
        (["4 May 2031", "May 5th, 2031", "06-MAY-31"], [date(2031, 5, d) for d in (4, 5, 6)]),
        (["4 August 2031", "9999-12-31 00:00:00"], [date(2031, 8, 4), date(9999, 12, 31)]),
        (
            ["2031-05-04T10:00:01.25", "5/24/2031 1:05 PM"],
            [datetime(2031, 5, 4, 10, 0, 1, 250000), datetime(2031, 5, 24, 13, 5)],
        ),
        (
            ["2031-05-04T10:00:00Z", "2031-05-04 15:30:00+05:30", "2031-05-04 06:00 -0400"],
            [datetime(2031, 5, 4, 10, tzinfo=UTC)] * 3,
        ),
        (["9:30", "12:00:05 am"], [time(9, 30), time(0, 0, 5)]),
        (["26:30:00", "1 days 02:30:00"], [timedelta(hours=26.5)] * 2),
    ],
)
def test_cells_become_values(cells, expected):
    assert_same(values(cells), expected)


@pytest.mark.parametrize(
    "cells",
    [
        ["007", "07", "7"],
        ["NA", "None", "nan", "EU"],
        ["nan", "inf"],
        ["1", "two", "3", "four"],
        ["2", "3", "4", "5more"] * 5,
        ["12B", "14B", "3A"],
        ["038.9", "008.45"],
        ["A11", "A12", "A13"],
        ["10-19", "20-29", "0-4"],
        ["10²", "10³", "10⁴"],
        ["①", "②", "③"],
        ["1:75", "2:80", "3:90"],
        ["2031-05-04 10:00+99", "2031-05-04 10:00+01:75"],
        ["13:00 am", "14:00 am"],
        ["1.2.10", "1.3.11"],
        ["123456789012345678901", "123456789012345678902"],
        ["1 year", "2 years", "3 days", "4 weeks", "5 hours"],
        ["$5", "€5", "$6", "€7"],
    ],
)
def test_text_stays_text(cells):
    assert values(cells) == cells


def test_gaps_read_from_words_are_reported():
    assert table(["1", "NA", "?", "NA"]).notes == [
        "Column 'v': read 'NA', '?' as missing (3 cells)."
    ]
    assert table(["1.5", "NaN"]).notes == ["Column 'v': read 'NaN' as missing (1 cell)."]


def test_declared_gaps_apply_to_every_kind_of_column():
    assert values(["a", "?", "b"], missing=("?",)) == ["a", None, "b"]
    assert values(["1", "-999", "-999.0", "2"], missing=("-999",)) == [1, None, None, 2]
    assert values(["1", "-999"], missing=("-999.0",)) == [1, None]
    assert values(["1,5", "-9,5"], separator=";", missing=("-9,5",)) == [1.5, None]
    assert values([str(2**53 + 1), "-9.5"], missing=("-9.5",)) == [2**53 + 1, None]
    assert values(["1.5", "inf"], missing=("inf",)) == [1.5, None]
    assert values([f"{2**53:,}", f"{2**53 + 1:,}"], missing=(str(2**53),)) == [None, 2**53 + 1]


def test_a_stray_word_among_numbers_is_refused_until_settled():
    cells = ["1.5", "2", "unknown", "4"]
    with pytest.raises(InputError, match=r"line 4, column 'v': 'unknown' is not a number.*--miss"):
        values(cells)
    assert values(cells, missing=("unknown",)) == [1.5, 2, None, 4]
    assert values(cells, categorical=("v",)) == cells
    assert table(cells, ignore=("v",)).frame.columns == ["other"]


def test_a_frequent_word_among_measurements_is_refused():
    with pytest.raises(InputError, match="'unknown' is not a number"):
        values([*map(str, range(20, 60)), *["unknown"] * 30])


def test_an_impossible_date_is_refused():
    with pytest.raises(InputError, match="'2031-02-30' is not a date"):
        values(["2031-02-27", "2031-02-28", "2031-02-30"])


def test_short_dates_that_may_start_with_the_year_are_asked_about():
    cells = [f"20/01/{day:02}" for day in range(1, 29)]
    with pytest.raises(InputError, match="--dates year-first"):
        values(cells)
    assert values(cells, dates="year-first")[-1] == date(2020, 1, 28)
    assert values([f"{day:02}/01/20" for day in range(1, 29)])[-1] == date(2020, 1, 28)


def test_an_order_that_no_cell_showed_is_not_remembered():
    assert table(["1/1/2031", "2/2/2031"]).cell_formats["v"].date_order is None


def test_day_or_month_first_is_asked_when_no_cell_tells():
    cells = ["01/02/2031", "03/04/2031"]
    with pytest.raises(InputError, match=r"line 2, column 'v'.*--dates day-first"):
        values(cells)
    assert values(cells, dates="day-first")[0] == date(2031, 2, 1)
    assert values(cells, dates="month-first")[0] == date(2031, 1, 2)


@pytest.mark.parametrize(
    ("cell", "point", "comma"), [("1.234", 1.234, 1234), ("1,234", 1234, 1.234)]
)
def test_an_unclear_decimal_mark_is_settled_by_other_columns_or_asked(cell, point, comma):
    with pytest.raises(InputError, match=r"column 'v'.*--decimal point"):
        values([cell], separator=";")
    assert values([cell], separator=";", decimal="point") == [point]
    assert values([cell], separator=";", decimal="comma") == [comma]
    assert values([cell], separator=";", beside="0.5") == [point]
    assert values([cell], separator=";", beside="0,5") == [comma]
    assert values([cell], separator=";", beside="2,0") == [comma]


def test_numbered_categories_stay_integers_and_codes_stay_text():
    assert_same(values(["1", "2", ""], categorical=("v",)), [1, 2, None])
    assert values(["1.1", "1.10"], categorical=("v",)) == ["1.1", "1.10"]
    assert values(["01", "1"], categorical=("v",)) == ["01", "1"]


def test_categories_that_differ_in_case_stay_apart_and_are_reported():
    read = table(["AA", "Aa", "bb"])
    assert read.frame["v"].n_unique() == 3
    assert "'AA' and 'Aa'" in read.notes[0]


def test_an_option_that_names_no_column_is_refused():
    with pytest.raises(InputError, match=r"no column 'w', which --ignore names.*'v', 'other'"):
        table(["1"], ignore=("w",))


@pytest.mark.parametrize("separator", [",", ";"])
@pytest.mark.parametrize("missing", [(), ("2,5", "1.0", "inf")])
def test_no_shortcut_changes_what_a_column_means(separator, missing, monkeypatch):
    """Neither judging by the first cells, nor converting numbers while the file is parsed."""
    generator = random.Random(0)
    pool = ["1", "-2", "1.5", "2,5", "1.234", "1,234", "1e3", "inf", "0.5", "2.25"]
    pool += ["007", " 3", "NA", "nan", "x", "", "9007199254740993"]
    samples = [generator.choices(pool, k=3) for _ in range(50)]

    def outcome(cells):
        try:
            return repr(values(cells, separator=separator, missing=missing))
        except InputError as error:
            return str(error)

    with monkeypatch.context() as patched:
        patched.setattr(delimited, "_decimal_columns", lambda *arguments: set())
        expected = list(map(outcome, samples))
    monkeypatch.setattr(numbers, "HEAD_CELLS", 1)
    assert list(map(outcome, samples)) == expected
