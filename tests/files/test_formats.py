"""Workbooks, Parquet, JSON Lines and ARFF, read and written; and the limits on files."""

import gzip
import io
import os
import uuid
import zipfile
from datetime import UTC, date, datetime, time, timedelta

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from polars.testing import assert_frame_equal

from gainwood import limits
from gainwood.errors import InputError
from gainwood.files import writing
from gainwood.files.options import ReadOptions
from gainwood.files.reading import read_file, read_table
from gainwood.files.writing import restore_numbers, write_table

TABLE = pl.DataFrame(
    {
        "code": ["007", "07", None],
        "text": ["=1+1", "http://example.invalid", "晴れ"],
        "tiny": [1e-12, 0.1, None],
        "huge": [9007199254740993, 2, 3],
        "flag": [True, False, None],
        "day": [date(2031, 5, 4), None, date(2031, 5, 6)],
        "moment": [datetime(2031, 5, 4, 10, 0, 1), datetime(2031, 5, 4), None],
        "span": [timedelta(hours=26), timedelta(seconds=-1.5), None],
        "clock": [time(9, 30), time(23, 59, 59), None],
    }
)


def workbook(path, sheets):
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return path


@pytest.mark.parametrize("extension", ["csv", "tsv", "csv.gz", "XLSX", "parquet", "jsonl", "json"])
def test_a_table_comes_back_as_it_was_written(tmp_path, extension):
    path = tmp_path / f"table.{extension}"
    write_table(TABLE, path)
    assert_frame_equal(read_table(path), TABLE, check_exact=True)
    assert_frame_equal(read_table(io.BytesIO(path.read_bytes())), TABLE, check_exact=True)


def test_text_in_a_workbook_is_never_a_formula_or_a_link(tmp_path):
    cells = ["=1+1", "{=1+1}", "@SUM(A1)", "http://example.invalid"]
    write_table(pl.DataFrame({"=A1": cells}), tmp_path / "out.xlsx")
    sheet = zipfile.ZipFile(tmp_path / "out.xlsx").read("xl/worksheets/sheet1.xml")
    assert b"<f" not in sheet
    assert b"hyperlink" not in sheet


def test_a_failed_write_leaves_the_earlier_file(tmp_path):
    path = tmp_path / "out.xlsx"
    path.write_text("earlier")
    with pytest.raises(InputError, match="cut short"):
        write_table(pl.DataFrame({"essay": ["x" * 40_000]}), path)
    assert path.read_text() == "earlier"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("extension", ["csv", "csv.gz", "jsonl"])
def test_a_table_written_in_parts_is_whole(tmp_path, monkeypatch, extension):
    monkeypatch.setattr(writing, "_CELLS_IN_BLOCK", 1)
    write_table(TABLE, path := tmp_path / f"table.{extension}")
    assert_frame_equal(read_table(path), TABLE)


def test_only_numbers_that_print_as_written_are_restored():
    frame = pl.DataFrame(
        {"a": ["1", None], "b": ["2.5", "3"], "c": ["007", "1"], "d": ["1.10", "2"]}
    )
    assert restore_numbers(frame).dtypes == [pl.Int64, pl.Float64, pl.String, pl.String]


def test_a_workbook_is_read_past_its_cover_and_title(tmp_path):
    rows = [["Report"], [], ["a", "b"], [1, "x"], [], ["2", " y "]]
    path = workbook(
        tmp_path / "book.xlsx", {"Cover": [["Hello"]], "Data": rows, "More": [["c"], [5]]}
    )
    assert read_table(path).rows() == [(1, "x"), (2, "y")]
    assert "'Data'" in read_file(path, ReadOptions()).notes[0]
    assert read_table(path, sheet="more").rows() == read_table(path, sheet=3).rows() == [(5,)]
    with pytest.raises(InputError, match=r"no sheet 'Nope'.*'Cover', 'Data', 'More'"):
        read_table(path, sheet="Nope")


def test_a_stray_word_in_a_workbook_names_its_row(tmp_path):
    rows = [[], ["a", "b"], [1, "x"], [], [2, "y"], ["oops", "z"]]
    with pytest.raises(InputError, match="line 6, column 'a'"):
        read_table(workbook(tmp_path / "book.xlsx", {"Data": rows}))


@pytest.mark.parametrize("date_1904", [False, True])
def test_a_workbook_tells_durations_times_and_early_dates_apart(tmp_path, date_1904):
    rows = [
        (timedelta(hours=12), time(9, 30), date(1904, 3, 1)),
        (timedelta(hours=26.5), time(0, 0), date(2031, 5, 4)),
    ]
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx", {"date_1904": date_1904}) as book:
        sheet = book.add_worksheet()
        sheet.write_row("B3", ["span", "clock", "day"])
        for column, pattern in enumerate(["[h]:mm", "hh:mm", "yyyy-mm-dd"]):
            style = book.add_format({"num_format": pattern})
            sheet.write_column(4, column + 1, [row[column] for row in rows], style)
    assert read_table(path).rows() == rows


