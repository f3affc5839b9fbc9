"""cutechess-cli's names for variants, and its ways of writing their positions, moves and endings."""

from arbiter.play.record import GameRecord
from arbiter.rules.outcome import Ending, Outcome, side_name
from arbiter.rules.variant import CHESS960, STANDARD, VARIANTS, Variant

PEER_VARIANTS = {"fischerandom" if variant == CHESS960 else name: variant for name, variant in VARIANTS.items()}
_WINS = {
    Ending.EXPLOSION: "{loser}'s king exploded",
    Ending.ALL_PIECES_LOST: "{winner} wins",
    Ending.STALEMATE: "{winner} wins",
    Ending.THIRD_CHECK: "{winner} checks 3 times",
    Ending.KING_IN_CENTER: "{winner} wins with king in the center",
    Ending.HORDE_CAPTURED: "{winner} wins",
    Ending.RACE: "{winner} wins the race",
}


def peer_name(variant: Variant) -> str:
    return next(name for name, each in PEER_VARIANTS.items() if each == variant)


def peer_fen(fen: str, variant: Variant) -> str:
    """Write castling rights as KQkq wherever that is unambiguous, and empty pockets with a dash."""
    return variant.position(fen).fen() if variant.shuffled_start else fen.replace("[]", "[-]")


def variant_reason(outcome: Outcome, variant: Variant) -> str | None:
    """Return the words for an ending that standard chess lacks."""
    if outcome.winner is not None:
        words = _WINS.get(outcome.ending)
        return words and words.format(winner=side_name(outcome.winner), loser=side_name(not outcome.winner))
    if outcome.ending is Ending.STALEMATE and variant.name == "suicide":
        return "Draw"
    return "Drawn race" if outcome.ending is Ending.RACE else None


def peer_moves(record: GameRecord) -> list[str]:
    """List the moves in SAN. The peer names a dropped pawn, and writes `#` for a mate alone, not for any win."""
    moves, variant = [move.san for move in record.moves], VARIANTS[record.variant]
    if not variant.own_rules:
        return moves
    if moves and moves[-1].endswith("#") and record.outcome.ending is not Ending.CHECKMATE:
        moves[-1] = moves[-1].removesuffix("#")
        if (final := variant.position(record.final_fen)).is_check():
            as_chess = STANDARD.position(" ".join(final.fen().split()[:4]))
            moves[-1] += "#" if as_chess.is_checkmate() else "+"
    return [f"P{move}" if move.startswith("@") else move for move in moves]
