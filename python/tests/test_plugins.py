"""A file gives the same jobs whether it is imported or listed as a plugin."""

import json
import math
import shutil
import textwrap
from pathlib import Path

import pandas as pd
import pytest
import smile_bench as sb
from smile_bench import _format_1, _methods, _plugins, _shipping
from support import Silent, python, smile, write

CLASS = """
    class {name}:
        def __init__(self, schema, seed):
            pass

        def predict(self, x):
            return [{vote}, 1]

        def learn(self, x, y, weight):
            pass
"""
METHOD = "\n    import smile_bench as sb\n    @sb.method" + CLASS
MINE = f"""
    import importlib
    import smile_bench as sb
    from lib import shares

    extra = importlib.import_module("EXTRA".lower())

    @sb.method(depends=["./extra.py", "table.txt"]){CLASS.format(name="Mine", vote="shares.FIRST")}

    @sb.detector(depends="./extra.py")
    class Streak:
        mistakes = 0

        def update(self, value):
            self.mistakes = self.mistakes + 1 if value else 0
            return self.mistakes == 2
"""
REGISTERING = """
    import sys
    sys.path.append("lib")
    import smile_bench as sb
    from river import naive_bayes
    import helper

    sb.method(helper.Plain)
    sb.method(name="river_nb")(naive_bayes.GaussianNB())

    if __name__ == "__main__":
        helper.configure(1)
"""
MAKING = f"""
    import smile_bench as sb

    def make(share):{textwrap.indent(CLASS.format(name="Made", vote="share"), "    ")}
        return Made

    sb.method(make(0.5))
"""
HELPER = f"""
    import smile_bench as sb

    SETTINGS = {{"share": 0.25}}

    def configure(share):
        SETTINGS["share"] = share

    def provide(function):
        configure(function())
    {CLASS.format(name="Plain", vote="SETTINGS['share']")}
    @sb.method{CLASS.format(name="Decorated", vote=2)}
"""


@pytest.fixture
def project():
    write("project/helper.py", HELPER)
    write("project/lib/shares.py", "FIRST = 0.75")
    write("project/extra.py", "")
    write("project/table.txt", "1")


def jobs(runs):
    """Each run's id, score and time. The time differs if a job is computed again."""
    assert (runs["status"] == "ok").all(), list(runs["error"])
    return runs[["job_id", "log_loss", "wall_seconds"]].to_numpy().tolist()


def run_imported(methods, out):
    write(
        "project/script.py",
        f"""
        import mine, smile_bench as sb
        sb.run(datasets="sea(rows=30)", methods={methods}, out={out!r})
        """,
    )
    python("project/script.py")
    return jobs(sb.load(out).runs)


def run_plugin(methods, plugins="project/mine.py", out=None):
    return jobs(sb.run(datasets="sea(rows=30)", methods=methods, plugins=plugins, out=out).runs)


@pytest.mark.parametrize(
    ("text", "methods"),
    [
        (MINE, ["mine", "reset(detector=streak)", "reset(base=mine, detector=streak)"]),
        (REGISTERING, ["plain", "decorated", "river_nb"]),
        (MAKING, ["made"]),
    ],
    ids=["defined in the file", "registered by the file", "made by a function"],
)
def test_an_import_and_a_plugin_share_their_jobs(project, text, methods):
    write("project/mine.py", text)
    imported = run_imported(methods, "imported")
    assert run_plugin(methods, out="imported") == imported

    shutil.copytree("project", "copy")
    specs = ", ".join(f'{{ spec = "{spec}" }}' for spec in methods)
    grid = f"datasets = [{{ source = 'sea(rows=30)' }}]\nmethods = [{specs}]"
    write("grids/grid.toml", f"plugins = ['../copy/mine.py']\n{grid}")
    smile("run", "grids/grid.toml", "--out", "plugin")
    plugin = jobs(sb.load("plugin").runs)
    assert [job[:2] for job in plugin] == [job[:2] for job in imported]
    assert run_imported(methods, "plugin") == plugin
    smile("merge", "imported", "plugin", "--out", "merged")


def test_a_listed_class_and_the_plugin_flag_give_the_same_job(project):
    write("project/mine.py", MINE)
    [[job_id, *_]] = run_imported("[mine.Mine]", "out")
    done = smile("eval", "sea(rows=30)", "-m", "mine", "--plugin", "project/mine.py", "--json")
    assert json.loads(done.stdout)["job_id"] == job_id


@pytest.mark.parametrize(
    "change",
    [
        "helper.SETTINGS['share'] = {}",
        "helper.SETTINGS.update(share={})",
        "unused = helper.configure({})",
        "@helper.provide\ndef share(): return {}",
        "import changing",
    ],
)
def test_what_a_plugin_changes_in_another_module_reaches_the_job_and_its_id(project, change):
    def run(share):
        write("project/changing.py", f"import helper\nhelper.configure({share})")
        text = f"import helper, smile_bench as sb\n{change.format(share)}\nsb.method(helper.Plain)"
        write("project/mine.py", text)
        return run_plugin("plain")[0]

    one, other = run(3), run(4)
    assert one[0] != other[0] and one[1] != other[1]


