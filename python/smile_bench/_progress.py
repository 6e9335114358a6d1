"""Shows how far a run is: bars in a notebook, a line on a terminal, and nothing in a log."""

import html
import importlib
import shutil
import sys
import time
from typing import TYPE_CHECKING, Any

from ._warnings import warn

if TYPE_CHECKING:
    from ._engine import _Status

_EVERY_SECONDS = 0.25
_MAX_BARS = 12


class Progress:
    def __init__(self, is_wanted: bool) -> None:
        shell = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
        self._in_notebook = is_wanted and hasattr(shell, "kernel")
        is_terminal = sys.stderr is not None and sys.stderr.isatty()
        self._on_terminal = is_wanted and not self._in_notebook and is_terminal
        self._began = self._drawn = time.monotonic()
        self._jobs_began: float | None = None
        self._display: Any = None
        self._line = ""

    def show(self, status: "_Status") -> None:
        """Updates the display, and issues the run's new warnings."""
        if status["warnings"]:
            self._write_line("")
            warn(*status["warnings"])
        if status["stage"] is None:
            self._jobs_began = self._jobs_began or time.monotonic()
        if time.monotonic() - self._drawn < _EVERY_SECONDS:
            return
        self._drawn = time.monotonic()
        text = status["stage"] or _counts(status) + self._time_left(status["share"])
        self._write_line(f"{status['share']:4.0%} {text}")
        self._draw([(text, status["share"]), *status["running"][:_MAX_BARS]])

    def close(self, status: "_Status", ending: str) -> None:
        self._write_line("")
        if self._display or ending == "Done":
            took = _duration(time.monotonic() - self._began)
            share = status["share"] if status["pending"] else 1
            self._draw([(f"{ending} after {took}: {_counts(status)}", share)])

    def _time_left(self, share: float) -> str:
        if not share or self._jobs_began is None:
            return ""
        spent = time.monotonic() - self._jobs_began
        return f", about {_duration(spent * (1 - share) / share)} left"

    def _write_line(self, line: str) -> None:
        if self._on_terminal and (line or self._line):
            line = line[: shutil.get_terminal_size().columns - 1]
            print(f"\r{line:{len(self._line) or 1}}\r{line}", end="", file=sys.stderr, flush=True)
            self._line = line

    def _draw(self, bars: list[tuple[str, float]]) -> None:
        if not self._in_notebook:
            return
        rows = (
            f'<div><progress value="{share:.3f}"></progress> {html.escape(text)}</div>'
            for text, share in bars
        )
        page = f'<div class="mathjax_ignore tex2jax_ignore">{"".join(rows)}</div>'
        bundle = {"text/html": page, "text/plain": bars[0][0]}
        if self._display is None:
            display = importlib.import_module("IPython.display").display
            self._display = display(bundle, raw=True, display_id=True)
        else:
            self._display.update(bundle, raw=True)


def _counts(status: "_Status") -> str:
    text = f"{status['finished'] + status['failed']} of {status['pending']} jobs"
    text += f", {status['failed']} failed" if status["failed"] else ""
    return text + (f", {status['stored']} more already stored" if status["stored"] else "")


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, seconds):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
