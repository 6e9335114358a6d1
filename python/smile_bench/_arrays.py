"""Converts the less common arguments of a learner's calls for the engine."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray


def as_reals(name: str, given: Any) -> NDArray[np.float64]:
    """Returns the argument as an array in row order. None and a masked value become NaN."""
    try:
        array = np.asanyarray(given)
        # NumPy would parse texts, count days and drop imaginary parts.
        if array.dtype.kind not in "biufO" or given is None:
            raise TypeError
        reals = np.ma.filled(array.astype(np.float64), np.nan)
    except (TypeError, ValueError, OverflowError):
        hint = "; list its values in the schema's order" if isinstance(given, Mapping) else ""
        raise TypeError(f"`{name}` must be an array of numbers, not {given!r:.80}{hint}") from None
    return np.require(reals, requirements=["C", "A", "E"])
