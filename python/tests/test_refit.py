"""`sb.Refit` gives what a plain loop gives that fits a batch classifier on a window."""

import functools
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sklearn
import smile_bench as sb
from library_loops import assert_answers, chunks, mixed_table, run, table
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier
from support import RBF, predicted, probabilities, smile, write

pytestmark = pytest.mark.filterwarnings("ignore")

ANIMALS = ["ant", "bee", "fly"]


def refit_loop(estimator, X, y, *, window, every, size=1):
    answers, model = [], None
    for chunk in chunks(len(y), size):
        answers += [None] * len(y[chunk]) if model is None else list(model.predict(X[chunk]))
        if chunk.stop // every > chunk.start // every:
            kept = slice(max(0, chunk.stop - (window or len(y))), chunk.stop)
            model = clone(estimator).fit(X[kept], y[kept])
    return answers


def estimators(seed):
    return [
        RandomForestClassifier(4, random_state=seed),
        make_pipeline(StandardScaler(), RidgeClassifier()),
        KNeighborsClassifier(2),
    ]


@pytest.mark.parametrize(
    ("window", "every", "size"), [(90, 40, 1), (90, 40, 25), (30, 20, 70), (None, 50, 50)]
)
def test_it_is_fitted_on_the_window_when_the_labels_pass_a_multiple(window, every, size):
    source = "rbf(rows=250, features=4, classes=3)"
    methods = [sb.Refit(one, window, every) for one in estimators(None)]
    results, stream = run(source, methods, chunk=size), sb.read(source)
    for at, one in enumerate(estimators(3)):
        expected = refit_loop(one, stream.X, stream.y, window=window, every=every, size=size)
        assert_answers(results, at, expected, [0, 1, 2])
    names = ["RandomForestClassifier", "RidgeClassifier", "KNeighborsClassifier"]
    assert list(results.runs["method"]) == [f"Refit({name})" for name in names]
    assert list(results.runs["deterministic"]) == [False, False, True]


class Recorder:
    """Has no `get_params`, and writes down its seed and the first feature of each fit's rows."""

    def __init__(self):
        self.random_state = None

    def fit(self, X, y):
        with open("fits.txt", "a") as file:
            print(self.random_state, *X[:, 0].astype(int), file=file)

    def predict(self, X):
        return np.zeros(len(X))


def recorded_fits(spec, frame=None, dataset=(), **keys):
    sb.method(sb.Refit(Recorder(), window=4, every=5), name="recorder")
    numbered = pd.DataFrame({"number": np.arange(22.0), **(frame or {}), "y": np.arange(22) % 2})
    source = {"source": numbered, "target": "y", "scale": "none", **dict(dataset)}
    results = sb.run(datasets=[source], methods=spec, seeds=[3], **keys)
    assert results.is_complete, results.runs["error"][0]
    return np.loadtxt("fits.txt", dtype=np.int64).tolist()


@pytest.mark.parametrize("spec", ["recorder", "active(base=recorder)"])
def test_under_chunk_a_fit_is_made_once_at_the_chunks_end(spec):
    assert [fit[1:] for fit in recorded_fits(spec, chunk=7)][:3] == [
        [3, 4, 5, 6],
        [10, 11, 12, 13],
        [17, 18, 19, 20],
    ]


def test_labels_that_arrive_together_give_the_window_at_the_multiple_in_their_order():
    # The labels of each seven rows arrive together, the last row's first.
    times = {"at": np.arange(22.0), "known": np.arange(22) // 7 * 7 + 7 - np.arange(22) % 7 / 10}
    fits = recorded_fits("recorder", times, {"time": "at", "label_time": "known"})
    assert fits[:2] == [[3, 5, 4, 3, 2], [3, 0, 13, 12, 11]]


@pytest.mark.real
def test_a_window_may_lack_classes():
    from xgboost import XGBClassifier

    rng = np.random.default_rng(0)
    y = np.concatenate([np.full(20, 2), rng.choice([0, 2], 40), rng.choice([1, 2], 40)])
    X = np.column_stack([y, y % 2]) + 0.5
    weighted = LogisticRegression(C=100, class_weight={"ant": 2, "bee": 3})
    methods = [sb.Refit(one, 20, 20) for one in (XGBClassifier(n_estimators=3), weighted)]
    results = run([(X, np.array(ANIMALS)[y])], methods, chunk=20, keep_models=True)
    for at in range(2):
        answers = np.array(predicted(results, ANIMALS, at))
        assert (answers[20:40] == 2).all() and (probabilities(results, at)[80:, 0] == 0).all()
        assert (answers[40:60] == y[40:60]).all() and (answers[80:] == y[80:]).all()
    kept = results.model("frame", "Refit(LogisticRegression)")
    assert kept.stream_labels_ == ["bee", "fly"] and kept.class_weight == {0: 3}


def test_categories_and_missing_values():
    frame, labels = mixed_table()
    frame.loc[::9, "a"] = np.nan
    frame.loc[::7, "colour"] = None
    numbers = frame[["a", "count", "flag"]].astype(float)
    one_hot = np.column_stack([numbers, pd.get_dummies(frame["colour"])])
    codes = np.column_stack([numbers, frame["colour"].map({"blue": 0, "green": 1, "red": 2})])
    by_name = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), ["colour"]), (SimpleImputer(), ["a"])
    )
    cases = [
        (DecisionTreeClassifier(random_state=1), one_hot),
        (make_pipeline(OneHotEncoder(handle_unknown="ignore"), LogisticRegression()), codes),
        (make_pipeline(by_name, LogisticRegression()), frame.fillna({"colour": np.nan})),
    ]
    results = run([(frame, labels)], [sb.Refit(one, 100, 40) for one, _ in cases], chunk=40)
    for at, (one, X) in enumerate(cases):
        expected = refit_loop(one, X, labels, window=100, every=40, size=40)
        assert_answers(results, at, expected, ANIMALS)


