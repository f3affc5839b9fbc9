"""An engine as a `Player`."""

from typing import Protocol, cast

import chess
import trio

from arbiter.engines.engine import Engine, Listener
from arbiter.engines.errors import CannotLaunch, EngineError, EngineGone, EngineRefused, EngineUnfit
from arbiter.engines.launcher import Evidence, StartFailed, gather_evidence
from arbiter.engines.search import Search
from arbiter.engines.spec import ClockReading, EngineSpec, GameSetup, Limits, OptionValue
from arbiter.engines.timing import now_ns
from arbiter.errors import RunError
from arbiter.play.player import Player, PlayerContext, PlayerFailed
from arbiter.play.record import PlayerRecord
from arbiter.play.spec import PlayerSpec
from arbiter.rules import actions
from arbiter.rules.actions import Action, Effect
from arbiter.rules.clock import Clock
from arbiter.rules.outcome import Ending, Outcome, Result

_SHUTDOWN_SIGNALS = (-1, -2, -15)
_SHUTDOWN_S = 0.3


class EngineSource(Protocol):
    """Where engines come from, such as a pool of processes."""

    def take_idle(self, spec: EngineSpec) -> Engine | None: ...

    async def start(self, spec: EngineSpec) -> Engine: ...

    async def release(self, engine: Engine, *, hurry: bool = False) -> None: ...

    def abandon(self, engine: Engine) -> None: ...


def limits_of(own: Clock, other: Clock) -> Limits:
    control = own.control
    return Limits(_reading(own), _reading(other), control.move_time_ns, control.nodes, control.depth)


def _reading(clock: Clock) -> ClockReading | None:
    """Neither protocol has a delay. Like an increment it is there for every move, and it cannot run out."""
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


