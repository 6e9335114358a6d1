"""The labels for River's binary models, which know only False and True."""

from typing import Any

from river import active, base

from .._schema import Schema
from . import values
from .blueprint import Blueprint, Slot
from .labels import relabels

_NEGATIVE = {"0", "0.0", "-1", "-1.0", "false", "no", "negative", "neg"}
_POSITIVE = {"1", "1.0", "true", "yes", "positive", "pos"}


def labels_for(
    model: Blueprint, schema: Schema, slots: dict[Slot, Any], row: dict[Any, Any]
) -> list[Any]:
    """Returns the label that the model gets for each class number. `row` is any row of the stream.

    They are the data's own, unless the model needs flags. Then there are two, even for one class.
    """
    own = values.labels(schema)
    if len(own) > 2 or set(own) == {0, 1} or not _needs_flags(model, slots, row):
        return own
    told = flags_by_name(own)
    if not told:
        _refuse_a_positive_class(model, own)
    return told or [False, True]


def flags_by_name(labels: list[Any]) -> list[bool] | None:
    """Returns two flags by class number, if the labels' names tell which class is the positive."""
    first, *others = (str(label).lower() for label in labels)
    if first in _POSITIVE and _NEGATIVE.issuperset(others):
        return [True, False]
    return [False, True] if first in _NEGATIVE and _POSITIVE.issuperset(others) else None


def _needs_flags(part: Blueprint, slots: dict[Slot, Any], row: dict[Any, Any]) -> bool:
    if relabels(part):
        return False
    holds_classifiers = any(one.is_a(base.Classifier) for one in [*part.parts()][1:])
    is_wrapper = part.is_stock() or part.is_a(active.base.ActiveLearningClassifier)
    if is_wrapper and holds_classifiers:
        return any(_needs_flags(child, slots, row) for child in part.children())
    if not part.is_a(base.Classifier):
        return False
    model = part.build(slots)
    return not model._multiclass and _predicts_flags(model, dict(row))


def _predicts_flags(untrained: Any, row: dict[Any, Any]) -> bool:
    """Whether a model predicts flags before it has seen a label.

    Many classes that take any labels leave `_multiclass` unset, so that alone does not tell.
    """
    try:
        return isinstance(untrained.predict_one(row), bool)
    except Exception:  # noqa: BLE001 - the row may not suit a later step of a pipeline
        return True


def _refuse_a_positive_class(model: Blueprint, labels: list[Any]) -> None:
    """Refuses the parameters that favour the positive class, since that class is not known."""
    for part in model.parts():
        given = part.keywords
        if given.get("weight_pos") != given.get("weight_neg"):
            name = "weight_pos"
        elif given.get("prior_probability") not in (None, 0.5):
            name = "prior_probability"
        elif given.get("intercept_init"):
            name = "intercept_init"
        else:
            continue
        raise ValueError(
            f"`{name}` of {part.make.__name__} needs to know which of the labels {labels} is the "
            f"positive one; give the labels as False and True, as in `y == {labels[-1]!r}`"
        )
