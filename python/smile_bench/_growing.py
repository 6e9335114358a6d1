"""A model that takes new features, categories and labels, and weights on any scale.

The engine's learners have fixed features and classes. So when something new comes, a new learner
learns the kept rows again, and is then just as if it had known of it from the start. Where that
would happen too often, the new learner gets spare places, and these double each time they run out.
"""

import copy
import math
from array import array
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from . import _engine
from ._encoding import CATEGORIES, LABELS, NOMINAL, NUMERIC, Encoding
from ._history import History, Keys, Labels, Reals
from ._parts import Learner
from ._settings import Settings
from ._vocabulary import Novelties, Vocabulary, Wording

# Unless `replay` says otherwise, rows are kept until they pass both of these limits.
_KEPT_BYTES, _KEPT_ROWS = 64 << 20, 10_000
# A new learner gets no spare places as long as the rows learned again are at most so many, plus so
# many for each row of the stream.
_FREE_REPLAYS, _REPLAYS_PER_ROW = 10_000, 2
# Rows with nothing new go through `prepare` only once in so many.
_PREPARE_EVERY = 256
# A learner can estimate little from fewer rows than this for each class.
_FEW_ROWS = 10


@dataclass
class Progress:
    """What has happened so far. It is pickled by its fields' names."""

    unit: float
    """The weight that the learner counts as one row."""
    rows: int = 0
    replayed_rows: int = 0
    prepared_until: int = 0
    """Below this number of rows, a plain row of weight 1 may skip `prepare`."""
    has_spares: bool = False
    grew_at: dict[str, int] = field(default_factory=dict)
    """For each way in which the vocabulary has grown, the number of rows when it last did."""
    weight_scale: tuple[float, ...] | None = None
    """The state of the engine's `weight_scale`. It is None while every weight has been 1."""


