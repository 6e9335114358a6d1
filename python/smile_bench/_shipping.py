"""A method on its way to a worker, and the hash that names its stored results."""

import hashlib
import linecache
import pickle
import sys
from dataclasses import dataclass
from pathlib import Path

from . import _pickling
from ._definition import Definition
from ._digest import Digest
from ._sources import Snapshot

_START = """
import sys
sys.path[:] = sys.argv[1:-2]
from smile_bench._worker import main
main(*sys.argv[-2:])
"""


@dataclass(frozen=True)
class Parcel:
    key: str
    snapshot: Snapshot
    depends: tuple[Path, ...]
    content: bytes | str
    """The pickled definition, or the plugin's module that defines it."""
    lines: dict[str, list[str]]
    """For tracebacks, by file."""


def worker_command() -> list[str]:
    return [sys.executable, "-c", _START, *map(str, sys.path)]


def pack(definition: Definition) -> tuple[str, bytes, list[Path], str | None]:
    """The digest, the parcel, the files not in it, and any cure for more than two classes."""
    digest, content, code = Digest(), b"", b""
    if definition.plugin:
        snapshot = definition.plugin.snapshot
    else:
        try:
            content, code = _pickling.dumps(definition), digest.of(definition.factory)
        except Exception as error:
            raise TypeError(
                f"`{definition.name}` cannot be sent to a worker process ({error}); make that "
                "object in `__init__`, or move the class into a module of its own"
            ) from error
        snapshot = Snapshot()
        snapshot.follow(digest.modules)
    modules = sorted((name, source.content) for name, source in snapshot.modules.items())
    files = [_contents(path) for path in definition.depends]
    versions, on_disk = snapshot.left_on_disk()
    whole = digest.of([code, modules, versions, files]).hex()
    module = definition.plugin and definition.plugin.module
    lines = {file: linecache.getlines(file) for file in digest.files}
    parcel = Parcel(definition.key, snapshot, definition.depends, module or content, lines)
    inputs = [*definition.depends, *on_disk]
    return whole, pickle.dumps(parcel), inputs, definition.cure_for_more_classes


def _contents(path: Path) -> object:
    """Of a file, or of a folder's files with their names. Caches and hidden files are left out."""
    if not path.exists():
        raise FileNotFoundError(f"`depends` lists {path}, which is not there; check the path")
    if not path.is_dir():
        return hashlib.sha256(path.read_bytes()).digest()
    # A link to a folder is not followed, as it may lead in a circle.
    inside = [one for one in path.iterdir() if one.is_file() or not one.is_symlink()]
    shown = [one for one in inside if not one.name.startswith((".", "__pycache__"))]
    return [(one.name, _contents(one)) for one in sorted(shown)]
