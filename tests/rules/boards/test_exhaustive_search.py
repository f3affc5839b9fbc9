"""The exhaustive search must give the same answer on both boards, right up to its limits."""

import random

import chess
import pytest

from arbiter.rules.dead_position.exhaustive_search import never_mates
from arbiter.rules.notation import position_key
from arbiter.rules.variant import CHESS960
from tests.rules.dead_position.oracle import crowded_king, pawn_chain
from tests.support.boards import use_board


@pytest.fixture(params=["compiled", "reference"])
def bitboards_of(request, monkeypatch):
    use_board(request.param, monkeypatch)
    return lambda fen: CHESS960.board(fen).bitboards


def count_moves(fen):
    """Return the moves of all positions that can follow, and the most in one, by python-chess. None of them is mate."""
    boards, counts = [chess.Board(fen, chess960=True)], []
    seen = {position_key(boards[0])}
    for board in boards:
        assert not board.is_checkmate()
        moves = [] if board.is_insufficient_material() else list(board.legal_moves)
        counts.append(len(moves))
        for move in moves:
            board.push(move)
            if (key := position_key(board)) not in seen:
                seen.add(key)
                boards.append(board.copy(stack=False))
            board.pop()
    return sum(counts), max(counts)


@pytest.mark.parametrize(
    "fen",
    [
        pytest.param("7k/6Q1/8/8/8/8/8/K7 b - -", id="a queen has to be taken"),
        pytest.param("7k/8/8/8/8/6p1/6Pp/7K b - -", id="every move stalemates"),
        pytest.param("k7/Pp6/1P6/8/8/7p/7P/4K2R w H -", id="castling stalemates too"),
        pytest.param("k1b5/1p1p4/1P1P3p/8/8/1p1p4/1P1P3P/K1B5 w - -", id="a double step that no pawn attacks"),
    ],
)
def test_rule_13_the_limits_are_exact(bitboards_of, fen):
    moves, choices = count_moves(fen)
    board = bitboards_of(fen)
    assert never_mates(board, moves, choices)
    assert not never_mates(board, moves - 1, choices)
    assert not never_mates(board, moves, choices - 1)


@pytest.mark.parametrize(
    "fen",
    [
        pytest.param("k1K5/8/8/8/8/8/8/R7 b - -", id="mate already"),
        pytest.param("k1K5/Pp6/1P6/1N6/8/8/8/8 w - -", id="by a knight"),
        pytest.param("k7/Pp6/1P6/8/8/8/8/4K2R w H -", id="by a rook"),
        pytest.param("k7/Pp1P4/1P6/8/8/8/8/4K3 w - -", id="by promotion"),
    ],
)
def test_rule_13_a_mate_is_not_overlooked(bitboards_of, fen):
    assert not never_mates(bitboards_of(fen), 10_000, 1000)


def test_the_boards_agree_on_generated_positions(monkeypatch):
    use_board("compiled", monkeypatch)
    rng, proved = random.Random(6), 0
    for generate in [pawn_chain, crowded_king] * 100:
        position, limits = generate(rng), (rng.choice([30, 8000]), rng.choice([2, 12, 24]))
        answer = never_mates(position, *limits)
        assert CHESS960.board(position.fen()).bitboards.never_mates(*limits) == answer, (position.fen(), limits)
        proved += answer
    assert proved >= 3


@pytest.mark.parametrize("moves", [-1, 1_000_001])
def test_the_extension_refuses_a_limit_out_of_range(monkeypatch, moves):
    use_board("compiled", monkeypatch)
    with pytest.raises(ValueError, match="out of range"):
        never_mates(CHESS960.board(chess.STARTING_FEN).bitboards, moves, 2)
