"""Measures what a run of a Python method costs, beside River's loop."""

import argparse
import subprocess
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import smile_bench as sb
from harness import best_seconds, print_heading, print_row, significant
from river import base, evaluate, metrics
from river.stream import iter_array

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


def river_rows(stream: sb.Stream) -> list[tuple[dict[str, float], int]]:
    rows = (dict(zip(stream.schema.features, x, strict=True)) for x in stream.X.tolist())
    return list(zip(rows, stream.y.tolist(), strict=True))


def river_loop(rows: Any, model: Any) -> float:
    accuracy = metrics.Accuracy()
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
    print_heading("One thread", "Two threads", "Gain", "Two processes' gain", "Share")
    scaling(runs)


if __name__ == "__main__":
    main()
