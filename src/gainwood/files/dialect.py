"""Finding a text table's separator, and rewriting any dialect of CSV as RFC 4180.

polars defines no behaviour for a file that departs from that standard, so it is never given one.
"""

import codecs
import io
import re
from collections import Counter

import numpy as np
import polars as pl

from gainwood.errors import InputError
from gainwood.files import dates
from gainwood.files.csv_parser import QUOTED, StandardCsv
from gainwood.files.decoding import text_of
from gainwood.files.options import DELIMITED, ReadOptions, format_by_extension
from gainwood.files.phrases import quote
from gainwood.files.source import InputFile

_SEPARATORS = "\t;|,，；"  # A comma comes late: it also stands inside the cells of the others.
# In aligned text, a separator is a run of blanks: of at least two, or of any length.
_BLANKS = {"  ": r"[ \t]{2,}|\t", " ": r"[ \t]+"}
_NAMED = {"tab": "\t", r"\t": "\t", "space": " "}
# Stands in for a separator that is not one byte.
_UNIT_SEPARATOR = "\x1f"
# What Markdown and database shells draw around a table.
_DRAWING = r"(?m:^(?:(?=.*(?:---|===|\|:?-))[-+=|:,; \t]+|```.*|\(\d+ rows?(?: affected)?\))\r?$)"
_BLOCK_BYTES = 1 << 17
_SAMPLE_BYTES, _SAMPLE_LINES = 1 << 21, 30


def _first_lines(file: InputFile) -> list[str]:
    """Give the first lines, each quoted cell as one letter."""
    for size in (_SAMPLE_BYTES >> 6, _SAMPLE_BYTES):
        sample = file.data[:size]
        text = re.sub(r'(?<!\w)"(?:[^"]++|"")*+"', "x", sample.decode("utf-8-sig", "ignore"))
        lines = re.split(r"\r\n?|\n", text)
        if len(sample) < size or len(lines) > _SAMPLE_LINES:
            break
    return lines if len(sample) < size else lines[:-1] or lines


def find_separator(file: InputFile, options: ReadOptions) -> str:
    """Give the separator that the most lines have equally often."""
    if options.separator is not None:
        separator = _NAMED.get(options.separator, options.separator)
        if (len(separator) != 1 and separator not in _BLANKS) or separator in '"\r\n':
            raise InputError(
                f"--separator takes one character, 'tab' or 'space'; not {quote(separator)}."
            )
        return separator
    if declared := re.match(rb'(?i)(?:\xef\xbb\xbf)?"?sep=([\t;|,])', file.data[:16]):  # for Excel
        return declared[1].decode()
    lines = [
        line
        for number, line in enumerate(_first_lines(file), 1)
        if number >= (options.header_line or 0) and number not in options.skip_lines
        if line.strip() and not line.startswith("# ") and not re.match(_DRAWING, line)
    ][:_SAMPLE_LINES]

    def agreement(mark: str) -> int:
        return max(Counter(line.count(mark) for line in lines if mark in line).values(), default=0)

    best = max(_SEPARATORS, key=agreement)
    if best != "," and 2 * sum(best in line for line in lines) >= len(lines):
        return best
    if "," in lines[0] or any(re.search(r"(?<!\d),|,(?!\d)", line) for line in lines):
        return ","
    # Any commas stand inside numbers: the table is aligned text, or has one column.
    fewest = 3 if format_by_extension(file.name) in DELIMITED else 2
    for separator, blanks in _BLANKS.items():
        first, *others = (len(re.split(blanks, line.strip())) for line in lines)
        if first >= fewest and set(others) in ({first}, {first + 1}) and not _are_dates(lines[1:]):
            return separator
    has_decimal_commas = any("," in line for line in lines)
    return ";" if has_decimal_commas and all(line.count(",") < 2 for line in lines) else ","


