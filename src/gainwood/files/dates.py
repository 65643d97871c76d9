"""Dates, times and durations as people write them."""

import datetime as dt
from typing import NamedTuple, get_args

import polars as pl

from gainwood.table.schema import DateOrder

CENTURY = 100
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
# Two-digit years start about this long ago, and if possible this far from any that occurs.
_YEARS_BACK, _CLEAR_YEARS = 80, 20
_SECOND = 10**9


class Moments(NamedTuple):
    """`values` are null where a cell is no date, and in UTC where it has a zone."""

    values: pl.Series
    has_zone: pl.Series
    first_year: int | None = None
    """The start of the century that two-digit years were put in, if there were any."""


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


def _parts(cells: pl.Series, pattern: str) -> pl.DataFrame:
    plain = cells.str.normalize("NFKC").str.to_lowercase()
    return plain.str.extract_groups(pattern).struct.unnest()


def likely_first_year(years: pl.Series) -> int:
    """Choose the hundred years that hold these, of two digits or four, most plausibly.

    Starting clear of those that occur keeps a run such as 50 to 89, or 95 to 05, in its order.
    """
    usual, seen = dt.date.today().year - _YEARS_BACK, years.drop_nulls().unique().to_list()

    def clearance(first: int) -> int:
        offsets = [(year - first) % CENTURY if year < CENTURY else year - first for year in seen]
        return min(_CLEAR_YEARS, min(offsets, default=0) + 1, CENTURY - max(offsets, default=0))

    candidates = range(usual - CENTURY // 2, usual + CENTURY // 2)
    return max(candidates, key=lambda first: (max(clearance(first), 0), -abs(first - usual)))


def _read_dates(
    texts: pl.Series, order: DateOrder, first_year: int | None
) -> tuple[pl.Series, int | None]:
    day, month = (f"(?P<{part}>[0-9]{{1,2}})" for part in ("day", "month"))
    first, second = (day, month) if order == "day-first" else (month, day)
    if order == "year-first":
        patterns = [rf"^(?P<year>[0-9]{{2}})[-/.]{month}[-/.]{day}$", *_CERTAIN_DATES]
    else:  # 1-2-10 is a score or a code, not a date.
        dashed = rf"^{first}-{second}-(?P<year>[0-9]{{4}})$"
        short = rf"^{first}-{second}-{_YEAR}$".replace("{1,2}", "{2}")
        patterns = [*_CERTAIN_DATES, rf"^{first}/{second}/{_YEAR}$", dashed, short]
    parts = {part: texts.clear(len(texts)) for part in ("year", "month", "day")}
    for pattern in patterns:
        if parts["year"].count() < texts.count() and texts.str.contains(pattern).any():
            found = texts.str.extract_groups(pattern).struct.unnest()
            parts = {part: cells.fill_null(found[part]) for part, cells in parts.items()}
    years, is_short = parts["year"].cast(pl.Int32), parts["year"].str.len_bytes() == 2
    if first_year := (first_year or likely_first_year(years)) if is_short.any() else None:
        years = ((years - first_year) % CENTURY + first_year).zip_with(is_short, years)
    months = parts["month"].replace("sept", "sep")
    written = pl.when(years > 0).then(pl.concat_str(years, months, parts["day"], separator="-"))
    days = (written.str.to_date(f"%Y-{month}-%d", strict=False) for month in ("%m", "%B"))
    return pl.select(pl.coalesce(days)).to_series(), first_year


def _read_iso(cells: pl.Series) -> pl.Series | None:
    """Read plain ISO dates and times, all that most large tables hold, at polars' speed."""
    clocks = {"": "$", " %H:%M:%S%.f": " ..:..:[0-5]", "T%H:%M:%S%.f": "T..:..:[0-5]"}
    for clock, pattern in clocks.items():
        # Left to itself, polars would take '1-2-3' for a date, and a 60th second.
        if cells.str.contains(rf"^[1-9][0-9]{{3}}-..-..{pattern}").all():
            moments = cells.str.to_datetime("%Y-%m-%d" + clock, time_unit="us", strict=False)
            if moments.count() == cells.count():
                return moments
    return None


def read_moments(cells: pl.Series, order: DateOrder, first_year: int | None) -> Moments:
    """Read cells as points in time."""
    if (moments := _read_iso(cells)) is not None:
        return Moments(moments, pl.repeat(False, len(cells), eager=True))
    parts = _parts(cells, _MOMENT)
    dates, first_year = _read_dates(parts["date"], order, first_year)
    offset = (_number("hours") * 60 + _number("minutes")) * 60 * _SECOND
    offset = pl.when(pl.col("east") == "-").then(-offset).otherwise(offset)
    unit = pl.Datetime("us")
    moment = pl.lit(dates.cast(unit).to_physical()) + (_time_of_day() - offset) // 1000
    moments = parts.select(moment.cast(unit)).to_series()
    return Moments(moments, parts["zone"].is_not_null(), first_year)


def needs_order(cells: pl.Series) -> bool:
    """Tell whether the order of day, month and year could matter to any cell."""
    return cells.str.contains(r"(^|[^\d/／-])\d{1,2}[-/／]\d{1,2}[-/／]").any()


def best_readings(cells: pl.Series, first_year: int | None = None) -> dict[DateOrder, Moments]:
    """Give the reading in each order that fits the most cells."""
    orders = get_args(DateOrder)[: None if needs_order(cells) else 1]
    read = {order: read_moments(cells, order, first_year) for order in orders}
    most = max(moments.values.count() for moments in read.values())
    best = {order: moments for order, moments in read.items() if moments.values.count() == most}
    if len(best) > 1 and "year-first" in best and not cells.str.contains(r"^\d\d-").any():
        # 20/01/13 seldom starts with the year, unless that leaves far fewer years.
        usual, *_, rival = (moments.values.dt.year().n_unique() for moments in best.values())
        if usual <= 3 * rival:
            del best["year-first"]
    return best


def rewritten(cells: pl.Series, pattern: str) -> pl.Series:
    """Write cells of a `strftime` pattern year first, keeping a year of two digits so."""
    for absent in ("%d", "%m") + ("%M",) * ("%H" in pattern):  # polars reads no partial dates.
        if absent not in pattern.replace("%b", "%m").replace("%B", "%m"):
            cells, pattern = cells + (" 0" if absent == "%M" else " 1"), f"{pattern} {absent}"
    layout = ("%y" if "%y" in pattern else "%Y") + "-%m-%d %T%.f" + "Z" * ("%#z" in pattern)
    return cells.str.to_datetime(pattern, strict=False).dt.strftime(layout)


def read_times(cells: pl.Series) -> pl.Series:
    """Read cells as times of day; those that are none become null."""
    time = pl.when(pl.col("hour").is_not_null()).then(_time_of_day()).cast(pl.Time)
    return _parts(cells, f"^{_CLOCK}$").select(time).to_series()


def read_durations(cells: pl.Series) -> pl.Series:
    """Read cells such as '26:30:00' or '1 days 02:30:00'; those that are none become null."""
    length = _nanoseconds(_number("days") * 24 + _number("hour"))
    is_valid = pl.col("hour").is_not_null() & _is_on_the_clock()
    duration = pl.when(is_valid).then(length // 1000).cast(pl.Duration("us"))
    return _parts(cells, _DURATION).select(duration).to_series()


def read_times_or_durations(cells: pl.Series) -> pl.Series:
    """Read cells as times of day or, if some run past a day, as durations."""
    return max(read_times(cells), read_durations(cells), key=pl.Series.count)
