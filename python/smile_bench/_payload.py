"""What a worker needs to load one method or detector."""

import pickle
from dataclasses import dataclass, field
from pathlib import Path

from ._sources import Snapshot, Source


@dataclass(frozen=True)
class Payload:
    key: str
    """The definition's `key`."""
    snapshot: Snapshot
    depends: tuple[Path, ...]
    content: bytes | str
    """The pickled definition, or the name of the plugin's module, which the worker then runs."""
    factory_digest: bytes = b""
    """The hash of the pickled definition's class or estimator."""
    lines: dict[str, list[str]] = field(default_factory=dict)
    """The source lines of the pickled functions by file, for tracebacks."""
    whole_plugin: "Payload | None" = None
    """For a plugin's pickled definition, the payload that runs the plugin instead."""
    package: str | None = None
    """The installed package that holds the method's class, if one does."""


def unpack(pickled: list[bytes]) -> list[Payload]:
    """Loads the payloads of one job, in a form in which they can share a process.

    If one plugin has to be run, all are, so that no file runs twice. Plugins are also run if two
    files have the same module name, because a plugin that is run gets a unique one.
    """
    payloads: list[Payload] = [pickle.loads(one) for one in pickled]
    if _namesakes(payloads) or any(isinstance(payload.content, str) for payload in payloads):
        payloads = [payload.whole_plugin or payload for payload in payloads]
    if namesakes := _namesakes(payloads):
        name, first, second = namesakes
        raise ImportError(
            f"the parts of this method import two different modules named `{name}`, {first} and "
            f"{second}, but one process can hold only one; rename one of the files"
        )
    return payloads


def _namesakes(payloads: list[Payload]) -> tuple[str, Path, Path] | None:
    """Finds a module name that stands for two different files, and returns it with their paths."""
    seen: dict[str, Source] = {}
    for payload in payloads:
        for name, source in sorted(payload.snapshot.modules.items()):
            first = seen.setdefault(name, source)
            if first.content != source.content:
                return name, first.path, source.path
    return None
