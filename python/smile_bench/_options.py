"""Where and how an experiment is run. None of it can change a result."""

import numbers
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PathLike = str | os.PathLike[str]
_FALSE = ("", "0", "n", "no", "f", "false", "off")


@dataclass(frozen=True)
class RunOptions:
    out: Path | None
    threads: int | None
    shard: tuple[int, int] | None
    only: list[str]
    recompute: bool
    skip_missing: bool
    data_dir: Path | None
    mirror: str | None
    offline: bool
    keep_models: bool

    @classmethod
    def of(
        cls,
        out: PathLike | None = None,
        threads: int | None = None,
        shard: tuple[int, int] | str | None = None,
        only: str | Iterable[str] = (),
        recompute: bool = False,
        skip_missing: bool = False,
        data_dir: PathLike | None = None,
        mirror: str | None = None,
        offline: bool | None = None,
        keep_models: bool = False,
    ) -> "RunOptions":
        """Checks the arguments' types, and takes what is not given from the environment."""
        data_dir = data_dir or os.environ.get("SMILE_DATA_DIR") or None
        if offline is None:
            offline = os.environ.get("SMILE_OFFLINE", "").lower() not in _FALSE
        return cls(
            None if out is None else path("out", out).absolute(),
            None if threads is None else whole("threads", threads, least=1),
            None if shard is None else _shard(shard),
            texts("only", only),
            flag("recompute", recompute),
            flag("skip_missing", skip_missing),
            None if data_dir is None else path("data_dir", data_dir),
            str(mirror or os.environ.get("SMILE_MIRROR", "")) or None,
            flag("offline", offline),
            flag("keep_models", keep_models),
        )


def path(name: str, value: object) -> Path:
    if not isinstance(value, str | os.PathLike):
        raise TypeError(f"`{name}` must be a path, not {value!r:.80}")
    return Path(value).expanduser()


def whole(name: str, value: object, least: int = 0, bits: int = 63) -> int:
    complaint = f"`{name}` must be a whole number from {least} to 2**{bits} - 1, not {value!r:.80}"
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise TypeError(complaint)
    if not least <= int(value) < 2**bits:
        raise ValueError(complaint)
    return int(value)


def seed(value: object) -> int:
    # The seed that an ensemble gives to a member has 64 bits.
    return whole("seed", value, bits=64)


def flag(name: str, value: object) -> bool:
    if value not in (True, False):
        raise TypeError(f"`{name}` must be True or False, not {value!r:.80}")
    return bool(value)


def texts(name: str, value: Any) -> list[str]:
    """A list of texts, or one alone."""
    items = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    if not all(isinstance(item, str) for item in items):
        raise TypeError(f"`{name}` must be a name or a list of names, not {value!r:.80}")
    return items


def _shard(value: Any) -> tuple[int, int]:
    parts = value.split("/") if isinstance(value, str) else value
    try:
        index, count = (whole("shard", int(part)) for part in parts)
    except (TypeError, ValueError):
        raise ValueError(
            f"`shard` must be an index and a count, as (0, 4), not {value!r}"
        ) from None
    return index, count