def test_a_plugin_that_must_be_run_is_run_once_for_a_job(project):
    changing = """
    import helper, smile_bench as sb
    helper.SETTINGS["share"] *= 4
    sb.method(helper.Plain)
    """
    write("project/mine.py", changing + "@sb.method" + CLASS.format(name="Even", vote=1))
    pools = [f"smile(pool={pool}, layers=1, combine=sum)" for pool in ["[even, plain]", "[even]"]]
    both, even = run_plugin(pools)
    assert both[1] == even[1]


def test_a_module_that_a_plugin_imports_by_a_computed_name_counts_without_depends(project):
    write("project/mine.py", MINE.replace('"./extra.py", ', ""))
    [[before, *_]] = run_plugin("mine")
    write("project/extra.py", "EDITED = True")
    assert run_plugin("mine")[0][0] != before


def test_plugins_with_one_file_name_keep_their_jobs_and_can_share_a_pool():
    write("a/mine.py", METHOD.format(name="First", vote=3))
    write("b/mine.py", METHOD.format(name="Second", vote="1 / 3"))
    alone = run_plugin("second", "b/mine.py", "out")
    methods = ["second", "smile(pool=[first, second], layers=1, combine=sum)"]
    second, pool = run_plugin(methods, ["a/mine.py", "b/mine.py"], "out")
    assert [second] == alone
    assert pool[1] == pytest.approx(math.log(2))


def test_a_pool_is_refused_if_its_members_import_different_modules_of_one_name():
    for folder, name, vote in [("a", "First", 3), ("b", "Second", 4)]:
        write(f"{folder}/util.py", f"VOTE = {vote}")
        write(
            f"{folder}/{name}.py", "\n    import util" + METHOD.format(name=name, vote="util.VOTE")
        )
    plugins = ["--plugin", "a/First.py", "--plugin", "b/Second.py"]
    pool = ["eval", "sea(rows=30)", "-m", "smile(pool=[first, second])", *plugins]
    message = smile(*pool, status=1).stderr
    assert "two different modules named `util`" in message
    assert "a/util.py" in message and "b/util.py" in message

    smile("eval", "sea(rows=30)", "-m", "first", "-m", "second", *plugins)
    shutil.copy("a/util.py", "b/util.py")
    smile(*pool)


@pytest.mark.parametrize("file", ["random.py", "numpy.py", "v1.2.py", "site-packages/mine.py"])
def test_a_plugin_that_no_import_could_reach_runs_and_counts_whole(file):
    def run(vote):
        write(f"plugins/{file}", METHOD.format(name="Mine", vote=vote))
        return run_plugin("mine", f"plugins/{file}")[0]

    one, other = run(2), run(3)
    assert one[0] != other[0] and one[1] != other[1]


# The second release gave these digests for the files in `fixtures/plugin`. Those files
# import no library, so the digests depend on no version of one, nor on that of Python.
AS_PLUGIN = {
    "mine": "53be6d9f7c58e175f482f935b03a9d7b5a6934070eed000ffd4d55b09aec3688",
    "detector streak": "50922b58cbcc74cf8d3ed0f5d31c3d478afab26e745095a18d70f02f62867307",
}
IMPORTED = {
    "mine": "e794ef3f5bfff04c9de4045e247c203a74e8dab3ceb7b94dd60ab67e93996bda",
    "detector streak": "25f60ee9931b6c25a1c9133c5330c8aecddc20f2e375c406e1d555bdaaee84c3",
}


def test_digests_are_those_of_the_second_release():
    definitions = _plugins.load([Path(__file__).parent / "fixtures/plugin/mine.py"])
    assert {one.key: _shipping.pack(one).digest for one in definitions} == IMPORTED
    assert {one.key: _format_1.former_digest(one) for one in definitions} == AS_PLUGIN


def test_there_is_no_former_digest_where_it_has_not_changed():
    write("random.py", METHOD.format(name="Mine", vote=1))
    [whole_plugin] = _plugins.load([Path("random.py")])
    assert _format_1.former_digest(whole_plugin) is None
    assert _format_1.former_digest(_methods.define(Silent)) is None


def test_the_jobs_that_the_second_release_stored_for_a_plugin_are_not_computed_again():
    shutil.copytree(Path(__file__).parent / "fixtures/plugin", "project")
    stored = jobs(pd.read_parquet("project/runs.parquet"))
    # One job holds `nb`, whose revision has been raised since.
    log = smile("run", "project/grid.toml", "--out", "project/results").stderr
    assert " 1 to run" in log and "[1/1] reset(base=nb" in log
    now = jobs(sb.load("project/results").runs)
    assert [job[1] for job in now] == [job[1] for job in stored]
    assert [job[2] for job in now[::2]] == [job[2] for job in stored[::2]]
