import subprocess
import sys

import chess
import pytest

from arbiter.rules.dead_position.budget import NodeBudget
from arbiter.rules.dead_position.move_generator import from_board
from arbiter.rules.dead_position.reach_prover import ReachProver
from arbiter.rules.dead_position.region_search import RegionSearch
from arbiter.rules.dead_position.verdict import Answer, Verdict, cannot_mate, decide, is_dead
from tests.rules.dead_position.oracle import mates

CASES = {
    "the start": ("WB", chess.STARTING_FEN),
    "a locked chain": ("--", "4k3/8/8/p1p1p1p1/P1P1P1P1/8/8/4K3 w - -"),
    "a chain with a gap": ("WB", "4k3/8/8/p1p1p3/P1P1P3/8/8/4K3 w - -"),
    "bishops that cannot touch the chain": ("--", "2b1k3/8/8/1p1p1p1p/1P1P1P1P/8/8/2B1K3 w - -"),
    "a bishop that can": ("WB", "4k3/8/8/1p1p1p1p/1P1P1P1P/8/8/4KB2 w - -"),
    "en passant opens the chain": ("WB", "4k3/8/8/p1p1p1p1/PpPpPpPp/1P1P1P1P/8/4K3 b - a3"),
    "en passant has lapsed": ("--", "4k3/8/8/p1p1p1p1/PpPpPpPp/1P1P1P1P/8/4K3 b - -"),
    "the last piece must be taken": ("--", "7k/6Q1/8/8/8/8/8/K7 b - -"),
    "the last piece may be spared": ("W-", "7k/7R/8/8/8/8/8/K7 b - -"),
    "the only move gives stalemate": ("--", "5K1k/7P/8/8/8/8/8/8 b - -"),
    "stalemate": ("--", "7k/5Q2/8/8/8/8/8/K7 b - -"),
    "mate": ("W-", "R6k/8/6K1/8/8/8/8/8 b - -"),
    "a knight against a pawn that must promote to block": ("WB", "8/8/4k3/4p3/8/8/4K3/4N3 w - -"),
    "a knight against a rook": ("WB", "r3k3/8/8/8/8/8/8/1N2K3 w - -"),
    "a knight against a queen": ("-B", "q3k3/8/8/8/8/8/8/1N2K3 w - -"),
    "a bishop against a rook": ("-B", "r3k3/8/8/8/8/8/8/2B1K3 w - -"),
    "opposite bishops": ("WB", "2b1k3/8/8/8/8/8/8/2B1K3 w - -"),
    "two knights": ("W-", "4k3/8/8/8/8/8/8/1N2K1N1 w - -"),
}


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("name", CASES)
def test_rule_13_who_can_mate(name, mirrored):
    label, fen = CASES[name]
    board = chess.Board(fen).mirror() if mirrored else chess.Board(fen)
    before = board.fen(en_passant="fen")
    for color, letter in zip((not mirrored, mirrored), label, strict=True):
        verdict = decide(board, color)
        assert verdict.answer is (Answer.CANNOT if letter == "-" else Answer.CAN)
        assert letter == "-" or mates(board, verdict.line, color)
        assert cannot_mate(board, color) == (letter == "-")
    assert is_dead(board) == (label == "--")
    assert board.fen(en_passant="fen") == before


def test_chess960_castling_can_be_the_only_way_out():
    fen = "4k3/8/8/8/8/p1p1p1p1/P1PpP1P1/3B1KRB b {} -"
    assert is_dead(chess.Board(fen.format("-"), chess960=True))
    board = chess.Board(fen.format("G"), chess960=True)
    assert not is_dead(board)
    assert mates(board, decide(board, chess.WHITE).line, chess.WHITE)


def test_the_region_search_sees_that_breaking_in_gives_stalemate():
    """White's king has two squares, and Black's can take a pawn only by denying it the other."""
    position = from_board(chess.Board("8/2b5/1b5p/k4p1P/5p2/5PpK/6P1/8 w - -"))
    for color in chess.COLORS:
        budget = NodeBudget(20_000)
        assert not ReachProver(color, budget).rules_out_mate(position)
        assert RegionSearch(position, color, budget).rules_out_mate(20_000)


def test_a_spent_budget_leaves_the_question_open():
    assert decide(chess.Board(), chess.WHITE, 1) == Verdict(Answer.UNDECIDED)


def test_rule_13_another_process_finds_the_same_line():
    fen = "8/8/4k3/4p3/8/8/4K3/4N3 w - -"
    program = (
        "import chess; from arbiter.rules.dead_position.verdict import decide;"
        f"print(*decide(chess.Board({fen!r}), chess.WHITE).line)"
    )
    output = subprocess.run([sys.executable, "-c", program], capture_output=True, encoding="ascii", check=True).stdout
    assert output.split() == [move.uci() for move in decide(chess.Board(fen), chess.WHITE).line]


def labelled(shared_data):
    lines = (shared_data / "unwinnable.txt").read_text(encoding="utf-8").splitlines()
    return [(line[:2], chess.Board(line[3:])) for line in lines]


@pytest.mark.soak
def test_no_public_position_that_is_live_is_called_dead(shared_data):
    assert [board.fen() for label, board in labelled(shared_data) if label != "--" and is_dead(board)] == []


@pytest.mark.soak
def test_a_sample_of_the_public_labels(shared_data):
    decided = {Answer.CAN: [], Answer.CANNOT: []}
    for label, board in labelled(shared_data)[::20]:
        for color, letter in zip((chess.WHITE, chess.BLACK), label, strict=True):
            expected = Answer.CANNOT if letter == "-" else Answer.CAN
            verdict = decide(board, color)
            assert verdict.answer in (expected, Answer.UNDECIDED), board.fen()
            assert verdict.answer is not Answer.CAN or mates(board, verdict.line, color)
            decided[expected].append(verdict.answer is expected)
    assert sum(decided[Answer.CANNOT]) >= 0.95 * len(decided[Answer.CANNOT])
    assert sum(decided[Answer.CAN]) >= 0.85 * len(decided[Answer.CAN])


def test_a_sample_of_final_positions_of_real_games_is_decided(shared_data):
    for fen in (shared_data / "timeouts.fen").read_text(encoding="utf-8").splitlines()[::50]:
        board = chess.Board(fen)
        assert decide(board, not board.turn).answer is not Answer.UNDECIDED, fen
