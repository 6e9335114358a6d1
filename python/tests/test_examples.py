"""The examples and the manual's code run as they stand."""

import doctest
import itertools
import re
from pathlib import Path

import pytest
import smile_bench as sb
from support import data_dir, python, smile, write

ROOT = Path(__file__).parents[2]


def test_the_script_runs_and_is_a_plugin():
    example = ROOT / "examples/own_method.py"
    assert "Mean rank" in python(example)
    assert "rate = 0.05" in smile("methods", "centroid", "--plugin", example).stdout


def run_example_of(page):
    """Runs the page's first example."""
    code, *_ = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    write("example.py", shortened(code))
    return python("example.py")


def shortened(code):
    return re.sub(r"rows=\d+", "rows=600", code)


def test_the_readme_and_the_page_on_parts_run():
    assert "\\toprule" in run_example_of("README.md")
    assert run_example_of("docs/python-parts.md") == ""


PARTS = [sb.Learner, sb.Pool, sb.Detector, sb.DetectorPool]


@pytest.mark.parametrize(
    "public", [sb, sb.Schema, sb.read, sb.Classifier, sb.river.Classifier, *PARTS]
)
def test_the_docstrings_examples_hold(public):
    examples = doctest.DocTestParser().get_doctest(public.__doc__, {"sb": sb}, "", None, None)
    outcome = doctest.DocTestRunner().run(examples)
    assert outcome.attempted and not outcome.failed


@pytest.mark.real
def test_the_notebook_shows_a_trace_alarms_a_sweep_and_a_table():
    import nbclient
    import nbformat

    # A file that has a stream's very name is read in its place, which keeps the run short.
    with (data_dir() / "insects-gradual.csv").open() as rows:
        write("insects-gradual", "".join(itertools.islice(rows, 600)))
    notebook = nbformat.read(ROOT / "examples/own_method.ipynb", as_version=4)
    for cell in notebook.cells:
        cell.source = (
            shortened(cell.source).replace("width=1000", "width=100").replace("1, 2, 3]", "1]")
        )
    nbclient.execute(notebook)
    shown = [cell.outputs for cell in notebook.cells if cell.get("outputs")]
    (progress, *_, results), (trace,), (alarms,), (*_, sweep), (table,) = shown
    assert "<progress" in progress.data["text/html"] and "<svg" in results.data["text/html"]
    assert "competence" in trace.data["image/svg+xml"] and "ARF" in alarms.data["image/svg+xml"]
    assert "base.grace_period" in sweep.data["text/html"] and "\\toprule" in table.text
    stored = sb.load("results/experts")
    assert stored.is_complete

    nbclient.execute(notebook)
    assert sb.load("results/experts").runs.equals(stored.runs)
