#!/usr/bin/env python3
"""Draws the paper's Figure 4, accuracy over time on each dataset, from a results folder.

Needs pandas, pyarrow and seaborn. Copy it and change it to suit your paper.
"""

import argparse
import math
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd  # type: ignore[import-untyped, unused-ignore]
import seaborn as sns  # type: ignore[import-untyped, unused-ignore]
from matplotlib.figure import Figure

PANELS_ACROSS = 3
DASHES = ["", (4, 1.5), (1, 1.5), (5, 1.5, 1, 1.5)]


def draw(curves: pd.DataFrame, column: str, methods: list[str]) -> Figure:
    """Draws a panel for each dataset, with a band of one standard deviation over seeds."""
    datasets = curves["dataset"].unique()
    across = min(len(datasets), PANELS_ACROSS)
    down = math.ceil(len(datasets) / across)
    colours = sns.color_palette("colorblind")
    size = (max(4.0 * across, 6.0), 3.2 * down)
    figure = plt.figure(figsize=size, layout="constrained")
    lines = {}
    for position, dataset in enumerate(datasets, start=1):
        panel = figure.add_subplot(down, across, position)
        for at, method in enumerate(methods):
            runs = curves[(curves["dataset"] == dataset) & (curves["method"] == method)]
            scores = (100 * runs[column]).groupby(runs["row"])
            mean, deviation = scores.mean(), scores.std().fillna(0)
            colour, dashes = (
                colours[at % len(colours)],
                DASHES[at // len(colours) % len(DASHES)],
            )
            (lines[method],) = panel.plot(mean.index, mean, color=colour, dashes=dashes)
            band = (mean - deviation, mean + deviation)
            panel.fill_between(mean.index, *band, color=colour, alpha=0.2, linewidth=0)
        panel.set(title=dataset, xlabel="Rows", ylabel="Accuracy (%)")
        panel.locator_params(axis="x", nbins=5)
    figure.legend(lines.values(), lines.keys(), loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="a folder that `smile run` wrote")
    parser.add_argument("-o", "--out", type=Path, help="default: RESULTS/figure4.pdf")
    parser.add_argument("-m", "--method", action="append", help="draw only these; one flag each")
    parser.add_argument("--windowed", action="store_true", help="each window's accuracy")
    args = parser.parse_args()

    path = args.results / "curves.parquet"
    if not path.is_file():
        parser.error(f"{path} does not exist; give a folder that `smile run` wrote")
    curves = pd.read_parquet(path)
    known = list(curves["method"].unique())
    if not known:
        parser.error(f"{path} holds no curves, as no run has finished")
    for method in args.method or []:
        if method not in known:
            parser.error(f"there is no method {method!r}; choose from {', '.join(known)}")

    # A dollar sign in a name must not start a formula, and publishers ask for Type 42 fonts.
    style = {"text.parse_math": False, "pdf.fonttype": 42, "legend.frameon": False}
    sns.set_theme(context="paper", style="whitegrid", rc=style)
    figure = draw(curves, "window_accuracy" if args.windowed else "accuracy", args.method or known)
    out = args.out or args.results / "figure4.pdf"
    figure.savefig(out, dpi=200, bbox_inches="tight")
    print(out)


if __name__ == "__main__":
    main()
