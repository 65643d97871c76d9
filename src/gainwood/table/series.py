"""Reading one column of NumPy, pandas, polars, Arrow or plain Python.

No library is imported to find out whose a column is. Each is read in its own terms, since a
common interface such as narwhals has no category codes and turns integers with missing values into
floats.
"""

import sys
from collections.abc import Iterable, Mapping, Set
from typing import Any

import numpy as np

from gainwood.errors import InputError
from gainwood.table.distinct import factorize, number_values
from gainwood.table.raw import Raw, from_array, from_codes, from_used_codes, from_values
from gainwood.table.values import LARGEST_WHOLE_FLOAT

# On a long column, polars fills missing values three times as fast as its `to_numpy` does.
_FEWEST_ROWS_TO_FILL = 20_000
# Below this, polars' fixed costs exceed Python's cost for each cell.
_FEWEST_ROWS_TO_ENCODE = 4096


def is_a(thing: Any, library: str, *classes: str) -> bool:
    """Whether `thing` is of one of these classes of a library, which need not be installed."""
    module = sys.modules.get(library)
    return isinstance(thing, tuple(getattr(module, name, ()) for name in classes))


def read_series(series: Any, name: str, exact: bool = False) -> Raw:
    """Read a column. `exact` says that its values will serve as categories."""
    if isinstance(series, np.ndarray):
        if series.ndim != 1:
            raise InputError(f"{name!r} must be one column, but has the shape {series.shape}.")
        return from_array(series, name, exact)
    if isinstance(series, list | tuple):
        return from_values(series, name, exact)
    if is_a(series, "polars", "Series"):
        return _from_polars(series.alias(""), name, exact)  # Some names act as patterns.
    if is_a(series, "pandas", "Series", "Index"):
        is_numpy = isinstance(series.dtype, np.dtype)
        return read_series(series.to_numpy() if is_numpy else series.array, name, exact)
    if is_a(series, "pandas.api.extensions", "ExtensionArray"):
        return _from_pandas(series, name, exact)
    if is_a(series, "pyarrow", "Array", "ChunkedArray"):
        return _from_arrow(series, name, exact)
    if is_a(series, "narwhals", "Series"):
        return read_series(series.to_native(), name, exact)
    if hasattr(series, "__array__"):
        return read_series(np.asarray(series), name, exact)
    if isinstance(series, Iterable) and not isinstance(series, str | bytes | Mapping | Set):
        return from_values(list(series), name, exact)
    raise InputError(
        f"{name!r} must be a column of values, such as a list, not {type(series).__name__}."
    )


def _from_pandas(array: Any, name: str, exact: bool) -> Raw:
    import pandas as pd

    if isinstance(array, pd.Categorical):
        return from_codes(array.codes, array.categories.tolist(), name)
    if isinstance(array, pd.arrays.ArrowExtensionArray):
        return _from_arrow(array.__arrow_array__(), name, exact)
    if isinstance(array, pd.arrays.IntegerArray | pd.arrays.FloatingArray | pd.arrays.BooleanArray):
        values = array.to_numpy(array.dtype.numpy_dtype, na_value=array.dtype.type(0))
        return from_array(values, name, exact, array.isna())
    if isinstance(array.dtype, pd.DatetimeTZDtype):
        return from_array(np.asarray(array.tz_convert(None)), name)._replace(utc=True)
    return from_array(np.asarray(array), name, exact)


def _from_arrow(array: Any, name: str, exact: bool) -> Raw:
    import pyarrow as pa

    # NumPy would get a UUID's bare bytes, and early releases of Arrow cannot join no chunks.
    if isinstance(array.type, pa.BaseExtensionType) or not len(array):
        return from_values(array.to_pylist(), name, exact)
    if array.type == pa.string_view():
        array = array.cast(pa.large_string())
    if array.type in (pa.string(), pa.large_string()):
        raw = _from_arrow_dictionary(array.dictionary_encode(), name)
        return from_used_codes(raw.values, raw.labels)
    if pa.types.is_dictionary(array.type):
        return _from_arrow_dictionary(array, name)
    if pa.types.is_integer(array.type) or pa.types.is_boolean(array.type):
        filled = array.fill_null(pa.scalar(0).cast(array.type))
        return from_array(np.asarray(filled), name, exact, np.asarray(array.is_null()))
    if pa.types.is_floating(array.type) or pa.types.is_timestamp(array.type):
        has_zone = getattr(array.type, "tz", None) is not None
        return from_array(np.asarray(array), name)._replace(utc=has_zone)
    if pa.types.is_date(array.type):
        return from_array(np.asarray(array.cast(pa.date32())), name)
    if pa.types.is_time(array.type):
        return from_array(_arrow_times(array), name)._replace(kind="time")
    return from_array(np.asarray(array), name, exact)


