"""The time control as an XBoard engine must keep it: commands set it once, and it lasts from move to move."""

from arbiter.engines.builtin.limits import DEFAULT_MOVE_MS, SearchLimits, share_of_clock_ms, share_of_move_time_ms
from arbiter.protocol.xboard.commands import Level, MoveTime


class XBoardClock:
    def __init__(self) -> None:
        self._control: Level | MoveTime | None = None
        self.reset()

    def reset(self) -> None:
        """A new game keeps the time control, and drops `sd` and `nps`."""
        self.depth: int | None = None
        self.nodes_per_s = 0  # Above 0, nodes are counted in place of time.
        self.set_control(self._control, ply=0)

    def set_control(self, control: Level | MoveTime | None, ply: int) -> None:
        self._control = control
        self.first_ply = ply
        self.remaining_ms = control.base_s * 1000 if isinstance(control, Level) else None

    def limits(self, ply: int) -> SearchLimits:
        if self.nodes_per_s <= 0:
            return SearchLimits(self.depth)
        time_ms = self._control.time_ms if isinstance(self._control, MoveTime) else self._share_ms(ply)
        return SearchLimits(self.depth, None if time_ms is None else int(time_ms * self.nodes_per_s // 1000))

    def time_ms(self, ply: int) -> float | None:
        """The real time that the move at this ply may take."""
        return None if self.nodes_per_s > 0 else self._share_ms(ply)

    def charge(self, ply: int, spent_ms: int) -> None:
        """Keep the clock running, for a controller that never sends `time`."""
        if not isinstance(self._control, Level) or self.remaining_ms is None:
            return
        if self.nodes_per_s > 0:
            spent_ms = int(self._share_ms(ply) or 0)
        self.remaining_ms += self._control.increment_ms - spent_ms
        if self._moves_to_go(ply) == 1:
            self.remaining_ms += self._control.base_s * 1000

    def _share_ms(self, ply: int) -> float | None:
        if isinstance(self._control, MoveTime):
            return share_of_move_time_ms(self._control.time_ms)
        if self.remaining_ms is None:
            return DEFAULT_MOVE_MS if self.depth is None else None
        increment_ms = self._control.increment_ms if self._control else 0
        return share_of_clock_ms(self.remaining_ms, increment_ms, self._moves_to_go(ply))

    def _moves_to_go(self, ply: int) -> int | None:
        if not isinstance(self._control, Level) or not self._control.moves:
            return None
        return self._control.moves - max(ply - self.first_ply, 0) // 2 % self._control.moves
