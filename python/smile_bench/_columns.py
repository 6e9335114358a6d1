"""Turns a frame's texts and categoricals into category numbers, for the scikit-learn class."""

from typing import Any

import numpy as np
import pandas as pd

from . import _frames
from ._model import ascending
from ._warnings import warn

Categories = dict[int, list[Any]]
"""The categories of each nominal column, by the column's position."""

_NOMINAL = ("string", "bytes", "boolean", "categorical", "mixed", "mixed-integer")


def as_pandas(X: Any) -> Any:
    """Converts a Polars frame or an Arrow table to pandas, and returns anything else unchanged."""
    is_arrow = hasattr(X, "__arrow_c_stream__") and hasattr(X, "schema")
    return _frames.as_table("X", X).to_pandas() if is_arrow else X


def categories_of(X: Any) -> Categories:
    found: Categories = {}
    for at, (_, column) in enumerate(X.items() if isinstance(X, pd.DataFrame) else ()):
        if pd.api.types.infer_dtype(column) in _NOMINAL:
            is_declared = isinstance(column.dtype, pd.CategoricalDtype)
            values = column.cat.categories if is_declared else column.dropna().unique()
            found[at] = ascending(values.tolist())
    return found


def numbered(X: Any, categories: Categories) -> Any:
    """Replaces each category by its number, and an unknown one by NaN."""
    if not categories:
        return X
    if not isinstance(X, pd.DataFrame):
        raise TypeError(
            "the model has nominal features, so `X` must be a frame, as it was at first"
        )
    X = X.copy()
    for at, names in categories.items():
        if at >= X.shape[1]:
            break
        column = X.iloc[:, at].astype(object)
        numbers = pd.Index(names, dtype=object).get_indexer(pd.Index(column, dtype=object))
        if len(unknown := column[(numbers < 0) & column.notna()]):
            warn(
                f"`X` has {unknown.iloc[0]!r} in `{column.name}`, which the first rows lacked, so "
                "it counts as a missing value; give those rows a pandas categorical that lists it"
            )
        X.isetitem(at, np.where(numbers < 0, np.nan, numbers))
    return X
