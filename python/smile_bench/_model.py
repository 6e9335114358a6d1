"""The engine's learner inside an estimator, and the format in which an estimator is pickled."""

from typing import Any

from . import _engine, _methods, _options
from ._schema import Schema

PICKLE_FORMAT = 1
"""Of all that an estimator pickles. A pickle holds only plain data and the public classes."""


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
    def of_state(cls, state: dict[str, Any], release: str) -> "Model":
        # The engine reads every earlier layout as it is.
        if state["layout"] not in range(1, _engine.STATE_FORMAT + 1):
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


def canonical(spec: object) -> str:
    return _engine.canonical_spec(_text(spec), list(_methods.registered().values()))


def _text(spec: object) -> str:
    if not isinstance(spec, str):
        raise TypeError(f'`spec` must be a text such as "arf(size=10)", not {spec!r:.80}')
    return spec


def checked_seed(seed: object) -> int:
    return 1 if seed is None else _options.whole("seed", seed)


def sealed(attributes: dict[str, Any], model: Model | None) -> dict[str, Any]:
    return {
        "format": PICKLE_FORMAT,
        "release": _engine.__version__,
        "attributes": attributes,
        "model": model and model.state(),
    }


def unsealed(state: dict[str, Any]) -> tuple[dict[str, Any], Model | None]:
    release = state.get("release", "of a later version")
    if state["format"] > PICKLE_FORMAT:
        raise _unreadable("pickle format", state["format"], PICKLE_FORMAT, release)
    return state["attributes"], state["model"] and Model.of_state(state["model"], release)


def _unreadable(noun: str, found: int, known: int, release: str) -> ValueError:
    return ValueError(
        f"this model has the {noun} {found}, from smile-bench {release}, and smile-bench "
        f"{_engine.__version__} reads {noun} {known}; upgrade smile-bench"
    )


def ascending(values: Any) -> list[Any]:
    """The order in which the reader numbers classes and categories."""
    try:
        return sorted(values)
    except TypeError:
        return sorted(values, key=repr)
