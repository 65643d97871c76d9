"""Dates, times and durations as people write them."""

import polars as pl

from gainwood.files.options import DateOrder

_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {"sept": 9} | {
    spelling: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for spelling in (name, name[:3])
}
_CLOCK = (
    r"(?P<hour>[0-9]{1,2}):(?P<minute>[0-9]{2})"
    r"(?::(?P<second>[0-9]{2})(?:[.,](?P<fraction>[0-9]{1,9}))?)? ?(?P<half>[ap]m)?"
)
_ZONE = r" ?(?P<zone>z|utc|gmt|(?P<east>[-+])(?P<hours>[01][0-9])(?::?(?P<minutes>[0-5][0-9]))?)"
_WEEKDAY = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? "
_MOMENT = rf"^(?:{_WEEKDAY})?(?P<date>.+?)(?:(?:t|,? +){_CLOCK}(?:{_ZONE})?)?$"
_DAY, _YEAR = r"(?P<day>[0-9]{1,2})(?:st|nd|rd|th)?", r"(?P<year>[0-9]{4}|[0-9]{2})"
_NAMED_MONTH = r"(?P<month>[a-z]{3,9})\.?"
_CERTAIN_DATES = (
    r"^(?P<year>[0-9]{4})[-/.年] ?(?P<month>[0-9]{1,2})[-/.月] ?(?P<day>[0-9]{1,2})日?$",
    rf"^{_DAY}[-/ ]?{_NAMED_MONTH}[-/, ]*{_YEAR}$",
    rf"^{_NAMED_MONTH}[- ]{_DAY}[-, ]+{_YEAR}$",
    # Points between the parts always mean the day first. 1.2.10 is a version, not a date.
    r"^(?P<day>[0-9]{1,2})\. ?(?P<month>[0-9]{1,2})\. ?(?P<year>[0-9]{4})$",
    r"^(?P<day>[0-9]{2})\.(?P<month>[0-9]{2})\.(?P<year>[0-9]{2})$",
)
_DURATION = (
    r"^(?:(?P<days>-?[0-9]{1,5}) days?,? \+?)?(?P<hour>[0-9]{1,6}):(?P<minute>[0-9]{2})"
    r"(?::(?P<second>[0-9]{2})(?:\.(?P<fraction>[0-9]{1,9}))?)?$"
)
# POSIX: two-digit years from 69 belong to the twentieth century.
_CENTURY_PIVOT = 69
_SECOND = 10**9


def _number(part: str) -> pl.Expr:
    return pl.col(part).cast(pl.Int64).fill_null(0)


def _nanoseconds(hour: pl.Expr) -> pl.Expr:
    fraction = pl.col("fraction").str.pad_end(9, "0").cast(pl.Int64).fill_null(0)
    return ((hour * 60 + _number("minute")) * 60 + _number("second")) * _SECOND + fraction


def _is_on_the_clock() -> pl.Expr:
    return (_number("minute") < 60) & (_number("second") < 60)


def _time_of_day() -> pl.Expr:
    hour, half = _number("hour"), pl.col("half")
    is_valid = (hour < pl.when(half == "am").then(13).otherwise(24)) & _is_on_the_clock()
    is_afternoon = (half == "pm").cast(pl.Int64)  # polars 1.35 cannot multiply a boolean.
    hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * is_afternoon)
    return pl.when(is_valid).then(_nanoseconds(hour))


def _parts(spellings: pl.Series, pattern: str) -> pl.DataFrame:
    plain = spellings.str.normalize("NFKC").str.to_lowercase()
    return plain.str.extract_groups(pattern).struct.unnest()


def _date(parts: pl.DataFrame) -> pl.Series:
    year, month = pl.col("year").cast(pl.Int32), pl.col("month")
    century = pl.when(year >= _CENTURY_PIVOT).then(1900).otherwise(2000)
    year = pl.when(pl.col("year").str.len_bytes() == 2).then(year + century).otherwise(year)
    month = month.replace({name: str(number) for name, number in _MONTHS.items()})
    written = pl.when(year > 0).then(pl.concat_str(year, month, "day", separator="-"))
    return parts.select(written.str.to_date("%Y-%m-%d", strict=False)).to_series()


def _read_dates(texts: pl.Series, order: DateOrder) -> pl.Series:
    first, second = ("day", "month") if order == "day-first" else ("month", "day")
    patterns = (
        *_CERTAIN_DATES,
        rf"^(?P<{first}>[0-9]{{1,2}})/(?P<{second}>[0-9]{{1,2}})/{_YEAR}$",
        rf"^(?P<{first}>[0-9]{{1,2}})-(?P<{second}>[0-9]{{1,2}})-(?P<year>[0-9]{{4}})$",
    )
    dates = pl.repeat(None, len(texts), dtype=pl.Date, eager=True)
    for pattern in patterns:
        if dates.null_count() > texts.null_count() and texts.str.contains(pattern).any():
            dates = dates.fill_null(_date(texts.str.extract_groups(pattern).struct.unnest()))
    return dates


def _read_iso(spellings: pl.Series) -> pl.Series | None:
    """Read plain ISO timestamps, all that most large tables hold, at polars' speed."""
    for divider in " T":
        # Left to itself, polars would take '1-2-3' for a date, and a 60th second.
        if spellings.str.contains(rf"^[1-9][0-9]{{3}}-..-..{divider}..:..:[0-5]").all():
            layout = f"%Y-%m-%d{divider}%H:%M:%S%.f"
            moments = spellings.str.to_datetime(layout, time_unit="us", strict=False)
            if moments.count() == spellings.count():
                return moments
    return None


def read_moments(spellings: pl.Series, order: DateOrder) -> pl.DataFrame:
    """Read cells as points in time.

    Returns
    -------
    polars.DataFrame
        `moment` (null where the cell is no date; in UTC where it has a zone) and `has_zone`.
    """
    if (moments := _read_iso(spellings)) is not None:
        return moments.to_frame("moment").with_columns(has_zone=False)
    parts = _parts(spellings, _MOMENT)
    dates = _read_dates(parts["date"], order)
    offset = (_number("hours") * 60 + _number("minutes")) * 60 * _SECOND
    offset = pl.when(pl.col("east") == "-").then(-offset).otherwise(offset)
    unit = pl.Datetime("us")
    moment = pl.lit(dates.cast(unit).to_physical()) + (_time_of_day() - offset) // 1000
    return parts.select(moment=moment.cast(unit), has_zone=pl.col("zone").is_not_null())


def may_start_with_month(spellings: pl.Series) -> bool:
    """Tell whether the order of day and month could matter to any cell."""
    return spellings.str.contains(r"(^|\D)\d{1,2}[-/／]\d{1,2}[-/／]").any()


def read_times(spellings: pl.Series) -> pl.Series:
    """Read cells as times of day; those that are none become null."""
    time = pl.when(pl.col("hour").is_not_null()).then(_time_of_day()).cast(pl.Time)
    return _parts(spellings, f"^{_CLOCK}$").select(time).to_series()


def read_durations(spellings: pl.Series) -> pl.Series:
    """Read cells such as '26:30:00' or '1 days 02:30:00'; those that are none become null."""
    length = _nanoseconds(_number("days") * 24 + _number("hour"))
    is_valid = pl.col("hour").is_not_null() & _is_on_the_clock()
    duration = pl.when(is_valid).then(length // 1000).cast(pl.Duration("us"))
    return _parts(spellings, _DURATION).select(duration).to_series()
