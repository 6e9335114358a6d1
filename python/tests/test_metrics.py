"""Metrics that are written in Python."""

import os
import signal
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import smile_bench as sb
from river import evaluate, linear_model, metrics, utils
from sklearn.metrics import log_loss
from support import RBF, Centroid, Silent, smile, write


def run(listed, **keys):
    return sb.run(**{"datasets": RBF, "methods": "nb", "metrics": listed} | keys)


def declared(function, name="mine", higher_is_better=False):
    return sb.metric(function, name=name, higher_is_better=higher_is_better)


def stored_jobs(folder="out"):
    return {file: file.stat().st_mtime_ns for file in Path(folder).glob("jobs/*.jsonl")}


def test_a_function_scores_every_kind_of_method_and_has_a_curve_and_ranks():
    @sb.metric(higher_is_better=False)
    def vandal(labels, predicted, probabilities):
        score = np.mean(labels != predicted)
        labels[:] = predicted[:] = 0
        return score

    @sb.metric(higher_is_better=False)
    def squares(probabilities, labels):
        probabilities[np.arange(len(labels)), labels] -= 1
        return (probabilities**2).sum(axis=1).mean()

    program = 'external(command=[sh, -c, "yes 1 | head -600 > $1"], depends=[])'
    methods = ["nb", Centroid, Silent, program]
    results = run(["vandal", squares], methods=methods, warm_up=70, window=200, out="out")
    for table, prefix in [(results.runs, ""), (results.curves, "window_")]:
        assert np.allclose(table[prefix + "vandal"], 1 - table[prefix + "accuracy"])
        assert np.allclose(table[prefix + "squares"], table[prefix + "brier"], equal_nan=True)
    assert list(results.runs["squares"].isna()) == [False, False, False, True]
    assert len(results.curves) == 12

    latex = sb.load("out").latex()
    assert r"\caption{vandal, with the rank" in latex and "Lower is better." in latex
    assert "squares" in smile("report", "out", "--metric", "squares").stdout
    ranks = results.ranks[results.ranks["metric"] == "vandal"].set_index("method")["mean_rank"]
    assert ranks.idxmin() == results.runs.set_index("method")["accuracy"].idxmax()


def test_the_first_metric_tunes_on_the_rows_whose_labels_have_arrived():
    error = declared(lambda labels, predicted: np.mean(labels != predicted))
    methods = {"spec": "knn", "tune": {"k": [1, 5, 40]}}
    own, builtin = (
        run(first, methods=methods, warm_up=200, delay=30, labelled=0.5).tuning
        for first in (error, "accuracy")
    )
    assert np.allclose(own["score"], 1 - builtin["score"]) and own["score"].nunique() > 1
    assert list(own["chosen"]) == list(builtin["chosen"])


def test_random_numbers_and_globals_do_not_depend_on_seeds_threads_or_other_metrics():
    calls = []
    draw = declared(lambda labels: calls.append(1) or len(calls) + np.random.rand())
    other = declared(lambda labels: np.random.rand(), "other")
    one = run(draw, methods=["nb", "ht"], threads=1).runs
    two = run([other, draw], methods=["ht", "nb"], seeds=[7], threads=2).runs
    assert len({*one["mine"], *two["mine"]}) == 1


def test_a_metrics_time_is_not_the_methods():
    slow = declared(lambda labels: time.sleep(0.4) or 1)
    runs = run(slow, time_limit=0.3).runs
    assert runs["mine"][0] == 1 and runs["wall_seconds"][0] < 0.3


