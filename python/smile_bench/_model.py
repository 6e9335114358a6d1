"""The engine's learner inside an estimator, and the format in which an estimator is pickled."""

from typing import Any

from . import _engine, _methods, _options
from ._schema import Schema

PICKLE_FORMAT = 2
"""Numbers the format of an estimator's pickle, which holds only plain data and public classes."""


class Model:
    def __init__(
        self, spec: object, schema: Schema, seed: object, *, is_pickled: bool = False
    ) -> None:
        self.schema, self.seed = schema, checked_seed(seed)
        definitions = list(_methods.registered().values())
        self.engine = _engine.Model(_text(spec), schema, self.seed, definitions, is_pickled)

    def state(self) -> dict[str, Any]:
        return {
            "spec": self.engine.spec,
            "schema": self.schema,
            "seed": self.seed,
            "layout": _engine.STATE_FORMAT,
            "learner": self.engine.save(),
        }

    @classmethod
    def from_state(cls, state: dict[str, Any], release: str) -> "Model":
        if state["layout"] != _engine.STATE_FORMAT:
            raise _unreadable("learner layout", state["layout"], _engine.STATE_FORMAT, release)
        try:
            model = cls(state["spec"], state["schema"], state["seed"], is_pickled=True)
        except ValueError as error:
            raise ValueError(
                f"the pickled model cannot be built ({error}); define any method of your own "
                f"before loading it, and use smile-bench {release} or later"
            ) from None
        model.engine.restore(state["learner"])
        return model


def parse(spec: object) -> tuple[str, set[str]]:
    """Returns the canonical spec, and the name of every classifier in it."""
    canonical, methods = _engine.canonical_spec(_text(spec), list(_methods.registered().values()))
    return canonical, set(methods)


def _text(spec: object) -> str:
    if not isinstance(spec, str):
        raise TypeError(f'`spec` must be a text such as "arf(size=10)", not {spec!r:.80}')
    return spec


def checked_seed(seed: object) -> int:
    return 1 if seed is None else _options.whole("seed", seed)


def to_pickle_state(attributes: dict[str, Any], model: Model | None) -> dict[str, Any]:
    return {
        "format": PICKLE_FORMAT,
        "release": _engine.__version__,
        "attributes": attributes,
        "model": model and model.state(),
    }


def from_pickle_state(state: dict[str, Any]) -> tuple[dict[str, Any], Model | None]:
    release = state.get("release", "of a later version")
    if state["format"] > PICKLE_FORMAT:
        raise _unreadable("pickle format", state["format"], PICKLE_FORMAT, release)
    return state["attributes"], state["model"] and Model.from_state(state["model"], release)


def _unreadable(noun: str, found: int, known: int, release: str) -> ValueError:
    hint = "upgrade smile-bench" if found > known else "train the model again"
    return ValueError(
        f"this model has the {noun} {found}, from smile-bench {release}, and smile-bench "
        f"{_engine.__version__} reads {noun} {known}; {hint}"
    )


def ascending(values: Any) -> list[Any]:
    """Sorts classes or categories in the order in which the reader numbers them."""
    try:
        return sorted(values)
    except TypeError:
        return sorted(values, key=repr)
