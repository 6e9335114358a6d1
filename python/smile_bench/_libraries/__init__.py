"""Other libraries' classifiers as methods. A library is imported only when one of them is used."""

import functools
import importlib
from typing import Any

from .._definition import Definition
from .._refit import Refit


def define(estimator: Any) -> Definition | None:
    """Makes the definition of a library's classifier. Returns None for anything else."""
    target = estimator.func if isinstance(estimator, functools.partial) else estimator
    kind = target if isinstance(target, type) else type(target)
    # Only River's classifiers have both `learn_many` and `learn_one`.
    is_chunk_method = hasattr(kind, "learn_many") and not hasattr(kind, "learn_one")
    if hasattr(kind, "learn") or is_chunk_method and not hasattr(kind, "partial_fit"):
        return None
    packages = origins(kind) | ({"sklearn"} if hasattr(kind, "partial_fit") else set())
    if isinstance(estimator, Refit):
        packages = {"refit"}
    for library in ("river", "capymoa", "sklearn", "refit"):
        if library in packages:
            module = importlib.import_module(f".{library}", __name__)
            definition: Definition = module.define(estimator)
            return definition
    # A class with `fit` may be meant as a method, and then gets a method's message.
    if kind is not target and hasattr(kind, "fit") and hasattr(kind, "predict"):
        raise needs_refit(kind)
    return None


def needs_refit(kind: type) -> TypeError:
    return TypeError(
        f"{kind.__name__} has no `partial_fit`, so it cannot learn a stream; give "
        "`sb.Refit(estimator, window=1000, every=100)`, which fits it on the latest rows again and "
        "again"
    )


def origins(kind: type) -> set[str]:
    """The packages that a class and its ancestors come from."""
    return {ancestor.__module__.partition(".")[0] for ancestor in kind.__mro__}
