"""Under `chunk`, other libraries' models do what they do in a plain loop over chunks."""

import numpy as np
import pandas as pd
import pytest
import smile_bench as sb
import smile_bench.river
from library_loops import assert_answers, chunks, mixed_table, records, run, table
from river import (
    active,
    compat,
    compose,
    linear_model,
    multiclass,
    naive_bayes,
    preprocessing,
    tree,
)
from sklearn.linear_model import SGDClassifier
from sklearn.naive_bayes import BernoulliNB, GaussianNB
from sklearn.neural_network import MLPClassifier
from support import RBF, probabilities

pytestmark = pytest.mark.filterwarnings("ignore")

FLAGS = [False, True]


def scikit_chunks(model, X, y, size):
    answers = [None] * size
    for chunk in chunks(len(y), size):
        if chunk.start:
            answers += list(model.predict(X[chunk]))
        model.partial_fit(X[chunk], y[chunk], classes=np.unique(y))
    return answers


class Contrary(GaussianNB):
    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmin(axis=1)]


def scikit_models(seed):
    losses = ["hinge", "log_loss", "modified_huber"]
    linear = [SGDClassifier(loss=loss, random_state=seed) for loss in losses]
    return [*linear, MLPClassifier([8], random_state=seed), BernoulliNB(), Contrary()]


def test_scikit_learn_models_get_each_chunk_in_one_call(stream):
    results = run(RBF, scikit_models(seed=None), chunk=35)
    for at, model in enumerate(scikit_models(seed=3)):
        assert_answers(results, at, scikit_chunks(model, stream.X, stream.y, 35), [0, 1, 2])
    network = MLPClassifier([8], random_state=3)
    network.partial_fit(stream.X[:35], stream.y[:35], classes=[0, 1, 2])
    expected = network.predict_proba(stream.X[35:70])
    assert np.array_equal(probabilities(results, 3)[35:70], expected)


def test_a_chunks_categories_and_labels_reach_scikit_learn_as_in_the_data():
    frame, labels = mixed_table()
    frame.loc[::7, "colour"] = None
    X = np.column_stack([frame[["a", "count", "flag"]], pd.get_dummies(frame["colour"])])
    results = run([(frame, labels)], [GaussianNB()], chunk=40)
    expected = scikit_chunks(GaussianNB(), X.astype(float), labels, 40)
    assert_answers(results, 0, expected, sorted(set(labels)))


def river_chunks(model, frame, labels, size, *, in_batches):
    answers = []
    for chunk in chunks(len(labels), size):
        X, y = frame[chunk].reset_index(drop=True), pd.Series(labels[chunk])
        is_batch = in_batches and X.notna().all(axis=None)
        rows = [{key: one for key, one in x.items() if one is not None} for x in records(X)]
        if is_batch and chunk.start:
            answers += list(model.predict_many(X))
        else:
            answers += [model.predict_one(x) for x in rows]
        if is_batch:
            model.learn_many(X, y)
        else:
            for x, label in zip(rows, y, strict=True):
                model.learn_one(x, label)
    return answers


class Lazy(linear_model.LogisticRegression):
    """Its inherited `learn_many` would learn the rows that it skips."""

    def learn_one(self, x, y):
        if x["a"] > 0:
            super().learn_one(x, y)


def clipped(x):
    return {name: min(value, 1.0) for name, value in x.items()}


def binary_models():
    """Pairs each model with whether it takes mini-batches."""
    logistic, scaler = linear_model.LogisticRegression, preprocessing.StandardScaler
    sgd = SGDClassifier(loss="log_loss", random_state=1)
    return [
        (logistic(), True),
        (scaler() | linear_model.Perceptron(), True),
        (compose.Select("a") + (compose.Select("b") | scaler()) | logistic(), True),
        (compat.convert_sklearn_to_river(sgd, classes=FLAGS), True),
        (compat.convert_sklearn_to_river(SGDClassifier(random_state=1), classes=FLAGS), True),
        (preprocessing.MinMaxScaler() | logistic(), False),
        (clipped | logistic(), False),
        (Lazy(), False),
        (scaler() | tree.HoeffdingTreeClassifier(grace_period=20), False),
        (multiclass.OneVsRestClassifier(linear_model.PAClassifier()), False),
    ]


