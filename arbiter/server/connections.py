"""The daemon's limit on open connections, shared out so that no client can use up what the others need.

A client must be let in before it can say who it is. So every connection is accepted, and starts as unclaimed. When too
many are open, the oldest unclaimed one of the address that has most of them is closed. A flood of silent connections
therefore only displaces itself.

Once a protocol has checked a token, it claims the connection for that caller, for as long as it serves it. When all
places are claimed, a caller takes one from whoever has at least two more, and is refused only if nobody has. The
admin's claims are counted apart.

The invariant: a caller's only connection is never closed to make room. This module knows no protocol, so that every
port of a daemon can share one `Connections`.
"""

import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from arbiter.server.errors import ErrorCode, Rejected
from arbiter.server.tokens import TOKEN_ROLES, Caller

MOST_PER_PLAYER = 32  # A role's token is shared by many people, so only a player's token has this limit.
MOST_SPARE = 256  # So many connections may be open beyond the limit, while they have yet to say who they are.
_FULL = "the daemon has too many connections"


class Connection(Protocol):
    @property
    def address(self) -> str:
        """The client's network address, without its port."""

    def drop(self) -> None:
        """Close the connection at once."""


class TooManyConnections(Rejected):
    def __init__(self, message: str) -> None:
        super().__init__(ErrorCode.TOO_MANY, message)


class Connections:
    def __init__(self, wanted: int) -> None:
        """The limit is lower than `wanted` if the process may not open that many files."""
        files = _files_for_connections()
        self._spare = min(MOST_SPARE, files // 4)
        self.limit = min(wanted, files - self._spare)
        self._open: dict[Connection, int] = {}  # The value counts its claims. HTTP/2 can make several at once.
        self._unclaimed: dict[str, dict[Connection, None]] = {}  # By address, with the oldest first.
        self._claims: dict[Caller, list[Connection]] = {}  # The admin's are not in here.
        self._claimed = self._claimed_by_admin = 0

    def __len__(self) -> int:
        return len(self._open)

    @contextmanager
    def accept(self, connection: Connection) -> Iterator[None]:
        """Count a new connection while the block lasts, and close it afterwards."""
        if len(self._open) >= self.limit + self._spare + self._claimed_by_admin:
            busiest = max(self._unclaimed.values(), key=len)
            self._drop(next(iter(busiest)))
        self._open[connection] = 0
        self._note_unclaimed(connection)
        try:
            yield
        finally:
            self._drop(connection)

    @contextmanager
    def claim(self, connection: Connection, caller: Caller, *, watching: bool = False) -> Iterator[None]:
        """Count a connection as the caller's while the block lasts. Raises TooManyConnections.

        `watching` says that the caller only follows events. Nothing else is ever refused to the admin.
        """
        is_admin = caller.role == "admin"
        if connection not in self._open or (is_admin and watching and self._claimed_by_admin >= self.limit):
            raise TooManyConnections(_FULL)
        if is_admin:
            self._claimed_by_admin += 1
        else:
            self._make_room(connection, caller)
            self._claims.setdefault(caller, []).append(connection)
            self._claimed += 1
        self._count_claims(connection, +1)
        try:
            yield
        finally:
            if is_admin:
                self._claimed_by_admin -= 1
            else:
                self._release(connection, caller)
            self._count_claims(connection, -1)

    def drop_all(self, caller: Caller) -> None:
        """Close every connection that is claimed for a caller."""
        for connection in list(self._claims.get(caller, ())):
            self._drop(connection)

    def _make_room(self, connection: Connection, caller: Caller) -> None:
        own = self._claims.get(caller, [])
        if caller.role not in TOKEN_ROLES and len(own) >= MOST_PER_PLAYER:
            raise TooManyConnections(f"this token has too many connections; the limit is {MOST_PER_PLAYER}")
        if self._claimed < self.limit:
            return
        giver, held = max(self._claims.items(), key=lambda item: len(item[1]))
        if len(held) < len(own) + 2:
            giver, held = caller, own  # Those who share a token are told apart by their addresses, in the same way.
        counts = Counter(each.address for each in held)
        busiest = max(counts, key=counts.__getitem__, default="")
        if giver == caller and counts[busiest] < counts[connection.address] + 2:
            raise TooManyConnections(_FULL)
        # The newest goes, since a player's oldest connection is most likely the one that carries the game.
        newest = next(each for each in reversed(held) if each.address == busiest)
        self._release(newest, giver)
        self._drop(newest)

    def _release(self, connection: Connection, caller: Caller) -> None:
        held = self._claims.get(caller, [])
        if connection in held:  # It is gone already if it was closed to make room.
            held.remove(connection)
            self._claimed -= 1
            if not held:
                del self._claims[caller]

    def _count_claims(self, connection: Connection, change: int) -> None:
        if connection in self._open:
            self._open[connection] += change
            self._note_unclaimed(connection)

    def _note_unclaimed(self, connection: Connection) -> None:
        """Put the connection among the unclaimed ones or take it out, as it now stands."""
        unclaimed = self._unclaimed.setdefault(connection.address, {})
        unclaimed.pop(connection, None)
        if self._open.get(connection) == 0:
            unclaimed[connection] = None
        elif not unclaimed:
            del self._unclaimed[connection.address]

    def _drop(self, connection: Connection) -> None:
        self._open.pop(connection, None)
        self._note_unclaimed(connection)
        connection.drop()


def _files_for_connections() -> int:
    """Give three quarters of the files that the process may open. The rest are for engines and stores."""
    if sys.platform != "win32":
        import resource

        if (most := resource.getrlimit(resource.RLIMIT_NOFILE)[0]) != resource.RLIM_INFINITY:
            return most * 3 // 4
    return sys.maxsize
