"""Splitting `arbiter-engine` in two, so that a GUI that stops its engine's process does not stop the arbiter.

PyChess sends SIGSTOP to pause a game and whenever a game ends, and only then writes the last move. A stopped process
would never pass that move on, and the player who mated would lose on time. So the process that the GUI has started
becomes the *front*, and its child, the *worker*, does the work.

The worker reads the GUI's lines directly, so it hears them even while the front is stopped. Its answers go through the
front, so a GUI that has stopped its engine hears nothing, as it expects: PyChess would take up a resigned game again if
a move arrived. The front passes signals on, and exits with the worker's status. It needs `fork`, as SIGSTOP does POSIX.
"""

import atexit
import os
import select
import signal
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

_CHECK_MS = 500
_COPY_BYTES = 65536


def fork_worker(endings: Sequence[signal.Signals]) -> None:
    """Return in the worker only. `endings` are the signals to pass on. No thread may have been started yet."""
    if sys.platform == "win32":
        return
    front = os.getpid()
    answers, worker_output = os.pipe()
    front_is_alive, held_by_front = os.pipe()  # Nothing is written to it. It closes when the front dies.
    signal.pthread_sigmask(signal.SIG_BLOCK, endings)  # A signal must not be lost before the front can pass it on.
    if worker := os.fork():
        os.close(worker_output)
        for each in endings:
            signal.signal(each, lambda number, _frame: os.kill(worker, number))
        signal.pthread_sigmask(signal.SIG_UNBLOCK, endings)
        _copy_to_gui(answers)
        signal.pthread_sigmask(signal.SIG_BLOCK, endings)
        status = os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1])
        os._exit(status if status >= 0 else 128 - status)
    os.dup2(worker_output, 1)
    for descriptor in (answers, worker_output, held_by_front):
        os.close(descriptor)
    atexit.register(_wake, front)
    threading.Thread(target=_watch_front, args=(front, front_is_alive, os.dup(0)), daemon=True).start()
    signal.pthread_sigmask(signal.SIG_UNBLOCK, endings)


def _copy_to_gui(answers: int) -> None:
    """Copy until the worker ends or the GUI stops reading. The worker then finds its own output closed."""
    with suppress(OSError):
        while data := os.read(answers, _COPY_BYTES):
            while data:
                data = data[os.write(1, data) :]
    os.close(answers)


def _watch_front(front: int, front_is_alive: int, gui_input: int) -> None:
    """Wake a stopped front once the GUI has left it for good, and end the worker if the front is killed."""
    if sys.platform == "win32":
        return
    watched = select.poll()
    watched.register(front_is_alive, select.POLLIN)
    watched.register(gui_input, select.POLLHUP)
    while front_is_alive not in (closed := dict(watched.poll(_CHECK_MS))):
        if closed:
            watched.unregister(gui_input)
        if closed or _has_pending_sigterm(front):
            _wake(front)
    os.kill(os.getpid(), signal.SIGTERM)


def _wake(front: int) -> None:
    if sys.platform != "win32" and os.getppid() == front:
        with suppress(OSError):
            os.kill(front, signal.SIGCONT)


def _has_pending_sigterm(pid: int) -> bool:
    """Return whether a stopped process has been asked to end, as PyChess does to close a game. Only Linux tells."""
    try:
        pending = Path(f"/proc/{pid}/status").read_bytes().partition(b"ShdPnd:")[2].split()
    except OSError:
        return False
    return bool(pending and int(pending[0], 16) >> (signal.SIGTERM - 1) & 1)
