"""A CapyMOA classifier as a method."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, NoReturn

import capymoa.stream
import jpype
import numpy as np
from capymoa.base import Classifier
from capymoa.core import Instance, LabeledInstance
from sklearn.tree import DecisionTreeClassifier

from .._definition import Definition, Row
from .._schema import Schema
from . import estimator, values
from .blueprint import Blueprint, Slot, of_scikit_learn, seeded, within
from .votes import is_near_tie, leaning_to, repeats

# These classifiers take a seed, and give the same votes for every seed.
_IGNORE_SEED = {"EFDT", "HoeffdingAdaptiveTree", "HoeffdingTree", "KNN", "LAST", "NaiveBayes"}


def define(model: Any) -> Definition:
    """Takes a classifier, its class, or a `functools.partial` of its class without a schema."""
    model = functools.partial(model) if isinstance(model, type) else model
    kind = model.func if isinstance(model, functools.partial) else type(model)
    if not (isinstance(kind, type) and issubclass(kind, Classifier)):
        raise TypeError(
            f"{kind.__name__} is not a CapyMOA classifier; give one of capymoa.classifier"
        )
    ignores_seed = kind.__name__ in _IGNORE_SEED
    return estimator.define("capymoa", _blueprint(model), CapyMoaLearner, ignores_seed=ignores_seed)


def _blueprint(value: Any) -> Any:
    if isinstance(value, jpype.JClass):
        return Blueprint(jpype.JClass, {}, (str(value.class_.getName()),))
    kind: Callable[..., Any]
    written: list[str] = []
    if isinstance(value, Classifier):
        kind, keywords = type(value), dict(value._params)
    elif isinstance(value, functools.partial):
        given = inspect.signature(value.func).bind_partial(*value.args, **value.keywords)
        written = list(given.arguments)
        given.apply_defaults()
        kind, keywords = value.func, given.arguments
    else:
        return of_scikit_learn(value)
    declared = inspect.signature(kind).parameters
    for name in [name for name, one in declared.items() if one.kind is one.VAR_KEYWORD]:
        keywords |= keywords.pop(name, {})
    if "schema" in declared:
        keywords["schema"] = Slot.SCHEMA
    # ShrubsClassifier takes its seed from this tree, whose default has a fixed one.
    if keywords.get("sk_dt", ()) is None:
        keywords["sk_dt"] = DecisionTreeClassifier()
    return Blueprint(kind, seeded(kind, within(keywords, _blueprint), written))


def _moa_schema(schema: Schema) -> Any:
    names = values.distinct_names([*schema.features, "label"])
    columns = zip(names, [*schema.categories, schema.labels], strict=True)
    categories = {name: list(own) for name, own in columns if own}
    return capymoa.stream.Schema.from_custom(names, names[-1], categories)


class CapyMoaLearner:
    def __init__(self, blueprint: Blueprint, schema: Schema, seed: int) -> None:
        self.schema = _moa_schema(schema)
        self.model = blueprint.build({Slot.SCHEMA: self.schema, Slot.SEED: seed % 2**31})
        self.has_own_predict = type(self.model).predict is not Classifier.predict
        self.may_overrule_vote = not all(part.is_stock() for part in blueprint.parts())

    def predict(self, x: Row) -> Row | None:
        instance = Instance.from_array(self.schema, x)
        vote: Row | None = self.model.predict_proba(instance)
        if not self.has_own_predict or vote is None:
            return vote
        vote = np.array(vote, dtype=np.float64)
        is_open = self.may_overrule_vote or is_near_tie(vote)
        chosen = self.model.predict(instance) if is_open else None
        return vote if chosen is None else leaning_to(chosen, vote)

    def learn(self, x: Row, y: int, weight: float) -> None:
        for _ in repeats(weight):
            self.model.train(LabeledInstance.from_array(self.schema, x, y))

    def __reduce__(self) -> NoReturn:
        raise TypeError("a CapyMOA classifier is a Java object, which cannot be copied or pickled")
