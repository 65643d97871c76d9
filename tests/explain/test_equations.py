import math

import numpy as np
import pytest

from gainwood.explain.document import Derivation, Fraction, Power
from support.explained import (
    CRITERIA,
    LEARNERS,
    explained,
    mixed_table,
    words,
)


def value_of(factor):
    if isinstance(factor, str):
        first, *subtracted = factor.strip("()").split(" - ")
        return float(first) - sum(map(float, subtracted))
    if isinstance(factor, Power):
        return value_of(factor.base) ** float(factor.exponent)
    if isinstance(factor, Fraction):
        return value_of(factor.numerator) / value_of(factor.denominator)
    return math.log(value_of(factor.argument), math.e if factor.base == "e" else float(factor.base))


def sides_of(equation):
    sides = []
    for term in equation.terms:
        if term.sign.startswith("="):
            sides.append(0.0)
        sides[-1] += math.prod(map(value_of, term.factors)) * (-1 if "-" in term.sign else 1)
    return sides


@pytest.mark.parametrize("learner", LEARNERS | CRITERIA)
@pytest.mark.parametrize(("base", "mean_weight"), [(2, None), ("e", 3), (10, 0.01)])
def test_every_printed_equation_is_true(learner, base, mean_weight):
    settings = {**(LEARNERS | CRITERIA)[learner], "max_depth": 3}
    X, y = mixed_table(settings)
    weights = mean_weight and np.random.default_rng(1).integers(0, 5, len(y)) * mean_weight / 2
    document = explained(X, y, settings, weights, base=base, digits=10, full=True).document
    blocks = [block for section in document.sections for block in section.blocks]
    equations = [e for block in blocks if isinstance(block, Derivation) for e in block.equations]
    assert len(equations) > 50
    for equation in equations:
        sides = sides_of(equation)
        assert len(sides) > 1 or sides == [0], equation
        assert sides == pytest.approx([sides[-1]] * len(sides), abs=1e-5), equation


def test_gain_and_unit():
    X, y = {"sky": ["sun", "sun", "fog", "fog", "fog"]}, ["yes", "yes", "yes", "no", "no"]
    text = words(X, y, LEARNERS["id3"], digits=3)
    assert "in bits" in text
    assert "remainder = 3/5·0.918 + 2/5·0 = 0.551 gain = 0.971 - 0.551 = 0.420" in text
    assert "-2/5·ln(2/5) - 3/5·ln(3/5) = 0.6730" in words(X, y, LEARNERS["id3"], base="e")


def test_variances_keep_their_decimals_so_that_a_table_lines_up():
    text = words({"x": list("aabb")}, [0, 1, 4, 6], {**LEARNERS["greedy"], "task": "regression"})
    assert "gain = 5.6875 - 0.6250 = 5.0625" in text


@pytest.mark.parametrize(("learner", "count"), [("c45", "19"), ("greedy", "at most 19")])
def test_only_c45_claims_to_have_counted_the_splits(learner, count):
    X, y = {"x": list(range(20))}, list("n" * 10 + "y" * 10)
    settings = {**LEARNERS[learner], "min_samples_leaf": 1}
    assert f"(splits on offer: {count})" in words(X, y, settings, node=0)


def test_each_criterion_has_its_formula():
    X = {"x": list("aabb")}
    assert "Gini = 1 - (3/4)^2 - (1/4)^2 = 0.3750" in words(X, list("nnny"), CRITERIA["gini"])
    assert "error = 1 - 2/4 = 0.5000" in words(X, list("nnyy"), CRITERIA["error"])
    text = words(X, [1, 1, 2, 4], CRITERIA["poisson"])
    assert "deviance = 6.9315/4 - 2·ln(2) = 0.3466" in text


def test_the_correction_for_very_many_groupings_has_its_formula():
    X, y = {"x": [f"c{at % 60}" for at in range(720)]}, [at % 7 > 2 for at in range(720)]
    assert "·log2(2^59) =" in words(X, y, LEARNERS["greedy"], node=0)
