"""Writes the sources that are Python objects to files, for the engine to read."""

import functools
import inspect
import itertools
import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from . import _frames, _options, _pairs

# A function gets this seed without `vary`, so that more `seeds` leave its stream as it is.
_DEFAULT_SEED = 1
# The iterators that a `limit` cut short, by id. A second reading would silently get later rows.
_CUT_SHORT: dict[int, Iterator[Any]] = {}


def _listed(datasets: Any) -> list[Any]:
    """The datasets as a list. One source stands for a list of one, also `(X, y)` and pairs."""
    if isinstance(datasets, Iterator):
        first = list(itertools.islice(datasets, 1))
        if first and not _pairs.is_pair(first[0]):
            return [*first, *datasets]
        _check_unread(datasets, _name(datasets))
        return [{"name": _name(datasets), "source": itertools.chain(first, datasets)}]
    is_table = isinstance(datasets, tuple) and len(datasets) == 2 and _is_labels(datasets[1])
    is_list = isinstance(datasets, list | tuple) and not (is_table or _pairs.is_pairs(datasets))
    return list(datasets) if is_list else [datasets]


def _is_labels(value: Any) -> bool:
    is_flat = isinstance(value, list) or len(getattr(value, "shape", ())) == 1
    return is_flat and not _pairs.is_pairs(value)


class Datasets:
    """Gives each object that is a source a name and a file."""

    def __init__(self, scratch: Path, experiment: Mapping[str, Any], offline: bool) -> None:
        self.frames: dict[int, Path] = {}
        """The file of each dataset that has one, by the dataset's position."""
        self.seeded: dict[int, dict[int, tuple[str, Path | None]]] = {}
        """Each seed's source and file, for each dataset that a function makes under `vary`."""
        self._files = (scratch / f"{number}.parquet" for number in itertools.count())
        self._experiment, self._offline = experiment, offline
        self._counts: Counter[str] = Counter()
        self._names: dict[int, str] = {}

    def keys(self, given: Any) -> list[dict[str, Any]]:
        """The keys of each dataset in the argument `datasets`, with a text as its `source`."""
        return [self._dataset(position, one) for position, one in enumerate(_listed(given))]

    def _dataset(self, position: int, given: Any) -> dict[str, Any]:
        keys = dict(given) if isinstance(given, Mapping) else {"source": given}
        source = keys.get("source")
        if source is None or _frames.is_text(source):
            return keys
        if _pairs.is_pairs(source) or callable(source):
            name = keys.get("name") or self._stream_name(source)
            return self._stream(position, source, name, keys) | {"absent": None}
        default = self._numbered("frame")
        keys, self.frames[position] = self._write(source, keys.get("name") or default, keys)
        return keys

    def _stream(
        self, position: int, source: Any, name: str, keys: dict[str, Any]
    ) -> dict[str, Any]:
        """The keys of a dataset whose source is pairs or a function."""
        if _pairs.is_pairs(source):
            _check_pairs(source, name, keys)
        elif keys.get("vary"):
            return self._varied(position, source, name, keys)
        else:
            source = _call(source, name, _DEFAULT_SEED)
        if _frames.is_text(source):
            return keys | {"source": source, "name": name}
        keys, self.frames[position] = self._write(source, name, keys)
        return keys

    def _varied(
        self, position: int, function: Any, name: str, keys: dict[str, Any]
    ) -> dict[str, Any]:
        sources = self.seeded[position] = {}
        written = keys
        for seed in self._seeds():
            source = _call(function, name, seed)
            if _frames.is_text(source):
                sources[seed] = (os.fspath(source), None)
            else:
                written, file = self._write(source, f"{name} (seed {seed})", keys)
                sources[seed] = (written["source"], file)
        return written | {"source": name}

    def _stream_name(self, source: object) -> str:
        """An object that is listed twice keeps its name, which the engine extends by its keys."""
        if id(source) not in self._names:
            self._names[id(source)] = self._numbered(_name(source))
        return self._names[id(source)]

    def _numbered(self, stem: str) -> str:
        self._counts[stem] += 1
        return stem if self._counts[stem] == 1 else f"{stem} {self._counts[stem]}"

    def _seeds(self) -> list[int]:
        """The seeds that any method runs with."""
        usual = self._experiment.get("seeds", [_DEFAULT_SEED])
        lists = (method.get("seeds", usual) for method in self._experiment.get("methods", []))
        seeds = {_whole("seeds", seed) for seeds in lists for seed in _items(seeds)}
        return sorted(seeds) or [_DEFAULT_SEED]

    def _write(self, source: Any, name: str, keys: dict[str, Any]) -> tuple[dict[str, Any], Path]:
        """Returns the keys by which the engine reads the source, and its file."""
        if _pairs.is_pairs(source):
            if self._offline and not getattr(source, "is_downloaded", True):
                raise FileNotFoundError(
                    f"River has not downloaded {name}; run without `offline`, or call its `download()`"
                )
            source = _read_pairs(source, name, keys)
        table, target = _frames.stream_table(source)
        if target and keys.get("target") is not None:
            raise ValueError("`target` cannot go with (X, y), in which y is the target; remove it")
        file = next(self._files)
        _frames.write(table, file)
        return keys | {"source": name} | ({"target": target} if target else {}), file


