"""Decides which modules a fork server may import before a method's own code runs."""

import sys
from collections.abc import Iterator
from types import ModuleType

from ._sources import Snapshot

# These modules of ours import other libraries when a method first uses the attribute.
_ON_FIRST_USE = {"Classifier": "smile_bench._classifier", "river": "smile_bench.river"}


def modules_to_preload(snapshot: Snapshot, own_package: str | None) -> list[str] | None:
    """Lists the libraries' modules that a method may import, apart from its own installed package.

    Returns None if it sets environment variables, which a library may read as it is imported.
    """
    if snapshot.sets_environment:
        return None
    modules = snapshot.library_modules | {"numpy"}
    if own_package:
        dependencies = Snapshot()
        dependencies.follow(_used_by(own_package))
        modules |= dependencies.library_modules
    left_out = {*sys.stdlib_module_names, "smile_bench", own_package}
    preloaded = {name for name in modules if name.partition(".")[0] not in left_out}
    preloaded |= {name for name in modules if name.startswith("smile_bench._libraries.")}
    if "smile_bench" in modules:
        preloaded |= {module for name, module in _ON_FIRST_USE.items() if name in snapshot.names}
    return sorted(preloaded)


def _used_by(package: str) -> Iterator[str]:
    """Yields the modules whose names, classes or functions an imported package holds."""
    for name, module in sys.modules.copy().items():
        if name.partition(".")[0] == package:
            for value in list(getattr(module, "__dict__", {}).values()):
                if isinstance(value, ModuleType):
                    yield value.__name__
                elif callable(value) and isinstance(getattr(value, "__module__", None), str):
                    yield value.__module__
