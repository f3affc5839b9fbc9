"""An engine as a `Player`."""

from collections.abc import Callable
from contextlib import suppress

import chess
import trio

from arbiter.engines.engine import Engine, Listener
from arbiter.engines.errors import EngineError, EngineGone, EngineRefused, EngineUnfit
from arbiter.engines.launcher import Evidence, StartFailed, gather_evidence
from arbiter.engines.runner import EngineRunner, EngineSource
from arbiter.engines.search import Search
from arbiter.engines.spec import ClockReading, EngineSpec, GameSetup, Limits
from arbiter.engines.timing import now_ns
from arbiter.errors import RunError
from arbiter.play.player import Player, PlayerContext, PlayerFailed
from arbiter.play.record import PlayerRecord
from arbiter.play.spec import PlayerSpec
from arbiter.rules import actions
from arbiter.rules.actions import Action, Effect
from arbiter.rules.clock import Clock
from arbiter.rules.outcome import Ending, Outcome, read_result

_SHUTDOWN_SIGNALS = (-1, -2, -15)  # These are the exit statuses after SIGHUP, SIGINT and SIGTERM.
_SHUTDOWN_S = 0.3
_LATE_MOVE_S = 1.0


def limits_of(own: Clock, other: Clock) -> Limits:
    control = own.control
    return Limits(_reading(own), _reading(other), control.move_time_ns, control.nodes, control.depth)


def _reading(clock: Clock) -> ClockReading | None:
    """Return a clock as an engine is told it. Neither protocol has a delay, so that is added to time and increment."""
    if clock.remaining_ns is None:
        return None
    control = clock.control
    return ClockReading(
        clock.remaining_ns + control.delay_ns,
        clock.increment_ns + control.delay_ns,
        clock.moves_to_go,
        control.stages[clock.stage].base_ns,
        clock.stage,
    )


def _rejection(token: str) -> actions.Forfeit:
    return actions.Forfeit(Ending.FALSE_CLAIM, f"it calls {token} illegal", rejected_move=token)


class ActionListener(Listener):
    """Turns what an engine says into the actions of its side in a game."""

    _context: PlayerContext

    def moved(self, token: str, search: Search, read_ns: int) -> None:
        context = self._context
        context.inbox.act(context.side, actions.Move(token), read_ns, search)

    def offered_draw(self, read_ns: int) -> None:
        self._act(actions.Offer(or_claim=True), read_ns)

    def resigned(self, read_ns: int) -> None:
        self._act(actions.Resign(), read_ns)

    def claimed(self, result: str, reason: str, read_ns: int) -> None:
        self._act(actions.Claim(read_result(result), reason=reason), read_ns)

    def rejected_move(self, token: str, read_ns: int) -> None:
        self._act(_rejection(token), read_ns)

    def may_have_claimed(self, result: str, reason: str, read_ns: int) -> None:
        self._act(actions.Doubtful(actions.Claim(read_result(result), reason=reason)), read_ns)

    def may_have_rejected(self, token: str, read_ns: int) -> None:
        self._act(actions.Doubtful(_rejection(token)), read_ns)

    def warned(self, kind: str, message: str) -> None:
        self._context.inbox.warn(self._context.side, kind, message)

    def lost(self, cause: str) -> None:
        self._act(actions.Forfeit(Ending.DISCONNECT), now_ns())

    def _act(self, action: Action, at_ns: int) -> None:
        self._context.inbox.act(self._context.side, action, at_ns)


