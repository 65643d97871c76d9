"""What a user can say about a file that the file does not say itself."""

from dataclasses import dataclass
from pathlib import PurePath
from typing import Literal, get_args

from gainwood.errors import InputError
from gainwood.table.schema import DateOrder, DecimalMark

FileFormat = Literal[
    "csv", "tsv", "xlsx", "parquet", "jsonl", "arff", "sav", "dta", "sas7bdat", "xport"
]
RaggedRows = Literal["pad", "skip"]

_CHOICES = {"format": FileFormat, "decimal": DecimalMark, "dates": DateOrder, "ragged": RaggedRows}
STANDARD_STREAM = "-"
DELIMITED = ("csv", "tsv")
_EXTENSIONS: dict[str, FileFormat] = {f".{name}": name for name in get_args(FileFormat)}
_EXTENSIONS |= {".tab": "tsv", ".pq": "parquet", ".ndjson": "jsonl", ".json": "jsonl"}
_EXTENSIONS |= {".zsav": "sav", ".xpt": "xport"}


def format_by_extension(name: str) -> FileFormat | None:
    """Give the format that a file's name stands for, looking past a final '.gz'."""
    return _EXTENSIONS.get(PurePath(name.lower().removesuffix(".gz")).suffix)


@dataclass(frozen=True)
class ReadOptions:
    """Settings of the reader; `gainwood.read_table` documents each of them."""

    ignore: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    numeric: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    sheet: str | None = None
    format: FileFormat | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: DecimalMark | None = None
    dates: DateOrder | None = None
    first_year: int | None = None
    header_line: int | None = None
    skip_lines: tuple[int, ...] = ()
    ragged: RaggedRows | None = None
    rename_duplicates: bool = False

    def __post_init__(self) -> None:
        for name, kind in _CHOICES.items():
            if (given := getattr(self, name)) not in (None, *get_args(kind)):
                raise InputError(f"{name}={given!r} is not one of {get_args(kind)}.")
        if self.first_year is not None and not 100 <= self.first_year <= 9900:
            raise InputError(f"--first-year takes a year such as 1930, not {self.first_year}.")
