"""What a file declares of its columns is obeyed."""

import io
import sys
from datetime import UTC, date, datetime
from types import SimpleNamespace

import pandas as pd
import polars as pl
import pyreadstat
import pytest

from gainwood.errors import InputError
from gainwood.files.options import ReadOptions
from gainwood.files.reading import match_cells, read_cells, read_file, read_table
from gainwood.table.schema import Column


def read(text, **options):
    return read_table(io.BytesIO(text.encode()), **options)


def arff(kind, *cells):
    rows = "".join(f"{cell},x\n" for cell in cells)
    return read(f"@relation r\n@attribute a {kind}\n@attribute b string\n@data\n{rows}")["a"]


@pytest.mark.parametrize(
    ("kind", "cells", "expected"),
    [
        ('date "yyMMdd"', ["980105", "010204", "?"], [date(1998, 1, 5), date(2001, 2, 4), None]),
        ('date "yy/MM/dd"', ["20/01/13"], [date(2020, 1, 13)]),
        ("date MM/dd/yyyy", ["01/02/2020"], [date(2020, 1, 2)]),
        ("date 'yyyy-MM'", ["2020-03"], [date(2020, 3, 1)]),
        ('date "d MMM yyyy HH:mm"', ['"4 May 2020 13:05"'], [datetime(2020, 5, 4, 13, 5)]),
        (
            "date \"yyyy-MM-dd'T'HH:mm:ssZ\"",
            ["2020-05-04T13:05:00+0100"],
            [datetime(2020, 5, 4, 12, 5, tzinfo=UTC)],
        ),
        ("date", ["2020-05-04T13:05:00"], [datetime(2020, 5, 4, 13, 5)]),
        ("numeric", ["01", "02", "?"], [1, 2, None]),
        ("{1,2,NA,None}", ["1", "2", "NA", "None", "?"], ["1", "2", "NA", "None", None]),
        ("{true,false,NA}", ["true", "NA"], ["true", "NA"]),
    ],
)
def test_an_arff_header(kind, cells, expected):
    assert arff(kind, *cells).to_list() == expected


@pytest.mark.parametrize(("kind", "cell"), [("numeric", "many"), ('date "yyMMdd"', "981305")])
def test_a_cell_that_its_arff_header_rules_out_is_refused(kind, cell):
    with pytest.raises(InputError, match=f"line 5, column 'a': '{cell}' is not a"):
        arff(kind, cell)


def test_oranges_header_lines():
    top = "walk\tzone\tdose\tname\nyes no\td\tcontinuous\tstring\nclass\t\t\tmeta\n"
    text = top + "yes\t1\t01\tAnn\nno\t?\t2\tBo\n"
    table = read_file(io.BytesIO(text.encode()), ReadOptions())
    assert table.frame.rows() == [(1, 1, "yes"), (None, 2, "no")]
    assert table.categorical == ("zone", "walk")
    assert "'name'" in table.notes[0]
    assert table.cells.locate(0) == "line 4"


def test_rows_of_single_letters_are_not_oranges_header():
    assert read("a\tb\nc\td\nc\tm\nd\tw\n").height == 3


def test_json_strings_are_not_numbers():
    text = '{"v": "1.10", "d": "2031-05-04"}\n{"v": "1.1", "d": "2031-05-05"}\n'
    assert read(text).rows() == [("1.10", date(2031, 5, 4)), ("1.1", date(2031, 5, 5))]
    assert read(text, numeric="v")["v"].to_list() == [1.1, 1.1]


def test_many_fractions_in_json_strings_are_measurements_unless_two_would_merge():
    def column(cells):
        return read("".join(f'{{"v": "{cell}"}}\n' for cell in cells))["v"]

    assert column([f"1.{n}" for n in range(11, 30)]).dtype == pl.Float64
    assert column([f"1.{n}" for n in range(1, 30)]).n_unique() == 29
    assert column(range(10_000, 10_030)).dtype == pl.String


def test_json_strings_take_their_decimal_mark_from_the_other_columns():
    text = '{"amount": "5.415,24", "units": "1.495"}\n'
    assert read(text, numeric=["amount", "units"]).rows() == [(5415.24, 1495)]


def test_json_pasted_with_its_fence():
    assert read('```json\n[{"a": 1}]\n```\n', format="jsonl").rows() == [(1,)]


@pytest.mark.parametrize("indent", [0, 2])
@pytest.mark.parametrize("orient", [None, "records", "split", "index", "table"])
def test_what_pandas_to_json_writes(orient, indent):
    frame = pd.DataFrame({"a": [1.5, None, 3], "b": ["x", "y", "z"]})
    table = read(frame.to_json(orient=orient, indent=indent))
    assert table.select("a", "b").rows() == [(1.5, "x"), (None, "y"), (3, "z")]


