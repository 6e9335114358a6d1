"""A worker process, which runs one job after another for the process that started it."""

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
from typing import Any

import numpy as np

from . import _engine
from ._definition import Definition
from ._importer import afresh
from ._payload import unpack
from ._plugins import run_module
from ._schema import Schema


class Worker:
    """Python's side of the engine's session."""

    cpu_ns = staticmethod(time.process_time_ns)

    def __init__(self) -> None:
        self._job = ExitStack()

    def load(
        self, pickled: list[bytes], names: tuple[Any, ...], seed: int
    ) -> tuple[list[Definition], Schema]:
        """Imports the user's code anew, so that nothing in it remembers an earlier job."""
        self._job.close()
        gc.collect()
        payloads = unpack(pickled)
        sys.path[:] = dict.fromkeys(path for one in payloads for path in one.snapshot.search_path)
        modules = {name: file for one in payloads for name, file in one.snapshot.modules.items()}
        listed = [path.resolve() for one in payloads for path in one.depends]
        self._job.enter_context(afresh(modules, lambda file: any(map(file.is_relative_to, listed))))
        for file, lines in (item for one in payloads for item in one.lines.items()):
            linecache.cache[file] = 0, None, lines, file
        _seed_global_generators(seed)
        plugin = functools.cache(run_module)
        definitions = [
            plugin(one.content)[one.key]
            if isinstance(one.content, str)
            else pickle.loads(one.content)
            for one in payloads
        ]
        # A library may have drawn from them while it was imported, which happens only once.
        _seed_global_generators(seed)
        return definitions, Schema._typed(*names)

    def save(self) -> bytes:
        return pickle.dumps((random.getstate(), np.random.get_state()))

    def restore(self, state: bytes) -> None:
        python, numpy = pickle.loads(state)
        random.setstate(python)
        np.random.set_state(numpy)


def _seed_global_generators(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed % 2**32)


def main(greeting: str, stack_file: str) -> None:
    # Slurm signals every process of a task, and the run needs its workers to save their state.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    # What a method prints goes to standard error, and it reads nothing.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout, sys.argv[1:] = sys.stderr, []
    stack = os.open(stack_file, os.O_WRONLY | os.O_CREAT)
    faulthandler.enable(stack)
    if sys.platform != "win32":
        faulthandler.register(signal.SIGUSR1, stack)
        # In a process group of its own, it would be stopped for printing under `stty tostop`.
        signal.signal(signal.SIGTTOU, signal.SIG_IGN)
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
    session = _engine.Session(Worker())
    replies.write(greeting.encode())
    replies.flush()
    while length := requests.read(8):
        replies.write(session.answer(length + requests.read(int.from_bytes(length, "little"))))
        replies.flush()
