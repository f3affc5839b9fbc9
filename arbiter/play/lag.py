"""Finds the arbiter's own lag, and charges it to no player.

While this process is busy, starved, swapped out or suspended, a move may sit unread in its pipe and the mover's clock
runs on. So a heartbeat task notes by when it should next wake. A time stamp later than that shows that the whole loop
was held up, and the delay is refunded to the running clock of every game in the loop. Slow work that we know of, such
as a tablebase probe, is refunded directly.

A move must not take longer when there are more games. So a game that finds the heartbeat overdue takes only its own
refund, and the heartbeat gives every game the rest when it wakes.

The invariant: `check` is called before a time stamp is judged, so no flag falls over a delay that is not yet refunded.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import trio
from msgspec import Struct

from arbiter.engines.timing import now_ns
from arbiter.rules.read_only_game import ReadOnlyGame

_SHORTEST_BEAT_NS = 10_000_000
_LONGEST_BEAT_NS = 100_000_000
_BEATS_A_CLOCK = 50  # The shortest clock lasts at least this many beats.
_TOLERANCE_NS = 3_000_000  # A timer may fire this late on a healthy machine.
_SLOW_NS = 1_000_000
_AMPLE_NS = 5_000_000_000


class WatchedGame(Struct):
    refund: Callable[[int, int], None]  # It is given the start and the end of a delay.
    longest_lag_ns: int = 0
    checked_ns: int = 0  # The delay of an overdue heartbeat has been refunded up to this time.

    def refund_overdue(self, due_ns: int, until_ns: int) -> None:
        if until_ns > (from_ns := max(due_ns, self.checked_ns)):
            self.refund(from_ns, until_ns)
            self.checked_ns, self.longest_lag_ns = until_ns, max(self.longest_lag_ns, until_ns - due_ns)


class LagMonitor:
    """One is shared by all games of an event loop, and `beat` runs beside them."""

    def __init__(self) -> None:
        self.late_after_ns = float("inf")  # A later time stamp shows that the heartbeat was missed.
        self._refunded_ns = 0  # The sum of all delays so far.
        self._games: dict[ReadOnlyGame, WatchedGame] = {}
        self._joined = trio.lowlevel.ParkingLot()

    @contextmanager
    def watch(self, game: ReadOnlyGame, refund: Callable[[int, int], None]) -> Iterator[WatchedGame]:
        """Refund lag to a game for as long as the block lasts."""
        self._games[game] = watched = WatchedGame(refund)
        self._joined.unpark()
        try:
            yield watched
        finally:
            del self._games[game]

    def refund_if_slow(self, from_ns: int) -> None:
        """Charge no game for the time since then, unless it is under a millisecond.

        This visits every game, so it must not come with each move. Small refunds would also add up to free time.
        """
        if (until_ns := now_ns()) - from_ns > _SLOW_NS:
            self._check_all(from_ns)
            for watched in self._games.values():
                watched.refund(from_ns, until_ns)
                watched.longest_lag_ns = max(watched.longest_lag_ns, until_ns - from_ns)
            self._count(until_ns - from_ns)

    def check(self, game: ReadOnlyGame, at_ns: int) -> None:
        """Refund the delay to one game, if the heartbeat is overdue at that time."""
        if at_ns > self.late_after_ns and (watched := self._games.get(game)) is not None:
            watched.refund_overdue(int(self.late_after_ns) - _TOLERANCE_NS, at_ns)

    def working_s(self) -> float:
        """Read a clock that stands still during our own delays."""
        self._check_all(at_ns := now_ns())
        return (at_ns - self._refunded_ns) / 1e9

    def searches_are_untimed(self) -> bool:
        """Whether nodes or depth bound every search, and no clock is anywhere near its end."""
        for game in self._games:
            for clock in game.clocks:
                control, allowance_ns = clock.control, clock.allowance_ns()
                if not (control.nodes or control.depth) or (allowance_ns is not None and allowance_ns < _AMPLE_NS):
                    return False
        return bool(self._games)

    async def beat(self) -> None:
        """Run the heartbeat until cancelled. A new game cuts a beat short, since its clocks may need a faster one."""
        while True:
            if not self._games:
                self.late_after_ns = float("inf")
                await self._joined.park()
            beat_ns = self._beat_ns()
            self.late_after_ns = now_ns() + beat_ns + _TOLERANCE_NS
            with trio.move_on_after(beat_ns / 1e9):
                await self._joined.park()
            self._check_all(now_ns())

    def _check_all(self, at_ns: int) -> None:
        if at_ns > self.late_after_ns:
            due_ns = int(self.late_after_ns) - _TOLERANCE_NS
            for watched in self._games.values():
                watched.refund_overdue(due_ns, at_ns)
            self._count(at_ns - due_ns)

    def _count(self, refunded_ns: int) -> None:
        self.late_after_ns += refunded_ns
        self._refunded_ns += refunded_ns

    def _beat_ns(self) -> int:
        """Choose the length of the next beat from the shortest clock.

        A delay shorter than a beat may go unseen, but each beat takes processor time from the engines.
        """
        least_ns = _LONGEST_BEAT_NS * _BEATS_A_CLOCK
        for game in self._games:
            for clock in game.clocks:
                if clock.control.move_time_ns is not None:
                    return _SHORTEST_BEAT_NS
                if clock.remaining_ns is not None and clock.remaining_ns < least_ns:
                    least_ns = clock.remaining_ns
        return max(_SHORTEST_BEAT_NS, least_ns // _BEATS_A_CLOCK)
