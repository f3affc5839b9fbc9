"""A member or a guest, while the daemon runs."""

from typing import TYPE_CHECKING

from arbiter.server.lobby.database import Account
from arbiter.server.lobby.events import LobbyEvent
from arbiter.server.lobby.views import PersonView, Terms
from arbiter.server.seats.member import MemberSeat
from arbiter.server.tokens import Caller

if TYPE_CHECKING:
    from arbiter.server.lobby.tables.table import Table
    from arbiter.server.lobby.visit import Visit


class Person:
    def __init__(self, account: Account, seat: MemberSeat) -> None:
        self.account, self.seat = account, seat
        self.name, self.kind = account.name, account.kind
        self.caller = Caller("member", player=account.name)  # A guest's token has the role of a member too.
        self.visits: list[Visit] = []
        self.table: Table | None = None  # The person's game, while it is running.
        self.rematch: tuple[Person | str, Terms] | None = None  # The last opponent, who may be an engine's name.

    @property
    def revoked(self) -> bool:
        return self.account.token_hash is None

    def hear(self, event: LobbyEvent) -> None:
        for visit in self.visits:
            visit.hear(event)

    def view(self) -> PersonView:
        return PersonView(name=self.name, kind=self.kind, game=None if self.table is None else self.table.number)
