import subprocess

import pytest

from arbiter.cli.terminal.drawing import board_lines, clock_line
from arbiter.play.spec import GameSpec, PlayerSpec
from arbiter.rules.timecontrol import TimeControl
from arbiter.server.events.live_game import LiveGame
from arbiter.server.events.views import ClocksView
from arbiter.server.seats.view import SeatView
from tests.support.daemon import Daemon
from tests.support.gui import moves_of, private_environment, read_games, write_gui_config
from tests.support.matches import arbiter, mock, start_arbiter


def view_at_the_start(side=True, white="W", black="B"):
    view = SeatView(phase="playing")
    white, black = (PlayerSpec(name=name, time=TimeControl()) for name in (white, black))
    view.set_game(LiveGame(0, GameSpec(white=white, black=black)).game(), side)
    return view


@pytest.fixture
def play(tmp_path):
    def play(typed, *flags, opponent=None, **tables):
        config = [write_gui_config(tmp_path, opponent, **tables)] if opponent else []
        done = arbiter("play", *config, *flags, input=typed, cwd=tmp_path, env=private_environment(tmp_path))
        return done, read_games(tmp_path / "games.pgn")

    return play


@pytest.mark.parametrize(
    ("side", "top", "files"),
    [(True, "8 r n b q k b n r", "a b c d e f g h"), (False, "1 R N B K Q B N R", "h g f e d c b a")],
)
def test_rule_1_the_viewers_side_is_at_the_bottom(side, top, files):
    view = view_at_the_start(side)
    lines = [" ".join(line.plain.split()) for line in board_lines(view, colours=False, figures=False)]
    assert (lines[0], lines[-1]) == (top, files)


def test_only_the_running_clock_counts_down_and_a_name_stays_text():
    view = view_at_the_start(white="Ann", black="\x1b[2JBob")
    view.game.clocks = ClocksView(21_000, 3_725_000, "white")
    assert clock_line(view, 2.5) == "*White: Ann 0:18.5   Black: [2JBob 1:02:05"


def test_a_game_in_san_and_coordinates_with_an_illegal_move(play):
    done, (game,) = play(
        "e7e4\n1... e5\r\nd8h4\n", "--color", "black", "--name", "Ada", opponent=mock("foe", moves="f2f3,g2g4")
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert "Refused: e7e4 is illegal: the pawn on e7 cannot go to e4." in done.stdout
    assert "Game over: 0-1 (Black mates)" in done.stdout
    assert " h  g  f  e " in done.stdout
    assert (moves_of(game), game.headers["Black"]) == ("f2f3 e7e5 g2g4 d8h4", "Ada")
    assert game.headers["BlackTimeControl"] == "600+5"


def test_rule_17_a_move_waits_for_done(play):
    done, (game,) = play(
        "d4\nundo\ne4\ndone\nclaim\nresign\n",
        *("--color", "white", "--set", "rules.allow_undo=true", "--time", "300+2"),
        opponent=mock("foe"),
    )
    assert "Refused: there is no third repetition" in done.stdout
    assert (moves_of(game)[:4], game.headers["Ending"], game.headers["TimeControl"]) == ("e2e4", "resignation", "300+2")


def test_rule_14_offers_are_declined_and_accepted(play):
    done, (game,) = play("decline\ne5\n", "--color", "black", opponent=mock("foe", "xboard", say="offer draw"))
    assert done.stdout.count("Your opponent offers a draw") == 2
    assert "The draw is declined." in done.stdout
    assert game.headers["Result"] == "*"
    _, (_, game) = play("accept\n", "--color", "black", opponent=mock("foe", "xboard", say="offer draw"))
    assert game.headers["Ending"] == "agreement"


def test_rule_9_a_silent_person_loses_on_time(tmp_path):
    flags = ("--color", "white", "--time", "0.2", "--pgn", tmp_path / "mine.pgn")
    with start_arbiter("play", *flags, stdin=subprocess.PIPE, env=private_environment(tmp_path)) as process:
        assert process.wait(60) == 0
        assert "Game over: 0-1 (White loses on time)" in process.stdout.read()
    assert len(read_games(tmp_path / "mine.pgn")) == 1


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--time", "soon"), "--time: cannot read"),
        (("--variant", "crazyhose"), "--variant: "),
        (("http://127.0.0.1/",), "not a seat's link"),
        (("none.toml",), "none.toml"),
    ],
)
def test_bad_usage(play, flags, message):
    done, _ = play("", *flags)
    assert (done.returncode, message in done.stderr) == (2, True)


