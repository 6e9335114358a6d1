"""Converts tables in memory to and from Parquet, so that a frame is read as a file is."""

import datetime
import os
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

_KINDS = "a path, a name, a frame, (X, y), an iterable of (x, y) or a function of a seed"


def is_text(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def from_parquet(content: bytes) -> pd.DataFrame:
    # Arrow gets a copy, since its threads abort an exiting process if they free a Python object.
    copy = pa.BufferOutputStream()
    copy.write(content)
    frame: pd.DataFrame = pq.read_table(pa.BufferReader(copy.getvalue())).to_pandas()
    return frame


def write(table: pa.Table, file: Path) -> None:
    pq.write_table(table, file, compression="none", write_statistics=False)


def stream_table(source: Any) -> tuple[pa.Table, str | None]:
    """Returns the source as one table, and the name of its target if the source is `(X, y)`."""
    if not isinstance(source, tuple):
        return as_table("source", source), None
    if len(source) != 2:
        raise TypeError(f"`source` is a tuple of {len(source)} items; give (X, y)")
    features, labels = as_table("X", source[0]), _labels(source[1])
    if features.num_rows != labels.num_rows:
        raise ValueError(
            f"`X` has {features.num_rows} rows and `y` has {labels.num_rows}; give a label for each"
        )
    (target,) = labels.column_names
    while target.lower() in map(str.lower, features.column_names):
        target += "_"
    return features.append_column(target, labels.column(0)), target


def _labels(y: Any) -> pa.Table:
    if not hasattr(y, "columns"):
        values = np.asarray(y, dtype=object if isinstance(y, list) else None)
        if values.ndim == 0 or values.shape[1:] not in ((), (1,)):
            raise ValueError(f"`y` has the shape {values.shape}; give one label for each row")
        name = getattr(y, "name", None)
        y = pd.DataFrame({name if name and isinstance(name, str) else "class": values.ravel()})
    table = as_table("y", y.reset_index(drop=True) if isinstance(y, pd.DataFrame) else y)
    if table.num_columns != 1:
        raise ValueError(f"`y` has {table.num_columns} columns; give one label for each row")
    return table


def as_table(name: str, data: Any) -> pa.Table:
    if isinstance(data, np.ndarray | list):
        data = _array_frame(name, data)
    if isinstance(data, pd.DataFrame):
        return _pandas_table(name, data)
    if hasattr(data, "__arrow_c_stream__") and hasattr(data, "schema"):
        return pa.table(data.to_arrow() if hasattr(data, "to_arrow") else data)
    hint = "; call its `collect()`" if hasattr(data, "collect") else ""
    hint = "; call its `toarray()`" if hasattr(data, "toarray") else hint
    kinds = _KINDS if name == "source" else "a frame or an array"
    raise TypeError(f"`{name}` must be {kinds}, not {type(data).__name__}{hint}")


def _array_frame(name: str, data: Any) -> pd.DataFrame:
    if isinstance(data, np.ndarray) and data.dtype.names:
        return pd.DataFrame(data)
    array = np.array(data, dtype=object) if isinstance(data, list) else data
    if array.ndim != 2:
        raise ValueError(f"`{name}` has the shape {array.shape}; give rows of the same features")
    return pd.DataFrame(array, columns=[f"column {at + 1}" for at in range(array.shape[1])])


def _as_text(value: object) -> str:
    """The value as a text. The numbers 1 and 1.0 are equal, so they get the same one."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _is_mixed(values: "pd.Series[Any]") -> bool:
    """Whether the values are of several kinds.

    Among dates, Arrow would silently drop a time of day, or take a time with no zone for UTC.
    """
    inferred = pd.api.types.infer_dtype(values)
    if inferred not in ("date", "datetime"):
        return inferred in ("mixed", "mixed-integer")
    kinds = {
        (isinstance(value, datetime.datetime), getattr(value, "tzinfo", None) is None)
        for value in values.dropna()
    }
    return len(kinds) > 1


def _pandas_table(name: str, frame: pd.DataFrame) -> pa.Table:
    names = pd.Index([str(column) for column in frame.columns])
    if names.has_duplicates:
        raise ValueError(
            f"`{name}` has two columns named `{names[names.duplicated()][0]}`; rename one"
        )
    frame = frame.set_axis(names, axis="columns")
    for column, values in frame.items():
        if isinstance(values.dtype, pd.SparseDtype):
            frame[column] = np.asarray(values)
        # An Arrow column cannot mix kinds of values, so all become texts, as in a file.
        elif values.dtype == object and _is_mixed(values):
            frame[column] = values.map(_as_text, na_action="ignore")
    try:
        return pa.Table.from_pandas(frame)
    except (pa.ArrowException, OverflowError) as error:
        raise TypeError(f"`{name}` has a column of neither numbers nor texts: {error}") from error
