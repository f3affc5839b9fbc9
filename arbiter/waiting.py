"""Waiting until a condition holds. Every layer may import this module."""

import math
from collections.abc import Callable

import trio


class Changes:
    """Lets tasks wait for a condition on some state. Whoever changes that state calls `announce`.

    Unlike `trio.Condition` it needs no lock, so a plain callback can announce a change.
    """

    __slots__ = ("_parked", "count", "waiters")

    def __init__(self, count: int = 0) -> None:
        self.count = count  # Each announcement adds one, so it can serve as the version of the state.
        self.waiters = 0  # Code on the path of a move reads this to skip an announcement that nobody would hear.
        self._parked = trio.lowlevel.ParkingLot()

    def announce(self) -> None:
        self.count += 1
        if self.waiters:
            self._parked.unpark_all()

    async def until(self, condition: Callable[[], object], within_s: float = math.inf) -> bool:
        """Try the condition now and after each announcement, and return whether it came true in time."""
        self.waiters += 1
        try:
            with trio.move_on_after(within_s):
                while not condition():
                    await self._parked.park()
        finally:
            self.waiters -= 1
        return bool(condition())

    async def after(self, count: int, within_s: float = math.inf) -> bool:
        """Wait for an announcement later than the one with that count, and return whether it came in time."""
        return await self.until(lambda: self.count != count, within_s)
