"""Stored results are used for as long as the code that made them stands, and no longer."""

import os
import shutil
from pathlib import Path

import pytest
import smile_bench as sb
from support import python, smile, write

CLASS = """
    import dataclasses, enum, functools, typing
    from random import random
    from numpy.random import rand
    import numpy as np
    import smile_bench as sb
    import lib.near

    SHARES = {"first": np.array([0.25, 0.75]), "names": {"a", "b", "c"}}

    class Mode(enum.Enum):
        PLAIN = 1

    @dataclasses.dataclass
    class Settings:
        mode: Mode = Mode.PLAIN
        gain: float = 1.5

    @functools.cache
    def shares():
        return SHARES["first"]

    class Base(typing.Generic[typing.TypeVar("T")]):
        @functools.cached_property
        def floor(self):
            return 0.125

    @sb.method(depends="table.txt")
    class Mine(Base):
        def __init__(self, schema, seed):
            super().__init__()
            self.settings = Settings()

        def predict(self, x):
            from lazy import parts
            return shares() * self.settings.gain + self.floor + lib.near.BIAS + parts.LATE + random() * rand()

        def learn(self, x, y, weight):
            pass
"""
RUN = """
    run = sb.run(datasets="sea(rows=20)", methods="mine", out="out").runs.iloc[0]
    print(run["job_id"], run["log_loss"], run["wall_seconds"])
"""


@pytest.fixture
def project():
    write("lib/near.py", "from .far import BIAS")
    write("lib/far.py", "BIAS = 0.1")
    write("lazy/__init__.py", "")
    write("lazy/parts.py", "LATE = 0.2")
    write("table.txt", "1")


def edit(path, old, new):
    """Edits a file and keeps its time and size, so that Python's bytecode cache misses the edit."""
    before, text = os.stat(path), Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_a_scripts_class_is_stale_after_any_edit_that_reaches_it_and_after_no_other(project):
    write("script.py", CLASS + RUN)
    seen = [python("script.py")]
    shutil.rmtree("out")
    seen, earlier = [python("script.py")], seen[0]
    assert seen[0].split()[:2] == earlier.split()[:2]
    write("script.py", "\n    UNUSED = 1  # moves every line\n" + CLASS + RUN)
    write("lib/unused.py", "")
    assert python("script.py") == seen[0]
    edits = [
        ("script.py", "0.75", "0.85"),
        ("script.py", "1.5", "2.5"),
        ("script.py", "0.125", "0.5"),
    ]
    edits += [("lib/far.py", "0.1", "0.7"), ("lazy/parts.py", "0.2", "0.9")]
    for change in edits:
        edit(*change)
        seen.append(python("script.py"))
    ids, losses, _ = zip(*map(str.split, seen), strict=True)
    assert len(set(ids)) == len(set(losses)) == len(seen)
    edit("table.txt", "1", "2")
    assert python("script.py").split()[0] not in ids


def test_a_plugin_and_its_imports_are_read_anew_by_each_run(project):
    write("mine.py", CLASS)

    def run():
        runs = sb.run(datasets="sea(rows=20)", methods="mine", plugins=["mine.py"], out="out").runs
        return tuple(runs.iloc[0][["job_id", "log_loss", "wall_seconds"]])

    seen = [run()]
    assert run() == seen[0]
    for change in [
        ("mine.py", "0.75", "0.85"),
        ("lib/far.py", "0.1", "0.7"),
        ("lazy/parts.py", "0.2", "0.9"),
    ]:
        edit(*change)
        seen.append(run())
    ids, losses, _ = zip(*seen, strict=True)
    assert len(set(ids)) == len(set(losses)) == len(seen)


def test_an_edit_during_the_run_reaches_no_job(project):
    write(
        "mine.py",
        CLASS.replace("pass", "open('lazy/parts.py', 'w').write('LATE = 9')").replace(
            "random()", "0"
        ),
    )
    runs = sb.run(
        datasets="sea(rows=20)", methods="mine", plugins="mine.py", seeds=[1, 2], threads=1
    ).runs
    assert runs["log_loss"][0] == runs["log_loss"][1]


