"""River datasets, iterables of pairs and functions of a seed serve as datasets."""

import functools
import itertools

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import smile_bench as sb
from river import datasets
from river.datasets import synth
from smile_bench import _pairs
from support import smile


def contents(source, **options):
    stream = sb.read(source, **options)
    return stream.X.tobytes(), list(stream.y), stream.schema


def frame_of(pairs):
    rows, labels = zip(*pairs, strict=True)
    return pd.DataFrame(list(rows)), list(labels)


def noise(seed, rows=60):
    rng = np.random.default_rng(seed)
    for row in range(rows):
        yield rng.random(3), row % 2


def endless():
    return (({"x": row / 7}, row % 2) for row in itertools.count())


def job_ids(datasets, **keys):
    return list(sb.run(datasets=datasets, methods="nb", **keys).runs["job_id"])


@pytest.mark.parametrize("kind", [datasets.Phishing, datasets.ImageSegments])
def test_a_river_dataset_is_its_frame(kind):
    options = {"limit": 300, "scale": "minmax", "shuffle": 2, "ignore": [2]}
    expected = contents(frame_of(kind()), **options)
    for source in [kind(), kind().take(300), list(kind()), lambda seed: kind()]:
        assert contents(source, **options) == expected


def test_pairs_are_told_from_rows_and_from_lists_of_datasets():
    X, y = (np.array(part) for part in zip(*noise(1), strict=True))

    def refilled():
        row = np.empty(3)
        for row[:], label in noise(1):
            yield row, label

    pairs = list(zip(X.tolist(), y.tolist(), strict=True))
    (expected,) = job_ids((X, y))
    for source in [pairs, tuple(pairs), iter(pairs), zip(X, y, strict=True), refilled(), noise]:
        assert job_ids(source) == [expected]
    for two in [
        (pairs, pairs[:]),
        [(X, pa.array(y)), np.c_[X, y].tolist()],
        iter([pairs, noise(1)]),
    ]:
        assert job_ids(two) == [expected] * 2


def test_default_names_come_from_classes_and_functions():
    phishing = datasets.Phishing()
    sources = [phishing, synth.SEA(seed=1), functools.partial(synth.SEA, variant=2), noise(2)]
    sources += [lambda s: noise(s), phishing.take(70)]
    listed = [{"source": source, "limit": 50} for source in sources]
    listed += [{"source": phishing, "limit": 50, "delay": 5}]
    names = ["Phishing", "SEA", "SEA 2", "noise", "stream", "stream 2", "Phishing (delay=5)"]
    assert list(sb.run(datasets=listed, methods="nb").runs["dataset"]) == names


@pytest.mark.parametrize("chunk", [8, 200_000])
def test_ragged_dictionaries_are_read_as_their_frame(chunk, monkeypatch):
    monkeypatch.setattr(_pairs, "_CHUNK_VALUES", chunk)
    rows = [{"size": row % 5, "mixed": row % 3, "unset": None} for row in range(20)]
    rows += [
        {"flag": row % 2 == 0, "mixed": "red", "size": row / 7, "unset": 0.5} for row in range(9)
    ]
    rows += [{"late": row / 3, "mixed": "tan"} for row in range(9)]
    pairs = [(row, ["ant", "bee"][at % 2]) for at, row in enumerate(rows)]
    expected = contents(frame_of(pairs), nominal="mixed")
    with pytest.warns(sb.SmileWarning, match='absent="zero"'):
        assert contents(pairs, nominal="mixed") == expected
    assert contents(pairs, nominal="mixed", absent="missing") == expected
    zeros = {"size": 0, "mixed": 0, "unset": 0, "flag": False, "late": 0}
    filled = frame_of((zeros | x, y) for x, y in pairs)
    assert contents(pairs, nominal="mixed", absent="zero") == contents(filled, nominal="mixed")


def test_river_downloads_nothing_when_offline(monkeypatch, tmp_path):
    monkeypatch.setenv("RIVER_DATA", str(tmp_path))
    monkeypatch.setattr(datasets.Elec2, "download", lambda *_, **__: pytest.fail("it downloads"))
    with pytest.raises(FileNotFoundError, match="River has not downloaded Elec2"):
        sb.read(datasets.Elec2())


def test_a_sparse_river_datasets_absent_keys_are_zeros():
    class Words(datasets.base.Dataset):
        def __iter__(self):
            return iter([({"a": 2}, True), ({"b": 3}, False)])

    words = Words(datasets.base.BINARY_CLF, n_features=2, sparse=True)
    assert sb.read(words).X.tolist() == [[2, 0], [0, 3]]


