"""Style 12: a position, its clocks and its last move in one line. It is made from a FEN, with no board."""

from enum import IntEnum

from msgspec import Struct

from arbiter.protocol.ics.commands import IcsTerms

_EMPTY_SQUARES = str.maketrans({"/": " "} | {str(count): "-" * count for count in range(1, 9)})
_VALUES = {"p": 1, "n": 3, "b": 3, "r": 5, "q": 9}


class Relation(IntEnum):
    """What the game is to the client that gets the line."""

    START_POSITION = -4  # The line is part of a move list.
    OPPONENT_TO_MOVE = -1
    OBSERVING = 0
    TO_MOVE = 1


class GameHeader(Struct, frozen=True):
    """What does not change during a game. The names must come from `messages.handle`."""

    number: int
    white: str
    black: str
    terms: IcsTerms


class PlayedMove(Struct, frozen=True, gc=False):
    uci: str
    san: str
    spent_ms: int = 0


class Position(Struct, frozen=True, gc=False):
    fen: str
    white_ms: int = 0
    black_ms: int = 0
    last: PlayedMove | None = None
    clock_runs: bool = False

    @property
    def white_to_move(self) -> bool:
        return " w " in self.fen

    @property
    def move_number(self) -> str:
        return self.fen.rpartition(" ")[2]

    @property
    def material(self) -> tuple[int, int]:
        pieces = self.fen.partition(" ")[0]
        white = sum(pieces.count(piece.upper()) * value for piece, value in _VALUES.items())
        return white, sum(pieces.count(piece) * value for piece, value in _VALUES.items())

    def piece_at(self, square: str) -> str:
        """The piece's letter, or a dash."""
        ranks = self.fen.partition(" ")[0].translate(_EMPTY_SQUARES).split()
        return ranks[8 - int(square[1])][ord(square[0]) - ord("a")]


def style12(game: GameHeader, position: Position, relation: Relation, *, ms: bool, flipped: bool = False) -> str:
    """`ms` says that the client asked for clocks in milliseconds, and not in seconds."""
    pieces, turn, castling, _, quiet_plies, move_number = position.fen.split()
    ranks, last, unit = pieces.translate(_EMPTY_SQUARES), position.last, 1 if ms else 1000
    long_move, pushed_file = ("none", -1) if last is None else _long_move(last, position)
    fields = (
        *(ranks, turn.upper(), pushed_file),
        *_castling(castling, ranks[-8:], white=True),
        *_castling(castling, ranks[:8], white=False),
        *(quiet_plies, game.number, game.white, game.black, relation.value),
        *(game.terms.minutes, game.terms.increment_s, *position.material),
        *(max(0, position.white_ms) // unit, max(0, position.black_ms) // unit),
        *(move_number, long_move, move_time(last.spent_ms if last else 0, ms=ms), last.san if last else "none"),
        *(int(flipped), int(position.clock_runs), 0),
    )
    return "<12> " + " ".join(map(str, fields))


def move_time(spent_ms: int, *, ms: bool) -> str:
    return f"({clock_text(spent_ms)}.{spent_ms % 1000:03})" if ms else f"({clock_text(spent_ms)})"


def clock_text(time_ms: int) -> str:
    minutes, seconds = divmod(max(0, time_ms) // 1000, 60)
    return f"{minutes}:{seconds:02}" if minutes < 60 else f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"


def _long_move(move: PlayedMove, after: Position) -> tuple[str, int]:
    """Give a move as `P/e2-e4`, and the file of a pawn that went two squares, or else -1."""
    if move.san.startswith("O-O"):
        return move.san.rstrip("+#").lower(), -1
    start, end, promotion = move.uci[:2], move.uci[2:4], move.uci[4:].upper()
    if promotion:
        return f"P/{start}-{end}={promotion}", -1
    piece = after.piece_at(end).upper()
    two_squares = piece == "P" and abs(int(start[1]) - int(end[1])) == 2
    return f"{piece}/{start}-{end}", ord(end[0]) - ord("a") if two_squares else -1


def _castling(rights: str, back_rank: str, *, white: bool) -> tuple[int, int]:
    """Say whether a side may castle short and long. In Chess960 a right may be written as its rook's file."""
    own = [right.lower() for right in rights if right.isalpha() and right.isupper() == white]
    king = chr(ord("a") + back_rank.find("K" if white else "k"))
    short = [right == "k" or (right != "q" and right > king) for right in own]
    return int(True in short), int(False in short)
