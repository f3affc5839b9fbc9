"""One casual game under the referee. The GUI says whose move it is, and keeps the clocks."""

from collections.abc import Callable, Sequence

import chess
import trio
from msgspec.structs import replace

from arbiter.engines.engine import Engine
from arbiter.engines.engine_side.events import SearchRequest
from arbiter.engines.engine_side.history import History
from arbiter.engines.launcher import Evidence
from arbiter.engines.runner import EngineRunner
from arbiter.engines.spec import Limits
from arbiter.engines.timing import now_ns
from arbiter.gui.position import common_plies, moves_in_game
from arbiter.play.engine_player import ActionListener, describe_engine, explain_forfeit
from arbiter.play.player import Player, PlayerContext
from arbiter.play.record import GameRecord, MoveRecord, PlayerRecord
from arbiter.play.referee import Referee
from arbiter.play.spec import GameSpec, PlayerSpec
from arbiter.protocol.search import Info
from arbiter.protocol.xboard.commands import Result
from arbiter.rules import actions
from arbiter.rules.actions import Action, Effect, Refusal
from arbiter.rules.outcome import Outcome
from arbiter.rules.timecontrol import Period, TimeControl

OnEffect = Callable[[chess.Color, Effect], None]
OnInfo = Callable[[Info], None]


class _Side(Player):
    """A player that does nothing at its turn, because in casual play the GUI says when a search begins."""

    def __init__(self, on_effect: OnEffect, begun: trio.Event) -> None:
        self._on_effect, self._begun = on_effect, begun

    async def prepare(self, context: PlayerContext) -> None:
        self._context = context

    def take_turn(self) -> int:
        self._begun.set()
        return now_ns()

    def hear(self, side: chess.Color, effect: Effect) -> None:
        if side == self._context.side:
            self._on_effect(side, effect)

    async def finish(self, outcome: Outcome) -> None:
        pass


class _Person(_Side):
    is_person = confirms_at_once = True


class _OpponentSide(_Side, ActionListener):
    """A side that the engine plays. It hears the searches that the backend starts."""

    wants_thinking = True

    def __init__(self, on_effect: OnEffect, begun: trio.Event, runner: EngineRunner, on_info: OnInfo) -> None:
        super().__init__(on_effect, begun)
        self._runner, self._on_info = runner, on_info
        self.engine: Engine | None = None  # The one that searched last. The runner may have closed it since.

    def thinking(self, info: Info) -> None:
        self._on_info(info)

    async def evidence(self, origin_ns: int) -> tuple[str, Evidence]:
        return ("", Evidence()) if self.engine is None else await explain_forfeit(self.engine, origin_ns)

    def describe(self, spec: PlayerSpec) -> PlayerRecord:
        return describe_engine(spec, self._runner)


