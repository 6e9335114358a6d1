"""The `smile` command."""

import signal
import sys
import traceback
from bdb import BdbQuit

from . import _engine

_INTERRUPTED = 130


def main() -> int:
    """Runs the command on this process's arguments, and returns its exit status."""
    # Without `--debug` the command handles signals itself, so Python must raise no exception.
    if "--debug" not in sys.argv and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        return _engine.main([sys.executable, "-m", "smile_bench"], sys.argv[1:])
    except KeyboardInterrupt:
        traceback.print_exc()
    except BdbQuit:
        print("Interrupted from the debugger.", file=sys.stderr)
    return _INTERRUPTED


if __name__ == "__main__":
    sys.exit(main())
