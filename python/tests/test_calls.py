"""Which optional calls a method's class is found to have, and which slips are refused."""

import warnings
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
import smile_bench as sb
from smile_bench import _methods, _shipping
from support import RBF, Centroid, Silent, probabilities


def define(**members):
    return _methods.define(type("Mine", (Silent,), members))


@pytest.mark.parametrize(
    ("members", "numbered"),
    [
        ({"predict": lambda self, row: None, "learn": lambda self, row, y, w: None}, ()),
        ({"predict": lambda self, x, row: None}, ("predict",)),
        ({"predict": staticmethod(lambda x, *, row=None: None)}, ("predict",)),
        ({"predict": lambda self, x, row=None, scale=1: None}, ()),
        ({"learn": lambda self, x, y, w, row=None, **others: None}, ("learn",)),
        ({"observe": lambda self, row: None, "query": lambda self, x, p, row: 1}, ("query",)),
        ({"learn_many": lambda self, rows, y, w: None}, ()),
        ({"predict_many": lambda self, X, rows: None}, ("predict_many",)),
    ],
)
def test_only_an_extra_last_parameter_gets_the_rows_number(members, numbered):
    definition = define(**members)
    assert definition.numbered_calls == numbered
    assert (definition.observes, definition.queries) == ("observe" in members, "query" in members)


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"observes": lambda self, x: None}, "has `observes`, which .* name it `observe`"),
        ({"observe_one": lambda self, x, row: None}, "name it `observe`"),
        ({"qeury": lambda self, x, p: True}, "name it `query`"),
        ({"learnMany": lambda self, X, y, w: None}, "name it `learn_many`"),
        ({"learn": lambda self, x, y, row: None}, r"needs `def learn\(self, x, y, weight\)`"),
        ({"predict": None, "predict_batch": lambda self, X: None}, r"predict_many\(self, X\)"),
        ({"learn": None, "learn_many": lambda self, X, y: None}, r"\(self, X, y, weights\)`, and"),
    ],
)
def test_a_slip_is_refused_with_the_right_word(members, message):
    with pytest.raises(TypeError, match=message):
        define(**members)


def test_innocent_names_pass_in_silence():
    names = ["observer", "observed", "predict_mean", "predict_batch", "queries"]
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        define(**dict.fromkeys(names, lambda self, x: None), query=3)


def test_a_function_of_such_a_name_with_other_parameters_is_the_classes_own():
    class Own(Centroid):
        def observe(self, x, y):
            raise AssertionError

        def query(self):
            raise AssertionError

    with pytest.warns(sb.SmileWarning, match="Own needs `def (observe|query).*for your own use"):
        runs = sb.run(datasets=RBF, methods=[Own, Centroid], label_budget=0.5).runs
    assert runs["log_loss"][0] == runs["log_loss"][1]


def test_an_inherited_call_for_chunks_that_would_bypass_an_override_is_a_warning():
    class Flipped(sb.Learner):
        def __init__(self, schema, seed):
            super().__init__("nb", schema, seed)

        def predict(self, x):
            return super().predict(x)[::-1]

    with pytest.warns(sb.SmileWarning, match="Flipped has its own `predict`.*predict_many = None"):
        sb.method(Flipped)


def test_a_method_may_have_only_the_calls_for_chunks():
    class Batched:
        def __init__(self, schema, seed):
            self.part = sb.Learner("context(base=nb)", schema, seed)

        def predict_many(self, X, rows):
            return self.part.predict_many(X, rows)

        def learn_many(self, X, y, weights, rows):
            self.part.learn_many(X, y, weights, rows)

    for chunk in (1, 40):
        keys = {"chunk": chunk, "delay": 7, "predictions": True, "out": f"out-{chunk}"}
        results = sb.run(datasets=RBF, methods=[Batched, "context(base=nb)"], **keys)
        assert np.array_equal(probabilities(results, 0), probabilities(results, 1))


def test_only_a_class_that_now_runs_differently_gets_a_new_digest():
    def revisions(**members):
        return _shipping.revisions(define(**members), _shipping.Snapshot())

    assert revisions(query=lambda self, x, p, row: 1, predict_many=lambda self, X, rows: 1) == []
    assert revisions(observe=lambda self, x: None) == ["observe"]
    assert revisions(predict=lambda self, x, row=None: None) == ["row"]


def test_a_delay_may_be_any_kind_of_duration():
    frame = pd.DataFrame({"at": np.arange(40) * 60, "a": np.arange(40) % 7, "y": np.arange(40) % 2})

    def jobs(delay):
        dataset = {"source": frame, "time": "at", "target": "y"}
        return list(sb.run(datasets=[dataset], methods="nb", delay=delay).runs["job_id"])

    given = [timedelta(minutes=2), pd.Timedelta("1h"), np.timedelta64(1500, "ms")]
    assert jobs(given) == jobs(["2m", "1h", "1.5s"])
    assert jobs(np.array([2], "m8[m]")) == jobs(timedelta(seconds=120)) != jobs(120)
