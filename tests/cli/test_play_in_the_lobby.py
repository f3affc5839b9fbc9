"""A member's link in `arbiter play` and in `arbiter-engine`."""

import subprocess
from contextlib import closing

import pytest

from arbiter.cli.terminal.lobby_text import BadTerms, read_terms
from tests.support.daemon import Daemon
from tests.support.gui import Gui
from tests.support.lobby_clients import begin, invite, lobby_daemon
from tests.support.matches import arbiter, start_arbiter
from tests.support.needs import program


@pytest.fixture(scope="module")
def club(tmp_path_factory):
    with lobby_daemon(tmp_path_factory.mktemp("club")) as running:
        yield running


def until(terminal, text, typed=""):
    terminal.stdin.write(typed)
    terminal.stdin.flush()
    assert any(text in line for line in terminal.stdout)


@pytest.mark.soak
def test_two_terminals_meet_play_and_go_on_after_a_restart(club):
    ann, bob = invite(club, "Ann", "Bob")
    with start_arbiter("play", ann.link, stdin=subprocess.PIPE) as terminal:
        until(terminal, "You seek a game (300+2, you play White)", "seek white 300+2\nf3\ng4\n")
        done = arbiter("play", bob.link, input="who\nseek 5 3\nwatch\naccept Ann\ne5\nQh4\nhistory\npgn\n")
        assert (done.returncode, done.stderr) == (0, "")
        for text in (
            "Online: Ann, Bob",
            "Refused: write the terms as",
            "Type it as: watch NUMBER|NAME",
            "Ann seeks a game (300+2, you play Black)",
            "Ann against Bob, 0-1 (Black mates)",
            '[White "Ann"]',
        ):
            assert text in done.stdout
        until(terminal, "Game over: 0-1")
        club.post("/api/lobby/rematch", bob.token)
        until(terminal, "You play Black against Bob.", "accept\n")
        bob.until(phase="playing")
        bob.move("e4")
        club.kill()
        club.start()
        until(terminal, "Connected again.")
        bob.until(phase="playing")
        until(terminal, "Game over: *", "abort\n")


def test_a_terminal_watches_and_plays_an_engine(club):
    cat, dan, eve = invite(club, "Cat", "Dan", "Eve")
    begin(cat, dan, "Dan")
    with start_arbiter("play", eve.link, stdin=subprocess.PIPE) as terminal:
        until(terminal, "*White: Cat", "watch dan\n")
        cat.move("Nf3")
        until(terminal, "1. Nf3")
        dan.do("resign")
        until(terminal, "Cat against Dan: 1-0")
        until(terminal, "You play White against <i>Dice</i>.", "challenge <i>Dice</i> white\ne4\n")
        until(terminal, "1... ")
        until(terminal, "Game over: 0-1", "resign\n")


@pytest.mark.parametrize("protocol", ["uci", "xboard"])
def test_the_engine_slot_plays_one_game_of_the_member_after_another(club, tmp_path, protocol):
    white, black = invite(club, f"W{protocol}", f"B{protocol}")
    with closing(Gui(tmp_path, white.link)) as gui:
        for move, answer in (("e2e4", "e7e5"), ("d2d4", "d7d5")):
            begin(white, black, f"B{protocol}")
            if protocol == "uci":
                gui.send("uci", "ucinewgame", f"position startpos moves {move}", "go wtime 600000 btime 600000")
            else:
                gui.send("xboard", "protover 2", "new", move)
            black.until(lambda state: state["legal_moves"])
            black.move(answer)
            assert gui.until("bestmove" if protocol == "uci" else "move")[-1].split()[1] == answer
            black.do("resign")
            gui.until("info string Game over: 1-0" if protocol == "uci" else "1-0")


@pytest.mark.parametrize(
    ("typed", "terms"),
    [
        ("300+2 King of the Hill white", {"time": "300+2", "variant": "kingofthehill", "color": "white"}),
        ("chess 960 inf", {"variant": "chess960", "time": "inf"}),
        ("3check 960", {"variant": "3check", "time": "960"}),
        ("hg60 chess960", {"time": "hg60", "variant": "chess960"}),
        ("atomic 960", {"variant": "atomic", "time": "960"}),
    ],
)
def test_a_variants_name_may_have_spaces(typed, terms):
    assert read_terms(typed.split()) == terms


def test_a_misspelt_variant_is_named():
    with pytest.raises(BadTerms, match=r'no variant "crazyhose"; the variants are .*crazyhouse'):
        read_terms(["300+2", "crazyhose"])


def test_an_engine_that_lacks_the_variant_is_not_shown_with_the_game_before(tmp_path):
    config = tmp_path / "daemon.toml"
    config.write_text(f"engines = [{{ name = 'Fish', command = '{program('stockfish')}' }}]", encoding="utf-8")
    with Daemon(tmp_path / "data", config) as daemon:
        ann, bob = invite(daemon, "Ann", "Bob")
        begin(ann, bob, "Bob", variant="crazyhouse")
        with start_arbiter("play", ann.link, stdin=subprocess.PIPE) as terminal:
            until(terminal, "Game over: 0-1", "resign\n")
            until(terminal, "The engine cannot play this variant.", "challenge Fish atomic\n")
            assert ann.until(failure="engine-variant")["game"] is None
            until(terminal, "Ann against Bob in Crazyhouse, 0-1", "history\n")
