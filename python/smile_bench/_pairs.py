"""Reads an iterable of `(x, y)`, such as a River dataset, into a frame and its labels."""

import datetime
import itertools
import sys
from collections.abc import Iterable, Iterator, Mapping, Sized
from typing import Any

import numpy as np
import pandas as pd

from ._warnings import warn

# A stream of unknown length is taken for endless once it passes either bound without a `limit`.
_MAX_ROWS = 2_000_000
_MAX_VALUES = 100_000_000
# Rows become a frame in chunks of this many values, since Python objects take far more memory.
_CHUNK_VALUES = 200_000
_RIVER_TASKS = ("Binary classification", "Multi-class classification")

# These are checked for every row, and would be slow to build each time.
_LISTS = (tuple, list)
_PLAIN_LABELS = (int, str, float, type(None))

_Row = dict[Any, Any] | list[Any]


def is_pair(item: object) -> bool:
    """Whether the item is one row with its label, and so neither a bare row nor `(X, y)`."""
    if not (isinstance(item, _LISTS) and len(item) == 2):
        return False
    x, y = item
    return (
        isinstance(x, dict) or (_is_sequence(x) and not _is_sequence(y)) or isinstance(x, Mapping)
    )


def is_pairs(source: object) -> bool:
    """Whether the source is to be read pair by pair. Tables are iterable too, but are not."""
    if isinstance(source, _LISTS):
        return bool(source) and is_pair(source[0])
    is_table = any(hasattr(source, name) for name in ("shape", "__arrow_c_stream__", "collect"))
    is_other = is_table or isinstance(source, str | bytes | Mapping | set | frozenset)
    return isinstance(source, Iterable) and not is_other


def _is_sequence(value: Any) -> bool:
    if hasattr(value, "shape"):
        return bool(value.shape)
    return hasattr(value, "__len__") and not isinstance(value, str | bytes)


def read(
    source: Iterable[Any], name: str, limit: int | None, absent: str | None, missing: list[str]
) -> tuple[pd.DataFrame, list[Any]]:
    """Reads to the end, or to `limit` rows with a label.

    `absent` says what a key is that a row lacks, and `missing` lists more labels that are none.
    """
    river = sys.modules.get("river.datasets.base")
    is_finite = isinstance(source, Sized)
    if river and isinstance(source, river.Dataset):
        _check_river(source, isinstance(source, river.SyntheticDataset), name, limit)
        is_finite = source.n_samples is not None
        absent = absent or ("zero" if source.sparse else None)
    elif limit is None and isinstance(source, itertools.count | itertools.cycle):
        raise _endless(f"{name} is endless")
    rows = _Rows(name, absent == "zero")
    labelled = 0
    pairs = iter(source)
    while labelled != limit:
        labels = rows.read_chunk(itertools.islice(pairs, limit and limit - labelled))
        if not labels:
            break
        labelled += _count_labelled(labels, missing)
        unbounded = 0 if is_finite else len(rows.labels) - (labelled if limit else 0)
        if unbounded > _MAX_ROWS or unbounded * len(rows.zeros) > _MAX_VALUES:
            if limit:
                raise ValueError(f"{name} has given {unbounded:,} rows with no label; label them")
            raise _endless(f"{name} has not ended after {unbounded:,} rows, and may be endless")
    if not rows.labels:
        hint = "; an iterator can be read only once, so make it anew"
        raise ValueError(f"{name} has no rows{hint if isinstance(source, Iterator) else ''}")
    if absent is None and rows.absent_values():
        warn(
            f"{name}: keys that a row lacks, {rows.absent_values():,} in all, are missing values; "
            'say `absent="zero"` if they stand for 0, or else `absent="missing"`'
        )
    return rows.frame(), rows.labels


def _count_labelled(labels: list[Any], missing: list[str]) -> int:
    given = pd.Series(labels, dtype=object).dropna()
    return sum(str(label) not in missing for label in given) if missing else len(given)


def _endless(finding: str) -> ValueError:
    return ValueError(f"{finding}; give `limit`, the most rows to take")


