"""`Refit` as a method."""

import inspect
import sys
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from .. import _methods
from .._definition import Definition, Labels, Row
from .._refit import Refit
from .._schema import Schema
from . import estimator, values
from .blueprint import Blueprint, Slot, instance_of, of_scikit_learn
from .labels import relabels, with_labels
from .refit_rows import Window, encoder_for
from .votes import leaning_rows, near_ties, repeats


def define(given: Refit) -> Definition:
    model, written = instance_of(given.estimator)
    _check_is_classifier(model)
    inner = of_scikit_learn(model, written)
    window = None if given.window is None else int(given.window)
    blueprint = Blueprint(Refit, {"estimator": inner, "window": window, "every": int(given.every)})
    packages = {part.make.__module__.partition(".")[0] for part in blueprint.parts()}
    modules = (sys.modules.get(name) for name in sorted(packages - {"smile_bench"}))
    version = " ".join(str(getattr(module, "__version__", "")) for module in modules)
    definition = estimator.define("smile_bench", blueprint, RefitLearner, version=version)
    return replace(
        definition,
        summary=f"{type(model).__name__}, fitted again and again on the latest labelled rows.",
        # Nothing is known about an estimator that does not list its parameters.
        deterministic=definition.deterministic and isinstance(inner, Blueprint),
        numbered_calls=("predict", "learn"),
        observes=True,
    )


def _check_is_classifier(model: Any) -> None:
    has_tags = hasattr(model, "__sklearn_tags__") and hasattr(model, "get_params")
    tags = model.__sklearn_tags__() if has_tags else None
    if getattr(tags, "estimator_type", None) not in ("classifier", None):
        raise TypeError(
            f"{type(model).__name__} is not a classifier; give `Refit` one, or a pipeline that "
            "ends in one"
        )


class RefitLearner:
    """Keeps the window, and the estimator that was last fitted on it.

    The estimator knows a label by its rank among the window's labels, since some estimators need
    the labels 0 to k - 1 with none absent.
    """

    def __init__(self, blueprint: Blueprint, schema: Schema, seed: int) -> None:
        # This checks the values that a spec or a sweep has set.
        settings = blueprint.build({Slot.SEED: 0})
        self.every, self.window = settings.every, Window(settings.window)
        self.encoder = encoder_for(blueprint, schema)
        self.labels = values.labels(schema)
        self.ranks = np.unique(self.labels, return_inverse=True)[1]
        self.blueprint = with_labels(blueprint, schema, self.ranks.tolist())
        self.seed = seed % 2**32
        self.may_overrule_vote = not (
            blueprint.children() and all(part.is_stock() for part in blueprint.parts())
        )
        self.count, self.is_due = 0, False
        # The class number that each of the estimator's labels stands for.
        self.classes = np.zeros(0, dtype=np.intp)
        self.estimator = self._fresh_estimator(self.blueprint)

    @property
    def model(self) -> Any:
        """The estimator as `keep_models` gives it."""
        self.estimator.stream_labels_ = [self.labels[number] for number in self.classes]
        return self.estimator

    def observe(self, x: Row) -> None:
        # The arrival of a row shows that the labels of the chunk before it are complete.
        if self.is_due:
            self._fit()

    def predict(self, x: Row, row: int | None = None) -> Row | None:
        # A kept ensemble may be owed the fit of the last chunk.
        if self.is_due and not _methods.is_chunked():
            self._fit()
        votes = self.predict_many(x[np.newaxis])
        return None if votes is None else votes[0]

    def learn(self, x: Row, y: int, weight: float, row: int | None = None) -> None:
        self._add(x[np.newaxis], np.array([y]), np.array([weight]))
        # An ensemble hands on a chunk's labels one by one, and the rows that it replays have no
        # number.
        if self.is_due and (row is None or not _methods.is_chunked()):
            self._fit()

    def predict_many(self, X: Row) -> Row | None:
        if not len(self.classes):
            return None
        votes = np.zeros((len(X), len(self.labels)))
        if len(self.classes) == 1:
            votes[:, self.classes] = 1.0
            return votes
        rows = self.encoder.encode(X)
        if hasattr(self.estimator, "predict_proba"):
            votes[:, self.classes] = self.estimator.predict_proba(rows)
            if not (self.may_overrule_vote or near_ties(votes).any()):
                return votes
        chosen = np.asarray(self.estimator.predict(rows)).reshape(len(X))
        if not np.isin(chosen, range(len(self.classes))).all():
            raise ValueError(
                f"{type(self.estimator).__name__} was fitted on the labels 0 to "
                f"{len(self.classes) - 1}, and predicts other values; give `Refit` a classifier"
            )
        return leaning_rows(self.classes[chosen.astype(np.intp)], votes)

    def learn_many(self, X: Row, y: Labels, weights: Row) -> None:
        self._add(X, y, weights)
        if self.is_due:
            self._fit()

    def _add(self, X: Row, y: Labels, weights: Row) -> None:
        self.window.add(X, y, weights)
        self.is_due |= self.count % self.every + len(y) >= self.every
        self.count += len(y)

    def _fit(self) -> None:
        X, y, weights = self.window.rows()
        ranks, first, codes = np.unique(self.ranks[y], return_index=True, return_inverse=True)
        fresh = self._fresh_estimator(_with_class_weights(self.blueprint, ranks.tolist()))
        # Many estimators refuse a single class, and its vote needs none.
        if len(ranks) > 1:
            keywords = {}
            if (weights != 1).any():
                if keyword := _weight_keyword(fresh):
                    keywords[keyword] = weights.copy()
                else:
                    counts = [len(repeats(weight)) for weight in weights.tolist()]
                    X, codes = X.repeat(counts, axis=0), codes.repeat(counts)
            fresh.fit(self.encoder.encode(X.copy()), codes, **keywords)
        self.estimator, self.classes, self.is_due = fresh, y[first], False

    def _fresh_estimator(self, blueprint: Blueprint) -> Any:
        fresh = blueprint.build({Slot.SEED: self.seed}).estimator
        if not blueprint.children() and getattr(fresh, "random_state", 0) is None:
            fresh.random_state = self.seed
        return fresh


def _with_class_weights(part: Blueprint, ranks: list[int]) -> Blueprint:
    """Rewrites each `class_weight` for a window that has only the labels of these ranks."""
    if isinstance(given := part.keywords.get("class_weight"), Mapping):
        weights = {code: given[rank] for code, rank in enumerate(ranks) if rank in given}
        part = part.updated(class_weight=weights or None)
    if relabels(part) or not part.is_stock():
        return part
    return part.map_children(lambda child: _with_class_weights(child, ranks))


def _weight_keyword(model: Any) -> str | None:
    """The keyword by which `fit` takes weights. A pipeline hands them to its last step."""
    if steps := getattr(model, "steps", None):
        name, last = steps[-1]
        return (inner := _weight_keyword(last)) and f"{name}__{inner}"
    return "sample_weight" if "sample_weight" in inspect.signature(model.fit).parameters else None
