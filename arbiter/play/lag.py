"""Time in which this process could not have seen a move is charged to nobody."""

import trio

from arbiter.engines.timing import now_ns
from arbiter.rules.game import Game

_SHORTEST_BEAT_NS = 10_000_000
_LONGEST_BEAT_NS = 100_000_000
_BEATS_A_CLOCK = 50
_TOLERANCE_NS = 3_000_000
_AMPLE_NS = 5_000_000_000


class LagMonitor:
    """Shared by all games of one loop.

    Slow work of our own is reported with `refund`. A heartbeat finds the rest: a starved, swapped or suspended process.
    """

    def __init__(self) -> None:
        self.games: dict[Game, int] = {}  # Each with its longest stall.
        self.late_after_ns = float("inf")
        self._joined = trio.lowlevel.ParkingLot()

    def join(self, game: Game) -> None:
        self.games[game] = 0
        self._joined.unpark()

    def refund(self, from_ns: int, until_ns: int) -> None:
        for game, longest_ns in self.games.items():
            game.refund(from_ns, until_ns)
            self.games[game] = max(longest_ns, until_ns - from_ns)
        self.late_after_ns += until_ns - from_ns

    def check(self, at_ns: int) -> None:
        """Call before judging a time stamp."""
        if at_ns > self.late_after_ns:
            self.refund(int(self.late_after_ns) - _TOLERANCE_NS, at_ns)

    def searches_are_untimed(self) -> bool:
        """Whether nodes or depth bound every search, and no clock is anywhere near its end."""
        for game in self.games:
            for clock in game.clocks:
                control, allowance_ns = clock.control, clock.allowance_ns()
                if not (control.nodes or control.depth) or (allowance_ns is not None and allowance_ns < _AMPLE_NS):
                    return False
        return bool(self.games)

    async def beat(self) -> None:
        while True:
            if not self.games:
                self.late_after_ns = float("inf")
                await self._joined.park()
            beat_ns = self._beat_ns()
            self.late_after_ns = now_ns() + beat_ns + _TOLERANCE_NS
            with trio.move_on_after(beat_ns / 1e9):
                await self._joined.park()
            self.check(now_ns())

    def _beat_ns(self) -> int:
        """A stall shorter than a beat may go unseen, and each beat costs the engines processor time."""
        least_ns = _LONGEST_BEAT_NS * _BEATS_A_CLOCK
        for game in self.games:
            for clock in game.clocks:
                if clock.control.move_time_ns is not None:
                    return _SHORTEST_BEAT_NS
                if clock.remaining_ns is not None and clock.remaining_ns < least_ns:
                    least_ns = clock.remaining_ns
        return max(_SHORTEST_BEAT_NS, least_ns // _BEATS_A_CLOCK)
