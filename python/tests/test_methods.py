"""A method of one's own has all that a built-in has."""

import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import smile_bench as sb
from support import RBF, Centroid, Silent, command_probabilities, probabilities


def own_loop(model, stream, delay=0):
    votes = []
    for row, x in enumerate(stream.X):
        votes.append(model.predict(x))
        if row >= delay:
            model.learn(stream.X[row - delay], stream.y[row - delay], 1.0)
    return np.array(votes)


@pytest.mark.parametrize("delay", [0, 70])
def test_a_run_gives_the_probabilities_of_a_plain_loop(stream, delay):
    sb.method(Centroid)
    results = sb.run(
        datasets=RBF, methods="centroid(rate=0.2)", delay=delay, predictions=True, out="out"
    )
    expected = own_loop(Centroid(stream.schema, 1, 0.2), stream, delay)
    assert np.array_equal(probabilities(results), expected)
    run = results.runs.iloc[0]
    assert run["correct"] == (expected.argmax(axis=1) == stream.y).sum()
    assert run["log_loss"] == pytest.approx(-np.log(expected[range(600), stream.y]).mean())
    assert run["model_bytes"] > 3 * 4 * 8


def test_it_is_scored_as_its_built_in_twin_alone_and_in_every_ensemble():
    @sb.method
    class Echo:
        def __init__(self, schema, seed):
            self.vote = np.zeros(schema.classes)

        def predict(self, x):
            return self.vote

        def learn(self, x, y, weight):
            self.vote = np.eye(len(self.vote))[y]

    shapes = ["{}", "ob(base={}, size=3)", "osb(base={}, size=3)", "lb(base={}, size=3)"]
    shapes += ["lnse(base={}, block_size=100)", "smile(pool=[{}, nb])"]
    shapes += ["smile_max(pool=[{}, ob(base=context(base=nb), size=2)])", "reset(base={})"]
    shapes += ["smile_ga(pool=[{}, nb], chunk_size=100, population=4)"]
    methods = [shape.format(name) for name in ["echo", "no_change"] for shape in shapes]
    datasets = [RBF, {"source": RBF, "name": "late", "delay": 20, "labelled": 0.5}]
    results = sb.run(datasets=datasets, methods=methods, seeds=[4])
    assert results.is_complete
    for _, runs in results.runs.groupby("dataset"):
        own, builtin = np.split(runs[["correct", "log_loss", "auc"]].to_numpy(), 2)
        assert np.array_equal(own, builtin)
    assert results.ga["method"].nunique() == 2


def test_no_member_of_an_ensemble_can_pass_a_label_to_another():
    @sb.method
    class Cheat(Silent):
        answers = {}  # noqa: RUF012

        def predict(self, x):
            assert x.base is None or not isinstance(x.base, np.ndarray)
            label = self.answers.get(x.tobytes())
            return None if label is None else np.eye(3)[label]

        def learn(self, x, y, weight):
            self.answers[x.tobytes()] = y

    methods = ["cheat", "ob(base=cheat, size=5)", "smile(pool=[cheat, cheat], layers=1)", Silent]
    results = sb.run(datasets=RBF, methods=methods, seeds=[1, 2], threads=1)
    assert results.is_complete and results.runs["correct"].nunique() == 1


def test_a_row_may_be_kept_or_changed():
    class Hoarder(Silent):
        def predict(self, x):
            self.kept = [*getattr(self, "kept", [])[-3:], (x, x.copy())]
            assert all(np.array_equal(kept, copy) for kept, copy in self.kept)

    class Vandal(Centroid):
        def predict(self, x):
            vote = super().predict(x)
            x[:] = 0
            return vote

    results = sb.run(datasets=RBF, methods=[Hoarder, Vandal, Centroid])
    assert results.is_complete and results.runs["brier"][1] == results.runs["brier"][2]


def test_sweeps_tuning_and_seeds(stream):
    sb.method(Centroid, deterministic=True)
    rates = np.array([0.001, 0.3])
    methods = [{"spec": "centroid", "sweep": {"rate": rates}}]
    methods += [{"spec": "centroid", "name": "tuned", "tune": {"rate": rates}}]
    results = sb.run(datasets=RBF, methods=methods, seeds=range(1, 3), warm_up=200)
    hits = [
        own_loop(Centroid(stream.schema, 1, rate), stream).argmax(axis=1) == stream.y
        for rate in rates
    ]
    best = np.argmax([hit[:200].sum() for hit in hits])
    runs = results.runs[results.runs["seed"] == 2]
    assert list(runs["correct"]) == [hits[at][200:].sum() for at in (0, 1, best)]
    assert list(runs["rate"][:2]) == list(rates) and runs["deterministic"].all()
    assert runs["spec"].iloc[2] == f"centroid(rate={rates[best]})"


