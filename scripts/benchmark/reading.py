"""Times reading the real streams, and `nb` on files of up to ten million rows. Linux only."""

import os
import subprocess
import tempfile
import time
from pathlib import Path

from harness import SMILE, print_heading, print_row, smile, wall_seconds

STREAMS = [
    "insects-gradual.csv",
    "electricity.csv",
    "gas.csv",
    "bank-marketing.csv",
    "phishing.csv",
    "connect4.csv",
    "electricity-nominal.arff",
    "nomao.arff",
    "hypothyroid.arff",
]


def generate(spec: str, folder: Path) -> Path:
    path = folder / "stream.csv"
    smile("generate", spec, "-o", path, "--force")
    return path


def repeated(name: str, folder: Path) -> Path:
    """Writes a real stream repeated to about 60 MB, so that starting the process counts little."""
    lines = Path(os.environ["SMILE_DATA_DIR"], name).read_text().splitlines(keepends=True)
    start = next((at for at, line in enumerate(lines) if line.lower().startswith("@data")), 0) + 1
    rows = "".join(lines[start:]).rstrip() + "\n"
    path = folder / "repeated"
    path.write_text("".join(lines[:start]) + rows * round(60e6 / len(rows)))
    return path


def throughput(name: str, path: Path) -> None:
    seconds = min(wall_seconds("inspect", path) for _ in range(5))
    megabytes = path.stat().st_size / 1e6
    print_row([name, f"{megabytes:.0f} MB", f"{seconds:.2f} s", f"{megabytes / seconds:.0f}"])


def heap_megabytes(process: int) -> float:
    """A process's anonymous memory. This leaves out the mapped stream, which can be paged out."""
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
        print_heading("Stream", "Size", "`smile inspect`", "MB/s")
        for name in STREAMS:
            throughput(name, repeated(name, Path(folder)))
        print_heading("Rows", "`smile eval -m nb`", "µs a row", "Peak heap")
        for rows in [1_000_000, 3_000_000, 10_000_000]:
            long_stream(rows, Path(folder))


if __name__ == "__main__":
    main()
