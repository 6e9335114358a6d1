"""Our learners in scikit-learn and in River."""

import itertools

import numpy as np
import pandas as pd
import polars as pl
import pytest
import smile_bench as sb
from river import (
    checks,
    datasets,
    evaluate,
    feature_extraction,
    linear_model,
    metrics,
    neighbors,
    preprocessing,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.utils.estimator_checks import check_estimator
from smile_bench.river import Classifier as RiverClassifier
from support import command_probabilities, probabilities

SPECS = ["ht(grace_period=20)", "arf(size=5)", "smile_ga(layers=2, chunk_size=100, population=5)"]


@pytest.fixture
def mixed():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"size": rng.normal(size=500), "colour": rng.choice(["red", "blue", "tan"], 500)}
    )
    frame["class"] = np.where((frame["size"] > 0) ^ (frame["colour"] == "red"), "bee", "ant")
    frame.loc[::7, "size"] = frame.loc[::11, "colour"] = None
    frame.to_parquet("mixed.parquet")
    return frame


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("spec", ["nb", "arf", "ht", "kue", "smile_ga"])
def test_scikit_learns_checks_pass(spec):
    by_order = {"check_sample_weight_equivalence_on_dense_data": "It shuffles the rows."}
    check_estimator(sb.Classifier(spec), expected_failed_checks={} if spec == "nb" else by_order)


@pytest.mark.parametrize("spec", ["arf(size=3)", "ht"])
def test_rivers_checks_pass(spec):
    checks.check_estimator(RiverClassifier(spec))


@pytest.mark.parametrize("spec", SPECS)
def test_both_give_the_commands_probabilities(spec, mixed):
    expected = command_probabilities("mixed.parquet", spec, "--seed", "5")
    X, y, stream = mixed.drop(columns="class"), mixed["class"], sb.read(mixed)
    for features in [X, pl.from_pandas(X), X.astype({"colour": "category"})]:
        assert np.array_equal(sb.Classifier(spec, seed=5).test_then_train(features, y), expected)
    model = sb.Classifier(spec, 5, schema=stream.schema, threads=1)
    assert np.array_equal(model.test_then_train(stream.X[:1], stream.y[:1]), expected[:1])
    model.partial_fit(stream.X[1:333], stream.y[1:333])
    assert np.array_equal(model.predict_proba(stream.X[333:334]), expected[333:334])
    assert np.array_equal(model.test_then_train(stream.X[333:], stream.y[333:]), expected[333:])

    features = {"size": None, "colour": ["blue", "red", "tan"]}
    model = RiverClassifier(spec, 5, classes=["ant", "bee"], features=features)
    for x, label, vote in zip(X.to_dict("records"), y, expected, strict=True):
        assert list(model.predict_proba_one(x).values()) == list(vote)
        model.learn_one(x, label)


@pytest.mark.parametrize("factor", [1, 1000])
def test_a_whole_weight_counts_as_so_many_rows(stream, factor):
    X, y, weights = stream.X[:90], stream.y[:90], np.arange(90) % 3 * factor
    weighted = sb.Classifier("nb").fit(X, y, sample_weight=weights)
    repeated = sb.Classifier("nb").fit(X.repeat(weights, axis=0), y.repeat(weights))
    np.testing.assert_allclose(weighted.predict_proba(X), repeated.predict_proba(X))


@pytest.mark.parametrize("spec", ["nb", "ht(grace_period=20)", "arf(size=3)", "perceptron"])
def test_equal_weights_on_any_scale_are_no_weights(spec, stream):
    X, y = stream.X, stream.y
    expected = sb.Classifier(spec).fit(X, y).predict_proba(X)
    for weight in [1e-300, 1 / 600, 1e13, 1e300]:
        model = sb.Classifier(spec).fit(X, y, sample_weight=np.full(600, weight))
        assert np.array_equal(model.predict_proba(X), expected), weight
    as_given = sb.Classifier(spec, weight_unit=1).fit(X, y, sample_weight=np.full(600, 1 / 600))
    assert not np.array_equal(as_given.predict_proba(X), expected)


