"""A fast, parallel harness for benchmarking classifiers on data streams.

>>> import smile_bench as sb
>>> results = sb.run(datasets=["sea(rows=5000)"], methods=["nb", "ht"])
>>> list(results.runs["method"])
['nb', 'ht']
"""

import importlib
from typing import TYPE_CHECKING

# Each name is imported on first use, so that the command and the workers start without pandas.
_MODULES = {
    "Classifier": "_classifier",
    "Detector": "_parts",
    "DetectorPool": "_pools",
    "DetectorSpec": "_parameters",
    "Figure": "_figure",
    "Learner": "_parts",
    "Method": "_definition",
    "Pool": "_pools",
    "Ranking": "_rank",
    "Refit": "_refit",
    "Results": "_results",
    "Schema": "_schema",
    "SmileWarning": "_warnings",
    "Spec": "_parameters",
    "Stream": "_stream",
    "__version__": "_engine",
    "detector": "_methods",
    "load": "_results",
    "method": "_methods",
    "metric": "_metrics",
    "rank": "_rank",
    "read": "_stream",
    "run": "_run",
}

# `Classifier` is left out, since it needs scikit-learn.
__all__ = [
    "Detector",
    "DetectorPool",
    "DetectorSpec",
    "Figure",
    "Learner",
    "Method",
    "Pool",
    "Ranking",
    "Refit",
    "Results",
    "Schema",
    "SmileWarning",
    "Spec",
    "Stream",
    "detector",
    "load",
    "method",
    "metric",
    "rank",
    "read",
    "run",
]

if TYPE_CHECKING:
    from . import river as river
    from ._classifier import Classifier as Classifier
    from ._definition import Method
    from ._engine import __version__ as __version__
    from ._figure import Figure
    from ._methods import detector, method
    from ._metrics import metric
    from ._parameters import DetectorSpec, Spec
    from ._parts import Detector, Learner
    from ._pools import DetectorPool, Pool
    from ._rank import Ranking, rank
    from ._refit import Refit
    from ._results import Results, load
    from ._run import run
    from ._schema import Schema
    from ._stream import Stream, read
    from ._warnings import SmileWarning
else:

    def __getattr__(name: str) -> object:
        if name == "river":
            return importlib.import_module(".river", __name__)
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f".{_MODULES[name]}", __name__), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *_MODULES})