class EnginePlayer(Player, Listener):
    _context: PlayerContext

    def __init__(self, spec: EngineSpec, source: EngineSource) -> None:
        self._spec, self._source = spec, source
        self.patience_ns = round(spec.deadlines.search_s * 1e9)
        self.engine: Engine | None = None
        self._identity = ("", "")
        self._playing = False
        self._plies_told = 0
        self._failure: tuple[str, Evidence] | None = None

    async def prepare(self, context: PlayerContext) -> None:
        self._context, game = context, context.game
        moves = [(ply.uci, ply.san) for ply in game.plies]
        self._plies_told = len(moves)
        seed: tuple[tuple[str, OptionValue], ...] = (("Seed", (context.spec.seed + context.side) % 2**31),)
        setup = GameSetup(
            limits=self.limits(),
            fen=context.spec.opening.fen,
            moves=moves,
            variant=game.board.variant,
            opponent=context.opponent.name,
            opponent_is_person=game.player_rules[not context.side].person,
            options=seed if context.own.seeded else (),
        )
        self.engine = self._source.take_idle(self._spec)
        if self.engine is not None:
            try:
                await self._begin(self.engine, setup)
                return
            except PlayerFailed:  # It broke between games, which costs no game.
                await self._release(hurry=True)
                self._failure = None
        try:
            self.engine = await self._source.start(self._spec)
        except CannotLaunch as error:
            raise RunError(f"{self._spec.name} {error}") from None
        except StartFailed as failure:
            self._failure = str(failure), failure.evidence
            raise PlayerFailed(_ending_for(failure.error), str(failure)) from None
        await self._begin(self.engine, setup)

    def take_turn(self) -> int:
        engine = self._catch_up()
        if self._context.game.offer_by is not None:
            engine.offer_draw()
        return engine.go(self.limits())

    def hear(self, side: chess.Color, effect: Effect) -> None:
        if effect is Effect.MOVED and not self._spec.ponder:
            return
        context = self._context
        if not self._playing or context.game.outcome is not None:
            return
        if effect is Effect.MOVED:
            if side == context.side:
                self._catch_up().ponder(self.limits(), context.game.board.position())
        elif effect is Effect.OFFERED and side != context.side:
            self._catch_up().offer_draw()

    async def drain(self) -> None:
        if self.engine is not None:
            await self.engine.connection.transport.drain()

    async def evidence(self, origin_ns: int) -> tuple[str, Evidence]:
        if self.engine is None:
            return self._failure or ("", Evidence())
        evidence = await gather_evidence(self.engine.connection, origin_ns)
        if evidence.exit_status in _SHUTDOWN_SIGNALS:
            await trio.sleep(_SHUTDOWN_S)  # The same signal may be on its way to us, and then it is no forfeit.
        return evidence.fate or self.engine.connection.loss or "", evidence

    async def finish(self, outcome: Outcome) -> None:
        if self.engine is None:
            return
        self.engine.listener, hurry = Listener(), False
        if not self._playing or (outcome.forfeited_by == self._context.side and outcome.ending is not Ending.TIME):
            self.engine.reusable = False
        try:
            await self.engine.end_game(outcome.result, outcome.reason)
        except EngineError:
            self.engine.reusable, hurry = False, True
        await self._release(hurry=hurry)

    def abandon(self) -> None:
        if self.engine is not None:
            self._source.abandon(self.engine)
            self.engine = None

    def describe(self, spec: PlayerSpec) -> PlayerRecord:
        return PlayerRecord(spec.name, spec.time, *self._identity, self._spec.command[0] if self._spec.command else "")

    def moved(self, token: str, search: Search, read_ns: int) -> None:
        context = self._context
        if self._spec.white_pov:
            search.for_opponent = not context.side
        context.inbox.act(context.side, actions.Move(token), read_ns, search)

    def offered_draw(self, read_ns: int) -> None:
        self._act(actions.Offer(or_claim=True), read_ns)

    def resigned(self, read_ns: int) -> None:
        self._act(actions.Resign(), read_ns)

    def claimed(self, result: str, reason: str, read_ns: int) -> None:
        self._act(actions.Claim(cast(Result, result), reason=reason), read_ns)

    def rejected_move(self, token: str, read_ns: int) -> None:
        self._act(actions.Forfeit(Ending.FALSE_CLAIM, f"it calls {token} illegal", rejected_move=token), read_ns)

    def warned(self, kind: str, message: str) -> None:
        self._context.inbox.warn(self._context.side, kind, message)

    def lost(self, cause: str) -> None:
        self._act(actions.Forfeit(Ending.DISCONNECT), now_ns())

    async def _begin(self, engine: Engine, setup: GameSetup) -> None:
        self._identity = engine.identity.name, engine.identity.author
        try:
            await engine.new_game(setup)
        except EngineUnfit as error:  # Nobody's forfeit: the config asks for what cannot be.
            raise RunError(f"{self._spec.name} {error}") from None
        except EngineError as error:
            raise PlayerFailed(_ending_for(error), str(error)) from None
        if engine.connection.loss is not None:
            raise PlayerFailed(Ending.DISCONNECT, engine.connection.loss)
        engine.listener, self._playing = self, True

    async def _release(self, *, hurry: bool) -> None:
        engine, self.engine = self.engine, None
        if engine is not None:
            engine.reusable &= not hurry
            await self._source.release(engine, hurry=hurry)

    def _catch_up(self) -> Engine:
        engine, plies = self.engine, self._context.game.plies
        assert engine is not None
        for ply in plies[self._plies_told :]:
            engine.push(ply.uci, ply.san)
        self._plies_told = len(plies)
        return engine

    def limits(self) -> Limits:
        clocks, side = self._context.game.clocks, self._context.side
        return limits_of(clocks[side], clocks[not side])

    def _act(self, action: Action, at_ns: int) -> None:
        self._context.inbox.act(self._context.side, action, at_ns)


def _ending_for(error: EngineError) -> Ending:
    if isinstance(error, EngineRefused):
        return Ending.FALSE_CLAIM
    return Ending.DISCONNECT if isinstance(error, EngineGone) else Ending.STALL
