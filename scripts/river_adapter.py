"""Runs a River classifier as a method of smile.

    external(command=["python3", "river_adapter.py", "tree.HoeffdingTreeClassifier(delta=0.01)"])

The expression may use any module of River. Each class in it that takes a `seed` or
`nominal_attributes` gets the run's seed and the stream's nominal features.
A nominal feature reaches the model as text, and a missing one is left out of its row.
"""

import math
from collections.abc import Iterator

from adapter_support import Stream, build, main
from river import api


def predictions(expression: str, stream: Stream, seed: int) -> Iterator[int | None]:
    nominal = [name for name in stream.features if name in stream.categories]
    defaults = {"seed": seed, "nominal_attributes": nominal or None}
    model = build(expression, vars(api), defaults)
    for values, label in stream:
        row = {
            name: str(int(value)) if name in stream.categories else value
            for name, value in zip(stream.features, values, strict=True)
            if not math.isnan(value)
        }
        yield model.predict_one(row)
        model.learn_one(row, label)


if __name__ == "__main__":
    main(__doc__, predictions)
