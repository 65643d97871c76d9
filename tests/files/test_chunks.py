"""A text file read in chunks gives the rows that it gives when read whole."""

import re

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from gainwood.errors import InputError
from gainwood.files import chunks
from gainwood.files.decoding import EXAMINED_BYTES
from gainwood.files.options import ReadOptions
from gainwood.files.reading import read_cells, type_cells

ROWS = "".join(f"{row};1,5;Köln\n" for row in range(100))


@pytest.fixture
def in_chunks(tmp_path, monkeypatch):
    monkeypatch.setattr(chunks, "BYTES_A_CHUNK", 300)

    def cut(content, options):
        (path := tmp_path / "table.csv").write_bytes(content)
        found = chunks.chunks_of([path], options)
        assert len(found) > 3
        return path, [chunk.read(as_written=True) for chunk in found]

    return cut


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252"])
@pytest.mark.parametrize(
    ("top", "options"),
    [
        ("n;x;town\n", {}),
        ("Sales, May\n\nn;x;town\n", {}),
        ("sep=;\r\nn;x;town\r\n", {}),
        ('"row\nnumber";x;town\n', {"skip_lines": (3, 60, 102)}),
        ("a;b;c\nn;x;town\n", {"header_line": 2}),
        ("", {"header_line": 0, "skip_lines": (99,)}),
    ],
)
def test_chunks_add_up_to_the_whole(in_chunks, encoding, top, options):
    options = ReadOptions(**options)
    path, parts = in_chunks((top + ROWS).encode(encoding), options)
    assert_frame_equal(pl.concat(part.frame for part in parts), read_cells(path, options).frame)


def test_a_late_chunk_does_not_guess_an_encoding_of_its_own(tmp_path, monkeypatch):
    monkeypatch.setattr(chunks, "BYTES_A_CHUNK", EXAMINED_BYTES)
    text = "town,n\n" + "Paris,1\n" * (EXAMINED_BYTES // 7) + "Besançon,2\n"
    (path := tmp_path / "table.csv").write_bytes(text.encode("cp1252"))
    with pytest.raises(InputError, match=r"is not valid UTF-8.*--encoding"):
        chunks.chunks_of([path], ReadOptions())[-1].read(as_written=True)
    last = chunks.chunks_of([path], ReadOptions(encoding="cp1252"))[-1]
    assert last.read(as_written=True).frame.row(-1) == ("Besançon", "2")


def test_the_two_numbers_of_a_place_add_up_to_its_line(in_chunks):
    _, parts = in_chunks(f"Title\nn;x;town\n{ROWS}oops;1,5;Köln\n".encode(), ReadOptions())
    with pytest.raises(InputError, match="'oops'") as caught:
        type_cells(parts[-1], ReadOptions())
    above, line = re.search(r"after line (\d+)\), line (\d+)", str(caught.value)).groups()
    assert int(above) + int(line) == 103