def test_two_people_at_a_daemon(tmp_path):
    with Daemon(tmp_path / "data") as daemon:
        white, black = daemon.seats(daemon.submit({"name": "Ann", "human": True}, {"name": "Bob", "human": True}))
        with start_arbiter("play", white.link, stdin=subprocess.PIPE) as ann:
            ann.stdin.write("f3\ng4\n")
            ann.stdin.flush()
            bob = arbiter("play", black.link, input="e5\nKe6\nQh4\n")
            assert "Game over: 0-1 (Black mates)" in ann.stdout.read()
        assert (ann.returncode, bob.returncode, bob.stderr) == (0, 0, "")
        assert "You play Black against Ann." in bob.stdout
        assert "Refused: Ke6 is illegal" in bob.stdout
        assert arbiter("play", f"{daemon.url}/#seat=wrong", input="").returncode == 2


@pytest.mark.soak
def test_the_terminal_goes_on_after_a_restart_of_the_daemon(tmp_path):
    with Daemon(tmp_path / "data") as daemon:
        white, _ = daemon.seats(daemon.submit({"name": "Ann", "human": True}, {"name": "Bob", "human": True}))
        with start_arbiter("play", white.link, stdin=subprocess.PIPE) as ann:
            assert any("You play White" in line for line in ann.stdout)
            daemon.kill()
            daemon.start()
            assert any("Connected again." in line for line in ann.stdout)


def test_crazyhouse_shows_the_pockets_and_takes_a_drop(play):
    fen = "openings.fen='6rk/6pp/8/8/8/8/8/K7[NPq] w - - 0 1'"
    done, (game,) = play("R@f7\nn@f7\n", "--color", "white", "--variant", "zh", "--set", fen, "--pgn", "games.pgn")
    for text in ("in Crazyhouse.", "White's pocket: N P", "Black's pocket: Q", "no rook in the pocket", "1. N@f7#"):
        assert text in done.stdout
    assert (game.headers["Variant"], game.headers["Result"]) == ("Crazyhouse", "1-0")


def test_three_check_shows_the_checks(play):
    fen = "openings.fen='4k3/8/8/8/8/8/8/R3K3 w - - 0 20 +2+1'"
    done, _ = play("Ra8\n", "--color", "white", "--variant", "3check", "--set", fen)
    for text in ("Checks given: White 2, Black 1", "20. Ra8#", "White wins by the third check"):
        assert text in done.stdout


def test_a_killed_terminals_game_is_saved_when_the_next_begins(play, tmp_path):
    config = write_gui_config(tmp_path, mock("M", moves="e7e5"))
    options = {"stdin": subprocess.PIPE, "cwd": tmp_path, "env": private_environment(tmp_path)}
    with start_arbiter("play", config, "--color", "white", **options) as process:
        process.stdin.write("e4\n")
        process.stdin.flush()
        assert any("1... e5" in line for line in process.stdout)
        process.kill()
    done, (killed, resigned) = play("d4\nresgin\nresign\n", "--color", "white", opponent=mock("M"))
    assert (killed.headers["Result"], killed.end().ply(), resigned.headers["Result"]) == ("*", 2, "0-1")
    assert 'Refused: "resgin" is neither a move nor a command' in done.stdout
    assert not list(tmp_path.glob("*unfinished*"))