def test_weights_that_sum_to_one_keep_their_ratios_in_any_batches(stream):
    # The first rows have wrong labels, and weigh next to nothing.
    X, y, rows = stream.X, np.r_[(stream.y[:200] + 1) % 3, stream.y[200:]], np.arange(600)
    weights = np.random.default_rng(0).uniform(0.5, 1.5, 600) * np.where(rows < 200, 1e-4, 1)
    weights /= weights.sum()
    whole = sb.Classifier("nb").fit(X, y, sample_weight=weights)
    theirs = GaussianNB().fit(X, y, sample_weight=weights)
    np.testing.assert_allclose(whole.predict_proba(X), theirs.predict_proba(X), atol=0.02)
    batched, single = sb.Classifier("nb"), RiverClassifier("nb")
    for batch in np.split(rows, [1, 150, 210]):
        batched.partial_fit(X[batch], y[batch], [0, 1, 2], weights[batch])
    for x, label, weight in zip(X.tolist(), y.tolist(), weights.tolist(), strict=True):
        single.learn_one(dict(enumerate(x)), label, weight)
    expected = whole.predict_proba(X[:1])
    assert np.array_equal(batched.predict_proba(X[:1]), expected)
    assert list(single.predict_proba_one(dict(enumerate(X[0]))).values()) == list(expected[0])


def test_rows_with_no_weight_weigh_one_beside_heavy_ones(stream):
    X, y, heavy = stream.X, stream.y, np.full(500, 100.0)
    tested, learned = (sb.Classifier("ht").fit(X[:500], y[:500], heavy) for _ in range(2))
    votes = tested.test_then_train(X[500:], y[500:])
    learned.partial_fit(X[500:599], y[500:599], sample_weight=np.ones(99))
    assert np.array_equal(votes[-1:], learned.predict_proba(X[599:]))


def test_the_scikit_learn_class_names_what_is_wrong(stream, mixed):
    X, y = stream.X, stream.y
    numbered = sb.read(mixed)
    cases = [
        (lambda: sb.Classifier("htt").fit(X, y), "did you mean `ht`"),
        (lambda: sb.Classifier(seed=-1).fit(X, y), "`seed`"),
        (lambda: sb.Classifier(threads=0).fit(X, y), "`threads`"),
        (lambda: sb.Classifier("ob(size=10000, base=ob(size=10000))").fit(X, y), "memory"),
        (lambda: sb.Classifier().fit(X * np.inf, y), "row 0, feature 0"),
        (lambda: sb.Classifier().fit(X, y % 2).partial_fit(X, y), "`y` has 2.*`classes`"),
        (lambda: sb.Classifier().partial_fit(X, y, sample_weight=-y), "`sample_weight`"),
        (lambda: sb.Classifier(weight_unit=0).fit(X, y), "`weight_unit`"),
        (lambda: sb.Classifier("ht").fit(X, y).partial_fit(X, y, None, y + 1e9), "heavier"),
        (lambda: sb.Classifier().fit(X[:1], [0]).partial_fit(X, y * 0, None, y / 600), "lighter"),
        (lambda: sb.Classifier(schema=numbered.schema).fit(X, y), "`schema`"),
        (
            lambda: sb.Classifier(replay=0).fit(mixed[:1], [0]).partial_fit(mixed, [0] * 500),
            "`replay`",
        ),
        (
            lambda: sb.Classifier(schema=numbered.schema).fit(numbered.X + 1, numbered.y),
            "from 0 to 2",
        ),
    ]
    for call, words in cases:
        with pytest.raises(ValueError, match=words):
            call()


