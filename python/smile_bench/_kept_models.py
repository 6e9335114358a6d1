"""Packs a job's trained method, and makes an object of it again.

`store/model_file.rs` describes a model's file. For a Python method, the state in it is a pickle of
plain data: the pickled object or the ensemble's state, and the user's modules that the job had
imported. Those stand in for a module that the loading process cannot import, such as a plugin.
"""

import importlib
import json
import pickle
import sys
from pathlib import Path
from typing import Any

from . import _engine, _learner, _methods
from ._importer import standing_in
from ._parts import Learner
from ._pickle_format import unreadable
from ._schema import Schema
from ._sources import Source, search

_PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"


def pack_object(learner: Any, modules: dict[str, Source]) -> bytes:
    """Packs the user's object, or the estimator inside a library's adapter."""
    is_adapter = type(learner).__module__.startswith("smile_bench._libraries.")
    return _pack(_learner.dumps(learner.model if is_adapter else learner), False, modules)


def pack_ensemble(state: bytes, modules: dict[str, Source]) -> bytes:
    """Packs the state of a built-in method that holds Python members or detectors."""
    return _pack(state, True, modules)


def _pack(state: bytes, is_ensemble: bool, modules: dict[str, Source]) -> bytes:
    sources = {
        name: (str(source.path), source.content)
        for name, source in sorted(modules.items())
        if name in sys.modules and source.path.suffix == ".py"
    }
    parts = {"state": state, "is_ensemble": is_ensemble, "modules": sources, "python": _PYTHON}
    return pickle.dumps(parts)


def load(content: bytes) -> Any:
    """Makes the trained method from the content of its file."""
    line, _, state = content.partition(b"\n")
    header = json.loads(line)
    if header["format"] > _engine.MODEL_FORMAT:
        raise unreadable("format", header["format"], _engine.MODEL_FORMAT, header["release"])
    if header["error"]:
        raise ValueError(
            f"this model could not be kept: {header['error']}; a class of your own can leave out "
            "what does not pickle, with `__getstate__`"
        )
    return _unpack(header, pickle.loads(state)) if header["is_pickle"] else _built_in(header, state)


def _built_in(header: dict[str, Any], state: bytes) -> object:
    parts = header | {"schema": Schema(*header["schema"]), "learner": state}
    return Learner._from_state(parts, header["release"])


def _unpack(header: dict[str, Any], parts: dict[str, Any]) -> object:
    state = parts["state"]
    # cloudpickle carries compiled code, which could crash another version of Python.
    if parts["python"] != _PYTHON and b"cloudpickle" in state:
        raise ValueError(
            f"this model holds code that was compiled by Python {parts['python']}; load it with "
            "that version, or run the experiment again"
        )
    missing = {}
    for name, (path, content) in parts["modules"].items():
        package = name.partition(".")[0]
        if package in sys.modules or search(package, None):
            importlib.import_module(name)
        else:
            missing[name] = Source(Path(path), content)
    with standing_in(missing):
        with _methods.collecting() as definitions:
            for name in missing:
                importlib.import_module(name)
        with _methods.also_registered(definitions.values()):
            return _built_in(header, state) if parts["is_ensemble"] else _learner.loads(state)
