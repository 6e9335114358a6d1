"""Measures what a second thread gains, beside what two independent processes gain."""

import argparse
import statistics
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from harness import evaluate, print_heading, print_row, wall_seconds

STREAM = "insects-gradual"
GRID_METHODS = ["smile", "ob", "arf", "srp", "lb", "hat", "rht", "perceptron", "mlp", "smile_ga"]


def lone_job(spec: str, threads: int) -> float:
    return evaluate(STREAM, spec, threads=threads).seconds


def grid(threads: int) -> float:
    """The whole command for 50 jobs, reading and the report included."""
    methods = "".join(f'[[methods]]\nspec = "{spec}"\n' for spec in GRID_METHODS)
    with tempfile.TemporaryDirectory() as folder:
        experiment = Path(folder) / "grid.toml"
        datasets = f'[[datasets]]\nsource = "{STREAM}"\n'
        experiment.write_text(f"seeds = [1, 2, 3, 4, 5]\n{datasets}{methods}")
        return wall_seconds("run", experiment, "--out", Path(folder) / "out", "--threads", threads)


def measure(name: str, seconds: Callable[[int], float], runs: int) -> None:
    """The three settings take turns, so that the machine's moods reach them all."""
    alone, threaded, side_by_side = [], [], []
    for _ in range(runs):
        alone.append(seconds(1))
        threaded.append(seconds(2))
        with ThreadPoolExecutor(2) as pool:
            side_by_side.append(statistics.mean(pool.map(seconds, [1, 1])))
    gain, ideal = min(alone) / min(threaded), 2 * min(alone) / min(side_by_side)
    # Amdahl's law for two threads, each as fast as one of the two processes.
    serial = max(0.0, 2 * min(threaded) / min(side_by_side) - 1)
    times = [f"{min(alone):.2f} s", f"{min(threaded):.2f} s"]
    print_row([name, *times, f"{gain:.2f}", f"{ideal:.2f}", f"{gain / ideal:.0%}", f"{serial:.1%}"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5, help="the best of these counts")
    runs = parser.parse_args().runs
    gains = ["Gain", "Gain of two processes", "Share of that"]
    print_heading("Work", "One thread", "Two threads", *gains, "Serial share, at most")
    for spec in ["smile_ga", "smile", "ob", "axgb"]:
        measure(f"A lone `{spec}`", partial(lone_job, spec), runs)
    measure("A grid of 50 mixed jobs", grid, min(runs, 2))


if __name__ == "__main__":
    main()
