"""The one reader of moves and variations, as engines and people write them. It says why a move is illegal."""

import re
from collections.abc import Hashable

import chess

_COORDINATES = re.compile(r"([a-h][1-8])[-x]?([a-h][1-8])=?([qrbnkQRBNK])?")
_DROP = re.compile(r"([pnbrqkPNBRQK]?)@([a-h][1-8])")
_STRAY_TAIL = re.compile(r"[^A-Za-z0-9]+$")
_LONGEST_TOKEN = 32
_LONGEST_VARIATION = 200
_MOVE_NUMBER = re.compile(r"^[<{]?(?:\d+\.+|\.+|\d+$(?<!0000))?")
_PIECE_BEFORE_COORDINATES = re.compile(r"^[NBRQK](?=[a-h][1-8][-x][a-h][1-8])")


class IllegalMove(ValueError):
    """A move cannot be played. The message gives the reason, in words for a person."""


def read_move(board: chess.Board, token: str) -> chess.Move:
    """Return the legal move that a token names, in coordinates or SAN, with castling in any notation.

    Raises IllegalMove.
    """
    text = _STRAY_TAIL.sub("", token.strip()[:_LONGEST_TOKEN])
    if found := _COORDINATES.fullmatch(text):
        if found[1] == found[2]:
            raise IllegalMove("a move must change the position")
        return _legal(board, chess.Move.from_uci(found[1] + found[2] + (found[3] or "").lower()))
    if re.fullmatch(r"[Oo0]-?[Oo0](-?[Oo0])?", text) and text != "000":
        return _castling(board, kingside=len(text.replace("-", "")) == 2)
    if found := _DROP.fullmatch(text):
        return _drop(board, chess.Move.from_uci(f"{found[1] or 'P'}@{found[2]}"))
    try:
        move = board.parse_san(text)
    except chess.AmbiguousMoveError:
        raise IllegalMove("more than one piece can make that move") from None
    except chess.IllegalMoveError:
        raise IllegalMove(_why_not_san(board, text)) from None
    except ValueError:
        raise IllegalMove("that is not a move; write it as e4, Nf3 or g1f3") from None
    if not move:
        raise IllegalMove("a player may not pass")
    return move


def read_variation(board: chess.Board, text: str) -> list[chess.Move]:
    """Return the moves of an engine's variation, as far as they are legal. XBoard engines write them as free text."""
    board, moves = board.copy(stack=False), []
    for word in text.split()[:_LONGEST_VARIATION]:
        if token := _PIECE_BEFORE_COORDINATES.sub("", _MOVE_NUMBER.sub("", word)):
            try:
                moves.append(read_move(board, token))
            except IllegalMove:
                break
            board.push(moves[-1])
    return moves


def position_key(board: chess.Board) -> Hashable:
    """Return a value that is equal for positions that repeat each other in the sense of rule 11.

    The built-in engines seed their choices with it, so any change to it changes the games of seeded configs.
    """
    # A variant's EPD has its pockets, its promoted pieces and its checks.
    return chess_position_key(board) if type(board) is chess.Board else board.epd()


def chess_position_key(board: chess.Board) -> Hashable:
    """`position_key` for standard chess and Chess960 alone."""
    return (
        board.pawns, board.knights, board.bishops, board.rooks, board.queens, board.kings,
        board.occupied_co[True], board.turn, board.castling_rights,
        board.ep_square if board.ep_square is not None and board.has_legal_en_passant() else None,
    )  # fmt: skip


def _legal(board: chess.Board, move: chess.Move) -> chess.Move:
    """Return a move given in coordinates as python-chess wants it, or raise IllegalMove with the most exact reason."""
    piece = board.piece_at(move.from_square)
    if piece is None:
        raise IllegalMove(f"there is no piece on {chess.square_name(move.from_square)}")
    if piece.color != board.turn:
        raise IllegalMove(f"the piece on {chess.square_name(move.from_square)} is the opponent's")
    if piece.piece_type == chess.KING and _means_castling(board, move):
        return _castling(board, kingside=move.to_square > move.from_square)
    if piece.piece_type == chess.KING and move.promotion:
        raise IllegalMove("only a pawn is promoted")
    if board.is_legal(move):
        return move
    if board.is_pseudo_legal(move):
        raise IllegalMove(_why_forbidden(board, move))
    if board.is_pseudo_legal(chess.Move(move.from_square, move.to_square, chess.QUEEN)):
        raise IllegalMove(_must_promote(board))
    if move.promotion and board.is_pseudo_legal(chess.Move(move.from_square, move.to_square)):
        raise IllegalMove("only a pawn that reaches the last rank is promoted")
    name = chess.piece_name(piece.piece_type)
    raise IllegalMove(f"the {name} on {chess.square_name(move.from_square)} cannot go to {move.uci()[2:4]}")


