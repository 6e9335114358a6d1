"""Other libraries' classifiers get labels, categories and missing values as the data has them."""

import functools

import numpy as np
import pandas as pd
import pytest
import smile_bench as sb
from library_loops import assert_answers, records, river_loop, run, scikit_loop, table
from river import (
    base,
    compose,
    dummy,
    ensemble,
    forest,
    imblearn,
    linear_model,
    metrics,
    naive_bayes,
    optim,
    preprocessing,
    stats,
    tree,
)
from sklearn.compose import make_column_transformer
from sklearn.linear_model import SGDClassifier
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.preprocessing import OneHotEncoder
from support import Silent, predicted, probabilities, write

pytestmark = pytest.mark.filterwarnings("ignore")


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
