"""A Python method or detector, as the engine's registry takes it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._payload import Payload
from ._schema import Schema, Shape

Row = NDArray[np.float64]
Labels = NDArray[np.int64]


class Method(Protocol):
    """The interface of a method's class, which is built as `Class(schema, seed, **parameters)`.

    Other rows may come between a row's `predict` and its `learn`, and a label may never come. In
    an ensemble, all members predict a row before any member gets its label. `smile_ga` copies its
    members with `copy.deepcopy`.

    The class may also have these functions:

    - `take_alarm()` is called after each row, and returns what a detector's `update` returns.
    - `model_bytes()` returns the model's size. Without it, the size is taken from the model's
      pickle, and is null if the model cannot be pickled.
    - `traces()` is called after the last row, and returns a dictionary of tables by name.
    - `observe(x)` gets each row once, when it arrives and before its prediction.
    - `query(x, probabilities)` says under `label_budget` whether the method wants the row's label.
    - `predict_many(X)` and `learn_many(X, y, weights)` get a whole chunk under `chunk`, if the
      method is the outermost one or the base of `active`. A class may have them instead of
      `predict` and `learn`, and they then get one row at a time wherever there is no chunk.

    A function that gets a row may have an extra last parameter `row`, which gets the row's position
    in the stream, counted from 0. It is None when an ensemble replays a row that it has stored. The
    functions for chunks take an array `rows` instead.

    A trace is a dictionary of columns, a list of dictionaries, or a pandas, Polars or Arrow frame.
    A column holds numbers or strings, and booleans become 0 and 1. A column `weight` with a list of
    numbers in each row becomes the columns `weight_0`, `weight_1` and so on.
    """

    def predict(self, x: Row, /) -> ArrayLike | None:
        """Returns a probability for each class, or None for no vote."""

    def learn(self, x: Row, y: int, weight: float, /) -> None:
        """Learns a row with the class number `y`. Only an ensemble gives a weight other than 1."""


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: str
    """One of `bool`, `int`, `float`, `str`, `spec`, `specs`, `detector`, `detectors` and `any`."""
    default: str | None
    """The default as it is written in a spec, or None if the parameter is required."""
    is_tuple: bool = False
    is_nested: bool = False
    """Whether the parameter belongs to an estimator inside the method."""


@dataclass(frozen=True)
class Definition:
    name: str
    summary: str
    parameters: tuple[Parameter, ...]
    factory: Callable[..., Any]
    deterministic: bool = False
    depends: tuple[Path, ...] = ()
    binary_only_hint: str | None = None
    """Set if the method takes only two classes: the hint to give on a stream with more."""
    plugin: Payload | None = None
    """Set for a plugin's method, which is packed while the plugin is imported."""
    is_detector: bool = False
    is_metric: ClassVar[bool] = False
    uses_types: bool = False
    """Whether the method gets labels and features with the types that they have in the source."""
    numbered_calls: tuple[str, ...] = ()
    """The calls that take the rows' numbers in the stream, by the keyword `row` or `rows`."""
    observes: bool = False
    """Whether the method has `observe`."""
    queries: bool = False
    """Whether the method has `query`."""

    @property
    def key(self) -> str:
        """A unique key. The name is not one, since a classifier and a detector may share it."""
        return f"detector {self.name}" if self.is_detector else self.name

    def build(
        self, stream: Schema | None, shape: Shape, seed: int, values: dict[str, Any]
    ) -> Method:
        # A member of a stack's later layer gets votes, and not the stream's features.
        schema = stream if stream and stream._shape == shape else Schema._of_shape(shape)
        if self.uses_types and stream and stream.classes == schema.classes:
            names = schema.features, schema.categories, stream.labels
            schema = Schema._typed(*names, schema._feature_types, stream._label_type)
        if self.binary_only_hint and schema.classes > 2:
            raise ValueError(f"{self.name} takes only two classes; {self.binary_only_hint}")
        learner: Method = self.factory(schema, seed, **self._arguments(values))
        return learner

    def build_detector(self, values: dict[str, Any]) -> object:
        return self.factory(**self._arguments(values))

    def _arguments(self, values: dict[str, Any]) -> dict[str, Any]:
        tuples = {one.name: _tupled(values[one.name]) for one in self.parameters if one.is_tuple}
        return values | tuples


def _tupled(value: object) -> object:
    return tuple(map(_tupled, value)) if isinstance(value, list) else value


def spell(value: object) -> str | None:
    """Writes the value as it would stand in a spec. Returns None if no spec can hold it."""
    if isinstance(value, np.generic):
        value = value.item()
    if type(value) is str:
        return '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'
    if type(value) is list or type(value) is tuple:
        items = [item for item in map(spell, value) if item is not None]
        return f"[{', '.join(items)}]" if len(items) == len(value) else None
    if type(value) is int and abs(value) < 2**63 or type(value) is float and not math.isnan(value):
        return repr(value)
    if value is None:
        return "None"
    return str(value).lower() if type(value) is bool else None
