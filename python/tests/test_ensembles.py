"""A user's method that is made of parts, with nested specs, alarms and traces."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
import smile_bench as sb
from support import RBF, Centroid, Silent, probabilities

DRIFTING = "chain(parts=[led(rows=700), led(rows=700, shift=3)])"


class Bagger:
    def __init__(self, schema, seed, size=3, base: sb.Spec = "ht", detector: sb.Spec = "adwin"):
        self.rng = np.random.default_rng(seed)
        self.trees = sb.Pool([base] * size, schema, seed)
        self.detectors = sb.DetectorPool(detector, size)
        self.resets, self.rows, self.drifted = [], 0, False

    def predict(self, x):
        return self.trees.predict(x).sum(axis=0)

    def learn(self, x, y, weight):
        self.rows += 1
        errors = self.trees.predict(x).argmax(axis=1) != y
        self.trees.learn(x, y, weight * self.rng.poisson(1, len(self.trees)))
        for member in np.flatnonzero(self.detectors.update(errors)):
            self.trees.reset(member)
            self.resets.append(self.rows)
            self.drifted = True

    def take_alarm(self):
        drifted, self.drifted = self.drifted, False
        return drifted

    def traces(self):
        return {"resets": {"row": self.resets}}


class Committee:
    def __init__(self, schema, seed, pool: "Sequence[sb.Spec]" = ("nb", "ht(grace_period=20)")):
        self.pool = sb.Pool(pool, schema, seed)

    def predict(self, x):
        return self.pool.predict(x)[-1]

    def learn(self, x, y, weight):
        self.pool.learn(x, y, weight)


def failure_of(method):
    return sb.run(datasets=RBF, methods=[method]).runs["error"][0]


def test_a_run_has_the_votes_alarms_and_traces_of_a_plain_loop():
    stream = sb.read(DRIFTING)
    bagger, correct = Bagger(stream.schema, 4), 0
    for x, y in zip(stream.X, stream.y, strict=True):
        correct += bagger.predict(x).argmax() == y
        bagger.learn(x, y, 1.0)
    metrics = ["accuracy", "alarm_recall"]
    results = sb.run(datasets=DRIFTING, methods=[Bagger], seeds=[4], metrics=metrics, out="out")
    assert results.runs[["correct", "alarm_recall"]].values.tolist() == [[correct, 1]]
    assert results.alarms["row"].tolist() == sorted(set(bagger.resets))
    assert sb.load("out").traces["resets"]["row"].tolist() == bagger.resets
    own_bytes = bagger.trees.model_bytes() + bagger.detectors.model_bytes()
    assert 0 < results.runs["model_bytes"][0] - own_bytes < 2000


def test_an_alarm_is_asked_for_once_after_each_row_whenever_its_label_comes():
    @sb.method
    class Clock(Silent):
        asked = 0

        def take_alarm(self):
            self.asked += 1
            return {100: "warning", 101: "warning", 102: "drift", 500: np.True_}.get(self.asked)

    for spec, protocol in ("clock", {"delay": 300}), ("ob(base=clock, size=2)", {"labelled": 0.5}):
        alarms = sb.run(datasets=RBF, methods=[spec], **protocol).alarms[["row", "kind"]]
        assert alarms.values.tolist() == [[100, "warning"], [102, "drift"], [500, "drift"]]


def test_sweeps_and_tune_reach_into_a_nested_spec():
    sb.method(Bagger)
    results = sb.run(
        datasets=RBF,
        methods=[
            {"spec": "bagger", "sweep": {"base.grace_period": [10, 200], "detector.delta": [0.5]}},
            "bagger(base=ht(grace_period=10, tie_threshold=0.9), detector=ddm)",
            {"name": "tuned", "spec": "bagger", "tune": {"base": ["majority", "nb"]}},
        ],
        warm_up=100,
    )
    specs = results.runs["spec"]
    assert "base=ht(grace_period=10," in specs[0] and "detector=adwin(delta=0.5)" in specs[0]
    assert results.runs["accuracy"][2] != results.runs["accuracy"][1]
    assert results.tuning.query("chosen")["setting"].str.contains("nb").tolist() == [True]


def test_a_list_of_specs_may_hold_a_python_method():
    sb.method(Centroid)
    sb.method(Committee)
    pairs = ["committee", "ht(grace_period=20)", "committee(pool=[nb, centroid])", "centroid"]
    results = sb.run(datasets=RBF, methods=pairs, predictions=True, out="out")
    for run in 0, 2:
        assert np.array_equal(probabilities(results, run), probabilities(results, run + 1))


def test_a_python_part_that_the_code_names_is_sent_along_and_counts():
    class Named(Committee):
        def __init__(self, schema, seed):
            self.pool = sb.Pool(["nb", "ob(size=1, base=inner)"], schema, seed)

    def run_with(label):
        @sb.method
        class Inner(Silent):
            def predict(self, x):
                return np.eye(3)[label]

        return sb.run(datasets=RBF, methods=[Named], out="out").confusion["predicted"].unique()

    assert run_with(0).tolist() != run_with(1).tolist()


def test_a_changed_built_in_part_makes_the_result_stale():
    def run():
        return sb.run(datasets=RBF, methods=[Named], out="out").runs["wall_seconds"][0]

    class Named(sb.Learner):
        def __init__(self, schema, seed):
            super().__init__("hat", schema, seed)

    first = run()
    assert run() == first
    # The job's file is given the digest that another revision of the tree's detector would have.
    (file,) = Path("out/jobs").glob("*.json*")
    record = json.loads(file.read_text().splitlines()[0])
    parts = {read["input"]["part"]["name"]: read for read in record["reads"]}
    assert parts.keys() == {"adwin", "hat"}
    parts["adwin"]["digest"] = "0" * 64
    checksum = hashlib.sha256((content := json.dumps(record)).encode()).hexdigest()
    file.write_text(f'{content}\n{{"sha256":"{checksum}"}}\n')
    with pytest.warns(sb.SmileWarning, match="the built-in `adwin` may have changed"):
        assert run() != first


def test_a_trace_may_be_any_kind_of_table():
    class Telling(Silent):
        def traces(self):
            return {
                "lists": {
                    "row": [1, 2],
                    "loss": [0.5, None],
                    "word": ["a", None],
                    "on": [True, False],
                },
                "records": [{"row": 1, "loss": np.float32(0.5)}, {"row": 2}],
                "pandas": pd.DataFrame({"loss": pd.array([1, None])}).rename_axis("row"),
                "polars": pl.DataFrame({"row": [1, 2], "word": ["a", "b"]}),
                "wide": {"row": range(2), "share": [np.array([0.5, 1]), np.array([2, np.inf])]},
                "empty": {"row": []},
            }

    traces = sb.run(datasets=RBF, methods=[Telling]).traces
    found = {name: table.iloc[:, 4:].fillna(-1).to_dict("list") for name, table in traces.items()}
    assert found == {
        "lists": {"row": [1, 2], "loss": [0.5, -1], "word": ["a", ""], "on": [1, 0]},
        "records": {"row": [1, 2], "loss": [0.5, -1]},
        "pandas": {"row": [0, 1], "loss": [1, -1]},
        "polars": {"row": [1, 2], "word": ["a", "b"]},
        "wide": {"row": [0, 1], "share_0": [0.5, 2], "share_1": [1, -1]},
        "empty": {"row": []},
    }


def test_a_bad_answer_of_an_optional_call_fails_the_run_with_its_cause():
    cases = [
        ("traces", [1], "`traces` of wrong returned [1]; return tables by name"),
        ("traces", {"row": [1, 2]}, "the trace `row` of wrong is [1, 2], which is no table"),
        ("traces", {"log": {"row": 3}}, "the column `row` in the trace `log` of wrong is 3"),
        ("traces", {"log": {"a": [1], "b": [1, 2]}}, "`b` has 2 values for 1 rows"),
        ("take_alarm", 0.7, "`take_alarm` of wrong returned 0.7; return True"),
    ]
    for call, answer, message in cases:
        assert message in failure_of(type("Wrong", (Silent,), {call: lambda _, it=answer: it}))


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"trace": lambda self: {}}, "has `trace`, which a run never calls; name it `traces`"),
        ({"get_traces": lambda self: {}}, "name it `traces`"),
        ({"take_alarms": lambda self: None}, "name it `take_alarm`"),
        ({"takeAlarm": lambda self: None}, "name it `take_alarm`"),
        ({"model_byte": lambda self: 1}, "name it `model_bytes`"),
        ({"traces": property(lambda self: {})}, "drop `@property`"),
        ({"take_alarm": lambda self, x: None}, r"needs `def take_alarm\(self\)`"),
    ],
)
def test_a_near_miss_names_the_right_word(members, message):
    with pytest.raises(TypeError, match=message):
        sb.method(type("Wrong", (Silent,), members))


def test_other_names_and_an_attribute_called_traces_are_the_users_own():
    class Own(Silent):
        def __init__(self, schema, seed):
            self.rows, self.traces = 0, np.zeros(3)

        def tracks(self): ...
        def _trace(self): ...

    assert sb.run(datasets=RBF, methods=[Own]).is_complete


def test_a_bad_nested_spec_is_refused_before_any_job():
    class Endless(Silent):
        def __init__(self, schema, seed, base: sb.Spec = "ob(base=endless)"): ...

    class Watcher(Silent):
        def __init__(self, schema, seed, detector: sb.DetectorSpec): ...

    class Optional(Silent):
        def __init__(self, schema, seed, base: sb.Spec | None = None): ...

    for cls in Bagger, Endless, Watcher:
        sb.method(cls)
    for spec, message in [
        ("bagger(base=ht(grace=5))", "did you mean `grace_period`"),
        ("bagger(base=adwin)", "`adwin` is a drift detector"),
        ("watcher(detector=ht)", "unknown detector `ht`"),
        ("endless", "the default of `base` holds itself"),
    ]:
        with pytest.raises(ValueError, match=message):
            sb.run(datasets=RBF, methods=[spec])
    with pytest.raises(TypeError, match="the default of `base` in Optional must be a text"):
        sb.method(Optional)
