"""The `smile` command."""

import signal
import sys

from . import _engine


def main() -> int:
    """Runs the command on this process's arguments, and returns its exit status."""
    # The command handles signals itself, so Python must not raise KeyboardInterrupt.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _engine.main([sys.executable, "-m", "smile_bench"], sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
