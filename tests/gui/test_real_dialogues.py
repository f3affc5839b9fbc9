"""What PyChess, Scid, ChessX, Knights, XBoard and python-chess really do, played as scripts."""

import os
import signal

import chess
import chess.engine
import pytest

from arbiter.engines.engine_side.history import History
from arbiter.gui.casual.inference import MoveInference
from tests.support.daemon import Daemon
from tests.support.gui import ENGINE, moves_of, private_environment, read_games, write_gui_config
from tests.support.matches import eventually, lines_of, mock

pytestmark = pytest.mark.soak

PYCHESS = ("xboard", "protover 2", "accepted sigint", "rejected sigterm", "level 0 5 0")
XBOARD = ("xboard", "protover 2", "accepted sigint", "accepted sigterm", "new", "level 0 5 0")
GO = "go wtime 300000 btime 300000"
posix = pytest.mark.skipif(os.name == "nt", reason="Windows has no such signals")


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    with Daemon(tmp_path_factory.mktemp("dialogues") / "data") as daemon:
        yield daemon


@pytest.fixture
def seats(daemon):
    return daemon.seats(daemon.submit({"name": "Ann", "human": True}, {"name": "Bob", "human": True}))


def fen_after(moves):
    board = chess.Board()
    for move in moves.split():
        board.push_uci(move)
    return board.fen()


def on_disk(folder):
    return [moves_of(game) for path in sorted(folder.glob("games*.pgn")) for game in read_games(path)]


def play(seat, move):
    seat.until(lambda state: state["legal_moves"])
    seat.move(move)


@posix
def test_a_mate_counts_although_pychess_has_stopped_the_process(start, seats):
    white, black = seats
    white.do("ready")
    gui = start(arguments=[black.link])
    gui.send(*PYCHESS, "go")
    play(white, "f3")
    gui.until("move f2f3")
    gui.send("usermove e7e5")
    play(white, "g4")
    gui.until("move g2g4")
    gui.process.send_signal(signal.SIGSTOP)
    gui.send("usermove d8h4")
    assert white.until(phase="over")["game"]["outcome"]["reason"] == "Black mates"
    gui.process.stdin.close()
    assert gui.ended() == (0, "")


@posix
@pytest.mark.parametrize("ending", ["input ends", "quit", "SIGTERM", "SIGKILL"])
def test_a_stopped_process_is_silent_and_its_game_is_saved(start, tmp_path, ending):
    if ending == "SIGTERM" and not os.path.exists("/proc/self/status"):
        pytest.skip("only Linux shows a stopped process's signals")
    gui = start(mock("foe", moves="e7e5,b8c6"))
    gui.ping(*PYCHESS, "usermove e2e4")
    gui.process.send_signal(signal.SIGSTOP)
    os.waitpid(gui.process.pid, os.WUNTRACED)
    gui.send("usermove g1f3")
    eventually(lambda: on_disk(tmp_path) == ["e2e4 e7e5 g1f3 b8c6"])
    assert gui.heard[-1] == "pong 7"
    if ending == "input ends":
        gui.process.stdin.close()
    elif ending == "quit":
        gui.send("quit")
    else:
        gui.process.send_signal(getattr(signal, ending))
    gui.ended()
    assert [moves_of(game) for game in read_games(tmp_path / "games.pgn")] == on_disk(tmp_path) != []


@pytest.mark.skipif(not os.path.exists("/proc/self/task"), reason="the worker is found through /proc")
def test_a_killed_game_is_appended_by_the_next_process_and_a_live_one_is_left_alone(start, saved, tmp_path):
    gui = start(mock("foe", moves="e7e5"))
    gui.best("e2e4")
    assert (saved(start()), on_disk(tmp_path)) == ([], ["e2e4 e7e5"])
    with open(f"/proc/{gui.process.pid}/task/{gui.process.pid}/children", encoding="ascii") as children:
        os.kill(int(children.read()), signal.SIGKILL)
    gui.ended()
    assert [(moves_of(game), game.headers["Result"]) for game in saved(start())] == [("e2e4 e7e5", "*")]
    assert on_disk(tmp_path) == ["e2e4 e7e5"]


@pytest.mark.parametrize("book", [["e2e4 e7e5", "g1f3 b8c6"], ["e2e4", "e7e5 g1f3"]])
def test_moves_from_the_book_of_pychess_are_inferred_and_on_disk(start, saved, tmp_path, book):
    gui, played = start(mock("foe")), ""
    gui.ping(*PYCHESS)
    for plies in book:
        played = f"{played} {plies}".strip()
        gui.ping("force", f"setboard {fen_after(played)}")
        assert on_disk(tmp_path) == [played]
    own = "a2a3" if len(played.split()) == 4 else "a7a6"
    reply = gui.ping(f"usermove {own}", "go")[-1].split()[1]
    assert [(moves_of(game), "FEN" in game.headers) for game in saved(gui)] == [(f"{played} {own} {reply}", False)]


def test_analysis_of_a_fen_near_the_start_saves_nothing(start, saved, tmp_path):
    gui = start({"builtin": "search"})
    gui.ping(*PYCHESS, "force", f"setboard {fen_after('e2e4')}", "analyze", "exit")
    assert (saved(gui), on_disk(tmp_path)) == ([], [])


