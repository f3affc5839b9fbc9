"""The members and guests: their names, their secrets, and who of them is online.

The invariant: a name, whatever its case, belongs to one person, and only that person's secrets lead to it. A member's
name is never given to a guest, and a guest's is given to another only when the guest has left and has no game.
"""

import hmac
from collections.abc import Callable, Iterable, Iterator
from functools import partial

import trio
from msgspec import Struct
from msgspec.structs import replace

from arbiter.config.parsing.problems import shown
from arbiter.config.tables.daemon import Daemon
from arbiter.server.connections import Connections
from arbiter.server.errors import ErrorCode, Rejected
from arbiter.server.lobby.database import Account, LobbyDatabase
from arbiter.server.lobby.events import Dismissed
from arbiter.server.lobby.names import ANY_GUEST, guest_name, handle_for
from arbiter.server.lobby.person import Person
from arbiter.server.lobby.views import Credentials, EngineView
from arbiter.server.seats.member import MemberSeat
from arbiter.server.tokens import Caller, TokenRegistry, hashed

GUEST_LINK_S = 600  # A guest with a link keeps the name for this long after leaving, as a page may be reloaded.
_GUEST_ARRIVAL_S = 30  # Any other guest has this long to come online.


class _Hold(Struct):
    """For how long a guest who is not online keeps the name."""

    until: float
    after_leaving_s: float


