"""What a position is worth, in centipawns."""

from functools import lru_cache
from random import Random

import chess

PIECE_CP = (0, 100, 320, 330, 500, 900, 0)  # By piece type.
_ENDGAME_CP = 2600  # The endgame begins when both sides' pieces, without pawns, are worth no more than this.
_WINNING_LEAD_CP = 400
_JITTER_CP = 8

Tables = tuple[tuple[int, ...], ...]  # By piece type, then by square as White sees it.


def from_centre(square: chess.Square) -> int:
    """Return the distance from the centre: 0 on the four central squares, and 6 in a corner."""
    file, rank = chess.square_file(square), chess.square_rank(square)
    return max(3 - file, file - 4) + max(3 - rank, rank - 4)


def _placement_cp(piece: chess.PieceType, square: chess.Square, endgame: bool) -> int:
    file, rank = chess.square_file(square), chess.square_rank(square)
    centrality = 3 - from_centre(square)
    match piece:
        case chess.PAWN if endgame:
            return 4 * rank * rank
        case chess.PAWN:
            return rank * rank + (0, 0, 3, 10, 10, 1, 0, 0)[file] * min(rank - 1, 2)
        case chess.KNIGHT:
            return 9 * centrality
        case chess.BISHOP:
            return 4 * centrality - (12 if rank == 0 else 0)
        case chess.ROOK:
            return (15 if rank == 6 else 0) + (6 if file in (3, 4) else 0)
        case chess.QUEEN:
            return centrality
    return 8 * centrality if endgame else (15, 30, 15, -10, 0, -10, 30, 15)[file] - 25 * min(rank, 3)


@lru_cache(maxsize=4)
def _tables(seed: int, endgame: bool, jitter_cp: int) -> Tables:
    """Build the piece-square tables. The seed shifts each entry a little, so that near-ties differ between games."""
    dice = Random(seed)
    return tuple(
        tuple(
            PIECE_CP[piece] + _placement_cp(piece, square, endgame) + round((2 * dice.random() - 1) * jitter_cp)
            for square in chess.SQUARES
        )
        for piece in range(len(PIECE_CP))
    )


def material_cp(board: chess.Board, men: chess.Bitboard) -> int:
    kinds = (board.pawns, board.knights, board.bishops, board.rooks, board.queens)
    return sum(value * (kind & men).bit_count() for value, kind in zip(PIECE_CP[1:6], kinds, strict=True))


def lead_cp(board: chess.Board, side: chess.Color) -> int:
    return material_cp(board, board.occupied_co[side]) - material_cp(board, board.occupied_co[not side])


class Evaluator:
    """Values the positions of one search, for the side to move. The phase of the game is that of the root."""

    def __init__(self, root: chess.Board, seed: int) -> None:
        self._winner: chess.Color | None = None  # The side that has only to find the mate.
        for side in chess.COLORS:
            defenders_cp = material_cp(root, root.occupied_co[not side] & ~root.pawns)
            if lead_cp(root, side) >= _WINNING_LEAD_CP and defenders_cp <= PIECE_CP[chess.ROOK]:
                self._winner = side
        endgame = self._winner is not None or material_cp(root, ~root.pawns) <= _ENDGAME_CP
        # Jitter would outweigh the small rewards that lead to the mate.
        self._tables = _tables(seed, endgame, _JITTER_CP if self._winner is None else 0)

    def balance_cp(self, board: chess.Board) -> int:
        """Count material and placement afresh."""
        total = 0
        for square, piece in board.piece_map().items():
            value = self._tables[piece.piece_type][square if piece.color else square ^ 56]
            total += value if piece.color == board.turn else -value
        return total

    def gain_cp(self, board: chess.Board, move: chess.Move) -> int:
        """Return what a move that is about to be made adds to the balance."""
        tables, flip = self._tables, 0 if board.turn else 56
        start, end = move.from_square ^ flip, move.to_square ^ flip
        piece = board.piece_type_at(move.from_square) or 0
        if piece == chess.KING and board.is_castling(move):
            king, rook, corner = (chess.G1, chess.F1, chess.H1) if end > start else (chess.C1, chess.D1, chess.A1)
            rooks = tables[chess.ROOK]
            origin = end if board.rooks & chess.BB_SQUARES[move.to_square] else corner  # The king may take its rook.
            return tables[piece][king] - tables[piece][start] + rooks[rook] - rooks[origin]
        gain = tables[move.promotion or piece][end] - tables[piece][start]
        if victim := board.piece_type_at(move.to_square):
            return gain + tables[victim][end ^ 56]
        if piece == chess.PAWN and move.to_square == board.ep_square:
            return gain + tables[chess.PAWN][(end - 8) ^ 56]
        return gain

    def mop_up_cp(self, board: chess.Board) -> int:
        """Reward boxing in a beaten king and walking up to it, which a shallow search would not find by itself."""
        winner = self._winner
        if winner is None:
            return 0
        losing_king, king = board.king(not winner), board.king(winner)
        assert losing_king is not None
        assert king is not None
        gap_cp = 14 * chess.square_manhattan_distance(losing_king, king) + 20 * chess.square_distance(losing_king, king)
        reward = 10 * from_centre(losing_king) - gap_cp - 4 * _room(board, winner)
        return reward if board.turn == winner else -reward


def _room(board: chess.Board, winner: chess.Color) -> int:
    """Count the squares that the losing king could walk to, if nothing else moved."""
    free = chess.BB_ALL
    for square in chess.scan_forward(board.occupied_co[winner]):
        free &= ~board.attacks_mask(square)
    reached, before = board.kings & board.occupied_co[not winner], 0
    while reached != before:
        before = reached
        row = reached | (reached & ~chess.BB_FILE_H) << 1 | (reached & ~chess.BB_FILE_A) >> 1
        reached |= (row | row << 8 | row >> 8) & free
    return reached.bit_count()
