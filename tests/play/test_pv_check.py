import random

import chess
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arbiter.config.tables.refereeing import Checks
from arbiter.engines.search import Search
from arbiter.play.pv_check import check_search
from arbiter.play.record import GameWarning
from arbiter.rules.boards.reference import ReferenceBoard
from arbiter.rules.variant import VARIANTS
from tests.support.boards import use_board
from tests.support.matches import mock, play

FOOLS_MATE = "f2f3 e7e5 g2g4 d8h4"
THERE_AND_BACK = "g1f3 g8f6 f3g1 f6g8"


def findings(played, *lines, fen=None, mates=True, variant="standard"):
    """Both boards must find the same."""
    results = []
    for board in (ReferenceBoard(VARIANTS[variant], fen), VARIANTS[variant].board(fen)):
        for token in played.split():
            board.play(token)
        before = board.fen(), board.position(-1).fen()
        search = Search(infos=[f"info depth 3 {line}" for line in lines])
        results.append(check_search(board, search.lines(), Checks(pv=True, mate_pv=mates), "a"))
        assert not (results[-1] and board.is_surely_sound(search.output(), mates=mates))
        assert (board.fen(), board.position(-1).fen()) == before
    found, by_board_in_use = results
    assert by_board_in_use == found
    return [(warning.kind, warning.move) for warning in found]


@pytest.mark.parametrize(
    ("played", "line", "expected"),
    [
        ("e2e4", "score cp 1 pv e2e4 e7e5 g1f3", None),
        ("e2e4", "score cp 1 pv e2e4 e7e5 nodes 40\r", None),
        ("e2e4", "score cp 1", None),
        ("e2e4", "score cp 1 pv e2e4 e7e5 e4e5", ("illegal-pv", "e4e5")),
        ("e2e4", "score cp 1 pv e2e4 a1a1", ("illegal-pv", "a1a1")),
        ("e2e4", "score cp 1 pv d2d4", ("bestmove-not-pv", "e2e4")),
        ("e2e4", "score cp 1 lowerbound pv d2d4", None),
        ("e2e4", "nodes 5", ("no-score", "")),
        ("e2e4", "score cp high", ("unreadable-score", "")),
        ("f2f3", f"score mate -2 pv {FOOLS_MATE}", None),
        ("f2f3 e7e5", "score mate 2 pv e7e5 g2g4 d8h4", None),
        ("f2f3", f"score cp 1 pv {FOOLS_MATE} a2a3", ("pv-after-checkmate", "a2a3")),
        ("f2f3", f"score mate -3 pv {FOOLS_MATE}", ("short-mate-pv", "")),
        ("f2f3", f"score mate -3 upperbound pv {FOOLS_MATE}", None),
        ("f2f3", f"score mate -1 pv {FOOLS_MATE}", ("long-mate-pv", "")),
        ("f2f3", "score mate -2 pv f2f3 e7e5 g2g4 d8g5", ("mate-pv-without-mate", "")),
        (f"{THERE_AND_BACK} g1f3", f"score cp 0 pv {THERE_AND_BACK}", None),
        (f"{THERE_AND_BACK} g1f3", f"score cp 0 pv {THERE_AND_BACK} e2e4", ("pv-after-repetition", "e2e4")),
    ],
)
def test_one_line(played, line, expected):
    assert findings(played, line) == ([expected] if expected else [])


@pytest.mark.parametrize(
    ("fen", "pv", "kind"),
    [
        ("7k/8/5K2/8/8/8/8/6Q1 w - - 0 1", "g1g6 h8h7", "pv-after-stalemate"),
        ("7k/8/5K2/8/8/8/8/6Q1 w - - 98 90", "g1a1 h8h7 a1a2", "pv-after-fifty-moves"),
    ],
)
def test_a_line_past_a_draw(fen, pv, kind):
    assert findings(pv[:4], f"score cp 0 pv {pv}", fen=fen) == [(kind, pv[-4:])]


def test_mates_are_checked_only_when_asked_for():
    assert findings("f2f3", "score mate 5 pv f2f3", mates=False) == []


