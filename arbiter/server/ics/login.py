"""The dialogue that tells who a client is.

Wrong passwords are counted by connection, and never by name or address, so that nobody can lock a member out. That is
safe because the daemon makes the passwords, and they are too long to guess.
"""

import trio

from arbiter.protocol.ics import framing
from arbiter.protocol.ics.messages import remark
from arbiter.server.errors import ErrorCode, Rejected
from arbiter.server.ics.client import Client, Hangup
from arbiter.server.ics.second_connection import FirstConnection, SecondConnections
from arbiter.server.lobby.names import check_name
from arbiter.server.lobby.people import People
from arbiter.server.lobby.person import Person
from arbiter.server.rate_limiter import RateLimiter

LOGIN_S = 120
MOST_TRIES = 3
PAUSE_S = 1  # A client waits this long after each try that fails.
_ANY_GUEST = ("guest", "g")
# PyChess knows these words, and tells its user that there are no guests.
_NO_GUESTS = "Sorry, guest connections have been prevented. Ask the server's admin for an invitation."


async def log_in(
    client: Client, people: People, new_guests: RateLimiter, second_connections: SecondConnections
) -> Person | FirstConnection:
    """Greet a client, and find its person, or the connection whose second it is. Raises Hangup.

    `new_guests` is asked by address.
    """
    lines = ["Chess Arbiter", "", "Log in with your name" + (', or as "guest".' if people.guests_allowed else ".")]
    with trio.move_on_after(LOGIN_S):
        for _ in range(MOST_TRIES):
            name = await _ask(client, [*lines, ""], "login: ")
            if (
                name == "guest"
                and not people.guests_allowed
                and (first := second_connections.take(client.stream.address))
            ):
                await _ask(client, ["Press return to enter the server for its lists only:"], "")
                return first
            try:
                if people.needs_password(name):
                    return await _by_password(client, people, name)
                return await _as_guest(client, people, name, new_guests)
            except Rejected as rejected:
                lines = [_refusal(rejected)]
            await trio.sleep(PAUSE_S)
        raise Hangup(*lines, f"That was the last of {MOST_TRIES} tries.")
    raise Hangup(f"You did not log in within {LOGIN_S} seconds.")


async def _by_password(client: Client, people: People, name: str) -> Person:
    # PyChess looks for the second sentence, so as to tell a guest that the name is taken.
    lines = [f'"{name}" is a registered name.  If it is yours, type the password.', ""]
    return people.log_in(name, await _ask(client, lines, "password: "))


async def _as_guest(client: Client, people: People, name: str, new_guests: RateLimiter) -> Person:
    if not people.guests_allowed:
        raise Rejected(ErrorCode.FORBIDDEN, _NO_GUESTS)
    if not new_guests.admits(client.stream.address):
        raise Rejected(ErrorCode.TOO_MANY, "too many guests have just come from your address")
    wanted = None if name.lower() in _ANY_GUEST else name
    if wanted is not None:
        check_name(wanted)
    # The name is taken only after the answer, so that a client which never gives one holds no name.
    await _ask(client, [f'Press return to enter the server as "{name}":'], "")
    person, credentials = await people.admit_guest(wanted, by_link=False)
    hint = f"If you lose your connection in a game, log in as {person.name} with this key: {credentials.password}"
    client.send(framing.output([hint], prompt=""))
    return person


async def _ask(client: Client, lines: list[str], prompt: str) -> str:
    client.send(framing.output(lines, prompt))
    return await client.read_line()


def _refusal(rejected: Rejected) -> str:
    if rejected.code is ErrorCode.UNAUTHORIZED:
        return "**** Invalid password! ****"
    # "Try again." makes PyChess tell its user that the name is not known.
    return f"{remark(str(rejected))} Try again."
