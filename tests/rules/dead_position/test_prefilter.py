import chess
import pytest

from arbiter.rules.dead_position.prefilter import may_be_dead
from arbiter.rules.dead_position.verdict import is_dead


@pytest.mark.parametrize(
    ("fen", "last_move"),
    [
        pytest.param("4k3/8/8/p1p1p1p1/P1P1P3/6P1/8/4K3 w - - 9 40", "g3g4", id="a pawn closes the wall"),
        pytest.param("4k3/8/8/p1p1p1p1/P1P1P1P1/8/8/3nK3 w - - 9 40", "e1d1", id="the last piece is taken"),
        pytest.param("7k/8/8/8/8/8/8/K5Q1 w - - 9 40", "g1g7", id="a queen has to be taken"),
        pytest.param("7k/8/8/8/6p1/8/6Pp/7K b - - 9 40", "g4g3", id="a king is confined"),
        pytest.param("k1b5/1p1p4/1P1P3p/8/8/1p1p4/1P1P3P/KnB5 w - - 9 40", "a1b1", id="both sides are short of moves"),
    ],
)
def test_rule_13_a_dead_position_is_found_on_the_move_that_makes_it(fen, last_move):
    board = chess.Board(fen)
    assert not is_dead(board)
    board.push_uci(last_move)
    assert may_be_dead(board, len(board.move_stack))
    assert is_dead(board)


def test_a_wall_is_examined_when_it_is_built_and_not_at_each_move_behind_it():
    board = chess.Board("4k3/8/8/p1p1p1p1/P1P1P1P1/8/8/4K3 w - - 30 60")
    passed = [may_be_dead(board, len(board.move_stack))]
    for move in ("e1d1", "e8d8", "d1c1"):
        board.push_uci(move)
        passed.append(may_be_dead(board, len(board.move_stack)))
    assert passed == [True, True, False, False]


def test_ordinary_positions_are_not_searched(shared_data):
    boards = map(chess.Board, (shared_data / "timeouts.fen").read_text(encoding="utf-8").splitlines())
    assert sum(may_be_dead(board, len(board.move_stack)) and not is_dead(board) for board in boards) <= 2


def test_most_public_dead_positions_are_caught(shared_data):
    lines = (shared_data / "unwinnable.txt").read_text(encoding="utf-8").splitlines()
    boards = [chess.Board(line[3:]) for line in lines if line.startswith("--")]
    caught = sum(
        board.is_game_over() or (may_be_dead(board, len(board.move_stack)) and is_dead(board)) for board in boards
    )
    assert caught >= 0.9 * len(boards)
