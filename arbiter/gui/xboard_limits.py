"""The limits that an XBoard GUI sets once, and that last from move to move."""

from arbiter.engines.builtin.limits import DEFAULT_MOVE_MS
from arbiter.engines.spec import ClockReading, Limits
from arbiter.protocol.xboard.commands import Level, MoveTime
from arbiter.rules.timecontrol import NS_PER_MS, NS_PER_S


class XBoardLimits:
    def __init__(self) -> None:
        self._control: Level | MoveTime | None = None
        self.reset()

    def reset(self) -> None:
        """A new game keeps the time control, and drops `sd` and `nps`."""
        self.depth: int | None = None
        self.nodes_per_s = 0
        self.set_control(self._control, ply=0)

    def set_control(self, control: Level | MoveTime | None, ply: int) -> None:
        self._control, self.first_ply = control, ply
        self.own_ns = self.other_ns = control.base_s * NS_PER_S if isinstance(control, Level) else None

    def charge(self, ply: int, spent_ns: int) -> None:
        """Keep the clock running, for a GUI that never sends `time`."""
        if isinstance(self._control, Level) and self.own_ns is not None:
            period_ns = self._control.base_s * NS_PER_S if self._moves_to_go(ply) == 1 else 0
            self.own_ns += self._control.increment_ms * NS_PER_MS + period_ns - spent_ns

    def at(self, ply: int) -> Limits:
        control = self._control
        if isinstance(control, MoveTime):
            if self.nodes_per_s > 0:
                return Limits(nodes=max(1, control.time_ms * self.nodes_per_s // 1000), depth=self.depth)
            return Limits(move_time_ns=max(control.time_ms, 1) * NS_PER_MS, depth=self.depth)
        if self.own_ns is None:
            return Limits(move_time_ns=None if self.depth else DEFAULT_MOVE_MS * NS_PER_MS, depth=self.depth)
        level = control or Level(0, 0, 0)
        own, other = (
            ClockReading(
                max(left_ns, NS_PER_MS), level.increment_ms * NS_PER_MS, self._moves_to_go(ply), level.base_s * NS_PER_S
            )
            for left_ns in (self.own_ns, self.other_ns or self.own_ns)
        )
        return Limits(own, other, depth=self.depth)

    def _moves_to_go(self, ply: int) -> int | None:
        if not isinstance(self._control, Level) or not self._control.moves:
            return None
        return self._control.moves - max(ply - self.first_ply, 0) // 2 % self._control.moves
