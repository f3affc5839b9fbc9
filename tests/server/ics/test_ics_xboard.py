"""The real XBoard on the ICS port. Each game is checked on the server, and in the PGN that XBoard itself saves."""

import pytest

from tests.support.browser import Visitor, chromium
from tests.support.gui import read_games
from tests.support.ics import Club
from tests.support.ics_guis import Games, XBoard
from tests.support.matches import eventually, lines_of
from tests.support.needs import program

pytestmark = pytest.mark.soak


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    folder = tmp_path_factory.mktemp("xboard")
    with Club(folder) as club, XBoard(club, "Ann", folder / "ann") as ann, XBoard(club, "Bob", folder / "bob") as bob:
        ann.open()
        bob.open()
        yield Games(club), ann, bob


def assert_saved(gui, result, moves):
    def last():
        games = read_games(gui.home / "games.pgn") if lines_of(gui.home / "games.pgn") else []
        return games and (games[-1].headers["Result"], " ".join(move.uci() for move in games[-1].mainline_moves()))

    eventually(lambda: last() == (result, moves), 20)


def test_mate_by_mouse(room):
    games, ann, bob = room
    games.begin(ann, bob)
    games.mate()
    for gui in (ann, bob):
        assert_saved(gui, "0-1", "f2f3 e7e5 g2g4 d8h4")


def test_a_declined_and_an_accepted_offer(room):
    games, ann, bob = room
    games.begin(bob, ann)
    games.offers()
    assert_saved(ann, "1/2-1/2", "e2e4 e7e5")


def test_an_automatic_draw(room):
    games, ann, bob = room
    games.begin(ann, bob)
    games.repetition()
    assert_saved(bob, "1/2-1/2", "g1f3 g8f6 f3g1 f6g8 g1f3 g8f6 f3g1 f6g8")


def test_a_reconnection_and_a_resignation(room):
    games, ann, bob = room
    games.begin(ann, bob)
    games.reconnection(ann)
    assert_saved(ann, "0-1", "d2d4 d7d5 c2c4 d5c4")


def test_a_flag(room):
    games, ann, _ = room
    games.wait_for(ann)
    games.club.submit({"name": "r", "builtin": "random"}, {"name": "Ann", "member": "Ann"}, time={"control": "2"})
    eventually(lambda: "{Ann forfeits on time} 1-0" in " ".join(lines_of(ann.home / "games.pgn")), 20)


def test_zippy_plays_a_whole_game_while_xboard_watches(room, tmp_path):
    games, ann, _ = room
    with XBoard(games.club, "Zippy", tmp_path) as zippy:
        zippy.open(
            "-zp",
            "-fcp",
            program("fairymax"),
            "-firstTimeOdds",
            "10",
            "-xponder",
            "-xanimate",
            "-firstComputerString",
            "",
        )
        games.wait_for(zippy, ann)
        person = games.club.member("Cid")
        # Zippy declines until its engine has started.
        eventually(lambda: person.ask("match Zippy 1 0 w", "Creating:|declines")[0] != "declines", 20)
        person.board()
        person.send("f2f3")
        person.board(), person.board()
        ann.observe("Zippy")
        eventually(lambda: "You are now observing" in "".join(lines_of(ann.log)), 20)
        while (seat := games.club.seat("Cid"))["game"]["outcome"] is None:
            if seat["legal_moves"]:
                person.send(max(move["uci"] for move in seat["legal_moves"]))
            person.expect("<12> |{Game ")
        moves = " ".join(move["uci"] for move in seat["game"]["moves"])
        for gui in (zippy, ann):
            assert_saved(gui, seat["game"]["outcome"]["result"], moves)


def test_xboard_plays_a_person_on_the_page(room):
    games, _, bob = room
    games.wait_for(bob)
    match = games.club.submit({"name": "Paul", "human": True}, {"name": "Bob", "member": "Bob"})
    with chromium() as browser:
        paul = Visitor(browser, match["links"][0]["link"])
        paul.press("Ready")
        for theirs, ours in ((("f2", "f3"), "e7e5"), (("g2", "g4"), "d8h4")):
            paul.sees("Your move")
            paul.click(*theirs)
            eventually(lambda: games.club.seat("Bob")["legal_moves"], 20)
            games.settle()
            bob.move(ours, white=False)
        paul.sees("Qh4#")
    assert_saved(bob, "0-1", "f2f3 e7e5 g2g4 d8h4")
