"""How both estimators are pickled: as their attributes in plain data, and their learner's state."""

from collections.abc import Callable
from typing import Any

from . import _pickle_format
from ._growing import GrowingModel
from ._parts import Learner

Migration = Callable[[dict[str, Any], Learner | None], tuple[dict[str, Any], GrowingModel | None]]


def of(estimator: object) -> dict[str, Any]:
    # The calls in progress, which `_threads` lists, are no part of the model.
    attributes = {name: value for name, value in vars(estimator).items() if name != "_calls"}
    learner = None
    if model := attributes.get("_model"):
        attributes["_model"], learner = model.state(), model.learner
    return _pickle_format.stamped(attributes=attributes, model=learner and learner._state())


def restore(estimator: object, state: dict[str, Any], from_format_1: Migration) -> None:
    release = _pickle_format.release_of(state)
    attributes = state["attributes"]
    learner = Learner._from_state(state["model"], release) if state["model"] else None
    if state["format"] == 1:
        attributes, model = from_format_1(attributes, learner)
    else:
        model = attributes.get("_model") and GrowingModel.from_state(attributes["_model"], learner)
    vars(estimator).update(attributes, _calls=[], **{"_model": model} if model else {})
