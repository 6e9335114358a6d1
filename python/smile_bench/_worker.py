"""A worker process, which runs one job for the run that started it."""

import faulthandler
import functools
import gc
import linecache
import os
import pickle
import random
import signal
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO, NoReturn

import numpy as np

from . import _access_log, _engine, _kept_models, _methods, _signals
from ._callers import Callers
from ._definition import Definition
from ._importer import afresh
from ._learner import NO_DEBUGGER
from ._payload import unpack
from ._plugins import run_module
from ._schema import Schema
from ._scoring import MetricDefinition, Scores, scores
from ._sources import Source


class Worker:
    """Python's side of the engine's session."""

    def __init__(self) -> None:
        self._job = ExitStack()
        self._log_file: str | None = None
        self._modules: dict[str, Source] = {}
        self._listed: list[Path] = []

    def cpu_ns(self) -> int:
        """The CPU time of this process, and of the children that it has waited for."""
        times = os.times()
        return time.process_time_ns() + round((times.children_user + times.children_system) * 1e9)

    def log_reads(self, file: str) -> None:
        self._log_file = file

    def load(
        self, pickled: list[bytes], names: tuple[Any, ...], seed: int
    ) -> tuple[list[Definition], Schema]:
        """Imports the user's code, as it was when the run began."""
        payloads = unpack(pickled)
        sys.path[:] = dict.fromkeys(path for one in payloads for path in one.snapshot.search_path)
        self._modules = dict(item for one in payloads for item in one.snapshot.modules.items())
        self._listed = [path.resolve() for one in payloads for path in one.depends]
        self._job.enter_context(afresh(self._modules, self.may_import))
        if self._log_file:
            callers = Callers({one.package for one in payloads if one.package})
            _access_log.AccessLog(self._log_file, callers, self._listed).start()
        for file, lines in (item for one in payloads for item in one.lines.items()):
            linecache.cache.setdefault(file, (0, None, lines, file))
        _seed_global_generators(seed)
        plugin = functools.cache(run_module)
        definitions = [
            plugin(one.content)[one.key]
            if isinstance(one.content, str)
            else pickle.loads(one.content)
            for one in payloads
        ]
        self._job.enter_context(_methods.also_registered(definitions))
        # A library may have drawn from them while it was imported, unless a fork server did that.
        _seed_global_generators(seed)
        self._schema = Schema._typed(*names)
        self._metrics = {one.name: one for one in definitions if isinstance(one, MetricDefinition)}
        return [one for one in definitions if not one.is_metric], self._schema

    def set_chunk(self, rows: int) -> None:
        _methods.set_chunked(rows > 1)

    def score(self, metric: str, file: str, width: int, window: int | None) -> Scores:
        # No metric's random numbers depend on which others are listed.
        _seed_global_generators(0)
        return scores(self._metrics[metric], self._schema, file, width, window)

    def may_import(self, file: Path) -> bool:
        """Whether the job may import a file of the user's that its snapshot lacks."""
        return any(map(file.is_relative_to, self._listed))

    def keep_object(self, learner: object) -> bytes:
        return _kept_models.pack_object(learner, self._modules)

    def keep_ensemble(self, state: bytes) -> bytes:
        return _kept_models.pack_ensemble(state, self._modules)

    def save(self) -> bytes:
        return pickle.dumps((random.getstate(), np.random.get_state()))

    def restore(self, state: bytes) -> None:
        python, numpy = pickle.loads(state)
        random.setstate(python)
        np.random.set_state(numpy)


def _seed_global_generators(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed % 2**32)


def _refuse_breakpoint(*arguments: object, **keywords: object) -> NoReturn:
    raise RuntimeError(NO_DEBUGGER)


def prepare_process() -> tuple[BinaryIO, BinaryIO]:
    """Sets up a worker or a fork server, and returns its pipes from and to the run."""
    _methods.become_worker()
    _signals.survive()
    _signals.keep_printing()
    _access_log.wrap_unaudited_functions()
    # What a method prints goes to standard error, and it reads nothing.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout, sys.argv[1:] = sys.stderr, []
    # The variable turns breakpoints off, or names a debugger that may need no terminal.
    if not os.environ.get("PYTHONBREAKPOINT"):
        sys.breakpointhook = _refuse_breakpoint
    return requests, replies


def serve(greeting: str, scratch: str, requests: BinaryIO, replies: BinaryIO) -> None:
    """Answers one job's requests."""
    gc.enable()
    _signals.restore_in_forked_children()
    stack = os.open(os.path.join(scratch, "stack.txt"), os.O_WRONLY | os.O_CREAT)
    faulthandler.enable(stack)
    if sys.platform != "win32":
        faulthandler.register(signal.SIGUSR1, stack)
        os.register_at_fork(after_in_child=lambda: faulthandler.unregister(signal.SIGUSR1))
    session = _engine.Session(Worker())
    replies.write(greeting.encode())
    replies.flush()
    while length := requests.read(8):
        reply = session.answer(length + requests.read(int.from_bytes(length, "little")))
        # A library may have put in handlers of its own, as a JVM does when it starts.
        _signals.survive()
        replies.write(reply)
        replies.flush()


def main(greeting: str, scratch: str) -> None:
    serve(greeting, scratch, *prepare_process())
