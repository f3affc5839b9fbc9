"""The seat of an engine on another machine.

Its connection may break while the engine is healthy, so a lost connection does not lose the game. Each connection
counts as a fresh engine, which is told the moves so far and plays on. Its clock runs all the while, and the seat
forfeits only if it stays away for the grace time.
"""

import chess
import trio
from msgspec.structs import replace

from arbiter.engines.engine import Engine, Listener, send_init
from arbiter.engines.errors import EngineError, EngineGone
from arbiter.engines.launcher import driver_for
from arbiter.engines.spec import EngineSpec, Limits
from arbiter.engines.timing import now_ns
from arbiter.engines.transport.lines import LineConnection
from arbiter.engines.transport.stream import Transport
from arbiter.errors import RunError
from arbiter.play.engine_player import EnginePlayer
from arbiter.play.events import ProtocolLine
from arbiter.play.player import Player, PlayerContext, PlayerFailed
from arbiter.protocol import ProtocolName
from arbiter.protocol.seat import Role
from arbiter.rules.actions import Effect
from arbiter.rules.outcome import Outcome
from arbiter.server.errors import ErrorCode, Rejected
from arbiter.server.events.match_status import MatchStatus
from arbiter.server.seats.seat import Seat


class RemoteEngineSeat(Seat):
    """It is also its player's `EngineSource`: each connection is one engine, and hanging up asks for a fresh one."""

    kind, role = "remote", "engine"

    def __init__(self, status: MatchStatus, spec: EngineSpec, grace_s: float) -> None:
        super().__init__(status, spec.name, grace_s)
        self._spec = spec
        self._engine: Engine | None = None
        self._complaint: str | None = None

    def player(self, nursery: trio.Nursery) -> Player:
        return RemotePlayer(self._spec, self, nursery)

    async def _talk(self, transport: Transport, nursery: trio.Nursery, protocol: ProtocolName) -> None:
        connection = LineConnection(transport, nursery, self._tap if self.status.config.log.traffic else None)
        send_init(self._spec, connection)
        engine = driver_for(protocol, replace(self._spec, protocol=protocol), connection)

        def lost(cause: str) -> None:
            engine.listener.lost(cause)
            self.changes.announce()

        connection.on_loss = lost
        try:
            await engine.handshake()
            self._engine = engine
            self.changes.announce()
            await self.changes.until(lambda: connection.loss or self._engine is not engine or self.status.ended)
        except EngineGone:
            pass
        except EngineError as error:
            self.complain(f"{self.name} {error}")
        finally:
            self.abandon(engine)
            connection.on_lines = lambda _lines, _read_ns: None
            connection.mark_lost("was disconnected")

    def admit(self, role: Role) -> None:
        super().admit(role)
        if self.status.ended:
            raise self._match_over()
        complaint, self._complaint = self._complaint, None
        if complaint is not None:
            raise Rejected(ErrorCode.CONFLICT, complaint)

    def complain(self, message: str) -> None:
        """Keep a fault of the engine for the next connection, as UCI and XBoard have no way to tell its owner."""
        self._complaint = message
        self.status.warned("seat", message)

    def take_idle(self, spec: EngineSpec) -> Engine | None:
        return None

    async def start(self, spec: EngineSpec) -> Engine:
        await self.changes.until(lambda: self._engine is not None and self._engine.connection.loss is None)
        assert self._engine is not None
        return self._engine

    async def release(self, engine: Engine, *, quickly: bool = False) -> None:
        engine.listener = Listener()
        if not engine.reusable:
            self.abandon(engine)

    def abandon(self, engine: Engine) -> None:
        if self._engine is engine:
            self._engine = None
            self.changes.announce()

    def _tap(self, direction: str, line: str) -> None:
        self.on_traffic(ProtocolLine(self.name, direction, line))


class RemotePlayer(EnginePlayer):
    """Plays with whichever engine is connected to the seat, and waits for the next one when that is lost."""

    def __init__(self, spec: EngineSpec, seat: RemoteEngineSeat, nursery: trio.Nursery) -> None:
        super().__init__(spec, seat)
        self._seat, self._nursery = seat, nursery
        self._joined = False  # An engine is connected, and knows the game.
        self._dropped = trio.Event()
        self._following = trio.CancelScope()

    async def prepare(self, context: PlayerContext) -> None:
        await self._join(context)
        self._nursery.start_soon(self._follow, context)

    def take_turn(self) -> int:
        return super().take_turn() if self._joined else now_ns()

    def hear(self, side: chess.Color, effect: Effect) -> None:
        if self._joined:
            super().hear(side, effect)

    async def finish(self, outcome: Outcome) -> None:
        self._following.cancel()
        if self.engine is not None and not self._joined:
            self.engine.reusable = False
        await super().finish(outcome)

    def abandon(self) -> None:
        if self.engine is not None:
            self.engine.listener = Listener()
        self._joined = False
        super().abandon()

    def lost(self, cause: str) -> None:
        self.abandon()
        self._dropped.set()

    async def _join(self, context: PlayerContext) -> None:
        """Wait for an engine that can take the game up, and hang up on any that cannot."""
        while True:
            try:
                await super().prepare(context)
                self._joined = True
                return
            except RunError as unfit:
                self._seat.complain(str(unfit))
            except PlayerFailed:
                pass
            self.abandon()

    async def _follow(self, context: PlayerContext) -> None:
        """Replace each engine that is lost, and give the new one its turn if our clock is running."""
        with self._following:
            while True:
                await self._dropped.wait()
                self._dropped = trio.Event()
                await self._join(context)
                if context.game.board.turn == context.side and context.game.turn_started_ns is not None:
                    self.take_turn()

    def limits(self) -> Limits:
        """Give the limits less what this turn has already cost, since an engine may join in the middle of it."""
        limits, game = super().limits(), self._context.game
        if game.board.turn == self._context.side and (spent_ns := game.spent_ns(now_ns())):
            if limits.own is not None:
                limits.own.remaining_ns = max(1, limits.own.remaining_ns - spent_ns)
            if limits.move_time_ns is not None:
                limits.move_time_ns = max(1, limits.move_time_ns - spent_ns)
        return limits
