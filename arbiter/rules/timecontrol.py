"""Time controls, and how people write them."""

import re

from msgspec import Struct
from msgspec.structs import replace

NS_PER_S = 1_000_000_000
NS_PER_MS = 1_000_000

_MAX_LENGTH = 100
_MAX_STAGES = 20
NO_CLOCK = ("inf", "infinite", "none", "-")  # These are the ways to write that there is no clock.
_MAX_DAYS = 1000
_UNITS_NS = {
    "ms": NS_PER_MS,
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), NS_PER_S),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), 60 * NS_PER_S),
    **dict.fromkeys(("h", "hour", "hours"), 3600 * NS_PER_S),
}
_DURATION = r"(?:\d+:){0,2}(?:\d+(?:\.\d*)?|\.\d+)[a-z]*"
_STAGE = re.compile(rf"(?:(\d{{1,4}})/)?({_DURATION})(?:\+({_DURATION}))?", re.ASCII)
_HOURGLASS = re.compile(r"(?:^|(?<=/))(?:hg|hourglass|\* ?)")
_THOUSANDS = r"(?<![\d.])[1-9]\d{0,2},\d{3}(?!\d)"


class Period(Struct, frozen=True, omit_defaults=True):
    """One stage of a time control. If `moves` is None, it lasts for the rest of the game."""

    base_ns: int
    increment_ns: int = 0
    moves: int | None = None
    hourglass: bool = False  # The time that the opponent uses is added. Such a stage is the only one.

    def __str__(self) -> str:
        if self.hourglass:
            return f"hg{seconds_text(self.base_ns)}"
        moves = f"{self.moves}/" if self.moves else ""
        increment = f"+{seconds_text(self.increment_ns)}" if self.increment_ns else ""
        return f"{moves}{seconds_text(self.base_ns)}{increment}"


class TimeControl(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """One player's limits. A last stage with a number of moves repeats."""

    stages: tuple[Period, ...] = ()
    delay_ns: int = 0
    move_time_ns: int | None = None
    nodes: int | None = None
    depth: int | None = None
    margin_ns: int = 0

    def __str__(self) -> str:
        parts = [":".join(map(str, self.stages))] if self.stages else []
        if self.delay_ns:
            parts.append(f"delay {seconds_text(self.delay_ns)}")
        if self.move_time_ns is not None:
            parts.append(f"{seconds_text(self.move_time_ns)}/move")
        if self.nodes is not None:
            parts.append(f"{self.nodes} nodes")
        if self.depth is not None:
            parts.append(f"depth {self.depth}")
        return ", ".join(parts) or "no limit"

    @property
    def is_hourglass(self) -> bool:
        return bool(self.stages) and self.stages[0].hourglass

    def scaled(self, factor: float) -> "TimeControl":
        """Return the same control with all thinking time multiplied by the factor. The margin stays."""
        return replace(
            self,
            stages=tuple(
                replace(stage, base_ns=round(stage.base_ns * factor), increment_ns=round(stage.increment_ns * factor))
                for stage in self.stages
            ),
            delay_ns=round(self.delay_ns * factor),
            move_time_ns=None if self.move_time_ns is None else round(self.move_time_ns * factor),
        )


def seconds_text(time_ns: int) -> str:
    """Write a time in seconds, with no more digits than it needs."""
    seconds, fraction = divmod(time_ns, NS_PER_S)
    return f"{seconds}.{fraction:09}".rstrip("0").rstrip(".")


def parse_stages(control: str | tuple[str, ...]) -> tuple[Period, ...]:
    """Read `[moves/][[h:]m:]s[+increment]`, or several such stages. "inf" is no clock. Raises ValueError.

    A time may have a unit in place of colons, as "3min+500ms". An hourglass is "hg60", or "*60" as in PGN.
    """
    texts = (control,) if isinstance(control, str) else control
    if len(texts) == 1 and texts[0].strip().lower() in NO_CLOCK:
        return ()
    if not texts:
        raise ValueError('the list of stages is empty; write "inf" for no clock')
    if len(texts) > _MAX_STAGES:
        raise ValueError(f"it has {len(texts)} stages, and the limit is {_MAX_STAGES}")
    stages = tuple(map(_parse_stage, texts))
    if len(stages) > 1 and any(stage.hourglass for stage in stages):
        raise ValueError('an hourglass lasts the whole game; write it alone, as "hg60"')
    for stage in stages[:-1]:
        if stage.moves is None:
            raise ValueError(f'"{stage}" lasts the whole game, so no stage can follow; give it moves, as "40/{stage}"')
    return stages


def _parse_stage(text: str) -> Period:
    if len(text) > _MAX_LENGTH:
        raise ValueError(f"a time control has at most {_MAX_LENGTH} characters")
    if "," in text and (found := re.search(_THOUSANDS, text)):
        raise ValueError(f'"{found[0]}" could be a decimal or thousands; write a point, or no separator')
    compact = re.sub(r" ?([+/:a-z]+) ?", r"\1", " ".join(text.lower().split())).replace(",", ".")
    compact, hourglasses = _HOURGLASS.subn("", compact, count=1)
    found = _STAGE.fullmatch(compact)
    if found is None:
        raise ValueError(
            f'cannot read "{text}" as a time control; '
            'write seconds, as "10+0.1", "40/60" or "2:30+1", or stages, as ["40/5400+30", "1800+30"]'
        )
    stage = Period(_duration_ns(found[2]), _duration_ns(found[3] or "0"), int(found[1] or 0) or None)
    if not stage.base_ns and not stage.increment_ns:
        raise ValueError(f'"{text}" gives no time at all; write "inf" for no clock')
    if hourglasses and (stage.increment_ns or stage.moves):
        raise ValueError(f'"{text}": an hourglass has no increment and no number of moves; write it as "hg60"')
    return replace(stage, hourglass=True) if hourglasses else stage


def _duration_ns(text: str) -> int:
    digits = text.rstrip("abcdefghijklmnopqrstuvwxyz")
    unit = text[len(digits) :] or "s"
    if unit not in _UNITS_NS:
        raise ValueError(f'"{unit}" is no unit of time; write ms, s, min or h')
    first, *others = (_billionths(part) for part in digits.split(":"))
    if others and _UNITS_NS[unit] != NS_PER_S:
        raise ValueError(f'"{text}" has both a colon and a unit; write m:s or h:m:s alone')
    # PGN joins stages with a colon, so "40/7200:3600" must not be read as 7200 minutes.
    if first and any(part > 60 * NS_PER_S for part in others):
        raise ValueError(f'"{text}" is not minutes:seconds; write stages as a list, as ["40/7200", "3600"]')
    for part in others:
        first = first * 60 + part
    time_ns = first * _UNITS_NS[unit] // NS_PER_S
    if time_ns > _MAX_DAYS * 24 * _UNITS_NS["h"]:
        raise ValueError(f'"{text}" is over the limit of {_MAX_DAYS} days; write "inf" for no clock')
    return time_ns


def _billionths(number: str) -> int:
    """Return a decimal number times 10**9, computed exactly, since a float would round it."""
    whole, _, fraction = number.partition(".")
    return int(whole + fraction[:9].ljust(9, "0"))
