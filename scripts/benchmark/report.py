"""Measures `smile report` on a large grid and on long curves. Linux only."""

import argparse
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from harness import SMILE, print_heading, print_row, smile

RUNS = 3


def experiment(window: int, sources: list[str], specs: list[str]) -> str:
    datasets = "".join(f'[[datasets]]\nsource = "{source}"\n' for source in sources)
    methods = "".join(f'[[methods]]\nspec = "{spec}"\n' for spec in specs)
    return f"seeds = {list(range(1, 11))}\nwindow = {window}\n{datasets}{methods}"


def bags(count: int) -> list[str]:
    return [f"ob(size={size}, base=nb)" for size in range(1, count + 1)]


def large_grid() -> str:
    # Each stream has its own noise, since copies of one stream would count once in the tests.
    generators = ["sea", "agrawal", "led", "hyperplane"]
    sources = [f"{name}(rows=2000, noise={at / 100})" for at in range(10) for name in generators]
    trees = [f"rht(grace_period={rows})" for rows in range(50, 650, 50)]
    simple = ["nb", "ht", "perceptron", "sgd", "majority", "no_change"]
    return experiment(100, sources, simple + bags(12) + trees)


def report(program: str, results: Path) -> tuple[float, int, int]:
    """Returns the seconds and the peak bytes of a report, and the number of its figure files."""
    shutil.rmtree(results / "figures", ignore_errors=True)
    start, quiet = time.perf_counter(), subprocess.DEVNULL
    process = subprocess.Popen([program, "report", results], stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status != 0:
        raise SystemExit(f"{program} report {results} failed")
    return seconds, usage.ru_maxrss * 1024, len(list((results / "figures").iterdir()))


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
        name = f"{10 * methods} runs of 100,000 rows with `window = 1`"
        measure(name, experiment(1, ["sea(rows=100000)"], bags(methods)), programs)


if __name__ == "__main__":
    main()
