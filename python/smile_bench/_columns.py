"""Turns a frame's texts and categoricals into category numbers, for the scikit-learn class."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from . import _frames
from ._encoding import Encoding
from ._history import Reals
from ._vocabulary import Vocabulary


class Factor(NamedTuple):
    """The distinct values of a column that may hold more than numbers."""

    values: list[Any]
    is_categorical: bool


def as_pandas(X: Any) -> Any:
    """Converts a Polars frame or an Arrow table to pandas, and returns anything else unchanged."""
    is_arrow = hasattr(X, "__arrow_c_stream__") and hasattr(X, "schema")
    return _frames.as_table("X", X).to_pandas() if is_arrow else X


def names_of(names: Sequence[str], width: int) -> list[Any]:
    """What the vocabulary calls the columns: their `names` if distinct, or else their positions."""
    return list(names if len(set(names)) == width else range(width))


def factorised(X: Any, encoding: Encoding | None) -> tuple[Any, dict[int, Factor]]:
    """Replaces the values of each column that may be nominal by their positions in its factor.

    The position of a missing value is -1.
    """
    nominal = {at for at, size in enumerate(encoding.sizes) if size} if encoding else set()
    if not isinstance(X, pd.DataFrame):
        if nominal:
            raise TypeError(
                "the model has nominal features, so `X` must be a frame, as it was at first"
            )
        return X, {}
    chosen = [at for at, dtype in enumerate(X.dtypes) if at in nominal or dtype.kind in "OSUb"]
    X, factors = X.copy() if chosen else X, {}
    for at in chosen:
        column = X.iloc[:, at]
        is_categorical = isinstance(column.dtype, pd.CategoricalDtype)
        codes, values = (
            (column.cat.codes, column.cat.categories) if is_categorical else pd.factorize(column)
        )
        factors[at] = Factor(values.tolist(), is_categorical)
        X.isetitem(at, np.asarray(codes, np.float64))
    return X, factors


def shown(
    features: Reals, factors: dict[int, Factor], vocabulary: Vocabulary
) -> list[tuple[Any, list[Any]]]:
    """Pairs features with those of their values that may be news to the vocabulary."""
    if not factors and vocabulary.knows_every_kind():
        return []
    names = list(vocabulary.features)
    found = [(names[at], factor.values) for at, factor in factors.items()]
    numbers = np.count_nonzero(~np.isnan(features), axis=0)
    for at, name in enumerate(names):
        if numbers[at] and at not in factors and name not in vocabulary.categories:
            found.append((name, [0.0]))
    return found


def encoded(features: Reals, factors: dict[int, Factor], encoding: Encoding) -> Reals:
    """Replaces the positions that `factorised` gave by the encoding's numbers."""
    features = features.copy() if factors else features
    for at, factor in factors.items():
        numbers = [encoding.number(at, value) for value in [*factor.values, None]]
        features[:, at] = np.array(numbers)[features[:, at].astype(int)]
    return features
