"""The version that every pickle of a model carries. A pickle holds plain data and public classes."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from . import _engine

PICKLE_FORMAT = 2


def stamped(**parts: Any) -> dict[str, Any]:
    return {"format": PICKLE_FORMAT, "release": _engine.__version__, **parts}


def release_of(state: dict[str, Any]) -> str:
    """Returns the release that made a pickle, and refuses a format that is too new."""
    release: str = state.get("release", "of a later version")
    if state["format"] > PICKLE_FORMAT:
        raise unreadable("pickle format", state["format"], PICKLE_FORMAT, release)
    return release


@contextmanager
def building(model: dict[str, Any], release: str) -> Iterator[None]:
    """Checks a pickled model's layout, and explains a failure to build the model."""
    if model["layout"] != _engine.STATE_FORMAT:
        raise unreadable("learner layout", model["layout"], _engine.STATE_FORMAT, release)
    try:
        yield
    except ValueError as error:
        raise ValueError(
            f"the pickled model cannot be built ({error}); define any method of your own "
            f"before loading it, and use smile-bench {release} or later"
        ) from None


def unreadable(noun: str, found: int, known: int, release: str) -> ValueError:
    hint = "upgrade smile-bench" if found > known else "train the model again"
    return ValueError(
        f"this model has the {noun} {found}, from smile-bench {release}, and smile-bench "
        f"{_engine.__version__} reads {noun} {known}; {hint}"
    )
