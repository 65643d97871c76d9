"""What differs between databases, as far as a tree's tests and answers are concerned.

In the templates, {0} is a quoted column or the text of a value.
"""

import re
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from gainwood.errors import InputError
from gainwood.limits import MAX_SQL_CHARACTERS

DialectName = Literal[
    "duckdb", "sqlite", "postgres", "mysql", "spark", "bigquery", "snowflake", "tsql"
]

_POSTGRES_NAME_BYTES = 63
# Spark replaces ${...}, and sqlcmd $(...), by a variable's value, even inside quotes.
_SPARK_VARIABLE = r"\$(?=\{)"
_SQLCMD_VARIABLE = r"\$(?=\()"


class Temporal(NamedTuple):
    """How to write a threshold, and the column that is compared with it."""

    literal: str
    operand: str = "{0}"


@dataclass(frozen=True, kw_only=True)
class Dialect:
    """One database's spelling and limits."""

    name: str
    title: str

    # Names
    name_quotes: tuple[str, str] = ('"', '"')
    """The opening and the closing one. Inside a name, the closing one is doubled."""
    escapes_controls_in_names: bool = False
    name_key: Callable[[str], object] = str.lower
    """Names with the same key are one column to the database, even when quoted."""
    folded: Callable[[str], str] = str
    """How it stores a name that was written without quotes, where the letter case matters."""
    not_in_names: str | None = None
    """A pattern for what no column's name can hold."""
    longest_name: int | None = None

    # Cells that may be text whatever they stand for, as in a table that was imported from CSV
    cell: str = "{0}"
    """A column, with NULL for an empty text."""
    as_number: str = "{0}"
    as_boolean: str = "{0}"

    # Numbers
    is_nan: str | None = None
    """NaN is missing to a tree, but the largest number to most databases that can store it."""
    double: str = "{0}{1}"
    """A float64. {1} is "e0" if the number has no exponent: without one it would be a DECIMAL."""
    smallest_double: float = 0.0
    """Numbers nearer to zero are read as zero."""
    rounds_twice: bool = False
    """The shortest digits of a float64 may be read as its neighbour."""
    compares_decimals_exactly: bool = False
    """A plain decimal is read as float64 when it meets a float column, even a 32-bit one."""
    booleans: tuple[str, str] = ("FALSE", "TRUE")
    mixes_types: bool = False
    """Each value has a type of its own, whatever else is in its column."""

    # Times
    temporal: Mapping[str, Temporal]
    """The kinds of column that it has a type for; "instant" is a datetime with a zone."""
    has_nanoseconds: bool = False
    timespec: str = "auto"
    """How many decimals of a second to write, as `isoformat` takes it."""

    # Text
    exact_text: str = "{0}"
    """A text column, freed of any collation that ignores case or accents, and of CHAR's padding."""
    exact_padded_text: str | None = None
    """The same for categories that end in spaces, if `exact_text` would ignore those."""
    padded_text_end: str = ""
    """What `exact_padded_text` appends to the column."""
    guesses_types: bool = False
    """It queries CSV files in place, and gives a type to text that looks like one."""
    holds_nul: bool = True
    text_prefix: str = ""
    escapes_with_backslash: bool = False
    """In a text, a quote or a backslash follows a backslash. Otherwise a quote is doubled."""
    spelled_out: str = ""
    """A pattern for what is written as a character code, on top of control characters."""
    character: str = "CHR({0})"
    concat: tuple[str, str] = ("({0})", " || ")

    # The likeliest of many classes
    greatest: Callable[[list[str]], str] = lambda terms: f"GREATEST({', '.join(terms)})"
    with_values: str | None = "(SELECT {result} FROM (SELECT {values}) AS {row})"
    """Computes named values once for use in a result, where the database can."""
    searches_classes: bool = False
    """It cannot, but a subquery over a list of the classes does see the outer row."""

    # Limits
    most_cases: int = 20
    most_brackets: int = 20
    most_listed: int = sys.maxsize
    """Values in one IN."""
    most_names_and_constants: int | None = None
    most_characters: int = MAX_SQL_CHARACTERS


def _ascii_lower(name: str) -> bytes:
    return name.encode(errors="replace").lower()


def _as_postgres_cuts_it(name: str) -> str:
    return name.encode(errors="replace")[:_POSTGRES_NAME_BYTES].decode(errors="ignore")


def _as_postgres_folds_it(name: str) -> str:
    needs_no_quotes = re.fullmatch(r"[^\W\d][\w$]*", name)
    return _ascii_lower(name).decode() if needs_no_quotes else name


def _as_snowflake_folds_it(name: str) -> str:
    needs_no_quotes = re.fullmatch(r"[A-Za-z_][A-Za-z0-9_$]*", name)
    return name.upper() if needs_no_quotes else name


