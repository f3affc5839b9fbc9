import random

import chess
import pytest

from arbiter.rules.boards.variations import Variations

STARTS = [
    chess.STARTING_FEN,
    "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1",
    "r3k2r/1P4P1/8/8/8/8/1p4p1/R3K2R w KQkq - 0 1",
    "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1",
    "1r2k2r/8/8/8/8/8/8/1R3KR1 w GBhb - 0 1",
]
TOKENS = [origin + target for origin in chess.SQUARE_NAMES for target in chess.SQUARE_NAMES]


def after(moves, fen=chess.STARTING_FEN):
    board = chess.Board(fen)
    for token in moves.split():
        board.push_uci(token)
    return Variations(board)


@pytest.mark.parametrize("fen", STARTS)
@pytest.mark.parametrize("seed", range(3))
def test_it_passes_no_illegal_move_and_all_ordinary_legal_ones(fen, seed):
    lots, board = random.Random(seed), chess.Board(fen, chess960="G" in fen)
    variations, line = Variations(board), []
    while len(line) < 14 and not board.is_game_over():
        legal = {move.uci(): move for move in board.legal_moves}
        rare = {token for token, move in legal.items() if board.is_en_passant(move)}
        rare |= {token for token, move in legal.items() if board.chess960 and board.is_castling(move)}
        own = {chess.square_name(square) for square in chess.SquareSet(board.occupied_co[board.turn])}
        tried = [token + end for token in TOKENS if token[:2] in own for end in ("", "q")]
        passed = {token for token in [*tried, *TOKENS[::37], *legal] if variations.surely_sound([*line, token])}
        assert passed == set(legal) - rare, board.fen()
        if not passed:
            break
        line.append(board.push_uci(lots.choice(sorted(passed))).uci())


def test_it_doubts_a_move_after_a_third_repetition():
    shuffle = ["g1f3", "g8f6", "f3g1", "f6g8"]
    assert after("").surely_sound(shuffle * 2)
    assert not after("").surely_sound([*shuffle * 2, "e2e4"])
    assert after("g1f3 g8f6 f3g1 f6g8").surely_sound(shuffle)
    assert not after("g1f3 g8f6 f3g1 f6g8").surely_sound([*shuffle, "e2e4"])


@pytest.mark.parametrize("token", ["nodes", "0000", "e7", "a2a1k", "a2a1qr", "a2a1Q"])
def test_it_doubts_what_is_no_move(token):
    assert not after("", "7k/8/8/8/8/8/p7/7K w - - 0 1").surely_sound(["h1h2", token])


def test_it_doubts_a_move_after_fifty_quiet_ones():
    variations = after("", "7k/p7/5K2/8/8/8/8/6Q1 w - - 98 90")
    assert not variations.surely_sound(["g1a1", "h8h7", "a1a2"])
    assert variations.surely_sound(["g1a1", "a7a6", "a1a2"])
