"""Describes an estimator by its class and its parameters, so that each job can build it anew.

An estimator's digest covers the names of the classes here, of their fields and of the adapters.
Renaming one of them, or moving it to another module, makes users' stored results stale.
"""

import copy
import enum
import functools
import inspect
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

SEED_NAMES = ("seed", "random_state", "random_seed")
_LIBRARIES = ("river", "sklearn", "capymoa", "jpype", "smile_bench")


class Slot(enum.Enum):
    """A placeholder for an argument that is known only when a job starts."""

    SEED = "seed"
    SCHEMA = "schema"

    def __repr__(self) -> str:
        return self.value


@dataclass(frozen=True)
class Blueprint:
    """A call that builds an estimator. Its arguments may be slots or other blueprints."""

    make: Callable[..., Any]
    keywords: dict[str, Any] = field(default_factory=dict)
    positional: tuple[Any, ...] = ()

    def build(self, slots: dict[Slot, Any]) -> Any:
        def fill(value: Any) -> Any:
            if isinstance(value, Blueprint):
                return value.build(slots)
            return slots[value] if isinstance(value, Slot) else copy.deepcopy(value)

        return self.make(*within(self.positional, fill), **within(self.keywords, fill))

    def is_a(self, *kinds: type) -> bool:
        return isinstance(self.make, type) and issubclass(self.make, kinds)

    def is_stock(self) -> bool:
        """Whether the class comes from one of the libraries, and not from the user."""
        return self.make.__module__.partition(".")[0] in _LIBRARIES

    def arguments(self) -> list[Any]:
        """Returns the arguments, with the items of each list and dictionary in its place."""
        found: list[Any] = []
        within([self.positional, self.keywords], found.append)
        return found

    def children(self) -> list["Blueprint"]:
        return [one for one in self.arguments() if isinstance(one, Blueprint)]

    def parts(self) -> Iterator["Blueprint"]:
        """Yields this blueprint and every one nested in it."""
        yield self
        yield from (part for child in self.children() for part in child.parts())

    def seeds(self) -> list[Any]:
        """Returns every seed argument, which is a slot unless the user has fixed it."""
        keywords = (item for part in self.parts() for item in part.keywords.items())
        return [value for name, value in keywords if name in SEED_NAMES]

    def updated(self, **keywords: Any) -> "Blueprint":
        return replace(self, keywords=self.keywords | keywords)

    def map_children(self, change: Callable[["Blueprint"], "Blueprint"]) -> "Blueprint":
        def changed(value: Any) -> Any:
            return change(value) if isinstance(value, Blueprint) else value

        return Blueprint(self.make, *within((self.keywords, self.positional), changed))

    def map_keywords(self, change: Callable[[str, Any], Any], prefix: str = "") -> "Blueprint":
        """Applies `change(path, value)` to the keywords at every depth.

        A path has the names of steps and parameters and the positions in lists, joined by `__`.
        """
        keywords = {
            name: change(prefix + name, _map_inside(value, change, f"{prefix}{name}__"))
            for name, value in self.keywords.items()
        }
        return Blueprint(self.make, keywords, _map_inside(self.positional, change, prefix))

    def __repr__(self) -> str:
        named = (f"{name}={stable_repr(value)}" for name, value in self.keywords.items())
        return f"{self.make.__name__}({', '.join([*map(stable_repr, self.positional), *named])})"


def _map_inside(value: Any, change: Callable[[str, Any], Any], prefix: str) -> Any:
    if isinstance(value, Blueprint):
        return value.map_keywords(change, prefix)
    if type(value) not in (list, tuple):
        return value
    items = []
    for position, item in enumerate(value):
        match item:
            case tuple([str(name), Blueprint() as step]):
                word = re.sub(r"\W", "_", name)
                items.append((name, step.map_keywords(change, f"{prefix}{word}__")))
            case _:
                items.append(_map_inside(item, change, f"{prefix}{position}__"))
    return type(value)(items)


def within(value: Any, change: Callable[[Any], Any]) -> Any:
    """Copies nested lists, tuples and dictionaries, and applies `change` to each other value."""
    if type(value) in (list, tuple):
        return type(value)(within(item, change) for item in value)
    if type(value) is dict:
        return {key: within(item, change) for key, item in value.items()}
    return change(value)


def instance_of(given: Any) -> tuple[Any, Collection[str]]:
    """Builds a model that is given as a class or a `partial`. Also names the written arguments."""
    written = given.keywords if isinstance(given, functools.partial) else ()
    return given() if isinstance(given, type | functools.partial) else given, written


def seeded(
    make: Callable[..., Any], keywords: dict[str, Any], written: Collection[str] = ()
) -> dict[str, Any]:
    """Puts a slot in place of each seed that is None or has its default.

    `written` names the arguments that the user is known to have given, whose numbers stand.
    """
    declared = inspect.signature(make).parameters

    def is_open(name: str, value: object) -> bool:
        is_default = name in declared and type(value) is int and value == declared[name].default
        return value is None or is_default and name not in written

    seeds = [name for name in SEED_NAMES if name in keywords and is_open(name, keywords[name])]
    return keywords | dict.fromkeys(seeds, Slot.SEED)


def of_scikit_learn(value: Any, written: Collection[str] = ()) -> Any:
    """Describes a scikit-learn estimator, which the other libraries' models can hold too."""
    if isinstance(value, type) or not hasattr(value, "get_params"):
        return value
    keywords = within(value.get_params(deep=False), of_scikit_learn)
    return Blueprint(type(value), seeded(type(value), keywords, written))


def stable_repr(value: object) -> str:
    """A `repr` that is the same in every process: it has no addresses, and sets are sorted."""
    if isinstance(value, set | frozenset):
        return f"{{{', '.join(sorted(map(stable_repr, value)))}}}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(stable_repr, value))}]"
    return " ".join(re.sub(r" at 0x[0-9A-Fa-f]+", "", repr(value)).split())
