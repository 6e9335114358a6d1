"""Times reading CSV beside pandas, and `nb` on files of up to ten million rows. Linux only."""

import subprocess
import tempfile
import time
import timeit
from functools import partial
from pathlib import Path

import pandas as pd
from harness import SMILE, print_heading, print_row, smile, wall_seconds


def generate(spec: str, folder: Path) -> Path:
    path = folder / "stream.csv"
    path.unlink(missing_ok=True)
    smile("generate", spec, "-o", path)
    return path


def against_pandas(spec: str, folder: Path) -> None:
    path = generate(spec, folder)
    ours = min(wall_seconds("eval", path, "-m", "no_change", "--threads", 1) for _ in range(3))
    theirs = min(timeit.repeat(partial(pd.read_csv, path), number=1, repeat=3))
    size = f"{path.stat().st_size / 1e6:.0f} MB"
    print_row([f"`{spec}`", size, f"{ours:.2f} s", f"{theirs:.2f} s", f"{theirs / ours:.1f}"])


def heap_megabytes(process: int) -> float:
    """Anonymous memory, which leaves out the mapped stream that the system may drop at will."""
    lines = Path(f"/proc/{process}/status").read_text().splitlines()
    return sum(int(line.split()[1]) for line in lines if line.startswith("RssAnon")) * 1024 / 1e6


def long_stream(rows: int, folder: Path) -> None:
    path = generate(f"hyperplane(rows={rows})", folder)
    start, peak = time.perf_counter(), 0.0
    command = [SMILE, "eval", str(path), "-m", "nb", "--threads", "1"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, heap_megabytes(process.pid))
            time.sleep(0.01)
    seconds = time.perf_counter() - start
    if process.returncode != 0:
        raise SystemExit(f"{' '.join(command)} failed")
    print_row([f"{rows:,}", f"{seconds:.2f} s", f"{1e6 * seconds / rows:.2f}", f"{peak:.0f} MB"])


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        print_heading("File", "Size", "`smile eval -m no_change`", "`pandas.read_csv`", "×")
        for spec in ["rbf(rows=300000, features=33)", "agrawal(rows=1000000)"]:
            against_pandas(spec, Path(folder))
        print_heading("Rows", "`smile eval -m nb`", "µs a row", "Peak heap")
        for rows in [1_000_000, 3_000_000, 10_000_000]:
            long_stream(rows, Path(folder))


if __name__ == "__main__":
    main()
