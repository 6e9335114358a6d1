"""Where each feature, category and label has its place in a model."""

import math
import operator
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ._schema import Schema
from ._vocabulary import Novelties, Vocabulary, is_number, ordered

# The four ways in which a vocabulary grows. The estimators pickle these words.
LABELS, CATEGORIES, NUMERIC, NOMINAL = "labels", "categories", "numeric", "nominal"
_SPARE_COLUMN_SIZE = 4


@dataclass
class Encoding:
    """A model's columns and classes. Spare ones take what is new without a new model.

    The estimators pickle these fields by name, so they keep their names.
    """

    columns: dict[Any, int]
    """Maps each feature to its column. The other columns are spare."""
    categories: list[dict[Any, int]]
    """For each column, maps each category to its number."""
    sizes: list[int]
    """For each column, how many categories it can hold. It is 0 for a numeric one."""
    labels: list[Any]
    classes: int
    """How many labels the model can hold."""
    absent_is_zero: bool

    def __post_init__(self) -> None:
        self.label_numbers = _numbering(self.labels)
        # This is the row that a dictionary with no keys becomes.
        self.blank = [self._absent(at) for at in range(len(self.sizes))]
        # These nominal features will need a new category when a row lacks them.
        self.lacking_zero = {name for name in self.columns if self._lacks_zero(name)}
        spare = sorted(set(range(len(self.sizes))) - set(self.columns.values()), reverse=True)
        self._spare_numeric = [at for at in spare if not self.sizes[at]]
        self._spare_nominal = [at for at in spare if self.sizes[at]]
        # These are the nominal columns, each with the numbers of its categories.
        self.nominal = [(at, self.categories[at]) for at, size in enumerate(self.sizes) if size]
        names = sorted(self.columns, key=self.columns.__getitem__)
        # With a single name, `itemgetter` would not return a tuple.
        self._values = operator.itemgetter(*names) if len(names) > 1 and not spare else None

    @classmethod
    def of(
        cls, vocabulary: Vocabulary, absent_is_zero: bool, growing: Collection[str] = ()
    ) -> "Encoding":
        """Encodes the vocabulary, with twice the places that it needs wherever it is `growing`."""
        names, labels = ordered(vocabulary.features), ordered(vocabulary.labels)
        categories = [_numbering(ordered(vocabulary.categories.get(name) or {})) for name in names]
        sizes = [len(known) * (2 if CATEGORIES in growing else 1) for known in categories]
        numeric = sizes.count(0)
        sizes += [0] * numeric if NUMERIC in growing else []
        sizes += [_SPARE_COLUMN_SIZE] * (len(names) - numeric) if NOMINAL in growing else []
        # A learner needs a feature, even one that is always missing.
        sizes = sizes or [0]
        categories += [{} for _ in sizes[len(names) :]]
        classes = len(labels) * (2 if LABELS in growing else 1)
        return cls(_numbering(names), categories, sizes, labels, classes, absent_is_zero)

    def schema(self) -> Schema:
        names = dict(zip(self.columns.values(), self.columns, strict=True))
        return Schema(
            [names.get(at, f"spare {at}") for at in range(len(self.sizes))],
            map(_padded, self.categories, self.sizes),
            _padded(self.labels, self.classes),
        )

    def misfit(self, novelties: Novelties, labels: list[Any]) -> str | None:
        """Describes the first new thing that has no place. Returns None if all have one."""
        if len(self.labels) + len(labels) > self.classes:
            return f"the label {labels[-1]!r}"
        numeric, nominal = len(self._spare_numeric), len(self._spare_nominal)
        for name, new in novelties.items():
            at = self.columns.get(name)
            if at is None:
                numeric, nominal = numeric - (not new), nominal - bool(new)
                if min(numeric, nominal) < 0 or len(new or ()) > _SPARE_COLUMN_SIZE:
                    return f"the feature {name!r}"
            elif new is None and self.sizes[at]:
                return f"the first number of {name!r}"
            elif new and len(self.categories[at]) + len(new) > self.sizes[at]:
                return f"the category {new[-1]!r} of {name!r}"
        return None

    def add(self, novelties: Novelties, labels: list[Any]) -> None:
        """Gives the spare places to what is new. It must have no `misfit`."""
        for label in labels:
            self.label_numbers[label] = len(self.labels)
            self.labels.append(label)
        for name, new in novelties.items():
            if name not in self.columns:
                self.columns[name] = (self._spare_nominal if new else self._spare_numeric).pop()
            at = self.columns[name]
            for category in new or ():
                self.categories[at][category] = len(self.categories[at])
            self.blank[at] = self._absent(at)
            (self.lacking_zero.add if self._lacks_zero(name) else self.lacking_zero.discard)(name)

    def number(self, at: int, value: Any) -> float:
        """Encodes a value of the column `at`. One that has no place there is missing."""
        if self.sizes[at]:
            return self.categories[at].get(value, math.nan)
        return float(value) if is_number(value) else math.nan

    def plain_row(self, x: Mapping[Any, Any]) -> Sequence[float] | None:
        """Encodes a row quickly. Returns None if anything in it is new, missing or invalid."""
        if type(x) is not dict or self._values is None or len(x) != len(self.sizes):
            return None
        try:
            row = list(self._values(x)) if self.nominal else self._values(x)
            for at, numbering in self.nominal:
                row[at] = numbering[row[at]]
            return row if math.isfinite(sum(row)) else None
        except (KeyError, TypeError):
            return None

    def row(self, x: Mapping[Any, Any]) -> tuple[list[float], list[int]]:
        """Encodes any row. Also returns the columns for which it has a key."""
        row, columns = self.blank.copy(), []
        for name, value in x.items():
            if (at := self.columns.get(name)) is not None:
                row[at] = self.number(at, value)
                columns.append(at)
        return row, columns

    def _absent(self, at: int) -> float:
        # False is equal to 0, so it serves for flags and for numbers.
        return self.number(at, False) if self.absent_is_zero else math.nan

    def _lacks_zero(self, name: Any) -> bool:
        return self.absent_is_zero and math.isnan(self.blank[self.columns[name]])


def _numbering(values: list[Any]) -> dict[Any, int]:
    return {value: number for number, value in enumerate(values)}


def _padded(names: Collection[Any], size: int) -> list[Any]:
    return [*names, *(f"spare {number}" for number in range(len(names), size))]