class EnginePlayer(Player, ActionListener):
    def __init__(self, spec: EngineSpec, source: EngineSource) -> None:
        self._spec, self._runner = spec, EngineRunner(spec, source)
        self.hears_moves = spec.ponder
        self.patience_ns = round(spec.deadlines.search_s * 1e9)
        self._playing = self._hung = False
        self._start_failure = "", Evidence()

    @property
    def engine(self) -> Engine | None:
        return self._runner.engine

    async def prepare(self, context: PlayerContext) -> None:
        self._context, game = context, context.game
        setup = GameSetup(
            limits=self.limits(),
            fen=context.spec.opening.fen,
            moves=[(ply.uci, ply.san) for ply in game.plies],
            variant=game.board.variant,
            opponent=context.opponent.name,
            opponent_is_person=game.player_rules[not context.side].person,
        )
        if (tuned := context.spec.tuned) is not None:
            setup.tuned = tuned.names, tuned.white if context.side else tuned.black
        seed = context.spec.seed + context.side if context.own.seeded else None
        try:
            engine = await self._runner.new_game(setup, seed)
        except StartFailed as failure:
            self._start_failure = str(failure), failure.evidence
            raise PlayerFailed(_ending_for(failure.error), str(failure)) from None
        except EngineUnfit as error:  # This is no forfeit, because the config asks for what the engine cannot do.
            raise RunError(f"{self._spec.name} {error}") from error
        except EngineError as error:
            raise PlayerFailed(_ending_for(error), str(error)) from None
        engine.listener, self._playing = self, True

    def take_turn(self) -> int:
        game = self._context.game
        # This engine keeps one listener for the whole game, so a move is spared the call of `EngineRunner.search`.
        engine = self._runner.catch_up(game.plies)
        if game.offer_by is not None:
            engine.offer_draw()
        return engine.go(self.limits())

    def hear(self, side: chess.Color, effect: Effect) -> None:
        if effect is Effect.MOVED and not self._spec.ponder:
            return
        game, is_own = self._context.game, side == self._context.side
        if not self._playing or game.outcome is not None:
            return
        if effect is Effect.MOVED and is_own:
            self._runner.catch_up(game.plies).ponder(self.limits(), game.board.position())
        elif effect is Effect.OFFERED and not is_own:
            self._runner.catch_up(game.plies).offer_draw()

    async def drain(self) -> None:
        if self.engine is not None:
            await self.engine.connection.transport.drain()

    async def await_late_move(self, has_come: Callable[[], bool]) -> bool | None:
        """Leave the engine alone at first, since telling it to stop would hide how late it would have been."""
        engine, stop_s, asked = self.engine, self._spec.deadlines.stop_s, False
        if engine is None:
            return None
        alone_s = min(_LATE_MOVE_S, stop_s / 2)
        with suppress(EngineGone):
            if asked := not await engine.connection.wait(has_come, alone_s):
                engine.move_now()
                self._hung = not await engine.connection.wait(has_come, stop_s - alone_s)
        return asked

    async def evidence(self, origin_ns: int) -> tuple[str, Evidence]:
        return self._start_failure if self.engine is None else await explain_forfeit(self.engine, origin_ns)

    async def finish(self, outcome: Outcome) -> None:
        is_sound = self._playing and (outcome.forfeited_by != self._context.side or outcome.ending is Ending.TIME)
        if self.engine is not None and not is_sound:
            self.engine.reusable = False
        if not self._hung:
            await self._runner.end_game(outcome.result, outcome.reason)
        await self._runner.release(quickly=self._hung)

    def abandon(self) -> None:
        self._runner.abandon()

    def describe(self, spec: PlayerSpec) -> PlayerRecord:
        return describe_engine(spec, self._runner)

    def limits(self) -> Limits:
        clocks, side = self._context.game.clocks, self._context.side
        return limits_of(clocks[side], clocks[not side])


async def explain_forfeit(engine: Engine, origin_ns: int) -> tuple[str, Evidence]:
    """Return what became of an engine that has forfeited, and the evidence."""
    evidence = await gather_evidence(engine.connection, origin_ns)
    if evidence.exit_status in _SHUTDOWN_SIGNALS:
        await trio.sleep(_SHUTDOWN_S)  # The same signal may be on its way to us, and then it is no forfeit.
    return evidence.exit_reason or engine.connection.loss or "", evidence


def describe_engine(spec: PlayerSpec, runner: EngineRunner) -> PlayerRecord:
    name, author = (runner.identity.name, runner.identity.author) if runner.identity else ("", "")
    return PlayerRecord(spec.name, spec.time, name, author, next(iter(runner.spec.command), ""))


def _ending_for(error: EngineError) -> Ending:
    if isinstance(error, EngineRefused):
        return Ending.FALSE_CLAIM
    return Ending.DISCONNECT if isinstance(error, EngineGone) else Ending.STALL
