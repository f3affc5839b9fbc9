"""Positions for an XBoard engine without `setboard`.

After `edit`, an engine assumes every castling right that the squares allow, and no en passant. Any other position
is reached by a few moves from one of which that is true.
"""

from collections.abc import Iterator
from itertools import islice

import chess

from arbiter.rules.variant import variant_of

_MOST_PLIES = 4
_MOST_TRIES = 4  # So many retractions are tried at each ply.


def can_express(board: chess.Board) -> bool:
    return not _surplus_rights(board) and not board.has_legal_en_passant()


def lead_in(board: chess.Board) -> tuple[chess.Board, list[tuple[str, str]]] | None:
    """Find a position that `edit` can express, and the moves from it to this one, in coordinates and SAN."""
    frontier: list[tuple[chess.Board, list[tuple[str, str]]]] = [(board, [])]
    for _ in range(_MOST_PLIES + 1):
        for start, moves in frontier:
            if can_express(start):
                return start, moves
        frontier = [
            (before, [(move.uci(), before.san(move)), *moves])
            for start, moves in frontier
            for before, move in islice(_retractions(start), _MOST_TRIES)
        ]
    return None


def piece_lines(board: chess.Board) -> list[str]:
    lines = ["edit", "#"]
    for color, last in ((chess.WHITE, "c"), (chess.BLACK, ".")):
        pieces = board.piece_map(mask=board.occupied_co[color])
        lines += [piece.symbol().upper() + chess.square_name(square) for square, piece in pieces.items()]
        lines.append(last)
    return lines


def _surplus_rights(board: chess.Board) -> chess.Bitboard:
    """Return the rooks with which the engine would wrongly think that it may castle."""
    assumed = board.copy(stack=False)
    assumed.castling_rights = chess.BB_CORNERS
    if variant_of(board).shuffled_start:
        home = (chess.BB_RANK_1 & board.occupied_co[True]) | (chess.BB_RANK_8 & board.occupied_co[False])
        assumed.castling_rights = board.rooks & home
    return assumed.clean_castling_rights() ^ board.clean_castling_rights()


def _retractions(board: chess.Board) -> Iterator[tuple[chess.Board, chess.Move]]:
    """Yield the quiet moves that can have led here, each with the position before it."""
    for move in _last_moves(board):
        before = board.copy(stack=False)
        before.set_piece_at(move.from_square, before.remove_piece_at(move.to_square))
        before.turn, before.ep_square = not board.turn, None
        if before.is_valid() and before.is_legal(move):
            yield before, move


def _last_moves(board: chess.Board) -> Iterator[chess.Move]:
    if board.ep_square is not None and board.has_legal_en_passant():
        step = -8 if board.turn else 8
        yield chess.Move(board.ep_square - step, board.ep_square + step)
        return
    own = board.occupied_co[not board.turn]
    rooks = _surplus_rights(board) & own
    king = board.kings & own if rooks else chess.BB_EMPTY
    for pieces in (king, rooks, own & ~(board.pawns | king | rooks)):  # Moves that give up castling come first.
        for square in chess.scan_forward(pieces):
            for origin in chess.scan_forward(board.attacks_mask(square) & ~board.occupied):
                yield chess.Move(origin, square)
