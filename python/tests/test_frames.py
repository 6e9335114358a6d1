"""Frames serve as datasets, and results come back as frames."""

import json
import warnings
from datetime import timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import smile_bench as sb
from smile_bench._frames import from_parquet
from support import RBF, smile


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"size": rng.normal(size=60), "colour": rng.choice(["red", "blue", "tan"], 60)}
    )
    frame["species"] = rng.choice(["ant", "bee", None], 60)
    frame.loc[::7, "size"] = np.nan
    return frame


def read(source, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        stream = sb.read(source, name="traps", **options)
    return stream.X.tobytes(), list(stream.y), stream.schema, [str(one.message) for one in caught]


def test_every_kind_of_frame_gives_a_files_rows_and_warnings(frame):
    frame.to_csv("traps.csv", index=False)
    expected = read("traps.csv", scale="minmax")
    assert len(expected[3]) == 1
    X, y = frame.drop(columns="species"), frame["species"]
    sources = [
        frame,
        frame.convert_dtypes(),
        frame.astype({"colour": "category"}),
        frame.astype(object),
    ]
    sources += [pl.from_pandas(frame), pa.table(frame), pa.table(frame).to_batches()[0]]
    sources += [(X, y), (X, y.tolist()), (pl.from_pandas(X), pl.from_pandas(y)), (X, pa.array(y))]
    for source in sources:
        assert read(source, scale="minmax") == expected, source


@pytest.mark.parametrize("labels", [["AS", "EU", "NA"], ["1.1", "1.10", "2"], [" a", "A", "a"]])
def test_strings_are_literal_in_every_kind_of_frame(labels):
    frame = pd.DataFrame({"x": np.arange(30) / 7, "site": labels * 10, "kind": labels * 10})
    frame.to_parquet("kinds.parquet")
    pair = (frame[["x", "site"]], frame["kind"].to_numpy())
    for source in [frame, frame.astype("category"), pl.from_pandas(frame), pair, "kinds.parquet"]:
        stream = sb.read(source)
        assert (stream.classes, list(stream.y)) == (labels, [0, 1, 2] * 10)
        assert list(stream.schema.categories[1]) == labels


def test_a_doubt_stops_reading_and_running_until_a_keyword_settles_it():
    X = np.linspace(0, 1, 60, dtype=np.float32).reshape(30, 2)
    X[3, 1] = -999.9
    pair = (X, np.arange(30) % 2)
    for call in [sb.read, lambda source: sb.run(datasets=[source], methods="nb")]:
        with pytest.raises(ValueError, match=r'`missing=\["-999.9"\]`.*`numeric=\["2"\]`'):
            call(pair)
    assert np.isnan(sb.read(pair, missing=["-999.9"]).X[3, 1])
    assert sb.read(pair, numeric=["2"]).X[3, 1] == X[3, 1]


def test_arrays_are_the_stream_that_they_came_from(stream):
    sources = [RBF, (stream.X, stream.y), (np.asfortranarray(stream.X), stream.y[:, None])]
    sources += [(stream.X.tolist(), stream.y.astype(float)), np.c_[stream.X, stream.y]]
    runs = sb.run(datasets=sources, methods="ht").runs
    assert list(runs["dataset"]) == ["rbf", "frame", "frame 2", "frame 3", "frame 4"]
    assert runs["job_id"].nunique() == 1


def test_an_integer_categorical_is_nominal_in_a_frame_and_in_its_file():
    frame = pd.DataFrame({"site": pd.Categorical([30, 10, 20, 10]), "class": [0, 1, 0, 1]})
    frame.to_parquet("sites.parquet")
    for source in [frame, "sites.parquet"]:
        assert sb.read(source).schema.categories == (("10", "20", "30"),)


def test_the_results_are_the_folders_tables_with_or_without_one():
    grid = {
        "datasets": [RBF, "sea(rows=600)", "led(rows=600)"],
        "methods": ["nb", "ht", "smile_ga(population=3)"],
    }
    kept, unkept = sb.run(**grid, out="out"), sb.run(**grid)
    assert [path.name for path in Path().iterdir()] == ["out"]
    for name in [
        "runs",
        "curves",
        "ranks",
        "tests",
        "confusion",
        "classes",
        "drifts",
        "alarms",
        "tuning",
        "ga",
    ]:
        file = pd.read_parquet(f"out/{name}.parquet")
        pd.testing.assert_frame_equal(getattr(kept, name), file)
        pd.testing.assert_frame_equal(getattr(sb.load("out"), name), file)
    assert unkept.curves.equals(kept.curves) and unkept.traces.keys() == kept.traces.keys() != set()
    assert unkept.latex() == Path("out/tables/accuracy.tex").read_text()
    unkept.diagram().save("diagram.pdf")
    assert Path("diagram.pdf").read_bytes() in [
        file.read_bytes() for file in Path("out/figures").glob("*.pdf")
    ]
    unkept.write_report("later", "kappa", width="column")
    assert "{table}" in Path("later/tables/kappa.tex").read_text()


def test_a_name_stays_text_in_a_notebook():
    methods = [{"spec": "nb", "name": "<script>&"}, "ht", "majority"]
    page = sb.run(datasets=[RBF, "sea(rows=600)", "led(rows=600)"], methods=methods)._repr_html_()
    assert "<script>" not in page and "&lt;script&gt;&amp;" in page and "<svg" in page


def test_rank_gives_what_the_command_gives():
    rng = np.random.default_rng(0)
    wide = pd.DataFrame(rng.random((8, 3)), index=list("abcdefgh"), columns=["x", "y", "z"])
    wide.to_csv("scores.csv")
    expected = json.loads(
        smile("rank", "scores.csv", "--json", "--lower-is-better", "--alpha", "0.1").stdout
    )
    assert expected["mean_ranks"] == wide.rank(axis=1).mean().to_dict()
    for table in [wide, wide.reset_index(), pl.from_pandas(wide.reset_index()), "scores.csv"]:
        assert sb.rank(table, lower_is_better=True, alpha=0.1) == expected
    long = wide.stack().rename_axis(["dataset", "method"]).reset_index(name="loss")
    pivot = long.pivot_table(index="dataset", columns="method")
    for table in [long, long[::-1], pivot, wide.reset_index(drop=True)]:
        assert sb.rank(table, lower_is_better=True)["mean_ranks"] == expected["mean_ranks"]


def test_rank_takes_the_direction_from_the_metrics_name_or_from_a_keyword():
    runs = pd.DataFrame({"dataset": list("xxyy"), "method": list("abab"), "rmse": [1.0, 2, 3, 4]})
    unknown = runs.rename(columns={"rmse": "foo"})
    for known, other in [
        (runs, unknown),
        [table.pivot_table(index="dataset", columns="method") for table in (runs, unknown)],
    ]:
        ranking = sb.rank(known)
        assert ranking["methods"] == ["a", "b"] and not ranking.ranks["higher_is_better"].any()
        with pytest.raises(ValueError, match="`higher_is_better=True` or `lower_is_better=True`"):
            sb.rank(other)
        assert sb.rank(other, higher_is_better=True)["methods"] == ["b", "a"]
        assert sb.rank(other, higher_is_better=False)["methods"] == ["a", "b"]
    with pytest.raises(ValueError, match="not both"):
        sb.rank(runs, higher_is_better=True, lower_is_better=True)


def test_slices_and_shuffles_of_one_frame_count_once():
    rng = np.random.default_rng(0)
    one, other = (
        pd.DataFrame({"x": rng.random(200), "y": rng.integers(2, size=200)}) for _ in "ab"
    )
    frames = {"all": one, "head": one[:90], "mixed": one.sample(frac=1), "other": other}
    datasets = [{"name": name, "source": frame} for name, frame in frames.items()]
    results = sb.run(datasets=datasets, methods=["nb", "majority"])
    assert results.ranks["datasets"][0] == 2
    assert sb.rank(results.runs)["copies"] == [["all", "head", "mixed"]]


def run(**keys):
    return sb.run(**{"datasets": "sea(rows=50)", "methods": "nb"} | keys)


X = np.ones((4, 2))
BAD_INPUT = [
    (lambda: sb.run(methods="nb"), TypeError, "`datasets` is missing"),
    (lambda: sb.run("none.toml"), ValueError, "cannot read none.toml"),
    (lambda: sb.run("grid.toml", delay=1), TypeError, "`delay` cannot go with"),
    (lambda: run(sedes=[1]), ValueError, "did you mean `seeds`"),
    (lambda: run(seeds=3), ValueError, "`seeds` must be a list"),
    (lambda: run(seeds=[2**70]), ValueError, "`seeds`"),
    (lambda: run(delay=-1), ValueError, "`delay` must be"),
    (lambda: run(threads=0), ValueError, "`threads`"),
    (lambda: run(threads="2"), TypeError, "`threads`"),
    (lambda: run(shard=(2, 2)), ValueError, "`shard`"),
    (lambda: run(out=3), TypeError, "`out` must be a path"),
    (lambda: run(methods="htt"), ValueError, "did you mean `ht`"),
    (lambda: run(methods=[3]), TypeError, "a method must be"),
    (lambda: run(methods={"spec": "ht", "sweep": {"delta": [len]}}), TypeError, "`delta` takes"),
    (lambda: run(metrics=[len]), TypeError, "`metrics` lists .len., which is not declared"),
    (lambda: run(window=0), ValueError, "^`window` must be a whole number from 1 .*, not 0$"),
    (lambda: run(delay=timedelta(minutes=10)), ValueError, "`time`"),
    (lambda: run(delay=np.timedelta64("NaT", "s")), ValueError, "^`delay` needs a duration"),
    (lambda: run(delay=[np.timedelta64(1, "M")]), ValueError, "^`delay` needs a duration"),
    (lambda: run(window=pd.Timedelta("1h")), TypeError, "^`window` takes no duration"),
    (lambda: run(warm_up=np.timedelta64(5, "ns")), TypeError, "^`warm_up` takes no duration"),
    (lambda: sb.read("sea", limit=np.array(5, "m8[ns]")), TypeError, "^`limit` takes no duration"),
    (
        lambda: run(datasets={"source": "sea", "change_points": np.array([5], "M8[ns]")}),
        TypeError,
        "^`change_points` takes numbers",
    ),
    (lambda: run(time_limit=timedelta(minutes=-2)), ValueError, "^`time_limit` .*, not -120"),
    (lambda: run(control="mb"), ValueError, "^`control`: the experiment has no method named"),
    (lambda: run(methods=["nb", "ht(delt=1)"]), ValueError, r"^`methods\[1\]`: `ht` has no"),
    (
        lambda: run(datasets={"source": "sea", "limit": 0.5}),
        ValueError,
        r"^`datasets\[0\]`: `limit`",
    ),
    (lambda: run(datasets={"source": "sea", "limt": 1}), ValueError, "did you mean `limit`"),
    (lambda: sb.read("sea", scale="unit"), ValueError, "^`scale` must be .*, not `unit`$"),
    (lambda: run(datasets="electricity", data_dir="."), FileNotFoundError, "`skip_missing`"),
    (lambda: run(datasets=[3]), TypeError, "`source` must be"),
    (lambda: run(datasets=(X, [0, 1])), ValueError, "`X` has 4 rows and `y` has 2"),
    (lambda: run(datasets=(X, np.ones(4)[:0])), ValueError, "`y` has 0"),
    (lambda: run(datasets=[(X, X)]), ValueError, "`y` has the shape"),
    (lambda: run(datasets=[(X[0], [0, 1])]), ValueError, "`X` has the shape"),
    (lambda: run(datasets=pl.DataFrame(X).lazy()), TypeError, "collect"),
    (lambda: sb.read(pd.DataFrame(X, columns=["a", "a"])), ValueError, "two columns named `a`"),
    (lambda: sb.read(pd.DataFrame(X), target="b"), ValueError, "^frame: `target` `b` does not"),
    (lambda: sb.read(pd.DataFrame()), ValueError, "^frame"),
    (lambda: sb.read("sea", delay=1), TypeError, "`delay` has no effect"),
    (lambda: sb.load("nowhere"), OSError, "nowhere"),
    (lambda: sb.rank(pd.DataFrame({"a": ["x"]})), ValueError, "^`table`"),
    (lambda: run().latex("acuracy"), ValueError, "did you mean `accuracy`"),
    (lambda: run().latex(alpha=2), ValueError, "`alpha` must be"),
    (lambda: run().latex(alpah=2), TypeError, "`alpah`"),
    (lambda: run().diagram(), ValueError, "no diagram"),
]


@pytest.mark.parametrize(("call", "kind", "words"), BAD_INPUT, ids=[case[2] for case in BAD_INPUT])
def test_bad_input_names_the_argument(call, kind, words):
    with pytest.raises(kind, match=words) as raised:
        call()
    assert " | " not in str(raised.value) and " = " not in str(raised.value)


def test_labels_come_from_a_second_file_and_a_tables_columns_can_be_named(tmp_path):
    (tmp_path / "y.txt").write_text("newt\ntoad\nnewt\n")
    stream = sb.read(pd.DataFrame({"x": [0.5, 1.5, 2.5]}), labels=tmp_path / "y.txt")
    assert (stream.X.shape, stream.classes, list(stream.y)) == ((3, 1), ["newt", "toad"], [0, 1, 0])

    runs = pd.DataFrame({"site": list("xxyy"), "rule": list("abab"), "score": [2.0, 1, 4, 3]})
    ranking = sb.rank(runs, dataset_column="site", method_column="rule")
    assert ranking["mean_ranks"] == {"a": 1, "b": 2}
    (tmp_path / "scores.csv").write_text("set:a:b\nx:2,500:1,250\ny:4,500:3,250\n")
    ranking = sb.rank(tmp_path / "scores.csv", separator=":", decimal="comma")
    assert list(ranking.ranks["mean_score"]) == [3.5, 2.25]


def test_the_readers_hints_are_keywords_and_leave_the_users_text_alone(tmp_path):
    path = tmp_path / "data.csv"
    path.write_text("oops,2.5,7\n1.5,3.5,0\n2.5,4.5,1\n")
    with pytest.raises(ValueError, match="say `header=True` or `header=False`"):
        sb.read(path)
    path.write_text("a;y\n1,250;p\n2,500;q\n")
    with pytest.raises(ValueError, match='say `decimal="comma"` or `decimal="point"`'):
        sb.read(path)
    path.write_text("x,y\n1,a\n2,b\n--target,a\n")
    with pytest.raises(ValueError, match=r"`--target` is not a number.* with `missing`"):
        sb.read(path)


def test_arrow_reads_a_table_without_holding_pythons_bytes(frame, monkeypatch):
    """A thread of Arrow's that lets go of them while Python exits aborts the process."""
    content, read_table = bytearray(frame.to_parquet()), pq.read_table

    def read_without_content(source):
        # This raises a BufferError while Arrow holds the bytes.
        content.clear()
        return read_table(source)

    monkeypatch.setattr(pq, "read_table", read_without_content)
    pd.testing.assert_frame_equal(from_parquet(content), frame)
    assert not content
