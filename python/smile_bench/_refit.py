"""A batch classifier that is fitted again and again on a stream's latest rows."""

import functools
from dataclasses import dataclass
from typing import Any

from . import _options


@dataclass(frozen=True)
class Refit:
    """A `spec` from any classifier or pipeline with `fit` and `predict`.

    Each time that the count of labels passes a multiple of `every`, a fresh copy of the estimator
    is fitted on the last `window` labelled rows. Under `chunk`, a fit that falls due is made once,
    at the chunk's end. There is no vote before the first fit.

    >>> forest = sb.Refit(RandomForestClassifier(n_estimators=30), window=500)
    >>> results = sb.run(datasets="sea(rows=2000)", methods=["arf", forest], chunk=100)

    Args:
        estimator: A classifier such as a random forest, XGBoost or TabPFN. If its `random_state`
            is not set, it gets the run's seed. A sweep or `tune` can set its parameters.
        window: The most rows to fit on, or None for all.
        every: The number of labels from one fit to the next.
    """

    __module__ = "smile_bench"

    estimator: Any
    window: int | None = 1000
    every: int = 100

    def __post_init__(self) -> None:
        given = self.estimator
        kind = given.func if isinstance(given, functools.partial) else given
        # A pipeline has `predict` only if its last step does.
        if not (hasattr(kind, "fit") and hasattr(kind, "predict")):
            raise TypeError(
                f"`estimator` must be a classifier with `fit` and `predict`, not {given!r:.80}; a "
                "classifier that learns a stream is a `spec` as it is"
            )
        if self.window is not None:
            _options.whole("window", self.window, least=1)
        _options.whole("every", self.every, least=1)
