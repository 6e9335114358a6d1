"""The rows that `Refit` keeps, and the form in which its estimator gets them."""

from typing import Any

import numpy as np

from .._definition import Labels, Row
from .._schema import Schema
from . import values
from .array_rows import Encoder
from .blueprint import Blueprint

# These classes of scikit-learn take a feature's categories in one column.
_CATEGORY_READERS = {"CategoricalNB", "OneHotEncoder", "OrdinalEncoder", "TargetEncoder"}


class Window:
    """The latest labelled rows, in the order of their arrival."""

    def __init__(self, size: int | None) -> None:
        self.size = size
        self.pieces: list[tuple[Row, Labels, Row]] = []
        self.length = 0

    def add(self, X: Row, y: Labels, weights: Row) -> None:
        self.pieces.append((X, y, weights))
        self.length += len(y)
        if self.size and self.length > 2 * self.size:
            self.rows()

    def rows(self) -> tuple[Row, Labels, Row]:
        """Drops the rows that have left, and returns the others' features, labels and weights."""
        kept = slice(-self.size if self.size else 0, None)
        X, y, weights = (np.concatenate(one)[kept] for one in zip(*self.pieces, strict=True))
        self.pieces, self.length = [(X, y, weights)], len(y)
        return X, y, weights


class FrameEncoder:
    """Gives the rows as a frame with the features' names, in which a category is its value."""

    def __init__(self, schema: Schema) -> None:
        self.names = values.distinct_names(schema.features)
        self.categories = values.categories(schema)

    def encode(self, X: Row) -> Any:
        # pandas is slow to import, and most jobs do without it.
        import pandas as pd

        columns: dict[str, Any] = {}
        for name, own, column in zip(self.names, self.categories, X.T, strict=True):
            columns[name] = column
            if own:
                codes = np.nan_to_num(column, nan=-1).astype(np.intp)
                columns[name] = pd.Categorical.from_codes(codes, pd.Index(own))
        return pd.DataFrame(columns)


def encoder_for(refit: Blueprint, schema: Schema) -> Encoder | FrameEncoder:
    parts = [*refit.parts()][1:]
    if any("ColumnTransformer" in _scikit_ancestors(part) for part in parts):
        return FrameEncoder(schema)
    return Encoder(schema, one_hot=bool(parts) and not any(map(_takes_category_numbers, parts)))


def _takes_category_numbers(part: Blueprint) -> bool:
    """Whether a part knows that a category's number is no quantity. Others' classes are told so."""
    ancestors = _scikit_ancestors(part)
    declared = part.keywords.get("categorical_features")
    is_told = not (declared is None or isinstance(declared, str))
    return is_told or not ancestors or not _CATEGORY_READERS.isdisjoint(ancestors)


def _scikit_ancestors(part: Blueprint) -> set[str]:
    """The names of scikit-learn's estimators that the part's class is or derives from."""
    ancestors = getattr(part.make, "__mro__", ())
    own = (one for one in ancestors if one.__module__.startswith("sklearn."))
    return {one.__name__ for one in own if hasattr(one, "fit")}
