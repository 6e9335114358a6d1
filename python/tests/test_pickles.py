"""A pickled model opens whole in every later release."""

import lzma
import pickle
import pickletools
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import smile_bench as sb
from smile_bench import _engine
from smile_bench.river import Classifier as RiverClassifier
from support import Centroid

FIXTURES = Path(__file__).with_name("fixtures")
PICKLES = [path.name for path in FIXTURES.glob("*.pickle.xz")]


def rounded(votes):
    """An earlier release's votes, up to the rounding of the networks' single precision."""
    return [pytest.approx(vote, abs=1e-5, rel=0) for vote in votes]


def go_on(model, X, y):
    if isinstance(model, sb.Classifier):
        return model.test_then_train(np.array(X), y).tolist()
    votes = []
    for row, label in zip(X, y, strict=True):
        votes.append(list(model.predict_proba_one(dict(enumerate(row))).values()))
        model.learn_one(dict(enumerate(row)), label)
    return votes


@pytest.mark.parametrize("make", [sb.Classifier, RiverClassifier])
def test_every_method_goes_on_from_its_pickle_with_the_same_bits(make, stream):
    sb.method(Centroid)
    X, y = stream.X.tolist(), stream.y.tolist()
    for spec in {*_engine.builtin_methods(), "ob(base=centroid, size=2)"} - {"external"}:
        model = pickle.loads(pickle.dumps(make(spec)))
        go_on(model, X[:450], y[:450])
        copy = pickle.loads(pickle.dumps(model))
        assert go_on(copy, X[450:], y[450:]) == go_on(model, X[450:], y[450:]), spec


@pytest.mark.parametrize("file", sorted({"layout-2.pickle.xz", *PICKLES}))
def test_the_pickles_of_each_release_go_on_as_they_did_then(file):
    stored = pickle.loads(lzma.decompress((FIXTURES / file).read_bytes()))
    assert len(stored["models"]) > 25
    for pickled, expected in stored["models"]:
        model = pickle.loads(pickled)
        found = go_on(model, stored["X"], stored["y"])[::10]
        assert found == rounded(expected), model


def test_pickled_parts_go_on_as_they_did_then():
    stored = pickle.loads(lzma.decompress((FIXTURES / "format-2.pickle.xz").read_bytes()))
    pickled, votes, means = stored["parts"]
    pool, detectors = pickle.loads(pickled)
    pool.append(pool[1].spec)
    pool.learn_many(stored["X"], stored["y"])
    for label in stored["y"]:
        detectors.update([label] * len(detectors))
    assert pool.predict(stored["X"][-1]).tolist() == rounded(votes)
    assert detectors.mean.tolist() == means


def test_a_pickle_of_format_1_keeps_its_defaults_and_rules_when_it_is_built_anew():
    stored = pickle.loads(lzma.decompress((FIXTURES / "growing-format-1.xz").read_bytes()))
    for pickled, expected in stored["river"]:
        model = pickle.loads(pickle.dumps(pickle.loads(pickled)))
        for x, y, w in stored["rows"]:
            model.learn_one(x, y, w)
        found = [model.predict_proba_one(x) for x, _, _ in stored["rows"][::20]]
        assert found == rounded(expected), model

    pickled, expected = stored["scikit-learn"]
    model, frame = pickle.loads(pickled), pd.DataFrame([x for x, _, _ in stored["rows"]])
    known = frame.loc[frame["c"] != "z", ["a", "c"]]
    model.partial_fit(known, known["a"] > 0, sample_weight=np.full(len(known), 0.1))
    assert model.predict_proba(known).tolist() == rounded(expected)
    with pytest.raises(ValueError, match="the category 'z'"):
        model.partial_fit(frame[["a", "c"]], frame["a"] > 0)


def test_a_pickle_keeps_the_rows_that_a_later_category_needs():
    frame = pd.DataFrame({"a": np.arange(40.0), "c": ["y", "z"] * 10 + ["x", "y"] * 10})
    y, weights = np.arange(40) % 2, np.linspace(1e-4, 1e-3, 40)
    first = sb.Classifier("mlp").fit(frame[:20], y[:20], weights[:20])
    copy = pickle.loads(pickle.dumps(first)).partial_fit(frame[20:], y[20:], None, weights[20:])
    whole = sb.Classifier("mlp").fit(frame, y, weights)
    assert np.array_equal(copy.predict_proba(frame), whole.predict_proba(frame))


@pytest.mark.parametrize("make", [sb.Classifier, RiverClassifier])
def test_a_pickle_names_no_private_module_and_a_newer_one_is_refused(make, stream):
    model = make("nb")
    go_on(model, stream.X.tolist(), stream.y.tolist())
    texts = {
        text for _, text, _ in pickletools.genops(pickle.dumps(model)) if isinstance(text, str)
    }
    assert not any(text.startswith("smile_bench._") for text in texts)
    state = model.__getstate__() | {"release": "9.1"}
    with pytest.raises(ValueError, match=r"pickle format 9, from smile-bench 9\.1.*upgrade"):
        make().__setstate__(state | {"format": 9})
    with pytest.raises(ValueError, match="learner layout 7"):
        make().__setstate__(state | {"model": state["model"] | {"layout": 7}})
    with pytest.raises(ValueError, match="learner layout 1.*train the model again"):
        make().__setstate__(state | {"model": state["model"] | {"layout": 1}})
    with pytest.raises(ValueError, match="cannot be read"):
        make().__setstate__(state | {"model": state["model"] | {"learner": b"cut"}})
