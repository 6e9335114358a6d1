"""Parts that are given the rows' numbers do under late labels what they do in a run."""

import pickle

import numpy as np
import pytest
import smile_bench as sb
from smile_bench import _engine
from support import RBF, Silent, probabilities

SPECS = ["context(base=nb)", "smile_max", "ob(base=context(base=ht), size=3)", "ht"]


class Holder:
    """Asks its part again for each row: at once, and when the label has come."""

    def __init__(self, schema, seed, base: sb.Spec = "ht"):
        self.part = sb.Learner(base, schema, seed)

    def predict(self, x, row):
        self.part.predict(x, row)
        return self.part.predict(x, row)

    def learn(self, x, y, weight, row):
        self.part.predict(x, row)
        self.part.learn(x, y, weight, row)
        if row % 150 == 0:
            self.part = pickle.loads(pickle.dumps(self.part))


@pytest.mark.parametrize("keys", [{"delay": 20, "labelled": 0.7}, {"chunk": 30}])
def test_a_part_gives_the_bits_of_a_run(keys):
    sb.method(Holder)
    methods = [*SPECS, *(f"holder(base={spec})" for spec in SPECS)]
    results = sb.run(datasets=RBF, methods=methods, predictions=True, out="out", **keys)
    for at, spec in enumerate(SPECS):
        own, held = probabilities(results, at), probabilities(results, at + len(SPECS))
        assert np.array_equal(own, held), spec


def test_a_pool_does_as_its_members_do_also_for_many_rows(stream):
    single, batched = (sb.Pool(SPECS, stream.schema, 5) for _ in range(2))
    seeds = [_engine.member_seed(5, at) for at in range(len(SPECS))]
    alone = [sb.Learner(spec, stream.schema, seed) for spec, seed in zip(SPECS, seeds, strict=True)]
    weights = np.random.default_rng(0).poisson(1, (len(stream), len(SPECS)))
    X, y = stream.X, stream.y
    for rows in np.arange(200).reshape(-1, 25):
        votes = [[part.predict(X[row], row) for part in alone] for row in rows]
        assert np.array_equal([single.predict(X[row], row=row) for row in rows], votes)
        assert np.array_equal(batched.predict_many(X[rows], rows), votes)
        # Nothing has been learned since, so each row gets the same vote again.
        assert np.array_equal(batched.predict_many(X[rows], rows), votes)
        late = rows[::-1]
        batched.learn_many(X[late], y[late], weights[late], rows=late)
        for row in late:
            single.learn(X[row], y[row], weights[row], row=row)
            for part, weight in zip(alone, weights[row], strict=True):
                part.learn(X[row], y[row], weight, row)
    assert single.model_bytes() == sum(part.model_bytes() for part in alone)


def test_a_python_part_observes_each_row_once_and_gets_its_number():
    calls = []

    @sb.method
    class Noting(Silent):
        def observe(self, x, row):
            calls.append(("observe", row))

        def predict(self, x, row):
            calls.append(("predict", row))

        def learn(self, x, y, weight, row):
            calls.append(("learn", row))

    part = sb.Learner("noting", sb.Schema.numeric(1, 2))
    for row in (4, 4, 7, 4):
        part.predict([0], row)
    part.learn([0], 1, row=4)
    part.predict([0])
    part.learn([0], 1, row=7)
    part.learn([0], 1)
    arrivals = [("observe", 4), ("predict", 4), ("observe", 7), ("predict", 7)]
    labels = [("predict", 4), ("learn", 4), ("predict", None), ("learn", 7), ("learn", None)]
    assert calls == arrivals + labels


def test_rows_whose_labels_never_come_take_bounded_memory():
    part, sizes = sb.Learner("context(base=nb)", sb.Schema.numeric(1, 2)), []
    for rows in np.arange(150_000).reshape(-1, 50_000):
        part.predict_many(np.zeros((len(rows), 1)), rows)
        sizes.append(part.model_bytes())
    assert sizes[0] < sizes[1] == sizes[2]
    part.learn([0], 0, weight=0, row=149_000)
    assert part.model_bytes() < sizes[2]


def test_a_bad_row_number_is_refused():
    schema = sb.Schema.numeric(1, 2)
    for part in (sb.Learner("nb", schema), sb.Pool(["nb"], schema)):
        with pytest.raises(ValueError, match="`row` takes a row's number .* not -1"):
            part.predict([0], row=-1)
        with pytest.raises(TypeError, match="`row` must be a number"):
            part.learn([0], 0, row="first")
        with pytest.raises(ValueError, match="`rows` has the length 1; give 2 numbers"):
            part.predict_many([[0], [1]], rows=[0])
        with pytest.raises(ValueError, match="`rows` takes a row's number .* not 0.5"):
            part.learn_many([[0], [1]], [0, 1], rows=[0, 0.5])
        assert not part.predict([0]).any()
