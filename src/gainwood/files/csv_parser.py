"""polars' CSV parser, and what it does not tell: each row's line and its number of cells."""

import codecs
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from operator import methodcaller
from typing import Any

import polars as pl

from gainwood.errors import InputError
from gainwood.files.decoding import text_of
from gainwood.files.source import InputFile

QUOTED = '"[^"]*"'
_ROW = re.compile(rb'(?:"[^"]*+"|[^"\n]++)*+\n?')
_BLOCK_BYTES = 1 << 20


@dataclass(frozen=True)
class StandardCsv:
    """A file in UTF-8 whose quotes and line ends follow RFC 4180. Its rows may differ in length."""

    file: InputFile
    separator: str

    def filled_rows(self) -> Iterator[tuple[int, bytes]]:
        """Give each row that is not empty, after the number of its first line."""
        line = 1
        for found in _ROW.finditer(self.file.data, self._start_below(0)):
            if found[0].strip(b' \t\r\n"' + self.separator.encode()):
                yield line, found[0]
            line += found[0].count(b"\n")

    def parse_rows(self, rows: Iterable[bytes], width: int) -> pl.DataFrame:
        """Parse rows as text, padded or cut to a width, which a first row shows to polars."""
        content = b"".join([self.separator.join("_" * width).encode(), b"\n", *rows])
        try:
            return self._parse(InputFile("", content), width, (), truncate_ragged_lines=True)[1:]
        except pl.exceptions.PolarsError as error:
            text_of(self.file)  # Names the line of the likely cause, a wrong encoding.
            raise InputError(f"{self.file.name} cannot be read as CSV ({error}).") from error

    def parse_below(
        self, line: int, width: int, floats: Collection[int]
    ) -> tuple[pl.DataFrame, bytes | None]:
        """Parse all rows below a line; give their bytes too, if some may have another width."""
        frame, start = None, self._start_below(line)
        if start == len(self.file.data):  # Told to skip every line, polars 1.35 would skip none.
            return self.parse_rows([], width), None
        for tried in [floats, ()] if floats else [()]:  # A word may turn up among the floats.
            # polars tries to unpack text that starts as zlib data does, with 'x^': an OSError.
            with suppress(pl.exceptions.PolarsError, OSError):
                frame = self._parse(self.file, width, tried, skip_lines=line)
                break
        # polars refuses a long row, but pads a short one in silence.
        if frame is not None and not (frame[:, -1].has_nulls() and self._lacks_cells(frame, start)):
            return frame, None
        rows = self.file.data[start:]
        return self.parse_rows([rows], width) if frame is None else frame, rows or None

    def widths(self, rows: bytes) -> tuple[pl.Series, pl.Series]:
        """Count each row's cells: all of them, and those up to the last that is filled."""
        text = pl.Series([rows.decode(errors="replace")])
        lines = text.str.replace_all(QUOTED, "x").str.split("\n")[0]
        filled = lines.str.strip_chars_end(" \t\r" + self.separator)
        count = methodcaller("count_matches", self.separator, literal=True)
        return count(lines.str) + 1, count(filled.str) + (filled != "").cast(pl.UInt32)

    def _parse(self, file: InputFile, width: int, floats: Collection[int], **how: Any) -> Any:
        how["schema"] = {str(at): pl.Float64 if at in floats else pl.String for at in range(width)}
        with file.stream() as stream:
            return pl.read_csv(stream, has_header=False, separator=self.separator, **how)

    def _start_below(self, line: int) -> int:
        data = self.file.data
        ends = (found.end() for found in islice(re.finditer(rb".*\n?", data), line))
        return max(ends, default=len(codecs.BOM_UTF8) * (data[:3] == codecs.BOM_UTF8))

    def _lacks_cells(self, frame: pl.DataFrame, start: int) -> bool:
        data, separator = self.file.data, self.separator.encode()
        blocks = (data[at : at + _BLOCK_BYTES] for at in range(start, len(data), _BLOCK_BYTES))
        found = sum(block.count(separator) for block in blocks)
        if data.find(b'"') >= 0:
            found -= occurrences(frame, self.separator)
        return frame.width == 1 or found != frame.height * (frame.width - 1)


def occurrences(frame: pl.DataFrame, character: str) -> int:
    """Count a character in all the text cells."""
    counts = frame.select(pl.col(pl.String).str.count_matches(character, literal=True).sum())
    return sum(counts.row(0)) if counts.width else 0