@pytest.mark.parametrize("file", ["table.txt", "site/theirs-1.dist-info/RECORD"])
def test_no_job_is_stored_once_a_file_that_workers_read_has_changed(project, monkeypatch, file):
    write("site/theirs.py", "")
    write("site/theirs-1.dist-info/METADATA", "Name: theirs\nVersion: 1")
    write("site/theirs-1.dist-info/RECORD", "theirs.py,,\ntheirs-1.dist-info/RECORD,,\n")
    monkeypatch.syspath_prepend("site")
    editing = CLASS.replace("pass", f"open({file!r}, 'a').write('more,,\\n')")
    write("mine.py", editing.replace("import lib.near", "import lib.near, theirs"))
    grid = {"datasets": "sea(rows=900)", "methods": "mine", "plugins": "mine.py", "seeds": [1, 2]}
    during, after = sb.run(**grid, out="out", threads=1, checkpoint_every=1e-6).runs["error"]
    assert f"{file} has changed while the job ran" in during
    assert f"{file} has changed since the run began" in after
    assert not list(Path("out").glob("checkpoints/*"))


def test_an_import_that_cannot_be_followed_fails_until_depends_lists_it(project):
    hidden = CLASS.replace("from lazy import parts", "parts = __import__('PARTS'.lower())")
    write("parts.py", "LATE = 1")
    write("mine.py", hidden)
    grid = {"datasets": "sea(rows=20)", "methods": "mine", "plugins": "mine.py"}
    with pytest.warns(sb.SmileWarning, match=r"add depends=\[.*parts.py"):
        assert not sb.run(**grid).is_complete
    write("mine.py", hidden.replace("table.txt", "parts.py"))
    assert sb.run(**grid).is_complete


def test_the_version_of_an_imported_library_counts(project, monkeypatch):
    write("mine.py", CLASS.replace("import lib.near", "import lib.near, theirs"))
    write("site/theirs.py", "")
    write("site/theirs-1.dist-info/top_level.txt", "theirs")
    monkeypatch.syspath_prepend("site")
    ids = set()
    for version in ["1.0", "1.1"]:
        write("site/theirs-1.dist-info/METADATA", f"Name: theirs\nVersion: {version}")
        ids.add(
            sb.run(datasets="sea(rows=20)", methods="mine", plugins="mine.py").runs["job_id"][0]
        )
    assert len(ids) == 2


def test_the_command_runs_plugins_in_shards_and_writes_them_into_slurm_scripts(project):
    write("mine.py", CLASS)
    write(
        "grid.toml",
        """
        plugins = ["mine.py"]
        seeds = [1, 2]
        datasets = [{ source = "sea(rows=50)", delay = 3 }]
        methods = [{ spec = "mine" }, { spec = "ob(base=mine, size=2)" }]
    """,
    )
    os.mkdir("elsewhere")
    os.chdir("elsewhere")
    for shard in ["0/2", "1/2"]:
        assert "2 to run" in smile("run", "../grid.toml", "--shard", shard).stderr
    smile("report", "results/grid")
    stored = sb.load("results/grid").runs
    assert sb.run("../grid.toml", out="results/grid").runs.equals(stored)
    assert "mine" in smile("methods", "mine", "--plugin", "../mine.py").stdout
    assert "mine" in smile("eval", "sea(rows=9)", "-m", "mine", "--plugin", "../mine.py").stdout
    smile("slurm", "../grid.toml", "--shards", "2")
    assert " -m smile_bench " in Path("results/grid/slurm/shards.sbatch").read_text()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("def f(:", "SyntaxError"),
        ("\n1 / 0", "line 2"),
        ("x = 1", "has no method"),
        (None, "check the path"),
    ],
)
def test_a_bad_plugin_is_named(text, words):
    if text:
        write("bad.py", text)
    complaint = smile("methods", "--plugin", "bad.py", status=2).stderr
    assert "bad.py" in complaint and words in complaint
