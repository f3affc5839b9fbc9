"""Running a command's async part until it ends or is told to stop."""

import gc
import signal
import sys
from collections.abc import Awaitable, Callable

import trio

from arbiter.engines.process.timer_resolution import raise_timer_resolution


def run_until_interrupted(body: Callable[[], Awaitable[object]]) -> bool:
    """Run `body` under trio, and return whether it ran to its end. Ctrl-C, SIGTERM or a closed terminal cancels it."""
    gc.freeze()  # Each full collection would otherwise walk through all that was imported, on an engine's clock.
    raise_timer_resolution()
    return trio.run(_supervise, body)


async def _supervise(body: Callable[[], Awaitable[object]]) -> bool:
    numbers = [signal.SIGINT, signal.SIGTERM]
    if sys.platform == "win32":
        numbers.append(signal.SIGBREAK)
    elif signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # Under nohup it is ignored, and stays so.
        numbers.append(signal.SIGHUP)
    completed = False
    with trio.open_signal_receiver(*numbers) as signals:

        async def listen() -> None:
            async for _ in signals:
                work.cancel()  # It goes on listening, so that a second Ctrl-C cannot break the shutdown off.

        async with trio.open_nursery() as nursery:
            with trio.CancelScope() as work:
                nursery.start_soon(listen)
                await body()
                completed = True
            nursery.cancel_scope.cancel()
    return completed
