"""The players of a scenario, and its time: virtual, except while a real engine starts, thinks or stops."""

import math
from collections.abc import Callable

import chess
from trio.testing import MockClock

from arbiter.engines.spec import EngineSpec
from arbiter.engines.timing import now_ns
from arbiter.play.engine_player import EnginePlayer, EngineSource
from arbiter.play.player import Player, PlayerContext
from arbiter.rules.actions import Effect
from arbiter.rules.outcome import Outcome
from arbiter.waiting import Changes


class ScenarioClock:
    """`clock` must be trio's."""

    def __init__(self) -> None:
        self.trio_clock = MockClock(rate=1)
        self.started = False  # Whether the first turn has begun.
        self._changes = Changes()

    def switch(self, *, real: bool) -> None:
        """Virtual time stands still while any task has work, and then leaps to the next deadline."""
        self.started = True
        self.trio_clock.rate, self.trio_clock.autojump_threshold = (1, math.inf) if real else (0, 0)
        self._changes.announce()

    async def until(self, condition: Callable[[], object]) -> None:
        """The condition is tried at each change of turn, and at the end of the game."""
        await self._changes.until(condition)


class ScriptedPlayer(Player):
    """It only keeps the clock's switch: the script acts in its name, through the referee's inbox."""

    _context: PlayerContext

    def __init__(self, clock: ScenarioClock, *, person: bool, patience_s: float) -> None:
        self._clock, self.is_person = clock, person
        self.patience_ns = None if person else round(patience_s * 1e9)

    async def prepare(self, context: PlayerContext) -> None:
        self._context = context

    def take_turn(self) -> int:
        self._clock.switch(real=False)
        return now_ns()

    def hear(self, side: chess.Color, effect: Effect) -> None:
        if effect is Effect.ENDED or self._context.game.outcome is not None:
            self._clock.switch(real=True)

    async def finish(self, outcome: Outcome) -> None:
        self._clock.switch(real=True)


class RealTimeEngine(EnginePlayer):
    def __init__(self, clock: ScenarioClock, spec: EngineSpec, source: EngineSource) -> None:
        super().__init__(spec, source)
        self._clock = clock

    def take_turn(self) -> int:
        self._clock.switch(real=True)
        return super().take_turn()
