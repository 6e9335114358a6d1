"""Keeps other threads out of an estimator while it learns. Predictions may overlap.

An estimator's list `_calls` says of each call in progress whether it is exclusive. A call enters
the list before it looks for others, so one of two rivals always sees the other.
"""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

_Method = TypeVar("_Method", bound=Callable[..., Any])


def exclusive(method: _Method) -> _Method:
    """Marks a method that changes the estimator."""
    return _guarded(method, is_exclusive=True)


def shared(method: _Method) -> _Method:
    """Marks a method that only reads the estimator."""
    return _guarded(method, is_exclusive=False)


def check_overlap(calls: list[bool]) -> None:
    """Refuses a call that has met others, unless they all only read."""
    if True in calls:
        raise RuntimeError(
            "this model is in use by another thread; make one call at a time, or give each thread "
            "a model of its own"
        )


def _guarded(method: _Method, *, is_exclusive: bool) -> _Method:
    @functools.wraps(method)
    def call(self: Any, *arguments: Any, **keywords: Any) -> Any:
        # A subclass of a scikit-learn estimator need not call its base's `__init__`.
        calls = self.__dict__.setdefault("_calls", [])
        try:
            calls.append(is_exclusive)
            if len(calls) > 1:
                check_overlap(calls)
            return method(self, *arguments, **keywords)
        finally:
            calls.remove(is_exclusive)

    return cast(_Method, call)