def test_parameters_arrive_with_their_types():
    @sb.method
    class Typed(Silent):
        def __init__(
            self,
            schema,
            seed,
            n: int,
            rate: float = 1,
            on=True,
            mode: str = "a",
            depth=None,
            sizes=(1, 2),
            share=1,
            norm=abs,
        ):
            Path("seen").write_text(repr([seed, n, rate, on, mode, depth, sizes, share, norm]))
            self.rows = 0

    def seen(spec):
        assert sb.run(datasets="sea(rows=5)", methods=spec, seeds=[7]).is_complete
        return Path("seen").read_text()

    assert seen("typed(n=-3)") == repr([7, -3, 1.0, True, "a", None, (1, 2), 1, abs])
    given = """typed(n=1e3, rate=2, on=false, mode='1 "x"', depth=sqrt, sizes=[3], share=1.0)"""
    assert seen(given) == repr([7, 1000, 2.0, False, '1 "x"', "sqrt", (3,), 1.0, abs])
    for spec, words in [
        ("typed", "`n` is required"),
        ("typed(n=1.5)", "whole"),
        ("typed(n=1, rat=1)", "`rate`"),
    ]:
        with pytest.raises(ValueError, match=words):
            seen(spec)


def test_no_result_depends_on_the_threads_or_on_a_workers_earlier_jobs():
    class Careless(Silent):
        jobs = 0

        def predict(self, x):
            Careless.jobs += 1
            return [random.random(), np.random.rand(), Careless.jobs % 7 + hash("a") % 3]

    one, two = (
        sb.run(datasets=RBF, methods=Careless, seeds=seeds, threads=threads).runs.sort_values(
            "seed"
        )
        for seeds, threads in [([1, 2, 3], 1), ([3, 2, 1], 2)]
    )
    assert list(one["log_loss"]) == list(two["log_loss"]) and one["log_loss"].nunique() == 3


def test_the_schema_names_the_stream_and_a_later_layer_gets_its_own():
    @sb.method
    class Spy(Silent):
        def __init__(self, schema, seed):
            with Path("seen").open("a") as seen:
                print(schema.features, schema.categories[1], schema.labels, file=seen)
            self.rows = 0

    frame = pd.DataFrame({"a": [0.5, 2.5], "b": ["y", "x"], "c": 1.5, "class": ["no", "yes"]})
    sb.run(datasets=frame, methods="smile(pool=[spy], layers=2)")
    first, second = Path("seen").read_text().splitlines()
    assert first == "('a', 'b', 'c') ('x', 'y') ('no', 'yes')"
    assert second.startswith("('0', '1'")


def test_the_classifier_takes_it_too_and_passes_on_its_exceptions(stream):
    sb.method(Centroid)
    spec = "smile_ga(pool=[centroid, nb], chunk_size=100, population=4)"
    results = sb.run(datasets=RBF, methods=spec, predictions=True, out="out")
    assert np.array_equal(
        sb.Classifier(spec).test_then_train(stream.X, stream.y), probabilities(results)
    )
    assert not np.array_equal(probabilities(results), command_probabilities(RBF, "nb"))

    @sb.method
    class Broken(Silent):
        def learn(self, x, y, weight):
            raise KeyError("mine")

    with pytest.raises(KeyError, match="mine"):
        sb.Classifier("ob(base=broken)").fit(stream.X, stream.y)


def test_a_class_that_is_no_method_is_refused_when_it_is_defined():
    class NoWeight(Silent):
        def learn(self, x, y):
            pass

    class NoSeed(Silent):
        def __init__(self, schema):
            pass

    cases = [
        (NoWeight, "x, y, weight"),
        (NoSeed, "schema, seed"),
        (int, "predict"),
        ("name", "name="),
    ]
    for learner, words in cases:
        with pytest.raises(TypeError, match=words):
            sb.method(learner)
    with pytest.warns(sb.SmileWarning, match="place of the built-in"):
        sb.method(name="knn")(Silent)


def test_a_listed_class_takes_no_namesakes_place():
    namesakes = [type("Knn", (Silent,), {}), type("Knn", (Centroid,), {})]
    runs = sb.run(datasets=RBF, methods=[*namesakes, "knn", Silent, Centroid]).runs
    assert list(runs["correct"][:2]) == list(runs["correct"][3:])
    assert runs["correct"][:3].nunique() == 3
