"""Reads a method's parameters from the signature of its `__init__`."""

import contextlib
import inspect
import math
import sys
from collections.abc import Collection
from typing import Annotated, Any, TypeAlias, get_args, get_origin

from ._definition import Parameter, spell

Spec: TypeAlias = Annotated[str, "smile_bench.Spec"]
"""Marks a parameter that takes a nested spec, of a detector if its default is one."""
DetectorSpec: TypeAlias = Annotated[str, "smile_bench.DetectorSpec"]
"""Marks a parameter that takes a detector's spec, whatever its default."""


def parameters_of(cls: type, skipped: int, detectors: Collection[str]) -> tuple[Parameter, ...]:
    """Describes the parameters that a spec can set, after the first `skipped`.

    `detectors` are the names that stand for a detector, and for no classifier.
    """
    found = []
    for declared in list(inspect.signature(cls).parameters.values())[skipped:]:
        if declared.kind in (declared.POSITIONAL_OR_KEYWORD, declared.KEYWORD_ONLY):
            found.append(_nested(cls, declared, detectors) or _plain(declared))
    return tuple(filter(None, found))


def _plain(declared: inspect.Parameter) -> Parameter | None:
    """Describes a parameter that takes a plain value. Returns None if no spec can set it."""
    default = declared.default
    is_required = default is declared.empty
    if not is_required and spell(default) is None:
        return None
    kind = getattr(declared.annotation, "__name__", declared.annotation)
    if declared.annotation is declared.empty and type(default) in (bool, float):
        kind = type(default).__name__
    fits = {
        "bool": type(default) is bool,
        "int": type(default) is int,
        "float": type(default) in (int, float) and math.isfinite(default),
        "str": type(default) is str,
    }
    is_typed = isinstance(kind, str) and kind in fits and (is_required or fits[kind])
    text = None if is_required else spell(default)
    return Parameter(declared.name, kind if is_typed else "any", text, type(default) is tuple)


def _nested(cls: type, declared: inspect.Parameter, detectors: Collection[str]) -> Parameter | None:
    """Describes a parameter that takes a spec or a list of them. Returns None for any other."""
    annotation, default = _evaluated(declared.annotation, cls), declared.default
    marks = [one for one in (annotation, *get_args(annotation)) if one in (Spec, DetectorSpec)]
    if not marks:
        return None
    container = get_origin(annotation)
    is_list = isinstance(container, type) and bool(
        issubclass(list, container) or container is tuple
    )
    specs = [] if default is declared.empty else default if is_list else [default]
    if not (isinstance(specs, list | tuple) and all(isinstance(spec, str) for spec in specs)):
        wanted = 'a list such as ["ht", "nb"]' if is_list else 'a text such as "ht"'
        raise TypeError(
            f"the default of `{declared.name}` in {cls.__name__} must be {wanted}, "
            f"not {default!r:.80}"
        )
    names = {spec.partition("(")[0].strip() for spec in specs}
    kind = "detector" if marks[0] == DetectorSpec or not names.isdisjoint(detectors) else "spec"
    text = None if default is declared.empty else f"[{', '.join(specs)}]" if is_list else default
    return Parameter(declared.name, kind + "s" * is_list, text, type(default) is tuple)


def _evaluated(annotation: Any, cls: type) -> Any:
    """Evaluates an annotation that is a text, unless its names exist only for a type checker."""
    if isinstance(annotation, str):
        module = getattr(sys.modules.get(cls.__module__), "__dict__", {})
        namespace = getattr(inspect.getattr_static(cls, "__init__"), "__globals__", module)
        with contextlib.suppress(Exception):
            return eval(annotation, namespace)
    return annotation
