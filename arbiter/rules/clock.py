"""One player's clock. It only does the arithmetic: the caller measures the time that a turn took."""

from arbiter.rules.timecontrol import TimeControl


class Clock:
    """The time, the increment and the moves to go that one player has under a time control."""

    __slots__ = ("control", "increment_ns", "moves_to_go", "remaining_ns", "stage")

    def __init__(self, control: TimeControl, *, first_move_increment: bool = True) -> None:
        self.control = control
        self.stage = 0
        # This is None if the control has no running total, as with a fixed time for each move.
        self.remaining_ns: int | None = None
        self.increment_ns = 0
        self.moves_to_go: int | None = None
        if control.stages:
            first = control.stages[0]
            self.increment_ns, self.moves_to_go = first.increment_ns, first.moves
            # Rule 15 lets the first move go without the increment, unless the control has no other time to give.
            self.remaining_ns = first.base_ns + (first.increment_ns if first_move_increment or not first.base_ns else 0)

    def allowance_ns(self) -> int | None:
        """Return the longest that this turn may take, delay and margin included, or None if time is not limited."""
        control = self.control
        if self.remaining_ns is not None:
            return self.remaining_ns + control.delay_ns + control.margin_ns
        return None if control.move_time_ns is None else control.move_time_ns + control.margin_ns

    def left_after_ns(self, spent_ns: int) -> int | None:
        """Return what the clock shows when `spent_ns` of a turn have passed. It is never negative."""
        if self.remaining_ns is None:
            move_time_ns = self.control.move_time_ns
            return None if move_time_ns is None else max(0, move_time_ns - spent_ns)
        return max(0, self.remaining_ns - max(0, spent_ns - self.control.delay_ns))

    def press(self, spent_ns: int) -> None:
        """Charge a move that was made within the allowance, then add the increment and any new stage's time."""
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
