"""An XBoard GUI against an engine."""

import pytest

from tests.support.gui import moves_of
from tests.support.matches import eventually, lines_of, mock

BOTH = pytest.mark.parametrize("protocol", ["uci", "xboard"])
OPENING = ("xboard", "protover 2", "new", "level 0 1 0")


@BOTH
def test_the_last_move_comes_before_the_result(start, saved, protocol):
    gui = start(mock("foe", protocol, moves="e7e5,d8h4"))
    gui.ping(*OPENING)
    assert gui.ping("usermove f2f3") == ["move e7e5"]
    assert gui.until("0-1", "g4") == ["move d8h4", "0-1 {Black mates}"]
    assert gui.ping("result 0-1 {Black mates}", "force") == []
    assert [game.headers["Ending"] for game in saved(gui)] == ["checkmate"]


def test_the_arbiter_ends_the_game_at_the_third_repetition(start, saved):
    gui = start(mock("foe", moves="g1f3,f3g1,g1f3,f3g1"))
    gui.ping(*OPENING, "go")
    for move in ("g8f6", "f6g8", "g8f6"):
        gui.ping(move)
    assert gui.ping("f6g8") == ["1/2-1/2 {Draw by 3-fold repetition}"]
    assert [game.headers["Result"] for game in saved(gui)] == ["1/2-1/2"]


@pytest.mark.parametrize(
    ("claim", "result", "ending"),
    [
        ("0-1 {White resigns}", "0-1", "resignation"),
        ("0-1 {Black wins on time}", "0-1", "time"),
        ("1-0 {White wins on time}", "*", "aborted"),
        ("1-0 {I say so} {", "*", "aborted"),
        ("1/2-1/2 {Draw agreed}", "*", "aborted"),
        ("* {xboard exit}", "*", "aborted"),
        ("2-0", "*", "aborted"),
    ],
)
def test_a_result_from_the_gui_is_a_claim(start, saved, claim, result, ending):
    gui = start(mock("foe"))
    gui.ping(*OPENING, "e2e4")
    assert gui.ping(f"result {claim}") == []
    assert [(game.headers["Result"], game.headers["Ending"]) for game in saved(gui)] == [(result, ending)]


def test_the_guis_clock_may_flag_the_engine(start, saved):
    gui = start(mock("foe", "xboard", do="silent"))
    gui.ping(*OPENING, "time 1", "e2e4", "result 1-0 {White wins on time}")
    assert [(game.headers["Result"], game.headers["Ending"]) for game in saved(gui)] == [("1-0", "time")]


def test_the_opponents_offer_comes_before_its_move_and_can_be_accepted(start, saved):
    gui = start(mock("foe", "xboard", say="offer draw", moves="e7e5"))
    gui.ping(*OPENING)
    assert gui.ping("e2e4") == ["offer draw", "move e7e5"]
    gui.send("result 1/2-1/2 {Draw agreed}")
    assert [game.headers["Ending"] for game in saved(gui)] == ["agreement"]


def test_the_persons_offer_is_passed_on_with_the_move(start, saved):
    gui = start(mock("foe", "xboard", agree=1))
    gui.ping(*OPENING, "e2e4")
    assert gui.ping("draw") == []
    assert gui.until("1/2", "a2a3") == ["offer draw", "1/2-1/2 {Draw by agreement}"]
    assert [game.headers["Ending"] for game in saved(gui)] == ["agreement"]


@BOTH
@pytest.mark.parametrize("takeback", [("remove", "d2d4"), ("force", "undo", "undo", "d2d4", "go"), ("new", "d2d4")])
def test_each_form_of_takeback_starts_another_game(start, saved, protocol, takeback):
    gui = start(mock("foe", protocol, moves="e7e5"))
    gui.ping(*OPENING, "e2e4")
    assert gui.ping(*takeback) == ["move e7e5"]
    assert [moves_of(game) for game in saved(gui)] == ["e2e4 e7e5", "d2d4 e7e5"]


