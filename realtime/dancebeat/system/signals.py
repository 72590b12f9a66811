"""The ways in which a process is told to stop."""

import _thread
import ctypes
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from multiprocessing import parent_process

# Ctrl-C, kill, a closed terminal, and Ctrl-Break on Windows.
_NAMES = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
STOP_SIGNALS = [getattr(signal, name) for name in _NAMES if hasattr(signal, name)]
CLEAN_UP_S = 10.0


def on_stop(handler: Callable[..., object]) -> None:
    for number in STOP_SIGNALS:
        if number.name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, handler)
    sys.unraisablehook = _repeat_lost_stop


def _repeat_lost_stop(lost: sys.UnraisableHookArgs) -> None:
    """Python drops an exception that a signal raises while a finaliser runs."""
    if lost.exc_type in (KeyboardInterrupt, SystemExit):
        threading.Timer(0.05, _thread.interrupt_main, [signal.SIGTERM]).start()
    else:
        sys.__unraisablehook__(lost)


def leave_stopping_to_parent() -> None:
    """For a child that has last words to send when its parent goes."""
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    if sys.platform == "win32":
        ctypes.windll.kernel32.FreeConsole()  # closing a console ends every process that is attached to it


def stop_with_parent() -> None:
    """For a worker: unwind, so that no half-written file is left, however the parent ended."""

    def watch() -> None:
        if parent := parent_process():
            parent.join()
            _thread.interrupt_main(signal.SIGTERM)
            time.sleep(CLEAN_UP_S)
            os._exit(130)

    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)  # the parent passes these on, as SIGTERM
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(130))
    threading.Thread(target=watch, daemon=True).start()
