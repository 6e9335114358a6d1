"""How the package warns."""

import sys
import warnings
from types import FrameType


class SmileWarning(UserWarning):
    """A warning about a run or its data, or the failure of a job."""

    __module__ = "smile_bench"


# Python shows a warning only once by default, but a second run must warn again.
warnings.filterwarnings("always", category=SmileWarning, append=True)


def warn(*texts: str) -> None:
    """Issues each text as a warning, at the line of the user's code that called the package."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__package__") in ("smile_bench", "smile_bench._libraries"):
        frame, level = frame.f_back, level + 1
    for text in texts:
        warnings.warn(text, SmileWarning, stacklevel=level)
