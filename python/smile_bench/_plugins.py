"""Loads the methods and metrics of the files that an experiment's `plugins` list.

A plugin is imported under its file's name, and its methods are packed as those of any imported
module are, so both ways give the same jobs. Where a method needs more of the plugin than that would
carry, workers run the whole plugin, and the whole plugin goes into the method's digest.
"""

import hashlib
import importlib
import re
import sys
from collections.abc import Iterable
from dataclasses import replace
from importlib.machinery import PathFinder
from pathlib import Path

from ._definition import Definition
from ._importer import afresh
from ._learner import describe
from ._methods import collecting
from ._payload import Payload
from ._shipping import pickled_payload
from ._side_effects import has_side_effects
from ._sources import Snapshot, Source, is_own

# A plugin of this name comes with the package, and is no file.
_REFIT_PLUGIN = "smile_bench.refit"


def load(files: Iterable[Path]) -> list[Definition]:
    """Runs each file anew, with its folder first among those that imports search."""
    found: dict[str, tuple[Path, Definition]] = {}
    for file in dict.fromkeys(files):
        for definition in _load(file):
            other, _ = found.setdefault(definition.key, (file, definition))
            if other != file:
                raise ValueError(
                    f"the plugins {other} and {file} both define `{definition.name}`; rename one"
                )
    return [definition for _, definition in found.values()]


def run_module(name: str) -> dict[str, Definition]:
    """Imports a module, and returns the methods, detectors and metrics that it registers, by key."""
    with collecting() as definitions:
        importlib.import_module(name)
    return definitions


def _load(file: Path) -> list[Definition]:
    if file.name == _REFIT_PLUGIN:
        # It imports scikit-learn, which is optional.
        from ._libraries import refit_methods

        return refit_methods.definitions()
    if file.suffix != ".py" or not file.is_file():
        raise FileNotFoundError(f"the plugin {file} is not a .py file; check the path")
    source = Source.read(file)
    search_path = sys.path.copy()
    sys.path.insert(0, str(source.path.parent))
    importlib.invalidate_caches()
    try:
        definitions = _import_and_pack(source)
    except (Exception, SystemExit) as error:
        raise ValueError(f"the plugin {file} cannot be loaded: {describe(error)}") from error
    finally:
        sys.path[:] = search_path
    if not definitions:
        raise ValueError(
            f"the plugin {file} has no method; put @smile_bench.method or @smile_bench.detector "
            "above a class, or @smile_bench.metric above a function"
        )
    return definitions


def _import_and_pack(source: Source) -> list[Definition]:
    loaded: dict[str, Source] = {}
    with afresh(loaded, may_add=lambda _: True):
        unique_name = _unique_name(source)
        name = source.path.stem if _can_be_imported(source.path) else unique_name
        loaded[name] = source
        definitions = run_module(name)

        helpers = {other: helper for other, helper in loaded.items() if other != name}
        snapshot = Snapshot({unique_name: source} | helpers)
        snapshot.follow([])
        packed = []
        for definition in definitions.values():
            payload = Payload(definition.key, snapshot, definition.depends, unique_name)
            if name != unique_name and (pickled := _as_if_imported(definition, name, loaded)):
                payload = replace(pickled, whole_plugin=payload)
            packed.append(replace(definition, plugin=payload))
        return packed


def _unique_name(source: Source) -> str:
    """A module name that no library has, and no other plugin with the same file name."""
    stem = re.sub(r"\W", "_", source.path.stem)
    return f"{stem}_{hashlib.sha256(source.content).hexdigest()[:8]}"


def _can_be_imported(file: Path) -> bool:
    """Whether `import` in the file's folder would find it, as one of the user's own modules."""
    if "." in file.stem or file.stem in sys.stdlib_module_names or file.stem in sys.modules:
        return False
    spec = PathFinder.find_spec(file.stem, [str(file.parent)])
    return spec is not None and spec.origin == str(file) and is_own(spec)


def _as_if_imported(
    definition: Definition, plugin: str, loaded: dict[str, Source]
) -> Payload | None:
    """The payload that the method has after `import plugin`, or None if that is not enough.

    `loaded` holds the user's modules that were read while the plugin ran, the plugin among them.
    """
    try:
        payload = pickled_payload(definition)
    except TypeError:
        return None
    # A file may have been edited since the plugin ran.
    needed = payload.snapshot.modules
    needed.update({name: loaded[name] for name in needed.keys() & loaded.keys()})

    # A worker refuses an import by a computed name, unless `depends` lists the file.
    followed = Snapshot()
    followed.follow([plugin])
    listed = [path.resolve() for path in definition.depends]
    for name in loaded.keys() - followed.modules.keys():
        if not any(loaded[name].path.resolve().is_relative_to(path) for path in listed):
            return None

    # A worker would not run a plugin that only registers a class from elsewhere, or an estimator.
    if plugin not in needed:
        watched = loaded.keys() if needed else ()
        for name in (loaded.keys() - needed.keys()) & sys.modules.keys():
            source, namespace = loaded[name], vars(sys.modules[name])
            if source.path.suffix != ".py" or has_side_effects(source.content, namespace, watched):
                return None
    return payload