@pytest.mark.parametrize("spec", ["nb", "ht", "mlp"])
def test_categories_after_a_first_batch_of_one_row_are_learned(spec):
    led = sb.read("led(rows=3000)")
    X, y = pd.DataFrame(np.where(led.X > 0, "on", "off")), led.y
    model = sb.Classifier(spec).partial_fit(X[:1], y[:1], classes=range(10))
    model.predict(X[:9].replace("on", "dim"))
    model.partial_fit(X[1:2000], y[1:2000])
    whole = sb.Classifier(spec).fit(X[:2000], y[:2000])
    assert np.array_equal(model.predict_proba(X), whole.predict_proba(X))
    # With 10% noise, no classifier gets more than 74% of the digits right.
    assert model.score(X[2000:], y[2000:]) > 0.67
    unseen, missing = (X[:9].mask(X[:9] == "on", value) for value in ["dim", None])
    assert np.array_equal(model.predict_proba(unseen), model.predict_proba(missing))


def votes_of_both(values, labels, probe):
    """Learns one column in both classes, with a first batch of one row, and predicts a value."""
    batched, single = sb.Classifier("nb"), RiverClassifier("nb")
    for part in [slice(1), slice(1, None)]:
        batched.partial_fit(pd.DataFrame({"a": values[part]}), labels[part], [0, 1])
    for value, label in zip(values, labels, strict=True):
        single.predict_one({"a": value})
        single.learn_one({"a": value}, label)
    vote = batched.predict_proba(pd.DataFrame({"a": [probe]}))[0].tolist()
    assert list(single.predict_proba_one({"a": probe}).values()) == vote
    return vote


@pytest.mark.parametrize("first", ["?", "", " NA", "-", "None", None, np.nan, pd.NA])
def test_a_missing_first_value_does_not_decide_a_features_kind(first):
    numbers, labels = [0.1, 2.2, 0.3, 1.9, first, 2.4], [0, 0, 1, 0, 1, 0, 1]
    clean = [[np.nan], [0.1], [2.2], [0.3], [1.9], [np.nan], [2.4]]
    expected = sb.Classifier("nb").fit(clean, labels).predict_proba([[1.0]])
    assert votes_of_both([first, *numbers], labels, 1.0) == list(expected[0])
    assert votes_of_both([first, *"ababab"], labels, "b")[1] > 0.7


@pytest.mark.parametrize(
    ("values", "words"),
    [
        (["red", 1.5], "'red' for the feature 'a', which also holds numbers"),
        ([1.5, "red"], "'red' for the feature 'a', which also holds numbers"),
        (["1", 2], "'1' for the feature 'a', which also holds numbers"),
        (["?", *map(str, np.arange(200) / 8)], "numbers as texts for the feature 'a'"),
    ],
)
def test_a_feature_of_two_kinds_is_refused_unless_it_is_declared(values, words):
    frames = [pd.DataFrame({"a": part}) for part in [values[:1], values[1:]]]
    batched, single = sb.Classifier("nb").fit(frames[0], [0]), RiverClassifier("nb")
    with pytest.raises(ValueError, match=f"{words}.*categorical"):
        batched.predict(frames[1])
    with pytest.raises(ValueError, match=f"{words}.*categorical"):
        batched.partial_fit(frames[1], [0] * len(frames[1]))
    with pytest.raises(ValueError, match=f"{words}.*`features`"):
        for value in values:
            single.learn_one({"a": value}, 0)
    batched = sb.Classifier("nb").partial_fit(frames[0].astype("category"), [0], [0, 1])
    assert batched.partial_fit(frames[1], [1] * len(frames[1])).predict(frames[1]).all()
    single = RiverClassifier("nb", features={"a": values[:1]})
    for at, value in enumerate(values):
        single.learn_one({"a": value}, at > 0)
    assert single.predict_one({"a": values[-1]})


def rows_with_late_arrivals():
    rng = np.random.default_rng(1)
    for row in range(400):
        label = rng.integers(2 + (row > 150))
        x = {"b": rng.normal(label), "c": "xyz"[rng.integers(2 + (row > 250))]}
        yield x | ({"a": rng.normal(label)} if row > 100 else {}), int(label)


