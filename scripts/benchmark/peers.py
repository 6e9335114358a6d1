"""Times each method beside MOA's and River's, on one thread, and prints the tables."""

import argparse
import importlib.metadata
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import streams
from harness import Timing, best, evaluate, moa_jar, print_heading, print_row, significant
from river import (
    dummy,
    ensemble,
    forest,
    linear_model,
    multiclass,
    naive_bayes,
    neighbors,
    optim,
    preprocessing,
    tree,
)
from streams import Stream

# Our spec and MOA's command line for the same method.
MOA = {
    "nb": "bayes.NaiveBayes",
    "perceptron(rng=java)": "functions.Perceptron",
    "sgd(multiclass=binary)": "functions.SGD",
    "ht": "trees.HoeffdingTree",
    "rht(rng=java)": "trees.RandomHoeffdingTree",
    "hot": "trees.HoeffdingOptionTree",
    "hat(rng=java)": "trees.HoeffdingAdaptiveTree",
    "efdt": "trees.EFDT",
    "ob(rng=java)": "meta.OzaBag -s 30",
    "osb": "meta.OnlineSmoothBoost -s 30",
    "lnse_moa": "meta.LearnNSE",
    "lb": "meta.LeveragingBag -s 30",
    "arf": "meta.AdaptiveRandomForest -s 30",
    "srp": "meta.StreamingRandomPatches -s 30",
    "ozaboost(rng=java)": "meta.OzaBoost",
    "bole(rng=java)": "meta.BOLE",
    "ob_adwin(rng=java)": "meta.OzaBagAdwin",
    "dwm": "meta.DynamicWeightedMajority",
    "blast": "meta.HeterogeneousEnsembleBlastFadingFactors",
    "reset(detector=ddm(min_rows=29))": "drift.DriftDetectionMethodClassifier",
    "knn": "lazy.kNN",
    "sgbt": "meta.StreamingGradientBoostedTrees",
    "sam_knn": "lazy.SAMkNN",
    "no_change": "functions.NoChange",
    "majority": "functions.MajorityClass",
}
FOREST: dict[str, Any] = {"grace_period": 50, "delta": 0.01}
ARF: dict[str, Any] = {**FOREST, "max_features": 0.6}
RIVER: dict[str, Callable[[], Any]] = {
    "nb": naive_bayes.GaussianNB,
    "sgd(loss=log)": lambda: multiclass.OneVsRestClassifier(
        linear_model.LogisticRegression(optim.SGD(0.1), intercept_lr=0.1)
    ),
    "softmax": lambda: (
        preprocessing.StandardScaler() | linear_model.SoftmaxRegression(optim.SGD(0.02))
    ),
    "ht": tree.HoeffdingTreeClassifier,
    "hat(rng=java)": lambda: tree.HoeffdingAdaptiveTreeClassifier(seed=1),
    "efdt": lambda: tree.ExtremelyFastDecisionTreeClassifier(min_samples_reevaluate=2000),
    "ob(rng=java)": lambda: ensemble.BaggingClassifier(tree.HoeffdingTreeClassifier(), 30, seed=1),
    "lb": lambda: ensemble.LeveragingBaggingClassifier(tree.HoeffdingTreeClassifier(), 30, seed=1),
    "arf": lambda: forest.ARFClassifier(n_models=30, seed=1, **ARF),
    "srp": lambda: ensemble.SRPClassifier(tree.HoeffdingTreeClassifier(**FOREST), 30, seed=1),
    "knn": lambda: neighbors.KNNClassifier(10, neighbors.LazySearch(1000), weighted=False),
    "no_change": dummy.NoChangeClassifier,
    "majority": dummy.PriorClassifier,
}
HEADLINE = ["ht", "hot", "hat(rng=java)", "ob(rng=java)", "osb"]
# MOA needs up to a minute for one run of these, which evens out the noise by itself.
SLOW = {"ob(rng=java)", "osb", "lnse_moa", "lb", "arf", "srp", "blast", "knn", "sgbt", "sam_knn"}


def time_moa(command: str, stream: Stream, runs: int) -> Timing:
    timer = Path(__file__).with_name("MoaTimer.java")
    java = ["java", "-Xmx8g", "-cp", moa_jar(), str(timer), str(stream.arff), command, str(runs)]
    done = subprocess.run(java, capture_output=True, text=True, check=True)
    seconds, correct = done.stdout.splitlines()[-1].split()
    return Timing(float(seconds), len(stream.labels), int(correct))