def test_a_json_object_of_lists_and_one_of_single_values():
    assert read('{"a": [1, 2], "b": ["x", "y"]}').rows() == [(1, "x"), (2, "y")]
    assert read('{\n "a": 1,\n "b": "x"\n}').rows() == [(1, "x")]


SURVEY = pd.DataFrame({"sex": [1.0, 2, 9], "age": [30.0, 99, 41], "town": ["Rome", "", "Oslo"]})
LABELS = {"sex": {1: "man", 2: "woman", 9: "refused"}, "age": {99: "over 98"}}


def test_spss_labels_and_declared_missing_values(tmp_path):
    path = tmp_path / "survey.sav"
    pyreadstat.write_sav(SURVEY, path, variable_value_labels=LABELS, missing_ranges={"sex": [9]})
    expected = [("man", 30, "Rome"), ("woman", 99, None), (None, 41, "Oslo")]
    assert read_table(path).rows() == read_table(io.BytesIO(path.read_bytes())).rows() == expected
    assert read_table(path, numeric="sex")["sex"].to_list() == [1, 2, None]


def test_stata_labels_follow_the_model(tmp_path):
    path = tmp_path / "survey.dta"
    pyreadstat.write_dta(SURVEY[1:2], path, variable_value_labels=LABELS)
    assert read_table(path).row(0) == ("woman", "over 98", None)
    columns = Column("sex", "category", ("man", "woman")), Column("age", "number")
    table = match_cells(read_cells(path, ReadOptions()), ReadOptions(), columns)
    assert table.frame.row(0) == ("woman", 99)


def test_statas_short_floats_are_read_as_it_shows_them(tmp_path):
    pd.DataFrame({"x": [5.1]}, dtype="float32").to_stata(tmp_path / "a.dta", write_index=False)
    assert read_table(tmp_path / "a.dta").item() == 5.1


def test_a_sas_transport_file(tmp_path):
    frame = pl.DataFrame({"dose": [1.5, None], "day": [date(2031, 5, 4), date(2031, 5, 5)]})
    pyreadstat.write_xport(frame, tmp_path / "trial.xpt")
    assert read_table(tmp_path / "trial.xpt").rows() == frame.rows()


writes_sas = pytest.mark.skipif(
    not hasattr(pyreadstat, "write_sas7bdat"), reason="This pyreadstat only reads the format."
)


@writes_sas
@pytest.mark.parametrize("how", [{}, {"compress": True}, {"is_64bit": False}], ids=str)
def test_a_sas_data_set_with_special_missing_values(tmp_path, how):
    days = [date(2031, 5, 4), date(1959, 1, 2), None]
    frame = pd.DataFrame({"dose": [1.5, "A", None], "day": days, "town": ["Zürich", "", "Oslo"]})
    path = tmp_path / "trial.sas7bdat"
    pyreadstat.write_sas7bdat(frame, path, missing_user_values={"dose": ["A"]}, **how)
    expected = [(1.5, days[0], "Zürich"), (None, days[1], None), (None, None, "Oslo")]
    assert read_table(path).rows() == expected


@writes_sas
@pytest.mark.parametrize(
    ("catalog", "sas_format"), [("survey.sas7bcat", "SEXF."), ("formats.sas7bcat", "SEXF8.")]
)
def test_sas_labels_come_from_a_catalog(tmp_path, monkeypatch, catalog, sas_format):
    path = tmp_path / "survey.sas7bdat"
    pyreadstat.write_sas7bdat(SURVEY, path, variable_format={"sex": sas_format})
    assert read_table(path)["sex"].to_list() == [1, 2, 9]
    (tmp_path / catalog).touch()
    # pyreadstat writes no catalog, so its reading of one is stood in for.
    meta = SimpleNamespace(value_labels={"SEXF.": LABELS["sex"]})
    monkeypatch.setattr(pyreadstat, "read_sas7bcat", lambda *_, **__: (None, meta))
    assert read_table(path)["sex"].to_list() == ["man", "woman", "refused"]


@pytest.mark.parametrize("name", ["a.sav", "a.dta", "a.sas7bdat", "a.xpt"])
def test_a_damaged_file_or_an_absent_extra_is_named(tmp_path, monkeypatch, name):
    (tmp_path / name).write_bytes(b"\1\2\3" * 400)
    with pytest.raises(InputError, match=f"{name} cannot be read"):
        read_table(tmp_path / name)
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    with pytest.raises(InputError, match="'readstat' extra"):
        read_table(tmp_path / name)
