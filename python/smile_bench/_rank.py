"""Ranks and tests on anyone's table of scores."""

import json
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from . import _engine, _frames, _options
from ._figure import Figure
from ._keys import plain
from ._options import PathLike
from ._results import (
    ReportOptions,
    Results,
    latex_table,
    method_names,
    report_choices,
    terminal_width,
)
from ._warnings import warn

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Ranking(dict[str, Any]):
    """What `smile rank --json` prints, such as `["mean_ranks"]` and `["friedman"]["p"]`.

    In a notebook it shows as the table and the critical-difference diagram.
    """

    __module__ = "smile_bench"

    def __init__(self, standings: _engine.Standings) -> None:
        super().__init__(json.loads(standings.json()))
        self._standings = standings
        ranks, tests = map(_frames.from_parquet, standings.ranks_and_tests())
        self.ranks = ranks
        """A row for each method."""
        self.tests = tests
        """A row for each test and pair of methods."""

    def summary(self) -> str:
        """The table and what the tests allow, as text."""
        return self._standings.text(terminal_width())

    def latex(
        self,
        *,
        methods: str | Iterable[str] | None = None,
        caption: str | None = None,
        deviations: bool = True,
        ranks: bool = True,
    ) -> str:
        """The table of scores and ranks. The arguments are those of `Results.latex`."""
        return latex_table(self._standings, None, methods, caption, deviations, ranks)

    def diagram(self, *, methods: str | Iterable[str] | None = None) -> Figure:
        """The critical-difference diagram, of all the methods or of those that are named."""
        return Figure(*self._standings.diagram(None, method_names(methods)))

    def write_report(self, folder: PathLike) -> None:
        """Writes report.html, the LaTeX, the CSV and the diagram."""
        path = _options.path("folder", folder)
        if (path / "runs.parquet").exists():
            raise ValueError(f"`folder` {path} holds an experiment's own report; choose another")
        self._standings.write(path)

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        return self._standings.html()


def rank(
    table: Any,
    /,
    *,
    metric: str | None = None,
    dataset_column: str | None = None,
    method_column: str | None = None,
    lower_is_better: bool = False,
    higher_is_better: bool | None = None,
    transpose: bool = False,
    ignore: str | Iterable[str] = (),
    keep: str | Iterable[str] = (),
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    skip_lines: int | None = None,
    **options: "Unpack[ReportOptions]",
) -> Ranking:
    """Ranks the methods in a table of scores, and tests the differences.

    Args:
        table: A frame, a file, a results folder or `Results`. It has a row for each dataset, named
            by the index or the first column, and a column for each method; or a row for each run,
            with columns such as `dataset` and `method`.
        metric: The column of scores, where there is a row for each run.
        dataset_column: The column of datasets there, if its name is not a usual one.
        method_column: The column of methods there.
        lower_is_better: The scores are errors, times or other costs.
        higher_is_better: The scores are accuracies or the like. With neither of the two, their
            name decides, and an unknown name is refused.
        transpose: The rows are methods, and the columns are datasets.
        ignore: Methods, datasets or columns to leave out.
        keep: Columns or rows to take as they stand, though they look like summaries, steps or
            copies.
        separator: What stands between the cells of a text file, if the guess is wrong.
        decimal: Its decimal mark, "point" or "comma".
        encoding: Its encoding, such as "shift_jis".
        skip_lines: The number of lines above its table.
        **options: `control`, `post_hoc`, `alpha`, `rope`, `decimals` and `width`, as for
            `smile rank`.
    """
    is_higher = higher_is_better is not None and _options.flag("higher_is_better", higher_is_better)
    is_lower = _options.flag("lower_is_better", lower_is_better)
    table, score_name = _without_shared_headings(table)
    reading = plain(
        {
            "metric": metric,
            "dataset_column": dataset_column,
            "method_column": method_column,
            "lower_is_better": is_lower or (higher_is_better is not None and not is_higher),
            "higher_is_better": is_higher,
            "score_name": score_name,
            "transpose": _options.flag("transpose", transpose),
            "ignore": _options.texts("ignore", ignore),
            "keep": _options.texts("keep", keep),
            "separator": separator,
            "decimal": decimal,
            "encoding": encoding,
            "skip_lines": skip_lines,
        }
    )
    with tempfile.TemporaryDirectory(prefix="smile-frames-") as scratch:
        file = Path(scratch) / "table.parquet"
        if not _frames.is_text(table):
            _frames.write(_frames.as_table("table", _with_names_first(table)), file)
        path = _options.path("table", table) if _frames.is_text(table) else file
        try:
            standings, warnings = _engine.Standings.of_table(path, reading, report_choices(options))
        except ValueError as error:
            raise ValueError(str(error).replace(str(file), "`table`")) from None
    warn(*(warning.replace(str(file), "`table`") for warning in warnings))
    return Ranking(standings)


def _without_shared_headings(table: Any) -> tuple[Any, str | None]:
    """Takes off the headings above all of a frame's columns, by which a pivot names its metric."""
    headings = []
    while isinstance(table, pd.DataFrame) and table.columns.nlevels > 1:
        top = table.columns.get_level_values(0)
        if top.nunique() != 1:
            break
        headings.append(str(top[0]))
        table = table.droplevel(0, axis="columns")
    return table, " ".join(headings) or None


def _with_names_first(table: Any) -> Any:
    if isinstance(table, Results):
        return table.runs
    if not isinstance(table, pd.DataFrame):
        return table
    is_counter = table.index.names == [None] and pd.api.types.is_integer_dtype(table.index)
    has_names = not all(map(pd.api.types.is_float_dtype, table.dtypes))
    return table.reset_index(drop=is_counter and has_names)
