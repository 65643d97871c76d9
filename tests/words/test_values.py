import datetime as dt

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gainwood.words.values import (
    display_width,
    printable,
    show_count,
    show_estimate,
    show_number,
    show_rate,
    show_share,
    show_value,
)


@given(st.floats(allow_nan=False))
def test_a_number_reads_back_as_itself(number):
    assert float(show_value(number)) == number
    assert float(show_number(number).replace(",", "")) == number


@given(st.text())
def test_any_text_is_one_visible_line(text):
    shown = show_value(text)
    assert shown.splitlines() == [shown]
    assert shown == shown.strip()
    assert "\x1b" not in shown


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (True, "true"),
        (np.False_, "false"),
        (75.0, "75"),
        (-0.0, "0"),
        (0.0015, "0.0015"),
        (2**53 + 1, "9007199254740993"),
        ("007", "007"),
        ("", '""'),
        (" a", '" a"'),
        (r"C:\new", r"C:\new"),
        (dt.datetime(2031, 5, 4, 10), "2031-05-04 10:00:00"),
        (dt.timedelta(seconds=-2), "-0:00:02"),
    ],
)
def test_values(value, shown):
    assert show_value(value) == shown


def test_control_characters_are_spelled_out():
    assert printable("a\n\x1b[31m\u202e晴") == r"a\n\x1b[31m\u202e晴"


def test_rounded_figures_do_not_mislead():
    assert [show_count(x) for x in (1200, 2.5, 0.004, 100)] == ["1,200", "2.5", "0.004", "100"]
    assert [show_share(x) for x in (0, 1e-5, 0.75, 0.99999, 1)] == [
        "0%",
        "<0.1%",
        "75%",
        ">99.9%",
        "100%",
    ]
    assert [show_estimate(x) for x in (22.5328, 206855.8, 3e-9)] == ["22.53", "206,856", "3e-09"]
    assert show_estimate(1000.01234, spread=0.002) == "1,000.0123"
    rates = [show_rate(x) for x in (0, 0.00034, 0.005, 0.04, 0.99999)]
    assert rates == ["0%", "0.034%", "0.50%", "4.0%", ">99.9%"]
    assert display_width("晴a") == 3
