"""The time control as an XBoard engine must keep it: commands set it once, and it lasts from move to move."""

from arbiter.engines.spec import ClockReading, Limits
from arbiter.protocol.xboard.commands import Level, MoveTime, Number
from arbiter.rules.timecontrol import NS_PER_MS, NS_PER_S

DEFAULT_MOVE_MS = 1000  # The time for a move when the controller names no limit at all.
_NS_PER_CENTISECOND = 10_000_000


class XBoardClock:
    def __init__(self) -> None:
        self._control: Level | MoveTime | None = None
        self._own_ns: int | None = None
        self._other_ns: int | None = None
        self.reset()

    def reset(self) -> None:
        """Begin a new game, which keeps the time control and drops `sd` and `nps`."""
        self._depth: int | None = None
        self.nodes_per_s = 0
        self._own_ns = self._other_ns = None
        self._set_control(self._control, ply=0)

    def obey(self, command: Number | Level | MoveTime, ply: int) -> None:
        """Apply a command that arrives after so many plies."""
        match command:
            case Number("time", centiseconds):
                self._own_ns = centiseconds * _NS_PER_CENTISECOND
            case Number("otim", centiseconds):
                self._other_ns = centiseconds * _NS_PER_CENTISECOND
            case Number("sd" | "depth", depth):
                self._depth = max(depth, 1)
            case Number("nps", rate):
                self.nodes_per_s = rate
            case Level() | MoveTime():
                self._set_control(command, ply)

    def charge(self, ply: int, spent_ns: int) -> None:
        """Charge the engine's move at this ply. That keeps the clock right if the controller never sends `time`."""
        # Under `nps` the clock counts nodes, so the time that has passed says nothing about it.
        if isinstance(self._control, Level) and self._own_ns is not None and self.nodes_per_s <= 0:
            period_ns = self._control.base_s * NS_PER_S if self._moves_to_go(ply) == 1 else 0
            self._own_ns += self._control.increment_ms * NS_PER_MS + period_ns - spent_ns

    def limits(self, ply: int) -> Limits:
        """Return the limits for the engine's move at this ply."""
        control, depth = self._control, self._depth
        if isinstance(control, MoveTime):
            if self.nodes_per_s > 0:
                return Limits(nodes=max(1, control.time_ms * self.nodes_per_s // 1000), depth=depth)
            return Limits(move_time_ns=max(control.time_ms, 1) * NS_PER_MS, depth=depth)
        level = control or Level(0, 0, 0)
        if self._own_ns is None:
            move_ms = min(level.increment_ms // 2 or DEFAULT_MOVE_MS, DEFAULT_MOVE_MS)
            # After any `level` a clock is running, so a depth alone might lose on time.
            return Limits(move_time_ns=None if depth and control is None else move_ms * NS_PER_MS, depth=depth)
        own, other = (
            ClockReading(
                max(left_ns, NS_PER_MS), level.increment_ms * NS_PER_MS, self._moves_to_go(ply), level.base_s * NS_PER_S
            )
            for left_ns in (self._own_ns, self._other_ns or self._own_ns)
        )
        return Limits(own, other, depth=depth)

    def _set_control(self, control: Level | MoveTime | None, ply: int) -> None:
        self._control, self.first_ply = control, ply  # The periods of a control are counted from this ply.
        if not isinstance(control, Level):
            self._own_ns = self._other_ns = None
        elif control.base_s:  # Knights sends `level 40 0 0` whatever its clock shows, and then only `time` tells.
            self._own_ns = self._other_ns = control.base_s * NS_PER_S

    def _moves_to_go(self, ply: int) -> int | None:
        if not isinstance(self._control, Level) or not self._control.moves:
            return None
        return self._control.moves - max(ply - self.first_ply, 0) // 2 % self._control.moves
