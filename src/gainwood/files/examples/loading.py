"""An example table, ready to fit."""

from typing import Literal

import polars as pl

from gainwood.files.examples import example_path
from gainwood.files.reading import read_table


def example(
    name: Literal["liangshan", "loans", "subscribers", "subscribers-later", "weather"],
) -> tuple[pl.DataFrame, pl.Series]:
    """Load a table that ships with gainwood. ``read_table("example:weather")`` gives it whole.

    Parameters
    ----------
    name : {"liangshan", "loans", "subscribers", "subscribers-later", "weather"}
        Ten heroes of a novel, 400 made-up loans, 3,000 made-up subscribers and 1,000 later ones,
        or Quinlan's 14 days.

    Returns
    -------
    X : polars.DataFrame
        The columns to predict from.
    y : polars.Series
        The column to predict.

    Examples
    --------
    >>> X, y = example("weather")
    >>> X.shape, y.name
    ((14, 4), 'play')
    """
    table = read_table(example_path(name))
    return table[:, :-1], table.to_series(-1)
