"""PyChess's second connection, on a server that takes no guests.

For any host but localhost, PyChess logs in once more, as `guest`, to follow the lists of players and games. If that is
refused, it follows them on its first connection, where two of its handlers then compete for the line that ends a game.
Which of them wins is decided by chance at each login, and with the wrong one the player never sees a game end.

So when a member's client says that it is PyChess, one `guest` from the same address is let in for a short while. That
connection is no person: it is sent the lists, its commands are ignored, and it ends with the member's own.
"""

import trio
from msgspec import Struct

from arbiter.protocol.ics.commands import Command, Plain, Verb
from arbiter.server.lobby.person import Person

WITHIN_S = 10


class FirstConnection(Struct, frozen=True):
    person: Person
    address: str
    ended: trio.Event


class SecondConnections:
    def __init__(self) -> None:
        self._expected: dict[FirstConnection, float] = {}  # The values are the times until which one may come.

    def expect(self, first: FirstConnection) -> None:
        self._expected.setdefault(first, trio.current_time() + WITHIN_S)

    def take(self, address: str) -> FirstConnection | None:
        """Find the connection that a guest from this address belongs to. Each is found only once."""
        for first, until in self._expected.items():
            if first.address == address and trio.current_time() < until:
                self._expected[first] = 0
                return first
        return None

    def end(self, first: FirstConnection) -> None:
        self._expected.pop(first, None)
        first.ended.set()


def names_pychess(command: Command) -> bool:
    return isinstance(command, Plain) and command.verb is Verb.SET and command.words[:2] == ("interface", "PyChess")
