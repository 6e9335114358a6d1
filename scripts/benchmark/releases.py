"""Times this build and the last release's in turn, with and without AVX-512. Linux only."""

import argparse
import json
import os
import statistics
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from harness import SMILE, print_heading, print_row, usage

STREAMS = ["insects-gradual.csv", "electricity.csv", "gas.csv", "nomao.arff"]
MANY_CLASSES = "rbf(rows={}, features=33, classes=24)"
SUITE = ["led-a", "sea-a", "agr-a", "rbf-m", "hyper"]
ONE_THREAD = ("--threads", "1")
SCALED = (*ONE_THREAD, "--scale", "minmax")
# The last release's plain `arf` has another default.
FOREST = "arf(feature_draws=own)"


@dataclass(frozen=True)
class Work:
    spec: str
    source: str
    flags: tuple[str, ...]
    # A key of the command's JSON, or `process_seconds` for the whole command.
    clock: str = "cpu_seconds"


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_bytes: int
    accuracy: float


def all_work() -> list[Work]:
    real = [str(Path(os.environ["SMILE_DATA_DIR"]) / name) for name in STREAMS]
    late = ("--threads", "2", "--delay", "1000")
    return [
        *(Work("smile_ga", MANY_CLASSES.format(rows), SCALED) for rows in [20_000, 100_000]),
        *(Work("smile_ga", stream, SCALED) for stream in real),
        *(Work(spec, stream, ONE_THREAD) for spec in [FOREST, "srp"] for stream in SUITE),
        *(Work("smile_max", stream, ONE_THREAD) for stream in real),
        *(Work("smile_max", stream, late, "wall_seconds") for stream in real),
        Work("ht", MANY_CLASSES.format(300_000), ("--threads", "2"), "process_seconds"),
    ]


def run(program: str, work: Work, variables: dict[str, str]) -> Run:
    arguments = ["eval", work.source, "-m", work.spec, "--json", *work.flags]
    with tempfile.TemporaryFile() as output:
        used = usage(*arguments, program=program, variables=variables, output=output)
        output.seek(0)
        found = json.load(output) | {"process_seconds": used.seconds}
    return Run(found[work.clock], used.peak_bytes, found["accuracy"])


def pairs(work: Work, options: argparse.Namespace, **variables: str) -> list[tuple[Run, Run]]:
    """Runs the two builds in turn, so that a pair's runs meet about the same noise."""
    found: list[tuple[Run, Run]] = []
    start = time.perf_counter()
    while not found or time.perf_counter() - start < options.seconds:
        found.append((run(options.earlier, work, variables), run(SMILE, work, variables)))
    return found


def gain(runs: list[tuple[Run, Run]]) -> str:
    return f"{statistics.median(then.seconds / now.seconds for then, now in runs):.2f}×"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("earlier", help="the `smile` program of the last release")
    parser.add_argument("--seconds", type=float, default=3.0, help="the least time for a cell")
    options = parser.parse_args()
    gains = ["Gain", "With AVX2 alone"]
    print_heading("Method", "Stream", "Flags", "Time", *gains, "Peak memory", "Accuracy")
    for work in all_work():
        widest, narrow = pairs(work, options), pairs(work, options, SMILE_NO_AVX512="1")
        then, now = widest[0]
        names = [f"`{work.spec}`", Path(work.source).stem, " ".join(work.flags)]
        memory = f"{then.peak_bytes / 1e6:,.0f} → {now.peak_bytes / 1e6:,.0f} MB"
        accuracy = f"{then.accuracy:.2%} → {now.accuracy:.2%}"
        print_row([*names, f"{now.seconds:.3g} s", gain(widest), gain(narrow), memory, accuracy])


if __name__ == "__main__":
    main()