def test_rivers_metrics_are_those_of_its_own_loop():
    stream = sb.read("sea(rows=500)")
    frame = pd.DataFrame(stream.X / 10, columns=list("abc"))
    rows = list(zip(frame.to_dict("records"), map(bool, stream.y), strict=True))

    class Misses(metrics.base.ClassificationMetric):
        bigger_is_better = False

        def get(self):
            return 1 - self.cm.total_true_positives / self.cm.total_weight

    listed = {
        "Misses": Misses(),
        "MCC": metrics.MCC(),
        "ROCAUC": metrics.ROCAUC(),
        "LogLoss": metrics.LogLoss(),
        "CrossEntropy": metrics.CrossEntropy(),
        "FBeta_beta_2": metrics.FBeta(beta=2),
        "FBeta_beta_0_5": metrics.FBeta(beta=0.5),
        "MacroF1": metrics.MacroF1(),
    }
    model = linear_model.LogisticRegression()
    first_window = evaluate.progressive_val_score(rows[:300], model.clone(), metrics.MCC()).get()
    # These calls update the metrics, which the run must then take fresh.
    for metric in listed.values():
        evaluate.progressive_val_score(rows, model.clone(), metric)
    dataset = frame.assign(y=stream.y.astype(bool))
    results = run([*listed.values(), "mcc"], datasets=dataset, methods=model, window=300)
    for name, metric in listed.items():
        assert results.runs[name][0] == pytest.approx(metric.get(), abs=1e-12), name
    assert results.curves["window_MCC"][0] == pytest.approx(first_window)
    for name, label in [("LogLoss", "River LogLoss"), ("Misses", "Misses")]:
        latex = results.latex(name)
        assert f"{{{label}, with the rank" in latex and "Lower is better." in latex
    assert "River MCC" in results.latex("MCC") and "River" not in results.latex("mcc")


def test_rivers_metrics_get_the_datas_labels_and_the_right_positive_class():
    stream = sb.read("sea(rows=300)")
    source = stream.X, np.array(["ant", "bee"])[stream.y]
    only_bee = metrics.MultiFBeta(betas={"ant": 1, "bee": 1}, weights={"ant": 0, "bee": 1})
    listed = [metrics.F1(pos_val="ant") + metrics.F1(), only_bee, metrics.LogLoss]
    results = run(listed, datasets=source, predictions=True, out="out")
    ant, bee = results.classes["f1"]
    found = results.runs.iloc[0]
    assert list(found[["F1_pos_val_ant", "F1_pos_val_True", "MultiFBeta"]]) == pytest.approx(
        [ant, bee, bee]
    )
    rows = results.predictions(found["job_id"])
    assert found["LogLoss"] == pytest.approx(log_loss(rows["label"], rows["p_bee"]), rel=0.01)


def test_only_an_edit_of_a_listed_metric_or_of_what_it_reads_computes_jobs_again():
    def scaled(factor):
        return declared(lambda labels: factor * float(Path("cost.txt").read_text()))

    def score(listed):
        before = stored_jobs()
        runs = run(listed, out="out").runs
        return stored_jobs() != before, runs["mine"][0] if "mine" in runs else None

    write("cost.txt", "1")
    assert score(scaled(2)) == (True, 2)
    assert score(scaled(2)) == (False, 2)
    assert score(scaled(3)) == (True, 3)
    scaled(4)
    assert score("accuracy") == (False, None)
    assert score(declared(lambda labels: 0, "other")) == (True, None)
    write("cost.txt", "10")
    with pytest.warns(sb.SmileWarning, match="cost.txt"):
        assert score(scaled(3)) == (True, 30)


PLUGIN = """
import smile_bench as sb

@sb.metric(higher_is_better=True)
def hits(labels, predicted):
    import helper
    return helper.FACTOR * (labels == predicted).sum()

@sb.metric(higher_is_better=True)
def unlisted(labels):
    raise NotImplementedError
"""


def test_a_plugins_metric_runs_in_shards_and_two_versions_do_not_merge():
    write("mine.py", PLUGIN)
    write("helper.py", "FACTOR = 2")
    grid = f"""
    plugins = ["mine.py"]
    metrics = ["hits"]
    datasets = [{{ source = "{RBF}" }}]
    methods = [{{ spec = "nb" }}, {{ spec = "ht" }}]
    """
    write("grid.toml", grid)
    smile("run", "grid.toml", "--shard", "0/2", "--out", "a")
    sb.run("grid.toml", shard="1/2", out="b")
    smile("merge", "a", "b", "--out", "both")
    runs = sb.load("both").runs
    assert len(runs) == 2 and list(runs["hits"]) == list(2 * runs["correct"])
    table = smile("eval", RBF, "-m", "nb", "--plugin", "mine.py", "--metric", "hits").stdout
    assert f"{runs['hits'][0]:.4f}" in table

    write("helper.py", "FACTOR = 30")
    sb.run("grid.toml", shard="1/2", out="b")
    refusal = smile("merge", "a", "b", "--out", "mixed", status=2).stderr
    assert "the metric `hits` has other code" in refusal


