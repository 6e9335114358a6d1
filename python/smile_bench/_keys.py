"""From the arguments of `run` to the plain keys that the engine reads."""

import datetime
import inspect
import os
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from . import _datasets, _engine, _methods, _metrics
from ._definition import Definition
from ._libraries.estimator import Estimator
from ._warnings import warn

_DURATION_KEYS = ("time_limit", "checkpoint_every", "delay")


class Keys:
    """The keys, with each frame written to a file and each object given a name in specs."""

    def __init__(self, given: Mapping[str, Any], scratch: Path, offline: bool) -> None:
        self.definitions = _methods.registered(with_metrics=True)
        self._titles: list[str] = []
        self._with_fixed_seed: list[int] = []
        keys = dict(given)
        sources = keys.pop("datasets", None)
        if "methods" in keys:
            keys["methods"] = [self._method(*one) for one in enumerate(_listed(keys["methods"]))]
        if keys.get("metrics") is not None:
            keys["metrics"], metrics = _metrics.listed(keys["metrics"])
            self.definitions |= metrics
        self.values: dict[str, Any] = plain(keys)
        self.datasets = _datasets.Datasets(scratch, self.values, offline)
        if sources is not None:
            self.values |= plain({"datasets": self.datasets.keys(sources)})
        keys = self.values
        for method in (keys["methods"][position] for position in self._with_fixed_seed):
            if np.size(method.get("seeds", keys.get("seeds"))) > 1:
                warn(
                    f"{method['name']} has a seed of its own, so every one of `seeds` gives it the "
                    "same result; leave its seed out, and it gets the run's"
                )

    def _method(self, position: int, given: Any) -> dict[str, Any]:
        keys = dict(given) if isinstance(given, Mapping) else {"spec": given}
        spec = keys.get("spec")
        if spec is None or isinstance(spec, str):
            return keys
        known = (one for one in self.definitions.values() if one.factory is spec)
        definition = next(known, None) or self._add(_methods.define(spec))
        if definition.is_detector:
            raise ValueError(
                f"`{definition.name}` is a drift detector and predicts no class; give it to a "
                f'method that takes one, as in "reset(detector={definition.name})"'
            )
        if isinstance(estimator := definition.factory, Estimator):
            keys["name"] = keys.get("name") or self._title(estimator)
            self._with_fixed_seed += [position] if estimator.has_fixed_seed() else []
        return keys | {"spec": definition.name}

    def _add(self, definition: Definition) -> Definition:
        """Names an object that is listed but not registered, so that it replaces no method."""
        taken, name = {*self.definitions, *_engine.builtin_methods()}, definition.name
        # An estimator's name has the hash of its parameters.
        while name in taken and not isinstance(definition.factory, Estimator):
            name += "_"
        self.definitions[name] = replace(definition, name=name)
        return self.definitions[name]

    def _title(self, estimator: Estimator) -> str:
        self._titles.append(title := estimator.title())
        count = self._titles.count(title)
        return title if count == 1 else f"{title} #{count}"


def _listed(value: Any) -> list[Any]:
    """The value as a list. Anything else stands for a list of one."""
    return list(value) if isinstance(value, list | tuple | Iterator) else [value]


def plain(value: Any, key: str = "", argument: str = "") -> Any:
    """The value as numbers, texts, lists and dictionaries. A key that is None is left out.

    `key` is the innermost key above the value, and `argument` is the outermost.
    """
    if isinstance(value, datetime.timedelta | np.timedelta64):
        return _duration(value, key)
    # NumPy would turn times in nanoseconds into plain integers.
    if isinstance(value, np.generic | np.ndarray) and value.dtype.kind not in "mM":
        value = value.tolist()
    elif isinstance(value, np.ndarray) and value.ndim == 0:
        return plain(value[()], key, argument)
    if isinstance(value, Mapping):
        entries = ((str(name), item) for name, item in value.items() if item is not None)
        return {name: plain(item, name, argument or name) for name, item in entries}
    if isinstance(value, bool | float | str):
        return value
    # The engine reads a spec's `None`, and an integer beyond 64 bits, from their texts.
    if value is None or isinstance(value, int):
        return value if value is not None and -(2**63) <= value < 2**63 else str(value)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Collection | Iterator) and not isinstance(value, bytes):
        items = sorted(value, key=str) if isinstance(value, set | frozenset) else value
        return [plain(item, key, argument) for item in items]
    takes = "names or metrics" if key == "metrics" else "numbers, texts or lists of them"
    got = "a function" if inspect.isroutine(value) else f"{value!r:.80}"
    hint = "; to compare objects, list an estimator for each" if argument == "methods" else ""
    raise TypeError(f"`{key}` takes {takes}, but got {got}{hint}")


def _duration(duration: datetime.timedelta | np.timedelta64, key: str) -> float | str:
    """The duration in seconds. A `delay` gets a unit, since a bare number is a count of rows."""
    if key not in _DURATION_KEYS:
        raise TypeError(
            f"`{key}` takes no duration, but got {duration!r}; give a plain number, such as a "
            "count of rows"
        )
    # NumPy would drop the nanoseconds of a pandas duration.
    exact = getattr(duration, "asm8", None) or np.timedelta64(duration)
    if np.isnat(exact) or np.datetime_data(exact.dtype)[0] in ("Y", "M", "generic"):
        raise ValueError(
            f"`{key}` needs a duration of a fixed length, but got {duration!r}; give one in days, "
            "hours or seconds"
        )
    seconds = float(exact / np.timedelta64(1, "s"))
    return f"{np.format_float_positional(seconds, trim='0')}s" if key == "delay" else seconds
