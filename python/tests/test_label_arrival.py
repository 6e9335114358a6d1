"""What a Python method is told, and when, under chunks, timed labels and a budget."""

import datetime
import math

import numpy as np
import pandas as pd
import pytest
import smile_bench as sb
from support import RBF, Centroid, data_dir, probabilities


class Witness:
    """Writes down its calls. The first feature of its stream is the row's number."""

    def __init__(self, schema, seed):
        self.calls = []

    def observe(self, x, row):
        self.note("observe", x, row)

    def predict(self, x, row):
        self.note("predict", x, row)

    def learn(self, x, y, weight, row):
        self.note("learn", x, row)

    def note(self, call, x, row):
        assert row == x[0]
        self.calls.append((call, row))

    def traces(self):
        return {"calls": pd.DataFrame(self.calls, columns=["call", "number"])}


class ChunkWitness:
    def __init__(self, schema, seed):
        self.calls = []

    def predict_many(self, X, rows):
        assert rows.tolist() == X[:, 0].tolist()
        self.calls.append(("predict", str(rows.tolist())))

    def learn_many(self, X, y, weights, rows):
        assert rows.tolist() == X[:, 0].tolist() and (y == rows % 2).all() and (weights == 1).all()
        self.calls.append(("learn", str(rows.tolist())))

    traces = Witness.traces


class ChunkCentroid(Centroid):
    def predict_many(self, X):
        return [self.predict(x) for x in X]

    def learn_many(self, X, y, weights):
        for row in zip(X, y, weights, strict=True):
            self.learn(*row)


def numbered(rows, **columns):
    table = {"x": np.arange(rows, dtype=float), **columns, "class": np.arange(rows) % 2}
    return {"source": pd.DataFrame(table), "name": "numbered", "numeric": ["x"]}


def calls(dataset, method=Witness, **keys):
    results = sb.run(datasets=[dataset], methods=[method], **keys)
    assert results.runs["error"].isna().all(), results.runs["error"][0]
    return list(results.traces["calls"][["call", "number"]].itertuples(index=False, name=None))


def test_a_row_is_observed_and_predicted_under_its_number_and_learned_under_it_later():
    arrivals = [[("observe", row), ("predict", row)] for row in range(3)]
    assert calls(numbered(3)) == [
        call for row in range(3) for call in [*arrivals[row], ("learn", row)]
    ]
    late = [*arrivals[0], *arrivals[1], ("learn", 0), *arrivals[2], ("learn", 1)]
    assert calls(numbered(3), delay=1) == late


@pytest.mark.parametrize("is_fixed", [False, True])
def test_timed_labels_arrive_as_in_rivers_simulate_qa(is_fixed):
    from river import stream

    rng = np.random.default_rng(1)
    minutes = pd.to_timedelta(rng.integers(0, 4, 500).cumsum(), unit="min")
    sent = pd.Timestamp("2020-03-01") + minutes
    waits = pd.to_timedelta(np.full(500, 9) if is_fixed else rng.integers(0, 40, 500), unit="min")
    pairs = [({"sent": time, "wait": wait}, 1) for time, wait in zip(sent, waits, strict=True)]
    asked = stream.simulate_qa(pairs, "sent", "wait")
    expected = [("predict" if label is None else "learn", row) for row, _, label in asked]
    # River hands over the labels that are still pending after the last row.
    expected = expected[: expected.index(("predict", 499)) + 1]
    learned = [row for call, row in expected if call == "learn"]
    assert is_fixed == (learned == sorted(learned))

    if is_fixed:
        dataset = numbered(500, sent=sent) | {"delay": datetime.timedelta(minutes=9)}
    else:
        dataset = numbered(500, sent=sent, known=sent + waits) | {"label_time": "known"}
    assert [one for one in calls(dataset | {"time": "sent"}) if one[0] != "observe"] == expected


@pytest.mark.real
@pytest.mark.parametrize(
    ("keys", "correct"),
    [
        ({"ignore": "landed"}, [18164, 19325, 19391]),
        ({"ignore": "landed", "chunk": 100}, [17506, 19214, 19324]),
        ({"ignore": "landed", "delay": "2h"}, [15357, 19111, 19296]),
        ({"label_time": "landed"}, [17313, 19238, 19296]),
    ],
)
def test_the_flights_give_the_reference_counts(keys, correct):
    dataset = {"source": data_dir() / "flights-timed.csv", "time": "scheduled", **keys}
    results = sb.run(datasets=[dataset], methods=["no_change", "nb", "ht"])
    assert results.runs["correct"].tolist() == correct
    last = pd.to_datetime(results.curves["time"].iloc[-1], unit="s")
    assert str(last) == pd.read_csv(dataset["source"])["scheduled"].iloc[-1]


def test_a_chunk_and_its_arrived_labels_each_come_in_one_call():
    expected = [
        ("predict", "[0, 1, 2]"),
        ("predict", "[3, 4, 5]"),
        ("learn", "[0, 1, 2]"),
        ("predict", "[6, 7]"),
        ("learn", "[3, 4]"),
    ]
    assert calls(numbered(8), ChunkWitness, chunk=3, delay=3) == expected
    sb.method(ChunkWitness)
    wrapped = calls(numbered(8), "active(base=chunk_witness)", chunk=3, delay=3, label_budget=0.9)
    assert [call for call in wrapped if call[0] == "predict"] == [expected[at] for at in (0, 1, 3)]


def test_a_method_with_only_the_calls_for_chunks_gets_single_rows_without_them():
    expected = [(call, f"[{row}]") for row in range(4) for call in ("predict", "learn")]
    assert calls(numbered(4), ChunkWitness) == expected


