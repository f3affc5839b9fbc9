"""`arbiter-engine` at a real daemon."""

import pytest

from tests.support.daemon import Daemon
from tests.support.matches import eventually

GO = "go wtime 1000 btime 1000"
PEOPLE = {"name": "Ann", "human": True}, {"name": "Bob", "human": True}


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    with Daemon(tmp_path_factory.mktemp("relay") / "data") as daemon:
        yield daemon


def test_two_guis_play_on_across_a_restart_of_the_daemon(start, tmp_path):
    with Daemon(tmp_path / "data") as daemon:
        match = daemon.submit(*PEOPLE)
        white, black = daemon.seats(match)
        ann, bob = start(arguments=[white.link]), start(environment={"ARBITER_SEAT": black.link})
        ann.until("telluser You play White against Bob", "xboard", "protover 2", "new", "f2f3")
        assert bob.best("", GO) == "f2f3"
        bob.send("position startpos moves f2f3 e7e5", GO)
        assert ann.until("move")[-1] == "move e7e5"
        white.do("offer")  # Its answer waits for the disk.
        daemon.kill()
        ann.send("g2g4")
        daemon.start()
        assert bob.until("bestmove")[-1] == "bestmove g2g4"
        bob.send("position startpos moves f2f3 e7e5 g2g4 d8h4")
        assert ann.until("0-1")[-2:] == ["move d8h4", "0-1 {Black mates}"]
        bob.until("info string Game over: 0-1")
        assert daemon.ended(match)["state"] == "finished"
        assert (ann.quit(), bob.quit()) == ((0, ""), (0, ""))
        assert not any(white.token in line for line in ann.heard)


def test_refusals_offers_and_a_parting_resignation_are_carried(start, daemon):
    white, black = daemon.seats(daemon.submit(*PEOPLE))
    white.do("ready")
    gui = start(gui={"seat": black.link})
    assert gui.until("Illegal", "xboard", "new", "e2e4")[-1].startswith("Illegal move (You play Black")
    gui.send("go")
    white.until(phase="playing")
    white.do("offer")
    white.move("d4")
    assert gui.until("move")[-2:] == ["offer draw", "move d2d4"]
    gui.send("draw")
    assert gui.until("1/2")[-1] == "1/2-1/2 {Draw by agreement}"

    white, black = daemon.seats(daemon.submit(*PEOPLE))
    black.do("ready")
    gui.send(f"option Arbiter Seat={white.link}", "new", "e2e4")
    black.until(lambda state: state["legal_moves"])
    black.move("e5")
    gui.until("move e7e5")
    gui.until("telluser Moves cannot be taken back", "remove")
    gui.send("result 0-1 {White resigns}", "quit")
    assert black.until(phase="over")["game"]["outcome"]["reason"] == "White resigns"


def test_a_stopped_request_can_be_made_again(start, daemon):
    white, black = daemon.seats(daemon.submit(*PEOPLE))
    white.do("ready")
    gui = start(arguments=[black.link])
    gui.send("position startpos", GO)
    white.until(phase="playing")
    assert gui.until("bestmove", "stop")[-1] == "bestmove 0000"
    white.move("e4")
    assert gui.best("", GO) == "e2e4"


def test_a_wrong_token_is_told_to_the_person(start, daemon):
    gui = start(arguments=[f"{daemon.url}/#seat=wrong"])
    assert gui.best("e2e4") == "0000"
    eventually(lambda: any("the daemon refuses the seat" in line for line in gui.heard))
