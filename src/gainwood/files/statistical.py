"""The data files of SPSS, Stata and SAS, through pyreadstat."""

from pathlib import Path
from typing import Any

import polars as pl

from gainwood.errors import InputError
from gainwood.files import layout
from gainwood.files.cells import Declaration, FileCells, empty_as_null, unnamed
from gainwood.files.numbers import nan_as_null, whole_as_integers
from gainwood.files.options import ReadOptions
from gainwood.files.source import InputFile, format_of
from gainwood.table.values import as_category

# A width may follow the name of a SAS format, as in SEXF8., and no name ends in a digit.
_WIDTH = "0123456789."


def read_statistical(file: InputFile, options: ReadOptions) -> FileCells:
    """Read the codes, without those declared missing. Their labels go in the declarations."""
    try:
        import pyreadstat
    except ImportError:
        raise InputError(
            f"Reading {file.name} needs gainwood's 'readstat' extra, or: pip install pyreadstat"
        ) from None
    kind = options.format or format_of(file)
    choices: dict[str, Any] = {"encoding": options.encoding, "output_format": "polars"}
    try:
        with file.stream() as stream:
            frame, meta = getattr(pyreadstat, f"read_{kind}")(stream, **choices)
        label_sets = meta.value_labels
        path = Path(file.name)  # SAS keeps its labels in a catalog.
        for catalog in (path.with_name("formats.sas7bcat"), path.with_suffix(".sas7bcat")):
            if kind == "sas7bdat" and catalog.is_file():
                found = pyreadstat.read_sas7bcat(catalog, **choices)[1].value_labels
                label_sets |= {name.rstrip("."): labels for name, labels in found.items()}
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError) as error:
        raise InputError(
            f"{file.name} cannot be read as a .{kind} file ({error}). Save it again, or as CSV."
        ) from error
    for name, stored in meta.readstat_variable_types.items():
        if stored == "float" and frame[name].dtype.is_float():  # Stata shows 5.0999999 as 5.1.
            frame = frame.with_columns(
                frame[name].cast(pl.Float32).cast(pl.String).cast(pl.Float64)
            )
    columns = [whole_as_integers(nan_as_null(unnamed(column))) for column in empty_as_null(frame)]
    declarations = []
    for name, column in zip(frame.columns, columns, strict=True):
        label_set = meta.variable_to_label.get(name, "")
        labels = label_sets.get(label_set.rstrip(_WIDTH) if kind == "sas7bdat" else label_set, {})
        # A scale with labels only at its ends, or an age with one for 99, stays numbers.
        is_category = labels and (
            meta.variable_measure.get(name) == "nominal" or set(column.drop_nulls()) <= set(labels)
        )
        by_text = {str(as_category(code)): label for code, label in labels.items()}
        declarations.append(Declaration("category" if is_category else None, value_labels=by_text))
    table = FileCells(pl.DataFrame(map(pl.Series.alias, columns, frame.columns)), file.name)
    table.typed = True
    layout.name_columns(table, frame.columns, options, declarations)
    return table
