"""The way in to the seats: a protocol finds its client's `Seat` here, and then calls that seat."""

from msgspec.structs import replace

from arbiter.play.plan import engine_spec
from arbiter.server.errors import ErrorCode, Rejected
from arbiter.server.events import views
from arbiter.server.events.match_status import MatchStatus
from arbiter.server.events.store_reader import LAST_ID, StoreReader
from arbiter.server.seats.person import PersonSeat
from arbiter.server.seats.remote_engine import RemoteEngineSeat
from arbiter.server.seats.seat import Seat
from arbiter.server.tokens import Caller
from arbiter.store.queries import Filter, StoreQueries


class SeatService:
    def __init__(self, stores: StoreReader, grace_s: float) -> None:
        self._stores, self._grace_s = stores, grace_s
        self._seats: dict[int, dict[str, Seat]] = {}

    def add_match(self, status: MatchStatus) -> dict[str, Seat]:
        """Make a seat for each person and remote engine of a match, and return them by the player's name."""
        seats = self._seats[status.id] = {}
        for player in status.config.players:
            if player.human:
                seats[player.name] = PersonSeat(status, player.name, self._grace_s)
            elif player.remote:
                # Only a player with a command gets an `EngineSpec`, so the name stands in for one for a moment.
                spec = engine_spec(replace(player, command=player.name), status.config.deadlines)
                assert spec is not None
                seats[player.name] = RemoteEngineSeat(status, replace(spec, command=()), self._grace_s)
        return seats

    async def seat_of(self, caller: Caller) -> Seat:
        """Find the caller's seat. Raises Rejected."""
        if caller.role != "seat":
            raise Rejected(ErrorCode.FORBIDDEN, f"this needs a seat's token, and the token has the role {caller.role}")
        seat = self._seats[caller.match][caller.player]

        def last_game(store: StoreQueries | None) -> views.GameView | None:
            rows = [] if store is None else store.page(Filter(seat.name), LAST_ID, 1)
            record = store.record(rows[0][1].key) if store is not None and rows else None
            return None if record is None else views.finished_game(caller.match, record)

        if seat.game is None and seat.stored_game is None and seat.status.ended:  # The match ended before a restart.
            seat.stored_game = await self._stores.ask(seat.status, last_game)
        return seat
