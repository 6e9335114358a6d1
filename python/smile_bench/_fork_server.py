"""A process that imports libraries once, runs none of the user's code, and forks each job's worker.

Each request is a line of JSON. `eval/worker/fork_server.rs` is the other side.
"""

import contextlib
import gc
import importlib
import json
import os
import signal
import sys
import traceback
from typing import BinaryIO

from . import _worker

_ANSWER = "smile answer "
# Without this setting, importing pyarrow, and so pandas, starts a thread for its allocator.
_ARROW_VARIABLE, _NO_ARROW_THREAD = "JE_ARROW_MALLOC_CONF", "background_thread:false"
# The environment before any library has changed it.
_ENVIRONMENT = dict(os.environ)


def main(greeting: str, modules: str) -> None:
    requests, answers = _worker.prepare_process()
    if others := _preload(modules.split(",")):
        # A thread cannot be undone, so the server starts again.
        os.dup2(requests.fileno(), 0)
        os.dup2(answers.fileno(), 1)
        os.execve(sys.executable, [*sys.orig_argv[:-1], ",".join(others)], _ENVIRONMENT)
    # A worker's collector then leaves the libraries' objects alone, so their pages stay shared.
    gc.freeze()
    for line in requests:
        verb, *arguments = json.loads(line)
        answer: int | None
        if verb == "fork":
            answer = _fork(greeting, *arguments, own_pipes=(requests, answers))
        else:
            if verb == "kill":
                os.kill(arguments[0], signal.SIGKILL)
            has_ended, status = os.waitpid(arguments[0], 0 if verb == "kill" else os.WNOHANG)
            answer = status if has_ended else None
        answers.write(f"{_ANSWER}{answer}\n".encode())
        answers.flush()


def _preload(modules: list[str]) -> list[str] | None:
    """Imports the modules, except those of a library that is listed with `-` before its name.

    A process with several threads cannot fork safely. If a library starts one, as CapyMOA does with
    its JVM, this returns the list to try instead: what that library imports, but not itself.
    """
    barred = {name[1:] for name in modules if name.startswith("-")}
    os.environ.setdefault(_ARROW_VARIABLE, _NO_ARROW_THREAD)
    for name in modules:
        if not name or name.startswith("-") or not barred.isdisjoint(name.split(".")):
            continue
        _try_import(name)
        if len(os.listdir("/proc/self/task")) > 1:
            loaded = [
                one for one in list(sys.modules) if one.count(".") < 2 and "._" not in f".{one}"
            ]
            return list(dict.fromkeys([f"-{name.partition('.')[0]}", *loaded, *modules]))
    if _ARROW_VARIABLE not in _ENVIRONMENT:
        del os.environ[_ARROW_VARIABLE]
    return None


def _try_import(name: str) -> None:
    """Imports a module or a member of one. A job that needs it meets any error again, and fails."""
    parent, _, member = name.rpartition(".")
    with contextlib.suppress(Exception, SystemExit):
        if not (parent and hasattr(importlib.import_module(parent), member)):
            importlib.import_module(name)


def _fork(greeting: str, scratch: str, group: int, *, own_pipes: tuple[BinaryIO, ...]) -> int:
    """Forks a worker into the process group that the run ends with its job, and returns its id."""
    with (
        open(os.path.join(scratch, "requests"), "rb") as requests,
        open(os.path.join(scratch, "replies"), "wb") as replies,
    ):
        if worker := os.fork():
            return worker
        try:
            os.setpgid(0, group)
            for pipe in own_pipes:
                pipe.close()
            _worker.serve(greeting, scratch, requests, replies)
        except BaseException:  # noqa: BLE001 - a worker must never return into the server's loop
            traceback.print_exc()
        finally:
            os._exit(1)
