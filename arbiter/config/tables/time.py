"""The `[time]` table, which is also the form of a player's own `time`."""

from collections.abc import Iterator
from typing import Annotated

from msgspec.structs import asdict

from arbiter.config.tables.table import ConfigTable, Mistake, doc
from arbiter.rules.timecontrol import NS_PER_MS, NS_PER_S, TimeControl, parse_stages

DEFAULT_CONTROL = "10+0.1"
_WEEK_S = 7 * 24 * 3600


class Time(ConfigTable, frozen=True):
    """How long a player may think. With no limit at all, the control is 10+0.1."""

    control: Annotated[
        str | tuple[str, ...] | None,
        doc('Seconds and increment: "10+0.1", "40/60", "2:30+1"; "hg60"; "inf"; or stages: ["40/5400+30", "1800+30"].'),
    ] = None
    move_time: Annotated[float, doc("Seconds for each move, in place of a control.", ge=0.001, le=_WEEK_S)] | None = (
        None
    )
    delay: Annotated[float, doc("Seconds of each move before the clock runs.", ge=0, le=_WEEK_S)] | None = None
    nodes: Annotated[int, doc("Nodes for each move.", ge=1, le=10**15)] | None = None
    depth: Annotated[int, doc("Plies to search for each move.", ge=1, le=1000)] | None = None
    margin_ms: (
        Annotated[int, doc("Overrun that is forgiven. By default 0, and 100 with move_time.", ge=0, le=10**8)] | None
    ) = None

    def mistakes(self) -> Iterator[Mistake]:
        try:
            stages = () if self.control is None else parse_stages(self.control)
        except ValueError as error:
            yield Mistake("control", str(error))
        else:
            if stages and self.move_time is not None:
                yield Mistake("move_time", "it takes the place of control; keep one of the two")

    def lacks_clock(self) -> bool:
        """Return whether the control is left out or is "inf"."""
        try:
            return self.control is None or not parse_stages(self.control)
        except ValueError:
            return False  # `mistakes` reports a control that cannot be read.

    def is_hourglass(self) -> bool:
        try:
            return self.time_control().is_hourglass
        except ValueError:
            return False

    def overridden_by(self, odds: "Time | None") -> "Time":
        """Return this table with the keys that `odds` sets. A control and a move time replace each other."""
        if odds is None:
            return self
        keys = asdict(self)
        if odds.control is not None or odds.move_time is not None:
            keys.update(control=None, move_time=None, delay=None if odds.lacks_clock() else self.delay)
        keys.update({key: value for key, value in asdict(odds).items() if value is not None})
        return Time(**keys)

    def time_control(self) -> TimeControl:
        """Return the limits that these keys describe, with the defaults filled in."""
        control = self.control
        if control is None:
            control = "inf" if self.move_time or self.nodes or self.depth else DEFAULT_CONTROL
        # An engine that is told to search for a fixed time answers just after it, so that case gets a margin.
        margin_ms = self.margin_ms if self.margin_ms is not None else 100 if self.move_time else 0
        return TimeControl(
            stages=parse_stages(control),
            delay_ns=round((self.delay or 0) * NS_PER_S),
            move_time_ns=None if self.move_time is None else round(self.move_time * NS_PER_S),
            nodes=self.nodes,
            depth=self.depth,
            margin_ns=margin_ms * NS_PER_MS,
        )
