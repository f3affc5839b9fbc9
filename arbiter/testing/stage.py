"""The players of a scenario, and its time: virtual, except while a real engine starts, thinks or stops."""

import math
from collections.abc import Callable

import chess
import trio
from trio.testing import MockClock

from arbiter.engines.spec import EngineSpec
from arbiter.engines.timing import now_ns
from arbiter.play.engine_player import EnginePlayer, EngineSource
from arbiter.play.player import Player, PlayerContext
from arbiter.rules.actions import Effect
from arbiter.rules.outcome import Outcome


class Stage:
    """`clock` must be trio's."""

    def __init__(self) -> None:
        self.clock = MockClock(rate=1)
        self.opened = False  # Whether the first turn has begun.
        self._watchers = trio.lowlevel.ParkingLot()

    def pace(self, *, real: bool) -> None:
        """Virtual time stands still while any task has work, and then leaps to the next deadline."""
        self.opened = True
        self.clock.rate, self.clock.autojump_threshold = (1, math.inf) if real else (0, 0)
        self._watchers.unpark_all()

    async def until(self, condition: Callable[[], object]) -> None:
        """The condition is tried at each change of turn, and at the end of the game."""
        while not condition():
            await self._watchers.park()


class ScriptedPlayer(Player):
    """It only keeps the stage's pace: the script acts in its name, through the referee's inbox."""

    _context: PlayerContext

    def __init__(self, stage: Stage, *, person: bool, patience_s: float) -> None:
        self._stage, self.is_person = stage, person
        self.patience_ns = None if person else round(patience_s * 1e9)

    async def prepare(self, context: PlayerContext) -> None:
        self._context = context

    def take_turn(self) -> int:
        self._stage.pace(real=False)
        return now_ns()

    def hear(self, side: chess.Color, effect: Effect) -> None:
        if effect is Effect.ENDED or self._context.game.outcome is not None:
            self._stage.pace(real=True)

    async def finish(self, outcome: Outcome) -> None:
        self._stage.pace(real=True)


class StagedEngine(EnginePlayer):
    def __init__(self, stage: Stage, spec: EngineSpec, source: EngineSource) -> None:
        super().__init__(spec, source)
        self._stage = stage

    def take_turn(self) -> int:
        self._stage.pace(real=True)
        return super().take_turn()
