"""A stream's rows as River's dictionaries and frames, and the features in them that are nominal."""

import math
import re
from typing import Any

import numpy as np
import pandas as pd
from river import base, compose

from .._definition import Labels, Row
from .._schema import Schema
from ..river import Classifier
from . import values
from .blueprint import Blueprint
from .river_steps import MOVERS, is_imputer


class Rows:
    """Converts rows for one model. A missing value is None with `keeps_missing`, or else absent."""

    def __init__(self, schema: Schema, model: Blueprint, *, keeps_missing: bool) -> None:
        self.keys = _keys(schema, model)
        self.keeps_missing = keeps_missing
        columns = list(
            zip(self.keys, values.categories(schema), schema._feature_types, strict=True)
        )
        self.nominal = [(key, own) for key, own, _ in columns if own]
        self.integers = [key for key, own, kind in columns if kind == "integer" and not own]

    def of(self, x: Row) -> dict[Any, Any]:
        numbers = x.tolist()
        row = dict(zip(self.keys, numbers))  # noqa: B905 - `strict` would slow every row
        for key, categories in self.nominal:
            if (number := row[key]) == number:
                row[key] = categories[math.trunc(number)]
        for key in self.integers:
            # An ensemble may give its member other values than the stream's.
            if (number := row[key]).is_integer():
                row[key] = math.trunc(number)
        if not math.isnan(sum(numbers)):
            return row
        for key, number in zip(self.keys, numbers, strict=True):
            if math.isnan(number):
                if self.keeps_missing:
                    row[key] = None
                else:
                    del row[key]
        return row

    def frame(self, X: Row) -> pd.DataFrame:
        """Rows with no missing value as a frame, which has the keys and values that `of` gives."""
        if not self.nominal and not self.integers:
            return pd.DataFrame(X, columns=self.keys)
        columns: dict[Any, Any] = dict(zip(self.keys, X.T, strict=True))
        for key, categories in self.nominal:
            columns[key] = series(categories, columns[key].astype(np.int64))
        for key in self.integers:
            if (columns[key] % 1 == 0).all() and (abs(columns[key]) < 2**63).all():
                columns[key] = columns[key].astype(np.int64)
        return pd.DataFrame(columns)

    def nominal_examples(self) -> dict[Any, Any]:
        """A value of each nominal feature. Flags are left out, as River takes them as numbers."""
        return {key: own[0] for key, own in self.nominal if not isinstance(own[0], bool)}


def series(own: list[Any], numbers: Labels) -> "pd.Series[Any]":
    """The labels or categories that these numbers stand for."""
    return pd.Series([own[number] for number in numbers.tolist()])


def _keys(schema: Schema, model: Blueprint) -> list[Any]:
    """The features' names. If the model names features by number, numbered columns are numbers."""
    names = values.distinct_names(schema.features)
    if not any(type(key) is int for part in model.parts() for key in _named_features(part)):
        return names
    # The columns of an array are named from `column 1`, and River numbers them from 0.
    if names == [f"column {at + 1}" for at in range(len(names))]:
        return list(range(len(names)))
    return [int(name) if re.fullmatch("0|[1-9][0-9]*", name) else name for name in names]


def _named_features(part: Blueprint) -> list[Any]:
    if part.is_a(compose.Select, compose.Discard):
        return list(part.positional)
    if is_imputer(part):
        return [pair[0] for pair in part.positional if isinstance(pair, tuple)]
    given = [part.keywords.get(name) for name in ("nominal_attributes", "on", "by", "mapping")]
    lists = (one if isinstance(one, list | tuple | set | dict) else [one] for one in given)
    return [key for keys in lists for key in keys]


def with_nominal_attributes(part: Blueprint, nominal: dict[Any, Any]) -> Blueprint:
    """Fills in each unset `nominal_attributes` with the nominal features that reach it unchanged.

    `nominal` has a value of each nominal feature that `part` gets.
    """
    if part.is_a(compose.Pipeline):
        steps = []
        for name, step in part.positional:
            steps.append((name, with_nominal_attributes(step, nominal)))
            nominal = _passed_on(step, nominal)
        return Blueprint(part.make, {}, tuple(steps))
    # SGTClassifier keeps an unset `nominal_attributes` as an empty set.
    if nominal and part.keywords.get("nominal_attributes", ()) in (None, set()):
        part = part.updated(nominal_attributes=list(nominal))
    if part.is_a(Classifier) and part.keywords.get("features", ()) is None:
        # Our own classifier takes a number as a category only in a feature that is declared so.
        codes = {key: [value] for key, value in nominal.items() if not isinstance(value, str)}
        part = part.updated(features=codes or None)
    return part.map_children(lambda child: with_nominal_attributes(child, nominal))


def _passed_on(step: Blueprint, row: dict[Any, Any]) -> dict[Any, Any]:
    """The features of `row` whose values a step passes on, under the names that it gives them."""
    if step.is_a(compose.Pipeline):
        for child in step.children():
            row = _passed_on(child, row)
        return row
    if step.is_a(compose.TransformerUnion):
        return dict(item for child in step.children() for item in _passed_on(child, row).items())
    if step.is_a(compose.Select):
        return {key: value for key, value in row.items() if key in step.positional}
    if step.is_a(*MOVERS):
        return dict(step.build({}).transform_one(dict(row)))
    if step.is_a(compose.Grouper):
        return _passed_on(step.keywords["transformer"], row)
    return row if is_imputer(step) or step.is_a(base.AnomalyFilter) else {}
