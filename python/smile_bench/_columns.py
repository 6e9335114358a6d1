"""Turns a frame's columns into numbers, for both estimators.

A call of pandas takes as long as encoding a hundred values, so a short frame is read with few calls.
"""

import math
import weakref
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import _frames
from ._encoding import Encoding
from ._history import Reals
from ._vocabulary import Shown, Vocabulary

# Up to so many rows, listing a column's values is faster than factorising it.
_SHORT = 32
# The categories of each categorical that is alive are listed here, by the `id` of their index.
_CATEGORIES: dict[int, list[Any]] = {}


class Factor(NamedTuple):
    """A column that may hold more than numbers."""

    values: list[Any]
    codes: NDArray[np.intp] | None
    """Each row's position in `values`, or -1 if it is missing. With None, each row has its own."""
    declared: list[Any] | None
    """All the categories, if the column is a categorical. Its slices share this very list."""


def is_frame(X: Any) -> bool:
    """Whether `X` is a pandas or Polars frame, or an Arrow table."""
    return isinstance(X, pd.DataFrame) or hasattr(X, "__arrow_c_stream__") and hasattr(X, "schema")


def as_pandas(X: Any) -> pd.DataFrame:
    if isinstance(X, pd.DataFrame):
        return X
    if _is_short_polars(X):
        rows, names = np.array(X.rows(), object), pd.Index(X.columns, dtype=object)
        return pd.DataFrame(rows, columns=names, dtype=object)
    frame: pd.DataFrame = _frames.as_table("X", X).to_pandas()
    return frame


def names_of(names: Sequence[str], width: int) -> list[Any]:
    """What the vocabulary calls the columns: their `names` if distinct, or else their positions."""
    return list(names if len(set(names)) == width else range(width))


def arrays(frame: pd.DataFrame) -> list[Any]:
    """Returns each column as a NumPy or a pandas array."""
    # The public way makes a series of each column, which takes 15 times as long.
    fast = getattr(frame, "_iter_column_arrays", None)
    return list(fast()) if fast else [column.values for _, column in frame.items()]


def split(
    frame: pd.DataFrame, names: list[Any], vocabulary: Vocabulary
) -> tuple[Reals, dict[int, Factor]]:
    """Returns the numeric columns, with zeros for the others, and the others by their position.

    `names` are those of the columns in the vocabulary, where numbers may be categories.
    """
    nominal = {at for at, name in enumerate(names) if vocabulary.is_nominal(name)}
    if not nominal and all(map(_is_plain, frame.dtypes.tolist())):
        return np.ascontiguousarray(frame.to_numpy(np.float64)), {}
    numbers, factors = np.zeros(frame.shape, order="F"), {}
    for at, array in enumerate(arrays(frame)):
        if at in nominal or array.dtype.kind in "OSUb":
            factors[at] = _factor(array)
        elif _is_plain(array.dtype):
            numbers[:, at] = array
        elif array.dtype.kind in "iuf":
            numbers[:, at] = array.to_numpy(np.float64, na_value=np.nan)
        else:
            raise TypeError(
                f"`X` has values of the type {array.dtype} in the column {frame.columns[at]!r}; "
                "convert them to numbers or texts"
            )
    return numbers, factors


def shown(
    names: list[Any], numbers: Reals, factors: dict[int, Factor], vocabulary: Vocabulary
) -> Shown:
    """Pairs the columns' `names` with those of their values that may be news to the vocabulary."""
    found: Shown = [(names[at], factor.values) for at, factor in factors.items()]
    for at, name in enumerate(names):
        if at not in factors and name not in vocabulary.categories:
            found.append((name, [] if np.isnan(numbers[:, at]).all() else [0.0]))
    return found


def encoded(
    names: list[Any], numbers: Reals, factors: dict[int, Factor], encoding: Encoding
) -> Reals:
    """Fills in the factors' columns with the encoding's numbers, and returns the rows."""
    for at, (values, codes, _) in factors.items():
        if (place := encoding.columns.get(names[at])) is not None:
            column = [encoding.number(place, value) for value in values]
            numbers[:, at] = column if codes is None else np.array([*column, math.nan])[codes]
    return np.ascontiguousarray(numbers)


def _is_short_polars(X: Any) -> bool:
    """Whether `X` is a few rows of Polars, whose values say as much as their columns' types."""
    if not (hasattr(X, "rows") and 0 < len(X) <= _SHORT):
        return False
    return all(one.is_numeric() or str(one) in ("String", "Boolean") for one in X.schema.values())


def _is_plain(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "iuf"


def _factor(array: Any) -> Factor:
    declared = None
    if isinstance(array, pd.Categorical):
        declared, array = _categories(array.categories), array.codes
    codes, array = (None, array) if len(array) <= _SHORT else pd.factorize(array)
    values = _listed(array)
    if declared is not None:
        values = [None if at < 0 else declared[at] for at in values]
    return Factor(values, codes, declared)


def _categories(index: Any) -> list[Any]:
    if id(index) not in _CATEGORIES:
        is_text = isinstance(index.dtype, pd.StringDtype)
        _CATEGORIES[id(index)] = _listed(index.array if is_text else index)
        weakref.finalize(index, _CATEGORIES.pop, id(index), None)
    return _CATEGORIES[id(index)]


def _listed(array: Any) -> list[Any]:
    # pandas lists an Arrow array much more slowly than Arrow does.
    is_arrow = isinstance(array, pd.arrays.ArrowExtensionArray)
    values: list[Any] = array.__arrow_array__().to_pylist() if is_arrow else array.tolist()
    return values
