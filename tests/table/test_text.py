"""Long text columns are numbered by their own library, and no two texts are merged."""

import polars as pl
import pyarrow as pa
import pytest

from gainwood.table.series import read_series

COLUMNS = {
    "polars": pl.Series,
    "polars in chunks": lambda texts: pl.Series(texts[:9]).append(pl.Series(texts[9:])),
    "polars categorical": lambda texts: pl.Series(texts, dtype=pl.Categorical),
    "arrow": pa.array,
    "arrow in chunks": lambda texts: pa.chunked_array([texts[:9], [], texts[9:]], pa.string()),
}


@pytest.mark.parametrize("n_distinct", [3, 70_000])
@pytest.mark.parametrize("column", COLUMNS)
def test_every_text_comes_back(column, n_distinct):
    texts = [*map(str, range(n_distinct)), *[None, "", "a\0", "a", "é", "晴" * 9] * 1000]
    assert read_series(COLUMNS[column](texts), "a").tolist() == texts
