"""However a table is partitioned, it gives the tree that it gives in memory."""

import dask
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_regressor

import gainwood as gw
from gainwood.cluster import source
from gainwood.engine.shards import Gather
from gainwood.tree.tree import Outcome
from support.partitions import assert_same_tree, in_partitions, mixed_table

N_ROWS = 3000
CUTS = [0, 1, 700, 700, 2100]
LEARNERS = {
    "id3": gw.ID3Classifier(),
    "id3 with variants": gw.ID3Classifier(divide_missing=True, empty_branches=True, max_depth=4),
    "c45": gw.C45Classifier(),
    "c45 unpruned": gw.C45Classifier(prune=False),
    "cart": gw.CARTClassifier(ccp_alpha=0.001),
    "cart by error": gw.CARTClassifier(criterion="error"),
    "cart regression": gw.CARTRegressor(max_depth=6),
    "greedy": gw.TreeClassifier(search="greedy"),
    "greedy in full": gw.TreeClassifier(prune=False, min_samples_leaf=0.002),
    "greedy with costs": gw.TreeClassifier(search="greedy", costs={("top", "low"): 7}),
    "regression": gw.TreeRegressor(search="greedy", max_leaves=40),
}


@pytest.fixture(autouse=True)
def small_tasks():
    with dask.config.set({"gainwood.rows-in-memory": 700}):
        yield


def fit_both_ways(learner, frame, cuts, weighted=False):
    target = "amount" if is_regressor(learner) else "label"
    frame = frame.drop(columns={"amount", "label"} - {target}, errors="ignore")
    X = frame.drop(columns=[target, "w"], errors="ignore")
    whole = clone(learner).fit(X, frame[target], frame["w"] if weighted else None)
    parted = clone(learner).fit(in_partitions(frame, cuts), target, "w" if weighted else None)
    assert_same_tree(parted.tree_, whole.tree_)
    return parted.tree_


@pytest.mark.parametrize("name", LEARNERS)
def test_sorted_rows_with_gaps_and_empty_partitions(name):
    # Sorted so, some partitions lack classes and categories, and the last has no colour at all.
    frame = mixed_table(N_ROWS).sort_values(["colour", "label", "x"])
    assert len(fit_both_ways(LEARNERS[name], frame, [*CUTS, N_ROWS - 50]).nodes) > 10


@pytest.mark.parametrize("name", ["c45", "greedy with costs", "regression"])
@pytest.mark.parametrize("scale", [1, 0.01, 70.3])
def test_weights(name, scale):
    weights = np.random.default_rng(1).integers(0, 4, N_ROWS) * scale
    weights[:100], weights[100:700] = 0, 1
    frame = mixed_table(N_ROWS, seed=1, gaps=0).assign(w=weights)
    fit_both_ways(LEARNERS[name], frame, [100, 700], weighted=True)


@pytest.mark.parametrize(("seed", "gaps"), [(18, 0), (20, 0.05)])
def test_raising_at_nodes_that_span_partitions(seed, gaps):
    frame = mixed_table(600, seed, gaps).drop(columns="town")
    with dask.config.set({"gainwood.rows-in-memory": 60}):
        nodes = fit_both_ways(gw.C45Classifier(confidence=0.05), frame, [250]).nodes
    assert (nodes.weight[nodes.outcome == Outcome.RAISED] > 60).any()


def test_values_that_repeat_across_a_large_partition():
    frame = mixed_table(9000, gaps=0.02)
    frame["x"] = frame["x"].round(2)
    with dask.config.set({"gainwood.rows-in-memory": 4000}):
        fit_both_ways(gw.C45Classifier(max_depth=3), frame, [6000])
        fit_both_ways(gw.TreeClassifier(search="greedy", max_depth=3), frame, [6000])


@pytest.mark.parametrize("learner", [gw.C45Classifier, gw.ID3Classifier])
def test_a_pass_fetches_no_more_than_its_allowance(learner, monkeypatch):
    ask, fetched = source.DaskSource.ask, []

    def counting_ask(self, questions):
        answers = ask(self, questions)
        if isinstance(questions[0], Gather):
            fetched.append(sum(len(keys) for keys, _ in answers))
        return answers

    monkeypatch.setattr(source.DaskSource, "ask", counting_ask)
    monkeypatch.setattr(source, "_FETCHED_AT_ONCE", 1)
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.random((6000, 2)), columns=["x", "z"])
    frame["label"] = frame["x"] + frame["z"] + rng.normal(size=len(frame)) > 1
    fit_both_ways(learner(max_depth=3), frame, [2500])
    # A run ends with the bin that passes the allowance.
    assert 500 < max(fetched) < 900


def test_identifiers_and_long_integers_are_judged_on_the_whole_table():
    rows = np.arange(N_ROWS)
    frame = mixed_table(N_ROWS).assign(
        order_id=rows * 3,
        customer_id=rows % 1500,
        town=[f"t{row % 1500}" for row in rows],  # All different within each partition.
        name=[f"n{row}" for row in rows],
        long=np.where(rows < 1500, rows, 2**53 + rows % 7),
    )
    columns = fit_both_ways(LEARNERS["greedy"], frame, [1500]).schema.columns
    identifiers = [column.name for column in columns if column.identifier]
    assert identifiers == ["order_id", "customer_id", "name"]
    assert columns[-1].kind == "integer"


def test_a_table_of_one_tasks_size_gets_the_default_search():
    fit_both_ways(gw.TreeClassifier(), mixed_table(200), [50, 120])


def test_a_misspelt_label_is_refused_as_in_memory():
    parted = in_partitions(mixed_table(N_ROWS).drop(columns="amount"), CUTS)
    with pytest.raises(gw.InputError, match="costs names the label 'Top'"):
        gw.TreeClassifier(costs={("Top", "low"): 7}).fit(parted, "label")


def test_the_ranking_is_the_same():
    frame = mixed_table(N_ROWS).drop(columns="amount")
    whole = gw.rank_columns(frame.drop(columns="label"), frame["label"])
    parted = gw.rank_columns(in_partitions(frame, CUTS), "label")
    for ours, theirs in zip(parted.records(), whole.records(), strict=True):
        assert ours.pop("threshold") == theirs.pop("threshold")
        assert ours == pytest.approx(theirs, abs=1e-12)
