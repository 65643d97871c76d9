"""Numbers as people write them: 1,234.5   1.234,5   1 234,5   (12)   12-   25%   $3   7 kg   9K."""

import polars as pl

from gainwood.files.text import expand, tidy
from gainwood.table.schema import DecimalMark
from gainwood.table.values import LARGEST_WHOLE_FLOAT

DIGITS_THAT_ALWAYS_FIT = 18
# The first cells of a column usually settle a question, and spare a pass over the rest.
HEAD_CELLS = 200

# Powers, footnote marks and circled numbers, which NFKC makes plain digits of: 10² is not 102.
_RAISED_DIGIT = r"(^|\PL)\p{No}"
_EXPONENT = r"(?:[eE][-+]?[0-9]+)?"
_UNITS_WITHOUT_SPACE = "kg|mg|km|cm|mm|ml|lbs?|oz|g|°[CF]?"
_EXPONENTS = {"k": "e3", "K": "e3", "M": "e6", "bn": "e9", "B": "e9"}
_FORMATTED = (
    r"^(?P<open>\()?(?P<sign>[-+])?(?P<before>(?:[A-Z]{1,2})?\p{Sc}|(?:USD|EUR|GBP|CHF) )? ?"
    rf"(?P<late_sign>-)?(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9.])?{_EXPONENT})"
    rf"(?P<magnitude>{'|'.join(_EXPONENTS)})??(?P<minus>-)?(?P<after> ?(?:%|\p{{Sc}}|"
    rf"{_UNITS_WITHOUT_SPACE})| [A-Za-zµμА-я一-鿿][A-Za-zА-я一-鿿/23]*\.?)?(?P<close>\))?$"
)
_BEFORE = r"^(?:[A-Z]{0,3}[^\d.,\pL]+)?"
# A whole number with a thousands separator, or a fraction with three decimals.
AMBIGUOUS = rf"{_BEFORE}[1-9１-９]\d{{0,2}}[.,．，]\d{{3}}\D*$"
_PLAIN_FRACTION = r"^\D*(0|[1-9][0-9.,' ]*)?[.,][0-9]"
_MARKS: dict[DecimalMark, tuple[str, str]] = {"point": (".", ","), "comma": (",", ".")}


def _grammar(mark: DecimalMark) -> str:
    decimal, thousands = _MARKS[mark]
    grouped = rf"[1-9][0-9]{{0,2}}(?:[{thousands}' ][0-9]{{3}})+"
    if mark == "point":  # Groups of two occur in India: 12,34,567.
        grouped += r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"
    return rf"^(?:(?:{grouped})(?:[{decimal}][0-9]*)?|[0-9]*[{decimal}]?[0-9]*{_EXPONENT})$"


def read_numbers(cells: pl.Series, mark: DecimalMark, unit: str = "") -> pl.Series:
    """Read cells that are bare or have this unit; any other becomes null.

    polars converts every number. The cells that it cannot are rewritten in its notation first.
    """
    text = cells
    if mark == "comma":  # A point is then no part of a plain number.
        text = text.str.replace(".", "_", literal=True).str.replace(",", ".", literal=True)
    if text.head(HEAD_CELLS).str.contains("^ | $").any():
        text = text.str.strip_chars(" ")
    if unit == "%":
        text = text.clear(len(text))
    numbers = _cast(text)
    if numbers.count() == cells.count():
        return numbers
    rows = (numbers.is_null() & cells.is_not_null()).arg_true()
    distinct = (rest := cells.gather(rows)).unique(maintain_order=True)
    rewritten = expand(rest, distinct, _unformatted(distinct, mark, unit))
    return _cast(text.clone().scatter(rows, rewritten)) if rewritten.count() else numbers


def _cast(text: pl.Series) -> pl.Series:
    """Give integers, which are exact, unless floats would read more cells."""
    integers = None
    if not text.head(HEAD_CELLS).str.contains(r"[0-9]\.[0-9]*$").any():
        integers = text.cast(pl.Int64, strict=False)
        if integers.count() == text.count():
            return integers
    floats = nan_as_null(text.cast(pl.Float64, strict=False))
    return floats if integers is None or floats.count() > integers.count() else integers


def split_numbers(cells: pl.Series) -> pl.DataFrame:
    """Take each cell apart into `sign`, `digits` (null if it is no number), `exponent`, `unit`."""
    plain = tidy(cells).str.replace(_RAISED_DIGIT, "?").str.normalize("NFKC")
    plain = plain.str.replace_many({"\u2212": "-", "\u2013": "-", "\u2019": "'"})
    minuses = pl.sum_horizontal(
        pl.col("sign").eq_missing("-"), pl.col("open", "late_sign", "minus").is_not_null()
    )
    unit = pl.concat_str("before", "after", ignore_nulls=True).str.strip_chars()
    is_valid = (pl.col("open").is_null() == pl.col("close").is_null()) & (minuses <= 1)
    is_seat = pl.col("magnitude").eq_missing("B") & (unit == "")  # 12B, unlike $12B
    # Shifting the exponent gives the very float that 0.07 is, which 7 / 100 need not be.
    exponent = pl.when(unit == "%").then(pl.lit("e-2")).otherwise(pl.lit(""))
    return (plain.str.extract_groups(_FORMATTED).struct.unnest()).select(
        sign=pl.when(minuses == 1).then(pl.lit("-")).otherwise(pl.lit("")),
        digits=pl.when(is_valid & ~is_seat).then("digits"),
        exponent=pl.col("magnitude").replace(_EXPONENTS).fill_null("") + exponent,
        unit=unit,
        infinity=pl.lit(
            plain.str.extract(r"(?i)^([-+]?(inf|infinity|∞))$").str.replace("∞", "inf")
        ),
    )


