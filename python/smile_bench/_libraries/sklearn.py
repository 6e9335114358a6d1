"""A scikit-learn classifier with `partial_fit` as a method."""

import functools
import inspect
from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.naive_bayes import CategoricalNB

from .._classifier import Classifier
from .._definition import Definition, Row
from .._schema import Schema
from . import estimator, values
from .blueprint import Blueprint, Slot, of_scikit_learn
from .labels import with_labels
from .votes import is_near_tie, leaning_to, one_hot, repeats


def define(model: Any) -> Definition:
    written = model.keywords if isinstance(model, functools.partial) else ()
    model = model() if isinstance(model, type | functools.partial) else model
    if not (
        hasattr(model, "partial_fit") and hasattr(model, "get_params") and is_classifier(model)
    ):
        raise TypeError(
            f"{type(model).__name__} cannot learn a stream; give a scikit-learn classifier that "
            "has `partial_fit`, such as SGDClassifier, and scale by the dataset's `scale`"
        )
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


class _Encoder:
    """Turns a row's category numbers into what a model needs.

    Flags and the numbers of a categorical column are their values, as scikit-learn reads a frame.
    Any other feature of three or more categories gets a column for each, if `one_hot` is set.
    """

    def __init__(self, schema: Schema, *, one_hot: bool) -> None:
        self.tables: dict[int, Row] = {}
        widths = np.ones(schema.width, dtype=np.intp)
        for at, own in enumerate(values.categories(schema)):
            if own and (type(own[0]) is bool or schema._feature_types[at] == "categorical"):
                self.tables[at] = np.array(own, dtype=np.float64)
            elif one_hot and len(own) > 2:
                widths[at] = len(own)
        self.tables = {at: own for at, own in self.tables.items() if (own != range(len(own))).any()}
        # Each column comes from a feature, and a one-hot column stands for one of its categories.
        self.sources = np.repeat(np.arange(schema.width), widths)
        self.is_one_hot = widths[self.sources] > 1
        self.categories = np.arange(len(self.sources)) - (widths.cumsum() - widths)[self.sources]

    def encode(self, x: Row) -> Row:
        """Returns a batch of one row. A missing category has a 1 in none of its columns."""
        for at, table in self.tables.items():
            if not np.isnan(x[at]):
                x[at] = table[int(x[at])]
        if len(self.sources) > len(x):
            x = x[self.sources]
            x = np.where(self.is_one_hot, x == self.categories, x)
        return x[np.newaxis]


class ScikitLearner:
    """Adapts a scikit-learn classifier."""

    def __init__(self, blueprint: Blueprint, schema: Schema, seed: int) -> None:
        self.is_stock = all(part.is_stock() for part in blueprint.parts())
        self.labels = _labels(schema, is_stock=self.is_stock)
        self.encoder: _Encoder | None = None
        if not blueprint.is_a(Classifier):
            one_hot = not any(map(_takes_category_numbers, blueprint.parts()))
            self.encoder = _Encoder(schema, one_hot=one_hot)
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
        rows = self._rows(x)
        if not hasattr(self.model, "predict_proba"):
            return one_hot(self._choice(rows), len(self.labels))
        vote: Row = self.model.predict_proba(rows)[0][self.columns]
        # A user's `predict` may give another class than the most probable one.
        if not self.is_stock or is_near_tie(vote):
            return leaning_to(self._choice(rows), vote)
        return vote

    def learn(self, x: Row, y: int, weight: float) -> None:
        fit = functools.partial(
            self.model.partial_fit, self._rows(x), [self.labels[y]], classes=self.classes
        )
        if weight != 1 and self.takes_weights:
            fit(sample_weight=[weight])
        else:
            for _ in repeats(weight):
                fit()
        self.is_fitted = True

    def _rows(self, x: Row) -> Row:
        return self.encoder.encode(x) if self.encoder else x[np.newaxis]

    def _choice(self, rows: Row) -> int:
        return self.labels.index(self.model.predict(rows)[0])