def test_a_duration_of_many_years_is_not_a_date(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["running"])
        sheet.write_column("A2", [5000.5, 9000], book.add_format({"num_format": "[h]:mm"}))
    assert read_table(path).rows() == [(timedelta(days=5000.5),), (timedelta(days=9000),)]


def test_a_word_among_a_workbooks_durations_and_a_negative_one(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["span", "day"])
        sheet.write_column("A2", [-0.25, "-", 1.5], book.add_format({"num_format": "[h]:mm"}))
        sheet.write_column("B2", [400, "?", 401], book.add_format({"num_format": "yyyy-mm-dd"}))
    assert read_table(path).rows() == [
        (timedelta(hours=-6), date(1901, 2, 3)),
        (None, None),
        (timedelta(hours=36), date(1901, 2, 4)),
    ]


def test_an_empty_cell_beside_a_workbooks_first_date_logs_nothing(tmp_path, caplog):
    frame = pl.DataFrame({"n": [None, 1], "day": [date(2031, 5, 4), date(2031, 5, 5)]})
    write_table(frame, path := tmp_path / "book.xlsx")
    assert_frame_equal(read_table(path), frame)
    assert not caplog.records


def test_a_workbook_tells_huge_numbers_from_long_codes(tmp_path):
    rows = [(5.97e24, "100000000000000000000"), (6.4e23, "100000000000000000001")]
    path = workbook(tmp_path / "book.xlsx", {"Data": [("mass", "code"), *rows]})
    assert read_table(path).rows() == rows


def test_a_workbooks_numbers_have_no_decimal_mark_to_doubt(tmp_path):
    path = workbook(tmp_path / "book.xlsx", {"Data": [("a", "b"), (1.234, "2,5")]})
    assert read_table(path).rows() == [(1.234, 2.5)]
    path = workbook(path, {"Data": [("a", "b"), (1.234, "1.234"), (7, "1,234"), (1.5e-12, 0.5)]})
    assert read_table(path, decimal="comma").rows() == [(1.234, 1234), (7, 1.234), (1.5e-12, 0.5)]


def test_a_workbooks_text_takes_its_decimal_mark_from_the_other_columns(tmp_path):
    rows = [("amount", "units", "rate"), ("5.415,24", "1.495", 1.495), ("315,88", 248, 248)]
    path = workbook(tmp_path / "book.xlsx", {"Data": rows})
    table = read_file(path, ReadOptions())
    assert table.frame.rows() == [(5415.24, 1495, 1.495), (315.88, 248, 248)]
    assert table.notes == ["Column 'units': read '1.495' as 1495; --decimal changes that."]
    workbook(path, {"Data": [("units", "rate"), ("1.495", 0.5)]})
    assert read_table(path).rows() == [(1.495, 0.5)]
    workbook(path, {"Data": [("amount", "units", "rate"), ("2,5", "1.495", 0.5)]})
    with pytest.raises(InputError, match=r"column 'units': '1.495' could be.*--decimal"):
        read_table(path)


def test_narrow_floats_and_markup_reach_a_workbook_as_they_print(tmp_path):
    frame = pl.DataFrame({"x": pl.Series([0.1], dtype=pl.Float32), "text": ["<r>a & b</r>"]})
    write_table(frame, path := tmp_path / "table.xlsx")
    assert read_table(path).rows() == [(0.1, "<r>a & b</r>")]


def test_bytes_in_parquet_are_text(tmp_path):
    key = uuid.UUID(int=2**128 - 5)
    columns = {"key": pa.array([key.bytes], pa.uuid()), "old": ["晴".encode()], "blob": [b"\xff"]}
    pq.write_table(pa.table(columns), path := tmp_path / "table.parquet")
    assert read_table(path).rows() == [(str(key), "晴", "ff")]


def test_stored_durations_can_be_categories(tmp_path):
    TABLE.write_parquet(path := tmp_path / "table.parquet")
    assert read_table(path, categorical="span")["span"][0] == "1 day, 2:00:00"


def test_json_keeps_infinity(tmp_path):
    frame = pl.DataFrame({"x": [1.5, float("inf"), None]})
    write_table(frame, path := tmp_path / "table.jsonl")
    assert_frame_equal(read_table(path), frame)


def test_parquet_with_an_unnamed_column_and_an_extension_type(tmp_path):
    table = pa.table({"": [1, 2], "tags": pa.array(["[1]", "[2]"], pa.json_())})
    pq.write_table(table, path := tmp_path / "table.parquet")
    assert_frame_equal(read_table(path), pl.DataFrame({"index": [1, 2], "tags": ["[1]", "[2]"]}))


