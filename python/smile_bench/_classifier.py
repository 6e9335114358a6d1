"""Any method as a scikit-learn estimator."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from . import _columns, _options, _pickle_format_1
from ._growing import GrowingModel, Settings, with_no_empty_vote
from ._history import Labels, Reals
from ._model import ascending, from_pickle_state, to_pickle_state
from ._schema import Schema
from ._vocabulary import Vocabulary, Wording

try:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError(
        "smile_bench.Classifier needs scikit-learn 1.6 or later; run: pip install -U scikit-learn"
    ) from error

_WORDING = Wording("`X`", "give the column a pandas categorical that lists its categories")
_AS_ROWS = {"dtype": np.float64, "order": "C", "ensure_all_finite": False}
# These methods stay below the 83% that scikit-learn's checks ask for after one pass over 300 rows.
_SLOW_STARTERS = {"blend", "kue", "lnse", "lnse_moa", "majority", "no_change", "rht", "smile_ga"}


class Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """An online classifier, which learns each row once and in order.

    The first call that learns fixes the features and the classes. NaN is a missing value, and a
    frame's texts and categoricals are nominal features. Nothing is scaled. A later call may bring
    new categories, since the model keeps the rows of such a frame and learns them again.

    >>> stream = sb.read("sea(rows=1000)")
    >>> sb.Classifier("ht").test_then_train(stream.X, stream.y).shape
    (1000, 2)

    Args:
        spec: A method with its parameters, such as `smile_ga(layers=2)`.
        seed: The seed of the method's random numbers.
        schema: The schema of a stream from `read`, whose `X` and `y` hold category and class
            numbers.
        threads: The number of threads for an ensemble's members. The default is every core. No
            result depends on it.
        replay: The most rows to keep, where the first call has nominal features or weights. The
            default is as many as fit in 64 MiB, and at least 10,000.
        weight_unit: The weight that counts as one row. The default is 1, or the typical weight if
            the weights are too light or too heavy to be numbers of rows.
    """

    __module__ = "smile_bench"

    def __init__(
        self,
        spec: str = "arf",
        seed: int = 1,
        *,
        schema: Schema | None = None,
        threads: int | None = None,
        replay: int | None = None,
        weight_unit: float | None = None,
    ) -> None:
        self.spec = spec
        self.seed = seed
        self.schema = schema
        self.threads = threads
        self.replay = replay
        self.weight_unit = weight_unit

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> "Classifier":
        """Forgets everything, and learns the rows."""
        self.__dict__.pop("_model", None)
        if sample_weight is not None and not np.asarray(sample_weight, np.float64).any():
            raise ValueError("`sample_weight` is all zero, so there is nothing to learn")
        return self.partial_fit(X, y, sample_weight=sample_weight)

    def partial_fit(
        self,
        X: Any,
        y: ArrayLike,
        classes: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> "Classifier":
        """Learns more rows. The first call takes all the `classes`, if its `y` lacks some."""
        model, features, labels, weights = self._prepare(X, y, classes, sample_weight)
        model.learn(features, labels, weights, self._threads())
        return self

    def test_then_train(self, X: Any, y: ArrayLike, classes: ArrayLike | None = None) -> Reals:
        """Learns more rows, and returns each one's probabilities from before it was learned."""
        model, features, labels, _ = self._prepare(X, y, classes, None)
        return model.test_then_train(features, labels, self._threads())

    def predict_proba(self, X: Any) -> Reals:
        """Returns a column for each of `classes_`. With no vote, all classes are equally likely."""
        check_is_fitted(self)
        model = self._model
        X, factors = _columns.factorised(_columns.as_pandas(X), model.encoding)
        features = validate_data(self, X, reset=False, **_AS_ROWS)
        # This call refuses a value of the wrong kind. A prediction adds nothing that is new.
        model.vocabulary.novelties(_columns.shown(features, factors, model.vocabulary), _WORDING)
        features = _columns.encoded(features, factors, model.encoding)
        return with_no_empty_vote(model.engine.predict_many(features))

    def predict(self, X: Any) -> NDArray[Any]:
        """The most probable class of each row."""
        most_probable = self.predict_proba(X).argmax(axis=1)
        labels: NDArray[Any] = self.classes_[most_probable]
        return labels

    def _prepare(
        self, X: Any, y: Any, classes: Any, sample_weight: ArrayLike | None
    ) -> tuple[GrowingModel, Reals, Labels, Reals]:
        """Readies the model for the rows, and returns it with their encoded parts."""
        is_first = not self.__sklearn_is_fitted__()
        encoding = None if is_first else self._model.encoding
        X, factors = _columns.factorised(_columns.as_pandas(X), encoding)
        features, y = validate_data(self, X, y, reset=is_first, **_AS_ROWS)
        labels, weights = self._labels(y, classes, is_first), _weights(sample_weight, len(y))
        model = self._new_model() if is_first else self._model
        vocabulary = model.vocabulary
        if categorical := {at for at, factor in factors.items() if factor.is_categorical}:
            vocabulary.nominal |= {
                name for at, name in enumerate(vocabulary.features) if at in categorical
            }
        novelties = vocabulary.novelties(_columns.shown(features, factors, vocabulary), _WORDING)
        if self.schema and any(novelties.values()):
            raise _wrong_schema(self.schema)
        if is_first and sample_weight is None and self.replay is None:
            numeric = list(novelties.values()).count(None)
            if numeric == self.n_features_in_ or not isinstance(X, pd.DataFrame):
                # Nothing new can come in these columns, so no rows are kept.
                model.settings.replay = 0
        model.prepare(novelties, [], weights, features.size, _WORDING, self._threads())
        self._model: GrowingModel = model
        return model, _columns.encoded(features, factors, model.encoding), labels, weights

    def _labels(self, y: NDArray[Any], classes: Any, is_first: bool) -> Labels:
        codes, seen = pd.factorize(y)
        if codes.min() < 0 or y.dtype.kind == "f" and (seen % 1).any():
            raise ValueError(
                "Unknown label type: `y` is continuous or has a missing value; give classes"
            )
        given = None if classes is None else _distinct(classes)
        if is_first:
            self.classes_ = self._first_classes(given, seen)
        elif given is not None and not np.array_equal(given, self.classes_):
            raise ValueError(f"`classes` must stay {self.classes_.tolist()}; `fit` starts anew")
        numbers = pd.Index(self.classes_, dtype=object).get_indexer(pd.Index(seen, dtype=object))
        if numbers.min() < 0:
            raise ValueError(
                f"`y` has {seen.tolist()[numbers.argmin()]!r}, which is none of "
                f"{self.classes_.tolist()}; give the first call all the `classes`"
            )
        labels: Labels = numbers.astype(np.uint32)[codes]
        return labels

    def _first_classes(self, given: NDArray[Any] | None, seen: Any) -> NDArray[Any]:
        schema = self.schema
        if schema is None:
            return _distinct(seen) if given is None else given
        if not isinstance(schema, Schema):
            raise TypeError(f"`schema` must be a smile_bench.Schema or None, not {schema!r:.80}")
        classes = np.arange(schema.classes) if given is None else given
        if (self.n_features_in_, len(classes)) != (schema.width, schema.classes):
            raise _wrong_schema(schema)
        return classes

    def _new_model(self) -> GrowingModel:
        settings = Settings.checked(self.spec, self.seed, self.replay, self.weight_unit)
        settings.schema = self.schema
        names = _columns.names_of(getattr(self, "feature_names_in_", ()), self.n_features_in_)
        return GrowingModel.new(settings, Vocabulary.declared(self.classes_.tolist(), names))

    def _threads(self) -> int | None:
        return None if self.threads is None else _options.whole("threads", self.threads, least=1)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.classifier_tags.poor_score = str(self.spec).partition("(")[0].strip() in _SLOW_STARTERS
        return tags

    def _smile_model_bytes(self) -> int:
        return self._model.model_bytes() if self.__sklearn_is_fitted__() else 0

    def __getstate__(self) -> dict[str, Any]:
        if not self.__sklearn_is_fitted__():
            return to_pickle_state(dict(vars(self)), None)
        return to_pickle_state(vars(self) | {"_model": self._model.state()}, self._model.model)

    def __setstate__(self, state: dict[str, Any]) -> None:
        attributes, learner = from_pickle_state(state)
        if state["format"] == 1:
            attributes, model = _pickle_format_1.scikit_learn(attributes, learner)
        else:
            model = learner and GrowingModel.from_state(attributes["_model"], learner)
        self.__dict__.update(attributes, **{"_model": model} if model else {})


def _wrong_schema(schema: Schema) -> ValueError:
    return ValueError(
        f"`schema` is for {schema.width} columns of numbers and {schema.classes} classes; give the "
        "`X` and `y` of its stream, or leave it out"
    )


def _distinct(labels: Any) -> NDArray[Any]:
    labels = np.asarray(labels)
    return np.array(ascending(set(labels.ravel().tolist())), dtype=labels.dtype)


def _weights(given: ArrayLike | None, rows: int) -> Reals:
    weights = np.ones(rows) if given is None else np.array(given, dtype=np.float64)
    if weights.shape != (rows,) or not ((weights >= 0) & np.isfinite(weights)).all():
        raise ValueError(f"`sample_weight` must be {rows} finite numbers, none below 0")
    return weights
