"""Lists of learners and of detectors, whose members all take a row in one call."""

import copy
import functools
import operator
from collections.abc import Callable, Iterable, Iterator, MutableSequence
from typing import TYPE_CHECKING, Any, SupportsIndex, TypeVar, overload

from . import _engine, _options, _pickle_format
from ._parts import Detector, Learner, blueprint, checked_schema
from ._schema import Schema

if TYPE_CHECKING:
    from typing_extensions import Self

Member = TypeVar("Member", Learner, Detector)


class _Members(MutableSequence[Member]):
    """A list of parts, of which the engine keeps a copy. A spec stands for a new member."""

    _members: list[Member]

    if TYPE_CHECKING:

        def _set_members(self, members: Any) -> None: ...

    def reset(self, i: SupportsIndex) -> None:
        """Has the member at this position forget everything."""
        self._members[self._position(i)].reset()

    def model_bytes(self) -> int:
        """Returns the memory that the members hold."""
        return sum(member.model_bytes() for member in self._members)

    def __len__(self) -> int:
        return len(self._members)

    def __iter__(self) -> Iterator[Member]:
        return iter(self._members)

    @overload
    def __getitem__(self, i: SupportsIndex) -> Member: ...
    @overload
    def __getitem__(self, i: slice) -> list[Member]: ...
    def __getitem__(self, i: Any) -> Any:
        try:
            return self._members[i]
        except (IndexError, TypeError):
            return self._members[self._position(i)]

    def __setitem__(self, i: Any, value: Any) -> None:
        members = self._members.copy()
        if isinstance(i, slice):
            members[i] = self._admit(value)
        else:
            position = self._position(i)
            (members[position],) = self._admit([value])
        self._replace(members)

    def __delitem__(self, i: Any) -> None:
        members = self._members.copy()
        del members[i if isinstance(i, slice) else self._position(i)]
        self._replace(members)

    def insert(self, index: int, value: Member | str) -> None:
        """Inserts a member, or a new one of this spec."""
        self[index:index] = [value]

    def append(self, value: Member | str) -> None:
        """Appends a member, or a new one of this spec."""
        self.extend([value])

    def extend(self, values: Iterable[Member | str]) -> None:
        """Appends members, or new ones of these specs."""
        self[len(self) :] = values

    def sort(self, *, key: Callable[[Member], Any], reverse: bool = False) -> None:
        """Sorts the members, as a list does."""
        self._replace(sorted(self._members, key=key, reverse=reverse))

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {[member.spec.partition('(')[0] for member in self]}>"

    def __copy__(self) -> "Self":
        """Returns a pool that learns apart from this one, as a learner's copy does."""
        return copy.deepcopy(self)

    def __getstate__(self) -> dict[str, Any]:
        return _pickle_format.stamped(attributes=dict(vars(self)))

    def __setstate__(self, state: dict[str, Any]) -> None:
        _pickle_format.release_of(state)
        vars(self).update(state["attributes"])
        self._replace(self._members)

    def _position(self, i: Any) -> int:
        try:
            position = operator.index(i)
        except TypeError:
            raise TypeError(f"`i` must be one member's position, not {i!r:.80}") from None
        if not -len(self) <= position < len(self):
            raise IndexError(f"`i` is {position}, but the pool has {len(self)} members")
        return position

    def _replace(self, members: list[Member]) -> None:
        self._set_members(members)
        self._members = members

    def _admit(self, values: Any) -> list[Member]:
        """Returns the members, with a new one for each spec."""
        raise NotImplementedError


class Pool(_Members[Learner], _engine.Pool):
    """Learners that predict and learn in one call. It acts as a list of `Learner`s.

    Each member that the pool builds has a seed of its own, which is the one that a built-in
    ensemble would give it. So has one that is added later, as by `pool.append("ht")`.

    >>> pool = sb.Pool(["ht", "nb", "knn"], sb.Schema.numeric(width=2, classes=4), seed=1)
    >>> pool.learn([0.3, 0.8], 2, weight=[1, 0, 2])
    >>> pool.predict([0.3, 0.8]).shape
    (3, 4)

    Args:
        specs: A spec for each member, or a `Learner` to take as it is.
        schema: The stream's features and classes.
        seed: The seed from which the members' seeds follow.
    """

    __module__ = "smile_bench"

    def __init__(self, specs: Iterable[str | Learner], schema: Schema, seed: int = 1) -> None:
        # A pickle holds these attributes by name.
        self._schema, self._seed, self._born = checked_schema(schema), _options.seed(seed), 0
        self._set_schema(schema)
        self._replace(self._admit(specs))

    @property
    def schema(self) -> Schema:
        """The stream's features and classes."""
        return self._schema

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self._set_schema(self._schema)

    def _admit(self, values: Any) -> list[Learner]:
        parse = functools.cache(lambda spec: blueprint(spec, self._schema))
        members = []
        for value in _listed(values, Learner, "ht"):
            if isinstance(value, str):
                seed = _engine.member_seed(self._seed, self._born)
                value = Learner.__new__(Learner)._start(parse(value), self._schema, seed)
                self._born += 1
            elif value.schema._shape != self._schema._shape:
                raise ValueError("a member's `schema` must have the pool's features and classes")
            members.append(value)
        return members


class DetectorPool(_Members[Detector], _engine.DetectorPool):
    """Drift detectors that each take a value in one call. It acts as a list of `Detector`s.

    >>> sb.DetectorPool("ddm", 3).update([0, 1, 0])
    array([False, False, False])

    Args:
        spec: The members' spec, such as `adwin(delta=0.01)`.
        size: The number of members.
    """

    __module__ = "smile_bench"

    def __init__(self, spec: str, size: int) -> None:
        first = Detector(spec)
        self._replace([copy.copy(first) for _ in range(_options.whole("size", size))])

    def _admit(self, values: Any) -> list[Detector]:
        listed = _listed(values, Detector, "adwin")
        return [Detector(value) if isinstance(value, str) else value for value in listed]


def _listed(values: object, kind: type, example: str) -> list[Any]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise TypeError(f'`specs` must be a list such as ["{example}"] * 10, not {values!r:.80}')
    listed = list(values)
    for value in listed:
        if not isinstance(value, str | kind):
            raise TypeError(
                f'a member must be a `spec` such as "{example}" or a {kind.__name__}, '
                f"not {value!r:.80}"
            )
    return listed