@pytest.mark.parametrize("is_repeated", [False, True])
def test_a_weight_goes_to_fit_or_else_repeats_its_row(stream, is_repeated):
    last = KNeighborsClassifier() if is_repeated else GaussianNB()
    estimator = make_pipeline("passthrough", last)
    sb.method(sb.Refit(estimator, window=30, every=40), name="refitted")
    part, weights = sb.Learner("refitted", stream.schema), np.arange(40) % 3 + 1.0
    weights = weights if is_repeated else weights / 4
    part.learn_many(stream.X[:40], stream.y[:40], weights)
    X, y, weights = stream.X[10:40], stream.y[10:40], weights[10:]
    if is_repeated:
        last.fit(X.repeat(weights.astype(int), axis=0), y.repeat(weights.astype(int)))
    else:
        last.fit(X, y, sample_weight=weights)
    assert np.allclose(part.predict_many(stream.X[40:90]), last.predict_proba(stream.X[40:90]))


def test_sweeps_and_tuning_reach_the_window_and_the_estimator():
    def refit(window=1000, every=100, C=1.0):
        return sb.Refit(make_pipeline(StandardScaler(), LogisticRegression(C=C)), window, every)

    sweep = {"window": [50], "every": [40], "logisticregression.C": [50.0]}
    methods = [
        {"name": "swept", "spec": refit(), "sweep": sweep},
        {"name": "tuned", "spec": refit(50, C=50.0), "tune": {"every": [40, 5000]}},
        refit(50, 40, 50.0),
        refit(50, 40),
        {"name": "empty", "spec": refit(), "sweep": {"window": [0]}},
    ]
    runs = sb.run(datasets=RBF, methods=methods, warm_up=200, chunk=20).runs
    swept, tuned, built, other, _ = runs["log_loss"]
    assert swept == tuned == built != other
    assert "`window` must be a whole number from 1" in runs["error"][4]


def test_its_parameters_and_the_librarys_version_count(monkeypatch):
    def job(estimator=GaussianNB, **keys):
        return sb.run(datasets="sea(rows=20)", methods=sb.Refit(estimator, **keys)).runs["job_id"][
            0
        ]

    first = job()
    assert job(GaussianNB()) == first
    assert first not in (job(window=9), job(functools.partial(GaussianNB, var_smoothing=0.1)))
    monkeypatch.setattr(sklearn, "__version__", "99")
    assert job() != first


def test_a_pickled_part_goes_on_as_it_would_have(stream):
    sb.method(sb.Refit(RandomForestClassifier(3), window=50, every=30), name="forest")
    part = sb.Learner("forest", stream.schema, seed=2)
    part.learn_many(stream.X[:75], stream.y[:75])
    twin = pickle.loads(pickle.dumps(part))
    rest = stream.X[75:130], stream.y[75:130]
    assert np.array_equal(part.test_then_train(*rest), twin.test_then_train(*rest))


def test_an_experiment_file_gets_it_from_a_plugin_of_its_own_or_from_the_packages(stream):
    write(
        "mine.py",
        """
        import smile_bench as sb
        from sklearn.ensemble import RandomForestClassifier

        sb.method(sb.Refit(RandomForestClassifier(3), window=150), name="mine")
        """,
    )
    write(
        "grid.toml",
        f"""
        plugins = ["mine.py", "smile_bench.refit"]
        seeds = [3]
        chunk = 100
        predictions = true
        datasets = [{{ source = "{RBF}" }}]
        methods = [
          {{ spec = "mine" }},
          {{ spec = "refit_forest(window=150, estimator__n_estimators=3)" }},
          {{ spec = "refit_boosting(estimator__max_iter=3)" }},
          {{ spec = "refit_logistic" }},
        ]
        """,
    )
    smile("run", "grid.toml", "--out", "out")
    results, forest = sb.load("out"), RandomForestClassifier(3, random_state=3)
    expected = refit_loop(forest, stream.X, stream.y, window=150, every=100, size=100)
    assert_answers(results, 0, expected, [0, 1, 2])
    assert_answers(results, 1, expected, [0, 1, 2])
    assert results.is_complete


def test_what_cannot_be_refitted_is_refused():
    for make, error, words in [
        (lambda: sb.Refit("forest"), TypeError, "`estimator` must be a classifier"),
        (lambda: sb.Refit(StandardScaler()), TypeError, "`fit` and `predict`"),
        (lambda: sb.Refit(LinearRegression()), TypeError, "LinearRegression is not a classifier"),
        (lambda: sb.Refit(GaussianNB(), every=0), ValueError, "`every` must be"),
        (lambda: sb.Refit(GaussianNB(), window=0.5), TypeError, "`window` must be"),
        (Recorder, TypeError, "sb.Refit"),
    ]:
        with pytest.raises(error, match=words):
            sb.run(datasets=[table()], methods=make())


def test_the_shipped_experiment_is_valid():
    smile("init", "refit-in-chunks")
    text = Path("refit-in-chunks.toml").read_text()
    generated = [line for line in text.splitlines() if "source" not in line or "rows=" in line]
    write("short.toml", "\n".join(generated).replace("rows=20000", "rows=300"))
    results = sb.run("short.toml")
    assert results.is_complete
    assert set(results.runs["chunk"]) == {100}
    assert "Refitted forest" in results.latex()
