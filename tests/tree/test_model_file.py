import copy
import datetime as dt
import json
from dataclasses import fields
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import gainwood as gw
from gainwood.errors import InputError
from gainwood.limits import MAX_MODEL_BYTES
from gainwood.model import Model
from gainwood.runtime.jit import forced
from gainwood.tree import model_file
from gainwood.words.paths import Paths
from support.trees import random_columns, random_tree

KINDS = [{"algorithm": "auto"}, {"algorithm": "c45"}, {"task": "regression"}]


def sample_tree(seed=0, **kind):
    rng = np.random.default_rng(seed)
    return random_tree(rng, random_columns(rng, 200), **kind)


def read(document):
    return model_file.from_json(json.dumps(document).encode())


@pytest.mark.parametrize("kind", [*KINDS, {"n_splits": 0}])
@pytest.mark.parametrize("seed", range(4))
def test_a_tree_comes_back_exactly(tmp_path, kind, seed):
    tree = sample_tree(seed, **kind)
    model_file.save(tree, tmp_path / "model.json")
    loaded = model_file.load(tmp_path / "model.json")
    assert (loaded.schema, loaded.settings) == (tree.schema, tree.settings)
    for field in fields(tree.nodes):
        expected = getattr(tree.nodes, field.name)
        np.testing.assert_array_equal(getattr(loaded.nodes, field.name), expected, strict=True)
    np.testing.assert_array_equal(loaded.value, tree.value, strict=True)
    np.testing.assert_array_equal(loaded.decision, tree.decision, strict=True)


def test_a_file_of_format_1_still_gives_its_answers():
    model = gw.load(Path(__file__).parent / "models" / "format-1.json")
    rows = [
        ("sun", 0.45, None),
        ("sun", 0.46, None),
        ("sun", None, None),
        ("晴れ", 0.1, dt.date(2031, 5, 5)),
        ("晴れ", 0.1, dt.date(2031, 5, 6)),
        ("hail", 0.1, None),
    ]
    assert isinstance(model, gw.ID3Classifier)
    assert model.predict(rows).tolist() == ["walk", "stay", "run", "run", "walk", "stay"]
    assert model.predict_proba(rows)[-1].tolist() == [0.3, 0.4, 0.3]


@pytest.mark.parametrize(
    "kind", [gw.ID3Classifier, gw.C45Classifier, gw.TreeClassifier, gw.TreeRegressor]
)
@pytest.mark.parametrize("scale", [1e-30, 3, 1e30])
def test_the_checks_pass_what_the_learners_make(kind, scale):
    rng = np.random.default_rng(0)
    X, y = random_columns(rng, 120), rng.integers(0, 3, 120)
    content = model_file.to_json(kind().fit(X, y, scale * rng.random(120) ** 8).tree_)
    assert model_file.to_json(model_file.from_json(content)) == content


def test_a_file_saved_again_by_an_editor_still_loads():
    content = model_file.to_json(sample_tree())
    edited = json.dumps(json.loads(content), indent=4, sort_keys=True).replace("\n", "\r\n")
    assert model_file.to_json(model_file.from_json(edited.encode("utf-8-sig"))) == content


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "damaged"),
        (b"a,b\n1,2\n", "not a gainwood model"),
        (b"\x80\x04pickle", "not a gainwood model"),
        (b'{"name": "other"}', "not a gainwood model"),
        (b'{"format": "gainwood-tree", "version": 3, "forest": []}', "version 3.*Upgrade"),
        (b'{"format": "gainwood-tree", "version": 1}', "missing required field"),
        (b'{"format": "\xff"}', "damaged"),
        (b'{"x": ' + b"[" * 1_000_000, "nested too deeply"),
        (model_file.to_json(sample_tree())[:-40], "truncated"),
    ],
    ids=range(9),
)
def test_other_files_are_refused_by_name(tmp_path, content, message):
    (tmp_path / "bad.json").write_bytes(content)
    with pytest.raises(InputError, match=f"bad.json.*{message}"):
        model_file.load(tmp_path / "bad.json")


def test_a_file_over_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.json").open("wb") as stream:
        stream.truncate(MAX_MODEL_BYTES + 1)
    with pytest.raises(InputError, match="too large"):
        model_file.load(tmp_path / "huge.json")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"children": [0, 1]}, "cycle"),
        ({"column": "nowhere"}, "not in the schema"),
        ({"missing_branch": 99}, "no such branch"),
        ({"counts": [0, 0, 0]}, "all zero"),
        ({"counts": [1, 1, 1]}, "more rows"),
        ({"counts": [-1, 1, 1]}, ">= 0"),
        ({"probabilities": [0.5, 0.5, 0.5]}, "add up to 1"),
        ({"probabilities": [1]}, "length"),
        ({"prediction": "z"}, "one of the classes"),
    ],
)
def test_damage_is_named(change, message):
    document = json.loads(model_file.to_json(sample_tree(algorithm="c45")))
    document["nodes"][0].update(change)
    with pytest.raises(InputError, match=message):
        read(document)


def places(value):
    """Every (container, key) in a JSON value."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


@pytest.mark.parametrize("kind", KINDS)
def test_a_mutated_file_gives_a_clear_error_or_a_working_model(kind):
    rng = np.random.default_rng(0)
    original = json.dumps(json.loads(model_file.to_json(sample_tree(n_splits=7, **kind))))
    odd = [None, True, -1, 0, 1, 2, 2**31, 2**63, 10**400, 0.5, 1e308, 5e-324, "", "leaf", [], {}]
    frame = pl.DataFrame(random_columns(rng, 8, unseen=True))
    n_loaded = 0
    for _ in range(700):
        document = json.loads(original)
        spots = list(places(document))
        (holder, key), (donor, other) = (spots[at] for at in rng.integers(len(spots), size=2))
        if rng.random() < 0.2:
            del holder[key]
        else:
            is_odd = rng.random() < 0.6
            holder[key] = odd[rng.integers(len(odd))] if is_odd else copy.deepcopy(donor[other])
        try:
            model = Model(read(document))
            with forced(compiled=False):  # Python checks every index.
                answers = model.predict(frame)
        except InputError:
            continue
        n_loaded += 1
        assert answers[0] == model.predict_one(frame[:1])
        paths = Paths(model.tree_)
        assert all(paths[node] for node in range(1, len(model.tree_.nodes)))
        assert np.isfinite(model.feature_importances_).all()
    assert 20 < n_loaded < 400


def test_text_that_is_not_unicode_is_refused_and_the_old_file_kept(tmp_path):
    (tmp_path / "model.json").write_text("earlier")
    tree = random_tree(np.random.default_rng(0), {"a": ["x", "\udce9", "x"]})
    with pytest.raises(InputError, match="not valid Unicode"):
        model_file.save(tree, tmp_path / "model.json")
    assert (tmp_path / "model.json").read_text() == "earlier"
