"""A grid of datasets, methods and seeds."""

import contextlib
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from . import _engine, _methods, _options, _plugins
from ._debug import give_original_class
from ._keys import Keys
from ._options import PathLike, RunOptions
from ._progress import Progress
from ._results import Results
from ._warnings import warn

_POLL_SECONDS = 0.05
_STOP_SECONDS = 1.7


def run(
    experiment: PathLike | None = None,
    /,
    *,
    out: PathLike | None = None,
    threads: int | None = None,
    shard: tuple[int, int] | str | None = None,
    only: str | Iterable[str] = (),
    recompute: bool = False,
    skip_missing: bool = False,
    data_dir: PathLike | None = None,
    mirror: str | None = None,
    offline: bool | None = None,
    progress: bool = True,
    debug: bool = False,
    keep_models: bool = False,
    **keys: Any,
) -> Results:
    """Runs every method on every dataset with every seed.

    A job that fails is a warning and a row of `runs`, and the others go on. Ctrl-C keeps what is
    finished: in `out`, or else as the `results` of the KeyboardInterrupt.

    Args:
        experiment: An experiment file. Of the `keys`, only the budgets can go with it.
        out: The results folder. Jobs that it holds are not computed again. Without it, nothing
            is kept.
        threads: For all the work together, worker processes included. The default is every core.
        shard: Runs only the share `(index, count)`, counted from 0.
        only: Computes only these methods or datasets.
        recompute: Computes every job again.
        skip_missing: Goes on without the datasets that cannot be had.
        data_dir: Where to look for catalogue streams before the cache. Also `SMILE_DATA_DIR`.
        mirror: An address to download them from. Also `SMILE_MIRROR`.
        offline: Never downloads. Also `SMILE_OFFLINE`.
        progress: Shows how far the run is, in a notebook or on a terminal.
        debug: Runs the jobs with a Python method or metric in this process and thread, one at a
            time, even those that `out` holds. `breakpoint()` and profilers work, an exception is
            raised as it is, and no progress is shown.
        keep_models: Keeps each run's trained method, for `Results.model`.
        **keys: Those of an experiment file, such as `datasets`, `methods`, `seeds` and `delay`. A
            dataset is its keys or its `source` alone, which may be a frame, `(X, y)`, a River
            dataset, an iterable of `(x, y)` or a function of a seed. A method is its keys or its
            `spec` alone, which may be a class of your own, a River, scikit-learn or CapyMOA
            classifier, or a `Refit`.

            These keys say when labels arrive, and each may be a list of values to compare. `delay`
            is a count of rows or, for a dataset with `time`, a duration such as "2h" or a
            `timedelta`. `chunk` holds the labels back until the end of each chunk of so many rows.
            `labelled` is the share of rows that get a label at random. `label_budget` is the
            largest share of rows whose labels a method is granted when it asks.
    """
    if _methods.is_worker():
        raise RuntimeError(
            'a method\'s module calls `run` when imported; put that under if __name__ == "__main__"'
        )
    file = None if experiment is None else _options.path("experiment", experiment)
    _check_keys(file, keys)
    options = RunOptions.of(
        out, threads, shard, only, recompute, skip_missing, data_dir, mirror, offline, keep_models
    )
    debug = _options.flag("debug", debug)
    with tempfile.TemporaryDirectory(prefix="smile-frames-") as scratch:
        given = Keys(keys, Path(scratch), options.offline)
        if file:
            grid = _engine.Experiment.of_file(file, given.values, options)
        else:
            values, files = {"name": "Experiment"} | given.values, given.datasets
            grid = _engine.Experiment(values, files.frames, files.seeded, options)
        plugins = {one.key: one for one in _plugins.load(grid.plugins())}
        running = _engine.Run(grid, list((given.definitions | plugins).values()), debug)
        results = _follow(running, Progress(progress and not debug), options.out)
    if options.out is None:
        warn(*results._standings().warnings())
    return results


def _check_keys(file: Path | None, keys: dict[str, Any]) -> None:
    if file and (others := sorted(keys.keys() - _engine.Experiment.limit_keys())):
        raise TypeError(f"`{others[0]}` cannot go with an experiment file; set it in {file}")
    for key, example in [("datasets", "electricity"), ("methods", "ht")]:
        given = keys.get(key)
        if not file and (given is None or isinstance(given, list | tuple) and not given):
            raise TypeError(f'`{key}` is missing; give a list such as {key}=["{example}"]')


def _follow(running: _engine.Run, progress: Progress, folder: Path | None) -> Results:
    try:
        has_ended = False
        while not has_ended:
            has_ended = running.wait(_POLL_SECONDS)
            progress.show(running.status())
    except BaseException as error:
        running.cancel()
        # Every job stops within this time. Reading a file or writing a report may take longer.
        has_ended = running.wait(_STOP_SECONDS)
        progress.close(running.status(), "Interrupted")
        with contextlib.suppress(Exception):
            finished = running.results() if has_ended else None
            vars(error)["results"] = finished and Results(finished, folder)
        raise
    try:
        results = running.results()
    except BaseException as error:
        give_original_class(error)
        progress.close(running.status(), "Stopped")
        raise
    progress.close(running.status(), "Done")
    assert results, "only a cancelled run has none"
    return Results(results, folder)
