"""Pickles estimators that will meet a new label, feature and category, with how each goes on.

Run it once with the last release of each pickle format, and keep the earlier files:

    python scripts/make_growing_pickle_fixture.py python/tests/fixtures/growing-format-N.xz
"""

import lzma
import pickle
import sys
from typing import Any

import numpy as np
import pandas as pd
import smile_bench as sb
from smile_bench.river import Classifier as RiverClassifier

# These specs leave their defaults unsaid, which a later release may change.
SPECS = ["arf(size=2)", "perceptron", "uob(size=2)", "ozaboost(size=2)", "smile(layers=1)"]
Rows = list[tuple[dict[str, Any], int, float]]


def rows(count: int, is_late: bool) -> Rows:
    """Light rows in which a key is sometimes absent. Late ones hold more of everything."""
    rng, made = np.random.default_rng(count), []
    for at in range(count):
        label = int(rng.integers(2 + is_late))
        x: dict[str, Any] = {"a": rng.normal(3 * label), "c": "yxz"[rng.integers(2 + is_late)]}
        x |= {name: rng.normal(label) for name in "bde"[: 2 + is_late] if at % 3}
        made.append((x, label, 0.25))
    return made


def main(path: str) -> None:
    early, late = rows(100, is_late=False), rows(200, is_late=True)
    stored: dict[str, Any] = {"rows": late, "river": []}
    # The last model is pickled just after a new category.
    for spec, first in [*((spec, early) for spec in SPECS), ("nb", [*early, ({"c": "w"}, 0, 1.0)])]:
        model = RiverClassifier(spec)
        for row in first:
            model.learn_one(*row)
        pickled = pickle.dumps(model, protocol=4)
        for row in late:
            model.learn_one(*row)
        stored["river"].append((pickled, [model.predict_proba_one(x) for x, _, _ in late[::20]]))

    before, after = (pd.DataFrame([x for x, _, _ in part])[["a", "c"]] for part in (early, late))
    batched, known = sb.Classifier("sgd").fit(before, before["a"] > 0), after[after["c"] != "z"]
    pickled = pickle.dumps(batched, protocol=4)
    batched.partial_fit(known, known["a"] > 0, sample_weight=np.full(len(known), 0.1))
    stored["scikit-learn"] = pickled, batched.predict_proba(known).tolist()
    with lzma.open(path, "xb") as out:
        pickle.dump(stored, out, protocol=4)


if __name__ == "__main__":
    main(*sys.argv[1:])
