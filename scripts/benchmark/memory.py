"""Measures the peak memory of large grids and of large models. Linux only."""

import os
import random
import subprocess
import tempfile
import time
from pathlib import Path

from harness import SMILE, print_heading, print_row


def experiment(seeds: int, sources: list[str], methods: str) -> str:
    datasets = "".join(f'[[datasets]]\nsource = "{source}"\n' for source in sources)
    return f"seeds = {list(range(1, seeds + 1))}\n{datasets}{methods}"


def measure(name: str, text: str, *flags: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "grid.toml").write_text(text)
        command = [SMILE, "run", "grid.toml", *flags]
        start, quiet = time.perf_counter(), subprocess.DEVNULL
        process = subprocess.Popen(command, cwd=folder, stdout=quiet, stderr=quiet)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    if status != 0:
        raise SystemExit(f"{name}: {' '.join(command)} failed")
    print_row([name, f"{seconds:.1f} s", f"{usage.ru_maxrss * 1024 / 1e6:,.0f} MB"])


def many_categories(path: Path) -> None:
    """Writes 20,000 rows whose class depends on a number and on a column of 5,000 categories."""
    rng, lines = random.Random(1), ["a,b,c,d,category,class"]
    for row in range(20_000):
        numbers = [rng.gauss(0, 1) for _ in range(4)]
        category = row if row < 5000 else rng.randrange(5000)
        label = numbers[0] + 1.5 * (category % 2) + rng.gauss(0, 0.5) > 0.7
        lines.append(",".join([*(f"{x:.4f}" for x in numbers), f"c{category}", str(label)]))
    path.write_text("\n".join(lines))


def large_models() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "categories.csv"
        many_categories(path)
        for spec in ["arf", "knn"]:
            name = f"`{spec}` on 20,000 rows with a column of 5,000 categories"
            measure(name, experiment(1, [str(path)], f'[[methods]]\nspec = "{spec}"\n'))
    for rows in [500_000, 1_000_000]:
        source = f"hyperplane(rows={rows}, noise=0.3)"
        measure(f"`arf` on `{source}`", experiment(1, [source], '[[methods]]\nspec = "arf"\n'))


def main() -> None:
    print_heading("Work", "Time", "Peak memory")
    large_models()
    cheap = '[[methods]]\nspec = "nb"\n[[methods]]\nspec = "ht"\n'
    streams = [f"sea(rows=250000, seed={seed})" for seed in range(300)]
    name = "`nb` and `ht` on 300 `sea` streams of 250,000 rows, with the report"
    measure(name, experiment(1, streams, cheap))

    streams = [f"sea(rows=100, seed={seed})" for seed in range(100)]
    sweep = f'[[methods]]\nspec = "smile_ga"\nsweep.chunk_size = {list(range(100, 200))}\n'
    largest = experiment(100, streams, sweep)
    measure("A million runs of `smile_ga`, listed by `--dry-run`", largest, "--dry-run")
    measure("The same, with its manifest and one shard of 10,000", largest, "--shard", "0/10000")


if __name__ == "__main__":
    main()