def test_an_interrupted_job_resumes_with_the_same_scores():
    class Interrupting(Centroid):
        rows = 0

        def learn(self, x, y, weight):
            super().learn(x, y, weight)
            self.rows += 1
            # Neither way to a file is seen as a read of the job.
            if self.rows == 1:
                os.system("echo >> starts")
            if self.rows == 100 and os.system("mkdir interrupted 2> /dev/null") == 0:
                os.kill(parent, signal.SIGINT)
                time.sleep(0.4)

    parent = os.getpid()
    mine = declared(lambda labels, probabilities: probabilities[:, 1] @ labels)
    keys = {"methods": Interrupting, "window": 70, "warm_up": 20, "delay": 5}
    with pytest.raises(KeyboardInterrupt):
        run(mine, out="out", **keys)
    resumed = run(mine, out="out", **keys)
    assert Path("starts").read_text() == "\n"
    whole = run(mine, **keys)
    assert resumed.runs["mine"][0] == whole.runs["mine"][0]
    assert list(resumed.curves["window_mine"]) == list(whole.curves["window_mine"])


def test_a_metric_that_is_undefined_is_null_and_the_report_says_so():
    listed = [declared(lambda labels: np.nan), declared(lambda labels: None, "none")]
    results = run(["accuracy", *listed], out="out")
    assert results.is_complete and results.runs[["mine", "none"]].isna().all(axis=None)
    assert "no finite number came from mine and none: nb" in Path("out/summary.md").read_text()


def test_a_metric_takes_the_column_of_a_built_in_one_with_a_warning():
    with pytest.warns(sb.SmileWarning, match="`mcc` takes the column"):
        results = run(declared(lambda labels: 7, "mcc"))
    assert [results.runs["mcc"][0], results.curves["window_mcc"][0]] == [7, 7]


def test_a_fault_in_a_metric_fails_the_job_and_names_the_metric():
    faults = [
        (lambda labels: 1 / 0, ["ZeroDivisionError", "test_metrics.py", "1 / 0"]),
        (lambda labels: 1 / (len(labels) - 200), ["ZeroDivisionError"]),
        (lambda labels: labels, ["it returned array(", "return one number"]),
        (lambda labels: "0.5", ["it returned '0.5'"]),
        (lambda labels: os._exit(3), ["exit status: 3"]),
    ]
    for fault, words in faults:
        with pytest.warns(sb.SmileWarning):
            error = run(["accuracy", declared(fault)], window=400).runs["error"][0]
        assert error.startswith("the metric `mine` could not be scored")
        assert all(word in error for word in words), error
    with pytest.warns(sb.SmileWarning, match="`F1` .* `pos_val` names the label 'cat'"):
        run(metrics.F1(pos_val="cat"), datasets="sea(rows=50)")


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_mistaken_metric_is_refused_before_any_job():
    def plain(labels, predicted):
        return 0

    mistakes = [
        (lambda: run(plain), "'plain', which is not declared as a metric"),
        (lambda: sb.metric(plain), "which way `plain` is better"),
        (lambda: declared(plain, higher_is_better="no"), "must be True or False"),
        (lambda: sb.metric(lambda labels: 0, higher_is_better=True), "give `name`"),
        (lambda: declared(lambda y_true, y_pred: 0), r"this one is `<lambda>\(y_true, y_pred\)"),
        (lambda: declared(lambda predicted, y, p: 0), "takes any of `labels`"),
        (lambda: declared(plain, "accuracy"), "give yours another `name`"),
        (lambda: run(declared(plain, "seed")), "another column named `seed`"),
        (lambda: run(declared(plain, "cpu_seconds")), "another column named `cpu_seconds`"),
        (lambda: run([declared(plain), declared(lambda labels: 1)]), "two metrics named `mine`"),
        (lambda: run(metrics.MCC()), "`MCC` takes only two classes, and rbf.* has 3"),
        (lambda: run({"mcc": declared(plain)}), "`metrics` takes a list"),
        (lambda: run(metrics.MAE()), "MAE is not one of River's metrics for classifiers"),
        (lambda: run(utils.Rolling(metrics.Accuracy(), 10)), "Rolling is not one of"),
        (lambda: run(metrics.ConfusionMatrix()), "gives no single score"),
    ]
    for mistake, message in mistakes:
        with pytest.raises((TypeError, ValueError), match=message):
            mistake()
