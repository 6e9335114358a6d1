"""The shape of a stream."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

Shape = tuple[list[int], int]
"""The number of categories of each feature, 0 for a numeric one, and the number of classes."""


@dataclass(frozen=True, init=False)
class Schema:
    """A stream's features and classes, which a method knows before its first row.

    In a row, a nominal feature is its category's number and a missing value is NaN.

    >>> schema = sb.Schema(["size", "colour"], [[], ["blue", "red"]], ["ant", "bee"])
    >>> schema.width, schema.classes
    (2, 2)
    """

    __module__ = "smile_bench"

    features: tuple[str, ...]
    """The features' names, in row order."""
    categories: tuple[tuple[str, ...], ...]
    """The names of each feature's categories, by number. A numeric feature has none."""
    labels: tuple[str, ...]
    """The classes' names, by number."""

    def __init__(
        self,
        features: Iterable[object],
        categories: Iterable[Iterable[object]],
        labels: Iterable[object],
    ) -> None:
        object.__setattr__(self, "features", tuple(map(str, features)))
        object.__setattr__(self, "categories", tuple(tuple(map(str, one)) for one in categories))
        object.__setattr__(self, "labels", tuple(map(str, labels)))
        if not self.features or not self.labels:
            raise ValueError("a schema needs at least one name in `features` and one in `labels`")
        if len(self.categories) != len(self.features):
            raise ValueError("`categories` needs a list for each feature, empty for a numeric one")

    @classmethod
    def numeric(cls, width: int, classes: int) -> "Schema":
        """A schema of `width` numeric features and `classes` classes, each named by its number."""
        return cls._of_shape(([0] * width, classes))

    @cached_property
    def width(self) -> int:
        """The number of features."""
        return len(self.features)

    @cached_property
    def classes(self) -> int:
        """The number of classes."""
        return len(self.labels)

    @classmethod
    def _typed(
        cls,
        features: Iterable[str],
        categories: Iterable[Iterable[str]],
        labels: Iterable[str],
        feature_types: Sequence[str | None],
        label_type: str | None,
    ) -> "Schema":
        """A schema that also has the types of the source's values, which no copy of it keeps."""
        schema = cls(features, categories, labels)
        vars(schema).update(_feature_types=feature_types, _label_type=label_type)
        return schema

    @cached_property
    def _feature_types(self) -> Sequence[str | None]:
        """Each is `text`, `flag`, `integer`, `real`, `categorical`, or None if it is not known."""
        return [None] * self.width

    @cached_property
    def _label_type(self) -> str | None:
        return None

    @classmethod
    def _of_shape(cls, shape: Shape) -> "Schema":
        counts, classes = shape
        return cls(range(len(counts)), map(range, counts), range(classes))

    @property
    def _shape(self) -> Shape:
        return [len(names) for names in self.categories], self.classes

    def __reduce__(self) -> tuple[object, ...]:
        return Schema, (self.features, self.categories, self.labels)
