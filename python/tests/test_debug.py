import cProfile
import os
import pstats
import random
import signal
import subprocess
import sys
import threading
import time
import traceback
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import smile_bench as sb
from support import RBF, SMILE, Centroid, Silent, probabilities, smile, wait_for, write

PLUGIN = """
    import os, pathlib, time
    import smile_bench as sb

    @sb.method
    class Mine:
        def __init__(self, schema, seed, trouble: str = ""):
            self.trouble, self.rows = trouble, 0

        def predict(self, x):
            return None

        def learn(self, x, y, weight):
            self.rows += 1
            if self.rows == 7 and self.trouble == "stop":
                breakpoint()  # the seventh row
            if self.rows == 7 and self.trouble == "pdb":
                import pdb; pdb.set_trace()
            if self.rows == 7 and self.trouble == "raise":
                raise KeyError("seventh")
            while self.trouble == "hang":
                pathlib.Path("hangs").touch()
                time.sleep(0.01)
"""


def evaluate(trouble, *flags):
    write("mine.py", PLUGIN)
    return [SMILE, "eval", RBF, "--plugin", "mine.py", "-m", f"mine(trouble='{trouble}')", *flags]


def typing(command, text):
    return subprocess.run(command, input=text, capture_output=True, text=True, check=False)


def test_results_are_a_workers_and_the_callers_state_is_put_back(monkeypatch):
    write("counting.py", "built = []")
    monkeypatch.syspath_prepend(".")
    import counting

    @sb.method
    class Leaky(Centroid):
        built = []  # noqa: RUF012

        def __init__(self, schema, seed, rate: float = 0.05):
            super().__init__(schema, seed, rate)
            self.built.append(seed)
            counting.built.append(seed)
            self.noise = len(self.built) + len(counting.built) + len(os.environ.get("LEAK", ""))
            os.environ["LEAK"] = "leaked"
            sys.path.append("leaked")
            os.chdir("..")

        def predict(self, x):
            return super().predict(x) + self.noise * np.random.rand(3) * random.random()

    def state():
        modules = sys.modules["counting"], sys.modules["support"], list(counting.built)
        numbers = random.getstate(), np.random.get_state()[1].tolist()
        return modules, numbers, list(sys.path), os.getcwd(), dict(os.environ), dict(vars(Leaky))

    methods = [{"spec": "leaky", "tune": {"rate": [0.1, 0.2]}}, "ob(base=leaky, size=2)", "nb"]
    keys = {"datasets": RBF, "methods": methods, "seeds": [1, 2], "delay": 5, "warm_up": 50}
    in_workers = sb.run(**keys, predictions=True, out="workers")
    before = state()
    here = sb.run(**keys, predictions=True, out="here", debug=True)
    assert state() == before and Leaky.built == []
    assert here.is_complete and list(here.runs["job_id"]) == list(in_workers.runs["job_id"])
    for run in range(6):
        assert (probabilities(here, run) == probabilities(in_workers, run)).all()
    del sys.modules["counting"]


def test_a_profiler_sees_every_call_and_no_time_limit_holds():
    class Slow(Silent):
        def learn(self, x, y, weight):
            assert threading.current_thread() is threading.main_thread()
            time.sleep(0.3 if not self.rows else 0)
            self.rows += 1

    with cProfile.Profile() as profile:
        results = sb.run(datasets=RBF, methods=Slow, seeds=[1, 2], time_limit=0.1, debug=True)
    assert results.is_complete
    calls = {name: count for (_, _, name), (count, *_) in pstats.Stats(profile).stats.items()}
    assert calls["learn"] == calls["predict"] == 1200


def test_a_metric_is_debugged_too():
    @sb.metric(higher_is_better=True)
    def process(labels, predicted, probabilities):
        return os.getpid() + (threading.current_thread() is not threading.main_thread())

    results = sb.run(datasets=RBF, methods=["nb", Silent], metrics=[process], debug=True)
    assert list(results.runs["process"]) == [os.getpid()] * 2


