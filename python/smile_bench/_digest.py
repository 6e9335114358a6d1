"""Hashes a class or an estimator, with everything that it refers to.

Code that can be imported is hashed by its name. Other code, such as a notebook's class, is hashed
by its bytecode, so its hash survives a restart and a move within the notebook or the script.

These hashes go into job ids: any change to what is hashed makes users' stored results stale.
"""

import dis
import hashlib
import sys
from collections.abc import Iterator
from types import CodeType, FunctionType, MemberDescriptorType, ModuleType
from typing import Any, TypeVar

import numpy as np

from ._pickling import REDUCERS, is_importable
from ._sources import imports, nested_code

# These attributes say nothing about what a class does, and some appear only once it has been used.
_BOOKKEEPING = {
    "__annotate_func__",
    "__annotations__",
    "__annotations_cache__",
    "__dataclass_fields__",
    "__dict__",
    "__doc__",
    "__firstlineno__",
    "__module__",
    "__slotnames__",
    "__static_attributes__",
    "__weakref__",
    "_abc_impl",
}


class Digest:
    """Hashes values, and notes the modules and the code that they refer to."""

    def __init__(self) -> None:
        self.modules: set[str] = set()
        """The modules that the values refer to by name. Their content is not hashed here."""
        self.codes: list[CodeType] = []
        """The code of the functions that are hashed by their bytecode."""
        self.texts: set[str] = set()
        """Every text among the values and in their code."""
        self._known: dict[int, tuple[object, bytes]] = {}

    def of(self, value: Any) -> bytes:
        if type(value) is str:
            self.texts.add(value)
        if value is None or type(value) in (bool, int, float, complex, str):
            return hashlib.sha256(ascii(value).encode()).digest()
        if type(value) is bytes:
            return hashlib.sha256(b"bytes" + value).digest()
        if id(value) not in self._known:
            # The placeholder ends a cycle of references.
            # The value is kept so that Python does not give its id to another object.
            self._known[id(value)] = value, b"a way back"
            hashes = [self.of(part) for part in self._parts(value)]
            self._known[id(value)] = value, hashlib.sha256(b"".join(hashes)).digest()
        return self._known[id(value)][1]

    def _parts(self, value: Any) -> list[Any]:
        kind = type(value)
        if kind in (list, tuple):
            return [kind.__name__, *value]
        if kind is dict:
            return ["dict", *value.keys(), *value.values()]
        if kind in (set, frozenset):
            return ["set", *sorted(map(self.of, value))]
        if kind is np.ndarray and not value.dtype.hasobject:
            return ["array", str(value.dtype), value.shape, value.tobytes()]
        if isinstance(value, ModuleType):
            self.modules.add(value.__name__)
            return ["module", value.__name__]
        if isinstance(value, TypeVar):
            return ["type variable"]
        if isinstance(value, CodeType):
            return _code_parts(value)
        if isinstance(value, type | FunctionType):
            return self._definition_parts(value)
        return self._pickled_parts(value)

    def _definition_parts(self, value: type | FunctionType) -> list[Any]:
        if is_importable(value):
            self.modules.add(value.__module__)
            return ["import", value.__module__, value.__qualname__]
        if isinstance(value, type):
            members = sorted(
                (name, member)
                for name, member in vars(value).items()
                if name not in _BOOKKEEPING and not isinstance(member, MemberDescriptorType)
            )
            return ["class", value.__name__, type(value), value.__bases__, members]
        code = value.__code__
        self.codes.append(code)
        self.modules.update(imports(code, value.__globals__.get("__package__") or ""))
        names = sorted(set(_global_names(code)) & value.__globals__.keys())
        used = {name: value.__globals__[name] for name in names}
        cells = list(value.__closure__ or ())
        self.modules.update(_submodules(code, list(used.values())))
        return ["def", code, value.__defaults__, value.__kwdefaults__, used, cells, vars(value)]

    def _pickled_parts(self, value: Any) -> list[Any]:
        reduce = REDUCERS.get(type(value))
        reduced = reduce(value) if reduce else value.__reduce_ex__(4)
        if not isinstance(reduced, str):
            return [list(part) if isinstance(part, Iterator) else part for part in reduced]
        # The value pickles as a bare name, as a function under `functools.cache` does.
        module = getattr(value, "__module__", None) or ""
        if module == "__main__":
            raise TypeError(f"`{reduced}` pickles only by its name, which no worker has")
        self.modules.add(module)
        return ["import", module, reduced]


def _code_parts(code: CodeType) -> list[Any]:
    counts = code.co_argcount, code.co_kwonlyargcount, code.co_flags
    names = code.co_names, code.co_varnames, code.co_freevars
    return [
        "code",
        code.co_code,
        getattr(code, "co_exceptiontable", b""),
        code.co_consts,
        counts,
        names,
    ]


def _global_names(outermost: CodeType) -> Iterator[str]:
    for code in nested_code(outermost):
        steps = dis.get_instructions(code)
        yield from (step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"))


def _submodules(outermost: CodeType, values: list[object]) -> Iterator[str]:
    """The modules that the code reaches as attributes, as it does after `import package.module`."""
    attributes = {name for code in nested_code(outermost) for name in code.co_names}
    waiting = [value.__name__ for value in values if isinstance(value, ModuleType)]
    while waiting:
        parent = waiting.pop()
        inner = [name for tail in attributes if (name := f"{parent}.{tail}") in sys.modules]
        waiting.extend(inner)
        yield from inner
