"""Times this build and an earlier one in turn, and checks that they score the same."""

import argparse
import json
import os
import statistics
import time
from dataclasses import dataclass
from pathlib import Path

from harness import SMILE, print_heading, print_row, smile

STREAMS = ["insects-gradual.csv", "electricity.csv", "gas.csv", "nomao.arff"]
METHODS = ["smile_ga", "arf", "srp", "smile", "smile_plus", "ob", "ht", "hat"]
# These specs give today's methods the first release's defaults.
EQUAL_SETTINGS = {"srp": "srp(detect=before, promoted=once, unsampled=monitored)"}


@dataclass(frozen=True)
class Run:
    cpu_seconds: float
    correct: int


def run(program: str, stream: Path, spec: str) -> Run:
    options = ["--threads", 1, "--json"]
    found = json.loads(smile("eval", stream, "-m", spec, *options, program=program))
    return Run(found["cpu_seconds"], found["correct"])


def gain(stream: Path, spec: str, options: argparse.Namespace) -> float:
    """The median speed-up over pairs of runs. A pair's two runs meet about the same noise."""
    gains: list[float] = []
    start = time.perf_counter()
    while len(gains) < options.pairs or time.perf_counter() - start < options.seconds:
        earlier = run(options.earlier, stream, spec)
        present = run(SMILE, stream, EQUAL_SETTINGS.get(spec, spec))
        if earlier.correct != present.correct:
            raise SystemExit(f"the two builds score `{spec}` differently on {stream.name}")
        gains.append(earlier.cpu_seconds / present.cpu_seconds)
    return statistics.median(gains)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("earlier", help="the `smile` program of the first release")
    parser.add_argument("--streams", nargs="+", default=STREAMS, help="files in SMILE_DATA_DIR")
    parser.add_argument("--methods", nargs="+", default=METHODS, metavar="SPEC")
    parser.add_argument("--pairs", type=int, default=5, help="the least number of pairs of runs")
    parser.add_argument("--seconds", type=float, default=3.0, help="the least time for a cell")
    options = parser.parse_args()
    streams = [Path(os.environ["SMILE_DATA_DIR"]) / name for name in options.streams]
    print_heading("Method", *(stream.stem for stream in streams), "Geometric mean")
    for spec in options.methods:
        gains = [gain(stream, spec, options) for stream in streams]
        cells = (f"{one:.2f}" for one in [*gains, statistics.geometric_mean(gains)])
        print_row([f"`{spec}`", *cells])


if __name__ == "__main__":
    main()
