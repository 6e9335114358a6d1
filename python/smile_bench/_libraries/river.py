"""A River classifier as a method."""

import inspect
from collections import deque
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from river import active, base, compose, imblearn, optim

from .._definition import Definition, Labels, Row
from .._schema import Schema
from . import estimator
from .blueprint import Blueprint, Slot, instance_of, of_scikit_learn, seeded, within
from .labels import with_labels
from .river_batches import learns_batches, predicts_batches
from .river_binary import labels_for
from .river_rows import Rows, series, with_nominal_attributes
from .river_steps import reads_none, with_none_filters
from .votes import leaning_rows, leaning_to, learn_rows, one_hot, repeats


def define(model: Any) -> Definition:
    model, written = instance_of(model)
    if not isinstance(_last_step(model), base.Classifier):
        raise TypeError(
            f"{model} is not a River classifier; give one, or a pipeline that ends in one"
        )
    is_active = isinstance(_last_step(model), active.base.ActiveLearningClassifier)
    definition = estimator.define(
        "river",
        blueprint_of(model, written),
        ActiveRiverLearner if is_active else RiverLearner,
        binary_only_hint=_binary_only_hint(model),
    )
    return replace(definition, queries=is_active)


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


def blueprint_of(value: Any, written: Collection[str] = ()) -> Any:
    if isinstance(value, compose.Pipeline | compose.TransformerUnion | compose.TransformerProduct):
        steps = value.steps if isinstance(value, compose.Pipeline) else value.transformers
        return Blueprint(type(value), {}, within(tuple(steps.items()), blueprint_of))
    if not isinstance(value, base.Base):
        return of_scikit_learn(value)
    keywords: dict[str, Any] = {}
    positional: Iterable[Any] = ()
    for name, declared in inspect.signature(type(value).__init__).parameters.items():
        if declared.kind is declared.VAR_POSITIONAL:
            given = getattr(value, name, ())
            positional = sorted(given, key=repr) if isinstance(given, set) else given
        elif declared.kind is declared.VAR_KEYWORD:
            keywords |= getattr(value, name, {})
        elif name != "self":
            keywords[name] = _argument(value, name)
    keywords = seeded(type(value), within(keywords, blueprint_of), written)
    return Blueprint(type(value), keywords, within(tuple(positional), blueprint_of))


def _argument(model: Any, name: str) -> Any:
    """The argument that a model was built with, which River keeps in the attribute of its name."""
    value = getattr(model, name)
    # This sampler replaces `desired_dist=None` with its own count of the labels.
    if isinstance(model, imblearn.RandomSampler) and value is model._actual_dist:
        return None
    # River wraps a learning rate in a schedule, and a sweep needs the number.
    if type(value) is optim.schedulers.Constant and type(model).__module__.startswith("river."):
        return value.learning_rate
    return value


def _may_overrule_vote(part: Blueprint) -> bool:
    """Whether a part's `predict_one` may give another class than the most probable one."""
    if part.is_stock():
        return part.make.__module__.startswith("sklearn.")
    predict = getattr(part.make, "predict_one", base.Classifier.predict_one)
    return not predict.__module__.startswith("river.")


