import datetime as dt
import enum
import io
import uuid
from collections import namedtuple
from decimal import Decimal

import narwhals as nw
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from msgspec.structs import replace
from scipy import sparse

from gainwood.errors import InputError
from gainwood.limits import MAX_CLASSES, MAX_COLUMNS
from gainwood.runtime.memory import MISSING, UNSEEN, float_keys
from gainwood.table.encode import encode_for, encode_training, encode_training_for
from gainwood.table.schema import Column
from support.trees import random_columns


def keys(table):
    return [cells.keys().tolist() for cells in table.columns]


def one_column(values, name="a", **options):
    training = encode_training({name: values}, np.zeros(len(values)), **options)
    return training.schema.columns[0], keys(training.table)[0]


def keys_under(column, values):
    schema = replace(encode_training([[0]], [0]).schema, columns=(column,), named=True)
    return keys(encode_for(schema, {column.name: values}))[0]


def in_chunks(columns):
    table = pa.table(columns)
    return pa.concat_tables([table[:7], table[7:7], table[7:]])


CONTAINERS = {
    "object arrays": lambda d: {name: np.array(cells, dtype=object) for name, cells in d.items()},
    "dicts": lambda d: pl.DataFrame(d).to_dicts(),
    "named tuples": lambda d: list(map(namedtuple("Row", d), *d.values())),
    "polars": pl.DataFrame,
    "polars lazy": lambda d: pl.LazyFrame(d).cast({"tree": pl.Categorical}),
    "polars enum": lambda d: pl.DataFrame(d).cast(
        {"tree": pl.Enum(["yew", "unused", "oak", "晴れ", "", "fir", "elm"]), "count": pl.Int8}
    ),
    "pandas objects": lambda d: pd.DataFrame(d, dtype=object),
    "pandas nullable": lambda d: pd.DataFrame(d, dtype=object).astype(
        {"tree": "string[python]", "flag": "boolean", "dose": "Float64", "big": "Int64"}
        | {"moment": "datetime64[ns]", "span": "timedelta64[s]", "count": float}
    ),
    "pandas category": lambda d: pd.DataFrame(d, dtype=object).astype({"tree": "category"}),
    "pandas arrow": lambda d: pl.DataFrame(d).to_pandas(use_pyarrow_extension_array=True),
    "narwhals series": lambda d: nw.from_native(pl.DataFrame(d)).to_dict(),
    "arrow": in_chunks,
    "arrow dictionary": lambda d: in_chunks(d | {"tree": pa.array(d["tree"]).dictionary_encode()}),
}


@pytest.fixture(scope="module", params=[90, 21_000])
def reference(request):
    columns = random_columns(np.random.default_rng(0), request.param)
    y = np.arange(request.param) % 3
    return columns, y, encode_training(columns, y)


@pytest.mark.parametrize("container", CONTAINERS)
def test_the_container_makes_no_difference(reference, container):
    columns, y, expected = reference
    X = CONTAINERS[container](columns)
    training = encode_training(X, y)
    assert training.schema == expected.schema
    assert keys(training.table) == keys(expected.table)
    assert keys(encode_for(expected.schema, X)) == keys(expected.table)


def test_each_kind_gets_the_keys_that_the_schema_describes():
    moment = dt.datetime(1970, 1, 2, 0, 0, 1)
    in_paris = moment.replace(tzinfo=dt.timezone(dt.timedelta(hours=1)))
    assert one_column(["b", None, "a"]) == (Column("a", "category", ("a", "b")), [1, MISSING, 0])
    assert one_column([2**53 + 1, None]) == (Column("a", "integer"), [2**53 + 1, MISSING])
    assert one_column([moment.date()]) == (Column("a", "date"), [1])
    assert one_column([moment]) == (Column("a", "datetime"), [86_401 * 10**6])
    assert one_column([moment.time()]) == (Column("a", "time"), [10**6])
    assert one_column([dt.timedelta(seconds=-1)]) == (Column("a", "duration"), [-(10**6)])
    for zoned in (list, pd.Series, pl.Series, pa.array):
        expected = Column("a", "datetime", utc=True), [82_801 * 10**6, MISSING]
        assert one_column(zoned([in_paris, None])) == expected
    for decimals in (list, pl.Series, pa.array):
        assert one_column(decimals([Decimal("2.5")]))[1] == float_keys(np.array([2.5])).tolist()


