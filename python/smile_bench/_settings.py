"""Checks the arguments that both estimators take."""

import math
import numbers
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _options
from ._arrays import as_reals
from ._history import Reals
from ._parts import blueprint
from ._schema import Schema

_GRADIENT = {"perceptron", "sgd", "softmax", "mlp", "spline_mlp"}
_NEIGHBOURS = {"knn", "nca"}
_COUNTING = {"nb", "majority"}


@dataclass
class Settings:
    """What every learner of one estimator is built from. It is pickled by its fields' names."""

    spec: str
    """The canonical spec, so that a later change of a default does not reach a pickled model."""
    seed: int
    replay: int | None
    weight_unit: float | None
    weight_ceiling: float
    """Weights that are typically above this are not taken as numbers of rows."""
    absent_is_zero: bool
    schema: Schema | None = None
    """The schema of rows that come already encoded."""

    @classmethod
    def checked(
        cls,
        spec: object,
        seed: object,
        replay: object,
        weight_unit: Any,
        absent: object = "missing",
    ) -> "Settings":
        parsed = blueprint(spec)
        methods = {name for is_detector, name in parsed.names if not is_detector}
        if absent not in ("auto", "zero", "missing"):
            raise ValueError(f'`absent` must be "auto", "zero" or "missing", not {absent!r:.80}')
        if not (weight_unit is None or is_weight(weight_unit) and weight_unit > 0):
            raise ValueError(
                f"`weight_unit` must be None or a finite number above 0, not {weight_unit!r:.80}"
            )
        # A long gradient step overshoots, and a tree splits on too few heavy rows. Counts stay exact.
        ceiling = 4.0 if methods & _GRADIENT else 1e12 if methods <= _COUNTING else 20.0
        return cls(
            parsed.text,
            1 if seed is None else _options.seed(seed),
            None if replay is None else _options.whole("replay", replay),
            None if weight_unit is None else float(weight_unit),
            ceiling,
            bool(methods & (_GRADIENT | _NEIGHBOURS)) if absent == "auto" else absent == "zero",
        )


def is_weight(value: object) -> bool:
    return isinstance(value, numbers.Real) and 0 <= float(value) < math.inf


def checked_weights(name: str, given: ArrayLike | None, rows: int) -> Reals:
    if given is None:
        return np.ones(rows)
    weights = as_reals(name, given)
    if weights.shape != (rows,) or not ((weights >= 0) & np.isfinite(weights)).all():
        raise ValueError(f"`{name}` must be {rows} finite numbers, none below 0")
    return weights
