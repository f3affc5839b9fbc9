"""Time controls, and how people write them."""

import re
from decimal import Decimal

from msgspec import Struct
from msgspec.structs import replace

NS_PER_S = 1_000_000_000
NS_PER_MS = 1_000_000

_DURATION = r"(?:\d{1,7}:){0,2}(?:\d{1,7}(?:\.\d{0,9})?|\.\d{1,9})"
_STAGE = re.compile(rf"(?:(\d{{1,4}})/)?({_DURATION})s?(?:\+({_DURATION})s?)?", re.ASCII)
_THOUSANDS = re.compile(r"(?<![\d.])[1-9]\d{0,2},\d{3}(?!\d)")


class Stage(Struct, frozen=True, omit_defaults=True):
    base_ns: int
    increment_ns: int = 0
    moves: int | None = None  # None: the rest of the game.

    def __str__(self) -> str:
        moves = f"{self.moves}/" if self.moves else ""
        increment = f"+{seconds_text(self.increment_ns)}" if self.increment_ns else ""
        return f"{moves}{seconds_text(self.base_ns)}{increment}"


class TimeControl(Struct, frozen=True, omit_defaults=True):
    """One player's limits. A last stage with a number of moves repeats."""

    stages: tuple[Stage, ...] = ()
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

    def scaled(self, factor: float) -> "TimeControl":
        """The same control with all thinking time multiplied."""
        return replace(
            self,
            stages=tuple(
                Stage(round(stage.base_ns * factor), round(stage.increment_ns * factor), stage.moves)
                for stage in self.stages
            ),
            delay_ns=round(self.delay_ns * factor),
            move_time_ns=None if self.move_time_ns is None else round(self.move_time_ns * factor),
        )


def seconds_text(time_ns: int) -> str:
    """Seconds with no more digits than needed."""
    seconds, fraction = divmod(time_ns, NS_PER_S)
    return f"{seconds}.{fraction:09}".rstrip("0").rstrip(".")


def parse_stages(control: str | tuple[str, ...]) -> tuple[Stage, ...]:
    """Read `[moves/][[h:]m:]s[+increment]`, or several such stages. "inf" is no clock. Raises ValueError."""
    texts = (control,) if isinstance(control, str) else control
    if len(texts) == 1 and texts[0].strip().lower() in ("inf", "infinite", "none", "-"):
        return ()
    if not texts:
        raise ValueError('the list of stages is empty; write "inf" for no clock')
    stages = tuple(map(_parse_stage, texts))
    for stage in stages[:-1]:
        if stage.moves is None:
            raise ValueError(f'"{stage}" lasts the whole game, so no stage can follow; give it moves, as "40/{stage}"')
    return stages


def _parse_stage(text: str) -> Stage:
    if found := _THOUSANDS.search(text):
        raise ValueError(f'"{found[0]}" could be a decimal or thousands; write a point, or no separator')
    compact = re.sub(r" ?([+/:]|s\b) ?", r"\1", " ".join(text.lower().split())).replace(",", ".")
    found = _STAGE.fullmatch(compact)
    if found is None:
        raise ValueError(f'cannot read "{text}" as a time control; write seconds, as "10+0.1", "40/60" or "2:30+1"')
    stage = Stage(_duration_ns(found[2]), _duration_ns(found[3] or "0"), int(found[1]) if found[1] else None)
    if stage.moves == 0:
        return _parse_stage(compact.partition("/")[2])
    if not stage.base_ns and not stage.increment_ns:
        raise ValueError(f'"{text}" gives no time at all; write "inf" for no clock')
    return stage


def _duration_ns(text: str) -> int:
    seconds = Decimal(0)
    for part in text.split(":"):
        seconds = seconds * 60 + Decimal(part)
    return int(seconds * NS_PER_S)
