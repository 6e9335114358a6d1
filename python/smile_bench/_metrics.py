"""The decorator that makes a function a metric, and the objects that `metrics` may list."""

import importlib
import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any, TypeVar, overload

from . import _libraries, _methods, _options
from ._scoring import ARRAYS, FunctionMetric, MetricDefinition

T = TypeVar("T")

# Each decorated object with its definition, by its id. A later metric may have taken its name.
_decorated: dict[int, tuple[object, MetricDefinition]] = {}


@overload
def metric(
    scorer: None = None,
    /,
    *,
    higher_is_better: bool | None = None,
    name: str | None = None,
    depends: _methods.Paths = (),
) -> Callable[[T], T]: ...
@overload
def metric(
    scorer: T,
    /,
    *,
    higher_is_better: bool | None = None,
    name: str | None = None,
    depends: _methods.Paths = (),
) -> T: ...
def metric(
    scorer: Any = None,
    /,
    *,
    higher_is_better: bool | None = None,
    name: str | None = None,
    depends: _methods.Paths = (),
) -> Any:
    """Makes a function a metric that `metrics` can list or name, and returns it unchanged.

    The function takes any of the arrays `labels` and `predicted`, which hold class numbers, and
    `probabilities`, which has a column for each class. It returns one number, or None where it is
    undefined. It is called on all the scored rows, and on each window for the curve.

    A River metric needs no decorator, but can be given a name too, as a plugin has to:
    `sb.metric(metrics.FBeta(beta=2), name="f2")`.

    Args:
        higher_is_better: Which way the metric improves. A function must state it.
        name: The name of the metric's column. The default is the function's or the class's name. A
            later metric of the same name replaces this one.
        depends: Files or folders that the metric reads, as for `method`.
    """
    paths = _methods.beside_caller(depends)

    def register(scorer: T) -> T:
        is_river = _is_river(scorer)
        definition = _river_metrics().define(scorer) if is_river else _define_function(scorer)
        definition = replace(definition, name=name or definition.name, depends=paths)
        _check_name(definition.name)
        if higher_is_better is not None:
            direction = _options.flag("higher_is_better", higher_is_better)
            definition = replace(definition, higher_is_better=direction)
        elif not is_river:
            raise TypeError(
                f"it is not known which way `{definition.name}` is better; write "
                "@sb.metric(higher_is_better=True) or @sb.metric(higher_is_better=False)"
            )
        _decorated[id(scorer)] = scorer, definition
        _methods.enter(definition)
        return scorer

    return register if scorer is None else register(scorer)


def _is_river(value: object) -> bool:
    return "river" in _libraries.origins(value if isinstance(value, type) else type(value))


def _river_metrics() -> Any:
    return importlib.import_module("._libraries.river_metric", __package__)


def _check_name(name: object) -> None:
    if not (isinstance(name, str) and name.isidentifier() and name.isascii()):
        raise ValueError(f"{name!r} is no name for a metric; give `name` letters, digits and _")
    if name == "accuracy":
        raise ValueError(
            "the curves always show the built-in `accuracy`; give yours another `name`"
        )


def _define_function(function: Any) -> MetricDefinition:
    if not callable(function):
        raise TypeError(
            f"a metric must be a function or a River metric, not {function!r:.80}; give "
            "`higher_is_better=` and any `name=` by keyword"
        )
    name, signature = getattr(function, "__name__", ""), inspect.signature(function)
    named = tuple(one for one in ARRAYS if one in signature.parameters)
    are_in_order = all(list(signature.parameters).index(one) == ARRAYS.index(one) for one in named)
    required = [one for one in signature.parameters.values() if one.default is one.empty]
    if named and _accepts(signature, **dict.fromkeys(named)):
        scorer = FunctionMetric(function, named, by_name=True)
    elif len(required) == len(ARRAYS) and are_in_order and _accepts(signature, *ARRAYS):
        scorer = FunctionMetric(function, ARRAYS, by_name=False)
    else:
        raise TypeError(
            "a metric takes any of `labels`, `predicted` and `probabilities`, and needs a default "
            f"for every other parameter, but this one is `{name}{signature}`"
        )
    needs_probabilities = "probabilities" in scorer.arrays
    return MetricDefinition(name, "", (), scorer, needs_probabilities=needs_probabilities)


def _accepts(signature: inspect.Signature, *arguments: object, **keywords: object) -> bool:
    try:
        signature.bind(*arguments, **keywords)
    except TypeError:
        return False
    return True


def listed(given: Any) -> tuple[list[Any], dict[str, MetricDefinition]]:
    """Returns `metrics` with a name for each object, and those objects' definitions by key."""
    items = _flattened(given)
    unnamed = [one for one in items if _is_river(one) and id(one) not in _decorated]
    of_river = iter(_river_metrics().define_all(unnamed) if unnamed else ())
    definitions: dict[str, MetricDefinition] = {}
    for position, item in enumerate(items):
        if id(item) in _decorated:
            _, definition = _decorated[id(item)]
        elif _is_river(item):
            definition = next(of_river)
        elif callable(item):
            raise TypeError(
                f"`metrics` lists {getattr(item, '__name__', item)!r:.80}, which is not declared as "
                "a metric; put @sb.metric(higher_is_better=True) or "
                "@sb.metric(higher_is_better=False) above it"
            )
        else:
            continue
        if definitions.setdefault(definition.key, definition) is not definition:
            raise ValueError(
                f"`metrics` lists two metrics named `{definition.name}`; give one another name, "
                'with sb.metric(..., name="other")'
            )
        items[position] = definition.name
    return items, definitions


def _flattened(given: Any) -> list[Any]:
    """Lists the items of nested collections, such as the sum of two River metrics."""
    if isinstance(given, Mapping):
        raise TypeError('`metrics` takes a list; to name a metric, use sb.metric(..., name="mine")')
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        return [given]
    items = sorted(given, key=str) if isinstance(given, set | frozenset) else given
    return [one for item in items for one in _flattened(item)]
