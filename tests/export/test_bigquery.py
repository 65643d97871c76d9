"""BigQuery's SQL gives the tree's answers on ZetaSQL, Google's reference engine for it.

The engine takes 10 to 20 s to start, so its tests share this file, and with it one process.
"""

import dataclasses
import datetime as dt

import numpy as np
import polars as pl
import pytest
from msgspec.structs import replace

from gainwood.export.dialects import BIGQUERY
from gainwood.export.sql import to_sql
from gainwood.export.sql_values import Speller
from gainwood.table.encode import encode_training
from gainwood.table.schema import Column
from support import awkward, exports, shapes

TYPES = {
    pl.Float64: "FLOAT64",
    pl.Float32: "FLOAT64",
    pl.Int64: "INT64",
    pl.Boolean: "BOOL",
    pl.String: "STRING",
    pl.Date: "DATE",
    pl.Time: "TIME",
    pl.Datetime: "DATETIME",
    pl.Duration: "INTERVAL",
}


def cell(value, dtype):
    """A value as SQL, spelt without the code under test."""
    if isinstance(value, str):
        return f"CAST(FROM_HEX('{value.encode().hex()}') AS STRING)"
    if isinstance(value, dt.timedelta):
        return f"INTERVAL {value // dt.timedelta.resolution} MICROSECOND"
    kind = TYPES[dtype.base_type()]
    if getattr(dtype, "time_zone", None):
        kind, value = "TIMESTAMP", value and value.astimezone(dt.UTC)
    return f"CAST({'NULL' if value is None else repr(str(value))} AS {kind})"


class ZetaSQL:
    """As `support.databases.Database`. It stores nothing, so each query brings its rows."""

    dialect = "bigquery"

    def __init__(self):
        from zetasql import api, core, types

        language = types.LanguageOptions.maximum_features()
        language.product_mode = types.ProductMode.PRODUCT_EXTERNAL
        language.enabled_language_features += [
            types.LanguageFeature.FEATURE_ANNOTATION_FRAMEWORK,
            types.LanguageFeature.FEATURE_COLLATION_SUPPORT,
        ]
        functions = types.ZetaSQLBuiltinFunctionOptions(language_options=language)
        self.catalog = api.CatalogBuilder("tests").with_builtin_functions(functions).build()
        self.options = types.AnalyzerOptions(
            language_options=language, default_timezone="Asia/Kolkata"
        )
        self.service = core.ZetaSqlLocalService.get_instance()

    def run(self, query):
        reply = self.service.evaluate_query(
            sql=query, options=self.options, simple_catalog=self.catalog
        )
        return [
            tuple(
                next((value for _, value in each.to_proto().ListFields()), None)
                for each in row.cell
            )
            for row in reply.content.table_data.row
        ]

    def load(self, frame):
        rows = (f"STRUCT({', '.join(map(cell, row, frame.dtypes))})" for row in frame.rows())
        names = (
            name.encode("unicode_escape").decode().replace(r"\x", r"\u00") for name in frame.columns
        )
        kinds = (
            "TIMESTAMP" if getattr(t, "time_zone", None) else TYPES[t.base_type()]
            for t in frame.dtypes
        )
        fields = ", ".join(f"`{name}` {kind}" for name, kind in zip(names, kinds, strict=True))
        self.table = f"UNNEST(ARRAY<STRUCT<{fields}>>[{', '.join(rows)}]) WITH OFFSET row_order"

    def select(self, expressions):
        return self.run(f"SELECT {expressions} FROM {self.table} ORDER BY row_order")


@pytest.fixture(scope="module")
def zetasql():
    return ZetaSQL()


@pytest.mark.parametrize("algorithm", ["auto", "c45"])
@pytest.mark.parametrize("seed", range(6))
def test_random_trees_on_awkward_tables(seed, algorithm, zetasql):
    case, can_name = awkward.Case(seed), Speller(BIGQUERY).can_name
    names = {name: name if can_name(name) else f"x {at}" for at, name in enumerate(case.X.columns)}
    training = encode_training(case.X, case.y, categorical=case.categorical)
    columns = tuple(replace(each, name=names[each.name]) for each in training.schema.columns)
    training = dataclasses.replace(training, schema=replace(training.schema, columns=columns))
    tree = shapes.at_random(training, seed, algorithm)
    rows = case.rows_to_try(tree).rename(names).sample(60, seed=seed)
    exports.check_sql(tree, rows, exports.from_tree(tree, rows), zetasql)


@pytest.mark.parametrize("shape", [(shapes.ladder, 100), (shapes.full, 2, 12, "c45")])
def test_a_deep_tree_and_a_blend_of_many_classes(shape, zetasql):
    tree, rows = shape[0](*shape[1:])
    exports.check_sql(tree, rows, exports.from_tree(tree, rows), zetasql)


def test_every_awkward_text_is_matched_and_returned_exactly(zetasql):
    texts = sorted(awkward.TEXTS)
    root = shapes.groups(0, {at: at for at in range(len(texts))}, *np.eye(len(texts)).tolist())
    tree = shapes.build(root, [Column("x", "category", tuple(texts))], texts)
    zetasql.load(pl.DataFrame({"x": texts}))
    assert zetasql.select(to_sql(tree, "bigquery")) == [(text,) for text in texts]


def test_a_numeric_column_meets_a_threshold_of_more_than_nine_decimals(zetasql):
    sql = to_sql(shapes.stump(Column("x", "number"), 0.1234567895), "bigquery", output="leaf")
    cells = "UNNEST([NUMERIC '0.123456789', NUMERIC '0.12345679']) x"
    assert zetasql.run(f"SELECT {sql} FROM {cells} ORDER BY x") == [(1,), (2,)]