class ModuleError(Exception):
    pass


def test_an_exception_is_raised_as_it_is():
    class LocalError(Exception):
        pass

    for kind in [ZeroDivisionError, KeyboardInterrupt, ModuleError, LocalError]:

        @sb.method
        class Failing(Silent):
            error = kind

            def __init__(self, schema, seed, rate: float = 0.1):
                pass

            def learn(self, x, y, weight):
                raise self.error("mine", 3)

        tuned = {"spec": "ob(base=failing)", "tune": {"base.rate": [0.1, 0.2]}}
        with pytest.raises(kind) as raised:
            sb.run(datasets=RBF, methods=tuned, warm_up=50, debug=True)
        assert raised.value.args == ("mine", 3)
        frame, _ = list(traceback.walk_tb(raised.value.__traceback__))[-1]
        assert frame.f_code.co_name == "learn" and len(frame.f_locals["x"]) == 4
    assert sb.run(datasets=RBF, methods=Silent).is_complete


def test_a_debug_run_neither_uses_nor_replaces_nor_leaves_a_result():
    class Noting(Silent):
        def __init__(self, schema, seed):
            super().__init__(schema, seed)
            with open("built", "a") as file:
                file.write("x")

    def run(**keys):
        Path("built").write_text("")
        results = sb.run(datasets=RBF, methods=[Noting, "nb"], out="out", **keys)
        assert results.is_complete
        return results, len(Path("built").read_text())

    def stored():
        return {file.name: file.read_bytes() for file in Path("out/jobs").iterdir()}

    assert run(debug=True)[1] == 1
    with pytest.warns(sb.SmileWarning, match="1 result from a debug run"):
        assert sb.load("out").is_complete
    checked, built = run()
    good = stored()
    assert built == 1 and len(good) == 2
    assert run(debug=True)[1] == 1
    results, built = run(debug=True, keep_models=True, only="noting")
    assert results.model("rbf", "noting").rows == 600
    assert good.items() <= stored().items()
    again, built = run()
    assert built == 0
    pd.testing.assert_frame_equal(again.runs, checked.runs)
    assert run(keep_models=True)[1] == 1 and not list(Path("out/jobs").glob("*.debug.*"))


def test_pdb_stops_in_a_scripts_class_and_lists_it():
    script = "sb.run(datasets='sea(rows=50)', methods='mine(trouble=\"stop\")', debug=True)"
    write("script.py", f"{PLUGIN}\n    print({script}.is_complete)")
    done = typing([sys.executable, "script.py"], "p self.rows * 111\nll\ncontinue\n")
    assert "777" in done.stdout and "# the seventh row" in done.stdout
    assert done.stdout.endswith("True\n"), done.stderr


def test_the_command_debugs_a_plugin():
    for trouble, flags, typed, status, said in [
        ("stop", ["--debug"], "p self.rows * 111\ncontinue\n", 0, "777"),
        ("stop", ["--debug"], "quit\ny\n", 130, "Interrupted"),
        ("stop", [], "", 1, "run with `debug=True`, or give the command `--debug`"),
        ("pdb", [], "", 1, "run with `debug=True`, or give the command `--debug`"),
        ("raise", ["--debug"], "", 1, 'raise KeyError("seventh")'),
    ]:
        done = typing(evaluate(trouble, *flags), typed)
        assert done.returncode == status and said in done.stdout + done.stderr
        assert "BdbQuit" not in done.stderr
    assert "as a plugin" in smile("eval", RBF, "-m", "nb", "--debug", status=2).stderr
    with pytest.warns(sb.SmileWarning, match="`debug` has no effect"):
        sb.run(datasets=RBF, methods="nb", debug=True)


def test_ctrl_c_ends_the_command_and_says_where_the_method_was():
    with subprocess.Popen(evaluate("hang", "--debug"), stderr=subprocess.PIPE, text=True) as run:
        wait_for(Path("hangs").exists)
        run.send_signal(signal.SIGINT)
        assert "in learn" in run.communicate()[1]
    assert run.returncode == 130
