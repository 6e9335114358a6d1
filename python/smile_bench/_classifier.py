"""Any method as a scikit-learn estimator."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from . import _columns, _options
from ._model import Model, ascending, from_pickle_state, to_pickle_state
from ._schema import Schema

try:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError(
        "smile_bench.Classifier needs scikit-learn 1.6 or later; run: pip install -U scikit-learn"
    ) from error

Reals = NDArray[np.float64]
_AS_ROWS = {"dtype": np.float64, "order": "C", "ensure_all_finite": False}
# These methods stay below the 83% that scikit-learn's checks ask for after one pass over 300 rows.
_SLOW_STARTERS = {"blend", "kue", "lnse", "lnse_moa", "majority", "no_change", "rht", "smile_ga"}


class Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """An online classifier, which learns each row once and in order.

    The first call that learns fixes the features and the classes. NaN is a missing value, and a
    frame's texts and categoricals are nominal features. Nothing is scaled.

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
    """

    __module__ = "smile_bench"

    def __init__(
        self,
        spec: str = "arf",
        seed: int = 1,
        *,
        schema: Schema | None = None,
        threads: int | None = None,
    ) -> None:
        self.spec = spec
        self.seed = seed
        self.schema = schema
        self.threads = threads

    def fit(self, X: Any, y: ArrayLike) -> "Classifier":
        """Forgets everything, and learns the rows."""
        self.__dict__.pop("_model", None)
        return self.partial_fit(X, y)

    def partial_fit(
        self,
        X: Any,
        y: ArrayLike,
        classes: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> "Classifier":
        """Learns more rows. The first call takes all the `classes`, if its `y` lacks some."""
        features, labels = self._rows(X, y, classes)
        weights = _weights(sample_weight, len(labels))
        self._model.engine.learn(features, labels, weights, self._threads())
        return self

    def test_then_train(self, X: Any, y: ArrayLike, classes: ArrayLike | None = None) -> Reals:
        """Learns more rows, and returns each one's probabilities from before it was learned."""
        features, labels = self._rows(X, y, classes)
        votes = self._model.engine.test_then_train(features, labels, self._threads())
        return votes.reshape(len(labels), -1)

    def predict_proba(self, X: Any) -> Reals:
        """Returns a column for each of `classes_`. With no vote, all classes are equally likely."""
        check_is_fitted(self)
        X = _columns.numbered(_columns.as_pandas(X), self._categories)
        features = validate_data(self, X, reset=False, **_AS_ROWS)
        return self._model.engine.predict(_flat(features)).reshape(len(features), -1)

    def predict(self, X: Any) -> NDArray[Any]:
        """The most probable class of each row."""
        most_probable = self.predict_proba(X).argmax(axis=1)
        labels: NDArray[Any] = self.classes_[most_probable]
        return labels

    def _rows(self, X: Any, y: Any, classes: Any) -> tuple[Reals, NDArray[np.uint32]]:
        is_first = not self.__sklearn_is_fitted__()
        X = _columns.as_pandas(X)
        if is_first:
            self._categories = _columns.categories_of(X)
        X = _columns.numbered(X, self._categories)
        features, y = validate_data(self, X, y, reset=is_first, **_AS_ROWS)
        codes, seen = pd.factorize(y)
        if codes.min() < 0 or y.dtype.kind == "f" and (seen % 1).any():
            raise ValueError(
                "Unknown label type: `y` is continuous or has a missing value; give classes"
            )
        given = None if classes is None else _distinct(classes)
        if is_first:
            self._start(_distinct(seen) if given is None and self.schema is None else given)
        elif given is not None and not np.array_equal(given, self.classes_):
            raise ValueError(f"`classes` must stay {self.classes_.tolist()}; `fit` starts anew")
        numbers = pd.Index(self.classes_, dtype=object).get_indexer(pd.Index(seen, dtype=object))
        if numbers.min() < 0:
            raise ValueError(
                f"`y` has {seen.tolist()[numbers.argmin()]!r}, which is none of "
                f"{self.classes_.tolist()}; give the first call all the `classes`"
            )
        return _flat(features), numbers.astype(np.uint32)[codes]

    def _start(self, classes: NDArray[Any] | None) -> None:
        width, schema = self.n_features_in_, self.schema
        if schema is None:
            categories = [self._categories.get(at, []) for at in range(width)]
            names = getattr(self, "feature_names_in_", range(width))
            schema = Schema(names, categories, () if classes is None else classes)
        elif not isinstance(schema, Schema):
            raise TypeError(f"`schema` must be a smile_bench.Schema or None, not {schema!r:.80}")
        self.classes_ = np.arange(schema.classes) if classes is None else classes
        fits = (width, len(self.classes_)) == (schema.width, schema.classes)
        if not fits or (self.schema and self._categories):
            raise ValueError(
                f"`schema` is for {schema.width} columns of numbers and {schema.classes} classes; "
                "give the `X` and `y` of its stream, or leave it out"
            )
        self._model = Model(self.spec, schema, self.seed)

    def _threads(self) -> int | None:
        return None if self.threads is None else _options.whole("threads", self.threads, least=1)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.classifier_tags.poor_score = str(self.spec).partition("(")[0].strip() in _SLOW_STARTERS
        return tags

    def __getstate__(self) -> dict[str, Any]:
        attributes = dict(vars(self))
        return to_pickle_state(attributes, attributes.pop("_model", None))

    def __setstate__(self, state: dict[str, Any]) -> None:
        attributes, model = from_pickle_state(state)
        self.__dict__.update(attributes, **{"_model": model} if model else {})


def _flat(features: Reals) -> Reals:
    return np.require(features, requirements=["C", "A", "E"]).reshape(-1)


def _distinct(labels: Any) -> NDArray[Any]:
    labels = np.asarray(labels)
    return np.array(ascending(set(labels.ravel().tolist())), dtype=labels.dtype)


def _weights(given: ArrayLike | None, rows: int) -> Reals:
    weights = np.ones(rows) if given is None else np.array(given, dtype=np.float64)
    if weights.shape != (rows,) or not ((weights >= 0) & np.isfinite(weights)).all():
        raise ValueError(f"`sample_weight` must be {rows} finite numbers, none below 0")
    return weights