class RiverLearner:
    """Adapts a River classifier, which gets rows and labels as the user's data has them."""

    def __init__(self, blueprint: Blueprint, schema: Schema, seed: int) -> None:
        slots = {Slot.SEED: seed % 2**32}
        self.rows = Rows(schema, blueprint, keeps_missing=reads_none(blueprint))
        self.classes = schema.classes
        self.labels = labels_for(blueprint, schema, slots, self.rows.of(np.zeros(schema.width)))
        self.numbers = {label: number for number, label in enumerate(self.labels)}
        blueprint = with_labels(blueprint, schema, self.labels)
        blueprint = with_nominal_attributes(blueprint, self.rows.nominal_examples())
        # River's steps take only frames whose columns have texts as names.
        has_names = all(isinstance(key, str) for key in self.rows.keys)
        self.learns_batches = has_names and learns_batches(blueprint)
        self.predicts_batches = self.learns_batches and predicts_batches(blueprint)
        self.has_had_batch = False
        if self.rows.keeps_missing:
            blueprint = with_none_filters(blueprint)
        self.model = blueprint.build(slots)
        self.gives_probabilities = True
        self.may_overrule_vote = any(map(_may_overrule_vote, blueprint.parts()))
        self.takes_weights = "w" in inspect.signature(_last_step(self.model).learn_one).parameters

    def predict(self, x: Row) -> Row | None:
        if self.gives_probabilities:
            try:
                probabilities = self.model.predict_proba_one(self.rows.of(x))
            # A scikit-learn model that has no probabilities raises AttributeError.
            except (NotImplementedError, AttributeError):
                self.gives_probabilities = False
            else:
                if probabilities and None not in probabilities:
                    return self._vote(probabilities, x)
                if not self.may_overrule_vote:
                    return None
        chosen = self.model.predict_one(self.rows.of(x))
        if chosen is None:
            return None
        return one_hot(self._number(chosen), len(self.labels))[: self.classes]

    def _vote(self, probabilities: dict[Any, float], x: Row) -> Row:
        vote = np.zeros(len(self.labels))
        for label, probability in probabilities.items():
            vote[self._number(label)] = probability
        chosen = self.model.predict_one(self.rows.of(x)) if self.may_overrule_vote else None
        if chosen is None:
            chosen = max(probabilities, key=probabilities.__getitem__)
        return leaning_to(self._number(chosen), vote)[: self.classes]

    def _number(self, label: object) -> int:
        try:
            return self.numbers[label]
        except KeyError:
            raise ValueError(
                f"the model predicts {label!r}, but the labels that it gets are {self.labels}; "
                "make it predict those, or change the data's labels"
            ) from None

    def learn(self, x: Row, y: int, weight: float) -> None:
        row, label = self.rows.of(x), self.labels[y]
        if weight == 1:
            self.model.learn_one(row, label)
        elif self.takes_weights:
            self.model.learn_one(row, label, w=weight)
        else:
            for _ in repeats(weight):
                self.model.learn_one(row, label)

    def predict_many(self, X: Row) -> Row:
        # River's calls for mini-batches take no missing values, and some fail on an untrained model.
        is_ready = self.predicts_batches and self.has_had_batch and not np.isnan(X).any()
        if is_ready and self.gives_probabilities:
            try:
                return self._batch_votes(X)
            # A scikit-learn model that has no probabilities raises AttributeError.
            except AttributeError:
                self.predicts_batches = False
        votes = np.zeros((len(X), self.classes))
        for x, place in zip(X, votes, strict=True):
            if (vote := self.predict(x)) is not None:
                place[:] = vote
        return votes

    def _batch_votes(self, X: Row) -> Row:
        table = self.model.predict_proba_many(self.rows.frame(X))
        numbers = np.array([self._number(label) for label in table.columns])
        probabilities = table.to_numpy(dtype=np.float64)
        votes = np.zeros((len(X), len(self.labels)))
        votes[:, numbers] = probabilities
        if self.may_overrule_vote:
            chosen = np.array(list(map(self._number, self.model.predict_many(self.rows.frame(X)))))
        else:
            chosen = numbers[probabilities.argmax(axis=1)]
        return np.ascontiguousarray(leaning_rows(chosen, votes)[:, : self.classes])

    def learn_many(self, X: Row, y: Labels, weights: Row) -> None:
        if self.learns_batches and (weights == 1).all() and not np.isnan(X).any():
            self.model.learn_many(self.rows.frame(X), series(self.labels, y))
            self.has_had_batch = True
        else:
            learn_rows(self, X, y, weights)


class ActiveRiverLearner(RiverLearner):
    """Adapts a River active learner, which answers a prediction with its request for the label."""

    def __init__(self, blueprint: Blueprint, schema: Schema, seed: int) -> None:
        super().__init__(blueprint, schema, seed)
        self.may_overrule_vote = False
        # The requests for the rows of the latest call, which `query` takes in order.
        self.requests: deque[bool] = deque()

    def predict(self, x: Row) -> Row:
        vote: Row = self.predict_many(x[np.newaxis])[0]
        return vote

    def predict_many(self, X: Row) -> Row:
        self.requests.clear()
        votes = np.zeros((len(X), self.classes))
        for x, place in zip(X, votes, strict=True):
            probabilities, is_wanted = _vote_and_request(self.model, self.rows.of(x))
            self.requests.append(bool(is_wanted))
            if probabilities and None not in probabilities:
                place[:] = self._vote(probabilities, x)
        return votes

    def query(self, x: Row, probabilities: Row) -> bool:
        return self.requests.popleft()


def _vote_and_request(model: Any, row: dict[Any, Any]) -> Any:
    if isinstance(model, compose.Pipeline):
        return _vote_and_request([*model.steps.values()][-1], model.transform_one(row))
    # Before River 0.28, `predict_proba_one` gives the request too.
    return getattr(model, "query_proba_one", model.predict_proba_one)(row)
