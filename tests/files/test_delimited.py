"""CSV files as people save them give the same table as a clean one."""

import csv
import gzip
import io
import lzma
import random
from datetime import date

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from gainwood.errors import InputError
from gainwood.files.decoding import EXAMINED_BYTES
from gainwood.files.options import ReadOptions
from gainwood.files.reading import read_cells, read_file, read_table

CLEAN = (
    'id,city,amount,label\n00123,Zürich,1234.5,yes\n00124,"Köln, Süd",12.75,no\n00125,Paris,,yes\n'
)
EXPECTED = pl.DataFrame(
    {
        "id": ["00123", "00124", "00125"],
        "city": ["Zürich", "Köln, Süd", "Paris"],
        "amount": [1234.5, 12.75, None],
        "label": ["yes", "no", "yes"],
    }
)
SEMICOLONS = (
    "id;city;amount;label\n00123;Zürich;1.234,5;yes\n00124;Köln, Süd;12,75;no\n00125;Paris;;yes\n"
)
HEADER, BODY = CLEAN.split("\n", 1)


def read(content, **options):
    return read_table(
        io.BytesIO(content.encode() if isinstance(content, str) else content), **options
    )


SAVED = {
    "clean": CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "no final line end": CLEAN.rstrip(),
    "empty rows": CLEAN.replace("no\n", "no\n\n  \n,,,\n") + "\n\n,,,\n",
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "cp1252": CLEAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
    "semicolons": SEMICOLONS,
    "tabs": SEMICOLONS.replace(";", "\t"),
    "bars": SEMICOLONS.replace(";", "|"),
    "sep line": "sep=;\n" + SEMICOLONS,
    "title": "Sales report\n\n" + CLEAN,
    "padded title": "Sales report,,,\n,,,\n" + CLEAN,
    "title with a comma": "Sales, 2031\n\n" + SEMICOLONS,
    "comments": "# Exported: 2031-05-04\n# Source: shop\n" + CLEAN,
    "details": "Shop:,North,Day:,Monday\n\n" + CLEAN,
    "group names": "Who,,What,\n" + CLEAN,
    "padding": CLEAN.replace(",", ", ").replace("Köln,  ", "Köln, ").replace("\n", " \n"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator on rows": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "trailing separator on header": HEADER + ",\n" + BODY,
    "totals": CLEAN + "Total,,1247.25,\n",
    "header again": CLEAN.replace("no\n", f"no\n{HEADER}\n"),
    "decomposed accents": CLEAN.replace("ü", "u\u0308"),
    "row of dashes": CLEAN.replace("label\n", "label\n,,-,\n"),
    "fence": f"```csv\n{CLEAN}```\n",
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_reads_as_the_clean_one(form):
    assert_frame_equal(read(SAVED[form]), EXPECTED)


@pytest.mark.parametrize(
    ("encoding", "text"),
    [("cp1251", "погода,игра\nсолнце,да\nдождь,нет\n"), ("gbk", "天气,打球\n晴,是\n雨,否\n")],
)
def test_legacy_encodings(encoding, text):
    assert_frame_equal(read(text.encode(encoding)), read(text))


@pytest.mark.parametrize(
    ("encoding", "cells"),
    [
        ("gb18030", ["北京", "上海", "𠮷田"]),
        ("cp1251", ["да", "нет"]),
        ("cp1252", ["21°C", "7°C"]),
        ("utf-8", ["ID3决策树"]),
    ],
)
def test_the_encoding_is_found_where_few_words_repeat(encoding, cells):
    text = "a,b\n" + "".join(f"{cell},{row}\n" for row in range(100) for cell in cells)
    assert_frame_equal(read(text.encode(encoding)), read(text, encoding="utf-8"))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_encoding_is_found_where_accents_come_late(encoding):
    text = "city,n\n" + "Paris,1\n" * 30_000 + "Zürich,2\nKöln,3\nMünchen,4\n"
    assert read(text.encode(encoding))["city"].tail(3).to_list() == ["Zürich", "Köln", "München"]


@pytest.mark.parametrize("last", ["Besançon,2", '"Besançon, Doubs",2', 'Besançon 6",2', "Sète"])
def test_accents_past_the_examined_bytes_are_refused_until_the_encoding_is_named(last):
    n_rows = EXAMINED_BYTES // 7
    content = ("city,n\n" + "Paris,1\n" * n_rows + last).encode("cp1252")
    with pytest.raises(InputError, match=rf"line {n_rows + 2}, is not valid UTF-8.*--encoding"):
        read(content)
    assert read(content, encoding="cp1252", ragged="pad")["city"][-1] in last


def test_a_guessed_encoding_is_reported_with_a_word_to_check():
    (note,) = read_file(io.BytesIO(CLEAN.encode("cp1252")), ReadOptions()).notes
    assert "'ürich' looks wrong, give --encoding" in note


def test_a_wrong_encoding_names_the_line_and_the_option():
    with pytest.raises(InputError, match=r"line 2, is not valid UTF-8.*--encoding"):
        read(CLEAN.encode("cp1252"), encoding="utf-8")
    with pytest.raises(InputError, match="Unknown encoding"):
        read(CLEAN, encoding="klingon")


def test_awkward_names_and_values_are_kept():
    names = ["order", 'R&D <"x">', "net\nweight", "возраст", "^a.*$", "*"]
    rows = [["O'Hara", '6" pipe', "a,b", "C:\\new", "晴れ", "x"], ["p", "q", "r", "s", "t", "u"]]
    text = io.StringIO()
    csv.writer(text).writerows([names, *rows])
    frame = read(text.getvalue())
    assert frame.columns == names
    assert [list(row) for row in frame.rows()] == rows


def test_a_quote_inside_a_bare_cell_is_text():
    assert read('size,n\n6" pipe,1\nrod,2\n7" pipe,3\n')["size"].to_list() == [
        '6" pipe',
        "rod",
        '7" pipe',
    ]


def test_an_unclosed_quote_does_not_swallow_rows():
    with pytest.raises(InputError, match="line 3: a quote"):
        read('n,size\n1,rod\n2,"6 pipe\n3,bar\n')


def test_two_stray_quotes_do_not_swallow_the_rows_between_them():
    with pytest.raises(InputError, match="line 2: a quote"):
        read('n,title\n1,"Big deal\n2,plain\n3,"Small deal\n4,plain\n')


@pytest.mark.parametrize("filler", [0, 20_000], ids=["small", "large"])
def test_ragged_rows_name_their_line_and_can_be_settled(filler):
    start = "a,b,c\n" + "1,2,x\n" * filler + "1,2,x\n"
    with pytest.raises(InputError, match=rf"line {filler + 3} has 2 cells.*--ragged pad"):
        read(start + "3,4\n5,6,z\n")
    with pytest.raises(InputError, match=rf"line {filler + 3} has 4 cells.*--ragged skip"):
        read(start + "3,4,y,!\n5,6,z\n")
    assert read(start + "3,4\n5,6,z\n", ragged="pad").row(-2) == (3, 4, None)
    assert read(start + "3,4,y,!\n5,6,z\n", ragged="skip").height == filler + 2


def test_duplicate_names_are_refused_or_renamed_on_request():
    with pytest.raises(InputError, match=r"columns 1 and 3 are both named 'a'.*--rename-dup"):
        read("a,b,a \n1,2,3\n")
    assert read("a,b,a\n1,2,3\n", rename_duplicates=True).columns == ["a", "b", "a_3"]


def test_unnamed_columns_get_names_and_no_row_is_taken_for_the_header():
    assert read(",a,b\n0,x,p\n1,y,q\n").columns == ["index", "a", "b"]
    assert read("a,,b\nx,1,p\ny,2,q\n").columns == ["a", "column_2", "b"]
    assert read("a,,b\nx,u,p\ny,v,q\n").height == 2


@pytest.mark.parametrize("text", ["5.1,3.5,rose\n4.9,3.0,rose\n", "lo,no\nlo,yes\nhi,no\n"])
def test_a_file_without_a_header_loses_no_row(text):
    with pytest.raises(InputError, match="--header-line 0"):
        read(text)
    assert read(text, header_line=0).height == text.count("\n")
    assert read(text, header_line=1).height == text.count("\n") - 1


def test_a_row_that_happens_to_equal_the_header_stays():
    assert read("A,B,C\nB,A,A\nA,B,C\nA,C,B\n").height == 3


def test_a_row_of_units_can_be_skipped():
    text = "mass,label\ngrams,\n1,a\n2,b\n3,a\n"
    with pytest.raises(InputError, match=r"line 2, column 'mass'.*--skip-line"):
        read(text)
    assert read(text, skip_lines=[2])["mass"].to_list() == [1, 2, 3]


def test_a_last_row_named_total_stays_unless_it_is_the_sum():
    assert read("firm,staff\nShell,90\nBP,70\nTotal,100\n").height == 3


def test_an_empty_line_is_a_gap_in_a_table_of_one_column():
    assert read('x\n1\n\n2\n""\n\n\n')["x"].to_list() == [1, None, 2, None]


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "table.csv").write_text("a,b\n1,2\n")
    assert read_table("~/table.csv").rows() == [(1, 2)]


def test_a_large_file_that_starts_as_packed_data_does_is_text():
    assert read("x^2,y\n" + "1.5,2\n" * 20_000).shape == (20_000, 2)


def test_a_file_that_is_not_text_is_refused_as_such():
    with pytest.raises(InputError, match="is not text"):
        read(lzma.compress(CLEAN.encode()))


def test_the_file_name_is_not_a_pattern(tmp_path):
    path = tmp_path / "sales [1]*.csv"
    path.write_text("a,b\n" + "1.5,some text\n" * 100_000)
    assert read_table(path).shape == (100_000, 2)


@pytest.mark.parametrize(
    ("late", "dtype", "value"),
    [("2.5", pl.Float64, 2.5), ("00123", pl.String, "00123"), ("NA", pl.Int64, None)],
)
def test_the_last_cell_of_a_large_file_has_its_say(late, dtype, value):
    frame = read("n,x\n" + "17,0.5\n" * 20_000 + f"{late},NA\n")
    assert (frame["n"].dtype, frame["n"][-1], frame["x"][-1]) == (dtype, value, None)


@pytest.mark.parametrize("repeats", [1, 10_000], ids=["small", "large"])
def test_decimal_commas_in_quotes_make_the_point_a_thousands_separator(repeats):
    assert read("a,b\n" + '1.234,"2,5"\n950,"3,5"\n' * repeats)["a"][:2].to_list() == [1234, 950]
    assert read("a,b\n" + '1.234,"2,500"\n950,3\n' * repeats).row(0) == (1.234, 2500)


@pytest.mark.parametrize("filler", [1, 20_000], ids=["small", "large"])
def test_a_padded_quote_is_a_quote_however_late(filler):
    assert read("n,town\n" + "1,Rome\n" * filler + '2, "New York"\n')["town"][-1] == "New York"


def test_a_late_stray_word_in_a_large_file_names_its_line():
    text = 'x,note\n0.5,"two\nlines"\n' + "0.5,a\n" * 20_000 + "oops,b\n"
    with pytest.raises(InputError, match="line 20004, column 'x': 'oops'"):
        read(text)


@pytest.mark.parametrize("seed", range(40))
def test_cells_and_their_lines_are_those_of_pythons_csv_module(seed):
    generator = random.Random(seed)
    pool = ["1.5", "007", "a,b", 'say "hi"', "two\nlines", "cr\rin", "", " pad ", '6" pipe', "é;"]
    width, ending = generator.randint(2, 4), generator.choice(["\n", "\r\n", "\r"])
    separator = generator.choice(",;\t")

    def written(cell):
        is_bare = not set(cell) & {separator, "\n", "\r"} and generator.random() < 0.7
        return cell if is_bare else '"' + cell.replace('"', '""') + '"'

    lines = [separator.join(f"c{at}" for at in range(width))]
    for _ in range(80):
        lines.append(separator.join(["x", *map(written, generator.choices(pool, k=width - 1))]))
        lines += [""] * (generator.random() < 0.03)
    text = ending.join(lines) + ending * generator.randint(0, 2)
    expected = [
        row for row in csv.reader(io.StringIO(text, newline=""), delimiter=separator) if row
    ]
    table = read_cells(io.BytesIO(text.encode("utf-8-sig")), ReadOptions())
    assert table.frame.fill_null("").rows() == list(map(tuple, expected[1:]))
    above = ending.join(lines[: max(at for at, line in enumerate(lines) if line)])
    n_breaks = (above.replace("cr\rin", "") + ending).replace("\r\n", "\n").replace("\r", "\n")
    assert table.locate(79) == f"line {n_breaks.count(chr(10)) + 1}"


@pytest.mark.parametrize("filler", [1, 200_000], ids=["small", "large"])
def test_a_cell_means_the_same_whatever_the_size_of_its_file(filler):
    start = "x,town\n" + "0.5,Rome\n" * filler
    assert read(start + "007,Oslo\n").row(-1) == (7.0, "Oslo")
    assert read(start + "1,Oslo\r2,Bern\n")["town"].tail(2).to_list() == ["Oslo", "Bern"]
    assert read(start + '1,6" pipe\n2,7" pipe\n')["town"][-2] == '6" pipe'
    quoted = "x,town\n" + '0.5,"Rome, Italy"\n' * filler
    assert read(quoted + '1,6" pipe\n2,7" pipe\n')["town"][-2] == '6" pipe'
    assert read(start + '"1,234.5",Oslo\n')["x"][-1] == 1234.5


WALKS = pl.DataFrame({"sky": ["sun", "fog", "sun"], "heat": [1.5, 2, 30], "go": ["y", "n", "y"]})


@pytest.mark.parametrize(
    "text",
    [
        "sky heat go\nsun 1.5 y\nfog 2 n\nsun 30 y\n",
        "sky heat go\nsun 1,5 y\nfog 2 n\nsun 30 y\n",
        "  sky   heat  go \r\n  sun    1.5  y\r\n  fog      2  n\r\n  sun     30  y\r\n",
        '"sky" "heat" "go"\n"sun" 1.5 "y"\n"fog" 2 "n"\n"sun" 30 "y"\n',
        "sky，heat，go\nsun，1.5，y\nfog，2，n\nsun，30，y\n",
        "| sky | heat | go |\n|:--|--:|:-:|\n| sun | 1.5 | y |\n|fog|2|n|\n|sun|30|y|\n",
        "## Walks\n\nsky | heat | go\n--- | --- | ---\nsun | 1.5 | y\nfog | 2 | n\nsun | 30 | y\n",
        " sky | heat | go\n-----+------+---\n sun |  1.5 | y\nfog|2|n\nsun|30|y\n(3 rows)\n",
        "+---+\n|sky|heat|go|\n+---+\n|sun|1.5|y|\n|fog|2|n|\n|sun|30|y|\n+---+\n",
        "sky  heat  go\n---  ----  --\nsun   1.5  y\nfog     2  n\nsun    30  y\n",
    ],
    ids=range(10),
)
def test_aligned_and_drawn_tables(text):
    assert_frame_equal(read(text), WALKS)


def test_aligned_cells_may_hold_single_spaces():
    assert read("air mass  go\nvery wet  no\ndry       yes\n").rows() == [
        ("very wet", "no"),
        ("dry", "yes"),
    ]


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ("town\nNew York\nSan Jose\n", ["New York", "San Jose"]),
        ("home town\nNew York\nSan Jose\n", ["New York", "San Jose"]),
        ("date of birth\n4 May 1990\n", [date(1990, 5, 4)]),
        ("sum\n25.000,5\n12\n", [25000.5, 12]),
    ],
)
def test_one_column_stays_one(tmp_path, text, cells):
    (tmp_path / "one.csv").write_text(text)
    assert read_table(tmp_path / "one.csv").to_series().to_list() == cells


@pytest.mark.parametrize("separator", [",", " ", "\t"])
@pytest.mark.parametrize("labels", [('"r1"', '"r2"'), ("1", "2")])
def test_row_names_that_the_header_leaves_out(separator, labels):
    text = '"height","kind"\n{},1.2,"bush"\n{},9.5,"tree"\n'.format(*labels)
    frame = read(text.replace(",", separator))
    assert frame.columns == ["index", "height", "kind"]
    assert frame["height"].to_list() == [1.2, 9.5]


def test_decimal_commas_between_commas_are_not_row_names():
    with pytest.raises(InputError):
        read("height,kind\n1,2,bush\n9,5,tree\n")


def test_a_rule_inside_a_quoted_cell_is_text():
    assert read('note,n\n"a\n---\nb",1\n')["note"][0] == "a\n---\nb"


@pytest.mark.parametrize("content", [b"", b"\n\n", b"\xef\xbb\xbf", b",,\n,,\n"])
def test_an_empty_file_is_refused(content):
    with pytest.raises(InputError, match="is empty"):
        read(content)


def test_a_header_alone_is_a_table_without_rows():
    assert read("a,b\n").shape == (0, 2)
