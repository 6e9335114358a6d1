"""Our learners and detectors as parts of a user's method."""

import copy
import pickle
import pickletools
import threading

import numpy as np
import pytest
import smile_bench as sb
from smile_bench import _engine
from support import RBF, Centroid, Silent, probabilities

SPECS = sorted(set(_engine.builtin_methods()) - {"external"})
MIXED = sb.Schema(["size", "colour"], [[], ["blue", "red", "tan"]], ["ant", "bee"])
TWINS = [copy.copy, copy.deepcopy, lambda part: pickle.loads(pickle.dumps(part))]


def row_by_row(model, X, y, weights=None):
    votes = []
    for at, (x, label) in enumerate(zip(X, y, strict=True)):
        votes.append(model.predict(x))
        model.learn(x, label, 1 if weights is None else weights[at])
    return np.array(votes)


def or_uniform(votes):
    return np.where(votes.any(axis=-1, keepdims=True), votes, 1 / votes.shape[-1])


def test_every_learner_gives_the_bits_of_a_run(stream):
    results = sb.run(datasets=RBF, methods=SPECS, seeds=[7], predictions=True, out="out")
    for run, spec in enumerate(results.runs["method"]):
        votes = row_by_row(sb.Learner(spec, stream.schema, 7), stream.X, stream.y)
        assert np.array_equal(or_uniform(votes), probabilities(results, run)), spec


def test_many_weighted_rows_are_as_one_row_after_another(stream):
    X, y = stream.X[:300], stream.y[:300]
    weights = np.random.default_rng(1).choice([0, 0.5, 1, 3], len(y))
    for spec in SPECS:
        single, tested, batched = (sb.Learner(spec, stream.schema, 2) for _ in range(3))
        votes = row_by_row(single, X, y, weights)
        assert np.array_equal(tested.test_then_train(X, y, weights, threads=2), votes), spec
        batched.learn_many(X, y, weights, threads=2)
        expected = [single.predict(x) for x in stream.X[-20:]]
        assert np.array_equal(batched.predict_many(stream.X[-20:]), expected), spec


def test_an_untrained_learner_gives_zeros_and_any_kind_of_row_is_read():
    learner = sb.Learner("nb", MIXED)
    assert learner.predict([1, 2]).tolist() == [0, 0]
    learner.learn_many([[1, 0], [2, 0], [5, 1], [7, None]], [0, 0.0, True, np.uint8(1)])
    wide = np.array([[3.0, 9, 1, 9], [9, 9, 9, 9]])
    rows = (3, 1), np.array([3, 1]), np.float32([3, 1]), wide[0, ::2], np.array([3, 1], ">f8")
    assert {learner.predict(x).tobytes() for x in rows} == {learner.predict([3.0, 1.0]).tobytes()}
    hidden = np.ma.masked_array([3.0, 1.0], [True, False])
    assert np.array_equal(learner.predict(hidden), learner.predict([np.nan, 1]))
    columns = np.asfortranarray([[3.0, 1], [6, 0]])
    assert np.array_equal(learner.predict_many(columns), [learner.predict(x) for x in columns])
    assert learner.predict_many(np.empty((0, 2))).shape == (0, 2)


def test_a_pool_is_its_members_each_with_a_seed_of_its_own(stream):
    sb.method(Centroid)
    specs = ["mlp", "mlp", "ht(grace_period=20)", "centroid"]
    pool, batched = (sb.Pool(specs, stream.schema, 3) for _ in range(2))
    weights = np.random.default_rng(1).poisson(1, (len(stream.y), len(specs)))
    votes = row_by_row(pool, stream.X, stream.y, weights)
    for at, spec in enumerate(specs):
        alone = sb.Learner(spec, stream.schema, pool[at].seed)
        assert np.array_equal(votes[:, at], row_by_row(alone, stream.X, stream.y, weights[:, at]))
    assert len({member.seed for member in [*pool, *sb.Pool(specs, stream.schema, 4)]}) == 8

    batched.learn_many(stream.X, stream.y, weights)
    assert np.array_equal(batched.predict_many(stream.X), [pool.predict(x) for x in stream.X])
    assert pool.model_bytes() == sum(member.model_bytes() for member in pool) > 0


