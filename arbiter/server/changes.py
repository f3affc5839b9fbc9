"""Waiting until a condition holds."""

from collections.abc import Callable

import trio


class Changes:
    """Whoever changes the state calls `announce`."""

    def __init__(self) -> None:
        self.count = 0
        self._waiters = trio.lowlevel.ParkingLot()

    def announce(self) -> None:
        self.count += 1
        self._waiters.unpark_all()

    async def until(self, condition: Callable[[], object], within_s: float = float("inf")) -> bool:
        with trio.move_on_after(within_s):
            while not condition():
                await self._waiters.park()
        return bool(condition())

    async def after(self, count: int, within_s: float = float("inf")) -> bool:
        return await self.until(lambda: self.count != count, within_s)
