"""A frame read as River's rows: its columns may come and go, and a sparse one leaves out keys."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from . import _columns
from ._encoding import Encoding
from ._history import Keys, Reals, batch_rows
from ._vocabulary import Shown, Vocabulary


class MiniBatch:
    def __init__(self, X: Any, vocabulary: Vocabulary) -> None:
        if not _columns.is_frame(X):
            raise TypeError(f"`X` must be a frame, not {type(X).__name__}")
        frame = _columns.as_pandas(X)
        names = frame.columns.tolist()
        if len(set(names)) < len(names):
            twice = next(name for name in names if names.count(name) > 1)
            raise ValueError(f"`X` has two columns named {twice!r}; rename one")
        self.rows, self.names = len(frame), set(names)
        self._vocabulary = vocabulary
        self._sparse: dict[Any, Any] = {}
        if any(map(_leaves_out_keys, frame.dtypes.tolist())):
            for name, array in zip(names, _columns.arrays(frame), strict=True):
                if _leaves_out_keys(array.dtype) and not vocabulary.is_nominal(name):
                    self._sparse[name] = array
            frame = frame.loc[:, [name not in self._sparse for name in names]]
        self._dense = frame.columns.tolist()
        self._numbers, self._factors = _columns.split(frame, self._dense, vocabulary)

    def size(self) -> int:
        """The number of keys in all rows."""
        return self._numbers.size + sum(len(array.sp_values) for array in self._sparse.values())

    def shown(self) -> Shown:
        """Pairs features with those of their values that may be new, or have to be refused."""
        found = _columns.shown(self._dense, self._numbers, self._factors, self._vocabulary)
        infinite = np.flatnonzero(np.isinf(self._numbers).any(axis=0))
        found += [(self._dense[at], [math.inf]) for at in infinite]
        stored = ((name, array.sp_values.tolist()) for name, array in self._sparse.items())
        return found + [(name, values) for name, values in stored if values]

    def blocks(self, encoding: Encoding) -> Iterator[tuple[slice, Reals, Keys]]:
        """Yields some rows at a time: their positions, their encoded values, and their keys."""
        numbers = _columns.encoded(self._dense, self._numbers, self._factors, encoding)
        places = np.array([encoding.columns.get(name, -1) for name in self._dense], np.intp)
        known, width = np.flatnonzero(places >= 0), len(encoding.sizes)
        rows, columns, values = self._entries(encoding)
        blank, step = np.array(encoding.blank, np.float64), batch_rows(width)
        for first in range(0, self.rows, step):
            block = slice(first, first + step)
            if len(known) == width:
                yield block, numbers[block].take(known[places[known].argsort()], axis=1), None
                continue
            features = np.tile(blank, (len(numbers[block]), 1))
            keys = np.zeros(features.shape, bool)
            features[:, places[known]], keys[:, places[known]] = numbers[block, known], True
            entries = slice(*rows.searchsorted([first, first + step]))
            cells = rows[entries] - first, columns[entries]
            features[cells], keys[cells] = values[entries], True
            yield block, features, keys

    def _entries(self, encoding: Encoding) -> tuple[Any, Any, Any]:
        """The row, the column and the value of all that the sparse columns store, in row order."""
        rows, columns, values = [], [], []
        for name, array in self._sparse.items():
            if name in encoding.columns:
                rows += array.sp_index.indices.tolist()
                columns += [encoding.columns[name]] * len(array.sp_values)
                values += array.sp_values.tolist()
        order = np.argsort(rows)
        return np.array(rows, int)[order], np.array(columns, int)[order], np.array(values)[order]


def _leaves_out_keys(dtype: Any) -> bool:
    """Whether what a column does not store is an absent key, as for `BagOfWords` and `TFIDF`.

    A one-hot encoder's columns are sparse too, as bytes or flags, although its rows have the zeros.
    """
    if not isinstance(dtype, pd.SparseDtype) or dtype.kind not in "if":
        return False
    return bool(pd.isna(dtype.fill_value) or dtype.fill_value == 0)
