"""Seats over TCP: GUIs, remote engines, and coming back."""

import sys

import pytest

from arbiter.protocol.seat import Greeting
from tests.support.daemon import Daemon
from tests.support.matches import MOCK, arbiter, mock, start_arbiter
from tests.support.needs import program

REMOTE, PERSON = {"name": "far", "remote": True}, {"name": "near", "human": True}


def shake_hands(line):
    """As a UCI engine, up to the start of a game."""
    line.expect("uci")
    line.send("id name Far", "uciok")
    line.expect("isready")
    line.send("readyok")
    line.expect("ucinewgame")
    line.expect("isready")
    line.send("readyok")
    return line


@pytest.mark.parametrize("protocol", ["uci", "xboard"])
def test_connect_seats_an_engine_for_a_whole_match(daemon, protocol):
    match = daemon.submit(REMOTE, mock("here"), match={"games": 2}, adjudication={"max_moves": 5})
    result = arbiter("connect", match["links"][0]["link"], "--", sys.executable, MOCK, protocol, timeout=120)
    assert result.returncode == 0, result.stderr
    assert daemon.ended(match)["report"]["endings"] == {"move-limit": 2}


def test_two_real_engines_meet_from_afar(daemon):
    match = daemon.submit({"remote": True}, {"remote": True}, time={"depth": 1}, adjudication={"max_moves": 10})
    engines = [program("stockfish"), program("fairymax")]
    clients = [start_arbiter("connect", link["link"], "--", e) for link, e in zip(match["links"], engines, strict=True)]
    assert [(client.communicate(timeout=120), client.returncode)[1] for client in clients] == [0, 0]
    report = daemon.ended(match)["report"]
    assert (report["games"], report["forfeits"]) == (1, {})


def test_connect_restarts_an_engine_that_crashes(daemon, tmp_path):
    match = daemon.submit(REMOTE, mock("here"), adjudication={"max_moves": 5})
    engine = mock("far", do="crash", at=3, once=tmp_path / "crashed")["command"]
    result = arbiter("connect", match["links"][0]["link"], "--protocol", "uci", "--", *engine, timeout=120)
    assert (result.returncode, "starting it again" in result.stderr) == (0, True)
    assert daemon.ended(match)["report"]["endings"] == {"move-limit": 1}


def test_connect_tells_why_its_engine_is_unfit(daemon):
    match = daemon.submit(REMOTE | {"options": {"Nonesuch": 1}}, PERSON)
    result = arbiter("connect", match["links"][0]["link"], "--protocol", "uci", "--", sys.executable, MOCK, "uci")
    assert (result.returncode, 'has no option "Nonesuch"' in result.stderr) == (2, True)
    assert "Nonesuch" in daemon.match(match)["warnings"][0]


def test_an_engine_comes_back_to_its_game_with_its_clock_run_down(daemon):
    person, remote = daemon.seats(daemon.submit(PERSON, REMOTE))
    person.do("ready")
    with shake_hands(remote.connect("engine", "uci")) as line:
        person.until(phase="playing")
        person.move("e4")
        assert "btime 600000" in line.expect("go")
    person.until(lambda state: state["game"]["clocks"]["black_ms"] < 599_800, opponent_away=True)
    with shake_hands(remote.connect("engine", "uci")) as line:
        assert line.expect("position") == "position startpos moves e2e4"
        words = line.expect("go").split()
        assert int(words[words.index("btime") + 1]) < 599_800
        line.send("bestmove e7e5")
        assert person.until(lambda state: state["game"]["ply"] == 2)["game"]["moves"][1]["spent_ms"] >= 200


def test_a_new_connection_replaces_one_that_is_still_open(daemon):
    remote, person = daemon.seats(daemon.submit(REMOTE, PERSON))
    person.do("ready")
    with shake_hands(remote.connect("engine", "uci")) as old:
        old.expect("go")
        with shake_hands(remote.connect("engine", "uci")) as new:
            assert old.rest()[-1] == "quit"
            new.expect("go")
            new.send("bestmove d2d4")
            assert person.until(lambda state: state["game"]["ply"])["game"]["moves"][0]["san"] == "d4"
            assert daemon.request("POST", "/api/seat/move", remote.token, json={"move": "e4"}).status_code == 403