def test_a_limit_counts_the_labelled_rows_of_an_endless_source():
    pairs = (({"x": row / 7}, [None, "a", "?", "b"][row % 4]) for row in itertools.count())
    with pytest.warns(sb.SmileWarning, match="no label"):
        stream = sb.read(pairs, limit=1e2, missing=["?"])
    assert stream.X[:, 0].tolist() == [row / 7 for row in range(1, 200, 2)]
    with pytest.raises(ValueError, match="first rows were read already"):
        sb.read(pairs, limit=100)


def test_a_function_is_called_for_each_seed_and_only_other_rows_are_computed_again():
    methods = ["nb", {"spec": "majority", "seeds": [7]}]

    def run(source):
        dataset = {"name": "d", "source": source, "vary": True, "change_points": [30]}
        return sb.run(datasets=[dataset], methods=methods, seeds=[1, 2], out="out")

    first = run(noise)
    assert list(first.drifts["change_point"]) == [30] * 3
    alone = [sb.run(datasets=noise(seed), methods="nb").runs for seed in (1, 2, 7)]
    assert list(first.runs["data_sha256"]) == [runs["data_sha256"][0] for runs in alone]
    assert list(first.runs["log_loss"][:2]) == [runs["log_loss"][0] for runs in alone[:2]]
    edited = run(lambda seed: noise(9 if seed == 2 else seed)).runs
    for column in ["job_id", "wall_seconds"]:
        assert list(edited[column] == first.runs[column]) == [True, False, True]


def test_a_function_may_name_its_source_and_folders_of_other_seeds_merge():
    def sea(seed):
        return f"sea(rows=80, seed={seed})"

    listed = [{"source": source, "vary": True} for source in (sea, noise)]
    listed += [{"source": list(noise(1)), "vary": True, "shuffle": 1}]
    for seed in (3, 4):
        sb.run(datasets=listed, methods="nb", seeds=[seed], out=str(seed))
    smile("merge", "3", "4", "--out", "both")
    runs = sb.load("both").runs
    assert list(runs["dataset"]) == ["sea", "sea", "noise", "noise", "stream", "stream"]
    assert runs["log_loss"][1] == sb.run(datasets=sea(4), methods="nb").runs["log_loss"][0]


def varied(source):
    return {"source": source, "vary": True}


BAD_SOURCES = [
    (lambda: synth.SEA(seed=1), ValueError, "SEA is endless; give `limit`"),
    (endless, ValueError, "may be endless; give `limit`"),
    (lambda: {"source": itertools.repeat(([1], None)), "limit": 5}, ValueError, "with no label"),
    (lambda: [([], 1), ({"a": 1}, 0)], ValueError, "row 2: x has keys"),
    (lambda: [([1], 1), ([1, 2], 0)], ValueError, "row 2: x has 2 values"),
    (lambda: [({"a": 1}, 0), ({"a": 1}, 0, 1)], ValueError, "row 2: .* is no pair"),
    (lambda: [(np.ones((2, 2)), 0)], ValueError, "flatten it"),
    (lambda: synth.Friedman(seed=1), ValueError, "Friedman is for regression"),
    (synth.Logical, ValueError, "Logical is for multi-output"),
    (lambda: synth.Logical().take(4), ValueError, "give one label for each row"),
    (lambda: iter([]), ValueError, "no rows; an iterator can be read only once"),
    (lambda: [noise(1)] * 2, ValueError, "no rows; an iterator can be read only once"),
    (lambda: {"source": noise, "absent": 0}, ValueError, "`absent` must be"),
    (lambda: {"source": noise, "limit": 0.5}, TypeError, "`limit` must be"),
    (lambda: lambda rows=9: noise(1, rows), TypeError, "give it a parameter `seed`"),
    (lambda: lambda seed: None, TypeError, "must return a source"),
    (lambda: varied(noise(1)), ValueError, "give a function of a seed"),
    (lambda: varied(lambda seed: noise(1, 50 + seed)), ValueError, "52 rows with the seed 2"),
    (lambda: varied(lambda s: [([0.5], 0), ([1.5], s)]), ValueError, "make every class occur"),
]


@pytest.mark.parametrize(("make", "kind", "words"), BAD_SOURCES, ids=[c[2] for c in BAD_SOURCES])
def test_a_bad_source_is_refused_with_its_cause(make, kind, words, monkeypatch):
    monkeypatch.setattr(_pairs, "_MAX_ROWS", 10_000)
    monkeypatch.setattr(_pairs, "_CHUNK_VALUES", 2000)
    with pytest.raises(kind, match=words):
        sb.run(datasets=make(), methods="nb", seeds=[1, 2])
