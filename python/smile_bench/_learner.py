"""Helpers that the engine calls to check, copy, save and measure a Python learner or detector."""

import copy
import pickle
import traceback
from bdb import BdbQuit
from types import FunctionType, SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _class_identity, _pickling

_OUR_PACKAGES = ("smile_bench", "smile_bench._libraries", "importlib")
NO_DEBUGGER = "a breakpoint needs a debug run; run with `debug=True`, or give the command `--debug`"


def as_probabilities(name: str, call: str, vote: Any, shape: list[int]) -> NDArray[np.float64]:
    """Returns a vote as a flat array. `shape` is the classes, after the rows if there are many."""
    *rows, classes = shape
    wanted = f"{rows[0]} rows of {classes}" if rows else f"{classes}"
    hint = f"return {wanted} probabilities, one for each class, or None for no vote"
    try:
        values = np.asarray(vote, dtype=float)
    except (TypeError, ValueError):
        raise TypeError(f"`{call}` of {name} returned {vote!r:.80}; {hint}") from None
    if values.shape not in (tuple(shape), (*(rows or [1]), classes)):
        shown = f"the shape {values.shape}" if rows else f"{vote!r:.80}"
        raise ValueError(f"`{call}` of {name} returned {shown}; {hint}")
    return values.flatten()


def as_request(name: str, answer: Any) -> bool:
    """Refuses what is likely a slip, such as a missing `return` or a score in place of a flag."""
    flag = np.asarray(answer)
    if flag.size != 1 or flag.dtype.kind not in "biu" or flag.item() not in (0, 1):
        raise TypeError(f"`query` of {name} returned {answer!r:.80}; return True or False")
    return bool(flag.item())


def clone(name: str, learner: object) -> object:
    try:
        return copy.deepcopy(learner)
    except Exception as error:
        raise TypeError(
            f"this method makes copies of {name}, and `copy.deepcopy` fails on it: {error}"
        ) from error


def dumps(learner: object) -> bytes:
    """Pickles a learner. Its code is included only if its class cannot be imported.

    A pickle with code in it loads only in the same version of Python.
    """
    try:
        return pickle.dumps(learner)
    except (pickle.PicklingError, AttributeError, TypeError):
        return _pickling.dumps(learner)


def loads(pickled: bytes) -> object:
    return _class_identity.loads(pickled)


class _StatePickler(pickle.Pickler):
    """Leaves out the code, which is no part of a model's size.

    Our own estimators pickle the rows that they keep too, so they give their size themselves.
    """

    estimator_bytes = 0

    def reducer_override(self, value: Any) -> Any:
        if hasattr(type(value), "_smile_model_bytes"):
            self.estimator_bytes += value._smile_model_bytes()
            return tuple, ()
        is_code = isinstance(value, type | FunctionType) and value is not tuple
        return (tuple, ()) if is_code else NotImplemented


def weigh(learner: Any) -> int | None:
    """Returns the learner's `model_bytes()`, or else the size of its pickle, or else None."""
    if hasattr(learner, "model_bytes"):
        return int(learner.model_bytes())
    sizes: list[int] = []
    sink = SimpleNamespace(write=lambda chunk: sizes.append(memoryview(chunk).nbytes))
    pickler = _StatePickler(sink, pickle.HIGHEST_PROTOCOL)
    try:
        pickler.dump(learner)
    except Exception:  # noqa: BLE001 - a `__reduce__` may raise anything
        return None
    return sum(sizes) + pickler.estimator_bytes


def describe(error: BaseException) -> str:
    """Formats the exception, with its traceback from the first frame outside this package."""
    # pdb quits at once in a worker, which has no input.
    if isinstance(error, BdbQuit):
        return NO_DEBUGGER
    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals.get("__package__") in _OUR_PACKAGES:
        frames = frames.tb_next
    first_line, newline, rest = str(error).partition("\n")
    headline = f"{type(error).__name__}: {first_line}".removesuffix(": ")
    if frames is None and error.__cause__ is None:
        return headline + newline + rest
    return "".join(
        [headline, "\n", *traceback.format_exception(type(error), error, frames)]
    ).rstrip()
