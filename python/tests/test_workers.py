"""Faults, limits, interruptions and checkpoints of the jobs in worker processes."""

import ctypes
import multiprocessing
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
from smile_bench import _shipping
from support import RBF, Centroid, Silent, is_running, smile, wait_for, write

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
    workers = list(Path().glob("*.pid"))
    assert [(one.read_text(), is_running(one.stem)) for one in workers] == [("1", False)] * 3


@pytest.mark.parametrize("can_fork", {False, _shipping.CAN_FORK})
def test_no_job_or_trial_inherits_anything_from_an_earlier_one(can_fork, monkeypatch):
    monkeypatch.setattr(_shipping, "CAN_FORK", can_fork)
    folder = Path.cwd()

    @sb.method
    class Messy:
        def __init__(self, schema, seed, trial: int = 0):
            assert np.geterr()["divide"] == "warn" and not hasattr(np, "mess")
            assert "MESS" not in os.environ and Path.cwd() == folder
            assert threading.active_count() == 1
            np.seterr(all="raise")
            np.mess = os.environ["MESS"] = "1"
            os.chdir("..")
            threading.Thread(target=time.sleep, args=[600]).start()
            (folder / f"{subprocess.Popen(['sleep', '600']).pid}.pid").touch()

        def predict(self, x):
            return None

        def learn(self, x, y, weight):
            pass

    methods = [{"spec": "messy", "tune": {"trial": [0, 1]}}]
    results = sb.run(datasets="sea(rows=20)", methods=methods, warm_up=10, threads=1)
    assert results.is_complete and results.tuning["error"].isna().all()
    children = [one.stem for one in Path().glob("*.pid")]
    assert len(children) == 3
    wait_for(lambda: not any(map(is_running, children)))


@pytest.mark.skipif(not _shipping.CAN_FORK, reason="every worker is a new interpreter")
@pytest.mark.parametrize(
    ("library", "before", "imports"),
    [
        ("", "", "-"),
        ("threading.Thread(target=time.sleep, args=[600]).start()", "", "----"),
        ("", "os.environ['BACKEND'] = 'x'", "xxx"),
    ],
)
def test_a_library_is_imported_once_unless_a_fork_would_differ(
    library, before, imports, monkeypatch
):
    note = "open('imports', 'a').write(os.environ.get('BACKEND', '-'))"
    write("site-packages/theirs.py", f"import os, threading, time\n{note}\n{library}")
    monkeypatch.syspath_prepend("site-packages")
    write(
        "mine.py",
        f"""
        import os
        import smile_bench as sb

        @sb.method
        class Mine:
            def __init__(self, schema, seed):
                {before}
                import theirs
            def predict(self, x): pass
            def learn(self, x, y, weight): pass
        """,
    )
    grid = {"datasets": "sea(rows=9)", "methods": "mine", "seeds": [1, 2, 3]}
    assert sb.run(**grid, plugins="mine.py").is_complete
    assert Path("imports").read_text() == imports


@pytest.mark.skipif(sys.platform == "win32", reason="there are no signals")
def test_a_methods_children_can_be_ended():
    class Parent:
        def __init__(self, schema, seed):
            for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
                program = subprocess.Popen(["sleep", "600"])
                program.send_signal(number)
                assert program.wait() == -number
            for start in ("fork", "spawn"):
                child = multiprocessing.get_context(start).Process(target=time.sleep, args=[600])
                child.start()
                child.terminate()
                child.join()
                assert child.exitcode == -signal.SIGTERM

        def predict(self, x):
            return None

        def learn(self, x, y, weight):
            pass

    script = "sleep 600 & kill $!; wait $!; echo 0 > $1; echo 0 >> $1"
    earlier = signal.signal(signal.SIGTERM, signal.SIG_IGN)
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
    try:
        methods = [Parent, f'external(command=[sh, -c, "{script}"])']
        runs = sb.run(datasets="sea(rows=2)", methods=methods, time_limit=30).runs
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        signal.signal(signal.SIGTERM, earlier)
    assert list(runs["status"]) == ["ok", "ok"], list(runs["error"])


HUNGRY = """
    import os, subprocess, sys, time
    import smile_bench as sb

    GROW = "import time; kept = [b'x' * 10**7 for _ in range(90) if not time.sleep(0.02)]"

    @sb.method
    class Hungry:
        def __init__(self, schema, seed, how: str = ""):
            if how == "itself":
                exec(GROW)
            elif how == "child":
                subprocess.run([sys.executable, "-c", GROW])
            else:
                shared = b"x" * 10**8
                for _ in range(6):
                    os.fork() or time.sleep(600)
                time.sleep(0.3)

        def predict(self, x): pass
        def learn(self, x, y, weight): pass
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells which pages are shared")
def test_the_memory_of_workers_and_programs_counts_and_shared_pages_count_once(monkeypatch):
    monkeypatch.setenv("SLURM_MEM_PER_NODE", "400")
    write("hungry.py", HUNGRY)
    write("grow.py", HUNGRY.split('"')[1])
    write(
        "grid.toml",
        f"""
        plugins = ["hungry.py"]
        datasets = [{{ source = "sea(rows=2)" }}]
        methods = [
            {{ spec = "hungry", sweep = {{ how = ["itself", "child", "forks"] }} }},
            {{ spec = 'external(command=["{sys.executable}", "grow.py"])' }},
        ]
        """,
    )
    smile("run", "grid.toml", "--out", "out", "--threads", "1", status=1)
    errors = sb.load("out").runs["error"].fillna("")
    assert ["ran out of memory" in error for error in errors] == [True, True, False, True]
    assert errors[2] == ""


def test_the_size_limit_holds_for_a_model_that_does_not_pickle():
    @sb.method
    class Locked:
        def __init__(self, schema, seed, size: int = 0):
            self.lock, self.kept = threading.Lock(), b"x" * size

        def predict(self, x):
            return None

        def learn(self, x, y, weight):
            pass

    methods = ["locked", "locked(size=80000000)", "ob(base=locked(size=40000000), size=2)"]
    runs = sb.run(datasets=RBF, methods=methods, model_limit="50MB").runs
    assert list(runs["status"]) == ["ok", "failed", "failed"]
    assert all("size limit of 50.0 MB" in error for error in runs["error"][1:])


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
            # The pause is read past `os.environ`, so that it is no input of the job.
            if self.rows > 200 and (pause := sys.modules["posix"].environ.get(b"PAUSE")):
                Path(f"{os.getpid()}.pid").touch()
                time.sleep(float(pause))
            os.getenv("SETTING")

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


@pytest.mark.parametrize("variable", ["SMILE_STATE_DIR", "SETTING"])
def test_a_checkpoint_of_another_user_or_other_inputs_is_set_aside(variable):
    interrupted("out", "0.01")
    Path("began").unlink()
    assert start("out", **{variable: "another"}).communicate()[0].startswith("[")
    assert Path("began").exists() and len(list(Path("out").glob("checkpoints/*.set-aside"))) == 1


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
    with pytest.raises(RuntimeError, match="another thread"):
        model.predict(stream.X[:1])
    learning.join()
