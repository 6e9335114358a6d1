"""Measures the peak memory of large grids and of large models. Linux only."""

import random
import tempfile
from pathlib import Path

from harness import experiment, print_heading, print_row, usage


def measure(name: str, text: str, *flags: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "grid.toml").write_text(text)
        used = usage("run", "grid.toml", *flags, folder=folder)
    print_row([name, f"{used.seconds:.1f} s", f"{used.peak_bytes / 1e6:,.0f} MB"])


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
            measure(name, experiment(1, [str(path)], [spec]))
    for rows in [500_000, 1_000_000]:
        source = f"hyperplane(rows={rows}, noise=0.3)"
        measure(f"`arf` on `{source}`", experiment(1, [source], ["arf"]))


def main() -> None:
    print_heading("Work", "Time", "Peak memory")
    large_models()
    streams = [f"sea(rows=250000, seed={seed})" for seed in range(300)]
    name = "`nb` and `ht` on 300 `sea` streams of 250,000 rows, with the report"
    measure(name, experiment(1, streams, ["nb", "ht"]))

    streams = [f"sea(rows=100, seed={seed})" for seed in range(100)]
    sweep = f"sweep.chunk_size = {list(range(100, 200))}\n"
    largest = experiment(100, streams, ["smile_ga"]) + sweep
    measure("A million runs of `smile_ga`, listed by `--dry-run`", largest, "--dry-run")
    measure("The same, with its manifest and one shard of 10,000", largest, "--shard", "0/10000")


if __name__ == "__main__":
    main()
