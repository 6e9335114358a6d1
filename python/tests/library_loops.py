"""The other libraries' own loops, and what compares a run with them."""

import numpy as np
import pandas as pd
import smile_bench as sb
from support import predicted


def run(source, models, **keys):
    results = sb.run(
        datasets=source, methods=models, seeds=[3], predictions=True, out="out", **keys
    )
    assert results.is_complete, results.runs["error"].dropna().tolist()
    return results


def river_loop(model, rows, labels):
    answers = []
    for x, y in zip(rows, labels, strict=True):
        answers.append(model.predict_one(x))
        model.learn_one(x, y)
    return answers


def scikit_loop(model, rows, labels):
    answers = []
    for x, y in zip(np.asarray(rows, dtype=float), labels, strict=True):
        answers.append(model.predict([x])[0] if answers else None)
        model.partial_fit([x], [y], classes=np.unique(labels))
    return answers


def capymoa_loop(model, rows):
    rows.restart()
    answers = []
    for instance in rows:
        answers.append(model.predict(instance) or 0)
        model.train(instance)
    return answers


def table(rows=200):
    """Returns a frame of two measurements, and whether each row is of the rarer class."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"a": rng.normal(size=rows), "b": rng.normal(size=rows)})
    return frame, (frame["a"] + rng.normal(size=rows) > 0.7).to_numpy()


def mixed_table(rows=240):
    """Returns a frame with a column of each type, and one of three texts as each row's label."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "a": rng.normal(size=rows),
            "count": rng.integers(0, 50, rows),
            "flag": rng.random(rows) < 0.5,
            "colour": rng.choice(["blue", "green", "red"], rows),
        }
    )
    score = frame["a"] + 2 * (frame["colour"] == "green") + frame["flag"] + rng.normal(size=rows)
    return frame, np.array(["ant", "bee", "fly"])[np.digitize(score, [0.5, 2])]


def chunks(rows, size):
    return [slice(start, min(start + size, rows)) for start in range(0, rows, size)]


def records(frame):
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


def assert_answers(results, run, expected, order):
    """Compares a run with a loop's answers. `order` has the labels, and no answer is the first."""
    classes = sorted(set(results.predictions(results.runs["job_id"][run])["label"]))
    if sorted(map(str, order)) == classes:
        classes = list(map(str, order))
    expected = [0 if answer is None else order.index(answer) for answer in expected]
    assert predicted(results, classes, run) == expected, results.runs["spec"][run]
