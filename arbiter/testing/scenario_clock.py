"""The time of a scenario, and the players that switch it.

A script must be able to say "after 300 seconds" without waiting, and to assert clocks exactly, yet a real engine needs
real time. So trio's clock is virtual on a scripted player's turn, and real while an engine starts, thinks or stops.
"""

import math

import chess
from trio.testing import MockClock

from arbiter.engines.runner import EngineSource
from arbiter.engines.spec import EngineSpec
from arbiter.engines.timing import now_ns
from arbiter.play.engine_player import EnginePlayer
from arbiter.play.player import Player, PlayerContext
from arbiter.rules.actions import Effect
from arbiter.rules.outcome import Outcome
from arbiter.waiting import Changes


class ScenarioClock(Changes):
    """Switches `trio_clock`, which trio must run on. It announces each change of turn, and the end of the game."""

    def __init__(self) -> None:
        super().__init__()
        self.trio_clock = MockClock(rate=1)
        self.started = False  # Whether the first turn has begun.

    def switch(self, *, real: bool) -> None:
        """Choose real or virtual time. Virtual time stands still while tasks have work, then leaps to a deadline."""
        self.started = True
        self.trio_clock.rate, self.trio_clock.autojump_threshold = (1, math.inf) if real else (0, 0)
        self.announce()


class ScriptedPlayer(Player):
    """A player that only switches the clock. The script acts in its name, through `Referee.act`."""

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