def _read_pairs(source: Any, name: str, keys: dict[str, Any]) -> tuple[Any, list[Any]]:
    absent, limit, missing = keys.get("absent"), keys.get("limit"), keys.get("missing")
    if absent not in (None, "missing", "zero"):
        raise ValueError(f'`absent` must be "missing" or "zero", not {absent!r:.80}')
    limit = None if limit is None else _whole("limit", limit, least=1)
    spellings = [] if missing is None else [str(one) for one in _items(missing)]
    return _pairs.read(source, name, limit, absent, spellings)


def _whole(key: str, value: object, least: int = 0) -> int:
    """Takes a number such as 1e4 too, as the engine does."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return _options.whole(key, value, least)


def _items(value: object) -> list[object]:
    """The items of a key that takes a list. The engine refuses what is no list."""
    return list(value) if isinstance(value, list | tuple | set | np.ndarray) else [value]


def _check_pairs(source: Any, name: str, keys: dict[str, Any]) -> None:
    if keys.get("vary") and keys.get("shuffle") is None:
        raise ValueError(
            f"`vary` needs a seed to change, and {name} is one stream; give a function of a seed "
            "as the `source`, or add a `shuffle`"
        )
    _check_unread(source, name)
    if isinstance(source, Iterator) and keys.get("limit"):
        _CUT_SHORT[id(source)] = source


def _check_unread(source: object, name: str) -> None:
    if id(source) in _CUT_SHORT:
        raise ValueError(
            f"{name} is an iterator whose first rows were read already; make it anew, or give a "
            "list or a function of a seed"
        )


def _name(source: Any) -> str:
    """The name of a function, of a generator's function or of a dataset's class."""
    if isinstance(source, functools.partial):
        return _name(source.func)
    is_container = type(source).__module__ in ("builtins", "itertools", "collections")
    name: str = getattr(source, "__name__", "" if is_container else type(source).__name__)
    return name if name.isidentifier() and not name.startswith("__") else "stream"


def _call(function: Callable[..., Any], name: str, seed: int) -> Any:
    """Gives the seed to the parameter that is named for it, or else to the only required one."""
    parameters = inspect.signature(function).parameters
    required = [
        one
        for one in parameters.values()
        if one.default is one.empty and one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)
    ]
    taker = parameters.get("seed") or parameters.get("random_state") or next(iter(required), None)
    if taker is None or required not in ([], [taker]):
        raise TypeError(
            f"`source` is the function {name}, which must take a seed and need nothing else; give "
            "it a parameter `seed`, or give what it returns"
        )
    source = (
        function(seed) if taker.kind == taker.POSITIONAL_ONLY else function(**{taker.name: seed})
    )
    if source is None or isinstance(source, Mapping):
        raise TypeError(
            f"{name} must return a source, such as a frame or pairs (x, y), not {source!r:.80}"
        )
    return source