def test_a_pool_acts_as_a_list(stream):
    x, pool = stream.X[0], sb.Pool(["majority"] * 3, stream.schema, 1)
    pool.learn(x, 1, [1, 0, 1])
    pool[1].learn(x, 2)
    pool.append("majority")
    pool.insert(0, copy.copy(pool[1]))
    assert pool.predict(x).tolist() == [[0, 0, 1], [0, 1, 0], [0, 0, 1], [0, 1, 0], [0, 0, 0]]
    pool[0], pool[1] = pool[1], pool[0]
    taken = pool.pop(np.int64(2))
    del pool[-1]
    pool.reset(-1)
    assert pool.predict(x).tolist() == [[0, 1, 0], [0, 0, 1], [0, 0, 0]]
    assert taken.predict(x).tolist() == [0, 0, 1] and taken not in pool
    pool.sort(key=lambda member: member.predict(x).argmax())
    pool[1:] = [*pool[2:], "majority"]
    assert pool.predict(x).tolist() == [[0, 0, 0], [0, 0, 1], [0, 0, 0]]
    assert len({member.seed for member in pool[::2]} | {taken.seed}) == 3
    pool.clear()
    pool.learn_many(stream.X, stream.y)
    assert (pool.predict(x).shape, pool.predict_many([x, x]).shape) == ((0, 3), (2, 0, 3))


def test_a_row_that_is_predicted_again_gets_the_present_votes(stream):
    x, pool = stream.X[0].copy(), sb.Pool(["nb", "nb"], stream.schema)
    pool.learn_many(stream.X[:50], stream.y[:50])
    changes = [
        lambda: pool.predict(x).fill(9),
        lambda: x.fill(0.4),
        lambda: pool[1].learn(x, 0),
        lambda: pool.reverse(),
        lambda: pool[0].learn_many(stream.X, stream.y),
        lambda: pool[0].reset(),
    ]
    for change in changes:
        pool.predict(x)
        change()
        assert np.array_equal(pool.predict(x), [member.predict(x) for member in pool])


def test_a_member_that_is_reset_is_as_new(stream):
    pool, new = (sb.Pool(["mlp", "arf(size=2)"], stream.schema, 1) for _ in range(2))
    pool.learn_many(stream.X, stream.y)
    pool.reset(0)
    pool.reset(1)
    assert np.array_equal(*(row_by_row(one, stream.X, stream.y) for one in (pool, new)))


def test_every_detector_raises_the_alarms_that_it_does_in_a_run():
    source = "chain(parts=[led(rows=1500), led(rows=1500, shift=3)])"
    names = sorted(set(_engine.builtin_detectors()) - {"none"})
    hosts = [{"name": name, "spec": f"reset(base=nb, detector={name})"} for name in names]
    results = sb.run(datasets=source, methods=hosts, predictions=True, out="out")
    for name, job in zip(names, results.runs["job_id"], strict=True):
        table = results.predictions(job)
        detector, pool, found = sb.Detector(name), sb.DetectorPool(name, 2), []
        for row, is_wrong in enumerate(table["predicted"] != table["label"], 1):
            was_warning = detector.warning
            is_drift = detector.update(is_wrong)
            assert pool.update(np.array([is_wrong, is_wrong])).tolist() == [is_drift] * 2
            assert pool.warning.tolist() == [detector.warning] * 2
            if is_drift or detector.warning and not was_warning:
                found.append([row, "drift" if is_drift else "warning"])
        alarms = results.alarms.query("job_id == @job")[["row", "kind"]]
        assert found == alarms.values.tolist() != [], name


