import sys
import threading
from pathlib import Path

import numpy as np
import pytest
import smile_bench as sb
from river import naive_bayes
from sklearn.naive_bayes import GaussianNB
from smile_bench import _engine, _methods
from support import RBF, Centroid, Silent, python, smile, write

COUNTER = """
    import smile_bench as sb

    @sb.method
    class Counter:
        def __init__(self, schema, seed):
            self.seed, self.counts = seed, [0] * schema.classes

        def predict(self, x):
            return self.counts

        def learn(self, x, y, weight):
            self.counts[y] += weight
"""


def trained(learner, stream):
    for x, y in zip(stream.X, stream.y, strict=True):
        learner.predict(x)
        learner.learn(x, y, 1.0)
    return learner


@pytest.mark.parametrize("keys", [{}, {"out": "out"}, {"debug": True}])
def test_models_are_those_of_a_plain_loop(stream, keys):
    @sb.method
    class Local(Centroid):
        def rows(self):
            return 0

    members = dict(vars(Local))
    tuned = {"name": "tuned", "spec": "local", "tune": {"rate": [0.0, 0.3]}}
    methods = [Centroid, tuned, "ht", "ob(base=local, size=2)"]
    results = sb.run(
        datasets=RBF, methods=methods, seeds=[1, 2], warm_up=99, keep_models=True, **keys
    )
    for name, kind, rate in [("centroid", Centroid, 0.05), ("tuned", Local, 0.3)]:
        model = results.model("rbf", name, 2)
        assert type(model) is kind
        assert (model.centres == trained(kind(stream.schema, 2, rate), stream).centres).all()
    assert vars(Local) == members
    for spec, seed in [("ht", None), ("ob(base=local, size=2)", 2)]:
        model = results.model("rbf", spec, seed)
        expected = trained(sb.Learner(spec, stream.schema, 2), stream)
        assert type(model) is sb.Learner and model.schema == stream.schema
        assert (model.predict_many(stream.X) == expected.predict_many(stream.X)).all()


def test_a_librarys_model_is_its_estimator(stream):
    methods = [
        {"name": "river", "spec": naive_bayes.GaussianNB()},
        {"name": "sklearn", "spec": GaussianNB()},
    ]
    results = sb.run(datasets="sea(rows=50)", methods=methods, keep_models=True)
    river, sklearn = (results.model("sea", name) for name in ["river", "sklearn"])
    assert type(river) is naive_bayes.GaussianNB and sum(river.class_counts.values()) == 50
    assert type(sklearn) is GaussianNB and sklearn.class_count_.sum() == 50


def test_a_scripts_model_loads_in_another_process_with_or_without_its_class(stream):
    run = f"sb.run(datasets='{RBF}', methods='counter', keep_models=True, out='out')"
    write("script.py", f"{COUNTER}\n    print(type({run}.model('rbf', 'counter')) is Counter)")
    assert [python("script.py"), python("script.py")] == ["True", "True"]
    model = sb.load("out").model("rbf", "counter")
    assert model.predict(stream.X[0]) == np.bincount(stream.y).tolist()


def test_a_plugins_models_outlast_shards_a_merge_and_the_plugin(stream):
    write("lab/counters.py", COUNTER)
    grid = f"""
        plugins = ["counters.py"]
        seeds = [4, 5]
        datasets = [{{ source = "{RBF}" }}]
        methods = [{{ spec = "counter" }}, {{ name = "ob", spec = "ob(base=counter)" }}]
    """
    write("lab/grid.toml", grid)
    write("lab/predicting.toml", f"predictions = true\n{grid}")
    for shard in range(2):
        sb.run("lab/grid.toml", keep_models=True, out=f"shard{shard}", shard=(shard, 2))
    sb.run("lab/predicting.toml", out="predicting", only="counter")
    smile("merge", "predicting", "shard0", "shard1", "--out", "all")
    Path("lab/counters.py").unlink()

    results = sb.load("all")
    assert len(results.predictions(results.runs["job_id"][0])) == 600
    for seed in [4, 5]:
        model = results.model("rbf", "counter", seed)
        assert (model.seed, model.counts) == (seed, np.bincount(stream.y).tolist())
        assert results.model("rbf", "ob", seed).predict(stream.X[0]).sum() == pytest.approx(1)
    assert "counters" not in sys.modules and not _methods.registered()


def test_a_job_is_computed_again_only_for_a_model_that_it_lacks():
    class Locked(Silent):
        def __init__(self, schema, seed):
            self.rows, self.lock = 0, threading.Lock()

    def run(**keys):
        results = sb.run(datasets=RBF, methods=["nb", Locked], out="out", **keys)
        assert results.is_complete
        return results, list(results.runs["wall_seconds"])

    without, first = run()
    with pytest.raises(ValueError, match="keep_models=True"):
        without.model("rbf", "nb")
    with pytest.warns(sb.SmileWarning, match="model of locked .* cannot be kept: .*lock"):
        results, second = run(keep_models=True)
    assert set(first).isdisjoint(second) and run(keep_models=True)[1] == second
    with pytest.raises(ValueError, match="cannot pickle .*lock.*__getstate__"):
        results.model("rbf", "locked")

    file = next(one for one in Path("out/jobs").glob("*.model") if b'"nb' in one.read_bytes())
    file.write_bytes(file.read_bytes()[1:])
    with pytest.raises(OSError, match="delete it"):
        results.model("rbf", "nb")
    file.unlink()
    assert run(keep_models=True)[0].model("rbf", "nb").spec.startswith("nb")


def test_only_the_call_unpickles_and_its_errors_give_a_hint(monkeypatch):
    class Marking(Silent):
        def __setstate__(self, state):
            Path("unpickled").touch()

    class Failing(Silent):
        def learn(self, x, y, weight):
            raise KeyError

    keys = {"datasets": RBF, "methods": [Marking, Failing], "seeds": [1, 2], "keep_models": True}
    sb.run(**keys, out="out")
    results = sb.load("out")
    for arguments, hint in [
        (("sea", "marking", 1), r"`dataset` 'sea'; give one of \['rbf'\]"),
        (("rbf", "Marking", 1), r"give one of \['marking', 'failing'\]"),
        (("rbf", "marking", 3), r"`seed` 3; give one of \[1, 2\]"),
        (("rbf", "marking"), "give a `seed`"),
        (("rbf", "failing", 1), "since it failed: .*KeyError"),
    ]:
        with pytest.raises(ValueError, match=hint):
            results.model(*arguments)
    assert not Path("unpickled").exists()
    results.model("rbf", "marking", 1)
    assert Path("unpickled").exists()

    monkeypatch.setattr(_engine, "MODEL_FORMAT", 0)
    with pytest.raises(ValueError, match="format 1, .* upgrade smile-bench"):
        results.model("rbf", "marking", 1)
