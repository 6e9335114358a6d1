"""What the benchmarks share: running `smile`, timing it, and printing a table."""

import importlib.metadata
import json
import os
import subprocess
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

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


@dataclass(frozen=True)
class Usage:
    """What one process took."""

    seconds: float
    peak_bytes: int


def usage(
    *arguments: object,
    program: str = SMILE,
    folder: str | None = None,
    variables: dict[str, str] | None = None,
    output: IO[bytes] | int = subprocess.DEVNULL,
) -> Usage:
    """Runs `smile` to its end, in this folder and with these further variables. Linux only."""
    command, env = [program, *map(str, arguments)], os.environ | (variables or {})
    start, quiet = time.perf_counter(), subprocess.DEVNULL
    process = subprocess.Popen(command, cwd=folder, env=env, stdout=output, stderr=quiet)
    _, status, used = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status != 0:
        raise SystemExit(f"{' '.join(command)} failed")
    return Usage(seconds, 1024 * used.ru_maxrss)


def experiment(seeds: int, sources: list[str], specs: list[str]) -> str:
    """Returns the text of an experiment file. Keys that are appended go to its last method."""
    datasets = "".join(f'[[datasets]]\nsource = "{source}"\n' for source in sources)
    methods = "".join(f'[[methods]]\nspec = "{spec}"\n' for spec in specs)
    return f"seeds = {list(range(1, seeds + 1))}\n{datasets}{methods}"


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
