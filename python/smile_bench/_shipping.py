"""Packs a method for the workers, and computes the digest that goes into its jobs' ids."""

import hashlib
import linecache
import pickle
import sys
from pathlib import Path

from . import _pickling
from ._definition import Definition
from ._digest import Digest
from ._payload import Payload
from ._sources import Snapshot

_START = """
import sys
sys.path[:] = sys.argv[1:-2]
from smile_bench._worker import main
main(*sys.argv[-2:])
"""


def worker_command() -> list[str]:
    """The command that starts a worker, less the two arguments of `_worker.main`."""
    return [sys.executable, "-c", _START, *map(str, sys.path)]


def pack(definition: Definition) -> tuple[str, bytes, list[Path], str | None]:
    """Returns the digest, the payload, the files that workers read, and `binary_only_hint`."""
    payload = definition.plugin or pickled_payload(definition)
    versions, library_files = payload.snapshot.left_on_disk()
    inputs = [*definition.depends, *library_files]
    return digest_of(payload, versions), pickle.dumps(payload), inputs, definition.binary_only_hint


def pickled_payload(definition: Definition) -> Payload:
    """Pickles the definition, and takes a snapshot of the modules that it refers to."""
    digest = Digest()
    try:
        content = _pickling.dumps(definition)
        factory_digest = digest.of(definition.factory)
    except Exception as error:
        raise TypeError(
            f"`{definition.name}` cannot be sent to a worker process ({error}); make that "
            "object in `__init__`, or move the class into a module of its own"
        ) from error
    snapshot = Snapshot()
    snapshot.follow(digest.modules)
    lines = {file: linecache.getlines(file) for file in digest.files}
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
