"""Decides which class an object gets when its class was pickled with its code.

cloudpickle knows each such class by an id. Left alone, it gives back the class that this process
already has under that id, and overwrites that class's attributes with the pickled copies.
"""

import functools
import io
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from cloudpickle import cloudpickle

_CLASSES = cloudpickle._DYNAMIC_CLASS_TRACKER_BY_ID
_IDS = cloudpickle._DYNAMIC_CLASS_TRACKER_BY_CLASS

_is_copying = ContextVar("is_copying", default=False)


@contextmanager
def copying_classes() -> Iterator[None]:
    """Inside this context, pickled classes load as copies, as they do in a new process."""
    originals, token = dict(_CLASSES), _is_copying.set(True)
    _CLASSES.clear()
    try:
        yield
    finally:
        _CLASSES.update(originals)
        _is_copying.reset(token)


def original(copy: type) -> type:
    """Returns the caller's class for the copy that a job unpickled or imported anew."""
    if copy in _IDS:
        found = _CLASSES.get(_IDS[copy])
    else:
        found = getattr(sys.modules.get(copy.__module__), copy.__qualname__, None)
    return found if isinstance(found, type) else copy


def loads(pickled: bytes) -> Any:
    """Unpickles objects as those of the classes that this process has, and changes no such class.

    Only a class that the process lacks is made from the pickled code.
    """
    return _Unpickler(pickled).load()


class _Unpickler(pickle.Unpickler):
    def __init__(self, pickled: bytes) -> None:
        super().__init__(io.BytesIO(pickled))
        self._present: set[type] = set()

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        if found is cloudpickle._make_skeleton_class or found is cloudpickle._make_skeleton_enum:
            return functools.partial(self._class, found)
        return self._fill if found is cloudpickle._class_setstate else found

    def _class(self, make: Callable[..., type], *arguments: Any) -> type:
        is_enum = make is cloudpickle._make_skeleton_enum
        module = arguments[4] if is_enum else arguments[3].get("__module__")
        name, class_id = arguments[1], arguments[-2]
        # A script's or a notebook's class has another id each time that it is defined.
        by_name = module == "__main__" and not _is_copying.get()
        found = getattr(sys.modules["__main__"], name, None) if by_name else None
        if not (isinstance(found, type) and found.__module__ == module):
            found = _CLASSES.get(class_id)
        if found is None:
            return make(*arguments)
        self._present.add(found)
        return found

    def _fill(self, cls: type, state: object) -> None:
        if cls not in self._present:
            cloudpickle._class_setstate(cls, state)
