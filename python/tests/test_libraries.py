"""River's, scikit-learn's and CapyMOA's classifiers predict as they do in their own loops."""

import functools
import numbers
import random

import numpy as np
import pandas as pd
import pytest
import river
import smile_bench as sb
import smile_bench.river
from river import (
    active,
    base,
    compat,
    compose,
    dummy,
    ensemble,
    forest,
    imblearn,
    linear_model,
    metrics,
    multiclass,
    naive_bayes,
    neighbors,
    optim,
    preprocessing,
    stats,
    tree,
)
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import Perceptron, SGDClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import BernoulliNB, CategoricalNB, GaussianNB
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier
from smile_bench import _methods
from smile_bench._digest import Digest
from support import RBF, Silent, data_dir, predicted, probabilities, write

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


def scikit_loop(model, rows, labels):
    answers = []
    for x, y in zip(np.asarray(rows, dtype=float), labels, strict=True):
        answers.append(model.predict([x])[0] if answers else None)
        model.partial_fit([x], [y], classes=np.unique(labels))
    return answers


def capymoa_loop(model, rows):
    rows.restart()
    answers = []
    for instance in rows:
        answers.append(model.predict(instance) or 0)
        model.train(instance)
    return answers


def table(rows=200):
    """Returns a frame of two measurements, and whether each row is of the rarer class."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"a": rng.normal(size=rows), "b": rng.normal(size=rows)})
    return frame, (frame["a"] + rng.normal(size=rows) > 0.7).to_numpy()


def records(frame):
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


def assert_answers(results, run, expected, order):
    """Compares a run with a loop's answers. `order` has the labels, and no answer is the first."""
    classes = sorted(set(results.predictions(results.runs["job_id"][run])["label"]))
    if sorted(map(str, order)) == classes:
        classes = list(map(str, order))
    expected = [0 if answer is None else order.index(answer) for answer in expected]
    assert predicted(results, classes, run) == expected, results.runs["spec"][run]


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


@pytest.mark.parametrize(
    ("common", "rare", "file"),
    [
        (2, 1, None),
        (10, 9, "labels.csv"),
        ("b", "a", "labels.arff"),
    ],
)
def test_parameters_name_the_datas_own_labels(common, rare, file):
    frame, is_rare = table(120)
    labels, order = [rare if one else common for one in is_rare], [rare, common]
    text = frame.assign(label=labels).to_csv(index=False)
    if file == "labels.arff":
        header = "@relation r\n@attribute a real\n@attribute b real\n@attribute label {b,a}\n@data"
        text, order = text.replace("a,b,label", header), [common, rare]
    if file:
        write(file, text)

    def models(seed):
        shares, bayes = {rare: 0.7, common: 0.3}, naive_bayes.GaussianNB
        return [
            SGDClassifier(loss="log_loss", class_weight={rare: 4}, random_state=seed),
            GaussianNB(priors=[0.8, 0.2]),
            imblearn.RandomOverSampler(bayes(), shares, seed=seed),
            imblearn.RandomSampler(bayes(), None, seed=seed),
            linear_model.SoftmaxRegression(loss=optim.losses.CrossEntropy({rare: 4})),
        ]

    results = run([file or (frame, labels)], models(None))
    for at, model in enumerate(models(3)):
        if at < 2:
            assert_answers(results, at, scikit_loop(model, frame, labels), order)
        else:
            assert_answers(results, at, river_loop(model, records(frame), labels), order)


def test_a_parameter_that_does_not_fit_the_labels_fails_the_job():
    frame, is_rare = table(30)
    bayes, loss = naive_bayes.GaussianNB(), optim.losses
    cases = [
        (SGDClassifier(class_weight={0: 4, 1: 1, 2: 1}), "`class_weight` of SGDClassifier names"),
        (linear_model.SoftmaxRegression(loss=loss.CrossEntropy({"1": 4})), "labels are [1, 2]"),
        (imblearn.RandomUnderSampler(bayes, {1: 1.0}), "no share for the label 2"),
        (forest.ARFClassifier(metric=metrics.F1(pos_val=3)), "`pos_val` of F1 names the label 3"),
        (linear_model.LogisticRegression(loss=loss.Log(weight_pos=4)), "is the positive one"),
    ]
    runs = sb.run(datasets=(frame, is_rare + 1), methods=[model for model, _ in cases]).runs
    for error, (_, words) in zip(runs["error"], cases, strict=True):
        assert words in error


@pytest.mark.parametrize(("negative", "positive"), [("1.5", "2"), (1, 2)])
def test_binary_models_take_two_classes_of_any_spelling(negative, positive):
    frame, flags = table(120)
    logistic = linear_model.LogisticRegression

    def models(no, yes, seed):
        return [
            preprocessing.StandardScaler() | logistic(),
            imblearn.RandomUnderSampler(linear_model.PAClassifier(), {no: 0.4, yes: 0.6}, seed),
            ensemble.StackingClassifier([logistic(), logistic()], naive_bayes.GaussianNB()),
            SGDClassifier(class_weight={yes: 4}, random_state=seed),
        ]

    results = run([(frame, np.where(flags, positive, negative))], models(negative, positive, None))
    *own, scikit = models(False, True, 3)
    answers = [river_loop(model, records(frame), flags.tolist()) for model in own]
    for at, expected in enumerate([*answers, scikit_loop(scikit, frame, flags)]):
        assert_answers(results, at, expected, [False, True])


class Cautious(base.Classifier):
    """Names a label in its code, and does not predict the most probable one."""

    def learn_one(self, x, y):
        assert y in ("ham", "spam")

    def predict_proba_one(self, x):
        return {"ham": 0.6, "spam": 0.4}

    def predict_one(self, x):
        return "spam" if x["a"] > 0 else "ham"


