"""Checks a user's class, and describes it as a method or a detector."""

import inspect
import re
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from ._calls import check_call, check_reports, row_calls
from ._definition import Definition
from ._parameters import parameters_of


def define_method(learner: Any, detectors: Collection[str]) -> Definition:
    """`detectors` are the names that stand for a detector, and for no classifier."""
    if not isinstance(learner, type):
        raise TypeError(
            "a method must be a class with `predict` and `learn`, or a River, scikit-learn or "
            f"CapyMOA classifier, not {learner!r:.80}; give the class itself, and any `name=` "
            "by keyword"
        )
    calls = row_calls(learner)
    check_call(learner, "__init__", "schema", "seed")
    check_reports(learner)
    return replace(
        _define_class(learner, detectors, is_detector=False),
        numbered_calls=tuple(name for name, is_numbered in calls.items() if is_numbered),
        observes="observe" in calls,
        queries="query" in calls,
    )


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
    check_call(cls, "update", "value")
    return _define_class(cls, detectors, is_detector=True)


def _define_class(cls: type, detectors: Collection[str], *, is_detector: bool) -> Definition:
    noun = "detector" if is_detector else "method"
    # A method's own parameters come after `schema` and `seed`.
    parameters = parameters_of(cls, 0 if is_detector else 2, detectors)
    summary = inspect.cleandoc(cls.__doc__ or f"A {noun} in Python.").partition("\n")[0]
    return Definition(snake_case(cls.__name__), summary, parameters, cls, is_detector=is_detector)


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()
