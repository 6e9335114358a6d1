"""Measures the scikit-learn and River classes, beside the command and those libraries' own."""

import argparse
import itertools
import json
import math
import subprocess
import sys
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import smile_bench as sb
from harness import best_seconds, print_heading, print_row, significant
from python_package import river_loop, river_rows
from river import forest
from sklearn.naive_bayes import GaussianNB
from smile_bench.river import Classifier

STREAMS = ["electricity", "insects-gradual", "gas"]
TIMED_ROWS = 2000
FRAME_ROWS, TEXT_COLUMNS = 500, 100
ROWS_PER_CLASS = 20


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


def test_then_train(model: Any, rows: list[tuple[Any, Any]], classes: Any) -> None:
    model.partial_fit(*rows[0], classes=classes)
    for X, y in rows[1:]:
        model.predict(X)
        model.partial_fit(X, y, classes=classes)


def array_rows(name: str, runs: int) -> None:
    """Predicts and learns one row of an array at a time."""
    stream = sb.read(name)
    rows = [(stream.X[at : at + 1], stream.y[at : at + 1]) for at in range(TIMED_ROWS)]
    classes = np.arange(stream.schema.classes)
    # GaussianNB divides by zero until it has seen every class.
    with np.errstate(all="ignore"):
        theirs, *ours = best_seconds(
            runs,
            lambda: test_then_train(GaussianNB(), rows, classes),
            lambda: test_then_train(sb.Classifier("nb"), rows, classes),
            lambda: test_then_train(sb.Classifier("ht"), rows, classes),
        )
    times = (significant(1e6 * one / TIMED_ROWS) for one in (theirs, *ours))
    print_row([name, *times, f"{theirs / max(ours):.0f}"])


def frame_rows(dtype: Any, runs: int) -> None:
    """Predicts and learns one row of a frame of texts at a time. Every tenth has a new category."""
    rng = np.random.default_rng(1)
    texts = rng.choice(list("abcde"), (FRAME_ROWS, TEXT_COLUMNS)).astype(object)
    for row in range(0, FRAME_ROWS, 10):
        texts[row, rng.integers(TEXT_COLUMNS)] = f"new {row}"
    frame = pd.DataFrame(texts, columns=[f"x{at}" for at in range(TEXT_COLUMNS)], dtype=dtype)
    rows = [(frame.iloc[at : at + 1], [at % 2]) for at in range(FRAME_ROWS)]
    (seconds,) = best_seconds(runs, lambda: test_then_train(sb.Classifier("ht"), rows, [0, 1]))
    print_row([f"`{dtype}`", significant(1e3 * seconds / FRAME_ROWS)])


def new_classes(spec: str, length: int, runs: int) -> None:
    """Runs River's loop while classes keep coming, and with all of them declared."""
    rng, labels = np.random.default_rng(1), np.arange(length) // ROWS_PER_CLASS
    X = rng.normal(size=(length, 5)) + rng.normal(scale=3, size=(length, 5))[labels]
    rows = [(dict(enumerate(x)), y) for x, y in zip(X.tolist(), labels.tolist(), strict=True)]

    def loop(classes: range | None) -> None:
        river_loop(rows, Classifier(spec, classes=classes))

    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        times = best_seconds(runs, partial(loop, None), partial(loop, range(labels[-1] + 1)))
    ratio = f"{times[0] / times[1]:.1f}"
    print_row([f"`{spec}`", f"{length:,}", *map(significant, times), ratio, len(caught) // runs])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3, help="the best of these counts")
    runs = parser.parse_args().runs
    warnings.simplefilter("ignore", sb.SmileWarning)

    print_heading("Stream", "Method", "Array, ms", "Command", "Its `wall_seconds`", "Array / that")
    for name, spec in itertools.product(STREAMS[:2], ["ht", "arf", "smile_ga"]):
        array_cost(name, spec, runs)
    print_heading("Stream", "`GaussianNB`, µs a row", "Our `nb`", "Our `ht`", "×, at least")
    for name in STREAMS:
        array_rows(name, runs)
    print_heading(f"{TEXT_COLUMNS} columns of", "ms a row")
    for dtype in ["object", "str", "category"]:
        frame_rows(dtype, runs)
    print_heading("Stream", "Ours, µs a row", "River's", "×")
    for name in STREAMS:
        forests(name, runs)
    print_heading("Method", "Rows", "New classes, s", "All declared, s", "Ratio", "Warnings")
    for spec, length in itertools.product(["nb", "ht", "softmax"], [2000, 20_000]):
        new_classes(spec, length, runs)


if __name__ == "__main__":
    main()