def test_the_first_fen_from_scid_is_traced_to_the_start(start, saved):
    gui = start(mock("foe", moves="e7e5,b8c6"))
    gui.best("", start=f"fen {fen_after('e2e4')}")
    gui.best("", start=f"fen {fen_after('e2e4 e7e5 g1f3')}")
    assert [(moves_of(game), "FEN" in game.headers) for game in saved(gui)] == [("e2e4 e7e5 g1f3 b8c6", False)]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("4k3/8/8/8/3p4/8/4P3/4K3 w - - 0 9", "4k3/8/8/8/8/4p3/8/4K3 w - - 0 10"),  # After e3, or after e4.
        (chess.STARTING_FEN, fen_after("e2e4 e7e5").replace("0 2", "0 1")),
    ],
)
def test_no_move_is_guessed(first, second):
    inference = MoveInference()
    inference.complete(History.start(first))
    assert inference.complete(History.start(second)).plies == ()


def test_the_book_is_named_at_a_seat(start, seats):
    gui = start(arguments=[seats[0].link])
    book = (f"setboard {fen_after('e2e4 e7e5 g1f3 b8c6')}", "usermove a2a3", "go")
    assert "opening book" in gui.until("tellusererror The GUI has moved", *PYCHESS, "force", *book)[-1]


@pytest.mark.parametrize("protocol", ["uci", "pychess"])
def test_a_resignation_reaches_a_gui_that_knows_no_results(start, seats, protocol):
    white, black = seats
    black.do("ready")
    gui, ask = start(arguments=[white.link]), (f"position fen {fen_after('e2e4')}", GO)
    gui.send(*(ask if protocol == "uci" else (*PYCHESS, "usermove e2e4")))
    black.until(lambda state: state["legal_moves"])
    black.do("resign")
    if protocol == "pychess":
        assert gui.until("resign")[-2] == "tellusererror Game over: 1-0 (Black resigns)"
        return
    assert gui.until("bestmove")[-2:] == ["info string Game over: 1-0 (Black resigns)", "bestmove 0000"]
    gui.until("bestmove 0000", *ask)
    assert "page" in gui.until("info string There is no move", *ask)[-1]
    assert not any(line.startswith("bestmove") for line in gui.ready())
    assert gui.until("bestmove", "stop")[-1] == "bestmove 0000"


def test_analysis_by_movetime_with_fens_saves_nothing(start, saved):
    gui, board = start(mock("foe")), chess.Board()
    for _ in range(4):
        board.push_uci(gui.best("", "go movetime 20", start=f"fen {board.fen()}"))
    assert saved(gui) == []


def test_analysis_by_python_chess_saves_nothing(tmp_path):
    write_gui_config(tmp_path, {"builtin": "search"})
    board = chess.Board()
    with chess.engine.SimpleEngine.popen_uci(ENGINE, cwd=tmp_path, env=private_environment(tmp_path)) as engine:
        for ply in range(7):
            best = engine.analyse(board, chess.engine.Limit(depth=1))["pv"][0]
            board.push(best if ply < 4 else next(move for move in board.legal_moves if move != best))
        engine.quit()
    assert on_disk(tmp_path) == []


def test_python_chess_sets_the_name_by_its_alias(tmp_path):
    write_gui_config(tmp_path, {"builtin": "random"})
    with chess.engine.SimpleEngine.popen_xboard(ENGINE, cwd=tmp_path, env=private_environment(tmp_path)) as engine:
        engine.configure({"ArbiterPlayer": "Ann Lee"})
        engine.play(chess.Board(), chess.engine.Limit(depth=1))
        engine.quit()
    assert [game.headers["Black"] for game in read_games(tmp_path / "games.pgn")] == ["Ann Lee"]


@pytest.mark.parametrize(
    ("lines", "go"),
    [
        (("level 40 0 0", "time 30000"), "btime 29"),
        (("time 30000", "level 40 0 0"), "btime 29"),
        (("level 40 0 0",), "go movetime 1000"),
        (("sd 8", "level 40 0 0"), "movetime 1000"),
    ],
)
def test_a_level_without_time_from_knights_is_no_clock_of_zero(start, tmp_path, lines, go):
    gui = start(mock("foe", log=tmp_path / "log"))
    gui.ping("xboard", "protover 2", "new", *lines, "e2e4")
    assert go in lines_of(tmp_path / "log")[-1].replace("btime 300000", "btime 29")


def test_xboard_gets_narrow_boxes_the_whole_reason_and_no_stale_offer(start, seats):
    white, black = seats
    white.do("ready")
    gui = start(arguments=[black.link])
    gui.until("telluser \\\\You play Black", *XBOARD)
    assert all(len(line) <= 70 for line in gui.heard[-1].removeprefix("telluser \\\\").split("\\n"))
    assert gui.until("tellusererror", "e2e4")[-1].endswith("You play Black in this game: give the engine White")
    gui.send("go")
    play(white, "e4")
    gui.until("move")
    gui.send("draw", "e7e5")
    white.until(lambda state: state["legal_moves"])
    white.do("offer")
    assert "offer draw" not in gui.until("1/2-1/2 {Draw by agreement}")


def test_a_takeback_marks_no_move_as_book_and_the_name_is_used(start, saved):
    gui = start(mock("foe"))
    for lines in ((*XBOARD, "name Ann Lee", "e2e4"), ("g1f3",), ("remove", "b1c3")):
        gui.ping(*lines)
    _, game = saved(gui)
    assert (game.headers["White"], game.headers["PlyCount"]) == ("Ann Lee", "4")
    assert not any("book" in comment for node in game.mainline() for comment in node.comments)
