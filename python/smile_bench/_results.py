"""An experiment's results."""

import shutil
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypedDict

import pandas as pd

from . import _engine, _kept_models, _options
from ._figure import Figure
from ._frames import from_parquet
from ._keys import plain
from ._options import PathLike
from ._warnings import warn

if TYPE_CHECKING:
    from typing_extensions import Unpack


class ReportOptions(TypedDict, total=False):
    """The flags of `smile report`."""

    control: str | None
    post_hoc: Literal["nemenyi", "wilcoxon"] | None
    alpha: float | None
    rope: float | None
    decimals: int | None
    width: Literal["column", "page"] | None


def report_choices(options: ReportOptions) -> dict[str, object]:
    known = _engine.Standings.option_keys()
    if unknown := sorted(options.keys() - known):
        hint = f"the report's options are {', '.join(known)}"
        raise TypeError(f"there is no argument `{unknown[0]}`; {hint}")
    choices: dict[str, object] = plain(options)
    return choices


def latex_table(
    standings: _engine.Standings,
    table: str | None,
    methods: str | Iterable[str] | None,
    caption: str | None,
    deviations: bool,
    ranks: bool,
) -> str:
    if not isinstance(caption, str | None):
        raise TypeError(f"`caption` must be a text, not {caption!r:.80}")
    flags = _options.flag("deviations", deviations), _options.flag("ranks", ranks)
    return standings.latex(table, method_names(methods), caption, *flags)


def method_names(methods: str | Iterable[str] | None) -> list[str] | None:
    return None if methods is None else _options.texts("methods", methods)


def terminal_width() -> int:
    return max(40, shutil.get_terminal_size((120, 0)).columns)


