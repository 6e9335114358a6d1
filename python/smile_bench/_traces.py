"""Turns what a method's `traces()` returns into columns that the engine stores."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Column = NDArray[np.int64] | NDArray[np.float64] | list[str]

_EXAMPLE = 'return tables by name, such as {"resets": {"row": [120, 970]}}'


def tables(method: str, traces: Any) -> list[tuple[str, list[tuple[str, Column]]]]:
    if not isinstance(traces, Mapping):
        raise TypeError(f"`traces` of {method} returned {traces!r:.80}; {_EXAMPLE}")
    return [
        (str(name), list(_columns(f"the trace `{name}` of {method}", table)))
        for name, table in traces.items()
    ]


def _columns(place: str, table: Any) -> Iterator[tuple[str, Column]]:
    for name, values in _by_name(place, table).items():
        try:
            yield from _converted(str(name), values)
        except (TypeError, ValueError, OverflowError):
            raise TypeError(
                f"the column `{name}` in {place} is {values!r:.80}; give a list with a number, a "
                "text or a list of numbers for each row, all of one kind"
            ) from None


def _by_name(place: str, table: Any) -> Mapping[Any, Any]:
    """Returns the columns of a dictionary, a frame, or a list of one dictionary for each row."""
    if isinstance(table, Mapping):
        return table
    if isinstance(table, list) and all(isinstance(row, Mapping) for row in table):
        names = dict.fromkeys(name for row in table for name in row)
        return {name: [row.get(name) for row in table] for name in names}
    if hasattr(table, "reset_index") and any(table.index.names):
        table = table.reset_index()
    if hasattr(table, "columns"):
        return {name: table[name] for name in getattr(table, "column_names", table.columns)}
    raise TypeError(f"{place} is {table!r:.80}, which is no table; {_EXAMPLE}")


def _converted(name: str, values: Any) -> Iterator[tuple[str, Column]]:
    """Yields the column or, if each row has a list of numbers, a column for each position."""
    array = np.asarray(values)
    if array.ndim == 2:
        for at, column in enumerate(array.T):
            yield from _converted(f"{name}_{at}", column)
    elif array.ndim != 1 or array.dtype.kind not in "biufUO":
        raise TypeError
    elif array.dtype.kind in "biu" or not len(array):
        # The runs' columns are stacked in the widest of their types, so no values are integers.
        yield name, array.astype(np.int64)
    elif array.dtype.kind == "f":
        yield name, array.astype(np.float64)
    elif any(isinstance(value, str) for value in array):
        yield name, ["" if _is_missing(value) else str(value) for value in array]
    else:
        yield name, np.array([None if _is_missing(one) else one for one in array], np.float64)


def _is_missing(value: object) -> bool:
    # Only a column of mixed objects comes here, so most workers never import pandas.
    import pandas as pd

    return bool(pd.isna(value))
