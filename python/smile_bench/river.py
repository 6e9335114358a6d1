"""Any method as a River classifier."""

import math
import numbers
from collections import deque
from collections.abc import Hashable, Iterable, Iterator, KeysView, Mapping, ValuesView
from typing import Any

from . import _options
from ._model import Model, canonical, checked_seed, from_pickle_state, to_pickle_state
from ._vocabulary import Encoding, Features, Vocabulary, is_missing
from ._warnings import warn

try:
    from river import base
except ImportError as error:
    raise ImportError("smile_bench.river needs River; run: pip install river") from error

__all__ = ["Classifier"]

# New features and categories are added in batches, because each batch rebuilds the model. A batch
# is due once one in so many of the kept rows came after the last rebuilding.
_REPLAY_SHARE = 8


class Classifier(base.Classifier):
    """A method of smile-bench, for River's loops and pipelines.

    A number is a numeric feature, and a text or a flag is a nominal one. A feature that a row lacks
    is missing, and not 0.

    A model has fixed features and classes. So when a new label, feature or category comes, it is
    built anew and learns the latest `replay` rows again. If that forgets earlier rows, there is a
    warning, and a new category then counts as a missing value instead.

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
        How many of the latest rows to keep.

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
        replay: int = 10_000,
    ) -> None:
        self.spec = spec
        self.seed = seed
        self.classes = _kept(classes)
        self.features = _kept(features)
        self.replay = replay
        canonical(spec)
        checked_seed(seed)
        self._vocabulary = Vocabulary.declared(self.classes, self.features)
        self._latest: deque[tuple[dict[Any, Any], Any, float]]
        self._latest = deque(maxlen=_options.whole("replay", replay, least=1))
        self._encoding = self._vocabulary.encoding()
        self._model = Model(spec, self._encoding.schema(), seed) if self._encoding.labels else None
        self._rows = self._rows_when_built = 0
        # These features, or new categories of them, are not in the model yet.
        self._waiting: list[Any] = []
        # These features have categories that came too late to be added.
        self._incomplete: list[Any] = []

    @property
    def _multiclass(self) -> bool:
        return True

    def learn_one(self, x: Mapping[Any, Any], y: Any, w: float = 1.0) -> None:
        """Learns one row, with the weight `w`."""
        encoding, model = self._encoding, self._model
        is_settled = not self._waiting and len(self._vocabulary.categories) == len(encoding.names)
        row = encoding.plain_row(x) if is_settled else None
        label = encoding.classes.get(y) if isinstance(y, Hashable) else None
        if not (row and label is not None and type(w) is float and w == 1):
            self._record_novelties(x, y, w)
        self._latest.append((dict(x), y, w))
        self._rows += 1
        if label is None or model is None:
            self._rebuild(f"the label {y!r}", "classes")
        elif self._waiting and self._is_due():
            self._rebuild(f"the feature {self._waiting[0]!r}", "features")
        else:
            model.engine.learn_one(row or encoding.row(x), label, w)

    def predict_proba_one(self, x: Mapping[Any, Any], **kwargs: Any) -> dict[Any, float]:
        """A probability for each label that is known."""
        return dict(zip(self._encoding.labels, self._vote(x), strict=True))

    def predict_one(self, x: Mapping[Any, Any], **kwargs: Any) -> Any:
        """The most probable label, or None while none is known."""
        vote = self._vote(x)
        return self._encoding.labels[vote.index(max(vote))] if vote else None

    def _vote(self, x: Mapping[Any, Any]) -> list[float]:
        row = self._encoding.plain_row(x) or self._encoding.row(_checked(x))
        return self._model.engine.predict_one(row) if self._model else []

    def _record_novelties(self, x: Mapping[Any, Any], y: Any, w: float) -> None:
        """Records a row's new label, features and categories. A bad row changes nothing."""
        if not isinstance(y, Hashable) or is_missing(y):
            raise ValueError(f"`y` must be a label, not {y!r:.80}; leave out a row that has none")
        if not (isinstance(w, numbers.Real) and 0 <= float(w) < math.inf):
            raise ValueError(f"`w` must be a finite number, 0 or more, not {w!r:.80}")
        for name, value in self._vocabulary.novelties(_checked(x)):
            self._admit(name, value)
        self._vocabulary.labels.setdefault(y, False)

    def _admit(self, name: Any, value: Any) -> None:
        if name not in self._vocabulary.categories or self._rows < self.replay:
            self._vocabulary.add(name, value)
            is_foreseen = name in self._encoding.names and self._vocabulary.categories[name] is None
            self._waiting += [] if is_foreseen else [name]
        elif name not in self._incomplete:
            self._incomplete.append(name)
            warn(
                f"the category {value!r} of {name!r} came after {self._rows} rows, so it and any "
                "later one count as a missing value; list them in `features`, or raise `replay`"
            )

    def _is_due(self) -> bool:
        has_waited = (self._rows - self._rows_when_built) * _REPLAY_SHARE >= len(self._latest)
        # Row number `replay` is the last at which a rebuilding forgets nothing.
        return has_waited or self._rows == self.replay

    def _rebuild(self, cause: str, argument: str) -> None:
        encoding = self._vocabulary.encoding()
        model = Model(self.spec, encoding.schema(), self.seed)
        for x, y, w in self._latest:
            model.engine.learn_one(encoding.row(x), encoding.classes[y], w)
        self._model, self._encoding = model, encoding
        self._rows_when_built, self._waiting = self._rows, []
        if self._rows > self.replay:
            warn(
                f"{cause} came late, so at row {self._rows} the model starts again from the latest "
                f"{self.replay} rows; list it in `{argument}`, or raise `replay`"
            )

    def __getstate__(self) -> dict[str, Any]:
        encoding, attributes = self._encoding, dict(vars(self))
        attributes["_encoding"] = encoding.names, encoding.categories, encoding.labels
        attributes["_vocabulary"] = vars(self._vocabulary)
        return to_pickle_state(attributes, attributes.pop("_model"))

    def __setstate__(self, state: dict[str, Any]) -> None:
        attributes, self._model = from_pickle_state(state)
        vars(self).update(attributes)
        self._encoding = Encoding(*attributes["_encoding"])
        self._vocabulary = Vocabulary(**attributes["_vocabulary"])


def _kept(values: Any) -> Any:
    """River copies parameters, which an iterator or a view of keys does not survive."""
    return list(values) if isinstance(values, Iterator | KeysView | ValuesView) else values


def _checked(x: object) -> Mapping[Any, Any]:
    if not isinstance(x, Mapping):
        raise TypeError(f"`x` must be a dictionary of features, not {type(x).__name__}")
    return x
