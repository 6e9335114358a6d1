"""Checks a user's class, and describes it as a method or a detector."""

import difflib
import inspect
import re
from collections.abc import Collection
from typing import Any

from ._definition import Definition
from ._parameters import parameters_of

_OPTIONAL_CALLS = ("model_bytes", "take_alarm", "traces")
# By this similarity `trace` is a near miss of `traces`, and `tracks` is not.
_NEAR_MISS = 0.85


def define_method(learner: Any, detectors: Collection[str]) -> Definition:
    """`detectors` are the names that stand for a detector, and for no classifier."""
    if not isinstance(learner, type):
        raise TypeError(
            "a method must be a class with `predict` and `learn`, or a River, scikit-learn or "
            f"CapyMOA classifier, not {learner!r:.80}; give the class itself, and any `name=` "
            "by keyword"
        )
    _check_call(learner, "predict", "x")
    _check_call(learner, "learn", "x", "y", "weight")
    _check_call(learner, "__init__", "schema", "seed")
    _check_optional_calls(learner)
    return _define_class(learner, detectors, is_detector=False)


def define_detector(cls: Any, detectors: Collection[str]) -> Definition:
    # A River detector's `update` returns None, so it would seem never to report anything.
    if hasattr(cls, "drift_detected"):
        raise TypeError(
            "a detector must return its answer from `update`, but this one sets `drift_detected`, "
            "as River's do; wrap it in a class whose `update` returns `drift_detected`"
        )
    if not isinstance(cls, type):
        raise TypeError(
            f"a detector must be a class with `update`, not {cls!r:.80}; give the class itself, "
            "and any `name=` by keyword"
        )
    _check_call(cls, "update", "value")
    return _define_class(cls, detectors, is_detector=True)


def _define_class(cls: type, detectors: Collection[str], *, is_detector: bool) -> Definition:
    noun = "detector" if is_detector else "method"
    # A method's own parameters come after `schema` and `seed`.
    parameters = parameters_of(cls, 0 if is_detector else 2, detectors)
    summary = inspect.cleandoc(cls.__doc__ or f"A {noun} in Python.").partition("\n")[0]
    return Definition(snake_case(cls.__name__), summary, parameters, cls, is_detector=is_detector)


def _check_call(learner: type, name: str, *arguments: str) -> None:
    function = inspect.getattr_static(learner, name, None)
    hint = f"{learner.__name__} needs `def {name}({', '.join(['self', *arguments])})`"
    if function is None or function is object.__init__:
        raise TypeError(hint)
    if inspect.isfunction(function):
        signature = inspect.signature(function)
        try:
            (signature.bind_partial if name == "__init__" else signature.bind)("self", *arguments)
        except TypeError:
            raise TypeError(f"{hint}, and has `{name}{signature}`") from None


def _check_optional_calls(learner: type) -> None:
    """Refuses an optional function that is misspelled, since it would never be called."""
    functions = [name for name in dir(learner) if callable(getattr(learner, name, None))]
    spellings = {name.lower().removeprefix("get_"): name for name in functions if name[0] != "_"}
    for name in _OPTIONAL_CALLS:
        if isinstance(inspect.getattr_static(learner, name, None), property):
            raise TypeError(f"`{name}` of {learner.__name__} must be a function; drop `@property`")
        if name in functions:
            _check_call(learner, name)
        elif near := difflib.get_close_matches(name, spellings, n=1, cutoff=_NEAR_MISS):
            raise TypeError(
                f"{learner.__name__} has `{spellings[near[0]]}`, which a run never calls; name it "
                f"`{name}`, or begin its name with `_` if it is for your own use"
            )


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()