def test_a_users_river_class_gets_the_labels_and_makes_the_choice():
    frame, flags = table(30)
    results = run([(frame, np.where(flags, "spam", "ham"))], Cautious())
    assert_answers(results, 0, (frame["a"] > 0).tolist(), [False, True])


def test_labels_keep_their_names_in_a_stack_and_their_types_in_the_jobs_id():
    frame, flags = table(60)
    sb.method(SGDClassifier(class_weight={2: 4}), name="weighted")
    run([(frame, flags + 1)], "smile(layers=2, pool=[weighted, nb])")
    sources = [(frame, flags + 1), (frame, (flags + 1).astype(str))]
    runs = run(sources, [dummy.PriorClassifier(), Silent]).runs
    assert runs.groupby("method", sort=False)["job_id"].nunique().tolist() == [2, 1]


@pytest.mark.parametrize("file", [None, "features.csv"])
def test_river_gets_flags_and_integers_as_such(file):
    frame, labels = table(300)
    rng = np.random.default_rng(1)
    frame["zone"] = np.where(labels ^ (rng.random(300) < 0.1), 20, rng.choice([10, 30], 300))
    frame["count"] = rng.integers(3, size=300) + labels
    frame["whole"] = frame["a"].round()
    frame = frame.join(pd.get_dummies(pd.cut(frame["a"], 3, labels=["low", "mid", "high"])))

    def models(nominal):
        logistic = linear_model.LogisticRegression
        hoeffding = functools.partial(tree.HoeffdingTreeClassifier, grace_period=20, delta=0.1)
        scaled = compose.SelectType(float) | preprocessing.StandardScaler()
        return [
            preprocessing.StandardScaler() | logistic(),
            (compose.SelectType(int) | preprocessing.OneHotEncoder()) + scaled | logistic(),
            hoeffding(nominal_attributes=nominal),
            compose.Discard("b") | hoeffding(nominal_attributes=nominal),
            preprocessing.StandardScaler() | hoeffding(),
        ]

    source = {"source": (frame.astype({"zone": "category"}), labels)}
    if file:
        frame.assign(label=labels).to_csv(file, index=False)
        source = {"source": file, "nominal": ["zone"]}
    results = run([source], models(None))
    for at, model in enumerate(models(["zone"])):
        expected = river_loop(model, records(frame), labels.tolist())
        assert_answers(results, at, expected, [False, True])


def test_river_can_name_an_arrays_columns_by_number():
    frame, labels = table(60)

    def make():
        return compose.Discard(0) | naive_bayes.GaussianNB()

    expected = river_loop(make(), [dict(enumerate(x)) for x in frame.to_numpy()], labels)
    assert_answers(run([(frame.to_numpy(), labels)], make()), 0, expected, [False, True])


def test_river_imputers_get_none_and_other_steps_do_not():
    frame, labels = table()
    frame.loc[3::4, "a"] = frame.loc[5::7, "b"] = np.nan
    scaler, logistic = preprocessing.StandardScaler, linear_model.LogisticRegression

    def mean(*names):
        return preprocessing.StatImputer(*[(name, stats.Mean()) for name in names])

    def filled(x):
        return {name: 3.0 if value is None else value for name, value in x.items()}

    def present(x):
        return {name: value for name, value in x.items() if value is not None}

    def models(dropping):
        branch = compose.Select("b") | dropping | scaler()
        return [
            mean("a", "b") | scaler() | logistic(),
            preprocessing.PreviousImputer() | naive_bayes.GaussianNB(),
            filled | naive_bayes.GaussianNB(),
            mean("a") | dropping | scaler() | logistic(),
            (compose.Select("a") | mean("a")) + branch | logistic(),
            ensemble.VotingClassifier([mean("a", "b") | logistic(), dropping | logistic()]),
            dropping | scaler() | compose.Discard("b") | logistic(),
        ]

    results = run([(frame, labels)], models(compose.Discard()))
    for at, model in enumerate(models(compose.FuncTransformer(present))):
        expected = river_loop(model, records(frame), labels.tolist())
        assert_answers(results, at, expected, [False, True])


def test_scikit_learn_gets_no_category_as_a_quantity():
    frame, labels = table(120)
    rng = np.random.default_rng(1)
    colours = np.where(labels ^ (rng.random(120) < 0.1), "red", rng.choice(["blue", "tan"], 120))
    sizes = pd.Categorical(rng.choice([1, 2, 5], 120))
    frame = pd.DataFrame({"colour": colours, "size": sizes, "flag": frame["a"] > 0})
    encoder = make_column_transformer((OneHotEncoder(), ["colour"]), remainder="passthrough")
    numbered = frame.assign(colour=pd.Categorical(colours).codes)
    models = [SGDClassifier(), CategoricalNB(min_categories=6), sb.Classifier("nb"), "nb"]
    results = run([(frame, labels)], models)
    assert np.allclose(probabilities(results, 2)[1:], probabilities(results, 3)[1:], atol=1e-12)
    expected = scikit_loop(SGDClassifier(random_state=3), encoder.fit_transform(frame), labels)
    assert_answers(results, 0, expected, [False, True])
    expected = scikit_loop(CategoricalNB(min_categories=6), numbered, labels)
    assert_answers(results, 1, expected, [False, True])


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
        (RandomForestClassifier(), "partial_fit"),
        (linear_model.LinearRegression(), "not a River classifier"),
        (active.EntropySampler(tree.HoeffdingTreeClassifier()), "chooses which labels"),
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
