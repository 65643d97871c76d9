"""An estimator outlives its release in a pickle, and passes through skops."""

import copy
import pickle
import pickletools
from pathlib import Path

import numpy as np
import pytest
from sklearn.pipeline import make_pipeline

import gainwood as gw
from gainwood.tree import model_file

ESTIMATORS = [getattr(gw, name) for name in gw.__all__ if hasattr(getattr(gw, name), "fit")]
X = {"sky": ["sun", "fog", None, "sun"] * 5, "wind": [3.5, 21.0, 4.0, 30.0] * 5}
y = np.array([0, 1, 1, 2] * 5, np.int8)


def assert_same(again, model):
    assert (type(again), again.get_params()) == (type(model), model.get_params())
    assert vars(again).keys() == vars(model).keys()
    np.testing.assert_array_equal(again.predict(X), model.predict(X), strict=True)
    assert again.to_text() == model.to_text()


@pytest.mark.parametrize("kind", ESTIMATORS)
def test_a_pickle_names_nothing_of_gainwood_but_the_public_class(kind):
    model = kind().fit(X, y)
    content = pickle.dumps(model, protocol=2)  # This protocol spells out each name.
    names = [name for code, name, _ in pickletools.genops(content) if code.name == "GLOBAL"]
    assert [name for name in names if "gainwood" in name] == [f"gainwood {kind.__name__}"]
    assert_same(pickle.loads(content), model)
    assert_same(copy.deepcopy(model), model)


def test_a_pickle_of_an_earlier_format_opens():
    path = Path(__file__).parent / "tree" / "models" / "format-1.json"
    earlier, again = gw.load(path), object.__new__(type(gw.load(path)))
    again.__setstate__(earlier.__getstate__() | {"_model": path.read_text("utf-8")})
    assert again.to_text() == earlier.to_text()


def test_a_pickle_of_bare_arrays_is_refused_with_the_remedy():
    with pytest.raises(gw.InputError, match=r"save\(\)"):
        gw.TreeClassifier().__setstate__({"_fitted": object()})


def test_a_tree_that_no_file_can_hold_is_still_pickled(monkeypatch):
    model = gw.ID3Classifier().fit(X, y)
    monkeypatch.setattr(model_file, "MAX_MODEL_BYTES", 10)
    assert_same(pickle.loads(pickle.dumps(model)), model)


@pytest.mark.parametrize("kind", ESTIMATORS)
def test_skops_needs_to_trust_only_the_public_class(kind):
    import skops.io

    pipeline = make_pipeline(kind()).fit(X, y)
    content, trusted = skops.io.dumps(pipeline), [f"gainwood.{kind.__name__}"]
    assert skops.io.get_untrusted_types(data=content) == trusted
    assert_same(skops.io.loads(content, trusted=trusted)[0], pipeline[0])


@pytest.mark.parametrize("given", [{"costs": {(True, False): 3}}, {"class_weight": {False: 3}}])
def test_skops_keeps_parameters_whose_keys_are_not_text(given):
    import skops.io

    model = gw.TreeClassifier(**given)
    for each in (model, copy.copy(model).fit({"x": [1, 2] * 9}, [True, False] * 9)):
        again = skops.io.loads(skops.io.dumps(each), trusted=["gainwood.TreeClassifier"])
        assert again.get_params() == model.get_params()
