"""Starting worker processes."""

import gc
import os
import signal
import socket
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import BinaryIO

from msgspec import Struct

from arbiter.config.tables.match import Match
from arbiter.errors import RunError
from arbiter.hosts.processors import cpu_count

_MOST_WORKERS = 64


class WorkerProcess(Struct):
    connection: socket.socket
    has_exited: Callable[[], bool]
    kill: Callable[[], None]
    parent_pipe: BinaryIO  # This process holds the only writing end. See `_kill_on_close`.


def worker_count(match: Match, *, watched: bool = False) -> int:
    """Return how many worker processes a match needs.

    One game at a time needs none, as saving and printing happen between games, unless the game is being watched.
    """
    if match.workers is not None:
        return min(match.workers, match.concurrency)
    if match.concurrency == 1 and not watched:
        return 0
    return min(match.concurrency, cpu_count(), _MOST_WORKERS)


def start_workers(
    count: int, *, may_fork: bool = False, environment: Mapping[str, str] | None = None
) -> list[WorkerProcess]:
    """Start worker processes. Raises RunError.

    A forked worker need not import anything again. Allow forking only before trio runs, and before any store is open.
    """
    workers: list[WorkerProcess] = []
    forking = may_fork and sys.platform == "linux" and threading.active_count() == 1
    try:
        for _ in range(count):
            ours, theirs = socket.socketpair()
            read_fd, write_fd = os.pipe()
            with theirs, open(read_fd, "rb", buffering=0):
                pipe = open(write_fd, "wb", buffering=0)  # noqa: SIM115
                if forking:
                    workers.append(_fork(ours, theirs, read_fd, pipe, workers))
                else:
                    workers.append(_spawn(ours, theirs, read_fd, pipe, environment))
    except OSError as error:
        raise RunError(f"cannot start a worker process: {error.strerror}; lower match.workers") from None
    return workers


def _kill_on_close(read_fd: int, pid: int) -> None:
    """Have Linux kill a worker when the pipe from this process closes, as it does however this process dies.

    A worker that is stopped or stuck cannot notice that by itself. Once it is dead, its reaper ends its engines.
    PR_SET_PDEATHSIG would not do, since it fires when the thread that started the worker ends.
    """
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):  # Some sandboxes lack these calls.
            fcntl.fcntl(read_fd, fcntl.F_SETOWN, pid)
            fcntl.fcntl(read_fd, fcntl.F_SETSIG, signal.SIGKILL)
            fcntl.fcntl(read_fd, fcntl.F_SETFL, os.O_ASYNC)


def _fork(
    ours: socket.socket, theirs: socket.socket, read_fd: int, pipe: BinaryIO, siblings: list[WorkerProcess]
) -> WorkerProcess:
    if sys.platform == "win32":
        raise AssertionError("Windows cannot fork")
    from arbiter.hosts.workers.worker import serve

    gc.freeze()  # A garbage collection would touch, and so copy, every page that the two processes share.
    if pid := os.fork():
        _kill_on_close(read_fd, pid)

        def has_exited() -> bool:
            try:
                return os.waitpid(pid, os.WNOHANG)[0] == pid
            except ChildProcessError:
                return True

        return WorkerProcess(ours, has_exited, lambda: None if has_exited() else os.kill(pid, signal.SIGKILL), pipe)
    try:
        ours.close()
        pipe.close()
        for sibling in siblings:
            sibling.connection.close()
            sibling.parent_pipe.close()
        for fd in (0, 1):
            os.dup2(os.open(os.devnull, os.O_RDWR), fd)
        serve(theirs)
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


def _spawn(
    ours: socket.socket, theirs: socket.socket, read_fd: int, pipe: BinaryIO, environment: Mapping[str, str] | None
) -> WorkerProcess:
    command = [sys.executable, "-P", "-m", __package__]
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        # A virtual environment's python.exe is a launcher, and a socket can be shared only with the real process.
        command[0] = getattr(sys, "_base_executable", sys.executable)
        environment = {**(environment or os.environ), "__PYVENV_LAUNCHER__": sys.executable}
        process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, creationflags=flags, env=environment
        )
        name = theirs.share(process.pid)
    else:
        process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            pass_fds=[theirs.fileno(), read_fd],
            start_new_session=True,
            env=environment,
        )
        _kill_on_close(read_fd, process.pid)
        name = str(theirs.fileno()).encode()
    assert process.stdin is not None
    with suppress(OSError), process.stdin:
        process.stdin.write(name)
    return WorkerProcess(ours, lambda: process.poll() is not None, process.kill, pipe)
