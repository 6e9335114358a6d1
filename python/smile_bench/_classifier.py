"""Any method as a scikit-learn estimator."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _columns, _estimator_state, _labels, _options, _pickle_format_1
from ._arrays import as_reals
from ._columns import Factor
from ._growing import GrowingModel
from ._history import Labels, Reals
from ._schema import Schema
from ._settings import Settings, checked_weights
from ._threads import exclusive, shared
from ._vocabulary import Novelties, Vocabulary, Wording

try:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils.validation import check_array, check_is_fitted, check_X_y, validate_data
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

    @exclusive
    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> "Classifier":
        """Forgets everything, and learns the rows."""
        self.__dict__.pop("_model", None)
        if sample_weight is not None and not as_reals("sample_weight", sample_weight).any():
            raise ValueError("`sample_weight` is all zero, so there is nothing to learn")
        features, labels, weights = self._prepare(X, y, None, sample_weight)
        self._model.learn(features, labels, weights, threads=self._threads())
        return self

    @exclusive
    def partial_fit(
        self,
        X: Any,
        y: ArrayLike,
        classes: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> "Classifier":
        """Learns more rows. The first call takes all the `classes`, if its `y` lacks some."""
        features, labels, weights = self._prepare(X, y, classes, sample_weight)
        self._model.learn(features, labels, weights, threads=self._threads())
        return self

    @exclusive
    def test_then_train(self, X: Any, y: ArrayLike, classes: ArrayLike | None = None) -> Reals:
        """Learns more rows, and returns each one's probabilities from before it was learned."""
        features, labels, _ = self._prepare(X, y, classes, None)
        return self._model.test_then_train(features, labels, self._threads())

    @shared
    def predict_proba(self, X: Any) -> Reals:
        """Returns a column for each of `classes_`. With no vote, all classes are equally likely."""
        return self._probabilities(X)

    @shared
    def predict(self, X: Any) -> NDArray[Any]:
        """The most probable class of each row."""
        most_probable = self._probabilities(X).argmax(axis=1)
        labels: NDArray[Any] = self.classes_[most_probable]
        return labels

    def _probabilities(self, X: Any) -> Reals:
        if not hasattr(self, "_model"):
            check_is_fitted(self)
        model = self._model
        features, factors = self._read(X, model)
        if factors:
            names = list(model.vocabulary.features)
            # This call refuses a value of the wrong kind. A prediction adds nothing that is new.
            shown = _columns.shown(names, features, factors, model.vocabulary)
            model.vocabulary.novelties(shown, _WORDING)
            features = _columns.encoded(names, features, factors, model.encoding)
        return model.predict(features)

    def _prepare(
        self, X: Any, y: Any, classes: Any, sample_weight: ArrayLike | None
    ) -> tuple[Reals, Labels, Reals | None]:
        """Readies the model for the rows, and returns their encoded parts."""
        model = getattr(self, "_model", None)
        features, factors = self._read(X, model)
        model, labels = self._labelled(model, features, y, classes)
        rows = len(features)
        if sample_weight is None and not factors and model.is_prepared(rows):
            return features, labels, None
        weights = checked_weights("sample_weight", sample_weight, rows)
        novelties = self._novelties(model, features, factors)
        if model.learner is None and sample_weight is None and self.replay is None:
            numeric = list(novelties.values()).count(None)
            if numeric == self.n_features_in_ or not _columns.is_frame(X):
                # Nothing new can come in these columns, so no rows are kept.
                model.settings.replay = 0
        model.prepare(novelties, [], weights, features.size, _WORDING, self._threads())
        model.last_declared = {at: factor.declared for at, factor in factors.items()}
        self._model: GrowingModel = model
        names = list(model.vocabulary.features)
        return _columns.encoded(names, features, factors, model.encoding), labels, weights

    def _novelties(
        self, model: GrowingModel, features: Reals, factors: dict[int, Factor]
    ) -> Novelties:
        """Finds what is new in the rows, or among the categories that a categorical declares."""
        vocabulary = model.vocabulary
        if not factors and vocabulary.knows_every_kind():
            return {}
        names = list(vocabulary.features)
        shown = _columns.shown(names, features, factors, vocabulary)
        for at, (_, _, declared) in factors.items():
            if declared is not None and declared is not model.last_declared.get(at):
                vocabulary.nominal.add(names[at])
                shown.append((names[at], declared))
        novelties = vocabulary.novelties(shown, _WORDING)
        if self.schema and any(novelties.values()):
            raise _wrong_schema(self.schema)
        return novelties

    def _read(self, X: Any, model: GrowingModel | None) -> tuple[Reals, dict[int, Factor]]:
        """Returns the rows as `_columns.split` does. Without a `model`, they fix the features.

        scikit-learn's checks take far longer than a learner, so rows that would pass skip them.
        """
        fitted_names = getattr(self, "feature_names_in_", None)
        if type(X) is np.ndarray or not _columns.is_frame(X):
            if model and model.encoding.nominal:
                raise TypeError(
                    "the model has nominal features, so `X` must be a frame, as it was at first"
                )
            rows = np.asarray(X) if type(X) is list else X
            if model and fitted_names is None and _is_plain(rows, self.n_features_in_):
                return rows.astype(np.float64, order="C", copy=False), {}
            return validate_data(self, X, reset=model is None, **_AS_ROWS), {}
        frame = _columns.as_pandas(X)
        names = frame.columns.tolist()
        if model is None or fitted_names is None or names != fitted_names.tolist():
            validate_data(self, frame, reset=model is None, skip_check_array=True)
        vocabulary = model.vocabulary if model else Vocabulary()
        features, factors = _columns.split(frame, list(vocabulary.features), vocabulary)
        return features if features.size else check_array(features, estimator=self), factors

    def _labelled(
        self, model: GrowingModel | None, features: Reals, y: Any, classes: Any
    ) -> tuple[GrowingModel, Labels]:
        """Returns the model, which the first labels make, and the labels' numbers in it."""
        labels: Labels | None = None
        if model:
            labels = _labels.known_numbers(y, len(features), model.encoding.label_numbers)
        if model is None or labels is None:
            _, y = check_X_y(features, y, estimator=self, **_AS_ROWS)
            codes, seen = _labels.of_scikit_learn(y)
            model = model or self._new_model(classes, seen)
            labels = _labels.class_numbers(seen.tolist(), model.encoding.label_numbers)[codes]
        if classes is not None and _labels.as_set(classes) != model.encoding.label_numbers.keys():
            raise ValueError(f"`classes` must stay {self.classes_.tolist()}; `fit` starts anew")
        return model, labels

    def _first_classes(self, given: NDArray[Any] | None, seen: Any) -> NDArray[Any]:
        schema = self.schema
        if schema is None:
            return _labels.distinct(seen) if given is None else given
        if not isinstance(schema, Schema):
            raise TypeError(f"`schema` must be a smile_bench.Schema or None, not {schema!r:.80}")
        classes = np.arange(schema.classes) if given is None else given
        if (self.n_features_in_, len(classes)) != (schema.width, schema.classes):
            raise _wrong_schema(schema)
        return classes

    def _new_model(self, classes: Any, seen: NDArray[Any]) -> GrowingModel:
        given = None if classes is None else _labels.distinct(classes)
        self.classes_ = self._first_classes(given, seen)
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

    @shared
    def _smile_model_bytes(self) -> int:
        return self._model.model_bytes() if self.__sklearn_is_fitted__() else 0

    @shared
    def __getstate__(self) -> dict[str, Any]:
        return _estimator_state.of(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        _estimator_state.restore(self, state, _pickle_format_1.scikit_learn)


def _wrong_schema(schema: Schema) -> ValueError:
    return ValueError(
        f"`schema` is for {schema.width} columns of numbers and {schema.classes} classes; give the "
        "`X` and `y` of its stream, or leave it out"
    )


def _is_plain(X: Any, width: int) -> bool:
    """Whether `X` is an array of numbers with at least one row of this width."""
    is_numeric = type(X) is np.ndarray and X.dtype.kind in "fiub"
    return is_numeric and X.shape[1:] == (width,) and len(X) > 0
