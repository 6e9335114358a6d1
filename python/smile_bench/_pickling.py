"""Pickles that carry code which cannot be imported, such as a notebook's classes.

Users' pickled models can name `_load_code`, `_with_cache` and `_global_generator`, so those keep
their names.
"""

import functools
import importlib
import io
import marshal
import random
import sys
from collections import ChainMap
from collections.abc import Callable
from types import CodeType
from typing import Any

import cloudpickle
import numpy as np

Reduced = str | tuple[Any, ...]


def _code(code: CodeType) -> Reduced:
    # cloudpickle would drop the file's name, which a traceback needs.
    return _load_code, (marshal.dumps(code),)


@functools.lru_cache(maxsize=4096)
def _load_code(marshalled: bytes) -> Any:
    """The jobs of a debug run share their code, since cProfile reports only one of several copies."""
    return marshal.loads(marshalled)


def _cached_property(member: "functools.cached_property[Any]") -> Reduced:
    # Before Python 3.12, a cached property holds a lock, which cannot be pickled.
    return functools.cached_property, (member.func,), {"attrname": member.attrname}


def _cached_function(function: Any) -> Reduced:
    if is_importable(function):
        return str(function.__qualname__)
    return _with_cache, (function.__wrapped__, function.cache_parameters())


def _with_cache(function: Callable[..., Any], parameters: dict[str, Any]) -> object:
    return functools.lru_cache(**parameters)(function)


def _generator(generator: Any) -> Reduced:
    # After `from random import random`, a method has to get its worker's generator, not a copy.
    for module in ("random", "numpy.random"):
        if generator is _global_generator(module):
            return _global_generator, (module,)
    reduced: Reduced = generator.__reduce_ex__(4)
    return reduced


def _global_generator(module: str) -> object:
    return importlib.import_module(module).random.__self__


REDUCERS: ChainMap[type, Callable[[Any], Reduced]] = cloudpickle.Pickler.dispatch_table.new_child(
    {
        CodeType: _code,
        random.Random: _generator,
        np.random.RandomState: _generator,
        functools.cached_property: _cached_property,
        type(functools.cache(len)): _cached_function,
    }
)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    dispatch_table = REDUCERS


def dumps(value: object) -> bytes:
    pickled = io.BytesIO()
    _Pickler(pickled).dump(value)
    return pickled.getvalue()


def is_importable(value: Any) -> bool:
    """Whether a class or a function pickles by its name."""
    if value.__module__ == "builtins":
        return True
    found: object = sys.modules.get(value.__module__) if value.__module__ != "__main__" else None
    for name in value.__qualname__.split("."):
        found = getattr(found, name, None)
    return found is value
