"""Logs the environment variables, the user's files and the built-in parts that a job uses.

Python's audit events tell of opened files and listed folders. The rest is seen by wrapping a few
functions of `os`. Each access is a line of JSON, from which `eval/read_log.rs` makes the job's reads.
"""

import contextlib
import functools
import glob
import importlib.util
import json
import os
import pathlib
import re
import stat
import sys
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any

from ._callers import Callers, package_of

_stat, _fspath = os.stat, os.fspath
# These libraries read files in native code, and take a folder or a pattern for all the files in it.
_DATASET_READERS = ("pyarrow", "polars")
_READING = re.compile(r"_?(read|scan|load)")
_WRITING = re.compile(r"_?(write|sink|save|dump|to_)")
_COMMAND_WORD = re.compile(r"[^\s'\"=<>|;&]+")

_active: "AccessLog | None" = None


class AccessLog:
    def __init__(self, file: str, callers: Callers, depends: list[pathlib.Path]) -> None:
        self._file = os.open(file, os.O_WRONLY | os.O_APPEND)
        # The log lies in the worker's own folder, whose files come from the run.
        self._scratch = os.path.join(os.path.dirname(os.path.abspath(file)), "")
        self._callers = callers
        self._depends = tuple(os.path.join(os.path.abspath(path), "") for path in depends)
        self._first_folder = os.getcwd()
        self._seen: set[tuple[str, str]] = set()

    def start(self) -> None:
        global _active
        _active = self
        handlers: dict[str, Callable[..., None]] = {
            "open": self._opened,
            "os.listdir": self._listed,
            "os.scandir": self._listed,
            "os.mkdir": self._made_folder,
            "os.rename": self._renamed,
            "os.remove": self._removed,
            "shutil.rmtree": self._removed,
            "sqlite3.connect": self._connected,
            "ctypes.dlopen": self._ran,
            "os.system": self._ran,
            "smile_bench.parts": self._built,
            "subprocess.Popen": lambda frame, program, words, *_: self._ran(frame, *words),
        }

        def on_event(event: str, arguments: tuple[Any, ...]) -> None:
            if event in handlers:
                handlers[event](sys._getframe().f_back, *arguments)

        sys.addaudithook(on_event)

    def variable(self, frame: FrameType, name: object = None) -> None:
        """Notes the read of one variable or, with no name, of all."""
        access = ("variable", _text(name) or "")
        is_covered = access in self._seen or ("variable", "") in self._seen
        if not is_covered and self._callers.method_reads_variable(frame):
            self._seen.add(access)
            self._append({"variable": access[1]} if access[1] else "environment")

    def probed(self, frame: FrameType, path: object = None) -> None:
        # Code finds its own folder through its file, whose edits are judged by the method's digest.
        if (text := _text(path)) and not text.endswith(".py"):
            self._note("probe", text, frame)

    def converted(self, frame: FrameType, path: object = None) -> None:
        """Notes a file whose path a library converts, as h5py does for its native code."""
        if package_of(frame) in sys.stdlib_module_names or not (text := _text(path)):
            return
        if not text.endswith(".py") and _stamp(text):
            self._passed(frame, text)

    def expanded(self, frame: FrameType, path: object = None) -> None:
        """Notes a path in which `~` is expanded, as pyarrow and polars do for their native code."""
        if package_of(frame) in sys.stdlib_module_names or not (text := _text(path)):
            return
        text = os.path.expanduser.__wrapped__(text)  # type: ignore[attr-defined]
        if self._passed(frame, text) == "open" and package_of(frame) in _DATASET_READERS:
            # The listings are logged like any others.
            for match in glob.glob(text, recursive=True) or [text]:
                inside = (
                    os.path.join(top, name) for top, _, names in os.walk(match) for name in names
                )
                for file in [match, *inside]:
                    self._note("open", file, frame)

    def _passed(self, frame: FrameType, path: str) -> str:
        """Notes a path that goes to native code. The library's functions may show what for."""
        names = [one.f_code.co_name for one in self._callers.call(frame).libraries]
        is_read, is_written = (any(map(verb.match, names)) for verb in (_READING, _WRITING))
        kind = "open" if is_read and not is_written else "pass"
        self._note(kind, path, frame)
        return kind

    def _opened(self, frame: FrameType | None, path: object, mode: object, flags: int) -> None:
        if not (text := _text(path)):
            return
        if text.endswith(".pyc") and not flags & os.O_WRONLY:
            # A file that is loaded by its path may be read from Python's cache.
            with contextlib.suppress(ValueError):
                text = importlib.util.source_from_cache(text)
        if flags & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL) or (
            flags & os.O_CREAT and not _stamp(text)
        ):
            # A temporary file with no name is opened by its folder's.
            if not _is_folder(text):
                self._note("write", text, frame)
        else:
            self._note("pass" if flags & os.O_APPEND else "open", text, frame)

    def _listed(self, frame: FrameType | None, path: object) -> None:
        self._note("list", "." if path is None else _text(path), frame)

    def _made_folder(self, frame: FrameType | None, path: object, *_: object) -> None:
        if (text := _text(path)) and not _is_folder(text):
            self._note("write", text, frame)

    def _renamed(self, frame: FrameType | None, old: object, new: object, *_: object) -> None:
        self._note("remove", _text(old), frame)
        self._note("write", _text(new), frame)

    def _removed(self, frame: FrameType | None, path: object, folder: int | None = None) -> None:
        if folder is None or folder < 0:
            self._note("remove", _text(path), frame)

    def _connected(self, frame: FrameType | None, database: object) -> None:
        if (text := _text(database)) and text != ":memory:":
            path = (
                text.removeprefix("file:").partition("?")[0] if text.startswith("file:") else text
            )
            self._note("pass", path, frame)

    def _ran(self, frame: FrameType | None, *command: object) -> None:
        """Notes the files that a command names, apart from the system's."""
        arguments = [text for one in command if (text := _text(one))]
        for word in [*arguments, *_COMMAND_WORD.findall(" ".join(arguments))]:
            if _stamp(word) and not self._callers.is_system_file(os.path.abspath(word)):
                self._note("pass", word, frame)

    def _built(self, frame: FrameType | None, parts: list[tuple[bool, str]]) -> None:
        for is_detector, name in parts:
            if (access := ("detector" if is_detector else "method", name)) not in self._seen:
                self._seen.add(access)
                self._append({"part": [is_detector, name]})

    def _note(self, kind: str, path: str | None, frame: FrameType | None) -> None:
        if not path or "\0" in path:
            return
        try:
            whole = os.path.abspath(path)
            is_as_given = os.path.isabs(path) or os.getcwd() == self._first_folder
        except OSError:
            # The working folder is gone, so the path leads to no file.
            return
        if (kind, whole) in self._seen:
            return
        is_output = kind in ("write", "remove")
        if not is_output and not self._is_input(whole, frame):
            return
        self._seen.add((kind, whole))
        path = path if is_as_given else whole
        if is_output:
            self._append({kind: path})
        else:
            self._append({kind: [path, list(_names(path)) if kind == "list" else _stamp(path)]})

    def _is_input(self, path: str, frame: FrameType | None) -> bool:
        # What `depends` lists is in the job's id already, apart from hidden files.
        listed = next((one for one in self._depends if (path + os.sep).startswith(one)), None)
        if listed and f"{os.sep}." not in os.sep + path[len(listed) :]:
            return False
        if path.startswith(self._scratch):
            return False
        return self._callers.is_users_file(path, self._callers.call(frame))

    def _append(self, access: object) -> None:
        os.write(self._file, f"{json.dumps(access)}\n".encode())


