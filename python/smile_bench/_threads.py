"""Keeps other threads out of an estimator while it learns. Predictions may overlap."""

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


def _guarded(method: _Method, *, is_exclusive: bool) -> _Method:
    """The estimator's list `_calls` says of each call in progress whether it is exclusive."""

    @functools.wraps(method)
    def call(self: Any, *arguments: Any, **keywords: Any) -> Any:
        calls = self.__dict__.setdefault("_calls", [])
        try:
            # A call enters the list before it looks, so one of two rivals always sees the other.
            calls.append(is_exclusive)
            if len(calls) > 1 and True in calls:
                raise RuntimeError(
                    "this model is in use by another thread; make one call at a time, or give "
                    "each thread a model of its own"
                )
            return method(self, *arguments, **keywords)
        finally:
            calls.remove(is_exclusive)

    return cast(_Method, call)
