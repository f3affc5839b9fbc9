"""No method may ever disagree with exhaustive search."""

import random
from collections import Counter

import chess
import pytest

from arbiter.rules.dead_position.budget import NodeBudget
from arbiter.rules.dead_position.mate_conditions import lacks_material
from arbiter.rules.dead_position.move_generator import from_board, is_mate, piece_sets, successors
from arbiter.rules.dead_position.reach import reach_of
from arbiter.rules.dead_position.reach_prover import ReachProver
from arbiter.rules.dead_position.region_search import RegionSearch
from arbiter.rules.dead_position.verdict import Answer, decide, is_dead
from tests.rules.dead_position.oracle import crowded_king, explore, mates, open_position, pawn_chain, playable, to_board

pytestmark = pytest.mark.soak


def assert_not_ruled_out(position, color):
    budget = NodeBudget(10_000)
    assert not ReachProver(color, budget).rules_out_mate(position), to_board(position).fen()
    if not is_mate(position):
        assert not RegionSearch(position, color, budget).rules_out_mate(300), to_board(position).fen()


@pytest.mark.parametrize(("generate", "fewest_exhausted"), [(pawn_chain, 10), (crowded_king, 1)])
def test_rule_13_verdicts_agree_with_exhaustive_search(generate, fewest_exhausted):
    rng = random.Random(2)
    confirmed = Counter()
    for _ in range(70):
        board = generate(rng)
        _, live, complete = explore(from_board(board), 3000)
        for color in chess.COLORS:
            verdict = decide(board, color, 8000)
            if verdict.answer is Answer.CAN:
                assert mates(board, verdict.line, color), board.fen()
                assert not is_dead(board), board.fen()
            elif verdict.answer is Answer.CANNOT:
                assert not live[color], board.fen()
            confirmed[verdict.answer] += complete or verdict.answer is Answer.CAN
    assert confirmed[Answer.CAN] >= 20
    assert confirmed[Answer.CANNOT] >= fewest_exhausted


@pytest.mark.parametrize("generate", [pawn_chain, crowded_king, open_position])
def test_no_proof_holds_on_the_way_to_a_mate(generate):
    """The last moves before a mate leave a proof the least room for error."""
    rng = random.Random(3)
    lines = 0
    for _ in range(40):
        board = generate(rng)
        color = rng.choice(chess.COLORS)
        line = decide(board, color, 8000).line
        lines += bool(line)
        for ply, move in enumerate(line):
            board.push(move)
            if ply % 5 == 0 or ply >= len(line) - 4:
                assert_not_ruled_out(from_board(board), color)
    assert lines >= 5


@pytest.mark.parametrize("generate", [pawn_chain, crowded_king, open_position])
def test_no_piece_ever_leaves_its_reach(generate):
    rng = random.Random(4)
    for _ in range(150):
        position = from_board(generate(rng))
        reach = reach_of(position)
        allowed = Counter()
        for piece in reach.pieces:
            allowed[piece.color, piece.kind] |= piece.squares
            for kind in (chess.KNIGHT, chess.BISHOP, chess.ROOK, chess.QUEEN):
                allowed[piece.color, kind] |= piece.promoted
        for _ in range(100):
            position = rng.choice(successors(position) or [position])
            occupied = 0
            for color, kind, squares in piece_sets(position):
                assert not squares & ~allowed[color, kind]
                occupied |= squares
            assert not reach.fixed & ~occupied


def test_a_remembered_proof_is_not_applied_to_a_king_on_the_other_side_of_the_wall():
    prover = ReachProver(chess.WHITE, NodeBudget(10_000))
    assert prover.rules_out_mate(from_board(chess.Board("4k3/8/8/p1p1p1p1/P1P1P1P1/8/8/4K3 w")))
    assert prover.rules_out_mate(from_board(chess.Board("k7/8/8/p1p1p1p1/P1P1P1P1/8/8/K7 b")))
    assert not prover.rules_out_mate(from_board(chess.Board("4k2K/8/8/p1p1p1p1/P1P1P1P1/8/8/8 w")))


def test_lack_of_material_is_as_in_python_chess_where_that_finds_it():
    rng = random.Random(5)
    lacking = 0
    for _ in range(2000):
        board = chess.Board(None)
        symbols = ["K", "k", *rng.choices("BBNNbnrqp", k=rng.randint(0, 3))]
        board.set_piece_map(
            dict(zip(rng.sample(chess.SQUARES, 5), map(chess.Piece.from_symbol, symbols), strict=False))
        )
        if playable(board):
            expected = board.has_insufficient_material(chess.WHITE)
            assert lacks_material(from_board(board), chess.WHITE) == expected, board.fen()
            lacking += expected
    assert lacking > 100
