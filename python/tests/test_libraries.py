"""River's, scikit-learn's and CapyMOA's classifiers predict as they do in their own loops."""

import functools
import numbers
import random

import numpy as np
import pytest
import river
import smile_bench as sb
import smile_bench.river
from library_loops import assert_answers, capymoa_loop, records, river_loop, run, scikit_loop, table
from river import (
    compat,
    compose,
    dummy,
    ensemble,
    forest,
    linear_model,
    multiclass,
    naive_bayes,
    neighbors,
    optim,
    preprocessing,
    tree,
)
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import Perceptron, SGDClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import BernoulliNB, GaussianNB
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from smile_bench import _methods
from smile_bench._digest import Digest
from support import RBF, data_dir, predicted

pytestmark = pytest.mark.filterwarnings("ignore")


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


def test_an_estimators_hash_changes_only_with_its_revision(monkeypatch):
    """The hash covers the names of our classes and their fields, so renaming one loses jobs."""
    monkeypatch.setattr(river, "__version__", "1")
    estimator = _methods.define(dummy.PriorClassifier()).factory
    expected = "598b014a25af6eb6871a29168dbd206e212254f371c0abaf992a0df7b0c1e089"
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
    return [*linear, Perceptron(random_state=seed), GaussianNB(), BernoulliNB()]


def test_scikit_learn_models():
    source = "rbf(rows=150, features=4, classes=3)"
    results, stream = run(source, scikit_models(seed=None)), sb.read(source)
    for at, model in enumerate(scikit_models(seed=3)):
        expected = [answer or 0 for answer in scikit_loop(model, stream.X, stream.y)]
        assert predicted(results, stream.classes, at) == expected, model
    assert list(results.runs["method"][:2]) == ["SGDClassifier", "SGDClassifier #2"]


def jitter(x):
    return {name: value + random.random() for name, value in x.items()}


def test_a_seed_at_its_default_is_the_runs():
    frame, labels = table()
    ours = functools.partial(smile_bench.river.Classifier, "arf(size=3)")
    wrapped = functools.partial(compat.convert_sklearn_to_river, classes=[False, True])
    network = functools.partial(MLPClassifier, [3], learning_rate_init=0.1)
    scaler, make = preprocessing.StandardScaler, functools.partial(sb.Classifier, "arf(size=3)")
    results = run([(frame, labels)], [ours(), scaler() | ours(), wrapped(network()), make()])
    own = [ours(seed=3), scaler() | ours(seed=3), wrapped(network(random_state=3))]
    for at, model in enumerate(own):
        assert_answers(results, at, river_loop(model, records(frame), labels), [False, True])
    assert_answers(results, 3, scikit_loop(make(seed=3), frame, labels), [False, True])
    assert not results.runs["deterministic"].any()
    for model, is_deterministic in [
        (Perceptron(), False),
        (functools.partial(Perceptron, random_state=0), True),
        (ours(seed=2), True),
        (jitter | naive_bayes.GaussianNB(), False),
        (compose.SelectType(numbers.Number) | naive_bayes.GaussianNB(), True),
    ]:
        assert _methods.define(model).deterministic == is_deterministic, model


def pipeline(l2=0.0, lr=0.01, with_std=True):
    scaled = compose.Select("x1", "x2") | preprocessing.StandardScaler(with_std=with_std)
    logistic = linear_model.LogisticRegression(optim.SGD(lr), l2=l2)
    return compose.TransformerUnion(("my scaler", scaled), compose.Select("x3")) | logistic


def test_the_parameters_of_a_models_parts_can_be_swept_and_tuned():
    def one_vs_rest(alpha=0.0001):
        return OneVsRestClassifier(SGDClassifier(loss="log_loss", alpha=alpha))

    def voting(tau=0.05):
        trees = [tree.HoeffdingTreeClassifier(grace_period=10, tau=one) for one in (0.05, tau)]
        return ensemble.VotingClassifier(trees)

    sb.method(pipeline(), name="piped")
    sb.method(pipeline(l2=0.5), name="damped")
    inner = "TransformerUnion.my scaler.StandardScaler.with_std"
    cases = [
        (pipeline(), {"LogisticRegression.l2": [0.5]}, pipeline(l2=0.5)),
        (pipeline(), {"LogisticRegression": {"optimizer": {"lr": [0.2]}}}, pipeline(lr=0.2)),
        (pipeline(), {"lr": [0.1], inner: [False]}, pipeline(lr=0.1, with_std=False)),
        (one_vs_rest(), {"estimator__alpha": [1.0]}, one_vs_rest(1.0)),
        (voting(), {"models.1.tau": [0.9]}, voting(0.9)),
        ("ob(base=piped, size=2)", {"base.l2": [0.5]}, "ob(base=damped, size=2)"),
    ]
    source = "sea(rows=60)"
    swept = [{"spec": model, "sweep": sweep} for model, sweep, _ in cases]
    swept.append({"spec": pipeline(), "tune": {"LogisticRegression__l2": [0.3]}})
    swept = [keys | {"name": f"swept {at}"} for at, keys in enumerate(swept)]
    built = [*(model for *_, model in cases), pipeline(l2=0.3)]
    unseeded = {"spec": forest.ARFClassifier(seed=1), "sweep": {"seed": [None]}}
    runs = sb.run(datasets=source, methods=[*swept, *built, unseeded], warm_up=20).runs
    *losses, _ = runs["log_loss"]
    assert losses[: len(swept)] == losses[len(swept) :] and np.isfinite(losses).all()
    assert "cannot be repeated" in runs["error"].iloc[-1]
    for model, path, words in [
        (pipeline(), "LogisticRegression.l3", "did you mean `LogisticRegression__l[12]`"),
        (voting(), "tau", "choose from models__0__tau, models__1__tau"),
    ]:
        with pytest.raises(ValueError, match=words):
            sb.run(datasets=source, methods=[{"spec": model, "sweep": {path: [1]}}])


def test_what_cannot_classify_a_stream_is_refused():
    for model, words in [
        (RandomForestClassifier(), "no `partial_fit`.*sb.Refit"),
        (make_pipeline(StandardScaler(), SGDClassifier()), "sb.Refit"),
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
        expected = capymoa_loop(model, rows)
        assert predicted(results, sb.read(file).classes, at) == expected, model


@pytest.mark.real
def test_capymoa_models_get_the_runs_seed_whatever_their_default():
    from capymoa import classifier
    from capymoa.stream import NumpyStream

    frame, labels = table(150)
    rows = NumpyStream(frame.to_numpy(), labels.astype(int), target_type="categorical")
    patches = functools.partial(classifier.StreamingRandomPatches, ensemble_size=3)
    cases = [
        (patches, 3, False),
        (functools.partial(patches, random_seed=0), 0, True),
        (functools.partial(classifier.OzaBoost, boosting_iterations=3), 3, False),
        (functools.partial(classifier.SGDClassifier, loss="modified_huber"), 3, False),
        (classifier.HoeffdingAdaptiveTree, 3, True),
    ]
    results = run([(frame, labels)], [*(make for make, *_ in cases), classifier.ShrubsClassifier])
    shrubs = classifier.ShrubsClassifier(
        rows.get_schema(), sk_dt=DecisionTreeClassifier(random_state=3)
    )
    assert_answers(results, len(cases), capymoa_loop(shrubs, rows), [0, 1])
    for at, (make, seed, is_deterministic) in enumerate(cases):
        expected = capymoa_loop(make(schema=rows.get_schema(), random_seed=seed), rows)
        assert_answers(results, at, expected, [0, 1])
        assert results.runs["deterministic"][at] == is_deterministic
