"""Imports the user's own modules from a snapshot, whatever their files or caches now hold."""

import functools
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType

from ._sources import Source, is_own, search

# The jobs of a debug run share their code, since cProfile reports only one of several copies.
_compiled = functools.lru_cache(maxsize=256)(Source.compile)


class _Loader(SourceFileLoader):
    def __init__(self, name: str, source: Source) -> None:
        super().__init__(name, str(source.path))
        self._source = source

    def get_code(self, fullname: str) -> CodeType:
        return _compiled(self._source)


class _Finder:
    def __init__(self, modules: dict[str, Source], may_add: Callable[[Path], bool]) -> None:
        self._modules, self._may_add = modules, may_add

    def find_spec(
        self, name: str, folders: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in self._modules:
            found = search(name, folders, skip=self)
            if not (found and found.origin and is_own(found)):
                return found
            if not self._may_add(Path(found.origin).resolve()):
                raise ImportError(
                    f"`{name}` is imported in a way that cannot be followed, so an edit to it "
                    f"would go unnoticed; add depends=[{found.origin!r}] to the decorator"
                )
            self._modules[name] = Source.read(found.origin)
        source = self._modules[name]
        loader = _Loader(name, source) if source.path.suffix == ".py" else None
        return spec_from_file_location(name, source.path, loader=loader)


@contextmanager
def afresh(modules: dict[str, Source], may_add: Callable[[Path], bool]) -> Iterator[None]:
    """Inside this context, the user's modules are imported anew from `modules`.

    A module that is not among them is read from disk and added, if `may_add` allows its file.
    """
    hidden, finder = _take_own_modules(), _Finder(modules, may_add)
    sys.meta_path.insert(0, finder)
    try:
        yield
    finally:
        sys.meta_path.remove(finder)
        _take_own_modules()
        sys.modules.update(hidden)


@contextmanager
def standing_in(modules: dict[str, Source]) -> Iterator[None]:
    """Inside this context, `modules` can be imported. No other import may find their names."""
    finder = _Finder(modules, may_add=lambda _: False)
    sys.meta_path.append(finder)
    try:
        yield
    finally:
        sys.meta_path.remove(finder)
        for name in modules:
            sys.modules.pop(name, None)


def _take_own_modules() -> dict[str, ModuleType]:
    """Removes the user's modules from `sys.modules`, and returns them."""
    specs = {name: getattr(one, "__spec__", None) for name, one in sys.modules.copy().items()}
    tops = {name for name, spec in specs.items() if "." not in name and spec and is_own(spec)}
    own = {name: spec for name, spec in specs.items() if name.partition(".")[0] in tops}
    # Compiled code cannot be imported twice, so a package with compiled modules stays loaded.
    files = {name: getattr(spec, "origin", None) or ".py" for name, spec in own.items()}
    stay = {name.partition(".")[0] for name, file in files.items() if not file.endswith(".py")}
    stay.add("__main__")
    return {name: sys.modules.pop(name) for name in own if name.partition(".")[0] not in stay}
