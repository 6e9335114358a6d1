"""Measures what chunks and timed labels cost, beside labels at once and beside a plain loop."""

import argparse
import json
import os
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import smile_bench as sb
from harness import print_heading, print_row, smile
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

CHUNK = 100
WINDOW = 1000
SEED = 1
UNTIMED = ["electricity", "insects-gradual", "noaa", "rbf(rows=200000)", "hyperplane(rows=200000)"]
# A label of those streams comes so many rows later, on average.
MEAN_DELAY = 300


def timed_stream(folder: Path, source: str, rows: int | None) -> Path:
    """Writes a stream with a row each second, whose labels overtake each other."""
    stream = sb.read(source, limit=rows)
    arrival = np.arange(len(stream))
    known = arrival + np.random.default_rng(SEED).exponential(MEAN_DELAY, len(stream)).round()
    frame = pd.DataFrame(stream.X, columns=list(stream.schema.features))
    path = folder / f"{source.partition('(')[0]}.parquet"
    frame.assign(arrival=arrival, known=known, label=stream.y).to_parquet(path)
    return path


def forest_cost(data: Path, columns: tuple[str, str], limit: list[object], runs: int) -> None:
    arrival, known = columns
    untimed = ["--time", arrival, "--ignore", known]
    protocols = [untimed, [*untimed, "--chunk", CHUNK], ["--time", arrival, "--label-time", known]]

    def seconds(flags: Any) -> float:
        run = smile("eval", data, "-m", "arf", "--threads", 2, "--json", *flags, *limit)
        return float(json.loads(run)["wall_seconds"])

    times = np.array([list(map(seconds, protocols)) for _ in range(runs)])
    ratios = np.median(times[:, 1:] / times[:, :1], axis=0)
    print_row([data.stem, f"{np.median(times[:, 0]):.3f} s", *(f"{one:.2f}×" for one in ratios)])


def network_loop(stream: sb.Stream) -> int:
    """Returns the number of right predictions after the first chunk, as `refit_loop` does."""
    model, classes = MLPClassifier(random_state=SEED), np.arange(stream.schema.classes)
    correct = 0
    for start in range(0, len(stream), CHUNK):
        X, y = stream.X[start : start + CHUNK], stream.y[start : start + CHUNK]
        if start:
            correct += (model.predict_proba(X).argmax(axis=1) == y).sum()
        model.partial_fit(X, y, classes=classes)
    return correct


def refit_loop(stream: sb.Stream) -> int:
    model, correct = RandomForestClassifier(random_state=SEED), 0
    for start in range(0, len(stream), CHUNK):
        end = start + CHUNK
        if start:
            correct += (model.predict(stream.X[start:end]) == stream.y[start:end]).sum()
        if end <= len(stream):
            window = slice(max(0, end - WINDOW), end)
            model = clone(model).fit(stream.X[window], stream.y[window])
    return correct


def python_cost(spec: Any, loop: Callable[[sb.Stream], int], rows: int | None, runs: int) -> None:
    dataset: dict[str, Any] = {"source": "electricity", "limit": rows}
    stream, rounds = sb.read(**dataset), []
    for _ in range(runs):
        start = time.perf_counter()
        # A worker has one thread too.
        with threadpool_limits(1):
            correct = loop(stream)
        middle = time.perf_counter()
        keys: dict[str, Any] = {"chunk": CHUNK, "warm_up": CHUNK, "seeds": [SEED]}
        run = sb.run(datasets=[dataset], methods=spec, threads=1, **keys).runs.iloc[0]
        rounds.append([middle - start, run["wall_seconds"], time.perf_counter() - middle])
        if run["correct"] != correct:
            raise SystemExit(f"{run['method']} is right {run['correct']} times, its loop {correct}")
    plain, *ours = np.min(rounds, axis=0)
    ratios = (f"{one / plain:.2f}×" for one in ours)
    print_row([f"`{run['method']}`", f"{len(stream):,}", f"{plain:.2f} s", *ratios])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--runs", type=int, default=3, help="the rounds, in which the sides take turns"
    )
    parser.add_argument("--rows", type=int, help="the most rows of each stream")
    options = parser.parse_args()
    runs, rows = options.runs, options.rows
    warnings.simplefilter("ignore", sb.SmileWarning)

    print_heading("`arf`, two threads", "Labels at once", f"`chunk = {CHUNK}`", "`label_time`")
    limit: list[object] = ["--limit", rows] if rows else []
    flights = Path(os.environ["SMILE_DATA_DIR"]) / "flights-timed.csv"
    forest_cost(flights, ("scheduled", "landed"), limit, runs)
    with tempfile.TemporaryDirectory() as folder:
        for source in UNTIMED:
            forest_cost(timed_stream(Path(folder), source, rows), ("arrival", "known"), [], runs)

    print_heading("On electricity", "Rows", "Plain loop", "The job's time", "The whole `sb.run`")
    python_cost(MLPClassifier(), network_loop, rows, runs)
    forest = sb.Refit(RandomForestClassifier(), WINDOW, CHUNK)
    python_cost(forest, refit_loop, rows or 10_000, runs)


if __name__ == "__main__":
    main()
