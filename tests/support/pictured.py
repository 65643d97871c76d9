"""Fitted trees for the tests of pictures and reports."""

import base64
import gzip
import json
import re

import numpy as np
import polars as pl
from msgspec.structs import replace

from gainwood.settings import Settings
from support.fitting import fit_tree

LEARNERS = {
    "default": Settings(search="greedy", prune=False),
    "id3": Settings(algorithm="id3"),
    "c45": Settings(algorithm="c45", prune=False, min_samples_leaf=1),
    "regression": Settings(task="regression", search="greedy", prune=False),
}
AWKWARD_TEXTS = [
    "</script><script>throw 1</script>",
    "<img src=x onerror=alert(1)>",
    "a_b%$&",
    "O'Hara",
    '6" pipe',
    "net\nweight",
    "\x1b[31mred",
    "C:\\new",
    "&lt;]]>",
    "{{7*7}}",
    "возраст",
    "晴れ",
]


def weather(examples, learner="id3"):
    """The tree, X and y of the textbook's table."""
    table = pl.read_csv(examples / "weather.csv")
    X, y = table.drop("play"), table["play"]
    return fit_tree(X, y, LEARNERS[learner]), X, y


def awkward(learner, name):
    """The tree, X and y of a table whose column, target, values and labels are awkward text."""
    values = AWKWARD_TEXTS * 3
    numbers = [float(AWKWARD_TEXTS.index(value)) for value in values]
    X = pl.DataFrame({name: values})
    y = pl.Series(name + "?", numbers if learner == "regression" else values)
    return fit_tree(X, y, LEARNERS[learner]), X, y


def noisy(n_rows, learner="id3", **settings):
    """The tree, X and y of a table with numbers, categories, gaps and some signal."""
    rng = np.random.default_rng(0)
    size, age = rng.normal(size=n_rows).round(3), rng.integers(18, 80, n_rows)
    town = rng.choice(["Oslo", "Lima", "Kyiv", "Pune"], n_rows)
    score = size + (age > 40) + (town == "Lima") + rng.normal(size=n_rows)
    size[rng.random(n_rows) < 0.1] = np.nan
    X = pl.DataFrame({"size": size, "age": age, "town": town})
    y = pl.Series("score", score if learner == "regression" else np.where(score > 1, "high", "low"))
    return fit_tree(X, y, replace(LEARNERS[learner], **settings)), X, y


def unpacked(page):
    """The data that a report holds for its script."""
    return json.loads(gzip.decompress(base64.b64decode(re.search('id="data">(.*?)<', page)[1])))
