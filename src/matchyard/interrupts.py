"""Handles Ctrl-C and SIGTERM for the `matchyard` command. It is imported first, so it imports little."""

import os
import signal
import sys

STOPPED = "Stopped."


def exit_on_ctrl_c() -> None:
    """Makes Ctrl-C end the process at once. An exception would show a traceback while modules still load."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # a background job ignores Ctrl-C
        signal.signal(signal.SIGINT, _exit)


def _exit(number: int, frame: object) -> None:
    try:
        os.write(2, f"{STOPPED}\n".encode())
    finally:
        os._exit(128 + number)


class Unwinding:
    """Inside this context, both Ctrl-C and SIGTERM raise KeyboardInterrupt, so that `finally` blocks run."""

    terminated = False
    """Tells whether SIGTERM has come."""

    def __enter__(self) -> None:
        self._before = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
        if self._before[signal.SIGINT] is _exit:
            signal.signal(signal.SIGINT, signal.default_int_handler)
        if self._before[signal.SIGTERM] is signal.SIG_DFL:
            signal.signal(signal.SIGTERM, self._terminate)
            os.register_at_fork(after_in_child=self._reset_in_child)

    def __exit__(self, *error: object) -> None:
        for number, handler in self._before.items():
            signal.signal(number, handler)

    def _terminate(self, number: int, frame: object) -> None:
        self.terminated = True
        if not isinstance(sys.exception(), KeyboardInterrupt):  # a second signal must not cut the clean-up
            raise KeyboardInterrupt

    def _reset_in_child(self) -> None:
        """A forked worker must die of SIGTERM, and not unwind its copy of the command."""
        if signal.getsignal(signal.SIGTERM) == self._terminate:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
