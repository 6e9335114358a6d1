"""Measures whole commands, with their start, their reading and their scoring."""

import subprocess
import tempfile
import time
from pathlib import Path

import pandas as pd
from harness import moa_jar, print_heading, print_row, significant, smile, wall_seconds
from peers import MOA
from streams import NAMES, prepare, source

ENSEMBLES = ["ob", "lb", "arf", "srp", "smile", "smile_ga", "smile_plus"]
ALONE = ["ht", "ob(rng=java)", "arf"]


def overhead(data: Path) -> float:
    """The time that a grid spends outside its learners, as a share of the time inside them."""
    with tempfile.TemporaryDirectory() as name:
        grid, out = Path(name) / "grid.toml", Path(name) / "out"
        methods = "".join(f'[[methods]]\nspec = "{spec}"\n' for spec in ENSEMBLES)
        grid.write_text(f"[[datasets]]\nsource = '{data}'\n{methods}")
        whole = wall_seconds("run", grid, "--out", out, "--threads", 1, "--shard", "0/1")
        # A shard writes no tables.
        smile("report", out)
        learning = float(pd.read_parquet(out / "runs.parquet")["wall_seconds"].sum())
    return whole / learning - 1


def moa_seconds(command: str, arff: Path) -> float:
    scorer = "BasicClassificationPerformanceEvaluator"
    task = f"EvaluatePrequential -l ({command}) -s (ArffFileStream -f {arff}) -e {scorer}"
    start = time.perf_counter()
    java = ["java", "-Xmx8g", "-cp", moa_jar(), "moa.DoTask", task]
    done = subprocess.run(java, capture_output=True, text=True, check=True)
    if "classifications correct" not in done.stdout:
        raise SystemExit(f"MOA failed on `{task}`:\n{done.stderr}")
    return time.perf_counter() - start


def alone(spec: str, arff: Path) -> str:
    """Formats the time of `smile eval`, and how many times faster it is than MOA's command."""
    whole = min(wall_seconds("eval", arff, "-m", spec, "--threads", 1) for _ in range(5))
    lead = min(moa_seconds(MOA[spec], arff) for _ in range(2)) / whole
    return f"{whole:.3f} s ({significant(lead)}×)"


def main() -> None:
    print_heading("Stream", *(f"`{spec}`" for spec in ALONE), "A grid's time outside the learners")
    with tempfile.TemporaryDirectory() as folder:
        for name in NAMES:
            arff, data = prepare(name, Path(folder)).arff, source(name, Path(folder))
            outside = min(overhead(data) for _ in range(3))
            print_row([name, *(alone(spec, arff) for spec in ALONE), f"{outside:.1%}"])


if __name__ == "__main__":
    main()
