"""Measures what threads gain, beside as many independent processes, and with late labels."""

import argparse
import json
import os
import statistics
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd
from harness import print_heading, print_row, smile, wall_seconds
from releases import STREAMS

STREAM = "insects-gradual"
GRID_METHODS = ["smile", "ob", "arf", "srp", "lb", "hat", "rht", "perceptron", "mlp", "smile_ga"]
LONE_METHODS = ["smile_ga", "smile", "smile_plus", "smile_max", "arf", "ob"]


@dataclass(frozen=True, order=True)
class Seconds:
    wall: float
    cpu: float


def lone_job(spec: str, threads: int, stream: str = STREAM, delay: int = 0) -> Seconds:
    options = ["--threads", threads, "--delay", delay, "--json"]
    run = json.loads(smile("eval", stream, "-m", spec, *options))
    return Seconds(run["wall_seconds"], run["cpu_seconds"])


def grid(threads: int) -> Seconds:
    """Returns the wall time of a whole command with 50 jobs, and the CPU time of those jobs."""
    methods = "".join(f'[[methods]]\nspec = "{spec}"\n' for spec in GRID_METHODS)
    with tempfile.TemporaryDirectory() as folder:
        experiment, out = Path(folder) / "grid.toml", Path(folder) / "out"
        datasets = f'[[datasets]]\nsource = "{STREAM}"\n'
        experiment.write_text(f"seeds = [1, 2, 3, 4, 5]\n{datasets}{methods}")
        wall = wall_seconds("run", experiment, "--out", out, "--threads", threads)
        return Seconds(wall, pd.read_parquet(out / "runs.parquet").cpu_seconds.sum())


def measure(name: str, seconds: Callable[[int], Seconds], threads: int, runs: int) -> None:
    """Prints a row of the table. The three settings take turns, so that noise affects all alike."""
    alone, threaded, side_by_side = [], [], []
    for _ in range(runs):
        alone.append(seconds(1).wall)
        threaded.append(seconds(threads))
        with ThreadPoolExecutor(threads) as pool:
            processes = pool.map(seconds, [1] * threads)
            side_by_side.append(statistics.mean(run.wall for run in processes))
    one, many = min(alone), min(threaded).wall
    gain, ideal = one / many, threads * one / min(side_by_side)
    # By Amdahl's law, the time for which all threads but one idle is the serial part of the work.
    idle = statistics.median(threads * run.wall / run.cpu - 1 for run in threaded)
    serial = idle / (threads - 1)
    gains = [f"{gain:.2f}", f"{ideal:.2f}", f"{gain / ideal:.0%}"]
    print_row([name, f"{one:.2f} s", f"{many:.2f} s", *gains, f"{serial:.1%}"])


def cost_of_delay(spec: str, stream: str, threads: int, pairs: int) -> float:
    """The median ratio of wall times, with labels 1,000 rows late and at once."""
    job = partial(lone_job, spec, threads, stream)
    return statistics.median(job(1000).wall / job(0).wall for _ in range(pairs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5, help="the best of these counts")
    parser.add_argument("--threads", type=int, default=2, help="2 or more")
    options = parser.parse_args()
    runs, threads = options.runs, options.threads
    gains = ["Gain", f"Gain of {threads} processes", "Share of that"]
    print_heading("Work", "One thread", f"{threads} threads", *gains, "Serial share")
    for spec in LONE_METHODS:
        measure(f"A lone `{spec}`", partial(lone_job, spec), threads, runs)
    measure("A grid of 50 mixed jobs", grid, threads, min(runs, 2))
    streams = [str(Path(os.environ["SMILE_DATA_DIR"]) / name) for name in STREAMS]
    print_heading("With late labels", *(Path(stream).stem for stream in streams), "Geometric mean")
    for spec in ["arf", "smile_plus"]:
        costs = [cost_of_delay(spec, stream, threads, 2 * runs + 1) for stream in streams]
        cells = (f"{cost:.2f}" for cost in [*costs, statistics.geometric_mean(costs)])
        print_row([f"`{spec}`", *cells])


if __name__ == "__main__":
    main()
