"""The decorators that give a method or a detector a name in specs."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar, overload

from . import _calls, _classes, _engine, _libraries
from ._definition import Definition
from ._warnings import warn

T = TypeVar("T")
Paths = str | PathLike[str] | Iterable[str | PathLike[str]]

_registries: list[dict[str, Definition]] = [{}]
_is_worker = False
_is_chunked = False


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
    """Makes a class with `predict` and `learn` a method that specs can name, and returns it.

    `help(sb.Method)` describes the functions that the class must have and may have. A class can
    also be listed in `methods` directly, without this decorator.

    Specs, sweeps and `tune` can set the parameters of `__init__` that follow `schema` and `seed`.
    A value may be a number, a string, `true`, `false`, `None` or a list. Its type is checked if the
    parameter is annotated `bool`, `int`, `float` or `str`, or if the default is a `bool` or a
    `float`. A parameter that is annotated `Spec` takes a nested spec. A parameter cannot be set if
    its default is any other kind of object.

    This function also gives a name to a `Refit`, or to a River, scikit-learn or CapyMOA classifier:
    `sb.method(tree.HoeffdingTreeClassifier(), name="river_ht")`. A spec can then use that name.

    Args:
        name: The method's name in specs. The default is the class's name in snake case. A later
            method of the same name replaces this one.
        deterministic: Promises that the method ignores its seed, so that a grid runs it only once
            for all seeds.
        depends: Files or folders that the method reads, relative to the calling file's folder.
            Editing them makes its stored results stale. Imported modules need not be listed.
    """
    paths = beside_caller(depends)

    def register(learner: T) -> T:
        definition = define(learner)
        is_deterministic = deterministic or definition.deterministic
        title = name or _classes.snake_case(getattr(learner, "__name__", type(learner).__name__))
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
    "drift" for a drift, "warning" for a warning, and otherwise False or None. The numbers 0 and 1
    are refused. The detector must reset itself after it reports a drift.

    Specs such as `lb(detector=mine(threshold=3))`, sweeps and `tune` can set the parameters of
    `__init__`, which gets no schema and no seed. The parameters' types and the optional
    `model_bytes()` are the same as for a method.

    A built-in method builds one detector, and gives each member or node a `copy.deepcopy` of it. A
    deterministic method still runs only once for all seeds, even if its detector is random.

    Args:
        name: The detector's name in specs. The default is the class's name in snake case. A later
            detector of the same name replaces this one.
        depends: Files or folders that the detector reads, as for `method`.
    """
    paths = beside_caller(depends)

    def register(cls: T) -> T:
        definition = _classes.define_detector(cls, _only_detectors())
        _register(replace(definition, name=name or definition.name, depends=paths))
        return cls

    return register if cls is None else register(cls)


def beside_caller(depends: Paths) -> tuple[Path, ...]:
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
    enter(definition)


def enter(definition: Definition) -> None:
    _registries[-1][definition.key] = definition


def registered(*, with_metrics: bool = False) -> dict[str, Definition]:
    return {key: one for key, one in _registries[0].items() if with_metrics or not one.is_metric}


@contextmanager
def also_registered(definitions: Iterable[Definition]) -> Iterator[None]:
    """Inside this context, the parts of a job's method can be built by name."""
    before = _registries[0]
    _registries[0] = before | {definition.key: definition for definition in definitions}
    try:
        yield
    finally:
        _registries[0] = before


def is_worker() -> bool:
    """Whether a job's code is running, in a worker process or in a debug run."""
    return _is_worker


def is_chunked() -> bool:
    """Whether a job is running whose labels come in chunks."""
    return _is_worker and _is_chunked


def set_chunked(is_chunked: bool) -> None:
    global _is_chunked
    _is_chunked = is_chunked


def become_worker() -> None:
    global _is_worker
    _is_worker = True


@contextmanager
def as_worker(known: dict[str, Definition]) -> Iterator[None]:
    """Inside this context a debugged job runs. It starts with only the `known` methods."""
    global _registries, _is_worker
    before = _registries, _is_worker
    _registries, _is_worker = [known], True
    try:
        yield
    finally:
        _registries, _is_worker = before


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
    if definition := _libraries.define(learner):
        return definition
    definition = _classes.define_method(learner, _only_detectors())
    if not is_worker():
        warn(*_calls.doubts(learner))
    return definition


def _only_detectors() -> set[str]:
    """The names that stand for a detector, and for no classifier."""
    known = [one for registry in _registries for one in registry.values()]
    detectors = {*_engine.builtin_detectors(), *(one.name for one in known if one.is_detector)}
    return detectors - {*_engine.builtin_methods(), *(one.key for one in known)}
