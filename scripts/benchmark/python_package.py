"""Measures what the Python package costs, beside the command and River."""

import argparse
import itertools
import json
import math
import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import smile_bench as sb
from harness import print_heading, print_row, significant
from river import base, evaluate, forest, metrics
from river.stream import iter_array
from smile_bench.river import Classifier

STREAMS = ["electricity", "insects-gradual", "gas"]
PLUGIN = Path(__file__).parents[2] / "examples/own_method.py"
IDLE_ROWS = 1_000_000


class Idle:
    """A method that does no work, so that its time is the harness's overhead."""

    def __init__(self, schema: sb.Schema, seed: int) -> None:
        self.vote = np.full(schema.classes, 1 / schema.classes)

    def predict(self, x: Any) -> Any:
        return self.vote

    def learn(self, x: Any, y: int, weight: float) -> None:
        pass


class RiverIdle(base.Classifier):
    """A River classifier that does no work. River's accuracy needs no probabilities."""

    def predict_one(self, x: Any, **kwargs: Any) -> int:
        return 0

    def learn_one(self, x: Any, y: Any) -> None:
        pass


def best_seconds(runs: int, *tasks: Callable[[], object]) -> list[float]:
    """Returns each task's best time. The tasks take turns, so that noise affects all alike."""

    def seconds(task: Callable[[], object]) -> float:
        start = time.perf_counter()
        task()
        return time.perf_counter() - start

    rounds = [[seconds(task) for task in tasks] for _ in range(runs)]
    return [min(times) for times in zip(*rounds, strict=True)]


def river_rows(stream: sb.Stream) -> list[tuple[dict[str, float], int]]:
    rows = (dict(zip(stream.schema.features, x, strict=True)) for x in stream.X.tolist())
    return list(zip(rows, stream.y.tolist(), strict=True))


def river_loop(rows: Any, model: Any) -> float:
    accuracy = metrics.Accuracy()  # type: ignore[no-untyped-call]
    return float(evaluate.progressive_val_score(rows, model, accuracy).get())


def harness_cost(features: int, classes: int, runs: int) -> None:
    source = f"rbf(rows={IDLE_ROWS}, features={features}, classes={classes})"
    part = sb.read(source, limit=IDLE_ROWS // 20)
    ready = river_rows(part)
    whole, reading, from_array, from_ready = best_seconds(
        runs,
        lambda: sb.run(datasets=source, methods=Idle, threads=1),
        # This shard has no job, and only reads the stream.
        lambda: sb.run(datasets=source, methods=Idle, threads=1, shard=(1, 2)),
        lambda: river_loop(iter_array(part.X, part.y, [*part.schema.features]), RiverIdle()),
        lambda: river_loop(ready, RiverIdle()),
    )
    costs = (whole - reading) / IDLE_ROWS, from_array / len(part), from_ready / len(part)
    print_row(
        [f"{features} features, {classes} classes", *(significant(1e6 * one) for one in costs)]
    )


def array_cost(name: str, spec: str, runs: int) -> None:
    stream, learning = sb.read(name), []
    command_line = [sys.executable, "-m", "smile_bench", "eval", name, "-m", spec, "--json"]
    ours, command = best_seconds(
        runs,
        lambda: sb.Classifier(spec).test_then_train(stream.X, stream.y),
        lambda: learning.append(json.loads(subprocess.check_output(command_line))["wall_seconds"]),
    )
    times = (significant(1e3 * one) for one in (ours, command, min(learning)))
    print_row([name, f"`{spec}`", *times, f"{ours / min(learning):.2f}"])


def forests(name: str, runs: int) -> None:
    stream = sb.read(name)
    rows, scores = river_rows(stream), {}
    features = math.floor(0.6 * stream.schema.width + 0.5)

    def loop(side: str, make: Callable[[], Any]) -> Callable[[], None]:
        return lambda: scores.update({side: river_loop(rows, make())})

    ours, theirs = best_seconds(
        runs,
        loop("ours", lambda: Classifier("arf")),
        loop("theirs", lambda: forest.ARFClassifier(30, max_features=features, seed=1)),
    )
    timed = zip((ours, theirs), scores.values(), strict=True)
    cells = (f"{significant(1e6 * one / len(rows))} ({100 * score:.1f})" for one, score in timed)
    print_row([name, *cells, f"{theirs / ours:.1f}"])


def scaling(runs: int) -> None:
    grid = {
        "datasets": "insects-gradual",
        "methods": [{"spec": "centroid", "sweep": {"rate": [step / 50 for step in range(1, 25)]}}],
        "plugins": str(PLUGIN),
    }

    def processes(count: int, threads: int) -> Callable[[], None]:
        script = f"import smile_bench as sb; sb.run(**{grid!r}, threads={threads})"

        def run() -> None:
            started = [
                subprocess.Popen([sys.executable, "-Wignore", "-c", script]) for _ in range(count)
            ]
            if {process.wait() for process in started} != {0}:
                raise SystemExit("the grid failed")

        return run

    one, two, side_by_side = best_seconds(runs, processes(1, 1), processes(1, 2), processes(2, 1))
    gain, ideal = one / two, 2 * one / side_by_side
    print_row(
        [f"{one:.2f} s", f"{two:.2f} s", f"{gain:.2f}", f"{ideal:.2f}", f"{gain / ideal:.0%}"]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3, help="the best of these counts")
    runs = parser.parse_args().runs
    warnings.simplefilter("ignore", sb.SmileWarning)

    print_heading("Stream", "Ours, µs a row", "River, from the array", "River, from ready rows")
    for features, classes in [(8, 2), (33, 6), (128, 6)]:
        harness_cost(features, classes, runs)
    print_heading("Stream", "Method", "Array, ms", "Command", "Its `wall_seconds`", "Array / that")
    for name, spec in itertools.product(STREAMS[:2], ["ht", "arf", "smile_ga"]):
        array_cost(name, spec, runs)
    print_heading("Stream", "Ours, µs a row", "River's", "×")
    for name in STREAMS:
        forests(name, runs)
    print_heading("One thread", "Two threads", "Gain", "Two processes' gain", "Share")
    scaling(runs)


if __name__ == "__main__":
    main()
