"""The options that say how to read a file."""

from dataclasses import dataclass
from typing import Annotated, Any

from gainwood.cli.options.groups import option
from gainwood.files.options import FileFormat, RaggedRows, ReadOptions
from gainwood.table.schema import DateOrder, DecimalMark


@dataclass(frozen=True)
class Reading:
    """How to read the file."""

    ignore: Annotated[list[str] | None, option("Leave a column out. Repeatable.", "COLUMN")] = None
    categorical: Annotated[
        list[str] | None, option("Read a column as categories. Repeatable.", "COLUMN")
    ] = None
    numeric: Annotated[
        list[str] | None, option("Read a column as numbers. Repeatable.", "COLUMN")
    ] = None
    missing: Annotated[
        list[str] | None, option("Read this text as a missing value. Repeatable.", "TEXT")
    ] = None
    sheet: Annotated[str | None, option("A workbook's sheet, by name or number.", "SHEET")] = None
    decimal: Annotated[DecimalMark | None, option("The decimal mark.")] = None
    dates: Annotated[DateOrder | None, option("How to read 01/02/03.")] = None
    first_year: Annotated[
        int | None, option("The earliest year that two digits stand for.", "YEAR")
    ] = None
    header_line: Annotated[
        int | None, option("The line of the column names; 0 if there are none.", "N", min=0)
    ] = None
    skip_line: Annotated[list[int] | None, option("Leave a line out. Repeatable.", "N")] = None
    ragged: Annotated[
        RaggedRows | None, option("What to do with rows of too few or too many cells.")
    ] = None
    rename_duplicates: Annotated[
        bool, option("Number the columns that share a name.", None, "--rename-duplicates")
    ] = False
    separator: Annotated[
        str | None, option("The character between cells, 'tab' or 'space'.", "CHAR")
    ] = None
    encoding: Annotated[str | None, option("The text's encoding, such as cp1251.", "NAME")] = None
    input_format: Annotated[FileFormat | None, option("The file's format.")] = None

    @property
    def options(self) -> ReadOptions:
        """The same choices, as the reader takes them."""
        given: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value
            for name, value in vars(self).items()
            if value is not None
        }
        skip_lines, file_format = given.pop("skip_line", ()), given.pop("input_format", None)
        return ReadOptions(**given, skip_lines=skip_lines, format=file_format)