def test_a_detector_knows_the_mean_of_the_present_concept():
    pool = sb.DetectorPool("adwin", 2)
    for row in range(3000):
        pool.update([row % 4 == 0, 5 if row >= 1000 else 0])
    assert pool.mean.tolist() == pytest.approx([0.25, 5], abs=0.1) and pool[0].rows == 3000
    pool.reset(0)
    pool.append("ddm")
    assert [member.rows > 0 for member in pool] == [False, True, False]


@pytest.mark.parametrize("twin_of", TWINS)
def test_a_copy_goes_on_as_the_original_would_and_apart_from_it(twin_of, stream):
    sb.method(Centroid)
    X, y, errors = stream.X, stream.y, np.arange(600) % np.repeat([9, 2], 300) == 0
    specs = ["arf(size=2)", "ob(base=centroid, size=2)"]
    for model in sb.Learner(specs[1], stream.schema), sb.Pool(specs, stream.schema):
        model.learn_many(X[:300], y[:300])
        model.notes = ["mine"]
        twin = twin_of(model)
        assert np.array_equal(*(row_by_row(one, X[300:], y[300:]) for one in (twin, model)))
        assert twin.notes == ["mine"]
    for one in twin, model:
        one.append("mlp")
    assert twin[-1].seed == model[-1].seed

    for model, values in (
        (sb.Detector("rddm"), errors),
        (sb.DetectorPool("ddm", 1), errors[:, None]),
    ):
        for value in values[:305]:
            model.update(value)
        twin = twin_of(model)
        answers = [
            [(one.update(v), one.warning, one.mean) for v in values[305:]] for one in (twin, model)
        ]
        assert answers[0] == answers[1] and any(drift for drift, *_ in answers[0])


def test_a_pickle_names_no_private_module():
    pickled = pickle.dumps([sb.Pool(["ht"], MIXED), sb.DetectorPool("adwin", 1)])
    assert not any("smile_bench._" in str(text) for _, text, _ in pickletools.genops(pickled))


def test_a_subclass_is_a_method():
    class Stump(sb.Learner):
        def __init__(self, schema, seed):
            super().__init__("reset(detector=periodic(period=200))", schema, seed)

    results = sb.run(datasets=RBF, methods=[Stump, "reset(detector=periodic(period=200))"])
    assert results.runs["accuracy"].nunique() == 1
    assert results.alarms["row"].tolist() == [200, 400, 600] * 2


class Unbuilt(sb.Learner):
    def __init__(self):
        pass


ROW = [0.5, 1]
MISTAKES = {
    "`x` has the length 3; give 2 numbers": lambda model: model.predict([1, 2, 3]),
    r"`x` has the shape \(1, 2\)": lambda model: model.learn(np.array([ROW]), 0),
    "`x` must be an array of numbers.*schema's order": lambda model: model.predict({"size": 1}),
    "`x` must be an array of numbers": lambda model: model.predict(["1", "2"]),
    "`x` has inf for feature 0": lambda model: model.learn([np.inf, 0], 0),
    "`x` has 3 for feature 1; give a category's number from 0 to 2": lambda it: it.predict([0, 3]),
    "`x` has -1 for feature 1": lambda model: model.learn([0, -1], 0),
    "`x` has 0.5 for feature 1": lambda model: model.learn([0, 0.5], 0),
    "`y` must be a class number from 0 to 1, not 2": lambda model: model.learn(ROW, 2),
    "`y` must be a class number from 0 to 1, not -1": lambda model: model.learn(ROW, -1),
    "`y` must be a number, not 'ant'": lambda model: model.learn(ROW, "ant"),
    "`weight` must be finite and 0 or more, not -1": lambda model: model.learn(ROW, 0, -1),
    "`weight` must be finite and 0 or more, not NaN": lambda model: model.learn(ROW, 0, np.nan),
    "`weight` (must be a number|has the length 3)": lambda model: model.learn(ROW, 0, [1, 1, 1]),
    "`X` has the length 2; give rows of 2": lambda model: model.predict_many(ROW),
    "`X` must be an array of numbers": lambda model: model.predict_many([ROW, [1]]),
    "`X` has 7 in row 1, feature 1": lambda model: model.learn_many([ROW, [0, 7]], [0, 0]),
    "`y` has the length 1; give 2": lambda model: model.learn_many([ROW, ROW], [0]),
    "`y` must be a class number from 0 to 1, not 0.5": lambda it: it.learn_many(
        [ROW] * 2, [0, 0.5]
    ),
    "`weights` must be finite": lambda model: model.learn_many([ROW] * 3, [0] * 3, [1, 1, -2]),
    "`weights` has the length 2": lambda model: model.learn_many([ROW] * 3, [0] * 3, [1, 1]),
}


