"""Time in which this process could not have seen a move is charged to nobody."""

import trio

from arbiter.rules.game import Game
from engines.timing import now_ns

_BEAT_NS = 10_000_000
_TOLERANCE_NS = 3_000_000


class Stalls:
    """Shared by all games of one loop.

    Slow work of our own is reported with `excuse`. A heartbeat finds the rest: a starved, swapped or suspended process.
    """

    def __init__(self) -> None:
        self.games: dict[Game, int] = {}  # Each with its longest stall.
        self.late_after_ns = float("inf")
        self._idle = trio.lowlevel.ParkingLot()

    def join(self, game: Game) -> None:
        self.games[game] = 0
        self._idle.unpark()

    def excuse(self, from_ns: int, until_ns: int) -> None:
        for game, longest_ns in self.games.items():
            game.excuse(from_ns, until_ns)
            self.games[game] = max(longest_ns, until_ns - from_ns)
        self.late_after_ns += until_ns - from_ns

    def check(self, at_ns: int) -> None:
        """Call before judging a time stamp."""
        if at_ns > self.late_after_ns:
            self.excuse(int(self.late_after_ns) - _TOLERANCE_NS, at_ns)

    async def beat(self) -> None:
        while True:
            if not self.games:
                self.late_after_ns = float("inf")
                await self._idle.park()
            self.late_after_ns = now_ns() + _BEAT_NS + _TOLERANCE_NS
            await trio.sleep(_BEAT_NS / 1e9)
            self.check(now_ns())