def test_river_models_get_mini_batches_if_every_step_takes_them():
    frame, labels = table(300)
    results = run([(frame, labels)], [model for model, _ in binary_models()], chunk=30)
    for at, (model, in_batches) in enumerate(binary_models()):
        expected = river_chunks(model, frame, labels, 30, in_batches=in_batches)
        assert_answers(results, at, expected, FLAGS)


def test_a_chunk_with_a_missing_value_goes_to_river_row_by_row():
    def model():
        return preprocessing.StandardScaler() | linear_model.LogisticRegression()

    frame, labels = table(300)
    frame.loc[[70, 200], "b"] = np.nan
    results = run([(frame, labels)], [model()], chunk=30, keep_models=True)
    own = model()
    assert_answers(results, 0, river_chunks(own, frame, labels, 30, in_batches=True), FLAGS)
    assert results.model("frame", results.runs["method"][0])[-1].weights == own[-1].weights


def test_a_mini_batch_has_the_datas_categories_and_labels():
    def models(seed):
        numbers = compose.Select("a", "count", "flag") | preprocessing.StandardScaler()
        colours = compose.Select("colour") | preprocessing.OneHotEncoder()
        logistic = multiclass.OneVsRestClassifier(linear_model.LogisticRegression())
        return [
            numbers + colours | logistic,
            compose.Select("a", "count") | naive_bayes.GaussianNB(),
            compose.Select("colour") | preprocessing.OneHotEncoder() | naive_bayes.MultinomialNB(),
            smile_bench.river.Classifier("nb", seed=seed),
        ]

    frame, labels = mixed_table()
    results = run([(frame, labels)], models(None), chunk=40)
    for at, model in enumerate(models(3)):
        expected = river_chunks(model, frame, labels, 40, in_batches=True)
        assert_answers(results, at, expected, sorted(set(labels)))


def test_a_river_model_that_numbers_its_features_goes_row_by_row():
    def model():
        return compose.Select(0, 1) | naive_bayes.GaussianNB()

    frame, labels = table()
    results = run([(frame.to_numpy(), labels)], [model()], chunk=30)
    numbered = frame.set_axis([0, 1], axis=1)
    assert_answers(results, 0, river_chunks(model(), numbered, labels, 30, in_batches=False), FLAGS)


def answer_and_request(model, row):
    if isinstance(model, compose.Pipeline):
        row, model = model[0].transform_one(row), model[1]
    # Before River 0.28, `predict_one` gives the request too.
    return getattr(model, "query_one", model.predict_one)(row)


def active_loop(model, rows, labels, budget, size):
    """Returns the answers, and the number of labels that were granted."""
    answers, granted = [], 0
    for chunk in chunks(len(labels), size):
        wanted = []
        for at in range(len(labels))[chunk]:
            answer, asks = answer_and_request(model, rows[at])
            answers.append(None if answer == {} else answer)
            if budget is None or asks and granted / (at + 1) < budget:
                wanted.append(at)
                granted += 1
        for at in wanted:
            model.learn_one(rows[at], labels[at])
    return answers, granted


class Margin(active.base.ActiveLearningClassifier):
    def _ask_for_label(self, x, y_pred):
        return max(y_pred.values()) < 0.55 + 0.1 * (x["a"] > 0)


@pytest.mark.parametrize(("budget", "size"), [(0.25, 1), (1.0, 1), (0.25, 20), (None, 1)])
def test_rivers_active_learners_ask_by_their_own_rule(budget, size):
    def models(seed):
        logistic, scaler = linear_model.LogisticRegression, preprocessing.StandardScaler
        return [
            active.EntropySampler(scaler() | logistic(), discount_factor=30, seed=seed),
            scaler() | active.EntropySampler(logistic(), seed=seed),
            scaler() | Margin(logistic()),
        ]

    frame, labels = table(400)
    named = np.where(labels, "yes", "no")
    results = run([(frame, named)], models(None), label_budget=budget, chunk=size)
    for at, model in enumerate(models(3)):
        answers, granted = active_loop(model, records(frame), labels.tolist(), budget, size)
        assert_answers(results, at, [["no", "yes"][one] for one in answers], ["no", "yes"])
        assert results.runs["labels_used"][at] == granted


def test_an_active_learner_with_no_vote_works_in_an_ensemble():
    sb.method(active.EntropySampler(naive_bayes.GaussianNB()), name="sampler")
    sb.method(naive_bayes.GaussianNB(), name="plain")
    results = run(RBF, ["ob(base=sampler, size=2)", "ob(base=plain, size=2)"])
    assert np.array_equal(probabilities(results, 0), probabilities(results, 1))
