"""A CapyMOA classifier as a method."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, NoReturn

import capymoa.stream
import jpype
from capymoa.base import Classifier
from capymoa.core import Instance, LabeledInstance

from .._definition import Definition, Row
from .._schema import Schema
from . import blueprint
from .blueprint import Blueprint, Slot, within
from .votes import repeats

_DEFAULT_SEED = 1


def define(model: Any) -> Definition:
    """Takes a classifier, its class, or a `functools.partial` of its class without a schema."""
    model = functools.partial(model) if isinstance(model, type) else model
    kind = model.func if isinstance(model, functools.partial) else type(model)
    if not (isinstance(kind, type) and issubclass(kind, Classifier)):
        raise TypeError(
            f"{kind.__name__} is not a CapyMOA classifier; give one of capymoa.classifier"
        )
    return blueprint.define("capymoa", _blueprint(model), CapyMoaLearner)


def _blueprint(value: Any) -> Any:
    if isinstance(value, jpype.JClass):
        return Blueprint(jpype.JClass, {}, (str(value.class_.getName()),))
    kind: Callable[..., Any]
    if isinstance(value, Classifier):
        kind, keywords = type(value), dict(value._params)
    elif isinstance(value, functools.partial):
        given = inspect.signature(value.func).bind_partial(*value.args, **value.keywords)
        given.apply_defaults()
        kind, keywords = value.func, given.arguments
    else:
        return value
    declared = inspect.signature(kind).parameters
    for name in [name for name, one in declared.items() if one.kind is one.VAR_KEYWORD]:
        keywords |= keywords.pop(name, {})
    if "schema" in declared:
        keywords["schema"] = Slot.SCHEMA
    if keywords.get("random_seed") == _DEFAULT_SEED:
        keywords["random_seed"] = Slot.SEED
    return Blueprint(kind, within(keywords, _blueprint))


def _moa_schema(schema: Schema) -> Any:
    """Converts the schema. Names become numbers, since MOA does not allow every character."""
    names = [f"x{at}" for at in range(schema.width)]
    counts = dict(zip(names, map(len, schema.categories), strict=True), label=schema.classes)
    categories = {name: list(map(str, range(count))) for name, count in counts.items() if count}
    return capymoa.stream.Schema.from_custom([*names, "label"], "label", categories)


class CapyMoaLearner:
    def __init__(self, blueprint: Blueprint, schema: Schema, seed: int) -> None:
        self.schema = _moa_schema(schema)
        self.model = blueprint.build({Slot.SCHEMA: self.schema, Slot.SEED: seed % 2**31})

    def predict(self, x: Row) -> Row | None:
        vote: Row | None = self.model.predict_proba(Instance.from_array(self.schema, x))
        return vote

    def learn(self, x: Row, y: int, weight: float) -> None:
        for _ in repeats(weight):
            self.model.train(LabeledInstance.from_array(self.schema, x, y))

    def __reduce__(self) -> NoReturn:
        raise TypeError("a CapyMOA classifier is a Java object, which cannot be copied or pickled")