class CasualGame:
    """A game between the person and the engine, or of the engine with itself.

    The players' specs have no time control, so that the referee calls no flag. The GUI's clocks go into the record.
    """

    def __init__(self, spec: GameSpec, runner: EngineRunner, on_effect: OnEffect, on_info: OnInfo) -> None:
        self._begun, self._over = trio.Event(), trio.Event()
        self.engine_sides = {
            side: _OpponentSide(on_effect, self._begun, runner, on_info)
            for side, player in zip(chess.COLORS, (spec.white, spec.black), strict=True)
            if player.engine is not None
        }
        white, black = (self.engine_sides.get(side) or _Person(on_effect, self._begun) for side in chess.COLORS)
        self._referee = Referee(spec, white, black)
        self._inherited: list[MoveRecord] = []
        self.searches = 0  # So many moves has the GUI asked for.
        self.state = self._referee.game
        self.worth_saving = True
        self._controls: dict[chess.Color, TimeControl] = {}
        self._asked: SearchRequest | None = None

    async def run(self, save: Callable[[GameRecord | None], None], *, task_status: trio.TaskStatus[None]) -> None:
        """Play the game, and call `save` at its end, with None if it is not to be kept."""

        async def play() -> None:
            record = await self._referee.play()
            self._begun.set()
            save(self._to_keep(record))
            self._over.set()

        async with trio.open_nursery() as nursery:
            nursery.start_soon(play)
            await self._begun.wait()
            task_status.started()

    def record_so_far(self) -> GameRecord | None:
        """Return the game as it stands, or None if it is not to be kept."""
        return self._to_keep(self._referee.record_so_far())

    def _to_keep(self, record: GameRecord) -> GameRecord | None:
        if not self.worth_saving or len(self.state.plies) <= self.state.book_plies:
            return None
        white, black = (self._controls.get(side, TimeControl()) for side in chess.COLORS)
        return replace(
            record,
            white=replace(record.white, time=white),
            black=replace(record.black, time=black),
            moves=self._moves(),
        )

    def _moves(self) -> list[MoveRecord]:
        return [*self._inherited, *self._referee.moves[len(self._inherited) :]]

    def inherit(self, earlier: "CasualGame") -> None:
        """Keep the times and scores of the opening moves that were played in an earlier game, as before a takeback."""
        if earlier._referee.spec.opening.fen == self._referee.spec.opening.fen:
            moves = earlier._moves()[: self.state.book_plies]
            self._inherited = moves[: common_plies([move.san for move in moves], self.state)]

    async def close(self, reason: str) -> None:
        """Abort the game unless it is over, and return once it is saved."""
        self.act(chess.WHITE, actions.Abort(reason), now_ns())
        await self._over.wait()

    def act(self, side: chess.Color, action: Action, at_ns: int) -> Effect | Refusal:
        return self._referee.act(side, action, at_ns)

    @property
    def person(self) -> chess.Color | None:
        return next((side for side in chess.COLORS if side not in self.engine_sides), None)

    def new_moves_in(self, position: History) -> list[str] | None:
        """Return the moves that lead from this game to the position, or None if it does not continue the game."""
        moves, played = moves_in_game(position, self.state), len(self.state.plies)
        if moves is None or position.variant != self.state.board.variant:
            return None
        return moves[played:] if common_plies(moves, self.state) == played else None

    def enter(self, moves: Sequence[str], at_ns: int) -> None:
        """Play moves from the GUI. Those for the engine's side come from the GUI's book, and are marked so."""
        for token in moves:
            side = self.state.board.turn
            if self.act(side, actions.Move(token), at_ns) is Effect.MOVED and side in self.engine_sides:
                self._referee.moves[-1].spent_ns = None

    def note_request(self, request: SearchRequest) -> None:
        """Copy the GUI's clocks into the record."""
        self._asked, limits, side = request, request.limits, request.position.board.turn
        self.searches += 1
        if not self._controls:  # UCI names no time control, but the engine's first clock reading shows it.
            self._controls = {side: _control(limits), not side: _control(Limits(limits.own))}
        if limits.other is not None and len(self.state.plies) > self.state.book_plies:
            self._referee.moves[-1].clock_ns = limits.other.remaining_ns

    def note_answer(self) -> None:
        """Record what the GUI's clock has left after the engine's move."""
        asked, self._asked = self._asked, None
        if asked is not None and (own := asked.limits.own) is not None:
            self._referee.moves[-1].clock_ns = max(0, own.remaining_ns - now_ns() + asked.read_ns) + own.increment_ns

    def use(self, engine: Engine | None) -> None:
        """Note which engine is searching, so that a forfeit can be explained."""
        for side in self.engine_sides.values():
            side.engine = engine

    def report_result(self, result: Result, at_ns: int) -> None:
        """Tell the rule book that the GUI has ended its game."""
        left_ns = None
        if (asked := self._asked) is not None:
            given_ns = asked.limits.move_time_ns if asked.limits.own is None else asked.limits.own.remaining_ns
            left_ns = None if given_ns is None else given_ns - (at_ns - asked.read_ns)
        report = actions.GuiResult(
            result=result.result, reason=result.reason, on_time=result.on_time, time_left_ns=left_ns
        )
        self.act(self.state.board.turn if self.person is None else self.person, report, at_ns)


def _control(limits: Limits) -> TimeControl:
    own = limits.own
    stages = () if own is None else (Period(own.base_ns or own.remaining_ns, own.increment_ns, own.moves_to_go),)
    return TimeControl(
        stages=stages, delay_ns=0, move_time_ns=limits.move_time_ns, nodes=limits.nodes, depth=limits.depth
    )
