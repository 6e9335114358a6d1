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


def test_the_readme_runs():
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    write("readme.py", re.sub(r"rows=\d+", "rows=600", code))
    assert "\\toprule" in python("readme.py")


@pytest.mark.parametrize("public", [sb, sb.Schema, sb.read, sb.Classifier, sb.river.Classifier])
def test_the_docstrings_examples_hold(public):
    examples = doctest.DocTestParser().get_doctest(public.__doc__, {"sb": sb}, "", None, None)
    outcome = doctest.DocTestRunner().run(examples)
    assert outcome.attempted and not outcome.failed


@pytest.mark.real
def test_the_notebook_ends_in_a_diagram_and_a_table():
    import nbclient
    import nbformat

    # A file that has a stream's very name is read in its place, which keeps the run short.
    for name in ["electricity", "insects-gradual", "noaa"]:
        with (data_dir() / f"{name}.csv").open() as rows:
            write(name, "".join(itertools.islice(rows, 2300)))
    notebook = nbformat.read(ROOT / "examples/own_method.ipynb", as_version=4)
    nbclient.execute(notebook)
    shown = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    pages = [output["data"].get("text/html", "") for output in shown if "data" in output]
    assert "<progress" in pages[0] and "<table" in pages[1] and "<svg" in pages[1]
    assert "image/svg+xml" in shown[-2]["data"] and "\\toprule" in shown[-1]["text"]
    stored = sb.load("results/prototypes")
    assert stored.is_complete

    nbclient.execute(notebook)
    assert sb.load("results/prototypes").runs.equals(stored.runs)
