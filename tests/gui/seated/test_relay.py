"""`arbiter-engine` at a real daemon."""

import pytest

from tests.support.daemon import Daemon
from tests.support.matches import eventually

pytestmark = pytest.mark.soak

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


@pytest.mark.parametrize("lines", [("xboard", "new", "level 0 5 3", "go"), ("uci", "go wtime 300000 winc 3000")])
def test_the_guis_clock_reaches_the_daemon_to_be_compared(start, daemon, lines):
    _, black = daemon.seats(daemon.submit(*PEOPLE))
    gui = start(arguments=[black.link])
    gui.until(("telluser" if "xboard" in lines else "info string") + " The GUI's clock (300+3) is not", *lines)


def test_a_second_gui_keeps_the_seat_until_the_first_is_used_again(start, daemon):
    white, black = daemon.seats(daemon.submit(*PEOPLE))
    black.do("ready")
    first = start(arguments=[white.link])
    first.until("telluser You play White", "xboard", "new")
    with white.connect("gui", "xboard") as second:
        first.until("tellusererror The daemon has closed this connection: another GUI has taken the seat")
        second.send("xboard", "new", "e2e4")
        black.until(lambda state: state["legal_moves"])
        black.move("e5")
        assert second.expect("move") == "move e7e5"
        assert first.until("move", "e2e4")[-1] == "move e7e5"
        assert second.rest()[-1] == "refused 409 another GUI has taken the seat"


def test_a_gui_that_comes_back_after_the_match_hears_the_verdict(start, tmp_path):
    with Daemon(tmp_path / "data", "--set", "daemon.grace=1") as daemon:
        match, white, black = daemon.two_people(openings={"moves": "f3 e5 g4"})
        black.move("Qh4")
        daemon.ended(match)
        for restarted in (False, True):
            xboard, uci = start(arguments=[white.link]), start(arguments=[black.link])
            xboard.until("0-1 {Black mates}", "xboard", "new", "force", "f2f3", "e7e5", "g2g4", "go")
            assert xboard.heard[-2] == "move d8h4"
            uci.until("info string The match is finished. Your last game: 0-1 (Black mates)", "uci", "isready")
            assert uci.best("d2d4 d7d5", GO) == "0000"
            with white.connect("gui", "uci") as line:
                assert line.rest() == ["refused 410 the match is finished"]
            xboard.quit(), uci.quit()
            if not restarted:
                daemon.kill()
                daemon.start()
