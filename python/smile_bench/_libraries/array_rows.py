"""A stream's rows as the arrays that scikit-learn's estimators and their relatives take."""

import numpy as np

from .._definition import Row
from .._schema import Schema
from . import values


class Encoder:
    """Turns a row's category numbers into what a model needs.

    Flags and the numbers of a categorical column are their values, as scikit-learn reads a frame.
    Any other feature of three or more categories gets a column for each, if `one_hot` is set.
    """

    def __init__(self, schema: Schema, *, one_hot: bool) -> None:
        self.tables: dict[int, Row] = {}
        widths = np.ones(schema.width, dtype=np.intp)
        for at, own in enumerate(values.categories(schema)):
            if own and (type(own[0]) is bool or schema._feature_types[at] == "categorical"):
                self.tables[at] = np.array(own, dtype=np.float64)
            elif one_hot and len(own) > 2:
                widths[at] = len(own)
        self.tables = {at: own for at, own in self.tables.items() if (own != range(len(own))).any()}
        # Each column comes from a feature, and a one-hot column stands for one of its categories.
        self.sources = np.repeat(np.arange(schema.width), widths)
        self.is_one_hot = widths[self.sources] > 1
        self.categories = np.arange(len(self.sources)) - (widths.cumsum() - widths)[self.sources]

    def encode(self, X: Row) -> Row:
        """Encodes rows × features, and may change `X`. A missing category has no column with a 1."""
        for at, table in self.tables.items():
            column = X[:, at]
            is_known = ~np.isnan(column)
            column[is_known] = table[column[is_known].astype(np.intp)]
        if len(self.sources) > X.shape[1]:
            X = X.take(self.sources, axis=1)
            X = np.where(self.is_one_hot, X == self.categories, X)
        return X