class GrowingModel:
    """Call `prepare` for the rows, then encode them, and then learn them."""

    history: History | None
    """All the rows so far, or None once they are too many to keep."""
    learner: Learner | None
    """The learner, or None while no label is known."""

    def __init__(
        self,
        settings: Settings,
        progress: Progress,
        vocabulary: Vocabulary,
        encoding: Encoding,
        history: History | None,
        learner: Learner | None,
    ) -> None:
        self.settings, self.progress = settings, progress
        # The columns of the latest frame declared these categories, which need no second look.
        self.last_declared: dict[int, list[Any] | None] = {}
        self._adopt(vocabulary, encoding, history, learner)

    @classmethod
    def new(cls, settings: Settings, vocabulary: Vocabulary) -> "GrowingModel":
        """Returns one with no learner yet. `rebuild` or the first `prepare` makes that."""
        encoding = Encoding.of(vocabulary, settings.absent_is_zero)
        progress = Progress(settings.weight_unit or 1.0)
        return cls(settings, progress, vocabulary, encoding, History(), None)

    def is_prepared(self, rows: int) -> bool:
        """Whether so many rows can skip `prepare`, if they weigh 1 and hold nothing new."""
        return self.progress.rows + rows <= self.progress.prepared_until

    def prepare(
        self,
        novelties: Novelties,
        labels: list[Any],
        weights: Reals,
        values: int,
        wording: Wording,
        threads: int | None = 1,
    ) -> None:
        """Makes the learner ready for rows with these `weights`, which hold so many `values`.

        If it raises an exception, nothing has changed.
        """
        progress, end = self.progress, self.progress.rows + len(weights)
        if not (self.history and self.settings.absent_is_zero):
            # A feature with no value yet matters only where a kept row must tell None from 0.
            novelties = {name: new for name, new in novelties.items() if new != []}
        misfit = self.encoding.misfit(novelties, labels)
        scale = self._scale_after(weights)
        unit = scale[0] if scale else progress.unit
        grew_at = progress.grew_at | dict.fromkeys(self._growth(novelties, labels), progress.rows)
        growing = {way for way, rows in grew_at.items() if 2 * rows > end}
        is_last = self._is_full(len(weights), values)
        if self.history is None:
            self._refuse_late(misfit, scale, wording)
        # While the vocabulary grows, the last learner that can be built needs spare places. Once
        # it has stopped, a learner does better without them.
        is_due = is_last if growing else progress.has_spares
        if self.history and (misfit or is_due or unit != progress.unit or not self.learner):
            is_cheap = progress.replayed_rows <= _FREE_REPLAYS + _REPLAYS_PER_ROW * end
            needs_spares = is_last or progress.has_spares or not is_cheap
            vocabulary = self.vocabulary.copy()
            vocabulary.add(novelties, labels)
            self.rebuild(vocabulary, unit, growing if needs_spares else (), threads)
        else:
            self.vocabulary.add(novelties, labels)
            self.encoding.add(novelties, labels)
        self.history = None if is_last else self.history
        progress.grew_at, progress.weight_scale = grew_at, scale
        until = end + _PREPARE_EVERY
        if self.history and self.settings.replay is not None:
            until = min(until, self.settings.replay)
        progress.prepared_until = until if self.vocabulary.knows_every_kind() and not scale else 0

    def rebuild(
        self,
        vocabulary: Vocabulary,
        unit: float,
        growing: Collection[str] = (),
        threads: int | None = 1,
    ) -> None:
        """Replaces the learner by a new one, which has learned the kept rows."""
        assert self.history
        settings, progress = self.settings, self.progress
        encoding = Encoding.of(vocabulary, settings.absent_is_zero, growing)
        learner = Learner(settings.spec, settings.schema or encoding.schema(), settings.seed)
        history = self.history.recoded(self.encoding, encoding)
        for features, labels, weights in history.batches(encoding.blank):
            learner.learn_many(features, labels, weights / unit, threads=threads)
        self._adopt(vocabulary, encoding, history, learner)
        progress.unit, progress.has_spares = unit, bool(growing)
        progress.replayed_rows += progress.rows

    def learn_row(
        self, row: Sequence[float], columns: list[int] | None, label: int, weight: float
    ) -> None:
        """Learns an encoded row. `columns` are those for which it had a key, or None for all."""
        assert self.learner
        self.learner.learn(row, label, weight / self.progress.unit)
        self.progress.rows += 1
        if self.history:
            if columns is None:
                self.history.add_row(row, self._every_column, label, weight)
            else:
                self.history.add_row([row[at] for at in columns], columns, label, weight)

    def learn(
        self,
        features: Reals,
        labels: Labels,
        weights: Reals | None,
        *,
        keys: Keys = None,
        threads: int | None = 1,
    ) -> None:
        assert self.learner
        counts = (1 if weights is None else weights) / self.progress.unit
        self.learner.learn_many(features, labels, counts, threads=threads)
        self._keep(features, keys, labels, weights)

    def test_then_train(self, features: Reals, labels: Labels, threads: int | None) -> Reals:
        assert self.learner
        count = 1 / self.progress.unit
        votes = self.learner.test_then_train(features, labels, count, threads=threads)
        self._keep(features, None, labels, None)
        return self._probabilities(votes)

    def predict_row(self, row: Sequence[float]) -> list[float]:
        """A probability for each known label."""
        if self.learner is None:
            return []
        has_no_spare_class = self.encoding.classes == len(self.encoding.labels)
        if has_no_spare_class and any(vote := self.learner._predict_list(row)):
            return vote
        votes = self.learner.predict(row)[np.newaxis]
        probabilities: list[float] = self._probabilities(votes)[0].tolist()
        return probabilities

    def predict(self, features: Reals) -> Reals:
        """A probability for each row and each known label."""
        if self.learner is None:
            return np.empty((len(features), 0))
        return self._probabilities(self.learner.predict_many(features))

    def model_bytes(self) -> int:
        return self.learner.model_bytes() if self.learner else 0

    def state(self) -> dict[str, Any]:
        """Returns a copy of all but the learner, as plain data."""
        parts = {
            name: {one.name: getattr(getattr(self, name), one.name) for one in fields(kind)}
            for name, kind in _PARTS.items()
        }
        return copy.deepcopy(parts) | {"history": self.history and self.history.parts()}

    @classmethod
    def from_state(cls, state: Mapping[str, Any], learner: Learner | None) -> "GrowingModel":
        parts = {name: kind(**state[name]) for name, kind in _PARTS.items()}
        history = state["history"] and History(**state["history"])
        return cls(**parts, history=history, learner=learner)

    def _adopt(
        self,
        vocabulary: Vocabulary,
        encoding: Encoding,
        history: History | None,
        learner: Learner | None,
    ) -> None:
        self.vocabulary, self.encoding = vocabulary, encoding
        self.history, self.learner = history, learner
        self._every_column = array("I", range(len(encoding.sizes)))

    def _probabilities(self, votes: Reals) -> Reals:
        """Leaves out the spare classes. With no vote, all labels are equally likely, as in a run."""
        known = len(self.encoding.labels)
        if known < self.encoding.classes:
            totals = votes[:, :known].sum(axis=1, keepdims=True)
            votes = votes[:, :known] / np.where(totals, totals, 1)
        # A count of the zeros is far faster than the search, and often rules out an empty vote.
        if votes.size - np.count_nonzero(votes) >= known:
            votes[~votes.any(axis=1)] = 1 / known
        return votes

    def _keep(self, features: Reals, keys: Keys, labels: Labels, weights: Reals | None) -> None:
        self.progress.rows += len(labels)
        if self.history:
            self.history.add_rows(features, keys, labels, weights)

    def _growth(self, novelties: Novelties, labels: list[Any]) -> set[str]:
        ways = {LABELS} if labels else set()
        for name, new in novelties.items():
            if name not in self.vocabulary.features:
                ways.add(NOMINAL if new else NUMERIC)
            elif new:
                ways.add(CATEGORIES)
        return ways

    def _is_full(self, rows: int, values: int) -> bool:
        """Whether so many more rows and values are too many to keep."""
        end, replay = self.progress.rows + rows, self.settings.replay
        if self.history is None:
            return True
        if replay is not None:
            return end > replay
        return end > _KEPT_ROWS and self.history.bytes_with(rows, values) > _KEPT_BYTES

    def _scale_after(self, weights: Reals) -> tuple[float, ...] | None:
        scale, rows = self.progress.weight_scale, float(self.progress.rows)
        if self.settings.weight_unit or scale is None and (weights == 1).all():
            return None
        scale = scale or (1.0, rows, min(rows, 1.0), 0.0, rows)
        return _engine.weight_scale(scale, weights, self.settings.weight_ceiling)

    def _refuse_late(
        self, misfit: str | None, scale: tuple[float, ...] | None, wording: Wording
    ) -> None:
        """Refuses what only a new learner could learn."""
        rows = self.progress.rows
        if misfit:
            declare = "list it in `classes`" if misfit.startswith("the label") else wording.declare
            raise ValueError(
                f"{misfit} came after {rows} rows, which are no longer kept, so the model cannot "
                f"learn it; make a new model, and {declare} or raise `replay`"
            )
        if scale is None:
            return
        _, total, _, logarithms, weighted_rows = scale
        most = math.log(self.progress.unit) + math.log(self.settings.weight_ceiling)
        is_heavy = logarithms > weighted_rows * most
        # Lighter rows just count less, unless all the rows together count as next to none.
        counted_rows = total / self.progress.unit
        is_light = counted_rows < min(_FEW_ROWS * len(self.encoding.labels), weighted_rows / 100)
        if is_heavy or is_light:
            raise ValueError(
                f"the weights are far {'heavier' if is_heavy else 'lighter'} than those of the "
                "first rows, which are not kept; make a new model, and give all weights on one "
                "scale, or the weight of one row as `weight_unit`"
            )


_PARTS: dict[str, Any] = {
    "settings": Settings,
    "progress": Progress,
    "vocabulary": Vocabulary,
    "encoding": Encoding,
}
