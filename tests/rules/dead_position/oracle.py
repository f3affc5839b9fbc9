"""Positions of our own making, and the truth about them by exhaustive search."""

from collections import defaultdict

import chess

from arbiter.rules.dead_position.move_generator import TURN, checkers, piece_sets, successors

_HARMLESS = chess.STATUS_TOO_MUCH_MATERIAL


def playable(board):
    return not board.status() & ~_HARMLESS


def to_board(position):
    board = chess.Board(None, chess960=True)
    for color, kind, squares in piece_sets(position):
        for square in chess.SquareSet(squares):
            board.set_piece_at(square, chess.Piece(kind, color))
    board.turn, *_, en_passant, board.castling_rights = position
    board.ep_square = chess.msb(en_passant) if en_passant else None
    return board


def _scatter(rng, board, symbols, squares=chess.SQUARES):
    for symbol in symbols:
        free = [square for square in squares if not board.piece_at(square)]
        if free:
            board.set_piece_at(rng.choice(free), chess.Piece.from_symbol(symbol))


def _until_playable(make):
    def generate(rng):
        while True:
            board = chess.Board(None, chess960=True)
            board.turn = rng.random() < 0.5
            make(rng, board)
            if playable(board):
                return board

    generate.__name__ = make.__name__
    return generate


@_until_playable
def pawn_chain(rng, board):
    """A locked chain across the board, often with a flaw: a gap, a spare pawn, a piece."""
    rank = rng.randint(1, 4)
    files = rng.choice([range(8), range(0, 8, 2), range(1, 8, 2), (0, 2, 5, 7), (1, 4, 6), (1, 3, 6)])
    for file in files:
        shift = file % 2 if len(files) == 8 else 0
        if rng.random() < 0.97:
            board.set_piece_at(chess.square(file, rank + shift), chess.Piece.from_symbol("P"))
            board.set_piece_at(chess.square(file, rank + shift + 1), chess.Piece.from_symbol("p"))
    _scatter(rng, board, "K", range(8 * rank + 8) if rng.random() < 0.9 else chess.SQUARES)
    _scatter(rng, board, "k", range(8 * rank + 8, 64))
    _scatter(rng, board, rng.choices("PpPpBbBbNnRr", k=rng.choice([0, 1, 1, 2, 2, 3])))


@_until_playable
def crowded_king(rng, board):
    """Pieces crowded around one king, where stalemates and smothered mates abound."""
    first_file, first_rank = rng.choice([0, 5]), rng.choice([0, 0, 2, 4, 4])
    box = [chess.square(first_file + file, first_rank + rank) for file in range(3) for rank in range(4)]
    kings = rng.choice(["Kk", "kK"])
    _scatter(rng, board, kings[0], box)
    for square in rng.sample(box, rng.randint(2, 6)):
        if 8 <= square < 48 and not board.piece_at(square) and not board.piece_at(square + 8):
            board.set_piece_at(square, chess.Piece.from_symbol("P"))
            board.set_piece_at(square + 8, chess.Piece.from_symbol("p"))
    _scatter(rng, board, rng.choices("PpPpPpBbBbNnRrQq", k=rng.randint(0, 4)), box)
    _scatter(rng, board, kings[1])


@_until_playable
def open_position(rng, board):
    """An open position with Chess960 castling rights, and pawns placed for en passant and promotion."""
    for color, rank in ((chess.WHITE, range(8)), (chess.BLACK, range(56, 64))):
        _scatter(rng, board, "KRR" if color else "krr", rank)
    board.castling_rights = board.rooks
    board.castling_rights = board.clean_castling_rights()
    _scatter(rng, board, "PPPppp", [*range(8, 16), *range(24, 40), *range(48, 56)])
    _scatter(rng, board, rng.choices("PpBbNnRrQq", k=rng.randint(0, 6)))


def explore(root, limit):
    """Visit up to `limit` positions, with no pruning and no guidance.

    Returns the positions seen; by colour, those from which a mate was found; and whether that was all of them.
    """
    parents = defaultdict(list, {root: []})
    order, mates = [root], {chess.WHITE: [], chess.BLACK: []}
    for position in order:
        if len(order) > limit:
            break
        children = successors(position)
        if not children and checkers(position):
            mates[not position[TURN]].append(position)
        for child in children:
            if child not in parents:
                order.append(child)
            parents[child].append(position)
    live = {}
    for color, found in mates.items():
        known = set(found)
        for position in found:
            for parent in parents[position]:
                if parent not in known:
                    known.add(parent)
                    found.append(parent)
        live[color] = found
    return order, live, len(order) <= limit


def mates(board, line, color):
    board = board.copy()
    for move in line:
        assert board.is_legal(move)
        board.push(move)
    return board.is_checkmate() and board.turn != color
