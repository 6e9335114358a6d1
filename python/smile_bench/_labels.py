"""Reads the labels of a batch of rows, for both estimators."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ._vocabulary import ascending

# Up to so many labels are faster to look up one by one than to check and factorise.
_FEW = 1000


def known_numbers(y: Any, rows: int, numbers: dict[Any, int]) -> list[int] | None:
    """Returns the labels' `numbers` quickly, or None if they are many or need a closer look."""
    if rows > _FEW:
        return None
    labels = np.asarray(y)
    try:
        return [numbers[label] for label in labels.tolist()] if labels.shape == (rows,) else None
    except (KeyError, TypeError):
        return None


def class_numbers(labels: list[Any], numbers: dict[Any, int]) -> NDArray[np.intp]:
    try:
        return np.array([numbers[label] for label in labels], np.intp)
    except KeyError as error:
        raise ValueError(
            f"`y` has {error.args[0]!r}, which is none of {list(numbers)}; give the first call "
            "all the `classes`"
        ) from None


def of_scikit_learn(y: NDArray[Any]) -> tuple[NDArray[np.intp], NDArray[Any]]:
    """Returns each label's position among the distinct ones, and those."""
    codes, seen = pd.factorize(y)
    if codes.min() < 0 or y.dtype.kind == "f" and (seen % 1).any():
        raise ValueError(
            "Unknown label type: `y` is continuous or has a missing value; give classes"
        )
    return codes, seen


def of_river(y: Any, rows: int) -> tuple[NDArray[np.intp], list[Any]]:
    """Returns each label's position among the distinct ones, and those. Any hashable is a label."""
    # NumPy would turn a list of tuples into a table, and one of mixed labels into texts.
    labels: Any = pd.Series(y, dtype=object) if isinstance(y, list | tuple) else np.asarray(y)
    if labels.shape != (rows,):
        raise ValueError(f"`y` has the shape {labels.shape}; give {rows} labels, one for each row")
    try:
        codes, seen = pd.factorize(labels)
    except TypeError as error:
        raise ValueError(f"`y` must hold labels, but has an {error}") from None
    if (codes < 0).any():
        raise ValueError(f"`y` has no label in row {codes.argmin()}; leave out a row that has none")
    return codes, seen.tolist()


def as_set(labels: Any) -> set[Any]:
    return set(np.asarray(labels).ravel().tolist())


def distinct(labels: Any) -> NDArray[Any]:
    return np.array(ascending(as_set(labels)), dtype=np.asarray(labels).dtype)
