"""No one client of a real daemon can use up what the others need."""

import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

from arbiter.protocol.seat import Greeting
from arbiter.server import connections, tokens
from arbiter.server.errors import Rejected
from tests.support.daemon import Daemon
from tests.support.matches import eventually, is_running, mock

pytestmark = pytest.mark.soak

PERSON = {"human": True}
needs_proc = pytest.mark.skipif(sys.platform != "linux", reason="processes are counted in /proc")


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    limits = [f"--set=daemon.{each}" for each in ("max_connections=4", "idle=600", "concurrency=1", "max_matches=8")]
    with Daemon(tmp_path_factory.mktemp("small") / "data", *limits) as daemon:
        yield daemon


@pytest.fixture
def daemon(small):
    # The daemon takes a moment to notice that the last test's connections have closed.
    eventually(lambda: "arbiter_connections 1" in small.request("GET", "/metrics").text.splitlines())
    yield small
    for match in small.get("/api/matches")["matches"]:
        small.request("POST", f"/api/matches/{match['id']}/cancel")


def ask(daemon, held, path, who):
    """Send a request on a connection that stays open, and return the status."""
    line = held.enter_context(daemon.dial())
    line.send(f"GET {path} HTTP/1.1", "Host: localhost", f"Authorization: {daemon.bearer(who)['Authorization']}", "")
    return int(line.read().split()[1])


def descendants(daemon):
    parents = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            parents[int(stat.parent.name)] = int(stat.read_text().rpartition(")")[2].split()[1])
    family = [daemon.process.pid]
    for member in family:
        family += [pid for pid, parent in parents.items() if parent == member]
    return family[1:]


def engines_and_workers(daemon):
    found = []
    for pid in descendants(daemon):
        with suppress(OSError):
            if b"answer_calls" not in Path(f"/proc/{pid}/cmdline").read_bytes():
                found.append(pid)
    return found


@pytest.mark.parametrize("greedy", ["seat", "spectator", "admin", "silent"])
def test_others_get_in_when_one_client_takes_all_connections(daemon, greedy):
    white, black = daemon.seats(daemon.submit(PERSON, PERSON))
    with ExitStack() as held:
        if greedy == "silent":
            silent = [held.enter_context(daemon.dial()) for _ in range(connections.MOST_SPARE + 20)]
            assert silent[0].read() is None
        else:
            path, who = ("/api/seat/events", white.token) if greedy == "seat" else ("/api/events", greedy)
            assert [ask(daemon, held, path, who) for _ in range(6)] == [200] * 4 + [429] * 2
        if greedy == "seat":
            line = held.enter_context(daemon.dial())
            line.send(Greeting(white.token, "gui", "uci").line())
            assert line.read().startswith("refused 503")
        assert ask(daemon, held, "/api/matches", "admin") == 200
        held.enter_context(black.connect("gui", "uci"))
        assert ask(daemon, held, "/api/events", "submitter") == 200


def test_closed_connections_stop_counting(daemon):
    with ExitStack() as held:
        assert [ask(daemon, held, path, "spectator") for path in ("/api/live", "/api/events") * 3] == [200] * 6
        held.enter_context(daemon.dial()).send("GET / HTTP/1.1")
    # The daemon would otherwise keep them for `idle`, which is longer than this waits.
    eventually(lambda: "arbiter_connections 1" in daemon.request("GET", "/metrics").text.splitlines())


def test_a_submitter_cannot_fill_the_queue_against_the_admin(daemon):
    statuses = [daemon.request("POST", "/api/games", "submitter").status_code for _ in range(9)]
    assert statuses == [201] * 8 + [429]
    assert daemon.request("POST", "/api/games").status_code == 201


async def test_one_token_cannot_use_up_the_tickets(monkeypatch):
    monkeypatch.setattr(tokens, "MOST_TICKETS", 1)
    registry, spectator = tokens.TokenRegistry(), tokens.Caller("spectator")
    registry.issue_ticket(spectator)
    with pytest.raises(Rejected, match="tickets"):
        registry.issue_ticket(spectator)
    assert registry.holder_of_ticket(registry.issue_ticket(tokens.Caller("admin"))) == spectator


@needs_proc
def test_matches_that_wait_hold_no_process(daemon):
    short = {"adjudication": {"max_moves": 1}}
    mixed = daemon.submit(mock("a"), mock("b"), PERSON, match={"concurrency": 2}, **short)
    daemon.until(mixed, lambda now: now["games"] == 1)
    (seat,) = daemon.seats(daemon.submit(PERSON, mock("a"), match={"games": 2}))
    seat.do("ready")
    seat.until(phase="playing")
    seat.do("resign")
    seat.until(phase="waiting")
    eventually(lambda: not engines_and_workers(daemon))

    endless = daemon.submit(mock("a"), mock("b"), match={"games": 10**6}, **short)
    daemon.until(endless, lambda now: now["games"])
    seat.do("ready")
    seat.until(phase="playing")
    # The person's game has taken the only slot. What is left is its engine, and the shell that answers for that.
    eventually(lambda: len(engines_and_workers(daemon)) == 2)
    games = daemon.match(endless)["games"]
    seat.do("resign")
    daemon.until(endless, lambda now: now["games"] > games)


def test_an_unfit_opponent_fails_a_seats_match(daemon):
    failed = daemon.ended(daemon.submit(PERSON, mock("a", player={"options": {"Nonesuch": 1}})))
    assert (failed["bad_config"], failed["error"].startswith("players.1: a")) == (True, True)


@needs_proc
@pytest.mark.parametrize("number", [signal.SIGTERM, 9])
def test_a_slow_submission_holds_up_neither_others_nor_a_shutdown(tmp_path, number):
    def open_for_writing():
        with suppress(OSError):  # This fails until the daemon reads the pipe.
            return os.open(book, os.O_WRONLY | os.O_NONBLOCK)

    with ThreadPoolExecutor() as threads, Daemon(tmp_path / "data") as daemon:
        os.mkfifo(book := daemon.data / "files" / "slow.epd")
        slow = threads.submit(daemon.submit, PERSON, PERSON, who="submitter", openings={"file": book.name})
        writer = eventually(lambda: slow.result() if slow.done() else open_for_writing())
        assert daemon.submit(PERSON, PERSON, who="submitter")["state"] == "running"
        children = descendants(daemon)
        assert (slow.done(), len(children)) == (False, 2)
        assert daemon.stop(number) == (0 if number == signal.SIGTERM else -9)
        eventually(lambda: not any(map(is_running, children)))
        os.close(writer)