class People:
    def __init__(
        self,
        settings: Daemon,
        database: LobbyDatabase,
        tokens: TokenRegistry,
        connections: Connections,
        *,
        make_seat: Callable[[str, Callable[[], None]], MemberSeat],
        on_presence: Callable[[Person], None],
    ) -> None:
        """`make_seat` is given a name, and what to call when that person comes or goes."""
        self.guests_allowed, self._most_guests = settings.guests, settings.max_guests
        self.online: dict[Person, None] = {}  # In the order of their coming.
        self.engines: list[EngineView] = []
        self._database, self._tokens, self._connections = database, tokens, connections
        self._make_seat, self._on_presence = make_seat, on_presence
        self._by_name: dict[str, Person] = {}  # The keys are in lower case.
        self._guests: dict[Person, _Hold] = {}
        self._lock = trio.Lock()  # It keeps the file and the memory in step.

    def __iter__(self) -> Iterator[Person]:
        return iter(self._by_name.values())

    async def restore(self, engines: Iterable[str]) -> None:
        """Load the people, and then give each listed engine a handle that nobody has."""
        accounts = await trio.to_thread.run_sync(self._database.accounts)
        if not self.guests_allowed and (guests := [each.id for each in accounts if each.kind == "guest"]):
            await trio.to_thread.run_sync(self._database.remove_guests, guests)
        for account in accounts:
            if account.kind == "member":
                self._add(account)
            elif self.guests_allowed:
                self._guests[self._add(account)] = _Hold(trio.current_time() + GUEST_LINK_S, GUEST_LINK_S)
        for name in engines:
            self.engines.append(EngineView(name, handle_for(name, self._is_taken)))

    def find(self, name: str) -> Person | None:
        return self._by_name.get(name.lower())

    def engine(self, name: str) -> EngineView | None:
        """Find a listed engine by its handle or its name."""
        by_handle = (each for each in self.engines if each.handle.lower() == name.lower())
        by_name = (each for each in self.engines if each.name.lower() == name.lower())
        exact = (each for each in self.engines if each.name == name)
        return next(exact, None) or next(by_handle, None) or next(by_name, None)

    def of(self, caller: Caller) -> Person:
        """Find the holder of a member's or a guest's token. Raises Rejected."""
        if caller.role != "member":
            raise Rejected(
                ErrorCode.FORBIDDEN, f"this needs a member's token, and the token has the role {caller.role}"
            )
        if (person := self.find(caller.player)) is None or person.revoked:
            raise Rejected(ErrorCode.UNAUTHORIZED, "the token was revoked")
        return person

    def removed_guest(self, person: int, name: str) -> Person:
        """Make a guest who was removed in the midst of a game, only for ending it. No name or secret leads to them."""
        return Person(Account(person, name, "guest", None, None), self._make_seat(name, lambda: None))

    def member_seat(self, name: str) -> MemberSeat | None:
        person = self.find(name)
        return person.seat if person is not None and person.kind == "member" else None

    def needs_password(self, name: str) -> bool:
        """Whether the name is a member's, or is still held by a guest."""
        person = self.find(name)
        return person is not None and self._holds_name(person)

    def log_in(self, name: str, password: str) -> Person:
        """Raises Rejected."""
        person, given = self.find(name), hashed(password)
        if person is None or not hmac.compare_digest(person.account.password_hash or b"", given):
            raise Rejected(ErrorCode.UNAUTHORIZED, "the name or the password is wrong")
        return person

    async def invite(self, name: str) -> Credentials:
        """Make a member. Raises Rejected."""
        async with self._lock:
            self._check_not_engine(name)
            with trio.CancelScope(shield=True):
                await self._free_name(name)
                account, credentials = await trio.to_thread.run_sync(self._database.add_person, name, "member")
                self._add(account)
        return credentials

    async def admit_guest(self, name: str | None, *, by_link: bool) -> tuple[Person, Credentials]:
        """Let a guest in, under a made-up name if none is given. Raises Rejected.

        `by_link` says that the guest will use the token, and so may be gone for a while without having left.
        """
        if not self.guests_allowed:
            raise Rejected(ErrorCode.FORBIDDEN, "this server takes no guests; ask its admin for an invitation")
        async with self._lock:
            if name is None or name.lower() == ANY_GUEST:
                name = handle_for(guest_name(), self._is_taken)
            self._check_not_engine(name)
            self._check_not_password(name)
            with trio.CancelScope(shield=True):
                await self._free_name(name)
                if len(self._guests) >= self._most_guests:
                    raise Rejected(ErrorCode.TOO_MANY, f"there are {self._most_guests} guests, which is the limit")
                account, credentials = await trio.to_thread.run_sync(self._database.add_person, name, "guest")
                person = self._add(account)
                first_s, later_s = (GUEST_LINK_S, GUEST_LINK_S) if by_link else (_GUEST_ARRIVAL_S, 0)
                self._guests[person] = _Hold(trio.current_time() + first_s, later_s)
        return person, credentials

    async def revoke(self, name: str) -> str:
        """Make a person's secrets void and end their connections. Returns the name as it is spelled."""
        async with self._lock:
            with trio.CancelScope(shield=True):
                name = await trio.to_thread.run_sync(self._database.revoke, name)
                if (person := self.find(name)) is not None:
                    self._shut_out(person)
        return name

    async def expire(self) -> None:
        """Note who has gone without closing a connection, and forget the guests who no longer hold their names."""
        for person in list(self.online):
            person.seat.expire()
        async with self._lock:
            await self._forget([guest for guest in self._guests if not self._holds_name(guest)])

    def _add(self, account: Account) -> Person:
        if (person := self.find(account.name)) is None:
            seat = self._make_seat(account.name, partial(self._note_presence, account.name))
            person = self._by_name[account.name.lower()] = Person(account, seat)
        person.account = account
        if account.token_hash is not None:
            self._tokens.add_hashed(account.token_hash, person.caller)
        return person

    def _shut_out(self, person: Person) -> None:
        if person.account.token_hash is not None:
            self._tokens.remove(person.account.token_hash)
        person.account = replace(person.account, token_hash=None, password_hash=None)
        person.hear(Dismissed("Your invitation was revoked."))
        for visit in list(person.visits):
            visit.close()
        self._connections.drop_all(person.caller)
        person.seat.dismiss()
        if self._guests.pop(person, None) is not None:
            del self._by_name[person.name.lower()]

    async def _free_name(self, name: str) -> None:
        if (person := self.find(name)) is not None and not self._holds_name(person):
            await self._forget([person])

    async def _forget(self, guests: list[Person]) -> None:
        for guest in guests:  # This comes first, or a guest could come back while the row is being deleted.
            self._shut_out(guest)
        if guests:
            await trio.to_thread.run_sync(self._database.remove_guests, [guest.account.id for guest in guests])

    def _holds_name(self, person: Person) -> bool:
        hold, seat = self._guests.get(person), person.seat
        return hold is None or seat.online or seat.busy or seat.concluding or trio.current_time() < hold.until

    def _note_presence(self, name: str) -> None:
        if (person := self.find(name)) is None:
            return
        if person.seat.online:
            self.online[person] = None
        else:
            self.online.pop(person, None)
            if (hold := self._guests.get(person)) is not None:
                hold.until = trio.current_time() + hold.after_leaving_s
        self._on_presence(person)

    def _is_taken(self, name: str) -> bool:
        return self.find(name) is not None or any(each.handle.lower() == name.lower() for each in self.engines)

    def _check_not_password(self, name: str) -> None:
        """A password has the form of a name. If it was typed in the wrong place, everybody would be shown it."""
        given = hashed(name)
        if any(person.account.password_hash == given for person in self):
            raise Rejected(ErrorCode.BAD_REQUEST, "that is a password; give your name first")

    def _check_not_engine(self, name: str) -> None:
        if self.find(name) is None and self.engine(name) is not None:
            raise Rejected(ErrorCode.CONFLICT, f"{shown(name)} is the name of an engine here; choose another")
