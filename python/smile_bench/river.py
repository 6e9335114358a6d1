"""Any method as a River classifier."""

from collections.abc import Hashable, Iterable, Iterator, KeysView, Mapping, Sequence, ValuesView
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from . import _estimator_state, _labels, _pickle_format_1
from ._growing import GrowingModel
from ._history import Reals
from ._mini_batch import MiniBatch
from ._settings import Settings, checked_weights, is_weight
from ._threads import check_overlap, exclusive, shared
from ._vocabulary import Features, Novelties, Shown, Vocabulary, Wording, is_missing

try:
    from river import base, utils
except ImportError as error:
    raise ImportError("smile_bench.river needs River; run: pip install river") from error

__all__ = ["Classifier"]

_WORDING = Wording("`x`", "list the feature, with any categories, in `features`")
_BATCH_WORDING = _WORDING._replace(rows="`X`")


class Classifier(base.Classifier):
    """A method of smile-bench, for River's loops and pipelines.

    A number is a numeric feature, and a text or a flag is a nominal one. None and NaN are missing
    values, and among numbers so are texts such as "?".

    A new label, feature or category takes effect at once, since the model keeps its rows and learns
    them again. If new ones keep coming, the model reserves spare slots for them. Once there are too
    many rows to keep, a new one that finds no spare slot raises a `ValueError`. A prediction never
    changes the model, and treats an unknown category as missing.

    A mini-batch gives the same model as its rows would one at a time, apart from the spare slots. A
    column that a batch lacks is an absent key, and so is a value that a sparse column of
    `BagOfWords` or `TFIDF` does not store. The zeros of one-hot columns are ordinary values.

    Parameters
    ----------
    spec
        A method with its parameters, such as `arf(size=10)`.
    seed
        The seed of the method's random numbers.
    classes
        The labels, where they are known. A tie goes to the first.
    features
        The features' names where they are known, or a dictionary from each name to its
        categories, with None for a numeric feature. With these and `classes`, the predictions are
        the command's.
    replay
        The most rows to keep. The default is as many as fit in 64 MiB, and at least 10,000.
    absent
        Whether a key that a row lacks is "zero" or "missing". With "auto" it is zero if the method
        is or holds a linear model, a network or nearest neighbours, as in River.
    weight_unit
        The weight that counts as one row. The default is 1, or the typical weight if the weights
        are too light or too heavy to be numbers of rows.

    Examples
    --------
    >>> from smile_bench.river import Classifier
    >>> model = Classifier("nb")
    >>> model.learn_one({"a": 0.3, "b": "red"}, "bee")
    >>> model.predict_one({"a": 0.3, "b": "red"})
    'bee'
    """

    def __init__(
        self,
        spec: str = "arf",
        seed: int | None = 1,
        classes: Iterable[Hashable] | None = None,
        features: Features | None = None,
        replay: int | None = None,
        absent: Literal["auto", "zero", "missing"] = "auto",
        weight_unit: float | None = None,
    ) -> None:
        self.spec = spec
        self.seed = seed
        self.classes = _kept(classes)
        self.features = _kept(features)
        self.replay = replay
        self.absent = absent
        self.weight_unit = weight_unit
        self._calls: list[bool] = []
        settings = Settings.checked(spec, seed, replay, weight_unit, absent)
        vocabulary = Vocabulary.declared(self.classes, self.features)
        self._model = GrowingModel.new(settings, vocabulary)
        if vocabulary.labels:
            self._model.rebuild(vocabulary, self._model.progress.unit)

    @property
    def _multiclass(self) -> bool:
        return True

    def learn_one(self, x: Mapping[Any, Any], y: Any, w: float = 1.0) -> None:
        """Learns one row, with the weight `w`."""
        model = self._model
        # This does the work of `exclusive`, whose wrapper would add a quarter to a tree's time.
        try:
            self._calls.append(True)
            if len(self._calls) > 1:
                check_overlap(self._calls)
            row = model.encoding.plain_row(x)
            try:
                label = model.encoding.label_numbers.get(y)
            except TypeError:
                raise _no_label(y) from None
            if row and label is not None and type(w) is float and w == 1 and model.is_prepared(1):
                model.learn_row(row, None, label, w)
            else:
                self._check_and_learn(x, y, w, row)
        finally:
            self._calls.remove(True)

    def predict_proba_one(self, x: Mapping[Any, Any], **kwargs: Any) -> dict[Any, float]:
        """A probability for each label that is known."""
        labels, vote = self._vote(x)
        # Another thread may have added a label since the vote.
        return dict(zip(labels, vote))  # noqa: B905

    def predict_one(self, x: Mapping[Any, Any], **kwargs: Any) -> Any:
        """The most probable label, or None while none is known."""
        labels, vote = self._vote(x)
        return labels[vote.index(max(vote))] if vote else None

    @exclusive
    def learn_many(self, X: Any, y: Any, w: ArrayLike | None = None) -> None:
        """Learns a frame's rows in order. `w` is one weight for all, or one for each row."""
        model = self._model
        batch = MiniBatch(X, model.vocabulary)
        codes, seen = _labels.of_river(y, batch.rows)
        weights = checked_weights("w", np.full(batch.rows, w) if np.isscalar(w) else w, batch.rows)
        if not batch.rows:
            return
        novelties = model.vocabulary.novelties(batch.shown(), _BATCH_WORDING)
        novelties |= {name: [False] for name in model.encoding.lacking_zero - batch.names}
        new_labels = [label for label in seen if label not in model.vocabulary.labels]
        model.prepare(novelties, new_labels, weights, batch.size(), _BATCH_WORDING)
        labels = _labels.class_numbers(seen, model.encoding.label_numbers)[codes]
        for rows, features, keys in batch.blocks(model.encoding):
            model.learn(features, labels[rows], weights[rows], keys=keys)

    @shared
    def predict_proba_many(self, X: Any) -> Any:
        """A frame with the index of `X`, and a column of probabilities for each known label."""
        votes, labels = self._votes(X)
        if isinstance(X, pd.DataFrame):
            return pd.DataFrame(votes, X.index, labels)
        like = utils.dataframe.into_frame(X)
        return utils.dataframe.to_native_frame(votes, like=like, columns=labels.tolist())

    @shared
    def predict_many(self, X: Any) -> Any:
        """A series with the index of `X`, and each row's most probable label."""
        votes, labels = self._votes(X)
        chosen = labels[votes.argmax(axis=1)] if len(labels) else pd.Index([None] * len(votes))
        if isinstance(X, pd.DataFrame):
            return pd.Series(chosen, X.index)
        like = utils.dataframe.into_frame(X)
        return utils.dataframe.to_native_series(chosen.tolist(), name=None, like=like)

    def _check_and_learn(
        self, x: Mapping[Any, Any], y: Any, w: float, row: Sequence[float] | None
    ) -> None:
        """Learns any row. `row` is what `plain_row` made of it."""
        model = self._model
        if is_missing(y):
            raise _no_label(y)
        if not is_weight(w):
            raise ValueError(f"`w` must be a finite number, 0 or more, not {w!r:.80}")
        novelties = {} if row and model.vocabulary.knows_every_kind() else self._novelties(x)
        novelties |= {name: [False] for name in model.encoding.lacking_zero if name not in x}
        labels = [] if y in model.vocabulary.labels else [y]
        if novelties or labels or w != 1 or not model.is_prepared(1):
            model.prepare(novelties, labels, np.array([float(w)]), len(x), _WORDING)
            row = model.encoding.plain_row(x)
        row, columns = (row, None) if row else model.encoding.row(x)
        model.learn_row(row, columns, model.encoding.label_numbers[y], float(w))

    def _vote(self, x: Mapping[Any, Any]) -> tuple[list[Any], list[float]]:
        """Returns the labels, and their probabilities."""
        model = self._model
        # This does the work of `shared`, whose wrapper would add a third to a tree's time.
        try:
            self._calls.append(False)
            if len(self._calls) > 1:
                check_overlap(self._calls)
            row = model.encoding.plain_row(x)
            if row is None:
                # This refuses a value of the wrong kind. A prediction adds nothing that is new.
                self._novelties(x)
                row, _ = model.encoding.row(x)
            return model.encoding.labels, model.predict_row(row)
        finally:
            self._calls.remove(False)

    def _votes(self, X: Any) -> tuple[Reals, "pd.Index[Any]"]:
        """Returns the probabilities of rows × labels, and the labels."""
        model = self._model
        batch = MiniBatch(X, model.vocabulary)
        model.vocabulary.novelties(batch.shown(), _BATCH_WORDING)
        votes = np.empty((batch.rows, len(model.encoding.labels)))
        for rows, features, _ in batch.blocks(model.encoding):
            votes[rows] = model.predict(features)
        return votes, pd.Index(model.encoding.labels, tupleize_cols=False)

    def _novelties(self, x: Mapping[Any, Any]) -> Novelties:
        if not isinstance(x, Mapping):
            raise TypeError(f"`x` must be a dictionary of features, not {type(x).__name__}")
        shown: Shown = [(name, (value,)) for name, value in x.items()]
        return self._model.vocabulary.novelties(shown, _WORDING)

    @shared
    def _smile_model_bytes(self) -> int:
        return self._model.model_bytes()

    @shared
    def __getstate__(self) -> dict[str, Any]:
        return _estimator_state.of(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        _estimator_state.restore(self, state, _pickle_format_1.river)


def _no_label(y: object) -> ValueError:
    return ValueError(f"`y` must be a label, not {y!r:.80}; leave out a row that has none")


def _kept(values: Any) -> Any:
    """River copies parameters, which an iterator or a view of keys does not survive."""
    return list(values) if isinstance(values, Iterator | KeysView | ValuesView) else values
