"""What each column means, apart from how a table happens to store it."""

import datetime as dt
from collections.abc import Mapping
from typing import Annotated, Literal

import msgspec

from gainwood.settings import Label

Kind = Literal["category", "number", "integer", "date", "datetime", "time", "duration"]
CopiesTaken = Literal["evidence", "once"]
Category = bool | int | float | str
Threshold = float | int | dt.date | dt.datetime | dt.time | dt.timedelta
DecimalMark = Literal["point", "comma"]
DateOrder = Literal["day-first", "month-first", "year-first"]

EPOCH = dt.datetime(1970, 1, 1)


class CellFormat(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """How a file wrote a column's numbers or dates. New cells are read the same way."""

    decimal: DecimalMark | None = None
    """None if the file did not show it, as one of whole numbers does not."""
    unit: str = ""
    """The unit, currency or '%' beside the numbers; empty if they were bare."""
    date_order: DateOrder | None = None
    """The order in dates such as 01/02/03. None if the file had no such dates."""
    first_year: Annotated[int, msgspec.Meta(ge=1, le=9900)] | None = None
    """Two-digit years fall in the hundred years that start here."""


class Column(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """One input column.

    ========  ===========================================  ================================
    kind      holds                                        compared as
    ========  ===========================================  ================================
    category  text, booleans, anything marked categorical  position in `categories`
    number    floats, and integers within +-2**53          float64
    integer   integers that float64 would merge            int64
    date                                                   days since 1970-01-01
    datetime                                               microseconds since 1970-01-01
    time                                                   microseconds since midnight
    duration                                               microseconds
    ========  ===========================================  ================================
    """

    name: str
    kind: Kind
    categories: tuple[Category, ...] = ()
    """Sorted: booleans and numbers, then text. A model keeps them only for columns it tests."""
    ordered: bool = False
    """The categories are levels, lowest first, and may include some that no row has. A test takes
    ranges of them. A model keeps them whether it tests the column or not."""
    utc: bool = False
    """A datetime column that had a time zone; its instants are held in UTC."""
    two_values: tuple[float, float] | None = None
    """The values of a number column that had only two, for printing in place of a threshold."""
    identifier: bool = False
    """Looks like a row's name. The default tree leaves such a column out; ID3 warns."""
    cell_format: CellFormat | None = None
    """None unless the column was read from a file's text."""

    @property
    def has_order(self) -> bool:
        """Whether a test takes a range of its values: true of all but unordered categories."""
        return self.kind != "category" or self.ordered

    def positions(self) -> dict[Category, int]:
        """Where each category is in `categories`."""
        return {category: at for at, category in enumerate(self.categories)}

    def value_of(self, key: int) -> Threshold:
        """Turn the int64 form of an integer or temporal value back into the value."""
        if self.kind == "integer":
            return key
        if self.kind == "date":
            return EPOCH.date() + dt.timedelta(days=key)
        span = dt.timedelta(microseconds=key)
        if self.kind == "duration":
            return span
        if self.kind == "time":
            return (EPOCH + span).time()
        return (EPOCH + span).replace(tzinfo=dt.UTC if self.utc else None)


class Schema(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The columns that a tree was fitted on, and what it predicts."""

    columns: tuple[Column, ...]
    named: bool
    """False if the table had no column names: they are then x0, x1, ... and match by position."""
    target: str
    classes: tuple[Label, ...]
    """Sorted labels; empty for regression."""
    target_format: CellFormat | None = None
    weighted: bool = False
    """Whether the rows had weights, so that a node's counts are sums of those."""
    copies: CopiesTaken | None = None
    """How the default tree took equal rows and whole weights, if the table had many."""
    observation_weight: Annotated[float, msgspec.Meta(gt=0)] = 1.0
    """How much of a node's count is one independent row, where copies or weights are not counts."""

    @property
    def names(self) -> tuple[str, ...]:
        """The columns' names, in table order."""
        return tuple(column.name for column in self.columns)

    def with_cell_formats(self, formats: Mapping[str, CellFormat]) -> "Schema":
        """The same schema, with the way that a file wrote each of these columns."""
        replace = msgspec.structs.replace
        columns = tuple(replace(x, cell_format=formats.get(x.name)) for x in self.columns)
        return replace(self, columns=columns, target_format=formats.get(self.target))
