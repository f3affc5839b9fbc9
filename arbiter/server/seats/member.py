"""The one lasting seat of a member or a guest, at which games of the lobby and of matches follow each other."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import trio

from arbiter.rules.variant import VARIANTS
from arbiter.server.events.match_status import MatchStatus
from arbiter.server.seats.bookings import Booking, Bookings
from arbiter.server.seats.game import SeatedGame
from arbiter.server.seats.person import PersonSeat

LINGER_S = 60  # A person with no open connection counts as online for this long after a request.


class MemberSeat(PersonSeat):
    """Its `status` is the lobby's, which never ends. The match of the present game is `game.status`."""

    def __init__(
        self,
        status: MatchStatus,
        name: str,
        grace_s: float,
        bookings: Bookings,
        *,
        on_game: Callable[[SeatedGame], None],
        on_presence: Callable[[], None],
    ) -> None:
        super().__init__(status, name, grace_s)
        self.online = False
        self.booking: Booking | None = None
        self.booked_game: SeatedGame | None = None  # It is `game`, from when that joins until its booking ends.
        self._bookings, self._on_game, self._on_presence = bookings, on_game, on_presence
        self._always_ready = 0  # So many clients, which are those of ICS, have no way to say that they are ready.
        self._lingers_until = 0.0
        self._was_ready_for: SeatedGame | None = None  # A game that gave way while the person was ready for it.

    @property
    def busy(self) -> bool:
        """Whether the person has a game to finish before another can be made."""
        booking, game = self.booking, self.game
        if booking is not None and booking.firm and not self.concluding:
            return True
        return (game is not None and game.running) or self._bookings.is_promised(self)

    @property
    def concluding(self) -> bool:
        """Whether the present game has its result, which is still being saved."""
        return self.booked_game is not None and self.booked_game.state.outcome is not None

    @property
    def only_by_ics(self) -> bool:
        """Whether all the person's connections are of ICS, which cannot show a variant with rules of its own."""
        return 0 < self._always_ready == self._clients

    @contextmanager
    def attended(self, *, always_ready: bool) -> Iterator[None]:
        """Count a client of the lobby as present while the block lasts."""
        self._always_ready += always_ready
        try:
            with self._present():
                self.heard_from()
                yield
        finally:
            self._always_ready -= always_ready

    def heard_from(self) -> None:
        self._lingers_until = trio.current_time() + LINGER_S
        self._set_online(True)
        super().heard_from()
        self._skip_ready()

    def expire(self) -> None:
        """Go offline if the last request is too long ago, and no connection is open."""
        if not self._clients and trio.current_time() >= self._lingers_until:
            self._set_online(False)

    def dismiss(self) -> None:
        """Count the person as gone, since their connections are being closed."""
        if self.away_since is None:
            self._set_away(trio.current_time())

    def join(self, game: SeatedGame) -> None:
        self.booked_game = game
        super().join(game)
        before, self._was_ready_for = self._was_ready_for, None
        if before is not None and before.status is game.status and before.live.spec.key == game.live.spec.key:
            self.declare_ready()
        self._skip_ready()
        self._on_game(game)

    def vacate(self) -> None:
        """End the booking. Being ready for a game that gave way counts only if that same game comes next."""
        if self.booked_game is not None and not self.booked_game.begun:
            self._was_ready_for = self.booked_game if self.declared_ready else None
            self.declared_ready = False
        self.booking = self.booked_game = None
        self.changes.announce()

    def _skip_ready(self) -> None:
        """Be ready unasked for a game that the person has agreed to in the lobby, or if a client has no Ready."""
        if (game := self.game) is None or not game.waiting:
            return
        # The clocks must not start for a client that cannot show the game.
        by_client = self._always_ready and not VARIANTS[game.state.rules.variant].own_rules
        if by_client or (game.status is self.status and (self.online or not game.resumed)):
            self.declare_ready()

    def _set_away(self, since: float | None) -> None:
        super()._set_away(since)
        self._set_online(since is None)

    def _set_online(self, online: bool) -> None:
        if online == self.online:
            return
        self.online = online
        if not online:
            self._heard_from = self.declared_ready = False
            self._was_ready_for = None
            game, booking = self.booked_game, self.booking
            if game is not None and game.waiting and booking is not None and not booking.firm:
                booking.scope.cancel()  # The referee may have the person as ready, and must not start without them.
        self._bookings.share_out()
        self._on_presence()