@pytest.mark.parametrize("spec", ["ht", "softmax"])
@pytest.mark.parametrize("earlier", [0, 11_000])
def test_late_labels_features_and_categories_end_as_if_they_had_been_declared(spec, earlier):
    declared = RiverClassifier(
        spec, classes=[0, 1, 2], features={"a": None, "b": None, "c": list("xyz")}
    )
    learned = RiverClassifier(spec)
    assert learned.predict_one({"a": 1.0}) is None
    rows = list(rows_with_late_arrivals())
    for x, y in rows[:100] * (earlier // 100) + rows:
        declared.learn_one(x, y)
        learned.learn_one(x, y)
    for x, _ in rows:
        assert learned.predict_proba_one(x) == declared.predict_proba_one(x)


def test_a_stream_that_keeps_growing_is_learned_at_once_and_seldom_again():
    rng, model = np.random.default_rng(2), RiverClassifier("nb")
    rows = [
        ({"c": f"k{at // 20}", f"n{at // 200}": rng.normal(), f"t{at // 300}": "x"}, -(at // 20))
        for at in range(3000)
    ]
    for at, (x, y) in enumerate(rows):
        model.learn_one(x, y)
        if at % 20 == 19:
            vote = model.predict_proba_one(x)
            assert (max(vote, key=vote.get), len(vote)) == (y, at // 20 + 1)
            assert sum(vote.values()) == pytest.approx(1)
    # A new model for each new label would have learned 225,000 rows again.
    assert model._model.progress.replayed_rows < 40_000
    features = {name: None if name[0] == "n" else ["x"] for x, _ in rows for name in x}
    features = dict(sorted(features.items())) | {"c": sorted({x["c"] for x, _ in rows})}
    declared = RiverClassifier("nb", classes=range(-149, 1), features=features)
    for x, y in rows:
        declared.learn_one(x, y)
    # With nothing new for as long again, the model gives up its spare places.
    for x, y in rows + rows[:300]:
        declared.learn_one(x, y)
        model.learn_one(x, y)
    for x, _ in rows[::97]:
        assert model.predict_proba_one(x) == declared.predict_proba_one(x)


def test_what_comes_after_the_kept_rows_takes_a_spare_place_or_is_refused():
    model = RiverClassifier("nb", replay=50)
    for x, y in itertools.islice(rows_with_late_arrivals(), 100):
        model.learn_one(x, y)
    before = model.predict_proba_one({"b": 0.5})
    for x, y, words in [
        ({"a": 1.0}, 0, "the feature 'a'.*`features`"),
        ({"c": "z"}, 0, "the category 'z' of 'c'.*`features`"),
        ({"b": 1.0}, 2, "the label 2.*`classes`"),
    ]:
        with pytest.raises(ValueError, match=f"{words} or raise `replay`"):
            model.learn_one(x, y)
    assert model.predict_proba_one({"b": 0.5}) == before

    growing = RiverClassifier("nb", replay=50)
    for at in range(90):
        growing.learn_one({"c": str(at // 10)}, at // 10)
    assert [growing.predict_one({"c": str(label)}) for label in range(9)] == list(range(9))


def accuracy(rows, model):
    return evaluate.progressive_val_score(rows, model, metrics.Accuracy()).get()


@pytest.mark.parametrize(
    "spec", ["perceptron", "knn(window=200, scale=none)", "robust", "smile(layers=2)"]
)
def test_behind_a_sparse_encoder_an_absent_key_is_zero_as_in_river(spec):
    draws = np.random.default_rng(3).integers(12, size=(800, 3)).tolist()
    nearest = neighbors.KNNClassifier(10, neighbors.LazySearch(200), weighted=False)
    namesake = nearest if spec.startswith("knn") else linear_model.Perceptron()
    texts = [(f"word{a} other{b} other{c}", a % 2 == 0) for a, b, c in draws]
    codes = [({"a": str(a), "b": str(b)}, a % 2 == 0) for a, b, _ in draws]
    for rows, encoder in [
        (texts, feature_extraction.BagOfWords()),
        (texts, feature_extraction.TFIDF()),
        (codes, preprocessing.OneHotEncoder(drop_zeros=True)),
    ]:
        theirs = accuracy(rows, encoder.clone() | namesake.clone())
        assert accuracy(rows, encoder.clone() | RiverClassifier(spec)) > max(theirs - 0.1, 0.8)
    for value in [True, "yes"]:
        flags = [({f"a{a}": value, f"b{b}": value}, a % 2 == 0) for a, b, _ in draws]
        assert accuracy(flags, RiverClassifier(spec)) > 0.85


@pytest.mark.parametrize(
    ("spec", "absent", "value"),
    [
        ("sgd", "auto", 0.0),
        ("ob(size=2, base=mlp)", "auto", 0.0),
        ("nb", "auto", None),
        ("arf(size=2)", "auto", None),
        ("sgd", "missing", None),
        ("ht", "zero", 0.0),
    ],
)
def test_the_kind_of_learner_or_a_parameter_decides_what_an_absent_key_is(spec, absent, value):
    sparse, dense = RiverClassifier(spec, absent=absent), RiverClassifier(spec)
    rows = [({"a": None}, 0), *rows_with_late_arrivals()]
    for x, y in rows:
        sparse.learn_one(x, y)
        dense.learn_one({"a": value, "b": value} | x, y)
    for x, _ in rows[1::20]:
        assert sparse.predict_proba_one(x) == dense.predict_proba_one({"a": value} | x)


def test_the_sizes_show_the_model_and_not_the_kept_rows():
    stream, few, many = sb.read("sea(rows=2000)"), "ob(size=2)", "ob(size=50)"
    wrapped = {"spec": preprocessing.MinMaxScaler() | RiverClassifier(many), "name": "river"}
    runs = sb.run(datasets=["sea(rows=2000)"], methods=[few, many, wrapped]).runs
    sizes = dict(zip(runs["method"], runs["model_bytes"], strict=True))
    # The kept rows take 100 kB.
    assert sizes["river"] == pytest.approx(sizes[many], abs=10_000)
    for spec in [few, many]:
        pipeline = preprocessing.MinMaxScaler() | (model := RiverClassifier(spec))
        for x, y in zip(stream.X.tolist(), stream.y.tolist(), strict=True):
            pipeline.learn_one(dict(enumerate(x)), y)
        for measured in [model, pipeline]:
            assert measured._raw_memory_usage == pytest.approx(sizes[spec], abs=15_000)
    assert sizes[many] > sizes[few] + 30_000


def test_in_a_run_a_missing_value_is_not_zero_and_a_code_is_a_category(mixed):
    codes = mixed["colour"].map({"blue": 1, "red": 2, "tan": 3}).astype("Int64")
    frame = pd.DataFrame({"code": codes.astype("category"), "size": mixed["size"] + 9})
    source = frame.assign(label=mixed["class"])
    methods = ["softmax", RiverClassifier("softmax", classes=["ant", "bee"])]
    results = sb.run(
        datasets=[{"source": source, "target": "label"}],
        methods=methods,
        predictions=True,
        out="out",
    )
    np.testing.assert_allclose(probabilities(results, 1)[20:], probabilities(results, 0)[20:])


def test_the_river_class_runs_in_a_pipeline_and_survives_a_bad_row():
    model = RiverClassifier("softmax")
    pipeline = preprocessing.StandardScaler() | model
    assert accuracy(datasets.Phishing(), pipeline) > 0.85
    for x, y, w in [
        ({"https": "yes"}, True, 1),
        ({"new": np.inf}, True, 1),
        ({}, None, 1),
        ({}, True, -1),
    ]:
        with pytest.raises(ValueError, match="`[xyw]`"):
            model.learn_one(x, y, w)
    with pytest.raises(ValueError, match="`absent`"):
        RiverClassifier(absent=0)
    model.learn_one({}, "third")
    assert set(model.predict_proba_one({})) == {False, True, "third"}