def _check_river(dataset: Any, is_synthetic: bool, name: str, limit: int | None) -> None:
    if dataset.task not in _RIVER_TASKS:
        raise ValueError(
            f"{name} is for {str(dataset.task).lower()}; give a dataset with one class for each row"
        )
    if is_synthetic and dataset.n_samples is None and limit is None:
        raise _endless(f"{name} is endless")
    if is_synthetic and getattr(dataset, "seed", 0) is None:
        warn(f"{name} has no `seed`, so every run gets other rows; give it one")


class _Rows:
    """The rows so far. They are all dictionaries, or all lists of one length."""

    def __init__(self, name: str, is_absent_zero: bool) -> None:
        self.labels: list[Any] = []
        self.zeros: dict[Any, Any] = {}
        """Each column, with the value that stands for zero in it."""
        self._name = name
        self._is_absent_zero = is_absent_zero
        self._chunks: list[pd.DataFrame] = []
        self._values = 0
        self._width: int | None = None

    def read_chunk(self, pairs: Iterator[Any]) -> list[Any]:
        """Reads some of the pairs, and returns their labels."""
        rows: list[Any] = []
        first, enough = len(self.labels), self._values + _CHUNK_VALUES
        for pair in pairs:
            row, label = self._checked(pair)
            rows.append(row)
            self.labels.append(label)
            self._values += len(row)
            if self._values + len(rows) >= enough:
                break
        if rows:
            self._chunks.append(self._chunk(rows))
        return self.labels[first:]

    def _checked(self, pair: Any) -> tuple[_Row, Any]:
        """Copies the pair, since a generator may fill the same row again."""
        if not is_pair(pair):
            raise self._error(
                f"{pair!r:.80} is no pair (x, y) of a dictionary, a list or an array and one label"
            )
        x, y = pair
        row = dict(x) if hasattr(x, "keys") else x.tolist() if hasattr(x, "tolist") else list(x)
        width = None if isinstance(row, dict) else len(row)
        if self.labels and width != self._width:
            found, first = ("keys" if n is None else f"{n} values" for n in (width, self._width))
            raise self._error(f"x has {found}, and the first row has {first}; make them alike")
        self._width = width
        if isinstance(y, _PLAIN_LABELS):
            return row, y
        if _is_sequence(y):
            raise self._error(f"y is {y!r:.80}; give one label for each row")
        return row, y.item() if hasattr(y, "item") else y

    def _chunk(self, rows: list[Any]) -> pd.DataFrame:
        if self._width is not None:
            if any(map(_is_sequence, rows[0])):
                raise ValueError(f"{self._name}: x has several dimensions; flatten it")
            self.zeros = {f"column {at + 1}": 0 for at in range(self._width)}
            return pd.DataFrame(rows, columns=list(self.zeros))
        for row in rows:
            if not row.keys() <= self.zeros.keys():
                self.zeros |= {key: _zero(row[key]) for key in row if key not in self.zeros}
        if self.absent_values() > max(_MAX_VALUES, 10 * self._values):
            raise ValueError(
                f"{self._name} has {len(self.zeros):,} keys in {len(self.labels):,} rows, and is too "
                "sparse to be stored densely; keep fewer keys, or give a lower `limit`"
            )
        return pd.DataFrame([self.zeros | row for row in rows] if self._is_absent_zero else rows)

    def absent_values(self) -> int:
        return len(self.labels) * len(self.zeros) - self._values

    def frame(self) -> pd.DataFrame:
        chunks = self._chunks
        if self._is_absent_zero:
            chunks = [self._with_later_columns(chunk) for chunk in chunks]
        return pd.concat(chunks, ignore_index=True).infer_objects()

    def _with_later_columns(self, chunk: pd.DataFrame) -> pd.DataFrame:
        later = {key: zero for key, zero in self.zeros.items() if key not in chunk}
        return pd.concat([chunk, pd.DataFrame(later, index=chunk.index)], axis="columns")

    def _error(self, fault: str) -> ValueError:
        return ValueError(f"{self._name}, row {len(self.labels) + 1}: {fault}")


def _zero(value: object) -> object:
    """What stands for zero among values like this one. Among texts and dates it is a missing value."""
    if isinstance(value, str | datetime.date | np.datetime64):
        return None
    return False if isinstance(value, bool | np.bool_) else 0
