"""The features, categories and labels that a stream of dictionaries has shown so far."""

import math
import numbers
import operator
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ._model import ascending
from ._schema import Schema

Features = Iterable[Hashable] | Mapping[Hashable, Iterable[Hashable] | None]


def is_missing(value: Any) -> bool:
    return math.isnan(value) if type(value) is float else pd.isna(value) is True


@dataclass
class Vocabulary:
    """Declared values are numbered first, in the order given, and the rest in ascending order.

    The River class pickles these fields by name, so they keep their names.
    """

    labels: dict[Any, bool] = field(default_factory=dict)
    """Maps each label to whether it was declared. So do `features` and each of `categories`."""
    features: dict[Any, bool] = field(default_factory=dict)
    categories: dict[Any, dict[Any, bool] | None] = field(default_factory=dict)
    """Each feature's categories, or None if it is numeric. It is absent until its kind is known."""

    @classmethod
    def declared(
        cls, classes: Iterable[Hashable] | None, features: Features | None
    ) -> "Vocabulary":
        vocabulary = cls(_declared("classes", classes), _declared("features", features))
        for name, categories in features.items() if isinstance(features, Mapping) else ():
            vocabulary.categories[name] = _declared("features", categories) or None
        return vocabulary

    def novelties(self, x: Mapping[Any, Any]) -> list[tuple[Any, Any]]:
        """Returns the row's items with a new feature or a new category, and refuses a bad value."""
        found = []
        for name, value in x.items():
            if is_missing(value):
                continue
            if name not in self.categories:
                found.append((name, value))
                if _is_quantity(value):
                    _number(name, value)
            elif (categories := self.categories[name]) is None:
                _number(name, value)
            elif value not in categories:
                found.append((name, value))
        return found

    def add(self, name: Any, value: Any) -> None:
        self.features.setdefault(name, False)
        categories = self.categories.setdefault(name, None if _is_quantity(value) else {})
        if categories is not None:
            categories.setdefault(value, False)

    def encoding(self) -> "Encoding":
        names = _ordered(self.features)
        categories = [_ordered(self.categories.get(name) or {}) for name in names]
        return Encoding(names, categories, _ordered(self.labels))


class Encoding:
    """A vocabulary as it was when a model was built."""

    def __init__(self, names: list[Any], categories: list[list[Any]], labels: list[Any]) -> None:
        self.names, self.categories, self.labels = names, categories, labels
        self.classes = _numbering(labels)
        self._columns = {name: (at, _numbering(categories[at])) for at, name in enumerate(names)}
        # With a single name, `itemgetter` would not return a tuple.
        self._values = operator.itemgetter(*names) if len(names) > 1 else None
        self._nominal = [column for column in self._columns.values() if column[1]]

    def schema(self) -> Schema:
        # A learner needs a feature, even one that is always missing.
        return Schema(self.names or [""], self.categories or [[]], self.labels)

    def plain_row(self, x: Mapping[Any, Any]) -> Sequence[float] | None:
        """Encodes a row quickly. Returns None if anything in it is new, missing or invalid."""
        if type(x) is not dict or self._values is None or len(x) != len(self.names):
            return None
        try:
            row = list(self._values(x)) if self._nominal else self._values(x)
            for at, numbering in self._nominal:
                row[at] = numbering[row[at]]
            return row if math.isfinite(sum(row)) else None
        except (KeyError, TypeError):
            return None

    def row(self, x: Mapping[Any, Any]) -> Sequence[float]:
        return self.plain_row(x) or self._any_row(x)

    def _any_row(self, x: Mapping[Any, Any]) -> list[float]:
        row = [math.nan] * max(1, len(self.names))
        for name, value in x.items():
            if name in self._columns and not is_missing(value):
                at, numbering = self._columns[name]
                if numbering:
                    row[at] = numbering.get(value, math.nan)
                elif _is_number(value):
                    row[at] = _number(name, value)
        return row


def _declared(argument: str, values: Iterable[Hashable] | None) -> dict[Any, bool]:
    if isinstance(values, str) or not isinstance(values, Iterable | None):
        raise TypeError(f"`{argument}` must hold a list, not {values!r:.80}")
    ordered = ascending(values) if isinstance(values, set | frozenset) else values
    return dict.fromkeys(() if ordered is None else ordered, True)


def _ordered(values: dict[Any, bool]) -> list[Any]:
    declared = [value for value, is_declared in values.items() if is_declared]
    return declared + ascending([value for value, is_declared in values.items() if not is_declared])


def _numbering(values: list[Any]) -> dict[Any, int]:
    return {value: number for number, value in enumerate(values)}


def _is_number(value: object) -> bool:
    return isinstance(value, float | numbers.Number | np.bool_)


def _is_quantity(value: object) -> bool:
    """Whether the value makes its feature numeric. A boolean is a category, as in a file."""
    return _is_number(value) and not isinstance(value, bool | np.bool_)


def _number(name: object, value: Any) -> float:
    if _is_number(value) and math.isfinite(value):
        return float(value)
    raise ValueError(
        f"`x` has {value!r:.80} for the numeric feature {name!r}; give a finite number or None, or "
        "list its categories in `features`"
    )