def _from_arrow_dictionary(array: Any, name: str) -> Raw:
    import pyarrow as pa

    if not len(array):  # pyarrow 18 cannot combine no chunks.
        return from_codes(np.empty(0, np.int32), [], name)
    if isinstance(array, pa.ChunkedArray) and array.num_chunks == 1:
        array = array.chunk(0)
    elif isinstance(array, pa.ChunkedArray):
        # Each chunk has a dictionary of its own, and together they may outgrow narrow codes.
        array = array.cast(pa.dictionary(pa.int32(), array.type.value_type)).combine_chunks()
    codes = array.indices
    if codes.null_count:
        codes = codes.cast(pa.int32()).fill_null(-1)
    return from_codes(codes.to_numpy(), array.dictionary.to_pylist(), name)


def _arrow_times(array: Any) -> Any:
    """Times of day as durations since midnight, which NumPy has a type for."""
    import pyarrow as pa

    return np.asarray(array.cast(pa.time64("ns")).cast(pa.int64()).cast(pa.duration("ns")))


def _from_polars(series: Any, name: str, exact: bool) -> Raw:
    import polars as pl

    dtype = series.dtype
    has_long_decimals = dtype.is_decimal() and (
        (series.cast(pl.Float64).abs() >= LARGEST_WHOLE_FLOAT).any()
    )
    if has_long_decimals or dtype in (pl.Int128, pl.UInt128):
        return from_values(series.to_list(), name, exact)
    if dtype.is_float() or dtype.is_decimal():
        series = series if dtype in (pl.Float32, pl.Float64) else series.cast(pl.Float64)
        if series.null_count() and len(series) >= _FEWEST_ROWS_TO_FILL:
            series = series.fill_null(np.nan)
        return Raw("number", series.to_numpy())
    if dtype == pl.Boolean or dtype.is_integer():
        if not series.null_count():
            return from_array(series.to_numpy(), name, exact)
        filled = series.fill_null(strategy="zero")
        return from_array(filled.to_numpy(), name, exact, series.is_null().to_numpy())
    if dtype in (pl.String, pl.Categorical, pl.Enum):
        return _from_polars_text(series)
    if dtype == pl.Time:
        return from_array(series.cast(pl.Duration("ns")).to_numpy(), name)._replace(kind="time")
    if dtype.is_temporal():  # NumPy gets the instants in UTC.
        has_zone = getattr(dtype, "time_zone", None) is not None
        return from_array(series.to_numpy(), name)._replace(utc=has_zone)
    return from_values(series.to_list(), name, exact)


def _from_polars_text(series: Any) -> Raw:
    import polars as pl

    if len(series) < _FEWEST_ROWS_TO_ENCODE:
        return from_used_codes(*number_values(series.to_list()))
    if series.dtype == pl.String:
        own = pl.Categories.random()  # By default, all columns of a process share their codes.
        series = series.cast(pl.Categorical(own))
        codes = series.to_physical().cast(pl.Int32).fill_null(-1).to_numpy()
        # polars 1.35 can give its categories only one by one.
        return Raw("category", codes, [own[code] for code in range(codes.max() + 1)])
    codes, firsts = factorize(series.to_physical().cast(pl.Int64).fill_null(-1).to_numpy())
    return from_used_codes(codes, series.gather(firsts).to_list())


def first_cell(series: Any) -> Any:
    """The first value of a column that `read_series` would take."""
    if isinstance(series, np.ndarray | list | tuple):
        return series[0]
    value = getattr(series, "iloc", series)[0]
    return value.as_py() if is_a(value, "pyarrow", "Scalar") else value
