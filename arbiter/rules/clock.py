"""One player's clock. It only does the arithmetic: the caller measures the time that a turn took."""

from arbiter.rules.timecontrol import TimeControl


class Clock:
    """The time, the increment and the moves to go that one player has under a time control."""

    __slots__ = ("control", "gives_to", "increment_ns", "moves_to_go", "remaining_ns", "stage")

    def __init__(self, control: TimeControl, *, first_move_increment: bool = True) -> None:
        self.control = control
        self.stage = 0
        self.gives_to: Clock | None = None  # This is the other half of an hourglass.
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
        if self.gives_to is not None:
            self.gives_to.gain(self.remaining_ns - remaining_ns)
        if self.moves_to_go is not None:
            remaining_ns += self._count_move(self.moves_to_go)
        self.remaining_ns = remaining_ns + self.increment_ns

    def count_book_move(self) -> None:
        """Count a move from the player's own book toward the stage. It costs no time and earns no increment."""
        if self.moves_to_go is not None:
            self.gain(self._count_move(self.moves_to_go))

    def gain(self, time_ns: int) -> None:
        if self.remaining_ns is not None:
            self.remaining_ns += time_ns

    def given_after_ns(self, spent_ns: int) -> int:
        """Return what has run over to the opponent's clock when `spent_ns` of a turn have passed."""
        return 0 if self.gives_to is None else (self.remaining_ns or 0) - (self.left_after_ns(spent_ns) or 0)

    def stop(self, spent_ns: int) -> None:
        """Charge a turn that the end of the game cut short."""
        if self.gives_to is not None:
            self.gives_to.gain(self.given_after_ns(spent_ns))
        if self.remaining_ns is not None:
            self.remaining_ns = self.left_after_ns(spent_ns)

    def _count_move(self, moves_to_go: int) -> int:
        """Count a move, and return the time of the stage that begins with it, or 0."""
        self.moves_to_go = moves_to_go - 1
        if self.moves_to_go:
            return 0
        self.stage = min(self.stage + 1, len(self.control.stages) - 1)
        stage = self.control.stages[self.stage]
        self.increment_ns, self.moves_to_go = stage.increment_ns, stage.moves
        return stage.base_ns


def join_hourglass(one: Clock, other: Clock) -> None:
    """Let time run from each of a game's clocks to the other, if both have an hourglass control."""
    if one.control.is_hourglass and other.control.is_hourglass:
        one.gives_to, other.gives_to = other, one
