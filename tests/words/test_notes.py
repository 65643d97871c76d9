"""The notes under a printed tree fit a terminal."""

import numpy as np
import pytest

import gainwood as gw
from gainwood.words.values import LINE_WIDTH, display_width


@pytest.mark.parametrize("lang", ["en", "ru", "zh"])
def test_a_long_note_is_wrapped(lang):
    model = gw.TreeClassifier().fit({"x": np.arange(40) // 2 * 0.5}, ["a", "b"] * 20)
    text = model.to_text(lang=lang)
    assert "prune=False" in text
    assert max(map(display_width, text.splitlines())) <= LINE_WIDTH