def _text(path: Any) -> str | None:
    """Returns a path or a name as text, or None for anything else, such as a file descriptor."""
    try:
        plain = _fspath(path)
    except (TypeError, NotImplementedError):
        return None
    return plain if isinstance(plain, str) else os.fsdecode(plain)


def _status(path: str) -> os.stat_result | None:
    try:
        return _stat(path)
    except (OSError, ValueError):
        return None


def _is_folder(path: str) -> bool:
    return (found := _status(path)) is not None and stat.S_ISDIR(found.st_mode)


def _stamp(path: str) -> tuple[int, int] | None:
    found = _status(path)
    is_file = found is not None and not stat.S_ISDIR(found.st_mode)
    return (found.st_size, max(found.st_mtime_ns, 0)) if found and is_file else None


def _names(folder: str) -> Iterator[str]:
    """Yields the names that count in a folder's listing, as `contents` in `inputs.rs` does."""
    with contextlib.suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            counts = entry.is_dir(follow_symlinks=False) or entry.is_file()
            if counts and not entry.name.startswith(".") and entry.name != "__pycache__":
                yield entry.name


def _wrapped(function: Callable[..., Any], note: Callable[..., None], at: int = 0) -> Any:
    """Returns `function`, preceded by a call of `note` with the argument at position `at`."""

    @functools.wraps(function)
    def wrapper(*arguments: Any, **keywords: Any) -> Any:
        if _active and (caller := sys._getframe().f_back) and caller.f_globals is not globals():
            note(_active, caller, *arguments[at : at + 1])
        return function(*arguments, **keywords)

    return wrapper


def wrap_unaudited_functions() -> None:
    """Wraps the functions that raise no audit event. Call it before any library is imported, since
    a library may keep a function under a name of its own."""
    for owner, name, note in [
        (os, "stat", AccessLog.probed),
        (os, "access", AccessLog.probed),
        (os.path, "exists", AccessLog.probed),
        (os.path, "isfile", AccessLog.probed),
        (os.path, "isdir", AccessLog.probed),
        (os.path, "expanduser", AccessLog.expanded),
    ]:
        plain = getattr(owner, name)
        setattr(owner, name, _wrapped(plain, note))
        for supporting in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks):
            if plain in supporting:
                supporting.add(getattr(owner, name))
    # Before Python 3.11, `Path` keeps `os.stat` under a name of its own.
    pathlib.Path.stat = _wrapped(pathlib.Path.stat, AccessLog.probed)  # type: ignore[method-assign]
    os.fspath = _wrapped(os.fspath, AccessLog.converted)
    environment = type(os.environ)
    for name in ("__getitem__", "__iter__"):
        setattr(environment, name, _wrapped(getattr(environment, name), AccessLog.variable, at=1))
