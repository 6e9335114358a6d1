"""What a worker needs to load one method or detector."""

import pickle
from dataclasses import dataclass, field
from pathlib import Path

from ._sources import Snapshot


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


def unpack(pickled: list[bytes]) -> list[Payload]:
    """Loads the payloads of one job, in a form in which they can share a process.

    If one plugin has to be run, all are, so that no file runs twice. Plugins are also run if two
    files have the same module name, because a plugin that is run gets a unique one.
    """
    payloads: list[Payload] = [pickle.loads(one) for one in pickled]
    files = {
        (name, source.content)
        for payload in payloads
        for name, source in payload.snapshot.modules.items()
    }
    has_namesakes = len(dict(files)) < len(files)
    if has_namesakes or any(isinstance(payload.content, str) for payload in payloads):
        return [payload.whole_plugin or payload for payload in payloads]
    return payloads
