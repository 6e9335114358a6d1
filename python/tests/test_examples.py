"""The examples and the manual's code run as they stand."""

import doctest
import itertools
import os
import re
import subprocess
from pathlib import Path

import pytest
import smile_bench as sb
from support import SMILE, data_dir, python, smile, write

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


def follow(page):
    """Runs a tutorial's shell blocks and then its Python blocks, and returns all its blocks."""
    blocks = {}
    for language, code in re.findall(r"```(\w+)\n(.*?)```", (ROOT / page).read_text(), re.DOTALL):
        blocks[language] = blocks.get(language, "") + code
    path = f"{SMILE.parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(["sh", "-ec", blocks.get("sh", "")], env=os.environ | {"PATH": path}, check=True)
    write("tutorial.py", shortened(blocks["python"]))
    python("tutorial.py")
    return blocks


@pytest.mark.real
def test_the_tutorial_on_the_paper_ends_in_a_plot():
    for name in ["insects-gradual", "electricity", "noaa"]:
        write_start_of(name)
    blocks = follow("docs/tutorial-paper.md")
    assert blocks["toml"] in Path("ablation.toml").read_text()
    assert sb.load("results/paper").is_complete and sb.load("results/ablation").is_complete
    assert "Accuracy by depth." in Path("layers.tex").read_text()
    named = re.findall(r"`(results/ablation/\S+)`", (ROOT / "docs/tutorial-paper.md").read_text())
    assert named and all(Path(file).stat().st_size for file in [*named, "ablation.pdf"])


@pytest.mark.real
def test_the_tutorial_on_a_method_ends_in_a_paper():
    write("paper.tex", follow("docs/tutorial-method.md")["latex"])
    results = sb.load("results/bagger")
    assert results.is_complete and set(results.ranks.query("metric == 'kappa'")["datasets"]) == {10}
    log = subprocess.run(["pdflatex", "-halt-on-error", "paper"], capture_output=True, check=True)
    assert b"Overfull" not in log.stdout


def write_start_of(stream):
    """A file that has a stream's very name is read in its place, which keeps a run short."""
    with (data_dir() / f"{stream}.csv").open() as rows:
        write(stream, "".join(itertools.islice(rows, 600)))


def test_every_link_in_the_manual_leads_to_a_file_and_a_heading():
    def prose(page):
        return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)

    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
            target = page.parent / file if file else page
            assert target.exists(), (page.name, file)
            headings = re.findall(r"^#+ (.*)", prose(target), re.MULTILINE) if anchor else [""]
            anchors = [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]
            assert anchor in anchors, (page.name, file, anchor)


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

    write_start_of("insects-gradual")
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