_STANDARD_TIMES = {
    "date": Temporal("DATE '{0}'"),
    "time": Temporal("TIME '{0}'"),
    "datetime": Temporal("TIMESTAMP '{0}'"),
}
_POSTGRES_TIMES = {
    **_STANDARD_TIMES,
    "instant": Temporal("TIMESTAMPTZ '{0}+00'"),
    "duration": Temporal("INTERVAL '{0} seconds'"),
}

DUCKDB = Dialect(
    name="duckdb",
    title="DuckDB",
    # A literal without a type takes the column's: TIME and TIME_NS cannot be compared.
    temporal={**_POSTGRES_TIMES, "time": Temporal("'{0}'")},
    has_nanoseconds=True,
    name_key=_ascii_lower,
    is_nan="ISNAN({0})",
    exact_text="{0}::TEXT COLLATE C",
    guesses_types=True,
)

SQLITE = Dialect(
    name="sqlite",
    title="SQLite",
    # Times are ISO 8601 text. SQLite's own functions round them to milliseconds, so they are
    # compared as text, and only whole seconds are moved to UTC.
    temporal={
        "date": Temporal("'{0}'", "DATE({0})"),
        "time": Temporal("'{0}'", "SUBSTR({0}, 1, 15)"),
        "datetime": Temporal("'{0}'", "REPLACE(SUBSTR({0}, 1, 26), 'T', ' ')"),
        "instant": Temporal(
            "'{0}'",
            "DATETIME(SUBSTR({0}, 1, 19) || LTRIM(SUBSTR({0}, 20), '.0123456789'))"
            " || SUBSTR(PRINTF('%.9f', '0' || SUBSTR({0}, 20)), 2, 7)",
        ),
    },
    timespec="microseconds",  # As text, a time sorts rightly only with all six decimals.
    # In double quotes, the name of an absent column is taken for a text, without an error.
    name_quotes=("`", "`"),
    name_key=_ascii_lower,
    # `.import` makes every column text, which SQLite then compares with a number letter by letter.
    cell="NULLIF({0}, '')",
    as_number="{0} + 0",
    as_boolean="({0} + 0 = 1 OR {0} LIKE 'true')",
    double="{0}",
    rounds_twice=True,
    mixes_types=True,
    booleans=("0", "1"),  # TRUE would mean a column of that name, if the table had one.
    exact_text="{0} COLLATE BINARY",
    character="CHAR({0})",
    greatest=lambda terms: f"MAX({', '.join(terms)})",
    # Before 3.46 the parser's stack holds 100 symbols; a CASE takes 6 and a bracketed sum 5.
    most_cases=9,
    most_brackets=9,
)

POSTGRES = Dialect(
    name="postgres",
    title="PostgreSQL",
    temporal=_POSTGRES_TIMES,
    name_key=_as_postgres_cuts_it,
    folded=_as_postgres_folds_it,
    is_nan="{0} = 'NaN'::FLOAT8",
    double="{0}::FLOAT8",
    compares_decimals_exactly=True,
    exact_text='{0}::TEXT COLLATE "C"',
    exact_padded_text='CASE WHEN {0} IS NOT NULL THEN CONCAT({0}) END COLLATE "C"',
    holds_nul=False,
    spelled_out=r"\\",  # Its meaning depends on standard_conforming_strings.
    # Without OFFSET, each use of a name is computed anew.
    with_values="(SELECT {result} FROM (SELECT {values} OFFSET 0) AS {row})",
)

MYSQL = Dialect(
    name="mysql",
    title="MySQL",
    temporal={
        **_STANDARD_TIMES,
        # A TIMESTAMP column reads in the connection's zone, where one hour a year occurs twice.
        "instant": Temporal(
            "TIMESTAMP '{0}'",
            "IF(UNIX_TIMESTAMP({0}) > 0,"
            " TIMESTAMP '1970-01-01 00:00:00' + INTERVAL UNIX_TIMESTAMP({0}) SECOND, {0})",
        ),
    },
    not_in_names=r"[\U00010000-\U0010ffff]|\s\Z",
    longest_name=64,
    name_quotes=("`", "`"),
    exact_text="CAST(CONVERT({0} USING utf8mb4) AS BINARY)",
    spelled_out=r"\\",  # Its meaning depends on NO_BACKSLASH_ESCAPES.
    character="CHAR({0} USING utf8mb4)",
    concat=("CONVERT(CONCAT({0}) USING utf8mb4)", ", "),
    with_values=None,  # In MariaDB, a subquery in FROM cannot see the outer row.
    searches_classes=True,
)