def time_river(model: Any, stream: Stream, patience: float) -> Timing:
    """Times a River model, and stops early once `patience` seconds have passed."""
    rows = stream.features.to_dict("records")
    done, correct, start = 0, 0, time.perf_counter()
    for row, label in zip(rows, stream.labels, strict=True):
        correct += model.predict_one(row) == label
        model.learn_one(row, label)
        done += 1
        if done % 50 == 0 and time.perf_counter() - start > patience:
            break
    return Timing(time.perf_counter() - start, done, correct)


def best_of_river(spec: str, stream: Stream, options: argparse.Namespace) -> Timing:
    first = time_river(RIVER[spec](), stream, options.patience)
    more = options.runs - 1 if first.rows == len(stream.labels) else 0
    return best(
        [first, *(time_river(RIVER[spec](), stream, options.patience) for _ in range(more))]
    )


@dataclass(frozen=True)
class Lead:
    ours: Timing
    over_moa: float | None
    over_river: float | None


def compare(spec: str, stream: Stream, options: argparse.Namespace) -> Lead:
    """Times a method here, in MOA and in River, and prints its row with all three accuracies."""

    def ours(rows: int) -> Timing:
        return best(evaluate(stream.arff, spec, "--limit", rows) for _ in range(options.runs))

    whole, over_moa, over_river = ours(len(stream.labels)), None, None
    cells = [f"`{spec}`", str(whole), "", ""]
    # With more than two classes, SGBT has a hundred trees for each, which is too slow in MOA.
    if spec in MOA and not (spec == "sgbt" and len(set(stream.labels)) > 2):
        moa = time_moa(MOA[spec], stream, options.slow_runs if spec in SLOW else options.runs)
        cells[2], over_moa = str(moa), moa.seconds / whole.seconds
    if spec in RIVER:
        river = best_of_river(spec, stream, options)
        same_rows = whole if river.rows == whole.rows else ours(river.rows)
        cut = "" if river.rows == whole.rows else f", {river.rows:,} rows"
        cells[3], over_river = f"{river}{cut}", river.seconds / same_rows.seconds
    print_row(cells)
    return Lead(whole, over_moa, over_river)


def summarise(leads: dict[str, dict[str, Lead]], specs: list[str]) -> None:
    """Prints the summary tables. `leads` is keyed by stream, and then by method."""
    print("\n### Microseconds a row, and the lead over MOA")
    print_heading("Method", *leads, "Lead over River")
    for spec in specs:
        own = [stream[spec] for stream in leads.values()]
        cells = [
            significant(lead.ours.microseconds)
            + (f" ({significant(lead.over_moa)}×)" if lead.over_moa else "")
            for lead in own
        ]
        river = [lead.over_river for lead in own if lead.over_river]
        span = f"{min(river):,.0f}× to {max(river):,.0f}×" if river else ""
        print_row([f"`{spec}`", *cells, span])
    if set(HEADLINE) <= set(specs):
        ratios = ([stream[spec].over_moa or 0 for spec in HEADLINE] for stream in leads.values())
        means = (f"**{significant(statistics.geometric_mean(own))}×**" for own in ratios)
        print_row(["**Geometric mean of `ht`, `hot`, `hat`, `ob` and `osb`**", *means, ""])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--streams", nargs="+", default=streams.NAMES, choices=streams.NAMES)
    parser.add_argument(
        "--methods", nargs="+", default=[*(MOA | RIVER), "smile_ga"], metavar="SPEC"
    )
    parser.add_argument("--runs", type=int, default=3, help="the best of these counts")
    parser.add_argument("--slow-runs", type=int, default=2, help="for MOA's ensembles and kNN")
    parser.add_argument("--patience", type=float, default=3.0, help="seconds for a run of River")
    options = parser.parse_args()
    versions = (f"{name} {importlib.metadata.version(name)}" for name in ["capymoa", "river"])
    print(f"Microseconds a row (accuracy in percent); {', '.join(versions)}.")
    leads = {}
    with tempfile.TemporaryDirectory() as folder:
        for name in options.streams:
            stream = streams.prepare(name, Path(folder))
            print(f"\n### {name}")
            print_heading("Method", "smile-bench", "MOA", "River")
            leads[name] = {spec: compare(spec, stream, options) for spec in options.methods}
    summarise(leads, options.methods)


if __name__ == "__main__":
    main()