@pytest.mark.parametrize(
    "dtype", ["?", "i1", "u1", "i2", "u4", ">i4", "i8", "f2", "f4", ">f8", "U3"]
)
@pytest.mark.parametrize("categorical", [(), (0, 2), range(4)])
def test_a_matrix_is_read_as_its_columns_are(dtype, categorical):
    rng = np.random.default_rng(1)
    X = rng.integers(0, [2, 5, 127, 2], (5000, 4)).astype(dtype)
    X[-1, 3] = 9
    y = np.arange(len(X)) % 2
    training = encode_training(X, y, categorical=categorical)
    expected = encode_training(X.tolist(), y, categorical=categorical)
    assert training.schema == expected.schema
    assert keys(training.table) == keys(expected.table)
    assert keys(encode_for(training.schema, X)) == keys(expected.table)


@pytest.mark.parametrize("stranger", [2, 127, 128, 256, -1, -256])
def test_a_new_integer_in_a_coded_matrix_is_unseen(stranger):
    X = np.arange(5000, dtype=np.int16)[:, None] % 2
    schema = encode_training(X, X[:, 0], categorical=[0]).schema
    X[-1] = stranger
    assert keys(encode_for(schema, X))[0][-3:] == [1, 0, UNSEEN]


def test_floats_and_category_codes_are_not_copied():
    X = np.random.default_rng(2).random((100, 3), dtype=np.float32)
    assert all(np.shares_memory(c.values, X) for c in encode_training(X, [0] * 100).table.columns)
    frame = pd.DataFrame({"a": pd.Categorical(["x", "y"]), "b": [1.5, 2.5]})
    a, b = encode_training(frame, [0, 1]).table.columns
    assert np.shares_memory(a.values, frame["a"].array.codes)
    assert np.shares_memory(b.values, frame["b"].to_numpy())


def test_row_order_makes_no_difference():
    rows = [{"a": True, "b": 1}, {"b": 2.0, "a": 1, "c": "x"}, {"a": "no", "b": -0.0}, {"b": 0}]
    schemas = [
        encode_training([rows[at] for at in order], order, categorical=["b"]).schema
        for order in ([0, 1, 2, 3], [3, 2, 1, 0], [1, 0, 3, 2])
    ]
    assert len(set(map(repr, schemas))) == 1


def test_masked_and_structured_arrays():
    masked = np.ma.array([[1, 5], [2, 6]], mask=[[0, 1], [0, 0]])
    assert keys(encode_training(masked, [0, 1]).table)[1][0] == MISSING
    records = np.array(
        [(1, 2.5, "x"), (2, 0.5, "y")], dtype=[("a", "i1"), ("b", "f8"), ("c", "U1")]
    )
    assert (
        encode_training(records, [0, 1]).schema
        == encode_training({"a": [1, 2], "b": [2.5, 0.5], "c": ["x", "y"]}, [0, 1]).schema
    )


def test_other_objects_are_categories_by_their_text():
    Colour = enum.Enum("Colour", "RED BLUE")
    assert one_column(list(Colour))[0].categories == ("Colour.BLUE", "Colour.RED")
    assert one_column(pd.cut([1, 7], [0, 5, 9]))[0].categories == ("(0, 5]", "(5, 9]")
    days = [dt.date(2031, 5, 4), None]
    for column in (days, pd.to_datetime(days), pl.Series(days)):
        assert one_column(column, categorical=["a"])[0].categories == ("2031-05-04",)


def test_integers_beyond_64_bits_are_never_merged():
    hashes = np.array([2**64 - 1, 2**64 - 2], dtype=np.uint64)
    with pytest.raises(InputError, match=r"'a' holds numbers too long.*categorical"):
        one_column(hashes)
    assert one_column(hashes, categorical=[0])[0].categories == (2**64 - 2, 2**64 - 1)
    assert one_column([10**30, 1])[0].kind == "number"
    assert MISSING not in one_column(np.array([MISSING, 0]))[1]


@pytest.mark.parametrize(
    ("values", "pair"),
    [
        ([0, 1, 1, None], (0, 1)),
        ([np.nan, np.nan, 2.5, -0.0], (0, 2.5)),
        ([7] * 500 + [3], (3, 7)),
        ([0, 1] * 500 + [0.5], None),
        ([5, 5], None),
        ([1, np.inf], None),
    ],
)
def test_two_values(values, pair):
    assert one_column(values)[0].two_values == pair


@pytest.mark.parametrize(
    ("name", "values", "is_identifier"),
    [
        ("ticket", [f"t{at}" for at in range(8)], True),
        ("name", [f"t{at}" for at in range(95)] + ["t1"] * 5, True),
        ("code", list("abcde"), False),
        ("town", [f"t{at % 300}" for at in range(900)], False),
        *[(name, range(20), True) for name in ("PassengerId", "row_number", "Unnamed: 0", "ID")],
        *[(name, range(20), False) for name in ("x", "paid", "price index", "atomic number")],
        ("shop_id", [1, *range(20)], False),
        ("id", np.arange(20) / 7, False),
    ],
)
def test_identifiers(name, values, is_identifier):
    assert one_column(list(values), name)[0].identifier == is_identifier


