"""Any method as a River classifier."""

from collections.abc import Hashable, Iterable, Iterator, KeysView, Mapping, ValuesView
from typing import Any, Literal

import numpy as np

from . import _pickle_format_1
from ._growing import GrowingModel, Settings, is_weight
from ._model import from_pickle_state, to_pickle_state
from ._vocabulary import Features, Novelties, Vocabulary, Wording, is_missing

try:
    from river import base
except ImportError as error:
    raise ImportError("smile_bench.river needs River; run: pip install river") from error

__all__ = ["Classifier"]

_WORDING = Wording("`x`", "list the feature, with any categories, in `features`")


class Classifier(base.Classifier):
    """A method of smile-bench, for River's loops and pipelines.

    A number is a numeric feature, and a text or a flag is a nominal one. None and NaN are missing
    values, and among numbers so are texts such as "?".

    A new label, feature or category takes effect at once, since the model keeps its rows and learns
    them again. Once there are too many rows to keep, one that has no place is a `ValueError`.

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
        row = model.encoding.plain_row(x)
        if row and type(w) is float and not model.needs_preparing(y, w):
            return model.learn_row(row, None, y, w)
        if not isinstance(y, Hashable) or is_missing(y):
            raise ValueError(f"`y` must be a label, not {y!r:.80}; leave out a row that has none")
        if not is_weight(w):
            raise ValueError(f"`w` must be a finite number, 0 or more, not {w!r:.80}")
        novelties = {} if row and model.vocabulary.knows_every_kind() else self._novelties(x)
        novelties |= {name: [False] for name in model.encoding.lacking_zero if name not in x}
        if novelties or model.needs_preparing(y, w):
            labels = [] if y in model.vocabulary.labels else [y]
            model.prepare(novelties, labels, np.array([float(w)]), len(x), _WORDING)
            row = model.encoding.plain_row(x)
        row, columns = (row, None) if row else model.encoding.row(x)
        model.learn_row(row, columns, y, float(w))

    def predict_proba_one(self, x: Mapping[Any, Any], **kwargs: Any) -> dict[Any, float]:
        """A probability for each label that is known."""
        return dict(zip(self._model.encoding.labels, self._vote(x), strict=True))

    def predict_one(self, x: Mapping[Any, Any], **kwargs: Any) -> Any:
        """The most probable label, or None while none is known."""
        vote = self._vote(x)
        return self._model.encoding.labels[vote.index(max(vote))] if vote else None

    def _vote(self, x: Mapping[Any, Any]) -> list[float]:
        row = self._model.encoding.plain_row(x)
        if row is None:
            # This call refuses a value of the wrong kind. A prediction adds nothing that is new.
            self._novelties(x)
            row, _ = self._model.encoding.row(x)
        return self._model.vote(row)

    def _novelties(self, x: Mapping[Any, Any]) -> Novelties:
        if not isinstance(x, Mapping):
            raise TypeError(f"`x` must be a dictionary of features, not {type(x).__name__}")
        shown = [(name, (value,)) for name, value in x.items()]
        return self._model.vocabulary.novelties(shown, _WORDING)

    def _smile_model_bytes(self) -> int:
        return self._model.model_bytes()

    def __getstate__(self) -> dict[str, Any]:
        return to_pickle_state(vars(self) | {"_model": self._model.state()}, self._model.model)

    def __setstate__(self, state: dict[str, Any]) -> None:
        attributes, learner = from_pickle_state(state)
        if state["format"] == 1:
            attributes, model = _pickle_format_1.river(attributes, learner)
        else:
            model = GrowingModel.from_state(attributes["_model"], learner)
        vars(self).update(attributes, _model=model)


def _kept(values: Any) -> Any:
    """River copies parameters, which an iterator or a view of keys does not survive."""
    return list(values) if isinstance(values, Iterator | KeysView | ValuesView) else values
