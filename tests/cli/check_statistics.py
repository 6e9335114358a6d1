"""Compares `smile rank` with SciPy and baycomp on random tables. The argument is the path of `smile`."""

import json
import subprocess
import sys
from typing import Any

import baycomp  # type: ignore[import-untyped, unused-ignore]
import numpy as np
import pandas as pd  # type: ignore[import-untyped, unused-ignore]
from numpy.testing import assert_allclose
from scipy import stats  # type: ignore[import-untyped, unused-ignore]

ROPE = 1.0
# Datasets, methods, and how many different scores there are: few of them make ties.
SHAPES = [
    (3, 3, 999),
    (9, 4, 6),
    (12, 5, 9),
    (7, 25, 40),
    (40, 4, 10**7),
    (90, 3, 10**8),
    (250, 3, 30),
]


def rank(path: str, rope: float = ROPE, control: str = "m1") -> Any:
    command = [sys.argv[1], "rank", path, "--json", "--rope", str(rope), "--control", control]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def holm(p: list[float]) -> list[float]:
    steps = [(value, (len(p) - at) * value) for at, value in enumerate(sorted(p))]
    return [min(1.0, max(step for value, step in steps if value <= own)) for own in p]


def wilcoxon(differences: Any) -> Any:
    nonzero = differences[differences != 0]
    if len(nonzero) > 200:
        return stats.wilcoxon(nonzero, method="approx")
    if len(set(abs(nonzero))) == len(nonzero):
        return stats.wilcoxon(nonzero, method="exact")
    return stats.wilcoxon(nonzero, method=stats.PermutationMethod(n_resamples=2**12))


def check_posterior(pair: Any, table: pd.DataFrame, rope: float = ROPE) -> None:
    a, b = (table[pair[key]].to_numpy(dtype=float) for key in ("method_a", "method_b"))
    expected = baycomp.SignedRankTest.probs(a, b, rope, nsamples=30_000, random_state=1)
    outcomes = ["better", "equivalent", "worse"] if rope else ["better", "worse"]
    assert_allclose([pair["bayesian"][key] for key in outcomes], expected, atol=0.015)


def check_edges() -> None:
    """Differences on the rope's edge, and with no rope the ties, also where floats blur them."""
    for differences in [[1, 1, 1, 1, 1, 0, 2, 2, -1], [1] * 6, [0, 0, 2, 2, -1, 1, -2, 3]]:
        table = pd.DataFrame({"a": 70 + np.array(differences), "b": 70}).rename("d{}".format)
        table.to_csv("whole.csv")
        (table / 100).to_csv("fractions.csv")
        for rope in [0, 1]:
            check_posterior(rank("whole.csv", rope, "a")["pairs"][0], table, rope)
            check_posterior(rank("fractions.csv", rope / 100, "a")["pairs"][0], table, rope)


def check_pairs(table: pd.DataFrame, found: Any, ranks: Any) -> None:
    n, k = table.shape
    error = np.sqrt(k * (k + 1) / (6 * n))
    critical = stats.studentized_range.ppf(0.95, k, np.inf) / np.sqrt(2) * error
    assert_allclose(found["nemenyi_cd"], critical, rtol=1e-7)
    assert len(found["pairs"]) == k * (k - 1) // 2
    for pair in found["pairs"][:40]:
        a, b = pair["method_a"], pair["method_b"]
        differences = (table[a] - table[b]).to_numpy()
        assert [pair["wins"], pair["losses"]] == [
            sum(differences > 0),
            sum(differences < 0),
        ]
        test = wilcoxon(differences)
        assert_allclose([pair["wilcoxon"]["statistic"], pair["wilcoxon"]["p"]], list(test))
        z = abs(ranks[a] - ranks[b]) / error
        tail = stats.studentized_range.sf(z * np.sqrt(2), k, np.inf)
        assert_allclose(pair["nemenyi"]["p"], tail, rtol=1e-6, atol=1e-12)
        if a == found["control"]:
            assert_allclose(pair["holm"]["p"], 2 * stats.norm.sf(z))
            if n >= 6:
                check_posterior(pair, table)
    for name in ("wilcoxon", "holm"):
        family = [pair[name] for pair in found["pairs"] if pair[name]]
        assert_allclose([t["p_adjusted"] for t in family], holm([t["p"] for t in family]))


def check(table: pd.DataFrame) -> None:
    table.to_csv("table.csv")
    table.to_parquet("table.parquet")
    long = table.reset_index().melt("dataset", var_name="method", value_name="score")
    long.to_parquet("long.parquet")
    found = rank("table.csv")
    assert found == rank("table.parquet")
    assert found["pairs"] == rank("long.parquet")["pairs"]
    n, k = table.shape
    ranks = table.rank(axis=1, ascending=False).mean()
    assert_allclose([found["mean_ranks"][method] for method in table], ranks)
    chi2, p = stats.friedmanchisquare(*table.to_numpy().T)
    assert_allclose([found["friedman"]["statistic"], found["friedman"]["p"]], [chi2, p])
    f = (n - 1) * chi2 / (n * (k - 1) - chi2)
    expected = [f, stats.f.sf(f, k - 1, (k - 1) * (n - 1))]
    assert_allclose([found["iman_davenport"][key] for key in ("statistic", "p")], expected)
    check_pairs(table, found, ranks)


def main() -> None:
    rng = np.random.default_rng(1)
    for n, k, levels in SHAPES:
        scores = rng.integers(levels, size=(n, k)) + np.arange(k) * (levels // 20)
        names = pd.Index([f"d{at}" for at in range(n)], name="dataset")
        check(pd.DataFrame(scores, index=names, columns=[f"m{at}" for at in range(k)]))
    check_edges()
    print(len(SHAPES), "tables agree")


if __name__ == "__main__":
    main()