def _unformatted(cells: pl.Series, mark: DecimalMark, unit: str) -> pl.Series:
    digits = pl.col("digits")
    # 5 beside 5% could be either; only a bare zero is certain.
    may_be_bare = digits.str.contains(r"^[0.,]+$") | (unit != "%")
    has_unit = (pl.col("unit") == unit) | ((pl.col("unit") == "") & may_be_bare)
    bare = digits.str.replace_all(f"[{_MARKS[mark][1]}' ]", "").str.replace(",", ".", literal=True)
    number = pl.when(has_unit & digits.str.contains(_grammar(mark)))
    text = number.then(pl.col("sign") + bare + pl.col("exponent")).otherwise("infinity")
    return split_numbers(cells).select(text).to_series()


def usual_unit(cells: pl.Series) -> str:
    """Give the unit that at least half of the numbers have; '3 rooms' beside 1 and 2 is none."""
    units = split_numbers(cells).filter(pl.col("digits").is_not_null())["unit"]
    unit = units.filter(units != "").mode().sort().first()
    return str(unit) if unit and 2 * (units == unit).sum() >= len(units) else ""


def shown_mark(cells: pl.Series) -> DecimalMark | None:
    """Give the decimal mark of most cells that can be read in only one way."""
    if not cells.str.contains("[.,]").any():
        return None
    cells = cells.filter(~cells.str.contains(AMBIGUOUS))
    points, commas = (
        cells.str.contains(
            rf"{_BEFORE}([\d\s'’{group}]*[{mark}]\d+|\d+([{group}]\d{{2,3}}){{2,}}){_EXPONENT}\D*$"
        ).sum()
        for mark, group in _MARKS.values()
    )
    return None if points == commas else "point" if points > commas else "comma"


def is_plain_decimals(cells: pl.Expr, *, presume_point: bool) -> pl.Expr:
    """Tell columns such as -12.5, 3 whose reading no further number can change."""
    is_fraction = cells.str.contains(_PLAIN_FRACTION)
    is_number = cells.cast(pl.Float64, strict=False).count() == cells.count()
    return is_number & (is_fraction & (~cells.str.contains(AMBIGUOUS) | presume_point)).any()


def first_code(cells: pl.Series, numbers: pl.Series) -> str | None:
    """Give a cell that would lose zeros or digits as a number, unless others are fractions."""
    is_suspect = cells < "1"  # It starts with a zero, a sign or padding.
    if numbers.dtype.is_float():
        if cells.head(HEAD_CELLS).str.contains(_PLAIN_FRACTION).any():
            return None
        is_suspect |= cells.str.len_bytes() > DIGITS_THAT_ALWAYS_FIT
    suspects = cells.filter(is_suspect & numbers.is_not_null()).unique(maintain_order=True)
    if (suspects := suspects.filter(suspects != "0").str.strip_chars()).is_empty():
        return None
    overflows = suspects.str.contains("^[0-9]+$") & suspects.cast(pl.Int64, strict=False).is_null()
    codes = suspects.filter(suspects.str.contains("^0[0-9]") | overflows)
    return codes[0] if len(codes) and not cells.str.contains(_PLAIN_FRACTION).any() else None


def is_among(numbers: pl.Series, texts: pl.Series) -> pl.Series:
    """Mark the numbers that equal one of the texts by value: -999 is also written -999.0."""
    values = texts.str.replace(r"\.0+$", "").cast(numbers.dtype, strict=False).drop_nulls()
    return numbers.is_in(values.implode()).fill_null(False)


def nan_as_null(column: pl.Series) -> pl.Series:
    """Make NaN missing, which to polars it is not. A column that has none is not copied."""
    return column.fill_nan(None) if column.dtype.is_float() and column.is_nan().any() else column


def whole_as_integers(numbers: pl.Series) -> pl.Series:
    """Make a column of whole numbers integers: 12.0 means 12."""
    if not numbers.dtype.is_float():
        return numbers
    for part in (numbers.head(HEAD_CELLS), numbers):
        values = part.drop_nulls().to_numpy()
        if not ((values == values.round()) & (abs(values) <= LARGEST_WHOLE_FLOAT)).all():
            return numbers
    return numbers.cast(pl.Int64)
