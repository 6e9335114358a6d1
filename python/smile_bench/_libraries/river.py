"""A River classifier as a method."""

import functools
import inspect
import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from river import base, compose

from .._definition import Definition, Row
from .._schema import Schema
from . import blueprint
from .blueprint import Blueprint, Slot, within
from .votes import leaning_to, one_hot, repeats


def define(model: Any) -> Definition:
    model = model() if isinstance(model, type | functools.partial) else model
    if not isinstance(_last_step(model), base.Classifier):
        raise TypeError(
            f"{model} is not a River classifier; give one, or a pipeline that ends in one"
        )
    return blueprint.define("river", _blueprint(model), RiverLearner, _binary_only_hint(model))


def _binary_only_hint(model: Any) -> str | None:
    """Returns a hint if the model takes only two classes. River itself would not refuse more."""
    if _takes_more_classes(model):
        return None
    return (
        "wrap it in river.multiclass.OneVsRestClassifier or, if it is your own and takes more, "
        "give it `_multiclass = True`"
    )


def _last_step(model: Any) -> Any:
    return _last_step([*model.steps.values()][-1]) if isinstance(model, compose.Pipeline) else model


def _takes_more_classes(model: Any) -> bool:
    model = _last_step(model)
    # River's BanditClassifier claims to be binary even if all of its models take more classes.
    choices = getattr(model, "models", []) if type(model).__name__ == "BanditClassifier" else []
    return bool(model._multiclass or choices and all(map(_takes_more_classes, choices)))


def _blueprint(value: Any, gets_the_stream: bool = True) -> Any:
    inner = functools.partial(_blueprint, gets_the_stream=gets_the_stream)
    later = functools.partial(_blueprint, gets_the_stream=False)
    if isinstance(value, compose.Pipeline | compose.TransformerUnion | compose.TransformerProduct):
        steps = value.steps if isinstance(value, compose.Pipeline) else value.transformers
        return Blueprint(type(value), {}, within(tuple(steps.items()), later))
    if not isinstance(value, base.Base):
        return value
    keywords: dict[str, Any] = {}
    positional: Iterable[Any] = ()
    for name, declared in inspect.signature(type(value).__init__).parameters.items():
        if declared.kind is declared.VAR_POSITIONAL:
            given = getattr(value, name, ())
            positional = sorted(given, key=repr) if isinstance(given, set) else given
        elif declared.kind is declared.VAR_KEYWORD:
            keywords |= getattr(value, name, {})
        elif name != "self":
            keywords[name] = getattr(value, name)
    if keywords.get("seed", 0) is None:
        keywords["seed"] = Slot.SEED
    # In a pipeline, an earlier step may have turned the nominal features into numbers.
    if gets_the_stream and keywords.get("nominal_attributes", ()) is None:
        keywords["nominal_attributes"] = Slot.NOMINAL
    return Blueprint(type(value), within(keywords, inner), within(tuple(positional), inner))


def _nominal_names(schema: Schema) -> list[str] | None:
    columns = zip(schema.features, schema.categories, strict=True)
    return [name for name, categories in columns if categories] or None


def _as_dictionary(schema: Schema, values: Iterable[float]) -> dict[str, float | str]:
    """Converts a row for River: a category becomes its name, and a missing value is left out."""
    columns = zip(schema.features, schema.categories, values, strict=True)
    return {
        name: categories[int(value)] if categories else value
        for name, categories, value in columns
        if not math.isnan(value)
    }


class RiverLearner:
    """Adapts a River classifier, which gets the class numbers as its labels."""

    def __init__(self, blueprint: Blueprint, schema: Schema, seed: int) -> None:
        self.schema = _with_distinct_names(schema)
        self.model = blueprint.build({Slot.SEED: seed, Slot.NOMINAL: _nominal_names(self.schema)})
        self.gives_probabilities = True
        self.takes_weights = "w" in inspect.signature(_last_step(self.model).learn_one).parameters

    def predict(self, x: Row) -> Row | None:
        row, classes = _as_dictionary(self.schema, x.tolist()), self.schema.classes
        if self.gives_probabilities:
            try:
                return self._vote(self.model.predict_proba_one(row))
            except NotImplementedError:
                self.gives_probabilities = False
        chosen = self.model.predict_one(row)
        return None if chosen is None else one_hot(int(chosen), classes)

    def _vote(self, probabilities: dict[Any, float]) -> Row | None:
        if not probabilities or None in probabilities:
            return None
        vote = np.zeros(max(2, self.schema.classes))
        for label, probability in probabilities.items():
            vote[int(label)] = probability
        chosen = int(max(probabilities, key=probabilities.__getitem__))
        is_sound = 0 < sum(probabilities.values()) < np.inf
        vote = leaning_to(chosen, vote) if is_sound else one_hot(chosen, len(vote))
        return vote[: self.schema.classes]

    def learn(self, x: Row, y: int, weight: float) -> None:
        row = _as_dictionary(self.schema, x.tolist())
        if weight != 1 and self.takes_weights:
            self.model.learn_one(row, y, w=weight)
        else:
            for _ in repeats(weight):
                self.model.learn_one(row, y)


def _with_distinct_names(schema: Schema) -> Schema:
    """Renames features that share a name, since they would share a key in River's rows."""
    names: dict[str, None] = {}
    for name in schema.features:
        while name in names:
            name += "_"
        names[name] = None
    return Schema(names, schema.categories, schema.labels)