@pytest.mark.parametrize("keys", [{}, {"delay": 45}, {"labelled": 0.3}, {"label_budget": 0.3}])
@pytest.mark.parametrize("missing", ["none", "predict_many", "learn_many"])
def test_calls_for_chunks_give_what_calls_for_rows_give(keys, missing):
    method = type("Partial", (ChunkCentroid,), {missing: None})
    grid = {"datasets": "rbf(rows=2000)", "methods": [Centroid, method], "predictions": True}
    results = sb.run(**grid, chunk=70, out="out", **keys)
    assert np.array_equal(probabilities(results, 0), probabilities(results, 1))
    assert results.runs["labels_used"].nunique() == 1


class Doubter(Centroid):
    def query(self, x, probabilities):
        return probabilities.max() < 0.5


class ChunkDoubter(Doubter, ChunkCentroid):
    pass


@pytest.mark.parametrize(("method", "chunk"), [(Doubter, 1), (Doubter, 32), (ChunkDoubter, 32)])
def test_a_method_gets_the_labels_that_it_asks_for_as_in_a_plain_loop(stream, method, chunk):
    model, votes, granted, held = Doubter(stream.schema, 1), [], 0, []
    for rows, (x, y) in enumerate(zip(stream.X, stream.y, strict=True), start=1):
        votes.append(model.predict(x))
        if model.query(x, votes[-1]) and granted + 1 <= math.ceil(rows / 4):
            granted += 1
            held.append((x, y, 1))
        while held and rows % chunk == 0:
            model.learn(*held.pop(0))

    grid = {"datasets": RBF, "methods": [method], "predictions": True, "out": "out"}
    results = sb.run(**grid, chunk=chunk, label_budget=0.25)
    assert np.array_equal(probabilities(results), votes)
    assert results.runs["labels_used"][0] == granted


@pytest.mark.parametrize(
    "spec", ["ob(size=2, base=counter)", "smile(pool=[nb, counter], layers=2)"]
)
@pytest.mark.parametrize("keys", [{}, {"chunk": 50, "labelled": 0.2}])
def test_a_member_observes_each_row_once_and_before_it_predicts_it(spec, keys):
    @sb.method
    class Counter(Centroid):
        observed = 0

        def observe(self, x):
            self.observed += 1

        def predict(self, x, row):
            assert row < self.observed and ("chunk" in keys or row == self.observed - 1)
            self.last = max(row, getattr(self, "last", 0))
            assert self.last == self.observed - 1
            return super().predict(x)

    runs = sb.run(datasets=RBF, methods=[spec], **keys).runs
    assert runs["status"][0] == "ok", runs["error"][0]


@pytest.mark.parametrize("base", [Centroid, ChunkCentroid])
def test_an_alarm_from_the_features_is_scored_with_no_label(base):
    class Watcher(base):
        is_new = False

        def observe(self, x):
            self.is_new = x[0] == 207

        def take_alarm(self):
            return self.is_new

    dataset = numbered(1000) | {"change_points": [200], "delay": 300, "chunk": 40}
    results = sb.run(datasets=[dataset], methods=[Watcher])
    assert results.alarms["row"].tolist() == [208]
    assert results.runs[["alarm_f1", "alarm_delay"]].iloc[0].tolist() == [1, 8]


@pytest.mark.filterwarnings("ignore")
def test_a_job_in_chunks_and_under_a_budget_goes_on_from_its_checkpoint(tmp_path):
    class Growing(ChunkDoubter):
        rows = 0

        def predict_many(self, X, rows):
            self.rows += len(X)
            if rows[0] == 0:
                print(file=(tmp_path / "starts").open("a"), flush=True)
            return super().predict_many(X)

        def model_bytes(self):
            return self.rows

    grid = {"datasets": "rbf(rows=20000)", "methods": [Growing], "chunk": 30, "delay": 45}
    grid |= {"label_budget": 0.2, "checkpoint_every": 1e-6}
    assert sb.run(**grid, out="out", model_limit=5000).runs["status"][0] == "failed"
    resumed = sb.run(**grid, out="out").runs
    assert (tmp_path / "starts").read_text() == "\n"
    columns = ["log_loss", "kappa_t", "labels_used"]
    assert resumed[columns].equals(sb.run(**grid).runs[columns])


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("calls", "message"),
    [
        ({"predict_many": lambda self, X: np.ones(3)}, "at rows 1 to 10, .* 10 rows of 3"),
        ({"predict_many": lambda self, X: np.ones((3, 10))}, r"the shape \(3, 10\)"),
        ({"predict_many": lambda self, X: -np.ones((10, 3))}, "finite and not negative"),
        ({"query": lambda self, x, probabilities: None}, "returned None; return True or False"),
        ({"query": lambda self, x, probabilities: 0.3}, "returned 0.3; return True or False"),
    ],
)
def test_a_bad_answer_fails_the_job_with_its_cause(calls, message):
    method = type("Faulty", (Centroid,), calls)
    runs = sb.run(datasets=RBF, methods=[method], chunk=10, label_budget=0.5).runs
    assert runs["error"].str.contains(message)[0], runs["error"][0]


def test_votes_for_a_chunk_are_read_in_any_layout():
    class Transposed(Centroid):
        def predict_many(self, X):
            return np.asfortranarray([self.predict(x) for x in X])

    results = sb.run(datasets=RBF, methods=[Centroid, Transposed], chunk=3)
    assert results.runs["brier"].nunique() == 1
