"""A Python metric, and how a worker scores a job's predictions by it.

A metric's digest covers the names of `FunctionMetric`, of its fields and of this module. Renaming
one of them makes users' stored results stale.
"""

import math
import os
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from ._definition import Definition
from ._schema import Schema

Table = NDArray[np.float64]
"""Scored rows. Each holds the numbers of its true and its predicted class, and any probabilities."""
Scores = tuple[float | None, list[float | None]]
"""The score on all the rows, and that on each window."""

ARRAYS = ("labels", "predicted", "probabilities")


@dataclass(frozen=True)
class MetricDefinition(Definition):
    """A metric, whose `factory` takes a `Table` and the stream's schema and returns the score."""

    is_metric: ClassVar[bool] = True
    higher_is_better: bool = True
    needs_probabilities: bool = False
    is_percent: bool = False
    library: str | None = None

    @property
    def key(self) -> str:
        return f"metric {self.name}"

    @property
    def label(self) -> str:
        """What tables and figures call the metric."""
        return f"{self.library} {self.name}" if self.library else self.name


def array(name: str, table: Table) -> NDArray[Any] | None:
    """Copies one of the `ARRAYS`. A method that gives only classes has None for probabilities."""
    if name == "probabilities":
        return None if np.isnan(table[0, 2]) else table[:, 2:].copy()
    return table[:, ARRAYS.index(name)].astype(np.int64)


@dataclass(frozen=True)
class FunctionMetric:
    function: Callable[..., object]
    arrays: tuple[str, ...]
    """Those of the `ARRAYS` that the function takes."""
    by_name: bool

    def __call__(self, table: Table, schema: Schema) -> object:
        arrays = {name: array(name, table) for name in self.arrays}
        return self.function(**arrays) if self.by_name else self.function(*arrays.values())


def scores(
    metric: MetricDefinition, schema: Schema, file: str, width: int, window: int | None
) -> Scores:
    """Scores the rows of a file, all together and then a window at a time."""
    if not os.path.getsize(file):
        return None, []
    table = np.asarray(np.memmap(file, np.float64, "r")).reshape(-1, width)
    overall, windows = _score(metric, table, schema), []
    for start in range(0, len(table), window) if window else ():
        rows = table[start:][:window]
        try:
            windows.append(_score(metric, rows, schema))
        except Exception as error:
            vars(error).setdefault("__notes__", []).append(
                f"The metric was scoring the window of rows {start + 1} to {start + len(rows)} for "
                "its curve. Where it is undefined, let it return None."
            )
            raise
    return overall, windows


def _score(metric: MetricDefinition, table: Table, schema: Schema) -> float | None:
    # A function may declare the probabilities and never use them, so it is asked even without any.
    lacks_input = metric.needs_probabilities and np.isnan(table[0, 2])
    with suppress(Exception) if lacks_input else nullcontext():
        return _number(metric.factory(table, schema))
    return None


def _number(value: Any) -> float | None:
    if value is None:
        return None
    if not hasattr(value, "__float__") or getattr(value, "shape", ()) != ():
        raise TypeError(
            f"it returned {value!r:.80}; return one number, or None where the metric is undefined"
        )
    return float(value) if math.isfinite(value) else None
