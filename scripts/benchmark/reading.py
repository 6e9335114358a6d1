"""Times reading CSV beside pandas, and `nb` on files of up to ten million rows. Linux only."""

import subprocess
import tempfile
import time
import timeit
from functools import partial
from pathlib import Path

import pandas as pd
from harness import SMILE, print_heading, print_row, smile, wall_seconds
from streams import source


def generate(spec: str, folder: Path) -> Path:
    path = folder / "stream.csv"
    path.unlink(missing_ok=True)
    smile("generate", spec, "-o", path)
    return path


def repeated(name: str, times: int, folder: Path) -> Path:
    """A real stream, many times over, since starting a process outweighs reading a small file."""
    first, *rows = [line + "\n" for line in source(name, folder).read_text().splitlines()]
    path = folder / "stream.csv"
    path.write_text(first + "".join(rows) * times)
    return path


def against_pandas(name: str, path: Path) -> None:
    turns = [
        (wall_seconds("inspect", path), timeit.timeit(partial(pd.read_csv, path), number=1))
        for _ in range(5)
    ]
    ours, theirs = map(min, zip(*turns, strict=True))
    size = f"{path.stat().st_size / 1e6:.0f} MB"
    print_row([name, size, f"{ours:.3f} s", f"{theirs:.3f} s", f"{theirs / ours:.2f}"])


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
        print_heading("File", "Size", "`smile inspect`", "`pandas.read_csv`", "×")
        for name, times in [
            ("insects-gradual", 10),
            ("gas", 10),
            ("electricity", 20),
            ("electricity", 1),
        ]:
            against_pandas(f"{name} × {times}", repeated(name, times, Path(folder)))
        for spec in ["sea(rows=1000000)", "led(rows=500000)"]:
            against_pandas(f"`{spec}`", generate(spec, Path(folder)))
        print_heading("Rows", "`smile eval -m nb`", "µs a row", "Peak heap")
        for rows in [1_000_000, 3_000_000, 10_000_000]:
            long_stream(rows, Path(folder))


if __name__ == "__main__":
    main()
