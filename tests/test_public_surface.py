"""What users call is typed, so that a checker finds their slips, and documented."""

import inspect
import re
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest

import gainwood as gw
from gainwood.export.dialects import DIALECTS, DialectName

ROOT = Path(__file__).parent.parent
ESTIMATORS = [getattr(gw, name) for name in gw.__all__ if hasattr(getattr(gw, name), "fit")]
METHODS = {
    method.__qualname__: method
    for estimator in ESTIMATORS
    for name, method in inspect.getmembers(estimator, inspect.isfunction)
    if not name.startswith("_") and method.__module__.startswith("gainwood.")
}
FUNCTIONS = {
    name: getattr(gw, name) for name in gw.__all__ if inspect.isfunction(getattr(gw, name))
}
RIGHT = [
    "import gainwood as gw",
    "model = gw.TreeClassifier(search='greedy', class_weight='balanced').fit([[0]], [0])",
    "picture: str = model.to_svg(max_depth=3, direction='right') + gw.__version__",
    "gw.load('model.json').to_sql('postgres', output='leaf')",
]
SLIPS = [
    "gw.TreeClasifier()",
    "gw.TreeClassifier(search='gredy')",
    "gw.TreeClassifier(class_weight='balance')",
    "model.to_svg(max_dpeth=3)",
    "model.to_png(direction='up')",
    "model.to_sql('postgers')",
    "model.explain([[0]], [0], lang='xx')",
]


def documented_parameters(thing):
    section = re.search(r"^Parameters\n-+\n(.*?)(?:\n\n|\Z)", inspect.getdoc(thing), re.M | re.S)
    entries = re.findall(r"^(\w[\w, ]*?)(?: :.*)?$", section[1] if section else "", re.M)
    return {name for entry in entries for name in entry.split(", ")}


def test_mypy_rejects_each_slip_and_nothing_else(tmp_path):
    script = tmp_path / "script.py"
    script.write_text("\n".join(RIGHT + SLIPS))
    # In the checkout, mypy can use the cache that checking the source left.
    done = subprocess.run(
        [sys.executable, "-m", "mypy", "src", script], cwd=ROOT, capture_output=True, text=True
    )
    rejected = {int(line) for line in re.findall(r"script\.py:(\d+): error", done.stdout)}
    assert [(RIGHT + SLIPS)[line - 1] for line in sorted(rejected)] == SLIPS, done


@pytest.mark.parametrize("name", METHODS | FUNCTIONS)
def test_a_function_or_method_names_types_and_documents_its_parameters(name):
    function = (METHODS | FUNCTIONS)[name]
    signature = inspect.signature(function)
    parameters = [each for each in signature.parameters.values() if each.name != "self"]
    assert all(each.kind != each.VAR_KEYWORD for each in parameters)
    assert all(each.annotation is not each.empty for each in parameters)
    assert documented_parameters(function) == {each.name for each in parameters}
    if signature.return_annotation is not None:
        assert "\nReturns\n-------\n" in inspect.getdoc(function)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_an_estimator_documents_its_parameters(estimator):
    assert documented_parameters(estimator) == set(estimator().get_params())


def test_the_type_of_a_dialect_lists_the_real_ones():
    assert get_args(DialectName) == tuple(DIALECTS)
