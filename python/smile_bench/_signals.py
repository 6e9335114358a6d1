"""How a worker survives the signals that stop a run, while its children keep the defaults.

Slurm signals every process of a task, and the run needs its workers to save their state. An ignored
signal would stay ignored in every child, so these signals get a handler that does nothing.
"""

import os
import signal
import sys
import threading

_STOPPING = [signal.SIGINT, signal.SIGTERM]
if sys.platform != "win32":
    _STOPPING.append(signal.SIGHUP)


def _do_nothing(number: int, frame: object) -> None:
    pass


def survive() -> None:
    for number in _STOPPING:
        signal.signal(number, _do_nothing)
        if sys.platform != "win32":
            signal.siginterrupt(number, False)


def restore_in_forked_children() -> None:
    """Gives each child that this process forks the handlers of a new interpreter."""
    if sys.platform == "win32":
        return
    forking = threading.local()

    # A signal that came before the child had its handlers would be lost, so it has to wait.
    def block() -> None:
        forking.mask = signal.pthread_sigmask(signal.SIG_BLOCK, _STOPPING)

    def unblock() -> None:
        signal.pthread_sigmask(signal.SIG_SETMASK, forking.mask)

    def restore() -> None:
        for number in _STOPPING:
            if signal.getsignal(number) is _do_nothing:
                is_interrupt = number == signal.SIGINT
                signal.signal(
                    number, signal.default_int_handler if is_interrupt else signal.SIG_DFL
                )
        unblock()

    os.register_at_fork(before=block, after_in_parent=unblock, after_in_child=restore)


def keep_printing() -> None:
    """Lets a process outside the terminal's foreground group print under `stty tostop`."""
    if sys.platform != "win32" and os.isatty(2):
        import termios

        if termios.tcgetattr(2)[3] & termios.TOSTOP:
            signal.signal(signal.SIGTTOU, signal.SIG_IGN)
