"""A drift detector in Python takes part as a built-in one does."""

import math
import os
import pickle
import re
import runpy
import threading
from pathlib import Path

import numpy as np
import pytest
import smile_bench as sb
from river import drift
from support import Centroid, probabilities, smile, write

DRIFTING = "rbf(rows=1500, features=4, classes=3, speed=0.01)"
HOSTS = [
    "lb(size=3, detector={})",
    "arf(size=3, drift={})",
    "hat(grace_period=20, tie_threshold=0.5, detector={})",
]


class MyDdm:
    """Does what the built-in `ddm` does, with other defaults."""

    def __init__(self, level: float = 2.0, min_rows: int = 10):
        self.level, self.min_rows = level, min_rows
        # The state is in a list, so that a shallow copy of the detector would fail the tests.
        self.counts, self.best = [0, 0.0], None

    def update(self, value):
        self.counts[0] += 1
        self.counts[1] += value
        rows, errors = self.counts
        if rows < self.min_rows:
            return None
        rate = errors / rows
        std_dev = math.sqrt(rate * (1 - rate) / rows)
        if not self.best or rate + std_dev <= sum(self.best):
            self.best = rate, std_dev
        elif rate + std_dev > self.best[0] + self.level * self.best[1]:
            self.counts, self.best = [0, 0.0], None
            return True
        return False


def ddm(level=2):
    return f"ddm(level={level}, min_rows=10)"


def votes(spec, stream):
    return sb.Classifier(spec).test_then_train(stream.X, stream.y)


@pytest.fixture(scope="module")
def drifting():
    return sb.read(DRIFTING)


def test_a_python_ddm_gives_the_predictions_of_the_built_in_one(drifting):
    sb.detector(MyDdm)
    methods = [host.format("my_ddm") for host in HOSTS]
    results = sb.run(datasets=DRIFTING, methods=methods, predictions=True, out="out", threads=1)
    for run, host in enumerate(HOSTS):
        built_in, without = (votes(host.format(one), drifting) for one in (ddm(), "none"))
        assert np.array_equal(probabilities(results, run), built_in), host
        assert not np.array_equal(built_in, without), host


def test_its_parameters_are_swept_and_tuned():
    sb.detector(MyDdm)
    levels = {"detector.level": [9, 1]}
    methods = [
        {"name": f"{key} {at}", "spec": HOSTS[0].format(detector), key: levels}
        for at, detector in enumerate(["my_ddm", ddm()])
        for key in ("sweep", "tune")
    ]
    runs = sb.run(datasets=DRIFTING, methods=methods, warm_up=700, threads=1).runs
    losses = list(runs["log_loss"])
    assert losses[:3] == losses[3:] and losses[0] != losses[1]


@pytest.mark.parametrize("host", HOSTS)
def test_a_classifier_takes_it_and_pickles_with_it(host, drifting):
    sb.detector(MyDdm)
    X, y = drifting.X, drifting.y
    model = sb.Classifier(host.format("my_ddm")).partial_fit(X[:700], y[:700])
    later = pickle.loads(pickle.dumps(model)).test_then_train(X[700:], y[700:])
    assert np.array_equal(later, votes(host.format(ddm()), drifting)[700:])


@pytest.mark.parametrize(
    "answers", [(None, "drift"), (np.False_, np.True_), ("warning", True)], ids=str
)
def test_each_way_to_answer(answers, drifting):
    @sb.detector
    class Worded(MyDdm):
        def update(self, value):
            return answers[bool(super().update(value))]

    own, built_in = (votes(HOSTS[0].format(one), drifting) for one in ("worded", ddm()))
    assert np.array_equal(own, built_in)


@pytest.mark.parametrize("answer", [0, 1, 0.5, "Drift", (True, False), np.ones(1, bool)], ids=repr)
def test_any_other_answer_is_refused(answer, stream):
    @sb.detector
    class Odd:
        def update(self, value):
            return answer

    with pytest.raises(ValueError, match=re.escape(f"of odd returned {answer!r}; return True")):
        votes("lb(detector=odd)", stream)


def test_a_fault_fails_its_run_alone_and_says_where():
    @sb.detector
    class Faulty:
        def __init__(self, fault: str = ""):
            self.fault = fault
            self.lock = threading.Lock() if fault == "lock" else None
            assert fault != "start", "at the start"

        def update(self, value):
            return 1 / 0 if self.fault == "raise" else self.fault or None

    faults = {
        "raise": ["at row 1, ZeroDivisionError", "in update", "1 / 0"],
        "start": ["AssertionError: at the start", "in __init__"],
        "lock": ["copies of faulty, and `copy.deepcopy` fails"],
        "yes": ["`update` of faulty returned 'yes'"],
    }
    methods = {"spec": "lb(detector=faulty)", "sweep": {"detector.fault": [*faults, ""]}}
    runs = sb.run(datasets="sea(rows=50)", methods=methods, threads=1).runs
    assert list(runs["status"]) == ["failed"] * len(faults) + ["ok"]
    for expected, error in zip(faults.values(), runs["error"], strict=False):
        assert all(words in error for words in expected), error


