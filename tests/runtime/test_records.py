import pickle

import pytest

from gainwood.runtime import jit
from gainwood.runtime.records import Record


class Sum(Record):
    operation: int
    value: float


@jit.kernel
def double(record):
    return 2 * record.value


@jit.inline_kernel
def negate(record):
    return -record.value


operate = jit.switch([double, negate])


@jit.EntryPoint
def operate_on_each(records):
    for at in range(len(records)):
        records[at].value = operate(records[at].operation, records[at])


@pytest.mark.parametrize("compiled", [False, True])
def test_a_switch_calls_the_kernel_that_each_record_names(compiled):
    records = Sum.zeros(3)
    records["operation"], records["value"] = [0, 1, 0], [1.5, 2, 3]
    records = pickle.loads(pickle.dumps(records))
    with jit.forced(compiled=compiled):
        operate_on_each.sized(1)(records)
    assert records["value"].tolist() == [3, -2, 6]
