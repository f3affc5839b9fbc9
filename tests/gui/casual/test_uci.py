"""A UCI GUI against an engine."""

import chess
import pytest

from arbiter.gui.casual.throttle import BURST_LINES
from tests.support.gui import moves_of
from tests.support.matches import eventually, lines_of, mock
from tests.support.needs import program

BOTH = pytest.mark.parametrize("protocol", ["uci", "xboard"])
CASTLING = "fen r3k2r/pppppppp/8/8/8/8/PPPPPPPP/R3K2R w KQkq - 0 1"


@BOTH
def test_a_mate_is_announced_and_saved(start, saved, protocol):
    gui = start({"name": 'Ada "A"', "human": True}, mock("foe", protocol, moves="e7e5,d8h4"))
    gui.ready("uci", "ucinewgame")
    assert gui.best("f2f3", "go wtime 58000 btime 60000 winc 1000 binc 1000") == "e7e5"
    assert gui.best("f2f3 e7e5 g2g4", "go wtime 57000 btime 59000 winc 1000 binc 1000") == "d8h4"
    assert gui.until("bestmove", "position startpos moves f2f3 e7e5 g2g4 d8h4", "go depth 1")[-2:] == [
        "info string Game over: 0-1 (Black mates)",
        "bestmove 0000",
    ]
    (game,) = saved(gui)
    assert moves_of(game) == "f2f3 e7e5 g2g4 d8h4"
    assert [game.headers[tag] for tag in ("Black", "Result", "TimeControl")] == ["foe", "0-1", "60+1"]
    assert game.headers["White"].replace("\\", "") == 'Ada "A"'


@pytest.mark.parametrize(("last_word", "result"), [("position startpos moves f2f3 e7e5 g2g4 d8h4", "0-1"), ("", "*")])
def test_the_persons_mate_counts_only_if_it_is_sent(start, saved, last_word, result):
    gui = start(mock("foe", moves="f2f3,g2g4"))
    gui.best("")
    gui.best("f2f3 e7e5")
    gui.send(last_word)
    assert [game.headers["Result"] for game in saved(gui)] == [result]


def test_a_takeback_closes_the_game_and_starts_another_from_there(start, saved):
    gui = start(mock("foe", moves="a7a6,b7b6"))
    gui.best("e2e4 e7e5 g1f3")
    gui.best("e2e4 e7e5 g1f3 a7a6 d2d4")
    gui.best("e2e4 e7e5 f1c4")
    first, second = saved(gui)
    assert (first.headers["Result"], moves_of(second)) == ("*", "e2e4 e7e5 f1c4 a7a6")
    assert first.end().comments[-1].endswith("No result: a move was taken back")


def test_book_moves_of_the_gui_stay_in_one_game(start, saved):
    gui = start(mock("foe", moves="a7a6,f8e7"))
    assert gui.best("e2e4 e7e5 g1f3 b8c6 f1b5") == "a7a6"
    assert gui.best("e2e4 e7e5 g1f3 b8c6 f1b5 a7a6 b5a4 g8f6 e1g1") == "f8e7"
    (game,) = saved(gui)
    assert [node.comments == ["book"] for node in game.mainline()] == [1, 1, 1, 1, 0, 0, 0, 1, 0, 0]


def test_a_gui_that_sends_only_fens_plays_one_game(start, saved):
    gui, board = start(mock("foe")), chess.Board()
    for move in ("e2e4", "g1f3", "b1c3"):
        board.push_uci(move)
        board.push_uci(gui.best("", start=f"fen {board.fen()}"))
    (game,) = saved(gui)
    assert game.end().board().fen() == board.fen()


@pytest.mark.parametrize(("deed", "reason"), [("illegal", "makes an illegal move: a1a8"), ("crash", "disconnects")])
def test_an_opponent_that_fails_loses_and_plays_the_next_game(start, saved, tmp_path, deed, reason):
    gui = start(mock("foe", do=deed, once=tmp_path / "once", moves="e7e5"))
    assert gui.best("e2e4") == "0000"
    assert f"info string Game over: 1-0 (Black {reason})" in gui.heard
    gui.ready("ucinewgame")
    assert gui.best("d2d4") == "e7e5"
    assert [game.headers["Result"] for game in saved(gui)] == ["1-0", "*"]


def test_an_illegal_position_gets_a_reason_and_no_move(start, saved):
    gui = start(mock("foe"))
    assert gui.best("e2e5") == gui.best("", start="fen 8/8/8 w") == "0000"
    assert gui.heard[0] == "info string e2e5 is illegal: the pawn on e2 cannot go to e5"
    assert saved(gui) == []


def test_options_and_limits_pass_through(start, tmp_path):
    gui = start(mock("foe", log=tmp_path / "log", player={"options": {"Hash": 32}}))
    assert "option name Hash type spin default 32 min 1 max 64" in gui.ready("uci")
    assert gui.ready("setoption name style value very wild", "setoption name Clear") == []
    assert gui.ready("setoption name Stile value Solid") == [
        'info string foe has no option "Stile"; did you mean "Style"?'
    ]
    gui.best("e2e4", "go depth 3 nodes 500 mate 2 searchmoves e7e5 e7e9 c7c5")
    sent = lines_of(tmp_path / "log")
    assert {"setoption name Style value Very Wild", "setoption name Clear"} <= set(sent)
    assert sent[-1] == "go depth 3 nodes 500 mate 2 searchmoves e7e5 c7c5"


