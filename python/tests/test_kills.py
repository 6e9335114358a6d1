"""However often the commands are killed, they end in the tables of an undisturbed run.

SMILE_KILLS=100 pytest -s python/tests/test_kills.py is the long version.
"""

import os
import random
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest
from support import SMILE, write

KILLS = int(os.environ.get("SMILE_KILLS", "10"))
PLUGIN = """
    import random
    import numpy as np
    import smile_bench as sb

    @sb.method
    class Jittery:
        def __init__(self, schema, seed, rate: float = 0.05):
            self.centres, self.rate = np.zeros((schema.classes, schema.width)), rate

        def predict(self, x):
            return 1 / (random.random() / 100 + ((self.centres - x) ** 2).sum(axis=1))

        def learn(self, x, y, weight):
            self.centres[y] += min(1, self.rate * weight) * (x - self.centres[y])

        def model_bytes(self):
            return self.centres.nbytes
"""
COMMON = """
    seeds = [1, 2]
    warm_up = 500
    predictions = true
    checkpoint_every = "20ms"
    datasets = [
        { source = "rbf(rows=8000, features=4, classes=3)", change_points = [4000] },
        { source = "sea(rows=8000)", delay = 50, labelled = 0.5 },
        { source = "sine(rows=3000)", chunk = 70, inject = { kind = "swap_labels", at = [1500] } },
        { source = "timed.csv", time = "at", ignore = ["known"], delay = "2m", label_budget = 0.3 },
        { source = "timed.csv", time = "at", label_time = "known", name = "own times" },
    ]
"""
OWN = """
    plugins = ["plugin.py"]
    methods = [
        { spec = "jittery", tune = { rate = [0.01, 0.2] } },
        { spec = "smile(pool=[jittery, nb], layers=2)" },
    ]
"""
RIVALS = """
    methods = [
        { spec = "nb" },
        { spec = "active(base=context(base=nb))" },
        { spec = "arf(size=10)", tune = { lambda = [1, 6] } },
        { spec = "smile_ga(chunk_size=300, population=8)" },
    ]
"""


def write_timed_stream():
    """Writes rows that arrive a second apart, each with a label that is up to five minutes late."""
    chance, lines = random.Random(2), ["at,known,u,v,class"]
    for row in range(3000):
        u, v = chance.random(), chance.random()
        lines.append(f"{row},{row + chance.randrange(300)},{u},{v},{int(u > v)}")
    write("timed.csv", "\n".join(lines))


def steps(folder):
    """Lists the steps, each as the command that starts it and the command that resumes it."""
    own, rivals = (
        ["run", f"{name}.toml", "--out", f"{folder}/{name}"] for name in ["own", "rivals"]
    )
    merge = ["merge", own[-1], rivals[-1], "--out", f"{folder}/merged"]
    return {
        "own": (own, own),
        "rivals": (rivals, rivals),
        "recompute": ([*rivals, "--recompute"], rivals),
        "merge": (merge, merge),
    }


def finishes(arguments, seconds=None, number=None):
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen([SMILE, *arguments], text=True, **pipes) as process:
        try:
            _, said = process.communicate(timeout=seconds)
        except subprocess.TimeoutExpired:
            process.send_signal(number)
            _, said = process.communicate()
    is_cut_off = number and (process.returncode in (130, -number) or "KeyboardInterrupt" in said)
    assert is_cut_off or process.returncode == 0, said
    return not is_cut_off


def tables(folder):
    found = {}
    for path in sorted(Path(folder).rglob("*.parquet")):
        table = pd.read_parquet(path)
        table = table.drop(columns=table.filter(regex="_seconds$").columns)
        if "metric" in table:
            table = table[~table["metric"].str.endswith("_seconds")].reset_index(drop=True)
        found[str(path.relative_to(folder))] = table
    return found


@pytest.mark.skipif(sys.platform == "win32", reason="there is no SIGKILL")
def test_kills_and_interrupts_at_random_moments_change_no_table():
    write_timed_stream()
    write("plugin.py", PLUGIN)
    write("own.toml", COMMON + OWN)
    write("rivals.toml", COMMON + RIVALS)
    took = {}
    for step, (command, _) in steps("plain").items():
        began = time.monotonic()
        finishes(command)
        took[step] = time.monotonic() - began
    expected, chance, kills = tables("plain"), random.Random(1), Counter()
    assert len(expected["merged/tuning.parquet"]) == 40

    while kills.total() < KILLS:
        folder = f"killed-{time.monotonic_ns()}"
        for step, (command, again) in steps(folder).items():
            for attempt in [command, again, again]:
                number = chance.choice([signal.SIGKILL, signal.SIGINT])
                if finishes(attempt, chance.uniform(0, took[step]), number):
                    break
                kills[step, number.name] += 1
            else:
                finishes(again)
        found = tables(folder)
        assert found.keys() == expected.keys() and not list(Path(folder).rglob("*.set-aside"))
        for name, table in expected.items():
            pd.testing.assert_frame_equal(found[name], table, check_exact=True, obj=name)
    print(f"{kills.total()} kills, {len(expected)} tables:", sorted(kills.items()))


@pytest.mark.skipif(sys.platform == "win32", reason="there is no pty")
def test_a_terminal_that_closes_under_the_bars_leaves_a_checkpoint():
    write(
        "grid.toml", 'datasets = [{source = "rbf(rows=900000)"}]\nmethods = [{spec = "smile_ga"}]'
    )
    terminal, line = os.openpty()

    def take_terminal():
        signal.signal(signal.SIGHUP, signal.SIG_DFL)
        os.close(os.open(os.ttyname(line), os.O_RDWR))

    with subprocess.Popen(
        [SMILE, "run", "grid.toml", "--out", "out"],
        stdout=line,
        stderr=line,
        env=os.environ | {"TERM": "xterm"},
        start_new_session=True,
        preexec_fn=take_terminal,  # noqa: PLW1509 - only the child can take a terminal
    ) as process:
        os.close(line)
        shown = b""
        while b"rows/s" not in shown:
            shown += os.read(terminal, 1000)
        os.close(terminal)
    assert process.returncode == 130 and len(list(Path("out").glob("checkpoints/*.state"))) == 1