class Results:
    """The tables of a results folder as pandas frames, and its report.

    In a notebook it shows as the main table and the critical-difference diagram. Each function's
    `options` are `control`, `post_hoc`, `alpha`, `rope`, `decimals` and `width`, as for
    `smile report`.
    """

    __module__ = "smile_bench"

    def __init__(self, results: _engine.Results, folder: Path | None) -> None:
        self._results = results
        self.name = results.name()
        """The experiment's name."""
        self.folder = folder
        """Where the results are kept, if anywhere."""
        self.is_complete = results.is_complete()
        """Whether no run has failed and none is missing."""

    @cached_property
    def runs(self) -> pd.DataFrame:
        """A row for each dataset, method and seed, with every metric."""
        return from_parquet(self._results.table("runs"))

    @cached_property
    def curves(self) -> pd.DataFrame:
        """A row for each run and window."""
        return from_parquet(self._results.table("curves"))

    @cached_property
    def confusion(self) -> pd.DataFrame:
        """A row for each run, label and predicted class."""
        return from_parquet(self._results.table("confusion"))

    @cached_property
    def classes(self) -> pd.DataFrame:
        """A row for each run and class."""
        return from_parquet(self._results.table("classes"))

    @cached_property
    def drifts(self) -> pd.DataFrame:
        """A row for each run and change point."""
        return from_parquet(self._results.table("drifts"))

    @cached_property
    def alarms(self) -> pd.DataFrame:
        """A row for each run and alarm of a drift detector."""
        return from_parquet(self._results.table("alarms"))

    @cached_property
    def tuning(self) -> pd.DataFrame:
        """A row for each run and setting that `tune` tried."""
        return from_parquet(self._results.table("tuning"))

    @cached_property
    def ga(self) -> pd.DataFrame:
        """A row for each run of `smile_ga` and generation."""
        return from_parquet(self._results.table("ga"))

    @cached_property
    def traces(self) -> dict[str, pd.DataFrame]:
        """The learners' other tables, by name."""
        return {name: from_parquet(table) for name, table in self._results.traces().items()}

    @property
    def ranks(self) -> pd.DataFrame:
        """A row for each metric, `listed` value of the protocol, and method."""
        return self._ranks_and_tests[0]

    @property
    def tests(self) -> pd.DataFrame:
        """A row for each metric, `listed` value of the protocol, test and pair of methods."""
        return self._ranks_and_tests[1]

    def predictions(self, job_id: str) -> pd.DataFrame:
        """Each scored row's probabilities, of the run that has this `job_id` in `runs`."""
        if job_id not in set(self.runs["job_id"]):
            raise ValueError(f"`job_id` {job_id!r} is no run's; take one from `runs`")
        file = self.folder and self.folder / "predictions" / f"{job_id}.parquet"
        if not (file and file.is_file()):
            raise FileNotFoundError("no predictions were kept; run with predictions=True and `out`")
        return from_parquet(file.read_bytes())

    def model(self, dataset: str, method: str, seed: int | None = None) -> Any:
        """The trained method of one run, if the experiment was run with `keep_models=True`.

        It is an object of your own class, a library's estimator, or else a `Learner`. Each call
        unpickles a new one. That can run any code, so use only folders that you trust.

        Args:
            dataset: The dataset's name, as in `runs`.
            method: The method's name, as in `runs`.
            seed: The run's seed. It may be left out if the method ran once on that dataset.
        """
        position, run = self._run(dataset, method, seed)
        if pd.notna(run["error"]):
            raise ValueError(f"{method} on {dataset} has no model, since it failed: {run['error']}")
        content = self._results.model_file(position)
        if content is None:
            raise ValueError(
                f"the model of {method} on {dataset} was not kept; run with `keep_models=True`"
            )
        return _kept_models.load(content)

    def summary(self, metric: str | None = None, **options: "Unpack[ReportOptions]") -> str:
        """The tables and what the tests allow, as text."""
        return self._standings(metric, options).text(terminal_width())

    def latex(
        self,
        metric: str | None = None,
        table: str | None = None,
        *,
        methods: str | Iterable[str] | None = None,
        caption: str | None = None,
        deviations: bool = True,
        ranks: bool = True,
        **options: "Unpack[ReportOptions]",
    ) -> str:
        """The table of scores and ranks.

        Args:
            metric: What the cells hold. The default is the experiment's first metric.
            table: One of the experiment's `tables`, or listed values, or both, as in
                "Trees, label_budget=0.1". The default is the first.
            methods: The methods or sweeps to show, in order. They are ranked among themselves.
            caption: Plain text in place of the usual sentence. The notes on what was left out
                still stand below the table.
            deviations: Whether cells show the standard deviation over seeds.
            ranks: Whether cells show their rank.
        """
        standings = self._standings(metric, options)
        return latex_table(standings, table, methods, caption, deviations, ranks)

    def diagram(
        self,
        metric: str | None = None,
        table: str | None = None,
        *,
        methods: str | Iterable[str] | None = None,
        **options: "Unpack[ReportOptions]",
    ) -> Figure:
        """The critical-difference diagram or, with one dataset, the scores themselves.

        The arguments are those of `latex`. With `post_hoc="wilcoxon"`, the bars follow Wilcoxon's
        signed-rank test with Holm's correction, and not Nemenyi's test.
        """
        return Figure(*self._standings(metric, options).diagram(table, method_names(methods)))

    def protocol_latex(self, **options: "Unpack[ReportOptions]") -> str:
        """The whole protocol as paragraphs of LaTeX, which a report has in `protocol.tex`."""
        return self._standings(None, options).protocol_latex()

    def sweep_figure(
        self,
        name: str | None = None,
        metric: str | None = None,
        **options: "Unpack[ReportOptions]",
    ) -> Figure:
        """A sweep's scores on all the datasets, as an ablation shows them.

        Args:
            name: The sweep's name, as in the column `family` of `runs`. The default is the first.
            metric: What is drawn. The default is the experiment's first metric.
        """
        return Figure(*self._standings(metric, options).sweep_figure(name))

    def listed_figure(
        self,
        metric: str | None = None,
        table: str | None = None,
        *,
        dataset: str | None = None,
        **options: "Unpack[ReportOptions]",
    ) -> Figure:
        """The scores against a list of `delay`, `labelled`, `chunk` or `label_budget` values.

        Args:
            metric: What is drawn. The default is the experiment's first metric.
            table: One of the experiment's `tables`. With several lists, the values of the shorter
                ones follow, as in "Trees, delay=100". The default is the first.
            dataset: A dataset's plain name. The default is the mean over the datasets.
        """
        return Figure(*self._standings(metric, options).trend_figure(table, dataset))

    def listed_latex(
        self,
        metric: str | None = None,
        table: str | None = None,
        *,
        dataset: str | None = None,
        **options: "Unpack[ReportOptions]",
    ) -> str:
        """The numbers of `listed_figure` as a table, with the mean ranks."""
        return self._standings(metric, options).trend_latex(table, dataset)

    def trace_figure(
        self,
        name: str,
        dataset: str | None = None,
        *,
        methods: str | Iterable[str] | None = None,
        width: Literal["column", "page"] | None = None,
    ) -> Figure:
        """One of the `traces` along the stream, by its column `row`, with the change points.

        Args:
            name: The trace's name.
            dataset: The dataset's name. The default is the first that has the trace.
            methods: The methods or sweeps to show. The default is the best that have the trace.
            width: The room for the figure in a two-column paper.
        """
        choices = report_choices({"width": width})
        return Figure(*self._results.trace_figure(name, dataset, method_names(methods), choices))

    def write_report(
        self,
        folder: PathLike,
        metrics: str | Iterable[str] | None = None,
        **options: "Unpack[ReportOptions]",
    ) -> None:
        """Writes the Parquet tables, report.html, the LaTeX and the figures."""
        self._standings(metrics, options).write(_options.path("folder", folder))

    @cached_property
    def _ranks_and_tests(self) -> list[pd.DataFrame]:
        return [from_parquet(table) for table in self._standings().ranks_and_tests()]

    def _run(self, dataset: str, method: str, seed: int | None) -> tuple[int, "pd.Series[Any]"]:
        """Returns one run's position and row. The user may have changed the frame in `runs`."""
        runs = from_parquet(self._results.table("runs"))
        wanted: dict[str, object] = {"dataset": dataset, "method": method}
        wanted |= {} if seed is None else {"seed": _options.whole("seed", seed)}
        for column, value in wanted.items():
            known = runs[column].unique().tolist()
            if value not in known:
                raise ValueError(f"no run has the `{column}` {value!r:.80}; give one of {known}")
            runs = runs[runs[column] == value]
        if len(runs) > 1 and not runs["deterministic"].all():
            raise ValueError(f"{method} has several runs; give a `seed` of {runs['seed'].tolist()}")
        return int(runs.index[0]), runs.iloc[0]

    def _standings(
        self, metrics: str | Iterable[str] | None = None, options: ReportOptions | None = None
    ) -> _engine.Standings:
        names = [] if metrics is None else _options.texts("metric", metrics)
        return self._results.standings(names, report_choices(options or {}))

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        return self._standings().html()


def load(folder: PathLike) -> Results:
    """The results in a folder that `run` or the command wrote, in this or an earlier release."""
    path = _options.path("folder", folder).absolute()
    results = _engine.Results.load(path)
    warn(*results.warnings())
    return Results(results, path)