@pytest.mark.parametrize("weight", [1, 2, 2.5])
def test_weights_do_not_hide_an_identifier(weight):
    X = {"id": range(12), "name": list("abcdefghijkl"), "n": [0, 1] * 5 + [1, 2]}
    schema = encode_training(X, ["p", "q"] * 5 + ["p", "r"], [weight] * 11 + [0]).schema
    assert [column.identifier for column in schema.columns] == [True, True, False]
    assert (schema.classes, schema.columns[2].two_values) == (("p", "q", "r"), (0, 1))


@pytest.mark.parametrize("column", [list, pl.Series, pa.array])
def test_long_whole_decimals_are_not_merged(column):
    decimals = column([Decimal(2**53), Decimal(2**53 + 1), None])
    assert one_column(decimals) == (Column("a", "integer"), [2**53, 2**53 + 1, MISSING])


def test_times_too_far_off_for_microseconds_do_not_wrap_round():
    for far in (np.array([2**62], "M8[s]"), pl.Series([2**62]).cast(pl.Datetime("ms"))):
        with pytest.raises(InputError, match="years 1 to 9999"):
            one_column(far)
        assert keys_under(Column("a", "datetime"), far)[0] > 2**61


def test_arrow_chunks_with_dictionaries_of_their_own_and_uuids():
    parts = [[f"{letter}{at}" for at in range(100)] for letter in "ab"]
    narrow = pa.chunked_array([pa.array(p, pa.dictionary(pa.int8(), pa.string())) for p in parts])
    assert one_column(narrow) == one_column(parts[0] + parts[1])
    key = uuid.UUID(int=5)
    assert one_column(pa.array([key.bytes, None], pa.uuid())) == one_column([key, None])


def test_iso_text_stands_for_a_date_or_time():
    assert keys_under(Column("a", "date"), ["1970-01-02", "1970-01-03T23:00", None]) == [
        1,
        2,
        MISSING,
    ]
    assert keys_under(Column("a", "datetime"), ["1970-01-01 00:00:01"]) == [10**6]
    assert keys_under(Column("a", "datetime", utc=True), ["1970-01-01T01:00+01:00"]) == [0]
    assert keys_under(Column("a", "time"), ["00:00:01"]) == [10**6]


@pytest.mark.parametrize(
    ("y", "classes", "target"),
    [
        (["b", "a", "b"], ("a", "b"), [1, 0, 1]),
        (np.array([700, -3, 700]), (-3, 700), [1, 0, 1]),
        (pl.Series([True, False, True]), (False, True), [1, 0, 1]),
        (pd.Categorical(["z", "x", "z"], ["z", "y", "x"]), ("x", "z"), [1, 0, 1]),
        (np.array([[2.0], [-0.0], [0.0]]), (0.0, 2.0), [1, 0, 0]),
        (["x", 3, "x"], (3, "x"), [1, 0, 1]),
    ],
)
def test_labels_keep_their_type(y, classes, target):
    training = encode_training([[0]] * 3, y)
    assert repr(training.schema.classes) == repr(classes)
    assert training.target.tolist() == target


def test_columns_are_found_by_name_or_else_by_position():
    named = encode_training({"a": [1, 2], "b": ["x", "y"]}, [0, 1])
    for X in ({"extra": [[], []], "b": ["x", "y"], "a": [1, 2]}, [[1, "x"], [2, "y"]]):
        assert keys(encode_for(named.schema, X)) == keys(named.table)
    unnamed = encode_training(pd.DataFrame([[1, "x"], [2, "y"]]), [0, 1])
    assert (unnamed.schema.named, unnamed.schema.names) == (False, ("x0", "x1"))
    assert keys(encode_for(unnamed.schema, {"p": [1, 2], "q": ["x", "y"]})) == keys(named.table)
    assert encode_for(named.schema, {"a": [[]], "b": ["x"]}, only=[1]).columns[0] is None


def test_new_rows_are_converted_to_the_columns_kind():
    codes = Column("a", "category", (1, 2))
    assert keys_under(codes, np.array([2.0, np.nan, 2.5])) == [1, MISSING, UNSEEN]
    assert keys_under(Column("a", "category", (False, True)), [1, 0]) == [1, 0]
    huge = [2.5, np.nan, np.inf, -1e300]
    assert keys_under(Column("a", "integer"), huge) == [3, MISSING, 2**63 - 1, MISSING + 1]
    assert keys_under(Column("a", "date"), pd.to_datetime(["1969-12-31 23:00", None])) == [
        -1,
        MISSING,
    ]
    assert keys_under(Column("a", "datetime"), [dt.date(1970, 1, 2)]) == [86_400 * 10**6]
    for empty in ([None], pl.Series([None], dtype=pl.String), pd.Series([pd.NaT])):
        for kind in ("number", "date", "category"):
            assert keys_under(Column("a", kind), empty) == [MISSING]


