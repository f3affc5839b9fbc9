"""One game against an engine, refereed in this process."""

import chess
import trio
from msgspec.structs import replace

from arbiter.cli.terminal.seat import TerminalSeat
from arbiter.config.tables.gui import GuiConfig
from arbiter.config.tables.time import Time
from arbiter.engines.timing import now_ns
from arbiter.formats.pgn.writer import render
from arbiter.gui.unfinished import UnfinishedGame, recover_unfinished
from arbiter.hosts.host import HostSetup
from arbiter.hosts.local import open_local_host
from arbiter.play.engine_player import EnginePlayer
from arbiter.play.events import GameObserver, MovePlayed
from arbiter.play.plan import player_specs
from arbiter.play.player import Player, PlayerContext
from arbiter.play.referee import Referee
from arbiter.play.spec import GameSpec
from arbiter.rules import actions
from arbiter.rules.actions import Effect, Refusal
from arbiter.rules.outcome import Outcome
from arbiter.rules.timecontrol import TimeControl
from arbiter.server.events.live_game import LiveGame
from arbiter.server.seats.actions import Ready, named_action
from arbiter.server.seats.view import Phase, SeatView
from arbiter.tournament.openings import open_book
from arbiter.tournament.seeded_hash import seeded_number

_PERSON_TIME = Time(control="600+5")
_ENGINE_TIME = Time(move_time=1, margin_ms=10_000)


def plan_game(config: GuiConfig, side: chess.Color | None) -> tuple[GameSpec, chess.Color]:
    """Plan the game, and choose the person's colour. A match's default of ten seconds is too short for a person."""
    person, engine = player_specs(config)[:2]
    if config.time.overridden_by(config.players[0].time) == Time():
        person = replace(person, time=_PERSON_TIME.time_control())
    if config.time.overridden_by(config.players[1].time) == Time() or engine.time == TimeControl():
        engine = replace(engine, time=_ENGINE_TIME.time_control())
    seed = config.match.seed
    if side is None:
        side = seeded_number(seed, "colour") % 2 == 0
    with open_book(config.openings, config.rules.variant, seed) as book:
        opening = book.opening(0)
    white, black = (person, engine) if side else (engine, person)
    spec = GameSpec(
        white=white, black=black, opening=opening, rules=config.rules, adjudication=config.adjudication, seed=seed
    )
    return replace(spec, keep_pv="pv" in config.output.details), side


class LocalSeat(TerminalSeat, Player, GameObserver):
    """The person's `Player`. It observes the game to make the same view of it that a daemon would send."""

    is_person = True
    _context: PlayerContext
    _live: LiveGame
    _referee: Referee

    def __init__(self, config: GuiConfig, side: chess.Color | None) -> None:
        super().__init__()
        self._config = config
        self._spec, self._side = plan_game(config, side)
        self._unfinished = UnfinishedGame(config.output.pgn)

    async def run(self) -> None:
        """Play the game and save it. If this is cancelled, the game is saved as unfinished."""
        spec, opponent = self._spec, self._spec.black if self._side else self._spec.white
        assert opponent.engine is not None
        recover_unfinished(self._config.output.pgn)
        async with open_local_host(HostSetup()) as host, trio.open_nursery() as nursery:
            await host.check(opponent, spec.rules, spec.opening)
            engine = EnginePlayer(opponent.engine, host.pool)
            white, black = (self, engine) if self._side else (engine, self)
            self._referee = referee = Referee(spec, white, black, lag=host.lag, observers=[self])
            self._live = LiveGame(0, spec, referee)
            nursery.start_soon(self._abort_when_cancelled, referee)
            with trio.CancelScope(shield=True):
                record = await referee.play()
            if len(record.moves) > referee.game.book_plies or record.outcome.result != "*":
                self._unfinished.finish(record, self._config.output)
                self.notes.append(f"Saved in {self._config.output.pgn}")
            nursery.cancel_scope.cancel()
        self._show("over")

    async def act(self, name: str, move: str | None = None) -> str | None:
        action = named_action(name, move)
        answer = None if isinstance(action, Ready) else self._context.inbox.act(self._side, action, now_ns())
        return answer.message if isinstance(answer, Refusal) else None

    async def prepare(self, context: PlayerContext) -> None:
        self._context = context
        if context.game.board.turn != self._side:  # Otherwise the person would move before the engine is ready.
            self._show("playing")

    def take_turn(self) -> int:
        return now_ns()

    def hear(self, side: chess.Color, effect: Effect) -> None:
        if effect is not Effect.MOVED:
            self._show("playing")

    async def finish(self, outcome: Outcome) -> None:
        self._show("playing")

    def play_began(self) -> None:
        self._show("playing")

    def moved(self, event: MovePlayed) -> None:
        self._live.add(event)
        self._unfinished.write(render(self._referee.record_so_far(), self._config.output))
        self._show("playing")

    async def _abort_when_cancelled(self, referee: Referee) -> None:
        try:
            await trio.sleep_forever()
        finally:
            referee.act(self._side, actions.Abort("the player left"), now_ns())

    def _show(self, phase: Phase) -> None:
        view = SeatView(phase=phase, ready=True)
        view.set_game(self._live.game(), self._side)
        view.set_choices(self._context.game, self._side)
        self._publish(view)
