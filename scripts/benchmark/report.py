"""Measures `smile report` on a large grid and on long curves. Linux only."""

import argparse
import shutil
import tempfile
from pathlib import Path

from harness import SMILE, experiment, print_heading, print_row, smile, usage

RUNS = 3
SEEDS = 10


def bags(count: int) -> list[str]:
    return [f"ob(size={size}, base=nb)" for size in range(1, count + 1)]


def large_grid() -> str:
    # Each stream has its own noise, since copies of one stream would count once in the tests.
    generators = ["sea", "agrawal", "led", "hyperplane"]
    sources = [f"{name}(rows=2000, noise={at / 100})" for at in range(10) for name in generators]
    trees = [f"rht(grace_period={rows})" for rows in range(50, 650, 50)]
    simple = ["nb", "ht", "perceptron", "sgd", "majority", "no_change"]
    return "window = 100\n" + experiment(SEEDS, sources, simple + bags(12) + trees)


def report(program: str, results: Path) -> tuple[float, int, int]:
    """Returns the seconds and the peak bytes of a report, and the number of its figure files."""
    shutil.rmtree(results / "figures", ignore_errors=True)
    used = usage("report", results, program=program)
    return used.seconds, used.peak_bytes, len(list((results / "figures").iterdir()))


def measure(name: str, text: str, programs: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        grid, results = Path(folder) / "grid.toml", Path(folder) / "results"
        grid.write_text(text)
        # The older build runs the jobs, since the newer one can read its folder.
        smile("run", grid, "--out", results, "--shard", "0/1", program=programs[-1])
        rounds = [[report(program, results) for program in programs] for _ in range(RUNS)]
    best = map(min, zip(*rounds, strict=True))
    cells = (
        f"{seconds:.1f} s, {peak / 1e6:,.0f} MB, {files} files" for seconds, peak, files in best
    )
    print_row([name, *cells])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", nargs="?", help="an older build of `smile`, to time in turn")
    other = parser.parse_args().other
    builds = {"This build": SMILE} | ({"The other build": other} if other else {})
    programs = list(builds.values())
    print_heading("Grid", *builds)
    measure("40 datasets, 30 methods and 10 seeds", large_grid(), programs)
    for methods in [3, 6]:
        name = f"{SEEDS * methods} runs of 100,000 rows with `window = 1`"
        grid = "window = 1\n" + experiment(SEEDS, ["sea(rows=100000)"], bags(methods))
        measure(name, grid, programs)


if __name__ == "__main__":
    main()
