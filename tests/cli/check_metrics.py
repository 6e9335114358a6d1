"""Compares a results folder with what scikit-learn makes of its stored probabilities."""

import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.testing import assert_allclose
from scipy.stats import gmean
from sklearn import metrics

FOLDER = Path(sys.argv[1])
TOLERANCES = {"auc": 0.001}


def scores(rows):
    names = [column[2:] for column in rows if column.startswith("p_")]
    codes = {name: code for code, name in enumerate(names)}
    labels, predicted = (rows[column].map(codes).to_numpy() for column in ["label", "predicted"])
    p = rows[[f"p_{name}" for name in names]].to_numpy()
    present, every = np.unique(labels), range(len(names))
    areas = [metrics.roc_auc_score(labels == one, p[:, one]) for one in present]
    own = np.maximum(p[np.arange(len(p)), labels], 1e-7)
    return {
        "accuracy": metrics.accuracy_score(labels, predicted),
        "kappa": metrics.cohen_kappa_score(labels, predicted),
        "macro_f1": metrics.f1_score(labels, predicted, average="macro"),
        "balanced_accuracy": metrics.balanced_accuracy_score(labels, predicted),
        "g_mean": gmean(metrics.recall_score(labels, predicted, labels=present, average=None)),
        "mcc": metrics.matthews_corrcoef(labels, predicted),
        "log_loss": metrics.log_loss(np.ones(len(own)), own, labels=[0, 1]),
        "brier": metrics.brier_score_loss(labels, p, labels=every, scale_by_half=False),
        "auc": np.mean(areas),
    }


def check_scores(found, rows, prefix=""):
    for name, expected in scores(rows).items():
        tolerance = TOLERANCES.get(name, 1e-9)
        assert_allclose(found[prefix + name], expected, rtol=0, atol=tolerance, err_msg=name)


def check_classes(rows, confusion, classes):
    labels, predicted, names = rows.label, rows.predicted, list(classes.label)
    matrix = confusion.pivot(index="label", columns="predicted", values="rows")
    matrix = matrix.reindex(index=names, columns=names).fillna(0)
    assert (matrix.to_numpy() == metrics.confusion_matrix(labels, predicted, labels=names)).all()
    expected = metrics.precision_recall_fscore_support(
        labels, predicted, labels=names, zero_division=np.nan
    )
    assert_allclose(classes[["precision", "recall", "f1", "rows"]].to_numpy().T, expected)


def main():
    warnings.simplefilter("ignore")
    runs, curves, confusion, classes = (
        pd.read_parquet(FOLDER / f"{name}.parquet")
        for name in ["runs", "curves", "confusion", "classes"]
    )
    for _, run in runs.iterrows():
        rows = pd.read_parquet(FOLDER / "predictions" / f"{run.job_id}.parquet")
        check_scores(run, rows)
        windows, *by_class = (one[one.job_id == run.job_id] for one in [curves, confusion, classes])
        check_classes(rows, *by_class)
        ends = [0, *windows.row]
        for at in {0, len(windows) // 2, len(windows) - 1}:
            check_scores(windows.iloc[at], rows[ends[at] : ends[at + 1]], "window_")
    print(len(runs), "runs agree")


if __name__ == "__main__":
    main()