def test_parquet_whose_time_zone_is_an_offset_is_read_in_utc(tmp_path, monkeypatch):
    switch = "POLARS_IGNORE_TIMEZONE_PARSE_ERROR"
    monkeypatch.setenv(switch, "")  # so that it is put back afterwards
    monkeypatch.delenv(switch)
    for zone in ("+02:00", "+05:30"):
        assert switch not in os.environ
        moments = pa.array([0], pa.timestamp("ms", zone))
        pq.write_table(pa.table({"at": moments}), path := tmp_path / "table.parquet")
        assert read_table(path).item() == datetime(1970, 1, 1, tzinfo=UTC)


def test_parquet_keeps_its_own_types(tmp_path):
    frame = pl.DataFrame(
        {"text": ["1", "", " 2"], "float": [1.0, 2.0, -999.0], "list": [[1], [], [2]]}
    )
    frame.write_parquet(path := tmp_path / "table.parquet")
    with pytest.raises(InputError, match=r"column 'list'.*--ignore"):
        read_table(path)
    read = read_table(path, ignore="list", missing=-999)
    assert read.rows() == [("1", 1.0), ("", 2.0), (" 2", None)]


def test_json_lines_with_absent_keys_mixed_types_and_nan():
    text = b'{"a": 1, "b": "x"}\n\n{"a": "2.5", "c": NaN}\r\n{"c": 1.5, "b": "", "a": null}\n'
    assert read_table(io.BytesIO(text)).rows() == [
        (1, "x", None),
        (2.5, None, None),
        (None, None, 1.5),
    ]
    with pytest.raises(InputError, match="line 2 is not valid JSON"):
        read_table(io.BytesIO(b'{"a": 1}\n{"a": \n'))
    with pytest.raises(InputError, match="line 2 is not a JSON object"):
        read_table(io.BytesIO(b'{"a": 1}\n7\n'))


ARFF = rb"""% A comment
@RELATION 'small test'
@attribute 'out look' {sunny, 'it\'s, wet'}
@attribute grade{1,2}
@ATTRIBUTE heat REAL
@attribute day date "yyyy-MM-dd"
@data
sunny, 1, 1.5, 2031-05-04 % and another
'it\'s, wet',2,?,?
{1 2, 3 "2031-05-05"}
"""


def test_arff_dense_and_sparse():
    assert read_table(io.BytesIO(ARFF)).to_dict(as_series=False) == {
        "out look": ["sunny", "it's, wet", "sunny"],
        "grade": ["1", "2", "2"],
        "heat": [1.5, None, 0.0],
        "day": [date(2031, 5, 4), None, date(2031, 5, 5)],
    }
    assert read_file(io.BytesIO(ARFF), ReadOptions()).categorical == ("out look", "grade")
    with pytest.raises(InputError, match="line 11 has 2 values"):
        read_table(io.BytesIO(ARFF + b"sunny,1\n"))


def test_only_ascii_spaces_part_arff_values():
    text = "@relation r\n@attribute a string\n@attribute b real\n@data\n晴\u3000れ,1\n"
    assert read_table(io.BytesIO(text.encode())).rows() == [("晴\u3000れ", 1)]


@pytest.mark.parametrize("extension", ["csv.gz", "xlsx", "parquet", "jsonl"])
def test_a_file_cut_short_is_refused_by_name(tmp_path, extension):
    write_table(TABLE, path := tmp_path / f"table.{extension}")
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(InputError, match=f"table.{extension}"):
        read_table(path)


def test_an_absent_file_and_a_folder_are_refused_by_name(tmp_path):
    for path in (tmp_path / "absent.csv", tmp_path):
        with pytest.raises(InputError, match=f"{path}.* Check the path"):
            read_table(path)


def test_too_many_columns_are_refused():
    header = ",".join(f"c{i}" for i in range(limits.MAX_COLUMNS + 1))
    with pytest.raises(InputError, match="columns; the limit"):
        read_table(io.BytesIO(header.encode()))


def test_packed_files_that_swell_past_the_limit_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES_ALWAYS_ALLOWED", 1 << 20)
    with pytest.raises(InputError, match="unpacks to more than"):
        read_table(io.BytesIO(gzip.compress(b"a" * (8 << 20))))
    path = workbook(tmp_path / "book.xlsx", {"Data": [["a"], [1]]})
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/filler.xml", b" " * (16 << 20))
    with pytest.raises(InputError, match="unpacks to 16 MB"):
        read_table(path)


def test_a_stray_cell_in_the_far_corner_of_a_sheet_is_refused(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "a")
        sheet.write("XFD1048576", "x")
    with pytest.raises(InputError, match="1,048,576 rows and 16,384 columns"):
        read_table(tmp_path / "book.xlsx")