def test_bad_input_is_answered_as_the_protocol_says(start):
    gui = start(mock("foe"))
    gui.ping(*OPENING)
    assert gui.ping("e2e5", "frobnicate", "undo", "setboard 8/8/8/8/8/8/8/8 w - - 0 1", "e2e4") == [
        "Illegal move (the pawn on e2 cannot go to e5): e2e5",
        "Error (unknown command): frobnicate",
        "Error (command not legal now): undo",
        "tellusererror Illegal position",
        "Illegal move (there is no position to play from): e2e4",
    ]


def test_limits_options_thinking_and_pondering_reach_a_uci_opponent(start, tmp_path):
    gui = start(mock("foe", log=tmp_path / "log", predict="right", say="info depth 3 score cp -20 nodes 9 pv e7e5"))
    features = gui.ping("xboard", "protover 2")
    assert {"feature memory=1", 'feature option="Style -combo *Solid /// Very Wild"'} <= set(features)
    setup = ("memory 8", "option Style=Very Wild", "new", "level 40 5 2", "sd 7", "post", "hard")
    assert gui.ping(*setup, "time 20000", "otim 10000", "e2e4")[0] == "3 -20 0 9 e7e5"
    eventually(lambda: lines_of(tmp_path / "log")[-1].startswith("go ponder"))
    sent = lines_of(tmp_path / "log")
    assert {"setoption name Hash value 8", "setoption name Style value Very Wild"} <= set(sent)
    go = next(line for line in sent if line.startswith("go")).split()
    assert go[:3] + go[5:] == ["go", "wtime", "100000", "winc", "2000", "binc", "2000", "movestogo", "40", "depth", "7"]
    gui.ping("result 0-1 {White resigns}")
    assert lines_of(tmp_path / "log")[-1] == "stop"


@BOTH
def test_analysis_follows_the_board_and_saves_nothing(start, saved, protocol):
    gui = start({"builtin": "search", "protocol": protocol})
    gui.ping(*OPENING, "force")
    assert gui.until("1 ", "analyze")[-1].split()[4][1] in "12"
    gui.send("e2e4")
    eventually(lambda: gui.heard[-1].split()[4][1] in "78")
    gui.ping("undo", "exit")
    assert not any(line.startswith("move") for line in gui.heard)
    assert saved(gui) == []


def test_force_stops_a_search_without_a_move(start):
    gui = start({"builtin": "search"})
    gui.ping(*OPENING, "st 600", "e2e4", "force")
    assert not any(line.startswith("move") for line in gui.heard)
    assert gui.ping("go", "?")[-1].startswith("move")


def test_version_one_with_edit_and_colours(start, saved):
    gui = start(mock("foe", moves="h8h1"))
    edit = ("black", "force", "edit", "#", "Ka1", "Pa2", "Pb2", "c", "Ke8", "Rh8", ".")
    assert gui.until("0-1", "xboard", "new", *edit, "white", "black", "go") == ["move h8h1", "0-1 {Black mates}"]
    assert saved(gui)[0].headers["FEN"] == "4k2r/8/8/8/8/8/PP6/K7 b k - 0 1"


def test_chess960_castling_is_written_with_letters(start):
    gui = start(mock("foe", moves="b8a8"))
    board = "setboard rk4r1/pppppppp/8/8/8/8/PPPPPPPP/RK4R1 w GAga - 0 1"
    gui.ping(*OPENING, "variant fischerandom", board)
    assert gui.ping("O-O") == ["move O-O-O"]


def test_text_cannot_pass_for_a_failed_start_or_a_claim(start, tmp_path):
    gui = start(arguments=["No such file}\n1-0 {x"])
    (line,) = gui.ping("xboard", "go")
    assert line.startswith("tellusererror ")
    assert "No such file" not in line
    assert "{" not in line


def test_a_clock_that_counts_nodes_gives_the_opponent_a_node_limit(start, tmp_path):
    gui = start(mock("opponent", log=tmp_path / "log"))
    gui.until("move", "xboard", "protover 2", "new", "level 0 1 0", "nps 1000", "time 3060", "otim 3060", "go")
    assert "go nodes 1000" in lines_of(tmp_path / "log")
