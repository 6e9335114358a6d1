"""Checks the parameters that name labels, such as `class_weight`, against a stream's labels."""

import reprlib
from collections.abc import Mapping, Sequence
from typing import Any

from .._schema import Schema
from . import values
from .blueprint import Blueprint


def relabels(part: Blueprint) -> bool:
    """Whether a model, such as one-vs-rest, gives the models inside it labels of its own making."""
    return part.make.__module__.startswith(("river.multiclass", "sklearn.multiclass"))


def with_labels(part: Blueprint, schema: Schema, given: Sequence[Any]) -> Blueprint:
    """Refuses a parameter that names a label which the stream lacks, and rewrites the others.

    `given` has the label that the model will get for each class number.
    """
    if relabels(part):
        return part
    own = values.labels(schema)
    # A text file does not say whether its label is 1 or "1", so a parameter may name either.
    spellings = schema.labels if schema._label_type is None else ()
    numbers = {label: at for labels in (spellings, own) for at, label in enumerate(labels)}
    kind = part.make.__name__

    def translated(name: str, label: object) -> Any:
        if label not in numbers:
            raise ValueError(
                f"`{name}` of {kind} names the label {label!r}, but the data's labels are "
                f"{reprlib.repr(own)}; give `{name}` the labels as the data has them"
            )
        return given[numbers[label]]

    changed: dict[str, Any] = {}
    for name, value in part.keywords.items():
        if name in ("class_weight", "desired_dist") and isinstance(value, Mapping):
            changed[name] = {translated(name, label): value[label] for label in value}
        elif name == "classes" and part.is_stock() and value is not None:
            changed[name] = [translated(name, label) for label in value]
        elif name == "pos_val":
            changed[name] = translated(name, value)
    shares = changed.get("desired_dist", given)
    if lacking := [label for label, one in zip(own, given, strict=False) if one not in shares]:
        raise ValueError(
            f"`desired_dist` of {kind} has no share for the label {lacking[0]!r}; give one to each "
            f"of {reprlib.repr(own)}"
        )
    part = part.updated(**changed)
    # A user's wrapper may change the labels on their way to the models inside it.
    if not part.is_stock():
        return part
    return part.map_children(lambda child: with_labels(child, schema, given))
