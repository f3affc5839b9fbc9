"""Seeded games in which a board must agree with python-chess at every ply. A benchmark plays millions of plies."""

import random

import chess

from arbiter.rules.board import Variation
from arbiter.rules.boards.choice import NO_EXTENSION, why_not_compiled
from arbiter.rules.boards.move_codes import read_line
from arbiter.rules.boards.variation_walk import walk_variations
from arbiter.rules.dead_position.prefilter import may_be_dead
from arbiter.rules.notation import IllegalMove
from arbiter.rules.outcome import Ending, Outcome
from arbiter.rules.variant import CHESS960, STANDARD
from tests.support import needs

# Each start makes some rare moves common.
STARTS = [
    (STANDARD, chess.STARTING_FEN),
    (STANDARD, "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"),
    (STANDARD, "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1"),  # En passant that uncovers a check.
    (STANDARD, "4k3/p1p1p1p1/8/1P1P1P1P/p1p1p1p1/8/1P1P1P1P/4K3 w - - 0 1"),
    (STANDARD, "n1n5/PPPk4/8/8/8/8/4Kppp/5N1N b - - 0 1"),
    (STANDARD, "r3k2r/1P4P1/8/8/8/8/1p4p1/R3K2R w KQkq - 0 1"),  # Rooks that may castle are taken.
    (STANDARD, "r3k2r/6K1/8/8/8/8/8/8 w kq - 0 1"),
    (STANDARD, "7k/6pp/1n1n4/8/1n1n2N1/4N3/PP4N1/K3N3 w - - 0 1"),  # SAN needs file and rank.
    (STANDARD, "6bk/6pp/Q1Q5/8/Q1Q2q1q/8/PP3q1q/KB6 w - - 0 1"),
    (STANDARD, "k7/2Q5/8/1K6/8/8/8/8 w - - 84 80"),  # Mate, stalemate and fifty moves.
    (STANDARD, "4k3/2b2n2/8/3B4/2b5/8/2N5/4K3 w - - 0 1"),  # Insufficient material.
    (CHESS960, "1r2k1rr/8/8/8/8/8/8/RR1K1R2 w FBgb - 0 1"),  # Inner rooks may castle.
    (CHESS960, "qrk4r/8/8/8/8/8/8/R4KRQ w GAhb - 0 1"),
    (CHESS960, None),  # One of the 960 starts.
]


def use_board(name, monkeypatch):
    """Make games use the "compiled" or the "reference" board, here and in processes that are started."""
    monkeypatch.setenv(NO_EXTENSION, "0" if name == "compiled" else "1")
    if name == "compiled" and (reason := why_not_compiled()):
        needs.missing(reason)


def play_and_compare(seed, most_plies, thorough_share=1.0):
    """Play one game on the board in use, and return its number of plies.

    The number of legal moves, SAN, FEN, repetitions and endings are compared at every ply, and the rest at a share.
    """
    lots = random.Random(seed)
    variant, fen = STARTS[seed % len(STARTS)]
    fen = fen or chess.Board.from_chess960_pos(lots.randrange(960)).fen()
    board, position = variant.board(fen), variant.position(fen)
    while True:
        legal = list(position.legal_moves)
        compare_state(board, position, legal)
        if thorough := lots.random() < thorough_share:
            compare_details(board, position)
            compare_refusals(board, position, legal, lots)
        if not legal or len(board.moves) == most_plies or position.halfmove_clock > 110:
            break
        move = choose(position, legal, lots)
        variations = [random_variation(position, lots)] if thorough and lots.random() < 0.1 else []
        token, faults = move.uci(), walk_variations(position, variations)
        counts = board.counts_after(token)
        assert board.play(token) == (token, position.san_and_push(move)), position.fen()
        assert counts == (board.occurrences, board.halfmove_clock)
        assert board.variation_faults(variations) == faults, (position.fen(), variations)
    assert board.moves == [move.uci() for move in position.move_stack]
    compare_lines(variant.board(fen), position.root(), position.move_stack)
    assert board.position(-1).move_stack == position.move_stack[:-1]
    assert board.position(0) == position.root()
    assert bits(board.position()) == bits(position)
    return len(board.moves)


