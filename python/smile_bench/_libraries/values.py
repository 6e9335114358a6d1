"""Gives a stream's labels and categories back the types that they had in the user's data."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import Any

from .._schema import Schema

_FLAGS = {"false": False, "true": True}
_INTEGER = re.compile(r"[-+]?[0-9]+")
_REAL = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")


def labels(schema: Schema) -> list[Any]:
    """The labels, by class number."""
    return _typed(schema.labels, schema._label_type)


def categories(schema: Schema) -> list[list[Any]]:
    """Each feature's categories, by number. A numeric feature has none."""
    return list(map(_typed, schema.categories, schema._feature_types))


def _typed(names: Sequence[str], value_type: str | None) -> list[Any]:
    """Reads a column's distinct values. Where the source gives no type, pandas' rules decide."""
    values: list[Any]
    if value_type == "text":
        return list(names)
    if all(name.lower() in _FLAGS for name in names):
        values = [_FLAGS[name.lower()] for name in names]
    elif value_type != "real" and all(map(_INTEGER.fullmatch, names)):
        values = list(map(int, names))
    elif all(_REAL.fullmatch(name) and math.isfinite(float(name)) for name in names):
        values = list(map(float, names))
    else:
        return list(names)
    # Spellings that the reader has kept apart, such as `1.1` and `1.10`, must stay apart.
    return values if len(set(values)) == len(names) else list(names)


def distinct_names(given: Iterable[str]) -> list[str]:
    """Renames the columns that share a name, for a library that finds a column by its name."""
    names: dict[str, None] = {}
    for name in given:
        while name in names:
            name += "_"
        names[name] = None
    return list(names)
