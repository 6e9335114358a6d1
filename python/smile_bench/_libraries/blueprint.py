"""Describes an estimator by its class and its parameters, so that each job can build it anew.

An estimator's digest covers the names of the classes here, of their fields and of the adapters.
Renaming one of them, or moving it to another module, makes users' stored results stale.
"""

import copy
import enum
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from .._definition import Definition, Learner, Parameter, spell
from .._digest import Digest
from .._schema import Schema

_SEED_NAMES = ("seed", "random_state", "random_seed")
_POSITIONAL = "parts"
_MAX_TEXT = 2000


class Slot(enum.Enum):
    """A placeholder for an argument that is known only when a job starts."""

    SEED = "seed"
    SCHEMA = "schema"
    NOMINAL = "nominal features"

    def __repr__(self) -> str:
        return self.value


@dataclass(frozen=True)
class Blueprint:
    """A call that builds an estimator. Its arguments may be slots or other blueprints."""

    make: Callable[..., Any]
    keywords: dict[str, Any] = field(default_factory=dict)
    positional: tuple[Any, ...] = ()

    def build(self, slots: dict[Slot, Any]) -> Any:
        def fill(value: Any) -> Any:
            if isinstance(value, Blueprint):
                return value.build(slots)
            return slots[value] if isinstance(value, Slot) else copy.deepcopy(value)

        return self.make(*within(self.positional, fill), **within(self.keywords, fill))

    def parts(self) -> Iterator["Blueprint"]:
        """Yields this blueprint and every one nested in it."""
        leaves: list[Any] = []
        within([self.positional, self.keywords], leaves.append)
        yield self
        yield from (part for one in leaves if isinstance(one, Blueprint) for part in one.parts())

    def seeds(self) -> list[Any]:
        """Returns every seed argument, which is a slot unless the user has fixed it."""
        keywords = (item for part in self.parts() for item in part.keywords.items())
        return [value for name, value in keywords if name in _SEED_NAMES]

    def __repr__(self) -> str:
        named = (f"{name}={_text(value)}" for name, value in self.keywords.items())
        return f"{self.make.__name__}({', '.join([*map(_text, self.positional), *named])})"


def within(value: Any, change: Callable[[Any], Any]) -> Any:
    """Copies nested lists, tuples and dictionaries, and applies `change` to each other value."""
    if type(value) in (list, tuple):
        return type(value)(within(item, change) for item in value)
    if type(value) is dict:
        return {key: within(item, change) for key, item in value.items()}
    return change(value)


@dataclass(frozen=True)
class Estimator:
    """The factory of a library's classifier."""

    blueprint: Blueprint
    adapter: Callable[[Blueprint, Schema, int], Learner]
    version: str
    """The library's version."""

    def __call__(self, schema: Schema, seed: int, /, **values: Any) -> Learner:
        keywords = dict(self.blueprint.keywords)
        for parameter in self.parameters():
            if spell(values[parameter.name]) == parameter.default:
                continue
            if parameter.kind != "any":
                raise ValueError(
                    f"`{parameter.name}` holds an object, which no spec or sweep can set; list an "
                    "estimator for each value"
                )
            keywords[parameter.name] = values[parameter.name]
        return self.adapter(replace(self.blueprint, keywords=keywords), schema, seed)

    def parameters(self) -> Iterator[Parameter]:
        """Yields every parameter, even one that no spec can set, so that `spec` is complete."""
        if self.blueprint.positional:
            yield _shown(_POSITIONAL, self.blueprint.positional)
        for name, value in self.blueprint.keywords.items():
            if (text := spell(value)) is not None:
                yield Parameter(name, "any", text, isinstance(value, tuple))
            elif not isinstance(value, Slot):
                yield _shown(name, value)

    def title(self) -> str:
        """The estimator's default name in the results."""
        return " | ".join(_step_names(self.blueprint))

    def has_fixed_seed(self) -> bool:
        seeds = self.blueprint.seeds()
        return bool(seeds) and not any(seed is Slot.SEED for seed in seeds)


def _step_names(blueprint: Blueprint) -> list[str]:
    if blueprint.make.__name__ == "Pipeline" and blueprint.positional:
        return [name for name, _ in blueprint.positional]
    return [blueprint.make.__name__]


def _shown(name: str, value: object) -> Parameter:
    return Parameter(name, "str", spell(_text(value)[:_MAX_TEXT]))


def _text(value: object) -> str:
    """A `repr` that is the same in every process: it has no addresses, and sets are sorted."""
    if isinstance(value, set | frozenset):
        return f"{{{', '.join(sorted(map(_text, value)))}}}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_text, value))}]"
    return " ".join(re.sub(r" at 0x[0-9A-Fa-f]+", "", repr(value)).split())


def define(
    library: str,
    blueprint: Blueprint,
    adapter: Callable[[Blueprint, Schema, int], Learner],
    binary_only_hint: str | None = None,
) -> Definition:
    estimator = Estimator(blueprint, adapter, sys.modules[library].__version__)
    kind = blueprint.make.__name__
    try:
        # The hash gives different names to estimators of one class with different parameters.
        name = f"{library}.{kind}-{Digest().of(blueprint).hex()[:8]}"
    except Exception as error:
        raise TypeError(
            f"a parameter of {kind} cannot be sent to a worker process ({error}); build the "
            "estimator in the `__init__` of a `smile_bench.method`"
        ) from error
    # A user's class may draw from a global random generator, so it is never taken as deterministic.
    is_stock = all(part.make.__module__.startswith(f"{library}.") for part in blueprint.parts())
    return Definition(
        name,
        f"{kind} of {library} {estimator.version}.",
        tuple(estimator.parameters()),
        estimator,
        deterministic=is_stock and not any(seed is Slot.SEED for seed in blueprint.seeds()),
        binary_only_hint=binary_only_hint,
    )