SPARK = Dialect(
    name="spark",
    title="Spark",
    temporal={
        "date": Temporal("DATE '{0}'"),
        "datetime": Temporal("TIMESTAMP_NTZ '{0}'"),
        "instant": Temporal("TIMESTAMP_LTZ '{0}+00:00'"),
        "duration": Temporal("INTERVAL '{0}' SECOND"),
    },
    is_nan="ISNAN({0})",
    # COLLATE came with Spark 4, and without ANSI mode IN cannot compare bytes with text.
    exact_text="CAST(ENCODE({0}, 'UTF-8') AS STRING)",
    name_quotes=("`", "`"),
    not_in_names=_SPARK_VARIABLE,
    # The meaning of a backslash, also before a quote, depends on escapedStringLiterals.
    spelled_out=rf"[\\']|{_SPARK_VARIABLE}",
    with_values="TRANSFORM(ARRAY(STRUCT({values})), {row} -> {result})[0]",
)

BIGQUERY = Dialect(
    name="bigquery",
    title="BigQuery",
    temporal={
        **_STANDARD_TIMES,
        "datetime": Temporal("DATETIME '{0}'", "CAST({0} AS DATETIME)"),
        "instant": Temporal("TIMESTAMP '{0}+00'"),
        "duration": Temporal("INTERVAL '{0}' SECOND"),
    },
    not_in_names=r'[!"$()*,./;?@\[\\\]^`{}~]',
    longest_name=300,
    name_quotes=("`", "`"),
    escapes_controls_in_names=True,
    escapes_with_backslash=True,
    is_nan="IS_NAN({0})",
    # A bare literal that meets a NUMERIC column is rounded to nine decimals.
    double="CAST({0} AS FLOAT64)",
    exact_text="COLLATE({0}, '')",
    most_characters=1_024_000,
)

SNOWFLAKE = Dialect(
    name="snowflake",
    title="Snowflake",
    temporal={
        "date": Temporal("'{0}'::DATE"),
        "time": Temporal("'{0}'::TIME"),
        "datetime": Temporal("'{0}'::TIMESTAMP_NTZ"),
        "instant": Temporal("'{0} +00:00'::TIMESTAMP_TZ"),
    },
    has_nanoseconds=True,
    name_key=str,
    folded=_as_snowflake_folds_it,
    longest_name=255,
    escapes_with_backslash=True,
    is_nan="{0} = 'NaN'::DOUBLE",
    double="'{0}'::DOUBLE",
    exact_text="COLLATE({0}, 'utf8')",
    with_values=None,
    most_listed=16_384,
)

SQL_SERVER = Dialect(
    name="tsql",
    title="SQL Server",
    temporal={
        "date": Temporal("CAST('{0}' AS DATE)"),
        "time": Temporal("CAST('{0}' AS TIME)"),
        # A DATETIME is read as .003 of a second, but would be compared as .0033333.
        "datetime": Temporal(
            "CAST('{0}' AS DATETIME2)", "CAST(CONVERT(VARCHAR(27), {0}, 121) AS DATETIME2)"
        ),
        "instant": Temporal("CAST('{0} +00:00' AS DATETIMEOFFSET)"),
    },
    has_nanoseconds=True,
    name_key=lambda name: name.lower().rstrip(" "),
    not_in_names=_SQLCMD_VARIABLE,
    longest_name=128,
    name_quotes=("[", "]"),
    smallest_double=sys.float_info.min,
    booleans=("0", "1"),
    # Even a binary collation ignores trailing spaces, which is what lets a CHAR(n) match.
    exact_text="({0} + N'') COLLATE Latin1_General_BIN2",
    exact_padded_text="({0} + N'|') COLLATE Latin1_General_BIN2",
    padded_text_end="|",
    text_prefix="N",
    spelled_out=_SQLCMD_VARIABLE,
    character="NCHAR({0})",
    concat=("({0})", " + "),
    greatest=lambda terms: f"(SELECT MAX(p) FROM (VALUES ({'), ('.join(terms)})) AS rivals(p))",
    most_cases=9,  # Ten are allowed, and COALESCE counts as one.
    most_names_and_constants=65_535,
)

DIALECTS = {
    dialect.name: dialect
    for dialect in (DUCKDB, SQLITE, POSTGRES, MYSQL, SPARK, BIGQUERY, SNOWFLAKE, SQL_SERVER)
}
_OTHER_NAMES = {
    "postgresql": POSTGRES,
    "mariadb": MYSQL,
    "sqlserver": SQL_SERVER,
    "mssql": SQL_SERVER,
}


def find_dialect(name: str) -> Dialect:
    """The dialect of this name, in any letter case."""
    key = "".join(filter(str.isalnum, str(name).lower()))
    dialect = DIALECTS.get(key) or _OTHER_NAMES.get(key)
    if dialect is None:
        raise InputError(f"There is no SQL dialect {name!r}. Choose from {', '.join(DIALECTS)}.")
    return dialect
