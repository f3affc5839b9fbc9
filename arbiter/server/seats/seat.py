"""A seat: one player of one match, whose clients come and go.

A seat outlasts its connections and its games. A client uses it in one of two ways, and a person may use both at once:
it calls `act` and reads `view`, waiting on `changes` for the next one; or it speaks UCI or XBoard through `connect`.

The invariants: `changes.count` grows whenever the view may differ, and `act` returns only when what it did is on disk.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

import trio

from arbiter.engines.transport.stream import Transport
from arbiter.play.events import OnEvent, ignore
from arbiter.play.player import Player
from arbiter.protocol import ProtocolName
from arbiter.protocol.seat import Role
from arbiter.rules import actions
from arbiter.rules.actions import Effect, Refusal, RefusalReason
from arbiter.rules.outcome import Ending
from arbiter.server.errors import ErrorCode, Rejected
from arbiter.server.events.match_status import MatchStatus
from arbiter.server.events.views import GameView, outcome_view
from arbiter.server.seats.actions import Ready, SeatAction
from arbiter.server.seats.game import SeatedGame
from arbiter.server.seats.view import SeatView
from arbiter.server.stored import LOBBY, now_ms
from arbiter.waiting import Changes

MATCH_ENDINGS = {"finished": "is finished", "cancelled": "was cancelled", "failed": "failed"}


class Seat(ABC):
    kind: str  # As the API names it.
    role: Role  # What a client must be in order to `connect`.

    def __init__(self, status: MatchStatus, name: str, grace_s: float) -> None:
        self.status, self.name = status, name
        self.grace_s = grace_s  # For how long the player may be away during a game.
        self.game: SeatedGame | None = None  # The present game, or the last one.
        self.previous: SeatedGame | None = None  # The last finished game before `game`.
        self.stored_game: GameView | None = None  # The last game of a match that ended before a restart.
        self.away_since: float | None = None  # When the last client left.
        self.declared_ready = False  # The person is ready for the game that waits, or else for the next one.
        self.on_traffic: OnEvent = ignore
        self.changes = Changes(now_ms())  # Counting on from the time means that no version recurs after a restart.
        self.presence = Changes()  # Unlike `changes`, it is announced only when `away_since` is set.
        self._clients = 0
        self._connection: trio.CancelScope | None = None

    # For clients

    def view(self) -> SeatView:
        status, game = self.status, self.game
        view = SeatView(
            version=self.changes.count,
            match=status.id,
            match_state=status.state,
            player=self.name,
            kind=self.kind,
            phase="over" if status.ended else "idle",
            connected=self._connection is not None,
            allow_undo=status.config.rules.allow_undo,
            ready=self.declared_ready,
            failure=None if game is None else game.failure,
        )
        if game is not None and game.suspended:
            # In the lobby, the game before may have had another opponent, and would be taken for the one that failed.
            game = None if game.failure and game.status.id == LOBBY else self.previous
        if game is None:
            if self.stored_game is not None:
                view.set_game(self.stored_game, self.stored_game.white == self.name)
            return view
        side = game.side_of(self)
        if game.status is not status:  # A member's seat serves many matches.
            view.match, view.match_state = game.status.id, game.status.state
        view.allow_undo = game.state.rules.allow_undo
        if game.waiting or game.running:
            opponent = game.seats.get(not side)
            view.phase = "playing" if game.running else "waiting"
            view.can_abort = game.status.id == LOBBY and not game.state.both_have_moved()
            view.ready |= game.ready[side]
            view.opponent_ready = opponent is None or game.ready[not side]
            view.opponent_away = opponent is not None and opponent.away_since is not None
            view.waits_for_slot = game.waits_for_slot
        if game.waiting and self.previous is not None:
            view.previous = outcome_view(self.previous.state.outcome)
            if self.previous.status is game.status and game.status.id != LOBBY:
                view.set_previous_game(self.previous.live.game(), self.previous.side_of(self))
        view.set_game(game.live.game(), side)
        view.set_choices(game.state, side)
        return view

    def check_allowed(self, action: SeatAction) -> None:
        """Check that the seat may take this kind of action at all, whatever the state of its game. Raises Rejected."""
        if self.role == "engine" and not isinstance(action, actions.Resign):
            raise Rejected(ErrorCode.FORBIDDEN, "an engine plays over its connection; here it can only resign")
        if self.status.ended:
            raise Rejected(RefusalReason.GAME_OVER, "the match is over")
        if isinstance(action, actions.CallOff) and (self.game or self).status.id != LOBBY:
            raise Rejected(ErrorCode.NOT_FOUND, "only a game of the lobby can be aborted, and this is a match's")

    async def act(self, action: SeatAction, ply: int | None = None, game_name: str | None = None) -> Effect:
        """Take an action, and wait until it is saved. Raises Rejected.

        `ply` is the number of half-moves that the client has seen. It keeps a repeated request from counting twice.
        `game_name`, as "MATCH/ID", is the game that the client has seen. It keeps a late request out of the next game.
        """
        self.check_allowed(action)
        if isinstance(action, Ready):
            self._check_game(game_name)
            self.declare_ready()
        if self.game is not None:
            await self.game.let_begin()
        if isinstance(action, Ready):
            return Effect.NOTHING
        if (game := self.game) is None or game.suspended:
            raise Rejected(RefusalReason.NOT_STARTED, "you have no game just now")
        self._check_game(game_name)
        if ply not in (None, plies := len(game.state.plies)) and game.state.outcome is None:
            raise Rejected(RefusalReason.NOT_YOUR_TURN, f"{plies} half-moves have been played, not {ply}")
        if game.waiting and not isinstance(action, actions.Resign | actions.CallOff):
            raise Rejected(RefusalReason.NOT_STARTED, "the game begins when both players are ready")
        if isinstance(answer := game.act(game.side_of(self), action), Refusal):
            raise Rejected(answer.reason, answer.message)
        if not await game.until_saved():
            raise Rejected(ErrorCode.UNAVAILABLE, "the game could not be saved")
        return answer

    def _check_game(self, name: str | None) -> None:
        game = self.game
        if name is not None and (game is None or name != game.name or game.state.outcome is not None):
            raise Rejected(RefusalReason.GAME_OVER, "that game is over")

    def declare_ready(self) -> None:
        """Note that the player is ready. During a game it means nothing, and does not carry over to the next."""
        if not self.declared_ready and not (self.game is not None and self.game.running):
            self.declared_ready = True
            self.changes.announce()

    def heard_from(self) -> None:  # noqa: B027
        """Note a request with the seat's token. It shows that a person is there, but says nothing of an engine."""

    def following(self) -> AbstractContextManager[None]:
        """Note that a client follows the views while the block lasts. A person counts as away after the last one."""
        return nullcontext()

    def admit(self, role: Role) -> None:
        """Check that a client may `connect` now. Raises Rejected."""
        if role != self.role:
            raise Rejected(ErrorCode.FORBIDDEN, f"this seat is for {'a person' if self.role == 'gui' else 'an engine'}")

    async def connect(self, transport: Transport, nursery: trio.Nursery, protocol: ProtocolName) -> Rejected | None:
        """Talk UCI or XBoard to a client until it leaves or is sent away. Returns why it must not come back, if so.

        The newest connection gets the seat, since the one before may be dead without our knowing.
        """
        if self._connection is not None:
            self._connection.cancel()
        self._connection = connection = trio.CancelScope()
        try:
            with connection, self._present():
                await self._talk(transport, nursery, protocol)
        finally:
            if self._connection is connection:
                self._connection = None
        if connection.cancel_called:
            return Rejected(ErrorCode.CONFLICT, "another GUI has taken the seat")
        return self._match_over() if self.status.ended else None

    # For the seat's games

    @abstractmethod
    def player(self, nursery: trio.Nursery) -> Player:
        """Give the referee's player for one game. The nursery outlasts that game."""

    def join(self, game: SeatedGame) -> None:
        """Make a game the present one."""
        if self.game is not None and self.game.state.outcome is not None:
            self.previous = self.game
        self.game = game
        self.changes.announce()
        game.status.changes.announce()

    def give_up(self) -> None:
        """Forfeit the present game, as the player has been away for longer than the grace time."""
        assert self.game is not None
        self.game.act(self.game.side_of(self), actions.Forfeit(Ending.DISCONNECT))

    @abstractmethod
    async def _talk(self, transport: Transport, nursery: trio.Nursery, protocol: ProtocolName) -> None:
        """Talk to a client until the connection is lost or no longer wanted."""

    def _match_over(self) -> Rejected:
        return Rejected(ErrorCode.GONE, f"the match {MATCH_ENDINGS[self.status.state]}")

    @contextmanager
    def _present(self) -> Iterator[None]:
        """Count a client as present while the block lasts."""
        self._clients += 1
        self._set_away(None)
        try:
            yield
        finally:
            self._clients -= 1
            self._set_away(None if self._clients else trio.current_time())

    def _set_away(self, since: float | None) -> None:
        self.away_since = since
        self.presence.announce()
        for seat in (self,) if self.game is None else self.game.seats.values():  # The opponent's view shows it too.
            seat.changes.announce()
