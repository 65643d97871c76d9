"""Reading a file by a model's schema."""

import io
from datetime import date

import polars as pl
import pytest

from gainwood.errors import InputError
from gainwood.files.options import ReadOptions
from gainwood.files.reading import match_cells, read_cells
from gainwood.table.schema import Column


def read(text, *columns):
    content = text.encode() if isinstance(text, str) else text
    return match_cells(read_cells(io.BytesIO(content), ReadOptions()), ReadOptions(), columns)


def test_types_are_not_guessed_again():
    table = read(
        "code,n,flag,grade,day\n7,007,1,2.0,4 May 2031\n12,NA,FALSE,3,\n",
        Column("code", "category", ("007", "12", "7")),
        Column("n", "number"),
        Column("flag", "category", (False, True)),
        Column("grade", "category", (2, 3)),
        Column("day", "date"),
    )
    assert table.frame.rows() == [("7", 7, True, 2, date(2031, 5, 4)), ("12", None, False, 3, None)]
    assert table.cells.frame.row(0) == ("7", "007", "1", "2.0", "4 May 2031")


def test_case_and_padding_are_forgiven_and_reported():
    table = read(
        "TOWN ,x\n paris,1\nRome,2\nROME,3\n", Column("Town", "category", ("Paris", "Rome"))
    )
    assert table.frame["Town"].to_list() == ["Paris", "Rome", "Rome"]
    assert table.notes == [
        "Took the column 'TOWN' as 'Town'.",
        "Column 'TOWN': read ' paris' as 'Paris', 'ROME' as 'Rome' (2 cells).",
    ]


def test_a_code_that_lost_its_zeros_in_a_spreadsheet_is_found():
    table = read("zip,x\n2134,a\n7,b\n", Column("zip", "category", ("007", "02134", "07")))
    assert table.frame["zip"].to_list() == ["02134", "7"]


def test_nothing_is_matched_where_two_would_fit():
    table = read("gene\naa\nAa\naa\n", Column("gene", "category", ("AA", "Aa")))
    assert table.frame["gene"].to_list() == ["aa", "Aa", "aa"]
    assert table.notes == ["Column 'gene': 2 cells with a category not seen in training ('aa')."]
    with pytest.raises(InputError, match="no column 'ab', which the model needs"):
        read("AB,Ab\n1,2\n", Column("ab", "number"))


def test_one_column_does_not_stand_for_two_of_the_models():
    with pytest.raises(InputError, match="no column 'AB', 'Ab', which the model needs"):
        read("ab,x\n1,2\n", Column("AB", "number"), Column("Ab", "number"))


def test_a_category_that_the_model_knows_with_padding_is_found():
    table = read("k,x\n a,1\na,2\n", Column("k", "category", (" a", "b")))
    assert table.frame["k"].to_list() == [" a", " a"]


def test_a_word_where_the_model_needs_a_number_is_refused():
    with pytest.raises(InputError, match=r"line 3, column 'n': 'many' is not a number.*--missing"):
        read("n,x\n1,a\nmany,b\n", Column("n", "number"))


def test_other_columns_are_not_judged():
    table = read("n,day\n1,01/02/2031\n2,03/04/2031\n", Column("n", "number"))
    assert table.frame.columns == ["n"]


def test_a_row_of_gaps_is_still_a_row_to_predict():
    assert read("a,b\n1,2\n,\n\n3,4\n,\n", Column("a", "number")).frame["a"].to_list() == [
        1,
        None,
        3,
    ]


def test_stored_types_yield_to_the_models():
    stored = pl.DataFrame({"zip": [7.0, None], "n": ["1.5", "2"], "empty": [None, None]})
    stored.write_parquet(stream := io.BytesIO())
    columns = (
        Column("zip", "category", ("007", "7")),
        Column("n", "number"),
        Column("empty", "date"),
    )
    assert read(stream.getvalue(), *columns).frame.rows() == [("7", 1.5, None), (None, 2, None)]


def test_categories_of_mixed_types_keep_their_own():
    table = read("k\n1\ntwo\n", Column("k", "category", (1, "two")))
    assert table.frame["k"].to_list() == [1, "two"]


def test_numbered_categories_beyond_64_bits_stay_exact():
    codes = (2**63, 2**63 + 1)
    assert read(f"k,x\n{codes[1]},a\n", Column("k", "category", codes)).frame["k"][0] == codes[1]