def _are_dates(lines: list[str]) -> bool:
    readings = dates.best_readings(pl.Series(lines).str.strip_chars())
    return not any(moments.values.has_nulls() for moments in readings.values())


def standard_csv(file: InputFile, separator: str, options: ReadOptions) -> StandardCsv:
    """Give the file as RFC 4180, each line in its place, with a separator of one byte."""
    is_drawn = any(re.match(_DRAWING, line) for line in _first_lines(file)[:5])
    is_one_byte = separator.isascii() and separator not in _BLANKS
    if is_one_byte and not (is_drawn or options.skip_lines) and _is_standard(file, separator):
        return StandardCsv(file, separator)
    text = text_of(file).rstrip("\x1a")  # the end-of-file mark of old exports
    if skipped := set(options.skip_lines):
        lines = enumerate(io.StringIO(text, newline=""), 1)
        text = "".join("\n" if number in skipped else line for number, line in lines)
    if '"' in text:
        text = _with_standard_quotes(text, " \t" if separator in _BLANKS else separator, file.name)
    text = _replace_unquoted(text, r"\r(?!\n)", "\n")
    if is_drawn:
        text = _replace_unquoted(text, _DRAWING, "")
    if separator in _BLANKS:
        text = _replace_unquoted(text, r"(?m:^[ \t]+|(?<![ \t])[ \t]++(?=\r?$))", "")
    if not is_one_byte:
        text = _replace_unquoted(text, _BLANKS.get(separator, separator), _UNIT_SEPARATOR)
        separator = _UNIT_SEPARATOR
    return StandardCsv(InputFile(file.name, text.encode()), separator)


def _is_standard(file: InputFile, separator: str) -> bool:
    """Tell that quotes only enclose whole cells, and that every CR starts a CRLF."""
    data = np.frombuffer(file.data, np.uint8)[3 * (file.data[:3] == codecs.BOM_UTF8) :]
    is_edge, n_quotes = np.isin(np.arange(256), list(f'"\r\n{separator}'.encode())), 0
    for start in range(0, len(data) * (file.data.find(b'"') >= 0), _BLOCK_BYTES):
        neighbours = np.flatnonzero(data[start : start + _BLOCK_BYTES] == ord('"')) + start + 1
        neighbours[n_quotes % 2 :: 2] -= 2  # Before each opening quote, and after each closing one.
        n_quotes += len(neighbours)
        if not is_edge.take(data.take(neighbours, mode="clip")).all():
            return False
    has_lone_return = file.data.find(b"\r") >= 0 and re.search(rb"\r(?!\n)", file.data)
    return not (n_quotes % 2 or has_lone_return or file.data[-1:] == b"\x1a")


def _with_standard_quotes(text: str, separators: str, name: str) -> str:
    """Drop the padding around quoted cells, and keep other quotes, as in 6" pipe, as text."""
    within, padding = rf"[^{re.escape(separators)}\r\n]", "" if " " in separators else " *+"

    def mended(cell: re.Match[str]) -> str:
        if cell["unclosed"]:
            line = len(re.findall(r"\r\n?|\n", text[: cell.start()])) + 1
            raise InputError(
                f"{name}, line {line}: a quote opens a cell and is not closed at its end. "
                'Close it, or write a quote that is part of the text as "" in a quoted cell.'
            )
        return cell["quoted"] or '"' + cell[0].replace('"', '""') + '"'

    return re.sub(
        rf'(?<!{within}){padding}(?:(?P<quoted>"(?:[^"]++|"")*+"){padding}(?!{within})'
        rf'|"[^"\r\n]*+"{within}*|(?P<unclosed>")|[^"{within[2:]}++"{within}*)',
        mended,
        text,
    )


def _replace_unquoted(text: str, pattern: str, replacement: str) -> str:
    if not re.search(pattern, text):
        return text
    return re.sub(f"({QUOTED})|{pattern}", lambda found: found[1] or replacement, text)
