"""Frames and pairs give their times, and `inject` takes a dictionary."""

import datetime as dt

import numpy as np
import pandas as pd
import polars as pl
import pytest
import smile_bench as sb

START = dt.datetime(2020, 4, 3, 14, 30)
TIMES = [START + dt.timedelta(minutes=row) for row in range(4)]
PARIS = dt.timezone(dt.timedelta(hours=2))


def frame(times):
    return pd.DataFrame({"t": times, "x": [0.5, 1.5, 0.25, 2.5], "class": list("abab")})


def backwards(source, **options):
    """The two times of the refusal, which shows how the engine has read them."""
    with pytest.raises(ValueError, match="row 2, column `t`: the time runs backwards") as refusal:
        sb.read(source, time="t", **options)
    return str(refusal.value).split("from ")[1].split(";")[0]


@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
def test_a_frames_timestamps_and_durations_have_their_unit(unit):
    times = pd.Series(TIMES[::-1]).dt.as_unit(unit)
    naive = "2020-04-03T14:33:00 to 2020-04-03T14:32:00"
    assert backwards(frame(times)) == naive
    assert backwards(frame(times).set_index("t")) == naive
    assert backwards(pl.from_pandas(frame(times))) == naive
    zoned = frame(times.dt.tz_localize("Europe/Paris"))
    assert backwards(zoned) == "2020-04-03T12:33:00Z to 2020-04-03T12:32:00Z"
    elapsed = frame((times - START).dt.as_unit(unit))
    assert backwards(elapsed) == backwards(pl.from_pandas(elapsed)) == "180 to 120"


def test_pairs_give_their_datetimes_and_a_label_time_may_be_absent():
    rows = [{"t": time, "x": 1.0 + row} for row, time in enumerate(TIMES)]
    rows[1]["known"] = TIMES[3]
    pairs = list(zip(rows, "abab", strict=True))
    for absent in ("zero", "missing"):
        stream = sb.read(pairs, time="t", label_time="known", absent=absent)
        assert stream.X.tolist() == [[1], [2], [3], [4]]
    assert backwards(pairs[::-1], absent="zero") == "2020-04-03T14:33:00 to 2020-04-03T14:32:00"


def test_dates_of_several_kinds_are_not_misread():
    offsets = [START.replace(tzinfo=zone) for zone in (dt.UTC, PARIS, dt.UTC, dt.UTC)]
    assert backwards(frame(offsets)) == "2020-04-03T14:30:00Z to 2020-04-03T12:30:00Z"
    midnight_later = [START, START.date(), *TIMES[2:]]
    assert backwards(frame(midnight_later)) == "2020-04-03T14:30:00 to 2020-04-03T00:00:00"
    with pytest.raises(ValueError, match="row 4, .*write them all alike"):
        sb.read(frame([*TIMES[:3], offsets[0]]), time="t")
    with pytest.raises(ValueError, match="to_timestamp"):
        sb.read(frame(pd.period_range("2020-04", periods=4, freq="M")), time="t")


def test_inject_takes_a_dictionary():
    source = "sea(rows=200, functions=[1])"
    plain = sb.read(source)
    injected = sb.read(source, inject={"kind": "swap_labels", "at": np.array([120])})
    assert injected.change_points == [120]
    assert list(injected.y) == [*plain.y[:120], *(1 - plain.y[120:])]
    with pytest.raises(ValueError, match="`inject` must be a drift whose `at` lists rising rows"):
        sb.read(source, inject={"kind": "swap_labels"})


def test_a_function_gives_every_seed_a_thinned_stream_of_one_length():
    def skewed(seed):
        rng = np.random.default_rng(seed)
        return rng.random((800, 2)), (rng.random(800) < 0.2 * seed).astype(int)

    drift = {"kind": "thin_class", "at": [300]}
    dataset = {"source": skewed, "vary": True, "inject": drift}
    runs = sb.run(datasets=[dataset], methods=["nb"], seeds=[1, 2, 3]).runs
    assert len(runs) == 3 and runs["rows"].nunique() == 1