def test_a_connection_that_is_silent_before_a_game_does_not_keep_the_next_waiting(daemon):
    remote, person = daemon.seats(daemon.submit(REMOTE, PERSON, deadlines={"ready": 1000}))
    person.do("ready")
    with remote.connect("engine", "uci") as old:
        old.expect("uci")
        old.send("uciok")
        old.expect("isready")
        old.send("readyok")
        old.expect("ucinewgame")
        with shake_hands(remote.connect("engine", "uci")) as new:
            assert new.expect("position") == "position startpos"


def test_a_seat_that_stays_away_loses(tmp_path):
    with Daemon(tmp_path / "data", "--set", "daemon.grace=0.2") as daemon:
        match = daemon.submit(REMOTE, PERSON)
        remote, person = daemon.seats(match)
        person.do("ready")
        with shake_hands(remote.connect("engine", "uci")) as line:
            line.expect("go")
        assert daemon.ended(match)["report"]["forfeits"] == {"far": {"disconnect": 1}}
        match, white, _ = daemon.two_people()
        with daemon.stream("/api/seat/events", white.token) as response:
            next(response.iter_lines())
        assert daemon.ended(match)["report"]["forfeits"] == {"w": {"disconnect": 1}}
        match, _, black = daemon.two_people()
        with daemon.dial() as poll:  # As `arbiter play` leaves.
            path, token = f"/api/seat?after={black.state()['version']}", f"Authorization: Bearer {black.token}"
            poll.send(f"GET {path} HTTP/1.1", "Host: localhost", token, "")
        assert daemon.ended(match)["report"]["forfeits"] == {"b": {"disconnect": 1}}


def test_two_guis_play_each_other_and_the_api_carries_the_rest(daemon):
    match = daemon.submit({"human": True}, {"human": True})
    white, black = daemon.seats(match)
    with white.connect("gui", "xboard") as xboard, black.connect("gui", "uci") as uci:
        xboard.send("xboard", "protover 2", "new", "usermove e2e4")
        uci.send("uci", "ucinewgame", "position startpos", "go wtime 1000 btime 1000")
        assert uci.expect("bestmove") == "bestmove e2e4"
        uci.send("position startpos moves e2e4 e7e5", "go wtime 1000 btime 1000")
        assert xboard.expect("move") == "move e7e5"
        assert black.do("offer")["connected"]
        xboard.expect("offer draw")
        white.do("accept")
        xboard.expect("1/2-1/2")
    assert daemon.ended(match)["report"]["endings"] == {"agreement": 1}


def test_a_greeting_is_refused_with_the_reason(daemon):
    match = daemon.submit(REMOTE, PERSON)
    remote, person = daemon.seats(match)

    def answer(text):
        with daemon.dial() as line:
            line.send(text)
            (only,) = line.rest()
            return only.split()[:2]

    assert answer(Greeting("nonesuch", "engine", "uci").line()) == ["refused", "401"]
    assert answer(Greeting(daemon.token("admin"), "engine", "uci").line()) == ["refused", "403"]
    assert answer(Greeting(person.token, "engine", "uci").line()) == ["refused", "403"]
    assert answer(Greeting(remote.token, "gui", "uci").line()) == ["refused", "403"]
    assert answer("uci") == answer("a" * 50_000) == ["refused", "400"]
    daemon.post(f"/api/matches/{match['id']}/cancel")
    assert answer(Greeting(remote.token, "engine", "uci").line()) == ["refused", "410"]


def test_an_endless_line_from_an_engine_harms_nothing(daemon):
    remote, person = daemon.seats(daemon.submit(REMOTE, PERSON))
    person.do("ready")
    with shake_hands(remote.connect("engine", "uci")) as line:
        line.expect("go")
        line.send("x" * 3_000_000, "bestmove e2e4")
        assert person.until(lambda state: state["game"]["ply"])["phase"] == "playing"
