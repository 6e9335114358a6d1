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

    The estimator gets the window's rows in this form:

    - The labels are numbered from 0 in sorted order, with no gaps, but `class_weight` names the
      data's own labels. A class that the window lacks gets the probability 0. If the window has
      only one class, that class is predicted and nothing is fitted.
    - scikit-learn's own estimators get categories as one-hot columns. Other estimators get category
      numbers, as does one that has an encoder, `CategoricalNB` or `categorical_features`. A
      pipeline with a `ColumnTransformer` gets a frame with named and categorical columns.
    - A missing value is NaN. Put an imputer before an estimator that refuses NaN.
    - Weights are passed as `sample_weight`, or else by repeating rows. A row counts once towards
      `window` and `every`, whatever its weight.

    `Results.model` returns the estimator from the last fit. Its attribute `stream_labels_` lists
    the data's label for each of the estimator's label numbers.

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
