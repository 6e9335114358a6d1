"""One stream as arrays."""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _engine
from ._keys import Keys
from ._options import PathLike, RunOptions
from ._schema import Schema
from ._warnings import warn


@dataclass(frozen=True, eq=False, repr=False)
class Stream:
    """The rows as a run's methods get them."""

    __module__ = "smile_bench"

    X: NDArray[np.float64]
    """The features, scaled. A category is its number, and a missing value is NaN."""
    y: NDArray[np.int64]
    """The class numbers."""
    classes: list[str]
    """The labels, by class number."""
    schema: Schema
    change_points: list[int]
    """The numbers of rows after which the concept is known to change."""

    def __len__(self) -> int:
        return len(self.y)

    def __repr__(self) -> str:
        width, classes = self.schema.width, self.schema.classes
        return f"<Stream of {len(self)} rows, {width} features and {classes} classes>"


def read(
    source: Any,
    *,
    data_dir: PathLike | None = None,
    mirror: str | None = None,
    offline: bool | None = None,
    **options: Any,
) -> Stream:
    """Reads any source that `run` takes, such as a file, a frame or an iterable of `(x, y)`.

    The `options` are a dataset's keys, such as `target`, `scale`, `limit` and `nominal`. The other
    arguments are as for `run`.

    >>> sb.read("sea(rows=100)").X.shape
    (100, 3)
    """
    if misplaced := sorted(options.keys() & _engine.Experiment.run_keys()):
        raise TypeError(f"`{misplaced[0]}` has no effect on reading; give it to `run`")
    places = RunOptions.of(data_dir=data_dir, mirror=mirror, offline=offline)
    with tempfile.TemporaryDirectory(prefix="smile-frames-") as scratch:
        keys = Keys({"datasets": [{"source": source, **options}]}, Path(scratch), places.offline)
        (dataset,) = keys.values["datasets"]
        stream = _engine.Experiment.of_dataset(dataset, keys.datasets.frames.get(0), places).read()
    warn(*stream["warnings"])
    schema = Schema(*stream["names"])
    features, labels = stream["values"].reshape(-1, schema.width), stream["labels"].astype(np.int64)
    return Stream(features, labels, list(schema.labels), schema, stream["change_points"])
