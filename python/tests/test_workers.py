"""Faults, limits, interruptions and checkpoints of the jobs in worker processes."""

import ctypes
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest
import smile_bench as sb
from support import RBF, Centroid, Silent, is_running, wait_for, write

FAULTS = {
    "raises": (lambda: 1 / 0, ["at row 101, ZeroDivisionError", "in predict", "1 / 0"]),
    "exits": (lambda: sys.exit(3), ["SystemExit: 3"]),
    "dies": (lambda: os._exit(7), ["died (exit status: 7)"]),
    "is killed": (lambda: os.kill(os.getpid(), signal.SIGKILL), ["SIGKILL"]),
    "crashes": (lambda: ctypes.string_at(0), ["SIGSEGV", "in predict"]),
    "hangs": (lambda: time.sleep(600), ["time limit", "in predict"]),
    "gives a class": (lambda: 2, ["returned 2; return 3 probabilities"]),
    "gives too few": (lambda: np.ones(2), ["return 3 probabilities"]),
    "gives a dictionary": (lambda: {0: 1.0}, ["return 3 probabilities"]),
    "gives NaN": (lambda: np.full(3, np.nan), ["finite"]),
    "gives scores": (lambda: [-1, 0, 2], ["not negative"]),
}


def test_a_fault_fails_its_run_alone_and_says_where():
    @sb.method
    class Faulty(Silent):
        def __init__(self, schema, seed, fault: str = ""):
            self.rows, self.fault = 0, fault

        def predict(self, x):
            print("noise", flush=True)
            return FAULTS[self.fault][0]() if self.rows == 100 else None

    methods = [{"spec": "faulty", "sweep": {"fault": list(FAULTS)}}, Centroid, "nb"]
    with pytest.warns(sb.SmileWarning) as warnings:
        runs = sb.run(datasets=RBF, methods=methods, time_limit=2).runs
    assert list(runs["status"]) == ["failed"] * len(FAULTS) + ["ok"] * 2
    for (_, expected), error in zip(FAULTS.values(), runs["error"], strict=False):
        assert all(words in error for words in expected), error
    assert sum(" failed: " in str(warning.message) for warning in warnings) == len(FAULTS)


def test_the_limits_hold_and_start_up_is_not_counted():
    class Growing(Silent):
        def learn(self, x, y, weight):
            self.kept = [*getattr(self, "kept", []), x]

    class SlowToStart(Silent):
        def __init__(self, schema, seed):
            self.rows = sum(iter(lambda: time.process_time() < 1.5, False)) * 0

    runs = sb.run(datasets=RBF, methods=[Growing, SlowToStart], model_limit="10kB").runs
    assert "size limit" in runs["error"][0] and runs["cpu_seconds"][1] < 0.5


def test_workers_keep_to_the_thread_budget_and_end_with_the_run():
    class Exclusive(Silent):
        def learn(self, x, y, weight):
            os.mkdir("turn")
            Path(f"{os.getpid()}.pid").write_text(os.environ["OMP_NUM_THREADS"])
            time.sleep(0.01)
            os.rmdir("turn")

    assert sb.run(datasets="sea(rows=9)", methods=Exclusive, seeds=[1, 2, 3], threads=1).is_complete
    (worker,) = Path().glob("*.pid")
    assert worker.read_text() == "1" and not is_running(worker.stem)


def test_two_jobs_run_side_by_side():
    class Meeting(Silent):
        def __init__(self, schema, seed):
            self.rows = 0
            Path(str(seed)).touch()
            wait_for(Path(str(3 - seed)).exists)

    assert sb.run(datasets="sea(rows=9)", methods=Meeting, seeds=[1, 2], threads=2).is_complete


def test_what_cannot_be_sent_to_a_worker_is_refused_with_the_cure():
    lock = threading.Lock()

    @sb.method
    class Locked(Silent):
        def learn(self, x, y, weight):
            lock.locked()

    assert sb.run(datasets=RBF, methods="nb").is_complete
    with pytest.raises(ValueError, match="cannot be sent to a worker.*lock.*__init__"):
        sb.run(datasets=RBF, methods="locked")


SCRIPT = """
    import os, sys, time
    from pathlib import Path
    import numpy as np
    import smile_bench as sb
    from support import Centroid

    @sb.method
    class Slow(Centroid):
        rows = 0

        def predict(self, x):
            return super().predict(x) + np.random.rand(3) / 9

        def learn(self, x, y, weight):
            super().learn(x, y, weight)
            self.rows += 1
            if self.rows == 1:
                Path("began").touch()
            if self.rows > 200 and "PAUSE" in os.environ:
                Path(f"{os.getpid()}.pid").touch()
                time.sleep(float(os.environ["PAUSE"]))

    try:
        datasets = "rbf(rows=3000, features=4, classes=3)"
        methods = ["nb", "ob(base=slow, size=2)"]
        results = sb.run(datasets=datasets, methods=methods, delay=5, out=sys.argv[1] or None)
        print(list(results.runs["log_loss"]))
    except KeyboardInterrupt as interrupt:
        print(interrupt.results and list(interrupt.results.runs["method"]))
"""


def start(out, **environment):
    write("script.py", SCRIPT)
    environment = os.environ | environment | {"PYTHONPATH": str(Path(__file__).parent)}
    command = [sys.executable, "script.py", out]
    return subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, text=True, start_new_session=True
    )


def interrupted(out, pause, number=signal.SIGINT):
    """Signals the script, waits until it and its worker have ended, and returns its output."""
    script = start(out, PAUSE=pause)
    wait_for(lambda: any(Path().glob("*.pid")))
    os.killpg(script.pid, number)
    printed = script.communicate(timeout=30)[0].strip()
    (worker,) = Path().glob("*.pid")
    if number == signal.SIGKILL:
        wait_for(lambda: not is_running(worker.stem))
    assert not is_running(worker.stem)
    return printed


def test_an_interrupted_job_goes_on_from_its_checkpoint_with_the_same_bits():
    assert interrupted("out", "0.01") == "None"
    Path("began").unlink()
    resumed = start("out").communicate()[0]
    assert not Path("began").exists()
    assert resumed == start("").communicate()[0] and resumed.startswith("[")


def test_an_interrupt_ends_a_call_that_hangs_and_keeps_what_is_finished():
    assert interrupted("", "600") == "['nb']"


def test_no_worker_outlives_a_run_that_is_killed():
    assert interrupted("", "600", signal.SIGKILL) == ""


def test_built_in_methods_leave_the_interpreter_to_other_threads():
    stream = sb.read("rbf(rows=20000)")
    model = sb.Classifier("arf", threads=1)
    learning = threading.Thread(target=model.test_then_train, args=(stream.X, stream.y))
    learning.start()
    wait_for(lambda: hasattr(model, "_model"))
    time.sleep(0.05)
    # Only a thread that runs while the engine does can find the model in use.
    with pytest.raises(RuntimeError, match="borrowed"):
        model.predict(stream.X[:1])
    learning.join()