def test_only_the_best_line_must_begin_with_the_move():
    lines = ["score cp 9 pv d2d4", "multipv 1 score cp 9 pv e2e4", "multipv 12 score cp 5 pv c2c4 c2c4"]
    assert findings("e2e4", *lines) == [("illegal-pv", "c2c4")]


def test_a_silent_engine_is_no_fault():
    assert findings("e2e4") == []


def test_castling_in_chess960():
    fen = "1r2k3/8/8/8/8/8/8/1R2K2R w HBb - 0 1"
    assert findings("e1h1", "score cp 0 pv e1h1 e8b8 b1b2", fen=fen, variant="chess960") == []


@settings(max_examples=40)
@given(st.integers(0, 2**32))
def test_lines_with_common_beginnings_are_judged_as_each_is_alone(seed):
    lots, lines, pv = random.Random(seed), [], []
    for _ in range(8):
        board, pv = chess.Board(), pv[: lots.randrange(6)]
        for token in pv:
            board.push_uci(token)
        for _ in range(lots.randrange(1, 4)):
            pv.append(board.push_uci(lots.choice([move.uci() for move in board.legal_moves][:3])).uci())
        lines.append(f"score cp 0 lowerbound pv {' '.join(pv)}{lots.choice(['', ' a1h8'])}")
    assert findings("g1h3", *lines) == [("illegal-pv", "a1h8") for line in lines if line.endswith("a1h8")]


def test_a_finding_is_a_warning_and_changes_no_result(tmp_path):
    bad = mock("bad", moves="e2e4", say="info depth 1 score cp 0 pv e2e4 e2e4")
    (record,) = play(tmp_path, bad, mock("good"), checks={"pv": True}, adjudication={"max_moves": 1})
    message = "ply 1: an illegal move in a PV (e2e4): info depth 1 score cp 0 pv e2e4 e2e4"
    assert record.warnings == (
        GameWarning("illegal-pv", "bad", message, ply=1, move="e2e4", line="info depth 1 score cp 0 pv e2e4 e2e4"),
    )
    assert record.outcome.result == "1/2-1/2"


SEARCH = [
    "info string NNUE évaluation enabled, score 5 pv a1a1",
    "info depth 1 seldepth 1 multipv 1 score cp 20 nodes 20 pv d2d4",
    "info depth 2 currmove e2e4",
    "info depth 2 multipv 1 score cp -31 nodes 90 pv e2e4 e7e5 g1f3",
    "info depth 2 multipv 2 score mate 9 nodes 90 pv c2c4 c7c5",
]


@pytest.fixture
def board(monkeypatch):
    use_board("compiled", monkeypatch)
    board = VARIANTS["standard"].board()
    board.play("e2e4")
    return board


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_the_compiled_board_passes_a_usual_search_without_decoding_it(board, end):
    search = Search("".join(line + end for line in SEARCH[:3]).encode(), SEARCH[3:])
    assert board.is_surely_sound(search.output(), mates=False)


def test_output_that_is_passed_undecoded_has_no_fault(board):
    lots, passed = random.Random(1), 0
    words = [
        *" ".join(SEARCH).split(),
        "lowerbound",
        "+4",
        "01",
        "12",
        "1x",
        "e7e8q",
        "",
        "\t",
        "\r",
        "\n",
        "\xa0",
        "\0",
    ]
    for _ in range(4000):
        lines = [line.split() for line in lots.sample(SEARCH, lots.randrange(1, 4))]
        for _ in range(lots.randrange(4)):
            line = lots.choice(lines)
            place = lots.randrange(len(line) + 1)
            line[place : place + lots.randrange(2)] = [lots.choice(words) + lots.choice(["", "", lots.choice(words)])]
        search, mates = Search("".join(" ".join(line) + "\n" for line in lines).encode()), lots.random() < 0.3
        if board.is_surely_sound(search.output(), mates=mates):
            passed += 1
            assert check_search(board, search.lines(), Checks(pv=True, mate_pv=mates), "a") == [], search
    assert passed > 400
