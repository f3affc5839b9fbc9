"""Gives each member one game at a time, although the lobby and any number of matches may want the member at once.

A game books its members' seats before it is made, and gets all of them together or none, so two games never wait for
each other. A match's game may wait for days until its players come. So that it blocks nobody meanwhile, it gives way
until it has begun: it is cancelled, and books again.

The invariant: a seat belongs to at most one booking, and a game that has begun or is being resumed never gives way.
"""

from collections.abc import Awaitable, Callable, Iterable
from typing import TYPE_CHECKING, TypeVar

import trio

if TYPE_CHECKING:
    from arbiter.server.seats.member import MemberSeat

Result = TypeVar("Result")


class Booking:
    def __init__(self, seats: Iterable["MemberSeat"], *, firm: bool, has_default_time: bool) -> None:
        self.seats = list(seats)
        self._firm, self._has_default_time = firm, has_default_time
        self.granted = trio.Event()
        self.scope = trio.CancelScope()  # It is cancelled to make the game give way.

    @property
    def firm(self) -> bool:
        """Whether the game never gives way: it is a game of the lobby, or it has begun."""
        games = (seat.booked_game for seat in self.seats if seat.booking is self)
        return self._firm or any(game is not None and (game.begun or game.state.outcome is not None) for game in games)

    @property
    def urgency(self) -> int:
        """A game gives way only to one that is more urgent.

        A default time runs only once its game has the seats, so that game goes before one that may wait for ever.
        """
        return 3 if self.firm else 2 if all(seat.online for seat in self.seats) else int(self._has_default_time)


class Bookings:
    def __init__(self) -> None:
        self._waiting: list[Booking] = []

    def request(self, seats: Iterable["MemberSeat"], *, firm: bool, has_default_time: bool = False) -> Booking:
        """Ask for the seats. The booking must be released, whether it was granted or not."""
        self._waiting.append(booking := Booking(seats, firm=firm, has_default_time=has_default_time))
        self.share_out()
        return booking

    def release(self, booking: Booking) -> None:
        if booking.granted.is_set():
            for seat in booking.seats:
                seat.vacate()
        else:
            self._waiting.remove(booking)
        self.share_out()

    async def play(
        self, seats: list["MemberSeat"], game: Callable[[], Awaitable[Result]], *, firm: bool, has_default_time: bool
    ) -> Result:
        """Play a match's game when its members are free, and start it again each time that it has given way."""
        while True:
            booking = self.request(seats, firm=firm, has_default_time=has_default_time)
            try:
                await booking.granted.wait()
                with booking.scope:
                    return await game()
            finally:
                firm = booking.firm
                self.release(booking)

    def is_promised(self, seat: "MemberSeat") -> bool:
        """Whether a firm booking is waiting for the seat."""
        return any(booking.firm and seat in booking.seats for booking in self._waiting)

    def share_out(self) -> None:
        """Grant what can be granted. Call it whenever a member has come or gone."""
        promised: set[MemberSeat] = set()
        for booking in sorted(self._waiting, key=lambda each: -each.urgency):
            if not promised.isdisjoint(booking.seats):
                continue
            holders = [seat.booking for seat in booking.seats if seat.booking is not None]
            if not holders:
                self._waiting.remove(booking)
                for seat in booking.seats:
                    seat.booking = booking
                booking.granted.set()
            elif all(holder.urgency < booking.urgency for holder in holders):
                promised.update(booking.seats)
                for holder in holders:
                    holder.scope.cancel()
            elif booking.firm:
                promised.update(booking.seats)
