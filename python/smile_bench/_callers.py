"""Tells from a worker's stack whether an access is the method's doing or a library's own."""

import os
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from types import FrameType

from ._sources import holds_libraries

# These modules read a variable only because their caller asked for it.
_VARIABLE_READERS = {
    *("os", "_collections_abc", "collections", "string"),
    *("decouple", "dotenv", "dynaconf", "environs", "omegaconf", "pydantic_settings"),
}
# What these modules read is not the user's: source lines, lists of packages, the system's tables.
_HOUSEKEEPING = {
    *("linecache", "inspect", "tempfile", "importlib.metadata", "importlib_metadata"),
    *("gettext", "mimetypes", "platform", "zoneinfo"),
}
_DEVICES = ("/proc/", "/sys/", "/dev/")
_SYSTEM_FOLDERS = ("/etc/", "/usr/", "/lib/", "/lib64/", "/bin/", "/sbin/", "/run/", "/System/")


@dataclass
class Call:
    """The stack of one access, as far up as the method's own code."""

    libraries: list[FrameType] = field(default_factory=list)
    """The frames of installed libraries, from the innermost. The standard library is left out."""
    is_housekeeping: bool = False
    """Whether the access is part of an import, a traceback or the like."""


def _module(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def package_of(frame: FrameType) -> str:
    return _module(frame).partition(".")[0]


def _as_prefixes(folders: Iterable[str | Path]) -> tuple[str, ...]:
    return tuple(os.path.join(os.path.abspath(folder), "") for folder in folders)


class Callers:
    def __init__(self, own_packages: set[str]) -> None:
        """`own_packages` are installed, but hold the method's class and so count as its code."""
        self._own_packages = own_packages
        roots = [folder for folder in sys.path if holds_libraries(Path(folder).absolute())]
        self._library_folders = _as_prefixes([*roots, Path(__file__).parent])
        hidden_in_home = os.path.join(os.path.expanduser("~"), ".")
        interpreter = _as_prefixes([sys.prefix, sys.base_prefix])
        self._system_folders = (*_SYSTEM_FOLDERS, *interpreter, hidden_in_home)
        self._working = os.path.join(os.getcwd(), "")

    def is_method(self, frame: FrameType) -> bool:
        package = package_of(frame)
        if package in self._own_packages:
            return True
        file = str(frame.f_globals.get("__file__"))
        return package not in sys.stdlib_module_names and not file.startswith(self._library_folders)

    def method_reads_variable(self, frame: FrameType | None) -> bool:
        while frame and (
            package_of(frame) in _VARIABLE_READERS
            or (package_of(frame).endswith("path") and frame.f_code.co_name == "expandvars")
        ):
            frame = frame.f_back
        return frame is not None and self.is_method(frame)

    def call(self, frame: FrameType | None) -> Call:
        call = Call()
        while frame and not self.is_method(frame) and _module(frame) != "smile_bench._worker":
            is_import = frame.f_code.co_name in ("_find_and_load", "_fill_cache")
            if is_import or not _HOUSEKEEPING.isdisjoint([_module(frame), package_of(frame)]):
                return Call(is_housekeeping=True)
            if package_of(frame) not in sys.stdlib_module_names:
                call.libraries.append(frame)
            frame = frame.f_back
        return call

    def is_users_file(self, path: str, call: Call) -> bool:
        """Whether the absolute `path` is an input of the method, given who asks for it."""
        is_device = path.startswith(_DEVICES) and not path.startswith("/dev/shm/")
        if call.is_housekeeping or is_device or (path + os.sep).startswith(self._library_folders):
            return False
        if not call.libraries or not self.is_system_file(path):
            return True
        # A library's settings and caches are its own, unless the method named the file.
        given = call.libraries[-1].f_locals.values()
        return any(isinstance(one, str | Path) and os.path.abspath(one) == path for one in given)

    def is_system_file(self, path: str) -> bool:
        """Whether a file lies in a system folder other than the one that holds the project."""
        folders = [one for one in self._system_folders if not self._working.startswith(one)]
        return (path + os.sep).startswith(tuple(folders))
