"""A scikit-learn classifier with `partial_fit` as a method."""

import functools
import inspect
from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.naive_bayes import CategoricalNB

from .._classifier import Classifier
from .._definition import Definition, Labels, Row
from .._schema import Schema
from . import estimator, needs_refit, values
from .array_rows import Encoder
from .blueprint import Blueprint, Slot, instance_of, of_scikit_learn
from .labels import with_labels
from .votes import is_near_tie, leaning_rows, leaning_to, learn_rows, near_ties, one_hot, repeats


def define(model: Any) -> Definition:
    model, written = instance_of(model)
    if not (hasattr(model, "get_params") and is_classifier(model)):
        raise TypeError(
            f"{type(model).__name__} cannot learn a stream; give a scikit-learn classifier that "
            "has `partial_fit`, such as SGDClassifier, and scale by the dataset's `scale`"
        )
    if not hasattr(model, "partial_fit"):
        raise needs_refit(type(model))
    return estimator.define("sklearn", of_scikit_learn(model, written), ScikitLearner)


def _labels(schema: Schema, *, is_stock: bool) -> list[Any]:
    """The label that a model gets for each class number.

    scikit-learn's own models use only the labels' order, and refuse some labels, such as 0.5. So
    they get each label's rank, as do the parameters that name it.
    """
    own = values.labels(schema)
    return np.unique(own, return_inverse=True)[1].tolist() if is_stock else own


def _takes_category_numbers(part: Blueprint) -> bool:
    """Whether a model knows that a category's number is no quantity. A user's own is told so."""
    ancestors = getattr(part.make, "__mro__", ())
    is_scikit = any(
        one.__module__.startswith("sklearn.") and hasattr(one, "partial_fit") for one in ancestors
    )
    return part.is_a(CategoricalNB) or not is_scikit


class ScikitLearner:
    """Adapts a scikit-learn classifier."""

    def __init__(self, blueprint: Blueprint, schema: Schema, seed: int) -> None:
        self.is_stock = all(part.is_stock() for part in blueprint.parts())
        self.labels = _labels(schema, is_stock=self.is_stock)
        self.encoder: Encoder | None = None
        if not blueprint.is_a(Classifier):
            one_hot = not any(map(_takes_category_numbers, blueprint.parts()))
            self.encoder = Encoder(schema, one_hot=one_hot)
        elif blueprint.keywords["schema"] is None and any(schema.categories):
            blueprint = blueprint.updated(schema=schema)
        self.model = with_labels(blueprint, schema, self.labels).build({Slot.SEED: seed % 2**32})
        # A model's probabilities are in the order of the sorted labels.
        self.classes, self.columns = np.unique(self.labels, return_inverse=True)
        self.is_fitted = False
        self.takes_weights = "sample_weight" in inspect.signature(self.model.partial_fit).parameters

    def predict(self, x: Row) -> Row | None:
        if not self.is_fitted:
            return None
        rows = self._rows(x[np.newaxis])
        if not hasattr(self.model, "predict_proba"):
            return one_hot(self._choice(rows), len(self.labels))
        vote: Row = self.model.predict_proba(rows)[0][self.columns]
        # A user's `predict` may give another class than the most probable one.
        if not self.is_stock or is_near_tie(vote):
            return leaning_to(self._choice(rows), vote)
        return vote

    def learn(self, x: Row, y: int, weight: float) -> None:
        rows, labels = self._rows(x[np.newaxis]), [self.labels[y]]
        fit = functools.partial(self.model.partial_fit, rows, labels, classes=self.classes)
        if weight != 1 and self.takes_weights:
            fit(sample_weight=[weight])
        else:
            for _ in repeats(weight):
                fit()
        self.is_fitted = True

    def predict_many(self, X: Row) -> Row | None:
        if not self.is_fitted:
            return None
        rows = self._rows(X)
        if hasattr(self.model, "predict_proba"):
            probabilities = np.asarray(self.model.predict_proba(rows), dtype=np.float64)
            votes = probabilities.take(self.columns, axis=1)
            if self.is_stock and not near_ties(votes).any():
                return votes
        else:
            votes = np.zeros((len(X), len(self.labels)))
        chosen, places = np.unique(self.model.predict(rows), return_inverse=True)
        return leaning_rows(np.array(list(map(self.labels.index, chosen)))[places], votes)

    def learn_many(self, X: Row, y: Labels, weights: Row) -> None:
        if (weights == 1).all():
            labels = self.classes[self.columns[y]]
            self.model.partial_fit(self._rows(X), labels, classes=self.classes)
            self.is_fitted = True
        else:
            learn_rows(self, X, y, weights)

    def _rows(self, X: Row) -> Row:
        return self.encoder.encode(X) if self.encoder else X

    def _choice(self, rows: Row) -> int:
        return self.labels.index(self.model.predict(rows)[0])
