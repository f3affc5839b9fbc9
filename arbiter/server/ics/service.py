"""Takes an ICS connection from its login to its end, within the limits on connections and on the rate of commands."""

import trio

from arbiter.config.tables.daemon import Daemon
from arbiter.protocol.ics import framing
from arbiter.protocol.ics.commands import Answered, Command, Match, Plain, Seek, Verb, parse
from arbiter.protocol.ics.messages import remark
from arbiter.server.connections import Connections
from arbiter.server.errors import Rejected
from arbiter.server.ics import lists
from arbiter.server.ics.client import Client, Hangup
from arbiter.server.ics.login import log_in
from arbiter.server.ics.notifier import Notifier
from arbiter.server.ics.second_connection import FirstConnection, SecondConnections, names_pychess
from arbiter.server.ics.session import Session
from arbiter.server.listener import ClientStream
from arbiter.server.lobby.lobby import Lobby
from arbiter.server.lobby.person import Person
from arbiter.server.rate_limiter import RateLimiter

COMMANDS_PER_S = 50
COSTLY_PER_S = 4  # This is for commands whose work grows with the lobby or with a game's length.
SETUP_S = 1  # A client has this long to set its variables before it is told of games and offers.
_LAST_LINES_S = 2
_COSTLY = (Verb.GAMES, Verb.WHO, Verb.SOUGHT, Verb.MOVES, Verb.REMATCH)


class IcsService:
    def __init__(self, lobby: Lobby, connections: Connections, settings: Daemon) -> None:
        self._lobby, self._connections = lobby, connections
        self._new_guests, self._second_connections = RateLimiter(settings.max_requests), SecondConnections()
        self._commands, self._costly = RateLimiter(COMMANDS_PER_S), RateLimiter(COSTLY_PER_S)

    async def serve(self, stream: ClientStream) -> None:
        client = Client(stream)

        async def send_until_closed() -> None:
            await client.keep_sending()
            nursery.cancel_scope.cancel()

        async with trio.open_nursery() as nursery:
            nursery.start_soon(send_until_closed)
            try:
                who = await log_in(client, self._lobby.people, self._new_guests, self._second_connections)
                if isinstance(who, FirstConnection):
                    with self._connections.claim(stream, who.person.caller):
                        await self._serve_lists(client, who, nursery)
                else:
                    first = FirstConnection(who, stream.address, trio.Event())
                    with self._connections.claim(stream, who.caller):
                        try:
                            await self._serve_person(client, first, nursery)
                        finally:
                            self._second_connections.end(first)
            except Hangup as hangup:
                client.close(*hangup.args)
            except Rejected as rejected:
                client.close(remark(str(rejected)))
            nursery.cancel_scope.relative_deadline = _LAST_LINES_S

    async def _serve_lists(self, client: Client, first: FirstConnection, nursery: trio.Nursery) -> None:
        async def close_with_first() -> None:
            await first.ended.wait()
            client.close()

        client.tell("**** Starting FICS session as guest(U) ****")
        client.switches.update(lists.SWITCHES, ["pin"])
        nursery.start_soon(close_with_first)
        nursery.start_soon(lists.keep_lists, client, self._lobby, first.person.name)
        while True:
            await client.read_line()
            await self._commands.until_admitted((first.person.caller, "lists"))  # The member's own turns are not used.

    async def _serve_person(self, client: Client, first: FirstConnection, nursery: trio.Nursery) -> None:
        person = first.person
        notifier = Notifier(client, person.name)

        async def start_after_setup() -> None:
            await trio.sleep(SETUP_S)
            notifier.start()

        with self._lobby.visit(person, notifier.hear, always_ready=True) as visit:
            title = "(U)" if person.kind == "guest" else ""
            client.tell(
                f"**** Starting FICS session as {person.name}{title} ****", "", 'For the commands, type "help".'
            )
            session = Session(client, self._lobby, visit, notifier)
            nursery.start_soon(start_after_setup)
            keeps_lists = False
            while True:
                request = parse(await client.read_line(), block_mode="block" in client.switches)
                await self._wait_for_turn(person, request.command)
                if names_pychess(request.command):
                    self._second_connections.expect(first)
                if not _is_setup(request.command):
                    notifier.start()
                with client.answering():
                    lines = await session.run(request.command)
                    number = request.number
                    client.send(framing.output(lines) if number is None else framing.block(number, request.code, lines))
                if not keeps_lists and not client.switches.isdisjoint(lists.SWITCHES):
                    keeps_lists = True
                    nursery.start_soon(lists.keep_lists, client, self._lobby, person.name)

    async def _wait_for_turn(self, person: Person, command: Command) -> None:
        """Slow a person down to the allowed rates. To refuse a command might lose a move."""
        await self._commands.until_admitted(person.caller)
        if _is_costly(command):
            await self._costly.until_admitted(person.caller)


def _is_setup(command: Command) -> bool:
    """Whether more variables may follow. Clients send `iset lock` when they have set them all."""
    if isinstance(command, Plain):
        return command.verb in (Verb.SET, Verb.ISET) and command.words[:1] != ("lock",)
    return isinstance(command, Answered)


def _is_costly(command: Command) -> bool:
    if isinstance(command, Plain):
        return command.verb in _COSTLY or "seekinfo" in map(str.lower, command.words)
    return isinstance(command, Match | Seek)
