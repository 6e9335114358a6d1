"""`merge` joins the runs of one Python method only if they come from the same code."""

from pathlib import Path

import pytest
import smile_bench as sb
from support import smile, write

PLUGIN = """
    import smile_bench as sb

    @sb.method
    class Mine:
        def __init__(self, schema, seed):
            pass

        def predict(self, x):
            return [{share}, 1]

        def learn(self, x, y, weight):
            pass

    @sb.detector
    class Watch:
        def update(self, value):
            return value > {share}
"""
FIRST = {"datasets": "sea(rows=20)", "seeds": [1, 2]}
OTHER_SEEDS = FIRST | {"seeds": [3, 4]}
OTHER_DATASET = FIRST | {"datasets": "sine(rows=20)"}

each_second_part = pytest.mark.parametrize(
    "second", [OTHER_SEEDS, OTHER_DATASET], ids=["other seeds", "another dataset"]
)


def run(out, share, spec, keys):
    write(f"{out}-code/mine.py", PLUGIN.format(share=share))
    methods = [{"name": "ours", "spec": spec}, "nb"]
    assert sb.run(**keys, methods=methods, plugins=f"{out}-code/mine.py", out=out).is_complete


@each_second_part
@pytest.mark.parametrize("spec", ["mine", "ob(base=mine, size=2)", "lb(detector=watch, size=2)"])
def test_runs_of_an_edited_method_are_refused(spec, second):
    run("one", 0.5, spec, FIRST)
    run("two", 2, spec, second)
    complaint = smile("merge", "one", "two", "--out", "merged", status=2).stderr
    assert "`ours`" in complaint and "other code" in complaint
    assert "`nb`" not in complaint
    assert not Path("merged/manifest.json").exists()


@each_second_part
def test_runs_of_an_unchanged_method_are_merged(second):
    run("one", 0.5, "mine", FIRST)
    run("two", 0.5, "mine", second)
    smile("merge", "one", "two", "--out", "merged")
    one, two, merged = (set(sb.load(out).runs["job_id"]) for out in ["one", "two", "merged"])
    assert merged == one | two and len(merged) == 8
