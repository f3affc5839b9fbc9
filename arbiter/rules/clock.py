"""One player's clock. It is arithmetic: the caller measures time."""

from arbiter.rules.timecontrol import TimeControl


class Clock:
    __slots__ = ("control", "increment_ns", "moves_to_go", "remaining_ns", "stage")

    def __init__(self, control: TimeControl, *, first_move_increment: bool = True) -> None:
        self.control = control
        self.stage = 0
        self.remaining_ns: int | None = None  # None: no running total, as with time a move.
        self.increment_ns = 0
        self.moves_to_go: int | None = None
        if control.stages:
            first = control.stages[0]
            self.increment_ns, self.moves_to_go = first.increment_ns, first.moves
            # Rule 15. An increment-only control would otherwise have no time for its first move.
            self.remaining_ns = first.base_ns + (first.increment_ns if first_move_increment or not first.base_ns else 0)

    def allowance_ns(self) -> int | None:
        """The longest that this turn may take, margin included; None without a limit of time."""
        control = self.control
        if self.remaining_ns is not None:
            return self.remaining_ns + control.delay_ns + control.margin_ns
        return None if control.move_time_ns is None else control.move_time_ns + control.margin_ns

    def left_after_ns(self, spent_ns: int) -> int | None:
        """What the clock shows so far into a turn; never negative."""
        if self.remaining_ns is None:
            move_time_ns = self.control.move_time_ns
            return None if move_time_ns is None else max(0, move_time_ns - spent_ns)
        return max(0, self.remaining_ns - max(0, spent_ns - self.control.delay_ns))

    def press(self, spent_ns: int) -> None:
        """Charge a move that was made within the allowance, then credit what the next one is due."""
        if self.remaining_ns is None:
            return
        remaining_ns, charged_ns = self.remaining_ns, spent_ns - self.control.delay_ns
        if charged_ns > 0:
            remaining_ns = remaining_ns - charged_ns if charged_ns < remaining_ns else 0
        if self.moves_to_go is not None:
            self.moves_to_go -= 1
            if not self.moves_to_go:
                self.stage = min(self.stage + 1, len(self.control.stages) - 1)
                stage = self.control.stages[self.stage]
                remaining_ns += stage.base_ns
                self.increment_ns, self.moves_to_go = stage.increment_ns, stage.moves
        self.remaining_ns = remaining_ns + self.increment_ns

    def stop(self, spent_ns: int) -> None:
        """Charge a turn that the end of the game cut short."""
        if self.remaining_ns is not None:
            self.remaining_ns = self.left_after_ns(spent_ns)
