"""What the benchmarks share: running `smile`, timing it, and printing a table."""

import importlib.metadata
import json
import os
import subprocess
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

SMILE = os.environ.get("SMILE", "smile")


@dataclass(frozen=True)
class Timing:
    """One test-then-train run over a stream's first `rows`. Its time leaves out the reading."""

    seconds: float
    rows: int
    correct: int

    @property
    def microseconds(self) -> float:
        return 1e6 * self.seconds / self.rows

    def __str__(self) -> str:
        return f"{significant(self.microseconds)} ({100 * self.correct / self.rows:.1f})"


def smile(*arguments: object, program: str = SMILE) -> str:
    command = [program, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(f"{' '.join(command)} failed:\n{done.stderr}")
    return done.stdout


def evaluate(data: Path | str, spec: str, *options: object) -> Timing:
    run = json.loads(smile("eval", data, "-m", spec, "--threads", 1, "--json", *options))
    return Timing(run["wall_seconds"], run["rows"], run["correct"])


def moa_jar() -> str:
    return str(importlib.metadata.distribution("capymoa").locate_file("capymoa/jar/moa.jar"))


def best(timings: Iterable[Timing]) -> Timing:
    return min(timings, key=lambda timing: timing.microseconds)


def best_seconds(runs: int, *tasks: Callable[[], object]) -> list[float]:
    """Returns each task's best time. The tasks take turns, so that noise affects all alike."""

    def seconds(task: Callable[[], object]) -> float:
        start = time.perf_counter()
        task()
        return time.perf_counter() - start

    rounds = [[seconds(task) for task in tasks] for _ in range(runs)]
    return [min(times) for times in zip(*rounds, strict=True)]


def wall_seconds(*arguments: object) -> float:
    start = time.perf_counter()
    smile(*arguments)
    return time.perf_counter() - start


def significant(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 else f"{number:#.3g}"


def print_row(cells: Sequence[object]) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_heading(*cells: str) -> None:
    print()
    print_row(cells)
    print("|" + "---|" * len(cells))
