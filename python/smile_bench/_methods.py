"""The decorators that give a method or a detector a name in specs."""

import inspect
import math
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar, overload

from . import _engine, _libraries
from ._definition import Definition, Parameter, spell
from ._warnings import warn

T = TypeVar("T")
Paths = str | PathLike[str] | Iterable[str | PathLike[str]]

_registries: list[dict[str, Definition]] = [{}]


@overload
def method(
    learner: None = None,
    /,
    *,
    name: str | None = None,
    deterministic: bool = False,
    depends: Paths = (),
) -> Callable[[T], T]: ...
@overload
def method(
    learner: T, /, *, name: str | None = None, deterministic: bool = False, depends: Paths = ()
) -> T: ...
def method(
    learner: Any = None,
    /,
    *,
    name: str | None = None,
    deterministic: bool = False,
    depends: Paths = (),
) -> Any:
    """Makes a `Learner` class a method that specs can name, and returns it unchanged.

    The parameters of `__init__` after `schema` and `seed` are the method's own, for specs, sweeps
    and `tune`. A River, scikit-learn or CapyMOA classifier can be given a name too, and so join a
    pool: `sb.method(tree.HoeffdingTreeClassifier(), name="river_ht")`.

    Args:
        name: The method's name in specs. The default is the class's name in snake case. A later
            method of the same name replaces this one.
        deterministic: Promises that the method ignores its seed, so that a grid runs it only once
            for all seeds.
        depends: Files or folders that the method reads, relative to the calling file's folder.
            Editing them makes its stored results stale. Imported modules need not be listed.
    """
    paths = _beside_caller(depends)

    def register(learner: T) -> T:
        definition = define(learner)
        is_deterministic = deterministic or definition.deterministic
        title = name or _snake_case(getattr(learner, "__name__", type(learner).__name__))
        _register(replace(definition, name=title, deterministic=is_deterministic, depends=paths))
        return learner

    return register if learner is None else register(learner)


@overload
def detector(
    cls: None = None, /, *, name: str | None = None, depends: Paths = ()
) -> Callable[[T], T]: ...
@overload
def detector(cls: T, /, *, name: str | None = None, depends: Paths = ()) -> T: ...
def detector(cls: Any = None, /, *, name: str | None = None, depends: Paths = ()) -> Any:
    """Makes a class a drift detector that specs can name, and returns it unchanged.

    Its `update(value)` gets 1.0 for a mistake and 0.0 for a right prediction. It returns True or
    "drift" for a drift, "warning" for a warning, and otherwise False or None. After a drift it
    starts afresh by itself. The parameters of `__init__` are the detector's own, for specs such as
    `lb(detector=mine(threshold=3))`, sweeps and `tune`.

    Args:
        name: The detector's name in specs. The default is the class's name in snake case. A later
            detector of the same name replaces this one.
        depends: Files or folders that the detector reads, as for `method`.
    """
    paths = _beside_caller(depends)

    def register(cls: T) -> T:
        definition = _define_detector(cls)
        _register(replace(definition, name=name or definition.name, depends=paths))
        return cls

    return register if cls is None else register(cls)


def _beside_caller(depends: Paths) -> tuple[Path, ...]:
    """Resolves the paths against the folder of the file that calls the decorator."""
    base = Path(sys._getframe(2).f_globals.get("__file__", ".")).absolute()
    base = base if base.is_dir() else base.parent
    files = [depends] if isinstance(depends, str | PathLike) else depends
    return tuple(base / Path(file).expanduser() for file in files)


def _register(definition: Definition) -> None:
    name = definition.name
    noun = "detector" if definition.is_detector else "method"
    if not isinstance(name, str) or not name.isidentifier():
        raise ValueError(f"`name` must be letters, digits and _, not {name!r}")
    builtin = _engine.builtin_detectors if definition.is_detector else _engine.builtin_methods
    if name in builtin() and not is_worker():
        warn(
            f"`{name}` takes the place of the built-in {noun} of that name, inside ensembles "
            "too; give it another `name` to keep both"
        )
    _registries[-1][definition.key] = definition


def registered() -> dict[str, Definition]:
    return dict(_registries[0])


def is_worker() -> bool:
    return "smile_bench._worker" in sys.modules


@contextmanager
def collecting() -> Iterator[dict[str, Definition]]:
    """Collects the methods that are defined inside this context, instead of registering them."""
    _registries.append({})
    try:
        yield _registries[-1]
    finally:
        _registries.pop()


def define(learner: Any) -> Definition:
    """Makes the definition of a user's class, or of another library's classifier."""
    if estimator := _libraries.define(learner):
        return estimator
    if not isinstance(learner, type):
        raise TypeError(
            "a method must be a class with `predict` and `learn`, or a River, scikit-learn or "
            f"CapyMOA classifier, not {learner!r:.80}; give the class itself, and any `name=` "
            "by keyword"
        )
    _check_call(learner, "predict", "x")
    _check_call(learner, "learn", "x", "y", "weight")
    _check_call(learner, "__init__", "schema", "seed")
    return _define_class(learner, is_detector=False)


def _define_detector(cls: Any) -> Definition:
    # A River detector's `update` returns None, so it would seem never to report anything.
    if hasattr(cls, "drift_detected"):
        raise TypeError(
            "a detector must return its answer from `update`, but this one sets `drift_detected`, "
            "as River's do; wrap it in a class whose `update` returns `drift_detected`"
        )
    if not isinstance(cls, type):
        raise TypeError(
            f"a detector must be a class with `update`, not {cls!r:.80}; give the class itself, "
            "and any `name=` by keyword"
        )
    _check_call(cls, "update", "value")
    return _define_class(cls, is_detector=True)


def _define_class(cls: type, *, is_detector: bool) -> Definition:
    noun = "detector" if is_detector else "method"
    # A method's own parameters come after `schema` and `seed`.
    first_own = 0 if is_detector else 2
    own = list(inspect.signature(cls).parameters.values())[first_own:]
    parameters = tuple(parameter for one in own if (parameter := _parameter(one)))
    summary = inspect.cleandoc(cls.__doc__ or f"A {noun} in Python.").partition("\n")[0]
    return Definition(_snake_case(cls.__name__), summary, parameters, cls, is_detector=is_detector)


def _check_call(learner: type, name: str, *arguments: str) -> None:
    function = inspect.getattr_static(learner, name, None)
    hint = f"{learner.__name__} needs `def {name}(self, {', '.join(arguments)})`"
    if function is None or function is object.__init__:
        raise TypeError(hint)
    if inspect.isfunction(function):
        signature = inspect.signature(function)
        try:
            (signature.bind_partial if name == "__init__" else signature.bind)("self", *arguments)
        except TypeError:
            raise TypeError(f"{hint}, and has `{name}{signature}`") from None


def _parameter(declared: inspect.Parameter) -> Parameter | None:
    """Describes a parameter of `__init__`. Returns None if no spec can set it."""
    if declared.kind not in (declared.POSITIONAL_OR_KEYWORD, declared.KEYWORD_ONLY):
        return None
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


def _snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()
