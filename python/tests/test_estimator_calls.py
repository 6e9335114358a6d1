"""The estimators with single rows, batches and frames of every kind, and with several threads."""

import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import smile_bench as sb
from river import feature_extraction, preprocessing
from smile_bench.river import Classifier as RiverClassifier


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=120)
    columns = {
        "size": rng.normal(y),
        "count": rng.poisson(1 + y),
        "colour": np.array(["red", "blue", "tan", "grey"])[
            y + (rng.random(120) < np.arange(120) / 200)
        ],
        "flag": rng.random(120) < y / 2,
    }
    X = pd.DataFrame(columns, index=np.arange(120)[::-1])
    X.iloc[::7, 0] = X.iloc[::11, 2] = None
    return X, np.array(["ant", "bee", "fly"])[y]


def test_single_rows_of_any_array_are_as_one_batch(stream):
    X, y = (stream.X[:60] * 100).round(), np.array(["ant", "bee", "fly"])[stream.y[:60]]
    classes = ["fly", "ant", "bee"]
    expected = sb.Classifier("nb").test_then_train(X, y, classes)
    for rows, labels in [
        (X, y),
        (X.tolist(), y.tolist()),
        (X.astype(np.float32), y.astype(object)),
        (X.astype(int), pd.Series(y)),
        (np.asfortranarray(X), y),
    ]:
        model = sb.Classifier("nb").partial_fit(rows[:1], labels[:1], classes)
        for at in range(1, 60):
            row = rows[at : at + 1]
            assert np.array_equal(model.predict_proba(row), expected[at : at + 1])
            assert model.predict(row) == [model.classes_[expected[at].argmax()]]
            model.partial_fit(row, labels[at : at + 1], classes)


def test_single_rows_of_any_frame_are_as_one_batch(frame):
    X, y = frame
    expected = sb.Classifier("nb").fit(X, y).predict_proba(X)
    categorical = X.astype({"colour": "category"})
    for rows in [
        X,
        X.astype(object),
        X.convert_dtypes(),
        X.convert_dtypes(dtype_backend="pyarrow"),
        categorical,
        pl.from_pandas(X),
        pl.from_pandas(categorical),
        pa.Table.from_pandas(X.set_axis(list(y))),
    ]:
        model = sb.Classifier("nb")
        for part in [*(slice(at, at + 1) for at in range(20)), slice(20, 30), slice(30, None)]:
            model.partial_fit(rows[part], y[part], ["ant", "bee", "fly"])
        assert np.array_equal(model.predict_proba(rows), expected)
        assert np.array_equal(model.predict_proba(rows[:12]), expected[:12])


def test_a_categorical_declares_the_categories_that_its_rows_lack(frame):
    X, y = frame
    X = X[["colour"]].astype("category")
    model = sb.Classifier("nb", replay=0).partial_fit(X[:1], y[:1], ["ant", "bee", "fly"])
    model.partial_fit(X[1:], y[1:])
    wider = X.assign(colour=X["colour"].cat.add_categories("pink"))
    with pytest.raises(ValueError, match="the category 'pink'"):
        model.partial_fit(wider[:1], y[:1])


def test_a_later_call_names_what_is_wrong_and_learns_nothing(frame):
    X, y = frame
    rows, numbered = X[["size", "count"]].to_numpy(), sb.read((X.reset_index(drop=True), y))
    array, named = sb.Classifier("nb").fit(rows, y), sb.Classifier("nb").fit(X, y)
    coded = sb.Classifier("nb", schema=numbered.schema).fit(numbered.X, numbered.y)
    river = RiverClassifier("nb")
    river.learn_many(X, y)
    models, row, one = [array, named, coded, river], rows[1:2], X[1:2]
    before = pickle.dumps(models)
    for call, words in [
        (lambda: array.predict(row[:, :1]), "X has 1 features"),
        (lambda: array.predict(row[0]), "Expected 2D array"),
        (lambda: array.predict(row[:0]), "0 sample"),
        (lambda: array.predict(row * 1j), "Complex"),
        (lambda: array.partial_fit(row * np.inf, ["ant"]), "`X` has -?inf"),
        (lambda: array.partial_fit(row, ["cat"]), "`y` has 'cat'"),
        (lambda: array.partial_fit(row, ["ant", "ant"]), "inconsistent numbers"),
        (lambda: array.partial_fit(row, None), "requires y"),
        (lambda: array.partial_fit(row, ["ant"], ["ant", "bee"]), "`classes` must stay"),
        (lambda: array.partial_fit(row, ["ant"], None, [-1]), "`sample_weight`"),
        (lambda: array.partial_fit(row, ["ant"], None, ["heavy"]), "`sample_weight`"),
        (lambda: coded.partial_fit([[0, 0, 4, 0]], [0]), "`X` has 4.*from 0 to 3"),
        (lambda: coded.partial_fit(numbered.X[:1], [3]), "`y` has 3"),
        (lambda: named.predict(one.iloc[:, ::-1]), "same order"),
        (lambda: named.predict(one[:0]), "0 sample"),
        (lambda: named.predict(one.to_numpy()), "`X` must be a frame"),
        (lambda: named.predict(one.assign(size=pd.Timestamp(0))), "`X`.*column 'size'"),
        (lambda: named.predict(one.assign(colour=[[]])), "`X` has .*feature 'colour'"),
        (lambda: river.learn_many(row, ["ant"]), "`X` must be a frame"),
        (lambda: river.learn_many(one[["size", "size"]], ["ant"]), "`X` has two columns"),
        (lambda: river.learn_many(one.assign(new=np.inf), ["cat"]), "`X` has inf.*'new'"),
        (lambda: river.predict_many(one.assign(size="big")), "`X` has 'big'.*'size'"),
        (lambda: river.learn_many(one, ["ant", "bee"]), "`y` has the shape"),
        (lambda: river.learn_many(one, [None]), "`y` has no label in row 0"),
        (lambda: river.learn_many(one, [["ant"]]), "`y` must hold labels"),
        (lambda: river.learn_one({}, ["ant"]), "`y` must be a label"),
        (lambda: river.learn_many(one, ["cat"], -1), "`w`"),
        (lambda: river.learn_many(one, ["cat"], [1, 1]), "`w`"),
    ]:
        with pytest.raises((TypeError, ValueError), match=words):
            call()
    assert pickle.dumps(models) == before
    with pytest.warns(UserWarning, match="X has feature names"):
        array.predict(X[["size", "count"]])


