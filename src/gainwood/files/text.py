"""Text cells: the differences that no reader of the file can see."""

import unicodedata
from collections.abc import Iterable

import polars as pl

# In a column of numbers or dates these mean "missing", in any letter case.
MISSING_MARKERS = (
    *("na", "n/a", "n.a.", "<na>", "nan", "-nan", "nat", "null", "none"),
    *(r"\n", "?", ".", "-", "--"),
    *("\u2013", "\u2014", "#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"),
    *("#н/д", "#nv"),
)
_PADDING = " \t\r\n\0\u00a0\u2007\u202f\u200b\u3000\ufeff"


def tidy(cells: pl.Series) -> pl.Series:
    """Trim padding and unify accents, no-break spaces and line ends; empty cells become null."""
    text = pl.first().str.strip_chars(_PADDING).str.replace_all("\u00a0", " ", literal=True)
    text = text.str.replace_all("\r\n", "\n", literal=True).str.normalize("NFC")
    return cells.to_frame("").select(text).to_series().replace("", None)


def fold(text: str) -> str:
    """Give the key under which texts that differ only in case, padding or width are equal."""
    return " ".join(unicodedata.normalize("NFKC", text.strip(_PADDING)).casefold().split())


def folded_names(given: Iterable[str]) -> set[str]:
    """Give the keys of all columns that an option may name: 'a,b' is one column or two."""
    return {fold(name) for text in given for name in (text, *text.split(","))}


def read_booleans(spellings: pl.Series) -> pl.Series:
    """Read 'true' and 'false' in any letter case; anything else becomes null."""
    return spellings.str.to_lowercase().replace_strict({"true": True, "false": False}, default=None)


def expand(cells: pl.Series, distinct: pl.Series, values: pl.Series) -> pl.Series:
    """Give each cell the value of its place among the distinct ones, which are in their order."""
    if len(distinct) == len(cells):
        return values
    if values.dtype == pl.String and values.equals(distinct):
        return cells
    places = pl.int_range(len(values), dtype=pl.UInt32, eager=True)
    rows = cells.replace_strict(distinct, places, default=None, return_dtype=pl.UInt32)
    return values.gather(rows.cast(pl.UInt32))
