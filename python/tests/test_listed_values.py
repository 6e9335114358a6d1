"""Lists of the protocol's values."""

import datetime

import numpy as np
import pandas as pd
import pytest
import smile_bench as sb

KEYS = {"datasets": ["sea(rows=600)", "led(rows=600)"], "methods": ["nb", "no_change"]}


@pytest.fixture(scope="module")
def results():
    return sb.run(**KEYS, label_budget=np.array([0.5, 0.05]), seeds=[1, 2])


def test_each_value_has_the_ranks_and_the_table_of_a_run_of_its_own(results):
    alone = sb.run(**KEYS, label_budget=0.05, seeds=[1, 2])
    wanted = "metric == 'accuracy'"
    own = results.ranks.query(f"{wanted} and listed == 'label_budget=0.05'")
    assert own["mean_score"].tolist() == alone.ranks.query(wanted)["mean_score"].tolist()
    body = results.latex(table="label_budget=0.05").split("toprule")[1]
    assert body == alone.latex().split("toprule")[1]
    assert "With label\\_budget=0.5." in results.latex(caption="Mine")
    ranked = sb.rank(results)["listed"]["label_budget=0.05"]
    assert ranked["mean_scores"] == sb.rank(alone)["mean_scores"]


def test_the_figure_and_its_table_show_the_means_or_one_dataset(results):
    nb = results.runs.query("method == 'nb' and label_budget == 0.05")
    assert f"{100 * nb['accuracy'].mean():.2f}" in results.listed_latex()
    led = nb[nb["dataset"].str.startswith("led")]
    assert f"{100 * led['kappa'].mean():.2f}" in results.listed_latex("kappa", dataset="led")
    assert "mean over 2 datasets" in results.listed_figure().caption
    assert "on led, against the label budget" in results.listed_figure(dataset="led").caption
    with pytest.raises(ValueError, match="did you mean `led`"):
        results.listed_figure(dataset="lad")
    with pytest.raises(ValueError, match="no list of two or more values"):
        sb.run(**KEYS).listed_figure()


def test_a_list_of_delays_takes_durations_and_names_a_bad_item():
    times = pd.date_range("2024-01-01", periods=200, freq="h")
    frame = pd.DataFrame({"seen": times, "x": np.arange(200) % 7, "y": np.arange(200) % 2})
    dataset = {"source": frame, "name": "log", "time": "seen"}
    runs = sb.run(datasets=dataset, methods="nb", delay=[0, datetime.timedelta(hours=2), "1d"]).runs
    assert runs["dataset"].tolist() == ["log (delay=0)", "log (delay=2h)", "log (delay=1d)"]
    with pytest.raises(ValueError, match="`chunk` must be a whole number .*, not 0"):
        sb.run(**KEYS, chunk=[10, 0])