def test_a_bad_row_names_its_argument_and_changes_nothing():
    for model in sb.Learner("nb", MIXED), sb.Pool(["nb", "ht"], MIXED):
        for message, mistake in MISTAKES.items():
            with pytest.raises((ValueError, TypeError), match=message):
                mistake(model)
        assert not model.predict(ROW).any()


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: sb.Learner("htt", MIXED), "`spec`: .*did you mean `ht`"),
        (lambda: sb.Learner(Silent, MIXED), "`spec` must be a text"),
        (lambda: sb.Learner("adwin", MIXED), "is a drift detector"),
        (lambda: sb.Learner("ht", 3), "`schema` must be"),
        (lambda: sb.Learner("ht", MIXED, -1), "`seed` must be"),
        (lambda: sb.Learner("ht", MIXED).learn_many([ROW], [0], threads=0), "`threads`"),
        (lambda: sb.Learner("ob(size=9999, base=ob(size=9999, base=ob))", MIXED), "would need"),
        (lambda: Unbuilt().predict(ROW), r"has not called `super\(\).__init__`"),
        (lambda: sb.Pool("ht", MIXED), "`specs` must be a list"),
        (lambda: sb.Pool([sb.Detector("ddm")], MIXED), "a member must be"),
        (lambda: sb.Pool([sb.Learner("ht", sb.Schema.numeric(2, 2))], MIXED), "`schema` must have"),
        (lambda: sb.Pool(["ht"], MIXED).reset(1), "`i` is 1, but the pool has 1"),
        (lambda: sb.Pool(["ht"], MIXED)[0.0], "`i` must be one member's position"),
        (lambda: sb.Detector("ht"), "unknown detector `ht`"),
        (lambda: sb.Detector("adwin").update(np.nan), "`value` must be finite"),
        (lambda: sb.Detector("ddm").update(2), "`value` must be from 0 to 1 for `ddm`"),
        (lambda: sb.DetectorPool("adwin", -1), "`size` must be"),
        (lambda: sb.DetectorPool("adwin", 2).update([1]), "`values` has the length 1; give 2"),
        (lambda: sb.DetectorPool("ddm", 2).update([1, -1]), "`values` must be from 0 to 1"),
    ],
)
def test_a_bad_part_is_refused(mistake, message):
    with pytest.raises((ValueError, TypeError, IndexError), match=message):
        mistake()


def test_a_second_thread_is_told_that_the_model_is_in_use():
    has_begun, may_end = threading.Event(), threading.Event()

    @sb.method
    class Waiting(Silent):
        def learn(self, x, y, weight):
            has_begun.set()
            may_end.wait()

    pool = sb.Pool(["waiting"], MIXED)
    first = threading.Thread(target=pool.learn_many, args=([ROW], [0]))
    first.start()
    has_begun.wait()
    calls = [pool.predict, pool[0].predict, lambda x: pool.learn(x, 0), lambda _: pool.reset(0)]
    try:
        for call in [*calls, lambda _: pool.append("ht"), lambda _: pickle.dumps(pool)]:
            with pytest.raises(RuntimeError, match="in use by another thread"):
                call(ROW)
    finally:
        may_end.set()
        first.join()
    assert pool.predict(ROW).shape == (1, 2)
