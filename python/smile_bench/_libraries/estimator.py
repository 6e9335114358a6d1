"""A library's classifier as a method's factory, with the parameters that a spec can set."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .._definition import Definition, Method, Parameter, spell
from .._digest import Digest
from .._refit import Refit
from .._schema import Schema
from .blueprint import SEED_NAMES, Blueprint, Slot, stable_repr

Adapter = Callable[[Blueprint, Schema, int], Method]

_POSITIONAL = "parts"
# These two limits keep the spec of a large ensemble within the length that a spec may have.
_MAX_TEXT = 2000
_MAX_NESTED = 500
# The functions and types that these modules offer as parameters draw no random numbers.
_PURE_MODULES = {"builtins", "math", "numbers", "river", "sklearn"}


@dataclass(frozen=True)
class Estimator:
    """The factory of a library's classifier."""

    blueprint: Blueprint
    adapter: Adapter
    version: str
    """The library's version."""
    revision: int = 1
    """Is raised whenever the adapters change a prediction, which makes stored results stale."""

    def __call__(self, schema: Schema, seed: int, /, **values: Any) -> Method:
        changed = {}
        for parameter in self.parameters():
            name, value = parameter.name, values[parameter.name]
            if spell(value) == parameter.default:
                continue
            if parameter.kind != "any":
                raise ValueError(
                    f"`{name}` holds an object, which no spec or sweep can set; set a parameter "
                    "inside it, or list an estimator for each value"
                )
            if value is None and name.rpartition("__")[2] in SEED_NAMES:
                raise ValueError(
                    f"`{name}=None` would give results that cannot be repeated; leave the seed out "
                    "of the estimator, and it gets the run's"
                )
            changed[name] = value
        return self.adapter(self.blueprint.map_keywords(changed.get), schema, seed)

    def parameters(self) -> list[Parameter]:
        """Lists every parameter, even one that no spec can set, so that `spec` is complete."""
        blueprint = self.blueprint
        own = [_shown(_POSITIONAL, blueprint.positional)] if blueprint.positional else []
        nested: dict[str, Parameter] = {}

        def declare(path: str, value: Any) -> Any:
            text, is_tuple = spell(value), isinstance(value, tuple)
            if path not in blueprint.keywords:
                if text is not None and len(nested) < _MAX_NESTED:
                    nested[path] = Parameter(path, "any", text, is_tuple, is_nested=True)
            elif text is not None:
                own.append(Parameter(path, "any", text, is_tuple))
            elif not isinstance(value, Slot):
                own.append(_shown(path, value))
            return value

        blueprint.map_keywords(declare)
        return [*own, *nested.values()]

    def title(self) -> str:
        """The estimator's default name in the results."""
        if self.blueprint.make.__name__ == "Pipeline" and self.blueprint.positional:
            return " | ".join(name for name, _ in self.blueprint.positional)
        if self.blueprint.is_a(Refit):
            return f"Refit({_classifier_name(self.blueprint.keywords['estimator'])})"
        return self.blueprint.make.__name__

    def has_fixed_seed(self) -> bool:
        seeds = self.blueprint.seeds()
        return bool(seeds) and not any(seed is Slot.SEED for seed in seeds)


def _classifier_name(model: Any) -> str:
    """The name of a batch classifier's class. A pipeline has the name of its last step."""
    if not isinstance(model, Blueprint):
        return type(model).__name__
    steps = model.keywords.get("steps") if model.make.__name__ == "Pipeline" else None
    return _classifier_name(steps[-1][1]) if steps else model.make.__name__


def _shown(name: str, value: object) -> Parameter:
    return Parameter(name, "str", spell(stable_repr(value)[:_MAX_TEXT]))


def define(
    library: str,
    blueprint: Blueprint,
    adapter: Adapter,
    *,
    binary_only_hint: str | None = None,
    ignores_seed: bool = False,
    version: str | None = None,
) -> Definition:
    """`ignores_seed` promises that the model draws no random numbers, though it takes a seed.

    The default `version` is the library's.
    """
    version = sys.modules[library].__version__ if version is None else version
    estimator = Estimator(blueprint, adapter, version)
    kind = blueprint.make.__name__
    try:
        # The hash gives different names to estimators of one class with different parameters.
        name = f"{library}.{kind}-{Digest().of(blueprint).hex()[:8]}"
    except Exception as error:
        raise TypeError(
            f"a parameter of {kind} cannot be sent to a worker process ({error}); build the "
            "estimator in the `__init__` of a `smile_bench.method`"
        ) from error
    uses_seed = not ignores_seed and any(seed is Slot.SEED for seed in blueprint.seeds())
    return Definition(
        name,
        f"{kind} of {library} {estimator.version}.",
        tuple(estimator.parameters()),
        estimator,
        deterministic=not uses_seed and not any(map(_runs_other_code, blueprint.parts())),
        binary_only_hint=binary_only_hint,
        uses_types=True,
    )


def _runs_other_code(part: Blueprint) -> bool:
    """Whether a part has a user's class or function, which may draw from a global generator."""
    functions = (one for one in part.arguments() if callable(one))
    modules = (str(getattr(one, "__module__", "")).partition(".")[0] for one in functions)
    return not part.is_stock() or not _PURE_MODULES.issuperset(modules)