def _drop(board: chess.Board, move: chess.Move) -> chess.Move:
    assert move.drop is not None
    if (pockets := getattr(board, "pockets", None)) is None:
        raise IllegalMove("pieces are dropped only in crazyhouse")
    if board.is_legal(move):
        return move
    if not pockets[board.turn].count(move.drop):
        raise IllegalMove(f"there is no {chess.piece_name(move.drop)} in the pocket")
    if board.piece_at(move.to_square):
        raise IllegalMove("a piece is dropped only on an empty square")
    if board.is_pseudo_legal(move):
        raise IllegalMove("it would leave the king in check")
    raise IllegalMove("a pawn is not dropped on the first or last rank")


def _why_forbidden(board: chess.Board, move: chess.Move) -> str:
    """Put into words why python-chess refuses a move that the piece could otherwise make."""
    if board.is_variant_end():
        return "the game is over"
    if board.captures_compulsory:
        return "a capture is possible, and must be made"
    after = board.copy(stack=False)
    after.push(move)
    if after.is_variant_win() and board.uci_variant == "atomic":
        return "it would explode the player's own king"
    if after.is_check() and board.uci_variant == "racingkings":
        return "no move may give check"
    return "it would leave the king in check"


def _must_promote(board: chess.Board) -> str:
    last = "bishop, knight or king" if board.captures_compulsory else "bishop or knight"
    return f"a pawn on the last rank must become a queen, rook, {last}"


def _means_castling(board: chess.Board, move: chess.Move) -> bool:
    """Return whether a king's move is castling: onto its castling rook, or by several squares to file c or g."""
    home = chess.BB_RANK_1 if board.turn else chess.BB_RANK_8
    origin, target = chess.BB_SQUARES[move.from_square], chess.BB_SQUARES[move.to_square]
    if move.promotion or not (origin & home and target & home):
        return False
    if target & board.rooks & board.occupied_co[board.turn] & board.castling_rights:
        return True
    step = move.to_square - move.from_square
    return bool(target & (chess.BB_FILE_G if step > 0 else chess.BB_FILE_C)) and abs(step) > 1


def _castling(board: chess.Board, *, kingside: bool) -> chess.Move:
    for move in board.generate_castling_moves():
        if board.is_kingside_castling(move) == kingside:
            if not board.is_legal(move):  # Giveaway has castling, but a capture comes first.
                raise IllegalMove(_why_forbidden(board, move))
            return move
    has_right = board.has_kingside_castling_rights if kingside else board.has_queenside_castling_rights
    if not has_right(board.turn):
        raise IllegalMove("castling needs a king and a rook that have not moved")
    if board.is_check():
        raise IllegalMove("the king may not castle out of check")
    raise IllegalMove("castling needs empty squares between king and rook, and may not pass through or into check")


def _why_not_san(board: chess.Board, text: str) -> str:
    """Return the reason why a well-formed SAN names no legal move."""
    found = chess.SAN_REGEX.match(text)
    if found is not None:
        kind = chess.PIECE_SYMBOLS.index((found[1] or "p").lower())
        for move in board.generate_pseudo_legal_moves(board.pieces_mask(kind, board.turn)):
            origin = chess.square_name(move.from_square)
            if move.uci()[2:4] != found[4] or (found[2] or "") not in origin or (found[3] or "") not in origin:
                continue
            if not board.is_legal(move):
                return _why_forbidden(board, move)
            if move.promotion:
                return _must_promote(board)
    return "no piece can make that move"
