"""Runs the checks of submissions in child processes, so that a slow one holds up nothing else.

A check may be slow for many reasons: a costly config, a huge book, a disk that does not answer. In a thread it could
not be stopped, and it would take the interpreter from the seats' games. A process can be killed.

Each role has its own places for checks. A check that turns out slow gives its place up, and goes on among a few slow
ones, or is refused if there are too many. So no submission waits for long behind another.
"""

import os
import pickle
import queue
import subprocess
import sys
import threading
import traceback
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing, asynccontextmanager, suppress
from typing import Any, TypeVar, cast

import trio

from arbiter.config.parsing.problems import MAX_LISTED, ConfigError, key_text
from arbiter.errors import ArbiterError, InputError, RunError
from arbiter.server.errors import ErrorCode, Rejected
from arbiter.server.queue.on_demand import OnDemand

PLACES = 2
QUICK_S = 3.0
MOST_SLOW = 4
LONGEST_S = {"submitter": 60.0, "admin": 600.0}
_IDLE_S = 5  # A process is kept for this long, since submissions often come in a row.
_START_S = 60
_EXIT_S = 1
_SIZE_BYTES = 8
_CHILD = f"import arbiter.server.queue.submission, {__name__} as checker; checker.answer_calls()"

Result = TypeVar("Result")


class CheckerProcess:
    """A child process that calls functions for the daemon. Each message is a pickle behind its length."""

    def __init__(self) -> None:
        self._process: trio.Process | None = None

    async def start(self) -> None:
        """Start the process unless it is running, and wait until it answers. Raises RunError."""
        if self._process is not None and self._process.poll() is None:
            return
        await self.aclose()
        # In a group of its own, the process does not get the terminal's Ctrl-C, which is for the daemon to act on.
        options: dict[str, Any] = {"start_new_session": True}
        if sys.platform == "win32":
            options = {"creationflags": subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP}
        try:
            self._process = await trio.lowlevel.open_process(
                [sys.executable, "-P", "-c", _CHILD], stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options
            )
        except OSError as error:
            raise RunError(f"cannot start a process to check the submission: {error.strerror}") from None
        with trio.move_on_after(_START_S):
            await self.call(os.getpid)
            return
        raise RunError(f"the process that checks submissions did not start within {_START_S} s")

    async def call(self, function: Callable[[], Result]) -> Result:
        """Call the function in the process, which is killed if this is cancelled. Raises Rejected or RunError."""
        assert self._process is not None
        assert self._process.stdin is not None
        try:
            message = _framed(function)
        except RecursionError:
            raise Rejected(ErrorCode.BAD_CONFIG, "the config is nested too deeply") from None
        try:
            await self._process.stdin.send_all(message)
            result, error = pickle.loads(await self._receive(int.from_bytes(await self._receive(_SIZE_BYTES))))
        except BaseException as raised:
            await self.aclose()
            if isinstance(raised, trio.BrokenResourceError):
                raise RunError("the process that checked the submission died, perhaps for lack of memory") from None
            raise
        if error is not None:
            raise error
        return cast(Result, result)

    async def aclose(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            assert process.stdio is not None
            process.kill()
            with trio.move_on_after(_EXIT_S, shield=True):
                await process.stdio.aclose()
                await process.wait()

    async def _receive(self, size: int) -> bytes:
        assert self._process is not None
        assert self._process.stdout is not None
        data = bytearray()
        while len(data) < size:
            if not (piece := await self._process.stdout.receive_some(size - len(data))):
                raise trio.BrokenResourceError
            data += piece
        return bytes(data)


class Checkers:
    """Lends out checker processes, within each role's limits."""

    def __init__(self, nursery: trio.Nursery) -> None:
        self._nursery = nursery
        self._processes = OnDemand(nursery, lambda: aclosing(CheckerProcess()), idle_s=_IDLE_S, most_users=1)
        self._places: dict[str, trio.Semaphore] = defaultdict(lambda: trio.Semaphore(PLACES))
        self._slow: Counter[str] = Counter()

    @asynccontextmanager
    async def lend(self, role: str) -> AsyncIterator[CheckerProcess]:
        """Lend a process for one submission. If the block lasts too long, cancel it and raise Rejected."""
        places, limit, timer, is_slow = self._places[role], trio.CancelScope(), trio.CancelScope(), False

        async def give_place_up_when_slow() -> None:
            nonlocal is_slow
            with timer:
                await trio.sleep(QUICK_S)
            if timer.cancel_called:
                return
            if self._slow[role] >= MOST_SLOW:
                limit.cancel()
                return
            is_slow, limit.deadline = True, trio.current_time() + LONGEST_S[role] - QUICK_S
            self._slow[role] += 1
            places.release()

        await places.acquire()
        try:
            async with self._processes.use() as process:
                await process.start()
                self._nursery.start_soon(give_place_up_when_slow)
                with limit:
                    yield process
        finally:
            timer.cancel()
            if is_slow:
                self._slow[role] -= 1
            else:
                places.release()
        if limit.cancelled_caught and is_slow:
            raise Rejected(ErrorCode.BAD_CONFIG, f"checking the config and its files took over {LONGEST_S[role]:g} s")
        if limit.cancelled_caught:
            raise Rejected(ErrorCode.TOO_MANY, f"it is slow to check, as are {MOST_SLOW} others; submit it later")


def answer_calls() -> None:
    """Be the child process. It ends when its input does, even in the middle of a call, so it dies with the daemon."""
    calls: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    answers, sys.stdout = sys.stdout.buffer, sys.stderr

    def read_calls() -> None:
        with suppress(OSError):
            while size := int.from_bytes(sys.stdin.buffer.read(_SIZE_BYTES)):
                calls.put(sys.stdin.buffer.read(size))
        os._exit(0)

    threading.Thread(target=read_calls, daemon=True).start()
    with suppress(OSError):
        while True:
            answers.write(_framed(_outcome(calls.get())))
            answers.flush()
    os._exit(0)


def _outcome(call: bytes) -> tuple[object, Exception | None]:
    try:
        return pickle.loads(call)(), None
    except Rejected as rejection:
        return None, rejection
    except InputError as error:
        problems = error.problems[:MAX_LISTED] if isinstance(error, ConfigError) else ()
        return None, Rejected(ErrorCode.BAD_CONFIG, str(error), tuple(key_text(each.key) for each in problems))
    except ArbiterError as error:
        return None, RunError(str(error))
    except MemoryError:
        return None, Rejected(ErrorCode.BAD_CONFIG, "checking the config and its files took too much memory")
    except Exception:
        return None, RuntimeError(traceback.format_exc())


def _framed(value: object) -> bytes:
    data = pickle.dumps(value)
    return len(data).to_bytes(_SIZE_BYTES) + data
