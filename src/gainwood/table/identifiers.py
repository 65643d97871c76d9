"""Recognising columns that name rows rather than describe them."""

import re
from collections.abc import Callable, Collection, Sequence

from msgspec.structs import replace

from gainwood.table.distinct import count_distinct
from gainwood.table.encoded import Combine, Training
from gainwood.table.schema import Schema

_Ranges = dict[int, tuple[float, float]]

# Among fewer rows, it is no surprise that every value is different.
_FEWEST_ROWS = 8
_DISTINCT_SHARE = 0.9
# Counters start at these. A run from elsewhere may be years or ages, unless it is this long.
_STARTS, _LONG_RUN = (0, 1, 101, 1001), 300
_ROWS_TO_GLANCE_AT = 64

_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[\W_]+")
_THING = "row|record|case|serial|customer|client|account|order|invoice|ticket|sample|patient"
# "Index" and "number" alone prove little: there are price indexes and atomic numbers.
_IDENTIFIER_NAME = re.compile(
    rf"(.* )?(id|key|uuid|guid|pk|идентификатор)|id .*|unnamed 0|.*(编号|序号)|номер|"
    rf"(({_THING}|user) ?)?(id|index|idx|number|num|no|nr)|row|rownames|serial|index level 0|"
)


def are_mostly_distinct(n_distinct: int, n_rows: float) -> bool:
    """Whether nearly every row, whatever its weight, has a value of its own."""
    return n_rows >= _FEWEST_ROWS and n_distinct >= _DISTINCT_SHARE * n_rows


def is_identifier_name(name: str) -> bool:
    """Whether a name such as `PassengerId` or `row_number` says that its numbers are labels."""
    words = " ".join(_WORD_BREAK.sub(" ", name).lower().split())
    return _IDENTIFIER_NAME.fullmatch(words) is not None


def with_row_counters(
    schema: Schema,
    n_rows: int,
    integers: Collection[str],
    combine: Combine,
    has_repeats: Callable[[int], bool],
) -> Schema:
    """Mark the columns of `integers` that run 1, 2, 3, ... with few holes, in any order of rows.

    A table without names, or with nothing else to learn from, keeps them: such are toy examples.
    """
    if not (schema.named and integers and n_rows >= _FEWEST_ROWS):
        return schema
    columns = list(schema.columns)
    for at, (low, high) in combine(_ranges, _merge_ranges).items():
        is_run = n_rows <= high - low + 1 <= n_rows / _DISTINCT_SHARE
        is_counter = is_run and (low in _STARTS or n_rows >= _LONG_RUN)
        if is_counter and columns[at].name in integers and not has_repeats(at):
            columns[at] = replace(columns[at], identifier=True)
    is_all = all(column.identifier for column in columns)
    return schema if is_all else replace(schema, columns=tuple(columns))


def _ranges(part: Training) -> _Ranges:
    """The lowest and highest value of each column that starts with different whole numbers."""
    ranges = {}
    for at, (column, cells) in enumerate(zip(part.schema.columns, part.table.columns, strict=True)):
        if cells and column.kind == "number" and float(cells.values[0]).is_integer():
            head = cells.values[:_ROWS_TO_GLANCE_AT]
            if count_distinct(head) == len(head):
                ranges[at] = float(cells.values.min()), float(cells.values.max())
    return {at: ends for at, ends in ranges.items() if ends[0] <= ends[1]}  # Not NaN.


def _merge_ranges(parts: Sequence[_Ranges]) -> _Ranges:
    return {
        at: (min(part[at][0] for part in parts), max(part[at][1] for part in parts))
        for at in set(parts[0]).intersection(*parts)
    }
