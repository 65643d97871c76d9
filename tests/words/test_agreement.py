"""Rules and reasons give what predict gives, on random trees with gaps and unseen values."""

import numpy as np
import pytest

from gainwood.model import Model
from gainwood.settings import Settings
from gainwood.tree.tree import decide
from gainwood.words.paths import Unlisted
from gainwood.words.values import show_value
from gainwood.words.why import why_rows
from support.fitting import fit_tree
from support.trees import random_columns, random_tree


def meets(condition, value):
    if value is None:
        return condition.missing
    if isinstance(condition, Unlisted):
        return value not in condition.categories
    if not condition.present:
        return False
    if condition.categories is not None:
        return value in condition.categories
    is_above = condition.above is None or value > condition.above
    return is_above and (condition.at_most is None or value <= condition.at_most)


def case(seed, algorithm):
    """A learnt tree, since merging tests relies on deeper ones being the tighter."""
    rng = np.random.default_rng(seed)
    X = random_columns(rng, 60)
    cells = zip(X["tree"], X["flag"], X["count"], strict=True)
    y = [str(flag if tree in ("oak", "elm") else (count or 0) // 4) for tree, flag, count in cells]
    settings = Settings(algorithm=algorithm, prune=algorithm == "auto" and seed > 0)
    return Model(fit_tree(X, y, settings)), *new_rows(rng)


def new_rows(rng):
    table = random_columns(rng, 80, unseen=True)
    return table, [dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True)]


@pytest.mark.parametrize("algorithm", ["id3", "auto"])
@pytest.mark.parametrize("seed", range(3))
def test_a_row_meets_exactly_one_rule_or_fallback(seed, algorithm):
    model, table, rows = case(seed, algorithm)
    rules = model.rules()
    assert len(rules) == model.get_n_leaves() > 2
    for row, node, label in zip(rows, model.apply(table), model.predict(table), strict=True):
        met = [
            (rule.node, rule.prediction)
            for rule in [*rules, *rules.fallbacks]
            if all(meets(each, row[each.column.name]) for each in rule.conditions)
        ]
        assert met == [(node, label)]


@pytest.mark.parametrize("seed", range(3))
def test_the_votes_of_c45_rules_add_up_to_the_probabilities(seed):
    model, table, rows = case(seed, "c45")
    rules, tree = model.rules(), model.tree_
    for row, expected in zip(rows, model.predict_proba(table), strict=True):
        votes = np.zeros(len(expected))
        for rule in [*rules, *rules.fallbacks]:
            factors, part = rules.missing_shares(rule), 1.0
            for each in rule.conditions:
                value = row[each.column.name]
                part *= factors.get(each.column.name, 0) if value is None else meets(each, value)
            votes += part * tree.value[rule.node]
        np.testing.assert_allclose(votes, expected, atol=1e-12)
        assert decide(votes[None]) == decide(expected[None])


@pytest.mark.parametrize("algorithm", ["id3", "c45", "auto"])
@pytest.mark.parametrize("seed", range(4))
def test_reasons_name_the_prediction_alike_for_one_row_and_for_many(seed, algorithm):
    rng = np.random.default_rng(seed)
    model = Model(random_tree(rng, random_columns(rng, 60), algorithm=algorithm))
    table, rows = new_rows(rng)
    reasons = why_rows(model.tree_, table)
    assert reasons == [model.why(row) for row in rows]
    for reason, label in zip(reasons, model.predict(table), strict=True):
        assert reason.startswith(f"{model.tree_.schema.target} = {show_value(label)}, because ")
