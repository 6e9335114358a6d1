"""Measures a Python ensemble of our trees beside River's, and what a call of a part costs."""

import argparse
import statistics
import warnings
from typing import Any

import numpy as np
import smile_bench as sb
from harness import best_seconds, print_heading, print_row, significant
from python_package import river_rows
from river import ensemble, tree

STREAMS = ["electricity", "insects-gradual", "gas"]
SIZE = 30
# The votes for so many rows stay in the CPU's cache, as those for one row do.
BATCH_ROWS = 200


class Bagger:
    """ADWIN bagging: a tree whose error has risen starts afresh."""

    def __init__(self, schema: sb.Schema, seed: int, size: int = SIZE, base: sb.Spec = "ht"):
        self.rng = np.random.default_rng(seed)
        self.trees = sb.Pool([base] * size, schema, seed)
        self.detectors = sb.DetectorPool("adwin", size)
        self.resets: list[int] = []
        self.rows, self.drifted = 0, False

    def predict(self, x: Any) -> Any:
        return self.trees.predict(x).sum(axis=0)

    def learn(self, x: Any, y: int, weight: float) -> None:
        self.rows += 1
        errors = self.trees.predict(x).argmax(axis=1) != y
        self.trees.learn(x, y, weight * self.rng.poisson(1, len(self.trees)))
        for member in np.flatnonzero(self.detectors.update(errors)):
            self.trees.reset(member)
            self.resets.append(self.rows)
            self.drifted = True

    def take_alarm(self) -> bool:
        drifted, self.drifted = self.drifted, False
        return drifted

    def traces(self) -> dict[str, dict[str, list[int]]]:
        return {"resets": {"row": self.resets}}


def river_accuracy(model: Any, rows: list[tuple[Any, int]]) -> float:
    correct = 0
    for x, y in rows:
        correct += model.predict_one(x) == y
        model.learn_one(x, y)
    return correct / len(rows)


def bagging(name: str, runs: int) -> tuple[float, float]:
    """Returns our gain in the job's own time, and in that of the whole call of `sb.run`."""
    rows, scores, jobs = river_rows(sb.read(name)), {}, []

    def in_a_run() -> None:
        run = sb.run(datasets=name, methods=Bagger).runs.iloc[0]
        scores["ours"] = run["accuracy"]
        jobs.append(run["wall_seconds"])

    def in_a_loop() -> None:
        model = ensemble.ADWINBaggingClassifier(tree.HoeffdingTreeClassifier(), SIZE, seed=1)
        scores["theirs"] = river_accuracy(model, rows)

    whole, theirs = best_seconds(runs, in_a_run, in_a_loop)
    timed = zip((min(jobs), theirs), scores.values(), strict=True)
    cells = (f"{significant(1e6 * one / len(rows))} ({100 * score:.1f})" for one, score in timed)
    gains = theirs / min(jobs), theirs / whole
    print_row([name, *cells, f"{gains[0]:.1f}", f"{whole:.2f}", f"{gains[1]:.1f}"])
    return gains


def one_tree(name: str, runs: int) -> None:
    stream = sb.read(name)
    arrays, rows = list(zip(stream.X, stream.y.tolist(), strict=True)), river_rows(stream)

    def our_loop() -> None:
        model = sb.Learner("ht", stream.schema)
        for x, y in arrays:
            model.predict(x).argmax()
            model.learn(x, y)

    times = best_seconds(
        runs, our_loop, lambda: river_accuracy(tree.HoeffdingTreeClassifier(), rows)
    )
    cells = (significant(1e6 * one / len(rows)) for one in times)
    print_row([name, *cells, f"{times[1] / times[0]:.1f}"])


def call_costs(model: sb.Learner | sb.Pool, stream: sb.Stream, weight: Any, runs: int) -> list[str]:
    """What `predict` and `learn` take for a row, over the same work in calls for many rows."""
    rows = list(zip(stream.X, stream.y.tolist(), strict=True))

    def predicting() -> None:
        for x, _ in rows:
            model.predict(x)

    def learning() -> None:
        for x, y in rows:
            model.learn(x, y, weight)

    batches = [slice(first, first + BATCH_ROWS) for first in range(0, len(rows), BATCH_ROWS)]
    at_once = (
        lambda: [len(model.predict_many(stream.X[batch])) for batch in batches],
        lambda: [model.learn_many(stream.X[batch], stream.y[batch]) for batch in batches],
    )
    times = 1e6 * np.array(best_seconds(5 * runs, predicting, learning, *at_once)) / len(rows)
    return [
        f"{call - own:.2f} ({call:.2f})" for call, own in zip(times[:2], times[2:], strict=True)
    ]


def calls(name: str, runs: int) -> None:
    """`no_change` does next to no work, so the learners' own time hides little."""
    stream = sb.read(name)
    learner = sb.Learner("no_change", stream.schema)
    pool = sb.Pool(["no_change"] * SIZE, stream.schema)
    costs = call_costs(learner, stream, 1.0, runs) + call_costs(pool, stream, np.ones(SIZE), runs)
    print_row([name, *costs])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3, help="the best of these counts")
    parser.add_argument("--streams", nargs="+", default=STREAMS)
    arguments = parser.parse_args()
    streams, runs = arguments.streams, arguments.runs
    warnings.simplefilter("ignore", sb.SmileWarning)

    print_heading("Stream", "`Learner.predict`, µs", "`learn`", "`Pool.predict`", "`learn`")
    for name in streams:
        calls(name, runs)
    print_heading("Stream", "Our tree, µs a row", "River's", "×")
    for name in streams:
        one_tree(name, runs)
    print_heading("Stream", "`Bagger`, µs a row", "River's", "×", "The whole call, s", "×")
    gains = zip(*(bagging(name, runs) for name in streams), strict=True)
    job, whole = (f"{statistics.geometric_mean(column):.1f}" for column in gains)
    print_row(["Geometric mean", "", "", job, "", whole])


if __name__ == "__main__":
    main()