def test_an_xboard_opponents_options_and_thinking_come_as_uci(start, tmp_path):
    features, thinking = 'memory=1 option="Wild -check 0"', "4 100002 150 900 1... e5 2. Ng1-f3 <Nc6> junk"
    gui = start(mock("foe", "xboard", log=tmp_path / "log", features=features, say=thinking, moves="e7e5"))
    assert "option name Wild type check default false" in gui.ready("uci")
    assert not any("UCI_Chess960" in line for line in gui.heard)
    gui.ready("setoption name Wild value true", "setoption name Hash value 8", "setoption name Ponder value true")
    gui.best("e2e4", "go movetime 100")
    assert gui.heard[-2] == "info depth 4 nodes 900 time 1500 score mate 2 pv e7e5 g1f3 b8c6"
    assert {"option Wild=1", "memory 8", "hard"} <= set(lines_of(tmp_path / "log"))


def test_pondering_passes_through_and_a_wrong_guess_is_not_played(start, saved, tmp_path):
    gui = start(mock("foe", log=tmp_path / "log", predict="right"))
    gui.ready("uci", "setoption name Ponder value true")
    _, first, _, guess = gui.until("bestmove", "position startpos", "go wtime 9000 btime 9000")[-1].split()
    assert gui.ready(f"position startpos moves {first} {guess}", "go ponder wtime 9000 btime 9000") == []
    _, second, _, wrong = gui.until("bestmove", "ponderhit")[-1].split()
    assert "ponderhit" in lines_of(tmp_path / "log")
    played = f"{first} {guess} {second}"
    gui.until("bestmove", f"position startpos moves {played} {wrong}", "go ponder wtime 9000 btime 9000", "stop")
    third = gui.best(f"{played} h7h6")
    assert [moves_of(game) for game in saved(gui)] == [f"{played} h7h6 {third}"]


@BOTH
def test_analysis_is_unrecorded_and_the_game_goes_on(start, saved, protocol):
    gui = start({"builtin": "search", "protocol": protocol})
    first = gui.best("e2e4", "go depth 1")
    assert " pv " in gui.until("info depth 2", "position startpos moves d2d4", "go infinite")[-1]
    assert not any(line.startswith("bestmove") for line in gui.ready())
    assert gui.until("bestmove", "stop")[-1].split()[1][1] in "78"
    second = gui.best(f"e2e4 {first} a2a3", "go depth 1")
    assert [moves_of(game) for game in saved(gui)] == [f"e2e4 {first} a2a3 {second}"]


def test_a_burst_of_thinking_is_thinned_but_its_last_word_is_kept(start):
    gui = start(mock("foe", say="|".join(f"info depth {depth} score mate 1 pv e7e5" for depth in range(1, 246))))
    gui.best("e2e4")
    assert len(gui.heard) < 3 * BURST_LINES
    assert gui.heard[-2] == "info depth 245 score mate 1 pv e7e5"


@pytest.mark.parametrize(("style", "written"), [("standard", "e8g8"), ("O-O", "O-O"), ("king-takes-rook", "e8h8")])
def test_castling_is_read_in_every_notation_and_written_as_chosen(start, style, written):
    gui = start(mock("foe", moves="e8g8"), gui={"castling": "O-O"})
    gui.send(f"setoption name Arbiter Castling value {style}")
    for token in ("O-O", "e1g1", "e1h1"):
        gui.send("ucinewgame")
        assert gui.best(token, start=CASTLING) == written


@pytest.mark.parametrize("announced", ["true", "false"])
def test_chess960_reaches_an_xboard_opponent(start, saved, tmp_path, announced):
    gui = start(mock("foe", "xboard", log=tmp_path / "log", features='variants="fischerandom"', moves="b8a8"))
    assert "UCI_Chess960" in gui.ready("uci", f"setoption name UCI_Chess960 value {announced}")[-2]
    assert gui.best("b1g1", start="fen rk4r1/pppppppp/8/8/8/8/PPPPPPPP/RK4R1 w GAga - 0 1") == "b8a8"
    assert {"variant fischerandom", "O-O"} <= set(lines_of(tmp_path / "log"))
    (game,) = saved(gui)
    assert (game.headers["Variant"], [node.san() for node in game.mainline()]) == ("Chess960", ["O-O", "O-O-O"])


def test_an_xboard_opponents_resignation_reaches_the_person(start, saved):
    gui = start(mock("foe", "xboard", after="resign"))
    gui.best("e2e4")
    eventually(lambda: "info string Game over: 1-0 (Black resigns)" in gui.heard)
    assert [game.headers["Ending"] for game in saved(gui)] == ["resignation"]


@pytest.mark.parametrize("name", ["stockfish", "fairymax"])
def test_every_kind_of_limit_gets_a_move_from_a_real_engine(start, name):
    gui, board = start({"command": program(name)}), chess.Board()
    for go in ("depth 2", "movetime 50", "nodes 2000", "wtime 900 btime 900 movestogo 9", "wtime -2 btime -2"):
        board.push_uci(gui.best(" ".join(move.uci() for move in board.move_stack), f"go {go}"))
    assert all(board.move_stack)


def test_unknown_words_are_skipped_and_an_empty_value_stays_empty(start, tmp_path):
    gui = start(mock("opponent", log=tmp_path / "log", banner="option name Log type string default"))
    assert "option name Log type string default <empty>" in gui.until("uciok", "uci")
    gui.until("readyok", "joho setoption name Log value <empty>", "joho isready")
    gui.until("bestmove", "joho position startpos", "joho go depth 3")
    assert {"setoption name Log value", "go depth 3"} <= set(lines_of(tmp_path / "log"))
