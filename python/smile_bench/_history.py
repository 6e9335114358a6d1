"""The rows that an estimator keeps, so that a new model can learn them again."""

from array import array
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._encoding import Encoding

Reals = NDArray[np.float64]
Labels = NDArray[np.intp] | list[int]
Keys = NDArray[np.bool_] | None
"""For each row and column, whether the row has that key. With None, every row has them all."""

# Sparse rows are made dense with about so many values at a time.
_BATCH_VALUES = 1 << 20
_TYPES = {"values": "d", "columns": "I", "lengths": "I", "labels": "I", "weights": "d"}


class _Buffer(array):  # type: ignore[type-arg]
    def __sizeof__(self) -> int:
        # River adds up the sizes of all that a model refers to, and these rows are not the model.
        return 0


class History:
    """Encoded rows in sparse form: each holds only the columns for which it had a key."""

    def __init__(self, **parts: NDArray[Any]) -> None:
        self._values, self._columns, self._lengths, self._labels, self._weights = (
            _Buffer(code) for code in _TYPES.values()
        )
        self._extend(**parts)

    def parts(self) -> dict[str, NDArray[Any]]:
        """The arguments that make a copy. The estimators pickle them by name."""
        return {name: np.array(getattr(self, f"_{name}")) for name in _TYPES}

    def bytes_with(self, rows: int, values: int) -> int:
        """The memory that it would take with so many more rows and values."""
        return 16 * (len(self._labels) + rows) + 12 * (len(self._values) + values)

    def add_row(
        self, values: Sequence[float], columns: Sequence[int], label: int, weight: float
    ) -> None:
        self._values.fromlist(list(values))
        self._columns.extend(columns)
        self._lengths.append(len(values))
        self._labels.append(label)
        self._weights.append(weight)

    def add_rows(self, features: Reals, keys: Keys, labels: Labels, weights: Reals | None) -> None:
        rows, width = features.shape
        if keys is None:
            columns = np.arange(width, dtype=np.uint32)[np.newaxis].repeat(rows, axis=0)
            self._extend(values=features, columns=columns, lengths=[width] * rows)
        else:
            self._extend(values=features[keys], columns=keys.nonzero()[1], lengths=keys.sum(axis=1))
        self._extend(labels=labels, weights=[1.0] * rows if weights is None else weights)

    def recoded(self, old: Encoding, new: Encoding) -> "History":
        """Returns the rows, which are in the `old` encoding, in the `new` one."""
        parts = self.parts()
        values, columns = parts["values"], parts["columns"]
        # `numbers` has the new number of every category, and a column's begin at its `start`.
        moves, starts = np.zeros(len(old.sizes), int), np.full(len(old.sizes), -1)
        numbers: list[float] = []
        for name, at in old.columns.items():
            moves[at] = to = new.columns[name]
            if old.sizes[at]:
                starts[at] = len(numbers)
                numbers += [new.number(to, category) for category in old.categories[at]]
        is_category = (starts[columns] >= 0) & ~np.isnan(values)
        places = starts[columns[is_category]] + values[is_category].astype(int)
        values[is_category] = np.array(numbers)[places]
        labels = np.array([new.label_numbers[label] for label in old.labels])[parts["labels"]]
        return History(**parts | {"columns": moves[columns], "labels": labels})

    def batches(self, blank: list[float]) -> Iterator[tuple[Reals, Labels, Reals]]:
        """Yields features, labels and weights. A column that a row lacks is as in `blank`."""
        values, columns, lengths, labels, weights = self.parts().values()
        step, start = batch_rows(len(blank)), 0
        for first in range(0, len(labels), step):
            batch = slice(first, first + step)
            rows = np.repeat(np.arange(len(labels[batch])), lengths[batch])
            features = np.tile(np.array(blank, np.float64), (len(labels[batch]), 1))
            entries = slice(start, start + len(rows))
            features[rows, columns[entries]] = values[entries]
            start = entries.stop
            yield features, labels[batch], weights[batch]

    def _extend(self, **parts: ArrayLike) -> None:
        for name, part in parts.items():
            flat = np.asarray(part, _TYPES[name]).ravel()
            getattr(self, f"_{name}").frombytes(flat.view(np.uint8))


def batch_rows(width: int) -> int:
    return max(1, _BATCH_VALUES // width)
