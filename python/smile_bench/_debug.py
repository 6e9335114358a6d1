"""The jobs of a debug run, which the user's own process runs as a worker would."""

import contextlib
import os
import signal
import sys
import threading
from pathlib import Path

import numpy as np

from . import _methods
from ._class_identity import copying_classes, original
from ._definition import Definition
from ._sources import is_own
from ._worker import Worker


class LocalWorker(Worker):
    """A worker that puts back, when it is closed, what a job may change in the process."""

    def __init__(self) -> None:
        super().__init__()
        self._job.callback(self.restore, self.save())
        self._job.callback(sys.path.__setitem__, slice(None), sys.path.copy())
        self._job.callback(os.chdir, os.getcwd())
        self._job.callback(_restore_environment, dict(os.environ))
        self._job.callback(np.seterr, **np.geterr())
        self._job.enter_context(copying_classes())
        self._job.enter_context(_methods.as_worker(_methods_of_libraries()))
        # After `continue`, pdb leaves its own handler of Ctrl-C in place.
        handler = signal.getsignal(signal.SIGINT)
        if handler is not None and threading.current_thread() is threading.main_thread():
            self._job.callback(signal.signal, signal.SIGINT, handler)

    def may_import(self, file: Path) -> bool:
        """The user may import anything at the debugger's prompt, since no result is reused."""
        return True

    def close(self) -> None:
        self._job.close()


def _methods_of_libraries() -> dict[str, Definition]:
    """The methods that installed libraries have registered, which no job imports anew."""
    found = {}
    for key, definition in _methods.registered().items():
        spec = getattr(sys.modules.get(definition.factory.__module__), "__spec__", None)
        if isinstance(definition.factory, type) and spec and not is_own(spec):
            found[key] = definition
    return found


def _restore_environment(variables: dict[str, str]) -> None:
    for name in os.environ.keys() - variables.keys():
        del os.environ[name]
    os.environ.update(variables)


def give_original_class(error: BaseException) -> None:
    """Lets `except` catch a job's exception, though the job had its own copy of the class."""
    with contextlib.suppress(TypeError, AttributeError):
        error.__class__ = original(type(error))
