"""The features, categories and labels that an estimator has been shown so far."""

import math
import numbers
import re
from collections.abc import Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from . import _engine

Features = Iterable[Hashable] | Mapping[Hashable, Iterable[Hashable] | None]
Novelties = dict[Any, list[Any] | None]
"""What is new in each feature: its new categories, or None if it turns out to be numeric.

An empty list stands for a new feature that has had only missing values.
"""
Shown = list[tuple[Any, Collection[Any]]]
"""Features with values that have come for them."""

# The first two are only a faster way to the same answer.
_NUMBERS = (float, int, numbers.Number, np.bool_)
# A feature with more categories than this, which all spell numbers, holds numbers read as text.
_MOST_NUMERALS = 100
_NUMERAL = re.compile(r"\s*[-+]?(\d+|(?P<fraction>\d*[.,]\d+))([eE][-+]?\d+)?\s*")


class Wording(NamedTuple):
    """How an estimator's messages name its rows, and say how to declare categories and features."""

    rows: str
    declare: str


@dataclass
class Vocabulary:
    """Declared values are numbered first, in the order given, and the rest in ascending order.

    The estimators pickle these fields by name, so they keep their names.
    """

    labels: dict[Any, bool] = field(default_factory=dict)
    """Maps each label to whether it was declared. So do `features` and each of `categories`."""
    features: dict[Any, bool] = field(default_factory=dict)
    categories: dict[Any, dict[Any, bool] | None] = field(default_factory=dict)
    """Each feature's categories, or None if it is numeric. It is absent until its kind is known."""
    nominal: set[Any] = field(default_factory=set)
    """The features that were declared nominal. A number is a category only in these."""

    @classmethod
    def declared(
        cls, classes: Iterable[Hashable] | None, features: Features | None
    ) -> "Vocabulary":
        vocabulary = cls(_declared("classes", classes), _declared("features", features))
        for name, categories in features.items() if isinstance(features, Mapping) else ():
            vocabulary.categories[name] = _declared("features", categories) or None
        vocabulary.nominal = {name for name, known in vocabulary.categories.items() if known}
        return vocabulary

    def knows_every_kind(self) -> bool:
        return len(self.categories) == len(self.features)

    def is_nominal(self, name: Any) -> bool:
        return bool(self.categories.get(name)) or name in self.nominal

    def novelties(self, shown: Shown, wording: Wording) -> Novelties:
        """Finds what is new among the values `shown` for each feature, and refuses a bad one."""
        found: Novelties = {}
        for name, values in shown:
            known = self.categories.get(name, {})
            if known is None:
                _check_numbers(name, values, wording)
                continue
            new = _unknown(name, values, known, wording)
            if not new:
                if name not in self.features:
                    found[name] = []
            elif name in self.nominal:
                found[name] = new
            elif any(map(_is_quantity, new)):
                _check_numbers(name, [*known, *new], wording)
                found[name] = None
            else:
                if len(known) <= _MOST_NUMERALS < len(known) + len(new):
                    _refuse_numerals(name, [*known, *new], wording)
                found[name] = new
        return found

    def add(self, novelties: Novelties, labels: list[Any]) -> None:
        self.labels.update(dict.fromkeys(labels, False))
        for name, new in novelties.items():
            self.features.setdefault(name, False)
            if new is None:
                self.categories[name] = None
            elif new:
                known = self.categories[name] = self.categories.get(name) or {}
                known.update(dict.fromkeys(new, False))

    def copy(self) -> "Vocabulary":
        categories = {name: known and dict(known) for name, known in self.categories.items()}
        return Vocabulary(dict(self.labels), dict(self.features), categories, set(self.nominal))


def ordered(values: dict[Any, bool]) -> list[Any]:
    declared = [value for value, is_declared in values.items() if is_declared]
    return declared + ascending([value for value, is_declared in values.items() if not is_declared])


def ascending(values: Any) -> list[Any]:
    """Sorts classes or categories in the order in which the reader numbers them."""
    try:
        return sorted(values)
    except TypeError:
        return sorted(values, key=repr)


def is_missing(value: Any) -> bool:
    return math.isnan(value) if type(value) is float else pd.isna(value) is True


def is_number(value: object) -> bool:
    return isinstance(value, _NUMBERS)


def _is_quantity(value: object) -> bool:
    """Whether the value makes its feature numeric. A boolean is a category, as in a file."""
    return is_number(value) and not isinstance(value, bool | np.bool_)


def _is_missing_number(value: object) -> bool:
    return _engine.is_missing_number(value) if isinstance(value, str) else is_missing(value)


def _unknown(
    name: object, values: Iterable[Any], known: dict[Any, bool], wording: Wording
) -> list[Any]:
    """Returns the distinct values that are neither known categories nor missing."""
    new: dict[Any, None] = {}
    for value in values:
        try:
            if value not in known and not is_missing(value):
                new[value] = None
        except TypeError:
            raise TypeError(
                f"{wording.rows} has {value!r:.80} for the feature {name!r}; give a number, a "
                "text, a flag or None"
            ) from None
    return list(new)


def _check_numbers(name: object, values: Iterable[Any], wording: Wording) -> None:
    for value in values:
        if math.isinf(value) if is_number(value) else not _is_missing_number(value):
            raise ValueError(
                f"{wording.rows} has {value!r:.80} for the feature {name!r}, which also holds "
                f"numbers; give only finite numbers and None, or {wording.declare}"
            )


def _refuse_numerals(name: object, values: list[Any], wording: Wording) -> None:
    """Refuses texts that all spell numbers. Whole numbers pass, since codes are often spelled so."""
    texts = [value for value in values if value is not False and not _is_missing_number(value)]
    numerals = [isinstance(text, str) and _NUMERAL.fullmatch(text) for text in texts]
    if all(numerals) and any(numeral and numeral["fraction"] for numeral in numerals):
        raise ValueError(
            f"{wording.rows} has over {_MOST_NUMERALS} numbers as texts for the feature {name!r}, "
            f"such as {texts[-1]!r}; convert them to numbers, or {wording.declare}"
        )


def _declared(argument: str, values: Iterable[Hashable] | None) -> dict[Any, bool]:
    if isinstance(values, str) or not isinstance(values, Iterable | None):
        raise TypeError(f"`{argument}` must hold a list, not {values!r:.80}")
    in_order = ascending(values) if isinstance(values, set | frozenset) else values
    return dict.fromkeys(() if in_order is None else in_order, True)
