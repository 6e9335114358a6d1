"""A River metric as a metric of a run."""

import re
import reprlib
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from river import dummy, metrics

from .._schema import Schema
from .._scoring import MetricDefinition, Table
from . import values
from .blueprint import Blueprint, stable_repr
from .river import blueprint_of
from .river_binary import flags_by_name

# Rows become Python objects so many at a time, which bounds the memory.
_ROWS_AT_ONCE = 10_000
_COMPOUND = (metrics.base.Metrics, metrics.ClassificationReport, metrics.ConfusionMatrix)


@dataclass(frozen=True)
class RiverMetric:
    """Updates a fresh metric row by row, with the labels as the user's data has them."""

    blueprint: Blueprint
    revision: int = 1
    """Is raised whenever this class changes a score, which makes stored results stale."""

    def __call__(self, table: Table, schema: Schema) -> object:
        blueprint, labels = self.blueprint, values.labels(schema)
        if blueprint.is_a(metrics.base.BinaryMetric):
            blueprint, labels = _with_flags(blueprint, labels)
        metric = blueprint.build({})
        for start in range(0, len(table), _ROWS_AT_ONCE):
            rows = table[start : start + _ROWS_AT_ONCE]
            true, predicted = (
                [labels[at] for at in one] for one in rows.T[:2].astype(int).tolist()
            )
            if not _requires_labels(metric):
                if np.isnan(rows[0, 2]):
                    return None
                predicted = [dict(zip(labels, one, strict=True)) for one in rows[:, 2:].tolist()]
            for label, prediction in zip(true, predicted, strict=True):
                metric.update(label, prediction)
        return metric.get()


def _with_flags(blueprint: Blueprint, labels: list[Any]) -> tuple[Blueprint, list[Any]]:
    """Returns a binary metric whose positive class is True, and a flag for each class number.

    River's binary metrics score wrongly where the positive class is not True or 1.
    """
    positive = blueprint.keywords.get("pos_val", True)
    if "pos_val" in blueprint.keywords:
        blueprint = blueprint.updated(pos_val=True)
    # A text file does not say whether its label is 1 or "1", so `pos_val` may name either.
    matches = [label == positive or str(label) == positive for label in labels]
    if any(matches):
        return blueprint, matches
    if positive is True:
        return blueprint, (flags_by_name(labels) or [False, True])[: len(labels)]
    raise ValueError(
        f"`pos_val` names the label {positive!r}, but the data's labels are "
        f"{reprlib.repr(labels)}; give it a label as the data has it"
    )


def _requires_labels(metric: Any) -> bool:
    return bool(getattr(metric, "requires_labels", True))


def define(given: Any) -> MetricDefinition:
    metric = given() if isinstance(given, type) else given
    name = type(metric).__name__
    is_metric = isinstance(metric, metrics.base.Metric)
    if not is_metric or not metric.works_with(dummy.NoChangeClassifier()):
        raise TypeError(
            f"{name} is not one of River's metrics for classifiers; give one such as "
            "river.metrics.MacroF1(), whose curve then has its score for each `window`"
        )
    if isinstance(metric, _COMPOUND):
        raise TypeError(f"River's {name} gives no single score; give metrics that do, one by one")
    blueprint = _without_counts(blueprint_of(metric))
    is_binary = isinstance(metric, metrics.base.BinaryMetric)
    hint = 'use a metric for many classes, such as "mcc" or river.metrics.MacroF1()'
    return MetricDefinition(
        name,
        "",
        (),
        RiverMetric(blueprint),
        binary_only_hint=hint if is_binary else None,
        higher_is_better=bool(metric.bigger_is_better),
        needs_probabilities=not _requires_labels(metric),
        # A user's class inherits River's format, whatever its scores are.
        is_percent=blueprint.is_stock() and metric._fmt.endswith("%"),
        library="River" if blueprint.is_stock() else None,
    )


def _without_counts(blueprint: Blueprint) -> Blueprint:
    """Leaves out the confusion matrix, which holds earlier updates and may be shared."""
    keywords = {name: value for name, value in blueprint.keywords.items() if name != "cm"}
    return replace(blueprint, keywords=keywords).map_children(_without_counts)


def define_all(listed: list[Any]) -> list[MetricDefinition]:
    """Defines several metrics. Those of one class get the values in which they differ as a suffix."""
    definitions = list(map(define, listed))
    return [replace(one, name=_distinct_name(one, definitions)) for one in definitions]


def _distinct_name(definition: MetricDefinition, listed: list[MetricDefinition]) -> str:
    def shown(one: Any) -> dict[str, str]:
        return {name: stable_repr(value) for name, value in one.factory.blueprint.keywords.items()}

    namesakes = [shown(one) for one in listed if one.name == definition.name]
    words = [definition.name]
    for name, value in shown(definition).items():
        if any(other.get(name) != value for other in namesakes):
            words += [name, *re.findall("[A-Za-z0-9]+", value.replace("-", "minus "))]
    return "_".join(words)
