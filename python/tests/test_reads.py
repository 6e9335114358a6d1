"""A stored result is used only while the variables and files that its job read are the same."""

import os
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest
import smile_bench as sb
from support import smile, write

PLUGIN = """
    import glob, logging, os, runpy, sqlite3, subprocess, tempfile
    from pathlib import Path
    import numpy as np
    import pyarrow.csv, pyarrow.parquet
    import smile_bench as sb

    def attempt(work):
        try:
            return work()
        except OSError:
            return 1

    def scratch():
        with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile():
            Path(folder, "own").write_text("1")
            Path(folder, "own").read_text()
        os.makedirs("logs", exist_ok=True)
        logging.FileHandler("logs/log").stream.write("more")
        np.save("logs/own.npy", np.random.default_rng().random())
        pyarrow.parquet.write_table(pyarrow.table(dict(x=[os.getpid()])), "logs/own.parquet")
        import theirs
        return np.load("logs/own.npy") * 0 + theirs.look()

    WAYS = dict(
        variable=lambda: os.environ.get("SHARE", 1),
        variables=lambda: 1 + sum(name.startswith("SHARE") for name in os.environ),
        text=lambda: Path("text").read_text(),
        beside=lambda: Path(__file__).with_name("beside").read_text(),
        numpy=lambda: np.loadtxt("numpy"),
        missing=lambda: attempt(lambda: open("missing").read()),
        probed=lambda: 1 + Path("probed").exists(),
        listed=lambda: len(glob.glob("listed/*")),
        code=lambda: runpy.run_path("settings.py")["SHARE"],
        csv=lambda: pyarrow.csv.read_csv("table.csv")["x"][0].as_py(),
        dataset=lambda: pyarrow.parquet.read_table("dataset")["x"][0].as_py(),
        sqlite=lambda: sqlite3.connect("db").execute("pragma user_version").fetchone()[0],
        program=lambda: subprocess.check_output(["cat", "printed"]),
        scratch=scratch,
    )

    @sb.method
    class Reader:
        def __init__(self, schema, seed, way: str = "text"):
            self.vote = [1, float(WAYS[way]())]
        def predict(self, x): return self.vote
        def learn(self, x, y, weight): pass
"""
FILES = ["text", "beside", "numpy", "printed"]


def set_inputs(share):
    for file in FILES:
        write(file, str(share))
    write(f"listed/{share}", "")
    write("settings.py", f"SHARE = {share}")
    write("table.csv", f"x\n{share}")
    Path("dataset").mkdir(exist_ok=True)
    pd.DataFrame({"x": [share]}).to_parquet("dataset/part.parquet")
    with closing(sqlite3.connect("db")) as database:
        database.execute(f"pragma user_version = {share}")


def run(ways, plugin="mine.py", **keys):
    methods = [{"spec": f"reader(way={way})", "name": way} for way in ways]
    keys = {"datasets": "sea(rows=20)", "out": "out"} | keys
    runs = sb.run(methods=methods, plugins=plugin, **keys).runs
    assert runs["error"].isna().all(), list(runs["error"].dropna())
    return runs.set_index("method")[["log_loss", "wall_seconds"]]


@pytest.fixture(autouse=True)
def project(in_own_folder, monkeypatch):
    write("mine.py", PLUGIN)
    write(
        "site-packages/theirs.py", "import os\nlook = lambda: len(os.getenv('THEIRS', '')) * 0 + 1"
    )
    monkeypatch.syspath_prepend("site-packages")
    set_inputs(1)


@pytest.mark.skipif(sys.platform == "win32", reason="there is no `cat`")
def test_every_way_of_reading_counts_and_what_a_job_writes_does_not(monkeypatch):
    ways = ["variable", "variables", "text", "beside", "numpy", "missing", "probed", "listed"]
    ways += ["code", "csv", "dataset", "sqlite", "program", "scratch"]
    first = run(ways)
    monkeypatch.setenv("SLURM_JOB_ID", "7")
    os.utime("text")
    assert run(ways).equals(first)

    set_inputs(2)
    write("missing", "2")
    write("probed", "")
    monkeypatch.setenv("SHARE", "2.0000000")
    monkeypatch.setenv("THEIRS", "x")
    with pytest.warns(sb.SmileWarning, match="variable has 1 stored result.*variable SHARE"):
        second = run(ways)
    assert second.loc["scratch"].equals(first.loc["scratch"])
    expected = run(["text"], out=None)["log_loss"]["text"]
    assert second["log_loss"].drop("scratch").to_dict() == dict.fromkeys(ways[:-1], expected)
    assert expected != first["log_loss"]["text"]
    stored = "".join(file.read_text() for file in Path("out/jobs").iterdir())
    assert "2.0000000" not in stored and str(Path.cwd()) not in stored


def test_a_copied_project_keeps_its_results_and_is_judged_by_its_own_files(tmp_path_factory):
    first = run(["text", "beside"])
    os.chdir(shutil.copytree(".", tmp_path_factory.mktemp("elsewhere") / "copy"))
    write("beside", "2")
    assert list(run(["text", "beside"])["wall_seconds"] == first["wall_seconds"]) == [True, False]


def test_reads_at_import_and_in_a_failed_trial_count(monkeypatch):
    write("mine.py", PLUGIN.replace("    WAYS =", "    os.getenv('EARLY')\n    WAYS ="))
    os.remove("numpy")
    method = {"spec": "reader", "tune": {"way": ["text", "numpy"]}}
    grid = {"datasets": "sea(rows=20)", "warm_up": 10, "methods": [method], "plugins": "mine.py"}
    assert list(sb.run(**grid, out="out").tuning["error"].isna()) == [True, False]
    write("numpy", "2")
    assert sb.run(**grid, out="out").tuning["error"].isna().all()
    monkeypatch.setenv("EARLY", "1")
    with pytest.warns(sb.SmileWarning, match="variable EARLY"):
        sb.run(**grid, out="out")


def test_only_a_run_outdates_a_result_and_two_versions_do_not_merge():
    write("grid.toml", 'plugins = ["mine.py"]\n[[datasets]]\nsource = "sea(rows=20)"\n')
    with open("grid.toml", "a") as grid:
        grid.write('[[methods]]\nspec = "reader"\nname = "text"')
    run(["text"])
    write("text", "2")
    assert "0 already done" in smile("run", "grid.toml", "--out", "out", "--dry-run").stderr
    assert sb.load("out").is_complete
    run(["text"], out="other", seeds=[2])
    refusal = smile("merge", "out", "other", "--out", "all", status=2).stderr
    assert "reads the file text, which differed" in refusal
