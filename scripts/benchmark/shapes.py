"""Times every method on streams of four shapes, at two sizes, through each interface and protocol.

It prints each stream's slowest methods, and the median and the worst of each ratio.
"""

import json
import statistics
import warnings
from collections import defaultdict
from functools import partial

import smile_bench as sb
from harness import best_seconds, print_heading, print_row, significant, smile
from smile_bench import _engine

# Each stream's generator, and its larger number of rows.
STREAMS = {
    "narrow": ("sine(rows={})", 50_000),
    "wide": ("hyperplane(rows={}, features=300)", 5_000),
    "many classes": ("rbf(rows={}, features=15, classes=30, centroids=90)", 5_000),
    "nominal": ("random_tree(rows={}, numeric=0, nominal=20)", 20_000),
}
PROTOCOLS = ["--delay=200", "--chunk=100", "--labelled=0.2", "--label-budget=0.2"]
SLOWEST = 3


def job_seconds(source: str, spec: str, *flags: str) -> float:
    run = json.loads(smile("eval", source, "-m", spec, "--threads", 1, "--json", *flags))
    return float(run["wall_seconds"])


def measure(generator: str, rows: int, spec: str) -> tuple[float, dict[str, float]]:
    """Returns a method's microseconds for a row, and the other figures by their names."""
    source, shorter = generator.format(rows), generator.format(rows // 10)
    stream = sb.read(source)
    jobs: list[float] = []
    command, call, learner = best_seconds(
        1,
        lambda: jobs.append(job_seconds(source, spec)),
        partial(sb.run, datasets=[source], methods=[spec], threads=1, progress=False),
        partial(sb.Learner(spec, stream.schema, seed=1).test_then_train, stream.X, stream.y),
    )
    (job,) = jobs
    figures = {
        "A row's time at ten times the rows, ×": job / job_seconds(shorter, spec) / 10,
        "The command, ms beyond the job": 1e3 * (command - job),
        "`sb.run`, ms beyond the job": 1e3 * (call - job),
        "`sb.Learner`, ×": learner / job,
    }
    figures |= {f"`{flag}`, ×": job_seconds(source, spec, flag) / job for flag in PROTOCOLS}
    return 1e6 * job / rows, figures


def main() -> None:
    warnings.simplefilter("ignore")
    specs = [spec for spec in _engine.builtin_methods() if spec != "external"]
    cells: dict[str, list[str]] = defaultdict(list)
    for generator, rows in STREAMS.values():
        found = {spec: measure(generator, rows, spec) for spec in specs}
        slowest = sorted(specs, key=lambda spec: -found[spec][0])[:SLOWEST]
        times = (f"`{spec}` {significant(found[spec][0])}" for spec in slowest)
        cells["The slowest, µs a row"].append(", ".join(times))
        for name in found[specs[0]][1]:
            values = {spec: figures[name] for spec, (_, figures) in found.items()}
            worst = max(values, key=values.__getitem__)
            median = statistics.median(values.values())
            cells[name].append(f"{median:.1f}; `{worst}` {values[worst]:.1f}")
    print_heading("", *STREAMS)
    for name, row in cells.items():
        print_row([name, *row])


if __name__ == "__main__":
    main()