@pytest.mark.parametrize("spec", ["nb", "arf(size=2, grace_period=10)", "softmax"])
def test_rivers_mini_batches_are_as_single_rows(spec, frame):
    X, y = frame
    y, w = pd.Series(np.where(np.arange(120) == 70, "gnat", y), X.index), X["count"] / 100
    many, one = RiverClassifier(spec), RiverClassifier(spec)
    assert many.predict_proba_many(X).shape == (120, 0)
    assert many.predict_many(X).tolist() == [None] * 120
    for part, columns in [
        (slice(0), X.columns),
        (slice(1), ["size"]),
        (slice(1, 9), ["flag", "colour"]),
        (slice(9, 60), X.columns[::-1]),
        (slice(60, None), ["count", "flag"]),
    ]:
        batch = X.iloc[part][columns]
        many.learn_many(batch, y.iloc[part], w.iloc[part])
        for x, label, weight in zip(
            batch.to_dict("records"), y.iloc[part], w.iloc[part], strict=True
        ):
            one.learn_one(x, label, weight)
        for probe in [X, X[["colour"]].assign(unknown="?")]:
            rows = probe.to_dict("records")
            expected = pd.DataFrame(map(one.predict_proba_one, rows), X.index)
            assert many.predict_proba_many(probe).to_dict() == expected.to_dict()
            assert many.predict_many(probe).to_dict() == dict(
                zip(X.index, map(one.predict_one, rows), strict=True)
            )
    polars = pl.from_pandas(X)
    assert many.predict_many(polars).to_list() == many.predict_many(X).tolist()
    assert many.predict_proba_many(polars).equals(pl.from_pandas(many.predict_proba_many(X)))


@pytest.mark.parametrize("spec", ["nb", "softmax"])
def test_a_sparse_frame_lacks_the_keys_that_its_rows_would(spec, monkeypatch):
    monkeypatch.setattr("smile_bench._history._BATCH_VALUES", 200)
    draws = np.random.default_rng(3).integers(12, size=(80, 3)).tolist()
    texts = pd.Series([f"word{a} other{b} other{c}" for a, b, c in draws])
    y = pd.Series([a % 2 == 0 for a, _, _ in draws])
    many, one = (feature_extraction.BagOfWords() | RiverClassifier(spec) for _ in range(2))
    for part in [slice(3), slice(3, 10), slice(10, None)]:
        many.learn_many(texts[part], y[part])
    for text, label in zip(texts, y, strict=True):
        one.learn_one(text, label)
    assert many.predict_proba_many(texts).to_dict("records") == list(
        map(one.predict_proba_one, texts)
    )


def test_a_tree_gets_the_zeros_of_one_hot_batches():
    X = pd.DataFrame({"a": np.random.default_rng(0).choice(list("xyz"), 500)})
    pipeline = preprocessing.OneHotEncoder() | RiverClassifier("ht")
    pipeline.learn_many(X, X["a"] == "x")
    assert pipeline.predict_many(X).tolist() == (X["a"] == "x").tolist()


class Gate:
    """A method that counts its rows, and waits in one call until the test lets it go on."""

    pause = staticmethod(lambda: None)

    def __init__(self, schema, seed):
        self.counts = np.ones(schema.classes)

    def predict(self, x):
        Gate.pause()
        return self.counts

    def learn(self, x, y, weight):
        Gate.pause()
        self.counts[y] += weight


@pytest.mark.parametrize("way", ["scikit-learn", "many", "one"])
def test_only_predictions_may_overlap(way, monkeypatch):
    sb.method(Gate)
    model = sb.Classifier("gate") if way == "scikit-learn" else RiverClassifier("gate")

    def learn(category, y):
        if way == "one":
            return model.learn_one({"c": category}, y)
        X = pd.DataFrame({"c": [category]})
        return model.learn_many(X, [y]) if way == "many" else model.partial_fit(X, [y], [0, 1])

    def predict():
        if way == "one":
            return list(model.predict_proba_one({"c": "x"}).values())
        X = pd.DataFrame({"c": ["x"]})
        return np.ravel(model.predict_proba_many(X) if way == "many" else model.predict_proba(X))

    def during(first, *others):
        """Returns the exception of each other call, made while the first is inside its learner."""
        inside, done = threading.Event(), threading.Event()
        monkeypatch.setattr(Gate, "pause", lambda: inside.is_set() or (inside.set(), done.wait(30)))
        with ThreadPoolExecutor(2) as threads:
            running = threads.submit(first)
            assert inside.wait(30)
            errors = [threads.submit(other).exception() for other in others]
            done.set()
            running.result()
        return [error and "another thread" in str(error) for error in errors]

    learn("x", 0)
    learn("y", 1)
    calls = [lambda: learn("x", 0), predict, lambda: pickle.dumps(model)]
    # The new category makes a new learner, which waits while it learns the old rows again.
    assert during(lambda: learn("z", 1), *calls) == [True, True, True]
    assert during(predict, *calls) == [True, None, None]
    np.testing.assert_allclose(predict(), [2 / 5, 3 / 5])
