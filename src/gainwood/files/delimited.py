"""CSV, TSV and aligned text, of any size, through polars' parser."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

import polars as pl

from gainwood.errors import InputError
from gainwood.files import layout, numbers
from gainwood.files.body import drop_non_data, drop_rows
from gainwood.files.cells import Cells, empty_as_null
from gainwood.files.decoding import as_utf8, text_of
from gainwood.files.dialect import QUOTED, find_separator, standard_csv
from gainwood.files.options import ReadOptions
from gainwood.files.orange import with_orange_header
from gainwood.files.phrases import counted, quote
from gainwood.files.source import InputFile
from gainwood.files.text import fold, folded_names

_ROW = re.compile(rb'(?:"[^"]*+"|[^"\n]++)*+\n?')
_BLOCK_BYTES = 1 << 20


class DelimitedFile:
    """A file as standard CSV in UTF-8, and what its first rows tell of it."""

    def __init__(self, file: InputFile, options: ReadOptions) -> None:
        self.options, self.notes = options, list[str]()
        file = as_utf8(file, options.encoding, self.notes)
        self.written_separator = find_separator(file, options)
        self.file, self.separator = standard_csv(file, self.written_separator, options)
        rows = dict(islice(self._filled_rows(), layout.HEAD_ROWS + (options.header_line or 0)))
        head = self._with_row_names(self._records(rows), rows)
        header = with_orange_header(layout.find_header(head, file.name, options), head, file.name)
        layout.note_titles(head, header, self.notes)
        breaks_in_names = rows.get(header.last_line, b"").rstrip().count(b"\n")
        self.header = replace(header, last_line=header.last_line + breaks_in_names)

    def _filled_rows(self) -> Iterator[tuple[int, bytes]]:
        line, data = 1, self.file.data
        for found in _ROW.finditer(data, 3 * (data[:3] == codecs.BOM_UTF8)):
            if found[0].strip(b' \t\r\n"' + self.separator.encode()):
                yield line, found[0]
            line += found[0].count(b"\n")

    def _records(self, rows: dict[int, bytes]) -> list[layout.Record]:
        unquoted = (re.sub(QUOTED.encode(), b"", row) for row in rows.values())
        widths = [row.count(self.separator.encode()) + 1 for row in unquoted]
        layout.check_width(max(widths, default=1), self.file.name)
        frame = self._parse_padded(b"".join(rows.values()), max(widths, default=1))
        return [
            (line, [(cell or "").strip() for cell in cells[:width]])
            for line, cells, width in zip(rows, frame.rows(), widths, strict=True)
        ]

    def _with_row_names(
        self, head: list[layout.Record], rows: dict[int, bytes]
    ) -> list[layout.Record]:
        """Make room for the column of row names, which R and pandas leave out of the header."""
        head, titles = [r for r in head if r[0] >= (self.options.header_line or 0)], head
        if len(head) < 2 or len(head[0][1]) < 2 or self.options.header_line == 0:
            return titles
        (line, names), *body = head
        labels = [cells[0] for _, cells in body]
        first = int(labels[0]) if labels[0].isdecimal() and len(labels[0]) < 19 else 0
        is_counter = labels == [str(first + at) for at in range(len(labels))]
        if (
            {len(cells) for _, cells in body} == {len(names) + 1}
            and any(cells[-1] for _, cells in body)
            and layout.has_figures(body[0][1])
            and len(set(labels)) == len(labels)
            # Or else the extra cell may come from a decimal comma.
            and (self.separator != "," or is_counter or rows[body[0][0]].startswith(b'"'))
        ):
            return [*titles[: -len(head)], (line, ["", *names]), *body]
        return titles

    def _parse(
        self, file: InputFile, width: int, floats: list[str], **choices: Any
    ) -> pl.DataFrame:
        schema = {str(at): pl.Float64 if str(at) in floats else pl.String for at in range(width)}
        with file.stream() as stream:
            return pl.read_csv(
                stream, has_header=False, separator=self.separator, schema=schema, **choices
            )

    def _parse_padded(self, rows: bytes, width: int) -> pl.DataFrame:
        """Parse rows of any length, below one that shows polars the width."""
        file = InputFile("", self.separator.join("_" * width).encode() + b"\n" + rows)
        try:
            return self._parse(file, width, [], truncate_ragged_lines=True)[1:]
        except pl.exceptions.PolarsError as error:
            text_of(self.file)  # The likely cause, named with its line.
            raise InputError(f"{self.file.name} cannot be read as CSV ({error}).") from error

    def _parse_whole_rows(self, floats: list[str]) -> pl.DataFrame | None:
        # polars tries to unpack text that starts as zlib data does, with 'x^', and raises OSError.
        with suppress(pl.exceptions.PolarsError, OSError):
            width, above = len(self.header.names), self.header.last_line
            return self._parse(self.file, width, floats, skip_lines=above)
        return None

    def _decimal_columns(self) -> list[str]:
        """Choose the columns that polars can convert as it parses, which is much faster."""
        options, is_small = self.options, len(self.file.data) < _BLOCK_BYTES
        if is_small or options.decimal == "comma" or options.missing or self.header.declarations:
            return []
        rows = (row for line, row in self._filled_rows() if line > self.header.last_line)
        head = self._parse_padded(
            b"".join(islice(rows, numbers.HEAD_CELLS)), len(self.header.names)
        )
        no_cell_has_commas = self.separator == "," and self.file.data.find(b'"') < 0
        is_plain = numbers.is_plain_decimals(
            pl.all().replace("", None), presume_point=no_cell_has_commas
        )
        kept_as_text = folded_names(options.categorical)
        chosen = zip(head.columns, self.header.names, head.select(is_plain).row(0), strict=True)
        return [at for at, name, plain in chosen if plain and fold(name) not in kept_as_text]

    def body(self, *, as_written: bool) -> Cells:
        """Read the rows below the header."""
        floats = [] if as_written else self._decimal_columns()
        frame, rows = self._parse_whole_rows(floats), None
        if frame is None and floats:  # A word turned up among them.
            frame = self._parse_whole_rows([])
        # polars pads a short row in silence.
        if frame is None or (frame[:, -1].has_nulls() and not self._has_every_separator(frame)):
            *_, rows = self.file.data[:].split(b"\n", self.header.last_line)
            rows = rows.removeprefix(codecs.BOM_UTF8) * (len(_) == self.header.last_line)
            frame = self._parse_padded(rows, len(self.header.names)) if frame is None else frame
        parsed, first_line = empty_as_null(frame), self.header.last_line + 1

        def locate(row: int) -> str:
            return f"line {first_line + row + _occurrences(parsed.head(row), chr(10))}"

        table = Cells(parsed, self.file.name, locate, self.notes)
        table.separator = self.written_separator
        if rows:
            drop_rows(table, self._unwanted_rows(table, rows).arg_true())
        return table

    def _has_every_separator(self, frame: pl.DataFrame) -> bool:
        """Tell that no row is short or empty, given that none is long."""
        data, separator = self.file.data, self.separator.encode()
        blocks = (data[start : start + _BLOCK_BYTES] for start in range(0, len(data), _BLOCK_BYTES))
        above = islice(re.finditer(rb".*\n", data), self.header.last_line)
        found = sum(block.count(separator) for block in blocks)
        found -= sum(line[0].count(separator) for line in above)
        if data.find(b'"') >= 0:
            found -= _occurrences(frame, self.separator)
        return frame.width > 1 and found == frame.height * (frame.width - 1)

    def _unwanted_rows(self, table: Cells, content: bytes) -> pl.Series:
        """Mark empty lines, and refuse or mark the rows of too few or too many cells."""
        names, ragged = self.header.names, self.options.ragged
        text = pl.Series([content]).cast(pl.String).str.replace_all(QUOTED, "x")
        rows = text.str.split("\n")[0].head(table.frame.height)
        filled = rows.str.strip_chars_end(" \t\r" + self.separator)
        widths, used = (
            x.str.count_matches(self.separator, literal=True) + 1 for x in (rows, filled)
        )
        is_empty = (filled == "") & (widths < max(len(names), 2))
        n_named = max((at for at, name in enumerate(names, 1) if name), default=0)
        is_long, is_short = used > len(names), (widths < n_named) & ~is_empty
        refused = {None: is_long | is_short, "pad": is_long, "skip": is_long.clear()}[ragged]
        for row in refused.arg_true().head(1):
            remedy = (
                "give --ragged pad to read the absent cells as missing, or --ragged skip"
                if is_short[row]
                else "quote cells that hold the separator, name it with --separator, or give "
                "--ragged skip"
            )
            raise InputError(
                f"{table.source}, {table.locate(row)} has {counted(widths[row], 'cell')} (from "
                f"{quote(table.frame[row, 0] or '')}) but the header has {len(names)}. Mend the "
                f"line, {remedy} to leave such rows out."
            )
        if len(odd := (is_long | is_short).arg_true()):
            action = "Left out" if ragged == "skip" else "Padded"
            self.notes.append(
                f"{action} {counted(len(odd), 'ragged row')} ({table.locate(odd[0])})."
            )
        if len(names) == 1:  # An empty line is a missing value, unless only such lines follow.
            lines = pl.int_range(len(rows), eager=True) + self.header.last_line + 1
            is_empty = is_empty.cum_min(reverse=True) | lines.is_in(self.options.skip_lines)
        return is_empty | is_long | is_short if ragged == "skip" else is_empty


def read_delimited(file: InputFile, options: ReadOptions, *, as_written: bool) -> Cells:
    """Read a delimited file. Unless `as_written`, clean decimals may come back as numbers."""
    opened = DelimitedFile(file, options)
    table = opened.body(as_written=as_written)
    layout.name_columns(table, opened.header.names, options, opened.header.declarations)
    if opened.header.declarations:  # Orange's missing values
        table.frame = table.frame.select(pl.all().replace(["?", "~"], None))
    drop_non_data(table, keep_empty_rows=as_written)
    return table


def _occurrences(frame: pl.DataFrame, character: str) -> int:
    counts = frame.select(pl.col(pl.String).str.count_matches(character, literal=True).sum())
    return sum(counts.row(0)) if counts.width else 0
