"""The seat of an engine on another machine."""

import chess
import trio
from msgspec.structs import replace

from arbiter.engines.engine import Engine, Listener, send_init
from arbiter.engines.errors import EngineError, EngineGone
from arbiter.engines.launcher import driver_for
from arbiter.engines.spec import EngineSpec, Limits
from arbiter.engines.timing import now_ns
from arbiter.engines.transport.lines import LineConnection
from arbiter.engines.transport.stream import OnData, OnLoss, Transport
from arbiter.errors import RunError
from arbiter.play.engine_player import EnginePlayer
from arbiter.play.events import ProtocolLine
from arbiter.play.player import Player, PlayerContext, PlayerFailed
from arbiter.protocol.seat import Dialect, Refused
from arbiter.rules import actions
from arbiter.rules.actions import Effect
from arbiter.rules.outcome import Ending, Outcome
from arbiter.server.events.match_status import MatchStatus
from arbiter.server.seats.seat import Seat


class _CuttableTransport:
    """A link whose listener can be told at once that we hang up."""

    def __init__(self, link: Transport) -> None:
        self._link = link
        self._on_loss: OnLoss = lambda _cause: None
        self.send, self.drain, self.close_input, self.aclose = link.send, link.drain, link.close_input, link.aclose

    def listen(self, on_data: OnData, on_loss: OnLoss) -> None:
        self._on_loss = on_loss
        self._link.listen(on_data, on_loss)

    def cut(self) -> None:
        self._on_loss("was disconnected")


class RemoteEngineSeat(Seat):
    """Also the source of its player's engines: each connection is one, and to hang up asks for a fresh one."""

    kind, role = "remote", "engine"

    def __init__(self, status: MatchStatus, spec: EngineSpec) -> None:
        super().__init__(status, spec.name)
        self._spec = spec
        self._engine: Engine | None = None
        self._complaint: str | None = None

    def player(self, nursery: trio.Nursery) -> Player:
        return RemotePlayer(self._spec, self, nursery)

    def give_up(self, player: Player) -> None:
        assert isinstance(player, RemotePlayer)
        player.give_up()

    async def talk(self, link: Transport, nursery: trio.Nursery, protocol: Dialect) -> None:
        line = _CuttableTransport(link)
        connection = LineConnection(line, nursery, self._tap if self.status.config.log.traffic else None)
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
            line.cut()

    def parting_line(self, *, replaced: bool) -> str:
        return "quit"

    def turned_away(self) -> Refused | None:
        if self.status.ended:
            return self.match_over()
        complaint, self._complaint = self._complaint, None
        return None if complaint is None else Refused(409, complaint)

    def complain(self, message: str) -> None:
        """Neither protocol can tell an engine's owner what is wrong, so the next greeting is answered with it."""
        self._complaint = message
        self.status.warned("seat", message)

    def take_idle(self, spec: EngineSpec) -> Engine | None:
        return None

    async def start(self, spec: EngineSpec) -> Engine:
        await self.changes.until(lambda: self._engine is not None and self._engine.connection.loss is None)
        assert self._engine is not None
        return self._engine

    async def release(self, engine: Engine, *, hurry: bool = False) -> None:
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
    """Losing the engine loses no game: the next one to connect is told the moves, and plays on."""

    _seated_at: PlayerContext

    def __init__(self, spec: EngineSpec, seat: RemoteEngineSeat, nursery: trio.Nursery) -> None:
        super().__init__(spec, seat)
        self._seat, self._nursery = seat, nursery
        self._joined = False  # An engine is connected, and knows the game.
        self._dropped = trio.Event()
        self._following = trio.CancelScope()

    async def prepare(self, context: PlayerContext) -> None:
        self._seated_at = context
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

    def give_up(self) -> None:
        self._seated_at.inbox.act(self._seated_at.side, actions.Forfeit(Ending.DISCONNECT), now_ns())

    async def _join(self, context: PlayerContext) -> None:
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
        with self._following:
            while True:
                await self._dropped.wait()
                self._dropped = trio.Event()
                await self._join(context)
                if context.game.board.turn == context.side and context.game.turn_started_ns is not None:
                    self.take_turn()

    def limits(self) -> Limits:
        """Less what this turn has already cost."""
        limits, game = super().limits(), self._seated_at.game
        if game.board.turn == self._seated_at.side and (spent_ns := game.spent_ns(now_ns())):
            if limits.own is not None:
                limits.own.remaining_ns = max(1, limits.own.remaining_ns - spent_ns)
            if limits.move_time_ns is not None:
                limits.move_time_ns = max(1, limits.move_time_ns - spent_ns)
        return limits
