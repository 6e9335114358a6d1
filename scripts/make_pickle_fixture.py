"""Pickles every method as this release does, with how each goes on, for the tests to keep.

Run it once for each new pickle format, learner layout or set of methods, and keep the earlier
files:

    python scripts/make_pickle_fixture.py python/tests/fixtures/NEW-NAME.pickle.xz
"""

import lzma
import pickle
import sys
from typing import Any

import numpy as np
import pandas as pd
import smile_bench as sb
from smile_bench import _engine
from smile_bench.river import Classifier as RiverClassifier

# Small enough to commit, and set so that trees split and generations pass within a few rows.
SETTINGS = {
    "arf": "size=2",
    "arte": "size=2, window=20",
    "axgb": "size=2, max_window=16",
    "blast": "pool=[nb, knn(window=20, scale=range)]",
    "bole": "size=2",
    "context": "base=mlp(hidden=4)",
    "dwm": "size=2",
    "efdt": "grace_period=20",
    "hat": "grace_period=20",
    "hot": "grace_period=20",
    "ht": "grace_period=20",
    "kue": "size=2, block_size=50",
    "lb": "size=2",
    "lnse": "block_size=50",
    "lnse_moa": "block_size=50",
    "knn": "window=20",
    "mlp": "hidden=4",
    "nca": "window=20",
    "ob": "size=2",
    "ob_adwin": "size=2, detector=hddm_w",
    "oob": "size=2, base=reset(detector=eddm)",
    "osb": "size=2",
    "ozaboost": "size=2, base=reset(detector=hddm_a)",
    "replay": "base=mlp(hidden=4), window=20",
    "reset": "detector=rddm",
    "robust": "base=mlp(hidden=4)",
    "smile": "pool=[nb, ht], layers=2",
    "smile_ga": "pool=[nb, ht], layers=2, population=3, chunk_size=50",
    "smile_max": "pool=[context(base=robust(base=replay(base=nb, window=20))), reset, softmax]",
    "smile_plus": "pools=[[nb, softmax], [blend]]",
    "spline_mlp": "hidden=4",
    "srp": "size=2, warning=periodic(period=120), drift=cusum(threshold=1)",
    "uob": "size=2, base=reset(detector=fhddm)",
}
# These specs put `context` and `smile_max` inside other methods.
NESTED = [
    "reset(base=context(base=nb), detector=ddm(warning_level=0.5))",
    "ob(size=2, base=context(base=nb))",
    "robust(base=smile_max(pool=[nb, no_change]))",
]
LEARNED = 230


def mixed_stream() -> sb.Stream:
    """Numbers with missing values, and columns of few and of many categories."""
    numbers = sb.read("hyperplane(rows=300, features=11)", scale="minmax")
    frame, rows = pd.DataFrame(numbers.X).add_prefix("x"), np.arange(len(numbers.y))
    frame.loc[(rows % 9 == 0) & (numbers.y == 0), "x3"] = np.nan
    frame["few"] = [f"f{(label + row // 5 % 2) % 3}" for row, label in enumerate(numbers.y)]
    frame["many"] = [f"m{row % 7 if row < LEARNED else row}" for row in rows]
    frame["more"] = [f"m{row % 5 if row < LEARNED else row}" for row in rows]
    return sb.read(frame.assign(label=numbers.y), target="label")


def pickled_parts(schema: sb.Schema, X: Any, y: Any) -> tuple[bytes, Any, Any]:
    """Pickles both pools, and returns what they answer after the remaining rows."""
    pool, detectors = sb.Pool(["ht", "mlp(hidden=4)"], schema), sb.DetectorPool("adwin", 0)
    detectors.extend(_engine.builtin_detectors())
    for at, (row, label) in enumerate(zip(X, y, strict=True)):
        if at == LEARNED:
            pickled = pickle.dumps((pool, detectors), protocol=4)
            pool.append("mlp(hidden=4)")
        pool.learn(row, label)
        detectors.update([label] * len(detectors))
    return pickled, pool.predict(X[-1]).tolist(), detectors.mean.tolist()


def main(path: str) -> None:
    stream = mixed_stream()
    X, y = stream.X.round(2), stream.y
    models: list[tuple[bytes, Any]] = []
    names = sorted(set(_engine.builtin_methods()) - {"external"})
    for spec in [f"{name}({SETTINGS.get(name, '')})" for name in names] + NESTED:
        model = sb.Classifier(spec, schema=stream.schema)
        model.fit(X[:LEARNED], y[:LEARNED])
        pickled = pickle.dumps(model, protocol=4)
        models.append((pickled, model.test_then_train(X[LEARNED:], y[LEARNED:])[::10].tolist()))
    forest, votes = RiverClassifier("arf(size=2)", replay=100), []
    for at, (row, label) in enumerate(zip(X.tolist(), y.tolist(), strict=True)):
        if at == LEARNED:
            pickled = pickle.dumps(forest, protocol=4)
        votes.append(list(forest.predict_proba_one(dict(enumerate(row))).values()))
        forest.learn_one(dict(enumerate(row)), label)
    models.append((pickled, votes[LEARNED::10]))
    stored = {"X": X[LEARNED:].tolist(), "y": y[LEARNED:].tolist(), "models": models}
    stored["parts"] = pickled_parts(stream.schema, X, y)
    with lzma.open(path, "xb") as out:
        pickle.dump(stored, out, protocol=4)


if __name__ == "__main__":
    main(*sys.argv[1:])
