"""The way in to the seats: a protocol finds its client's `Seat` here, and then calls that seat."""

from collections.abc import Awaitable, Callable
from typing import Protocol

from msgspec.structs import replace

from arbiter.config.parsing.problems import shown
from arbiter.config.tables.model import Config
from arbiter.play.plan import engine_spec
from arbiter.play.record import GameRecord
from arbiter.server.errors import ErrorCode, Rejected
from arbiter.server.events import views
from arbiter.server.events.match_status import MatchStatus
from arbiter.server.events.store_reader import LAST_ID, StoreReader
from arbiter.server.seats.bookings import Bookings
from arbiter.server.seats.game import SeatedGame
from arbiter.server.seats.member import MemberSeat
from arbiter.server.seats.person import PersonSeat
from arbiter.server.seats.remote_engine import RemoteEngineSeat
from arbiter.server.seats.seat import Seat
from arbiter.server.tokens import Caller
from arbiter.store.queries import Filter, StoreQueries


class Members(Protocol):
    """What matches need of the lobby."""

    def seat_of(self, caller: Caller) -> MemberSeat:
        """Find the seat of a member's or a guest's token. Raises Rejected."""

    def member_seat(self, name: str) -> MemberSeat | None:
        """Find a member's seat. A guest has none here."""

    async def remember(self, game: SeatedGame, record: GameRecord) -> None:
        """Put a match's game among its members' past games."""


class SeatService:
    members: Members  # The lobby is made after this service, which it uses too.
    load_match: Callable[[int], Awaitable[None]]  # The queue sets it. It has an ended match added again.

    def __init__(self, stores: StoreReader, grace_s: float) -> None:
        self._stores, self._grace_s = stores, grace_s
        self._seats: dict[int, dict[str, Seat]] = {}
        self.bookings = Bookings()

    def check_members(self, config: Config) -> None:
        """Check that each `member` of a config has been invited, and is named only once. Raises Rejected."""
        seen = set()
        for name in (player.member for player in config.without_withdrawn().players if player.member is not None):
            if (seat := self.members.member_seat(name)) is None:
                raise Rejected(
                    ErrorCode.BAD_CONFIG, f"no member is called {shown(name)}; make one with `arbiter invite`"
                )
            if seat in seen:
                raise Rejected(ErrorCode.BAD_CONFIG, f"two players are the member {seat.name}; keep one")
            seen.add(seat)

    def add_match(self, status: MatchStatus) -> dict[str, Seat]:
        """Make a seat for each person and remote engine of a match, and return them by the player's name."""
        seats = self._seats[status.id] = {}
        for player in status.config.without_withdrawn().players:
            if player.member is not None:
                seat = self.members.member_seat(player.member)
                assert seat is not None  # It was checked at submission, and a member is never deleted.
                seats[player.name] = seat
            elif player.human:
                seats[player.name] = PersonSeat(status, player.name, self._grace_s)
            elif player.remote:
                # Only a player with a command gets an `EngineSpec`, so the name stands in for one for a moment.
                spec = engine_spec(replace(player, command=player.name), status.config.deadlines)
                assert spec is not None
                seats[player.name] = RemoteEngineSeat(status, replace(spec, command=()), self._grace_s)
        return seats

    def remove_match(self, number: int) -> None:
        del self._seats[number]

    async def seat_of(self, caller: Caller) -> Seat:
        """Find the caller's seat. Raises Rejected."""
        if caller.role == "member":
            return self.members.seat_of(caller)
        if caller.role != "seat":
            raise Rejected(ErrorCode.FORBIDDEN, f"this needs a seat's token, and the token has the role {caller.role}")
        if caller.match not in self._seats:
            await self.load_match(caller.match)
        seat = self._seats[caller.match][caller.player]

        def last_game(store: StoreQueries | None) -> views.GameView | None:
            rows = [] if store is None else store.page(Filter(seat.name), LAST_ID, 1)
            record = store.record(rows[0][1].key) if store is not None and rows else None
            return None if record is None else views.finished_game(caller.match, record)

        if seat.game is None and seat.stored_game is None and seat.status.ended:  # The match ended before a restart.
            seat.stored_game = await self._stores.ask(seat.status, last_game)
        return seat