def compare_lines(board, position, moves):
    """The compiled board must read a game's coordinates and its SAN by itself, to the codes that python-chess gives."""
    coordinates = [move.uci() for move in moves]
    codes = read_line(position.copy(), coordinates)
    for tokens in (coordinates, [position.san_and_push(move) for move in moves]):
        assert getattr(board, "_core", board).read_line(tokens) == codes, (board.fen(), tokens)


def choose(position, legal, lots):
    """Favour the moves that chance would seldom make: going back, castling, en passant, and taking a castling rook."""
    luck = lots.random()
    if luck < 0.25 and len(position.move_stack) > 1:
        before = position.move_stack[-2]
        if (back := chess.Move(before.to_square, before.from_square)) in legal:
            return back
    if luck > 0.6 and (position.castling_rights or position.ep_square):
        special = position.castling_rights | (1 << position.ep_square if position.ep_square else 0)
        if rare := [move for move in legal if special >> move.to_square & 1 or position.is_castling(move)]:
            return lots.choice(rare)
    return lots.choice(legal)


def random_variation(position, lots):
    position, words = position.copy(stack=2), []
    for _ in range(lots.randrange(1, 12)):
        if legal := list(position.legal_moves):
            position.push(move := choose(position, legal, lots))
            words.append(move.uci())
    mate = lots.choice([None, None, (len(words) + 1) // 2, -(len(words) // 2)])
    return Variation([*words, lots.choice(["nodes", "nodes", "e1h1", "e8g8", random_token(lots)])], mate)


def random_token(lots):
    return lots.choice(chess.SQUARE_NAMES) + lots.choice(chess.SQUARE_NAMES) + lots.choice(["", "", "", "q"])


def compare_state(board, position, legal):
    fen, core = position.fen(), getattr(board, "_core", None)
    assert board.fen() == fen
    assert core is None or core.perft(1) == len(legal), fen
    assert board.occurrences == 1 or position.is_repetition(board.occurrences), fen
    assert not position.is_repetition(board.occurrences + 1), fen
    assert board.ending() == ending(position, legal), fen


def compare_details(board, position):
    fen = board.fen()
    assert bits(board.bitboards) == bits(position), fen
    assert (board.turn, board.halfmove_clock) == (position.turn, position.halfmove_clock), fen
    assert (board.fullmove_number, board.piece_count) == (position.fullmove_number, position.occupied.bit_count()), fen
    assert board.may_be_dead() == may_be_dead(position, len(board.moves)), fen


def compare_refusals(board, position, legal, lots):
    """A board must refuse the moves that only look legal."""
    core = getattr(board, "_core", None)
    tokens = {move.uci() for move in position.pseudo_legal_moves}
    tokens |= {random_token(lots), *(move.uci()[:4] + lots.choice(["", "n"]) for move in legal[-2:])}
    for token in sorted(tokens - {move.uci() for move in legal}):
        if token[:2] != token[2:4] and position.is_legal(chess.Move.from_uci(token)):
            continue  # Standard castling may also be written as the king taking its rook.
        if core is not None:
            assert core.play(token) is None, (position.fen(), token)
            continue
        try:
            assert position.is_castling(chess.Move.from_uci(board.read(token))), (position.fen(), token)
        except IllegalMove:
            continue


def ending(position, legal):
    if not legal:
        return Outcome(Ending.CHECKMATE, not position.turn) if position.is_check() else Outcome(Ending.STALEMATE)
    return Outcome(Ending.INSUFFICIENT_MATERIAL) if position.is_insufficient_material() else None


def bits(board):
    return (
        (board.pawns, board.knights, board.bishops, board.rooks, board.queens, board.kings),
        (board.occupied, *board.occupied_co, board.turn, board.halfmove_clock, board.fullmove_number),
        (board.clean_castling_rights(), board.ep_square, board.has_legal_en_passant(), board.is_check()),
    )