@pytest.mark.parametrize(
    ("column", "values", "message"),
    [
        (Column("a", "number"), ["1.5"], "holds '1.5', but the model was fitted on numbers"),
        (Column("a", "date"), [3.5], "holds numbers, but the model was fitted on dates"),
        (Column("a", "date"), ["01/02/2031"], "holds '01/02/2031', but .* on dates"),
        (Column("a", "duration"), ["2031-01-02"], "holds '2031-01-02', but .* on durations"),
        (Column("a", "datetime"), ["2031-01-02T10:00Z"], "has a time zone"),
        (Column("a", "category", ("007", "7")), [7], "holds 7.*such as '007'"),
        (Column("a", "category", (False, True)), ["True"], "holds 'True'.*such as False"),
        (Column("a", "datetime", utc=True), [dt.datetime(2031, 1, 1)], "no time zone"),
    ],
)
def test_a_column_of_another_type_is_refused_rather_than_misread(column, values, message):
    with pytest.raises(InputError, match=f"'a'.*{message}"):
        keys_under(column, values)


def test_a_training_table_gets_dropped_categories_back():
    X, y = {"a": ["x", "y", "z"], "b": [1, 2, 2]}, ["p", "q", "q"]
    training = encode_training(X, y, categorical=["b"])
    a, b = training.schema.columns
    model_schema = replace(training.schema, columns=(a, replace(b, categories=())))
    again = encode_training_for(model_schema, X, y)
    assert (again.schema, keys(again.table)) == (training.schema, keys(training.table))
    assert encode_training_for(model_schema, X, y, [0, 1, 1]).target.tolist() == [1, 1]
    with pytest.raises(InputError, match="'new' of 'a' was not in the table"):
        encode_training_for(model_schema, X | {"a": ["x", "y", "new"]}, y)
    with pytest.raises(InputError, match="label 'r' was not in the table"):
        encode_training_for(model_schema, X, ["p", "q", "r"])


@pytest.mark.parametrize(
    ("X", "y", "options", "message"),
    [
        ([1, 2], [0, 1], {}, "Reshape"),
        (pd.Series([1, 2]), [0, 1], {}, "single Series"),
        ("data.csv", [0, 1], {}, "read_table"),
        (io.StringIO("a,b\n1,2"), [0, 1], {}, "not every item of X is a row"),
        (sparse.eye(2).todok(), [0, 1], {}, "sparse"),
        ([[1, 2], [3]], [0, 1], {}, "Row 1 has 1 values"),
        ({"a": [1, 2], "b": [1]}, [0, 1], {}, "'b' has 1 values"),
        ({"a": "xy"}, [0, 1], {}, "single value"),
        ({"a": np.eye(2)}, [0, 1], {}, "'a' must be one column"),
        ({"a": [[1], [2]]}, [0, 1], {}, "'a' holds a list"),
        ({"a": [1j, 2]}, [0, 1], {}, "Complex"),
        ({"a": np.array([0, 10**7], "M8[D]")}, [0, 1], {}, "years 1 to 9999"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), [0], {}, "2 columns are named 'a'"),
        (np.zeros((1, MAX_COLUMNS + 1)), [0], {}, "limit is 100,000"),
        ([[1], [2]], [0], {}, "2 rows, but y has 1"),
        ([[1], [2]], np.eye(2), {}, "y has 2 columns"),
        ([[1], [2]], "play", {}, "must be a column"),
        ([[0]] * (MAX_CLASSES + 1), range(MAX_CLASSES + 1), {}, "TreeRegressor"),
        ([[1], [2]], ["a", "b"], {"task": "regression"}, "numbers only"),
        ([[1], [2]], [1, np.inf], {"task": "regression"}, "infinity"),
        ([[1], [2]], [1, None], {"task": "regression"}, "missing .* 1 of 2"),
        ([[1], [2]], [0, 1], {"sample_weight": [1, -1]}, "row 1 is -1"),
        ([[1], [2]], [0, 1], {"sample_weight": [None, 1]}, "row 0 is nan"),
        ([[1], [2]], [0, 1], {"sample_weight": [0, 0]}, "weights are zero"),
        ({"a": [1, 2]}, [0, 1], {"categorical": ["b"]}, "'b'.*are 'a'"),
        ({"a": [1, 2]}, [0, 1], {"categorical": [1]}, "column 1"),
    ],
)
def test_bad_input_gets_a_clear_error(X, y, options, message):
    with pytest.raises(InputError, match=message):
        encode_training(X, y, **options)
