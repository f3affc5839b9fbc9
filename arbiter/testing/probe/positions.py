"""Positions in which a wrong reading shows, because it leads to an illegal move."""

import random
from functools import cache

import chess
from msgspec import Struct

from arbiter.rules.variant import CHESS960 as CHESS960_VARIANT
from arbiter.rules.variant import STANDARD, VARIANTS, Variant


class ProbePosition(Struct, frozen=True):
    fen: str | None = None
    moves: str = ""
    variant: Variant = STANDARD

    def start(self) -> chess.Board:
        return self.variant.position(self.fen)

    def board(self) -> chess.Board:
        board = self.start()
        for move in self.moves.split():
            board.push_uci(move)
        return board


START = ProbePosition()
# These positions are in no opening book, and have few captures, so that even slow engines search them quickly.
WHITE_TO_MOVE = ProbePosition(None, "a2a3 h7h6 h2h3 a7a6 b1c3 g8f6 a1b1 h8g8")
BLACK_TO_MOVE = ProbePosition(None, f"{WHITE_TO_MOVE.moves} d2d3")
FENS = (
    ProbePosition("4r1k1/5ppp/8/8/8/2N5/PP3PPP/4K1R1 w - - 3 21"),
    ProbePosition("4k1r1/pp3ppp/2n5/8/8/8/5PPP/4R1K1 b - - 3 21"),
    ProbePosition("6k1/pp3ppp/2n5/8/8/8/5PPP/R5K1 w - - 3 21", "a1a4 g8f8 a4e4"),
)
MATE_IN_ONE = ProbePosition("6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1")

# The last move gives check only if it is read rightly, and a side that misses the check has better things to do.
CASTLED = (
    ProbePosition("5k2/8/8/8/8/8/q7/4K2R w K - 0 1", "e1g1"),
    ProbePosition("r3k3/7Q/8/8/8/8/8/3K4 b q - 0 1", "e8c8"),
)
PROMOTED = ProbePosition("8/4P1k1/8/8/8/8/q7/7K w - - 0 1", "e7e8n")
TAKEN_EN_PASSANT = ProbePosition("8/3p4/8/R3P2k/8/8/1q6/7K b - - 0 1", "d7d5 e5d6")

# In these positions no other kind of move is legal. Castling cannot be forced, so there it is the only mate.
MUST_PROMOTE = ProbePosition("7k/P7/8/8/8/8/2q5/K7 w - - 0 1")
MUST_TAKE_EN_PASSANT = ProbePosition("7k/3p4/4p3/4P3/8/8/2q5/K7 b - - 0 1", "d7d5")
EN_PASSANT_IN_FEN = ProbePosition("7k/8/4p3/3pP3/8/8/2q5/K7 w - d6 0 2")
SHOULD_CASTLE = ProbePosition("8/8/8/8/4p1p1/4pkp1/8/2N1K2R w K - 0 1")

CHESS960 = (
    ProbePosition("bqnbrkrn/pppppppp/8/8/8/8/PPPPPPPP/BQNBRKRN w GEge - 0 1", "f1g1 d7d6", variant=CHESS960_VARIANT),
    ProbePosition("5k2/8/8/8/8/8/q7/3K3R w H - 0 1", "d1h1", variant=CHESS960_VARIANT),
    ProbePosition("8/8/8/8/4p1p1/4pkp1/8/2N1K2R w H - 0 1", variant=CHESS960_VARIANT),
)

# Where the moves differ from those of chess, each line has a move that chess forbids, or leaves one reply alone.
_VARIANT_LINES = {
    "crazyhouse": "e2e4 d7d5 e4d5 d8d5 P@d7",
    "atomic": "e2e4 d7d5 e4d5 d8d3",
    **dict.fromkeys(("antichess", "giveaway", "suicide"), "e2e3 b7b5"),
    "horde": "a4a5 h7h6",
}
OWN_RULES = tuple(
    ProbePosition(None, _VARIANT_LINES.get(name, ""), variant)
    for name, variant in VARIANTS.items()
    if variant.own_rules
)

LONG_GAME_PLIES = 300


@cache
def long_game() -> ProbePosition:
    """Return a seeded game that is never near a draw which an engine might claim, and ends with few pieces."""
    generator, board = random.Random(1), STANDARD.position()
    while len(board.move_stack) < LONG_GAME_PLIES:
        moves = sorted(board.legal_moves, key=chess.Move.uci)
        generator.shuffle(moves)
        wants_reset = board.halfmove_clock > 12
        moves.sort(key=lambda move: (board.is_zeroing(move) != wants_reset, not board.is_capture(move)))
        for move in moves:
            board.push(move)
            if not (board.is_check() or board.is_game_over() or board.is_repetition(2)):
                break
            board.pop()
        else:
            raise AssertionError("the seeded game ran out of moves")
    return ProbePosition(None, " ".join(move.uci() for move in board.move_stack))
