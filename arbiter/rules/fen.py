"""The one check of a FEN that comes from outside: from a book, a config, a GUI or the command line."""

import chess

from arbiter.rules.variant import CHESS960, STANDARD, Variant

_FAULTS = {
    chess.STATUS_MISSING_KING: "a king is missing",
    chess.STATUS_TOO_MANY_KINGS: "a side has more than one king",
    chess.STATUS_PAWNS_ON_BACKRANK: "a pawn is on the first or last rank",
    chess.STATUS_INVALID_CASTLING_RIGHTS: "the castling rights do not fit the kings and rooks",
    chess.STATUS_INVALID_EP_SQUARE: "no pawn has just passed the en passant square",
    chess.STATUS_OPPOSITE_CHECK: "the side that is not to move is in check",
    chess.STATUS_IMPOSSIBLE_CHECK: "no move could have given this check",
    chess.STATUS_TOO_MUCH_MATERIAL: "there are too many pieces",
}
_STALE_RIGHTS = chess.STATUS_INVALID_CASTLING_RIGHTS | chess.STATUS_INVALID_EP_SQUARE
_COMPOSED = chess.STATUS_IMPOSSIBLE_CHECK | chess.STATUS_TOO_MUCH_MATERIAL


class IllegalPosition(ValueError):
    """A FEN that is well formed, but cannot be played. The message is the reason."""

    def __init__(self, reason: str, legal_in: Variant | None) -> None:
        super().__init__(reason)
        self.legal_in = legal_in  # Standard chess or Chess960, if it would take what the other has refused.


def read_fen(variant: Variant, fen: str, *, composed: bool = False, stale_rights: bool = False) -> chess.Board:
    """Check a FEN and return its position. Raises IllegalPosition, or a plain ValueError for text that is no FEN.

    `composed` allows what no game can reach and the rules can still play: too many pieces, or an impossible check.
    Many engines crash on those, so a book may not hold them. `stale_rights` drops a right to castle or to take en
    passant that the pieces do not bear out, where it would otherwise be refused.
    """
    if not fen.strip():
        raise ValueError("empty fen")
    allowed = (_COMPOSED if composed else 0) | (_STALE_RIGHTS if stale_rights else 0)
    position = variant.position(fen)
    status = position.status()
    if faults := status & ~allowed:
        reason = next((words for fault, words in _FAULTS.items() if faults & fault), "it cannot arise in a game")
        # A lost king is far more often a slip than a sign of antichess, so no variant with its own rules is named.
        alike = () if variant.own_rules else (STANDARD, CHESS960)
        others = (other for other in alike if not other.position(fen).status() & ~allowed)
        raise IllegalPosition(reason, next(others, None))
    if status & chess.STATUS_INVALID_EP_SQUARE:
        position.ep_square = None
    position.castling_rights = position.clean_castling_rights()
    return position
