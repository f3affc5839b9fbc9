"""Running a command's async part until it ends or is told to stop."""

import gc
import signal
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from typing import TypeVar

import trio

from arbiter.engines.process.timer_resolution import raise_timer_resolution

Result = TypeVar("Result")


def run_interruptibly(body: Callable[[], Awaitable[Result]]) -> Result:
    """Run `body` under trio. Ctrl-C, SIGTERM or a closed terminal cancels it, and then KeyboardInterrupt is raised."""
    gc.freeze()  # Each full collection would otherwise walk through all that was imported, on an engine's clock.
    raise_timer_resolution()
    return trio.run(_supervise, body)


def run_until_interrupted(body: Callable[[], Awaitable[object]]) -> bool:
    """Like `run_interruptibly`, for a command that has more to do. Return whether `body` ran to its end."""
    try:
        run_interruptibly(body)
    except KeyboardInterrupt:
        return False
    return True


@asynccontextmanager
async def on_signals(numbers: Sequence[int], react: Callable[[], None]) -> AsyncIterator[None]:
    """Call `react` at each of these signals while the block lasts. So a second Ctrl-C cannot break a shutdown off."""
    with trio.open_signal_receiver(*numbers) as signals:

        async def listen() -> None:
            async for _ in signals:
                react()

        async with trio.open_nursery() as nursery:
            nursery.start_soon(listen)
            yield
            nursery.cancel_scope.cancel()


async def _supervise(body: Callable[[], Awaitable[Result]]) -> Result:
    numbers = [signal.SIGINT, signal.SIGTERM]
    if sys.platform == "win32":
        numbers.append(signal.SIGBREAK)
    elif signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # Under nohup it is ignored, and stays so.
        numbers.append(signal.SIGHUP)
    work = trio.CancelScope()
    async with on_signals(numbers, work.cancel):
        with work:
            return await body()
    raise KeyboardInterrupt
