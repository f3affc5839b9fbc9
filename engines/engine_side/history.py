"""A position together with the moves that led to it."""

from collections.abc import Hashable, Iterator
from functools import cached_property
from itertools import islice

import chess

from arbiter.rules.fen import read_fen
from arbiter.rules.notation import position_key, read_move, read_variation
from arbiter.rules.variant import STANDARD, Variant, variant_of


class History:
    """A position that links to the one before it. It never changes, so a search can keep it while the game goes on."""

    def __init__(self, board: chess.Board, previous: "History | None" = None) -> None:
        self.board, self.previous = board, previous  # The board must not be changed.
        self.first_fen: str = board.fen() if previous is None else previous.first_fen
        self.ply_count: int = 0 if previous is None else previous.ply_count + 1
        self.key = position_key(board)

    @staticmethod
    def start(fen: str | None = None, variant: Variant = STANDARD) -> "History":
        """Begin at a FEN, or at the standard start. Raises ValueError for a position that cannot be played."""
        return History(variant.position() if fen is None else read_fen(variant, fen, composed=True, stale_rights=True))

    def after(self, move: chess.Move | str) -> "History":
        """Return the position after a move. Only a move given as text is checked, and may raise IllegalMove."""
        board = self.board.copy(stack=False)
        board.push(read_move(board, move) if isinstance(move, str) else move)
        return History(board, self)

    def read(self, text: str) -> list[chess.Move]:
        """Return the moves of a variation from here, as far as they are legal."""
        return read_variation(self.board, text)

    @property
    def variant(self) -> Variant:
        return variant_of(self.board)

    @cached_property
    def plies(self) -> tuple[tuple[str, str], ...]:
        """The moves from `first_fen` to here, each in coordinates and as SAN."""
        return tuple(each.last_ply for each in islice(self._backwards(), self.ply_count))[::-1]

    @cached_property
    def last_ply(self) -> tuple[str, str]:
        """The last move, in coordinates and as SAN. It is written on demand, as the built-in engine needs no SAN."""
        assert self.previous is not None
        return self.board.peek().uci(), self.previous.board.san(self.board.peek())

    def repeatable_keys(self) -> list[Hashable]:
        """Return the keys of the positions since the last capture or pawn move, this one included.

        With drops, even those moves can be undone.
        """
        plies = self.ply_count if self.variant.drops else min(self.board.halfmove_clock, self.ply_count)
        return [each.key for each in islice(self._backwards(), plies + 1)]

    @property
    def occurrences(self) -> int:
        """How often this position has stood."""
        return self.repeatable_keys().count(self.key)

    def _backwards(self) -> Iterator["History"]:
        position: History | None = self
        while position is not None:
            yield position
            position = position.previous
