"""Packs a method for the workers, and computes the digest that goes into its jobs' ids."""

import hashlib
import linecache
import pickle
import sys
from dataclasses import dataclass, replace
from pathlib import Path

from . import _pickling
from ._definition import Definition
from ._digest import Digest
from ._payload import Payload
from ._preload import modules_to_preload
from ._sources import Snapshot

# Only Linux can fork safely once libraries are loaded: macOS's system frameworks do not allow it.
CAN_FORK = sys.platform == "linux"

_PART_CLASSES = {"Classifier", "Detector", "DetectorPool", "Learner", "Pool"}

# Imports take a tenth less time without the collector, which a worker turns on for its job.
_START = """
import gc, importlib, sys
gc.disable()
sys.path[:] = sys.argv[1:-3]
importlib.import_module(f"smile_bench.{sys.argv[-3]}").main(*sys.argv[-2:])
"""


def interpreter_command() -> list[str]:
    """The command that runs `main` of one of our modules, less its name and two arguments."""
    return [sys.executable, "-c", _START, *map(str, sys.path)]


@dataclass(frozen=True)
class Packed:
    """One method's code. `MethodCode` in `eval/worker/runtime.rs` describes the fields."""

    digest: str
    payload: bytes
    inputs: list[Path]
    folders: list[Path]
    preload: list[str] | None
    part_names: list[str]
    binary_only_hint: str | None


def pack(definition: Definition) -> Packed:
    payload = definition.plugin or pickled_payload(definition)
    snapshot = payload.snapshot
    if isinstance(definition.factory, type):
        package = definition.factory.__module__.partition(".")[0]
        payload = replace(payload, package=package if package in snapshot.libraries else None)
    versions, library_files = snapshot.left_on_disk()
    sources = [source for _, source in sorted(snapshot.modules.items())]
    return Packed(
        digest=digest_of(payload, versions + revisions(definition, snapshot)),
        payload=pickle.dumps(payload),
        inputs=[*definition.depends, *library_files],
        folders=[source.path.parent for source in sources if b"__file__" in source.content],
        preload=modules_to_preload(snapshot, payload.package),
        part_names=sorted(snapshot.spec_words) if uses(snapshot, _PART_CLASSES) else [],
        binary_only_hint=definition.binary_only_hint,
    )


def revisions(definition: Definition, snapshot: Snapshot) -> list[str]:
    """Names the features of a method that earlier releases ran differently, for its digest."""
    calls = [name for name in ("take_alarm", "traces") if hasattr(definition.factory, name)]
    calls += ["observe"] * definition.observes
    calls += ["row"] * (not {"predict", "learn"}.isdisjoint(definition.numbered_calls))
    return calls + ["Classifier"] * uses(snapshot, {"Classifier"})


def uses(snapshot: Snapshot, classes: set[str]) -> bool:
    """Whether the code may use one of these classes of ours, by its name or as a base class."""
    names = snapshot.names | snapshot.spec_words
    return "smile_bench" in snapshot.libraries and not classes.isdisjoint(names)


def pickled_payload(definition: Definition) -> Payload:
    """Pickles the definition, and takes a snapshot of the modules that it refers to."""
    digest = Digest()
    try:
        content = _pickling.dumps(definition)
        factory_digest = digest.of(definition.factory)
    except Exception as error:
        place, noun = (
            ("the function", "function") if definition.is_metric else ("`__init__`", "class")
        )
        raise TypeError(
            f"`{definition.name}` cannot be sent to a worker process ({error}); make that "
            f"object in {place}, or move the {noun} into a module of its own"
        ) from error
    snapshot = Snapshot()
    snapshot.follow(digest.modules)
    snapshot.note_texts(digest.texts)
    for code in digest.codes:
        snapshot.note_usage(code)
    lines = {file: linecache.getlines(file) for file in {code.co_filename for code in digest.codes}}
    return Payload(definition.key, snapshot, definition.depends, content, factory_digest, lines)


def digest_of(payload: Payload, library_versions: list[str]) -> str:
    """Hashes everything that decides what a method does, except its parameters."""
    modules = sorted((name, source.content) for name, source in payload.snapshot.modules.items())
    files = [_contents(path) for path in payload.depends]
    return Digest().of([payload.factory_digest, modules, library_versions, files]).hex()


def _contents(path: Path) -> object:
    """A file's hash, or a folder's names and hashes. Caches and hidden files are left out."""
    if not path.exists():
        raise FileNotFoundError(f"`depends` lists {path}, which is not there; check the path")
    if not path.is_dir():
        return hashlib.sha256(path.read_bytes()).digest()
    # A link to a folder is not followed, as it may lead in a circle.
    inside = [one for one in path.iterdir() if one.is_file() or not one.is_symlink()]
    shown = [one for one in inside if not one.name.startswith((".", "__pycache__"))]
    return [(one.name, _contents(one)) for one in sorted(shown)]
