"""A scikit-learn classifier with `partial_fit` as a method."""

import functools
import inspect
from typing import Any

import numpy as np
from sklearn.base import is_classifier

from .._definition import Definition, Row
from .._schema import Schema
from . import blueprint
from .blueprint import Blueprint, Slot, within
from .votes import leaning_to, one_hot, repeats


def define(model: Any) -> Definition:
    model = model() if isinstance(model, type | functools.partial) else model
    if not (
        hasattr(model, "partial_fit") and hasattr(model, "get_params") and is_classifier(model)
    ):
        raise TypeError(
            f"{type(model).__name__} cannot learn a stream; give a scikit-learn classifier that "
            "has `partial_fit`, such as SGDClassifier, and scale by the dataset's `scale`"
        )
    return blueprint.define("sklearn", _blueprint(model), ScikitLearner)


def _blueprint(value: Any) -> Any:
    if isinstance(value, type) or not hasattr(value, "get_params"):
        return value
    keywords = within(value.get_params(deep=False), _blueprint)
    if keywords.get("random_state", 0) is None:
        keywords["random_state"] = Slot.SEED
    return Blueprint(type(value), keywords)


class ScikitLearner:
    """Adapts a scikit-learn classifier, which gets the rows as the harness has them."""

    def __init__(self, blueprint: Blueprint, schema: Schema, seed: int) -> None:
        self.model = blueprint.build({Slot.SEED: seed % 2**32})
        self.classes = np.arange(schema.classes)
        self.is_fitted = False
        self.takes_weights = "sample_weight" in inspect.signature(self.model.partial_fit).parameters

    def predict(self, x: Row) -> Row | None:
        if not self.is_fitted:
            return None
        rows = x[np.newaxis]
        if not hasattr(self.model, "predict_proba"):
            return one_hot(self.model.predict(rows)[0], len(self.classes))
        vote: Row = self.model.predict_proba(rows)[0]
        # `predict` is called too only on a near tie, where rounding may hide the model's choice.
        if np.count_nonzero(vote >= vote.max() * (1 - 1e-9)) == 1:
            return vote
        chosen = self.model.predict(rows)[0]
        return leaning_to(chosen, vote) if vote.sum() > 0 else one_hot(chosen, len(self.classes))

    def learn(self, x: Row, y: int, weight: float) -> None:
        fit = functools.partial(self.model.partial_fit, x[np.newaxis], [y], classes=self.classes)
        if weight != 1 and self.takes_weights:
            fit(sample_weight=[weight])
        else:
            for _ in repeats(weight):
                fit()
        self.is_fitted = True
