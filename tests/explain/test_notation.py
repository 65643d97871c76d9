"""Figures have the digits that a reader can use."""

import pytest

from gainwood.explain.notation import Notation


@pytest.mark.parametrize(
    ("number", "shown"),
    [
        (9685099416.7449, "9,685,099,417"),
        (-113706.4584, "-113,706.5"),
        (1234.56789, "1234.568"),
        (123.456789, "123.4568"),
        (20000.0, "20,000"),
        (0.000123456, "0.0001235"),
    ],
)
def test_large_figures_are_grouped_and_lose_their_decimals(number, shown):
    assert Notation(criterion="squared_error").figure(number) == shown
