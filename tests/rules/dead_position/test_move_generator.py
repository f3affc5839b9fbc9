import random

import chess
import pytest

from arbiter.rules.dead_position.move_generator import checkers, from_board, is_mate, successors
from tests.rules.dead_position.oracle import crowded_king, open_position, pawn_chain


def assert_agrees(board):
    expected = []
    for move in list(board.legal_moves):
        board.push(move)
        expected.append(from_board(board))
        board.pop()
    position = from_board(board)
    assert sorted(successors(position)) == sorted(expected), board.fen()
    assert checkers(position) == board.checkers_mask()
    assert is_mate(position) == board.is_checkmate()


@pytest.mark.parametrize("generate", [pawn_chain, crowded_king, open_position])
def test_successors_are_those_of_python_chess(generate):
    rng = random.Random(1)
    for _ in range(200):
        board = generate(rng)
        for _ in range(10):
            assert_agrees(board)
            if moves := list(board.legal_moves):
                pawn_moves = [move for move in moves if board.pawns >> move.from_square & 1]
                board.push(rng.choice(rng.choice([moves, pawn_moves or moves])))


@pytest.mark.parametrize(
    "fen",
    [
        pytest.param("8/8/8/K2pP2r/8/8/8/7k w - d6", id="en passant uncovers a rook"),
        pytest.param("8/8/8/3pP3/4K3/8/8/7k w - d6", id="en passant takes the checker"),
        pytest.param("b7/8/8/3pP3/8/5K2/8/7k w - d6", id="en passant uncovers a bishop"),
        pytest.param("r3k2r/8/8/8/8/8/6p1/R3K2R w KQkq -", id="castling through check"),
        pytest.param("r3k2r/1P6/8/8/8/8/8/R3K2R w KQkq -", id="promotion takes a castling rook"),
        pytest.param("4k3/8/8/8/8/8/8/rRK5 w B -", id="the castling rook shields its king"),
        pytest.param("4k3/8/8/8/8/8/8/5KR1 w G -", id="king and rook change places"),
        pytest.param("4k3/8/8/8/8/8/8/6KR w H -", id="the king castles where it stands"),
    ],
)
def test_awkward_moves(fen):
    assert_agrees(chess.Board(fen, chess960=True))
