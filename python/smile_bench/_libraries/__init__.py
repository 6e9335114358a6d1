"""Other libraries' classifiers as methods. A library is imported only when one of them is used."""

import functools
import importlib
from typing import Any

from .._definition import Definition


def define(estimator: Any) -> Definition | None:
    """Makes the definition of a library's classifier. Returns None for anything else."""
    target = estimator.func if isinstance(estimator, functools.partial) else estimator
    kind = target if isinstance(target, type) else type(target)
    if hasattr(kind, "learn"):
        return None
    packages = origins(kind) | ({"sklearn"} if hasattr(kind, "partial_fit") else set())
    for library in ("river", "capymoa", "sklearn"):
        if library in packages:
            module = importlib.import_module(f".{library}", __name__)
            definition: Definition = module.define(estimator)
            return definition
    return None


def origins(kind: type) -> set[str]:
    """The packages that a class and its ancestors come from."""
    return {ancestor.__module__.partition(".")[0] for ancestor in kind.__mro__}
