"""The learner inside an estimator: how its spec is read, and how it is pickled."""

from typing import Any

from . import _options, _pickle_format
from ._parts import Learner, blueprint


def parse(spec: object) -> tuple[str, set[str]]:
    """Returns the canonical spec, and the name of every classifier in it."""
    parsed = blueprint(spec)
    return parsed.text, {name for is_detector, name in parsed.names if not is_detector}


def checked_seed(seed: object) -> int:
    return 1 if seed is None else _options.seed(seed)


def learner_from_state(state: dict[str, Any], release: str) -> Learner:
    learner = Learner.__new__(Learner)
    learner._load(state, release)
    return learner


def to_pickle_state(attributes: dict[str, Any], model: Learner | None) -> dict[str, Any]:
    return _pickle_format.stamped(attributes=attributes, model=model and model._state())


def from_pickle_state(state: dict[str, Any]) -> tuple[dict[str, Any], Learner | None]:
    release = _pickle_format.release_of(state)
    return state["attributes"], state["model"] and learner_from_state(state["model"], release)


def ascending(values: Any) -> list[Any]:
    """Sorts classes or categories in the order in which the reader numbers them."""
    try:
        return sorted(values)
    except TypeError:
        return sorted(values, key=repr)
