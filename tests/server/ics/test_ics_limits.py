"""Logins and limits on the ICS port of a real daemon."""

import socket
import subprocess

import pytest
import trio

from arbiter.config.tables.daemon import Daemon
from arbiter.protocol.ics.commands import parse
from arbiter.server.connections import MOST_PER_PLAYER
from arbiter.server.ics import login, service
from arbiter.server.ics.client import Client, Hangup
from arbiter.server.listener import SEND_S, ClientStream
from arbiter.server.rate_limiter import BURST_S
from tests.support.ics import Club
from tests.support.matches import ARBITER


def test_wrong_passwords_end_the_connection_and_lock_nobody_out(club):
    password, stranger = club.password("Ann"), club.connect()
    stranger.send(*["Ann", "wrong"] * 2, "Ann", club.invitations["Ann"]["link"].rpartition("=")[2], "Ann", password)
    stranger.expect("Invalid password")
    assert club.member("Ann").name == "Ann"
    assert "Starting" not in stranger.rest()
    assert club.connect().login("aNN", password).name == "Ann"


def test_a_guest_keeps_the_name_and_the_game(club, member):
    guest, opponent = club.connect(), member()
    guest.send("Visitor", "")
    key = guest.expect(r"with this key: (\S+)\n")[1]
    guest.ask(f"match {opponent.name} 3 0 w", "Issuing")
    opponent.send("accept")
    guest.board()
    guest.close()
    opponent.expect("Visitor has lost the connection")
    club.connect().ask("visitor\n", "Invalid password")
    assert club.connect().login("Visitor", key).board()[17:20] == ["Visitor", opponent.name, "1"]
    opponent.expect("Visitor is back")
    assert club.connect().login("guest").name.startswith("Guest")


def test_a_name_that_is_no_name_is_refused(club):
    client = club.connect()
    client.send("<12>\x17{Game 1}")
    assert not set(client.expect(r"login: ((?s:.*))Try again\.")[1]) & set("<{\x17")


def test_guests_are_a_setting(tmp_path):
    with Club(tmp_path, guests=False) as club:
        club.connect().ask("guest", "guest connections have been prevented")


def test_a_revoked_member_is_sent_away(club, member):
    client = member()
    club.request("DELETE", f"/api/members/{client.name}")
    client.rest()
    club.connect().ask(f"{client.name}\n{club.password(client.name)}", "Invalid password")


def test_a_long_line_ends_the_connection(member):
    client = member()
    client.send("x" * 1025)
    assert "at most 1024 bytes" in client.rest()


def test_one_member_has_only_so_many_connections(club):
    clients = [club.member("Many") for _ in range(MOST_PER_PLAYER)]
    extra = club.connect()
    extra.send("Many", club.password("Many"))
    assert "too many connections" in extra.rest()
    clients[0].ask("quit", "Goodbye")


def test_a_port_in_use_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        command = [*ARBITER, "serve", "--data", tmp_path, "--port", "0", "--ics", str(port)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert f"cannot listen on 127.0.0.1, port {port}" in done.stderr


@pytest.fixture
def silent_client():
    """Our end of a connection whose other end neither reads nor writes."""
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        socket.create_connection(server.getsockname()),
        server.accept()[0] as ours,
    ):
        yield Client(ClientStream(trio.SocketStream(trio.socket.from_stdlib_socket(ours)), None))


async def test_a_client_that_does_not_read_is_dropped_and_holds_up_no_sender(silent_client):
    async def keep_sending():
        with pytest.raises(trio.ClosedResourceError):
            await silent_client.keep_sending()

    with trio.fail_after(SEND_S - 5):
        async with trio.open_nursery() as nursery:
            nursery.start_soon(keep_sending)
            while not silent_client.stream.ended.is_set():
                silent_client.tell("x" * 50_000)
                await trio.lowlevel.checkpoint()


async def test_a_login_has_a_time_limit(autojump_clock, silent_client):
    class NoGuests:
        guests_allowed = False

    with pytest.raises(Hangup, match="within 120 seconds"):
        await login.log_in(silent_client, NoGuests, None, None)
    assert trio.current_time() == login.LOGIN_S


@pytest.mark.parametrize(("line", "per_s"), [("e4", service.COMMANDS_PER_S), ("games", service.COSTLY_PER_S)])
async def test_a_flood_of_commands_is_slowed_down(autojump_clock, line, per_s):
    class Ann:
        caller = "Ann"

    ics = service.IcsService(None, None, Daemon())
    for _ in range(per_s * (BURST_S + 10)):
        await ics._wait_for_turn(Ann, parse(line).command)
    assert trio.current_time() == pytest.approx(10, abs=0.6)
