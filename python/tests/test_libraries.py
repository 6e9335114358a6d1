"""River's, scikit-learn's and CapyMOA's classifiers predict as they do in their own loops."""

import functools

import numpy as np
import pandas as pd
import pytest
import river
import smile_bench as sb
from river import (
    compose,
    dummy,
    ensemble,
    forest,
    linear_model,
    multiclass,
    naive_bayes,
    neighbors,
    preprocessing,
    tree,
)
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import Perceptron, SGDClassifier
from sklearn.naive_bayes import BernoulliNB, GaussianNB
from smile_bench import _methods
from smile_bench._digest import Digest
from support import RBF, data_dir, predicted

pytestmark = pytest.mark.filterwarnings("ignore")


def run(source, models, **keys):
    results = sb.run(
        datasets=source, methods=models, seeds=[3], predictions=True, out="out", **keys
    )
    assert results.is_complete, results.runs["error"].dropna().tolist()
    return results


def river_loop(model, rows, labels):
    answers = []
    for x, y in zip(rows, labels, strict=True):
        answers.append(model.predict_one(x))
        model.learn_one(x, y)
    return answers


def river_models(seed):
    scaler = preprocessing.StandardScaler
    return [
        forest.ARFClassifier(n_models=3, seed=seed),
        tree.HoeffdingTreeClassifier(grace_period=20, leaf_prediction="mc"),
        neighbors.KNNClassifier(n_neighbors=2, weighted=False, engine=neighbors.LazySearch(50)),
        dummy.NoChangeClassifier(),
        compose.Select("x1", "x2") + compose.Select("x3")
        | scaler()
        | linear_model.SoftmaxRegression(),
        multiclass.OneVsOneClassifier(scaler() | linear_model.LogisticRegression()),
        ensemble.VotingClassifier(
            [naive_bayes.GaussianNB(), tree.HoeffdingAdaptiveTreeClassifier(seed=seed)]
        ),
    ]


def test_river_models_get_the_runs_seed_and_break_ties_their_own_way(stream):
    results = run(RBF, river_models(seed=None))
    rows = [dict(zip(stream.schema.features, x, strict=True)) for x in stream.X.tolist()]
    for at, model in enumerate(river_models(seed=3)):
        expected = [answer or 0 for answer in river_loop(model, rows, stream.y.tolist())]
        assert predicted(results, stream.classes, at) == expected, model
    assert list(results.runs["deterministic"]) == [False, True, True, True, True, True, False]


def test_river_gets_categories_by_name_and_no_missing_values():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"size": rng.normal(size=400), "colour": rng.choice(["red", "blue", "tan"], 400)}
    )
    labels = np.where((frame["size"] > 0) ^ (frame["colour"] == "red"), "bee", "ant")
    frame.loc[::7, "size"] = np.nan
    make = functools.partial(tree.HoeffdingTreeClassifier, grace_period=20, delta=0.1)
    rows = [row.dropna().to_dict() for _, row in frame.iterrows()]
    expected = [
        int(answer == "bee")
        for answer in river_loop(make(nominal_attributes=["colour"]), rows, labels)
    ]
    assert predicted(run([(frame, labels)], make()), ["ant", "bee"]) == expected


def test_a_binary_river_model_is_refused_on_more_classes():
    model = preprocessing.StandardScaler() | linear_model.LogisticRegression()
    sb.method(model, name="logistic")
    for method in [model, "smile(pool=[logistic, nb])"]:
        with pytest.raises(ValueError, match="only two classes, and rbf has 3.*OneVsRest"):
            sb.run(datasets=RBF, methods=method)
    assert run("sea(rows=500)", [model, "ob(base=logistic, size=2)"]).runs["accuracy"].min() > 0.7


def test_an_estimators_parameters_and_its_librarys_version_count(monkeypatch):
    def job(model, **keys):
        return sb.run(datasets="sea(rows=20)", methods=[{"spec": model, **keys}]).runs.iloc[0]

    def make(delta=0.001):
        return forest.ARFClassifier(n_models=2, drift_detector=river.drift.ADWIN(delta))

    trained = dummy.PriorClassifier()
    trained.learn_one({"a": 1.0}, 1)
    assert job(trained)["log_loss"] == job("majority")["log_loss"]
    first = job(make())
    assert job(make())["job_id"] == first["job_id"] != job(make(0.5))["job_id"]
    assert "n_models=2" in first["spec"] and "ADWIN(delta=0.001" in first["spec"]
    swept = job(
        forest.ARFClassifier(drift_detector=river.drift.ADWIN(0.001)), sweep={"n_models": [2]}
    )
    assert swept["log_loss"] == first["log_loss"] and swept["n_models"] == 2
    monkeypatch.setattr(river, "__version__", "99")
    assert job(make())["job_id"] != first["job_id"]


def test_an_estimators_hash_is_that_of_the_second_release(monkeypatch):
    """The hash covers the names of our classes and their fields, so renaming one loses jobs."""
    monkeypatch.setattr(river, "__version__", "1")
    estimator = _methods.define(dummy.PriorClassifier()).factory
    expected = "37845b4f87fd67def582f075544848b7c2c77b038af2b67f31580e2c480494d9"
    assert Digest().of(estimator).hex() == expected


def test_a_seed_of_its_own_stands_with_a_warning():
    with pytest.warns(sb.SmileWarning, match="seed of its own"):
        runs = sb.run(datasets=RBF, methods=forest.ARFClassifier(2, seed=9), seeds=[1, 2]).runs
    assert runs["deterministic"].all()


def scikit_models(seed):
    linear = [
        SGDClassifier(loss=loss, random_state=seed)
        for loss in ["hinge", "log_loss", "modified_huber"]
    ]
    return [*linear, Perceptron(), GaussianNB(), BernoulliNB()]


def test_scikit_learn_models():
    source = "rbf(rows=150, features=4, classes=3)"
    results, stream = run(source, scikit_models(seed=None)), sb.read(source)
    for at, model in enumerate(scikit_models(seed=3)):
        expected = []
        for x, y in zip(stream.X, stream.y, strict=True):
            expected.append(model.predict([x])[0] if expected else 0)
            model.partial_fit([x], [y], classes=[0, 1, 2])
        assert predicted(results, stream.classes, at) == expected, model
    assert list(results.runs["method"][:2]) == ["SGDClassifier", "SGDClassifier #2"]


def test_what_cannot_classify_a_stream_is_refused():
    for model, words in [
        (RandomForestClassifier(), "partial_fit"),
        (linear_model.LinearRegression(), "not a River classifier"),
    ]:
        with pytest.raises(TypeError, match=words):
            sb.run(datasets=RBF, methods=model)


@pytest.mark.real
def test_capymoa_models_on_categories_and_missing_values():
    from capymoa.classifier import AdaptiveRandomForestClassifier, HoeffdingTree, NaiveBayes
    from capymoa.stream import ARFFStream

    file = data_dir() / "hypothyroid.arff"
    rows = ARFFStream(str(file))
    schema = rows.get_schema()
    models = [NaiveBayes, functools.partial(HoeffdingTree, grace_period=50)]
    results = run(file, [*models, AdaptiveRandomForestClassifier(schema, ensemble_size=3)])
    own = [make(schema=schema) for make in models]
    own.append(AdaptiveRandomForestClassifier(schema, ensemble_size=3, random_seed=3))
    for at, model in enumerate(own):
        rows.restart()
        expected = []
        for instance in rows:
            expected.append(model.predict(instance) or 0)
            model.train(instance)
        assert predicted(results, sb.read(file).classes, at) == expected, model