def test_a_job_goes_on_from_its_checkpoint():
    @sb.detector
    class Interrupted(MyDdm):
        rows = 0

        def update(self, value):
            self.rows += 1
            if self.rows in (1, 1400):
                # The file is looked for past `os`, so that it is no input of the job.
                assert not __import__(os.name).access(f"stop at {self.rows}", os.F_OK)
            return super().update(value)

    # This method keeps its one detector after a drift, so the detector sees every row.
    methods = ["axgb(detector=interrupted)", f"axgb(detector={ddm()})"]

    def run():
        return sb.run(datasets=DRIFTING, methods=methods, out="out", checkpoint_every=1e-6).runs

    Path("stop at 1400").touch()
    assert list(run()["status"]) == ["failed", "ok"]
    Path("stop at 1400").rename("stop at 1")
    own, built_in = run()["log_loss"]
    assert own == built_in


def test_an_edit_to_a_class_makes_its_results_stale():
    def job(answer):
        @sb.detector
        class Constant:
            def update(self, value):
                return answer

        runs = sb.run(datasets="sea(rows=20)", methods="lb(detector=constant)", out="out").runs
        return tuple(runs.iloc[0][["job_id", "wall_seconds"]])

    first = job(False)
    assert job(False) == first and job(True)[0] != first[0]


PLUGIN = """
    import smile_bench as sb
    from limits import LIMIT

    @sb.method(name="mine")
    class Voter:
        def __init__(self, schema, seed):
            self.counts = [1] * schema.classes

        def predict(self, x):
            return self.counts

        def learn(self, x, y, weight):
            self.counts[y] += weight

    @sb.detector(depends="table.txt")
    class Mine:
        '''Reports a large value.'''

        def __init__(self, gain: float = 1.5):
            self.gain = gain

        def update(self, value):
            return value * self.gain > LIMIT
"""


def test_a_plugins_detector_is_listed_and_goes_stale_beside_a_classifier_of_its_name():
    def run():
        methods = "lb(base=mine, detector=mine)"
        runs = sb.run(datasets="sea(rows=50)", methods=methods, plugins=["own.py"], out="out").runs
        return tuple(runs.iloc[0][["job_id", "log_loss"]])

    write("own.py", PLUGIN)
    write("limits.py", "LIMIT = 2")
    write("table.txt", "1")
    page = smile("methods", "mine", "--plugin", "own.py").stdout
    assert "A method in Python." in page
    assert "Detector. Reports a large value.\n    gain = 1.5" in page
    first = run()
    write("limits.py", "LIMIT = 1")
    second = run()
    assert second[0] != first[0] and second[1] != first[1]
    write("table.txt", "2")
    assert run()[0] != second[0]


def test_a_namesake_of_the_other_kind_takes_no_part():
    lock = threading.Lock()

    # Both classes refer to a lock, so neither can be sent to a worker.
    @sb.detector(name="ht")
    class Detector:
        def update(self, value):
            return lock.locked()

    @sb.method(name="adwin")
    class Method(Centroid):
        def learn(self, x, y, weight):
            lock.locked()

    assert sb.run(datasets="sea(rows=20)", methods="lb(base=ht, detector=adwin)").is_complete
    with pytest.raises(ValueError, match="`ht` cannot be sent to a worker"):
        sb.run(datasets="sea(rows=20)", methods="ob(base=lb(detector=ht))")


def test_it_takes_the_place_of_a_built_in_namesake_with_a_warning(drifting):
    expected = votes(HOSTS[0].format(ddm()), drifting)
    with pytest.warns(sb.SmileWarning, match="place of the built-in detector"):
        sb.detector(MyDdm, name="adwin")
    assert np.array_equal(votes("lb(size=3)", drifting), expected)


@pytest.mark.parametrize(
    ("given", "hint"),
    [
        (Centroid, "needs `def update(self, value)`"),
        (MyDdm(), "give the class itself"),
        ("mine", "`name=` by keyword"),
        (drift.ADWIN, "wrap it"),
    ],
)
def test_what_is_no_detector_is_refused_with_the_hint(given, hint):
    with pytest.raises(TypeError, match=re.escape(hint)):
        sb.detector(given)


@pytest.mark.parametrize("delay", [0, 30])
def test_its_alarms_are_stored_and_scored_as_the_built_in_ones_are(delay):
    sb.detector(MyDdm)
    methods = {"own": "my_ddm", "built-in": ddm()}
    results = sb.run(
        datasets="sine(rows=4000, noise=0.1)",
        methods=[{"name": name, "spec": f"reset(detector={it})"} for name, it in methods.items()],
        delay=delay,
    )
    own, built_in = (results.alarms[results.alarms.method == name].row.tolist() for name in methods)
    assert own == built_in and len(own) >= 3
    assert results.runs.alarm_f1[0] == results.runs.alarm_f1[1] > 0


def test_it_is_no_classifier():
    with pytest.raises(ValueError, match="`my_ddm` is a drift detector"):
        sb.run(datasets="sea(rows=20)", methods=sb.detector(MyDdm))


def test_the_manuals_detectors_raise_alarms(drifting):
    page = (Path(__file__).parents[2] / "docs/python-methods.md").read_text()
    section = page.partition("## Drift detectors")[2].partition("\n## ")[0]
    for code in re.findall(r"```python\n(.*?)```", section, re.DOTALL):
        write("manual.py", code.partition("\nmethods =")[0])
        runpy.run_path("manual.py", {"sb": sb})
    without = votes(HOSTS[0].format("none"), drifting)
    for detector in ("streak", "river_adwin(delta=0.9)"):
        assert not np.array_equal(votes(HOSTS[0].format(detector), drifting), without)
