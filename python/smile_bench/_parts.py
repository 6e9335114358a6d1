"""A learner and a drift detector, as parts of a user's method."""

import copy
import sys
from typing import TYPE_CHECKING, Any

from . import _engine, _methods, _options, _pickle_format
from ._schema import Schema

if TYPE_CHECKING:
    from typing_extensions import Self

_OWN_ATTRIBUTES = ("_blueprint", "_schema", "_seed")


def blueprint(
    spec: object,
    schema: Schema | None = None,
    *,
    is_detector: bool = False,
    is_stored: bool = False,
) -> _engine.Blueprint:
    """Parses a spec, which may name the user's own methods and detectors too."""
    if not isinstance(spec, str):
        example = "adwin(delta=0.01)" if is_detector else "arf(size=10)"
        raise TypeError(f'`spec` must be a text such as "{example}", not {spec!r:.80}')
    definitions = list(_methods.registered().values())
    try:
        parsed = _engine.Blueprint(
            spec, definitions, schema, is_detector=is_detector, is_stored=is_stored
        )
    except ValueError as error:
        raise ValueError(f"`spec`: {error}") from None
    # A job's log of reads takes note, so that its result is stale once a built-in part changes.
    sys.audit("smile_bench.parts", parsed.names)
    return parsed


def checked_schema(schema: object) -> Schema:
    if not isinstance(schema, Schema):
        raise TypeError(f"`schema` must be a smile_bench.Schema, not {schema!r:.80}")
    return schema


class _Part:
    """What a learner and a detector share. A user's attributes are copied and pickled too."""

    _blueprint: _engine.Blueprint

    if TYPE_CHECKING:

        def model_bytes(self) -> int: ...
        def _copy_from(self, other: Any) -> None: ...
        def _save(self) -> bytes: ...

    @property
    def spec(self) -> str:
        """The canonical spec, which spells out every parameter."""
        return self._blueprint.text

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.spec}>"

    def __sizeof__(self) -> int:
        return self.model_bytes()

    def _smile_model_bytes(self) -> int:
        return self.model_bytes()

    def __copy__(self) -> "Self":
        twin = type(self).__new__(type(self))
        twin._copy_from(self)
        vars(twin).update(vars(self))
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> "Self":
        twin = memo[id(self)] = self.__copy__()
        vars(twin).update(copy.deepcopy(self._users_attributes(), memo))
        return twin

    def __getstate__(self) -> dict[str, Any]:
        return _pickle_format.stamped(attributes=self._users_attributes(), model=self._state())

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._load(state["model"], _pickle_format.release_of(state))
        vars(self).update(state["attributes"])

    def _users_attributes(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in _OWN_ATTRIBUTES}

    def _state(self) -> dict[str, Any]:
        return {"learner": self._save(), "layout": _engine.STATE_FORMAT, "spec": self.spec}

    def _load(self, state: dict[str, Any], release: str) -> None:
        raise NotImplementedError


class Learner(_Part, _engine.Learner):
    """Any method as an object that predicts and learns, with the results that it has in a run.

    A row is an array or a list of numbers, in which a category is its number and a missing value
    is NaN. A learner can predict before it is trained, and it can be copied and pickled. A call
    with many rows checks them all before it learns any.

    Under late labels, give `predict` and `learn` the `row` that your method gets. `context` and
    `smile_max` use it to save a note when a row arrives, and to find the note when the label comes:

    - `predict` with a higher `row` than any before means that the row arrives. A Python method's
      `observe` is called at this point.
    - `predict` with an earlier `row` means that the row's label has come. The next call must be
      `learn` for that row, or the note is lost. `predict_many` with earlier `rows` loses no notes.
    - `learn` with `weight=0` discards the row's note. At most 100,000 notes are kept, and the
      oldest is discarded first.
    - With `row`, every label is treated as late. The averages of `context` then include the rows
      that bagging skips, which they do not in a run without late labels.
    - Without `row`, the averages of `context` cover only the labelled rows, and `smile_max` learns
      its weights from votes that it computes when the label comes.

    >>> tree = sb.Learner("ht(grace_period=50)", sb.Schema.numeric(width=2, classes=3), seed=1)
    >>> tree.learn([0.3, 0.8], 2)
    >>> tree.predict([0.3, 0.8])
    array([0., 0., 1.])

    Args:
        spec: A method with its parameters. It may be, or hold, a method of your own.
        schema: The stream's features and classes.
        seed: The seed of the method's random numbers.
    """

    __module__ = "smile_bench"

    def __init__(self, spec: str, schema: Schema, seed: int = 1) -> None:
        self._start(blueprint(spec, checked_schema(schema)), schema, _options.seed(seed))

    @property
    def schema(self) -> Schema:
        """The stream's features and classes."""
        return self._schema

    @property
    def seed(self) -> int:
        """The seed of the method's random numbers."""
        return self._seed

    def reset(self) -> None:
        """Forgets everything. The learner keeps its seed."""
        self._build(self._blueprint, self._schema, self._seed)

    def _start(self, parsed: _engine.Blueprint, schema: Schema, seed: int) -> "Self":
        self._blueprint, self._schema, self._seed = parsed, schema, seed
        self._build(parsed, schema, seed)
        return self

    def _state(self) -> dict[str, Any]:
        own = {"schema": self._schema, "seed": self._seed, "rows": self._save_rows()}
        return super()._state() | own

    @classmethod
    def _from_state(cls, state: dict[str, Any], release: str) -> "Self":
        learner = cls.__new__(cls)
        learner._load(state, release)
        return learner

    def _load(self, state: dict[str, Any], release: str) -> None:
        with _pickle_format.building(state, release):
            parsed = blueprint(state["spec"], state["schema"], is_stored=True)
            self._start(parsed, state["schema"], state["seed"])
        self._restore(state["learner"])
        self._restore_rows(*state.get("rows", (0, [])))


class Detector(_Part, _engine.Detector):
    """A drift detector, which starts afresh by itself after a drift. It copies and pickles.

    The built-in ones report a rise in the values, and not a fall.

    >>> adwin = sb.Detector("adwin")
    >>> [row for row in range(2000) if adwin.update(row >= 1000)][0]
    1023

    Args:
        spec: A detector with its parameters, such as `adwin(delta=0.01)`, or one of your own.
    """

    __module__ = "smile_bench"

    def __init__(self, spec: str) -> None:
        self._start(blueprint(spec, is_detector=True))

    def reset(self) -> None:
        """Forgets everything."""
        self._build(self._blueprint)

    def _start(self, parsed: _engine.Blueprint) -> "Self":
        self._blueprint = parsed
        self._build(parsed)
        return self

    def _load(self, state: dict[str, Any], release: str) -> None:
        with _pickle_format.building(state, release):
            self._start(blueprint(state["spec"], is_detector=True, is_stored=True))
        self._restore(state["learner"])
